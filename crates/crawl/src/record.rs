//! What a visit is asked, and what it finds.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use skillfetch_fetch::Validators;
use skillfetch_format::{
    Bundle, Digest, Entry, Error, ErrorKind, FindingKind, MAX_DESCRIPTION_LENGTH, Place, Proof,
    SigningKey, excerpt, named_enum,
};

use crate::domain::Domain;

const MAX_NAME_CHARS: usize = 200;
const MAX_URL_CHARS: usize = 2048;
const MAX_MESSAGE_CHARS: usize = 400;

named_enum! {
    /// What a domain turned out to be.
    pub enum Status {
        /// It lists skills.
        Skills = "skills",
        /// It has a real llms.txt or index, without any.
        NoSkills = "no-skills",
        /// It has no llms.txt.
        NotFound = "not-found",
        /// It answers with a web page or an apology in the place of llms.txt.
        Soft404 = "soft-404",
        /// It refuses us: 401, 403 or 429.
        Blocked = "blocked",
        /// Its robots.txt keeps us out.
        Robots = "robots",
        /// It could not be read; see the [`Cause`].
        Error = "error",
    }
}

named_enum! {
    /// Why a domain could not be read.
    pub enum Cause {
        /// Its name does not exist, or has no address.
        Dns = "dns",
        /// The handshake failed, or the certificate is not trusted.
        Tls = "tls",
        /// It took too long.
        Timeout = "timeout",
        /// A size, a count or the number of redirects is over its limit.
        Limit = "limit",
        /// The connection was refused or broke.
        Connection = "connection",
        /// It answered with a server error.
        Http = "http",
        /// A listing cannot be parsed.
        Invalid = "invalid",
        /// It redirects to another site.
        Redirect = "redirect",
        /// It is at a private or special address, or leads to one.
        Address = "address",
        /// Plain http, or an origin that the configuration rules out.
        Policy = "policy",
        /// Whoever took it on never finished.
        Abandoned = "abandoned",
        /// The resolver would not say whether its name exists.
        Resolver = "resolver",
    }
}

impl Cause {
    fn of(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Dns => Self::Dns,
            ErrorKind::Tls => Self::Tls,
            ErrorKind::Timeout => Self::Timeout,
            ErrorKind::Limit => Self::Limit,
            ErrorKind::Connection | ErrorKind::Truncated => Self::Connection,
            ErrorKind::HttpStatus => Self::Http,
            ErrorKind::OriginNotGranted => Self::Redirect,
            ErrorKind::ForbiddenAddress => Self::Address,
            ErrorKind::InsecureHttp | ErrorKind::OriginDenied => Self::Policy,
            ErrorKind::Io => Self::Abandoned,
            _ => Self::Invalid,
        }
    }
}

/// A skill as a crawl records it. Its texts are the site's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skill {
    /// The name in the listing.
    pub name: String,
    /// The description in the listing.
    pub description: String,
    /// Where its SKILL.md or archive is. A very long URL is cut, and then is none.
    pub url: String,
    /// The declared hash.
    pub sha256: Option<Digest>,
    /// The declared version.
    pub version: Option<String>,
    /// The kind of document that lists it.
    pub found_in: Place,
    /// The proof that is declared.
    pub proof: Proof,
    /// The key that it is said to be signed with.
    pub signing_key: Option<SigningKey>,
    /// Whether it would install, if that is known.
    pub valid: Option<bool>,
    /// The hash of the download, if it is valid.
    pub verified_sha256: Option<Digest>,
    /// The proof that held, if it is valid.
    pub verified_proof: Option<Proof>,
    /// Why it is not valid, or could not be verified.
    pub error: Option<ErrorKind>,
    /// The same in words.
    pub detail: Option<String>,
    /// Whether it is from an earlier crawl, since its listing could not be read in the last.
    pub stale: bool,
    /// The `license` field of its SKILL.md, if it is valid.
    #[serde(default)]
    pub license: Option<String>,
    /// The kinds of finding that a review would show, if it is valid.
    #[serde(default)]
    pub findings: Option<BTreeSet<FindingKind>>,
}

