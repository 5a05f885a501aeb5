//! Every combination of route, evidence, knowledge and policy, against the tables under "The trust
//! rules" in docs/security.md. The tables here are those, row by row, as conditions on a [`Case`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use skillfetch_format::{Digest, OriginLists, Proof, SigningKey};

use super::decide::{Route, decide};
use super::evidence::{Evidence, Uncovered};
use super::known::{Known, Locked};
use super::policy::{DisableUnsigned, Policy};
use super::refusal::Refusal;

const ORIGIN: &str = "https://shop.example";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Enabled,
    Disabled,
    BreaksRule(u8),
}

/// The skill's own key, if it is signed, or another one.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Key {
    Own,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lists {
    Empty,
    DenyOther,
    OnlyOwn,
    DenyOwn,
    OnlyOther,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Skill {
    proof: Proof,
    is_linked: bool,
    edit: Option<Uncovered>,
    counts_as_signed: bool,
}

const fn skill(
    proof: Proof,
    is_linked: bool,
    edit: Option<Uncovered>,
    counts_as_signed: bool,
) -> Skill {
    Skill { proof, is_linked, edit, counts_as_signed }
}

const OWN: Option<Uncovered> = Some(Uncovered::OwnEdit);
const FOREIGN: Option<Uncovered> = Some(Uncovered::ForeignEdit);
const SKILLS: [Skill; 14] = [
    skill(Proof::Signed, false, None, true),
    skill(Proof::Signed, false, OWN, true),
    skill(Proof::Signed, true, None, false),
    skill(Proof::Signed, true, OWN, false),
    skill(Proof::Digest, false, None, false),
    skill(Proof::Digest, false, OWN, false),
    skill(Proof::Digest, true, None, false),
    skill(Proof::Digest, true, OWN, false),
    skill(Proof::Undeclared, false, None, false),
    skill(Proof::Undeclared, false, OWN, false),
    skill(Proof::Undeclared, true, None, false),
    skill(Proof::Undeclared, true, OWN, false),
    skill(Proof::Undeclared, false, FOREIGN, false),
    skill(Proof::Undeclared, true, FOREIGN, false),
];

#[derive(Clone, Copy, Debug)]
struct Case {
    route: Route,
    skill: Skill,
    pinned: &'static [Key],
    locked_key: Option<Key>,
    /// With which key, or with none, these files were approved, if they were.
    approved: &'static [Option<Key>],
    was_allowed_unsigned: bool,
    locked: Locked,
    is_in_place: bool,
    lists: Lists,
    /// `require`, and the signer that is demanded.
    require: (Option<Proof>, Option<Key>),
    rule: DisableUnsigned,
    accepts_key: Option<Key>,
    /// Whether `--accept-unsigned` names this skill. It always names another.
    accepts_unsigned: bool,
}

impl Case {
    /// The case of this `number`, unless there are not so many.
    fn numbered(mut number: usize) -> Option<Self> {
        fn digit<T: Copy>(number: &mut usize, values: &[T]) -> T {
            let value = values[*number % values.len()];
            *number /= values.len();
            value
        }
        use Key::{Other, Own};
        let rest = &mut number;
        let case = Self {
            route: digit(
                rest,
                &[Route::Download, Route::Memory, Route::Lock, Route::History, Route::Enable],
            ),
            skill: digit(rest, &SKILLS),
            locked_key: digit(rest, &[None, Some(Own), Some(Other)]),
            pinned: digit(rest, &[&[][..], &[Own], &[Other], &[Own, Other]]),
            approved: digit(rest, &[&[][..], &[None], &[Some(Own)], &[Some(Other)]]),
            was_allowed_unsigned: digit(rest, &[false, true]),
            locked: digit(
                rest,
                &[Locked::NotEnabled, Locked::EnabledSigned, Locked::EnabledUnsigned],
            ),
            is_in_place: digit(rest, &[false, true]),
            lists: digit(
                rest,
                &[Lists::Empty, Lists::DenyOther, Lists::OnlyOwn, Lists::DenyOwn, Lists::OnlyOther],
            ),
            require: digit(
                rest,
                &[
                    (None, None),
                    (Some(Proof::Digest), None),
                    (Some(Proof::Signed), None),
                    (None, Some(Own)),
                    (None, Some(Other)),
                ],
            ),
            rule: digit(
                rest,
                &[DisableUnsigned::Off, DisableUnsigned::ByProject, DisableUnsigned::ByUser],
            ),
            accepts_key: digit(rest, &[None, Some(Own), Some(Other)]),
            accepts_unsigned: digit(rest, &[false, true]),
        };
        (number == 0).then_some(case)
    }

    /// A download is no edit, and the lock's key stands in only for a pin that is not there.
    fn can_happen(&self) -> bool {
        !(self.is_download() && self.skill.edit.is_some())
            && (self.pinned.is_empty() || self.locked_key.is_none())
    }

    fn is_download(&self) -> bool {
        matches!(self.route, Route::Download | Route::Memory)
    }

    /// The rules' table, with the table of routes.
    fn expected(&self) -> Outcome {
        let Skill { proof, is_linked, edit, counts_as_signed } = self.skill;
        let signer = (proof == Proof::Signed).then_some(Key::Own);
        let approved_with = |key| self.approved.contains(&key);
        let approved_in_any_way = !self.approved.is_empty() || edit == OWN;
        let (known, also_passes_3, also_passes_4) = if self.is_download() {
            let known =
                if self.pinned.is_empty() { self.locked_key.as_slice() } else { self.pinned };
            (known, false, approved_with(signer) || approved_with(None))
        } else {
            (self.pinned, approved_with(signer) || edit == OWN, approved_in_any_way)
        };
        let passes = [
            !matches!(self.lists, Lists::DenyOwn | Lists::OnlyOther),
            self.require.0.is_none_or(|least| proof >= least && !is_linked && edit != FOREIGN)
                && self
                    .require
                    .1
                    .is_none_or(|demanded| counts_as_signed && signer == Some(demanded)),
            signer.is_none()
                || !known.contains(&Key::Other)
                || self.accepts_key == signer
                || also_passes_3,
            counts_as_signed || known.is_empty() || self.accepts_unsigned || also_passes_4,
        ];
        match passes.into_iter().zip(1..).find(|(passes, _)| !passes) {
            Some((_, rule)) => Outcome::BreaksRule(rule),
            None if counts_as_signed || self.rule == DisableUnsigned::Off => Outcome::Enabled,
            None => self.expected_of_rule_5(approved_in_any_way),
        }
    }

    /// The table of `disable-unsigned`.
    fn expected_of_rule_5(&self, is_approved: bool) -> Outcome {
        let word = self.accepts_unsigned || self.was_allowed_unsigned;
        let projects = self.rule == DisableUnsigned::ByProject;
        let already = self.locked == Locked::EnabledUnsigned;
        let refused = Outcome::BreaksRule(5);
        let (agents_see_it, otherwise) = match self.route {
            Route::Download => (already && (word || projects), Outcome::Disabled),
            Route::History => (word || projects && already, Outcome::Disabled),
            Route::Lock if self.locked == Locked::NotEnabled => {
                (word || projects, Outcome::Disabled)
            }
            Route::Lock => (word || projects, refused),
            Route::Enable => (word || projects || is_approved || self.is_in_place, refused),
            Route::Memory => (word, refused),
        };
        if agents_see_it { Outcome::Enabled } else { otherwise }
    }
}

fn key(key: Key) -> SigningKey {
    static ROOT: LazyLock<Digest> = LazyLock::new(|| Digest::of("a root certificate"));
    match key {
        Key::Own => SigningKey::root(*ROOT),
        Key::Other => SigningKey::ed25519([1; 32]),
    }
}

/// The values that are too slow to parse for each case.
struct Parts {
    evidence: Vec<Evidence>,
    known: Known,
    policies: BTreeMap<(u8, bool), Policy>,
}

impl Parts {
    fn new() -> Self {
        let set = |origin: &str| BTreeSet::from([origin.parse().unwrap()]);
        let lists = [
            (Lists::Empty, OriginLists::default()),
            (Lists::DenyOther, OriginLists { denied: set("other.example"), only: None }),
            (Lists::OnlyOwn, OriginLists { denied: BTreeSet::new(), only: Some(set(ORIGIN)) }),
            (Lists::DenyOwn, OriginLists { denied: set(ORIGIN), only: Some(set(ORIGIN)) }),
            (
                Lists::OnlyOther,
                OriginLists { denied: BTreeSet::new(), only: Some(set("other.example")) },
            ),
        ];
        let mut policies = BTreeMap::new();
        for (kind, origin_lists) in lists {
            for names in [&["b"][..], &["a", "b"]] {
                let accepted_unsigned = names.iter().map(|name| name.parse().unwrap()).collect();
                let policy = Policy {
                    origin_lists: origin_lists.clone(),
                    accepted_unsigned,
                    ..Policy::default()
                };
                policies.insert((kind as u8, names.contains(&"a")), policy);
            }
        }
        let evidence = SKILLS.map(|one| {
            Evidence::assumed(one.proof, key(Key::Own), one.is_linked, one.edit, ORIGIN)
        });
        let known = Known {
            name: "a".parse().unwrap(),
            pinned_keys: Vec::new(),
            demanded_keys: Vec::new(),
            locked_key: None,
            approved_with: Vec::new(),
            is_allowed_unsigned: false,
            locked: Locked::NotEnabled,
            is_on_disk: false,
        };
        Self { evidence: evidence.into(), known, policies }
    }

    fn actual(&mut self, case: &Case) -> Outcome {
        let known = &mut self.known;
        known.pinned_keys = case.pinned.iter().copied().map(key).collect();
        known.demanded_keys = case.require.1.into_iter().map(key).collect();
        known.locked_key = case.locked_key.map(key);
        known.approved_with = case.approved.iter().map(|with| with.map(key)).collect();
        (known.is_allowed_unsigned, known.locked, known.is_on_disk) =
            (case.was_allowed_unsigned, case.locked, case.is_in_place);
        let policy = self.policies.get_mut(&(case.lists as u8, case.accepts_unsigned)).unwrap();
        (policy.required, policy.disable_unsigned) = (case.require.0, case.rule);
        policy.accepted_keys = case.accepts_key.into_iter().map(key).collect();
        let index = SKILLS.iter().position(|one| *one == case.skill).unwrap();
        match decide(case.route, &self.evidence[index], None, known, policy) {
            Ok(verdict) if verdict.may_be_enabled() => Outcome::Enabled,
            Ok(_) => Outcome::Disabled,
            Err(Refusal::OriginLists(_)) => Outcome::BreaksRule(1),
            Err(Refusal::Require(..) | Refusal::OtherSigner { .. }) => Outcome::BreaksRule(2),
            Err(Refusal::ChangedKey { .. }) => Outcome::BreaksRule(3),
            Err(Refusal::NoSignature { .. }) => Outcome::BreaksRule(4),
            Err(Refusal::DisableUnsigned { .. }) => Outcome::BreaksRule(5),
            Err(Refusal::Deny(_)) => Outcome::BreaksRule(6),
        }
    }
}

#[test]
fn every_combination_has_the_documented_outcome() {
    let (mut parts, mut seen) = (Parts::new(), BTreeMap::<Outcome, usize>::new());
    for case in (0..).map_while(Case::numbered).filter(Case::can_happen) {
        let expected = case.expected();
        assert_eq!(parts.actual(&case), expected, "{case:#?}");
        *seen.entry(expected).or_default() += 1;
    }
    assert_eq!(seen.len(), 7, "an outcome never came up: {seen:?}");
}
