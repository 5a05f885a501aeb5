//! What each place gave, and the error when none gave a skill.

use std::fmt;

use serde::ser::SerializeStruct as _;
use skillfetch_format::{Code, Error, ErrorKind, Listing, NextStep};
use url::Url;

use crate::{Source, Validators};

pub(super) fn suggest_any_schema(error: Error) -> Error {
    error.suggest([NextStep::AnySchema], |[flag]| {
        format!("pass {flag} to read an index of an unknown $schema")
    })
}

/// One URL that discovery tried.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub(super) url: Url,
    pub(super) outcome: Outcome,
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
    /// The URL that was requested.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// What it gave, in a few words.
    pub fn summary(&self) -> String {
        let outcome = match &self.outcome {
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
        match &self.outcome {
            Outcome::Failed(error) if self.is_decisive => Some(error),
            _ => None,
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

pub(super) fn nothing_found(source: &Source, attempts: &[Attempt], listing: &Listing) -> Error {
    // `rev` makes the first of equals win, and that is llms.txt.
    let obstacle = attempts
        .iter()
        .rev()
        .filter_map(Attempt::obstacle)
        .max_by_key(|error| error.kind().exit_code());
    let mut error = obstacle.cloned().unwrap_or_else(|| no_skills(source, attempts, listing));
    // Three times the same DNS failure says no more than one.
    let is_all_alike = attempts
        .iter()
        .all(|attempt| attempt.obstacle().is_some_and(|other| other.kind() == error.kind()));
    if !is_all_alike {
        let origin = source.origin();
        let shown = |attempt: &Attempt| {
            let url = attempt.url.as_str();
            url.strip_prefix(origin.as_str())
                .filter(|path| path.starts_with('/'))
                .unwrap_or(url)
                .to_owned()
        };
        let width = attempts.iter().map(|attempt| shown(attempt).len()).max().unwrap_or(0).min(46);
        for attempt in attempts {
            error = error.with_detail(format!("{:width$}  {}", shown(attempt), attempt.summary()));
        }
    }
    error.with_diagnostics(listing.diagnostics().to_vec())
}

fn no_skills(source: &Source, attempts: &[Attempt], listing: &Listing) -> Error {
    let llms_txt = attempts.iter().find(|attempt| attempt.url.path().ends_with("llms.txt"));
    let cause = match llms_txt.map(|attempt| &attempt.outcome) {
        Some(Outcome::Missing(_)) => ": it has no llms.txt",
        Some(Outcome::Html) => ": it serves an HTML page in place of llms.txt",
        Some(Outcome::NoSection) => ": its llms.txt has no `## Skills` section",
        Some(Outcome::NoEntries) => ": its Skills section links no SKILL.md or archive",
        _ => "",
    };
    let error = Error::new(ErrorKind::NoSkills, format!("{source} offers no skills{cause}"));
    if attempts.iter().any(Attempt::is_unread_index) {
        suggest_any_schema(error)
    } else if let Some(link) = listing.other_links().first() {
        error.suggest([NextStep::Pick { name: link.name().to_owned() }], |[pick]| {
            format!("some links may be skills all the same; try one with {pick}")
        })
    } else if attempts.iter().any(|attempt| attempt.is_from_cache) {
        error.suggest([NextStep::Refresh], |[refresh]| {
            format!("some answers are from the cache; {refresh} asks the site again")
        })
    } else {
        error.with_hint("try the site's documentation host or path, or the URL of a SKILL.md")
    }
}
