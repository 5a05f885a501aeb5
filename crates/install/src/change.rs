//! What a plan does to one skill.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bytes::Bytes;
use skillfetch_format::{
    Bundle, Code, Diagnostic, Digest, FilePath, Finding, Inspection, Origin, Reach, ReachItem,
    SkillMd, SkillName, named_enum,
};

use crate::approval::fingerprint;
use crate::contents::{Blob, Contents};
use crate::history::{Parked, SkillHistory};
use crate::keys::KeyPin;
use crate::tree::{Found, Tree};
use crate::trust::Pins;
use crate::{Difference, Edits, Evidence, Record, Target, Version, Weakening};

named_enum! {
    /// What is done to a skill.
    #[non_exhaustive]
    pub enum Action {
        /// It is installed, or installed into further folders.
        Install = "install",
        /// It is replaced by what its source now offers.
        Update = "update",
        /// Its folders are made to match the lock.
        Sync = "sync",
        /// It is taken out of some or all of its folders.
        Remove = "remove",
        /// A version is made active, and updates pass over it.
        Pin = "pin",
        /// Updates no longer pass over it.
        Unpin = "unpin",
        /// The user's edit becomes a pinned version.
        Edit = "edit",
        /// It is put back where agents see it.
        Enable = "enable",
        /// It is taken out of the agents' sight.
        Disable = "disable",
        /// It is used from memory, and nothing of it is written.
        Use = "use",
        /// Versions that nothing uses are forgotten.
        Clean = "clean",
        /// Folders that another installer wrote are locked as they are.
        Import = "import",
    }
}

named_enum! {
    /// What happens to one folder.
    #[non_exhaustive]
    pub enum Effect {
        /// It is made.
        Create = "create",
        /// It is replaced.
        Replace = "replace",
        /// It is deleted.
        Delete = "delete",
        /// It stays as it is, or stays absent.
        Keep = "keep",
    }
}

/// One folder that a change concerns.
#[derive(Clone, Debug)]
pub struct Destination {
    pub(crate) target: Target,
    pub(crate) path: PathBuf,
    pub(crate) found: Found,
    pub(crate) wanted: Found,
    pub(crate) edits: Vec<Difference>,
    pub(crate) saved_as: Option<u32>,
    /// In a merge, what it will hold, now or once the skill is enabled.
    pub(crate) merged: Option<Tree>,
}

impl Destination {
    /// The folder of skills that it is in.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The skill's own folder.
    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    /// What happens to it.
    pub fn effect(&self) -> Effect {
        match (&self.found, &self.wanted) {
            (found, wanted) if found == wanted => Effect::Keep,
            (Found::Nothing, _) => Effect::Create,
            (_, Found::Nothing) => Effect::Delete,
            _ => Effect::Replace,
        }
    }

    /// The user's own changes that are in it now.
    pub fn edits(&self) -> &[Difference] {
        &self.edits
    }

    /// Identifies all that is in it now and all that will be, the user's own files included.
    #[doc(hidden)]
    pub fn states(&self) -> [Option<Digest>; 2] {
        [&self.found, &self.wanted].map(|state| state.tree().map(Tree::digest))
    }

    /// Whether anything is at its path now.
    pub fn exists(&self) -> bool {
        self.found != Found::Nothing
    }

    /// The version under which its present state is saved first, if that is not the publisher's.
    pub fn saved_as(&self) -> Option<u32> {
        self.saved_as
    }
}

/// One file that differs between the locked skill and its successor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileChange {
    /// Its path in the skill.
    pub path: FilePath,
    /// Whether the locked skill has it.
    pub existed: bool,
    /// Its locked content, if it existed and this machine has a copy.
    pub old: Option<Bytes>,
    /// Its new content, unless it goes.
    pub new: Option<Bytes>,
}

/// A [`FileChange`] whose contents are not read yet.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Its path in the skill.
    pub path: FilePath,
    /// Whether the locked skill has it.
    pub existed: bool,
    /// Its locked content, if it existed and this machine has a copy.
    pub old: Option<Blob>,
    /// Its new content, unless it goes.
    pub new: Option<Blob>,
}

