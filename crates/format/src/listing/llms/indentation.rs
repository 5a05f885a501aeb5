//! Lists that are indented so far that Markdown takes them for code.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

fn starts_entry(line: &str) -> bool {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    rest.starts_with("<!--")
        || rest
            .strip_prefix(['-', '*', '+', '.'])
            .is_some_and(|rest| rest.trim_start().starts_with('['))
}

/// `text` without the indentation of those code blocks that start like an entry or a comment.
/// Every line keeps its number.
pub(super) fn unindent_lists(text: &str) -> Cow<'_, str> {
    if !text.lines().any(|line| line.starts_with([' ', '\t']) && starts_entry(line)) {
        return Cow::Borrowed(text);
    }
    let (mut plain, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            && range.start >= copied
            && starts_entry(&text[range.clone()])
        {
            plain.push_str(text[copied..range.start].trim_end_matches([' ', '\t']));
            plain.extend(
                text[range.clone()]
                    .split_inclusive('\n')
                    .map(|line| line.trim_start_matches([' ', '\t'])),
            );
            copied = range.end;
        }
    }
    Cow::Owned(plain + &text[copied..])
}
