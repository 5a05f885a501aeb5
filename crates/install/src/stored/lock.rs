//! `skillfetch.lock`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skillfetch_format::{
    Error, ErrorKind, Result, SkillName, Source, decode_text, is_plain_web_url,
};

use super::read;
use super::recent::Recent;
use super::record::version_for;
use crate::platform::with_forward_slashes;
use crate::target::without_dots;
use crate::{Record, Scope, ScopeKind};

const NEWEST_VERSION: u32 = 2;
const HEADER: &str =
    "# Written by skillfetch. `skillfetch sync` installs exactly what is listed here.\n";

pub(crate) type Lock = BTreeMap<SkillName, Record>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LockWire<Name: Ord, Entry> {
    version: u32,
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    skills: BTreeMap<Name, Entry>,
}

/// Reads and checks the scope's lock. A missing or empty file holds no skills.
pub(crate) fn load(scope: &Scope) -> Result<Arc<Lock>> {
    static RECENT: Recent<Lock> = Recent::new();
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
    let in_file = |error: Error| invalid(error.context(path.display()));
    let lock = RECENT.get(scope.root(), read::bytes(&path)?.unwrap_or_default(), |bytes| {
        if decode_text(bytes).trim().is_empty() {
            return Ok(Lock::new());
        }
        let LockWire { mut skills, .. } =
            read::parse_toml(bytes, NEWEST_VERSION, &path, ErrorKind::InvalidState)
                .map_err(invalid)?;
        let absolute = |folder: &Path| Source::local(without_dots(&scope.root().join(folder)));
        for record in skills.values_mut() {
            if let Cow::Owned(moved) = with_folder(record, absolute) {
                *record = moved;
            }
        }
        check(&skills).map_err(in_file)?;
        Ok(skills)
    })?;
    let targets: BTreeSet<_> = lock.values().flat_map(Record::targets).collect();
    targets.into_iter().try_for_each(|target| scope.resolve(target).map(drop)).map_err(in_file)?;
    Ok(lock)
}

fn check(lock: &Lock) -> Result<()> {
    for (name, record) in lock {
        let is_plain = !record.source.is_site() || record.urls().all(is_plain_web_url);
        let fault = match () {
            () if !is_plain => "a URL that is not plain http or https",
            () if record.targets.is_empty() => "no target",
            () if record.tree().has_file_as_folder() => "a file that is also a folder",
            () => continue,
        };
        return Err(Error::new(ErrorKind::InvalidState, format!("`{name}` has {fault}")));
    }
    Ok(())
}

/// A project's lock names a folder from its own place, so that the project can move.
pub(crate) fn to_bytes(lock: &BTreeMap<&SkillName, &Record>, scope: &Scope) -> Result<Vec<u8>> {
    let relative = |folder: &Path| {
        let relative = pathdiff::diff_paths(folder, scope.root())
            .filter(|_| scope.kind() == ScopeKind::Project);
        match relative.as_deref().and_then(Path::to_str) {
            Some("") => Source::local("."),
            Some(relative) => Source::local(with_forward_slashes(relative)),
            None => Source::local(folder),
        }
    };
    let wire = LockWire {
        version: version_for(lock.keys().copied(), lock.values().copied()),
        skills: lock.iter().map(|(name, record)| (name, with_folder(record, relative))).collect(),
    };
    Ok(format!("{HEADER}{}", toml::to_string(&wire).map_err(read::unwritable)?).into_bytes())
}

/// `record`, with its source spelled anew if that is a folder.
fn with_folder(record: &Record, respell: impl Fn(&Path) -> Source) -> Cow<'_, Record> {
    match record.source.local_path().map(respell) {
        Some(source) => Cow::Owned(record.clone().in_folder(source)),
        None => Cow::Borrowed(record),
    }
}
