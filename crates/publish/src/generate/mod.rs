//! Turning a folder of skills into a site that clients can install from.

mod archive;
mod entry_text;
mod in_place;
mod index;
mod llms_txt;
mod lock;
mod ownership;
mod plan;
mod publication;
mod section;
mod signing;
mod skill_files;
mod sources;
mod spool;

use std::path::PathBuf;

use skillfetch_format::{Error, ErrorKind, Limits, Profile, Result};

pub(crate) use self::archive::pack_checked;
pub use self::in_place::FolderSigner;
pub(crate) use self::index::recorded;
pub use self::lock::SiteLock;
pub(crate) use self::ownership::Record;
pub use self::publication::{Action, Change, Publication, Published};
pub use self::signing::Signing;
use crate::Base;
use crate::skill_rules::Rules;

/// Works out what the site in a folder should hold, from the skills in its `skills` folder.
#[derive(Clone, Debug)]
pub struct Generator {
    site: PathBuf,
    base: Option<Base>,
    from: Option<PathBuf>,
    excluded: Vec<String>,
    keeps_versions: Option<bool>,
    prunes: bool,
    is_check: bool,
    signing: Signing,
    certificates: Option<PathBuf>,
    may_replace_key: bool,
    rules: Rules,
}

impl Generator {
    /// A generator for the site in the folder `site`.
    pub fn new(site: impl Into<PathBuf>) -> Self {
        Self {
            site: site.into(),
            base: None,
            from: None,
            excluded: Vec::new(),
            keeps_versions: None,
            prunes: false,
            is_check: false,
            signing: Signing::default(),
            certificates: None,
            may_replace_key: false,
            rules: Rules::default(),
        }
    }

    /// The folder that holds the skills' folders. The default is the site's `skills`.
    pub fn from(self, from: Option<PathBuf>) -> Self {
        Self { from, ..self }
    }

    /// The names of skills to leave out. The default is none.
    pub fn exclude(self, excluded: Vec<String>) -> Self {
        Self { excluded, ..self }
    }

    /// Whether the listings link files that are named by their hash and never overwritten. The
    /// default is the last choice, and at first no.
    pub fn keep_versions(self, keeps_versions: Option<bool>) -> Self {
        Self { keeps_versions, ..self }
    }

    /// Whether to remove the kept versions that are not listed any more. The default is no.
    pub fn prune(self, prunes: bool) -> Self {
        Self { prunes, ..self }
    }

    /// Whether the plan only judges the site. A signature over SKILL.md alone is then left as it is,
    /// with a note, though the key could sign the whole skill. The default is no.
    pub fn check_only(self, is_check: bool) -> Self {
        Self { is_check, ..self }
    }

    /// A PEM file with the key's certificate, and then its issuers. The default is a bare key.
    pub fn certificates(self, certificates: Option<PathBuf>) -> Self {
        Self { certificates, ..self }
    }

    /// Where the folder is served. The default is the last one used, and at first relative links.
    pub fn base(self, base: Option<Base>) -> Self {
        Self { base, ..self }
    }

    /// How the skills are signed. The default keeps the signatures that the index has.
    pub fn signing(self, signing: Signing) -> Self {
        Self { signing, ..self }
    }

    /// Whether the key may be another than the one that clients have pinned. The default is no.
    pub fn replace_key(self, may_replace_key: bool) -> Self {
        Self { may_replace_key, ..self }
    }

    /// The dialect that each SKILL.md is held to. The default is the Agent Skills specification.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.rules.profile = profile;
        self
    }

    /// The bounds that the skills must keep. The default is those of a client.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.rules.limits = limits;
        self
    }

    /// Waits until no other run holds the site, after calling `on_wait` if one does. Keep the lock
    /// from before [`plan`](Self::plan) until the plan is written. With sources from elsewhere, this
    /// makes the site's folder if there is none.
    pub fn lock(&self, on_wait: impl FnOnce()) -> Result<SiteLock> {
        if self.from.as_ref().is_some_and(|from| from.is_dir()) && !self.is_check {
            fs_err::create_dir_all(&self.site)?;
        }
        self.check_folders()?;
        SiteLock::take(&self.site, on_wait)
    }

    /// Reads the folder and writes nothing.
    pub fn plan(&self) -> Result<Publication> {
        self.check_folders()?;
        plan::make(self)
    }

    fn check_folders(&self) -> Result<()> {
        let from = self.from.iter().map(|from| (from, "give the folder that holds NAME/SKILL.md"));
        let site = (&self.site, "give the site's folder, the one that holds skills/");
        match from.chain([site]).find(|(folder, _)| !folder.is_dir()) {
            Some((folder, hint)) => {
                let message = format!("there is no folder {}", folder.display());
                Err(Error::new(ErrorKind::NotFound, message).with_hint(hint))
            }
            None => Ok(()),
        }
    }
}
