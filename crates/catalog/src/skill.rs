//! One skill that a model may use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillfetch_format::{Limit, Limits, MAX_NAME_LENGTH, Result, SkillMd, visible};

use crate::main_file::MainFile;

/// One skill of a [`Catalog`](crate::Catalog), with its SKILL.md as it was at the scan. The
/// instructions of a file over 64 KiB are read only when they are first asked for.
#[derive(Clone, Debug)]
pub struct Skill {
    name: String,
    /// Its own folder, or its file in the flat layout.
    entry: PathBuf,
    location: PathBuf,
    main: Arc<MainFile>,
    pub(crate) max_files: usize,
}

/// The name that a skill's folder or flat file gives it.
pub(crate) fn entry_name(entry: &Path) -> String {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    visible(name.strip_suffix(".md").unwrap_or(&name)).into_owned()
}

impl Skill {
    pub(crate) fn new(entry: PathBuf, location: PathBuf, main: MainFile, limits: &Limits) -> Self {
        let is_usable =
            |name: &&str| name.chars().count() <= MAX_NAME_LENGTH && visible(name) == *name;
        let name =
            main.head().name().filter(is_usable).map_or_else(|| entry_name(&entry), str::to_owned);
        let max_files = usize::try_from(limits.get(Limit::Files)).unwrap_or(usize::MAX);
        Self { name, entry, location, main: Arc::new(main), max_files }
    }

    /// The name in its frontmatter, or else that of its folder or file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When to use it.
    pub fn description(&self) -> &str {
        self.head().description()
    }

    /// Where its SKILL.md is.
    pub fn location(&self) -> &Path {
        &self.location
    }

    /// Its SKILL.md. If that is over 64 KiB, the first call reads the instructions. Should its frontmatter
    /// have changed since the scan, this has only their start, and [`load`](crate::Catalog::load) fails.
    pub fn skill_md(&self) -> &SkillMd {
        self.whole().unwrap_or(self.head())
    }

    /// Its frontmatter, perhaps without the instructions.
    #[doc(hidden)]
    pub fn head(&self) -> &SkillMd {
        self.main.head()
    }

    pub(crate) fn whole(&self) -> Result<&SkillMd> {
        self.main.whole(&self.location)
    }

    /// Its own folder. A skill in the flat layout has none, and so no bundled files.
    pub fn folder(&self) -> Option<&Path> {
        (self.entry != self.location).then_some(&self.entry)
    }

    pub(crate) fn entry_path(&self) -> &Path {
        &self.entry
    }

    pub(crate) fn use_entry_name(&mut self) {
        self.name = entry_name(&self.entry);
    }

    /// Other installers link one copy into several folders, and that shadows nothing.
    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        dunce::canonicalize(&self.location)
            .is_ok_and(|real| dunce::canonicalize(&other.location).is_ok_and(|other| other == real))
    }
}
