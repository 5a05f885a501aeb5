//! The names under which skills are installed.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization as _, is_nfkc};

use crate::path::is_reserved_on_windows;
use crate::text::excerpt;
use crate::{Error, ErrorKind, Result, is_invisible, serde_as_string};

/// The specification's bound on a name, in characters.
pub const MAX_NAME_LENGTH: usize = 64;

/// Most filesystems take 255 bytes for a name, and a temporary folder adds to the skill's.
const MAX_NAME_BYTES: usize = 192;

/// A name that is safe as a folder on every system and as a word in every shell: 1 to 64 letters
/// and digits of any script, hyphens and underscores. It has no upper case, starts with no hyphen,
/// and is in Unicode's form NFKC.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillName(String);

fn is_in_word(c: char) -> bool {
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_invisible(c)
}

impl SkillName {
    /// The nearest valid name to `text`, if it has any letter or digit. Accents are dropped if
    /// that leaves plain ASCII.
    pub fn slug(text: &str) -> Option<Self> {
        if let Some(name) = text.parse().ok().filter(|_| text.is_ascii()) {
            return Some(name);
        }
        let mut plain: String = text.nfkd().filter(|c| !is_combining_mark(*c)).collect();
        if plain.contains(|c: char| is_in_word(c) && !c.is_ascii()) {
            plain = text.nfkc().collect();
        }
        let plain: String = plain.to_lowercase().nfkc().collect();
        let words = (plain.split(|c| !is_in_word(c)))
            .map(|word| word.trim_start_matches(is_combining_mark))
            .filter(|word| !word.is_empty());
        let mut slug: String =
            words.flat_map(|word| word.chars().chain(['-'])).take(MAX_NAME_LENGTH).collect();
        slug.truncate(slug.floor_char_boundary(MAX_NAME_BYTES));
        slug.truncate(slug.trim_end_matches('-').len());
        if is_reserved_on_windows(&slug) {
            slug.push_str("-skill");
        }
        slug.parse().ok()
    }

    /// The folder for a skill that is called `text`: that very name if it is valid, since some
    /// agents drop a skill whose folder has another, and else its slug.
    pub(crate) fn for_folder(text: &str) -> Option<Self> {
        text.parse().ok().or_else(|| Self::slug(text))
    }

    /// What follows `--skill` in a command for the skill that is listed as `name`. People paste it
    /// into any shell, so the listing's own spelling stays out of it, unless it is harmless and
    /// needed: `C#` and `C++` have the same slug.
    #[doc(hidden)]
    pub fn shell_argument(name: &str) -> Option<String> {
        let is_harmless = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || " #+._-".contains(c));
        if is_harmless && name.contains(['#', '+']) {
            return Some(format!("\"{name}\""));
        }
        Self::slug(name).map(|slug| slug.0)
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SkillName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if (1..=MAX_NAME_BYTES).contains(&text.len())
            && text.chars().count() <= MAX_NAME_LENGTH
            && text.chars().all(|c| is_in_word(c) || matches!(c, '-' | '_'))
            && !text.starts_with(|c| c == '-' || is_combining_mark(c))
            && text == text.to_lowercase()
            && is_nfkc(text)
            && !is_reserved_on_windows(text)
        {
            return Ok(Self(text.to_owned()));
        }
        let cause = if is_reserved_on_windows(text) {
            "Windows keeps it for a device"
        } else {
            "use 1 to 64 lower-case letters, digits and hyphens"
        };
        let message = format!("`{}` is not a skill name: {cause}", excerpt(text, 70));
        Err(Error::new(ErrorKind::Usage, message))
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_string!(SkillName);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_portable() {
        for (text, slug) in [
            ("get_concept", Some("get_concept")),
            ("acme:design", Some("acme-design")),
            ("../../Möbius  Strip!", Some("mobius-strip")),
            ("--force", Some("force")),
            ("CON", Some("con-skill")),
            ("技能", Some("技能")),
            ("残高 API", Some("残高-api")),
            ("Мой Навык", Some("мой-навык")),
            ("हिन्दी लेखन", Some("हिन्दी-लेखन")),
            ("ﾃﾞｰﾀ", Some("データ")),
            ("Größe", Some("größe")),
            ("café", Some("cafe")),
            ("한\u{3164}글\u{202e}", Some("한-글")),
            ("🚀\u{fe0f}", None),
            ("..", None),
        ] {
            assert_eq!(SkillName::slug(text).as_ref().map(SkillName::as_str), slug, "{text}");
        }
        let long = format!("{} tail", "a".repeat(63));
        assert_eq!(SkillName::slug(&long).unwrap().as_str(), "a".repeat(63));
        assert_eq!(SkillName::slug(&"𠮷".repeat(64)).unwrap().as_str(), "𠮷".repeat(48));
    }

    #[test]
    fn a_name_has_one_spelling_and_nothing_invisible() {
        for name in ["残高-api", "café", "ภาษาไทย", "مهارة", &"注".repeat(64)]
        {
            assert!(name.parse::<SkillName>().is_ok(), "{name}");
        }
        for name in
            ["Ωmega", "cafe\u{301}", "ａ", "\u{301}a", "a\u{fe0f}", "a\u{115f}", "a／b", "残高 api"]
        {
            assert!(name.parse::<SkillName>().is_err(), "{name}");
        }
    }
}
