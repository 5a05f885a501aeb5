//! Holding skills to the user's pinned keys.

use skillfetch_format::{Error, ErrorKind, Result, SkillName};

use super::{AddOptions, Planner};
use crate::change::KeyPin;
use crate::{KeyAcceptance, Record};

impl Planner {
    /// Holds a downloaded skill to its origin's key, and returns the pin that installing it makes.
    pub(super) fn check_key(
        &self,
        name: &SkillName,
        record: &Record,
        acceptance: &KeyAcceptance,
    ) -> Result<Option<KeyPin>> {
        let (origin, key) = (record.origin(), record.signing_key());
        let pinned = self.state.keys.pinned.get(&origin).copied();
        // A teammate's lock stands in for a pin that this machine does not have yet.
        let locked = || {
            let own = self.state.lock.skills.get(name).filter(|own| own.origin() == origin);
            own.and_then(Record::signing_key).or(self.locked_keys.get(&origin).copied())
        };
        let planned = || key.and(self.planned_keys.get(&origin).copied());
        if let Some(known) = pinned.or_else(locked).or_else(planned)
            && (key.is_some() || !self.was_approved(name, record))
        {
            acceptance.check(name, record, key, known)?;
        }
        Ok(key.filter(|key| Some(*key) != pinned).map(|after| KeyPin {
            origin,
            before: pinned,
            after,
        }))
    }

    /// Whether this user has had these very files with this proof, as a download or an own edit.
    /// The lock cannot say so, since anyone may have written it.
    pub(super) fn was_approved(&self, name: &SkillName, record: &Record) -> bool {
        self.state.versions(name).iter().any(|version| {
            let approved = version.record();
            approved.has_same_files(record)
                && (approved.origin(), approved.signing_key())
                    == (record.origin(), record.signing_key())
                && (approved.is_edited() || !version.origins.is_empty())
        })
    }

    /// Holds what someone else has locked to this user's pinned keys and policy.
    pub(super) fn check_locked(
        &self,
        name: &SkillName,
        record: &Record,
        skill_md: &[u8],
        options: &AddOptions,
    ) -> Result<()> {
        let key = record.proven_key(skill_md)?;
        if let Some(pinned) = self.state.keys.pinned.get(&record.origin()) {
            options.acceptance.check(name, record, key, *pinned)?;
        }
        if options.disabled
            && record.is_enabled()
            && key.is_none()
            && !options.acceptance.lets_unsigned([name.as_str(), record.listed_as()])
        {
            return Err(Error::new(
                ErrorKind::ProofRequired,
                "the lock enables it unsigned, against your `disable-unsigned`",
            )
            .with_hint(format!(
                "pass --accept-unsigned {name}, or run `skillfetch disable {name}` first"
            )));
        }
        Ok(())
    }
}
