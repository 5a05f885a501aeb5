//! An HTTP server for all of 127.0.0.0/8 that does as little as it can, on one thread.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncReadExt as _, AsyncWrite, AsyncWriteExt as _};
use tokio::net::{TcpListener, TcpSocket};

/// Gives the whole answer, head and body, for a host and a path.
type Respond = Box<dyn Fn(Ipv4Addr, &str) -> Bytes + Send + Sync>;

pub(crate) struct Server {
    respond: Respond,
    /// How long a host takes for each answer.
    pub(crate) delay: fn(Ipv4Addr) -> Duration,
    /// With any, every connection is TLS.
    pub(crate) certificates: HashMap<Ipv4Addr, Arc<rustls::ServerConfig>>,
    counts: [AtomicU64; 3],
}

/// What a server has seen.
pub(crate) struct Traffic {
    pub(crate) connections: u64,
    pub(crate) requests: u64,
    /// The longest chain of requests of which each came after the answer to the one before.
    pub(crate) round_trips: u64,
}

pub(crate) fn answer(status: &str, content_type: &str, body: &str) -> Bytes {
    let length = body.len();
    format!("HTTP/1.1 {status}\r\ncontent-type: {content_type}\r\ncontent-length: {length}\r\n\r\n{body}").into()
}

impl Server {
    pub(crate) fn new(respond: impl Fn(Ipv4Addr, &str) -> Bytes + Send + Sync + 'static) -> Self {
        Self {
            respond: Box::new(respond),
            delay: |_| Duration::ZERO,
            certificates: HashMap::new(),
            counts: Default::default(),
        }
    }

    /// Serves until the benchmark ends, and gives the port.
    pub(crate) fn start(self) -> (Arc<Self>, u16) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(async {
            // Only the wildcard address takes all of the block. Other peers are turned away.
            let socket = TcpSocket::new_v4()?;
            socket.set_nodelay(true)?;
            socket.bind((Ipv4Addr::UNSPECIFIED, 0).into())?;
            socket.listen(4096)
        });
        let (listener, server) = (listener.unwrap(), Arc::new(self));
        let handle = (Arc::clone(&server), listener.local_addr().unwrap().port());
        std::thread::spawn(move || runtime.block_on(server.accept(listener)));
        handle
    }

    /// The traffic since the last call.
    pub(crate) fn take_traffic(&self) -> Traffic {
        let [connections, requests, round_trips] =
            self.counts.each_ref().map(|count| count.swap(0, Relaxed));
        Traffic { connections, requests, round_trips }
    }

    async fn accept(self: Arc<Self>, listener: TcpListener) -> io::Result<()> {
        loop {
            let (stream, peer) = listener.accept().await?;
            let (IpAddr::V4(host), true) = (stream.local_addr()?.ip(), peer.ip().is_loopback())
            else {
                continue;
            };
            self.counts[0].fetch_add(1, Relaxed);
            let server = Arc::clone(&self);
            tokio::spawn(async move {
                let Some(config) = server.certificates.get(&host) else {
                    return server.serve(host, stream).await;
                };
                let stream =
                    Box::pin(tokio_rustls::TlsAcceptor::from(Arc::clone(config)).accept(stream))
                        .await?;
                if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
                    return Box::pin(server.serve_http2(host, stream))
                        .await
                        .map_err(io::Error::other);
                }
                Box::pin(server.serve(host, stream)).await
            });
        }
    }

    async fn answer(&self, host: Ipv4Addr, path: &str) -> Bytes {
        let [_, requests, round_trips] = &self.counts;
        requests.fetch_add(1, Relaxed);
        let (depth, delay) = (round_trips.load(Relaxed) + 1, (self.delay)(host));
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        round_trips.fetch_max(depth, Relaxed);
        (self.respond)(host, path)
    }

    async fn serve_http2(
        self: Arc<Self>,
        host: Ipv4Addr,
        stream: impl AsyncRead + AsyncWrite + Unpin,
    ) -> Result<(), h2::Error> {
        let mut connection = h2::server::handshake(stream).await?;
        while let Some((request, mut reply)) = connection.accept().await.transpose()? {
            let server = Arc::clone(&self);
            tokio::spawn(async move {
                let answer = server.answer(host, request.uri().path()).await;
                let mut headers = [httparse::EMPTY_HEADER; 2];
                let mut parsed = httparse::Response::new(&mut headers);
                let body = answer.slice(parsed.parse(&answer).unwrap().unwrap()..);
                let head = http::Response::builder().status(parsed.code.unwrap());
                reply.send_response(head.body(()).unwrap(), false)?.send_data(body, true)
            });
        }
        Ok(())
    }

    async fn serve(
        &self,
        host: Ipv4Addr,
        mut stream: impl AsyncRead + AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let mut head = Vec::with_capacity(1024);
        loop {
            head.clear();
            while !head.ends_with(b"\r\n\r\n") {
                if stream.read_buf(&mut head).await? == 0 {
                    return Ok(());
                }
            }
            let mut headers = [httparse::EMPTY_HEADER; 32];
            let mut request = httparse::Request::new(&mut headers);
            request.parse(&head).map_err(io::Error::other)?;
            let answer = self.answer(host, request.path.unwrap_or_default());
            tokio::select! {
                biased;
                answer = answer => stream.write_all(&answer).await?,
                // A client that gives up closes its end.
                _ = stream.read_u8() => return Ok(()),
            }
            stream.flush().await?;
            if request.headers.iter().any(|header| header.value == b"close") {
                return stream.shutdown().await;
            }
        }
    }
}
