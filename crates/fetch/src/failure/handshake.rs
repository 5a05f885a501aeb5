//! The cause of each TLS failure, and what to do about it.

use std::time::{Duration, SystemTime};

use rustls::pki_types::UnixTime;
use rustls::{AlertDescription, CertificateError, InvalidMessage, PeerIncompatible};
use skillfetch_format::{Error, ErrorKind};

use crate::tls::SelfSigned;

const TELL_OWNER: &str = "only the site can correct this; tell its owner";
const CHECK_CLOCK: &str = "check this machine's clock; if it is right, tell the site's owner";
const CHECK_NAME: &str = "check the host's name, or tell the site's owner";

const NO_SHARED_VERSION: &str =
    "no protocol version is shared: the server speaks neither TLS 1.2 nor 1.3";
const NO_SHARED_CIPHER: &str = "no cipher suite, key exchange or signature algorithm is shared";
const MALFORMED: &str = "a certificate in the server's chain is malformed";
const CRITICAL_EXTENSION: &str = "a certificate in the server's chain has an unsupported critical \
                                  extension, such as certificate policies that are marked critical";
const WRONG_PURPOSE: &str = "the certificate is not meant for a TLS server";
const TRUST_INTERMEDIATE: &str = "if it is in an intermediate certificate of your organisation's, \
                                  pass that one with --ca-file FILE; else tell the site's owner";

/// A certificate for a shared host can have hundreds of names.
const MAX_NAMES_SHOWN: usize = 3;

