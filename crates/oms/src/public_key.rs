//! The keys that can sign a skill: ECDSA on the three curves of the reference, and Ed25519.

use aws_lc_rs::signature::{self, UnparsedPublicKey};
use skillfetch_format::{Digest, SigningKey};
use x509_parser::oid_registry::{
    OID_EC_P256, OID_KEY_TYPE_EC_PUBLIC_KEY, OID_NIST_EC_P384, OID_NIST_EC_P521, OID_SIG_ED25519,
};
use x509_parser::prelude::{FromDer as _, SubjectPublicKeyInfo};

use crate::pem;

/// What precedes the 32 bytes of an Ed25519 key in its `SubjectPublicKeyInfo` (RFC 8410).
const ED25519_PREFIX: [u8; 12] = [0x30, 0x2a, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 3, 0x21, 0];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PublicKey {
    /// Its `SubjectPublicKeyInfo`.
    pub(crate) der: Vec<u8>,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Ed25519(SigningKey),
    Ecdsa(&'static signature::EcdsaVerificationAlgorithm, Vec<u8>),
}

impl PublicKey {
    pub(crate) fn ed25519(bytes: [u8; 32]) -> Self {
        let der = [&ED25519_PREFIX[..], &bytes].concat();
        Self { der, kind: Kind::Ed25519(SigningKey::ed25519(bytes)) }
    }

    /// Reads a `SubjectPublicKeyInfo`, unless it is of another algorithm.
    pub(crate) fn from_der(der: &[u8]) -> Option<Self> {
        let (_, info) = SubjectPublicKeyInfo::from_der(der).ok()?;
        let point = &*info.subject_public_key.data;
        if info.algorithm.algorithm == OID_SIG_ED25519 {
            return Some(Self::ed25519(point.try_into().ok()?));
        }
        let curve = info.algorithm.parameters.as_ref()?.as_oid().ok()?;
        let algorithm = match () {
            () if info.algorithm.algorithm != OID_KEY_TYPE_EC_PUBLIC_KEY => return None,
            () if curve == OID_EC_P256 => &signature::ECDSA_P256_SHA256_ASN1,
            () if curve == OID_NIST_EC_P384 => &signature::ECDSA_P384_SHA384_ASN1,
            () if curve == OID_NIST_EC_P521 => &signature::ECDSA_P521_SHA512_ASN1,
            () => return None,
        };
        Some(Self { der: info.raw.to_vec(), kind: Kind::Ecdsa(algorithm, point.to_vec()) })
    }

    /// How a signature names the key that it does not carry.
    pub(crate) fn hint(&self) -> Digest {
        Digest::of(pem::public_key(&self.der))
    }

    pub(crate) fn id(&self) -> SigningKey {
        match self.kind {
            Kind::Ed25519(key) => key,
            Kind::Ecdsa(..) => SigningKey::ecdsa(self.hint()),
        }
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        match &self.kind {
            Kind::Ed25519(key) => <[u8; 64]>::try_from(signature)
                .is_ok_and(|signature| key.verifies(message, &signature.into())),
            Kind::Ecdsa(algorithm, point) => {
                UnparsedPublicKey::new(*algorithm, point).verify(message, signature).is_ok()
            }
        }
    }
}
