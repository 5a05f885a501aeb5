//! The least that reqwest can do for the requests of a crawl: no checks, no parsing, no database.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt as _;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject as _;

use crate::crawl::{CONCURRENCY, TIMEOUT_SECONDS};
use crate::web::PATHS;

/// The library that skillfetch uses, asking the same two questions.
struct Resolver(TokioResolver);

impl Resolver {
    fn new(address: SocketAddr) -> Self {
        let mut server = NameServerConfig::udp(address.ip());
        server.connections[0].port = address.port();
        let config = ResolverConfig::from_name_servers(vec![server]);
        let mut builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::new());
        builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
        Self(builder.build().unwrap())
    }
}

impl reqwest::dns::Resolve for Resolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let resolver = self.0.clone();
        Box::pin(async move {
            let lookup = resolver.lookup_ip(format!("{}.", name.as_str())).await?;
            let addresses: Vec<_> = lookup.iter().map(|ip| SocketAddr::new(ip, 0)).collect();
            Ok(Box::new(addresses.into_iter()) as reqwest::dns::Addrs)
        })
    }
}

pub(crate) fn run(list: &Path, name_server: Option<SocketAddr>) {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file("ca.pem").unwrap()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls.with_root_certificates(roots).with_no_client_auth();
    let mut client = reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy();
    if let Some(address) = name_server {
        let timeout = Duration::from_secs(TIMEOUT_SECONDS);
        client = client.dns_resolver(Resolver::new(address)).timeout(timeout);
    }
    let client = client.build().unwrap();
    let visit = async |origin: &str| {
        for path in PATHS {
            // The pool has no cap, and would keep a connection to every host.
            let connection = if PATHS.last() == Some(&path) { "close" } else { "keep-alive" };
            let request = client.get(format!("{origin}{path}")).header("connection", connection);
            // The server counts the requests, and so notices a wrong failure.
            let Ok(response) = request.send().await else { return };
            response.bytes().await.unwrap();
        }
    };
    let origins = fs_err::read_to_string(list).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(
        futures_util::stream::iter(origins.lines()).for_each_concurrent(CONCURRENCY, visit),
    );
}
