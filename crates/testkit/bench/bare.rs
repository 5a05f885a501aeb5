//! The least that reqwest can do for the requests of a crawl: no checks, no parsing, no database.

use std::path::Path;
use std::sync::Arc;

use futures_util::StreamExt as _;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject as _;

use crate::crawl::CONCURRENCY;
use crate::web::PATHS;

pub(crate) fn run(list: &Path) {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file("ca.pem").unwrap()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls.with_root_certificates(roots).with_no_client_auth();
    let client =
        reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy().build().unwrap();
    let visit = async |origin: &str| {
        for path in PATHS {
            // The pool has no cap, and would keep a connection to every host.
            let connection = if PATHS.last() == Some(&path) { "close" } else { "keep-alive" };
            let request = client.get(format!("{origin}{path}")).header("connection", connection);
            request.send().await.unwrap().bytes().await.unwrap();
        }
    };
    let origins = fs_err::read_to_string(list).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(
        futures_util::stream::iter(origins.lines()).for_each_concurrent(CONCURRENCY, visit),
    );
}
