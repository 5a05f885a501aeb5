//! What a signature proves of a skill's files.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use skillfetch_format::{
    Digest, Error, ErrorKind, FilePath, Result, SigningKey, decode_text, excerpt, is_cache,
    is_litter,
};

use crate::certificate::{Chain, ChainFault};
use crate::public_key::PublicKey;
use crate::signer::Kind;
use crate::wire::{self, Bundle, Envelope, Material, Statement, StatementKind};
use crate::{FILE_NAME, MAX_BYTES, Signer};

const MAX_NAMED_FILES: usize = 20;

/// The signers that a signature may be checked against, beside a root that it carries itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signers<'a> {
    /// Those that the user has pinned. The first that fits is the signer.
    pub known: &'a [Signer],
    /// Those that a source, a lock or a project names. One of these is the signer only where the
    /// signature has no root of its own, so that none of them decides what gets pinned.
    pub declared: &'a [Signer],
}

/// A signature that was not found false.
#[derive(Clone, Debug)]
pub enum Checked {
    /// It verifies, and every file that it lists is as it says.
    Verified(Box<Verified>),
    /// It proves nothing.
    Unchecked(Unchecked),
}

/// What a signature that verifies says.
#[derive(Clone, Debug)]
pub struct Verified {
    /// The key or the root that it was checked against.
    pub signer: Signer,
    /// Everyone at hand who stands behind it: the signer, the signing key, and each authority above that.
    pub vouchers: Vec<SigningKey>,
    /// Whether the signature carries that signer itself.
    pub carries_signer: bool,
    /// The subject of the signing certificate, if there is one. Its issuer chose that text.
    pub certificate_name: Option<String>,
    /// When that certificate is valid. Nothing shows when the signature was made.
    pub validity: Option<RangeInclusive<SystemTime>>,
    /// The name of the skill that was signed, which may be any text.
    pub skill_name: String,
    /// The files that it does not list.
    pub uncovered: Vec<FilePath>,
}

/// Why a signature cannot be checked. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unchecked {
    /// It needs Sigstore's public services.
    Keyless,
    /// It names a key that is not known.
    UnknownKey,
    /// Its certificate's issuer is neither in it nor known.
    UnknownIssuer,
    /// It is of another version or algorithm.
    Unsupported,
    /// Its certificates may be sound, but have this feature.
    UnsupportedChain(&'static str),
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keyless => "it is keyless, and only Sigstore's services could check it",
            Self::UnknownKey => "it names a key that is not known",
            Self::UnknownIssuer => "the issuer of its certificate is not known",
            Self::Unsupported => "it has a version or an algorithm that is not supported",
            Self::UnsupportedChain(what) => what,
        })
    }
}

/// Checks `signature` against the hashes of a skill's `files`. It is an error if it cannot be read,
/// if it is false, or if a file that it lists differs or is missing.
pub fn check(
    signature: &[u8],
    files: &BTreeMap<FilePath, Digest>,
    signers: Signers<'_>,
) -> Result<Checked> {
    if signature.len() > MAX_BYTES {
        return Err(bad(format_args!("is larger than {} MiB", MAX_BYTES >> 20)));
    }
    let unsupported = Ok(Checked::Unchecked(Unchecked::Unsupported));
    let bundle: Bundle = parse(signature)?;
    let envelope =
        bundle.dsse_envelope.filter(|envelope| envelope.payload_type == wire::PAYLOAD_TYPE);
    let Some(envelope) = envelope else { return unsupported };
    if parse::<StatementKind>(&envelope.payload.0)?.predicate_type != wire::PREDICATE_TYPE {
        return unsupported;
    }
    let statement: Statement = parse(&envelope.payload.0)?;
    let method = &statement.predicate.serialization;
    if (&*method.method, &*method.hash_type) != (wire::BY_FILES, wire::SHA256) {
        return unsupported;
    }
    // Whoever signed it, a file that differs from the list was changed afterwards.
    let uncovered = compare(&statement, files)?;
    let (signer, chain) = match find_signer(bundle.verification_material, &envelope, signers)? {
        Ok(_) if bundle.media_type != wire::MEDIA_TYPE => return unsupported,
        Ok(found) => found,
        Err(reason) => return Ok(Checked::Unchecked(reason)),
    };
    let carries_signer =
        matches!((&signer.0, &chain), (Kind::Root(root), Some(chain)) if chain.top() == Some(root));
    let mut vouchers = vec![signer.id()];
    if let Some(chain) = &chain {
        let own = chain.certificates().map(|one| Signer(Kind::Root(Box::new(one.clone()))));
        for other in own.chain(signers.known.iter().chain(signers.declared).cloned()) {
            if !vouchers.contains(&other.id()) && vouches(&other, chain) {
                vouchers.push(other.id());
            }
        }
        vouchers.extend(chain.leaf.key.as_ref().map(PublicKey::id));
    }
    let ([subject], leaf) = (statement.subject, chain.map(|chain| chain.leaf));
    Ok(Checked::Verified(Box::new(Verified {
        signer,
        vouchers,
        carries_signer,
        validity: leaf.as_ref().map(|leaf| leaf.not_before..=leaf.not_after),
        certificate_name: leaf.map(|leaf| leaf.name),
        skill_name: subject.name,
        uncovered,
    })))
}

