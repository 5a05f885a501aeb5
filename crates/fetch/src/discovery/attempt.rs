//! What each place gave.

use std::fmt;

use serde::ser::SerializeStruct as _;
use skillfetch_format::{Code, Error, ErrorKind, Listing, NextStep, Origin};
use url::Url;

use crate::Validators;

pub(super) fn suggest_any_schema(error: Error) -> Error {
    error.suggest([NextStep::AnySchema], |[flag]| {
        format!("pass {flag} to read an index of an unknown $schema")
    })
}

/// One URL that discovery tried.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Attempt {
    pub(super) url: Url,
    pub(super) outcome: Outcome,
    /// What is wrong with an index that gave no skill, or with a file in the place of a SKILL.md.
    pub(super) fault: Option<String>,
    /// The status of the last answer, and the origin that gave it.
    pub(super) status: Option<u16>,
    pub(super) answered_by: Option<Origin>,
    pub(super) has_token: bool,
    /// Whether it is a usual place, which neither the user nor the site has named.
    pub(super) is_guessed: bool,
    /// Whether it is a 403 that stands for a 404.
    pub(super) is_taken_as_absent: bool,
    pub(super) is_from_cache: bool,
    /// Whether the place may declare hashes, so that failing to read it leaves the answer open.
    pub(super) is_decisive: bool,
    pub(super) validators: Option<Validators>,
}

/// What a place gave.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A listing of this many skills.
    Skills(usize),
    /// An llms.txt with no skills heading.
    NoSection,
    /// A listing of no skill.
    NoEntries,
    /// An index that was not read.
    UnknownSchema,
    /// This status, which says that nothing is there.
    Missing(u16),
    /// A web page in the place of the file.
    Html,
    /// Something else in the place of the file.
    NotThatFormat,
    /// A web page, where one was expected.
    Page {
        /// Whether it points to an llms.txt.
        names_llms_txt: bool,
    },
    /// A 304, on a visit that had sent validators.
    Unchanged,
    /// No answer that could be read.
    Failed(Error),
}

impl Outcome {
    pub(super) fn of(listing: &Listing) -> Self {
        let has = |code: Code| listing.diagnostics().iter().any(|remark| remark.code() == code);
        match listing.skills().len() {
            0 if has(Code::NoSkillsSection) => Self::NoSection,
            0 if has(Code::UnknownSchema) => Self::UnknownSchema,
            0 => Self::NoEntries,
            count => Self::Skills(count),
        }
    }
}

impl Attempt {
    pub(super) fn new(url: Url, outcome: Outcome, is_decisive: bool) -> Self {
        Self {
            url,
            outcome,
            fault: None,
            status: None,
            answered_by: None,
            has_token: false,
            is_guessed: false,
            is_taken_as_absent: false,
            is_from_cache: false,
            is_decisive,
            validators: None,
        }
    }

    /// The URL that was requested.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// What it gave, in a few words.
    pub fn summary(&self) -> String {
        let outcome = match &self.outcome {
            _ if self.is_taken_as_absent => "not found (403)".to_owned(),
            Outcome::NoEntries if self.fault.is_some() => "no entry can be read".to_owned(),
            Outcome::NotThatFormat | Outcome::Page { .. } if let Some(fault) = &self.fault => {
                fault.clone()
            }
            Outcome::Skills(1) => "1 skill".to_owned(),
            Outcome::Skills(count) => format!("{count} skills"),
            Outcome::NoSection => "no `## Skills` section".to_owned(),
            Outcome::NoEntries => "lists no skill".to_owned(),
            Outcome::UnknownSchema => "unknown $schema".to_owned(),
            Outcome::Missing(status) => format!("not found ({status})"),
            Outcome::Html => "an HTML page".to_owned(),
            Outcome::NotThatFormat => "some other content".to_owned(),
            Outcome::Page { names_llms_txt: true } => "names an llms.txt".to_owned(),
            Outcome::Page { names_llms_txt: false } => "names no llms.txt".to_owned(),
            Outcome::Unchanged => "unchanged".to_owned(),
            Outcome::Failed(error) => {
                let message = error.to_string();
                message.strip_prefix(&format!("{}: ", self.url)).unwrap_or(&message).to_owned()
            }
        };
        if self.is_from_cache { format!("{outcome}, cached") } else { outcome }
    }

    /// Whether it is an index that may declare hashes, and that was not read for its `$schema`.
    pub(super) fn is_unread_index(&self) -> bool {
        matches!(self.outcome, Outcome::UnknownSchema)
    }

    /// The failure that leaves open what the source offers.
    pub(super) fn obstacle(&self) -> Option<&Error> {
        self.failure().filter(|_| !self.is_taken_as_absent)
    }

    fn failure(&self) -> Option<&Error> {
        match &self.outcome {
            Outcome::Failed(error) if self.is_decisive => Some(error),
            _ => None,
        }
    }

    /// Why hashes that the place may declare are not known. A 403 counts even where it is taken
    /// as absent, so that no installed skill loses its proof to one.
    pub(super) fn hidden_proof(&self) -> Option<Error> {
        let unread = || Error::new(ErrorKind::InvalidContent, self.to_string());
        match self.outcome {
            Outcome::UnknownSchema => Some(suggest_any_schema(unread())),
            Outcome::NoEntries if self.fault.is_some() => Some(unread().of_the_site()),
            _ => self.failure().cloned(),
        }
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.url, self.summary())
    }
}

impl serde::Serialize for Attempt {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Attempt", 2)?;
        fields.serialize_field("url", &self.url)?;
        fields.serialize_field("outcome", &self.summary())?;
        fields.end()
    }
}
