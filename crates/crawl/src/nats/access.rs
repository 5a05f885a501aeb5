//! Reaching a NATS server: its address, the credentials and TLS.

use std::path::PathBuf;
use std::time::Duration;

use async_nats::{ConnectErrorKind, ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;
use skillfetch_format::{Error, ErrorKind, Result};
use url::Url;

/// So that a server that has vanished without a word is noticed within a lease.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// Where a NATS server is, and how to get in. No message repeats a secret of it.
#[derive(Clone, Default)]
pub struct Access {
    /// `nats://` or `tls://` URLs, set off by commas. They may hold a user and password, or a token.
    pub urls: String,
    /// A user's name and password.
    pub user: Option<(String, String)>,
    /// A token.
    pub token: Option<String>,
    /// A `.creds` file, or one with only a user's seed.
    pub credentials_file: Option<PathBuf>,
    /// A PEM file of the authorities to trust in the place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The PEM files of a client certificate and its key.
    pub certificate: Option<(PathBuf, PathBuf)>,
}

impl Access {
    pub(super) async fn connect(mut self, name: &str) -> Result<async_nats::Client> {
        let urls = std::mem::take(&mut self.urls);
        let servers: Vec<ServerAddr> =
            urls.split(',').map(|url| self.server(url.trim())).collect::<Result<_>>()?;
        let shown: Vec<&str> = servers.iter().map(ServerAddr::as_url_str).collect();
        let shown = shown.join(",");
        self.options()?.name(name).connect(servers).await.map_err(|cause| {
            let (kind, hint) = match cause.kind() {
                ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => (
                    ErrorKind::Blocked,
                    "set NATS_USER and NATS_PASSWORD, or NATS_TOKEN, or pass --nats-creds FILE",
                ),
                ConnectErrorKind::Dns => (ErrorKind::Dns, "check the spelling and your connection"),
                _ => (
                    ErrorKind::Connection,
                    "check that `nats-server -js` runs there; for TLS, see --nats-ca and --nats-cert",
                ),
            };
            Error::new(kind, format!("NATS at {shown}: {cause}")).with_hint(hint)
        })
    }

    /// Reads one URL, and moves what it holds of credentials to `self`.
    fn server(&mut self, text: &str) -> Result<ServerAddr> {
        let unusable = || {
            Error::new(ErrorKind::Usage, "--nats is not the URL of a NATS server")
                .with_hint("give nats://HOST:PORT or tls://HOST:PORT")
        };
        let text = if text.contains("://") { text.to_owned() } else { format!("nats://{text}") };
        let mut url = Url::parse(&text)
            .ok()
            .filter(|url| matches!(url.scheme(), "nats" | "tls") && url.has_host())
            .ok_or_else(unusable)?;
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        match (url.username(), url.password()) {
            ("", None) => {}
            (token, None) => self.token = Some(decoded(token)),
            (user, Some(password)) => self.user = Some((decoded(user), decoded(password))),
        }
        url.set_password(None).and(url.set_username("")).map_err(|()| unusable())?;
        url.set_path("");
        ServerAddr::from_url(url).map_err(|_| unusable())
    }

    fn options(self) -> Result<ConnectOptions> {
        let wants_tls = self.ca_file.is_some() || self.certificate.is_some();
        let mut options = ConnectOptions::new().require_tls(wants_tls).ping_interval(PING_INTERVAL);
        if let Some((user, password)) = self.user {
            options = options.user_and_password(user, password);
        }
        if let Some(token) = self.token {
            options = options.token(token);
        }
        if let Some(path) = self.credentials_file {
            let text = fs_err::read_to_string(&path)?;
            let text = text.trim_start_matches('\u{feff}').trim();
            options = if text.starts_with("SU") {
                options.nkey(text.to_owned())
            } else {
                options.credentials(&format!("{text}\n")).map_err(|_| {
                    Error::new(ErrorKind::InvalidConfig, "it holds no NATS credentials")
                        .context(path.display())
                })?
            };
        }
        // The client's own message would not say which file is missing.
        if let Some(path) = self.ca_file {
            fs_err::metadata(&path)?;
            options = options.add_root_certificates(path);
        }
        if let Some((certificate, key)) = self.certificate {
            fs_err::metadata(&certificate).and(fs_err::metadata(&key))?;
            options = options.add_client_certificate(certificate, key);
        }
        Ok(options)
    }
}
