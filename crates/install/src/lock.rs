//! `skillfetch.lock`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Error, ErrorKind, Result, SkillName, decode_text, is_plain_web_url};

use crate::tree::Tree;
use crate::{Record, Scope, ScopeKind, stored};

pub(crate) const FILE_NAME: &str = "skillfetch.lock";
const VERSION: u32 = 1;
const HEADER: &str =
    "# Written by skillfetch. `skillfetch sync` installs exactly what is listed here.\n";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lock {
    version: u32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) skills: BTreeMap<SkillName, Record>,
}

impl Lock {
    /// Reads and checks the scope's lock. A missing or empty file holds no skills.
    pub(crate) fn load(scope: &Scope) -> Result<Self> {
        let path = scope.lock_path();
        let invalid =
            |error: Error| error.or_hint("correct the file, or restore it from version control");
        // A link in a cloned repository could lead to any file of the user's.
        if scope.kind() == ScopeKind::Project
            && path.symlink_metadata().is_ok_and(|found| !found.is_file())
        {
            return Err(invalid(
                Error::new(ErrorKind::InvalidState, "it is not a regular file")
                    .context(path.display()),
            ));
        }
        let Some(bytes) =
            stored::read(&path)?.filter(|bytes| !decode_text(bytes).trim().is_empty())
        else {
            return Ok(Self { version: VERSION, skills: BTreeMap::new() });
        };
        let lock: Self =
            stored::parse_toml(&bytes, VERSION, &path, ErrorKind::InvalidState).map_err(invalid)?;
        lock.check(scope).map_err(|error| invalid(error.context(path.display())))?;
        Ok(lock)
    }

    fn check(&self, scope: &Scope) -> Result<()> {
        for (name, record) in &self.skills {
            let is_plain = record.urls().all(is_plain_web_url);
            let fault = match () {
                () if !is_plain => "a URL that is not plain http or https",
                () if record.targets.is_empty() => "no target",
                () if Tree::of(record).has_file_as_folder() => "a file that is also a folder",
                () => continue,
            };
            return Err(Error::new(ErrorKind::InvalidState, format!("`{name}` has {fault}")));
        }
        let targets: BTreeSet<_> = self.skills.values().flat_map(Record::targets).collect();
        targets.into_iter().try_for_each(|target| scope.resolve(target).map(drop))
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(format!("{HEADER}{}", toml::to_string(self).map_err(stored::unwritable)?).into_bytes())
    }
}
