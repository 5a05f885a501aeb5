//! The surroundings of a run, passed in rather than read where they are needed.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillfetch_format::{Error, ErrorKind, Result, variable_key};

use crate::platform::{self, UserFolder};

pub(crate) const LOCK_FILE: &str = "skillfetch.lock";

/// The current folder, the home folder and the environment variables.
#[derive(Clone)]
pub struct Environment {
    current_dir: PathBuf,
    home: PathBuf,
    variables: Arc<HashMap<OsString, OsString>>,
}

impl Environment {
    /// An environment with no variables. Both paths must be absolute.
    pub fn new(current_dir: impl Into<PathBuf>, home: impl Into<PathBuf>) -> Self {
        Self { current_dir: current_dir.into(), home: home.into(), variables: Arc::default() }
    }

    /// The environment of this process.
    pub fn from_process() -> Result<Self> {
        let current_dir = std::env::current_dir().map_err(|cause| {
            Error::from(cause)
                .context("the current folder")
                .with_hint("change to a folder that exists")
        })?;
        let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
            Error::new(ErrorKind::InvalidConfig, "the home folder is not known")
                .with_hint("set HOME to an absolute path")
        })?;
        Ok(Self::new(current_dir, home).with_variables(std::env::vars_os()))
    }

    /// Sets variables.
    pub fn with_variables(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let pairs =
            variables.into_iter().map(|(name, value)| (variable_key(name.into()), value.into()));
        Arc::make_mut(&mut self.variables).extend(pairs);
        self
    }

    /// The value of a variable, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(&variable_key(name.into()))?;
        (!value.is_empty()).then_some(value)
    }

    /// Every variable.
    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    /// The folder that relative paths start from.
    pub fn current_dir(&self) -> &Path {
        &self.current_dir
    }

    /// The user's home.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The folder of the HTTP cache.
    pub fn cache_dir(&self) -> PathBuf {
        self.user_folder("XDG_CACHE_HOME", UserFolder::Cache)
    }

    /// The folder of config.toml.
    pub fn config_dir(&self) -> PathBuf {
        self.user_folder("XDG_CONFIG_HOME", UserFolder::Config)
    }

    /// The folder of the history, the pinned keys and the user scope's lock.
    pub fn data_dir(&self) -> PathBuf {
        self.user_folder("XDG_DATA_HOME", UserFolder::Data)
    }

    /// `path` as the user typed it, made absolute. It may start with `~`.
    #[doc(hidden)]
    pub fn absolute(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~")
            .map_or_else(|_| self.current_dir.join(path), |below| self.home.join(below))
    }

    /// The folder that a variable names. The XDG specification has a relative one ignored.
    #[doc(hidden)]
    pub fn folder_variable(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    fn user_folder(&self, variable: &str, kind: UserFolder) -> PathBuf {
        match self.folder_variable(variable) {
            Some(base) => base.join("skillfetch"),
            None => platform::user_folder(kind, &self.home, |name| self.folder_variable(name)),
        }
    }

    /// The nearest folder upwards that has `skillfetch.lock` or `.git`, or else the current one.
    /// The search never reaches the home from below it, nor goes beyond it.
    pub fn project_root(&self) -> &Path {
        let is_root = |folder: &&Path| {
            [LOCK_FILE, ".git"].iter().any(|marker| folder.join(marker).symlink_metadata().is_ok())
        };
        self.up_to_home(&self.current_dir).find(is_root).unwrap_or(&self.current_dir)
    }

    /// `folder` and those above it, short of the home.
    #[doc(hidden)]
    pub fn up_to_home<'a>(&self, folder: &'a Path) -> impl Iterator<Item = &'a Path> + use<'a> {
        let home = folder.ancestors().position(|folder| self.is_home(folder));
        folder.ancestors().take(home.map_or(usize::MAX, |levels| levels.max(1)))
    }

    /// Whether `folder` is the home, by any path.
    pub(crate) fn is_home(&self, folder: &Path) -> bool {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        real(folder) == real(&self.home)
    }
}

/// Variables may hold secrets, so they are left out.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment")
            .field("current_dir", &self.current_dir)
            .field("home", &self.home)
            .finish_non_exhaustive()
    }
}
