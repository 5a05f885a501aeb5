//! A small HTTP/1.1 server that can misbehave on request.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::{self, BufRead as _, BufReader, Read, Write};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

/// A request as the server saw it. Behind a proxy, `path` is the whole URL.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    pub status: u16,
    /// The size of the reply's body.
    pub sent: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

#[derive(Clone, Debug, Default)]
enum Delivery {
    #[default]
    Whole,
    /// Half of the promised body, then the connection closes.
    CutOff,
    /// The body over and over, with a pause in between, until the client leaves.
    Endless(Duration),
    /// Half of the promised body, then nothing until the client leaves.
    Stalled,
    /// No answer until the client leaves.
    Silent,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delivery: Delivery,
    token: Option<String>,
    company: usize,
}

impl Reply {
    pub fn ok(body: impl AsRef<[u8]>) -> Self {
        Self { body: body.as_ref().to_vec(), ..Self::status(200) }
    }

    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::status(status).header("location", location)
    }

    pub fn silent() -> Self {
        Self { delivery: Delivery::Silent, ..Self::status(200) }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn body(mut self, body: impl AsRef<[u8]>) -> Self {
        self.body = body.as_ref().to_vec();
        self
    }

    /// Adds `Cache-Control`, and an `ETag` that conditional requests are answered by.
    pub fn cached(self, cache_control: &str) -> Self {
        let etag = format!("\"{}\"", &crate::sha256(&self.body)[..16]);
        self.header("cache-control", cache_control).header("etag", &etag)
    }

    /// The same reply, with `change` made to its body.
    pub fn altered(mut self, change: impl FnOnce(&mut Vec<u8>)) -> Self {
        change(&mut self.body);
        self
    }

    pub fn cut_off(self) -> Self {
        Self { delivery: Delivery::CutOff, ..self }
    }

    pub fn stalled(self) -> Self {
        Self { delivery: Delivery::Stalled, ..self }
    }

    pub fn endless(self, pause: Duration) -> Self {
        Self { delivery: Delivery::Endless(pause), ..self }
    }

    /// Answers 401 unless the request has this bearer token.
    pub fn needs_token(self, token: &str) -> Self {
        Self { token: Some(format!("Bearer {token}")), ..self }
    }

    /// Answers once `count` requests for such replies are open at once, and 400 if they never are.
    pub fn needs_company(self, count: usize) -> Self {
        Self { company: count, ..self }
    }

    fn for_request(self, request: &Request) -> Self {
        let etag =
            self.headers.iter().find(|(name, _)| name == "etag").map(|(_, value)| value.as_str());
        if self.token.is_some() && self.token.as_deref() != request.header("authorization") {
            Self::status(401)
        } else if etag.is_some() && etag == request.header("if-none-match") {
            Self { headers: self.headers, ..Self::status(304) }
        } else {
            self
        }
    }
}

pub(crate) type Generator = Box<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
pub(crate) struct State {
    /// Answers in the place of the routes.
    generator: Option<Generator>,
    /// Answers the paths that have no route.
    pub(crate) fallback: OnceLock<Generator>,
    /// The replies of each path, in turn. The last one repeats.
    pub(crate) routes: Mutex<HashMap<String, VecDeque<Reply>>>,
    pub(crate) log: Mutex<Vec<Request>>,
    waiting: Mutex<usize>,
    arrived: Condvar,
}

impl State {
    pub(crate) fn generating(generator: Generator) -> Self {
        Self { generator: Some(generator), ..Self::default() }
    }

    fn reply(&self, request: &Request) -> Reply {
        if let Some(generate) = &self.generator {
            return generate(request).for_request(request);
        }
        let mut routes = self.routes.lock().unwrap();
        let path = if routes.contains_key(&request.path) { &request.path } else { "*" };
        let reply = match routes.get_mut(path) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None if let Some(generate) = self.fallback.get() => {
                drop(routes);
                return generate(request);
            }
            None => Reply::status(404).body("nothing here"),
        };
        drop(routes);
        if reply.company > 0 {
            let mut waiting = self.waiting.lock().unwrap();
            *waiting += 1;
            self.arrived.notify_all();
            let patience = Duration::from_secs(15);
            let wait =
                self.arrived.wait_timeout_while(waiting, patience, |count| *count < reply.company);
            if wait.unwrap().1.timed_out() {
                return Reply::status(400);
            }
        }
        reply.for_request(request)
    }
}

fn read_request(reader: &mut BufReader<impl Read>) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        // A TLS handshake sent to a plain port starts with no letter, and would never end.
        let is_http =
            !head.is_empty() || reader.fill_buf()?.first().is_some_and(u8::is_ascii_alphabetic);
        if !is_http || reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::InvalidData.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut request = Request {
        method: parsed.method.unwrap().to_owned(),
        path: parsed.path.unwrap().to_owned(),
        headers: parsed
            .headers
            .iter()
            .map(|header| (header.name.to_lowercase(), text(header.value)))
            .collect(),
        body: Vec::new(),
        status: 0,
        sent: 0,
    };
    let length = request.header("content-length").and_then(|length| length.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_end(&mut request.body)?;
    Ok(request)
}

/// Answers the requests of one connection. A `CONNECT` is answered by this same server, over TLS,
/// so that a proxy in a test never opens a connection of its own.
pub(crate) fn serve(
    stream: &mut dyn Stream,
    state: &State,
    tunnel: Option<&Arc<rustls::ServerConfig>>,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let Ok(mut request) = read_request(&mut reader) else {
            return reader
                .get_mut()
                .write_all(b"HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\n\r\n");
        };
        // A route for `host:port` answers in the place of a tunnel.
        let is_tunnel = request.method == "CONNECT"
            && !state.routes.lock().unwrap().contains_key(&request.path);
        if let Some(config) = tunnel.filter(|_| is_tunnel) {
            state.log.lock().unwrap().push(request);
            let stream = reader.into_inner();
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return serve_tls(stream, state, config);
        }
        let reply = state.reply(&request);
        (request.status, request.sent) = (reply.status, reply.body.len());
        state.log.lock().unwrap().push(request);

        let mut lines = vec![format!("HTTP/1.1 {} Status", reply.status)];
        lines.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}")));
        if !matches!(reply.delivery, Delivery::Endless(_)) {
            lines.push(format!("content-length: {}", reply.body.len()));
        }
        let head = lines.join("\r\n") + "\r\n\r\n";
        let stream = reader.get_mut();
        match reply.delivery {
            Delivery::Whole => stream.write_all(&[head.as_bytes(), &reply.body].concat())?,
            Delivery::CutOff => {
                return stream
                    .write_all(&[head.as_bytes(), &reply.body[..reply.body.len() / 2]].concat());
            }
            Delivery::Stalled => {
                stream
                    .write_all(&[head.as_bytes(), &reply.body[..reply.body.len() / 2]].concat())?;
                return io::copy(stream, &mut io::sink()).map(drop);
            }
            Delivery::Silent => return io::copy(stream, &mut io::sink()).map(drop),
            Delivery::Endless(pause) => {
                stream.write_all(head.as_bytes())?;
                loop {
                    stream.write_all(&reply.body)?;
                    std::thread::sleep(pause);
                }
            }
        }
        stream.flush()?;
    }
}

pub(crate) fn serve_tls(
    stream: &mut dyn Stream,
    state: &State,
    config: &Arc<rustls::ServerConfig>,
) -> io::Result<()> {
    let connection = rustls::ServerConnection::new(Arc::clone(config)).map_err(io::Error::other)?;
    serve(&mut rustls::StreamOwned::new(connection, stream), state, None)
}

pub(crate) trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}
