//! Reading frontmatter that YAML would reject or cut short.

use serde_json::Value;

use super::{Frontmatter, Parts, yaml};
use crate::diagnostic::Position;
use crate::{Code, Diagnostic};

/// A top-level key with every line up to the next one.
struct Block<'a> {
    key: &'a str,
    line: usize,
    /// What follows the colon, then the further lines.
    value: Vec<&'a str>,
}

pub(super) fn read(
    parts: &Parts<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Frontmatter, Diagnostic> {
    let blocks = blocks(parts);
    let mut frontmatter = match yaml::parse(parts.yaml, parts.first_line) {
        Ok(frontmatter) => frontmatter,
        Err(cause) if cause.code() == Code::Limit => return Err(cause),
        Err(cause) => {
            let message = format!(
                "invalid YAML ({}); read line by line, but some agents skip such a skill",
                cause.message()
            );
            let position =
                Position { line: cause.line().unwrap_or(1), column: cause.column().unwrap_or(1) };
            diagnostics.push(Diagnostic::warning(Code::InvalidYaml, message).at(position));
            read_by_block(&blocks, diagnostics)?
        }
    };
    if let Some(block) = blocks.iter().rfind(|block| block.is_description()) {
        restore_cut_description(block, &mut frontmatter, diagnostics);
    }
    Ok(frontmatter)
}

fn blocks<'a>(parts: &Parts<'a>) -> Vec<Block<'a>> {
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let mut blocks: Vec<Block<'a>> = Vec::new();
    let first = parts.yaml.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indentation = &first[..first.len() - first.trim_start().len()];
    for (index, line) in parts.yaml.lines().enumerate() {
        let line = line.strip_prefix(indentation).unwrap_or(line);
        let pair = line
            .split_once(':')
            .map(|(key, value)| (key.trim_end().trim_matches(['"', '\'']), value));
        match (pair, blocks.last_mut()) {
            (Some((key, value)), _) if is_key(key) && !value.starts_with("//") => {
                blocks.push(Block { key, line: parts.first_line + index, value: vec![value] });
            }
            (_, Some(block)) if !line.starts_with('#') => block.value.push(line),
            _ => {}
        }
    }
    blocks
}

/// Gives each key to the YAML parser alone, so that one bad value spoils no other.
fn read_by_block(
    blocks: &[Block<'_>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Frontmatter, Diagnostic> {
    let mut frontmatter = Frontmatter::default();
    let mut expanded_blocks = 0;
    for block in blocks {
        let value = block.value.join("\n").replace("\n\t", "\n  ");
        // Text that was copied from a web page may have a no-break space after the colon.
        let text = format!("key: {}\n", value.trim_start_matches(['\u{A0}', '\u{3000}']));
        // Each block has the whole alias budget, so only a few may use it.
        expanded_blocks += usize::from(text.contains('&') && text.contains('*'));
        let value = match (expanded_blocks <= 8).then(|| yaml::parse(&text, block.line)) {
            Some(Err(cause)) if cause.code() == Code::Limit => return Err(cause),
            Some(Ok(mut parsed)) if parsed.fields.len() == 1 => parsed.fields.remove("key"),
            _ => None,
        };
        let value = value
            .filter(|value| !block.is_description() || !(value.is_array() || value.is_object()))
            .unwrap_or_else(|| block.as_written());
        if let Some(first) = frontmatter.lines.insert(block.key.to_owned(), block.line) {
            let message =
                format!("`{}` is also on line {first}; the later value is used", block.key);
            diagnostics.push(
                Diagnostic::warning(Code::InvalidYaml, message).at(Position::line(block.line)),
            );
        }
        frontmatter.fields.insert(block.key.to_owned(), value);
    }
    Ok(frontmatter)
}

impl Block<'_> {
    fn is_description(&self) -> bool {
        self.key.eq_ignore_ascii_case("description")
    }

    /// The value with no YAML in it but a list's dashes, a block marker or enclosing quotes.
    fn as_written(&self) -> Value {
        let mut lines: Vec<&str> =
            self.value.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
        if !lines.is_empty()
            && !self.is_description()
            && lines.iter().all(|line| line.starts_with("- "))
        {
            return lines.iter().map(|line| line[2..].trim()).collect();
        }
        if lines
            .first()
            .is_some_and(|first| matches!(first.trim_end_matches(['-', '+']), "|" | ">"))
        {
            lines.remove(0);
        }
        let text = lines.join(" ");
        let unquoted = ['"', '\''].iter().find_map(|quote| {
            let inner = text.strip_prefix(*quote)?.strip_suffix(*quote)?;
            // In `"a" or "b"` the first quote closes early, so the two do not enclose the text.
            let closes_early =
                inner.split_once(*quote).is_some_and(|(_, after)| after.starts_with([' ', ',']));
            (!closes_early).then_some(inner)
        });
        unquoted.unwrap_or(&text).into()
    }
}

/// YAML ends a plain value at ` #`, but in `use #expect for checks` the author meant no comment.
/// Nor is the first word of `!important note` meant as a tag.
fn restore_cut_description(
    block: &Block<'_>,
    frontmatter: &mut Frontmatter,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let (Value::String(written), Some(parsed)) =
        (block.as_written(), frontmatter.fields.get_mut(block.key))
    else {
        return;
    };
    let is_plain = !block.value.concat().trim_start().starts_with(['"', '\'', '|', '>']);
    if is_plain && written.starts_with('!') && !written.starts_with("!!") && *parsed != written {
        *parsed = written.into();
        let message =
            "YAML reads the description's first word as a tag, so agents see less; quote it";
        return diagnostics
            .push(Diagnostic::warning(Code::InvalidYaml, message).at(Position::line(block.line)));
    }
    let kept = parsed.as_str().unwrap_or_default();
    let Some(lost) = written
        .strip_prefix(kept)
        .map(str::trim_start)
        .filter(|lost| is_plain && lost.starts_with('#'))
    else {
        return;
    };
    let message = if lost.starts_with("# ") {
        "YAML reads the end of the description, from ` #`, as a comment; quote it to keep it"
    } else {
        *parsed = written.as_str().into();
        "YAML ends the description at ` #`, so agents see less than is shown here; quote it"
    };
    diagnostics.push(
        Diagnostic::warning(Code::DescriptionComment, message).at(Position::line(block.line)),
    );
}