fn bad(fault: impl fmt::Display) -> Error {
    Error::new(ErrorKind::BadSignature, format!("{FILE_NAME} {fault}"))
        .with_hint("tell its publisher; if the skill is yours, sign it again or delete that file")
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_str(&decode_text(json))
        .map_err(|cause| bad(format_args!("cannot be read: {}", excerpt(&cause.to_string(), 200))))
}

/// The `files` that `statement` does not list.
fn compare(statement: &Statement, files: &BTreeMap<FilePath, Digest>) -> Result<Vec<FilePath>> {
    let resources = &statement.predicate.resources;
    let digests = resources
        .iter()
        .map(|one| one.digest.parse::<Digest>().ok().filter(|_| one.algorithm == wire::SHA256));
    let digests = digests.collect::<Option<Vec<_>>>();
    let digests = digests
        .filter(|all| wire::digest_of_all(all.iter()) == statement.subject[0].digest.sha256)
        .ok_or_else(|| bad("has a list of files that does not add up to its digest"))?;

    let found: BTreeMap<&str, &Digest> =
        files.iter().map(|(path, one)| (path.as_str(), one)).collect();
    let mut unlisted = found.clone();
    let mut faults = Vec::new();
    for (resource, signed) in resources.iter().zip(&digests) {
        let name = &*resource.name;
        unlisted.remove(name);
        match found.get(name) {
            Some(found) if *found == signed => {}
            Some(_) => faults.push(format!("{name} differs")),
            // No source hands these over, though a signer may have listed them.
            None if name.split('/').any(|part| is_cache(part) || is_litter(part)) => {}
            None => faults.push(format!("{} is missing", excerpt(name, 200))),
        }
    }
    if let Some((first, others)) = faults.split_first() {
        let error = bad(format_args!("was made over other files: {first}"));
        return Err(others.iter().take(MAX_NAMED_FILES).fold(error, Error::with_detail));
    }
    unlisted.remove(FILE_NAME);
    Ok(files.keys().filter(|path| unlisted.contains_key(path.as_str())).cloned().collect())
}

/// Who made the signature in `envelope`, with the certificates that say so.
fn find_signer(
    material: Material,
    envelope: &Envelope,
    signers: Signers<'_>,
) -> Result<Result<(Signer, Option<Chain>), Unchecked>> {
    let [signature] = &envelope.signatures[..] else { return Ok(Err(Unchecked::Unsupported)) };
    let message = wire::signed_bytes(&envelope.payload.0);
    let verifies = |key: &PublicKey| key.verifies(&message, &signature.sig.0);
    match (material.public_key, material.x509_certificate_chain) {
        _ if !material.tlog_entries.is_empty() => Ok(Err(Unchecked::Keyless)),
        (None, None) => Ok(Err(Unchecked::Keyless)),
        (Some(_), Some(_)) => Err(bad("has both a key and certificates")),
        (Some(named), None) => {
            let hint = named.hint.and_then(|hint| hint.parse::<Digest>().ok());
            for signer in signers.known.iter().chain(signers.declared) {
                match &signer.0 {
                    Kind::Key(key) if hint.is_some_and(|hint| hint != key.hint()) => {}
                    Kind::Key(key) if verifies(key) => return Ok(Ok((signer.clone(), None))),
                    Kind::Key(_) if hint.is_some() => return Err(bad("does not verify")),
                    _ => {}
                }
            }
            Ok(Err(Unchecked::UnknownKey))
        }
        (None, Some(raw)) => {
            let raw: Vec<_> = raw.certificates.into_iter().map(|one| one.raw_bytes.0).collect();
            let chain =
                Chain::from_der(&raw).map_err(|fault| bad(format_args!("is invalid: {fault}")))?;
            let Some(key) = &chain.leaf.key else { return Ok(Err(Unchecked::Unsupported)) };
            if !verifies(key) {
                return Err(bad("does not verify"));
            }
            let found = match vouching_signer(&chain, signers.known)? {
                Err(Unchecked::UnknownIssuer) => vouching_signer(&chain, signers.declared)?,
                found => found,
            };
            Ok(found.map(|signer| (signer, Some(chain))))
        }
    }
}

/// The first of `known` that stands behind the signing certificate, or else the chain's own root.
pub(crate) fn vouching_signer(
    chain: &Chain,
    known: &[Signer],
) -> Result<Result<Signer, Unchecked>> {
    if !chain.leaf.may_sign {
        return Err(bad("has a certificate that is not for signing").with_detail(
            "it has neither the key usage digitalSignature nor the purpose codeSigning",
        ));
    }
    if let Some(signer) = known.iter().find(|signer| vouches(signer, chain)) {
        return Ok(Ok(signer.clone()));
    }
    let Some(top) = chain.top() else { return Ok(Err(Unchecked::UnknownIssuer)) };
    match chain.leads_to(top) {
        Ok(()) => Ok(Ok(Signer(Kind::Root(Box::new(top.clone()))))),
        Err(ChainFault::Unsupported(what)) => Ok(Err(Unchecked::UnsupportedChain(what))),
        Err(ChainFault::Broken(fault)) => Err(bad(format_args!("has a broken chain: {fault}"))),
    }
}

fn vouches(signer: &Signer, chain: &Chain) -> bool {
    match &signer.0 {
        Kind::Key(key) => chain.leaf.key.as_ref() == Some(key),
        Kind::Root(root) => chain.leads_to(root).is_ok(),
    }
}
