//! A locked skill, compared with what is on disk.

use std::path::PathBuf;

use bytes::Bytes;
use skillfetch_format::{
    Error, FilePath, Limit, Limits, Result, SkillMd, SkillName, decode_text, estimate_tokens,
    named_enum,
};

use crate::contents::Contents;
use crate::difference::{differences, has_skill_md_of};
use crate::tool_cache::ToolCaches;
use crate::tree::{Found, KnownHashes, Tree};
use crate::{Difference, DifferenceKind, Evidence, Record, ScopeKind, State, Target};

named_enum! {
    /// How a skill's folders stand, in one word.
    #[non_exhaustive]
    pub enum SkillState {
        /// Every locked file is there, unchanged.
        Intact = "ok",
        /// Agents cannot see it.
        Disabled = "disabled",
        /// The lock has moved on through version control, and `sync` has yet to follow.
        Unsynced = "unsynced",
        /// A locked file was changed or deleted.
        Edited = "edited",
        /// A whole folder is gone.
        Missing = "missing",
    }
}

/// One of a skill's folders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Folder {
    /// The folder of skills that it is in.
    pub target: Target,
    /// Where it is.
    pub path: PathBuf,
    /// Whether it exists.
    pub is_present: bool,
    /// How it differs from the lock. For a disabled skill, every file in it is an added one.
    pub differences: Vec<Difference>,
    /// The files that tools such as Python have made or rewritten in it. They are no differences.
    pub caches: Vec<String>,
    /// Why it could not be compared.
    pub error: Option<Error>,
}

/// A locked skill, compared with what is on disk.
#[derive(Clone, Debug)]
pub struct Installed {
    name: SkillName,
    scope: ScopeKind,
    record: Record,
    evidence: Option<Evidence>,
    version: Option<u32>,
    state: SkillState,
    /// Whether a folder, parked or not, has files of a version that the lock has moved on from.
    is_behind_lock: bool,
    /// Whether a folder is, or may be, an edit of such a version.
    has_earlier_base: bool,
    folders: Vec<Folder>,
    /// The files that an agent sees, or would see if the skill were enabled.
    shown: Tree,
    contents: Contents,
    limits: Limits,
}

impl State {
    /// The locked skill `name`, compared with what is on disk.
    pub fn inspect(&self, name: &SkillName) -> Result<Installed> {
        self.inspect_with(name, &KnownHashes::new())
    }

    /// Like [`inspect`](Self::inspect), but the files whose hashes are `known` are not read again.
    #[doc(hidden)]
    pub fn inspect_with(&self, name: &SkillName, known: &KnownHashes<'_>) -> Result<Installed> {
        Installed::inspect(self, name, known)
    }
}

impl Installed {
    fn inspect(state: &State, name: &SkillName, known: &KnownHashes<'_>) -> Result<Self> {
        let record = state.record(name)?;
        let mut contents = Contents::new(&state.scope);
        let mut trees = Vec::new();
        let mut folders = Vec::new();
        let mut is_behind_lock = !state.records_on_disk(name).is_ok_and(|held| held == [record]);
        let mut has_earlier_base = false;
        let mut worst = SkillState::Intact;
        let history = state.history.of(name);
        for (target, location) in state.locations.copies(record.targets(), name)? {
            let path = location.join(name.as_str());
            let (found, error) = match Found::with_hashes(&path, known) {
                Ok(found) => (found, None),
                Err(error) => (Found::Other, Some(error)),
            };
            let tree = found.tree().cloned().unwrap_or_default();
            contents.add_folder(&path, &tree);
            let published = if record.is_enabled() { record.tree() } else { Tree::default() };
            let caches = ToolCaches::new(&published, &tree);
            let differences = match record.is_enabled() {
                _ if error.is_some() => Vec::new(),
                true => differences(record, &tree, &contents),
                false => (tree.nodes.keys().filter(|path| !caches.hold(path)))
                    .map(|path| Difference { path: path.clone(), kind: DifferenceKind::Added })
                    .collect(),
            };
            if let Some(tree) = found.tree().filter(|_| record.is_enabled()) {
                let start = history.start_of(record, &path, tree, &contents);
                let is_earlier = start.base.files() != record.files();
                is_behind_lock |= is_earlier && start.rival.is_none();
                has_earlier_base |= is_earlier || start.rival.is_some();
            }
            worst = worst.max(match &found {
                Found::Folder(tree)
                    if !record.is_enabled()
                        && (history.has_placed(&state.scope, &target, &path, tree)
                            || has_skill_md_of(record, tree, &contents)) =>
                {
                    SkillState::Unsynced
                }
                _ if !record.is_enabled() => SkillState::Disabled,
                Found::Nothing => SkillState::Missing,
                Found::Other => SkillState::Edited,
                Found::Folder(tree) => match history.compare(record, tree, &contents) {
                    (_, differences) if differences.iter().any(Difference::is_edit) => {
                        SkillState::Edited
                    }
                    (base, _) if base != record => SkillState::Unsynced,
                    _ => SkillState::Intact,
                },
            });
            if let Some(parked) = history.parked.get(&target).filter(|_| !record.is_enabled()) {
                let tree = contents.read_tree_of(parked.tree, record).ok();
                is_behind_lock |= tree.as_ref().is_some_and(|tree| {
                    history.compare_parked(parked, record, tree, &contents).0 != record
                });
                trees.extend(tree);
            } else {
                trees.extend(found.tree().cloned());
            }
            folders.push(Folder {
                target,
                path,
                is_present: found != Found::Nothing,
                differences,
                caches: caches.files().cloned().collect(),
                error,
            });
        }
        // An edit matters more to the reader than its untouched twin.
        let is_edited = |tree: &Tree| {
            record.files().iter().any(|(path, digest)| {
                tree.file(path.as_str()).is_some_and(|found| found != *digest)
            })
        };
        let shown =
            trees.into_iter().min_by_key(|tree| !is_edited(tree)).unwrap_or_else(|| record.tree());
        let mut evidence = state.locked_evidence(name);
        // A signature over all the files must not be shown as if it held for others.
        let is_changed =
            |one: &Difference| matches!(one.kind, DifferenceKind::Added | DifferenceKind::Modified);
        if record.claims_whole_signature()
            && record.is_enabled()
            && !is_behind_lock
            && folders.iter().flat_map(|folder| &folder.differences).any(is_changed)
        {
            let changes = state.committed_changes(name, record);
            evidence = evidence.map(|it| it.with_own_changes().despite(changes));
        }
        Ok(Self {
            evidence,
            name: name.clone(),
            scope: state.scope.kind(),
            record: record.clone(),
            version: state.active_version(name),
            state: worst,
            is_behind_lock,
            has_earlier_base,
            folders,
            shown,
            contents,
            limits: state.limits.clone(),
        })
    }

