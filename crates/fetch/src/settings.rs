//! Everything that a [`Fetcher`](crate::Fetcher) takes from its surroundings.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use http::HeaderValue;
use skillfetch_format::{
    Digest, Error, ErrorKind, Limits, Origin, OriginLists, Result, UnknownSchema,
};
use url::Url;

use crate::address::SystemResolver;
use crate::{Proxies, Resolver};

/// Tells the time, for the cache.
pub type Clock = Arc<dyn Fn() -> SystemTime + Send + Sync>;

/// How far the cache is trusted, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CacheMode {
    /// Use whatever is stored, however stale, and never the network.
    Offline,
    /// Follow HTTP's rules.
    #[default]
    Normal,
    /// Ask the server whether each stored answer still holds.
    Revalidate,
    /// Request everything anew.
    Refresh,
}

/// A bearer token. It shows in no message and is stored nowhere.
#[derive(Clone)]
pub struct Token(HeaderValue);

impl Token {
    /// Fails if `secret` cannot be sent in a header.
    pub fn new(secret: &str) -> Result<Self> {
        let mut value =
            HeaderValue::try_from(format!("Bearer {}", secret.trim())).map_err(|_| {
                Error::new(
                    ErrorKind::InvalidConfig,
                    "the token holds characters that HTTP cannot send",
                )
            })?;
        value.set_sensitive(true);
        Ok(Self(value))
    }

    pub(crate) fn header(&self) -> HeaderValue {
        self.0.clone()
    }

    pub(crate) fn secret(&self) -> &[u8] {
        &self.0.as_bytes()["Bearer ".len()..]
    }

    /// A cache key that keeps what this token saw apart from what others may see.
    pub(crate) fn cache_key(&self, url: &str) -> Digest {
        Digest::of([url.as_bytes(), b"\n", self.0.as_bytes()].concat())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// The settings of a [`Fetcher`](crate::Fetcher). The defaults are the strict ones.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The cache's folder. Without one, nothing is stored.
    pub cache_dir: Option<PathBuf>,
    /// How far the cache is trusted.
    pub cache_mode: CacheMode,
    /// Whether plain http may go to hosts other than loopback.
    pub allow_http: bool,
    /// Whether the source itself may be a private host. What a public host leads to never may.
    pub allow_private: bool,
    /// The origins that are never contacted.
    pub origin_lists: OriginLists,
    /// The token of each origin. It is sent to no other.
    pub tokens: BTreeMap<Origin, Token>,
    /// The origins whose token variable is configured but not set, for the message on a 401.
    pub unset_token_variables: BTreeMap<Origin, String>,
    /// The proxies to go through.
    pub proxies: Proxies,
    /// PEM files of certificate authorities to trust beside the system's.
    pub ca_files: Vec<PathBuf>,
    /// What to do with an index of an unknown `$schema`.
    pub unknown_schema: UnknownSchema,
    /// The bounds on sizes, counts and times.
    pub limits: Limits,
    /// The `User-Agent` of every request.
    pub user_agent: String,
    /// Looks up host names.
    pub resolver: Arc<dyn Resolver>,
    /// Tells the time.
    pub clock: Clock,
}

impl Settings {
    /// The token that goes with a request for `url`.
    pub(crate) fn token(&self, url: &Url) -> Option<&Token> {
        (!self.tokens.is_empty()).then(|| self.tokens.get(&Origin::of(url)))?
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cache_dir: None,
            cache_mode: CacheMode::default(),
            allow_http: false,
            allow_private: false,
            origin_lists: OriginLists::default(),
            tokens: BTreeMap::new(),
            unset_token_variables: BTreeMap::new(),
            proxies: Proxies::default(),
            ca_files: Vec::new(),
            unknown_schema: UnknownSchema::default(),
            limits: Limits::default(),
            user_agent: concat!("skillfetch/", env!("CARGO_PKG_VERSION")).to_owned(),
            resolver: Arc::new(SystemResolver),
            clock: Arc::new(SystemTime::now),
        }
    }
}
