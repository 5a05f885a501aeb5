//! `skillfetch.lock`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Error, ErrorKind, Result, SkillName, decode_text, is_plain_web_url};

use super::read;
use super::record::RecordV1;
use crate::{Record, Scope, ScopeKind};

const VERSION: u32 = 1;
const HEADER: &str =
    "# Written by skillfetch. `skillfetch sync` installs exactly what is listed here.\n";

pub(crate) type Lock = BTreeMap<SkillName, Record>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LockV1 {
    version: u32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    skills: BTreeMap<SkillName, RecordV1>,
}

/// Reads and checks the scope's lock. A missing or empty file holds no skills.
pub(crate) fn load(scope: &Scope) -> Result<Lock> {
    let path = scope.lock_path();
    let invalid =
        |error: Error| error.or_hint("correct the file, or restore it from version control");
    // A link in a cloned repository could lead to any file of the user's.
    if scope.kind() == ScopeKind::Project
        && path.symlink_metadata().is_ok_and(|found| !found.is_file())
    {
        return Err(invalid(
            Error::new(ErrorKind::InvalidState, "it is not a regular file").context(path.display()),
        ));
    }
    let Some(bytes) = read::bytes(&path)?.filter(|bytes| !decode_text(bytes).trim().is_empty())
    else {
        return Ok(Lock::new());
    };
    let wire: LockV1 =
        read::parse_toml(&bytes, VERSION, &path, ErrorKind::InvalidState).map_err(invalid)?;
    let lock = wire.skills.into_iter().map(|(name, record)| (name, record.into())).collect();
    check(&lock, scope).map_err(|error| invalid(error.context(path.display())))?;
    Ok(lock)
}

fn check(lock: &Lock, scope: &Scope) -> Result<()> {
    for (name, record) in lock {
        let is_plain = record.urls().all(is_plain_web_url);
        let fault = match () {
            () if !is_plain => "a URL that is not plain http or https",
            () if record.targets.is_empty() => "no target",
            () if record.tree().has_file_as_folder() => "a file that is also a folder",
            () => continue,
        };
        return Err(Error::new(ErrorKind::InvalidState, format!("`{name}` has {fault}")));
    }
    let targets: BTreeSet<_> = lock.values().flat_map(Record::targets).collect();
    targets.into_iter().try_for_each(|target| scope.resolve(target).map(drop))
}

pub(crate) fn to_bytes(lock: &Lock) -> Result<Vec<u8>> {
    let skills = lock.iter().map(|(name, record)| (name.clone(), record.into())).collect();
    let text = toml::to_string(&LockV1 { version: VERSION, skills }).map_err(read::unwritable)?;
    Ok(format!("{HEADER}{text}").into_bytes())
}
