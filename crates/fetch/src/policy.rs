//! The checks that every hop passes before the cache or the network is asked.

use std::collections::BTreeSet;
use std::fmt;
use std::net::IpAddr;

use skillfetch_format::{
    Error, ErrorKind, NextStep, Origin, Result, is_loopback, is_plain_web_url, literal_address,
};
use url::Url;

use crate::Settings;
use crate::address::{self, Reach};

/// The origins beside the publisher's that the user has allowed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grants(BTreeSet<Origin>);

impl Grants {
    /// Allows requests to `origin`.
    pub fn allow(&mut self, origin: Origin) {
        self.0.insert(origin);
    }

    /// Whether `origin` is allowed.
    pub fn contains(&self, origin: &Origin) -> bool {
        self.0.contains(origin)
    }
}

impl FromIterator<Origin> for Grants {
    fn from_iter<T: IntoIterator<Item = Origin>>(origins: T) -> Self {
        Self(origins.into_iter().collect())
    }
}

impl IntoIterator for Grants {
    type Item = Origin;
    type IntoIter = std::collections::btree_set::IntoIter<Origin>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Extend<Origin> for Grants {
    fn extend<T: IntoIterator<Item = Origin>>(&mut self, origins: T) {
        self.0.extend(origins);
    }
}

/// Where one request, with its redirects, may go.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// The publisher's origins and the granted ones.
    pub(crate) origins: Grants,
    /// For a discovery document, the typed URL: redirects inside its registrable domain are free.
    pub(crate) site: Option<Url>,
    pub(crate) reach: Reach,
}

impl Route {
    /// Checks `url`, which `previous` redirected to if there is one. The origin comes last: the
    /// user must not be asked to allow what would then be refused.
    pub(crate) fn check(
        &self,
        url: &Url,
        previous: Option<&Url>,
        settings: &Settings,
    ) -> Result<()> {
        let origin = Origin::of(url);
        let subject = || match previous {
            Some(previous) => format!("{previous} redirects to {url}, which"),
            None => url.to_string(),
        };
        if !is_plain_web_url(url) {
            let message = format!("{origin} is not a usable http or https address");
            return Err(Error::new(ErrorKind::InvalidContent, message).of_the_site());
        }
        let literal = literal_address(url);
        if let Some(address) = literal
            .filter(|address| self.reach == Reach::PublicOnly && !address::is_public(*address))
        {
            return Err(forbidden_address(&subject(), address));
        }
        if url.scheme() == "http" {
            if previous.is_some_and(|previous| previous.scheme() == "https") {
                return Err(Error::new(
                    ErrorKind::InsecureHttp,
                    format!("{} is a downgrade to plain http", subject()),
                )
                .of_the_site());
            }
            if !settings.allow_http && !is_loopback(url) {
                return Err(Error::new(
                    ErrorKind::InsecureHttp,
                    format!("{} is plain http, open to change on the way", subject()),
                )
                .suggest([NextStep::AllowHttp], |[allow]| format!("use https, or pass {allow}")));
            }
        }
        settings.origin_lists.check(&origin, fmt::from_fn(|f| f.write_str(&subject())))?;
        let stays_on_site =
            previous.is_some() && self.site.as_ref().is_some_and(|site| is_same_site(site, url));
        if !stays_on_site && !self.origins.contains(&origin) {
            return Err(Error::new(
                ErrorKind::OriginNotGranted,
                format!("{} is on another origin", subject()),
            )
            .suggest([NextStep::AllowOrigin { origin: origin.clone() }], |[allow]| {
                format!("if you trust it, pass {allow}")
            })
            .with_origin(origin));
        }
        Ok(())
    }
}

pub(crate) fn forbidden_address(subject: &str, address: IpAddr) -> Error {
    Error::new(ErrorKind::ForbiddenAddress, format!("{subject} leads to the private or special address {address}"))
        .with_hint("a public site may not lead into your network; if that host is yours, give it as the source")
}

/// Whether both URLs are inside one registrable domain, by the public suffix list.
pub(crate) fn is_same_site(first: &Url, second: &Url) -> bool {
    fn registrable(url: &Url) -> Option<&str> {
        psl::domain_str(url.domain()?.trim_end_matches('.'))
    }
    registrable(first).is_some() && registrable(first) == registrable(second)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn a_site_ends_at_the_public_suffix() {
        for (first, second, same) in [
            ("https://example.com", "https://docs.example.com", true),
            ("https://example.co.uk", "https://other.co.uk", false),
            ("https://one.github.io", "https://two.github.io", false),
            ("https://example.com", "https://example.com.evil.example", false),
            ("http://127.0.0.1:1", "http://127.0.0.1:2", false),
            ("http://localhost:1", "http://localhost:2", false),
        ] {
            assert_eq!(is_same_site(&url(first), &url(second)), same, "{first} {second}");
        }
    }

    #[test]
    fn each_rule_refuses_with_its_own_kind() {
        let typed = url("https://example.com/llms.txt");
        let route = Route {
            origins: ["example.com", "http://example.com", "denied.example", "10.0.0.1"]
                .map(|origin| origin.parse().unwrap())
                .into_iter()
                .collect(),
            site: Some(typed.clone()),
            reach: Reach::PublicOnly,
        };
        let mut settings = Settings { allow_http: true, ..Settings::default() };
        settings.origin_lists.denied.insert("denied.example".parse().unwrap());
        for (target, is_redirect, refusal) in [
            ("https://www.example.com/", true, None),
            ("https://www.example.com/", false, Some(ErrorKind::OriginNotGranted)),
            ("https://example.com:8443/", false, Some(ErrorKind::OriginNotGranted)),
            ("https://example.org/", true, Some(ErrorKind::OriginNotGranted)),
            ("http://example.com/", false, None),
            ("http://example.com/", true, Some(ErrorKind::InsecureHttp)),
            ("https://denied.example./", false, Some(ErrorKind::OriginDenied)),
            ("http://denied.example/", false, Some(ErrorKind::OriginDenied)),
            ("https://10.0.0.1/", true, Some(ErrorKind::ForbiddenAddress)),
        ] {
            let outcome = route.check(&url(target), is_redirect.then_some(&typed), &settings);
            assert_eq!(outcome.err().map(|error| error.kind()), refusal, "{target}");
        }
    }
}
