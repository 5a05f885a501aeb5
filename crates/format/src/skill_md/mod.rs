//! SKILL.md: YAML frontmatter between two `---` lines, then Markdown.

mod fields;
mod lenient;
mod profile;
mod references;
mod rules;
mod yaml;

use std::collections::HashMap;

use serde_json::{Map, Value};

pub use self::fields::{Complexity, Requirements, Tier, TimeToLearn};
pub use self::profile::Profile;
pub use self::references::{Need, Reference, Referrer, Target, references};
pub use self::rules::MAX_DESCRIPTION_LENGTH;
pub(crate) use self::rules::name_fault;
use crate::diagnostic::Position;
use crate::text::{decode_document, excerpt, one_line};
use crate::{Code, Diagnostic, Error, ErrorKind, Limit, Limits, Result, Severity};

/// Frontmatter that starts later than this is taken for a rule in the text.
const MAX_LINES_BEFORE_FRONTMATTER: usize = 20;

/// A parsed SKILL.md. Its texts are the publisher's: print them through [`crate::visible`].
#[derive(Clone, Debug, PartialEq)]
pub struct SkillMd {
    name: Option<String>,
    description: String,
    frontmatter: Frontmatter,
    body: String,
    diagnostics: Vec<Diagnostic>,
}

/// The top-level keys, and the line of the file that each stands on.
#[derive(Clone, Debug, Default, PartialEq)]
struct Frontmatter {
    fields: Map<String, Value>,
    lines: HashMap<String, usize>,
}

impl Frontmatter {
    /// The key as the file spells it: exactly so, or else in another letter case.
    fn key(&self, name: &str) -> Option<&String> {
        let exact = self.fields.get_key_value(name).map(|(key, _)| key);
        exact.or_else(|| self.fields.keys().find(|key| key.eq_ignore_ascii_case(name)))
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.fields.get(self.key(name)?)
    }

    fn position(&self, name: &str) -> Position {
        let line = self.key(name).and_then(|key| self.lines.get(key));
        line.map_or(Position::START, |line| Position::line(*line))
    }
}

/// A SKILL.md cut at its two `---` lines.
struct Parts<'a> {
    yaml: &'a str,
    /// The line of the file on which `yaml` starts.
    first_line: usize,
    body: &'a str,
}

impl SkillMd {
    /// Reads a SKILL.md as leniently as is safe, with a warning for each liberty. A file without
    /// frontmatter or without a description is rejected.
    pub fn parse(bytes: &[u8], limits: &Limits) -> Result<Self> {
        Self::read(bytes, limits, |_, _| {})
    }

    /// Holds a SKILL.md to the Agent Skills specification, as its validator `skills-ref` does.
    /// `folder` is the name of the folder that the file is in, if it is in one.
    pub fn parse_strict(bytes: &[u8], folder: Option<&str>, limits: &Limits) -> Result<Self> {
        let mut skill = Self::read(bytes, limits, |parts, diagnostics| {
            diagnostics.extend(yaml::feature_beyond_strict(parts.yaml, parts.first_line));
        })?;
        let mut diagnostics = std::mem::take(&mut skill.diagnostics);
        diagnostics.extend(folder.and_then(|folder| rules::folder_mismatch(&skill, folder)));
        skill.diagnostics = diagnostics.into_iter().map(rules::to_the_letter).collect();
        match skill.diagnostics.iter().position(|remark| remark.severity() == Severity::Error) {
            None => Ok(skill),
            Some(index) => {
                let cause = skill.diagnostics.remove(index);
                Err(Error::rejected(ErrorKind::InvalidContent, cause, skill.diagnostics))
            }
        }
    }

    /// Whatever frontmatter there is, within the default limits.
    pub(crate) fn parse_unjudged(bytes: &[u8]) -> Result<Self> {
        Self::read_unjudged(bytes, &Limits::default(), |_, _| {})
    }

