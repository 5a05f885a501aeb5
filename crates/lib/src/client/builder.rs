//! Setting up a [`Client`].

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use skillfetch_fetch::{CacheMode, Fetcher, Proxies, Resolver, Settings, Token};
use skillfetch_format::{Error, ErrorKind, Limit, Origin, Result, UnknownSchema};
use skillfetch_install::Environment;

use super::config::{self, Config};
use super::handle::{Inner, Listener};
use crate::sources::Access;
use crate::{Client, Event};

/// Sets up a [`Client`]. What is set here comes on top of the configuration files.
pub struct ClientBuilder {
    environment: Environment,
    settings: Settings,
    access: Access,
    origins: Vec<Origin>,
    token_variables: BTreeMap<Origin, String>,
    limits: Vec<(Limit, u64)>,
    listener: Listener,
}

impl Client {
    /// A client with the defaults, for the environment of this process.
    pub fn new() -> Result<Self> {
        Self::builder(Environment::from_process()?).build()
    }

    /// Starts setting up a client for `environment`.
    pub fn builder(environment: Environment) -> ClientBuilder {
        ClientBuilder::new(environment)
    }
}

impl ClientBuilder {
    fn new(environment: Environment) -> Self {
        Self {
            environment,
            settings: Settings::default(),
            access: Access::default(),
            origins: Vec::new(),
            token_variables: BTreeMap::new(),
            limits: Vec::new(),
            listener: Box::new(|_| {}),
        }
    }

    /// How far the cache is trusted. The default follows HTTP's rules.
    pub fn cache_mode(mut self, mode: CacheMode) -> Self {
        self.settings.cache_mode = mode;
        self
    }

    /// Whether plain http may go to hosts other than loopback. The default is no.
    pub fn allow_http(mut self, allow: bool) -> Self {
        self.settings.allow_http = allow;
        self
    }

    /// Whether a source may be a loopback or private host. The default is no, because a model may
    /// be choosing the URL. What a public host links or redirects to never may be.
    pub fn allow_private(mut self, allow: bool) -> Self {
        self.settings.allow_private = allow;
        self
    }

    /// Whether a repository may be read over SSH, with the user's `ssh` and keys. The default is no.
    pub fn allow_ssh(mut self, allow: bool) -> Self {
        self.access.ssh = allow;
        self
    }

    /// Whether a source may be a folder, an archive or a repository on this machine. The default is no.
    pub fn allow_local(mut self, allow: bool) -> Self {
        self.access.local = allow;
        self
    }

    /// Whether git's credential helper is asked when a repository wants a login. The default is no.
    pub fn allow_git_logins(mut self, allow: bool) -> Self {
        self.access.git_logins = allow;
        self
    }

    /// Whether `ssh` and git's credential helper may prompt on the terminal. The default is no.
    pub fn allow_prompts(mut self, allow: bool) -> Self {
        self.access.prompts = allow;
        self
    }

    /// Grants origins beside the publisher's in advance. The default is to ask.
    pub fn allow_origins(mut self, origins: impl IntoIterator<Item = Origin>) -> Self {
        self.origins.extend(origins);
        self
    }

    /// Whether an index of an unknown `$schema` is read. The default is no.
    pub fn any_schema(mut self, read: bool) -> Self {
        self.settings.unknown_schema = if read { UnknownSchema::Read } else { UnknownSchema::Skip };
        self
    }

    /// Sends the value of the environment's `variable` as a bearer token to `origin`, and no other.
    pub fn token_variable(mut self, origin: Origin, variable: impl Into<String>) -> Self {
        self.token_variables.insert(origin, variable.into());
        self
    }

    /// Trusts the certificate authorities of a PEM file beside the system's.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.ca_files.push(self.environment.current_dir().join(path.into()));
        self
    }

    /// Changes a limit.
    pub fn limit(mut self, limit: Limit, value: u64) -> Self {
        self.limits.push((limit, value));
        self
    }

    /// Looks up host names with `resolver`. The default is the system's.
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.settings.resolver = Arc::new(resolver);
        self
    }

    /// Tells the time by `clock`. The default is the system's.
    pub fn clock(mut self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.settings.clock = Arc::new(clock);
        self
    }

    /// Calls `listener` as work goes on. It should return quickly.
    pub fn on_event(mut self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.listener = Box::new(listener);
        self
    }

    /// Reads the configuration files, and makes the client.
    pub fn build(self) -> Result<Client> {
        let config = Config::load(&self.environment)?;
        self.build_with(config)
    }

    /// Like [`build`](Self::build), but a project's configuration may be unreadable. Use the client
    /// only to [audit](Client::audit) a project, which reads those files itself and reports them.
    #[doc(hidden)]
    pub fn build_for_audit(self) -> Result<Client> {
        let environment = &self.environment;
        let config = Config::load(environment).or_else(|_| Config::of_user(environment))?;
        self.build_with(config)
    }

    fn build_with(self, config: Config) -> Result<Client> {
        let Self { environment, mut settings, access, origins, token_variables, limits, listener } =
            self;
        let variable = |name: &str| {
            environment.variable(name).map(|value| value.to_string_lossy().into_owned())
        };
        for (origin, name) in &token_variables {
            if !config::is_variable_name(name) {
                return Err(config::not_a_variable_name(&format!(
                    "the token variable for {origin}"
                )));
            }
            if variable(name).is_none() {
                return Err(Error::new(
                    ErrorKind::InvalidConfig,
                    format!("the variable {name} is not set"),
                )
                .with_hint(format!("export the token for {origin} in it")));
            }
        }
        // A configured variable that is unset matters only if its origin then asks for a token.
        for (origin, name) in config.token_env.iter().chain(&token_variables) {
            match variable(name) {
                Some(secret) => drop(settings.tokens.insert(
                    origin.clone(),
                    Token::new(&secret).map_err(|error| error.context(name))?,
                )),
                None => drop(settings.unset_token_variables.insert(origin.clone(), name.clone())),
            }
        }
        settings.cache_dir = Some(environment.cache_dir());
        settings.proxies = Proxies::from_variables(variable);
        settings.ca_files.extend(config.ca_file.clone());
        settings.origin_lists.clone_from(&config.origin_lists);
        settings.limits = limits
            .into_iter()
            .fold(config.limits.clone(), |limits, (limit, value)| limits.with(limit, value));
        Ok(Client(Arc::new(Inner {
            grants: origins.into_iter().chain(config.allow_origins.iter().cloned()).collect(),
            clock: Arc::clone(&settings.clock),
            fetcher: Fetcher::new(settings),
            access,
            environment,
            config,
            listener,
        })))
    }
}
