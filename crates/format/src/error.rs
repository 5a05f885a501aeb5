//! The error type that all of skillfetch's crates share.

use std::{fmt, io};

use crate::{Diagnostic, Limit, NextStep, Origin, named_enum, visible};

/// A result whose error is skillfetch's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    /// The cause of an [`Error`], for programs to act on.
    #[non_exhaustive]
    pub enum ErrorKind {
        /// A host name did not resolve.
        Dns = "dns",
        /// The TLS handshake failed or the certificate is not trusted.
        Tls = "tls",
        /// No connection could be made, or it broke before an answer.
        Connection = "connection",
        /// The server took too long.
        Timeout = "timeout",
        /// The body ended before it was complete.
        Truncated = "truncated",
        /// The server answered 404 or 410.
        NotFound = "not-found",
        /// The server answered 401, 403 or 407.
        Blocked = "blocked",
        /// The server answered with another status that is no success.
        HttpStatus = "http-status",
        /// The site's robots.txt forbids a crawler the request.
        Disallowed = "disallowed",
        /// The network is switched off and nothing is stored.
        Offline = "offline",
        /// A web page came in the place of the file.
        HtmlPage = "html-page",
        /// A listing, a SKILL.md or an archive cannot be read.
        InvalidContent = "invalid-content",
        /// A size, count or depth is over its limit.
        Limit = "limit",
        /// Reading or writing the disk failed.
        Io = "io",
        /// The name or the folder belongs to something else.
        Conflict = "conflict",
        /// Going on would replace the user's edits.
        Edited = "edited",
        /// No such skill or version is listed or installed.
        UnknownSkill = "unknown-skill",
        /// The lock, the history or the pinned keys cannot be used.
        InvalidState = "invalid-state",
        /// The configuration cannot be used.
        InvalidConfig = "invalid-config",
        /// An argument is wrong.
        Usage = "usage",
        /// The source answered and offers no skills.
        NoSkills = "no-skills",
        /// The user was not asked, or said no.
        Declined = "declined",
        /// Another origin needs a grant of its own; see [`Error::origin`].
        OriginNotGranted = "origin-not-granted",
        /// Only a wider scope than the one asked for has skills.
        WiderScope = "wider-scope",
        /// The bytes do not have the declared or locked hash.
        DigestMismatch = "digest-mismatch",
        /// A declared hash is unreadable, or two disagree.
        InvalidDigest = "invalid-digest",
        /// A signature is unreadable or does not verify.
        BadSignature = "bad-signature",
        /// The publisher's pinned key was replaced, or it no longer signs.
        KeyChanged = "key-changed",
        /// The skill has less proof than is required.
        ProofRequired = "proof-required",
        /// An archive or a file list holds something that cannot be installed safely.
        UnsafeArchive = "unsafe-archive",
        /// A public host led to a private or special address.
        ForbiddenAddress = "forbidden-address",
        /// The configuration rules the origin out.
        OriginDenied = "origin-denied",
        /// Plain http where it is not allowed.
        InsecureHttp = "insecure-http",
        /// The plan is not the one whose review was approved.
        ReviewChanged = "review-changed",
        /// The skill has a finding, or its update something new, that the user denies.
        FindingDenied = "finding-denied",
        /// The user's edits cannot be carried onto the new version.
        MergeConflict = "merge-conflict",
    }
}

impl ErrorKind {
    /// The exit code of a command that ends with this kind of error.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => 2,
            Self::NoSkills => 3,
            Self::Declined | Self::OriginNotGranted | Self::WiderScope => 4,
            Self::DigestMismatch
            | Self::InvalidDigest
            | Self::BadSignature
            | Self::KeyChanged
            | Self::ProofRequired
            | Self::UnsafeArchive
            | Self::ForbiddenAddress
            | Self::OriginDenied
            | Self::InsecureHttp
            | Self::ReviewChanged
            | Self::FindingDenied => 5,
            _ => 1,
        }
    }
}

