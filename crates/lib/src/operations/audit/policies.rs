//! The policy of each package: the user's configuration, tightened by every `skillfetch.toml` from
//! the repository's root down to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use skillfetch_format::Result;
use skillfetch_install::{Environment, Policy, ScopeKind};

use super::layout::{package_of, repository_of};
use super::report::Gaps;
use crate::client::{Config, ContentRules};
use crate::{Client, Options};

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
    pub(super) fn new(client: &'a Client, options: &'a Options, root: &'a Path) -> Result<Self> {
        let environment = client.environment();
        let config = match options.scope {
            ScopeKind::Project => Config::of_user(environment)?.tightened_at(root, environment)?,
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
            config.project_rules.push(ContentRules { denied, accepted: Vec::new() });
        }
        let levels = folder.ancestors().take_while(|it| it.starts_with(top) && *it != self.root);
        for level in levels.collect::<Vec<_>>().into_iter().rev() {
            match config.clone().tightened_at(level, self.environment) {
                Ok(tightened) => config = tightened,
                Err(error) => gaps.fail(&level.join("skillfetch.toml"), error),
            }
        }
        Package {
            folder: folder.into(),
            top: top.into(),
            policy: Client::policy_under(&config, self.options),
        }
    }
}
