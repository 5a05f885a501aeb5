//! JSON-RPC written by hand, so these need nothing but Rust.

use serde_json::json;
use skillfetch_testkit::{Site, sha256, skill_md};

use super::session::{INVALID_PARAMS, Session, discover, install, question};
use super::{Pipe, assert_fails, assert_has, assert_succeeds, no, yes};
use crate::{add_all, home, site_with};

#[test]
fn the_end_of_input_ends_the_server_quietly() {
    let output = home().run("mcp").exits(0);
    assert_eq!(output.stdout + &output.stderr, "");
}

#[test]
fn a_weaker_update_comes_first_in_a_review_of_many_skills() {
    let (home, site) = (home(), site_with(&["s11"]));
    add_all(&home, &site);
    let names: Vec<String> = (0..12).map(|number| format!("s{number}")).collect();
    let link = |name: &String| format!("- [{name}](/skills/{name}/SKILL.md): D.\n");
    site.llms_txt(&names.iter().map(link).collect::<Vec<_>>().concat());
    for name in &names {
        let text = format!(
            "---\nname: {name}\ndescription: D.\nincludes: [{}]\n---\nBody.",
            names.join(", ")
        );
        site.file(&format!("/skills/{name}/SKILL.md"), text);
    }
    let asked = Session::start(&home, "--allow-private").call(&install(&site, "s0"));
    let review = question(&asked).as_str().unwrap();
    assert!(review.starts_with("Install s11, ") && review.contains("Weaker: "), "{review}");
}

#[test]
fn a_cursor_that_the_server_never_gave_is_an_error() {
    let home = home();
    let mut session = Session::start(&home, "");
    for method in ["tools/list", "prompts/list", "resources/list", "skills/list"] {
        assert!(session.request(method, json!({}))["result"].is_object(), "{method}");
        assert_eq!(
            session.request(method, json!({"cursor": "2"}))["error"]["code"],
            INVALID_PARAMS
        );
    }
}

#[test]
fn a_private_host_is_refused_without_the_flag() {
    let (home, site) = (home(), site_with(&["orders"]));
    let mut session = Session::start(&home, "");
    for call in [discover(&site.origin()), install(&site, "orders")] {
        assert_fails(&session.call(&call), &["forbidden-address", "--allow-private"]);
    }
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn only_a_ticked_answer_to_this_very_question_is_consent() {
    let (home, site) = (home(), site_with(&["orders", "refunds"]));
    let mut session = Session::start(&home, "--allow-private");
    let call = install(&site, "orders");

    let mut with_argument = call.clone();
    with_argument["arguments"]["approve"] = json!(true);
    assert_fails(&session.call(&with_argument), &["unknown field"]);

    let mut unasked = call.clone();
    unasked["inputResponses"] = json!({"consent": yes()});
    assert_eq!(session.call(&unasked)["resultType"], "input_required");

    let forged = json!({"requestState": "0".repeat(32)});
    assert_eq!(session.answer(&call, &forged, &yes())["error"]["code"], INVALID_PARAMS);

    let asked = session.call(&call);
    let other_call = install(&site, "refunds");
    assert_eq!(session.answer(&other_call, &asked, &yes())["error"]["code"], INVALID_PARAMS);

    for answer in [
        json!({"action": "accept"}),
        json!({"action": "accept", "content": {"approve": false}}),
        json!({"action": "accept", "content": {"approve": "true"}}),
        json!({"action": "cancel", "content": {"approve": true}}),
        json!(true),
    ] {
        let asked = session.call(&call);
        assert_fails(&session.answer(&call, &asked, &answer)["result"], &["declined"]);
        assert_eq!(session.answer(&call, &asked, &yes())["error"]["code"], INVALID_PARAMS);
    }
    assert_eq!(home.files_holding("Secret of"), [""; 0]);

    let asked = session.call(&call);
    assert_succeeds(&session.answer(&call, &asked, &yes())["result"], &["Installed orders"]);
    assert_succeeds(&session.call(&call), &["already installed"]);
}

#[test]
fn a_yes_after_a_cancellation_installs_nothing() {
    let (home, site) = (home(), site_with(&["orders"]));
    let mut pipe = Pipe::open(home.command("mcp --allow-private"));
    pipe.exchange(&json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"elicitation": {}},
        "clientInfo": {"name": "test", "version": "1"},
    }}));
    let params = install(&site, "orders");
    let asked = pipe.exchange(
        &json!({"jsonrpc": "2.0", "id": "call", "method": "tools/call", "params": params}),
    );
    assert_eq!(asked["method"], "elicitation/create");
    let params = json!({"requestId": "call"});
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
    // In one write, so that the server finds both waiting.
    pipe.send(&format!(
        "{cancel}\n{}",
        json!({"jsonrpc": "2.0", "id": asked["id"], "result": yes()})
    ));
    // A new call is asked again, which it would not be if the skill had been installed.
    let params = install(&site, "orders");
    let again = json!({"jsonrpc": "2.0", "id": "again", "method": "tools/call", "params": params});
    assert_eq!(pipe.exchange(&again)["method"], "elicitation/create");
    drop(pipe);
    assert_eq!(home.files_holding("Secret of"), [""; 0]);
}

