//! Looking up the names of a crawl, and telling a name that does not exist from a resolver that fails.
//!
//! A resolver gives no answer both when it is in trouble and when one domain's name servers are. So
//! after each failure it is asked for a made-up name, which it cannot have cached. If that fails
//! too, the fault is its own: lookups slow down, and the name waits.

mod servers;
mod throttle;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use skillfetch_fetch::{HostClock, Lookup, Resolver, reserved_name};
use skillfetch_format::{Error, ErrorKind};
use tokio::time::Instant;

use self::servers::{Outcome, Servers};
use self::throttle::Throttle;
use crate::Manners;

/// How often a name may fail while the resolver is well.
const TRIES: u32 = 3;
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(500);
/// A resolver that answers nothing for this many request timeouts is down.
const OUTAGE_TIMEOUTS: u32 = 3;

/// What holds the lookups up.
pub(crate) enum ResolverTrouble {
    /// A warning, which is given once.
    Slowed(&'static str),
    Down(Error),
}

pub(crate) struct Names {
    /// Set up at the first name, so that a list of addresses needs no resolver.
    servers: OnceLock<Servers>,
    addresses: Vec<SocketAddr>,
    timeout: Duration,
    throttle: Throttle,
    has_warned: AtomicBool,
}

impl Names {
    pub(crate) fn new(manners: &Manners) -> Arc<Self> {
        Arc::new(Self {
            servers: OnceLock::new(),
            addresses: manners.resolvers.clone(),
            timeout: manners.timeout,
            throttle: Throttle::new(manners.lookups),
            has_warned: AtomicBool::new(false),
        })
    }

    pub(crate) fn trouble(&self) -> Option<ResolverTrouble> {
        let outage = self.throttle.outage();
        match outage.filter(|(length, _)| *length > self.timeout * OUTAGE_TIMEOUTS) {
            Some((length, why)) => {
                let message = format!("no lookup has worked for {} s: {why}", length.as_secs());
                let hint = "check the network, or name a resolver with --resolver; the same command goes on from here";
                Some(ResolverTrouble::Down(Error::new(ErrorKind::Dns, message).with_hint(hint)))
            }
            None if self.throttle.is_slowed() && !self.has_warned.swap(true, Ordering::Relaxed) => {
                Some(ResolverTrouble::Slowed("the resolver is failing, so lookups are slowed down"))
            }
            None => None,
        }
    }

    /// The addresses, which are none if the name does not exist; or why that stays unknown.
    async fn look_up(&self, host: &str) -> Result<Vec<IpAddr>, String> {
        let servers = self.servers.get_or_init(|| Servers::new(&self.addresses, self.timeout));
        if let Some(addresses) = servers.without_asking(host) {
            return Ok(addresses);
        }
        let mut failures = 0;
        loop {
            let turn = self.throttle.turn().await;
            let asked = Instant::now();
            let (why, is_absent_as_typed) = match servers.ask(host).await {
                Outcome::Answered(addresses) => {
                    self.throttle.speed_up();
                    return Ok(addresses);
                }
                Outcome::Failed { why, is_absent_as_typed } => (why, is_absent_as_typed),
            };
            if servers.answer_a_new_question(host).await {
                self.throttle.speed_up();
                failures += 1;
            } else {
                self.throttle.slow_down(asked, &why);
                failures = 0;
            }
            drop(turn);
            if failures == TRIES {
                return if is_absent_as_typed { Ok(Vec::new()) } else { Err(why) };
            }
            tokio::time::sleep(PAUSE_BETWEEN_TRIES * failures).await;
        }
    }
}

/// The lookups of one visit. Their time is not the host's.
#[derive(Clone)]
pub(crate) struct Lookups {
    names: Arc<Names>,
    clock: Arc<HostClock>,
    was_unanswered: Arc<AtomicBool>,
}

impl Lookups {
    pub(crate) fn new(names: Arc<Names>, clock: Arc<HostClock>) -> Self {
        Self { names, clock, was_unanswered: Arc::default() }
    }

    /// Whether one of them failed with no word on whether the name exists.
    pub(crate) fn was_unanswered(&self) -> bool {
        self.was_unanswered.load(Ordering::Relaxed)
    }
}

impl Resolver for Lookups {
    fn resolve(&self, host: &str) -> Lookup {
        let (lookups, host) = (self.clone(), host.to_owned());
        Box::pin(async move {
            if let Some(answer) = reserved_name(&host) {
                return answer;
            }
            match lookups.clock.excusing(lookups.names.look_up(&host)).await {
                Ok(addresses) if addresses.is_empty() => {
                    Err(io::Error::new(io::ErrorKind::NotFound, "no such name"))
                }
                Ok(addresses) => Ok(addresses),
                Err(why) => {
                    lookups.was_unanswered.store(true, Ordering::Relaxed);
                    Err(io::Error::other(why))
                }
            }
        })
    }
}
