//! Remarks about a file, with their position.

use std::fmt;

use serde::Serialize;
use url::Url;

use crate::{LocalCase, named_enum, visible};

named_enum! {
    /// How much a [`Diagnostic`] matters.
    pub enum Severity {
        /// Worth knowing; nothing is wrong for this reader.
        Note = "note",
        /// A liberty was taken, or something was skipped.
        Warning = "warning",
        /// The file or the entry cannot be used.
        Error = "error",
    }
}

named_enum! {
    /// The stable name of a kind of [`Diagnostic`].
    #[non_exhaustive]
    pub enum Code {
        /// The file is not UTF-8.
        Encoding = "encoding",
        /// A SKILL.md starts with a byte order mark.
        ByteOrderMark = "byte-order-mark",
        /// The file is a web page.
        HtmlPage = "html-page",
        /// A size, count or depth is over its limit.
        Limit = "limit",
        /// An llms.txt has no Skills section.
        NoSkillsSection = "no-skills-section",
        /// The heading is not exactly `## Skills`.
        HeadingVariant = "heading-variant",
        /// A SKILL.md is linked under no skills heading.
        OutsideSection = "outside-section",
        /// An entry is not `- [title](URL): description`.
        EntrySyntax = "entry-syntax",
        /// A list item in the section has no link.
        EntryWithoutLink = "entry-without-link",
        /// A link in the section does not look like a skill.
        UnclearLink = "unclear-link",
        /// A URL cannot be requested.
        InvalidUrl = "invalid-url",
        /// A GitHub page URL was turned into its raw URL.
        RewrittenUrl = "rewritten-url",
        /// One URL is listed twice.
        DuplicateEntry = "duplicate-entry",
        /// A `<!-- skill: -->` comment cannot be read or belongs to no entry.
        InvalidComment = "invalid-comment",
        /// A declared hash cannot be read, or two disagree.
        InvalidDigest = "invalid-digest",
        /// An entry of a 0.2.0 index has no digest.
        MissingDigest = "missing-digest",
        /// A signature or its key cannot be read.
        InvalidSignature = "invalid-signature",
        /// An index is not JSON of the expected shape.
        InvalidIndex = "invalid-index",
        /// An index entry lacks a field or has one in an unusual form.
        IndexEntry = "index-entry",
        /// An index names a `$schema` that is not known.
        UnknownSchema = "unknown-schema",
        /// An index entry has a `type` that is not known.
        UnknownType = "unknown-type",
        /// A place that may list skills could not be read.
        UnreadableListing = "unreadable-listing",
        /// The listing came from another origin than the one typed.
        Redirected = "redirected",
        /// A SKILL.md has no frontmatter, or it never closes.
        MissingFrontmatter = "missing-frontmatter",
        /// Something precedes the opening `---`.
        TextBeforeFrontmatter = "text-before-frontmatter",
        /// The frontmatter is not valid YAML.
        InvalidYaml = "invalid-yaml",
        /// The frontmatter uses YAML that the reference validator rejects.
        YamlFeature = "yaml-feature",
        /// YAML would read the end of the description as a comment.
        DescriptionComment = "description-comment",
        /// There is no name.
        MissingName = "missing-name",
        /// The name breaks the Agent Skills rule.
        InvalidName = "invalid-name",
        /// The name differs from the folder's.
        NameMismatch = "name-mismatch",
        /// There is no description.
        MissingDescription = "missing-description",
        /// A field is longer than the specification allows.
        FieldTooLong = "field-too-long",
        /// A field has a value of the wrong type or outside its set.
        InvalidField = "invalid-field",
        /// A key is not in the Agent Skills specification.
        UnknownKey = "unknown-key",
        /// Nothing follows the frontmatter.
        EmptyBody = "empty-body",
        /// The hash matched only with CRLF turned into LF.
        LineEndings = "line-endings",
        /// The signature covers only a part of the skill.
        PartialSignature = "partial-signature",
        /// SKILL.md is not at the archive's root, or not spelled so.
        ArchiveLayout = "archive-layout",
        /// A file of the archive is not installed.
        DroppedFile = "dropped-file",
        /// A file that the skill refers to is not installed.
        LinkedFile = "linked-file",
        /// Another skill is included or suggested.
        RelatedSkill = "related-skill",
        /// The cache could not be written.
        Cache = "cache",
        /// Something on disk was left as it is, or was put right. [`Diagnostic::case`] says what.
        LocalFiles = "local-files",
        /// A checked site, folder or listing offers no skill.
        NoSkills = "no-skills",
        /// A listed URL gives nothing.
        DeadLink = "dead-link",
        /// A server answers with a web page and a status of success where it should say 404.
        Soft404 = "soft-404",
        /// A link leads to another origin than the publisher's.
        OtherOrigin = "other-origin",
        /// A file is served with a Content-Type that does not fit it.
        ContentType = "content-type",
        /// A file's headers keep it from being cached, or keep it cached for too long.
        CacheHeaders = "cache-headers",
        /// A file does not have the declared hash.
        DigestMismatch = "digest-mismatch",
        /// A signature does not verify.
        BadSignature = "bad-signature",
        /// An index has a signing key, and an entry has no signature.
        MissingSignature = "missing-signature",
        /// `signing-key.pub` is absent, or is not the index's key.
        KeyFile = "key-file",
        /// A private key is among the files to publish.
        PrivateKey = "private-key",
        /// An archive or a skill's folder holds something that clients refuse.
        UnsafeArchive = "unsafe-archive",
        /// An archive is damaged, in an unknown format, or without a SKILL.md.
        InvalidArchive = "invalid-archive",
        /// An index entry's `type` is not what its URL gives.
        TypeMismatch = "type-mismatch",
        /// A listing describes a skill otherwise than its frontmatter does.
        DescriptionMismatch = "description-mismatch",
        /// A listing gives another version than the frontmatter.
        VersionMismatch = "version-mismatch",
        /// Two listings of one site say different things.
        ListingsDisagree = "listings-disagree",
        /// A skill's folder is in no listing.
        UnlistedSkill = "unlisted-skill",
        /// A generated file is not what its sources give.
        StaleOutput = "stale-output",
        /// A file holds characters that a reader cannot see.
        HiddenText = "hidden-text",
        /// A site lists skills in its llms.txt, and has no index.
        NoIndex = "no-index",
        /// A repository or a folder has a copy, a submodule or a manifest that the user should know of.
        SourceLayout = "source-layout",
        /// A tag leads to another commit than the locked one.
        MovedTag = "moved-tag",
        /// A name is both a tag's and a branch's.
        AmbiguousRef = "ambiguous-ref",
        /// A repository has skills that it lacked at the locked commit.
        NewSkill = "new-skill",
        /// An agent that the skill is installed for is known to drop it, or to load more than one skill from it.
        AgentCompatibility = "agent-compatibility",
        /// A signature over the whole skill cannot be checked, and so proves nothing.
        UncheckedSignature = "unchecked-signature",
        /// The certificate that signed a skill has expired, or is not valid yet.
        CertificateDate = "certificate-date",
        /// The configuration accepts a finding of the skill.
        AcceptedFinding = "accepted-finding",
    }
}

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Position {
    pub(crate) const START: Self = Self::line(1);

    pub(crate) const fn line(line: usize) -> Self {
        Self { line, column: 1 }
    }
}

