//! `skill.oms.sig`, and the files that name a signer. A changed byte breaks a signature, so the input
//! is also tried as a statement and as a certificate, in a bundle that is signed here.

#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde_json::{Value, json};
use skillfetch_format::{Digest, FilePath, decode_text};
use skillfetch_fuzz::check_error;
use skillfetch_oms::{Chain, Checked, Signer, Signers, Verified, check};

type Files = BTreeMap<FilePath, Digest>;

/// What every seed signs: the skill `orders`, with the first two of `FILES`.
const STATEMENT: &[u8] = include_bytes!("../seeds/signature/statement");
/// The certificate that the known root gave to `OWN_KEY`.
const LEAF: &[u8] = include_bytes!("../seeds/signature/leaf.der");
/// The end of the year 9999, past which a review cannot print a date.
const LAST_SECOND: Duration = Duration::from_secs(253_402_300_799);

static OWN_KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_bytes(&[7; 32]));
/// A root and a key whose private halves are gone.
static KNOWN: LazyLock<[Signer; 2]> = LazyLock::new(|| {
    let root = include_bytes!("../seeds/signature/root.pem");
    let key = include_bytes!("../seeds/signature/key.pem");
    [&root[..], key].map(|file| Signer::from_file(file).unwrap())
});
static FILES: LazyLock<Files> = LazyLock::new(|| {
    let files = [("SKILL.md", "main"), ("scripts/run.py", "script"), ("added.md", "added")];
    files.map(|(path, content)| (path.parse().unwrap(), Digest::of(content))).into()
});

fn signed_with_own_key(statement: &[u8], chain: &[&[u8]]) -> Vec<u8> {
    let kind = "application/vnd.in-toto+json";
    let head = format!("DSSEv1 {} {kind} {} ", kind.len(), statement.len());
    let signature = OWN_KEY.sign(&[head.as_bytes(), statement].concat()).to_bytes();
    let chain: Value = chain.iter().map(|der| json!({"rawBytes": STANDARD.encode(der)})).collect();
    let bundle = json!({
        "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
        "verificationMaterial": {"x509CertificateChain": {"certificates": chain}},
        "dsseEnvelope": {
            "payload": STANDARD.encode(statement),
            "payloadType": kind,
            "signatures": [{"sig": STANDARD.encode(signature)}],
        },
    });
    bundle.to_string().into()
}

fn verify(signature: &[u8], files: &Files, known: &[Signer]) -> Option<Verified> {
    match check(signature, files, Signers { known, declared: &[] }).inspect_err(check_error) {
        Ok(Checked::Verified(verified)) => Some(*verified),
        _ => None,
    }
}

/// Asserts what holds for any signature that verifies.
fn check_signature(signature: &[u8]) -> Option<Verified> {
    let verified = verify(signature, &FILES, &*KNOWN)?;
    check_signer(&verified.signer);
    for date in verified.validity.iter().flat_map(|days| [days.start(), days.end()]) {
        assert!(date.duration_since(SystemTime::UNIX_EPOCH).unwrap() <= LAST_SECOND, "{date:?}");
    }
    // A signer that is not known comes from the signature, and verifies it again once it is pinned.
    assert!(KNOWN.contains(&verified.signer) || verified.carries_signer);
    let again = verify(signature, &FILES, std::slice::from_ref(&verified.signer));
    assert_eq!(again.unwrap().signer, verified.signer);

    // A file is either said to be uncovered, or can be neither changed nor removed.
    for path in FILES.keys() {
        let (mut changed, mut removed) = (FILES.clone(), FILES.clone());
        changed.insert(path.clone(), Digest::of("other"));
        removed.remove(path);
        for files in [changed, removed] {
            let still_verifies = verify(signature, &files, &*KNOWN).is_some();
            assert_eq!(still_verifies, verified.uncovered.contains(path), "{path}");
        }
    }
    Some(verified)
}

/// Asserts that `signer` is the same after it has been stored.
fn check_signer(signer: &Signer) {
    let stored: Signer = signer.to_string().parse().unwrap();
    assert_eq!((&stored, stored.id()), (signer, signer.id()));
    assert_eq!(signer.id().to_string().parse().ok(), Some(signer.id()));
    assert_eq!(Signer::from_id(signer.id()).is_none(), signer.needs_storing());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Signer::from_file(bytes).inspect_err(check_error).iter().for_each(check_signer);
    if let Ok(chain) = Chain::from_pem(bytes).inspect_err(check_error) {
        let with_crlf = decode_text(bytes).replace('\n', "\r\n");
        assert_eq!(Chain::from_pem(with_crlf.as_bytes()).ok(), Some(chain));
    }

    // No input makes a known signer say more than it did.
    if let Some(verified) = check_signature(bytes).filter(|it| KNOWN.contains(&it.signer)) {
        assert_eq!(verified.skill_name, "orders");
        assert_eq!(verified.uncovered, ["added.md".parse().unwrap()]);
    }

    if bytes.starts_with(b"{") {
        check_signature(&signed_with_own_key(bytes, &[LEAF]));
    } else {
        // The known root vouches for no other certificate of this key, whatever stands beside it.
        let as_leaf = check_signature(&signed_with_own_key(STATEMENT, &[bytes]));
        assert!(as_leaf.is_none_or(|it| it.signer != KNOWN[0]) || bytes == LEAF);
        let as_issuer = check_signature(&signed_with_own_key(STATEMENT, &[LEAF, bytes]));
        assert!(as_issuer.is_none_or(|it| it.signer == KNOWN[0]));
    }
});
