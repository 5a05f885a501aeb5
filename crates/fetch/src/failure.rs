//! Telling apart why a request failed.

use std::error::Error as StdError;

use hyper_util::client::proxy::matcher::Intercept;
use skillfetch_format::{Error, ErrorKind, Limit};
use url::Url;

use crate::address::LookupFailure;
use crate::{Settings, policy};

/// The chain of causes. An `io::Error` skips the error that it wraps, so that is unwrapped here.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(Some(error as &(dyn StdError + 'static)), |error| {
        match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
            Some(inner) => Some(inner as &(dyn StdError + 'static)),
            None => (*error).source(),
        }
    })
}

pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn explain(
    error: &reqwest::Error,
    url: &Url,
    proxy: Option<&Intercept>,
    settings: &Settings,
) -> Error {
    let host = url.host_str().unwrap_or_default();
    let peer = proxy.map_or(host.to_owned(), |proxy| {
        format!("the proxy {}", proxy.uri().host().unwrap_or_default())
    });
    if let Some(failure) = causes(error).find_map(|cause| cause.downcast_ref::<LookupFailure>()) {
        return explain_lookup(failure, host, &peer);
    }
    if let Some(failure) = causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
        let (cause, hint) = match failure {
            rustls::Error::InvalidCertificate(
                // The second is what a trusted authority of the same name as the real one gives.
                rustls::CertificateError::UnknownIssuer | rustls::CertificateError::BadSignature,
            ) => (
                "the certificate is from an authority that this system does not trust".to_owned(),
                "if it is your organisation's, pass its certificate with --ca-file FILE",
            ),
            rustls::Error::InvalidMessage(_) => (
                "the server does not speak TLS on this port".to_owned(),
                "for a local server, start the URL with http://",
            ),
            _ => (
                failure.to_string(),
                "check the host's name and this machine's clock, or tell the site's owner",
            ),
        };
        return Error::new(ErrorKind::Tls, format!("TLS failed: {cause}")).with_hint(hint);
    }
    if error.is_timeout() {
        return settings.limits.exceeded(if error.is_connect() {
            Limit::ConnectSeconds
        } else {
            Limit::SilenceSeconds
        });
    }
    Error::new(
        ErrorKind::Connection,
        format!("the connection to {peer} failed: {}", root_cause(error)),
    )
    .with_hint("check the address and your connection, or use --offline for what is cached")
}

/// `peer` is what was looked up on the way to `host`: itself, or a proxy.
pub(crate) fn explain_lookup(failure: &LookupFailure, host: &str, peer: &str) -> Error {
    match failure {
        LookupFailure::NotPublic(address) => policy::forbidden_address(host, *address),
        LookupFailure::Failed(cause) => {
            Error::new(ErrorKind::Dns, format!("the DNS lookup of {peer} failed: {cause}"))
                .with_hint("check the spelling and your connection")
        }
    }
}

pub(crate) fn explain_body(error: &reqwest::Error, settings: &Settings) -> Error {
    if error.is_timeout() {
        return settings.limits.exceeded(Limit::SilenceSeconds);
    }
    Error::new(ErrorKind::Truncated, "the body was cut off before its end").with_hint("try again")
}
