//! Origins: the units that requests are allowed by.

use std::fmt;
use std::str::FromStr;

use url::{Position, Url};

use crate::source::AGENT;
use crate::text::after_login;
use crate::{Error, ErrorKind, Repository, Result, serde_as_string};

/// A scheme, host and port, such as `https://example.com` or `ssh://example.com:7999`. All that is
/// on this machine has the origin `file://`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(String);

impl Origin {
    /// The origin of `url`.
    pub fn of(url: &Url) -> Self {
        // `example.com.` is the same host, and must not slip past a rule for `example.com`.
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        Self([url.scheme(), "://", host, &url[Position::AfterHost..Position::AfterPort]].concat())
    }

    /// The origin as text, in ASCII.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Parses an http or https URL as people type it: no scheme means https, and the fragment and
    /// a dot after the host are dropped.
    #[doc(hidden)]
    pub fn parse_typed_url(text: &str) -> Result<Url> {
        let text = text.trim().trim_start_matches('<').trim_end_matches('>');
        let usage = |message: String| {
            Error::new(ErrorKind::Usage, message)
                .with_hint("give a domain such as example.com, or an https URL")
        };
        let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'));
        let parsed =
            if has_scheme { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
        let shown = after_login(text);
        let mut url = parsed.map_err(|cause| usage(format!("`{shown}` is not a URL: {cause}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(usage(format!("`{}:` URLs are not supported", url.scheme())));
        }
        if has_credentials(&url) {
            return Err(usage(format!("the URL of `{shown}` holds a user name or password"))
                .with_hint("leave them out, and pass a token with --token-env VARIABLE"));
        }
        if let Some(domain) = url.domain().map(|domain| domain.trim_end_matches('.').to_owned()) {
            if text.starts_with(['/', '\\', '~', '.']) {
                return Err(usage(format!("`{shown}` is a path, not a domain or a URL")));
            }
            if domain.split('.').any(str::is_empty) {
                return Err(usage(format!("`{shown}` is not a domain or a URL")));
            }
            url.set_host(Some(&domain))
                .map_err(|cause| usage(format!("`{shown}` is not a URL: {cause}")))?;
        }
        url.set_fragment(None);
        Ok(url)
    }
}

pub(crate) fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// Whether `url` is http or https, with a host that one could type, and no user name or password:
/// the only kind that is requested. The origin of any other could not be stored and read back.
pub fn is_plain_web_url(url: &Url) -> bool {
    let is_label = |label: &str| !label.is_empty() && !label.contains('*');
    matches!(url.scheme(), "http" | "https")
        && !has_credentials(url)
        && url.domain().is_none_or(|domain| domain.trim_end_matches('.').split('.').all(is_label))
}

impl FromStr for Origin {
    type Err = Error;

    /// Accepts a domain or any URL on the origin.
    fn from_str(text: &str) -> Result<Self> {
        let url = match text.trim() {
            "file:" | "file://" => return Ok(Self("file://".to_owned())),
            AGENT => return Ok(Self(AGENT.to_owned())),
            ssh if ssh.starts_with("ssh://") => {
                format!("{ssh}/any").parse::<Repository>()?.url().clone()
            }
            _ => Self::parse_typed_url(text)?,
        };
        if url.host_str().is_some_and(|host| host.contains('*')) {
            let message = format!("`{text}` is a pattern; name each origin in full");
            return Err(Error::new(ErrorKind::Usage, message));
        }
        Ok(Self::of(&url))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_string!(Origin);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_paste() {
        for (typed, origin) in [
            ("Example.COM", "https://example.com"),
            (" HTTPS://example.com.:443/docs/#top ", "https://example.com"),
            ("example.com:8443/a?next=http://b", "https://example.com:8443"),
            ("<http://[::1]:81>", "http://[::1]:81"),
            ("bücher.example", "https://xn--bcher-kva.example"),
        ] {
            assert_eq!(typed.parse::<Origin>().unwrap().as_str(), origin);
        }
    }

    #[test]
    fn refuses_what_is_no_web_origin() {
        for typed in ["", "./skills", "/tmp/a", "~/a", "file:///a", "ftp://a.example", "a b", "*.a"]
        {
            assert_eq!(typed.parse::<Origin>().unwrap_err().kind(), ErrorKind::Usage, "{typed}");
        }
    }

    #[test]
    fn a_url_is_plain_only_if_its_origin_reads_back() {
        for host in ["a.example", "a.example..", "a_b", "[::1]", "a..example", ".a", ".", "*.a"] {
            let url = Url::parse(&format!("http://{host}/")).unwrap();
            let origin = Origin::of(&url);
            assert_eq!(is_plain_web_url(&url), origin.as_str().parse() == Ok(origin), "{host}");
        }
    }

    #[test]
    fn never_repeats_a_password() {
        for typed in ["https://me:hunter2@example.com", "me:hunter2@exa mple.com"] {
            assert!(!format!("{:?}", typed.parse::<Origin>().unwrap_err()).contains("hunter2"));
        }
    }
}
