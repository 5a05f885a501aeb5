//! `skillfetch add`.

use std::collections::BTreeSet;

use skillfetch_lib::{
    Agent, Confirmation, Entry, Error, ErrorKind, Failure, NextStep, Offer, Options, Origin, Place,
    Result, State,
};

use super::apply::{Apply, Wording, confirmation};
use super::source::Opened;
use crate::args::{AddArgs, AgentChoice};
use crate::context::Context;
use crate::render;
use crate::report::Report;
use crate::screen::{InstalledNames, listed_name};

pub(super) const WORDING: Wording = Wording {
    verb: "Install",
    done: "Installed",
    unchanged: "already installed with the same files",
};

pub(crate) async fn run(args: &AddArgs, context: &Context) -> Result<Report> {
    let printer = &context.printer;
    let names = if args.all { &["*".to_owned()][..] } else { &args.skill };
    let opened = Opened::new(&args.source, names, &args.network, context).await?;
    let client = &opened.client;
    let options = (args.proof.apply(Options::default()).scope(args.scope.kind()))
        .agents(args.agent.iter().filter_map(named))
        .every_agent_set_up(args.agent.iter().any(|choice| named(choice).is_none()))
        .attended(args.confirm.is_attended())
        .folder(args.dir.clone())
        .name(args.alias.clone())
        .disabled(args.disabled)
        .overwrite(args.force.overwrite());
    let mut installed = InstalledNames::new();
    if !args.list {
        // A lock that cannot be used is better found before the user has picked and waited.
        let read = |state: &State| Ok(state.records().map(|(_, it)| listed_name(it)).collect());
        installed = client.with_state(client.destination(&options)?.0.kind(), read).await?;
    }

    let mut consent = context.prompter.unless(args.confirm.is_answered());
    let offer = opened.discover(&mut consent).await?;
    let listed = || {
        printer.out(render::listing(&offer, printer.is_verbose()));
        Report::new(render::json::offer(&offer))
    };
    let can_pick_link = !args.list
        && (consent.has_terminal() && !args.all || opened.names.iter().any(|name| name != "*"));
    if let Some(error) = offer.require_skills().err().filter(|_| !can_pick_link) {
        return Ok(listed().failed(error));
    }
    if args.list {
        // `URL@v1` must not pass for a listing of that tag.
        let unknown = opened.source.skill().and_then(|name| {
            Some(opened.select(&offer, name).err()?.context(format_args!("`{name}`")))
        });
        return Ok(unknown.into_iter().fold(listed(), Report::failed));
    }
    if confirmation(args.confirm, context) == Confirmation::Impossible {
        let error = Error::new(
            ErrorKind::Declined,
            "there is no terminal to confirm in; nothing was installed",
        );
        let hint = format!("to install, run: {}", unattended_command(args, &opened, &offer));
        return Ok(listed().failed(error.suggest([NextStep::Confirm], |_| hint)));
    }
    let (picked, unknown) = match pick(args, &opened, &offer, &installed, context) {
        Err(error) if error.kind() == ErrorKind::Usage => return Ok(listed().failed(error)),
        outcome => outcome?,
    };

    let downloads = client.download(&offer, &picked, &options, &mut consent).await;
    let proposal = client.plan(downloads, &options).await?;
    let apply = Apply { context, client, wording: WORDING, confirm: Some(args.confirm) };
    Ok(apply.run_after(proposal, unknown).await)
}

fn named(choice: &AgentChoice) -> Option<Agent> {
    match choice {
        AgentChoice::One(agent) => Some(agent.clone()),
        AgentChoice::EveryOneSetUp => None,
    }
}

/// The skills that the user picks, and the names that are not in the listing.
fn pick<'a>(
    args: &AddArgs,
    opened: &Opened<'_>,
    offer: &'a Offer,
    installed: &InstalledNames,
    context: &Context,
) -> Result<(Vec<&'a Entry>, Vec<Failure>)> {
    let is_unattended = args.confirm.is_answered() || !context.prompter.has_terminal();
    let mut unknown = Vec::new();
    let picked: Vec<&Entry> = match offer.skills() {
        _ if !opened.names.is_empty() => {
            let select = |name: &String| {
                opened.select(offer, name).unwrap_or_else(|error| {
                    unknown.push(Failure::new(name, error));
                    Vec::new()
                })
            };
            opened.names.iter().flat_map(select).collect()
        }
        [only] if is_unattended || is_all_there_is(only, offer) => {
            vec![only]
        }
        several if is_unattended => {
            return Err(Error::new(
                ErrorKind::Usage,
                format!(
                    "the {} offers {} skills, and none was picked",
                    if opened.source.is_site() { "site" } else { "source" },
                    several.len()
                ),
            )
            .with_hint("name them with --skill NAME..., or pass --all"));
        }
        _ => context.prompter.pick(offer, installed),
    };
    if picked.is_empty() && unknown.is_empty() {
        return Err(Error::new(ErrorKind::Declined, "no skill was picked; nothing was installed"));
    }
    if args.alias.is_some() && picked.len() > 1 {
        return Err(Error::new(ErrorKind::Usage, "--as names one skill, but several were picked"));
    }
    Ok((picked, unknown))
}

/// Whether the source is just that skill, so that picking it would be a needless question.
fn is_all_there_is(only: &Entry, offer: &Offer) -> bool {
    only.subtree().is_some() || only.place() == Place::Direct && offer.attempts().len() <= 1
}

/// The command as it was typed, with what it lacks to run unattended.
fn unattended_command(args: &AddArgs, opened: &Opened<'_>, offer: &Offer) -> String {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words: Vec<String> = ["skillfetch".to_owned()].into_iter().chain(typed).collect();
    words.retain(|word| word != "--");
    let is_demo = !words.contains(&args.source.text);
    if !is_demo && opened.names.is_empty() && offer.skills().len() > 1 {
        words.push("--all".to_owned());
    }
    let picked: Vec<&Entry> = match &opened.names[..] {
        [] => offer.skills().iter().collect(),
        names => names.iter().flat_map(|name| offer.select(name)).flatten().collect(),
    };
    let others: BTreeSet<Origin> =
        picked.into_iter().filter_map(|entry| offer.other_origin(entry)).collect();
    for origin in others.iter().filter(|origin| !args.network.allow_origin.contains(origin)) {
        words.extend(["--allow-origin".to_owned(), origin.to_string()]);
    }
    words.push("--yes".to_owned());
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}
