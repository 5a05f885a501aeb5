//! Signatures over whole skills, made apart from the product's own code.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose,
    SignatureAlgorithm, SigningKey as _,
};
use serde_json::{Value, json};

use crate::sha256;

/// A certificate authority, with those above it.
pub struct Root {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// In DER, its own first.
    chain: Vec<Vec<u8>>,
}

fn named(name: &str) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

fn authority(name: &str) -> CertificateParams {
    let mut parameters = named(name);
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    parameters
}

impl Root {
    pub fn new(name: &str) -> Self {
        let issuer =
            CertifiedIssuer::self_signed(authority(name), KeyPair::generate().unwrap()).unwrap();
        Self { chain: vec![issuer.der().to_vec()], issuer }
    }

    /// An authority below this one, whose certificate is as `change` leaves it.
    pub fn intermediate(&self, name: &str, change: impl FnOnce(&mut CertificateParams)) -> Self {
        let mut parameters = authority(name);
        change(&mut parameters);
        let issuer =
            CertifiedIssuer::signed_by(parameters, KeyPair::generate().unwrap(), &self.issuer)
                .unwrap();
        Self { chain: [vec![issuer.der().to_vec()], self.chain.clone()].concat(), issuer }
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// What skillfetch knows it by.
    pub fn id(&self) -> String {
        format!("root:{}", sha256(&self.chain[0]))
    }

    pub fn signer(&self, name: &str) -> SkillSigner {
        self.signer_with(name, |_| ())
    }

    /// A signer whose certificate is as `change` leaves it.
    pub fn signer_with(
        &self,
        name: &str,
        change: impl FnOnce(&mut CertificateParams),
    ) -> SkillSigner {
        let (mut parameters, key) =
            (named(name), KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap());
        parameters.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        change(&mut parameters);
        let own = parameters.signed_by(&key, &self.issuer).unwrap().der().to_vec();
        SkillSigner { key, chain: [vec![own], self.chain.clone()].concat() }
    }
}

/// A key, bare or with certificates.
pub struct SkillSigner {
    key: KeyPair,
    /// In DER, its own first.
    pub chain: Vec<Vec<u8>>,
}

impl SkillSigner {
    pub fn bare(algorithm: &'static SignatureAlgorithm) -> Self {
        Self { key: KeyPair::generate_for(algorithm).unwrap(), chain: Vec::new() }
    }

    pub fn public_pem(&self) -> String {
        self.key.public_key_pem().replace('\r', "")
    }

    pub fn private_pem(&self) -> String {
        self.key.serialize_pem()
    }

    pub fn chain_pem(&self) -> String {
        let block = |der: &Vec<u8>| {
            let lines: Vec<String> = der.chunks(48).map(|line| STANDARD.encode(line)).collect();
            format!(
                "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n",
                lines.join("\n")
            )
        };
        self.chain.iter().map(block).collect()
    }

    /// The `skill.oms.sig` of the skill `name`, which has these paths and contents.
    pub fn sign(&self, name: &str, files: &[(&str, &str)]) -> Value {
        let digests: String = files.iter().map(|(_, content)| sha256(content)).collect();
        let resource = |(name, content): &(&str, &str)| json!({"name": name, "algorithm": "sha256", "digest": sha256(content)});
        let payload = json!({
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [{"name": name, "digest": {"sha256": sha256(hex::decode(digests).unwrap())}}],
            "predicateType": "https://model_signing/signature/v1.0",
            "predicate": {
                "serialization": {"method": "files", "hash_type": "sha256", "ignore_paths": [".gitignore"]},
                "resources": files.iter().map(resource).collect::<Value>(),
            },
        })
        .to_string();
        let kind = "application/vnd.in-toto+json";
        let signed = format!("DSSEv1 {} {kind} {} {payload}", kind.len(), payload.len());
        let certificates = self.chain.iter().map(|der| json!({"rawBytes": STANDARD.encode(der)}));
        let material = if self.chain.is_empty() {
            json!({"publicKey": {"hint": sha256(self.public_pem())}})
        } else {
            json!({"x509CertificateChain": {"certificates": certificates.collect::<Value>()}})
        };
        json!({
            "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial": material,
            "dsseEnvelope": {
                "payload": STANDARD.encode(payload),
                "payloadType": kind,
                "signatures": [{"sig": STANDARD.encode(self.key.sign(signed.as_bytes()).unwrap())}],
            },
        })
    }
}
