//! Lists that are too long to give at once: a site's skills, and the installed ones.

use serde_json::{Value, json};
use skillfetch_testkit::skill_md;

use super::session::{Session, tool};
use super::{assert_fails, assert_has, assert_succeeds, large_site};
use crate::home;

#[test]
fn a_site_is_searched_and_a_cursor_holds_only_for_its_list() {
    let (home, site) = (home(), large_site(237));
    let mut session = Session::start(&home, "--allow-private --refresh");
    let mut discover = |query: &str, cursor: &Value| {
        let arguments = json!({"source": site.origin(), "query": query, "cursor": cursor});
        session.call(&tool("discover_skills", &arguments))
    };
    for (query, first, matches) in [
        ("refunding an invoice", json!("task-230"), 1),
        ("VOIC", json!("task-230"), 1),
        ("task-22", json!("task-22"), 237),
        (" ", json!("task-0"), 237),
        ("weather", json!(null), 0),
    ] {
        let found = discover(query, &Value::Null)["structuredContent"].take();
        assert_eq!(
            (&found["skills"][0]["name"], &found["matches"]),
            (&first, &json!(matches)),
            "{query}"
        );
    }

    let cursor = discover("task-22", &Value::Null)["structuredContent"]["next_cursor"].take();
    assert_eq!(discover("task-22", &cursor)["structuredContent"]["skills_cut"], 137);
    let beyond = json!(cursor.as_str().unwrap().replacen("50", "237", 1));
    for (query, cursor) in [("task-23", &cursor), ("task-22", &json!("50")), ("task-22", &beyond)] {
        assert_fails(&discover(query, cursor), &["without a cursor"]);
    }
    site.llms_txt("- [task-22](/a/SKILL.md): A.");
    assert_fails(&discover("task-22", &cursor), &["has changed"]);
}

#[test]
fn no_description_is_cut_and_every_installed_skill_can_be_found() {
    let home = home();
    for number in 0..300 {
        let name = format!("task-{number}");
        home.write(&format!(".agents/skills/{name}/SKILL.md"), skill_md(&name, "Text."));
    }
    home.write(".agents/skills/zebra.md", "---\ndescription: Counts stripes.\n---\nCount.");
    let mut session = Session::start(&home, "--allow-scripts");
    let tools = session.request("tools/list", json!({}))["result"]["tools"].take();
    for tool in tools.as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() <= 2048, "{tool}");
        assert!(tool["inputSchema"].to_string().len() <= 2048, "{tool}");
    }
    assert_has(&tools[2]["description"], &["301 skills", "search_skills"]);

    let mut search = |arguments| session.call(&tool("search_skills", &arguments));
    assert_succeeds(&search(json!({"query": "a stripe"})), &["- zebra: Counts stripes.\n"]);
    assert_succeeds(&search(json!({"query": "weather"})), &["No skill matches"]);
    let first = search(json!({}));
    assert_succeeds(&first, &["276 more"]);
    let cursor = first["content"][0]["text"].as_str().unwrap().split_whitespace().last();
    assert_succeeds(&search(json!({"cursor": cursor})), &["251 more"]);
}
