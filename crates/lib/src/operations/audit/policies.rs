//! The policy of each package: the user's configuration, tightened by every `skillfetch.toml` from
//! the repository's root down to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use skillfetch_format::Result;
use skillfetch_install::{Deny, Environment, Policy, ScopeKind};

use super::examine::SeenContents;
use super::layout::{package_of, repository_of};
use super::report::{Audit, DenyList, Gaps, UnusedAcceptance};
use crate::client::{Config, ContentRules};
use crate::{Client, Options};

const CONFIG_FILE: &str = "skillfetch.toml";

pub(super) struct Package {
    pub(super) folder: PathBuf,
    /// The repository that it is in, or the home.
    pub(super) top: PathBuf,
    pub(super) policy: Policy,
}

pub(super) struct Packages<'a> {
    environment: &'a Environment,
    options: &'a Options,
    root: &'a Path,
    /// The configuration in the root.
    config: Config,
    /// By a folder in them.
    known: HashMap<PathBuf, Rc<Package>>,
}

impl<'a> Packages<'a> {
    pub(super) fn new(
        client: &'a Client,
        options: &'a Options,
        root: &'a Path,
        gaps: &mut Gaps,
    ) -> Result<Self> {
        let environment = client.environment();
        let config = match options.scope {
            ScopeKind::Project => tightened(Config::of_user(environment)?, root, environment, gaps),
            _ => client.0.config.clone(),
        };
        Ok(Self { environment, options, root, config, known: HashMap::new() })
    }

    /// The package that `folder` belongs to. A configuration that cannot be read is noted in `gaps`.
    pub(super) fn of(&mut self, folder: &Path, gaps: &mut Gaps) -> Rc<Package> {
        if let Some(package) = self.known.get(folder) {
            return Rc::clone(package);
        }
        let package = Rc::new(self.load(folder, gaps));
        self.known.insert(folder.to_owned(), Rc::clone(&package));
        package
    }

    /// What the root's and each package's configurations deny, and the flags.
    pub(super) fn deny_lists(&self) -> Vec<DenyList> {
        let of_root = Client::policy_under(&self.config, self.options);
        let policies = self.known.values().map(|package| &package.policy).chain([&of_root]);
        let by_file: BTreeMap<_, _> = policies.flat_map(|it| it.deny.by_file()).collect();
        let lists = by_file.into_iter().map(|(file, denied)| DenyList {
            file: file.map(Path::to_owned),
            deny: denied.iter().copied().filter(|it| *it != Deny::NewFindings).collect(),
        });
        lists.filter(|list| !list.deny.is_empty()).collect()
    }

    /// The acceptances of the repository that fit none of the contents `seen` in an `audit` of all of it.
    pub(super) fn unused(&self, audit: &Audit, seen: &SeenContents) -> Vec<UnusedAcceptance> {
        // A skill that fails or was left out may need its acceptance again.
        let failing = audit.skills.iter().filter(|it| !it.passes()).map(|it| it.name.as_str());
        let skipped = audit.skipped.iter().filter_map(|it| it.path.file_name()?.to_str());
        let in_doubt: HashSet<&str> = failing.chain(skipped).collect();
        let of_root = Client::policy_under(&self.config, self.options);
        let policies = self.known.values().map(|package| &package.policy).chain([&of_root]);
        let unused = policies.flat_map(|it| it.deny.accepted()).filter(|(file, subject)| {
            // That of `new-findings` is for an update which may be yet to come.
            let fits = |contents: &HashSet<_>| {
                subject.kind() == Deny::NewFindings || contents.contains(&subject.content())
            };
            !seen.get(subject.skill()).is_some_and(fits)
                && !in_doubt.contains(subject.skill())
                && file.ends_with(CONFIG_FILE)
        });
        let unused = unused.map(|(file, subject)| UnusedAcceptance {
            file: file.to_owned(),
            skill: subject.skill().to_owned(),
            content: subject.content(),
        });
        unused.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn load(&self, folder: &Path, gaps: &mut Gaps) -> Package {
        let mut config = self.config.clone();
        if self.options.scope == ScopeKind::User {
            let (folder, top) = (self.root.to_owned(), self.root.to_owned());
            return Package { folder, top, policy: Client::policy_under(&config, self.options) };
        }
        let is_inside = folder.starts_with(self.root);
        let top = if is_inside { self.root } else { repository_of(folder, self.environment) };
        // Nothing that comes with a skill is configuration, so the outermost folder of skills counts.
        let packages = folder.ancestors().filter_map(package_of);
        let folder = packages.filter(|it| it.starts_with(top)).last().unwrap_or(folder);
        if !is_inside {
            // What is being vetted must not accept its own findings against the flags.
            let denied = self.options.denied.clone();
            config.project_rules.push(ContentRules { file: None, denied, accepted: Vec::new() });
        }
        let levels = folder.ancestors().take_while(|it| it.starts_with(top) && *it != self.root);
        for level in levels.collect::<Vec<_>>().into_iter().rev() {
            config = tightened(config, level, self.environment, gaps);
        }
        Package {
            folder: folder.into(),
            top: top.into(),
            policy: Client::policy_under(&config, self.options),
        }
    }
}

/// `config` with the file of `folder`. If that cannot be read, it is noted in `gaps` and left out.
fn tightened(config: Config, folder: &Path, environment: &Environment, gaps: &mut Gaps) -> Config {
    config.clone().tightened_at(folder, environment).unwrap_or_else(|error| {
        gaps.fail(&folder.join(CONFIG_FILE), error);
        config
    })
}
