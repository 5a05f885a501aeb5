//! Who answers for a source.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use url::Url;

use crate::source::AGENT;
use crate::{Origin, SigningKey, Source, SourceKind};

/// What is written with `%`, so that each segment of a path has one spelling.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@').remove(b'+');

/// Who answers for a source: a site's origin and base path, such as `https://example.com/docs`,
/// a repository's URL without `.git`, or a folder's.
///
/// A skill is its publisher and its name, and keys are pinned for a publisher. Two values are equal
/// if they display alike, whichever of the publisher's URLs each was found at.
#[derive(Clone, Debug)]
pub struct Publisher {
    /// In one spelling, and with no slash at its end.
    name: String,
    source: Source,
    /// The other names in its domain that its documents came through, as `www.` often is, each with
    /// the key that the document declared.
    aliases: Box<[(Self, Option<SigningKey>)]>,
}

impl Publisher {
    /// The publisher behind `source`.
    pub fn of(source: Source) -> Self {
        let path = match source.kind() {
            SourceKind::Site(_) => source.folder().path().to_owned(),
            SourceKind::Git(git) => git.repository.canonical_path(),
            SourceKind::Folder { url, .. } | SourceKind::Agent(url) => url.path().to_owned(),
        };
        Self::at_path(source, &path)
    }

    fn at_path(source: Source, path: &str) -> Self {
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        let name = segments.fold(source.origin().to_string(), |name, segment| {
            let plain: Vec<u8> = percent_decode_str(segment).collect();
            format!("{name}/{}", percent_encode(&plain, ESCAPED))
        });
        Self { name, source, aliases: Box::default() }
    }

    /// The publisher behind the site at `url`.
    #[doc(hidden)]
    pub fn new(url: Url) -> Self {
        Self::of(Source::site(url))
    }

    /// This publisher with these other names, and the key that was declared through each.
    #[doc(hidden)]
    pub fn with_aliases(self, aliases: Vec<(Self, Option<SigningKey>)>) -> Self {
        Self { aliases: aliases.into(), ..self }
    }

    /// Its other names. Its skills are held to their keys too.
    #[doc(hidden)]
    pub fn aliases(&self) -> impl Iterator<Item = &Self> {
        self.aliases.iter().map(|(alias, _)| alias)
    }

    /// Itself and its aliases.
    #[doc(hidden)]
    pub fn names(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.aliases())
    }

    /// Itself and the aliases that declared `key`, so that no name can pin its key for another.
    #[doc(hidden)]
    pub fn names_with(&self, key: SigningKey) -> impl Iterator<Item = &Self> {
        let declaring = self.aliases.iter().filter(move |(_, declared)| *declared == Some(key));
        std::iter::once(self).chain(declaring.map(|(alias, _)| alias))
    }

    /// The URL of the source, from which the listing can be found again.
    pub fn source(&self) -> &Url {
        self.source.url()
    }

    /// That source.
    pub fn to_source(&self) -> Source {
        self.source.clone()
    }

    /// Whether it stands for the agents that draft skills, and so for nobody who could be asked for one.
    pub fn is_agent(&self) -> bool {
        matches!(self.source.kind(), SourceKind::Agent(_))
    }

    /// The source's origin.
    pub fn origin(&self) -> Origin {
        self.source.origin()
    }

    /// The origin and the base path, as it displays.
    pub fn as_str(&self) -> &str {
        &self.name
    }

    /// Whether `other` is this publisher, or one at a path below it.
    pub fn covers(&self, other: &Self) -> bool {
        (other.name.strip_prefix(&self.name))
            .is_some_and(|below| below.is_empty() || below.starts_with('/'))
    }
}

impl PartialEq for Publisher {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Publisher {}

impl PartialOrd for Publisher {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A publisher sorts before those that it covers.
impl Ord for Publisher {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name)
    }
}

impl Hash for Publisher {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl serde::Serialize for Publisher {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

/// Reads what it serialises as. The whole path is the base, even if it ends like a file's name or
/// has a `.well-known` in it.
impl<'de> serde::Deserialize<'de> for Publisher {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        if name == AGENT {
            return Ok(Self::of(Source::agent()));
        }
        let off_web = Url::parse(&name).ok().filter(|url| matches!(url.scheme(), "ssh" | "file"));
        let mut url = off_web
            .map_or_else(|| Origin::parse_typed_url(&name), Ok)
            .map_err(serde::de::Error::custom)?;
        url.set_path(&format!("{}/", url.path()));
        let path = url.path().to_owned();
        Ok(Self::at_path(Source::site(url), &path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publisher(typed: &str) -> Publisher {
        Publisher::of(typed.parse().unwrap())
    }

    #[test]
    fn every_source_of_a_site_has_its_publisher() {
        for (typed, name) in [
            ("Example.com", "https://example.com"),
            ("example.com/llms.txt?v=2", "https://example.com"),
            ("example.com/.well-known/agent-skills/index.json", "https://example.com"),
            ("example.com./docs", "https://example.com/docs"),
            ("example.com//%64ocs/", "https://example.com/docs"),
            ("example.com/docs/intro.html", "https://example.com/docs"),
            ("example.com/docs/.well-known/skills/a/SKILL.md", "https://example.com/docs"),
            ("example.com/docs/a/SKILL.md", "https://example.com/docs/a"),
            ("example.com/notes.md/", "https://example.com/notes.md"),
            ("example.com/a%2fb/ü", "https://example.com/a%2Fb/%C3%BC"),
            ("http://[::1]:81/~ann", "http://[::1]:81/~ann"),
            ("github:Acme/Skills/tools#v1", "https://github.com/acme/skills"),
            ("git@Example.com:team/Skills.git", "ssh://example.com/team/Skills"),
            ("ssh://me@example.com:22/team/Skills", "ssh://example.com/team/Skills"),
            ("ann@example.com:skills.git", "ssh://example.com/~ann/skills"),
            ("ann@example.com:~/skills.git", "ssh://example.com/~ann/skills"),
            ("ssh://ann@example.com/~/skills", "ssh://example.com/~ann/skills"),
            ("bob@example.com:~ann/skills", "ssh://example.com/~ann/skills"),
            ("bob@example.com:/srv/skills", "ssh://example.com/srv/skills"),
            ("example.com/%2Ewell-known/x", "https://example.com/.well-known/x"),
            ("file:///srv/.well-known/skills.git", "file:///srv/.well-known/skills"),
            ("git.example/a/...git", "https://git.example/a/...git"),
            ("file:///srv/skills.git", "file:///srv/skills"),
            ("agent://draft", "agent://draft"),
        ] {
            let found = publisher(typed);
            assert_eq!(found.as_str(), name);
            assert_eq!(serde_json::from_value::<Publisher>(name.into()).unwrap(), found);
        }
    }

    #[test]
    fn a_publisher_covers_whole_segments_below_it() {
        for (upper, lower, covers) in [
            ("a.example", "a.example/one", true),
            ("a.example/one", "a.example/one/llms.txt", true),
            ("a.example/one", "a.example/one/deep/er", true),
            ("a.example/one", "a.example", false),
            ("a.example/one", "a.example/one-more", false),
            ("a.example", "a.example.org", false),
            ("a.example", "a.example:8443", false),
            ("a.example", "http://a.example", false),
        ] {
            assert_eq!(publisher(upper).covers(&publisher(lower)), covers, "{upper} {lower}");
        }
    }
}
