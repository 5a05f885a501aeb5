//! `search --registry`, against registries on loopback.

use serde_json::{Value, json};
use skillfetch_testkit::{Reply, Site};

use crate::{home, site_with};

fn registry_of(skills: &Value) -> Site {
    let registry = Site::start();
    registry.file("*", json!({"skills": skills, "took": 3}).to_string());
    registry
}

#[test]
fn a_result_has_a_command_that_installs_it() {
    let (home, site) = (home(), site_with(&["tide-tables", "other"]));
    let registry = registry_of(&json!([
        {"id": "x", "name": "Tide Tables", "source": site.origin(), "installs": 1200},
        {"id": "acme/skills/moon", "name": "moon", "source": "", "description": "Its\nphases."},
    ]));
    let search = format!("search 'tide &' é --registry {}/base/ --limit 5", registry.origin());
    home.run(&search).exits(0).says("1,200 installs").says("Its phases.");
    assert_eq!(registry.take_paths(), ["/base/api/search?q=tide+%26+%C3%A9&limit=5"]);
    assert!(site.take_paths().is_empty() && home.files("~/").is_empty());

    let output = home.run(&format!("{search} --json")).exits(0);
    assert_eq!(output.column("skills", "name"), ["Tide Tables", "moon"]);
    assert_eq!(output.column("skills", "source"), [site.origin(), "acme/skills/moon".to_owned()]);
    let install = output.column("skills", "install")[0].as_str().unwrap().to_owned();
    home.run(&format!("{} --yes", install.strip_prefix("skillfetch ").unwrap())).exits(0);
    assert_eq!(home.files(".agents/skills"), ["tide-tables/SKILL.md"]);
}

#[test]
fn only_the_flag_asks_a_registry_and_only_the_user_says_which() {
    let (home, registry, other) = (home(), registry_of(&json!([])), registry_of(&Value::Null));
    home.configure(&format!("registry = \"{}\"", registry.origin()));
    home.run("search tides").exits(1).says("no database").says("--registry");
    home.run("search tides --registry --offline").exits(1).says("needs the network");
    home.run("search tides --registry --db crawl.db").exits(2);
    home.run("search --registry tide tables").exits(2).says("put all words before");
    home.run("search --registry").exits(2).says("no words");
    home.run("search").exits(2);
    home.run(&format!("search tides --registry {}", other.origin())).exits(0).says("No skill");
    assert!(registry.take_paths().is_empty());

    for command in ["search tides --registry", "search --registry tides"] {
        home.run(command).exits(0).says(&registry.origin()).says("No skill matches `tides`");
        assert_eq!(registry.take_paths(), ["/api/search?q=tides&limit=20"]);
    }
    other.take_requests();
    home.write("skillfetch.toml", format!("registry = \"{}\"", other.origin()));
    home.run("search tides --registry").exits(1).says("a project may not set `registry`");
    assert!(other.take_paths().is_empty() && registry.take_paths().is_empty());
}

#[test]
fn the_public_registry_is_the_default_and_leads_to_no_private_address() {
    let (mut home, proxy) = (home(), Site::start_proxy(&["skills.sh"]));
    let skills =
        json!([{"name": "a", "source": "acme/a"}, {"name": "b", "source": proxy.origin()}]);
    proxy.file("*", json!({"skills": skills}).to_string());
    home.write("ca.pem", proxy.authority());
    home.set("HTTPS_PROXY", proxy.origin());
    let output = home.run("search tides --registry --ca-file ca.pem --json").exits(0);
    assert_eq!(proxy.take_paths(), ["/api/search?q=tides&limit=20", "skills.sh:443"]);
    assert_eq!(output.column("skills", "install"), ["skillfetch add acme/a --skill a"]);
}

#[test]
fn whatever_a_registry_sends_its_commands_are_plain_words() {
    let sources = [
        "a/b; echo x",
        "a/$(echo)",
        "a/`echo`",
        "a/b\necho",
        "a/b'c",
        "a/b\"c",
        "a/%PATH%",
        "a/b!",
        "a/b\u{1b}[2J",
        "--yes",
        "./skills",
        "/skills",
        "C:/skills",
        "file:///skills.git",
        "ssh://host.test/a.git",
        "git@host.test:a/b.git",
        "https://one.test@two.test",
    ];
    let mut skills: Vec<_> = sources.map(|source| json!({"name": "a", "source": source})).into();
    skills.extend([
        json!(7),
        json!({"source": "a/b"}),
        json!({"name": "$", "source": "a/b"}),
        json!({"name": "--yes $(echo)\u{1b}[2J\n*", "source": "a/b", "description": "\u{1b}]0;x\u{7}"}),
        json!({"name": "C#", "source": "a/b#v1", "installs": "12"}),
        json!({"name": "past-the-limit", "source": "a/b"}),
    ]);
    let (home, registry) = (home(), registry_of(&json!(skills)));
    let search = format!("search a --limit 2 --registry {}", registry.origin());
    let output = home.run(&format!("{search} --json")).exits(0).says("left out 20 results");
    assert_eq!(
        output.column("skills", "install"),
        ["skillfetch add a/b --skill yes-echo-2j", r#"skillfetch add "a/b#v1" --skill "C#""#]
    );
    // Without colour, the stream itself would drop escapes.
    let shown = home.run(&format!("{search} --color always")).exits(0).says("12 installs").stdout;
    assert!(!shown.contains("\u{1b}[2J") && !shown.contains("\u{1b}]"), "{shown:?}");
}

#[test]
fn a_private_registry_gets_its_token_and_a_bad_answer_is_named() {
    let (mut home, registry, other) = (home(), Site::start(), Site::start());
    let search = format!("search tides --registry {}", registry.origin());
    registry.reply("*", Reply::ok("\u{feff}{\"skills\": []}").needs_token("secret"));
    home.run(&search).exits(1).says("--token-env");
    home.set("TOKEN", "secret").run(&format!("{search} --token-env TOKEN")).exits(0);

    for (reply, code, cause) in [
        (Reply::ok("<html>Welcome</html>"), 1, "no JSON list"),
        (Reply::ok(r#"{"skills": 3}"#), 1, "no JSON list"),
        (Reply::ok(" ".repeat(3 << 20)), 1, "larger than"),
        (Reply::status(404), 1, "404"),
        (Reply::redirect(302, &other.url("/api/search")), 4, "another origin"),
    ] {
        registry.reply("*", reply);
        let output = home.run(&format!("{search} --json")).exits(code).says(cause);
        assert_eq!(output.json()["skills"], json!([]));
    }
    assert!(other.take_paths().is_empty());
}
