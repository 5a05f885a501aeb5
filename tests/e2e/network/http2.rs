//! HTTP/2 servers: a good one, and those that take only one request on a connection, or none.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bytes::Bytes;
use h2::Reason;
use skillfetch_testkit::{Authority, Home, Output, Site};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::backoff::{content, installed};
use crate::home;

const SKILLS: usize = 60;

#[derive(Clone, Copy)]
enum Manner {
    /// Has so many skills. It answers when all listings are asked for, and again when all skills are.
    TwoRounds(usize),
    /// Answers the first request, sends GOAWAY and refuses the others.
    OneRequest,
    /// Sends GOAWAY at the first request, and answers none.
    GoAway(Reason),
    /// Resets each request.
    Reset(Reason),
}

fn answer(path: &str, skills: usize, mut reply: h2::server::SendResponse<Bytes>) -> Option<()> {
    let body = content(path, skills);
    let head = hyper::Response::builder().status(if body.is_some() { 200 } else { 404 });
    let mut sender = reply.send_response(head.body(()).unwrap(), false).ok()?;
    sender.send_data(Bytes::from(body.unwrap_or_default()), true).ok()
}

async fn serve(
    stream: TcpStream,
    acceptor: TlsAcceptor,
    manner: Manner,
    http1_port: u16,
) -> Option<()> {
    let mut stream = acceptor.accept(stream).await.ok()?;
    if stream.get_ref().1.alpn_protocol() != Some(b"h2") {
        let mut plain = TcpStream::connect(("127.0.0.1", http1_port)).await.ok()?;
        return tokio::io::copy_bidirectional(&mut stream, &mut plain).await.ok().map(drop);
    }
    let mut connection = h2::server::handshake(stream).await.ok()?;
    let (mut has_answered, mut open) = (false, Vec::new());
    loop {
        let (request, mut reply) = connection.accept().await?.ok()?;
        match manner {
            Manner::OneRequest if has_answered => reply.send_reset(Reason::REFUSED_STREAM),
            Manner::TwoRounds(skills) => {
                open.push((request, reply));
                if open.len() == if has_answered { skills } else { 3 } {
                    for (request, reply) in open.drain(..) {
                        answer(request.uri().path(), skills, reply)?;
                    }
                    has_answered = true;
                }
            }
            Manner::OneRequest => {
                answer(request.uri().path(), SKILLS, reply)?;
                connection.graceful_shutdown();
                has_answered = true;
            }
            Manner::GoAway(reason) => connection.abrupt_shutdown(reason),
            Manner::Reset(reason) => reply.send_reset(reason),
        }
    }
}

/// Installs all from a server of this `manner`. It passes what is not HTTP/2 on to `http1`. Also
/// gives the number of connections.
fn add(home: &Home, manner: Manner, http1: &Site) -> (Output, usize) {
    let authority = Authority::default();
    let mut config = rustls::ServerConfig::clone(&authority.server(&["127.0.0.1"]));
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let (acceptor, http1_port) = (TlsAcceptor::from(Arc::new(config)), http1.port());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    listener.set_nonblocking(true).unwrap();
    let connections = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&connections);
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((stream, _)) = listener.accept().await {
                count.fetch_add(1, SeqCst);
                tokio::spawn(serve(stream, acceptor.clone(), manner, http1_port));
            }
        });
    });
    home.write("/ca.pem", authority.pem());
    (home.run(&format!("{address} --all --yes --ca-file ../ca.pem")), connections.load(SeqCst))
}

#[test]
fn twenty_skills_take_two_rounds_on_one_connection() {
    let home = home();
    let (output, connections) = add(&home, Manner::TwoRounds(20), &Site::start());
    output.exits(0);
    assert_eq!((installed(&home), connections), (20, 1));
}

#[test]
fn goaway_after_each_request_installs_all() {
    let (home, http1) = (home(), Site::start());
    add(&home, Manner::OneRequest, &http1).0.exits(0);
    assert_eq!((installed(&home), http1.take_requests().len()), (SKILLS, 0));
}

#[test]
fn a_server_that_asks_for_http_1_gets_it() {
    let (home, http1) = (home(), crate::site_with(&["a", "b"]));
    add(&home, Manner::Reset(Reason::HTTP_1_1_REQUIRED), &http1).0.exits(0);
    assert_eq!(installed(&home), 2);
}

#[test]
fn a_server_that_answers_nothing_is_named_in_plain_words() {
    for (manner, cause) in [
        (Manner::GoAway(Reason::INTERNAL_ERROR), "closed"),
        (Manner::Reset(Reason::REFUSED_STREAM), "the server reset the HTTP/2 request (refused"),
        (Manner::Reset(Reason::ENHANCE_YOUR_CALM), "excessive load"),
    ] {
        super::assert_plain_words(&add(&home(), manner, &Site::start()).0.exits(1).says(cause));
    }
}
