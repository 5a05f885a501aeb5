//! Where new entries go in an llms.txt. Text is only ever inserted.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::document::words;

/// The headings that are in no list or quote, each with its level and bytes.
fn headings(text: &str) -> Vec<(HeadingLevel, Range<usize>)> {
    let options = if text.starts_with("---") {
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
    } else {
        Options::empty()
    };
    let (mut headings, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if let (0, Tag::Heading { level, .. }) = (depth, tag) {
                    headings.push((level, range));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    headings
}

/// `text` with `entries`, whole lines, added to its Skills section. `listed` are the ends of the
/// list items that it has already.
pub(super) fn insert(text: &str, entries: &str, listed: &[usize]) -> String {
    let headings = headings(text);
    let find = |title: &str| {
        headings.iter().position(|(level, range)| {
            *level == HeadingLevel::H2 && words(&text[range.clone()]) == title
        })
    };
    let start = |index: usize| {
        headings
            .get(index)
            .map_or(text.len(), |(_, range)| text[..range.start].trim_end_matches(' ').len())
    };
    let (offset, addition, starts_block) = match find("skills") {
        Some(index) => {
            let section = start(index)..start(index + 1);
            match listed.iter().rfind(|end| section.contains(&(**end - 1))) {
                Some(end) => (after_sub_items(text, *end), entries.to_owned(), false),
                None => (section.end, entries.to_owned(), true),
            }
        }
        // By llms.txt's convention, `## Optional` is the last section.
        None => {
            (find("optional").map_or(text.len(), start), format!("## Skills\n\n{entries}"), true)
        }
    };
    let (before, after) = text.split_at(offset);
    let breaks = before[before.trim_end().len()..].matches('\n').count();
    let lead = "\n".repeat(if before.is_empty() {
        0
    } else {
        (1 + usize::from(starts_block)).saturating_sub(breaks)
    });
    let lead =
        if lead.is_empty() && !before.is_empty() && !before.ends_with('\n') { "\n" } else { &lead };
    // Without an empty line, what follows would run on into the last entry.
    let is_apart = after.is_empty() || after.starts_with(['\r', '\n']) || after.starts_with("- ");
    let addition = format!("{lead}{addition}{}", if is_apart { "" } else { "\n" });
    let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    format!("{before}{}{after}", if has_crlf { addition.replace('\n', "\r\n") } else { addition })
}

fn after_sub_items(text: &str, end: usize) -> usize {
    let lines = text[end..].split_inclusive('\n');
    let is_indented = |line: &&str| line.starts_with([' ', '\t']) && !line.trim().is_empty();
    end + lines.take_while(is_indented).map(str::len).sum::<usize>()
}
