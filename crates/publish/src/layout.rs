//! Where things lie in a site, and how its listings link them.

use std::fmt;
use std::str::FromStr;

use skillfetch_format::{Digest, Error, ErrorKind, Origin, Result, Url, serde_as_string};

pub(crate) const SKILLS: &str = "skills";
pub(crate) const VERSIONS: &str = "skill-versions";
pub(crate) const LLMS_TXT: &str = "llms.txt";
pub(crate) const INDEX: &str = ".well-known/agent-skills/index.json";
pub(crate) const KEY_FILE: &str = ".well-known/agent-skills/signing-key.pub";

/// Stands for a site whose host is not known. The name can never resolve.
const NOWHERE: &str = "https://site.invalid/";

pub(crate) fn skill_md_path(name: &str) -> String {
    format!("{SKILLS}/{name}/SKILL.md")
}

pub(crate) fn archive_path(name: &str) -> String {
    format!("{SKILLS}/{name}.tar.gz")
}

/// How many hex digits of its hash are in the path of a kept version.
const VERSION_DIGITS: usize = 16;

/// Where a version of the skill `name` stays for good. The path ends as it does in `skills`, since
/// clients may name a skill after its URL.
pub(crate) fn version_path(name: &str, is_archive: bool, digest: Digest) -> String {
    let end = if is_archive { ".tar.gz" } else { "/SKILL.md" };
    format!("{VERSIONS}/{}/{name}{end}", &digest.to_string()[..VERSION_DIGITS])
}

/// The skill that a path of any of these forms is for.
pub(crate) fn name_in(path: &str) -> Option<&str> {
    let rest = match path.split_once('/')? {
        (SKILLS, rest) => rest,
        (VERSIONS, rest) => {
            rest.split_once('/').filter(|(hash, _)| hash.len() == VERSION_DIGITS)?.1
        }
        _ => return None,
    };
    let name = rest.strip_suffix("/SKILL.md").or(rest.strip_suffix(".tar.gz"))?;
    (!name.contains('/')).then_some(name)
}

/// Where a site's folder is served: `/a/path/`, a whole URL, or `./` for wherever it is put.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    url: Url,
    prefix: Option<String>,
}

impl Base {
    /// The URL at which the site's file `path` is served.
    pub(crate) fn url(&self, path: &str) -> Url {
        self.url.join(path).unwrap_or_else(|_| self.url.clone())
    }

    /// The link to the site's file `path`, as the listing at `from` writes it.
    pub(crate) fn link(&self, from: &str, path: &str) -> String {
        let upwards = || "../".repeat(from.matches('/').count());
        self.prefix.clone().unwrap_or_else(upwards) + path
    }

    /// `text`, such as a URL or a message, without the host that stands in for an unknown one.
    pub(crate) fn shown(text: impl fmt::Display) -> String {
        text.to_string().replace(NOWHERE, "/")
    }
}

impl Default for Base {
    fn default() -> Self {
        Self { url: Url::parse(NOWHERE).expect("the URL is valid"), prefix: None }
    }
}

impl FromStr for Base {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if matches!(text, "." | "./") {
            return Ok(Self::default());
        }
        let is_url = text.contains("://");
        let is_host =
            !is_url && text.split('/').next().is_some_and(|first| first.contains(['.', ':']));
        if text.is_empty() || is_host || text.starts_with("//") || text.contains(['?', '#', '\\']) {
            let message =
                "a base is a path such as /docs/, or a URL such as https://example.com/docs/";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let mut url = if is_url { Origin::parse_typed_url(text)? } else { Self::default().url };
        let path = if is_url { url.path() } else { text };
        // A bracket would end a Markdown link.
        let path =
            format!("{}/", path.trim_end_matches('/')).replace('(', "%28").replace(')', "%29");
        url.set_path(&path);
        let prefix = if is_url { url.as_str() } else { url.path() };
        Ok(Self { prefix: Some(prefix.to_owned()), url })
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.prefix.as_deref().unwrap_or("./"))
    }
}

serde_as_string!(Base);
