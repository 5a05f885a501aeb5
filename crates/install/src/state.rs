//! A scope's lock, history and keys, read together while no other process may change them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use skillfetch_format::{
    Bytes, Diagnostic, Digest, Error, ErrorKind, FilePath, Limit, Limits, Origin, Result,
    SigningKey, SkillName, is_plain_web_url,
};
use skillfetch_oms::Signers;

use crate::contents::Contents;
use crate::difference::{is_with_other_endings, telling_files};
use crate::history::History;
use crate::journal::{self, Guard, OnWait, Recovery};
use crate::keys::Keys;
use crate::locations::Locations;
use crate::stored::lock::Lock;
use crate::tree::{Found, Tree};
use crate::trust::{Standing, WholeSignature, is_same_name};
use crate::{Evidence, Record, Scope, ScopeKind, Target, Version, stored};

/// What a scope has installed. It keeps other skillfetch processes waiting, so drop it soon.
#[derive(Debug)]
pub struct State {
    pub(crate) scope: Scope,
    pub(crate) locations: Locations,
    pub(crate) lock: Lock,
    pub(crate) history: History,
    pub(crate) keys: Keys,
    pub(crate) recovery: Recovery,
    pub(crate) limits: Limits,
    _guard: Guard,
}

impl State {
    /// Reads the scope, after finishing or undoing a commit that was interrupted. Where nothing
    /// was ever installed, this creates no file.
    #[doc(hidden)]
    pub fn open(scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        Self::under(scope, Guard::for_reading(scope, on_wait)?)
    }

    pub(crate) fn under(scope: &Scope, guard: Guard) -> Result<Self> {
        let recovery =
            if guard.excludes_commits() { journal::recover(scope)? } else { Recovery::default() };
        Ok(Self {
            scope: scope.clone(),
            locations: Locations::new(scope),
            lock: stored::lock::load(scope)?,
            history: stored::history::load(scope)?,
            keys: stored::keys::load(scope)?,
            recovery,
            limits: Limits::default(),
            _guard: guard,
        })
    }

    /// Sets the bounds within which a SKILL.md is read.
    #[doc(hidden)]
    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Like [`Scope::resolve`], but each target is looked up once.
    #[doc(hidden)]
    pub fn resolve(&self, target: &Target) -> Result<PathBuf> {
        self.locations.of(target)
    }

    /// Fails if `target` has a file, a link or an unreadable folder where the skill `name` would go, which not even `--force`
    /// replaces. A link to its copy in another of `targets` is as good as a copy.
    #[doc(hidden)]
    pub fn check_room(&self, name: &SkillName, target: &Target, targets: &[Target]) -> Result<()> {
        let folder = self.locations.of(target)?;
        let path = folder.join(name.as_str());
        if Found::at(&path)? != Found::Other
            || self.locations.copies(targets, name)?.iter().all(|(_, other)| *other != folder)
        {
            return Ok(());
        }
        let what = if path.exists() {
            "a link or a file, not a folder"
        } else {
            "a link that leads nowhere"
        };
        Err(Error::new(ErrorKind::Conflict, format!("{target}/{name} is {what}")))
    }

    /// What opening it had to put right, and what it could not.
    #[doc(hidden)]
    pub fn remarks(&self) -> impl Iterator<Item = &Diagnostic> {
        self.recovery.remarks.iter().chain(&self.recovery.warnings)
    }

    /// The locked skills, by name.
    pub fn records(&self) -> impl Iterator<Item = (&SkillName, &Record)> {
        self.lock.iter()
    }

    /// The locked skill `name`.
    pub fn record(&self, name: &SkillName) -> Result<&Record> {
        self.lock.get(name).ok_or_else(|| {
            let (place, other) = match self.scope.kind() {
                ScopeKind::Project => ("in this project", "; add -g for the user's"),
                ScopeKind::User => ("for the user", ""),
            };
            Error::new(ErrorKind::UnknownSkill, format!("no skill `{name}` is installed {place}"))
                .with_hint(format!("`skillfetch list` shows what is installed{other}"))
        })
    }

