//! Proxies, as the usual variables name them.

use std::sync::Arc;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use skillfetch_format::{Error, ErrorKind, Result};
use url::Url;

const NAMES: [&str; 3] = ["https_proxy", "http_proxy", "all_proxy"];

/// The proxies to go through. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Proxies {
    matcher: Option<Arc<Matcher>>,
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
        let matcher = (Matcher::builder().https(value("https_proxy")).http(value("http_proxy")))
            .all(value("all_proxy"))
            .no(value("no_proxy"))
            .build();
        Self {
            matcher: NAMES.iter().any(|name| !value(name).is_empty()).then(|| Arc::new(matcher)),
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
        Ok(self.matcher.as_ref().and_then(|matcher| {
            matcher.intercept(&url.origin().ascii_serialization().parse().ok()?)
        }))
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
