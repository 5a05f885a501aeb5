//! One try at a name: the hosts file, the search domains and the name servers.
//!
//! The library has a search of its own, but reports only how the last candidate ended. A failure of
//! the real name would pass for "no such name".

use std::future::ready;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::{DnsError, NetError, NoRecords};
use hickory_resolver::proto::op::{Query, ResponseCode};
use hickory_resolver::proto::rr::{Name, RecordType};
use hickory_resolver::{Hosts, TokioResolver, system_conf};
use parking_lot::Mutex;
use skillfetch_format::decode_text;

/// A list names each host once. What comes again are the hosts that many sites redirect to.
const CACHED_ANSWERS: u64 = 4096;
/// Once there are IPv4 addresses.
const WAIT_FOR_IPV6: Duration = Duration::from_millis(500);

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
            hosts: read_hosts_file().unwrap_or_default(),
            search: search.into_iter().filter(|domain| !domain.is_root()).collect(),
            ndots,
            answered: Mutex::default(),
        }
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
            match self.addresses(&name).await {
                Ok(addresses) if addresses.is_empty() => {
                    is_absent_as_typed |= dots > 0 && name == typed;
                }
                Ok(addresses) => {
                    *self.answered.lock() = Some(name);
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

    async fn addresses(&self, name: &Name) -> Result<Vec<IpAddr>, String> {
        let v4 = pin!(self.query(name.clone(), RecordType::A));
        let v6 = pin!(self.query(name.clone(), RecordType::AAAA));
        let (v4, v6) = match select(v4, v6).await {
            Either::Left((v4, v6)) => (v4, Either::Left(v6)),
            Either::Right((v6, v4)) => (v4.await, Either::Right(ready(v6))),
        };
        let Some(mut addresses) = v4? else { return Ok(Vec::new()) };
        if addresses.is_empty() {
            return Ok(v6.await?.unwrap_or_default());
        }
        // Some name servers have no answer for AAAA at all, not even a no.
        if let Ok(Ok(Some(v6))) = tokio::time::timeout(WAIT_FOR_IPV6, v6).await {
            addresses.extend(v6);
        }
        Ok(addresses)
    }

    /// Whether they answer for a made-up name: beside one that worked, or else in `failed`'s
    /// top-level domain; and then in `com`, lest one broken zone pass for a broken resolver.
    pub(super) async fn answer_a_new_question(&self, failed: &str) -> bool {
        let worked = self.answered.lock().as_ref().map(Name::base_name);
        let near = worked.or_else(|| Some(parse(failed)?.trim_to(1)));
        let far = parse("com").filter(|com| near.as_ref() != Some(com));
        for parent in near.into_iter().chain(far) {
            if let Ok(name) = parent.prepend_label(uuid::Uuid::new_v4().simple().to_string())
                && self.query(name, RecordType::A).await.is_ok()
            {
                return true;
            }
        }
        false
    }

    /// None if the name has no records of any kind.
    async fn query(&self, mut name: Name, kind: RecordType) -> Result<Option<Vec<IpAddr>>, String> {
        name.set_fqdn(true);
        match self.resolver.as_ref()?.lookup(name, kind).await {
            Ok(lookup) => Ok(Some(addresses_in(&lookup))),
            Err(NetError::Dns(DnsError::NoRecordsFound(none))) => match none {
                _ if none.response_code == ResponseCode::NXDomain => Ok(None),
                NoRecords { ns: Some(_), soa: None, .. } => {
                    Err("the resolver refers to other servers instead of asking them".into())
                }
                _ => Ok(Some(Vec::new())),
            },
            Err(NetError::Dns(DnsError::ResponseCode(code))) => {
                Err(format!("the resolver answers \"{code}\""))
            }
            Err(NetError::Timeout) => Err("the resolver does not answer".into()),
            Err(cause) => Err(format!("the resolver cannot be asked: {cause}")),
        }
    }
}

/// The library's own reader gives up the whole file for one comment that is not UTF-8.
#[expect(clippy::disallowed_methods, reason = "the file is the machine's, and no user's")]
fn read_hosts_file() -> Option<Hosts> {
    let path = if cfg!(windows) {
        PathBuf::from(std::env::var_os("SystemRoot")?).join(r"System32\drivers\etc\hosts")
    } else {
        PathBuf::from("/etc/hosts")
    };
    let mut hosts = Hosts::default();
    hosts.read_hosts_conf(decode_text(&fs_err::read(path).ok()?).as_bytes()).ok()?;
    Some(hosts)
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
