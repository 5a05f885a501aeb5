//! The names under which skills are installed.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::is_combining_mark;

use crate::path::is_reserved_on_windows;
use crate::text::excerpt;
use crate::{Error, ErrorKind, Result, serde_as_string};

/// The specification's bound on a name, in characters.
pub const MAX_NAME_LENGTH: usize = 64;

/// A name that is safe as a folder on every system and as a word in every shell: 1 to 64
/// lower-case ASCII letters, digits, hyphens and underscores, not starting with a hyphen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillName(String);

impl SkillName {
    /// The nearest valid name to `text`, if it has any Latin letter or digit.
    pub fn slug(text: &str) -> Option<Self> {
        if let Ok(name) = text.parse() {
            return Some(name);
        }
        let plain: String = text.nfkd().filter(|c| !is_combining_mark(*c)).collect();
        let words =
            plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
        slug.truncate(MAX_NAME_LENGTH);
        if is_reserved_on_windows(&slug) {
            slug.push_str("-skill");
        }
        slug.trim_end_matches('-').parse().ok()
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SkillName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
        if (1..=MAX_NAME_LENGTH).contains(&text.len())
            && text.chars().all(is_allowed)
            && !text.starts_with('-')
            && !is_reserved_on_windows(text)
        {
            return Ok(Self(text.to_owned()));
        }
        let message = format!(
            "`{}` is not a skill name: use 1 to 64 lower-case letters, digits and hyphens",
            excerpt(text, 70)
        );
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
            ("技能", None),
            ("..", None),
        ] {
            assert_eq!(SkillName::slug(text).as_ref().map(SkillName::as_str), slug, "{text}");
        }
        let long = format!("{} tail", "a".repeat(63));
        assert_eq!(SkillName::slug(&long).unwrap().as_str(), "a".repeat(63));
    }
}
