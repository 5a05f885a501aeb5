//! The crawl: beside its peers, at scale, under a flood and through NATS.

use std::path::PathBuf;
use std::process::Stdio;

use skillfetch_testkit::{Authority, Home, Nats};

use crate::measure::{Cost, in_checkout, judge, medians, own_cpu_seconds, run, skillfetch};
use crate::server::{Server, answer};
use crate::web::{self, PATHS};

/// skillfetch's default, and what the peers are given.
pub(crate) const CONCURRENCY: usize = 256;
const CRAWL: &str = "crawl list.txt --allow-private";

/// A generated web with its list.
struct Course {
    server: std::sync::Arc<Server>,
    hosts: u32,
    list: String,
    authority: String,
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
        Self { server, hosts, list, authority: authority.pem() }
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
        assert_eq!(traffic.requests, u64::from(self.hosts) * PATHS.len() as u64, "{arguments}");
        println!(
            "    ({} connections, {:.2} s of CPU, the server {busy:.0}% busy)",
            traffic.connections, cost.cpu_seconds
        );
        cost
    }

    /// Gives the size of the database too.
    fn crawl(&self, flags: &str) -> (Cost, u64) {
        let home = self.home(skillfetch());
        let cost = self.run(&home, &format!("{CRAWL} {flags}"));
        let statuses = &home.run(&format!("{CRAWL} --json")).json()["statuses"];
        let counts = ["skills", "no-skills", "soft-404", "not-found"]
            .map(|status| statuses[status].as_u64());
        assert_eq!(counts, [1, 9, 10, 80].map(|share| Some(u64::from(self.hosts) / 100 * share)));
        (cost, home.path("crawl.db").metadata().unwrap().len())
    }

    fn bare_loop(&self) -> Cost {
        self.run(&self.home(std::env::current_exe().unwrap()), "--bare-loop list.txt")
    }
}

pub(crate) fn beside_curl(hosts: u32) {
    println!("Crawl of {hosts} hosts, plain HTTP, beside curl");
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
    let [ours, plain, tuned, _] = medians(
        3,
        [
            ("skillfetch", &|| course.crawl("").0),
            ("curl, host by host", &|| curl(1)),
            ("curl, path by path", &|| curl(CONCURRENCY)),
            ("bare reqwest", &|| course.bare_loop()),
        ],
    );
    judge("CPU, skillfetch over curl, host by host", ours.cpu_seconds / plain.cpu_seconds, 0.5);
    judge("CPU, skillfetch over curl, path by path", ours.cpu_seconds / tuned.cpu_seconds, 0.5);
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
    println!("Crawl of {hosts} hosts over TLS");
    let course = Course::new(hosts, true);
    let [ours, bare] = medians(
        3,
        [
            ("skillfetch", &|| course.crawl("--ca-file ca.pem").0),
            ("bare reqwest", &|| course.bare_loop()),
        ],
    );
    println!("  CPU for one domain: {:.2} ms", ours.cpu_seconds * 1000.0 / f64::from(hosts));
    judge("CPU, skillfetch over bare reqwest", ours.cpu_seconds / bare.cpu_seconds, 1.5);
}

pub(crate) fn at_scale() {
    println!("Crawl of 100,000 and 1,000,000 hosts, plain HTTP");
    let (tenth, whole) = (Course::new(100_000, false), Course::new(1_000_000, false));
    let [small] = medians(3, [("100,000", &|| tenth.crawl("").0)]);
    let (large, database_bytes) = whole.crawl("");
    println!("  {:<24}{large}  (one run)", "1,000,000");
    println!("  database: {} bytes a domain", database_bytes / 1_000_000);
    judge("peak memory in MB", large.mebibytes * 1.048_576, 150.0);
    judge(
        "time for one domain, at 1,000,000 over 100,000",
        large.seconds / 10.0 / small.seconds,
        1.3,
    );
}

pub(crate) fn under_flood() {
    const HOSTS: u32 = 512;
    println!("Crawl of {HOSTS} hosts that each send a 15 MiB llms.txt");
    let text = "# Site\n\n".to_owned() + &format!("{}\n\n", "Prose. ".repeat(146)).repeat(15 << 10);
    let (large, missing) =
        (answer("200 OK", "text/plain", &text), answer("404 Not Found", "text/plain", ""));
    let (_, port) =
        Server::new(move |_, path| if path == "/llms.txt" { &large } else { &missing }.clone())
            .start();
    let crawl = || {
        let home = Home::new(skillfetch());
        home.write("list.txt", web::list(HOSTS, "http", port));
        let cost = run(&home, CRAWL);
        assert_eq!(home.run(&format!("{CRAWL} --json")).json()["statuses"]["no-skills"], HOSTS);
        cost
    };
    medians(1, [("skillfetch", &crawl)]);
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
