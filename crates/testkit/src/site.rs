//! A scripted origin on loopback, which keeps a log of what it was asked.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::server::{Generator, State, serve, serve_tls};
use crate::{Authority, Reply, Request, sha256};

pub struct Site {
    address: SocketAddr,
    scheme: &'static str,
    authority: Option<String>,
    state: Arc<State>,
    is_stopped: Arc<AtomicBool>,
}

#[derive(Clone)]
enum Mode {
    Plain,
    Tls(Arc<rustls::ServerConfig>),
    Proxy(Arc<rustls::ServerConfig>),
}

impl Site {
    pub const INDEX: &str = "/.well-known/agent-skills/index.json";
    pub const OLD_INDEX: &str = "/.well-known/skills/index.json";
    pub const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

    pub fn start() -> Self {
        Self::listen(Mode::Plain, None)
    }

    /// An https origin whose certificate a new test CA signed.
    pub fn start_tls() -> Self {
        let authority = Authority::default();
        Self::listen(
            Mode::Tls(authority.server(&["127.0.0.1", "localhost"])),
            Some(authority.pem()),
        )
    }

    /// A proxy that itself answers for every host, with a certificate for `names`. Plain requests
    /// are routed by their whole URL, and tunnelled ones by their path.
    pub fn start_proxy(names: &[&str]) -> Self {
        let authority = Authority::default();
        Self::listen(Mode::Proxy(authority.server(names)), Some(authority.pem()))
    }

    fn listen(mode: Mode, authority: Option<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            address: listener.local_addr().unwrap(),
            scheme: if matches!(mode, Mode::Tls(_)) { "https" } else { "http" },
            authority,
            state: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (state, is_stopped) = (Arc::clone(&site.state), Arc::clone(&site.is_stopped));
        std::thread::spawn(move || {
            for mut stream in
                listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                let (state, mode) = (Arc::clone(&state), mode.clone());
                std::thread::spawn(move || match &mode {
                    Mode::Plain => serve(&mut stream, &state, None),
                    Mode::Tls(config) => serve_tls(&mut stream, &state, config),
                    Mode::Proxy(config) => serve(&mut stream, &state, Some(config)),
                });
            }
        });
        site
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin())
    }

    /// The test CA's certificate, as PEM.
    pub fn authority(&self) -> &str {
        self.authority.as_deref().expect("the site uses TLS")
    }

    /// Answers `path` with these replies in turn; the last repeats. `*` is every other path.
    pub fn replies(&self, path: &str, replies: impl IntoIterator<Item = Reply>) -> &Self {
        self.state.routes.lock().unwrap().insert(path.to_owned(), replies.into_iter().collect());
        self
    }

    pub fn reply(&self, path: &str, reply: Reply) -> &Self {
        self.replies(path, [reply])
    }

    /// Answers every path that has no route with what `generate` gives.
    pub(crate) fn fall_back_on(&self, generate: Generator) {
        assert!(self.state.fallback.set(generate).is_ok(), "the site has a fallback already");
    }

    pub fn file(&self, path: &str, body: impl AsRef<[u8]>) -> &Self {
        self.reply(path, Reply::ok(body))
    }

    /// Serves the files below `folder`.
    pub fn folder(&self, folder: &Path) -> &Self {
        for (path, content) in crate::home::read_tree(folder) {
            self.file(&format!("/{path}"), content);
        }
        self
    }

    /// Serves an llms.txt whose Skills section has these lines.
    pub fn llms_txt(&self, entries: &str) -> &Self {
        self.file("/llms.txt", format!("# Test site\n\n## Skills\n\n{entries}\n"))
    }

    /// Serves each SKILL.md or archive, and an llms.txt that lists them with their hashes.
    pub fn publish<Name: AsRef<str>, Body: AsRef<[u8]>>(&self, skills: &[(Name, Body)]) -> &Self {
        let entries = skills.iter().map(|(name, body)| {
            let (name, body) = (name.as_ref(), body.as_ref());
            let path = match body {
                [0x1f, 0x8b, ..] => format!("/skills/{name}.tar.gz"),
                [b'P', b'K', ..] => format!("/skills/{name}.zip"),
                _ => format!("/skills/{name}/SKILL.md"),
            };
            self.file(&path, body);
            format!(
                "- [{name}]({path}): Use for {name}. <!-- skill: {} -->",
                json!({"sha256": sha256(body)})
            )
        });
        self.llms_txt(&entries.collect::<Vec<_>>().join("\n"))
    }

    /// An entry of a 0.2.0 index for `body`, which is served at `path`.
    pub fn index_entry(&self, name: &str, path: &str, body: impl AsRef<[u8]>) -> Value {
        self.file(path, &body);
        let kind = if body.as_ref().starts_with(b"---") { "skill-md" } else { "archive" };
        let digest = format!("sha256:{}", sha256(body));
        json!({"name": name, "type": kind, "description": "From the index.", "url": path, "digest": digest})
    }

    /// Serves a 0.2.0 index under `base`.
    pub fn index(&self, base: &str, entries: &[Value]) -> &Self {
        self.file(
            &format!("{base}{}", Self::INDEX),
            json!({"$schema": Self::SCHEMA, "skills": entries}).to_string(),
        )
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.log.lock().unwrap())
    }

    /// The paths requested since the last call, sorted.
    pub fn take_paths(&self) -> Vec<String> {
        let mut paths: Vec<String> =
            self.take_requests().into_iter().map(|request| request.path).collect();
        paths.sort();
        paths
    }

    /// Like [`take_paths`](Self::take_paths), without llms.txt and the two indexes.
    pub fn take_skill_paths(&self) -> Vec<String> {
        let mut paths = self.take_paths();
        paths.retain(|path| !["/llms.txt", Self::INDEX, Self::OLD_INDEX].contains(&path.as_str()));
        paths
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        drop(TcpStream::connect(self.address));
    }
}
