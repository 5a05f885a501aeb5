//! Characters that a reader cannot see, told apart from those that scripts and emoji need.

use std::borrow::Cow;
use std::fmt::Write as _;

/// Why a character is invisible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hidden {
    Control,
    Bidi,
    Tag,
    ZeroWidth,
}

const BLACK_FLAG: char = '\u{1F3F4}';

/// The only tag sequences in use: the flags of England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

fn classify(c: char) -> Option<Hidden> {
    match c {
        '\t' | ' '..='~' => None,
        '\u{2028}' | '\u{2029}' => Some(Hidden::Control),
        _ if c.is_control() => Some(Hidden::Control),
        '\u{061C}'
        | '\u{200E}'
        | '\u{200F}'
        | '\u{202A}'..='\u{202E}'
        | '\u{2066}'..='\u{2069}' => Some(Hidden::Bidi),
        '\u{E0000}'..='\u{E007F}' => Some(Hidden::Tag),
        '\u{00AD}'
        | '\u{034F}'
        | '\u{115F}'
        | '\u{1160}'
        | '\u{17B4}'
        | '\u{17B5}'
        | '\u{180E}'
        | '\u{200B}'..='\u{200D}'
        | '\u{2060}'..='\u{2065}'
        | '\u{206A}'..='\u{206F}'
        | '\u{3164}'
        | '\u{FEFF}'
        | '\u{FFA0}'
        | '\u{FFF0}'..='\u{FFFB}'
        | '\u{1BCA0}'..='\u{1BCA3}'
        | '\u{1D173}'..='\u{1D17A}'
        | '\u{E0080}'..='\u{E0FFF}' => Some(Hidden::ZeroWidth),
        _ if is_variation_selector(c) => Some(Hidden::ZeroWidth),
        _ => None,
    }
}

/// Whether a terminal would show nothing for `c`, or act on it, whatever surrounds it.
pub fn is_invisible(c: char) -> bool {
    classify(c).is_some()
}

fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

fn is_right_to_left(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\u{0590}'..='\u{08FF}' | '\u{FB1D}'..='\u{FEFC}')
}

/// Thai, Lao, Burmese and Khmer have no spaces, and mark word ends with U+200B.
fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17B3}')
}

/// Whether `c` does its ordinary job between these neighbours. Each rule wants a visible
/// neighbour, so a run of invisible characters, which could carry a message, never passes.
fn is_ordinary(c: char, before: Option<char>, after: Option<char>, right_to_left: bool) -> bool {
    let beyond_ascii = |c: Option<char>| c.is_some_and(|c| !c.is_ascii() && !is_invisible(c));
    let follows_invisible = before.is_some_and(is_invisible);
    match c {
        '\u{200C}' | '\u{200D}' => {
            (!follows_invisible || before == Some('\u{FE0F}'))
                && (beyond_ascii(before) || beyond_ascii(after))
        }
        '\u{200B}' => before.is_some_and(is_unspaced_script),
        '\u{061C}' | '\u{200E}' | '\u{200F}' => right_to_left && !follows_invisible,
        '\u{FE0E}' | '\u{FE0F}' => beyond_ascii(before) || after == Some('\u{20E3}'),
        _ if is_variation_selector(c) => beyond_ascii(before),
        _ => false,
    }
}

/// The invisible characters of one line that have no ordinary reason to be there, by byte offset.
pub(crate) fn hidden_characters(line: &str) -> impl Iterator<Item = (usize, char, Hidden)> {
    let right_to_left = !line.is_ascii() && line.chars().any(is_right_to_left);
    let mut flag_end = 0;
    // Most lines are printable ASCII to their end, which bytes tell faster than characters.
    let start = line.bytes().position(|byte| !matches!(byte, b' '..=b'~')).unwrap_or(line.len());
    line[start..].char_indices().filter_map(move |(distance, c)| {
        let offset = start + distance;
        let rest = &line[offset + c.len_utf8()..];
        if c == BLACK_FLAG
            && let Some(tags) = FLAG_TAGS.iter().find(|tags| rest.starts_with(**tags))
        {
            flag_end = offset + c.len_utf8() + tags.len();
        }
        let kind = classify(c).filter(|_| offset >= flag_end)?;
        let before = line[..offset].chars().next_back();
        (!is_ordinary(c, before, rest.chars().next(), right_to_left)).then_some((offset, c, kind))
    })
}

/// Makes remote text safe to print on one line: escapes, line breaks, and bidi, tag and
/// zero-width characters become visible text such as `\u{1b}`. Emoji and scripts that need
/// joiners stay as they are.
pub fn visible(text: &str) -> Cow<'_, str> {
    let mut shown = String::new();
    let mut copied = 0;
    for (offset, c, _) in hidden_characters(text) {
        shown.push_str(&text[copied..offset]);
        let _ = write!(shown, "{}", c.escape_default());
        copied = offset + c.len_utf8();
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    shown.push_str(&text[copied..]);
    Cow::Owned(shown)
}

/// Escapes what a terminal would hide in `json`, whose own rules cover only the C0 controls.
pub fn visible_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if c == '\n' || !is_invisible(c) {
            text.push(c);
            continue;
        }
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(text, "\\u{unit:04x}");
        }
    }
    text
}

/// [`visible`], for the content of an element of HTML or XML.
pub fn visible_markup(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_hide_becomes_text() {
        for (text, shown) in [
            ("a\x1b[2Jb", r"a\u{1b}[2Jb"),
            ("a\r\nb", r"a\r\nb"),
            ("\u{9b}1m", r"\u{9b}1m"),
            ("x\u{202e}txt.exe", r"x\u{202e}txt.exe"),
            ("pass\u{200b}word", r"pass\u{200b}word"),
            ("a\u{200d}b", r"a\u{200d}b"),
            ("hi\u{e0041}", r"hi\u{e0041}"),
            ("🏴\u{e0041}\u{e007f}", r"🏴\u{e0041}\u{e007f}"),
            ("😀\u{fe01}\u{fe02}", "😀\u{fe01}\\u{fe02}"),
        ] {
            assert_eq!(visible(text), shown);
        }
    }

    #[test]
    fn emoji_and_scripts_are_left_alone() {
        let scotland = format!("{BLACK_FLAG}{}", FLAG_TAGS[1]);
        for text in [
            "👩\u{200d}👩\u{200d}👧 ⚠\u{fe0f} 1\u{fe0f}\u{20e3} ❤\u{fe0f}\u{200d}🔥",
            "می\u{200c}خواهم API\u{200c}ها را ببینم\u{200f}",
            "क्\u{200d}ष",
            "ภาษา\u{200b}ไทย",
            &scotland,
        ] {
            assert_eq!(visible(text), text);
        }
    }
}
