//! Holding skills to the user's pinned keys, and to the rule for unsigned ones.

use skillfetch_format::{Bundle, Error, ErrorKind, FilePath, Proof, Result, SigningKey, SkillName};

use super::{AddOptions, Planner};
use crate::change::KeyPin;
use crate::history::Approval;
use crate::{Change, KeyAcceptance, Record};

/// Whose configuration sets `disable-unsigned`, from the mildest effect to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DisableUnsigned {
    /// Nobody's.
    #[default]
    Off,
    /// The project's, which does not outrank the project's own lock.
    ByProject,
    /// The user's, for which no lock can speak.
    ByUser,
}

impl Planner {
    /// Whether the download `published` is installed disabled for want of a signature. An unsigned
    /// skill that was let through before stays as it is.
    pub(super) fn holds_back(
        &self,
        name: &SkillName,
        published: &Record,
        options: &AddOptions,
    ) -> bool {
        let is_let_through = |locked: &Record| {
            !locked.claims_whole_signature() && !self.is_against_users_rule(name, locked, options)
        };
        options.disable_unsigned != DisableUnsigned::Off
            && !published.claims_whole_signature()
            && !self.state.lock.skills.get(name).is_some_and(is_let_through)
    }

    /// Whether only the lock says that the unsigned skill `locked` may be enabled, and that is not enough.
    fn is_against_users_rule(
        &self,
        name: &SkillName,
        locked: &Record,
        options: &AddOptions,
    ) -> bool {
        options.disable_unsigned == DisableUnsigned::ByUser
            && locked.is_enabled()
            && !self.was_let_through(name, locked)
            && !options.acceptance.lets_unsigned([name.as_str(), locked.listed_as()])
    }

    /// Whether this user has let agents see `name` unsigned, from the origin of `record`.
    pub(super) fn was_let_through(&self, name: &SkillName, record: &Record) -> bool {
        (self.state.history.skills.get(name))
            .is_some_and(|history| history.unsigned_from.contains(&record.origin()))
    }

    /// Whether this user has approved the files of `record` though no signature covered them all.
    /// Taking a signed skill's linked files does not excuse the loss of its signature.
    fn was_taken_unsigned(&self, name: &SkillName, record: &Record) -> bool {
        let Some(history) = self.state.history.skills.get(name) else { return false };
        history.approved(record, Approval::Reviewed).any(|old| {
            old.signing_key().is_none()
                || record.signing_key().is_some() && !old.claims_whole_signature()
        })
    }

    /// Holds a downloaded skill to its origin's key, and returns the pin that installing it makes.
    pub(super) fn check_key(
        &self,
        name: &SkillName,
        record: &Record,
        bundle: &Bundle,
        acceptance: &KeyAcceptance,
    ) -> Result<Option<KeyPin>> {
        let (origin, key) = (record.origin(), record.signing_key());
        let pinned = self.state.keys.pinned.get(&origin).copied();
        // A teammate's lock stands in for a pin that this machine does not have yet.
        let own = self.state.lock.skills.get(name).filter(|own| own.origin() == origin);
        let locked = own.and_then(Record::signing_key).or(self.locked_keys.get(&origin).copied());
        let known = pinned.or(locked);
        if let Some(known) = known.or(self.planned_keys.get(&origin).copied())
            && key.is_some()
        {
            acceptance.check(name, record, key, known)?;
        }
        // The lock that stands in for the pin does not refuse what it holds itself.
        let is_as_locked = pinned.is_none()
            && own.is_some_and(|own| own.has_same_files(record) && own.has_same_proof(record));
        if let Some(known) = known
            && !record.claims_whole_signature()
            && !is_as_locked
            && !self.was_taken_unsigned(name, record)
        {
            let is_partly_signed = key.is_some() || bundle.entry().signing_key() == Some(known);
            acceptance.check(name, record, None, known).map_err(|error| {
                if !is_partly_signed {
                    return error;
                }
                Error::new(
                    error.kind(),
                    "its signature covers only SKILL.md, and not its other files",
                )
                .with_hint(format!("to take those unsigned, pass --accept-unsigned {name}"))
            })?;
        }
        Ok(key.filter(|key| Some(*key) != pinned).map(|after| KeyPin {
            origin,
            before: pinned,
            after,
        }))
    }

