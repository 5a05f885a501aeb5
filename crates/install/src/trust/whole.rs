//! What a skill's own `skill.oms.sig` proves. It counts only if it verifies, lists every file, and
//! is bound to the skill's name.

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use serde::Serialize;
use skillfetch_format::{Code, Diagnostic, Digest, FilePath, Proof, Result, SkillName, excerpt};
use skillfetch_oms::{Checked, FILE_NAME, Signer, Signers, Unchecked, Verified};

use crate::Record;
use crate::keys::Keys;
use crate::record::{Claim, WholeClaim};

const MAX_NAMED_FILES: usize = 5;

/// Who made a signature over all of a skill's files. Its names are the signer's own words; only the
/// [key](crate::Evidence::signing_key) identifies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WholeSigner {
    /// The subject of the signing certificate, if there is one.
    pub name: Option<String>,
    /// The subject of the root certificate that vouches for it.
    pub root: Option<String>,
    /// The name of the skill that was signed.
    pub signed_as: String,
    #[serde(skip)]
    pub(crate) signer: Signer,
}

/// Why a signature does not make a skill signed. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shortfall {
    /// It is the index's, and the skill has more than SKILL.md as it was published.
    OnlySkillMd,
    /// It was made before the lock's edit.
    Edited,
    /// It does not list these files.
    Files(Vec<FilePath>),
    /// It is that of the skill with this name.
    OtherName(String),
    Unchecked(Unchecked),
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlySkillMd => {
                f.write_str("its signature covers only SKILL.md as it was published")
            }
            Self::Edited => {
                f.write_str("its signature covers only the files as they were published")
            }
            Self::Files(files) => {
                let named: Vec<_> =
                    files.iter().take(MAX_NAMED_FILES).map(FilePath::as_str).collect();
                write!(f, "its signature does not cover {}", named.join(", "))?;
                match files.len() - named.len() {
                    0 => Ok(()),
                    more => write!(f, " and {more} more"),
                }
            }
            Self::OtherName(name) => {
                write!(f, "its signature is for another skill, `{}`", excerpt(name, 70))
            }
            Self::Unchecked(reason) => write!(f, "its signature was not checked: {reason}"),
        }
    }
}

/// A skill's `skill.oms.sig`, examined.
#[derive(Clone, Debug)]
pub(crate) enum WholeSignature {
    Absent,
    Holds(Box<Verified>),
    FallsShort(Shortfall),
}

impl WholeSignature {
    /// A signature that is false, or a file that differs from its list, is an error.
    pub(crate) fn examine(
        bytes: &[u8],
        files: &BTreeMap<FilePath, Digest>,
        signers: Signers<'_>,
        is_own_name: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        Ok(Self::FallsShort(match skillfetch_oms::check(bytes, files, signers)? {
            Checked::Unchecked(reason) => Shortfall::Unchecked(reason),
            Checked::Verified(it) if !is_own_name(&it.skill_name) => {
                Shortfall::OtherName(it.skill_name)
            }
            Checked::Verified(it) if !it.uncovered.is_empty() => Shortfall::Files(it.uncovered),
            Checked::Verified(it) => return Ok(Self::Holds(it)),
        }))
    }

    /// `record` with this for its proof, if it holds.
    pub(crate) fn claimed_by(&self, record: Record) -> Record {
        let Self::Holds(verified) = self else { return record };
        let Verified { signer, carries_signer, skill_name, .. } = &**verified;
        let stored = (signer.needs_storing() && !carries_signer).then(|| signer.clone());
        let whole = Some(Box::new(WholeClaim { signed_as: skill_name.clone(), signer: stored }));
        let claim = Claim { proof: Proof::Signed, key: Some(signer.id()), signature: None, whole };
        Record { claim, ..record }
    }

    pub(super) fn shortfall(&self) -> Option<Shortfall> {
        match self {
            Self::FallsShort(shortfall) => Some(shortfall.clone()),
            Self::Absent | Self::Holds(_) => None,
        }
    }

    pub(crate) fn signer(&self) -> Option<Box<WholeSigner>> {
        let Self::Holds(verified) = self else { return None };
        Some(Box::new(WholeSigner {
            name: verified.certificate_name.clone(),
            root: verified.signer.name().map(str::to_owned),
            signed_as: verified.skill_name.clone(),
            signer: verified.signer.clone(),
        }))
    }

    /// What the review must say of it.
    pub(crate) fn warning(&self, now: SystemTime) -> Option<Diagnostic> {
        let (code, message) = match self {
            Self::Absent => return None,
            Self::FallsShort(shortfall @ Shortfall::Unchecked(reason)) => {
                let advice = match reason {
                    Unchecked::UnknownKey => "; `skillfetch trust add` pins the publisher's key",
                    Unchecked::UnknownIssuer => {
                        "; `skillfetch trust add` pins the publisher's root"
                    }
                    Unchecked::Keyless | Unchecked::Unsupported => "",
                };
                (Code::UncheckedSignature, format!("{shortfall}{advice}"))
            }
            Self::FallsShort(shortfall) => {
                (Code::PartialSignature, format!("{shortfall}, so it counts as unsigned"))
            }
            Self::Holds(verified) => {
                let validity = verified.validity.as_ref().filter(|days| !days.contains(&now))?;
                let (what, time) = if now > *validity.end() {
                    ("expired on", validity.end())
                } else {
                    ("is not valid until", validity.start())
                };
                let day = &humantime::format_rfc3339_seconds(*time).to_string()[..10];
                let message = format!(
                    "its signing certificate {what} {day}; nothing shows when {FILE_NAME} was made"
                );
                (Code::CertificateDate, message)
            }
        };
        Some(Diagnostic::warning(code, message))
    }
}

/// The signer of `record`, if the signature in `bytes` bears its claim out. The user's own pin comes
/// first, since a chain may have more than one authority that vouches for it.
pub(super) fn confirm_claim(
    record: &Record,
    bytes: &[u8],
    pinned: &Keys,
) -> Option<Box<WholeSigner>> {
    let (whole, claimed) = record.claim.whole.as_ref().zip(record.claim.key)?;
    let pin = pinned.covering(&record.publisher());
    let of_claim = whole.signer.clone().or_else(|| Signer::from_id(claimed));
    let known: Vec<Signer> =
        pin.and_then(|pin| pinned.signer(pin)).into_iter().chain(of_claim).collect();
    let signers = Signers { known: &known, declared: &[] };
    let signature =
        WholeSignature::examine(bytes, &record.files, signers, |name| name == whole.signed_as);
    signature.ok()?.signer().filter(|found| [Some(claimed), pin].contains(&Some(found.signer.id())))
}

/// Whether `signed` and `name` are one name, as a folder would have it.
pub(crate) fn is_same_name(signed: &str, name: &str) -> bool {
    signed == name
        || SkillName::slug(signed).is_some_and(|slug| Some(slug) == SkillName::slug(name))
}