/// What a plan does to one skill.
#[derive(Debug)]
pub struct Change {
    pub(crate) name: SkillName,
    pub(crate) action: Action,
    pub(crate) before: Option<Record>,
    pub(crate) after: Option<Record>,
    pub(crate) history_before: SkillHistory,
    pub(crate) history_after: SkillHistory,
    pub(crate) destinations: Vec<Destination>,
    pub(crate) bundle: Option<Bundle>,
    /// The SKILL.md of files that are no download.
    pub(crate) skill_md: Option<SkillMd>,
    pub(crate) inspection: Inspection,
    pub(crate) evidence: Option<Evidence>,
    pub(crate) weakenings: Vec<Weakening>,
    pub(crate) new_key: Option<KeyPin>,
    pub(crate) is_key_known: bool,
    /// Whose keys the skill was held to, and what was pinned for each. The commit looks again.
    pub(crate) keys_when_judged: Pins,
    pub(crate) remarks: Vec<Diagnostic>,
    pub(crate) contents: Contents,
    /// The trees that the history must have whole once this is committed.
    pub(crate) kept_trees: Vec<Tree>,
    /// Whether it stores files of a disabled skill that the history has lost.
    pub(crate) repairs_objects: bool,
    pub(crate) merged: Edits,
    /// Whether it cannot be told which version one of its folders started from.
    pub(crate) has_unknown_base: bool,
}

impl Change {
    /// A change that so far touches no folder and leaves the history as it is.
    pub(crate) fn new(
        name: SkillName,
        action: Action,
        before: Option<Record>,
        after: Option<Record>,
        history: SkillHistory,
        contents: Contents,
    ) -> Self {
        Self {
            name,
            action,
            before,
            after,
            history_before: history.clone(),
            history_after: history,
            destinations: Vec::new(),
            bundle: None,
            skill_md: None,
            inspection: Inspection::default(),
            evidence: None,
            weakenings: Vec::new(),
            new_key: None,
            is_key_known: false,
            keys_when_judged: Vec::new(),
            remarks: Vec::new(),
            contents,
            kept_trees: Vec::new(),
            repairs_objects: false,
            merged: Edits::default(),
            has_unknown_base: false,
        }
    }

    /// The skill.
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    /// What is done to it.
    pub fn action(&self) -> Action {
        self.action
    }

    /// What the lock says now.
    pub fn before(&self) -> Option<&Record> {
        self.before.as_ref()
    }

    /// What the lock will say.
    pub fn after(&self) -> Option<&Record> {
        self.after.as_ref()
    }

    /// Its folders.
    pub fn destinations(&self) -> &[Destination] {
        &self.destinations
    }

    /// The download that it installs.
    pub fn bundle(&self) -> Option<&Bundle> {
        self.bundle.as_ref()
    }

    /// The SKILL.md that it brings in, from a download or by a sync.
    pub fn skill_md(&self) -> Option<&SkillMd> {
        self.bundle.as_ref().map(Bundle::skill_md).or(self.skill_md.as_ref())
    }

    /// How far the skill's files are proven, unless none of them is on this machine.
    pub fn evidence(&self) -> Option<&Evidence> {
        self.evidence.as_ref()
    }

    /// What a reviewer should look at in the files that will be installed.
    pub fn findings(&self) -> &[Finding] {
        &self.inspection.findings
    }

    /// What the scripts and commands in those files touch.
    pub fn reach(&self) -> &Reach {
        &self.inspection.reach
    }

    /// Whether a download brings `item`, and the files that the user had did not reach it.
    pub fn is_new_reach(&self, item: &ReachItem) -> bool {
        self.bundle.is_some() && self.inspection.is_new_reach(item)
    }

    /// Whether the files that the user had lacked `finding`. With no download, it is whether the
    /// review of the locked version did not show it.
    pub fn is_new(&self, finding: &Finding) -> bool {
        if self.bundle.is_some() {
            return self.inspection.is_new(finding);
        }
        self.locked_version()
            .is_none_or(|version| !version.approval.findings.contains(&fingerprint(finding)))
    }

    /// The ways in which the skill will be less proven than the locked one.
    pub fn weakenings(&self) -> Vec<Weakening> {
        self.weakenings.clone()
    }

    /// The origins that serve the skill now and did not serve the locked version.
    pub fn new_origins(&self) -> Vec<Origin> {
        let (Some(before), Some(bundle)) = (&self.before, &self.bundle) else {
            return Vec::new();
        };
        let mut known: BTreeSet<Origin> = before.urls().map(Origin::of).collect();
        known.extend(
            self.locked_version()
                .into_iter()
                .flat_map(|version| version.approval.origins.iter().cloned()),
        );
        origins_of(bundle).difference(&known).cloned().collect()
    }

    fn locked_version(&self) -> Option<&Version> {
        self.history_before.version_of(self.before.as_ref()?)
    }

    /// The key that this pins for the skill's publisher, with the one that it replaces.
    pub fn pinned_key(&self) -> Option<&KeyPin> {
        self.new_key.as_ref()
    }

    /// Whether the key that signed it is one that the user has pinned.
    pub fn is_key_known(&self) -> bool {
        self.is_key_known
    }

    /// The number of the version that will be active.
    pub fn version_number(&self) -> Option<u32> {
        self.history_after.version_of(self.after.as_ref()?).map(Version::number)
    }

