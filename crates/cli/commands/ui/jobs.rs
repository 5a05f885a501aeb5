//! What the keys of `ui` do. Each runs what the command of that name runs, into a transcript.

use std::cell::Cell;

use clap::Parser as _;
use skillfetch_lib::{
    Approver, Client, Decision, Entry, Error, ErrorKind, History, Offer, Options, Origin, Plan,
    RegistrySkill, Result, Review, ScopeKind, SkillName,
};
use skillfetch_publish::NewSkill;

use crate::args::{AddArgs, Cli, Command, ConfirmArgs, NetworkArgs, ScopeArgs, SourceArgs};
use crate::commands::apply::Apply;
use crate::commands::source::Opened;
use crate::commands::{self, add, edit, history, remove};
use crate::context::Context;
use crate::line::{CYAN, Line};
use crate::printer::{Printer, status};
use crate::prompt::Prompter;
use crate::render;
use crate::screen::{Ask, Browser, Choice, Found, Menu, Request, Skill, SkillId};

const REGISTRY_RESULTS: u32 = 50;

pub(super) struct Jobs {
    context: Context,
    network: NetworkArgs,
    local: Client,
    /// Whether the user has let words go to the registry.
    may_search: Cell<bool>,
}

impl Jobs {
    pub(super) fn new(network: NetworkArgs, outer: &Context) -> Result<Self> {
        let printer = outer.printer.recording();
        let mut context = Context::new(outer.environment.clone(), outer.global.clone(), printer);
        // `ssh` and git's credential helper would prompt into the middle of the screen.
        context.is_unattended = true;
        // A flag that is wrong is better told at once.
        context.client(&network, None)?;
        Ok(Self { local: context.local_client()?, context, network, may_search: Cell::new(false) })
    }

    pub(super) fn printer(&self) -> &Printer {
        &self.context.printer
    }

    pub(super) fn prompter(&self) -> &Prompter {
        &self.context.prompter
    }

    pub(super) fn registry(&self) -> String {
        render::without_https(Origin::of(self.local.registry()).as_str()).to_owned()
    }

    pub(super) async fn list(&self) -> Result<Vec<Skill>> {
        let (skills, environment) =
            (self.local.list(None).await?, self.context.environment.clone());
        let rows = move || skills.into_iter().map(|it| Skill::new(it, &environment)).collect();
        Ok(tokio::task::spawn_blocking(rows).await.map_err(std::io::Error::from)?)
    }

    /// `is_enabled` is the state of a skill that is to be toggled.
    pub(super) async fn perform(
        &self,
        request: Request,
        is_enabled: bool,
    ) -> Result<Option<Found>> {
        // These take the keyboard at once, and may have stood in the queue.
        if matches!(request, Request::Edit(_) | Request::New(_)) {
            self.prompter().wait_for_turn().await;
        }
        match request {
            Request::Discover(text) => {
                return Ok(Some(Found::Offer(Box::new(self.discover(&text, None).await?))));
            }
            Request::Search { words, is_explicit } => {
                return self.search(&words, is_explicit).await.map(Some);
            }
            Request::Toggle(id) if is_enabled => self.on_skill("disable", &id, None).await,
            Request::Toggle(id) => self.on_skill("enable", &id, None).await,
            Request::Edit(id) => self.on_skill("edit", &id, None).await,
            Request::Update(id) => self.on_skill("update", &id, None).await,
            Request::Merge(id) => self.on_skill("update --merge", &id, None).await,
            Request::UpdateAll(scope) => self.command("update", scope, Vec::new()).await,
            Request::Pin(id) => self.pin(&id).await,
            Request::Remove(id) => self.remove(id).await,
            Request::New(scope) => self.start_skill(scope).await,
            Request::Preview(found, index) => self.preview(&found, index).await,
            Request::Install(found, picked, scope) => self.install(&found, &picked, scope).await,
            Request::Reload | Request::Quit | Request::Cancel => Ok(()),
        }
        .map(|()| None)
    }

