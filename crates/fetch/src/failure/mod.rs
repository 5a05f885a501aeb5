//! Telling apart why a request failed. The words are ours, since those of the HTTP and TLS
//! libraries often hold the names of Rust values.

mod handshake;

use std::error::Error as StdError;
use std::io;

use hyper_util::client::proxy::matcher::Intercept;
use skillfetch_format::{Error, ErrorKind, Limit};
use url::Url;

use crate::address::LookupFailure;
use crate::{Settings, policy};

const CHECK_CONNECTION: &str =
    "check the address and your connection, or use --offline for what is cached";
const TRY_AGAIN: &str = "try again, or tell the site's owner";

/// A request that got no whole answer.
pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) fault: Fault,
}

/// What a failure says about the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// It sent nothing until a time limit was reached.
    Silence,
    /// No connection to it could be made.
    Unreachable,
    /// It ended an HTTP/2 connection, or refused a stream on one.
    GoAway,
    /// It ended a request with `ENHANCE_YOUR_CALM`, the 429 of HTTP/2.
    Overload,
    /// It offers HTTP/2, and asks for HTTP/1.1 all the same.
    NeedsHttp1,
    /// Nothing: the cause may lie in this one request.
    Other,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, fault: Fault::Other }
    }
}

/// The chain of causes. An `io::Error` skips the error that it wraps, so that is unwrapped here.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(Some(error as &(dyn StdError + 'static)), |error| {
        match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            Some(inner) => Some(inner as &(dyn StdError + 'static)),
            None => (*error).source(),
        }
    })
}

fn find<T: StdError + 'static>(error: &reqwest::Error) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

/// Why no answer came.
pub(crate) fn explain(
    error: &reqwest::Error,
    url: &Url,
    proxy: Option<&Intercept>,
    settings: &Settings,
) -> Failure {
    let host = url.host_str().unwrap_or_default();
    let proxy_name =
        proxy.map(|proxy| format!("the proxy {}", proxy.uri().host().unwrap_or_default()));
    let peer = proxy_name.as_deref().unwrap_or(host);
    if let Some(failure) = find::<LookupFailure>(error) {
        return explain_lookup(failure, host, peer).into();
    }
    let tls_failure = find::<rustls::Error>(error).cloned();
    if let Some(failure) = tls_failure.or_else(|| handshake::alert_in(&root_cause(error))) {
        let error = handshake::explain(&failure);
        return if proxy.is_some_and(|proxy| proxy.uri().scheme_str() == Some("https")) {
            error.with_detail(format!("this may be about {peer}, which is reached over TLS too"))
        } else {
            error
        }
        .into();
    }
    if error.is_timeout() {
        let limit = if error.is_connect() { Limit::ConnectSeconds } else { Limit::SilenceSeconds };
        return Failure { error: settings.limits.exceeded(limit), fault: Fault::Silence };
    }
    let (cause, hint) = proxy_cause(error).unwrap_or_else(|| connection_cause(error, url));
    let message = format!("the connection to {peer} failed: {cause}");
    Failure {
        error: Error::new(ErrorKind::Connection, message).with_hint(hint),
        fault: fault(error),
    }
}

fn fault(error: &reqwest::Error) -> Fault {
    let Some(http2) = find::<h2::Error>(error).filter(|http2| http2.is_remote()) else {
        return if error.is_connect() { Fault::Unreachable } else { Fault::Other };
    };
    match http2.reason() {
        Some(h2::Reason::ENHANCE_YOUR_CALM) => Fault::Overload,
        Some(h2::Reason::HTTP_1_1_REQUIRED) => Fault::NeedsHttp1,
        reason if http2.is_go_away() || reason == Some(h2::Reason::REFUSED_STREAM) => Fault::GoAway,
        _ => Fault::Other,
    }
}

