//! The handle through which everything is done.

use std::sync::Arc;

use skillfetch_fetch::{Clock, Fetcher, Grants};
use skillfetch_format::{Error, ErrorKind, Limits, Result};
use skillfetch_install::{Deny, DenyRules, Environment, Planner, Policy, Scope, ScopeKind, State};

use super::config::Config;
use crate::sources::Access;
use crate::{Event, Options, RequiredProof};

pub(crate) type Listener = Box<dyn Fn(Event<'_>) + Send + Sync>;

/// Finds, downloads and installs skills. It is cheap to clone, and needs a Tokio runtime.
///
/// Every future may be dropped. Until [`install`](Self::install) has its approval that leaves no
/// trace of a skill; after it, the commit runs to its end by itself.
#[derive(Clone)]
pub struct Client(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    pub(crate) environment: Environment,
    pub(crate) config: Config,
    pub(crate) fetcher: Fetcher,
    pub(crate) grants: Grants,
    pub(crate) access: Access,
    pub(crate) clock: Clock,
    pub(crate) listener: Listener,
}

impl Client {
    /// The environment that it works in.
    pub fn environment(&self) -> &Environment {
        &self.0.environment
    }

    /// The bounds that it keeps, as configured.
    pub fn limits(&self) -> &Limits {
        self.0.fetcher.limits()
    }

    /// The fetcher as configured and the origins granted in advance, for skillfetch's own crates.
    #[doc(hidden)]
    pub fn network(&self) -> (&Fetcher, &Grants) {
        (&self.0.fetcher, &self.0.grants)
    }

    /// The project that the current folder is in, or the user.
    pub fn scope(&self, kind: ScopeKind) -> Result<Scope> {
        Scope::new(kind, self.environment())
    }

    /// Calls `read` with what a scope has installed, on a thread that may block.
    pub async fn with_state<T: Send + 'static>(
        &self,
        kind: ScopeKind,
        read: impl FnOnce(&State) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (client, scope) = (self.clone(), self.scope(kind)?);
        blocking(move || read(&client.open(&scope)?)).await
    }

    pub(crate) async fn with_planner<T: Send + 'static>(
        &self,
        scope: Scope,
        policy: Policy,
        plan: impl FnOnce(Planner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (client, now) = (self.clone(), (self.0.clock)());
        blocking(move || plan(Planner::new(client.open(&scope)?, policy).at_time(now))).await
    }

    /// The configuration's rules with those of `options`. A skill is accepted unsigned by the name
    /// of its folder, and by nothing that a lock says of it.
    pub(crate) fn policy(&self, options: &Options) -> Policy {
        Self::policy_under(&self.0.config, options)
    }

    pub(crate) fn policy_under(config: &Config, options: &Options) -> Policy {
        let names = options.accepted_unsigned.iter();
        Policy {
            origin_lists: config.origin_lists.clone(),
            required: options.required_proof.max(config.require).map(RequiredProof::least),
            demands: config.demands.clone(),
            disable_unsigned: config.disable_unsigned,
            deny: Self::deny_rules(config, options),
            accepted_keys: options.accepted_keys.clone(),
            accepted_unsigned: names.flat_map(|name| name.to_ascii_lowercase().parse()).collect(),
        }
    }

    fn deny_rules(config: &Config, options: &Options) -> DenyRules {
        let mut rules = DenyRules::default();
        let applies = |deny: &Deny| !options.attended || *deny != Deny::NewFindings;
        // A repository has no say over the user's folders.
        let is_project = options.scope == ScopeKind::Project;
        let of_project = config.project_rules.iter().map(|file| (file, is_project));
        for (file, may_accept) in [(&config.user_rules, true)].into_iter().chain(of_project) {
            let denied = file.denied.iter().copied().filter(applies);
            rules.add(file.file.clone(), may_accept, denied, file.accepted.iter().cloned());
        }
        rules.add(None, false, options.denied.iter().copied(), []);
        rules
    }

    /// Opens a scope, and reports what that had to put right. This blocks.
    pub(crate) fn open(&self, scope: &Scope) -> Result<State> {
        let state = State::open(scope, &|path| self.emit(Event::Waiting { path }))?;
        let state = state.within(self.limits().clone(), self.0.config.demands.clone());
        state.remarks().for_each(|remark| self.emit(Event::Remark { remark }));
        Ok(state)
    }

    pub(crate) fn emit(&self, event: Event<'_>) {
        (self.0.listener)(event);
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").field("environment", self.environment()).finish_non_exhaustive()
    }
}

/// Runs disk work off the async threads. It goes on to its end even if the future is dropped.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(cause)) => Err(Error::new(ErrorKind::Io, cause.to_string())),
    }
}
