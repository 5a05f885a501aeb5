//! Carrying the edits of one folder onto a new version, file by file.

use skillfetch_format::{
    ByteSize, Code, Diagnostic, Digest, Error, ErrorKind, Limit, Limits, LocalCase, NextStep,
    Result, SkillMd, first_few,
};

use super::Overwrite;
use super::carry_over::{Current, carry_over};
use crate::contents::Contents;
use crate::text_merge::{MAX_BYTES, MAX_LINES, Unmergeable, merge_keeping_ours, merge_text};
use crate::tree::{Node, Tree};
use crate::{Difference, DifferenceKind, Record};

const MAX_CONFLICTS_NAMED: usize = 20;

/// The cause of a conflict that a download of the base would have spared.
pub(super) const NO_BASE: &str = "started from is neither on this machine nor at the source";

/// A folder after a merge.
pub(super) struct Merged {
    pub(super) tree: Tree,
    /// The conflicts at which the user's side was kept.
    kept: Vec<String>,
}

impl Merged {
    /// Names each place where the new version's side was left out.
    pub(super) fn remarks(&self, shown: &str) -> impl Iterator<Item = Diagnostic> {
        first_few(&self.kept, MAX_CONFLICTS_NAMED).into_iter().map(move |conflict| {
            Diagnostic::local(LocalCase::EditsKept, format!("kept yours in {shown}: {conflict}"))
        })
    }
}

/// Merges onto one new version.
pub(super) struct Merger<'a> {
    /// What errors call the folder.
    pub(super) shown: &'a str,
    pub(super) new: &'a Tree,
    pub(super) overwrite: Overwrite,
    /// It gets the merged files.
    pub(super) contents: &'a mut Contents,
    pub(super) limits: &'a Limits,
}

impl Merger<'_> {
    /// The new version with the edits of `current`. If that may have started as `locked` or as another
    /// version, both must give the same.
    pub(super) fn merge(&mut self, current: &Current, locked: Option<&Record>) -> Result<Merged> {
        let Some(rival) = current.rival.as_deref() else { return self.merge_from(current) };
        let is_locked = locked.is_some_and(|locked| rival.base.has_same_files(locked));
        let (of_lock, of_placed) = if is_locked { (rival, current) } else { (current, rival) };
        let cause = "the lock has moved, and it cannot be told whether this folder moved with it";
        match (self.merge_from(of_lock), self.merge_from(of_placed)) {
            (Ok(one), Ok(other)) if one.tree == other.tree => Ok(one),
            (Ok(mut merged), _) if self.overwrite == Overwrite::MergeKeepingMine => {
                merged
                    .kept
                    .insert(0, format!("{cause}, so all that differs from the lock is yours"));
                Ok(merged)
            }
            (Err(error), _) => Err(error.with_detail(cause)),
            (Ok(_), _) => {
                let advice = "`diff` shows how it differs from the lock; undo there what is not your \
                              edit and merge again, or add --keep-mine if all of it is";
                Err(cannot_merge(self.shown, advice).with_detail(cause))
            }
        }
    }

    fn merge_from(&mut self, current: &Current) -> Result<Merged> {
        let (tree, displaced) = carry_over(self.new, current, Overwrite::Never);
        let mut merge = Merge {
            base: current.base.tree(),
            current,
            new: self.new,
            contents: self.contents,
            tree,
            conflicts: Vec::new(),
            kept: (self.overwrite == Overwrite::MergeKeepingMine).then(Vec::new),
        };
        for Difference { path, kind } in &current.differences {
            match kind {
                DifferenceKind::Added if displaced.contains(&path.as_str()) => {
                    merge.file_conflict(path, "you added it, and the new version needs that path");
                }
                // `carry_over` has taken these along.
                DifferenceKind::Added | DifferenceKind::Mode => {}
                DifferenceKind::Missing => merge.deleted(path),
                DifferenceKind::LineEndings if !self.new.nodes.contains_key(path) => {}
                DifferenceKind::Modified | DifferenceKind::LineEndings => merge.modified(path),
            }
        }
        if merge.conflicts.is_empty()
            && let Err(fault) = merge.check_skill_md(self.limits)
        {
            merge.conflict("SKILL.md", &format!("the merged file would not be valid: {fault}"));
        }
        let Merge { tree, conflicts, kept, .. } = merge;
        if conflicts.is_empty() {
            return Ok(Merged { tree, kept: kept.unwrap_or_default() });
        }
        let how = if current.on_disk.is_some() { "" } else { " with `edit`" };
        let again = if kept.is_some() { "again" } else { "with --keep-mine" };
        let advice = format!(
            "`diff` and `diff --upstream` show the two sides; make yours{how} what it should be \
             at each place, and merge {again}"
        );
        Err(first_few(conflicts, MAX_CONFLICTS_NAMED)
            .into_iter()
            .fold(cannot_merge(self.shown, &advice), Error::with_detail))
    }
}

pub(super) fn cannot_merge(shown: &str, advice: &str) -> Error {
    let message = format!("the edits of {shown} cannot be merged; it stays as it is");
    Error::new(ErrorKind::MergeConflict, message).suggest([NextStep::Force], |[force]| {
        format!("{advice}; or take the new version with {force}, which saves your files first")
    })
}

struct Merge<'a> {
    base: Tree,
    current: &'a Current,
    new: &'a Tree,
    contents: &'a mut Contents,
    /// The result so far.
    tree: Tree,
    conflicts: Vec<String>,
    /// The conflicts at which the user's side was kept, if that was asked for.
    kept: Option<Vec<String>>,
}

