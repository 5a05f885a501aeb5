//! Signing.

use std::collections::BTreeMap;
use std::fmt;

use aws_lc_rs::encoding::AsDer as _;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair as _};
use skillfetch_format::{
    Digest, Error, ErrorKind, FilePath, Result, Signature, decode_text, with_lf_endings,
};

use crate::public_key::PublicKey;
use crate::signer::Kind;
use crate::wire::{self, Base64};
use crate::{Chain, FILE_NAME, Signer, pem};

/// A private key. It shows in no message.
pub struct SecretKey {
    pair: Pair,
    public: PublicKey,
}

enum Pair {
    Ed25519(Ed25519KeyPair),
    Ecdsa(EcdsaKeyPair),
}

impl SecretKey {
    /// Reads an unencrypted key in PEM: Ed25519 as PKCS#8, or P-256, P-384 or P-521 as PKCS#8 or SEC1.
    pub fn from_pem(bytes: &[u8]) -> Option<Self> {
        let text = decode_text(bytes);
        let (_, der) = pem::blocks(&text).find(|(label, _)| label.ends_with("PRIVATE KEY"))?;
        if let Ok(pair) = Ed25519KeyPair::from_pkcs8_maybe_unchecked(&der) {
            let public = PublicKey::ed25519(pair.public_key().as_ref().try_into().ok()?);
            return Some(Self { pair: Pair::Ed25519(pair), public });
        }
        let curves = [
            &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
            &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
            &signature::ECDSA_P521_SHA512_ASN1_SIGNING,
        ];
        let read = |curve| EcdsaKeyPair::from_private_key_der(curve, &der).ok();
        let pair = curves.into_iter().find_map(read)?;
        let public = PublicKey::from_der(pair.public_key().as_der().ok()?.as_ref())?;
        Some(Self { pair: Pair::Ecdsa(pair), public })
    }

    /// The key that verifies its signatures.
    pub fn public(&self) -> Signer {
        Signer(Kind::Key(self.public.clone()))
    }

    /// The index's signature over SKILL.md alone, which only an Ed25519 key can make.
    pub fn sign_skill_md(&self, skill_md: &[u8]) -> Option<Signature> {
        let Pair::Ed25519(pair) = &self.pair else { return None };
        <[u8; 64]>::try_from(pair.sign(&with_lf_endings(skill_md)).as_ref()).ok().map(Into::into)
    }

    /// The content of [`FILE_NAME`] for the skill `name`. With an ECDSA key it differs each time.
    pub fn sign_skill(
        &self,
        name: &str,
        files: &BTreeMap<FilePath, Digest>,
        chain: Option<&Chain>,
    ) -> Result<Vec<u8>> {
        let payload = to_json(&statement(name, files))?;
        let message = wire::signed_bytes(&payload);
        let signature = match &self.pair {
            Pair::Ed25519(pair) => pair.sign(&message),
            Pair::Ecdsa(pair) => pair
                .sign(&SystemRandom::new(), &message)
                .map_err(|_| Error::new(ErrorKind::Io, "the key cannot sign"))?,
        };
        let signature = wire::EnvelopeSignature {
            sig: Base64(signature.as_ref().to_vec()),
            keyid: Some(String::new()),
        };
        to_json(&wire::Bundle {
            media_type: wire::MEDIA_TYPE.to_owned(),
            verification_material: self.material(chain)?,
            dsse_envelope: Some(wire::Envelope {
                payload: Base64(payload),
                payload_type: wire::PAYLOAD_TYPE.to_owned(),
                signatures: vec![signature],
            }),
        })
    }

    /// Fails unless the signing certificate of `chain` is that of this key.
    pub fn check_chain(&self, chain: &Chain) -> Result<()> {
        self.material(Some(chain)).map(drop)
    }

    /// Whether `signature` names this key, or carries exactly `chain`. That does not verify it.
    pub fn is_named_in(&self, signature: &[u8], chain: Option<&Chain>) -> bool {
        let theirs = serde_json::from_slice::<wire::Bundle>(signature).ok();
        let theirs = theirs.and_then(|bundle| to_json(&bundle.verification_material).ok());
        theirs.is_some() && theirs == self.material(chain).and_then(|ours| to_json(&ours)).ok()
    }

    fn material(&self, chain: Option<&Chain>) -> Result<wire::Material> {
        let mut material = wire::Material::default();
        let Some(chain) = chain else {
            material.public_key =
                Some(wire::KeyHint { hint: Some(self.public.hint().to_string()) });
            return Ok(material);
        };
        if chain.leaf.key.as_ref() != Some(&self.public) {
            return Err(Error::new(
                ErrorKind::Usage,
                "the first certificate is not that of the key",
            )
            .with_hint("put the signing certificate first, and then its issuers"));
        }
        let raw = chain
            .certificates()
            .map(|one| wire::RawCertificate { raw_bytes: Base64(one.der.clone()) });
        material.x509_certificate_chain = Some(wire::Certificates { certificates: raw.collect() });
        Ok(material)
    }
}

fn statement(name: &str, files: &BTreeMap<FilePath, Digest>) -> wire::Statement {
    let mut files: Vec<_> = files.iter().filter(|(path, _)| path.as_str() != FILE_NAME).collect();
    // The reference sorts paths part by part, and derives the subject's digest in that order.
    files.sort_by(|(first, _), (second, _)| {
        first.as_str().split('/').cmp(second.as_str().split('/'))
    });
    let sha256 = wire::digest_of_all(files.iter().map(|(_, digest)| *digest));
    let resource = |(path, digest): (&FilePath, &Digest)| wire::Resource {
        name: path.to_string(),
        algorithm: wire::SHA256.to_owned(),
        digest: digest.to_string(),
    };
    wire::Statement {
        kind: wire::STATEMENT_TYPE.to_owned(),
        subject: [wire::Subject { name: name.to_owned(), digest: wire::SubjectDigest { sha256 } }],
        predicate_type: wire::PREDICATE_TYPE.to_owned(),
        predicate: wire::Predicate {
            serialization: wire::Serialization {
                method: wire::BY_FILES.to_owned(),
                hash_type: wire::SHA256.to_owned(),
                allow_symlinks: false,
            },
            resources: files.into_iter().map(resource).collect(),
        },
    }
}

/// On one line with no line break, so that git has no ending to convert.
fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|cause| Error::new(ErrorKind::Io, cause.to_string()))
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey(of {})", self.public.id())
    }
}
