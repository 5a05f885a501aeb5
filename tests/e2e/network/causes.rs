//! Each failure of TLS, of a connection and of a proxy names its own cause.

use std::io::{Read as _, Write as _};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use skillfetch_testkit::{Output, Reply, Site, skill_md};

use super::assert_plain_words;
use crate::home;

type Issuer = CertifiedIssuer<'static, KeyPair>;

fn listen(serve: impl Fn(TcpStream) -> std::io::Result<()> + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| drop(serve(stream)));
    });
    address
}

/// Closes `stream` without a reset, which could overtake what was written.
fn close(mut stream: TcpStream) -> std::io::Result<()> {
    stream.shutdown(Shutdown::Write)?;
    std::io::copy(&mut stream, &mut std::io::sink()).map(drop)
}

/// A port that answers whatever it is sent with `bytes`.
fn answering(bytes: &[u8]) -> SocketAddr {
    let bytes = bytes.to_vec();
    listen(move |mut stream| {
        let _ = stream.read(&mut [0; 4096])?;
        stream.write_all(&bytes)?;
        close(stream)
    })
}

/// A port that answers with a skill, over TLS.
fn serving(config: ServerConfig) -> SocketAddr {
    let config = Arc::new(config);
    listen(move |stream| {
        let mut tls = StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), stream);
        if tls.read(&mut [0; 4096]).is_ok() {
            let skill = skill_md("a", "A.");
            write!(tls, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{skill}", skill.len())?;
        }
        close(tls.sock)
    })
}

fn add(address: SocketAddr, scheme: &str, trusted: &str) -> Output {
    let home = home();
    home.write("/ca.pem", trusted);
    home.run(&format!("{scheme}://{address}/a/SKILL.md --yes --json --ca-file ../ca.pem"))
}

#[track_caller]
fn assert_fails(output: Output, code: &str, cause: &str) {
    let output = output.exits(1).says(cause).says("hint:");
    assert_eq!(output.json()["failures"][0]["error"]["code"], code, "{output}");
    assert_plain_words(&output);
}

fn authority(name: &str) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

fn root(name: &str) -> Issuer {
    CertifiedIssuer::self_signed(authority(name), KeyPair::generate().unwrap()).unwrap()
}

fn leaf() -> CertificateParams {
    CertificateParams::new(["127.0.0.1".to_owned()]).unwrap()
}

fn builder() -> rustls::ConfigBuilder<ServerConfig, rustls::WantsVerifier> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap()
}

/// Other systems verify certificates themselves, and in their own words.
#[cfg(target_os = "linux")]
mod certificates {
    use rcgen::{
        Certificate, CustomExtension, ExtendedKeyUsagePurpose, GeneralSubtree, NameConstraints,
        SanType, date_time_ymd,
    };

    use super::*;

    type Change = fn(&mut CertificateParams);

    fn presenting(chain: &[&Certificate], key: &KeyPair) -> SocketAddr {
        let chain = chain.iter().map(|certificate| certificate.der().clone()).collect();
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        serving(builder().with_no_client_auth().with_single_cert(chain, key).unwrap())
    }

    fn names(parameters: &mut CertificateParams, names: &[&str]) {
        let name = |name: &&str| SanType::DnsName((*name).try_into().unwrap());
        parameters.subject_alt_names = names.iter().map(name).collect();
    }

    #[test]
    fn each_fault_of_the_servers_certificate() {
        let cases: [(Change, &str); 7] = [
            (|leaf| leaf.not_after = date_time_ymd(2001, 2, 3), "expired on Sat, 03 Feb 2001"),
            (
                |leaf| leaf.not_before = date_time_ymd(3001, 2, 3),
                "not yet valid; it starts on Tue, 03 Feb 3001",
            ),
            (|leaf| names(leaf, &["a.test"]), "not valid for the name 127.0.0.1; it is for a.test"),
            (|leaf| names(leaf, &["a", "b", "c", "d", "e"]), "it is for a, b, c and 2 more"),
            (|leaf| names(leaf, &[]), "it names no host"),
            (
                |leaf| leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth],
                "not meant for a TLS server",
            ),
            (|leaf| leaf.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), "(CA:TRUE)"),
        ];
        let (root, key) = (root("root"), KeyPair::generate().unwrap());
        for (change, cause) in cases {
            let mut parameters = leaf();
            change(&mut parameters);
            let server = presenting(&[&parameters.signed_by(&key, &root).unwrap()], &key);
            assert_fails(add(server, "https", &root.pem()), "tls", cause);
        }
    }

    /// A server whose certificate `root` vouches for by way of an intermediate, and that one.
    fn behind_an_intermediate(root: &Issuer, change: Change) -> (SocketAddr, String) {
        let (mut parameters, key) = (authority("intermediate"), KeyPair::generate().unwrap());
        change(&mut parameters);
        let middle =
            CertifiedIssuer::signed_by(parameters, KeyPair::generate().unwrap(), root).unwrap();
        let own = leaf().signed_by(&key, &middle).unwrap();
        (presenting(&[&own, middle.as_ref()], &key), middle.pem())
    }

    #[test]
    fn a_critical_any_policy_is_explained_and_the_hint_connects() {
        let root = root("root");
        let (server, intermediate) = behind_an_intermediate(&root, |middle| {
            let any_policy = vec![0x30, 8, 0x30, 6, 6, 4, 0x55, 0x1d, 0x20, 0];
            let mut policies = CustomExtension::from_oid_content(&[2, 5, 29, 32], any_policy);
            policies.set_criticality(true);
            middle.custom_extensions.push(policies);
        });
        let output = add(server, "https", &root.pem()).says("pass that one with --ca-file");
        assert_fails(output, "tls", "unsupported critical extension");
        add(server, "https", &intermediate).exits(0);
    }

    #[test]
    fn each_fault_of_the_chain() {
        let cases: [(Change, &str); 3] = [
            (|middle| middle.not_after = date_time_ymd(2001, 2, 3), "chain expired on"),
            (|middle| middle.is_ca = IsCa::ExplicitNoCa, "one that is not an authority's"),
            (
                |middle| {
                    let loopback = GeneralSubtree::IpAddress("127.0.0.0/8".parse().unwrap());
                    middle.name_constraints = Some(NameConstraints {
                        permitted_subtrees: Vec::new(),
                        excluded_subtrees: vec![loopback],
                    });
                },
                "may not issue for",
            ),
        ];
        let trusted = root("root");
        for (change, cause) in cases {
            let (server, _) = behind_an_intermediate(&trusted, change);
            assert_fails(add(server, "https", &trusted.pem()), "tls", cause);
        }
        let (server, _) = behind_an_intermediate(&trusted, |_| {});
        add(server, "https", &trusted.pem()).exits(0);
        let output = add(server, "https", &root("other").pem()).never_says("self-signed");
        assert_fails(output, "tls", "an authority that this system does not trust");
    }

    #[test]
    fn a_self_signed_certificate() {
        let (mut parameters, key) = (leaf(), KeyPair::generate().unwrap());
        let own = parameters.self_signed(&key).unwrap();
        let server = presenting(&[&own], &key);
        assert_fails(add(server, "https", &root("root").pem()), "tls", "is self-signed");
        add(server, "https", &own.pem()).exits(0);

        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let own = parameters.self_signed(&key).unwrap();
        let output = add(presenting(&[&own], &key), "https", &own.pem()).says("CA:FALSE");
        assert_fails(output, "tls", "is self-signed");
    }
}

