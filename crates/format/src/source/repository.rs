//! The address of a git repository, and a ref in it.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::Url;

use super::GITHUB;
use crate::text::{after_login, excerpt};
use crate::{CommitId, Error, ErrorKind, Origin, Result, is_plain_web_url, serde_as_string};

/// A repository at a ref.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GitSource {
    /// Where it is.
    pub repository: Repository,
    /// The ref to follow.
    pub reference: GitRef,
    /// The forge's page that named it. In that URL a ref and a path run together, so `reference`
    /// holds both, and only the remote's list of refs can part them.
    pub page: Option<Url>,
}

/// The address of a git repository, over https, http or ssh or on this machine. It displays as it
/// was given, since `host:path` and `ssh://host/path` are different places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Repository {
    spelled: String,
    url: Url,
}

impl Repository {
    /// The address as a URL, normalised.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The URL's origin.
    pub fn origin(&self) -> Origin {
        Origin::of(&self.url)
    }

    /// Whether it is reached over https or http.
    pub fn is_on_web(&self) -> bool {
        matches!(self.url.scheme(), "http" | "https")
    }

    /// The port that ssh is told. Even 22 counts, since it overrides the user's ssh configuration.
    #[doc(hidden)]
    pub fn ssh_port(&self) -> Option<u16> {
        Url::parse(&self.spelled).ok().filter(|url| url.scheme() == "ssh")?.port()
    }

    /// The path that an ssh server is asked for.
    #[doc(hidden)]
    pub fn ssh_path(&self) -> String {
        if let Some((_, path)) = split_scp(&self.spelled) {
            return path.to_owned();
        }
        let path = percent_decode_str(self.url.path()).decode_utf8_lossy();
        // `/~ann/x` is below a user's home, as git has it.
        path.strip_prefix("/~").map_or_else(|| path.to_string(), |rest| format!("~{rest}"))
    }

    /// The path in the one spelling that identifies it on its host.
    pub(crate) fn canonical_path(&self) -> String {
        let path = self.url.path();
        // What is left of `...git` would be read back as a step upwards.
        let is_name = |rest: &&str| percent_decode_str(rest).last() != Some(b'.');
        let path = path.strip_suffix(".git").filter(is_name).unwrap_or(path);
        // A relative path starts in the user's home, unless all share one account, as on a forge.
        let (user, asked) = (self.url.username(), self.ssh_path());
        if self.url.scheme() == "ssh" && user != "git" && self.url.host_str() != Some(GITHUB) {
            if let Some(below) = path.strip_prefix("/~/") {
                return format!("/~{user}/{below}");
            } else if !asked.starts_with(['/', '~']) {
                return format!("/~{user}{path}");
            }
        }
        // GitHub ignores case in the names of owners and repositories.
        if self.url.host_str() == Some(GITHUB) { path.to_lowercase() } else { path.to_owned() }
    }
}

/// The two halves of `user@host:path`, which is how scp and git spell an ssh address.
pub(super) fn split_scp(text: &str) -> Option<(&str, &str)> {
    let end_of_host = text.find("]:").map(|bracket| bracket + 1).or_else(|| text.find(':'))?;
    let (authority, path) = (&text[..end_of_host], &text[end_of_host + 1..]);
    let is_scp = !authority.is_empty() && !authority.contains('/') && !path.starts_with("//");
    is_scp.then_some((authority, path))
}

impl FromStr for Repository {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shown = excerpt(after_login(text), 200);
        let refuse = |fault: &str| {
            Error::new(ErrorKind::Usage, format!("the repository `{shown}` {fault}")).with_hint(
                "give an https, ssh or file URL, or the form git@example.com:team/skills.git",
            )
        };
        let scheme = text.split_once(':').map_or("", |(scheme, _)| scheme).to_ascii_lowercase();
        let scp = split_scp(text);
        if scp.is_none() && matches!(scheme.as_str(), "http" | "https") {
            let mut url = Origin::parse_typed_url(text)?;
            if !is_plain_web_url(&url) {
                return Err(refuse("has no usable host"));
            }
            url.set_query(None);
            let path = url.path().trim_end_matches('/').to_owned();
            url.set_path(&path);
            return Ok(Self { spelled: url.to_string(), url });
        }
        let as_url = match scp {
            Some((_, path)) if path.starts_with(':') => {
                return Err(refuse("names a remote helper, which is never run"));
            }
            Some((authority, path)) => {
                format!("ssh://{authority}/{}", path.trim_start_matches('/'))
            }
            None if matches!(scheme.as_str(), "ssh" | "file") => text.to_owned(),
            None => return Err(refuse("has a scheme that is not supported")),
        };
        let mut url = Url::parse(as_url.trim_end_matches('/'))
            .map_err(|cause| refuse(&format!("is not a URL: {cause}")))?;
        let host = url.host_str().unwrap_or_default().to_ascii_lowercase();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._[]:".contains(c);
        let path = scp.map_or(url.path(), |(_, path)| path);
        let fault = match () {
            () if url.password().is_some() => Some("holds a password"),
            () if text.contains(char::is_control) || text.contains(['?', '#']) => {
                Some("holds a control character, `?` or `#`")
            }
            () if [url.username(), &host, path].iter().any(|part| part.starts_with('-')) => {
                Some("has a user, host or path that starts with `-`")
            }
            () if ![url.username(), &host].iter().all(|part| part.chars().all(is_plain)) => {
                Some("has an odd character in its user or host")
            }
            () if host.trim_matches('.').is_empty() != (url.scheme() == "file") => {
                Some("has no usable host")
            }
            () if url.path().len() < 2 => Some("has no path"),
            () => None,
        };
        if let Some(fault) = fault {
            return Err(refuse(fault));
        }
        if url.scheme() == "ssh" {
            url.set_host(Some(&host)).map_err(|_| refuse("has no usable host"))?;
            url.set_port(url.port().filter(|port| *port != 22))
                .map_err(|()| refuse("has no port"))?;
        }
        Ok(Self { spelled: text.trim_end_matches('/').to_owned(), url })
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelled)
    }
}

serde_as_string!(Repository);

/// A branch, a tag or a full commit, as it was given. The default is `HEAD`, the default branch.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GitRef(pub(super) String);

impl GitRef {
    /// The ref as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The commit that it spells out, if it does.
    pub fn as_commit(&self) -> Option<CommitId> {
        self.0.parse().ok()
    }
}

impl Default for GitRef {
    fn default() -> Self {
        Self("HEAD".to_owned())
    }
}

impl FromStr for GitRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_forbidden = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
        if (1..=1024).contains(&text.len()) && !text.contains(is_forbidden) {
            return Ok(Self(text.to_owned()));
        }
        let message = format!("`{}` is not a branch, a tag or a commit", excerpt(text, 100));
        Err(Error::new(ErrorKind::Usage, message))
    }
}

impl fmt::Display for GitRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_string!(GitRef);
