//! Markdown reduced to what a listing needs: headings, and runs of text with their links.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::continuation::{self, LOOSE_LINK};
use crate::Result;
use crate::diagnostic::Position;
use crate::listing::budget::Budget;
use crate::text::{Lines, excerpt, one_line};

/// A longer comment is cut, and then fails to parse. This keeps a line of many comments linear.
const MAX_COMMENT_BYTES: usize = 16 * 1024;
const MAX_HEADING_LENGTH: usize = 500;

pub(super) enum Block {
    Heading(Heading),
    Item(Item),
}

pub(super) struct Heading {
    pub(super) level: usize,
    pub(super) text: String,
    pub(super) position: Position,
}

/// A list item without its nested lists, a table row, or a line of a paragraph.
pub(super) struct Item {
    pub(super) is_listed: bool,
    pub(super) is_nested: bool,
    /// Link syntax in inline code is an example, not a link that Markdown failed to see.
    quotes_a_link: bool,
    pub(super) text: String,
    pub(super) links: Vec<Link>,
    pub(super) comments: Vec<HtmlComment>,
    /// The last of `comments` that names a hash.
    pub(super) last_hash: Option<usize>,
    /// Whether an earlier line has a link. `None` while the item is on its first line.
    is_linked_above: Option<bool>,
    /// The targets on lines below its first link, each with the number of comments before it.
    pub(super) later_links: Vec<(String, usize)>,
    pub(super) position: Position,
}

pub(super) struct Link {
    pub(super) target: String,
    /// Where its title stands in the item's text.
    pub(super) text: Range<usize>,
    pub(super) starts_line: bool,
    pub(super) is_bare: bool,
    pub(super) position: Position,
}

pub(super) struct HtmlComment {
    pub(super) text: String,
    /// Whether it seems to declare a skill's hash. Found once, however many links share it.
    pub(super) names_hash: bool,
    pub(super) position: Position,
}

/// Hands the blocks of `source` to `visit`, in order. The links of each must fit into `budget`,
/// at `link_cost` for one.
pub(super) fn read<'a>(
    source: &'a str,
    budget: Budget<'a>,
    link_cost: usize,
    visit: impl FnMut(Block) -> Result<()>,
) -> Result<()> {
    let mut walker = Walker {
        source,
        room: Room { budget, link_cost },
        lines: Lines::new(source),
        visit,
        open: None,
        is_finished: false,
        heading: None,
        depth: 0,
        in_code: false,
        read_comments_to: 0,
        read_lines_to: 0,
    };
    // Without the metadata option, leading YAML would become a second-level heading.
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let options = if source.starts_with("---") { options } else { Options::ENABLE_TABLES };
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        walker.event(event, range)?;
    }
    walker.flush()
}

/// The memory for the links of one item.
#[derive(Clone, Copy)]
struct Room<'a> {
    budget: Budget<'a>,
    link_cost: usize,
}

impl Room<'_> {
    fn check(self, item: &Item) -> Result<()> {
        let count = item.links.len() + item.later_links.len();
        self.budget.check(count.saturating_mul(self.link_cost))
    }
}

struct Walker<'a, Visit> {
    source: &'a str,
    room: Room<'a>,
    lines: Lines<'a>,
    visit: Visit,
    open: Option<Item>,
    /// The open item takes no more text, but a comment on a line of its own still belongs to it.
    is_finished: bool,
    heading: Option<usize>,
    depth: usize,
    in_code: bool,
    read_comments_to: usize,
    read_lines_to: usize,
}

