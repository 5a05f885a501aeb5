//! Gathering the bytes on this machine that show what a locked skill's proof is worth.

use skillfetch_format::{Bytes, Digest, FilePath, Limit, Result, SigningKey, SkillName};
use skillfetch_oms::{Signer, Signers};

use crate::contents::Contents;
use crate::difference::{differences, is_with_other_endings};
use crate::keys::Keys;
use crate::tree::Found;
use crate::trust::{Standing, WholeSignature, is_same_name};
use crate::{Difference, DifferenceKind, Evidence, Record, State};

impl State {
    /// What an update needs to know of the proof of the locked skill `name`.
    #[doc(hidden)]
    pub fn standing(&self, name: &SkillName) -> Result<Standing> {
        let record = self.record(name)?;
        let evidence = self.evidence(name, record, &Contents::new(&self.scope));
        let is_false = evidence.is_err();
        // A pin on another level of the same chain is no other key.
        let pinned_key = self.keys.covering(&record.publisher()).and_then(|pin| match &evidence {
            Ok(evidence) if evidence.is_signed_with(Some(pin)) => record.signing_key(),
            _ => Some(pin),
        });
        let whole_key = match record.claim.whole {
            Some(_) => record.signing_key(),
            None => self.unclaimed_key(name, record),
        };
        Ok(Standing::of(record, pinned_key, self.history.of(name), is_false, whole_key))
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
        let [known, declared] = self.signers(record);
        let signers = Signers { known: &known, declared: &declared };
        Evidence::of_stored(record, proving.as_deref(), signers, self.history.of(name))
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
        let ([known, declared], folder) = (self.signers(record), record.source_folder());
        let signers = Signers { known: &known, declared: &declared };
        let is_own = |signed: &str| {
            let mut names =
                [name.as_str(), record.listed_as()].into_iter().chain(folder.as_deref());
            names.any(|own| is_same_name(signed, own))
        };
        let signature = WholeSignature::examine(&bytes, record.files(), signers, is_own).ok()?;
        Some(signature.signer()?.signer.id())
    }

    /// The signers of the publisher of `record`: the user's pin, and those that the configuration names.
    fn signers(&self, record: &Record) -> [Vec<Signer>; 2] {
        let of = |keys: &Keys| keys.signer(keys.covering(&record.publisher())?);
        [of(&self.keys).into_iter().collect(), self.demands.files().filter_map(of).collect()]
    }

    /// How the folders that came with the project differ from `record`, if that is signed whole. In a
    /// folder that this machine placed, nothing tells such a change from the user's own.
    pub(crate) fn committed_changes(&self, name: &SkillName, record: &Record) -> Vec<Difference> {
        let mut changes = Vec::new();
        if record.claim.whole.is_none() || record.is_edited() {
            return changes;
        }
        let targets = self.locations.copies(record.targets(), name).unwrap_or_default();
        for (_, folder) in
            targets.iter().filter(|(one, _)| !self.history.of(name).placed.contains(one))
        {
            let (path, mut contents) = (folder.join(name.as_str()), Contents::new(&self.scope));
            let Ok(Found::Folder(tree)) = Found::at(&path) else { continue };
            contents.add_folder(&path, &tree);
            // Git converts line endings, and no signature covers an execute bit.
            let counts = |one: &Difference| {
                !matches!(one.kind, DifferenceKind::LineEndings | DifferenceKind::Mode)
            };
            changes.extend(differences(record, &tree, &contents).into_iter().filter(counts));
        }
        changes.sort_by(|first, second| first.path.cmp(&second.path));
        changes.dedup();
        changes
    }
}
