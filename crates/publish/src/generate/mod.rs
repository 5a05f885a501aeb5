//! Turning a folder of skills into a site that clients can install from.

mod archive;
mod entry_text;
mod index;
mod llms_txt;
mod ownership;
mod plan;
mod publication;
mod section;
mod signing;
mod sources;
mod spool;

use std::path::PathBuf;

use skillfetch_format::{Error, ErrorKind, Limits, Profile, Result};

pub(crate) use self::archive::pack_checked;
pub(crate) use self::index::recorded_base;
pub use self::publication::{Action, Change, Publication, Published};
pub use self::signing::Signing;
use crate::Base;
use crate::skill_rules::Rules;

/// Works out what the site in a folder should hold, from the skills in its `skills` folder.
#[derive(Clone, Debug)]
pub struct Generator {
    site: PathBuf,
    base: Option<Base>,
    signing: Signing,
    may_replace_key: bool,
    rules: Rules,
}

impl Generator {
    /// A generator for the site in the folder `site`.
    pub fn new(site: impl Into<PathBuf>) -> Self {
        let (signing, rules) = (Signing::default(), Rules::default());
        Self { site: site.into(), base: None, signing, may_replace_key: false, rules }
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

    /// Reads the folder and writes nothing.
    pub fn plan(&self) -> Result<Publication> {
        let site = &self.site;
        if !site.is_dir() {
            let message = format!("there is no folder {}", site.display());
            return Err(Error::new(ErrorKind::NotFound, message)
                .with_hint("give the site's folder, the one that holds skills/"));
        }
        plan::make(self)
    }
}
