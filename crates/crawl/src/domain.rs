//! One site of a list, in the one spelling by which it is stored.

use std::fmt;
use std::str::FromStr;

use skillfetch_format::{Digest, Error, ErrorKind, Origin, Result, is_loopback, serde_as_string};
use url::{Position, Url};

const MAX_HOST_BYTES: usize = 253;
/// With its scheme, port and path.
pub(crate) const MAX_DOMAIN_BYTES: usize = 400;

/// A host, with `http://`, a port and a base path where it has them. `add` takes it as a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Domain(String);

/// Stands for a registrable domain. Two that collide are only crawled one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site(pub(crate) i64);

impl Domain {
    /// The site whose llms.txt lies in the folder `base` of the origin of `url`.
    pub(crate) fn new(url: &Url, base: &str) -> Result<Self> {
        let refuse = |why: &str| Err(Error::new(ErrorKind::Usage, why));
        if let Some(name) = url.domain() {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
            if name.len() > MAX_HOST_BYTES {
                return refuse("the host name is too long");
            }
            if !name.chars().all(is_plain) || name.starts_with('-') {
                return refuse(&format!("`{name}` is not a host name"));
            }
        }
        let start =
            if url.scheme() == "https" { Position::BeforeHost } else { Position::BeforeScheme };
        let text = format!("{}{}", &url[start..Position::AfterPort], base.trim_end_matches('/'));
        if text.len() > MAX_DOMAIN_BYTES {
            return refuse("the URL is too long");
        }
        Ok(Self(text))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// A host without a registrable domain, such as an address, is a site for each port.
    pub(crate) fn site(&self) -> Site {
        let authority = self.0.trim_start_matches("http://").split('/').next().unwrap_or_default();
        let host = authority.split(':').next().unwrap_or_default();
        let is_name =
            host.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_alphabetic));
        let name = psl::domain_str(host).filter(|_| is_name).unwrap_or(authority);
        let prefix = u64::from_str_radix(&Digest::of(name).short(), 16).unwrap_or_default();
        Site(prefix.cast_signed())
    }

    /// Whether requests to it need `--allow-http`.
    pub(crate) fn is_insecure(&self) -> bool {
        self.0.starts_with("http://") && !Url::parse(&self.0).is_ok_and(|url| is_loopback(&url))
    }
}

impl FromStr for Domain {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Origin::parse_typed_url(text)?;
        Self::new(&url, url.path())
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_string!(Domain);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_registrable_domain() {
        let site = |text: &str| text.parse::<Domain>().unwrap().site();
        for (first, second, is_same) in [
            ("example.com", "http://docs.example.com:81/a", true),
            ("a.example.co.uk", "b.example.co.uk", true),
            ("one.co.uk", "two.co.uk", false),
            ("one.github.io", "two.github.io", false),
            ("127.1.0.1", "127.2.0.1", false),
            ("[::1]:1", "[::1]:2", false),
        ] {
            assert_eq!(site(first) == site(second), is_same, "{first} {second}");
        }
    }
}