impl<Visit: FnMut(Block) -> Result<()>> Walker<'_, Visit> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) -> Result<()> {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => self.in_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => self.in_code = false,
            _ if self.in_code => {}
            Event::Start(Tag::Heading { level, .. }) if self.depth == 0 => {
                self.begin(range.start, false)?;
                self.heading = Some(level as usize);
            }
            Event::Start(Tag::Item) => {
                self.depth += 1;
                self.begin(range.start, true)?;
            }
            Event::Start(Tag::TableRow) => self.begin(range.start, true)?,
            Event::End(TagEnd::Item) => {
                self.depth -= 1;
                self.is_finished = true;
            }
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableRow | TagEnd::TableHead,
            )
            | Event::SoftBreak
            | Event::HardBreak
                if self.depth == 0 =>
            {
                self.is_finished = true;
            }
            Event::End(TagEnd::Paragraph | TagEnd::TableCell)
            | Event::SoftBreak
            | Event::HardBreak => {
                self.item(range.end)?.text.push(' ');
            }
            Event::Start(Tag::Link { link_type, dest_url, .. })
                if range.start >= self.read_comments_to =>
            {
                self.enter_line(range.start)?;
                // A link that is wrapped does not start a line with its second half.
                self.pass_line(range.end);
                let (position, room) = (self.lines.position(range.start), self.room);
                let item = self.item(range.start)?;
                room.check(item)?;
                item.links.push(Link {
                    target: dest_url.into_string(),
                    text: item.text.len()..item.text.len(),
                    starts_line: item.is_at_start(),
                    is_bare: link_type == LinkType::Autolink,
                    position,
                });
            }
            Event::End(TagEnd::Link) if range.start >= self.read_comments_to => {
                if let Some(Item { links, text, .. }) = &mut self.open
                    && let Some(link) = links.last_mut()
                {
                    link.text.end = text.len();
                }
            }
            Event::Text(text) if !text.contains('<') => self.text(&text, range.start)?,
            Event::Code(text) => {
                self.text(&text, range.start)?;
                if let Some(item) = self.open.as_mut().filter(|_| text.contains("](")) {
                    item.quotes_a_link = true;
                }
            }
            Event::Text(text) => {
                // A comment that never closes is text to Markdown, but may still name a hash.
                self.text(text.split("<!--").next().unwrap_or_default(), range.start)?;
                self.comments(range)?;
            }
            Event::InlineHtml(_) | Event::Html(_) => self.comments(range)?,
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, text: &str, offset: usize) -> Result<()> {
        let is_comment =
            offset < self.read_comments_to || self.source[offset..].starts_with("<!--");
        if !is_comment {
            self.enter_line(offset)?;
            self.item(offset)?.text.push_str(text);
        }
        Ok(())
    }

    /// Notes that the line of `offset` is read, and gives its rest unless it was so before.
    fn pass_line(&mut self, offset: usize) -> Option<Range<usize>> {
        if offset < self.read_lines_to {
            return None;
        }
        let end = self.source[offset..].find('\n').map_or(self.source.len(), |end| offset + end);
        self.read_lines_to = end + 1;
        Some(offset..end)
    }

    /// Keeps a list item from swallowing a mistyped entry below it, and with it that entry's hash.
    fn enter_line(&mut self, offset: usize) -> Result<()> {
        let Some(line) = self.pass_line(offset) else { return Ok(()) };
        let is_continued = |item: &&mut Item| {
            self.depth > 0 && !self.is_finished && !(item.text.is_empty() && item.links.is_empty())
        };
        let Some(item) = self.open.as_mut().filter(is_continued) else { return Ok(()) };
        let line = self.source[line].split("<!--").next().unwrap_or_default();
        let is_linked = item.is_linked_above.unwrap_or_else(|| LOOSE_LINK.is_match(&item.text))
            || !item.links.is_empty();
        item.is_linked_above = Some(is_linked || LOOSE_LINK.is_match(line));
        if is_linked && continuation::is_entry(line) {
            return self.begin(offset, false);
        }
        if is_linked {
            let comments = item.comments.len();
            for target in continuation::targets(line) {
                self.room.check(item)?;
                item.later_links.push((target.to_owned(), comments));
            }
        }
        Ok(())
    }

    /// Collects the comments that start in `range`, each to the last `-->` before the next one.
    fn comments(&mut self, range: Range<usize>) -> Result<()> {
        let source = self.source;
        for (index, _) in source[range.clone()].match_indices('<') {
            let start = range.start + index;
            if start < self.read_comments_to || !source[start..].starts_with("<!--") {
                continue;
            }
            let window = &source[start..source.floor_char_boundary(start + MAX_COMMENT_BYTES)];
            let window = window[1..].find("<!--").map_or(window, |next| &window[..=next]);
            let line_end =
                |from: usize| window[from..].find('\n').map_or(window.len(), |end| from + end);
            let mut end = line_end(window.find("-->").unwrap_or(0));
            // JSON over several lines may hold a `-->`, and go on after it.
            while !window[..end].trim_end().ends_with("-->")
                && window[end..].trim_start().starts_with(['"', '}', ']'])
            {
                end = line_end(end + 1);
            }
            let line = &window[..end];
            let text = line.rfind("-->").map_or(line, |end| &line[..end + 3]);
            self.read_comments_to = start + text.len();
            let position = self.lines.position(start);
            if self.open.is_none() {
                self.begin(start, false)?;
            }
            if let Some(item) = &mut self.open {
                let names_hash = super::comment::names_hash(text);
                item.last_hash = names_hash.then_some(item.comments.len()).or(item.last_hash);
                item.comments.push(HtmlComment { text: text.to_owned(), names_hash, position });
            }
        }
        Ok(())
    }

    /// The item that text at `offset` belongs to.
    fn item(&mut self, offset: usize) -> Result<&mut Item> {
        if self.is_finished {
            self.flush()?;
        }
        Ok(self.open.get_or_insert_with(|| Item::new(self.lines.position(offset), false, false)))
    }

    fn begin(&mut self, offset: usize, is_listed: bool) -> Result<()> {
        self.flush()?;
        self.open = Some(Item::new(self.lines.position(offset), is_listed, self.depth > 1));
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.is_finished = false;
        let Some(mut item) = self.open.take() else {
            return Ok(());
        };
        if let Some(level) = self.heading.take() {
            let heading =
                Heading { level, text: heading_text(&item.text), position: item.position };
            (self.visit)(Block::Heading(heading))?;
        } else if let Some(title) = item.text.strip_prefix("##").filter(|_| !item.is_listed) {
            // `##Skills`, without the space, is a paragraph to Markdown.
            let heading = Heading { level: 2, text: heading_text(title), position: item.position };
            return (self.visit)(Block::Heading(heading));
        }
        if item.links.is_empty() {
            item.find_loose_links(self.room)?;
        }
        (self.visit)(Block::Item(item))
    }
}

