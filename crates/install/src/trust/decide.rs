//! The trust decision. The first of these rules that a skill breaks refuses it:
//!
//! 1. **Origin lists.** None of its origins is ruled out by `deny-origins` or `only-origins`.
//! 2. **`require`.** It has that much proof, over all its files. If the configuration demands a signer
//!    for its publisher, that one has signed them.
//! 3. **A changed key.** If it is signed, then with the key that its publisher is known by, or with
//!    one that the user accepts.
//! 4. **A missing signature.** If its publisher is known by a key, a signature covers all its
//!    files, or the user accepts it unsigned.
//! 5. **`disable-unsigned`.** Agents see it unsigned only on the user's word. Without that it is
//!    disabled where the route can do so, and refused where it cannot.
//! 6. **`deny`.** It has no finding of a denied kind and, if `new-findings` is denied, its update brings
//!    no finding or reach; or that is accepted for these very files.
//!
//! Files that the user has approved were held to the keys of that day, so rules 3 and 4 pass them.
//! Every other exception is an arm on the [`Route`].

use skillfetch_format::{Diagnostic, SigningKey};
use skillfetch_oms::Signer;

use super::evidence::Evidence;
use super::known::{Known, Locked};
use super::observed::Observed;
use super::policy::{DisableUnsigned, Policy};
use super::refusal::Refusal;
use crate::Record;
use crate::approval::ApprovalKind;
use crate::history::SkillHistory;

/// How a skill's files are about to reach the disk or an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// `add` and `update`: from the source, after a review.
    Download,
    /// From the source to a program, after a review and with nothing written.
    Memory,
    /// `sync`: as the lock says, which it never changes.
    Lock,
    /// `pin NAME N` and `edit`: from this machine, with no review.
    History,
    /// `enable`: the same, on the user's word that agents are to see it.
    Enable,
}

/// Leave to place a skill. Only [`decide`] makes one.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(crate) struct Verdict {
    route: Route,
    evidence: Evidence,
    may_be_enabled: bool,
    /// The known key that the skill's own replaces.
    replaced_key: Option<SigningKey>,
    /// Whether `--accept-key` or `--accept-unsigned` applied, which must then be remembered.
    is_accepted: bool,
    was_approved: bool,
    /// Whether the user has pinned a key that stands behind its signature.
    is_key_known: bool,
    /// The acceptances that it passes by.
    notes: Vec<Diagnostic>,
}

