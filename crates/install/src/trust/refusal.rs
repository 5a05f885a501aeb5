//! The rule that a skill breaks, and how the user is told.

use skillfetch_format::{Error, ErrorKind, NextStep, Publisher, SigningKey, SkillName};

use super::observed::Denial;
use super::whole::Shortfall;

/// One variant for each rule. `is_locked` says that the fault is in the lock, not at the source.
#[derive(Debug)]
pub(crate) enum Refusal {
    OriginLists(Error),
    Require(Error, Option<Shortfall>),
    OtherSigner { demanded: SigningKey, key: Option<SigningKey>, shortfall: Option<Shortfall> },
    ChangedKey { pinned: SigningKey, key: SigningKey, is_locked: bool },
    NoSignature { pinned: SigningKey, shortfall: Option<Shortfall> },
    DisableUnsigned { is_locked: bool },
    Deny(Denial),
}

impl Refusal {
    /// The key that the skill was held to, if that is what refused it.
    pub(crate) fn known_key(&self) -> Option<SigningKey> {
        match self {
            Self::ChangedKey { pinned, .. } | Self::NoSignature { pinned, .. } => Some(*pinned),
            _ => None,
        }
    }

    /// The error for the skill `name`, which is the user's if it is `global`.
    pub(crate) fn explain(self, name: SkillName, publisher: &Publisher, global: bool) -> Error {
        let unsigned = NextStep::AcceptUnsigned { name: name.clone() };
        let against_key = |message: &str, pinned: SigningKey| {
            Error::new(ErrorKind::KeyChanged, message).with_detail(format!("pinned {pinned}"))
        };
        let against_rule = |message: &str| Error::new(ErrorKind::ProofRequired, message);
        let confirmed =
            |[step]: &[NextStep; 1]| format!("if the publisher confirms that, pass {step}");
        let trusted = |[step]: &[NextStep; 1]| format!("to take its files unsigned, pass {step}");
        match self {
            Self::OriginLists(error) | Self::Require(error, None) => error,
            Self::Deny(denial) => denial.explain(),
            Self::Require(error, Some(shortfall)) => against_rule(&format!("{error}; {shortfall}"))
                .with_hint(error.hint().unwrap_or_default()),
            Self::OtherSigner { demanded, key, shortfall } => {
                let fault =
                    if key.is_some() { "has another signer" } else { "is not signed whole" };
                let error =
                    against_rule(&format!("a signer is demanded for {publisher}, but it {fault}"));
                let found =
                    key.map(|key| format!("signed   {key}")).or(shortfall.map(|it| it.to_string()));
                (found
                    .iter()
                    .fold(error.with_detail(format!("demanded {demanded}")), Error::with_detail))
                .with_hint("the demand comes from [signers] in the configuration")
            }
            // Either key may be the newer one.
            Self::ChangedKey { pinned, key, is_locked: true } => {
                let steps = [NextStep::Update { name, global }, NextStep::AcceptKey { key }];
                against_key("the lock has it signed with another key than you pinned", pinned)
                    .with_detail(format!("locked {key}"))
                    .suggest(steps, |[update, accept]| {
                        format!(
                            "`{update}` takes what the site signs now; {accept} keeps the lock's"
                        )
                    })
            }
            Self::ChangedKey { pinned, key, .. } => {
                against_key(&format!("{publisher} signs with another key than before"), pinned)
                    .with_detail(format!("now    {key}"))
                    .suggest([NextStep::AcceptKey { key }], confirmed)
            }
            Self::NoSignature { pinned, shortfall: Some(shortfall) } => {
                against_key(&shortfall.to_string(), pinned).suggest([unsigned], trusted)
            }
            Self::NoSignature { pinned, .. } => {
                let message =
                    format!("it has no signature, though {publisher} has signed its skills before");
                against_key(&message, pinned).suggest([unsigned], confirmed)
            }
            Self::DisableUnsigned { is_locked: true } => {
                let steps = [unsigned, NextStep::Disable { name, global }];
                against_rule("the lock enables it unsigned, against your `disable-unsigned`")
                    .suggest(steps, |[accept, disable]| {
                        format!("pass {accept}, or run `{disable}` first")
                    })
            }
            Self::DisableUnsigned { .. } => {
                against_rule("agents would see it unsigned, against `disable-unsigned`")
                    .suggest([unsigned], trusted)
            }
        }
    }
}
