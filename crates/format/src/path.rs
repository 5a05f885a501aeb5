//! Paths of files inside a skill.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization as _;

use crate::hidden::hidden_characters;
use crate::text::{decode_text, excerpt, looks_binary};
use crate::{Error, ErrorKind, Result, serde_as_string};

/// macOS takes 1,024 bytes for a whole path, and the skill's folder needs some of them.
const MAX_PATH_BYTES: usize = 768;

/// A relative path with `/` separators that stays inside its folder and can exist on Linux, macOS
/// and Windows alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilePath(String);

impl FilePath {
    /// The path of a skill's main file.
    pub fn skill_md() -> Self {
        Self("SKILL.md".to_owned())
    }

    /// The path of the signature over all of a skill's files.
    #[doc(hidden)]
    pub fn whole_signature() -> Self {
        Self("skill.oms.sig".to_owned())
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folders that lead to the file, then its name.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/')
    }

    /// Whether the last component is `SKILL.md`, in any letter case.
    #[doc(hidden)]
    pub fn is_named_skill_md(&self) -> bool {
        self.components().next_back().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
    }

    /// Whether the name ends in `.md`, in any letter case.
    #[doc(hidden)]
    pub fn is_markdown(&self) -> bool {
        self.0.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"))
    }

    /// What follows the last dot of the name, in lower case. It is empty if there is no dot.
    pub(crate) fn extension(&self) -> String {
        let parts = self.components().next_back().and_then(|name| name.rsplit_once('.'));
        parts.map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
    }

    /// Whether `bytes`, as this file's content, are no text. An agent reads Markdown whatever bytes
    /// are in it, so a few odd ones must not hide its text.
    #[doc(hidden)]
    pub fn holds_binary(&self, bytes: &[u8]) -> bool {
        !self.is_markdown() && looks_binary(&decode_text(bytes))
    }

    /// Whether it is one of `files`, or a folder that holds one.
    #[doc(hidden)]
    pub fn is_in<T>(&self, files: &BTreeMap<Self, T>) -> bool {
        let folder = Self(format!("{self}/"));
        files.contains_key(self)
            || files.range(&folder..).next().is_some_and(|(path, _)| path.0.starts_with(&folder.0))
    }

    /// The form in which paths that one filesystem or another takes for the same are equal.
    pub(crate) fn folded(&self) -> String {
        self.0.nfd().collect::<String>().to_uppercase().to_lowercase()
    }
}

/// Whether Windows keeps `name` for a device, which it does with any extension.
pub(crate) fn is_reserved_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| {
            number.chars().count() == 1 && number.starts_with(|c: char| "123456789¹²³".contains(c))
        })
}

/// Whether git would take `name` for its own folder, whose configuration can run programs.
pub fn is_git_folder(name: &str) -> bool {
    // HFS+ ignores invisible characters, and `git~1` is the short name on NTFS.
    let shown: String = name.chars().filter(|c| !crate::is_invisible(*c)).collect();
    // Windows drops the dots and spaces that end a name.
    let shown = shown.trim_end_matches(['.', ' ']);
    shown.eq_ignore_ascii_case(".git") || shown.eq_ignore_ascii_case("git~1")
}

/// `paths` as a list for a message. Past the first hundred, they are only counted.
pub fn name_some(paths: impl IntoIterator<Item: fmt::Display>) -> String {
    let mut paths = paths.into_iter();
    let named = paths.by_ref().take(100).map(|path| excerpt(&path.to_string(), 200).into_owned());
    let list = named.collect::<Vec<_>>().join(", ");
    match paths.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

fn fault(component: &str) -> Option<&'static str> {
    Some(match component {
        ".." => "leaves the skill's folder",
        "" | "." => "is not a plain relative path",
        _ if component.contains('\\') => "holds a backslash, which Windows reads as a separator",
        _ if hidden_characters(component).next().is_some() || component.contains('\t') => {
            "holds an invisible or control character"
        }
        _ if component.contains(['<', '>', ':', '"', '|', '?', '*'])
            || component.ends_with(['.', ' '])
            || is_reserved_on_windows(component) =>
        {
            "cannot exist on Windows"
        }
        _ if component.len() > 255 => "has a name longer than 255 bytes",
        _ if is_git_folder(component) => "is inside git's own folder",
        _ => return None,
    })
}

impl FromStr for FilePath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fault = if text.starts_with('/') {
            Some("is absolute")
        } else if text.len() > MAX_PATH_BYTES {
            Some("is longer than 768 bytes")
        } else {
            text.split('/').find_map(fault)
        };
        match fault {
            None => Ok(Self(text.to_owned())),
            Some(fault) => {
                let message = format!("the path `{}` {fault}", excerpt(text, 120));
                Err(Error::new(ErrorKind::UnsafeArchive, message))
            }
        }
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_string!(FilePath);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_rule_holds_on_every_system() {
        for path in ["a/b.md", ".env.example", "référence/日本語.md", "com10", "console.md", "a b"]
        {
            assert!(path.parse::<FilePath>().is_ok(), "{path}");
        }
        for path in [
            "",
            "/a",
            "../a",
            "a/../b",
            "a//b",
            "./a",
            "a\\b",
            "C:/a",
            "a:b.svg",
            "a.",
            "a /b",
            "NUL",
            "aux.txt",
            "lpt1.tar.gz",
            "a\u{202e}b",
            "a\nb",
            "a/.GIT/config",
            &"x".repeat(256),
            &vec!["x".repeat(200); 4].join("/"),
        ] {
            assert!(path.parse::<FilePath>().is_err(), "{path}");
        }
    }
}
