//! Proxies, as the usual variables name them.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::sync::Arc;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use skillfetch_format::{Error, ErrorKind, Result};
use url::Url;

const NAMES: [&str; 3] = ["https_proxy", "http_proxy", "all_proxy"];

/// The proxies to go through. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Proxies {
    /// One for each port that `no_proxy` names, and one for all others. Empty without a proxy.
    matchers: BTreeMap<Option<u16>, Arc<Matcher>>,
    /// A variable that is set and cannot be used. It fails requests, but not offline commands.
    fault: Option<Error>,
}

impl Proxies {
    /// Reads `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy`, in either letter case.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name: &str| {
            variable(name).or_else(|| variable(&name.to_uppercase())).unwrap_or_default()
        };
        // The matcher passes over a value that it cannot read, which would bypass the proxy.
        let probe = http::Uri::from_static("https://example.com/");
        let fault = NAMES.into_iter().find(|name| {
            !value(name).is_empty()
                && Matcher::builder().all(value(name)).build().intercept(&probe).is_none()
        });
        let no_proxy = value("no_proxy");
        let exceptions: Vec<_> = no_proxy.split([',', ' ', '\t', '\n']).map(exception).collect();
        let matcher = |port: Option<u16>| {
            let on_port = exceptions.iter().filter(|(_, only)| only.is_none() || *only == port);
            (Matcher::builder().https(value("https_proxy")).http(value("http_proxy")))
                .all(value("all_proxy"))
                .no(on_port.map(|(hosts, _)| *hosts).collect::<Vec<_>>().join(","))
                .build()
        };
        let has_proxy = NAMES.iter().any(|name| !value(name).is_empty());
        let ports = exceptions.iter().filter_map(|(_, port)| *port).map(Some).chain([None]);
        Self {
            matchers: ports
                .filter(|_| has_proxy)
                .map(|port| (port, matcher(port).into()))
                .collect(),
            fault: fault.map(|name| {
                Error::new(
                    ErrorKind::InvalidConfig,
                    format!("{} is not a proxy URL", name.to_uppercase()),
                )
                .with_hint("set it to a URL such as http://proxy.example:3128, or unset it")
            }),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn for_url(&self, url: &Url) -> Result<Option<Intercept>> {
        self.check()?;
        let matcher = self.matchers.get(&url.port_or_known_default()).or(self.matchers.get(&None));
        Ok(matcher.and_then(|matcher| {
            matcher.intercept(&url.origin().ascii_serialization().parse().ok()?)
        }))
    }
}

/// An entry of `no_proxy` as the matcher reads it, and the port that it is limited to. The matcher
/// knows no ports, brackets or `*.`, and takes `*` for names alone.
fn exception(entry: &str) -> (&str, Option<u16>) {
    let entry = entry.split_once("://").map_or(entry, |(_, rest)| rest).trim_end_matches('/');
    let with_port = entry.rsplit_once(':').filter(|_| entry.parse::<Ipv6Addr>().is_err());
    let (host, port) = with_port
        .and_then(|(host, port)| Some((host, Some(port.parse().ok()?))))
        .unwrap_or((entry, None));
    match host {
        "*" => ("*,0.0.0.0/0,::/0", port),
        _ => (host.strip_prefix("*.").unwrap_or(host).trim_matches(['[', ']', '.']), port),
    }
}

pub(crate) fn to_reqwest(intercept: &Intercept) -> reqwest::Result<reqwest::Proxy> {
    let proxy = reqwest::Proxy::all(intercept.uri().to_string())?;
    Ok(match (intercept.basic_auth(), intercept.raw_auth()) {
        (Some(header), _) => proxy.custom_http_auth(header.clone()),
        (None, Some((user, password))) => proxy.basic_auth(user, password),
        (None, None) => proxy,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_in_each_usual_form() {
        for (no_proxy, url, is_direct) in [
            ("", "https://shop.test", false),
            ("*", "https://shop.test", true),
            ("*", "http://192.0.2.1:8080", true),
            ("a.test, *", "http://[2001:db8::1]", true),
            ("*:8080", "http://192.0.2.1:8080", true),
            ("*:8080", "http://192.0.2.1", false),
            ("shop.test:8443", "https://shop.test:8443", true),
            ("shop.test:8443", "https://www.shop.test:8443", true),
            ("shop.test:8443", "https://shop.test", false),
            ("shop.test:443", "https://shop.test", true),
            ("shop.test:443", "http://shop.test", false),
            ("a.test:8443,shop.test", "https://shop.test:8443", true),
            ("a.test:8443,shop.test:1", "https://shop.test:8443", false),
            ("192.0.2.1:8080", "http://192.0.2.1:8080", true),
            ("192.0.2.0/24", "http://192.0.2.1:8080", true),
            ("2001:db8::1", "http://[2001:db8::1]:8080", true),
            ("2001:db8::/32", "http://[2001:db8::1]", true),
            ("[2001:db8::1]", "http://[2001:db8::1]", true),
            ("[2001:db8::1]:8080", "http://[2001:db8::1]:8080", true),
            ("[2001:db8::1]:8080", "http://[2001:db8::1]", false),
            ("*.shop.test", "https://www.shop.test", true),
            ("*.shop.test", "https://workshop.test", false),
            (".SHOP.test.", "https://shop.test", true),
            ("a.test shop.test", "https://shop.test", true),
            ("https://shop.test/", "https://shop.test", true),
            ("shop.test:http,,.", "https://shop.test", false),
        ] {
            let proxies = Proxies::from_variables(|name| match name {
                "all_proxy" => Some("http://proxy.test:3128".to_owned()),
                "no_proxy" => Some(no_proxy.to_owned()),
                _ => None,
            });
            let proxy = proxies.for_url(&url.parse().unwrap()).unwrap();
            assert_eq!(proxy.is_none(), is_direct, "{url} with no_proxy={no_proxy}");
        }
    }
}
