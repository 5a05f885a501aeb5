//! The rule that a skill breaks, and how the user is told.

use skillfetch_format::{Error, ErrorKind, NextStep, Publisher, SigningKey, SkillName};

/// One variant for each rule. `is_locked` says that the fault is in the lock, not at the source.
#[derive(Debug)]
pub(crate) enum Refusal {
    OriginLists(Error),
    Require(Error),
    ChangedKey { pinned: SigningKey, key: SigningKey, is_locked: bool },
    NoSignature { pinned: SigningKey, is_partly_signed: bool },
    DisableUnsigned { is_locked: bool },
}

impl Refusal {
    /// The error for the skill `name`, which is the user's if it is `global`.
    pub(crate) fn explain(self, name: &SkillName, publisher: &Publisher, global: bool) -> Error {
        let name = || name.clone();
        let unsigned = NextStep::AcceptUnsigned { name: name() };
        let key_changed = |message: &str, pinned: SigningKey| {
            Error::new(ErrorKind::KeyChanged, message).with_detail(format!("pinned {pinned}"))
        };
        match self {
            Self::OriginLists(error) | Self::Require(error) => error,
            // Either key may be the newer one.
            Self::ChangedKey { pinned, key, is_locked: true } => {
                let steps =
                    [NextStep::Update { name: name(), global }, NextStep::AcceptKey { key }];
                key_changed("the lock has it signed with another key than you pinned", pinned)
                    .with_detail(format!("locked {key}"))
                    .suggest(steps, |[update, accept]| format!("`{update}` takes what the site signs now; to sync it as it is, pass {accept}"))
            }
            Self::ChangedKey { pinned, key, .. } => {
                key_changed(&format!("{publisher} signs with another key than before"), pinned)
                    .with_detail(format!("now    {key}"))
                    .suggest([NextStep::AcceptKey { key }], |[accept]| {
                        format!("if the publisher confirms the new key, pass {accept}")
                    })
            }
            Self::NoSignature { pinned, is_partly_signed: true } => key_changed(
                "its signature covers only SKILL.md as published, and not all its files",
                pinned,
            )
            .suggest([unsigned], |[accept]| format!("to take those unsigned, pass {accept}")),
            Self::NoSignature { pinned, .. } => key_changed(
                &format!("it has no signature, though {publisher} has signed its skills before"),
                pinned,
            )
            .suggest([unsigned], |[accept]| {
                format!("if the publisher confirms that, pass {accept}")
            }),
            Self::DisableUnsigned { is_locked: true } => Error::new(
                ErrorKind::ProofRequired,
                "the lock enables it unsigned, against your `disable-unsigned`",
            )
            .suggest(
                [unsigned, NextStep::Disable { name: name(), global }],
                |[accept, disable]| format!("pass {accept}, or run `{disable}` first"),
            ),
            Self::DisableUnsigned { .. } => Error::new(
                ErrorKind::ProofRequired,
                "agents would see it unsigned, against `disable-unsigned`",
            )
            .suggest([unsigned], |[accept]| format!("if you trust its files, pass {accept}")),
        }
    }
}
