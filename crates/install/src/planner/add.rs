//! Planning to install a download, for an add or an update.

use skillfetch_format::{
    Bundle, Code, Diagnostic, Error, ErrorKind, LocalCase, NextStep, Origin, Publisher, Result,
    SkillName, Source,
};

use super::admission::Basis;
use super::identity::Identity;
use super::merge::blame_download;
use super::transition::{Goal, Request};
use super::{Overwrite, Planner};
use crate::contents::Contents;
use crate::history::SkillHistory;
use crate::trust::{self, Route};
use crate::{Action, Change, Record, Target};

/// How a downloaded skill is installed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AddOptions {
    /// The folder's name, in place of the skill's own.
    pub name: Option<SkillName>,
    /// The publisher that the user asked for, if discovery may have led to another.
    pub asked: Option<Publisher>,
    /// Folders to install into, beside those that the skill is already in.
    pub targets: Vec<Target>,
    /// Whether it is kept out of the agents' sight.
    pub disabled: bool,
    /// The user's choice on linked files, to be recorded for updates.
    pub linked_files: Option<bool>,
    /// Whether edited, foreign and pinned skills are replaced.
    pub overwrite: Overwrite,
    /// The origins that are sent a token, and whose links may therefore hold one.
    pub origins_with_token: Vec<Origin>,
    /// The publisher's files that the edits started from, if a merge needs them and this machine lacks them.
    pub base: Option<Bundle>,
    /// Why they could not be downloaded. It is the error of a merge that cannot do without them.
    pub base_failure: Option<Error>,
}

impl Planner {
    /// Installs `bundle`, or replaces the skill of its name and publisher.
    #[doc(hidden)]
    pub fn add(&mut self, bundle: Bundle, options: &AddOptions) -> Result<()> {
        let name = &options.name.clone().unwrap_or_else(|| bundle.name().clone());
        let asked = options.asked.as_ref().unwrap_or(bundle.publisher());
        let signature = self.whole_signature(name, &bundle, asked)?;
        let mut offered = signature.claimed_by(Record::of(&bundle));
        let secrets = offered
            .remove_secrets(options.origins_with_token.contains(&offered.origin()))
            .join("`, `");
        let mut contents = Contents::new(&self.state.scope);
        contents.add_bundle(&bundle);
        if let Some(base) = &options.base {
            contents.add_bundle(base);
        }

        let after = match self.state.lock.get(name) {
            Some(before) => {
                self.successor(name, before, &offered, asked, &contents, options.overwrite)?
            }
            None => offered.clone(),
        };
        let after = self.with_choices(name, after, options)?;
        let stays_disabled = !options.disabled && !after.is_enabled();
        let admitted =
            self.admit(Route::Download, name, after, Basis::Download(&bundle, asked, &signature))?;
        let (before, after) = (self.state.lock.get(name), admitted.record());
        let mut remarks = Vec::new();
        let edit =
            (self.merge_locked_edit(name, (&bundle, after), &mut contents, options, &mut remarks))
                .map_err(|error| blame_download(error, options))?;
        let placed = edit.as_ref().unwrap_or(&admitted);
        let is_update = before.is_some_and(|before| !before.is_same_version(placed.record()));
        let request = Request {
            name,
            action: if is_update { Action::Update } else { Action::Install },
            goal: Goal::Place(placed, placed.record().tree(), options.overwrite),
            contents,
        };
        let mut change =
            self.transition(request).map_err(|error| blame_download(error, options))?;
        change.remarks.extend(remarks);
        Self::remark_on_lost_edit(&mut change, options.overwrite);
        if let Some(before) = before {
            change.history_after.move_source(before, after);
        }
        self.note_merge(&mut change, after);
        change.activate(self.now);
        change.show(self.state.inspect_download(name, &bundle), self.origins_to_approve(&bundle));

        change.remarks.extend(signature.warning(self.now));
        if name != bundle.name() {
            let message = format!(
                "SKILL.md is not rewritten, so agents may still call the skill `{}`",
                bundle.name()
            );
            change.remarks.push(Diagnostic::note(Code::NameMismatch, message));
        }
        change
            .remarks
            .extend(before.and_then(|before| remark_on_source(name, before, after, &offered)));
        if !secrets.is_empty() && (before.is_none() || is_update) {
            let message = format!(
                "the URL parameter `{secrets}` is left out of the lock; if `update` and `sync` need a token, pass --token-env"
            );
            change.remarks.push(Diagnostic::local(LocalCase::SecretLeftOut, message));
        }
        if stays_disabled {
            let flag = self.state.scope.kind().flag();
            let message = format!("`{name}` stays disabled until `skillfetch enable{flag} {name}`");
            change.remarks.push(Diagnostic::local(LocalCase::StaysDisabled, message));
        }
        match edit {
            Some(edit) => self.conclude_merge(&mut change, admitted, edit)?,
            None => self.conclude(&mut change, admitted)?,
        }
        change.bundle = Some(bundle);
        self.add_change(change)
    }

