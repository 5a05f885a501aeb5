//! Certificates, and the chain from a signing one to a root.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use rustls_pki_types::{CertificateDer, UnixTime};
use skillfetch_format::{Error, ErrorKind, Result, decode_text, excerpt};
use webpki::{EndEntityCert, ExtendedKeyUsageValidator, KeyPurposeIdIter};
use x509_parser::prelude::{ASN1Time, FromDer as _, X509Certificate};

use crate::check::vouching_signer;
use crate::public_key::PublicKey;
use crate::{Signer, pem};

const MAX_CERTIFICATES: usize = 10;
const MAX_CERTIFICATE_BYTES: usize = 16 << 10;
const MAX_NAME_CHARACTERS: usize = 200;

/// What we need to know of one certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Certificate {
    pub(crate) der: Vec<u8>,
    /// Its subject, which is its issuer's word and any text.
    pub(crate) name: String,
    subject: Vec<u8>,
    issuer: Vec<u8>,
    pub(crate) key: Option<PublicKey>,
    pub(crate) not_before: SystemTime,
    pub(crate) not_after: SystemTime,
    is_authority: bool,
    /// As the reference has it: by its key usage, or else for code signing.
    pub(crate) may_sign: bool,
}

impl Certificate {
    pub(crate) fn from_der(der: &[u8]) -> Option<Self> {
        let (rest, parsed) = X509Certificate::from_der(der).ok()?;
        if !rest.is_empty() || der.len() > MAX_CERTIFICATE_BYTES {
            return None;
        }
        let time = |time: ASN1Time| {
            SystemTime::UNIX_EPOCH + Duration::from_secs(time.timestamp().try_into().unwrap_or(0))
        };
        let (usage, purposes) = (parsed.key_usage().ok()?, parsed.extended_key_usage().ok()?);
        Some(Self {
            der: der.to_vec(),
            name: excerpt(&parsed.subject().to_string(), MAX_NAME_CHARACTERS).to_string(),
            subject: parsed.subject().as_raw().to_vec(),
            issuer: parsed.issuer().as_raw().to_vec(),
            key: PublicKey::from_der(parsed.public_key().raw),
            not_before: time(parsed.validity().not_before),
            not_after: time(parsed.validity().not_after),
            is_authority: parsed.is_ca(),
            may_sign: usage.is_some_and(|usage| usage.value.digital_signature())
                || purposes.is_some_and(|purposes| purposes.value.code_signing),
        })
    }
}

/// A signing certificate, and those that lead from it towards a root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    pub(crate) leaf: Certificate,
    pub(crate) issuers: Vec<Certificate>,
}

