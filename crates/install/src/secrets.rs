//! Keeping the credentials in URLs out of the lock, which gets committed.

use std::collections::BTreeSet;

use skillfetch_format::Url;

const TELLING_PARTS: [&str; 6] =
    ["authoriz", "credential", "passw", "secret", "signature", "token"];
/// These count only at the end of a word, since `keyword`, `design` and `author` hold no secret.
const TELLING_ENDINGS: [&str; 5] = ["auth", "jwt", "key", "keyid", "sig"];
/// A shorter value may stand in another URL by chance.
const MIN_RECOGNISABLE_LENGTH: usize = 8;

/// Tells the query parameters that may be credentials, in the URLs of a private source.
pub(crate) struct Secrets {
    /// Those that were typed, decoded. A site may pass one on under another name.
    values: Vec<String>,
    removed: BTreeSet<String>,
}

impl Secrets {
    /// None for a public source, whose links anyone can read anyway.
    pub(crate) fn of(source: &Url, has_token: bool) -> Option<Self> {
        let typed = source.query_pairs().filter(|(name, _)| is_telling(name));
        let values: Vec<String> = typed.map(|(_, value)| comparable(&value)).collect();
        (has_token || !values.is_empty()).then(|| Self { values, removed: BTreeSet::new() })
    }

    pub(crate) fn remove_from(&mut self, url: &mut Url) {
        // Cut from the text, so that what stays keeps its spelling.
        let written = url.query().unwrap_or_default().split('&').filter(|part| !part.is_empty());
        let (gone, kept): (Vec<_>, Vec<_>) =
            written.zip(url.query_pairs()).partition(|(_, (name, value))| {
                let holds = |secret: &String| {
                    secret.len() >= MIN_RECOGNISABLE_LENGTH && comparable(value).contains(secret)
                };
                is_telling(name) || self.values.iter().any(holds)
            });
        if !gone.is_empty() {
            self.removed.extend(gone.into_iter().map(|(_, (name, _))| name.into_owned()));
            let query = kept.iter().map(|(text, _)| *text).collect::<Vec<_>>().join("&");
            url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        }
    }

    /// The names of the parameters that were removed.
    pub(crate) fn into_names(self) -> Vec<String> {
        self.removed.into_iter().collect()
    }
}

/// Decoding makes a space of `+`, but not of `%2B`.
fn comparable(value: &str) -> String {
    value.replace(' ', "+")
}

fn is_telling(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    // A word ends before anything but a small letter, which also cuts `authCode`.
    let ends_word = |end: usize| !name[end..].starts_with(|c: char| c.is_ascii_lowercase());
    let is_shouted = !name.contains(|c: char| c.is_ascii_lowercase());
    let has_ending = |ending: &&str| {
        lower.match_indices(ending).map(|(start, _)| start + ending.len()).any(|end| {
            ends_word(end) && !(is_shouted && name[end..].starts_with(char::is_alphabetic))
        })
    };
    TELLING_PARTS.iter().any(|part| lower.contains(part)) || TELLING_ENDINGS.iter().any(has_ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_by_its_words() {
        for name in [
            "access_token",
            "apikey",
            "API_KEY",
            "authCode",
            "AWSAccessKeyId",
            "X-Amz-Signature",
            "sig",
        ] {
            assert!(is_telling(name), "{name}");
        }
        for name in ["author", "AUTHOR", "design", "keyword", "ref", ""] {
            assert!(!is_telling(name), "{name}");
        }
    }
}
