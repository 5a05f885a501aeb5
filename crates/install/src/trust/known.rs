//! What the user has pinned and approved, as far as it concerns one skill.

use skillfetch_format::{Origin, Publisher, SigningKey, SkillName};
use skillfetch_oms::Signer;

use super::evidence::{Evidence, claimed_key};
use super::policy::Demands;
use crate::approval::ApprovalKind;
use crate::history::SkillHistory;
use crate::keys::Keys;
use crate::{Record, Version, VersionKind};

#[derive(Clone, Debug)]
pub(crate) struct Known {
    pub(super) name: SkillName,
    /// The pinned keys that the skill is held to.
    pub(super) pinned_keys: Vec<SigningKey>,
    /// The keys that the configuration demands of it.
    pub(super) demanded_keys: Vec<SigningKey>,
    /// Where none is its own, the key that the lock or the same plan has for its publisher.
    pub(super) locked_key: Option<SigningKey>,
    /// For each time that the user approved these very files, the key that had signed them.
    pub(super) approved_with: Vec<Option<SigningKey>>,
    /// Whether the user has let agents see this skill unsigned.
    pub(super) is_allowed_unsigned: bool,
    pub(super) locked: Locked,
    /// Whether all its folders are where agents see them already.
    pub(super) is_on_disk: bool,
}

/// What the lock says of the skill now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Locked {
    NotEnabled,
    EnabledSigned,
    EnabledUnsigned,
}

/// Each name whose key a skill may be held to, with the pinned key that covers it.
pub(crate) type Pins = Vec<(Publisher, Option<SigningKey>)>;

/// All that [`Known`] is drawn from.
pub(crate) struct Knowledge<'a> {
    pub(crate) pinned_keys: &'a Keys,
    pub(crate) locked_keys: &'a Keys,
    /// The keys that earlier skills of the same plan will pin.
    pub(crate) planned_keys: &'a Keys,
    pub(crate) demands: &'a Demands,
    pub(crate) history: &'a SkillHistory,
    pub(crate) locked: Option<&'a Record>,
    pub(crate) is_on_disk: bool,
}

impl Knowledge<'_> {
    /// What concerns `record`. Neither a site nor a lock may slip from under a key by naming another
    /// base path, so the skill is held to the keys of all `publishers`, and else to that of its URL.
    pub(crate) fn about(
        &self,
        name: &SkillName,
        record: &Record,
        evidence: &Evidence,
        publishers: &[Publisher],
    ) -> (Known, Pins) {
        let of_url = owner_of_url(record, publishers);
        let covering = |keys: &Keys| {
            let own: Vec<_> = publishers.iter().filter_map(|one| keys.covering(one)).collect();
            let of_url = of_url.as_ref().filter(|_| own.is_empty());
            own.into_iter().chain(of_url.and_then(|owner| keys.covering(owner)))
        };
        // A site chooses where it redirects, so an alias adds a key and never stands in for one.
        let aliases = publishers.iter().flat_map(Publisher::aliases);
        let of_aliases = aliases.filter_map(|alias| self.pinned_keys.covering(alias));
        let key = evidence.signing_key();
        let pinned_keys: Vec<_> = covering(self.pinned_keys).collect();
        let own = self.locked.filter(|own| publishers.contains(&own.publisher()));
        let in_lock = own.and_then(Record::signing_key).or(covering(self.locked_keys).next());
        // The lock does not refuse what it holds itself.
        let is_as_locked = own.is_some_and(|own| {
            own.has_same_files(record) && evidence.is_signed_with(own.claim.key)
        });
        let planned = covering(self.planned_keys)
            .find(|other| key.is_some() && !evidence.is_signed_with(Some(*other)));
        let locked_key = in_lock.filter(|_| !is_as_locked).or(planned);
        let is_signed =
            |locked: &Record| claimed_key(locked).is_some() && !locked.has_uncovered_links();
        let known = Known {
            name: name.clone(),
            demanded_keys: self.demands.files().flat_map(covering).collect(),
            locked_key: locked_key.filter(|_| pinned_keys.is_empty()),
            pinned_keys: pinned_keys.into_iter().chain(of_aliases).collect(),
            approved_with: approved_with(self.history, record),
            is_allowed_unsigned: publishers
                .iter()
                .any(|one| self.history.unsigned_from.contains(one)),
            locked: match self.locked.filter(|locked| locked.is_enabled()) {
                None => Locked::NotEnabled,
                Some(locked) if is_signed(locked) => Locked::EnabledSigned,
                Some(_) => Locked::EnabledUnsigned,
            },
            is_on_disk: self.is_on_disk,
        };
        let names = publishers.iter().flat_map(Publisher::names).chain(&of_url);
        (known, names.map(|name| (name.clone(), self.pinned_keys.covering(name))).collect())
    }

    /// The signers that a signature on `record` is checked against: the user's own pins, and those
    /// that the configuration and the lock name.
    pub(crate) fn signers(&self, record: &Record, publishers: &[Publisher]) -> [Vec<Signer>; 2] {
        let of_url = owner_of_url(record, publishers);
        let owners = || publishers.iter().flat_map(Publisher::names).chain(&of_url);
        let of = |keys: &Keys| -> Vec<Signer> {
            owners().filter_map(|owner| keys.signer(keys.covering(owner)?)).collect()
        };
        let own = self.locked.and_then(|locked| self.locked_keys.signer(locked.signing_key()?));
        let others = self.demands.files().chain([self.locked_keys]).flat_map(of).chain(own);
        [of(self.pinned_keys), others.collect()]
    }
}

/// The publisher that the skill's URL names, if that is on an origin of `publishers` or of its listing.
fn owner_of_url(record: &Record, publishers: &[Publisher]) -> Option<Publisher> {
    let owner = Publisher::new(record.url.clone());
    let origins = publishers.iter().flat_map(Publisher::names).map(Publisher::origin);
    let mut origins = origins.chain([Origin::of(&record.discovery)]);
    origins.any(|origin| origin == owner.origin()).then_some(owner)
}

pub(super) fn approved_with(history: &SkillHistory, record: &Record) -> Vec<Option<SigningKey>> {
    let approved = history.versions_of(record).filter(|version| version.approval.kind.is_some());
    // No signature covered an edit, whatever its record claims.
    approved.map(|old| claimed_key(&old.record).filter(|_| !old.record.is_edited())).collect()
}

pub(crate) fn is_allowed_unsigned(history: &SkillHistory, record: &Record) -> bool {
    history.unsigned_from.contains(&record.publisher())
}

/// Whether `record` is an edit that came with a lock, and that the user has not reviewed.
pub(crate) fn is_unapproved_edit(history: &SkillHistory, record: &Record) -> bool {
    record.is_edited() && approved_with(history, record).is_empty()
}

/// Whether `pin` may take `version` for the user's edit. One that a lock brought needs a review first.
pub(crate) fn may_be_users_edit(version: &Version) -> bool {
    !version.is_from_lock || version.approval.kind.is_some()
}

/// Whether `pin` still needs the version `start` to tell that `saved` builds on a proven skill.
pub(crate) fn is_needed_as_proof(start: &Version, saved: &Version) -> bool {
    let enough =
        if saved.record.is_edited() { ApprovalKind::OwnEdit } else { ApprovalKind::Reviewed };
    (start.kind == VersionKind::Installed && saved.kind != VersionKind::Installed)
        && saved.approval.kind < Some(enough)
        && saved.record.published_digest() == start.record.published_digest()
}
