//! Finding a file's hash under names that no specification has, at any depth of an entry.
//!
//! A value is the file's hash if the keys that lead to it say "hash" and name nothing else.
//! `tool_sha256` and `previous.sha256` may be of another file, so they are only reported.

use base64::Engine as _;
use serde_json::Value;
use url::Url;

use super::fields::{Fields, OWN_WORDS, is_in, words};
use crate::listing::merge::agree;
use crate::text::{excerpt, strip_prefix_ignoring_case};
use crate::{Digest, Result};

const HASH_WORDS: &str = "sha shasum digest digests hash hashes checksum checksums integrity sri";
/// Words that group fields, and name no other file.
const GROUP_WORDS: &str = "metadata meta info verification verify security proof expected sum x";
/// The keys with which an object says which file it is about.
const FILE_KEYS: [&str; 6] = ["url", "href", "uri", "path", "file", "filename"];

pub(super) struct Found {
    /// An error if it cannot be read, or if there are two that differ.
    pub(super) digest: Result<Option<Digest>>,
    /// The first hash that cannot be used: its field, and why.
    pub(super) unchecked: Option<(String, &'static str)>,
}

/// What the keys that lead to a value say of it.
#[derive(Clone, Copy, Default)]
struct Trail<'a> {
    parent: Option<&'a str>,
    key: Option<&'a str>,
    says_hash: bool,
    says_sha256: bool,
    names_other: bool,
}

struct Finder<'a> {
    file: &'a Url,
    link_words: &'a [String],
    found: Found,
}

/// The hash of `file`, which is linked by a field whose name has `link_words`.
pub(super) fn find(fields: &Fields, file: &Url, link_words: &[String]) -> Found {
    let mut finder =
        Finder { file, link_words, found: Found { digest: Ok(None), unchecked: None } };
    finder.object(fields, Trail::default());
    finder.found
}

impl Finder<'_> {
    fn object<'a>(&mut self, fields: &'a Fields, outer: Trail<'a>) {
        for (key, value) in fields {
            let mut trail = Trail { parent: outer.key, key: Some(key), ..outer };
            let is_file_name = key.contains('.') && self.is_file(key);
            for word in words(key).iter().filter(|_| !is_file_name) {
                let says_sha256 = word.starts_with("sha256");
                let says_hash = says_sha256 || is_in(HASH_WORDS, word);
                trail.says_sha256 |= says_sha256;
                trail.says_hash |= says_hash;
                trail.names_other |= !(says_hash
                    || is_in(OWN_WORDS, word)
                    || is_in(GROUP_WORDS, word)
                    || self.link_words.contains(word));
            }
            self.value(value, trail);
        }
    }

    fn value<'a>(&mut self, value: &'a Value, mut trail: Trail<'a>) {
        match value {
            Value::String(text) => self.text(text.trim(), trail),
            Value::Array(items) => items.iter().for_each(|item| self.value(item, trail)),
            Value::Object(fields) => {
                let mut files =
                    FILE_KEYS.iter().filter_map(|key| fields.get(*key)?.as_str()).peekable();
                // The object that holds the link is about it, however the link is written.
                let holds_link =
                    trail.key.is_some_and(|key| self.link_words.starts_with(&words(key)));
                trail.names_other |=
                    !holds_link && files.peek().is_some() && !files.any(|file| self.is_file(file));
                self.object(fields, trail);
            }
            _ => {}
        }
    }

    /// Whether the path or URL `written` ends as that of the file does.
    fn is_file(&self, written: &str) -> bool {
        let path = written.split(['?', '#']).next().unwrap_or_default();
        let (last, own) = (path.rsplit('/').next(), self.file.path().rsplit('/').next());
        last.zip(own).is_some_and(|(last, own)| last.eq_ignore_ascii_case(own))
    }

    fn text(&mut self, text: &str, trail: Trail<'_>) {
        let Ok(known) = self.found.digest else { return };
        let is_own = trail.says_hash && !trail.names_other;
        // A bare "sha256" names the algorithm.
        let is_tagged =
            strip_prefix_ignoring_case(text, "sha256").is_some_and(|rest| !rest.is_empty());
        if !(is_own || is_tagged || text.len() == 64) {
            return;
        }
        let cause = match digest(text) {
            // A mere `hash` may be a commit's, or an MD5.
            Err(_) if is_own && !is_tagged && !trail.says_sha256 => "is no sha256",
            read if is_own => {
                self.found.digest = read.and_then(|read| agree(known, read)).map(Some);
                return;
            }
            Ok(_) => "may be the hash of something else",
            Err(_) => return,
        };
        self.found.unchecked.get_or_insert_with(|| {
            let keys = trail.parent.into_iter().chain(trail.key).map(|key| excerpt(key, 40));
            (keys.collect::<Vec<_>>().join("."), cause)
        });
    }
}

/// Reads hex, and also the `sha256-BASE64` of Subresource Integrity.
pub(super) fn digest(text: &str) -> Result<Digest> {
    let Some(rest) = strip_prefix_ignoring_case(text, "sha256-") else { return text.parse() };
    match base64::engine::general_purpose::STANDARD.decode(rest) {
        Ok(bytes) if bytes.len() == 32 => hex::encode(bytes).parse(),
        _ => rest.parse(),
    }
}