    /// The name of its folders.
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    /// Whose it is.
    pub fn scope(&self) -> ScopeKind {
        self.scope
    }

    /// What the lock says.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// How far the locked files are proven, as checked just now. With none of them on this machine,
    /// there is only the [record](Self::record)'s claim.
    pub fn evidence(&self) -> Option<&Evidence> {
        self.evidence.as_ref()
    }

    /// Its number in the history, if this machine has it there.
    pub fn version_number(&self) -> Option<u32> {
        self.version
    }

    /// Its folder in each target.
    pub fn folders(&self) -> &[Folder] {
        &self.folders
    }

    /// How its folders stand. Added files and execute bits do not count as edits.
    pub fn state(&self) -> SkillState {
        self.state
    }

    /// Whether every folder is exactly as the lock says. Unlike in [`state`](Self::state), added
    /// files and execute bits count here.
    pub fn is_intact(&self) -> bool {
        self.folders.iter().all(|folder| folder.differences.is_empty() && folder.error.is_none())
    }

    /// Whether a folder started, or may have, from a version that the lock has moved on from.
    #[doc(hidden)]
    pub fn has_earlier_base(&self) -> bool {
        self.has_earlier_base
    }

    /// Fails unless an edit would start from the locked files, as they are or were in this scope.
    /// An edit is installed with no review, so it must not bring in others.
    #[doc(hidden)]
    pub fn check_editable(&self) -> Result<()> {
        self.check_draft_is_here()?;
        let is_absent = matches!(self.state, SkillState::Missing | SkillState::Disabled);
        if self.state == SkillState::Unsynced
            || self.is_behind_lock
            || is_absent && self.version.is_none()
        {
            let message = format!("the locked files of `{}` are not installed", self.name);
            return Err(self.scope.needs_sync(message));
        }
        Ok(())
    }

    /// Fails if it is an agent's draft whose file is nowhere on this machine.
    #[doc(hidden)]
    pub fn check_draft_is_here(&self) -> Result<()> {
        let is_absent = self.record.is_by_agent()
            && self.version.is_none()
            && self.state != SkillState::Edited
            && !self.record.files().values().all(|digest| self.contents.has(*digest));
        if is_absent { Err(self.record.absent_draft()) } else { Ok(()) }
    }

    /// Whether it is an agent's draft with an edit that the lock does not have.
    #[doc(hidden)]
    pub fn is_draft_edited_by_hand(&self) -> bool {
        self.record.is_by_agent() && self.state == SkillState::Edited
    }

    /// The present content of one of its files, edits included.
    pub fn read(&self, path: &FilePath) -> Option<Bytes> {
        self.contents.read(self.shown.file(path.as_str())?).ok()
    }

    /// How many bytes those are.
    #[doc(hidden)]
    pub fn size_of(&self, path: &FilePath) -> Option<usize> {
        self.contents.size(self.shown.file(path.as_str())?)
    }

    /// Its present SKILL.md, if that can be read.
    pub fn skill_md(&self) -> Option<SkillMd> {
        SkillMd::parse(&self.read_skill_md()?, &self.limits).ok()
    }

    /// The estimated tokens of its SKILL.md.
    pub fn tokens(&self) -> Option<usize> {
        Some(estimate_tokens(&decode_text(&self.read_skill_md()?)))
    }

    fn read_skill_md(&self) -> Option<Bytes> {
        let path = FilePath::skill_md();
        self.limits.check(Limit::SkillMdBytes, self.size_of(&path)?).ok()?;
        self.read(&path)
    }

    pub(crate) fn shown(&self) -> &Tree {
        &self.shown
    }
}
