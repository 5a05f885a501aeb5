//! One entry of llms.txt, cut into the parts that `publish` may change and those that it may not.

use std::fmt;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use serde_json::{Map, Value};

use crate::document::same_words;

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?<open>\s*(?:[-*+]|\d+[.)])\s+\[[^\]]*\]\(\s*<?)(?<link>[^)\s>]*)(?<close>[^)]*\))",
    )
    .expect("the pattern is valid")
});
pub(super) static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<!--\s*skill\s*:\s*").expect("the pattern is valid"));

pub(super) struct EntryText<'a> {
    open: &'a str,
    pub(super) link: String,
    close: &'a str,
    /// The colon and the description.
    pub(super) prose: String,
    /// Space, and comments that are not the skill's.
    gap: &'a str,
    /// The skill's comment, as written and as read.
    comment: Option<(&'a str, Map<String, Value>)>,
    pub(super) fields: Map<String, Value>,
    rest: &'a str,
}

impl<'a> EntryText<'a> {
    /// Cuts up `- [title](link): description <!-- skill: {...} -->`, and no other form.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let found = LINK.captures(text)?;
        let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
        let after = &text[found.get_match().end()..];
        let prose = after.split("<!--").next().unwrap_or_default().trim_end();
        let after = &after[prose.len()..];
        let (gap, comment, rest) = match COMMENT.find(after) {
            None => ("", None, after),
            Some(start) => {
                let json = &after[start.end()..];
                let mut values = serde_json::Deserializer::from_str(json).into_iter();
                let fields: Map<String, Value> = values.next()?.ok()?;
                let rest = json[values.byte_offset()..].trim_start().strip_prefix("-->")?;
                (
                    &after[..start.start()],
                    Some((&after[start.start()..after.len() - rest.len()], fields)),
                    rest,
                )
            }
        };
        Some(Self {
            open: part("open"),
            link: part("link").to_owned(),
            close: part("close"),
            prose: prose.to_owned(),
            gap: if comment.is_some() { gap } else { " " },
            fields: comment.as_ref().map(|(_, fields)| fields.clone()).unwrap_or_default(),
            comment,
            rest,
        })
    }

    /// Whether it has a field or a comment that `publish` does not write.
    pub(super) fn has_additions(&self) -> bool {
        self.fields.keys().any(|key| key != "sha256" && key != "version")
            || [self.gap, self.rest].iter().any(|text| !text.trim().is_empty())
    }

    pub(super) fn describe(&mut self, description: &str) {
        self.prose = format!(": {}", as_markdown(description));
    }
}

impl fmt::Display for EntryText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { open, link, close, prose, gap, rest, .. } = self;
        write!(f, "{open}{link}{close}{prose}{gap}")?;
        if let Some((written, _)) = self.comment.as_ref().filter(|(_, read)| *read == self.fields) {
            return write!(f, "{written}{rest}");
        }
        // Only strings can hold these, where they might end the comment or open a code span.
        let json = Value::from(self.fields.clone()).to_string();
        let json = json.replace("-->", "--\\u003e").replace('<', "\\u003c").replace('`', "\\u0060");
        write!(f, "<!-- skill: {json} -->{rest}")
    }
}

/// `description`, escaped only if Markdown would find a link, a tag or a comment in it.
fn as_markdown(description: &str) -> String {
    let line = format!(": {description}");
    let shown = Parser::new(&line).try_fold(String::new(), |shown, event| match event {
        Event::Text(text) | Event::Code(text) => Some(shown + &text),
        Event::Start(Tag::Paragraph | Tag::Emphasis | Tag::Strong) | Event::End(_) => Some(shown),
        _ => None,
    });
    if !description.contains("<!--") && shown.is_some_and(|shown| same_words(&shown, description)) {
        return description.to_owned();
    }
    let mut escaped = String::new();
    for c in description.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '&' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
