//! Laying out a commit, and writing its new content where it can be moved into place.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher as _, RandomState};
use std::path::{Path, PathBuf};

use skillfetch_format::{Diagnostic, Digest, LocalCase, Result};

use crate::contents::{Contents, objects_dir};
use crate::journal::{self, Journal, STAGE_PREFIX, Swap, disk};
use crate::target::real_path;
use crate::tree::{FOLDER_MODE, Node, Tree, parents};
use crate::{Change, Effect, Scope, ScopeKind, platform};

enum Staged<'a> {
    Folder(&'a Tree, &'a Contents),
    /// The content, and the file that it replaces.
    File(Vec<u8>, PathBuf),
}

pub(super) struct Transaction<'a> {
    scope: &'a Scope,
    data: PathBuf,
    stage_name: String,
    /// The stage that serves each folder of destinations.
    stages: HashMap<PathBuf, PathBuf>,
    journal: Journal,
    staged: Vec<(PathBuf, Staged<'a>)>,
    changes: Vec<&'a Change>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(scope: &'a Scope) -> Result<Self> {
        Ok(Self {
            scope,
            data: real_path(&scope.data_dir())?,
            stage_name: format!("{STAGE_PREFIX}{:08x}", RandomState::new().hash_one(0) >> 32),
            stages: HashMap::new(),
            journal: Journal::new(),
            staged: Vec::new(),
            changes: Vec::new(),
        })
    }

    pub(super) fn change(&mut self, change: &'a Change) {
        self.changes.push(change);
        for destination in
            change.destinations.iter().filter(|destination| destination.effect() != Effect::Keep)
        {
            let new = destination
                .wanted
                .tree()
                .map(|tree| (tree.digest(), Staged::Folder(tree, &change.contents)));
            self.swap(&destination.path, destination.found.tree().map(Tree::digest), new);
        }
    }

    /// Replaces or deletes a file of the data folder.
    pub(super) fn file(&mut self, path: &Path, content: Option<Vec<u8>>) -> Result<()> {
        let path = real_path(path)?;
        let new =
            content.map(|content| (Digest::of(&content), Staged::File(content, path.clone())));
        self.swap(&path, journal::fingerprint(&path)?, new);
        Ok(())
    }

    fn swap(&mut self, destination: &Path, old: Option<Digest>, new: Option<(Digest, Staged<'a>)>) {
        let stage = self.stage_for(destination);
        let index = self.journal.swaps.len();
        let staged = stage.join(format!("{index}.new"));
        let backup = stage.join(format!("{index}.old"));
        let fingerprint = new.as_ref().map(|(fingerprint, _)| *fingerprint);
        self.staged.extend(new.map(|(_, content)| (staged.clone(), content)));
        self.journal.swaps.push(Swap {
            destination: destination.to_owned(),
            staged,
            backup,
            old,
            new: fingerprint,
        });
    }

    /// A stage from which `destination` is one rename away, and which agents do not scan: in the
    /// project's root or our data folder, and only failing those beside or in the target.
    fn stage_for(&mut self, destination: &Path) -> PathBuf {
        let folder = destination.parent().unwrap_or(destination);
        if let Some(stage) = self.stages.get(folder) {
            return stage.clone();
        }
        let mut missing: Vec<PathBuf> = folder
            .ancestors()
            .take_while(|folder| !disk::exists(folder))
            .map(Path::to_owned)
            .collect();
        let existing = folder.ancestors().nth(missing.len()).unwrap_or(folder);
        missing.retain(|folder| !self.journal.new_folders.contains(folder));
        self.journal.new_folders.extend(missing.into_iter().rev());

        let is_in_project =
            self.scope.kind() == ScopeKind::Project && !folder.starts_with(&self.data);
        let home = if is_in_project { self.scope.root() } else { &self.data };
        let beside = folder.parent().filter(|_| existing == folder);
        let mount = platform::mount(existing);
        let place = [Some(home), beside]
            .into_iter()
            .flatten()
            .find(|place| platform::mount(place) == mount)
            .unwrap_or(existing);
        let stage = place.join(&self.stage_name);
        self.journal.add_stage(&stage);
        self.stages.insert(folder.to_owned(), stage.clone());
        stage
    }

    /// Commits. On an error the old state is back, or will be with the next command.
    pub(super) fn run(mut self, new_lock: Option<&[u8]>) -> Result<Vec<Diagnostic>> {
        let lock = real_path(&self.scope.lock_path())?;
        self.journal.marker = self.stage_for(&lock).join("lock");
        self.journal.new_lock = new_lock.map(|bytes| (lock.clone(), Digest::of(bytes)));
        let objects = real_path(&objects_dir(self.scope))?;
        disk::create_private_folder(&objects)?;
        let object_stage = self.stage_for(&objects.join("object"));

        let outcome = self.journal.begin(&self.data).and_then(|()| {
            self.stage(&lock, new_lock.unwrap_or_default(), &object_stage)?;
            self.journal.swap(&self.data)?;
            match new_lock {
                Some(_) => Ok(disk::rename(&self.journal.marker, &lock)?),
                None => Ok(disk::remove(&self.journal.marker)?),
            }
        });
        let mut remarks = Vec::new();
        let synced = if outcome.is_ok() {
            disk::sync_parents([&lock, &self.journal.marker])
        } else {
            Ok(())
        };
        let settled =
            synced.map_err(Into::into).and_then(|()| self.journal.end(&self.data, &mut remarks));
        match (outcome, settled) {
            (Ok(()), Ok(())) => {}
            (Ok(()), Err(cause)) => {
                remarks.push(Diagnostic::local(
                    LocalCase::NotTidied,
                    format!("the next command will finish tidying up: {cause}"),
                ));
            }
            (Err(error), Ok(())) => {
                return Err(remarks
                    .iter()
                    .fold(error.with_detail("nothing was changed"), |error, remark| {
                        error.with_detail(remark.message())
                    }));
            }
            (Err(error), Err(_)) => {
                return Err(error.with_detail("the next command will put the old state back"));
            }
        }
        Ok(remarks)
    }

    fn stage(&self, lock: &Path, marker: &[u8], object_stage: &Path) -> Result<()> {
        let mut written = self.journal.stages.clone();
        for stage in &self.journal.stages {
            disk::create_private_folder(stage)?;
        }
        for (path, content) in &self.staged {
            match content {
                Staged::Folder(tree, contents) => write_tree(path, tree, contents, &mut written)?,
                Staged::File(bytes, old) => write_in_place_of(old, path, bytes, &mut written)?,
            }
        }
        write_in_place_of(lock, &self.journal.marker, marker, &mut written)?;

        let mut objects: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        for change in &self.changes {
            for tree in &change.kept_trees {
                let listing = tree.to_bytes();
                let files = tree.files().map(|(_, digest)| (digest, None));
                for (digest, bytes) in files.chain([(Digest::of(&listing), Some(&listing))]) {
                    let path = object_stage.join(digest.to_string());
                    if !objects.contains_key(&path) && !change.contents.is_stored(digest) {
                        match bytes {
                            Some(bytes) => disk::create_file(&path, bytes)?,
                            None => change.contents.write(digest, &path)?,
                        }
                        written.push(path.clone());
                        objects.insert(path, change.contents.object_path(digest));
                    }
                }
            }
        }
        written.extend(
            self.journal.stages.iter().filter_map(|stage| stage.parent()).map(Path::to_owned),
        );
        disk::sync_batch(&written, &self.journal.stages)?;
        // Objects are only ever added, so they need no undoing.
        objects.iter().try_for_each(|(staged, stored)| disk::rename(staged, stored))?;
        Ok(disk::sync_parents(objects.values())?)
    }
}