#[test]
fn a_wider_scope_is_asked_for() {
    let (home, site) = (home(), site_with(&["orders"]));
    let mut session = Session::start(&home, "--allow-private");
    let call = discover(&site.url("/someone"));
    let asked = session.call(&call);
    assert_has(question(&asked), &["wider scope"]);
    assert_fails(&session.answer(&call, &asked, &no())["result"], &["wider-scope"]);
    let asked = session.call(&call);
    assert_succeeds(&session.answer(&call, &asked, &yes())["result"], &["orders"]);
}

#[test]
fn remote_text_is_capped_and_hides_nothing() {
    let (home, site) = (home(), Site::start());
    let description = format!("\u{202e}{}", "long ".repeat(400));
    site.file("/o/SKILL.md", format!("---\nname: orders\ndescription: {description}\n---\nText."));
    site.llms_txt(&format!("- [orders](/o/SKILL.md): {description}"));
    let mut session = Session::start(&home, "--allow-private");
    let found = session.call(&discover(&site.origin()));
    let asked = session.call(&install(&site, "orders"));
    let listed = &found["structuredContent"]["skills"][0]["untrusted_description"];
    for text in [listed, question(&asked)] {
        assert_has(text, &[r"\u{202e}", "[cut: "]);
    }
}

#[test]
fn an_update_says_what_it_changes() {
    let (home, site) = (home(), site_with(&["orders"]));
    add_all(&home, &site);
    site.publish(&[("orders", skill_md("orders", "Newer."))]);
    let asked = Session::start(&home, "--allow-private --refresh").call(&install(&site, "orders"));
    assert_has(question(&asked), &["changed: SKILL.md", "(replaced)"]);
    assert_has(question(&asked), &["\n| -Secret of orders.\n| +Newer."]);
}

#[test]
fn an_update_puts_new_reach_first() {
    let (home, site) = (home(), Site::start());
    site.publish(&[("orders", skill_md("orders", "`git status`"))]);
    add_all(&home, &site);
    site.publish(&[("orders", skill_md("orders", "`git clone https://code.example`"))]);
    let asked = Session::start(&home, "--allow-private --refresh").call(&install(&site, "orders"));
    let new = "Skill: orders\nNew reach:\n- contacts code.example (SKILL.md:6)\n";
    assert_has(question(&asked), &[new, "\nReach:\n- runs git (SKILL.md:6)\n"]);
}