fn heading_text(text: &str) -> String {
    one_line(&excerpt(text, MAX_HEADING_LENGTH))
}

impl Item {
    fn new(position: Position, is_listed: bool, is_nested: bool) -> Self {
        Self {
            is_listed,
            is_nested,
            quotes_a_link: false,
            text: String::new(),
            links: Vec::new(),
            comments: Vec::new(),
            last_hash: None,
            is_linked_above: None,
            later_links: Vec::new(),
            position,
        }
    }

    /// Whether it has nothing so far, or only a bullet that Markdown does not know.
    fn is_at_start(&self) -> bool {
        self.links.is_empty()
            && (self.text.trim().is_empty()
                || !self.is_listed && continuation::after_bullet(&self.text) == Some(""))
    }

    fn find_loose_links(&mut self, room: Room<'_>) -> Result<()> {
        if self.quotes_a_link || !self.text.contains('/') {
            return Ok(());
        }
        let source = std::mem::take(&mut self.text);
        let mut copied = 0;
        for found in LOOSE_LINK.captures_iter(&source) {
            let whole = found.get_match();
            let (title, target, end) =
                if let (Some(title), Some(target)) = (found.name("title"), found.name("target")) {
                    (title.as_str(), target.as_str(), whole.end())
                } else {
                    let url = whole.as_str().trim_end_matches(continuation::AFTER_URL);
                    ("", url, whole.start() + url.len())
                };
            if target.contains(['{', '*', '$']) {
                // A pattern, such as `/skills/{name}/SKILL.md`.
                continue;
            }
            room.check(self)?;
            self.text.push_str(&source[copied..whole.start()]);
            let start = self.text.len();
            self.links.push(Link {
                target: target.trim().to_owned(),
                text: start..start + title.len(),
                starts_line: self.is_at_start(),
                is_bare: true,
                position: self.position,
            });
            self.text.push_str(title);
            copied = end;
        }
        self.text.push_str(&source[copied..]);
        Ok(())
    }
}
