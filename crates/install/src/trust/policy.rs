//! The user's configuration and flags, as far as they concern trust.

use std::collections::BTreeSet;

use skillfetch_format::{
    Error, ErrorKind, Origin, OriginLists, Proof, Publisher, Result, SigningKey, SkillName,
};
use skillfetch_oms::Signer;

use super::deny::DenyRules;
use super::evidence::Uncovered;
use crate::Record;
use crate::keys::Keys;

/// The rules that the user has set, and the exceptions that they make in one command.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// `deny-origins` and `only-origins`.
    pub origin_lists: OriginLists,
    /// The least proof that `require` asks for.
    pub required: Option<Proof>,
    /// The signers that `[signers]` demands.
    pub demands: Demands,
    /// Who sets `disable-unsigned`.
    pub disable_unsigned: DisableUnsigned,
    /// What is refused in a skill's content, and what of that is accepted.
    pub deny: DenyRules,
    /// The keys that may replace a known one.
    pub accepted_keys: Vec<SigningKey>,
    /// The skills that may come unsigned, by the names of their folders.
    pub accepted_unsigned: BTreeSet<SkillName>,
}

/// The signers that configuration files demand of publishers. In one file the most specific entry
/// counts, and every file's must hold.
#[derive(Clone, Debug, Default)]
pub struct Demands(Vec<Keys>);

impl Demands {
    /// Adds one file's entries. A key that is given only by its hash has no signer.
    pub fn add_file(&mut self, entries: Vec<(Publisher, SigningKey, Option<Signer>)>) {
        let mut keys = Keys::default();
        for (publisher, key, signer) in entries {
            keys.insert(publisher, key);
            if let Some(signer) = signer {
                keys.add_signer(&signer);
            }
        }
        self.0.push(keys);
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Keys> {
        self.0.iter()
    }
}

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

impl Policy {
    /// Refuses a skill that would break `require` even if all that is claimed for it were true.
    /// That saves requests, and admits nothing: the decision still follows.
    pub fn screen(&self, claimed: Proof, has_linked_files: bool) -> Result<()> {
        let uncovered = if has_linked_files { Uncovered::Linked } else { Uncovered::Nothing };
        self.check_required(claimed, uncovered)
    }

    /// The same for what a lock claims, whose origins may be ruled out too.
    pub fn screen_locked(&self, record: &Record) -> Result<()> {
        self.check_origins(&record.urls().map(Origin::of).collect())?;
        self.screen(record.proof(), record.has_uncovered_links())
    }

    pub(super) fn check_origins(&self, origins: &BTreeSet<Origin>) -> Result<()> {
        let check = |origin| self.origin_lists.check(origin, format_args!("its address {origin}"));
        origins.iter().try_for_each(check)
    }

    pub(super) fn check_required(&self, proof: Proof, uncovered: Uncovered) -> Result<()> {
        let Some(required) = self.required else { return Ok(()) };
        let fault = match uncovered {
            Uncovered::ForeignEdit => "it is an edit that no proof covers".to_owned(),
            _ if proof < required => format!("its proof is `{proof}`"),
            Uncovered::Linked => "it has files that its proof does not cover".to_owned(),
            Uncovered::Nothing | Uncovered::OwnEdit => return Ok(()),
        };
        let what = if required == Proof::Signed { "signature" } else { "digest" };
        Err(Error::new(ErrorKind::ProofRequired, format!("a {what} is required, but {fault}"))
            .with_hint(
                "the requirement comes from --require, or from `require` in the configuration",
            ))
    }
}