    /// The versions of `name`, oldest first. A removed skill still has them.
    pub fn versions(&self, name: &SkillName) -> &[Version] {
        self.history.skills.get(name).map_or(&[], |history| &history.versions)
    }

    /// The number of the version of `name` that the lock describes.
    pub fn active_version(&self, name: &SkillName) -> Option<u32> {
        self.history.skills.get(name)?.version_of(self.lock.get(name)?).map(Version::number)
    }

    /// What an update needs to know of the proof of the locked skill `name`.
    #[doc(hidden)]
    pub fn standing(&self, name: &SkillName) -> Result<Standing> {
        let record = self.record(name)?;
        let is_false = self.evidence(name, record, &Contents::new(&self.scope)).is_err();
        let pinned_key = self.keys.covering(&record.publisher());
        let whole_key = match record.claim.whole {
            Some(_) => record.signing_key(),
            None => self.unclaimed_key(name, record),
        };
        Ok(Standing::of(record, pinned_key, self.history.of(name), is_false, whole_key))
    }

    /// The origins that this user has approved `name` from, for its present publisher.
    #[doc(hidden)]
    pub fn approved_origins(&self, name: &SkillName) -> BTreeSet<Origin> {
        let Some(locked) = self.lock.get(name) else { return BTreeSet::new() };
        let publisher = locked.publisher();
        // Off the web, one publisher's name can stand for several folders, or several logins.
        let is_same_place = |record: &Record| {
            record.publisher() == publisher
                && (is_plain_web_url(record.source.url())
                    || record.source.url() == locked.source.url())
        };
        let versions = self.versions(name).iter().filter(|version| is_same_place(version.record()));
        versions.flat_map(|version| version.approval.origins.iter().cloned()).collect()
    }

    /// Whether it is more than the lock's word that the locked files of `name` are those of its
    /// commit or its hash: this machine has read them from there, or that hash is the one file's.
    #[doc(hidden)]
    pub fn has_confirmed_files(&self, name: &SkillName) -> bool {
        let Some(locked) = self.lock.get(name) else { return false };
        let was_read = |version: &Version| {
            (&version.record.subtree, version.record.sha256) == (&locked.subtree, locked.sha256)
                && version.record.published_digest() == locked.published_digest()
                && version.record.file_urls.keys().eq(locked.file_urls.keys())
                && !version.approval.origins.is_empty()
        };
        let is_its_own_hash = locked.subtree.is_none()
            && locked.executable.is_empty()
            && locked.files.values().eq([&locked.sha256]);
        is_its_own_hash || self.versions(name).iter().any(was_read)
    }

    /// The places of the locked folders of `name`, whether or not they exist.
    pub(crate) fn folders(&self, name: &SkillName) -> impl Iterator<Item = PathBuf> {
        let targets = self.lock.get(name).into_iter().flat_map(Record::targets);
        targets
            .flat_map(|target| self.locations.of(target))
            .map(|folder| folder.join(name.as_str()))
    }

    /// What the locked files of `name` prove, unless none of them is on this machine.
    pub(crate) fn locked_evidence(&self, name: &SkillName) -> Option<Evidence> {
        let (record, contents) = (self.lock.get(name)?, Contents::new(&self.scope));
        let is_here = || {
            self.folders(name).any(|folder| folder.exists())
                || record.files().get(&FilePath::skill_md()).is_some_and(|main| contents.has(*main))
        };
        match self.evidence(name, record, &contents) {
            Ok(evidence) => is_here().then_some(evidence),
            Err(_) => Some(Evidence::none(record)),
        }
    }

