//! Keeping the credentials of a pasted URL out of the lock, which gets committed.

use skillfetch_format::Url;

const TELLING_PARTS: [&str; 6] =
    ["authoriz", "credential", "passw", "secret", "signature", "token"];
/// These count only at the end of a word, since `keyword`, `design` and `author` hold no secret.
const TELLING_ENDINGS: [&str; 5] = ["auth", "jwt", "key", "keyid", "sig"];
/// A shorter value may stand in another URL by chance.
const MIN_RECOGNISABLE_LENGTH: usize = 8;

/// The query parameters of a source whose names suggest a credential.
pub(crate) struct Secrets<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Secrets<'a> {
    pub(crate) fn of(source: &'a Url) -> Self {
        Self(parameters(source).map(name_and_value).filter(|(name, _)| is_telling(name)).collect())
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }

    /// `url` without them. A redirect or a link may pass one on, also under another name.
    pub(crate) fn remove_from(&self, url: &Url) -> Url {
        let is_secret = |parameter: &str| {
            self.0.iter().any(|&(name, value)| {
                name_and_value(parameter) == (name, value)
                    || value.len() >= MIN_RECOGNISABLE_LENGTH && parameter.contains(value)
            })
        };
        let mut plain = url.clone();
        if parameters(url).any(is_secret) {
            let kept: Vec<&str> =
                parameters(url).filter(|parameter| !is_secret(parameter)).collect();
            plain.set_query(Some(kept.join("&")).filter(|query| !query.is_empty()).as_deref());
        }
        plain
    }
}

fn parameters(url: &Url) -> impl Iterator<Item = &str> {
    url.query().into_iter().flat_map(|query| query.split('&'))
}

fn name_and_value(parameter: &str) -> (&str, &str) {
    parameter.split_once('=').unwrap_or((parameter, ""))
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
