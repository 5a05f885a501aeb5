//! `check` against a server.

use serde_json::json;
use skillfetch_testkit::{Home, Reply, Site, skill_md};

use super::{deploy, one_skill, problems, served, two_skills};
use crate::home;

fn published(site: &Site, base: &str) -> Home {
    let author = two_skills();
    author.run("publish site").exits(0);
    deploy(&author, site, base);
    home()
}

#[test]
fn each_file_is_requested_once_and_none_is_stored() {
    let site = Site::start();
    let home = published(&site, "/");
    home.run(&format!("check {}", site.origin())).exits(0).says("Checked 2 skills: no problems");
    let expected = [
        Site::INDEX,
        "/.well-known/agent-skills/signing-key.pub",
        Site::OLD_INDEX,
        "/llms.txt",
        "/skills/orders/SKILL.md",
        "/skills/reports.tar.gz",
    ];
    assert_eq!(site.take_paths(), expected);
    assert!(home.tree("/").values().all(Vec::is_empty), "{:?}", home.files("/"));
}

#[test]
fn it_sees_the_server_and_not_the_cache() {
    let site = Site::start();
    let home = published(&site, "/");
    crate::add_all(&home, &site);
    site.reply("/skills/orders/SKILL.md", served("a.md", skill_md("orders", "Changed.")));
    site.take_requests();
    home.run(&format!("check {}", site.origin())).exits(1).says("digest-mismatch");
    assert!(
        site.take_requests()
            .iter()
            .all(|request| request.header("cache-control") == Some("no-cache"))
    );
    home.run(&format!("check {} --offline", site.origin())).exits(2);
}

#[test]
fn any_url_that_add_takes_can_be_checked() {
    let site = Site::start();
    let home = published(&site, "/docs/");
    site.file("/page.html", "<html><head><link rel=llms-txt href=/docs/llms.txt></head></html>");
    for (path, skills) in [
        ("/docs", 2),
        ("/docs/llms.txt", 2),
        ("/docs/.well-known/agent-skills/index.json", 2),
        ("/docs/skills/orders/SKILL.md", 1),
        ("/docs/skills/reports.tar.gz", 1),
        ("/page.html", 2),
    ] {
        let output = home.run(&format!("check {} --json --deny warnings", site.url(path))).exits(0);
        assert_eq!(output.json()["checked"], skills, "{path}");
    }
    assert_eq!(home.files_holding("Secret of orders"), [""; 0]);
    assert_eq!(
        problems(&home.run(&format!("check {} --json", site.origin())).exits(1)),
        ["error no-skills"]
    );
}

#[test]
fn another_origin_is_requested_only_when_allowed() {
    let (site, other, home) = (Site::start(), Site::start(), one_skill());
    let listing =
        format!("## Skills\n\n- [a]({}): A.\n- [b](/b/SKILL.md): B.\n", other.url("/a/SKILL.md"));
    site.reply("/llms.txt", served("a.txt", &listing));
    site.reply("/b/SKILL.md", Reply::redirect(302, &other.url("/b/SKILL.md")));
    let check = |target: &str, flags: &str| {
        home.run(&format!("check {target} --json --allow missing-digest,no-index {flags}"))
    };
    assert_eq!(problems(&check(&site.origin(), "").exits(0)), ["warning other-origin"; 2]);
    home.write("site/llms.txt", listing.replace("/b/", "/skills/orders/"));
    check("site", "").exits(0).says("other-origin");
    assert_eq!(other.take_paths(), [""; 0]);

    let grant = format!("--allow-origin {}", other.origin());
    assert_eq!(problems(&check(&site.origin(), &grant).exits(1)), ["error dead-link"; 2]);
    check("site", &grant).exits(1).says("HTTP 404");
    assert_eq!(other.take_paths(), ["/a/SKILL.md", "/a/SKILL.md", "/b/SKILL.md"]);
}

#[test]
fn the_files_of_an_old_index_must_all_be_there() {
    let site = Site::start();
    let index = json!({"skills": [{"name": "a", "description": "Use for a.", "files": ["SKILL.md", "b.md", "c.md"]}]});
    site.reply(Site::OLD_INDEX, served("a.json", index.to_string()));
    site.reply("/.well-known/skills/a/SKILL.md", served("a.md", skill_md("a", "See [b](b.md).")));
    site.file("/.well-known/skills/a/b.md", "B.");
    let output =
        home().run(&format!("check {} --json", site.origin())).exits(1).says("a/c.md: HTTP 404");
    assert_eq!(problems(&output), ["warning missing-digest", "error dead-link"]);
}

#[test]
fn tokens_and_authorities_are_honoured() {
    let site = Site::start_tls();
    let mut home = home();
    site.reply(
        "/llms.txt",
        served("a.txt", "## Skills\n- [a](/a/SKILL.md): Use for a.\n").needs_token("sesame"),
    );
    site.reply("/a/SKILL.md", served("a.md", skill_md("a", "Body.")).needs_token("sesame"));
    home.set("TOKEN", "sesame").write("ca.pem", site.authority());
    let check = |flags: &str| home.run(&format!("check {} --json {flags}", site.origin()));
    let untrusted = check("").exits(1).json();
    assert_eq!(
        (&untrusted["error"]["code"], &untrusted["diagnostics"]),
        (&json!("tls"), &json!([]))
    );
    check("--ca-file ca.pem").exits(1).says("--token-env");
    check("--ca-file ca.pem --token-env TOKEN").exits(0).never_says("sesame");
}

