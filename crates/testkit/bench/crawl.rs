//! The crawl: beside its peers, at scale, under a flood and through NATS.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::Stdio;

use bytes::Bytes;
use serde_json::json;
use skillfetch_testkit::{Authority, Home, Nats, gzip};

use crate::dns;
use crate::measure::{Cost, in_checkout, judge, medians, own_cpu_seconds, run, skillfetch};
use crate::server::{Server, answer};
use crate::web::{self, Fault, PATHS};

/// skillfetch's default, and what the peers are given.
pub(crate) const CONCURRENCY: usize = 256;
/// For the hosts that have names, some of which never answer.
pub(crate) const TIMEOUT_SECONDS: u64 = 5;
const CRAWL: &str = "crawl list.txt --allow-private";

/// A generated web with its list.
struct Course {
    server: std::sync::Arc<Server>,
    hosts: u32,
    list: String,
    authority: String,
    /// If the hosts have names: the flag for their server, and the socket of those that refuse.
    names: Option<(String, tokio::net::TcpSocket)>,
}

impl Course {
    fn new(hosts: u32, uses_tls: bool) -> Self {
        let (mut server, authority) = (web::server(), Authority::default());
        if uses_tls {
            server.certificates = web::hosts(hosts)
                .map(|host| (host, authority.server(&[&host.to_string()])))
                .collect();
        }
        let (server, port) = server.start();
        let list = web::list(hosts, if uses_tls { "https" } else { "http" }, port);
        Self { server, hosts, list, authority: authority.pem(), names: None }
    }

    /// The hosts have names, and a tenth of them are dead or slow.
    fn named(hosts: u32, uses_tls: bool) -> Self {
        let (mut server, authority) = (web::server(), Authority::default());
        server.delay = web::delay;
        if uses_tls {
            server.certificates = web::hosts(hosts)
                .map(|host| (host, authority.server(&[&web::name(host)])))
                .collect();
        }
        let (server, open) = server.start();
        let deaf = tokio::net::TcpSocket::new_v4().unwrap();
        deaf.bind((Ipv4Addr::UNSPECIFIED, 0).into()).unwrap();
        let (scheme, closed) =
            (if uses_tls { "https" } else { "http" }, deaf.local_addr().unwrap().port());
        let line = |host| {
            let port = if Fault::of(host) == Some(Fault::Refusing) { closed } else { open };
            format!("{scheme}://{}:{port}\n", web::name(host))
        };
        let list = web::hosts(hosts).map(line).collect();
        let names = Some((format!("--resolver {}", dns::start(web::address)), deaf));
        Self { server, hosts, list, authority: authority.pem(), names }
    }

    fn resolver(&self) -> &str {
        self.names.as_ref().map_or("", |(flag, _)| flag)
    }

    fn home(&self, program: impl Into<PathBuf>) -> Home {
        let home = Home::new(program);
        home.write("list.txt", &self.list);
        home.write("ca.pem", &self.authority);
        home
    }

    /// Runs a contender, which must make every request once.
    fn run(&self, home: &Home, arguments: &str) -> Cost {
        let before = own_cpu_seconds();
        let cost = run(home, arguments);
        let busy = (own_cpu_seconds() - before) / cost.seconds * 100.0;
        let traffic = self.server.take_traffic();
        // Of 100 named hosts, five get no request and two get one.
        let of_100 = if self.names.is_some() { 93 * PATHS.len() + 2 } else { 100 * PATHS.len() };
        assert_eq!(traffic.requests, u64::from(self.hosts) / 100 * of_100 as u64, "{arguments}");
        println!(
            "    ({} connections, {:.2} s of CPU, the server {busy:.0}% busy)",
            traffic.connections, cost.cpu_seconds
        );
        cost
    }

    /// Gives the size of the database too.
    fn crawl(&self, flags: &str) -> (Cost, u64) {
        let home = self.home(skillfetch());
        let mut command = CRAWL.to_owned();
        let share = |percent: u32| self.hosts / 100 * percent;
        let mut statuses = json!({"skills": share(1), "no-skills": share(9), "soft-404": share(10), "not-found": share(80)});
        let mut causes = json!({});
        if self.names.is_some() {
            command =
                format!("{CRAWL} --allow-http --timeout {TIMEOUT_SECONDS} {}", self.resolver());
            (statuses["not-found"], statuses["error"]) = (share(73).into(), share(7).into());
            causes = json!({"dns": share(3), "connection": share(2), "timeout": share(2)});
        }
        let cost = self.run(&home, &format!("{command} {flags}"));
        let summary = home.run(&format!("{command} --json")).json();
        assert_eq!(
            (&summary["statuses"], &summary["causes"], &summary["due"]),
            (&statuses, &causes, &json!(0))
        );
        (cost, home.path("crawl.db").metadata().unwrap().len())
    }

    fn bare_loop(&self) -> Cost {
        let home = self.home(std::env::current_exe().unwrap());
        self.run(&home, &format!("--bare-loop list.txt {}", self.resolver()))
    }
}

