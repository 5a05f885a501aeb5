//! Carrying the edits of one folder onto a new version, file by file.

use skillfetch_format::{
    ByteSize, Code, Diagnostic, Digest, Error, ErrorKind, Limit, Limits, NextStep, Result, SkillMd,
};

use super::Overwrite;
use super::carry_over::{Current, carry_over};
use crate::contents::Contents;
use crate::text_merge::{MAX_BYTES, MAX_LINES, Unmergeable, merge_text};
use crate::tree::{Node, Tree};
use crate::{Difference, DifferenceKind};

const MAX_CONFLICTS_NAMED: usize = 20;

/// `new` with the edits of `current`, whose merged files are added to `contents`. Any conflict is an
/// error that names the folder as `shown`.
pub(super) fn merge_folder(
    shown: &str,
    current: &Current,
    new: &Tree,
    contents: &mut Contents,
    limits: &Limits,
) -> Result<Tree> {
    let (tree, displaced) = carry_over(new, current, Overwrite::Never);
    let base = current.base.tree();
    let mut merge = Merge { base, current, new, contents, tree, conflicts: Vec::new() };
    for Difference { path, kind } in &current.differences {
        match kind {
            DifferenceKind::Added if displaced.contains(&path.as_str()) => {
                merge.conflict(path, "you added it, and the new version needs that path");
            }
            // `carry_over` has taken these along.
            DifferenceKind::Added | DifferenceKind::Mode => {}
            DifferenceKind::Missing => merge.deleted(path),
            DifferenceKind::LineEndings if !new.nodes.contains_key(path) => {}
            DifferenceKind::Modified | DifferenceKind::LineEndings => merge.modified(path),
        }
    }
    if merge.conflicts.is_empty()
        && let Err(fault) = merge.check_skill_md(limits)
    {
        merge.conflict("SKILL.md", &format!("the merged file would not be valid: {fault}"));
    }
    let Merge { tree, conflicts, .. } = merge;
    if conflicts.is_empty() {
        return Ok(tree);
    }
    let more = conflicts.len().saturating_sub(MAX_CONFLICTS_NAMED);
    let more = (more > 0).then(|| format!("and {more} more"));
    let details = conflicts.into_iter().take(MAX_CONFLICTS_NAMED).chain(more);
    Err(details.fold(cannot_merge(shown), Error::with_detail))
}

pub(super) fn cannot_merge(shown: &str) -> Error {
    let message = format!("the edits of {shown} cannot be merged; it stays as it is");
    Error::new(ErrorKind::MergeConflict, message).suggest([NextStep::Force], |[force]| {
        format!(
            "`diff` and `diff --upstream` show the two sides; edit yours and merge again, \
             or take the new version with {force}, which saves your files first"
        )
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
}

impl Merge<'_> {
    fn conflict(&mut self, place: &str, cause: &str) {
        self.conflicts.push(format!("{place}: {cause}"));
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
            Some(_) => self.conflict(path, "you deleted it, and the new version changes it"),
        }
    }

    fn modified(&mut self, path: &str) {
        let (Some(base), Some(ours)) = (self.base.file(path), self.current.tree.nodes.get(path))
        else {
            return;
        };
        let merged = match (ours, self.new.file(path)) {
            (_, None) => {
                return self.conflict(path, "you changed it, and the new version deletes it");
            }
            (Node::Link { .. }, Some(theirs)) if theirs == base => {
                return drop(self.tree.nodes.insert(path.to_owned(), ours.clone()));
            }
            (Node::Link { .. }, Some(_)) => {
                return self.conflict(path, "you made it a link, and the new version changes it");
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
            merge_text(&base, &ours, &theirs)
        } else {
            self.conflict(
                path,
                "the file that your edit started from is neither on this machine nor at the source",
            );
            return None;
        };
        let both = "you and the new version both changed";
        match outcome {
            Ok(merged) => return Some(self.contents.add(merged)),
            Err(Unmergeable::Overlaps(lines)) => {
                for line in lines {
                    self.conflict(&format!("{path}:{line}"), &format!("{both} the text here"));
                }
            }
            Err(Unmergeable::NotText) => {
                self.conflict(path, &format!("{both} it, and it is not text in UTF-8 or UTF-16"));
            }
            Err(Unmergeable::TooLarge) => {
                let size = ByteSize(MAX_BYTES as u64);
                self.conflict(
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
