//! What every command is given.

use skillfetch_lib::{
    CacheMode, Client, ClientBuilder, Environment, Error, ErrorKind, Origin, Result,
};

use crate::args::{GlobalArgs, NetworkArgs};
use crate::printer::Printer;
use crate::prompt::Prompter;

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) environment: Environment,
    pub(crate) global: GlobalArgs,
    pub(crate) printer: Printer,
    pub(crate) prompter: Prompter,
    /// Whether the command was confirmed in advance, so that nobody may be watching.
    pub(crate) is_unattended: bool,
}

impl Context {
    pub(crate) fn new(environment: Environment, mut global: GlobalArgs, printer: Printer) -> Self {
        global.plain |= environment.variable("SKILLFETCH_PLAIN").is_some()
            || environment.variable("TERM").is_some_and(|name| name == "dumb");
        Self {
            environment,
            prompter: Prompter::new(printer.clone(), global.plain),
            global,
            printer,
            is_unattended: false,
        }
    }

    /// A client for a command that makes no request.
    pub(crate) fn local_client(&self) -> Result<Client> {
        self.builder().cache_mode(CacheMode::Offline).allow_local(true).build()
    }

    /// A client as the global flags describe it.
    pub(crate) fn builder(&self) -> ClientBuilder {
        let cache_mode = match self.global {
            GlobalArgs { offline: true, .. } => CacheMode::Offline,
            GlobalArgs { refresh: true, .. } => CacheMode::Refresh,
            _ => CacheMode::Normal,
        };
        let printer = self.printer.clone();
        Client::builder(self.environment.clone())
            .cache_mode(cache_mode)
            .allow_http(self.global.allow_http)
            .on_event(move |event| printer.event(event))
    }

    /// A client for the network. `source` is the origin that a bare `--token-env` is meant for.
    pub(crate) fn client(&self, network: &NetworkArgs, source: Option<&Origin>) -> Result<Client> {
        let mut builder = self
            .builder()
            // Here a person has typed the host.
            .allow_private(true)
            .allow_ssh(true)
            .allow_local(true)
            .allow_git_logins(true)
            .allow_prompts(self.prompter.has_terminal() && !self.is_unattended)
            .allow_origins(network.allow_origin.iter().cloned())
            .any_schema(network.any_schema);
        for file in &network.ca_file {
            builder = builder.ca_file(file);
        }
        for setting in &network.token_env {
            // No message repeats the setting, which may be a token pasted in by mistake.
            let (origin, variable) = match setting.split_once('=') {
                Some((origin, variable)) => {
                    (origin.parse().ok().filter(|_| !variable.is_empty()), variable)
                }
                None => (source.cloned(), setting.as_str()),
            };
            let origin = origin.ok_or_else(|| {
                Error::new(
                    ErrorKind::Usage,
                    "--token-env does not say which origin the token is for",
                )
                .with_hint("write --token-env https://example.com=VARIABLE")
            })?;
            builder = builder.token_variable(origin, variable);
        }
        builder.build()
    }
}