/// What a proxy said, and the hint. The library exports no type for these errors.
fn proxy_cause(error: &reqwest::Error) -> Option<(String, &'static str)> {
    const LOG_IN: &str = "put the proxy's user name and password in the proxy variable";
    const CHECK_PROXY: &str = "check the proxy variable, or name the host in no_proxy";
    let text = root_cause(error);
    let (cause, hint) =
        match text.strip_prefix("tunnel error: ").or(text.strip_prefix("SOCKS error: "))? {
            "proxy authorization required" => ("it wants a login (HTTP 407)", LOG_IN),
            "credentials not accepted" => ("it did not accept the login", LOG_IN),
            "unsuccessful" => ("it would not open a tunnel to the host", CHECK_PROXY),
            "unexpected end of file" => ("it closed the connection without an answer", CHECK_PROXY),
            "failed to create underlying connection" => ("it cannot be reached", CHECK_PROXY),
            "failed parsing server response" => ("its answer is not SOCKS", CHECK_PROXY),
            plain_words => (plain_words, CHECK_PROXY),
        };
    Some((cause.to_owned(), hint))
}

/// What went wrong on the connection, and the hint.
fn connection_cause(error: &reqwest::Error, url: &Url) -> (String, &'static str) {
    if let Some(cause) = find::<h2::Error>(error).and_then(http2_cause) {
        return (cause, TRY_AGAIN);
    }
    let is_tls = url.scheme() == "https";
    let http = find::<hyper::Error>(error);
    let io = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).last();
    let (cause, hint) = match io.map(io::Error::kind) {
        _ if error.is_builder() => ("the URL cannot be sent in a request", "check the address"),
        _ if http.is_some_and(hyper::Error::is_parse_too_large) => {
            ("the answer has too many headers, or too long ones", TRY_AGAIN)
        }
        _ if http.is_some_and(hyper::Error::is_parse) => (
            "the answer is not valid HTTP",
            if is_tls {
                TRY_AGAIN
            } else {
                "check the port; if it speaks TLS, start the URL with https://"
            },
        ),
        Some(io::ErrorKind::ConnectionRefused) => ("it was refused", CHECK_CONNECTION),
        Some(io::ErrorKind::ConnectionReset | io::ErrorKind::UnexpectedEof)
            if is_tls && error.is_connect() =>
        {
            (
                "it was closed during the TLS handshake",
                "check the port, and whether a firewall is in the way",
            )
        }
        Some(io::ErrorKind::ConnectionReset) => ("it was reset before an answer came", TRY_AGAIN),
        // The system's own words, such as "No route to host".
        _ if let Some(io) = io.filter(|io| io.raw_os_error().is_some() && error.is_connect()) => {
            return (io.to_string(), CHECK_CONNECTION);
        }
        _ if error.is_connect() => ("it could not be set up", CHECK_CONNECTION),
        _ => ("it was closed before an answer came", TRY_AGAIN),
    };
    (cause.to_owned(), hint)
}

fn http2_cause(error: &h2::Error) -> Option<String> {
    let reason = error.reason()?;
    let event = match (error.is_remote(), error.is_go_away()) {
        (true, true) => "the server closed it with an HTTP/2 GOAWAY",
        (true, false) => "the server reset the HTTP/2 request",
        (false, _) => "the answer is not valid HTTP/2",
    };
    Some(match reason {
        h2::Reason::NO_ERROR => event.to_owned(),
        _ => format!("{event} ({})", reason.description()),
    })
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

/// Why the body of an answer did not arrive whole.
pub(crate) fn explain_body(error: &reqwest::Error, settings: &Settings) -> Failure {
    if error.is_timeout() {
        let error = settings.limits.exceeded(Limit::SilenceSeconds);
        return Failure { error, fault: Fault::Silence };
    }
    let cut_off = Error::new(ErrorKind::Truncated, "the body was cut off before its end");
    Failure { error: cut_off.with_hint("try again"), fault: fault(error) }
}