/// One remark about a file. Its message is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    code: Code,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<LocalCase>,
    severity: Severity,
    message: String,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
}

impl Diagnostic {
    fn new(severity: Severity, code: Code, message: &str) -> Self {
        Self {
            code,
            case: None,
            severity,
            message: visible(message).into_owned(),
            line: None,
            column: None,
            file: None,
        }
    }

    /// A remark that needs no action.
    #[doc(hidden)]
    pub fn note(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Note, code, message.as_ref())
    }

    /// A remark on a liberty taken or a thing skipped.
    #[doc(hidden)]
    pub fn warning(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Warning, code, message.as_ref())
    }

    /// A warning with the code [`Code::LocalFiles`].
    #[doc(hidden)]
    pub fn local(case: LocalCase, message: impl AsRef<str>) -> Self {
        Self { case: Some(case), ..Self::warning(Code::LocalFiles, message) }
    }

    /// A remark on something that cannot be used.
    pub(crate) fn error(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Error, code, message.as_ref())
    }

    pub(crate) fn at(mut self, position: Position) -> Self {
        self.line = Some(position.line);
        self.column = Some(position.column);
        self
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| visible(file).into_owned());
        self
    }

    /// Names the document that the remark is about.
    pub(crate) fn in_document(self, url: &Url) -> Self {
        self.in_file(url.as_str())
    }

    /// The same remark as an error, for a reader that takes no liberties.
    pub(crate) fn into_error(mut self) -> Self {
        self.severity = Severity::Error;
        self
    }

    /// The kind of remark.
    pub fn code(&self) -> Code {
        self.code
    }

    /// For [`Code::LocalFiles`], which of its cases this is.
    pub fn case(&self) -> Option<LocalCase> {
        self.case
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The remark, without its position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line, from 1. Remarks that are not about a text have none.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.column
    }

    /// The file or URL, where the context does not make it plain.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line.zip(self.column)) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some((line, column))) if (line, column) != (1, 1) => {
                write!(f, "line {line}, column {column}: ")?;
            }
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}