/// The new file gets the mode of `old`, which a team may have made writable for its group.
fn write_in_place_of(
    old: &Path,
    path: &Path,
    bytes: &[u8],
    written: &mut Vec<PathBuf>,
) -> Result<()> {
    disk::create_file(path, bytes)?;
    if let Ok(metadata) = old.metadata() {
        platform::set_mode(path, platform::mode(&metadata))?;
    }
    written.push(path.to_owned());
    Ok(())
}

/// Nothing here opens a path that exists, and links come last, so no write can pass through one.
fn write_tree(
    root: &Path,
    tree: &Tree,
    contents: &Contents,
    written: &mut Vec<PathBuf>,
) -> Result<()> {
    let listed = || tree.folders.keys().map(String::as_str);
    let folders: BTreeSet<&str> = tree
        .nodes
        .keys()
        .map(String::as_str)
        .chain(listed())
        .flat_map(parents)
        .chain(listed())
        .chain([""])
        .collect();
    for folder in folders {
        let path = root.join(folder);
        disk::create_folder(&path)?;
        platform::set_mode(&path, tree.folders.get(folder).copied().unwrap_or(FOLDER_MODE))?;
        written.push(path);
    }
    for (path, node) in &tree.nodes {
        if let Node::File { sha256, mode } = node {
            let path = root.join(path);
            contents.write(*sha256, &path)?;
            platform::set_mode(&path, *mode)?;
            written.push(path);
        }
    }
    for (path, node) in &tree.nodes {
        if let Node::Link { target } = node {
            disk::create_link(&root.join(path), target)?;
        }
    }
    Ok(())
}
