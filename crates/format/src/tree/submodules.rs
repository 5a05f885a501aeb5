//! Naming a submodule, which is never followed: it has another owner, and needs a review of its own.

use super::Reading;
use crate::text::{decode_text, excerpt};

/// The file is searched again for each submodule that is named.
const MAX_GITMODULES_BYTES: usize = 256 << 10;

impl Reading<'_> {
    /// What the submodule at `path` is, as the end of a sentence.
    pub(super) fn describe_submodule(&mut self, path: &str) -> String {
        let bytes = self.file(".gitmodules").and_then(Result::ok).unwrap_or_default();
        match url_of(&decode_text(&bytes[..bytes.len().min(MAX_GITMODULES_BYTES)]), path) {
            Some(url) => format!("is a submodule, from {}", excerpt(&without_login(url), 200)),
            None => "is a submodule".to_owned(),
        }
    }
}

fn url_of<'a>(gitmodules: &'a str, path: &str) -> Option<&'a str> {
    let value = |section: &'a str, key: &str| {
        let mut pairs = section.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('"'))
    };
    let mut sections = gitmodules.split("[submodule").filter(|section| section.contains(path));
    value(sections.find(|section| value(section, "path") == Some(path))?, "url")
}

/// Tokens do get committed in these URLs.
fn without_login(url: &str) -> String {
    match url.split_once("://").zip(url.rsplit_once('@')) {
        Some(((scheme @ ("http" | "https"), _), (_, rest))) => format!("{scheme}://{rest}"),
        _ => url.to_owned(),
    }
}