    /// Runs `skillfetch START [-g] ARGUMENTS`.
    async fn command(&self, start: &str, scope: ScopeKind, arguments: Vec<String>) -> Result<()> {
        let flag = scope.is_global().then_some("--global");
        let words = ["skillfetch"].into_iter().chain(start.split(' ')).chain(flag).chain(["--"]);
        let mut command = Cli::try_parse_from(words.map(str::to_owned).chain(arguments))
            .map_err(|cause| Error::new(ErrorKind::Usage, cause.to_string()))?
            .command;
        if let Command::Update(args) = &mut command {
            args.network = self.network.clone();
        }
        Box::pin(commands::run(command, &self.context)).await?.into_result()
    }

    async fn on_skill(&self, start: &str, id: &SkillId, version: Option<u32>) -> Result<()> {
        let arguments = [id.name.to_string()].into_iter().chain(version.map(|it| it.to_string()));
        self.command(start, id.scope, arguments.collect()).await
    }

    async fn pin(&self, id: &SkillId) -> Result<()> {
        let history = self.local.history(id.name.clone(), Some(id.scope)).await?;
        let History { versions, active, is_pinned, .. } = &history;
        let mut options: Vec<_> = (versions.iter().rev())
            .map(|version| {
                (("pin", Some(version.number())), history::row(&history, version).to_vec())
            })
            .collect();
        let sentence = |text: &str| vec![Line::new(), Line::of(CYAN, text)];
        if *is_pinned {
            options.push((("unpin", None), sentence("Unpin")));
        } else if active.is_none() {
            options.push((("pin", None), sentence("Pin as it is")));
        }
        let (commands, rows): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let selected = commands.iter().position(|command| *command == ("pin", *active));
        let title = format!("Pin {} at", id.name);
        let menu = Menu::new(&title, &history::HEADINGS, rows, selected.unwrap_or(0));
        self.prompter().wait_for_turn().await;
        let (name, version) =
            commands[self.prompter().show(menu).flatten().ok_or_else(cancelled)?];
        self.on_skill(name, id, version).await
    }

    /// The second ctrl+x was the confirmation.
    async fn remove(&self, SkillId { name, scope }: SkillId) -> Result<()> {
        let (context, client) = (&self.context, &self.local);
        let proposal =
            client.plan_remove(vec![name], None, &Options::default().scope(scope)).await?;
        let apply = Apply { context, client, wording: remove::WORDING, confirm: None };
        apply.run(proposal).await.into_result()
    }

    /// `init` in the project's `skills` folder, the editor, and `add` from there.
    async fn start_skill(&self, scope: ScopeKind) -> Result<()> {
        let situation = "It is written to the project's skills folder and opened in your editor. \
                         Then you can install it.";
        let ask = |situation: &str, question: &str| {
            let answer = self.prompter().show(Ask::new("New skill", situation, question, "›"));
            answer.flatten().ok_or_else(cancelled)
        };
        let skills = self.context.environment.project_root().join("skills");
        let mut preface = situation.to_owned();
        let name = loop {
            let name = Some(ask(&preface, "What is its name?")?).filter(|name| !name.is_empty());
            preface = match name.ok_or_else(cancelled)?.parse::<SkillName>() {
                Ok(name) if skills.join(name.as_str()).join("SKILL.md").exists() => {
                    format!("skills/{name} already holds a skill. Search installs it by its path.")
                }
                Ok(name) => break name,
                Err(cause) => cause.to_string(),
            };
        };
        let description = ask(situation, "What does it do, and when should an agent use it?")?;
        let folder = skills.join(name.as_str());
        let skill = NewSkill::new(name).description(Some(description).filter(|it| !it.is_empty()));
        self.printer().out([status("Created", skill.write_into(&skills)?.display())]);
        // The skill exists by now, so the way to install it must not end with the editor.
        if let Err(error) = edit::open_editor(&folder.join("SKILL.md"), &self.context) {
            self.printer().warning(format_args!("it is as it was created: {error}"));
        }
        let path = folder.to_string_lossy();
        self.add(&path, None, scope).await.inspect_err(|_| {
            self.printer().hint(format_args!("to install it later, enter {path} in Search"));
        })
    }

    async fn add(&self, source: &str, skill: Option<&str>, scope: ScopeKind) -> Result<()> {
        let args = AddArgs {
            source: SourceArgs { text: source.to_owned(), ..SourceArgs::default() },
            skill: skill.into_iter().map(str::to_owned).collect(),
            scope: ScopeArgs { global: scope.is_global() },
            network: self.network.clone(),
            ..AddArgs::default()
        };
        Box::pin(add::run(&args, &self.context)).await?.into_result()
    }

