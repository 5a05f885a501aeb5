//! The shape of the file: a Sigstore bundle, whose DSSE envelope signs an in-toto statement.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillfetch_format::Digest;

pub(crate) const MEDIA_TYPE: &str = "application/vnd.dev.sigstore.bundle.v0.3+json";
pub(crate) const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub(crate) const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
pub(crate) const PREDICATE_TYPE: &str = "https://model_signing/signature/v1.0";
pub(crate) const SHA256: &str = "sha256";
pub(crate) const BY_FILES: &str = "files";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Bundle {
    pub(crate) media_type: String,
    pub(crate) verification_material: Material,
    pub(crate) dsse_envelope: Option<Envelope>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Material {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) public_key: Option<KeyHint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) x509_certificate_chain: Option<Certificates>,
    pub(crate) tlog_entries: Vec<Unread>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct KeyHint {
    pub(crate) hint: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Certificates {
    pub(crate) certificates: Vec<RawCertificate>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawCertificate {
    pub(crate) raw_bytes: Base64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope {
    pub(crate) payload: Base64,
    pub(crate) payload_type: String,
    pub(crate) signatures: Vec<EnvelopeSignature>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EnvelopeSignature {
    pub(crate) sig: Base64,
    #[serde(default)]
    pub(crate) keyid: Option<String>,
}

/// The bytes that are signed: DSSE's pre-authentication encoding of `payload`.
pub(crate) fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [head.as_bytes(), payload].concat()
}

/// Read first, since a statement of another kind has another shape.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StatementKind {
    pub(crate) predicate_type: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    #[serde(rename = "_type")]
    pub(crate) kind: String,
    pub(crate) subject: [Subject; 1],
    pub(crate) predicate_type: String,
    pub(crate) predicate: Predicate,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) digest: SubjectDigest,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SubjectDigest {
    pub(crate) sha256: Digest,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Predicate {
    pub(crate) serialization: Serialization,
    pub(crate) resources: Vec<Resource>,
}

/// Its `ignore_paths` is not read: whatever is not among the resources is not covered.
#[derive(Serialize, Deserialize)]
pub(crate) struct Serialization {
    pub(crate) method: String,
    pub(crate) hash_type: String,
    #[serde(default)]
    pub(crate) allow_symlinks: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Resource {
    pub(crate) name: String,
    pub(crate) algorithm: String,
    pub(crate) digest: String,
}

/// The subject's digest: that of the files' digests, in the order of the list.
pub(crate) fn digest_of_all<'a>(digests: impl Iterator<Item = &'a Digest>) -> Digest {
    Digest::of(digests.flat_map(|digest| digest.to_bytes()).collect::<Vec<u8>>())
}

pub(crate) struct Base64(pub(crate) Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Self).map_err(|_| serde::de::Error::custom("a value is not base64"))
    }
}

/// A value that only counts.
#[derive(Serialize)]
pub(crate) struct Unread;

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}