/// There is nothing `observed` if the policy denies nothing that could be.
pub(crate) fn decide(
    route: Route,
    evidence: &Evidence,
    observed: Option<&Observed>,
    known: &Known,
    policy: &Policy,
) -> Result<Verdict, Refusal> {
    policy.check_origins(&evidence.origins).map_err(Refusal::OriginLists)?;
    let shortfall = || evidence.shortfall.clone().filter(|_| !evidence.is_wholly_signed());
    (policy.check_required(evidence.proof(), evidence.uncovered()))
        .map_err(|error| Refusal::Require(error, shortfall()))?;

    let key = evidence.signing_key();
    let is_by = |key: &SigningKey| evidence.is_signed_with(Some(*key));
    let whole_key = key.filter(|_| evidence.is_wholly_signed());
    if let Some(demanded) =
        known.demanded_keys.iter().find(|one| whole_key.is_none() || !is_by(one))
    {
        return Err(Refusal::OtherSigner {
            demanded: *demanded,
            key: whole_key,
            shortfall: shortfall(),
        });
    }
    let is_approved_alike = known.approved_with.iter().any(|key| evidence.is_signed_with(*key));
    let was_approved = evidence.is_users_edit || !known.approved_with.is_empty();
    let (locked_key, excuses_key, excuses_no_signature) = match route {
        // What a source serves now is held to the key of today, and may not lose a signature.
        Route::Download | Route::Memory => {
            (known.locked_key, false, is_approved_alike || known.approved_with.contains(&None))
        }
        // Here the lock is what is being judged, so its keys cannot stand in for a pin.
        Route::Lock | Route::History | Route::Enable => {
            (None, evidence.is_users_edit || is_approved_alike, was_approved)
        }
    };
    let mut expected = known.pinned_keys.iter().copied().chain(locked_key);
    let replaced_key = expected.clone().find(|old| key.is_some() && !is_by(old) && !excuses_key);
    if let Some((key, pinned)) = key.zip(replaced_key)
        && !policy.accepted_keys.iter().any(is_by)
    {
        return Err(Refusal::ChangedKey { pinned, key, is_locked: route == Route::Lock });
    }

    let is_unsigned = !evidence.is_wholly_signed();
    let accepts_unsigned = is_unsigned && policy.accepted_unsigned.contains(&known.name);
    if let Some(pinned) = expected.next().filter(|_| is_unsigned)
        && !(accepts_unsigned || excuses_no_signature)
    {
        return Err(Refusal::NoSignature { pinned, shortfall: shortfall() });
    }

    let has_users_word = accepts_unsigned || known.is_allowed_unsigned;
    // A project's rule does not outrank the same project's lock.
    let is_projects_rule = policy.disable_unsigned == DisableUnsigned::ByProject;
    let is_shown_unsigned = known.locked == Locked::EnabledUnsigned;
    let may_be_enabled = !is_unsigned
        || policy.disable_unsigned == DisableUnsigned::Off
        || match route {
            // A new skill, or one that has lost its signature, always waits for `enable`.
            Route::Download => is_shown_unsigned && (has_users_word || is_projects_rule),
            Route::History => has_users_word || is_shown_unsigned && is_projects_rule,
            Route::Lock => has_users_word || is_projects_rule,
            // It is the user's word, unless it would put files that nobody reviewed before agents.
            Route::Enable => has_users_word || is_projects_rule || was_approved || known.is_on_disk,
            Route::Memory => has_users_word,
        };
    let must_be_enabled = match route {
        Route::Download | Route::History => false,
        Route::Lock => known.locked != Locked::NotEnabled,
        Route::Enable | Route::Memory => true,
    };
    if must_be_enabled && !may_be_enabled {
        return Err(Refusal::DisableUnsigned { is_locked: route == Route::Lock });
    }
    let notes = observed.map(|observed| observed.check(&policy.deny));
    let notes = notes.transpose().map_err(Refusal::Deny)?.unwrap_or_default();
    let is_accepted = accepts_unsigned || replaced_key.is_some();
    let (is_key_known, evidence) = (known.pinned_keys.iter().any(is_by), evidence.clone());
    Ok(Verdict {
        route,
        evidence,
        may_be_enabled,
        replaced_key,
        is_accepted,
        was_approved,
        is_key_known,
        notes,
    })
}

impl Verdict {
    pub(crate) fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    pub(crate) fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    pub(crate) fn may_be_enabled(&self) -> bool {
        self.may_be_enabled
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.is_accepted
    }

    pub(crate) fn is_key_known(&self) -> bool {
        self.is_key_known
    }

    pub(super) fn replaced_key(&self) -> Option<SigningKey> {
        self.replaced_key
    }

    /// The key that the publisher is known by from now on. Only a download moves a pin.
    pub(crate) fn key_to_pin(&self) -> Option<Signer> {
        let key = self.evidence.signing_key().filter(|_| self.route == Route::Download)?;
        self.evidence.whole.as_ref().map(|whole| whole.signer.clone()).or(Signer::from_id(key))
    }

    /// Notes in `history` what the user approves by going on with `record`. Passing the rules is
    /// no approval, so a skill that `is_unchanged` and has no review gets none.
    pub(crate) fn remember(&self, history: &mut SkillHistory, record: &Record, is_unchanged: bool) {
        let is_reviewed = matches!(self.route, Route::Download | Route::Lock) && !is_unchanged;
        let is_confirmed = is_reviewed || self.is_accepted;
        if (is_confirmed || self.route == Route::Enable)
            && record.is_enabled()
            && !self.evidence.is_wholly_signed()
        {
            history.unsigned_from.insert(record.publisher());
        }
        // A pinned version inherits the approval of its files, which a clean would else take away.
        let is_inherited = self.route == Route::History && self.was_approved;
        let kind = match () {
            () if !(is_confirmed || is_inherited) => return,
            () if self.evidence.is_own_edit() => ApprovalKind::OwnEdit,
            () => ApprovalKind::Reviewed,
        };
        if let Some(approval) = history.approval_of(record) {
            approval.kind = approval.kind.max(Some(kind));
        }
    }
}
