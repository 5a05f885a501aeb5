//! Matching the folders that no lock of ours knows with other installers' records.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, Limit, Limits, LocalCase, Result, SkillName, is_local_clutter,
};
use skillfetch_install::{ScopeKind, State, Target, Unmanaged};

use super::records::{Records, Trace};
use crate::Failure;
use crate::sources::Copy;

/// A folder that can be imported, if its source is still there.
pub(super) struct Candidate {
    pub(super) name: SkillName,
    /// Its name in the record.
    pub(super) listed_as: String,
    pub(super) targets: Vec<Target>,
    pub(super) copy: Copy,
    pub(super) trace: Trace,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) candidates: Vec<Candidate>,
    pub(super) failures: Vec<Failure>,
    pub(super) remarks: Vec<Diagnostic>,
}

impl Survey {
    /// Of the `unmanaged` skills `names`, or of all. This blocks.
    pub(super) fn of(
        state: &State,
        mut unmanaged: Vec<Unmanaged>,
        names: &[SkillName],
        records: &Records<'_>,
    ) -> Result<Self> {
        let mut survey = Self::default();
        // npm names a folder after the skill, in lower-case ASCII and with dashes.
        let folder_key = |name: &str| {
            SkillName::slug(&name.to_lowercase().replace(|c: char| c == '_' || !c.is_ascii(), "-"))
                .map_or(name.to_owned(), |slug| slug.to_string())
        };
        let mut of_npm = records.of_npm()?;
        let by_folder: BTreeMap<String, String> =
            of_npm.keys().map(|name| (folder_key(name), name.clone())).collect();
        let present: BTreeSet<&str> = unmanaged.iter().map(|one| one.name.as_str()).collect();
        for name in names.iter().filter(|name| !present.contains(name.as_str())) {
            let error = Error::new(ErrorKind::UnknownSkill, "no unmanaged skill has that name")
                .with_hint("`skillfetch list` shows them");
            survey.failures.push(Failure::new(name, error));
        }
        let wanted: BTreeSet<&str> = names.iter().map(SkillName::as_str).collect();
        unmanaged.retain(|one| wanted.is_empty() || wanted.contains(one.name.as_str()));
        let mut has_links = false;
        for skill in unmanaged {
            let of_gh = skill.paths.iter().find_map(|path| records.of_gh(path));
            // A record of exactly its name comes first, since `a_b` and `a-b` have one key.
            let listed = (of_npm.remove_entry(&skill.name))
                .or_else(|| of_npm.remove_entry(by_folder.get(&folder_key(&skill.name))?));
            let recorded = match (listed, of_gh) {
                // `gh` writes to npm's lock too, but drops fields there.
                (Some((listed_as, _)), Some(trace)) => Some((listed_as, trace)),
                (of_npm, of_gh) => of_npm.or(of_gh.map(|trace| (skill.name.clone(), trace))),
            };
            let Some((listed_as, trace)) = recorded else {
                survey.leave(format!(
                    "no record says where `{}` is from, so it stays unmanaged",
                    skill.name
                ));
                continue;
            };
            match trace
                .and_then(|trace| Candidate::of(state, &skill, listed_as, trace, records.limits))
            {
                Ok(candidate) => {
                    has_links |= skill.paths.len() > skill.targets.len();
                    survey.candidates.push(candidate);
                }
                Err(error) => survey.failures.push(Failure::new(skill.name, error)),
            }
        }
        if has_links && records.scope.kind() == ScopeKind::Project {
            let message = "the links between agents' folders stay, but `sync` makes none: commit them for your team";
            survey.leave(message.to_owned());
        }
        let locked: BTreeSet<String> =
            state.records().map(|(name, _)| folder_key(name.as_str())).collect();
        for (name, trace) in of_npm.into_iter().filter(|_| names.is_empty()) {
            if let Ok(Trace { source, .. }) = trace
                && !locked.contains(&folder_key(&name))
            {
                survey.leave(format!(
                    "`{name}` is recorded but not on disk; `skillfetch add` installs it from {source}"
                ));
            }
        }
        Ok(survey)
    }

    fn leave(&mut self, message: String) {
        self.remarks.push(Diagnostic::local(LocalCase::ForeignFolder, message));
    }
}

impl Candidate {
    fn of(
        state: &State,
        skill: &Unmanaged,
        listed_as: String,
        trace: Trace,
        limits: &Limits,
    ) -> Result<Self> {
        let name = skill.name.parse().map_err(|error: Error| {
            Error::new(ErrorKind::InvalidState, error.to_string())
                .with_hint(format!("add it from {}, and delete this folder", trace.source))
        })?;
        let Some(target) = skill.targets.first() else {
            let message = "it is only a link to a folder that is elsewhere";
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint(format!("delete the link, and add it from {}", trace.source)));
        };
        for target in &skill.targets {
            check_size(&state.resolve(target)?.join(&skill.name), limits)?;
        }
        let folder = state.resolve(target)?.join(&skill.name);
        let copy = Copy { folder, path: trace.path.clone(), tree_id: trace.tree_id };
        Ok(Self { name, listed_as, targets: skill.targets.clone(), copy, trace })
    }
}

/// The files that the user has added are locked and reviewed as a part of the skill, so a folder is
/// held to the limit on a download, before any of it is read.
fn check_size(folder: &Path, limits: &Limits) -> Result<()> {
    let (mut total, mut prefixes) = (0_u64, vec![String::new()]);
    while let Some(prefix) = prefixes.pop() {
        for entry in fs_err::read_dir(folder.join(&prefix)).into_iter().flatten().flatten() {
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if is_local_clutter(&path, |path| folder.join(path).exists()) {
                continue;
            }
            match entry.metadata()? {
                found if found.is_dir() => prefixes.push(path + "/"),
                found => total = total.saturating_add(found.len()),
            }
        }
    }
    if total <= limits.get(Limit::UnpackedBytes) {
        return Ok(());
    }
    Err(limits.exceeded(Limit::UnpackedBytes).context(folder.display()).with_hint(
        "move the large files out of it, or raise `unpacked-bytes` under [limits] in the configuration",
    ))
}
