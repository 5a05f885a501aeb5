//! Planning an add.

use skillfetch_format::{Bundle, Error, ErrorKind, NextStep, Result, SkillName};
use skillfetch_install::{
    AddOptions, Agent, Compatibility, Overwrite, Planner, Policy, Record, Scope, ScopeKind, State,
    Target,
};

use super::collisions::NameCollisions;
use super::includes::{Failed, prune};
use super::targets::Targets;
use crate::review::Draft;
use crate::{Client, Downloads, Failure, Options, Proposal};

/// What the skills of one add have in common.
struct Add {
    options: AddOptions,
    targets: Targets,
    collisions: NameCollisions,
    compatibility: Compatibility,
    unread_listing: Option<Error>,
}

impl Add {
    fn plan(&mut self, planner: &mut Planner, mut bundle: Bundle, is_picked: bool) -> Result<()> {
        let mut options = self.options.clone();
        options.name.take_if(|_| !is_picked);
        let is_renamed = options.name.is_some();
        options.name = options.name.or_else(|| older_folder(planner.state(), &bundle));
        let name = options.name.as_ref().unwrap_or(bundle.name()).clone();
        options.targets = self.targets.choose(&name, planner)?;
        let record = planner.state().record(&name).ok();
        let is_new = record.is_none();
        // The listing that could not be read may hold the proof that the installed copy has.
        if let Some(cause) = &self.unread_listing
            && bundle.whole_signature().is_none()
            && record.is_some_and(|record| {
                record.claims_more_than(bundle.proof())
                    && record.origin() == bundle.publisher().origin()
            })
        {
            return Err(cause.clone());
        }
        if let Some(remark) = self.collisions.remark_on(&name).filter(|_| is_new) {
            bundle.remark(remark);
        }
        let locked = record.into_iter().flat_map(Record::targets);
        let targets: Vec<_> = locked.chain(&options.targets).collect();
        for warning in self.compatibility.warnings(&bundle, &name, &targets, is_renamed) {
            bundle.remark(warning);
        }
        if is_picked {
            return planner.add(bundle, &options);
        }
        // A site's `includes` must not turn the user's flags against a skill of its choice.
        options.overwrite = Overwrite::Never;
        options.disabled &= is_new;
        options.linked_files.take_if(|_| !is_new);
        let pick = NextStep::Pick { name: bundle.entry().name().to_owned() };
        planner.add(bundle, &options).map_err(|error| match error.kind() {
            ErrorKind::Conflict | ErrorKind::Edited => error.suggest([pick], |[pick]| {
                format!("--force and --as apply only to what you pick; pick it too, with {pick}")
            }),
            _ => error,
        })
    }
}

/// The folder that a release gave `bundle` when a folder's name could only be ASCII.
fn older_folder(state: &State, bundle: &Bundle) -> Option<SkillName> {
    if bundle.name().as_str().is_ascii() || state.record(bundle.name()).is_ok() {
        return None;
    }
    let is_same = |record: &Record| {
        record.url() == bundle.entry().url() && record.publisher() == *bundle.publisher()
    };
    state.records().find(|(_, record)| is_same(record)).map(|(name, _)| name.clone())
}

impl Downloads {
    /// Calls `plan` with each skill and whether it was picked. Where that fails, the skills that
    /// include it, and those that only it includes, leave the plan too.
    pub(super) fn propose(
        self,
        planner: Planner,
        mut plan: impl FnMut(&mut Planner, Bundle, bool) -> Result<()>,
    ) -> Proposal {
        let mut draft = Draft::new(planner, self.failures);
        let (mut members, mut failed) = (Vec::new(), Failed::new());
        for (node, download) in self.skills {
            let (bundle, held) = download.into_parts();
            let url = bundle.entry().url().clone();
            // A skill that cannot be brought up to date is still there for those that include it.
            let is_there = (draft.planner.state().record(bundle.name()))
                .is_ok_and(|record| record.publisher() == *bundle.publisher());
            match plan(&mut draft.planner, bundle, node.is_picked) {
                Ok(()) => members.push((node, (url, held))),
                Err(error) => {
                    if !is_there {
                        failed.insert(node.url, (node.name.clone(), error.kind()));
                    }
                    // Two entries may claim one folder, so a failure goes by the listed name.
                    draft.failures.push(Failure::new(node.name, error));
                }
            }
        }
        for (url, _) in prune(&mut members, failed, &mut draft.failures) {
            draft.planner.withdraw(&url);
        }
        draft.held.extend(members.into_iter().map(|(_, (_, held))| held));
        Proposal { listing_remarks: self.listing_remarks, ..draft.finish() }
    }

