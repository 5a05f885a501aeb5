//! Bringing the entries of llms.txt up to date, and leaving every other byte.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::json;
use skillfetch_format::{Code, Entry, Limits, Listing};

use super::entry_text::{COMMENT, EntryText};
use super::ownership::{Leftover, Ownership, by_name};
use super::sources::Skill;
use super::{Published, index, section};
use crate::Problem;
use crate::document::Document;
use crate::layout::LLMS_TXT;

const NEW_FILE: &str = "# Agent Skills\n";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The new content of llms.txt, or nothing, with an error among the `problems`.
pub(super) fn update(
    label: &str,
    before: Option<&[u8]>,
    published: &[(&Skill, Published)],
    ownership: &Ownership<'_>,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<String> {
    let bytes = before.unwrap_or_default();
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let mut editor = Editor { label, published, ownership, limits, problems };
    let (document, listing) = editor.read(bytes)?;
    if document.text.as_bytes() != &bytes[mark.len()..] {
        let problem =
            Problem::error(Code::Encoding, "the file is not UTF-8, so it cannot be edited safely");
        editor.problems.push(problem.in_file(label));
        return None;
    }
    // Each further reading would drop one more mark, and shift every offset.
    if document.text.starts_with(BYTE_ORDER_MARK) {
        let problem = Problem::error(Code::Encoding, "the file starts with two byte order marks");
        editor.problems.push(problem.in_file(label));
        return None;
    }
    if let Some(problem) = document.lone_carriage_returns() {
        editor.problems.push(problem);
        return None;
    }
    let (text, listed) = editor.revise(&document, &listing);
    let text = editor.add(if bytes == mark.as_bytes() { NEW_FILE } else { &text }, &listed)?;
    editor.read_back(&text, &document);
    Some(format!("{mark}{text}"))
}

struct Editor<'a> {
    label: &'a str,
    published: &'a [(&'a Skill, Published)],
    ownership: &'a Ownership<'a>,
    limits: &'a Limits,
    problems: &'a mut Vec<Problem>,
}

/// The entries of the skills sections. A link elsewhere is the user's prose.
fn entries(listing: &Listing) -> &[Entry] {
    let is_elsewhere =
        listing.diagnostics().iter().any(|remark| remark.code() == Code::OutsideSection);
    if is_elsewhere { &[] } else { listing.skills() }
}

/// The bytes of the entry that starts on `line`, with the lines that continue it.
fn span(document: &Document, line: usize) -> Range<usize> {
    let continues = |range: &Range<usize>| {
        let text = &document.text[range.clone()];
        let is_item = ["- ", "* ", "+ "].iter().any(|marker| text.trim_start().starts_with(marker));
        text.starts_with([' ', '\t'])
            && !is_item
            && !text.trim().is_empty()
            && EntryText::parse(text).is_none()
            || COMMENT.find(text).is_some_and(|comment| comment.start() == 0)
    };
    let last =
        (line + 1..usize::MAX).map(|number| document.line(number)).take_while(continues).last();
    document.line(line).start..last.unwrap_or(document.line(line)).end
}

/// Whether the line after the entry at `span` is indented deeper than the entry.
fn has_sub_items(text: &str, span: &Range<usize>) -> bool {
    let indent = |start: usize| {
        let line = text[start..].lines().next().filter(|line| !line.trim().is_empty());
        line.map_or(0, |line| line.len() - line.trim_start().len())
    };
    indent(span.end) > indent(span.start)
}