/// The cause, and the hint.
type Words = (String, &'static str);

pub(super) fn explain(failure: &rustls::Error) -> Error {
    let (cause, hint) = cause(failure);
    Error::new(ErrorKind::Tls, format!("TLS failed: {cause}")).with_hint(hint)
}

/// The alert that `text` is the message of. HTTP/2 passes on no more than that of an alert that
/// comes after the handshake, as the demand for a client certificate does in TLS 1.3.
pub(super) fn alert_in(text: &str) -> Option<rustls::Error> {
    let mut alerts = (0..=u8::MAX).map(|code| rustls::Error::AlertReceived(code.into()));
    alerts.find(|alert| alert.to_string() == text)
}

fn cause(failure: &rustls::Error) -> Words {
    use rustls::Error as Tls;

    let (cause, hint) = match failure {
        Tls::InvalidCertificate(fault) => return certificate(fault),
        Tls::AlertReceived(received) => return alert(*received),
        // The operating system's verifier, on Windows and macOS, speaks for itself.
        Tls::General(text) => return (text.clone(), TELL_OWNER),
        Tls::InvalidMessage(
            InvalidMessage::InvalidContentType | InvalidMessage::UnknownProtocolVersion,
        ) => (
            "the server does not speak TLS on this port",
            "for a local server that speaks plain HTTP, start the URL with http://",
        ),
        Tls::PeerIncompatible(
            PeerIncompatible::ServerDoesNotSupportTls12Or13
            | PeerIncompatible::ServerTlsVersionIsDisabledByOurConfig,
        ) => (NO_SHARED_VERSION, TELL_OWNER),
        Tls::PeerIncompatible(_) => (NO_SHARED_CIPHER, TELL_OWNER),
        Tls::NoCertificatesPresented => ("the server sent no certificate", TELL_OWNER),
        Tls::NoApplicationProtocol => return alert(AlertDescription::NoApplicationProtocol),
        Tls::DecryptError => (
            "what the server sent was damaged on the way",
            "try again, and check whether a proxy or a firewall is in the way",
        ),
        Tls::FailedToGetCurrentTime => ("this machine's clock cannot be read", "set the clock"),
        Tls::FailedToGetRandomBytes => ("this system gives no random numbers", "try again"),
        _ => ("the server broke the rules of the protocol", TELL_OWNER),
    };
    (cause.to_owned(), hint)
}

fn alert(alert: AlertDescription) -> Words {
    let (cause, hint) = match alert {
        AlertDescription::ProtocolVersion => (NO_SHARED_VERSION, TELL_OWNER),
        AlertDescription::InsufficientSecurity => (NO_SHARED_CIPHER, TELL_OWNER),
        // Servers send this one for all three.
        AlertDescription::HandshakeFailure => (
            "the server refused the handshake: it shares no cipher suite, has no certificate for \
             this name, or wants a client certificate",
            CHECK_NAME,
        ),
        AlertDescription::UnrecognisedName => ("the server does not know this name", CHECK_NAME),
        AlertDescription::CertificateRequired | AlertDescription::BadCertificate => (
            "the server wants a client certificate, which skillfetch cannot send",
            "ask the site's owner for a token, and pass it with --token-env",
        ),
        AlertDescription::NoApplicationProtocol => {
            ("the server speaks no HTTP version that was offered", "check the port")
        }
        AlertDescription::AccessDenied => ("the server denies this client access", TELL_OWNER),
        AlertDescription::InternalError => {
            ("the server had an internal error, or has no certificate for this name", CHECK_NAME)
        }
        other => {
            return (format!("the server ended it with alert {}", u8::from(other)), TELL_OWNER);
        }
    };
    (cause.to_owned(), hint)
}

fn certificate(fault: &CertificateError) -> Words {
    use CertificateError as Fault;

    let (cause, hint) = match fault {
        Fault::ExpiredContext { not_after, .. } => {
            let cause =
                format!("a certificate in the server's chain expired on {}", date(*not_after));
            return (cause, CHECK_CLOCK);
        }
        Fault::NotValidYetContext { not_before, .. } => {
            let start = date(*not_before);
            let cause = format!(
                "a certificate in the server's chain is not yet valid; it starts on {start}"
            );
            return (cause, CHECK_CLOCK);
        }
        Fault::NotValidForNameContext { expected, presented } => {
            let (host, names) = (expected.to_str(), names(presented));
            return (
                format!("the certificate is not valid for the name {host}; {names}"),
                CHECK_NAME,
            );
        }
        Fault::Other(other) => return other_fault(&*other.0),
        Fault::Expired => ("the certificate has expired", CHECK_CLOCK),
        Fault::NotValidYet => ("the certificate is not yet valid", CHECK_CLOCK),
        Fault::NotValidForName => ("the certificate is not valid for this name", CHECK_NAME),
        // The second is what a trusted authority of the same name as the real one gives.
        Fault::UnknownIssuer | Fault::BadSignature => (
            "the certificate is from an authority that this system does not trust",
            "if the issuer is your organisation's, pass its certificate with --ca-file FILE; \
             else the server may have left out an intermediate certificate",
        ),
        Fault::Revoked => ("the certificate has been revoked", TELL_OWNER),
        Fault::UnknownRevocationStatus
        | Fault::ExpiredRevocationList
        | Fault::ExpiredRevocationListContext { .. }
        | Fault::InvalidOcspResponse => {
            ("it cannot be told whether the certificate has been revoked", "try again later")
        }
        Fault::BadEncoding => (MALFORMED, TELL_OWNER),
        Fault::UnhandledCriticalExtension => (CRITICAL_EXTENSION, TRUST_INTERMEDIATE),
        Fault::UnsupportedSignatureAlgorithmContext { .. }
        | Fault::UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => (
            "the certificate has a weak or unsupported signature algorithm or key, such as SHA-1",
            TELL_OWNER,
        ),
        Fault::InvalidPurpose | Fault::InvalidPurposeContext { .. } => (WRONG_PURPOSE, TELL_OWNER),
        _ => ("the certificate was not accepted", TELL_OWNER),
    };
    (cause.to_owned(), hint)
}

/// The faults of a certificate that rustls has no name for.
fn other_fault(fault: &(dyn std::error::Error + 'static)) -> Words {
    use webpki::Error as Fault;

    if let Some(self_signed) = fault.downcast_ref::<SelfSigned>() {
        let hint = if self_signed.is_authority {
            "an authority's certificate cannot be a server's too: have it made with CA:FALSE, \
             and pass it with --ca-file FILE"
        } else {
            "if you trust it, pass it with --ca-file FILE"
        };
        return (self_signed.to_string(), hint);
    }
    let (cause, hint) = match fault.downcast_ref::<Fault>() {
        // The verifier's own error for a wrong extended key usage, whose type is not exported.
        None if fault.to_string() == "certificate had invalid extensions" => {
            (WRONG_PURPOSE, TELL_OWNER)
        }
        None => return (format!("this system refuses the certificate: {fault}"), TELL_OWNER),
        Some(Fault::UnsupportedCriticalExtension) => (CRITICAL_EXTENSION, TRUST_INTERMEDIATE),
        Some(Fault::CaUsedAsEndEntity) => {
            ("the server's own certificate is marked as an authority's (CA:TRUE)", TELL_OWNER)
        }
        Some(Fault::EndEntityUsedAsCa) => {
            ("the certificate is signed by one that is not an authority's", TELL_OWNER)
        }
        Some(Fault::NameConstraintViolation) => {
            ("the certificate has a name that its authority may not issue for", TELL_OWNER)
        }
        Some(
            Fault::PathLenConstraintViolated
            | Fault::MaximumPathDepthExceeded
            | Fault::MaximumPathBuildCallsExceeded
            | Fault::MaximumSignatureChecksExceeded
            | Fault::MaximumNameConstraintComparisonsExceeded,
        ) => ("the server's chain of certificates is longer than is allowed", TELL_OWNER),
        Some(Fault::UnsupportedCertVersion) => {
            ("a certificate in the server's chain is older than X.509 version 3", TELL_OWNER)
        }
        Some(Fault::CertDistrusted) => ("the certificate's authority is distrusted", TELL_OWNER),
        Some(_) => (MALFORMED, TELL_OWNER),
    };
    (cause.to_owned(), hint)
}

fn date(time: UnixTime) -> String {
    // The formatter panics after the year 9999.
    let seconds = time.as_secs().min(253_402_300_799);
    httpdate::fmt_http_date(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

/// The names of a certificate, which arrive as `DnsName("a.example")` or `IpAddress(192.0.2.1)`.
fn names(presented: &[String]) -> String {
    let hosts = presented.iter().filter_map(|name| {
        let name = name.strip_prefix("DnsName(").or(name.strip_prefix("IpAddress("))?;
        Some(name.strip_suffix(')')?.trim_matches('"'))
    });
    match hosts.collect::<Vec<_>>().as_slice() {
        [] => "it names no host in its subject alternative names".to_owned(),
        hosts if hosts.len() <= MAX_NAMES_SHOWN => format!("it is for {}", hosts.join(", ")),
        hosts => {
            let (shown, rest) = hosts.split_at(MAX_NAMES_SHOWN);
            format!("it is for {} and {} more", shown.join(", "), rest.len())
        }
    }
}