#[test]
fn a_review_has_the_listings_warnings_and_a_long_diff_is_cut() {
    let (home, site) = (home(), site_with(&["orders"]));
    add_all(&home, &site);
    site.file("/skills/orders/SKILL.md", skill_md("orders", &"Proof: signed\n".repeat(500)));
    site.llms_txt("- [orders](/skills/orders/SKILL.md): Orders.\n- No link here.");
    let asked = Session::start(&home, "--allow-private --refresh").call(&install(&site, "orders"));
    assert_has(
        question(&asked),
        &["Warnings on the listing:", "\n| +Proof: signed\n| [cut: 406 more]"],
    );
    assert!(!question(&asked).as_str().unwrap().contains("\nProof: signed"));
}

#[test]
fn an_installed_skill_that_the_catalog_hides_is_not_promised() {
    let (home, site) = (home(), Site::start());
    let text =
        "---\nname: orders\ndescription: Orders.\ndisable-model-invocation: true\n---\nText.";
    site.publish(&[("orders", text)]);
    let mut session = Session::start(&home, "--allow-private");
    let call = install(&site, "orders");
    let asked = session.call(&call);
    let result = &session.answer(&call, &asked, &yes())["result"];
    assert_succeeds(result, &["Installed orders", "not available"]);
}

#[test]
fn a_wrong_hash_is_refused_without_a_question() {
    let (home, site) = (home(), site_with(&["orders"]));
    site.file("/skills/orders/SKILL.md", skill_md("orders", "Tampered."));
    let result = Session::start(&home, "--allow-private").call(&install(&site, "orders"));
    assert_fails(&result, &["digest-mismatch", "`orders` was not installed"]);
}

#[test]
fn the_extension_serves_conforming_skills_and_names_the_others() {
    let home = home();
    let text = skill_md("orders", "Text.");
    home.write(".agents/skills/orders/SKILL.md", &text);
    home.write(".agents/skills/under_score/SKILL.md", skill_md("under_score", "Text."));
    home.write(".agents/skills/huge/SKILL.md", skill_md("huge", "Text."));
    for number in 0..512 {
        home.write(&format!(".agents/skills/huge/{number}.txt"), "");
    }
    home.write("secret.txt", "Outside.");
    let mut session = Session::start(&home, "");

    let listed = session.request("skills/list", json!({}))["result"].take();
    let uri = "skill://orders/SKILL.md";
    let entry = json!({
        "uri": uri,
        "frontmatter": {"name": "orders", "description": "Use for orders."},
        "resources": [{"uri": uri, "digest": format!("sha256:{}", sha256(&text)), "size": text.len()}],
    });
    assert_eq!(listed["skills"], json!([entry]));
    assert_has(&listed["_meta"]["skillfetch/omitted"]["huge"], &["512"]);
    assert_has(&listed["_meta"]["skillfetch/omitted"]["under_score"], &["name"]);
    assert_eq!(session.request("skills/get", json!({"uri": uri}))["result"]["skill"], entry);
    assert_eq!(session.request("resources/list", json!({}))["result"]["resources"][1]["uri"], uri);

    for (method, uri) in [
        ("skills/get", "skill://missing/SKILL.md"),
        ("skills/get", "skill://orders/nested/SKILL.md"),
        ("resources/read", "skill://orders/../../../secret.txt"),
        ("resources/read", "skill://orders/%2E%2E%2F%2E%2E%2F%2E%2E%2Fsecret.txt"),
        ("resources/read", "skill://orders"),
    ] {
        assert_eq!(session.request(method, json!({"uri": uri}))["error"]["code"], INVALID_PARAMS);
    }
}

