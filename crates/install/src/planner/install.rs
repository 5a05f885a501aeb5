//! Planning to install a download, for an add or an update.

use skillfetch_format::{
    Bundle, Code, Diagnostic, Error, ErrorKind, Finding, Origin, Result, SkillName,
};

use super::transition::{Content, Request};
use super::{DisableUnsigned, Overwrite, Planner};
use crate::change::origins_of;
use crate::contents::Contents;
use crate::history::{Approval, SkillHistory, fingerprint};
use crate::tree::Tree;
use crate::{Action, Change, KeyAcceptance, Record, Target};

/// How a downloaded skill is installed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AddOptions {
    /// The folder's name, in place of the skill's own.
    pub name: Option<SkillName>,
    /// Folders to install into, beside those that the skill is already in.
    pub targets: Vec<Target>,
    /// The folders for a new skill when `targets` is empty.
    pub default_targets: Vec<Target>,
    /// Whether it is kept out of the agents' sight.
    pub disabled: bool,
    /// Who wants unsigned skills kept out of their sight.
    pub disable_unsigned: DisableUnsigned,
    /// The user's choice on linked files, to be recorded for updates.
    pub linked_files: Option<bool>,
    /// Whether edited, foreign and pinned skills are replaced.
    pub overwrite: Overwrite,
    /// The origins that are sent a token, and whose links may therefore hold one.
    pub origins_with_token: Vec<Origin>,
    /// The accepted departures from a pinned key.
    pub acceptance: KeyAcceptance,
}

impl Planner {
    /// Installs `bundle`, or replaces the skill of its name and origin.
    #[doc(hidden)]
    pub fn add(&mut self, bundle: Bundle, options: &AddOptions) -> Result<()> {
        let name = options.name.clone().unwrap_or_else(|| bundle.name().clone());
        let before = self.state.lock.skills.get(&name);
        let mut published = Record::of(&bundle);
        let secrets = published
            .remove_secrets(options.origins_with_token.contains(&published.origin()))
            .join("`, `");
        let mut after = published.clone();
        if let Some(before) = before {
            self.check_replaceable(&name, before, &after, options.overwrite)?;
            // Another source may have no hashes for later updates, so the same bytes move only by force.
            let may_move =
                options.overwrite == Overwrite::SaveFirst && after.proof() >= before.proof();
            after = if before.stands_for(&after) && !may_move {
                before.clone()
            } else {
                after.placed_like(before)
            };
            after.pinned &= before.has_same_files(&after);
        }
        let is_new = before.is_none();
        let wanted = if is_new && options.targets.is_empty() {
            &options.default_targets
        } else {
            &options.targets
        };
        let targets = self.state.locations.distinct(after.targets.iter().chain(wanted))?;
        // What the lock has stays: two targets that are one folder here may be two elsewhere.
        after.targets.extend(targets.into_iter().map(|(target, _)| target));
        let is_held_back = self.holds_back(&name, &published, options);
        after.enabled &= !(options.disabled || is_held_back);
        after.linked_files = options.linked_files.or(after.linked_files);
        if after.targets.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "there is no folder to install into"));
        }
        let new_key = self.check_key(&name, &published, &bundle, &options.acceptance)?;

        let is_update = before.is_some_and(|before| !before.stands_for(&after));
        let mut contents = Contents::new(&self.state.scope);
        contents.add_bundle(&bundle);
        let tree = Tree::of(&after);
        let mut change = self.transition(Request {
            name,
            action: if is_update { Action::Update } else { Action::Install },
            after: Some(after),
            content: Content::Exactly(tree.clone(), options.overwrite),
            contents,
        })?;
        change.activate(tree, self.now);
        change.new_key = new_key;
        change.reviewed(bundle.findings(), Some(&bundle));
        if change.name != *bundle.name() {
            let message = format!(
                "SKILL.md is not rewritten, so agents may still call the skill `{}`",
                bundle.name()
            );
            change.remarks.push(Diagnostic::note(Code::NameMismatch, message));
        }
        change.remark_on_source(&published);
        if !secrets.is_empty() && (is_new || is_update) {
            let message = format!(
                "the URL parameter `{secrets}` is left out of the lock; if `update` and `sync` need a token, pass --token-env"
            );
            change.remarks.push(Diagnostic::warning(Code::LocalFiles, message));
        }
        if is_held_back {
            let lack = match published.signing_key() {
                Some(_) => "its linked files are not signed",
                None => "it is not signed",
            };
            let message = format!("{lack}, so `disable-unsigned` installs it disabled");
            change.remarks.push(Diagnostic::warning(Code::LocalFiles, message));
        } else if !options.disabled && change.after().is_some_and(|after| !after.is_enabled()) {
            let (name, flag) = (&change.name, self.state.scope.kind().flag());
            let message = format!("`{name}` stays disabled until `skillfetch enable{flag} {name}`");
            change.remarks.push(Diagnostic::warning(Code::LocalFiles, message));
        }
        change.bundle = Some(bundle);
        self.accept(change)
    }

    /// Puts `bundle` up for approval without installing it. It is still held to its origin's key.
    #[doc(hidden)]
    pub fn use_in_memory(&mut self, bundle: Bundle, acceptance: &KeyAcceptance) -> Result<()> {
        let (name, record) = (bundle.name().clone(), Record::of(&bundle));
        self.check_key(&name, &record, &bundle, acceptance)?;
        let mut contents = Contents::new(&self.state.scope);
        contents.add_bundle(&bundle);
        let change =
            Change::new(name, Action::Use, None, Some(record), SkillHistory::default(), contents);
        self.plan.changes.push(Change {
            findings: bundle.findings(),
            bundle: Some(bundle),
            ..change
        });
        Ok(())
    }

    fn check_replaceable(
        &self,
        name: &SkillName,
        before: &Record,
        after: &Record,
        overwrite: Overwrite,
    ) -> Result<()> {
        let flag = self.state.scope.kind().flag();
        if before.origin() != after.origin() {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("a skill named `{name}` is already installed, from {}", before.origin()),
            )
            .with_hint(format!(
                "choose another name with --as NAME, or run `skillfetch remove{flag} {name}` first"
            )));
        }
        if before.is_pinned() && !before.has_same_files(after) && overwrite == Overwrite::Never {
            return Err(Error::new(
                ErrorKind::Conflict,
                "it is pinned to other files than the site now offers",
            )
            .with_hint(format!("run `skillfetch unpin{flag} {name}` first, or pass --force")));
        }
        Ok(())
    }
}

impl Change {
    /// Says where updates will come from, if the download's source is not the locked one.
    fn remark_on_source(&mut self, published: &Record) {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return };
        let [old, now, offered] = [before, after, published].map(Record::publisher);
        let (name, old_url, url) = (&self.name, old.source(), offered.source());
        let message = if now != old {
            format!("updates of `{name}` will come from {url}, and no longer from {old_url}")
        } else if offered != old && published.proof() >= before.proof() {
            format!("updates of `{name}` still come from {old_url}; --force makes it {url}")
        } else {
            return;
        };
        self.remarks.push(Diagnostic::warning(Code::LocalFiles, message));
    }

    /// Notes in the active version what its review shows, and where it was downloaded from.
    pub(super) fn reviewed(&mut self, findings: Vec<Finding>, download: Option<&Bundle>) {
        if let Some(version) = self.history_after.approve(Approval::Reviewed) {
            version.findings.extend(findings.iter().map(fingerprint));
            version.origins.extend(download.into_iter().flat_map(origins_of));
        }
        self.findings = findings;
    }
}