    /// Holds what someone else has locked to this user's pinned keys and policy.
    pub(super) fn check_locked(
        &self,
        change: &Change,
        record: &Record,
        options: &AddOptions,
    ) -> Result<()> {
        let name = &change.name;
        let key = self.check_locked_key(change, record, &options.acceptance)?;
        if key.is_none() && self.is_against_users_rule(name, record, options) {
            let flag = self.state.scope.kind().flag();
            return Err(Error::new(
                ErrorKind::ProofRequired,
                "the lock enables it unsigned, against your `disable-unsigned`",
            )
            .with_hint(format!(
                "pass --accept-unsigned {name}, or run `skillfetch disable{flag} {name}` first"
            )));
        }
        Ok(())
    }

    /// Holds `record` to its own claim and to the pin, and returns the key that covers all its files.
    fn check_locked_key(
        &self,
        change: &Change,
        record: &Record,
        acceptance: &KeyAcceptance,
    ) -> Result<Option<SigningKey>> {
        let Change { name, history_before: history, contents, .. } = change;
        let key = if history.is_own_edit(record) {
            record.signing_key()
        } else {
            let skill_md = record.files().get(&FilePath::skill_md());
            let skill_md = skill_md.and_then(|digest| contents.read(*digest).ok());
            record.proven_key(&skill_md.unwrap_or_default())?
        };
        // A lock can put any file beside a signed SKILL.md, and call it linked.
        let key = key.filter(|_| record.claims_whole_signature());
        // What this user has had before has been held to the keys of its day.
        let is_approved = (history.approved(record, Approval::Reviewed))
            .any(|old| old.has_same_proof(record) || old.proof() > record.proof());
        if let Some(pinned) = self.state.keys.pinned.get(&record.origin()).filter(|_| !is_approved)
        {
            acceptance.check(name, record, key, *pinned).map_err(|error| {
                let flag = self.state.scope.kind().flag();
                match key {
                    // Either key may be the newer one.
                    Some(key) => Error::new(
                        error.kind(),
                        "the lock has it signed with another key than you pinned",
                    )
                    .with_detail(format!("pinned {pinned}"))
                    .with_detail(format!("locked {key}"))
                    .with_hint(format!(
                        "`skillfetch update{flag} {name}` takes what the site signs now; \
                         to sync it as it is, pass --accept-key {key}"
                    )),
                    None if record.proof() == Proof::Signed => Error::new(
                        error.kind(),
                        "the lock has edited or linked files, which its signature does not cover",
                    )
                    .with_hint(format!("to take those unsigned, pass --accept-unsigned {name}")),
                    None => error,
                }
            })?;
        }
        Ok(key)
    }

    /// Makes the edit that `change` activates the user's own, if it builds on one of `starts` whose
    /// proof holds. Editing a skill must not turn a lock's bare claim into a signature.
    pub(super) fn approve_edit<'a>(
        &self,
        change: &mut Change,
        mut starts: impl Iterator<Item = &'a Record>,
    ) {
        let Some(after) = change.after.as_ref().filter(|after| after.is_edited()) else { return };
        let is_sound = |start: &Record| {
            start.origin() == after.origin()
                && start.has_same_proof(after)
                && after.files().keys().all(|path| start.files().contains_key(path))
                && (!start.is_edited() || change.history_before.is_own_edit(start))
                && self.check_locked_key(change, start, &KeyAcceptance::default()).is_ok()
        };
        if starts.any(is_sound) {
            change.history_after.approve(Approval::OwnEdit);
        }
    }
}

impl Change {
    /// Notes that the user lets agents see the skill, if it is enabled and no signature covers it.
    pub(super) fn let_through(&mut self) {
        let is_unsigned = |after: &&Record| {
            !after.claims_whole_signature()
                || after.is_edited() && !self.history_after.is_own_edit(after)
        };
        let shown = self.after.as_ref().filter(|after| after.is_enabled()).filter(is_unsigned);
        self.history_after.unsigned_from.extend(shown.map(Record::origin));
    }
}