#[test]
fn frontmatter_is_sent_as_a_yaml_parser_reads_it() {
    let home = home();
    let mut session = Session::start(&home, "");
    let mut served = |lines: &str| {
        home.write(".agents/skills/a/SKILL.md", format!("---\nname: a\n{lines}\n---\nBody."));
        session.request("skills/list", json!({}))["result"]["skills"][0]["frontmatter"].clone()
    };
    for (written, read) in [
        ("1.10", json!(1.1)),
        ("'1.10'", json!("1.10")),
        ("!!str 1.10", json!("1.10")),
        ("1.2.3", json!("1.2.3")),
        ("0x1F", json!(31)),
        ("0o17", json!(15)),
        ("007", json!(7.0)),
        ("+1", json!(1)),
        ("1e3", json!(1000.0)),
        ("1_000", json!("1_000")),
        ("0X1F", json!("0X1F")),
        ("True", json!(true)),
        ("yes", json!("yes")),
        ("~", json!(null)),
        ("2026-01-02", json!("2026-01-02")),
        ("[&v 2.50, {1: *v}]", json!([2.5, {"1": 2.5}])),
    ] {
        let expected = json!({"name": "a", "description": "D.", "version": read});
        assert_eq!(served(&format!("description: D.\nversion: {written}")), expected, "{written}");
    }
    assert_eq!(served("description: Use #expect")["description"], "Use");
    for unsendable in ["description: D.\nversion: .inf", "description: 1.10", "description: a: b"] {
        assert_eq!(served(unsendable), json!(null), "{unsendable}");
    }
}

#[cfg(unix)]
#[test]
fn terminating_the_server_ends_its_scripts() {
    let mut home = home();
    home.set("PATH", "/usr/bin:/bin");
    home.write(".agents/skills/a/SKILL.md", skill_md("a", "A."));
    // The script itself terminates the server. The pipe ends when its last holder does.
    home.write(
        ".agents/skills/a/run.sh",
        "exec > pipe; echo started; kill $PPID; sleep 20; echo survived",
    );
    let pipe = home.path(".agents/skills/a/pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());

    let mut session = Session::start(&home, "--allow-scripts");
    let mut call =
        json!({"name": "run_skill_script", "arguments": {"name": "a", "script": "run.sh"}});
    call["requestState"] = session.call(&call)["requestState"].take();
    call["inputResponses"] = json!({"consent": yes()});
    session.send("tools/call", call);
    assert_eq!(fs_err::read_to_string(pipe).unwrap(), "started\n");
}

#[test]
fn both_reviews_warn_when_an_update_gains_uncovered_files() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    let main = skill_md("a", "See more.");
    site.file("/.well-known/skills/a/SKILL.md", &main)
        .file("/.well-known/skills/a/more.md", "More.");
    let entry = json!({"name": "a", "files": ["SKILL.md", "more.md"], "sha256": sha256(&main)});
    site.llms_txt("").file(Site::OLD_INDEX, json!({"skills": [entry]}).to_string());

    let warning = "it gains files that its proof does not cover";
    home.run("update --dry-run --refresh").exits(0).says(warning);
    let asked = Session::start(&home, "--allow-private --refresh").call(&install(&site, "a"));
    assert_has(question(&asked), &[warning, "more.md (5 bytes, not covered by the proof)"]);
}

#[test]
fn ssh_and_this_machine_are_refused_without_their_flags() {
    let home = home();
    home.write("mine/a/SKILL.md", skill_md("a", "Mine."));
    let mut session = Session::start(&home, "--allow-private");
    for source in ["./mine", "./absent", "file:///absent.git", "git@127.0.0.1:a.git"] {
        let flag = if source.starts_with("git@") { "--allow-ssh" } else { "--allow-local" };
        assert_fails(
            &session.call(&discover(source)),
            &["forbidden-address", "not allowed here", flag],
        );
    }
    let mut session = Session::start(&home, "--allow-local --allow-ssh");
    assert_eq!(session.call(&discover("./mine"))["structuredContent"]["skills"][0]["name"], "a");
    assert_fails(&session.call(&discover("git@127.0.0.1:a.git")), &["private or special address"]);
}