/// What went wrong, and what to do next.
///
/// All of its text is safe to print: whatever a site supplied went through [`visible`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inner {
    kind: ErrorKind,
    message: String,
    details: Vec<String>,
    hint: Option<String>,
    next_steps: Vec<NextStep>,
    origin: Option<Origin>,
    limit: Option<Limit>,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// An error with a one-line message.
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self(Box::new(Inner {
            kind,
            message: visible(message.as_ref()).into_owned(),
            details: Vec::new(),
            hint: None,
            next_steps: Vec::new(),
            origin: None,
            limit: None,
            diagnostics: Vec::new(),
        }))
    }

    /// Rejects a file for `cause`, keeping the diagnostics that were gathered before it.
    pub(crate) fn rejected(kind: ErrorKind, cause: Diagnostic, earlier: Vec<Diagnostic>) -> Self {
        let mut error = Self::new(kind, cause.to_string());
        error.0.diagnostics = earlier;
        error.0.diagnostics.push(cause);
        error
    }

    /// Adds a line of evidence.
    pub fn with_detail(mut self, detail: impl AsRef<str>) -> Self {
        self.0.details.push(visible(detail.as_ref()).into_owned());
        self
    }

    /// Sets the next step.
    pub fn with_hint(mut self, hint: impl AsRef<str>) -> Self {
        self.0.hint = Some(visible(hint.as_ref()).into_owned());
        self.0.next_steps.clear();
        self
    }

    /// Sets the next steps as data, and the hint that `word` makes of them.
    #[doc(hidden)]
    pub fn suggest<const N: usize>(
        self,
        steps: [NextStep; N],
        word: impl FnOnce(&[NextStep; N]) -> String,
    ) -> Self {
        let mut error = self.with_hint(word(&steps));
        error.0.next_steps = steps.into();
        error
    }

    /// Offers a further way on: `advice`, which words `step` if there is one.
    #[doc(hidden)]
    pub fn or_suggest(mut self, step: Option<NextStep>, advice: &str) -> Self {
        let earlier = self.0.hint.take().map(|hint| format!("{hint}; or ")).unwrap_or_default();
        self.0.hint = Some(earlier + &visible(advice));
        self.0.next_steps.extend(step);
        self
    }

    /// Sets the next step, unless a more specific one is already there.
    #[doc(hidden)]
    pub fn or_hint(self, hint: impl AsRef<str>) -> Self {
        if self.0.hint.is_some() { self } else { self.with_hint(hint) }
    }

    /// Says that the fault is the site's, unless there is a more specific next step.
    #[doc(hidden)]
    pub fn of_the_site(self) -> Self {
        self.or_hint("only the site can correct this; tell its owner")
    }

    /// Names the origin that the error is about.
    #[doc(hidden)]
    pub fn with_origin(mut self, origin: Origin) -> Self {
        self.0.origin = Some(origin);
        self
    }

    pub(crate) fn with_limit(mut self, limit: Limit) -> Self {
        self.0.limit = Some(limit);
        self
    }

    /// Attaches the remarks that explain the error.
    #[doc(hidden)]
    pub fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.0.diagnostics = diagnostics;
        self
    }

    /// Puts `context`, such as a URL, in front of the message.
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{}: {}", visible(&context.to_string()), self.0.message);
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Lines of evidence, such as both hashes of a mismatch.
    pub fn details(&self) -> &[String] {
        &self.0.details
    }

    /// The next step, if there is one, worded for the command line.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The steps of the hint that skillfetch can take if the user chooses so. There are none if
    /// the hint is only advice, such as to tell the site's owner.
    pub fn next_steps(&self) -> &[NextStep] {
        &self.0.next_steps
    }

    /// The origin that lacks a grant, for [`ErrorKind::OriginNotGranted`].
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    /// The limit that was exceeded, if it is a configurable one.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// What the parser found, when a file was rejected.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let converted = Self::new(ErrorKind::Io, error.to_string());
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                converted.with_hint("free some disk space and run the command again")
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                converted.with_hint("check the permissions of that path")
            }
            _ => converted,
        }
    }
}

impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({
            "code": self.0.kind,
            "message": self.0.message,
            "details": self.0.details,
            "hint": self.0.hint,
            "next_steps": self.0.next_steps,
        })
        .serialize(serializer)
    }
}