    /// Lets each of the names that `options` accept unsigned stand for one skill: the one that is
    /// installed under it, or else the only one that is listed under it.
    pub(super) fn accept_listed_names(
        &self,
        options: &Options,
        alias: Option<&SkillName>,
        policy: &mut Policy,
    ) {
        let folders = || {
            self.skills.iter().map(|(node, download)| {
                (alias.filter(|_| node.is_picked).unwrap_or(download.bundle().name()), &node.name)
            })
        };
        for typed in &options.accepted_unsigned {
            let is_folder =
                folders().any(|(folder, _)| typed.eq_ignore_ascii_case(folder.as_str()));
            let mut listed = folders().filter(|(_, listed)| typed.eq_ignore_ascii_case(listed));
            if let (false, Some((folder, _)), None) = (is_folder, listed.next(), listed.next()) {
                policy.accepted_unsigned.insert(folder.clone());
            }
        }
    }
}

impl Client {
    /// Works out what installing `downloads` would change. Nothing is written.
    pub async fn plan(&self, downloads: Downloads, options: &Options) -> Result<Proposal> {
        if options.name.is_some()
            && downloads.skills.iter().filter(|(node, _)| node.is_picked).count() > 1
        {
            return Err(Error::new(ErrorKind::Usage, "one name was given for several skills")
                .with_hint("use --as with one skill"));
        }
        let (scope, mut named) = self.destination(options)?;
        let mut shared = self.add_options(options);
        shared.name.clone_from(&options.name);
        shared.asked = Some(downloads.asked.clone());
        let is_default = named.is_empty() && !options.every_agent_set_up;
        let mut chosen = options.agents.clone();
        if is_default {
            chosen = self.configured_agents(scope.kind()).to_vec();
        }
        let detects = options.every_agent_set_up || is_default && chosen.is_empty();
        chosen.extend(detects.then_some(Agent::UNIVERSAL));
        for agent in &chosen {
            named.push(scope.target_of(agent)?);
        }
        let compatibility = Compatibility::new(&scope, &chosen);
        let mut policy = self.policy(&options.clone().scope(scope.kind()));
        downloads.accept_listed_names(options, options.name.as_ref(), &mut policy);
        let environment = self.environment().clone();
        self.with_planner(scope.clone(), policy, move |mut planner| {
            if let Some(warning) = scope.warning_on_root() {
                planner.remark(warning);
            }
            let detected = if detects { scope.default_agents() } else { Vec::new() };
            let detected = detected.into_iter().filter(|agent| !chosen.contains(agent)).collect();
            let targets = Targets::new(&scope, named, detected, is_default);
            let collisions = NameCollisions::beside(&scope, &targets.all(), &environment);
            let mut add = Add {
                options: shared,
                targets,
                collisions,
                compatibility,
                unread_listing: downloads.unread_listing.clone(),
            };
            Ok(downloads.propose(planner, |planner, bundle, is_picked| {
                add.plan(planner, bundle, is_picked)
            }))
        })
        .await
    }

    /// The agents that the configuration names for `scope`, in place of those that are set up.
    pub(super) fn configured_agents(&self, scope: ScopeKind) -> &[Agent] {
        let config = &self.0.config;
        let of_project = config.project_agents.as_ref().filter(|_| scope == ScopeKind::Project);
        of_project.unwrap_or(&config.agents)
    }

    pub(super) fn add_options(&self, options: &Options) -> AddOptions {
        let mut add = AddOptions::default();
        add.disabled = options.disabled;
        add.origins_with_token = self.0.fetcher.settings().tokens.keys().cloned().collect();
        add.overwrite = options.overwrite;
        add.linked_files = options.linked_files;
        add
    }

    /// The scope that `options` install into, and the folders that they name.
    #[doc(hidden)]
    pub fn destination(&self, options: &Options) -> Result<(Scope, Vec<Target>)> {
        let (scope, folder) = match &options.folder {
            Some(folder) => Scope::for_folder(folder, options.scope, self.environment())
                .map(|(scope, target)| (scope, Some(target)))?,
            None => (self.scope(options.scope)?, None),
        };
        let agents = options.agents.iter().map(|agent| scope.target_of(agent));
        let targets = folder.map(Ok).into_iter().chain(agents).collect::<Result<_>>()?;
        Ok((scope, targets))
    }
}