    async fn discover(&self, text: &str, skill: Option<&String>) -> Result<Offer> {
        let source = SourceArgs { text: text.to_owned(), ..SourceArgs::default() };
        let names = skill.map(std::slice::from_ref).unwrap_or_default();
        let opened = Opened::new(&source, names, &self.network, &self.context).await?;
        let offer = opened.discover(&mut self.prompter().clone()).await?;
        if offer.listing().other_links().is_empty() {
            offer.require_skills()?;
        }
        Ok(offer)
    }

    async fn search(&self, words: &str, is_explicit: bool) -> Result<Found> {
        if !is_explicit && !self.may_search.get() {
            let situation = format!("“{words}” names no site, repository or folder.");
            let question =
                format!("Send it, and later words, to the registry {}?", self.registry());
            if !self.prompter().confirm_on_screen(&situation, &question).await {
                return Err(Error::new(ErrorKind::Declined, "nothing was sent"));
            }
            self.may_search.set(true);
        }
        let client = self.context.client(&self.network, None)?;
        let results = client.search_registry(client.registry(), words, REGISTRY_RESULTS).await?;
        commands::search::warn_of_left_out(&results, &self.context);
        Ok(Found::Registry(results.skills))
    }

    async fn install(&self, found: &Found, picked: &[usize], scope: ScopeKind) -> Result<()> {
        let offer = match found {
            Found::Offer(offer) => offer,
            Found::Registry(skills) => {
                // Each has a source, and so a review, of its own. A no to one leaves the others.
                let mut outcome = Ok(());
                for RegistrySkill { source, name, .. } in picked.iter().map(|index| &skills[*index])
                {
                    self.printer().record(|transcript| transcript.is_writing = false);
                    outcome = self.add(source, Some(name), scope).await;
                    if outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Declined) {
                        break;
                    }
                }
                return outcome;
            }
        };
        let (context, client) = (&self.context, &self.context.client(&self.network, None)?);
        let options = Options::default().scope(scope).attended(true);
        let entries = Choice::entries(offer, picked);
        let downloads =
            client.download(offer, &entries, &options, &mut self.prompter().clone()).await;
        let proposal = client.plan(downloads, &options).await?;
        let confirm = Some(ConfirmArgs::default());
        Apply { context, client, wording: add::WORDING, confirm }.run(proposal).await.into_result()
    }

    async fn preview(&self, found: &Found, index: usize) -> Result<()> {
        match found {
            Found::Offer(offer) => {
                self.preview_entry(offer, &Choice::entries(offer, &[index])).await
            }
            Found::Registry(skills) => {
                let RegistrySkill { source, name, .. } = &skills[index];
                let offer = self.discover(source, Some(name)).await?;
                self.preview_entry(&offer, &[offer.find(name)?]).await
            }
        }
    }

    /// Downloads into memory and verifies, as `use` does.
    async fn preview_entry(&self, offer: &Offer, entry: &[&Entry]) -> Result<()> {
        let (client, options) = (self.context.client(&self.network, None)?, Options::default());
        let downloads = client.download(offer, entry, &options, &mut self.prompter().clone()).await;
        let outcome =
            client.approve_in_memory(downloads, &options, &mut Reader(&self.context)).await;
        match outcome {
            Ok(unread) => unread.failures().first().map_or(Ok(()), |it| Err(render::skipped(it))),
            Err(error) if error.kind() == ErrorKind::Declined => Ok(()),
            Err(error) => Err(error),
        }
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Declined, "cancelled")
}

/// Only reads, and so approves nothing.
struct Reader<'a>(&'a Context);

impl Approver for Reader<'_> {
    async fn review(&mut self, plan: &Plan) -> Decision {
        let Self(Context { prompter, printer, .. }) = self;
        prompter.wait_for_turn().await;
        for (skill, change) in Review::of(plan).skills.iter().zip(plan.changes()) {
            prompter.show(Browser::of_change(skill, change, printer.is_verbose()));
        }
        Decision::Decline
    }
}