pub(crate) fn beside_curl(hosts: u32) {
    println!("Crawl of {hosts} hosts, plain HTTP, beside curl and the bare loop");
    let course = Course::new(hosts, false);
    // With a block of hosts path by path, curl needs one connection for each. Host by host, it opens three.
    let curl = |block_size: usize| {
        let home = course.home("/usr/bin/curl");

        let origins: Vec<&str> = course.list.lines().collect();
        let mut urls = Vec::new();
        for block in origins.chunks(block_size) {
            for path in PATHS {
                urls.extend(block.iter().map(|origin| format!("url = {origin}{path}\n")));
            }
        }
        home.write("urls.txt", urls.concat());
        course.run(
            &home,
            &format!("--silent --parallel --parallel-max {CONCURRENCY} --config urls.txt"),
        )
    };
    let [ours, _, _, bare] = medians(
        7,
        [
            ("skillfetch", &|| course.crawl("").0),
            ("curl, host by host", &|| curl(1)),
            ("curl, path by path", &|| curl(CONCURRENCY)),
            ("bare reqwest", &|| course.bare_loop()),
        ],
    );
    judge("CPU, skillfetch over bare reqwest", ours.cpu_seconds / bare.cpu_seconds, 1.4);
}

pub(crate) fn beside_scrapy(hosts: u32) {
    println!("Crawl of {hosts} hosts, plain HTTP, beside Scrapy");
    let course = Course::new(hosts, false);
    let scrapy = || {
        let home = course.home(in_checkout("target/peers/scrapy/bin/python"));
        home.write("spider.py", include_str!("spider.py"));
        course.run(&home, &format!("spider.py list.txt {CONCURRENCY} {}", PATHS.join(" ")))
    };
    // One round of Scrapy takes minutes.
    let [ours] = medians(3, [("skillfetch", &|| course.crawl("").0)]);
    let [scrapy] = medians(1, [("Scrapy", &scrapy)]);
    judge("CPU, skillfetch over Scrapy", ours.cpu_seconds / scrapy.cpu_seconds, 1.0 / 15.0);
}

pub(crate) fn over_tls(hosts: u32) {
    println!("Crawl of {hosts} named hosts over TLS, a tenth of them dead or slow");
    let course = Course::named(hosts, true);
    let [ours, bare] = medians(
        3,
        [
            ("skillfetch", &|| course.crawl("--ca-file ca.pem").0),
            ("bare reqwest", &|| course.bare_loop()),
        ],
    );
    medians(1, [("2,000 at once", &|| course.crawl("--ca-file ca.pem --concurrency 2000").0)]);
    println!("  CPU for one domain: {:.2} ms", ours.cpu_seconds * 1000.0 / f64::from(hosts));
    judge("CPU, skillfetch over bare reqwest", ours.cpu_seconds / bare.cpu_seconds, 1.15);
    judge("time, skillfetch over bare reqwest", ours.seconds / bare.seconds, 1.15);
}

pub(crate) fn at_scale(hosts: u32) {
    println!("Crawl of {hosts} named hosts over plain HTTP, 2,000 at once, a tenth dead or slow");
    let (cost, database_bytes) = Course::named(hosts, false).crawl("--concurrency 2000");
    println!("  {:<24}{cost}  (one run)", "skillfetch");
    println!("  database: {} bytes a domain", database_bytes / u64::from(hosts));
    judge("peak memory in MiB", cost.mebibytes, 300.0);
}

/// A crawl of `hosts`, of which the first `bad` give `llms_txt` and the others have nothing.
fn crawl_with(hosts: u32, bad: u32, llms_txt: Bytes, expected: &serde_json::Value) -> Cost {
    let missing = answer("404 Not Found", "text/plain", "");
    let respond = move |host, path: &str| {
        if path == "/llms.txt" && web::number(host) < bad { &llms_txt } else { &missing }.clone()
    };
    let (home, (_, port)) = (Home::new(skillfetch()), Server::new(respond).start());
    home.write("list.txt", web::list(hosts, "http", port));
    let cost = run(&home, &format!("{CRAWL} --timeout {TIMEOUT_SECONDS}"));
    assert_eq!(home.run(&format!("{CRAWL} --json")).json()["statuses"], *expected);
    cost
}

pub(crate) fn under_flood() {
    println!("Crawls with hosts that are costly");
    let text = "# Site\n\n".to_owned() + &format!("{}\n\n", "Prose. ".repeat(146)).repeat(15 << 10);
    let large = answer("200 OK", "text/plain", &text);
    let packed = gzip(&vec![b'>'; 15_000_000]);
    let head = format!(
        "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: {}\r\n\r\n",
        packed.len()
    );
    let bomb = Bytes::from([head.as_bytes(), &packed].concat());
    let stalling =
        |count| crawl_with(count, count, large.slice(..1_000_000), &json!({"error": count}));
    let [_, ten, hundred, _] = medians(
        1,
        [
            ("4 bombs among 300", &|| {
                crawl_with(304, 4, bomb.clone(), &json!({"not-found": 300, "error": 4}))
            }),
            ("10 stall after 1 MB", &|| stalling(10)),
            ("100 stall after 1 MB", &|| stalling(100)),
            ("256 send 15 MiB", &|| {
                crawl_with(256, 256, large.clone(), &json!({"no-skills": 256}))
            }),
        ],
    );
    judge("time, 100 stalling hosts over 10", hundred.seconds / ten.seconds, 1.2);
}

pub(crate) fn through_nats() {
    println!("Crawl of 100,000 hosts by one worker, through NATS");
    let (course, nats) = (Course::new(100_000, false), Nats::start(""));
    let home = Home::new(skillfetch());
    let mut worker = home
        .command(&format!("worker --allow-private --nats {}", nats.url()))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let [coordinator] =
        medians(1, [("the coordinator", &|| course.crawl(&format!("--nats {}", nats.url())).0)]);
    println!("  its CPU for one domain: {:.0} µs", coordinator.cpu_seconds * 10.0);
    worker.kill().and_then(|()| worker.wait()).unwrap();
}
