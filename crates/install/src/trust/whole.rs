//! What a skill's own `skill.oms.sig` proves. It counts only if it verifies, lists every file, and
//! is bound to the skill's name.

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use serde::Serialize;
use skillfetch_format::{
    Code, Diagnostic, Digest, FilePath, Proof, Result, SigningKey, SkillName, excerpt,
};
use skillfetch_oms::{Checked, FILE_NAME, Signer, Signers, Unchecked, Verified};

use crate::record::{Claim, WholeClaim};
use crate::{Difference, Record};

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
    /// A chain has several levels, and a pin, a lock and a demand may each name another.
    #[serde(skip)]
    pub(super) vouchers: Vec<SigningKey>,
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
    /// It does not even come from the pinned signer, but from this one.
    OtherSigner(SigningKey),
    /// The folders came with the project, and differ from what was signed.
    Changed(Vec<Difference>),
    /// The lock does not claim it, so it was not looked at.
    Unclaimed,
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
            Self::Files(files) => write!(f, "its signature does not cover {}", some_of(files)),
            Self::Changed(changes) => {
                write!(f, "its signature does not hold for its folder: {}", some_of(changes))
            }
            Self::OtherSigner(key) => write!(f, "its signature is by another signer, {key}"),
            Self::Unclaimed => f.write_str(
                "it was locked without its signature; `skillfetch update` checks that anew",
            ),
            Self::OtherName(name) => {
                write!(f, "its signature is for another skill, `{}`", excerpt(name, 70))
            }
            Self::Unchecked(reason) => {
                let advice = match reason {
                    Unchecked::UnknownKey => "; `skillfetch trust add` pins the publisher's key",
                    Unchecked::UnknownIssuer => {
                        "; `skillfetch trust add` pins the publisher's root"
                    }
                    _ => "",
                };
                write!(f, "its signature was not checked: {reason}{advice}")
            }
        }
    }
}

fn some_of(items: &[impl fmt::Display]) -> String {
    let named: Vec<_> = items.iter().take(MAX_NAMED_FILES).map(ToString::to_string).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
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
            Checked::Verified(it) if is_own_name(&it.skill_name) && it.uncovered.is_empty() => {
                return Ok(Self::Holds(it));
            }
            // To name only a stray file would suggest that the pinned signer has signed the rest.
            Checked::Verified(it)
                if !signers.known.is_empty() && !signers.known.contains(&it.signer) =>
            {
                Shortfall::OtherSigner(it.signer.id())
            }
            Checked::Verified(it) if is_own_name(&it.skill_name) => Shortfall::Files(it.uncovered),
            Checked::Verified(it) => Shortfall::OtherName(it.skill_name),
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
            vouchers: verified.vouchers.clone(),
        }))
    }

    /// What the review must say of it.
    pub(crate) fn warning(&self, now: SystemTime) -> Option<Diagnostic> {
        let (code, message) = match self {
            Self::Absent => return None,
            Self::FallsShort(shortfall @ Shortfall::Unchecked(_)) => {
                (Code::UncheckedSignature, shortfall.to_string())
            }
            Self::FallsShort(shortfall) => {
                (Code::PartialSignature, format!("{shortfall}, so it counts as unsigned"))
            }
            Self::Holds(verified) => {
                let fault = skillfetch_oms::date_fault(verified.validity.as_ref()?, now)?;
                let message = format!(
                    "its signing certificate {fault}; nothing shows when {FILE_NAME} was made"
                );
                (Code::CertificateDate, message)
            }
        };
        Some(Diagnostic::warning(code, message))
    }
}

/// The signer of `record`, if the signature in `bytes` bears its claim out; else what is wrong.
pub(super) fn confirm_claim(
    record: &Record,
    (bytes, claim): (&[u8], &WholeClaim),
    signers: Signers<'_>,
) -> Result<Box<WholeSigner>, String> {
    let of_claim = claim.signer.clone().or_else(|| Signer::from_id(record.claim.key?));
    let declared: Vec<Signer> =
        of_claim.into_iter().chain(signers.declared.iter().cloned()).collect();
    let signers = Signers { declared: &declared, ..signers };
    let signature =
        WholeSignature::examine(bytes, &record.files, signers, |name| name == claim.signed_as)
            .map_err(|error| error.to_string())?;
    let is_claimed =
        |found: &WholeSigner| record.claim.key.is_some_and(|key| found.vouchers.contains(&key));
    signature.signer().filter(|found| is_claimed(found)).ok_or_else(|| {
        signature
            .shortfall()
            .map_or("it has another signer than the lock says".to_owned(), |it| it.to_string())
    })
}

/// Whether `signed` and `name` are one name, as a folder would have it.
pub(crate) fn is_same_name(signed: &str, name: &str) -> bool {
    signed == name
        || SkillName::slug(signed).is_some_and(|slug| Some(slug) == SkillName::slug(name))
}
