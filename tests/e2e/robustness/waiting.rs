//! The limits on time. Only outcomes are asserted, never how long they took.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpListener;
use std::time::Duration;

use skillfetch_testkit::{Output, Reply, Site, skill_md};

use super::{MEMORY_MIB, add, assert_over, run_within};
use crate::home;

fn add_url(url: &str, limits: &str) -> Output {
    let home = home();
    home.configure(&format!("ca-file = 'ca.pem'\n[limits]\n{limits}"));
    home.write("~/.config/skillfetch/ca.pem", Site::start_tls().authority());
    run_within(&home, MEMORY_MIB, &format!("{url} --yes"))
}

/// The URL of a skill that is sent once, in `pieces` with `pause` before each.
fn dripping(pieces: usize, pause: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a/SKILL.md", listener.local_addr().unwrap());
    std::thread::spawn(move || -> std::io::Result<()> {
        let (mut stream, _) = listener.accept()?;
        let request = BufReader::new(&stream).lines().map_while(Result::ok);
        request.take_while(|line| !line.is_empty()).for_each(drop);
        write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{}", skill_md("a", "A."))?;
        (0..pieces).try_for_each(|_| {
            std::thread::sleep(pause);
            stream.write_all(b"More.\n")
        })
    });
    url
}

/// A port that takes the connection and never answers the TLS handshake.
fn add_from_a_mute_port(limits: &str) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    add_url(&format!("https://{}/a/SKILL.md", listener.local_addr().unwrap()), limits)
}

#[test]
fn connect_seconds() {
    assert_over(add_from_a_mute_port("connect-seconds = 1"), "connect-seconds");
}

#[test]
fn silence_seconds_count_each_pause_and_not_their_sum() {
    add_url(&dripping(40, Duration::from_millis(100)), "silence-seconds = 3").exits(0);
    let stalling = dripping(1, Duration::from_mins(1));
    assert_over(add_url(&stalling, "silence-seconds = 1"), "silence-seconds");
}

#[test]
fn request_seconds_end_a_drip_that_is_never_silent() {
    let pause = Duration::from_millis(100);
    add_url(&dripping(10, pause), "request-seconds = 10").exits(0);
    assert_over(add_url(&dripping(usize::MAX, pause), "request-seconds = 1"), "request-seconds");
}

#[test]
#[ignore = "waits 30 seconds for the default limits"]
fn the_defaults_end_a_wait() {
    add_from_a_mute_port("").exits(1).says("no connection within 10 s");
    let site = Site::start();
    add(site.reply("/llms.txt", Reply::silent()), "").exits(1).says("sent nothing for 20 s");
}
