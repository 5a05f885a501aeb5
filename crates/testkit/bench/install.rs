//! Installing and parsing.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use skillfetch_testkit::{Authority, Home, Site, sha256, skill_md};

use crate::measure::{Cost, judge, medians, npm_home, run, skillfetch};
use crate::server::{Server, answer};

/// Work that grows with its input takes ten times as long for ten times as much; this allows for noise.
pub(crate) const LINEAR: f64 = 12.0;

/// A site whose 0.2.0 index lists skills of 4 KB.
pub(crate) struct Publisher {
    server: Arc<Server>,
    origin: String,
    skills: usize,
    authority: Option<String>,
}

impl Publisher {
    pub(crate) fn new(skills: usize) -> Self {
        let (server, port) = Self::server(skills).start();
        Self { server, origin: format!("http://127.0.0.1:{port}"), skills, authority: None }
    }

    fn server(skills: usize) -> Server {
        let (mut files, mut entries) = (HashMap::new(), Vec::new());
        for name in (0..skills).map(|number| format!("task-{number}")) {
            let text = skill_md(&name, &"Read the order, and then check its total.\n".repeat(94));
            let url = format!("/.well-known/agent-skills/{name}/SKILL.md");
            let digest = format!("sha256:{}", sha256(&text));
            entries.push(json!({"name": name, "type": "skill-md", "description": format!("Use for {name}."), "url": url, "digest": digest}));
            files.insert(url, answer("200 OK", "text/markdown", &text));
        }
        let index = json!({"$schema": Site::SCHEMA, "skills": entries}).to_string();
        files.insert(Site::INDEX.into(), answer("200 OK", "application/json", &index));
        let missing = answer("404 Not Found", "text/plain", "");
        Server::new(move |_, path| files.get(path).unwrap_or(&missing).clone())
    }

    /// With TLS, HTTP/2, and 50 ms for each answer.
    fn far_away(skills: usize) -> Self {
        let (mut server, authority) = (Self::server(skills), Authority::default());
        let mut config = rustls::ServerConfig::clone(&authority.server(&["127.0.0.1"]));
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        server.certificates.insert(Ipv4Addr::LOCALHOST, Arc::new(config));
        server.delay = |_| Duration::from_millis(50);
        let (server, port) = server.start();
        let origin = format!("https://127.0.0.1:{port}");
        Self { server, origin, skills, authority: Some(authority.pem()) }
    }

    /// Both tools take the same command.
    pub(crate) fn install(&self, home: &Home) -> Cost {
        let cost = run(home, &format!("add {} --skill '*' --agent claude-code -y", self.origin));
        assert_eq!(home.files(".claude/skills").len(), self.skills);
        cost
    }

    /// The home and the cache are new each time.
    fn install_anew(&self, mut home: Home) -> Cost {
        if let Some(authority) = &self.authority {
            home.write("/ca.pem", authority);
            home.configure(&format!("ca-file = {}", json!(home.path("/ca.pem"))));
            let file = home.path("/ca.pem");
            home.set("NODE_EXTRA_CA_CERTS", file);
        }
        self.install(&home)
    }

    fn by_us(&self) -> Cost {
        self.install_anew(Home::new(skillfetch()))
    }

    fn by_npm(&self) -> Cost {
        self.install_anew(npm_home())
    }
}

pub(crate) fn beside_npm() {
    println!("Cold install of 20 skills of 4 KB");
    let site = Publisher::new(20);
    let [ours, npm] =
        medians(21, [("skillfetch", &|| site.by_us()), ("npm skills", &|| site.by_npm())]);
    judge("time, skillfetch over npm skills", ours.seconds / npm.seconds, 0.05);
    judge("memory, skillfetch over npm skills", ours.mebibytes / npm.mebibytes, 0.2);
}

pub(crate) fn with_latency() {
    println!("The same over TLS and HTTP/2, with 50 ms added to each response");
    let site = Publisher::far_away(20);
    let traffic = |install: fn(&Publisher) -> Cost| {
        site.server.take_traffic();
        install(&site);
        site.server.take_traffic()
    };
    medians(11, [("skillfetch", &|| site.by_us()), ("npm skills", &|| site.by_npm())]);
    let (ours, npm) = (traffic(Publisher::by_us), traffic(Publisher::by_npm));
    println!("  npm skills: {} rounds on {} connections", npm.round_trips, npm.connections);
    judge("rounds of requests", ours.round_trips as f64, 2.0);
    judge("connections", ours.connections as f64, 1.0);
}

pub(crate) fn growth() {
    println!("Parsing llms.txt");
    let parser = |mebibytes: usize| {
        let prose = "Use this when an order is late. ".repeat(30);
        let entry = |n: usize| {
            format!(
                "- [task-{n:05}](/skills/{n:05}/SKILL.md): {prose} <!-- skill: {{\"sha256\":\"{}\"}} -->\n",
                sha256(n.to_string())
            )
        };
        let entries: Vec<String> = (0..(mebibytes << 20) / entry(0).len()).map(entry).collect();
        let home = Home::new(skillfetch());
        home.write("llms.txt", format!("# Site\n\n## Skills\n\n{}", entries.concat()));
        assert_eq!(
            home.run("parse llms-txt llms.txt").column("skills", "name").len(),
            entries.len()
        );
        move || run(&home, "parse llms-txt llms.txt")
    };
    let [small, large] = medians(11, [("1 MiB", &parser(1)), ("10 MiB", &parser(10))]);
    judge("time, 10 MiB over 1 MiB", large.seconds / small.seconds, LINEAR);

    println!("Installing many skills");
    let (hundred, thousand) = (Publisher::new(100), Publisher::new(1000));
    let [small, large] =
        medians(7, [("100", &|| hundred.by_us()), ("1,000", &|| thousand.by_us())]);
    judge("time, 1,000 over 100", large.seconds / small.seconds, LINEAR);
}
