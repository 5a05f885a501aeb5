//! The generated web. Of 100 hosts, 1 has three skills, 9 have an llms.txt without any, 10 answer
//! every path with a web page, and 80 have nothing. All have a robots.txt.

use std::net::Ipv4Addr;
use std::time::Duration;

use skillfetch_testkit::{Site, sha256};

use crate::server::{Server, answer};

/// What every contender asks of every host.
pub(crate) const PATHS: [&str; 4] = ["/robots.txt", "/llms.txt", Site::INDEX, Site::OLD_INDEX];
const FIRST_HOST: u32 = Ipv4Addr::new(127, 1, 0, 0).to_bits();

pub(crate) fn server() -> Server {
    let lines =
        |line: fn(u32) -> String, count: u32| (0..count).map(line).collect::<Vec<_>>().concat();
    let docs = "# Site\n\n## Docs\n\n".to_owned()
        + &lines(|n| format!("- [Page {n}](/docs/{n}.md): What page {n} is about.\n"), 40);
    let skill = |n: u32| {
        format!(
            "- [task-{n}](/skills/{n}/SKILL.md): Use for task {n}. <!-- skill: {{\"sha256\":\"{}\"}} -->\n",
            sha256(n.to_string())
        )
    };
    let with_skills =
        answer("200 OK", "text/plain", &format!("{docs}\n## Skills\n\n{}", lines(skill, 3)));
    let without = answer("200 OK", "text/plain", &docs);
    let page = answer(
        "200 OK",
        "text/html",
        &format!("<!doctype html><title>Home</title>{}", "<p>Welcome.</p>".repeat(270)),
    );
    let robots =
        answer("200 OK", "text/plain", "User-agent: *\nDisallow: /admin/\nDisallow: /cart\n");
    let missing = answer("404 Not Found", "text/html", &"<p>Not found.</p>".repeat(10));
    Server::new(move |host, path| {
        match (number(host) % 100, path) {
            (_, "/robots.txt") => &robots,
            (0, "/llms.txt") => &with_skills,
            (1..10, "/llms.txt") => &without,
            (10..20, _) => &page,
            _ => &missing,
        }
        .clone()
    })
}

pub(crate) fn number(host: Ipv4Addr) -> u32 {
    host.to_bits() - FIRST_HOST
}

/// What is wrong with ten of 100 hosts, where they have names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    NoName,
    Refusing,
    Silent,
    Slow,
}

impl Fault {
    pub(crate) fn of(host: Ipv4Addr) -> Option<Self> {
        match number(host) % 100 {
            90..93 => Some(Self::NoName),
            93..95 => Some(Self::Refusing),
            95..97 => Some(Self::Silent),
            97.. => Some(Self::Slow),
            _ => None,
        }
    }
}

pub(crate) fn delay(host: Ipv4Addr) -> Duration {
    match Fault::of(host) {
        Some(Fault::Silent) => Duration::from_hours(1),
        Some(Fault::Slow) => Duration::from_millis(500),
        _ => Duration::ZERO,
    }
}

pub(crate) fn name(host: Ipv4Addr) -> String {
    format!("h{}.example", number(host))
}

pub(crate) fn address(number: u32) -> Option<Ipv4Addr> {
    Some(Ipv4Addr::from_bits(FIRST_HOST + number))
        .filter(|host| Fault::of(*host) != Some(Fault::NoName))
}

/// The first `count` hosts, scattered as in a ranking: a sorted list would flatter the database.
pub(crate) fn hosts(count: u32) -> impl Iterator<Item = Ipv4Addr> {
    const PRIME: u64 = 2_654_435_761;
    let scattered = (0..u64::from(count)).map(move |index| index * PRIME % u64::from(count));
    scattered.map(|number| Ipv4Addr::from_bits(FIRST_HOST + u32::try_from(number).unwrap()))
}

pub(crate) fn list(count: u32, scheme: &str, port: u16) -> String {
    hosts(count).map(|host| format!("{scheme}://{host}:{port}\n")).collect::<Vec<_>>().concat()
}
