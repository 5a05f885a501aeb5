//! The review of one skill.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use skillfetch_format::{
    Bundle, CommitId, Diagnostic, Digest, FilePath, Finding, Origin, Reach, ReachItem, SkillMd,
    SkillName, Url, decode_text, estimate_tokens,
};
use skillfetch_install::{
    Action, Change, Destination, DifferenceKind, Effect, Evidence, Installed, KeyPin, Record,
    Target, Version, Weakening,
};

use super::diff::FileDiff;
use super::edits::FolderDiff;
use super::provenance::Provenance;

/// What a plan does to one skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkillReview {
    /// The name of its folders.
    pub name: SkillName,
    /// Where it is from. Only a skill that has nothing left but a history has none.
    #[serde(flatten)]
    pub provenance: Option<Provenance>,
    /// What is done to it.
    pub action: Action,
    /// The publisher's version of the skill as it is locked now.
    pub previous_version: Option<String>,
    /// The commit that is locked now, if it is a repository's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_commit: Option<CommitId>,
    /// The number of the version that will be active.
    pub history_version: Option<u32>,
    /// The URL that answered, if a redirect led away from the skill's own.
    pub served_from: Option<Url>,
    /// The origins beside the publisher's that its files come from.
    pub other_origins: BTreeSet<Origin>,
    /// The origins that serve it now, and did not serve the locked version.
    pub new_origins: Vec<Origin>,
    /// The ways in which it will be less proven than it is.
    pub weakenings: Vec<Weakening>,
    /// The key that will be pinned for its publisher, with the one that it replaces.
    pub pinned_key: Option<KeyPin>,
    /// Whether the user has pinned its signing key. Any other key is taken on trust.
    pub known_key: bool,
    /// The description in the SKILL.md that it brings in.
    pub description: Option<String>,
    /// All of that SKILL.md, if an agent has just drafted it. The person must be shown it uncut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drafted_text: Option<String>,
    /// What that SKILL.md costs a model.
    pub tokens: Option<Tokens>,
    /// The programs that it says it needs.
    pub required_programs: Vec<String>,
    /// The environment variables that it says it needs.
    pub required_variables: Vec<String>,
    /// The files that it will have, by path.
    pub files: Vec<FileReview>,
    /// For an update, the files that differ.
    pub changes: Vec<FileDiff>,
    /// For a merge, the edits that are carried over: how its folders will differ from the download.
    pub merged: Vec<FolderDiff>,
    /// Its folders.
    pub destinations: Vec<FolderReview>,
    /// What a reviewer should look at in the files.
    pub findings: Vec<FindingReview>,
    /// What its scripts and commands touch.
    pub reach: Reach<ReachReview>,
    /// The versions that the history will no longer have.
    #[serde(serialize_with = "as_numbers")]
    pub forgotten_versions: Vec<Version>,
    /// The liberties taken with the download, and what is left as it is on disk.
    pub diagnostics: Vec<Diagnostic>,
    /// The hashes of the locked files, which the changes start from.
    #[serde(skip)]
    pub(super) previous_files: Vec<(FilePath, Digest)>,
}

/// The estimated tokens of a skill.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Tokens {
    /// Its name and description, which are in every prompt.
    pub always: usize,
    /// Its whole SKILL.md.
    pub loaded: usize,
}

/// One file of a skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileReview {
    /// Its path in the skill.
    pub path: FilePath,
    /// Its size in bytes, if this machine has it.
    pub size: Option<usize>,
    /// Its hash.
    pub sha256: Digest,
    /// Whether it has the execute bit.
    pub executable: bool,
    /// Where it is downloaded from, if that is on its own.
    pub url: Option<Url>,
    /// Whether the skill has a proof or a signature that does not extend to it.
    pub uncovered: bool,
}

/// One folder of a skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FolderReview {
    /// Where it is.
    #[serde(serialize_with = "crate::path_text::lossy")]
    pub path: PathBuf,
    /// The folder of skills that it is in, as the lock has it.
    pub target: Target,
    /// What happens to it.
    pub effect: Effect,
    /// Whether anything is there now.
    pub exists: bool,
    /// The version under which the user's files in it are saved first.
    pub saved_as: Option<u32>,
    /// How many files the user has added to it.
    pub added_files: usize,
    /// Identifies all that it holds now, and all that it will.
    #[serde(skip)]
    pub(super) states: [Option<Digest>; 2],
}

/// A finding, and whether it is news.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FindingReview {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// Whether an update brings it, and the files that the user had lacked it.
    pub new: bool,
}

/// Something that a skill reaches, and whether it is news.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReachReview {
    /// What is reached, and where.
    #[serde(flatten)]
    pub item: ReachItem,
    /// Whether an update brings it, and the files that the user had did not reach it.
    pub new: bool,
}