impl Chain {
    /// Reads the certificates of a PEM file, the signing one first.
    pub fn from_pem(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes);
        let blocks = pem::blocks(&text).filter(|(label, _)| *label == "CERTIFICATE");
        Self::from_der(&blocks.map(|(_, der)| der).collect::<Vec<_>>())
            .map_err(|fault| Error::new(ErrorKind::InvalidContent, fault))
    }

    /// The certificate that clients pin for it. It is an error if they would refuse the chain, or
    /// could not check it.
    pub fn root(&self) -> Result<Signer> {
        vouching_signer(self, &[])?.map_err(|reason| {
            Error::new(ErrorKind::InvalidContent, reason.to_string()).with_hint(
                "give a signing certificate with CA:FALSE, and then its issuers up to the root",
            )
        })
    }

    /// When the signing certificate is valid.
    pub fn validity(&self) -> RangeInclusive<SystemTime> {
        self.leaf.not_before..=self.leaf.not_after
    }

    pub(crate) fn from_der(all: &[Vec<u8>]) -> Result<Self, String> {
        if all.len() > MAX_CERTIFICATES {
            return Err(format!("it has more than {MAX_CERTIFICATES} certificates"));
        }
        let read = |der: &Vec<u8>| {
            Certificate::from_der(der).ok_or("one of its certificates cannot be read")
        };
        let (leaf, issuers) = all.split_first().ok_or("it has no certificate")?;
        Ok(Self { leaf: read(leaf)?, issuers: issuers.iter().map(read).collect::<Result<_, _>>()? })
    }

    pub(crate) fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        [&self.leaf].into_iter().chain(&self.issuers)
    }

    /// The highest authority that it has itself, or its signing certificate if that is its own issuer.
    pub(crate) fn top(&self) -> Option<&Certificate> {
        let is_own_issuer = |one: &Certificate| one.subject == one.issuer;
        let issuer_of = |one: &&Certificate| {
            let mut issuers = self.issuers.iter().filter(|_| !is_own_issuer(one));
            issuers.find(|other| other.subject == one.issuer)
        };
        // Issuers may name each other in a circle.
        let path = std::iter::successors(Some(&self.leaf), issuer_of).take(MAX_CERTIFICATES);
        path.last().filter(|top| is_own_issuer(top) || top.is_authority || *top != &self.leaf)
    }

    /// Checks that `root` vouches for the signing certificate. A signature has no trusted date, so
    /// this goes by the day on which that certificate became valid, as the reference does.
    pub(crate) fn leads_to(&self, root: &Certificate) -> Result<(), ChainFault> {
        if *root == self.leaf {
            return Ok(());
        }
        let start = self.leaf.not_before;
        if !root.is_authority {
            return Err(ChainFault::Broken("its issuer is no certificate authority"));
        }
        if !(root.not_before..=root.not_after).contains(&start) {
            return Err(ChainFault::Broken(OUT_OF_DATE));
        }
        let (leaf, root) =
            (CertificateDer::from(&*self.leaf.der), CertificateDer::from(&*root.der));
        let issuers: Vec<_> =
            self.issuers.iter().map(|one| CertificateDer::from(&*one.der)).collect();
        let time = start.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let verify = || {
            let (leaf, anchors) =
                (EndEntityCert::try_from(&leaf)?, [webpki::anchor_from_trusted_cert(&root)?]);
            let (algorithms, time) =
                (webpki::ALL_VERIFICATION_ALGS, UnixTime::since_unix_epoch(time));
            leaf.verify_for_usage(algorithms, &anchors, &issuers, time, AnyPurpose, None, None)
                .map(drop)
        };
        verify().map_err(|cause| describe(&cause))
    }
}

const OUT_OF_DATE: &str = "an issuer's certificate was not valid when the signing one began";

/// Why a root does not vouch for a signing certificate.
pub(crate) enum ChainFault {
    Broken(&'static str),
    /// Other verifiers may take it, so it is no sign of a forgery.
    Unsupported(&'static str),
}

fn describe(cause: &webpki::Error) -> ChainFault {
    use ChainFault::{Broken, Unsupported};
    use webpki::Error;
    match cause {
        Error::CertExpired { .. } | Error::CertNotValidYet { .. } => Broken(OUT_OF_DATE),
        Error::EndEntityUsedAsCa
        | Error::PathLenConstraintViolated
        | Error::NameConstraintViolation => {
            Broken("one of its issuers may not issue that certificate")
        }
        Error::UnknownIssuer | Error::InvalidSignatureForPublicKey => {
            Broken("a certificate is not signed by its issuer")
        }
        Error::CaUsedAsEndEntity => {
            Unsupported("its signing certificate is an authority's (CA:TRUE)")
        }
        Error::UnsupportedCriticalExtension => {
            Unsupported("a certificate has an unknown critical extension")
        }
        Error::UnsupportedCertVersion => Unsupported("a certificate is older than X.509 version 3"),
        _ => Unsupported("a certificate has a form or an algorithm that is not supported"),
    }
}

/// [`Certificate::may_sign`] has the rule on purposes.
struct AnyPurpose;

impl ExtendedKeyUsageValidator for AnyPurpose {
    fn validate(&self, _: KeyPurposeIdIter<'_, '_>) -> Result<(), webpki::Error> {
        Ok(())
    }
}
