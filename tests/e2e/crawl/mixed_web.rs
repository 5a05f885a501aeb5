//! A web with every status, and the export that follows from how it is built.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};
use skillfetch_testkit::{Reply, Site, Web, sha256};

use super::{llms_txt, missing};

pub(super) const KINDS: u32 = 18;
const PAGE: &str = "<!doctype html><title>Welcome</title>";

/// A web that can keep its answers back, so that a test can act in the middle of a crawl.
pub(super) struct MixedWeb {
    pub(super) web: Web,
    allowance: Arc<(Mutex<usize>, Condvar)>,
    held: Arc<AtomicUsize>,
}

impl MixedWeb {
    pub(super) fn start() -> Self {
        let allowance = Arc::new((Mutex::new(usize::MAX), Condvar::new()));
        let held = Arc::new(AtomicUsize::new(0));
        let (shared, waiting) = (Arc::clone(&allowance), Arc::clone(&held));
        let web = Web::start(move |host, request| {
            waiting.fetch_add(1, Ordering::SeqCst);
            *shared.1.wait_while(shared.0.lock().unwrap(), |left| *left == 0).unwrap() -= 1;
            waiting.fetch_sub(1, Ordering::SeqCst);
            reply(host, &request.path)
        });
        Self { web, allowance, held }
    }

    /// Answers this many more requests, and keeps the others waiting.
    pub(super) fn allow(&self, requests: usize) {
        *self.allowance.0.lock().unwrap() = requests;
        self.allowance.1.notify_all();
    }

    pub(super) fn held_requests(&self) -> usize {
        self.held.load(Ordering::SeqCst)
    }

    pub(super) fn is_holding(&self) -> bool {
        *self.allowance.0.lock().unwrap() == 0
    }

    /// What `export` must print for the first `count` hosts.
    pub(super) fn expected(&self, count: u32) -> Vec<Value> {
        let mut domains: Vec<Value> =
            (0..count).map(|host| expected(host, &self.web.origin(host))).collect();
        domains.sort_by_key(|domain| domain["domain"].as_str().unwrap().to_owned());
        domains
    }
}

fn reply(host: u32, path: &str) -> Reply {
    let hash = sha256(host.to_string());
    match (host % KINDS, path) {
        (0, "/llms.txt") => llms_txt(&format!(
            "- [a{host}](/a/SKILL.md): First. <!-- skill: {{\"version\":\"1.0\",\"sha256\":\"{hash}\"}} -->\n\
             - [b{host}](/b.zip): Second."
        )),
        (1 | 9, Site::INDEX) => Reply::ok(
            json!({"$schema": Site::SCHEMA, "skills": [{
                "name": "a", "type": "skill-md", "description": "First.", "url": "/a/SKILL.md", "digest": format!("sha256:{hash}"),
            }]})
            .to_string(),
        ),
        (2, Site::OLD_INDEX) => Reply::ok(r#"{"skills": [{"name": "a", "description": "First.", "files": ["SKILL.md"]}]}"#),
        (3, "/llms.txt") => Reply::ok("# Site\n\n## Docs\n\n- [Guide](/guide.md)\n"),
        (5, _) => Reply::ok(PAGE),
        (6, _) => Reply::ok(r#"{"error": "no such page"}"#),
        (7, _) | (17, Site::INDEX | Site::OLD_INDEX) => Reply::status(403).body(PAGE),
        (8, "/robots.txt") => Reply::ok("User-agent: *\nDisallow: /\n"),
        (9, "/robots.txt") => Reply::ok("User-agent: *\nDisallow: /\n\nUser-agent: SkillFetch\nDisallow: /llms\n"),
        (10, _) => Reply::status(503),
        (11, "/llms.txt") => Reply::status(500),
        (12, "/llms.txt") => Reply::redirect(302, "/llms.txt"),
        (13, "/llms.txt") => Reply::redirect(301, "https://elsewhere.invalid/llms.txt"),
        (14, Site::INDEX) => Reply::ok("{\"skills\": 7}"),
        (15, "/llms.txt") => llms_txt("- [a](/a/SKILL.md)").cut_off(),
        (16, "/llms.txt") => Reply::status(429).header("retry-after", "3600"),
        _ => missing(),
    }
}

fn expected(host: u32, origin: &str) -> Value {
    let hash = sha256(host.to_string());
    let skill = |name: &str,
                 description: &str,
                 path: &str,
                 found_in: &str,
                 sha256: Option<&str>| {
        json!({
            "name": name, "description": description, "url": format!("{origin}{path}"),
            "sha256": sha256, "version": (found_in == "llms-txt" && sha256.is_some()).then_some("1.0"),
            "found_in": found_in, "proof": if sha256.is_some() { "digest" } else { "undeclared" },
            "signing_key": null, "valid": null, "verified_sha256": null, "verified_proof": null,
            "error": null, "detail": null, "stale": false, "license": null, "findings": null,
        })
    };
    let skills = match host % KINDS {
        0 => vec![
            skill(&format!("a{host}"), "First.", "/a/SKILL.md", "llms-txt", Some(&hash)),
            skill(&format!("b{host}"), "Second.", "/b.zip", "llms-txt", None),
        ],
        1 | 9 => vec![skill("a", "First.", "/a/SKILL.md", "index-0.2.0", Some(&hash))],
        2 => vec![skill("a", "First.", "/.well-known/skills/a/SKILL.md", "index-0.1.0", None)],
        _ => Vec::new(),
    };
    let (status, cause, detail) = match host % KINDS {
        0..=2 => ("skills", None, None),
        3 => ("no-skills", None, None),
        4 => ("not-found", None, None),
        5 | 6 => ("soft-404", None, None),
        7 => ("blocked", None, Some("@/llms.txt: HTTP 403 Forbidden")),
        8 => ("robots", None, Some("robots.txt disallows @/llms.txt")),
        9 => ("skills", None, Some("robots.txt disallows @/llms.txt")),
        10 => ("robots", None, Some("@/robots.txt answers 503, which disallows everything")),
        11 => ("error", Some("http"), Some("@/llms.txt: HTTP 500 Internal Server Error")),
        12 => (
            "error",
            Some("limit"),
            Some("@/llms.txt: it redirects more than 10 times (limit `redirects`)"),
        ),
        13 => (
            "error",
            Some("redirect"),
            Some(
                "@/llms.txt redirects to https://elsewhere.invalid/llms.txt, which is on another origin",
            ),
        ),
        14 => (
            "error",
            Some("invalid"),
            Some(
                "@/.well-known/agent-skills/index.json: an index is a JSON object with a `skills` list",
            ),
        ),
        15 => {
            ("error", Some("connection"), Some("@/llms.txt: the body was cut off before its end"))
        }
        16 => ("blocked", None, Some("the server answers 429, and asks to wait 3600 s")),
        _ => ("not-found", None, Some("@/.well-known/agent-skills/index.json: HTTP 403 Forbidden")),
    };
    let detail = detail.map(|detail| detail.replace('@', origin));
    json!({"domain": origin, "status": status, "cause": cause, "detail": detail, "skills": skills})
}