    /// Puts `bundle` up for approval without installing it. The user `asked` for that publisher.
    #[doc(hidden)]
    pub fn use_in_memory(&mut self, bundle: Bundle, asked: &Publisher) -> Result<()> {
        let name = bundle.name().clone();
        let signature = self.whole_signature(&name, &bundle, asked)?;
        let record = signature.claimed_by(Record::of(&bundle));
        let admitted =
            self.admit(Route::Memory, &name, record, Basis::Download(&bundle, asked, &signature))?;
        let mut contents = Contents::new(&self.state.scope);
        contents.add_bundle(&bundle);
        let after = Some(admitted.record().clone());
        let mut change =
            Change::new(name, Action::Use, None, after, SkillHistory::default(), contents);
        self.conclude(&mut change, admitted)?;
        change.remarks.extend(signature.warning(self.now));
        change.inspection = bundle.inspect();
        change.bundle = Some(bundle);
        self.plan.changes.push(change);
        Ok(())
    }

    /// The record that takes the place of `before`: `offered`, or `before` itself if that says the same.
    fn successor(
        &self,
        name: &SkillName,
        before: &Record,
        offered: &Record,
        asked: &Publisher,
        contents: &Contents,
        overwrite: Overwrite,
    ) -> Result<Record> {
        let is_forced = overwrite == Overwrite::SaveFirst;
        // `edit` pins a skill to protect the edit, which a merge keeps.
        let merges_edit = overwrite.merges() && before.is_edited();
        // Another source may have no hashes for later updates, so the same bytes move only by force.
        // A record that the rules refuse is replaced, or `sync` would refuse what this leaves.
        let is_kept = !(is_forced && offered.claim == before.claim)
            && trust::may_keep_claim(before, offered, self.state.history.of(name))
            && self.admit(Route::History, name, before.clone(), Basis::Stored(contents)).is_ok();
        let (name, global) = (name.clone(), self.state.scope.kind().is_global());
        let taken = || {
            let message =
                format!("a skill named `{name}` is already installed, from {}", before.publisher());
            let steps = [NextStep::Rename, NextStep::Remove { name: name.clone(), global }];
            Error::new(ErrorKind::Conflict, message).suggest(steps, |[rename, remove]| {
                format!("choose another name with {rename}, or run `{remove}` first")
            })
        };
        match Identity::of(before, offered, asked) {
            Identity::Other => Err(taken()),
            _ if is_kept => Ok(before.clone()),
            Identity::SameFile if !is_forced => {
                let advice =
                    format!("pass --force to take its updates from {}", offered.publisher());
                Err(taken().or_suggest(Some(NextStep::Force), &advice))
            }
            _ if before.has_same_files(offered) => Ok(offered.clone().placed_like(before)),
            _ if before.is_pinned() && !is_forced && !merges_edit => {
                let message = "it is pinned to other files than its source now offers";
                Err(Error::new(ErrorKind::Conflict, message).suggest(
                    [NextStep::Unpin { name, global }, NextStep::Force],
                    |[unpin, force]| format!("run `{unpin}` first, or pass {force}"),
                ))
            }
            _ => Ok(Record { pinned: false, ..offered.clone().placed_like(before) }),
        }
    }

    /// `record` with the folders and the other choices of `options`.
    fn with_choices(
        &self,
        name: &SkillName,
        mut record: Record,
        options: &AddOptions,
    ) -> Result<Record> {
        let own =
            self.state.locations.copies(record.targets.iter().chain(&options.targets), name)?;
        // What the lock has stays: two targets that are one folder here may be two elsewhere.
        record.targets.extend(own.into_iter().map(|(target, _)| target));
        record.enabled &= !options.disabled;
        record.linked_files = options.linked_files.or(record.linked_files);
        if record.targets.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "there is no folder to install into"));
        }
        Ok(record)
    }
}

/// Says where updates will come from, if the download's source is not the locked one.
fn remark_on_source(
    name: &SkillName,
    before: &Record,
    after: &Record,
    offered: &Record,
) -> Option<Diagnostic> {
    let shown = |source: &Source| {
        if source.is_site() { source.url().to_string() } else { source.to_string() }
    };
    let (old, new) = (shown(&before.source), shown(&offered.source));
    let message = if after.source != before.source {
        format!("updates of `{name}` will come from {new}, and no longer from {old}")
    } else if new != old && offered.claim == before.claim {
        format!("updates of `{name}` still come from {old}; --force makes it {new}")
    } else {
        return None;
    };
    Some(Diagnostic::local(LocalCase::OtherSource, message))
}