    /// What the bytes of `record` prove. They are looked for wherever a commit would take them from:
    /// in `contents`, and under any name in the folders of `name`.
    pub(crate) fn evidence(
        &self,
        name: &SkillName,
        record: &Record,
        contents: &Contents,
    ) -> Result<Evidence> {
        // Only a signature takes bytes to check.
        let proving = record.proving_file().and_then(|file| self.read_locked(name, file, contents));
        Evidence::of_stored(record, proving.as_deref(), &self.keys, self.history.of(name))
    }

    fn read_locked(
        &self,
        name: &SkillName,
        (path, digest): (&FilePath, Digest),
        contents: &Contents,
    ) -> Option<Bytes> {
        // A lock may name a file of any size.
        let read = |contents: &Contents, digest| {
            contents.size(digest).filter(|size| *size <= self.max_proving_bytes())?;
            contents.read(digest).ok()
        };
        read(contents, digest).or_else(|| {
            let (contents, mut trees) = self.read_folders(name).ok()?;
            let parked = self.history.of(name).parked.values();
            trees.extend(parked.flat_map(|parked| contents.read_tree(parked.tree)));
            // A signature holds for a checkout that has other line endings.
            let mut others = trees.iter().filter_map(|tree| tree.file(path.as_str()));
            let mut other =
                || others.find(|found| is_with_other_endings(&contents, *found, digest));
            read(&contents, digest).or_else(|| read(&contents, other()?))
        })
    }

    fn max_proving_bytes(&self) -> usize {
        let skill_md = self.limits.get(Limit::SkillMdBytes).try_into().unwrap_or(usize::MAX);
        skillfetch_oms::MAX_BYTES.max(skill_md)
    }

    /// The key of a signature over the files of `record` that holds, though the record does not claim it:
    /// the key was pinned later, or a release that knew no such signatures wrote the record.
    fn unclaimed_key(&self, name: &SkillName, record: &Record) -> Option<SigningKey> {
        let (path, digest) = record.files().get_key_value(&FilePath::whole_signature())?;
        let bytes = self.read_locked(name, (path, *digest), &Contents::new(&self.scope))?;
        let pinned = self.keys.covering(&record.publisher()).and_then(|key| self.keys.signer(key));
        let signers = Signers { known: pinned.as_slice(), declared: &[] };
        let is_own = |signed: &str| {
            [name.as_str(), record.listed_as()].iter().any(|own| is_same_name(signed, own))
        };
        let signature = WholeSignature::examine(&bytes, record.files(), signers, is_own).ok()?;
        Some(signature.signer()?.signer.id())
    }

    /// The records that the folders of `name` hold files of: the locked one or, where the lock has
    /// moved on and a folder has not, the version that was placed last. A mix of them gives both.
    pub(crate) fn records_on_disk(&self, name: &SkillName) -> Result<Vec<&Record>> {
        let locked = self.record(name)?;
        let Some(placed) = self.history.of(name).placed_beside(locked).map(Version::record) else {
            return Ok(vec![locked]);
        };
        let (contents, trees) = self.read_folders(name)?;
        let holds = |tree: &Tree, record, other| {
            telling_files(record, other, tree, &contents).next().is_some()
        };
        let is_old = |tree: &Tree| holds(tree, placed, locked);
        let is_only_old = |tree: &Tree| is_old(tree) && !holds(tree, locked, placed);
        let has_locked = trees.is_empty() || !trees.iter().all(is_only_old);
        let records = [trees.iter().any(is_old).then_some(placed), has_locked.then_some(locked)];
        Ok(records.into_iter().flatten().collect())
    }

    /// The history's objects with all that is in the folders of `name`, and the trees of those.
    pub(crate) fn read_folders(&self, name: &SkillName) -> Result<(Contents, Vec<Tree>)> {
        let (mut contents, mut trees) = (Contents::new(&self.scope), Vec::new());
        for folder in self.folders(name) {
            if let Found::Folder(tree) = Found::at(&folder)? {
                contents.add_folder(&folder, &tree);
                trees.push(tree);
            }
        }
        Ok((contents, trees))
    }
}