#[test]
fn a_server_that_wants_a_client_certificate() {
    let (root, key) = (root("root"), KeyPair::generate().unwrap());
    let mut clients = RootCertStore::empty();
    clients.add(root.der().clone()).unwrap();
    let provider = Arc::clone(builder().crypto_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(clients.into(), provider);
    let chain = vec![leaf().signed_by(&key, &root).unwrap().der().clone()];
    let mut config = (builder().with_client_cert_verifier(verifier.build().unwrap()))
        .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())
        .unwrap();
    for protocol in ["http/1.1", "h2"] {
        config.alpn_protocols = vec![protocol.into()];
        let output = add(serving(config.clone()), "https", &root.pem());
        assert_fails(output, "tls", "wants a client certificate");
    }
}

#[test]
fn each_answer_that_is_no_handshake() {
    let alert = |code: u8| vec![21, 3, 3, 0, 2, 2, code];
    let tls_1_0_hello =
        [&[22, 3, 1, 0, 42, 2, 0, 0, 38, 3, 1][..], &[7; 32], &[0, 0, 47, 0]].concat();
    let trusted = root("root").pem();
    for (answer, code, cause) in [
        (alert(70), "tls", "no protocol version is shared"),
        (tls_1_0_hello, "tls", "no protocol version is shared"),
        (alert(40), "tls", "refused the handshake"),
        (alert(71), "tls", "no cipher suite"),
        (alert(80), "tls", "internal error"),
        (alert(112), "tls", "does not know this name"),
        (alert(200), "tls", "with alert 200"),
        (vec![22, 3, 3, 0, 4, 14, 0, 0, 0], "tls", "broke the rules of the protocol"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n".to_vec(), "tls", "does not speak TLS on this port"),
        (Vec::new(), "connection", "closed during the TLS handshake"),
    ] {
        assert_fails(add(answering(&answer), "https", &trusted), code, cause);
    }
}

#[test]
fn each_answer_that_is_no_http() {
    let crowded = format!("HTTP/1.1 200 OK\r\n{}\r\n", "x-a: b\r\n".repeat(500));
    for (answer, cause) in [
        (&b"SSH-2.0-server\r\n"[..], "not valid HTTP"),
        (&[21, 3, 3, 0, 2, 2, 50], "start the URL with https://"),
        (b"HTTP/1.1 200 OK\r\ncontent-length: many\r\n\r\n", "not valid HTTP"),
        (crowded.as_bytes(), "too many headers"),
        (b"", "closed before an answer came"),
    ] {
        assert_fails(add(answering(answer), "http", ""), "connection", cause);
    }
}

#[test]
fn a_damaged_ca_file_is_named() {
    let damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    let output = add(answering(b""), "https", damaged);
    assert_fails(output, "invalid-config", "ca.pem holds a certificate that is damaged");
}

#[test]
fn each_refusal_of_a_proxy() {
    let (mut home, proxy) = (home(), Site::start_proxy(&["shop.test"]));
    home.write("ca.pem", proxy.authority());
    let add = "https://shop.test/a/SKILL.md --yes --json --ca-file ca.pem";
    home.set("https_proxy", proxy.origin());
    for (status, cause) in [(407, "it wants a login"), (403, "would not open a tunnel")] {
        proxy.reply("shop.test:443", Reply::status(status));
        assert_fails(home.run(add), "connection", cause);
    }
    home.set(
        "https_proxy",
        format!("socks5h://{}", answering(b"HTTP/1.1 400 Bad Request\r\n\r\n")),
    );
    assert_fails(home.run(add), "connection", "its answer is not SOCKS");
}
