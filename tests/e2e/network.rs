//! Failures on the wire, TLS, proxies and tokens.

mod backoff;
mod causes;
mod http2;

use std::time::Duration;

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Output, Reply, Site, gzip, skill_md, tar_gz};

use crate::{add_all, home, site_with};

const SKILL: &str = "/skills/a/SKILL.md";

/// Fails on what looks like the name of a Rust value, such as `UnknownIssuer` or `b"text"`.
#[track_caller]
fn assert_plain_words(output: &Output) {
    let words = output.stderr.split_whitespace().filter(|word| !word.contains(['/', '\\']));
    let has_camel_case = (words.flat_map(|word| word.as_bytes().windows(2)))
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    assert!(!has_camel_case && !output.stderr.contains(['"', '{']), "{output}");
}

#[test]
fn each_way_of_finding_nothing_is_told_apart() {
    let challenge = Reply::status(403).body("<html>Checking your browser</html>");
    for (reply, exit, code, cause) in [
        (Reply::status(404), 3, "no-skills", "it has no llms.txt"),
        (
            Reply::ok("<!doctype html><p>Shop").header("content-type", "text/plain"),
            3,
            "no-skills",
            "an HTML page in place of llms.txt",
        ),
        (Reply::ok("# Shop\n\n## Docs\n"), 3, "no-skills", "has no `## Skills` section"),
        (Reply::ok("## Skills\n- Rust\n"), 3, "no-skills", "links no SKILL.md or archive"),
        (Reply::status(401), 1, "blocked", "HTTP 401"),
        (challenge, 1, "blocked", "HTTP 403"),
        (
            Reply::ok("## Skills\n- [a](/a/SKILL.md): A.\n".repeat(4)).cut_off(),
            1,
            "truncated",
            "cut off",
        ),
        (Reply::redirect(302, "/llms.txt"), 1, "limit", "`redirects`"),
        (
            Reply::redirect(302, "file:///etc/passwd"),
            1,
            "http-status",
            "no usable http or https URL",
        ),
    ] {
        let (home, site) = (home(), Site::start());
        site.reply("/llms.txt", reply);
        let output = home
            .run(&format!("{} --yes --json", site.origin()))
            .exits(exit)
            .says(cause)
            .says(&site.origin())
            .says("hint:");
        assert_eq!(output.json()["error"]["code"], code);
        assert_eq!(home.files(""), [""; 0]);
        let user_agent = concat!("skillfetch/", env!("CARGO_PKG_VERSION"));
        assert!(
            site.take_requests()
                .iter()
                .all(|request| request.header("user-agent") == Some(user_agent))
        );
    }
}

#[test]
fn tls_is_trusted_through_the_system_or_an_extra_ca() {
    let (mut home, site) = (home(), Site::start_tls());
    site.publish(&[("a", skill_md("a", "A."))]);
    let add = format!("127.0.0.1:{} --yes", site.port());
    home.write("/ca.pem", site.authority());
    home.write("/other.pem", Site::start_tls().authority());

    home.run(&format!("{add} --ca-file ../other.pem"))
        .exits(1)
        .says("TLS failed")
        .says("does not trust")
        .says("--ca-file");
    assert_eq!(site.take_paths(), [""; 0]);
    home.run(&format!("{add} --ca-file ../ca.pem")).exits(0);
    assert_eq!(home.run("list --json").column("skills", "origin"), [site.origin().as_str()]);

    home.configure("ca-file = '../../../ca.pem'");
    home.run(&format!("{add} --refresh")).exits(0);
    home.configure("");
    if cfg!(target_os = "linux") {
        let store = home.path("/ca.pem");
        home.set("SSL_CERT_FILE", store).run(&format!("{add} --refresh")).exits(0);
    }
}

#[test]
fn a_plain_server_needs_its_scheme_but_no_certificates() {
    let (mut home, site) = (home(), site_with(&["a"]));
    home.write("/ca.pem", Site::start_tls().authority());
    home.run(&format!("127.0.0.1:{} --yes --ca-file ../ca.pem", site.port()))
        .exits(1)
        .says("start the URL with http://");
    let nowhere = home.path("/tmp");
    home.set("SSL_CERT_FILE", nowhere.join("none.pem")).set("SSL_CERT_DIR", nowhere);
    add_all(&home, &site);
}

#[test]
fn https_goes_through_the_proxy_unless_no_proxy_names_the_host() {
    let (mut home, proxy) = (home(), Site::start_proxy(&["shop.test"]));
    proxy.publish(&[("a", skill_md("a", "A."))]);
    home.write("ca.pem", proxy.authority());
    home.set("HTTPS_PROXY", format!("http://me:pw@127.0.0.1:{}", proxy.port()));
    home.run("SHOP.test. --yes --ca-file ca.pem").exits(0).says("origin https://shop.test");
    let connect =
        proxy.take_requests().into_iter().find(|request| request.method == "CONNECT").unwrap();
    assert_eq!(
        (connect.path.as_str(), connect.header("proxy-authorization")),
        ("shop.test:443", Some("Basic bWU6cHc="))
    );

    let direct = site_with(&["b"]);
    home.set("http_proxy", proxy.origin()).set("NO_PROXY", "127.0.0.1");
    add_all(&home, &direct);
    assert_eq!(proxy.take_paths(), [""; 0]);
    home.set("HTTPS_PROXY", "ftp://proxy")
        .run(&format!("{} --list --refresh", direct.origin()))
        .exits(1)
        .says("HTTPS_PROXY is not a proxy URL");
}

