//! Which project the server works in.

use serde_json::{Value, json};
use skillfetch_testkit::{Home, skill_md};

use super::session::{Session, install, propose, question, tool};
use super::{Pipe, assert_fails, assert_has, roots};
use crate::{home, site_with};

/// A home with four projects, each with one skill that is named after it.
fn with_projects() -> Home {
    let home = home();
    for name in ["project", "flag", "variable", "root"] {
        home.write(&format!("/{name}/.agents/skills/{name}/SKILL.md"), skill_md(name, "Text."));
    }
    home
}

/// A client of the older protocol that has roots.
fn connect(home: &Home, flags: &str) -> Pipe {
    let mut pipe = Pipe::open(home.command(&format!("mcp {flags}")));
    pipe.exchange(&json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"roots": {"listChanged": true}},
        "clientInfo": {"name": "test", "version": "1"},
    }}));
    pipe
}

/// The project whose skill is listed. A request for the roots gets `answer`.
fn served(pipe: &mut Pipe, answer: &Value) -> Value {
    let mut message =
        pipe.exchange(&json!({"jsonrpc": "2.0", "id": "list", "method": "prompts/list"}));
    if message["method"] == "roots/list" {
        message = pipe.exchange(&json!({"jsonrpc": "2.0", "id": message["id"], "result": answer}));
    }
    message["result"]["prompts"][0]["name"].take()
}

#[test]
fn the_flag_goes_before_the_roots_and_those_before_the_variable() {
    let mut home = with_projects();
    home.set("CLAUDE_PROJECT_DIR", home.path("/variable"));
    let [root, variable, absent] = ["/root", "/variable", "/absent"].map(|name| home.path(name));
    let top = root.ancestors().last().unwrap().to_owned();
    for (flags, answer, project) in [
        ("--project ../flag", roots(std::slice::from_ref(&root)), "flag"),
        ("", roots(&[absent, top, root.clone()]), "root"),
        ("", roots(&[root, variable]), "variable"),
        ("", json!({"roots": [{"uri": "https://a.example/"}]}), "variable"),
        ("", json!({"no": "roots"}), "variable"),
    ] {
        assert_eq!(served(&mut connect(&home, flags), &answer), project, "{answer}");
    }
    home.run("mcp --project absent").exits(2).says("no folder");
    home.run("mcp --project . -g").exits(2);
    home.set("CLAUDE_PROJECT_DIR", home.path("/absent"));
    home.run("mcp").exits(2).says("CLAUDE_PROJECT_DIR");
}

#[test]
fn a_change_of_the_roots_is_followed() {
    let home = with_projects();
    let mut pipe = connect(&home, "");
    assert_eq!(served(&mut pipe, &roots(&[home.path("/root")])), "root");
    assert_eq!(served(&mut pipe, &roots(&[])), "root");
    pipe.send(&json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}));
    for list in ["tools", "resources", "prompts"] {
        assert_eq!(pipe.receive()["method"], format!("notifications/{list}/list_changed"));
    }
    assert_eq!(served(&mut pipe, &roots(&[])), "project");
}

/// No question is answered here, so even a broken guard would write nothing.
#[test]
fn the_top_of_the_filesystem_is_no_project() {
    let (home, site) = (home(), site_with(&["orders"]));
    let mut command = home.command("mcp --allow-private");
    command.current_dir(home.path("/").ancestors().last().unwrap());
    let mut session = Session::of(command);
    let named = |name| tool(name, &json!({"name": "orders"}));
    for call in
        [install(&site, "orders"), propose("a", "A."), named("update_skill"), named("remove_skill")]
    {
        assert_fails(&session.call(&call), &["no project", "--project DIR"]);
    }
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn with_g_the_tools_change_the_users_skills() {
    let (home, site) = (home(), site_with(&["orders"]));
    let mut session = Session::start(&home, "-g --allow-private");
    session.approve(&install(&site, "orders"));
    session.approve(&propose("lesson", "Text."));
    assert_eq!(home.run("list -g --json").column("skills", "name"), ["lesson", "orders"]);
    session.approve(&tool("remove_skill", &json!({"name": "orders"})));
    assert_eq!(home.files("~/.agents/skills"), ["lesson/SKILL.md"]);
    assert_eq!(home.files("."), [""; 0]);
}

fn search() -> Value {
    let params = tool("search_skills", &json!({}));
    json!({"jsonrpc": "2.0", "id": "search", "method": "tools/call", "params": params})
}

#[test]
fn roots_that_come_late_are_followed_and_until_then_warned_of() {
    let home = with_projects();
    let mut pipe = connect(&home, "");
    let asked = pipe.exchange(&search());
    assert_has(&pipe.receive()["result"]["content"][1]["text"], &["has not told its roots"]);
    pipe.send(
        &json!({"jsonrpc": "2.0", "id": asked["id"], "result": roots(&[home.path("/root")])}),
    );
    pipe.send(&search());
    for list in ["tools", "resources", "prompts"] {
        assert_eq!(pipe.receive()["method"], format!("notifications/{list}/list_changed"));
    }
    assert_eq!(pipe.receive()["result"]["content"].as_array().unwrap().len(), 1);
    assert_eq!(served(&mut pipe, &roots(&[])), "root");
}

/// A request of the current protocol from a client that has roots, with its `answer` to the request for them.
fn with_roots(pipe: &mut Pipe, method: &str, mut params: Value, answer: &Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"roots": {}, "elicitation": {}},
    });
    let mut request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let mut first = pipe.exchange(&request)["result"].take();
    if first["inputRequests"]["roots"].is_null() {
        return first;
    }
    request["id"] = json!(2);
    request["params"]["requestState"] = first["requestState"].take();
    request["params"]["inputResponses"] = json!({"roots": answer});
    pipe.exchange(&request)["result"].take()
}

#[test]
fn the_skills_of_a_root_can_be_reached_before_any_tool_is_called() {
    let home = with_projects();
    let answer = roots(&[home.path("/root")]);
    for has_others in [true, false] {
        let mut pipe = Pipe::open(home.command("mcp"));
        let tools = with_roots(&mut pipe, "tools/list", json!({}), &answer)["tools"].take();
        assert_has(&tools[2]["description"], &["Call search_skills"]);
        assert_eq!(tools[2].to_string().contains("Use for project."), has_others);
        assert_eq!(tools[2]["inputSchema"]["properties"]["name"].get("enum"), None);
        assert_eq!(tools[4]["name"], "search_skills");
        let prompt = with_roots(&mut pipe, "prompts/get", json!({"name": "root"}), &answer);
        assert_eq!(prompt["description"], "Use for root.");
        if has_others {
            home.delete(".agents");
        }
    }
}

#[test]
fn a_question_warns_of_roots_that_name_no_folder() {
    let home = with_projects();
    let (mut pipe, answer) = (Pipe::open(home.command("mcp")), roots(&[home.path("/absent")]));
    let asked = with_roots(&mut pipe, "tools/call", propose("a", "A."), &answer);
    assert_has(question(&asked), &["Warning: none of the client's roots", "Save a?"]);
}
