//! Lookups, against a real name server.

use std::process::Command;

use serde_json::json;
use skillfetch_testkit::{Dns, Home, Nats, Reply, Web};

use super::{CRAWL, Running, export, exported, listing, missing, wait_until};
use crate::installed::mounts::in_namespace;

const LOG: &str = "log-queries: yes\n";

fn named(web: &Web, names: impl IntoIterator<Item = impl AsRef<str>>) -> Home {
    let line = |name: &str| format!("http://{name}:{}\n", web.port());
    listing(names.into_iter().map(|name| line(name.as_ref())).collect::<String>())
}

fn sites(count: u32) -> (Vec<String>, String) {
    let names: Vec<String> = (0..count).map(|host| format!("site{host}.example")).collect();
    let records = (0..).zip(&names).map(|(host, name)| Dns::record(name, Web::address(host)));
    let records = records.collect();
    (names, records)
}

fn crawl(dns: &Dns, flags: &str) -> String {
    format!("{CRAWL} --allow-http --resolver {} {flags}", dns.address())
}

/// The zones of a resolver that has no answer for anything that a crawl asks.
fn failing(treatment: &str) -> String {
    Dns::zone("example", treatment) + &Dns::zone("com", treatment)
}

fn times_asked(dns: &Dns, name: &str) -> usize {
    dns.questions().iter().filter(|asked| *asked == name).count()
}

#[test]
#[ignore = "needs unbound"]
fn each_name_is_looked_up_once_and_one_that_does_not_exist_is_recorded() {
    let (mut names, records) = sites(300);
    let shared = Dns::record("shared.example", Web::address(999));
    let mail_only = "local-data: \"mail.example. MX 1 site0.example.\"";
    let dns = Dns::start(&format!("{LOG}{records}{shared}{mail_only}"));
    let web = Web::start(|_, request| match request.header("host").unwrap().split_once(':') {
        Some((name, port)) if name.starts_with("site") && request.path == "/robots.txt" => {
            Reply::redirect(302, &format!("http://shared.example:{port}/robots.txt"))
        }
        _ => missing(),
    });
    names.extend(["gone.example", "mail.example", "a.invalid", "a.localhost"].map(String::from));
    names.push("x".repeat(64) + ".example");
    let home = named(&web, &names);
    let output = home.run(&crawl(&dns, "--json --lookups 3")).exits(0).never_says("resolver");
    assert_eq!(output.json()["statuses"], json!({"not-found": 301, "error": 4}));
    assert_eq!(output.json()["causes"], json!({"dns": 4}));
    assert!(
        web.take_connections()
            .keys()
            .filter(|host| **host < 1000)
            .copied()
            .eq((0..300).chain([999]))
    );
    let asked = ["site7.example", "shared.example", "gone.example", "a.invalid", "a.localhost"];
    assert_eq!(asked.map(|name| times_asked(&dns, name)), [1, 1, 1, 0, 0]);
}

#[test]
#[ignore = "needs unbound"]
fn the_address_guard_sees_every_answer() {
    let (web, (names, records)) = (Web::start(|_, _| missing()), sites(1));
    let dns = Dns::start(&format!("{records}local-data: \"six.example. AAAA ::ffff:127.1.0.1\""));
    let home = named(&web, [names[0].as_str(), "six.example"]);
    home.run(&crawl(&dns, "").replace("--allow-private", "")).exits(0);
    assert_eq!(exported(&home, "cause"), ["address", "address"]);
    assert!(web.take_connections().is_empty());
}

#[test]
#[ignore = "needs unbound"]
fn a_name_without_an_answer_slows_nobody_and_is_tried_by_the_next_run() {
    let (web, (mut names, records)) = (Web::start(|_, _| missing()), sites(20));
    let broken = Dns::zone("lame.example", "refuse") + &Dns::zone("mute.example", "deny");
    let mut dns = Dns::start(&format!("{records}{broken}"));
    names.extend(["www.lame.example", "mute.example", "gone.example"].map(String::from));
    let home = named(&web, &names);
    let output = home.run(&crawl(&dns, "--timeout 2")).exits(0).never_says("slowed");
    output.says("not-found 20").says("dns 1, resolver 2").says("tries them again");
    dns.restart(&Dns::record("mute.example", Web::address(0)));
    home.run(&crawl(&dns, "")).exits(0).says("Crawled 2 of 23").says("not-found 21").says("dns 2");
}

/// The header after its id, and the records.
type DnsReply = ([u8; 10], &'static [u8]);

/// A name server that replies to a name and a type as `answer` says.
fn scripted(answer: fn(&str, u8) -> DnsReply) -> String {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((_, peer)) = socket.recv_from(&mut query) {
            let end = 12 + query[12..].iter().position(|byte| *byte == 0).unwrap();
            let (header, records) =
                answer(&String::from_utf8_lossy(&query[12..end]), query[end + 2]);
            drop(
                socket
                    .send_to(&[&query[..2], &header, &query[12..end + 5], records].concat(), peer),
            );
        }
    });
    address
}

#[test]
fn only_a_plain_no_is_the_domains_fault_and_one_broken_zone_is_not_the_resolvers() {
    const AAAA: u8 = 28;
    let resolver = scripted(|name, kind| {
        let code = |code: u8| ([0x81, 0x80 | code, 0, 1, 0, 0, 0, 0, 0, 0], &[][..]);
        match name.replace(char::is_control, ".").as_str() {
            ".half.example" if kind == AAAA => code(2),
            ".half.example" => code(0),
            ".referral.example" => {
                ([0x81, 0, 0, 1, 0, 0, 0, 1, 0, 0], &[0, 0, 2, 0, 1, 0, 0, 0, 9, 0, 3, 1, b'a', 0])
            }
            name if name.contains(".broken") => code(2),
            _ => code(3),
        }
    });
    let home = listing("a.broken\ngone.example\nhalf.example\nreferral.example\n");
    home.run(&format!("{CRAWL} --resolver {resolver}")).exits(0).never_says("slowed");
    assert_eq!(exported(&home, "cause"), ["resolver", "dns", "resolver", "resolver"]);
}