#[test]
fn proxies_and_the_configuration_are_honoured() {
    let proxy = Site::start_proxy(&["shop.example"]);
    let mut home = published(&proxy, "/");
    home.set("HTTPS_PROXY", proxy.origin()).write("ca.pem", proxy.authority());
    home.run("check shop.example --ca-file ca.pem").exits(0).says("no problems");
    home.configure("[limits]\nfiles = 1\n");
    home.run("check shop.example --ca-file ca.pem").exits(1).says("error[limit]");
    home.configure("deny-origins = [\"shop.example\"]\n");
    proxy.take_requests();
    home.run("check shop.example --ca-file ca.pem").exits(5).says("rules out");
    assert!(proxy.take_requests().is_empty());
}

#[test]
fn a_public_site_cannot_lead_to_loopback() {
    let (proxy, inner) = (Site::start_proxy(&["shop.example"]), Site::start());
    proxy.llms_txt(&format!("- [a]({}): A.", inner.url("/a/SKILL.md")));
    let mut home = home();
    home.set("HTTPS_PROXY", proxy.origin()).write("ca.pem", proxy.authority());
    let arguments =
        format!("check shop.example --ca-file ca.pem --allow-origin {}", inner.origin());
    home.run(&arguments).exits(1).says("private or special address");
    assert!(inner.take_requests().is_empty());
}

#[test]
fn remote_text_stays_text() {
    let site = Site::start();
    let tricks = "\u{1b}[2J\u{202e}\u{e0041}\u{9b}";
    site.llms_txt(&format!("- [a{tricks}](/a/SKILL.md) {tricks}\n- [b](/b.tar.gz): B."));
    site.file(
        "/a/SKILL.md",
        format!("---\nname: a\ndescription: \"\\e[2J\"\nx{tricks}: 1\n---\n{tricks}\n"),
    );
    site.file(
        "/b.tar.gz",
        skillfetch_testkit::tar_gz(&[skillfetch_testkit::Member::File(tricks, b"")]),
    );
    for flags in ["", "--format github", "--json"] {
        let output = home().run(&format!("check {} {flags}", site.origin())).exits(1);
        let output = output.says("u{1b}[2J").says("u{202e}").says("u{e0041}");
        assert!(
            !output.to_string().contains(['\u{1b}', '\u{202e}', '\u{e0041}', '\u{9b}']),
            "{output}"
        );
    }
}

#[test]
fn an_llms_txt_is_checked_with_the_index_that_add_would_read() {
    let (site, author) = (Site::start(), one_skill());
    author.run("publish site").exits(0);
    let hash = skillfetch_testkit::sha256(author.read(super::ORDERS));
    super::edit(&author, super::INDEX, &hash, &"0".repeat(64));
    deploy(&author, &site, "/");
    home().run(&format!("{} --yes", site.url("/llms.txt"))).exits(5);
    home().run(&format!("check {}", site.url("/llms.txt"))).exits(1).says("digest-mismatch");
}

#[test]
fn an_llms_txt_without_an_index_is_noted_live_and_in_the_folder() {
    let (site, author) = (Site::start(), one_skill());
    author.run("publish site").exits(0);
    author.delete("site/.well-known");
    deploy(&author, &site, "/");
    let check = |target: &str| author.run(&format!("check {target} --json --deny warnings"));
    assert_eq!(problems(&check("site").exits(0).says(Site::INDEX)), ["note no-index"]);
    for target in [site.origin(), site.url("/llms.txt")] {
        let output = check(&target).exits(1).says("there is no index").says(Site::INDEX);
        assert_eq!(problems(&output), ["warning no-index"]);
    }
    // Without the marks of `publish`, nothing suggests that there ever was one.
    let by_hand = "## Skills\n\n- [orders](skills/orders/SKILL.md): Use for orders.\n";
    site.reply("/llms.txt", served("llms.txt", by_hand));
    assert!(problems(&check(&site.origin())).contains(&"note no-index".to_owned()));
    deploy(&author, &site, "/");
    site.reply(Site::INDEX, Reply::status(501));
    assert_eq!(problems(&check(&site.origin())), ["error unreadable-listing"]);
}

#[test]
fn plain_text_will_do_for_a_skill_that_only_an_index_lists() {
    let (site, author) = (Site::start(), one_skill());
    author.run("publish site").exits(0);
    deploy(&author, &site, "/");
    site.reply("/skills/orders/SKILL.md", served("a.txt", author.read(super::ORDERS)));
    let check = || problems(&home().run(&format!("check {} --json", site.origin())));
    assert_eq!(check(), ["warning content-type"]);
    site.reply("/llms.txt", Reply::status(404));
    assert_eq!(check(), [""; 0]);
}
