//! Lines that Markdown joins to the list item above, though they were typed as entries.

use std::sync::LazyLock;

use regex::Regex;

/// A link that Markdown does not see: one with a space in or before its URL, or a bare URL.
pub(super) static LOOSE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?ix)
        \[ (?<title>[^\[\]\n]{0,200}) \] \x20* \( (?<target>[^()\n]{1,500}) \)
        | (?<bare> https?://[^\s<>"`（），。：；]+ | (?:^|\s)/[^\s<>"`]*skill\.md[a-z0-9./-]* )"#,
    )
    .expect("the pattern is valid")
});

/// Punctuation that belongs to the sentence around a bare URL.
pub(super) const AFTER_URL: [char; 9] = ['.', ',', ':', ';', ')', '\'', '!', '?', ']'];

/// What follows a bullet or a number at the start of `text`, if there is one. Any symbol beyond
/// ASCII counts, as word processors and chat programs have many.
pub(super) fn after_bullet(text: &str) -> Option<&str> {
    let is_symbol = |c: char| !c.is_ascii() && !c.is_alphanumeric() && !"“‘«„（「『".contains(c);
    let text = text.trim_start();
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < text.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        text.strip_prefix(|c| matches!(c, '-' | '*' | '+') || is_symbol(c))?
    };
    let after_gap = rest.trim_start_matches(|c: char| c.is_whitespace() || is_symbol(c));
    // `--flag` and `1.5` are words of a description.
    let is_apart = after_gap.len() < rest.len() || rest.is_empty() || rest.starts_with('[');
    is_apart.then_some(after_gap)
}

/// Whether `line` has a bullet and a link, or starts with a link and its colon.
pub(super) fn is_entry(line: &str) -> bool {
    let line = line.trim_start();
    match (after_bullet(line), LOOSE_LINK.find(line)) {
        (Some(_), found) => found.is_some() || line.contains("]["),
        (None, Some(found)) => found.start() == 0 && line[found.end()..].starts_with(':'),
        (None, None) => false,
    }
}

/// The targets of the links in `line`, also of those that Markdown does not see.
pub(super) fn targets(line: &str) -> impl Iterator<Item = &str> {
    LOOSE_LINK.captures_iter(line).filter_map(|found| {
        let target = found.name("target").or(found.name("bare"))?;
        Some(target.as_str().trim().trim_end_matches(AFTER_URL))
    })
}
