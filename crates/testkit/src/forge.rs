//! Git's own server, `git http-backend`, behind a [`Site`].

use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::repository::{run_git, search_path};
use crate::{Home, Reply, Repository, Request, Site};

type Tamper = Arc<dyn Fn(&Request, Reply) -> Reply + Send + Sync>;

/// Serves repositories at every path that its site has no route for.
pub struct Forge {
    site: Site,
    root: tempfile::TempDir,
    manner: Arc<Mutex<Manner>>,
}

#[derive(Clone, Default)]
struct Manner {
    is_old: bool,
    authorization: Option<String>,
    tamper: Option<Tamper>,
}

impl Forge {
    pub fn start() -> Self {
        Self::behind(Site::start())
    }

    /// A proxy that is itself each of `hosts`, and through which `home` makes every request.
    pub fn posing_as(hosts: &[&str], home: &mut Home) -> Self {
        let forge = Self::behind(Site::start_proxy(hosts));
        forge.proxy_for(home);
        forge
    }

    pub fn proxy_for(&self, home: &mut Home) {
        home.write("/ca.pem", self.site.authority());
        home.configure(&format!("ca-file = '{}'\n", home.path("/ca.pem").display()));
        home.set("HTTPS_PROXY", self.site.origin());
    }

    fn behind(site: Site) -> Self {
        let forge = Self { site, root: tempfile::tempdir().unwrap(), manner: Arc::default() };
        let (root, manner) = (forge.root.path().to_owned(), Arc::clone(&forge.manner));
        forge.site.fall_back_on(Box::new(move |request| {
            let manner = manner.lock().unwrap().clone();
            let reply = answer(&root, &manner, request);
            match &manner.tamper {
                Some(tamper) => tamper(request, reply),
                None => reply,
            }
        }));
        forge
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// A new repository, served at `/{path}`.
    pub fn repository(&self, path: &str) -> Repository {
        Repository::create(self.root.path().join(path))
    }

    /// Makes it a server that knows only version 0 of the protocol.
    pub fn speak_version_0(&self) {
        self.manner.lock().unwrap().is_old = true;
    }

    /// Answers 401 unless a request has this basic login.
    pub fn require_login(&self, user: &str, password: &str) {
        let login = STANDARD.encode(format!("{user}:{password}"));
        self.manner.lock().unwrap().authorization = Some(format!("Basic {login}"));
    }

    /// Sends what `tamper` makes of each of git's replies.
    pub fn tamper(&self, tamper: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) {
        self.manner.lock().unwrap().tamper = Some(Arc::new(tamper));
    }
}

impl Home {
    /// Lets commands find git and ssh, and the programs in `/bin` of this home before those.
    pub fn with_programs(mut self) -> Self {
        let system: Vec<_> = std::env::split_paths(&search_path()).collect();
        let path = std::env::join_paths([self.path("/bin")].into_iter().chain(system)).unwrap();
        self.set("PATH", path).set("GIT_CONFIG_NOSYSTEM", "1");
        self
    }
}

fn answer(root: &Path, manner: &Manner, request: &Request) -> Reply {
    let wanted = manner.authorization.as_deref();
    if wanted.is_some() && wanted != request.header("authorization") {
        return Reply::status(401).header("www-authenticate", "Basic realm=\"forge\"");
    }
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    let header = |name| request.header(name).unwrap_or_default();
    let variables = [
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("GIT_PROTOCOL", if manner.is_old { "" } else { header("git-protocol") }),
        ("REQUEST_METHOD", &request.method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
    ];
    let backend = |git: &mut std::process::Command| {
        git.arg("http-backend").env("GIT_PROJECT_ROOT", root).envs(variables);
    };
    let output = run_git(backend, &request.body).stdout;
    let mut headers = [httparse::EMPTY_HEADER; 16];
    let (length, headers) = httparse::parse_headers(&output, &mut headers).unwrap().unwrap();
    let value = |name: &str| {
        let header = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(header.value).ok()
    };
    Reply::status(value("status").map_or(200, |status| status[..3].parse().unwrap()))
        .header("content-type", value("content-type").unwrap_or("text/plain"))
        .body(&output[length..])
}
