//! One try at a name: the hosts file, the search domains and the name servers.
//!
//! The library has a search of its own, but reports only how the last candidate ended. A failure of
//! the real name would pass for "no such name".

use std::net::{IpAddr, SocketAddr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::{DnsError, NetError};
use hickory_resolver::proto::op::Query;
use hickory_resolver::proto::rr::{Name, RecordType};
use hickory_resolver::{Hosts, TokioResolver, system_conf};

/// A list names each host once. What comes again are the hosts that many sites redirect to.
const CACHED_ANSWERS: u64 = 4096;

pub(super) enum Outcome {
    /// With no address, the name does not exist.
    Answered(Vec<IpAddr>),
    Failed {
        why: String,
        /// Whether the failure was only with a search domain.
        is_absent_as_typed: bool,
    },
}

pub(super) struct Servers {
    /// Or why there is none.
    resolver: Result<TokioResolver, String>,
    hosts: Hosts,
    search: Vec<Name>,
    /// A name with so many dots is tried as it is before the search domains.
    ndots: usize,
    /// The last name for which there was an answer.
    answered: Mutex<Option<Name>>,
}

impl Servers {
    /// Those at `addresses`, or else the system's. There is no other fallback.
    pub(super) fn new(addresses: &[SocketAddr], timeout: Duration) -> Self {
        let (system, mut options) = system_conf::read_system_conf().unwrap_or_default();
        let (domain, search, servers) = system.into_parts();
        let servers: Vec<_> =
            if addresses.is_empty() { servers } else { addresses.iter().map(server).collect() };
        let ndots = options.ndots;
        options.timeout = options.timeout.min(timeout);
        options.attempts = 0;
        options.cache_size = CACHED_ANSWERS;
        options.use_hosts_file = ResolveHosts::Never;
        let resolver = if servers.is_empty() {
            Err("the system's configuration names no name server".into())
        } else {
            let config = ResolverConfig::from_name_servers(servers);
            let builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::new());
            builder.with_options(options).build().map_err(|cause| cause.to_string())
        };
        let search = if search.is_empty() { Vec::from_iter(domain) } else { search };
        Self {
            resolver,
            hosts: Hosts::from_system().unwrap_or_default(),
            search: search.into_iter().filter(|domain| !domain.is_root()).collect(),
            ndots,
            answered: Mutex::default(),
        }
    }

    fn answered(&self) -> MutexGuard<'_, Option<Name>> {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a name of the hosts file, and for one that DNS cannot carry.
    pub(super) fn without_asking(&self, host: &str) -> Option<Vec<IpAddr>> {
        let Some(name) = parse(host) else { return Some(Vec::new()) };
        let listed = [RecordType::A, RecordType::AAAA]
            .into_iter()
            .filter_map(|kind| self.hosts.lookup_static_host(&Query::query(name.clone(), kind)));
        let addresses: Vec<IpAddr> = listed.flat_map(|lookup| addresses_in(&lookup)).collect();
        (!addresses.is_empty()).then_some(addresses)
    }

    pub(super) async fn ask(&self, host: &str) -> Outcome {
        let Some(typed) = parse(host) else { return Outcome::Answered(Vec::new()) };
        let search = self.search.iter().filter(|_| !host.ends_with('.'));
        let mut candidates: Vec<Name> =
            search.filter_map(|domain| typed.clone().append_domain(domain).ok()).collect();
        let dots = host.matches('.').count();
        candidates.insert(if dots >= self.ndots { 0 } else { candidates.len() }, typed.clone());

        let (mut failure, mut is_absent_as_typed) = (None, false);
        for name in candidates {
            let (v4, v6) = tokio::join!(
                self.query(name.clone(), RecordType::A),
                self.query(name.clone(), RecordType::AAAA)
            );
            // Some name servers have no answer for AAAA at all, not even a no.
            match v4.map(|v4| [v4, v6.unwrap_or_default()].concat()) {
                Ok(addresses) if addresses.is_empty() => {
                    is_absent_as_typed |= dots > 0 && name == typed;
                }
                Ok(addresses) => {
                    *self.answered() = Some(name);
                    return Outcome::Answered(addresses);
                }
                // A search domain must not stand in for a name that may well exist.
                Err(why) if dots > 0 && name == typed => {
                    return Outcome::Failed { why, is_absent_as_typed };
                }
                Err(why) => failure = Some(why),
            }
        }
        failure.map_or(Outcome::Answered(Vec::new()), |why| Outcome::Failed {
            why,
            is_absent_as_typed,
        })
    }

    /// Whether they answer for a made-up neighbour of a name that worked, or else of `failed`'s
    /// top-level domain.
    pub(super) async fn answer_a_new_question(&self, failed: &str) -> bool {
        let worked = self.answered().as_ref().map(Name::base_name);
        let parent = worked.or_else(|| Some(parse(failed)?.trim_to(1))).unwrap_or_default();
        let label = uuid::Uuid::new_v4().simple().to_string();
        let is_answered = match parent.prepend_label(label) {
            Ok(name) => self.query(name, RecordType::A).await.is_ok(),
            Err(_) => false,
        };
        if !is_answered {
            // Lest one odd zone make the resolver look ill for good.
            *self.answered() = None;
        }
        is_answered
    }

    async fn query(&self, mut name: Name, kind: RecordType) -> Result<Vec<IpAddr>, String> {
        name.set_fqdn(true);
        match self.resolver.as_ref()?.lookup(name, kind).await {
            Ok(lookup) => Ok(addresses_in(&lookup)),
            Err(NetError::Dns(DnsError::NoRecordsFound(_))) => Ok(Vec::new()),
            Err(NetError::Dns(DnsError::ResponseCode(code))) => {
                Err(format!("the resolver answers \"{code}\""))
            }
            Err(NetError::Timeout) => Err("the resolver does not answer".into()),
            Err(cause) => Err(format!("the resolver cannot be asked: {cause}")),
        }
    }
}

fn server(address: &SocketAddr) -> NameServerConfig {
    let mut server = NameServerConfig::udp_and_tcp(address.ip());
    server.connections.iter_mut().for_each(|connection| connection.port = address.port());
    server
}

/// From raw labels, since hosts exist whose names the parser of text refuses.
fn parse(host: &str) -> Option<Name> {
    Name::from_labels(host.trim_end_matches('.').split('.').map(str::as_bytes)).ok()
}

fn addresses_in(lookup: &Lookup) -> Vec<IpAddr> {
    lookup.answers().iter().filter_map(|record| record.data.ip_addr()).collect()
}