impl SkillReview {
    pub(super) fn of(change: &Change) -> Self {
        let (before, after, skill_md) = (change.before(), change.after(), change.skill_md());
        let is_update = change.action() == Action::Update;
        let served_from = change.bundle().map(Bundle::served_from);
        let other_origins = after.into_iter().flat_map(|record| {
            let urls =
                [record.url()].into_iter().chain(served_from).chain(record.file_urls().values());
            urls.map(Origin::of).filter(|origin| *origin != record.origin())
        });
        let needs = skill_md.map(SkillMd::requirements).unwrap_or_default();
        let finding = |finding: &Finding| FindingReview {
            new: is_update && change.is_new(finding),
            finding: finding.clone(),
        };
        let size_of = |path: &FilePath| change.size_of(path);
        let mut files = after.map(|record| FileReview::all(record, size_of)).unwrap_or_default();
        let unsigned = change.evidence().map(Evidence::unsigned_files).unwrap_or_default();
        for file in &mut files {
            file.uncovered |= unsigned.binary_search(&file.path).is_ok();
        }
        let changes = if is_update { change.changed_files() } else { Vec::new() };
        Self {
            name: change.name().clone(),
            provenance: after
                .or(before)
                .map(|record| Provenance::new(record, change.evidence(), served_from.is_some())),
            action: change.action(),
            previous_version: before.and_then(Record::version).map(str::to_owned),
            previous_commit: before.and_then(Record::revision).map(|at| at.commit),
            history_version: change.version_number(),
            served_from: served_from
                .filter(|url| {
                    after.is_some_and(|record| record.url() != *url && record.subtree().is_none())
                })
                .cloned(),
            other_origins: other_origins.collect(),
            new_origins: change.new_origins(),
            weakenings: change.weakenings(),
            pinned_key: change.pinned_key().cloned(),
            known_key: change.is_key_known(),
            description: skill_md.map(|skill| skill.description().to_owned()),
            drafted_text: (change.bundle().filter(|bundle| bundle.publisher().is_agent()))
                .and_then(|bundle| bundle.files().get(&FilePath::skill_md()))
                .map(|main| decode_text(main.bytes()).into_owned()),
            tokens: skill_md.map(|skill| Tokens {
                always: estimate_tokens(&format!("{} {}", change.name(), skill.description())),
                loaded: estimate_tokens(&decode_text(
                    &change.read(&FilePath::skill_md()).unwrap_or_default(),
                )),
            }),
            required_programs: needs.programs,
            required_variables: needs.environment,
            files,
            changes: changes.into_iter().map(FileDiff::of).collect(),
            merged: FolderDiff::all(change.merged()),
            destinations: change.destinations().iter().map(FolderReview::of).collect(),
            findings: change.findings().iter().map(finding).collect(),
            reach: change.reach().map(|item| ReachReview {
                new: is_update && change.is_new_reach(item),
                item: item.clone(),
            }),
            forgotten_versions: change.forgotten_versions().cloned().collect(),
            diagnostics: change.remarks().cloned().collect(),
            previous_files: before.into_iter().flat_map(|record| record.files().clone()).collect(),
        }
    }

    /// Whether it brings in a publisher's files, and so is to be shown in full.
    pub fn brings_files(&self) -> bool {
        matches!(
            self.action,
            Action::Install | Action::Update | Action::Sync | Action::Use | Action::Import
        )
    }

    /// Whether it has a weakening, a new origin, a new finding or new reach.
    pub fn needs_attention(&self) -> bool {
        !self.weakenings.is_empty()
            || !self.new_origins.is_empty()
            || self.findings.iter().any(|finding| finding.new)
            || self.reach.iter().any(|item| item.new)
    }
}

impl FileReview {
    /// The locked files of an installed skill, by path, with the sizes that they have now.
    pub fn of_installed(skill: &Installed) -> Vec<Self> {
        Self::all(skill.record(), |path| skill.size_of(path))
    }

    fn all(record: &Record, size_of: impl Fn(&FilePath) -> Option<usize>) -> Vec<Self> {
        let file = |(path, sha256): (&FilePath, &Digest)| Self {
            path: path.clone(),
            size: size_of(path),
            sha256: *sha256,
            executable: record.is_executable(path),
            url: record.file_urls().get(path).cloned(),
            uncovered: record.is_uncovered(path),
        };
        record.files().iter().map(file).collect()
    }
}

impl FolderReview {
    fn of(destination: &Destination) -> Self {
        Self {
            path: destination.path().to_owned(),
            target: destination.target().clone(),
            effect: destination.effect(),
            exists: destination.exists(),
            saved_as: destination.saved_as(),
            added_files: destination
                .edits()
                .iter()
                .filter(|edit| edit.kind == DifferenceKind::Added)
                .count(),
            states: destination.states(),
        }
    }
}

fn as_numbers<S: Serializer>(versions: &[Version], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(versions.iter().map(Version::number))
}
