//! Whose certificates are trusted.

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject as _;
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
        extra.extend(certificates.ok().filter(|found| !found.is_empty()).ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidConfig,
                format!("{} holds no PEM certificate", path.display()),
            )
            .with_hint("a CA file starts with -----BEGIN CERTIFICATE-----")
        })?);
    }
    let builder = builder()?;
    let verifier = rustls_platform_verifier::Verifier::new_with_extra_roots(
        extra,
        Arc::clone(builder.crypto_provider()),
    )
    .map_err(|cause| {
        Error::new(ErrorKind::Tls, format!("TLS cannot be set up: {cause}"))
            .with_hint("install your system's CA certificates, or pass --ca-file FILE")
    })?;
    // rustls calls any verifier but its own "dangerous"; this one is the operating system's.
    let mut config = builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}
