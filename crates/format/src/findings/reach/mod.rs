//! What a skill's scripts and commands touch. Nothing is run: this reads words, and can be evaded.

mod calls;
mod code;
mod command;
mod documents;
mod hosts;
mod manifests;
mod paths;
mod programs;
mod shell;

use serde::Serialize;

pub(super) use self::documents::{scan_address, scan_command, scan_file};
pub(super) use self::paths::names_credentials;
pub(super) use self::programs::WELL_KNOWN;
use crate::{FilePath, named_enum};

named_enum! {
    /// What a [`ReachItem`] names.
    #[non_exhaustive]
    pub enum ReachKind {
        /// A host that a script or a command contacts.
        Host = "host",
        /// A program that one runs.
        Program = "program",
        /// A package that one installs.
        Package = "package",
        /// An environment variable that one reads.
        Variable = "variable",
        /// A file of keys or passwords that one reads.
        CredentialFile = "credential-file",
        /// An agent's settings or a start-up file that one writes.
        SettingsWrite = "settings-write",
        /// A host that only prose, a comment or data names.
        Link = "link",
    }
}

impl ReachKind {
    /// What the skill does, in words that the item's name can follow.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Host => "contacts",
            Self::Program => "runs",
            Self::Package => "installs",
            Self::Variable => "reads the variable",
            Self::CredentialFile => "reads",
            Self::SettingsWrite => "writes",
            Self::Link => "links to",
        }
    }
}

/// One thing that a skill reaches, with the first place that does so.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct ReachItem {
    /// What it is.
    pub kind: ReachKind,
    /// Its name, which is safe to print.
    pub name: String,
    /// The file that reaches it.
    pub file: FilePath,
    /// The line, from 1.
    pub line: usize,
}

/// What a skill's scripts and commands touch, as far as reading them tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reach<T = ReachItem> {
    /// The hosts that they contact.
    pub hosts: Vec<T>,
    /// The programs that they run, and then the packages that they install.
    pub programs: Vec<T>,
    /// The environment variables that they read.
    pub variables: Vec<T>,
    /// The files of keys or passwords that they read.
    pub credential_files: Vec<T>,
    /// The agents' settings and the start-up files that they write.
    pub settings_writes: Vec<T>,
    /// The hosts that are only linked.
    pub links: Vec<T>,
    /// How many further mentions are not listed.
    pub more: usize,
}

impl Reach {
    pub(super) fn of(items: impl Iterator<Item = ReachItem>, more: usize) -> Self {
        let mut reach = Self { more, ..Self::default() };
        for item in items {
            let list = match item.kind {
                ReachKind::Host => &mut reach.hosts,
                ReachKind::Program | ReachKind::Package => &mut reach.programs,
                ReachKind::Variable => &mut reach.variables,
                ReachKind::CredentialFile => &mut reach.credential_files,
                ReachKind::SettingsWrite => &mut reach.settings_writes,
                ReachKind::Link => &mut reach.links,
            };
            list.push(item);
        }
        reach.programs.sort_by_key(|item| item.kind);
        reach
    }
}

impl<T> Reach<T> {
    /// Every item, in the order of [`ReachKind`].
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let Self { hosts, programs, variables, credential_files, settings_writes, links, more: _ } =
            self;
        [hosts, programs, variables, credential_files, settings_writes, links].into_iter().flatten()
    }

    /// Whether it has no item.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The same, with what `convert` makes of each item.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Reach<U> {
        let each = |items: &[T]| items.iter().map(&convert).collect();
        Reach {
            hosts: each(&self.hosts),
            programs: each(&self.programs),
            variables: each(&self.variables),
            credential_files: each(&self.credential_files),
            settings_writes: each(&self.settings_writes),
            links: each(&self.links),
            more: self.more,
        }
    }
}

impl<T> Default for Reach<T> {
    fn default() -> Self {
        Self {
            hosts: Vec::new(),
            programs: Vec::new(),
            variables: Vec::new(),
            credential_files: Vec::new(),
            settings_writes: Vec::new(),
            links: Vec::new(),
            more: 0,
        }
    }
}