impl Editor<'_> {
    fn read(&mut self, bytes: &[u8]) -> Option<(Document, Listing)> {
        let document = Document::new(self.label, bytes);
        match Listing::from_llms_txt(bytes, &self.ownership.base.url(LLMS_TXT), self.limits) {
            Ok(listing) => Some((document, listing)),
            Err(error) => {
                self.problems
                    .extend(error.diagnostics().iter().map(|remark| document.remark(remark)));
                None
            }
        }
    }

    /// Updates or removes the entries that are there, and returns the skills that have one.
    fn revise(&mut self, document: &Document, listing: &Listing) -> (String, HashSet<String>) {
        let skills = by_name(self.published);
        let (mut text, mut copied, mut listed) = (String::new(), 0, HashSet::new());
        for entry in entries(listing) {
            let span = span(document, entry.line());
            let parsed =
                EntryText::parse(&document.text[span.clone()]).filter(|_| span.start >= copied);
            let url = entry.url();
            let resolves = |link: &&str| {
                self.ownership
                    .base
                    .url(LLMS_TXT)
                    .join(link)
                    .is_ok_and(|target| target.path() == url.path())
            };
            let link = parsed
                .as_ref()
                .map(|parsed| parsed.link.as_str())
                .filter(resolves)
                .map(str::to_owned);
            let parsed = parsed.filter(|_| link.is_some());
            let link = link.unwrap_or_else(|| url.to_string());
            let name = self.ownership.name_in(LLMS_TXT, &link);
            let own = name.and_then(|name| skills.get(&*name).copied());
            listed.extend(own.map(|(skill, _)| skill.name.to_string()));
            let has_additions = parsed.as_ref().is_some_and(EntryText::has_additions)
                || has_sub_items(&document.text, &span);
            let (replacement, problem) = match (own, parsed) {
                (Some((skill, published)), Some(mut parsed)) => {
                    let problem = self.refresh(&mut parsed, skill, published, entry.description());
                    (Some(parsed.to_string()), problem)
                }
                (Some((skill, _)), None) => {
                    let message = format!(
                        "the entry of `{}` is in a form that cannot be updated",
                        skill.name
                    );
                    let fix = "write it as `- [title](URL): description`, or delete it to have it written anew";
                    (None, Some(Problem::error(Code::EntrySyntax, message).with_fix(fix).into()))
                }
                (None, parsed) => match self.ownership.leftover(
                    LLMS_TXT,
                    &link,
                    entry.name(),
                    Some(entry.description()).filter(|_| !has_additions),
                    &skills,
                ) {
                    Leftover::Remove => (parsed.map(|_| String::new()), None),
                    Leftover::Keep(problem) => (None, problem),
                },
            };
            self.problems.extend(problem.map(|problem| document.at_line(*problem, entry.line())));
            if let Some(replacement) = replacement {
                text += &document.text[copied..span.start];
                text += &replacement;
                copied = span.end;
            }
        }
        (text + &document.text[copied..], listed)
    }

    fn refresh(
        &self,
        entry: &mut EntryText<'_>,
        skill: &Skill,
        published: &Published,
        listed: &str,
    ) -> Option<Box<Problem>> {
        let written = Some(entry.link.as_str()).filter(|link| !link.is_empty());
        entry.link = self.ownership.link(LLMS_TXT, &published.path, written);
        let version = self.ownership.version(skill, entry.fields.get("version"));
        index::set(&mut entry.fields, "version", version);
        index::set(&mut entry.fields, "sha256", Some(json!(published.sha256)));
        let verdict = self.ownership.may_describe(skill, listed);
        // Prose that does not start with the colon holds more than the description.
        let is_only_description = entry.prose.is_empty() || entry.prose.starts_with(':');
        if verdict.is_ok() && is_only_description && listed != skill.description {
            entry.describe(&skill.description);
        }
        verdict.err()
    }

    fn add(&mut self, text: &str, listed: &HashSet<String>) -> Option<String> {
        let mut lines = String::new();
        for (skill, published) in
            self.published.iter().filter(|(skill, _)| !listed.contains(skill.name.as_str()))
        {
            let blank = format!("- [{}]()\n", skill.name);
            let mut entry = EntryText::parse(&blank)?;
            self.refresh(&mut entry, skill, published, "");
            lines += &entry.to_string();
        }
        if lines.is_empty() {
            return Some(text.to_owned());
        }
        let (document, listing) = self.read(text.as_bytes())?;
        let spans = entries(&listing).iter().map(|entry| span(&document, entry.line()));
        let items = spans.filter(|span| EntryText::parse(&text[span.clone()]).is_some());
        Some(section::insert(text, &lines, &items.map(|span| span.end).collect::<Vec<_>>()))
    }

    /// Reads the result as a client would. Odd Markdown, such as a code fence that never closes,
    /// could hide an entry, and a second entry for one URL could contradict it.
    fn read_back(&mut self, text: &str, original: &Document) {
        let Some((_, listing)) = self.read(text.as_bytes()) else { return };
        if self.problems.iter().any(Problem::is_error) {
            return;
        }
        // In reverse, so that the first entry for a URL is the one that stays.
        let by_url: HashMap<_, _> =
            entries(&listing).iter().rev().map(|entry| (entry.url(), entry)).collect();
        for (skill, published) in self.published {
            let url = self.ownership.base.url(&published.path);
            let entry = by_url.get(&url).copied();
            if entry.is_none_or(|entry| {
                entry.defect().is_some() || entry.sha256() != Some(published.sha256)
            }) {
                let problem = Problem::error(
                    Code::EntrySyntax,
                    format!("clients could not read the entry of `{}`", skill.name),
                )
                .with_fix("close any open code fence or comment, and list each skill once");
                let details =
                    entry.and_then(Entry::defect).map(ToString::to_string).into_iter().collect();
                self.problems.push(Problem { details, ..problem }.in_file(&original.label));
            }
        }
    }
}