    fn read(
        bytes: &[u8],
        limits: &Limits,
        inspect: impl FnOnce(&Parts<'_>, &mut Vec<Diagnostic>),
    ) -> Result<Self> {
        let mut skill = Self::read_unjudged(bytes, limits, inspect)?;
        if let Some(cause) = rules::missing_description(&skill) {
            return Err(Error::rejected(ErrorKind::InvalidContent, cause, skill.diagnostics));
        }
        let remarks = rules::check(&skill);
        skill.diagnostics.extend(remarks);
        skill.diagnostics.sort_by_key(Diagnostic::line);
        Ok(skill)
    }

    /// Reads the frontmatter and applies no rule to its fields, so the description may be empty.
    fn read_unjudged(
        bytes: &[u8],
        limits: &Limits,
        inspect: impl FnOnce(&Parts<'_>, &mut Vec<Diagnostic>),
    ) -> Result<Self> {
        limits.check(Limit::SkillMdBytes, bytes.len())?;
        let mut diagnostics = Vec::new();
        let text = decode_document(bytes, &mut diagnostics)?.replace("\r\n", "\n");
        if bytes.starts_with(b"\xEF\xBB\xBF") {
            let message = "the file starts with a byte order mark; some agents skip such a skill";
            diagnostics.push(Diagnostic::warning(Code::ByteOrderMark, message).at(Position::START));
        }
        let reject = |cause: Diagnostic, earlier: &[Diagnostic]| {
            let kind = if cause.code() == Code::Limit {
                ErrorKind::Limit
            } else {
                ErrorKind::InvalidContent
            };
            Error::rejected(kind, cause, earlier.to_vec())
        };
        let parts = split(&text, &mut diagnostics).map_err(|cause| reject(cause, &diagnostics))?;
        limits.check(Limit::FrontmatterBytes, parts.yaml.len())?;
        inspect(&parts, &mut diagnostics);
        let frontmatter =
            lenient::read(&parts, &mut diagnostics).map_err(|cause| reject(cause, &diagnostics))?;

        let description = frontmatter.get("description").and_then(fields::text).unwrap_or_default();
        let name = frontmatter.get("name").and_then(fields::text);
        Ok(Self { name, description, frontmatter, body: parts.body.to_owned(), diagnostics })
    }

    /// The name, as the file has it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The description, which is never empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Every key of the frontmatter, known or not. A number that JSON would respell, such as
    /// `1.10`, is a string.
    pub fn frontmatter(&self) -> &Map<String, Value> {
        &self.frontmatter.fields
    }

    /// The Markdown after the frontmatter, with LF line endings.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The liberties taken.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The line of the file on which the top-level key `name` stands.
    #[doc(hidden)]
    pub fn line_of(&self, name: &str) -> Option<usize> {
        self.field(name).map(|(_, line)| line)
    }

    /// The value of a top-level key, with its line.
    pub(crate) fn field(&self, name: &str) -> Option<(&Value, usize)> {
        Some((self.frontmatter.get(name)?, self.frontmatter.position(name).line))
    }
}

fn split<'a>(text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> Result<Parts<'a>, Diagnostic> {
    let mut offset = 0;
    let mut rules = text.split_inclusive('\n').enumerate().filter_map(|(index, line)| {
        let range = offset..offset + line.len();
        offset = range.end;
        (line.trim_end() == "---").then_some((index, range))
    });
    let missing = || {
        let start = one_line(&excerpt(text.trim_start().lines().next().unwrap_or_default(), 60));
        let message = match start.as_str() {
            "" => "the file is empty".to_owned(),
            _ if text.trim_start().starts_with("---\r") => {
                "its lines end in CR alone, which agents do not read; save it with LF or CRLF"
                    .to_owned()
            }
            _ => format!(
                "there is no frontmatter between two `---` lines; the file starts with `{start}`"
            ),
        };
        Diagnostic::error(Code::MissingFrontmatter, message).at(Position::START)
    };
    let (index, opening) = rules
        .next()
        .filter(|(index, _)| *index <= MAX_LINES_BEFORE_FRONTMATTER)
        .ok_or_else(missing)?;
    let Some((_, closing)) = rules.next() else {
        let unclosed = Diagnostic::error(
            Code::MissingFrontmatter,
            "the frontmatter has no closing `---` line",
        );
        return Err(if index == 0 { unclosed.at(Position::START) } else { missing() });
    };
    let yaml = &text[opening.end..closing.start];
    if index > 0 {
        if !yaml.lines().any(|line| line.starts_with("description:")) {
            return Err(missing());
        }
        let message =
            "the frontmatter does not start on the first line; most agents skip such a skill";
        diagnostics.push(
            Diagnostic::warning(Code::TextBeforeFrontmatter, message).at(Position::line(index + 1)),
        );
    }
    Ok(Parts { yaml, first_line: index + 2, body: &text[closing.end..] })
}
