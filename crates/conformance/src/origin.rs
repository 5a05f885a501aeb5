//! A scripted origin on a loopback port, which logs what it is asked.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Read as _, Write as _};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use crate::error::Result;
use crate::script::{Address, Delivery, Response, Route, Routes};
use crate::template::Expander;

/// An endless body does end here, so that a client with no limit fails without filling the memory.
pub(crate) const ENDLESS_MIB: usize = 512;
const MAX_HEAD_BYTES: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_mins(1);

/// A request that arrived.
pub(crate) struct Visit {
    pub(crate) address: Address,
    /// It named the current validator, and so got a 304.
    pub(crate) is_revalidation: bool,
    /// It was for a page of the case, or for a place where listings are.
    pub(crate) is_apt: bool,
}

#[derive(Clone)]
struct Page {
    status: u16,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
    delivery: Delivery,
}

#[derive(Default)]
struct State {
    is_other: bool,
    pages: Mutex<BTreeMap<String, Page>>,
    log: Mutex<Vec<Visit>>,
    was_drained: AtomicBool,
    is_closed: AtomicBool,
}

pub(crate) struct Origin {
    socket: SocketAddr,
    state: Arc<State>,
}

impl Origin {
    pub(crate) fn start(is_other: bool) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let state = Arc::new(State { is_other, ..State::default() });
        let origin = Self { socket: listener.local_addr()?, state: state.clone() };
        thread::Builder::new().spawn(move || {
            let is_open = |_: &_| !state.is_closed.load(Ordering::SeqCst);
            for stream in listener.incoming().take_while(is_open).flatten() {
                let state = state.clone();
                // A client may hang up at any point. The judge sees what came of that.
                drop(thread::Builder::new().spawn(move || drop(state.answer(stream))));
            }
        })?;
        Ok(origin)
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.socket)
    }

    /// Serves those of `routes` that are on this origin, and nothing else.
    pub(crate) fn serve(&self, routes: &Routes, expander: &mut Expander<'_>) -> Result<()> {
        let ours = routes.iter().filter(|(address, _)| address.is_other == self.state.is_other);
        *lock(&self.state.pages) = ours
            .map(|(Address { path, .. }, route)| {
                Ok((path.clone(), Page::new(path, route, expander)?))
            })
            .collect::<Result<_>>()?;
        Ok(())
    }

    pub(crate) fn take_log(&self) -> Vec<Visit> {
        std::mem::take(&mut lock(&self.state.log))
    }

    /// Whether a client has read an endless body to its end.
    pub(crate) fn was_drained(&self) -> bool {
        self.state.was_drained.load(Ordering::SeqCst)
    }
}

impl Drop for Origin {
    fn drop(&mut self) {
        self.state.is_closed.store(true, Ordering::SeqCst);
        // Wakes the thread that waits in `accept`.
        drop(TcpStream::connect_timeout(&self.socket, Duration::from_secs(1)));
    }
}

impl Page {
    fn new(path: &str, route: &Route, expander: &mut Expander<'_>) -> Result<Self> {
        let response = match route {
            Route::Body(body) => Response { body: body.clone(), ..Response::default() },
            Route::Response(response) => response.clone(),
        };
        let mut headers = BTreeMap::from([("content-type".into(), content_type(path).into())]);
        for (name, value) in &response.headers {
            headers.insert(name.to_ascii_lowercase(), expander.text(value)?);
        }
        let body = expander.bytes(&response.body)?;
        Ok(Self {
            status: response.status.unwrap_or(200),
            headers,
            body,
            delivery: response.delivery,
        })
    }

    fn not_found() -> Self {
        Self { status: 404, headers: BTreeMap::new(), body: Vec::new(), delivery: Delivery::Whole }
    }

    fn is_known_to(&self, request: &httparse::Request<'_, '_>) -> bool {
        let asked =
            |name: &str| request.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        let (condition, validator) = match asked("if-none-match") {
            Some(condition) => (Some(condition), "etag"),
            None => (asked("if-modified-since"), "last-modified"),
        };
        let pair = condition.zip(self.headers.get(validator));
        self.status == 200 && pair.is_some_and(|(theirs, ours)| theirs.value == ours.as_bytes())
    }

    fn head(&self) -> String {
        let date = httpdate::fmt_http_date(SystemTime::now());
        let mut head =
            format!("HTTP/1.1 {} \r\nconnection: close\r\ndate: {date}\r\n", self.status);
        for (name, value) in &self.headers {
            let _ = write!(head, "{name}: {value}\r\n");
        }
        if self.delivery != Delivery::Endless {
            let _ = write!(head, "content-length: {}\r\n", self.body.len());
        }
        head + "\r\n"
    }
}

impl State {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        let head = read_head(&mut stream)?;
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(io::Error::other)?;
        let path = request.path.and_then(|path| path.split('?').next()).unwrap_or_default();

        let mut page = {
            let pages = lock(&self.pages);
            pages.get(path).or(pages.get("*")).cloned().unwrap_or_else(Page::not_found)
        };
        let is_revalidation = page.is_known_to(&request);
        if is_revalidation {
            page.status = 304;
        }
        let address = Address { is_other: self.is_other, path: path.to_owned() };
        let is_apt = lock(&self.pages).contains_key(path)
            || ["/llms.txt", "/index.json"].iter().any(|name| path.ends_with(name));
        lock(&self.log).push(Visit { address, is_revalidation, is_apt });

        stream.write_all(page.head().as_bytes())?;
        if is_revalidation || request.method == Some("HEAD") {
            return Ok(());
        }
        match page.delivery {
            Delivery::Whole => stream.write_all(&page.body),
            // What does arrive is still a plausible file.
            Delivery::CutOff => stream.write_all(&page.body[..page.body.len().saturating_sub(4)]),
            Delivery::Endless => {
                stream.write_all(&page.body)?;
                let mebibyte = vec![b'\n'; 1 << 20];
                (0..ENDLESS_MIB).try_for_each(|_| stream.write_all(&mebibyte))?;
                self.was_drained.store(true, Ordering::SeqCst);
                Ok(())
            }
        }
    }
}

fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let (mut head, mut chunk) = (Vec::new(), [0; 4096]);
    while !head.windows(4).any(|window| window == b"\r\n\r\n") {
        let length = stream.read(&mut chunk)?;
        if length == 0 || head.len() > MAX_HEAD_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        head.extend_from_slice(&chunk[..length]);
    }
    Ok(head)
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("md") => "text/markdown; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("html") => "text/html; charset=utf-8",
        Some("json") => "application/json",
        Some("zip") => "application/zip",
        Some("gz") => "application/gzip",
        _ => "application/octet-stream",
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