#[test]
fn no_proxy_takes_a_star_for_an_address_and_a_host_with_its_port() {
    let (mut home, site, proxy) = (home(), site_with(&["a"]), Site::start());
    home.set("http_proxy", proxy.origin());
    let with_port = |port| format!("127.0.0.1:{port}");
    for (no_proxy, is_direct) in
        [("*".to_owned(), true), (with_port(site.port()), true), (with_port(proxy.port()), false)]
    {
        let list = format!("{} --list --refresh", site.origin());
        home.set("no_proxy", no_proxy).run(&list).exits(if is_direct { 0 } else { 3 });
        assert_eq!(proxy.take_paths().is_empty(), is_direct);
    }
}

#[test]
fn passing_failures_are_retried_a_bounded_number_of_times() {
    let (home, site) = (home(), site_with(&["a"]));
    let good = Reply::ok(skill_md("a", "Secret of a."));
    for (replies, exit, attempts, message) in [
        (vec![Reply::status(503)], 1, 3, "HTTP 503"),
        (
            vec![Reply::status(429).header("retry-after", "3600"), good.clone()],
            1,
            1,
            "try again in 3600 s",
        ),
        (vec![Reply::status(403), good.clone()], 1, 1, "HTTP 403"),
        (vec![good.clone().cut_off()], 1, 3, "cut off"),
        (
            vec![Reply::status(429).header("retry-after", "1"), good.clone().cut_off(), good],
            0,
            3,
            "Installed",
        ),
    ] {
        site.replies(SKILL, replies);
        home.run(&format!("{} --yes", site.origin())).exits(exit).says(message);
        assert_eq!((site.take_skill_paths().len(), home.exists(".agents")), (attempts, exit == 0));
    }
}

#[test]
fn slow_and_endless_answers_meet_a_named_limit() {
    let site = site_with(&["a"]);
    for (reply, setting, limit) in [
        (Reply::silent(), "silence-seconds = 1", "silence-seconds"),
        (
            Reply::ok("drip").endless(Duration::from_millis(100)),
            "request-seconds = 1",
            "request-seconds",
        ),
        (Reply::ok(vec![b'x'; 65536]).endless(Duration::ZERO), "", "skill-md-bytes"),
        (
            Reply::ok(gzip(&vec![b'x'; 5 << 20])).header("content-encoding", "gzip"),
            "",
            "skill-md-bytes",
        ),
        (
            Reply::ok(b"PK\x03\x04".repeat(4096)).endless(Duration::ZERO),
            "download-bytes = 1_000_000",
            "download-bytes",
        ),
        (Reply::ok(vec![b'x'; 65536]), "memory-bytes = 60_000", "memory-bytes"),
    ] {
        let home = home();
        home.configure(&format!("[limits]\n{setting}"));
        site.reply(SKILL, reply);
        home.run(&format!("{} --yes", site.origin())).exits(1).says(&format!("(limit `{limit}`)"));
    }
}

#[test]
fn content_encoding_never_changes_the_hashed_bytes() {
    let text = skill_md("a", "A.");
    let archive = tar_gz(&[File("SKILL.md", text.as_bytes())]);
    for (artifact, path, sent) in [
        (text.as_bytes(), SKILL, gzip(text.as_bytes())),
        (&archive, "/skills/a.tar.gz", archive.clone()),
        (&archive, "/skills/a.tar.gz", gzip(&archive)),
    ] {
        let (home, site) = (home(), Site::start());
        site.publish(&[("a", artifact)])
            .reply(path, Reply::ok(sent).header("content-encoding", "gzip"));
        add_all(&home, &site);
        assert_eq!(home.read(".agents/skills/a/SKILL.md"), text);
    }
}

#[test]
fn a_token_goes_to_its_origin_alone_and_is_stored_nowhere() {
    const TOKEN: &str = "tok-1f9c7e";
    let (mut home, site, other) = (home(), Site::start(), Site::start());
    site.reply(
        "/llms.txt",
        Reply::ok("## Skills\n- [a](/a/SKILL.md): A.").cached("max-age=600").needs_token(TOKEN),
    );
    site.reply("/a/SKILL.md", Reply::redirect(302, &other.url("/a/SKILL.md")).needs_token(TOKEN));
    other.file("/a/SKILL.md", skill_md("a", "A."));
    let add = format!("{} --yes -v --allow-origin {}", site.origin(), other.origin());

    home.run(&format!("{add} --token-env SHOP_TOKEN")).exits(1).says("SHOP_TOKEN is not set");
    home.run(&format!("{add} --token-env {TOKEN}")).exits(1).never_says(TOKEN);
    home.set("SHOP_TOKEN", "wrong")
        .run(&format!("{add} --token-env SHOP_TOKEN"))
        .exits(1)
        .says("did not accept the token");
    home.set("SHOP_TOKEN", TOKEN)
        .run(&format!("{add} --token-env SHOP_TOKEN"))
        .exits(0)
        .never_says(TOKEN);
    assert_eq!(
        other
            .take_requests()
            .iter()
            .map(|request| request.header("authorization").is_some())
            .collect::<Vec<_>>(),
        [false]
    );
    assert_eq!(home.files_holding(TOKEN), [""; 0]);

    // What the token saw is not served from the cache to a run without it.
    home.run(&add).exits(1).says("HTTP 401").says("--token-env");
    home.configure(&format!("[token-env]\n'{}' = 'SHOP_TOKEN'", site.origin()));
    home.run(&add).exits(0);
    home.unset("SHOP_TOKEN").run(&add).exits(1).says("SHOP_TOKEN, which is not set");
}

#[test]
fn an_encoding_on_top_of_gzip_is_refused() {
    let site = Site::start();
    site.reply("/llms.txt", Reply::ok("# A").header("content-encoding", "gzip, br"));
    home().run(&format!("{} --list", site.origin())).exits(1).says("which was not asked for");
}