impl Skill {
    pub(crate) fn listed(entry: &Entry) -> Self {
        let mut skill = Self {
            name: excerpt(entry.name(), MAX_NAME_CHARS).into(),
            description: excerpt(entry.description(), MAX_DESCRIPTION_LENGTH).into(),
            url: excerpt(entry.url().as_str(), MAX_URL_CHARS).into(),
            sha256: entry.sha256(),
            version: entry.version().map(|version| excerpt(version, MAX_NAME_CHARS).into()),
            found_in: entry.place(),
            proof: entry.declared_proof(),
            signing_key: entry.signing_key(),
            valid: None,
            verified_sha256: None,
            verified_proof: None,
            error: None,
            detail: None,
            stale: false,
            license: None,
            findings: None,
        };
        if let Some(defect) = entry.defect() {
            skill.fail(defect);
        }
        skill
    }

    pub(crate) fn verified(bundle: &Bundle) -> Self {
        let license = bundle.skill_md().license();
        Self {
            valid: Some(true),
            verified_sha256: Some(bundle.sha256()),
            verified_proof: Some(bundle.proof()),
            license: license.map(|text| excerpt(&text, MAX_NAME_CHARS).into()),
            findings: Some(bundle.findings().iter().map(|finding| finding.kind).collect()),
            // After a mismatch the listing is read anew, and may have been mended.
            ..Self::listed(bundle.entry())
        }
    }

    /// The names of its kinds of finding.
    pub fn finding_names(&self) -> Vec<&'static str> {
        self.findings.iter().flatten().map(|kind| kind.as_str()).collect()
    }

    /// Whether it could not be verified for a reason that may pass.
    pub(crate) fn is_worth_another_try(&self) -> bool {
        use Cause::{Connection, Dns, Http, Timeout, Tls};
        self.error
            .is_some_and(|kind| matches!(Cause::of(kind), Dns | Tls | Timeout | Connection | Http))
    }

    /// Trouble on the way says nothing of the skill, and leaves its validity open.
    pub(crate) fn fail(&mut self, error: &Error) {
        let is_of_the_skill = !matches!(error.kind(), ErrorKind::Blocked | ErrorKind::Disallowed)
            && matches!(Cause::of(error.kind()), Cause::Invalid | Cause::Limit);
        self.valid = is_of_the_skill.then_some(false);
        self.error = Some(error.kind());
        self.detail = Some(words(error));
    }
}

pub(crate) fn words(error: &Error) -> String {
    let parts: Vec<String> =
        [error.to_string()].into_iter().chain(error.details().iter().cloned()).collect();
    excerpt(&parts.join("; "), MAX_MESSAGE_CHARS).into()
}

/// What llms.txt or an index gave, as far as it tells later that nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Seen {
    Listing(Validators),
    Missing,
    Page,
    Refused,
}

/// A domain to visit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) id: i64,
    pub(crate) domain: Domain,
    /// From the last visit, for conditional requests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) seen: Vec<Seen>,
}

/// What one visit found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) status: Status,
    pub(crate) cause: Option<Cause>,
    pub(crate) detail: Option<String>,
    pub(crate) skills: Vec<Skill>,
    pub(crate) is_verified: bool,
    pub(crate) llms_txt: Reading,
    pub(crate) index: Reading,
    pub(crate) seen: Vec<Seen>,
}

/// How far a listing could be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reading {
    /// It was read, or the site says that there is none.
    Certain,
    /// A web page came in its place: for maintenance, or for good.
    Page,
    Failed,
}

impl Reading {
    /// Whether `skill`, which the listing had before, may still be in it. A page counts once.
    pub(crate) fn is_outage(self, skill: &Skill) -> bool {
        self == Self::Failed || self == Self::Page && !skill.stale
    }
}

/// How the visit of a [`Job`] ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Visited {
    pub(crate) id: i64,
    pub(crate) domain: Domain,
    /// None if the site says that nothing has changed.
    pub(crate) record: Option<Record>,
}

impl Record {
    /// Of a domain that gave nothing.
    pub(crate) fn empty(status: Status, cause: Option<Cause>, detail: Option<String>) -> Self {
        Self {
            status,
            cause,
            detail,
            skills: Vec::new(),
            is_verified: false,
            llms_txt: Reading::Failed,
            index: Reading::Failed,
            seen: Vec::new(),
        }
    }

    pub(crate) fn failed(error: &Error) -> Self {
        let (status, cause) = match error.kind() {
            ErrorKind::Disallowed => (Status::Robots, None),
            ErrorKind::Blocked => (Status::Blocked, None),
            kind => (Status::Error, Some(Cause::of(kind))),
        };
        Self::empty(status, cause, Some(words(error)))
    }

    pub(crate) fn abandoned(why: String) -> Self {
        Self::empty(Status::Error, Some(Cause::Abandoned), Some(why))
    }
}