    /// The versions that the history will no longer have.
    pub fn forgotten_versions(&self) -> impl Iterator<Item = &Version> {
        let is_kept = |number: u32| {
            self.history_after.versions.iter().any(|version| version.number() == number)
        };
        self.history_before.versions.iter().filter(move |version| !is_kept(version.number()))
    }

    /// The liberties taken with the download, and what is left as it is on disk.
    pub fn remarks(&self) -> impl Iterator<Item = &Diagnostic> {
        // That the index's signature covers too little is no matter if the skill's own covers it all.
        let is_signed_whole = self.evidence.as_ref().is_some_and(|it| it.whole_signer().is_some());
        let matters =
            move |remark: &&Diagnostic| !is_signed_whole || remark.code() != Code::PartialSignature;
        self.bundle.iter().flat_map(Bundle::diagnostics).filter(matters).chain(&self.remarks)
    }

    /// The edits that a merge carries onto the download.
    #[doc(hidden)]
    pub fn merged(&self) -> &Edits {
        &self.merged
    }

    /// The exact bytes that will be written for `path`, but for a folder's own edits that are merged in.
    pub fn read(&self, path: &FilePath) -> Option<Bytes> {
        self.contents.read(*self.after.as_ref()?.files().get(path)?).ok()
    }

    /// How many bytes those are.
    #[doc(hidden)]
    pub fn size_of(&self, path: &FilePath) -> Option<usize> {
        self.contents.size(*self.after.as_ref()?.files().get(path)?)
    }

    /// The files whose content or execute bit differs from the locked skill's. A download is
    /// compared with what the user last had, so that a lock that has moved hides nothing.
    pub fn file_changes(&self) -> Vec<FileChange> {
        let read = |blob: Option<Blob>| blob?.read();
        let change = |ChangedFile { path, existed, old, new }| FileChange {
            path,
            existed,
            old: read(old),
            new: read(new),
        };
        self.changed_files().into_iter().map(change).collect()
    }

    /// The same files as [`file_changes`](Self::file_changes), none of which is read.
    #[doc(hidden)]
    pub fn changed_files(&self) -> Vec<ChangedFile> {
        let (Some(before), Some(after)) = (&self.before, &self.after) else {
            return Vec::new();
        };
        let baseline = self.history_before.baseline(before).filter(|_| self.bundle.is_some());
        changed_files(baseline.map_or(before, Version::record), after, &self.contents)
    }

    /// Whether it would leave the lock, the folders, the keys and the user's approvals as they are.
    pub(crate) fn is_idle(&self) -> bool {
        let (old, new) = (&self.history_before, &self.history_after);
        let approvals = |history: &SkillHistory| -> Vec<_> {
            history.versions.iter().filter_map(|version| version.approval.kind).collect()
        };
        let is_parked_alike = |((old_target, old), (target, new)): ((_, &Parked), (_, &Parked))| {
            let bases = old.base.as_ref().zip(new.base.as_ref());
            (old_target, old.tree) == (target, new.tree)
                && bases.is_none_or(|(old, new)| old.has_same_files(new))
        };
        // A merge that keeps every file as it is still gives the edits a new base.
        let sets_active = self.action == Action::Pin || self.merged.files().next().is_some();
        self.before == self.after
            && old.parked.len() == new.parked.len()
            && old.parked.iter().zip(&new.parked).all(is_parked_alike)
            && (!sets_active || old.active == new.active)
            && approvals(old) == approvals(new)
            && old.unsigned_from == new.unsigned_from
            && self.forgotten_versions().next().is_none()
            && self.new_key.is_none()
            && !self.repairs_objects
            && self.destinations.iter().all(|destination| destination.effect() == Effect::Keep)
    }
}

/// The files whose content or execute bit differs between two records.
pub(crate) fn changed_files(
    before: &Record,
    after: &Record,
    contents: &Contents,
) -> Vec<ChangedFile> {
    let paths: BTreeSet<&FilePath> = before.files().keys().chain(after.files().keys()).collect();
    let state = |record: &Record, path: &FilePath| -> (Option<Digest>, bool) {
        (record.files().get(path).copied(), record.is_executable(path))
    };
    let changed = paths.into_iter().filter(|path| state(before, path) != state(after, path));
    let blob = |record: &Record, path: &FilePath| contents.blob(*record.files().get(path)?);
    let change = |path: &FilePath| ChangedFile {
        path: path.clone(),
        existed: before.files().contains_key(path),
        old: blob(before, path),
        new: blob(after, path),
    };
    changed.map(change).collect()
}

/// The origins that `bundle` was named on or came from.
pub(crate) fn origins_of(bundle: &Bundle) -> BTreeSet<Origin> {
    let files = bundle.files().values().filter_map(|file| file.uncovered_url());
    [bundle.entry().listed_at(), bundle.entry().url(), bundle.served_from()]
        .into_iter()
        .chain(files)
        .map(Origin::of)
        .collect()
}