impl Merge<'_> {
    fn conflict(&mut self, place: &str, cause: &str) {
        self.conflicts.push(format!("{place}: {cause}"));
    }

    /// A conflict over a whole file. To keep the user's side, that path must be free or a file's.
    fn file_conflict(&mut self, path: &str, cause: &str) {
        let has_room = self.tree.nodes.contains_key(path) || !self.tree.is_taken(path);
        let Some(kept) = self.kept.as_mut().filter(|_| has_room) else {
            return self.conflict(path, cause);
        };
        kept.push(format!("{path}: {cause}"));
        match self.current.tree.nodes.get(path) {
            Some(ours) => self.tree.nodes.insert(path.to_owned(), ours.clone()),
            None => self.tree.nodes.remove(path),
        };
    }

    fn deleted(&mut self, path: &str) {
        // A file that version control mixed in from another version only counts as missing.
        let is_there = |folder: &Tree| folder.nodes.contains_key(path);
        if self.current.on_disk.as_ref().is_some_and(is_there) {
            return;
        }
        match self.new.file(path) {
            None => {}
            theirs if theirs == self.base.file(path) => drop(self.tree.nodes.remove(path)),
            Some(_) => self.file_conflict(path, "you deleted it, and the new version changes it"),
        }
    }

    fn modified(&mut self, path: &str) {
        let (Some(base), Some(ours)) = (self.base.file(path), self.current.tree.nodes.get(path))
        else {
            return;
        };
        let merged = match (ours, self.new.file(path)) {
            (_, None) => {
                return self.file_conflict(path, "you changed it, and the new version deletes it");
            }
            (Node::Link { .. }, Some(theirs)) if theirs == base => {
                return drop(self.tree.nodes.insert(path.to_owned(), ours.clone()));
            }
            (Node::Link { .. }, Some(_)) => {
                return self
                    .file_conflict(path, "you made it a link, and the new version changes it");
            }
            (Node::File { sha256, .. }, Some(theirs)) if theirs == base || theirs == *sha256 => {
                Some(*sha256)
            }
            (Node::File { sha256, .. }, Some(theirs)) => {
                self.by_line(path, [base, *sha256, theirs])
            }
        };
        if let (Some(merged), Some(Node::File { sha256, .. })) =
            (merged, self.tree.nodes.get_mut(path))
        {
            *sha256 = merged;
        }
    }

    /// The merge of a file that both sides changed, or else it notes the conflicts.
    fn by_line(&mut self, path: &str, sides: [Digest; 3]) -> Option<Digest> {
        let outcome = if sides.iter().any(|side| self.contents.size(*side) > Some(MAX_BYTES)) {
            Err(Unmergeable::TooLarge)
        } else if let [Ok(base), Ok(ours), Ok(theirs)] = sides.map(|side| self.contents.read(side))
        {
            match self.kept {
                Some(_) => merge_keeping_ours(&base, &ours, &theirs),
                None => merge_text(&base, &ours, &theirs).map(|merged| (merged, Vec::new())),
            }
        } else {
            self.conflict(path, &format!("the file that your edit {NO_BASE}"));
            return None;
        };
        let both = "you and the new version both changed";
        let overlap = |line| format!("{path}:{line}: {both} the text here");
        match outcome {
            Ok((merged, lines)) => {
                self.kept
                    .iter_mut()
                    .for_each(|kept| kept.extend(lines.iter().copied().map(overlap)));
                return Some(self.contents.add(merged));
            }
            Err(Unmergeable::Overlaps(lines)) => {
                self.conflicts.extend(lines.into_iter().map(overlap));
            }
            Err(Unmergeable::NotText) => {
                self.file_conflict(
                    path,
                    &format!("{both} it, and it is not text in UTF-8 or UTF-16"),
                );
            }
            Err(Unmergeable::TooLarge) => {
                let size = ByteSize(MAX_BYTES as u64);
                self.file_conflict(
                    path,
                    &format!("{both} it, and it is over {MAX_LINES} lines or {size}"),
                );
            }
        }
        None
    }

    /// Two valid edits can make an invalid whole, as when both add the same key. Our parser forgives
    /// that, but agents skip such a skill.
    fn check_skill_md(&self, limits: &Limits) -> Result<(), String> {
        let [merged, ours, theirs] =
            [&self.tree, &self.current.tree, self.new].map(|tree| tree.file("SKILL.md"));
        if !self.tree.nodes.contains_key("SKILL.md") {
            return Err("you deleted it".to_owned());
        }
        let Some(merged) = merged.filter(|merged| Some(*merged) != theirs) else { return Ok(()) };
        let yaml_fault = |file: Digest| -> Result<Option<Diagnostic>> {
            limits.check(Limit::SkillMdBytes, self.contents.size(file).unwrap_or(0))?;
            let skill = SkillMd::parse(&self.contents.read(file)?, limits)?;
            Ok(skill.diagnostics().iter().find(|one| one.code() == Code::InvalidYaml).cloned())
        };
        let had_fault = |side: Digest| yaml_fault(side).is_ok_and(|fault| fault.is_some());
        match yaml_fault(merged).map_err(|error| error.to_string())? {
            Some(fault) if !ours.into_iter().chain(theirs).any(had_fault) => Err(fault.to_string()),
            _ => Ok(()),
        }
    }
}
