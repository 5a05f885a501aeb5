//! Whose certificates are trusted.

use std::fmt;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, OtherError, SignatureScheme};
use skillfetch_format::{Error, ErrorKind, Result};

use crate::Settings;

/// For a client that speaks only plain http, and so needs no certificates on the machine.
pub(crate) fn trusting_nobody() -> Result<rustls::ClientConfig> {
    Ok(builder()?.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth())
}

fn builder() -> Result<rustls::ConfigBuilder<rustls::ClientConfig, rustls::WantsVerifier>> {
    rustls::ClientConfig::builder_with_provider(Arc::new(
        rustls::crypto::aws_lc_rs::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .map_err(|cause| Error::new(ErrorKind::Tls, cause.to_string()))
}

pub(crate) fn trusting_the_system(settings: &Settings) -> Result<rustls::ClientConfig> {
    let mut extra = Vec::new();
    for path in &settings.ca_files {
        let certificates =
            CertificateDer::pem_slice_iter(&fs_err::read(path)?).collect::<Result<Vec<_>, _>>();
        let certificates =
            certificates.ok().filter(|found| !found.is_empty()).ok_or_else(|| {
                Error::new(
                    ErrorKind::InvalidConfig,
                    format!("{} holds no PEM certificate", path.display()),
                )
                .with_hint("a CA file starts with -----BEGIN CERTIFICATE-----")
            })?;
        if certificates.iter().any(|found| webpki::anchor_from_trusted_cert(found).is_err()) {
            let message = format!("{} holds a certificate that is damaged", path.display());
            return Err(Error::new(ErrorKind::InvalidConfig, message)
                .with_hint("export the authority's certificate again, as PEM"));
        }
        extra.extend(certificates);
    }
    let builder = builder()?;
    let verifier = rustls_platform_verifier::Verifier::new_with_extra_roots(
        extra,
        Arc::clone(builder.crypto_provider()),
    )
    .map_err(|_| {
        Error::new(ErrorKind::Tls, "TLS cannot be set up: the system has no usable CA certificates")
            .with_hint("install your system's CA certificates, or pass --ca-file FILE")
    })?;
    // rustls calls any verifier but its own "dangerous"; this one is the operating system's.
    let mut config = builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(SystemVerifier(verifier)))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

/// The fault of a certificate that is its own issuer, and is not trusted.
#[derive(Debug)]
pub(crate) struct SelfSigned {
    /// Then not even `--ca-file` makes it valid for a server.
    pub(crate) is_authority: bool,
}

impl fmt::Display for SelfSigned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the certificate is self-signed, and ")?;
        f.write_str(if self.is_authority {
            "marked as an authority's (CA:TRUE)"
        } else {
            "this system does not trust it"
        })
    }
}

impl std::error::Error for SelfSigned {}

/// The system's verifier, with every verdict left to it. Only here is the certificate at hand, to
/// tell a self-signed one from one whose issuer is unknown.
#[derive(Debug)]
struct SystemVerifier(rustls_platform_verifier::Verifier);

fn as_self_signed(error: &rustls::Error, certificate: &CertificateDer<'_>) -> Option<SelfSigned> {
    let rustls::Error::InvalidCertificate(fault) = error else { return None };
    let is_authority = match fault {
        CertificateError::UnknownIssuer | CertificateError::BadSignature => false,
        CertificateError::Other(other)
            if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
        {
            true
        }
        _ => return None,
    };
    let certificate = webpki::EndEntityCert::try_from(certificate).ok()?;
    (certificate.issuer() == certificate.subject()).then_some(SelfSigned { is_authority })
}

impl ServerCertVerifier for SystemVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.0.verify_server_cert(certificate, intermediates, name, ocsp, now).map_err(|error| {
            as_self_signed(&error, certificate)
                .map_or(error, |fault| CertificateError::Other(OtherError(Arc::new(fault))).into())
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.0.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.0.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_verify_schemes()
    }
}
