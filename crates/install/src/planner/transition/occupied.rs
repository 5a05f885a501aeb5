//! What becomes of a folder that has edits or is not ours: kept, merged, saved or refused.

use skillfetch_format::{Diagnostic, Error, ErrorKind, LocalCase, NextStep, Proof, Result};

use super::{Goal, Transition};
use crate::difference::differences;
use crate::planner::Overwrite;
use crate::planner::carry_over::{Current, carry_over, complete};
use crate::planner::merge_folder::{Merger, cannot_merge};
use crate::tool_cache::{has_only_caches, is_disposable};
use crate::tree::{Found, Tree};
use crate::{
    Action, Change, Destination, Difference, DifferenceKind, Record, ScopeKind, VersionKind,
};

impl Transition<'_> {
    /// What a target gets that has `current`.
    pub(super) fn successor(
        &mut self,
        current: &Current,
        destination: &Destination,
    ) -> Result<Tree> {
        let Goal::Place(_, new, overwrite) = &self.goal else {
            return Ok(current.tree.clone());
        };
        if self.change.action == Action::Import {
            return Ok(complete(&current.tree, new));
        }
        let (tree, displaced) = carry_over(new, current, *overwrite);
        // Putting a deleted file back loses nothing, but a new version must not do so unnoticed.
        let is_new_version =
            current.base.tree().files().ne(new.files()) && !has_only_caches(&current.tree);
        let is_in_the_way = |difference: &&Difference| match difference.kind {
            DifferenceKind::Modified | DifferenceKind::LineEndings => current
                .tree
                .file(&difference.path)
                .is_none_or(|edited| new.file(&difference.path) != Some(edited)),
            DifferenceKind::Missing => is_new_version && new.nodes.contains_key(&difference.path),
            DifferenceKind::Added => displaced.contains(&difference.path.as_str()),
            DifferenceKind::Mode => false,
        };
        let mut edits: Vec<&Difference> =
            current.differences.iter().filter(is_in_the_way).collect();
        // An edit that the lock no longer has may be the user's own, so it too takes `--force`.
        let is_dropped_edit = |locked: &&Record| {
            current.base.is_edited()
                && !current.base.has_same_files(locked)
                && (current.on_disk.is_some() || self.is_merge())
                && tree != current.tree
        };
        let dropped = self.change.before.as_ref().filter(is_dropped_edit);
        let dropped =
            dropped.map(|locked| differences(locked, &current.tree, &self.change.contents));
        let shown = format!("{}/{}", destination.target, self.change.name);
        if self.is_merge() && dropped.is_none() && !has_only_caches(&current.tree) {
            self.check_author_is_known(current, destination, &shown)?;
            let Change { before, contents, remarks, .. } = &mut self.change;
            let (overwrite, limits) = (*overwrite, self.limits);
            let mut merger = Merger { shown: &shown, new, overwrite, contents, limits };
            let result = merger.merge(current, before.as_ref())?;
            remarks.extend(result.remarks(&shown));
            return Ok(result.tree);
        }
        edits.extend(dropped.iter().flatten());
        if edits.is_empty() || *overwrite == Overwrite::SaveFirst {
            return Ok(tree);
        }
        let mut error = Error::new(ErrorKind::Edited, format!("{shown} has been edited"))
            .suggest([NextStep::Force], |[force]| {
                format!("{force} saves the edited state as a version, then replaces it")
            });
        if self.change.action == Action::Update && dropped.is_none() {
            let global = self.scope.kind().is_global();
            let merge = NextStep::Merge { name: self.change.name.clone(), global };
            let advice = format!("`{merge}` carries your edits onto the new version");
            error = error.or_suggest(Some(merge), &advice);
        } else if self.is_merge() {
            error = error
                .with_detail("it holds an edit that the lock no longer has, which is not merged");
        } else if self.change.action == Action::Sync
            && dropped.is_none()
            && (is_new_version || current.rival.is_some())
        {
            error = error.or_suggest(None, "--merge carries your edits onto the locked version");
        }
        Err(edits.iter().take(20).fold(error, |error, edit| error.with_detail(edit.to_string())))
    }

    /// Once this machine has placed a folder, its edits count as the user's and keep the skill's
    /// signature. So those that came with a clone are not merged into a signed download.
    fn check_author_is_known(
        &self,
        current: &Current,
        destination: &Destination,
        shown: &str,
    ) -> Result<()> {
        let is_signed = self.change.after.as_ref().is_some_and(|new| new.proof() == Proof::Signed);
        let is_cloned = current.on_disk.is_some()
            && !self.change.history_before.placed.contains(&destination.target);
        let is_edit = |one: &Difference| one.is_edit() && one.kind != DifferenceKind::LineEndings;
        if is_signed && is_cloned && current.differences.iter().any(is_edit) {
            let cause = "the skill is signed, and its folder came with the project, so anyone may have made them";
            return Err(cannot_merge(shown, "their author can merge them").with_detail(cause));
        }
        Ok(())
    }

    pub(super) fn meet_foreign(
        &mut self,
        destination: &mut Destination,
        wanted: Option<Tree>,
        was_locked: bool,
    ) -> Result<()> {
        let shown = format!("{}/{}", destination.target, self.change.name);
        let can_rename = !was_locked && self.change.action == Action::Install;
        let conflict = |fault: &str, can_force: bool| {
            let mut error = Error::new(ErrorKind::Conflict, format!("{shown} {fault}"));
            if can_rename {
                error = error.suggest([NextStep::Rename], |[rename]| {
                    format!("choose another name with {rename}")
                });
            }
            Err(if can_force {
                error.or_suggest(
                    Some(NextStep::Force),
                    "pass --force, which saves the folder as a version and replaces it",
                )
            } else {
                error.or_suggest(None, "move it away")
            })
        };
        if self.change.action == Action::Disable {
            return conflict(
                "is not known to be skillfetch's, and agents would still see it",
                false,
            );
        }
        let (Some(wanted), Some(after)) = (wanted, self.change.after.clone()) else {
            let message = format!("{shown} was not written by skillfetch, and is left as it is");
            self.change.remarks.push(Diagnostic::local(LocalCase::ForeignFolder, message));
            return Ok(());
        };
        // Ours from before the lock dropped it, and untouched since.
        let is_leftover = |tree: &Tree| {
            let history = &self.change.history_before;
            history.placed.contains(&destination.target)
                && history.versions.iter().any(|version| {
                    version.kind() == VersionKind::Installed
                        && differences(version.record(), tree, &self.change.contents).is_empty()
                })
        };
        match (destination.found.tree(), &self.goal) {
            (Some(tree), _)
                if tree.nodes.keys().all(|path| is_disposable(path)) || is_leftover(tree) => {}
            (Some(tree), Goal::Place(.., Overwrite::SaveFirst)) => {
                destination.saved_as =
                    Some(self.change.save(VersionKind::Replaced, &after, tree.clone(), self.now));
            }
            (Some(_), goal) => {
                let fault = match self.scope.kind() {
                    _ if !self.scope.shares_folders() => "exists, and skillfetch did not write it",
                    ScopeKind::Project => {
                        "exists, and is not in this lock; `skillfetch list -g` may know it"
                    }
                    ScopeKind::User => {
                        "exists, and is not in this lock; `skillfetch list` in your home may know it"
                    }
                };
                return conflict(fault, matches!(goal, Goal::Place(..)));
            }
            (None, _) if !destination.path.exists() => {
                let message = format!("{shown} is a link that leads nowhere");
                return Err(Error::new(ErrorKind::Conflict, message).with_hint("delete it"));
            }
            (None, _) => return conflict("is a link or a file, not a folder", false),
        }
        destination.wanted = Found::Folder(wanted);
        Ok(())
    }
}
