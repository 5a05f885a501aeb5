//! A certificate authority that exists for one test.

use std::sync::Arc;

use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair,
};
use rustls::pki_types::PrivatePkcs8KeyDer;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// All of its certificates are for this key.
    key: KeyPair,
}

impl Default for Authority {
    fn default() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(DnType::CommonName, "skillfetch test CA");
        let issuer =
            CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, key: KeyPair::generate().unwrap() }
    }
}

impl Authority {
    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    fn issue(&self, names: &[&str]) -> Certificate {
        let names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
        CertificateParams::new(names).unwrap().signed_by(&self.key, &self.issuer).unwrap()
    }

    /// A certificate for `names`, and its key, as PEM.
    pub fn identity(&self, names: &[&str]) -> (String, String) {
        (self.issue(names).pem(), self.key.serialize_pem())
    }

    /// What a server for `names` needs.
    pub fn server(&self, names: &[&str]) -> Arc<rustls::ServerConfig> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let key = PrivatePkcs8KeyDer::from(self.key.serialize_der()).into();
        let builder = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions();
        let chain = vec![self.issue(names).der().clone()];
        Arc::new(builder.unwrap().with_no_client_auth().with_single_cert(chain, key).unwrap())
    }
}
