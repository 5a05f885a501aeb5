//! Asking the trust rules about a skill. [`Admitted`] is their yes, and a transition writes no
//! skill's files without one.

use std::collections::BTreeSet;

use skillfetch_format::{
    Bundle, Diagnostic, Error, LocalCase, Place, Publisher, Result, SkillName,
};
use skillfetch_oms::Signers;

use super::Planner;
use crate::contents::Contents;
use crate::trust::{
    self, Knowledge, Observed, Pins, Refusal, Route, Verdict, WholeSignature, is_same_name,
};
use crate::{Change, Difference, Evidence, Record, VersionKind};

/// The bytes that a record's evidence is made from.
#[derive(Clone, Copy)]
pub(super) enum Basis<'a> {
    /// A download, for which the user asked the given publisher.
    Download(&'a Bundle, &'a Publisher, &'a WholeSignature),
    /// Bytes that are in `Contents` or in the skill's folders.
    Stored(&'a Contents),
    /// The same, where the folders will go on having these changes that came with the project.
    Committed(&'a Contents, &'a [Difference]),
    /// A state of this kind, which the user has made of one of these records.
    EditOf(VersionKind, &'a [&'a Record], &'a Contents),
    /// A folder that the user has had all along, and that is not what that download gives.
    ImportedEdit(&'a Bundle, &'a Publisher, &'a Contents),
}

/// A record that has passed the trust rules. It is disabled if they ask for that.
pub(super) struct Admitted {
    record: Record,
    verdict: Verdict,
    /// For whom a new key is pinned.
    publisher: Publisher,
    pins: Pins,
    is_disabled_by_rule: bool,
}

impl Admitted {
    pub(super) fn record(&self) -> &Record {
        &self.record
    }
}

impl Planner {
    /// Holds `record` to the trust rules, as the skill `name`.
    pub(super) fn admit(
        &self,
        route: Route,
        name: &SkillName,
        record: Record,
        basis: Basis<'_>,
    ) -> Result<Admitted> {
        let observed = self.observe(name, &record, basis)?;
        self.judge(route, name, record, basis, observed.as_ref())
    }

    fn judge(
        &self,
        route: Route,
        name: &SkillName,
        mut record: Record,
        basis: Basis<'_>,
        observed: Option<&Observed>,
    ) -> Result<Admitted> {
        let state = &self.state;
        let (history, locked) = (state.history.of(name), state.lock.get(name));
        let (mut publisher, mut publishers) = (record.publisher(), vec![record.publisher()]);
        if let Basis::Download(bundle, asked, _) | Basis::ImportedEdit(bundle, asked, _) = basis {
            publisher = bundle.publisher().clone();
            publishers.extend([publisher.clone(), asked.clone()]);
            publishers.extend(locked.filter(|_| route == Route::Download).map(Record::publisher));
        }
        let evidence = match basis {
            Basis::Download(bundle, _, signature) => Evidence::of_download(bundle, signature),
            Basis::ImportedEdit(..) => Evidence::of_imported_edit(&record),
            Basis::Stored(contents) => state.evidence(name, &record, contents)?,
            Basis::Committed(contents, changes) => {
                state.evidence(name, &record, contents)?.despite(changes.to_vec())
            }
            Basis::EditOf(kind, starts, contents) => {
                self.evidence_of_edit(name, &record, kind, starts, contents)?
            }
        };
        let knowledge = Knowledge {
            is_on_disk: route == Route::Enable
                && history.parked.is_empty()
                && state.folders(name).all(|folder| folder.join("SKILL.md").exists()),
            ..self.knowledge(name)
        };
        let (known, pins) = knowledge.about(name, &record, &evidence, &publishers);
        let verdict =
            trust::decide(route, &evidence, observed, &known, &self.policy).map_err(|refusal| {
                // A signature whose files are not here may yet hold, so it is no reason to accept anything.
                if evidence.is_unchecked(&record) && !matches!(refusal, Refusal::OriginLists(_)) {
                    return self.files_are_missing();
                }
                let owner =
                    pins.iter().find(|(_, key)| key.is_some() && *key == refusal.known_key());
                let owner = owner.map_or(&publisher, |(owner, _)| owner);
                refusal.explain(name.clone(), owner, state.scope.kind().is_global())
            })?;
        let is_disabled_by_rule = record.enabled && !verdict.may_be_enabled();
        record.enabled &= verdict.may_be_enabled();
        Ok(Admitted { record, verdict, publisher, pins, is_disabled_by_rule })
    }

    fn knowledge(&self, name: &SkillName) -> Knowledge<'_> {
        Knowledge {
            pinned_keys: &self.state.keys,
            locked_keys: &self.locked_keys,
            planned_keys: &self.planned_keys,
            demands: &self.policy.demands,
            history: self.state.history.of(name),
            locked: self.state.lock.get(name),
            is_on_disk: false,
        }
    }

    /// Examines the `skill.oms.sig` of `bundle`, which is to become the skill `name`.
    pub(super) fn whole_signature(
        &self,
        name: &SkillName,
        bundle: &Bundle,
        asked: &Publisher,
    ) -> Result<WholeSignature> {
        let Some(file) = bundle.whole_signature() else { return Ok(WholeSignature::Absent) };
        let (record, knowledge, entry) = (Record::of(bundle), self.knowledge(name), bundle.entry());
        let publishers = [record.publisher(), bundle.publisher().clone(), asked.clone()];
        let [known, mut declared] = knowledge.signers(&record, &publishers);
        declared.extend(entry.index_key().and_then(|key| key.parse().ok()));

        let folder = record.source_folder();
        // A URL that the user typed gives the skill no name but its own.
        let unlisted = (entry.place() == Place::Direct).then(|| bundle.name().as_str());
        // A source must not pass another of its signed skills off as the one that is listed or installed.
        let locked = knowledge.locked.and_then(|locked| locked.claim.whole.as_ref());
        let is_own_name = |signed: &str| {
            let is = |name: &str| is_same_name(signed, name);
            (entry.answers_to(signed)
                || folder.as_deref().is_some_and(is)
                || unlisted.is_some_and(is))
                && locked.is_none_or(|locked| is(&locked.signed_as) || is(name.as_str()))
        };
        let signers = Signers { known: &known, declared: &declared };
        WholeSignature::examine(file.bytes(), record.files(), signers, is_own_name)
    }

    /// An edit is the user's own if they could enable one of the `starts` that it builds on.
    fn evidence_of_edit(
        &self,
        name: &SkillName,
        edit: &Record,
        kind: VersionKind,
        starts: &[&Record],
        contents: &Contents,
    ) -> Result<Evidence> {
        let as_own = |start: &&Record| {
            // Its findings do not count: the edit may be what takes them out.
            let admitted =
                self.judge(Route::Enable, name, (*start).clone(), Basis::Stored(contents), None);
            admitted.ok()?.verdict.evidence().after_edit(start, edit, kind)
        };
        let own = starts
            .iter()
            .filter(|start| {
                edit.is_edited() && !trust::is_unapproved_edit(self.state.history.of(name), start)
            })
            .filter_map(as_own)
            .min_by_key(Evidence::uncovered);
        own.map_or_else(|| self.state.evidence(name, edit, contents), Ok)
    }

    /// Fails if the trust rules refuse what agents would get of `name`. That is an earlier version
    /// while `sync` has yet to follow the lock.
    #[doc(hidden)]
    pub fn check_on_disk(&self, name: &SkillName) -> Result<()> {
        self.state
            .records_on_disk(name)?
            .into_iter()
            .try_for_each(|record| self.check(name, record))
    }

    /// Fails if the trust rules would refuse `record` in a sync.
    fn check(&self, name: &SkillName, record: &Record) -> Result<()> {
        let contents = Contents::new(&self.state.scope);
        let changes = self.state.committed_changes(name, record);
        self.admit(Route::Lock, name, record.clone(), Basis::Committed(&contents, &changes))
            .map(drop)
    }

    fn files_are_missing(&self) -> Error {
        let message = "its locked files are not on this machine";
        self.state.scope.kind().needs_sync(message)
    }

    /// Names the locked skills that pass today, and that `sync` will refuse once the plan's keys are
    /// pinned: those that came with a clone, and that the user has never approved.
    pub(super) fn remark_on_new_keys(&mut self) {
        let changed: BTreeSet<_> = self.plan.changes.iter().map(Change::name).collect();
        let others = self.state.lock.keys().filter(|name| !changed.contains(name));
        let mut names: Vec<_> = others
            .filter(|name| self.check(name, &self.state.lock[*name]).is_ok())
            .cloned()
            .collect();
        for pin in self.plan.changes.iter().filter_map(Change::pinned_key) {
            self.state.keys.pin(pin);
        }
        names.retain(|name| self.check(name, &self.state.lock[name]).is_err());
        self.plan.remarks.extend(names.iter().map(|name| {
            let message = format!("the new key has not signed `{name}`, so `sync` will refuse it until you accept or update it");
            Diagnostic::local(LocalCase::OtherKey, message)
        }));
    }

    /// Completes `change`, whose version is active by now, with all that follows from the verdict.
    pub(super) fn conclude(&self, change: &mut Change, admitted: Admitted) -> Result<()> {
        let Admitted { record, verdict, publisher, pins, is_disabled_by_rule } = admitted;
        change.new_key =
            verdict.key_to_pin().and_then(|key| self.state.keys.pin_for(&publisher, &key));
        change.is_key_known = verdict.is_key_known();
        change.keys_when_judged = pins;
        change.evidence = Some(verdict.evidence().clone());
        change.remarks.extend_from_slice(verdict.notes());
        change.remarks.extend(verdict.evidence().warning_on_changes(&change.name));

        // A claim that is false was no proof, so correcting it weakens nothing.
        let is_false = change.before.as_ref().is_some_and(|before| {
            before.claim != record.claim
                && self.state.evidence(&change.name, before, &change.contents).is_err()
        });
        if is_false {
            let message = "the lock called it signed, but held no signature that verifies";
            change.remarks.push(Diagnostic::local(LocalCase::FalseClaim, message));
        }
        let before = change.before.as_ref().filter(|_| !is_false);
        change.weakenings = trust::weakenings(before, &record, &verdict);
        if is_disabled_by_rule {
            let lack = match verdict.evidence().signing_key() {
                Some(_) => "its linked files are not signed",
                None => "it is not signed",
            };
            let message = format!("{lack}, so `disable-unsigned` installs it disabled");
            change.remarks.push(Diagnostic::local(LocalCase::DisabledUnsigned, message));
        }
        let is_unchanged = change.is_idle();
        // What the user accepts is kept with a version, and an `enable` may have none yet.
        if verdict.is_accepted() && change.history_after.approval_of(&record).is_none() {
            if !record.files().values().all(|digest| change.contents.has(*digest)) {
                return Err(self.files_are_missing());
            }
            change.save_after(self.now);
        }
        verdict.remember(&mut change.history_after, &record, is_unchanged);
        Ok(())
    }
}