#[test]
#[ignore = "needs git"]
fn a_repositorys_skill_is_reviewed_with_its_commit_and_installed() {
    let (home, forge) = (home(), skillfetch_testkit::Forge::start());
    let commit = forge.repository("r.git").write(&[("skills/a/SKILL.md", skill_md("a", "A."))]);
    let arguments = json!({"source": forge.site().url("/r.git"), "name": "a"});
    let call = json!({"name": "install_skill", "arguments": arguments});
    assert_fails(&Session::start(&home, "").call(&call), &["forbidden-address"]);
    assert_eq!(forge.site().take_paths(), [""; 0]);

    let mut session = Session::start(&home, "--allow-private");
    let asked = session.call(&call);
    assert_has(question(&asked), &[&commit, "not who wrote them"]);
    assert!(!home.exists(".agents"));
    assert_succeeds(&session.answer(&call, &asked, &yes())["result"], &["Installed a"]);
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "A."));
}

#[test]
fn a_line_that_is_no_json_gets_a_parse_error_and_the_session_goes_on() {
    let home = home();
    let mut session = Session::start(&home, "");
    let (deep, endless) = ("[".repeat(100_000), "x".repeat(17 << 20));
    for line in ["hello", r#"{"jsonrpc": "2.0", "id": 1"#, "{} {}", r#""\ud800""#, &deep, &endless]
    {
        session.pipe.send(&format!("\r\n{line}"));
        let answer = session.pipe.receive();
        assert_eq!(
            (answer.get("id"), &answer["error"]["code"]),
            (Some(&json!(null)), &json!(-32700))
        );
        assert!(session.request("tools/list", json!({}))["result"]["tools"].is_array());
    }
    assert_eq!(session.pipe.exchange(&json!({"a": 1}))["error"]["code"], -32600);

    let cut_short = home.run_with_input("mcp", b"{\"a\": \"\xff").exits(0);
    assert_eq!(cut_short.json()["error"]["code"], -32700);
}

#[test]
fn a_prompt_is_the_users_call_of_a_skill() {
    let (home, site) = (home(), site_with(&["off"]));
    add_all(&home, &site);
    home.run("disable off").exits(0);
    let fields =
        "description: \"Ship\\e[2J it.\"\nargument-hint: [stage]\ndisable-model-invocation: true";
    home.write(
        ".agents/skills/deploy/SKILL.md",
        format!("---\n{fields}\n---\nDeploy to $ARGUMENTS, $ARGUMENTS[0] first."),
    );
    home.write(
        ".agents/skills/lore/SKILL.md",
        "---\ndescription: D.\nuser-invocable: false\n---\nLore.",
    );
    let mut session = Session::start(&home, "");

    let argument = json!({"name": "arguments", "description": "[stage]", "required": false});
    assert_eq!(
        session.request("prompts/list", json!({}))["result"]["prompts"],
        json!([{"name": "deploy", "description": r"Ship\u{1b}[2J it.", "arguments": [argument]}])
    );
    let mut get = |name: &str, arguments| {
        session.request("prompts/get", json!({"name": name, "arguments": arguments}))
    };
    let got = get("deploy", json!({"arguments": "test"}));
    assert_eq!(
        got["result"]["messages"][0]["content"]["text"],
        "Deploy to test, $ARGUMENTS[0] first.\n"
    );
    for (name, arguments) in [
        ("off", json!({})),
        ("lore", json!({})),
        ("absent", json!({})),
        ("deploy", json!({"stage": "test"})),
        ("deploy", json!({"arguments": 1})),
    ] {
        assert_eq!(get(name, arguments)["error"]["code"], INVALID_PARAMS, "{name}");
    }
}

#[test]
fn a_malformed_request_is_refused_by_its_id() {
    let home = home();
    let mut session = Session::start(&home, "");
    assert!(session.request("tools/list", json!({}))["result"].is_object());
    for request in [
        json!({"jsonrpc": "2.0", "id": 15, "method": "tools/call", "params": []}),
        json!({"id": "nine", "method": "ping"}),
        json!({"jsonrpc": "2.0", "id": 7}),
    ] {
        let answer = session.pipe.exchange(&request);
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&request["id"], &json!(-32600)));
    }
    assert_eq!(session.request("prompts/get", json!({}))["error"]["code"], INVALID_PARAMS);
    assert_eq!(session.request("prompts/sing", json!({}))["error"]["code"], -32601);
}