#[test]
#[ignore = "needs unbound"]
fn a_crawl_slows_down_for_a_failing_resolver_and_records_nothing_of_it() {
    let (web, (names, records)) = (Web::start(|_, _| missing()), sites(200));
    let mut dns = Dns::start(&(failing("refuse") + LOG));
    let home = named(&web, &names);
    let running = Running::start(&home, &crawl(&dns, "--lookups 8"));
    wait_until(|| !dns.questions().is_empty());
    std::thread::sleep(std::time::Duration::from_secs(3));
    assert!(export(&home).is_empty());
    // At full speed, each name would have been asked for by now.
    assert!(dns.questions().iter().filter(|name| name.starts_with("site")).count() < 200);
    dns.restart(&records);
    running.end().exits(0).says("lookups are slowed down").says("not-found 200");
}

#[test]
#[ignore = "needs unbound"]
fn a_resolver_that_drops_what_is_over_its_rate_causes_no_error() {
    let (web, (names, records)) = (Web::start(|_, _| missing()), sites(400));
    let dns = Dns::start(&format!("{records}ip-ratelimit: 200\nip-ratelimit-factor: 0"));
    named(&web, &names).run(&crawl(&dns, "--timeout 5")).exits(0).says("not-found 400");
}

#[test]
#[ignore = "needs unbound"]
fn a_resolver_that_stays_silent_stops_the_crawl_and_no_result_is_lost() {
    let (web, (names, records)) = (Web::start(|_, _| missing()), sites(5));
    let (mut dns, home) = (Dns::start(&records), named(&web, &names));
    home.run(&crawl(&dns, "")).exits(0);
    dns.restart(&failing("deny"));
    let output = home.run(&crawl(&dns, "--refresh --timeout 1")).exits(1);
    output.says("no lookup has worked").says("does not answer").says("--resolver");
    assert_eq!(exported(&home, "status"), ["not-found"; 5]);
}

#[test]
#[ignore = "needs unbound and nats-server"]
fn a_worker_without_a_resolver_leaves_its_batches_to_others_until_it_is_back() {
    let (web, (names, records)) = (Web::start(|_, _| missing()), sites(5));
    let (mut ill, well) = (Dns::start(&(failing("refuse") + LOG)), Dns::start(&records));
    let (nats, home) = (Nats::start(""), named(&web, &names));
    let start = |arguments: &str| {
        Running::start(&home, &format!("{arguments} --allow-http --nats {}", nats.url()))
    };
    let worker = |dns: &Dns| {
        start(&format!("worker --allow-private --timeout 2 --resolver {}", dns.address()))
    };
    let (first, coordinator) = (worker(&ill), start("crawl list.txt --lease 600"));
    wait_until(|| !ill.questions().is_empty());
    let second = worker(&well);
    coordinator.end().exits(0).says("not-found 5");
    second.signal("INT").exits(0);
    ill.restart(&records);
    start("crawl list.txt --refresh --lease 5").end().exits(0).says("not-found 5");
    first.signal("INT").exits(0).says("taking no work until the resolver answers");
}

#[test]
#[ignore = "needs unbound, ip, and user namespaces"]
fn the_systems_servers_hosts_file_and_search_domains_are_used_and_nothing_else() {
    in_namespace(|| {
        let run =
            |line: &str| assert!(Command::new("sh").args(["-c", line]).status().unwrap().success());
        let web = Web::start(|_, _| missing());
        let home =
            named(&web, ["listed.example", "wiki", "db.prod", "gone.example", "lame.example"]);
        let listed = format!("{} other Listed.Example\r\n", Web::address(1));
        home.write("hosts", [b"# B\xfcro, in Latin-1\r\n", listed.as_bytes()].concat());
        home.write("resolv.conf", "nameserver 127.0.0.1\nsearch broken.example corp.example\n");
        for name in ["hosts", "resolv.conf"] {
            run(&format!("mount --bind {} /etc/{name}", home.path(name).display()));
        }
        let records = [("wiki", 2), ("db.prod", 3), ("lame.example", 4), ("listed.example", 5)]
            .map(|(name, host)| Dns::record(&format!("{name}.corp.example"), Web::address(host)));
        let broken = Dns::zone("broken.example", "refuse") + &Dns::zone("lame.example", "refuse");
        let dns = Dns::at(53, &format!("{LOG}{}{broken}", records.concat()));
        let command = format!("{CRAWL} --allow-http --refresh --timeout 2");
        home.run(&command).exits(0).says("not-found 3").says("dns 1, resolver 1");
        assert!(web.take_connections().into_keys().eq(1..=3));
        assert_eq!(times_asked(&dns, "listed.example"), 0);

        home.write("resolv.conf", "# none\n");
        home.run(&command).exits(1).says("names no name server");
        assert!(web.take_connections().into_keys().eq([1]));
    });
}

#[test]
fn a_resolver_is_named_by_its_address() {
    let home = listing("a.invalid");
    for typed in ["127.0.0.1", "127.0.0.1:5353", "::1", "[::1]:5353", "127.0.0.1,::1"] {
        home.run(&format!("{CRAWL} --resolver {typed}")).exits(0);
    }
    home.run(&format!("{CRAWL} --resolver dns.example")).exits(2).says("give an IP address");
}
