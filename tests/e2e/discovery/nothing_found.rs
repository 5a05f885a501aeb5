//! The headline and the next step when a site gives no skill.

use serde_json::{Value, json};
use skillfetch_testkit::{Reply, Site, skill_md};

use crate::home;

fn error_of(site: &Site, arguments: &str) -> Value {
    let output = home().run(&format!("{} --list --json {arguments}", site.origin())).exits(3);
    output.json()["error"].clone()
}

#[test]
fn the_headline_is_the_most_telling_cause() {
    let invented = json!({"$schema": "https://shop.test/own.json", "skills": []}).to_string();
    let unreadable = json!({"skills": [{"name": "a", "repo": "shop/a"}]}).to_string();
    let too_many = (0..=10_000).map(|n| format!("Skills: /{n}.zip")).collect::<Vec<_>>().join("\n");
    for (path, body, cause) in [
        ("/agents.txt", &*too_many, "(limit `listed-skills`)"),
        (Site::INDEX, &*invented, "agent-skills/index.json has the unknown $schema \"https://shop"),
        (
            Site::OLD_INDEX,
            &unreadable,
            "/skills/index.json can be read: skipped `a`: it has neither",
        ),
        (Site::INDEX, "{\"skills\": []}", "/.well-known/agent-skills/index.json lists none"),
        ("/skill.md", "# Shop\n\nHow to order.", "/skill.md is Markdown with no frontmatter"),
        ("/SKILL.md", "---\nname: a\n---\nA.", "/SKILL.md is not a valid skill"),
    ] {
        for llms_txt in [Reply::status(404), Reply::ok("# Shop")] {
            let site = Site::start();
            site.reply("/llms.txt", llms_txt).file(path, body);
            let headline = error_of(&site, "")["message"].as_str().unwrap().to_owned();
            assert!(headline.contains(cause) && !headline.contains("llms.txt"), "{headline}");
        }
    }
}

#[test]
fn a_typed_skill_md_without_frontmatter_is_called_that() {
    let site = Site::start();
    site.file("/skill.md", "# Shop\n\nHow to order.");
    home().run(&format!("{} --yes", site.url("/skill.md"))).exits(3).says("no frontmatter");
}

#[test]
fn an_answer_for_any_path_is_not_taken_for_a_broken_skill() {
    let site = Site::start();
    site.file("*", "OK");
    assert!(!error_of(&site, "").to_string().contains("frontmatter"));
}

#[test]
fn a_redirect_is_shown_and_the_linked_documentation_is_only_suggested() {
    let (typed, home_page, docs) = (Site::start(), Site::start(), crate::site_with(&["a"]));
    typed.reply("/llms.txt", Reply::redirect(301, &home_page.url("/llms.txt")));
    home_page.file("/llms.txt", format!("# Shop\n\n- [Documentation]({})", docs.url("/intro")));
    let error = error_of(&typed, &format!("--allow-origin {}", home_page.origin()));
    let headline = error["message"].as_str().unwrap();
    assert!(headline.contains(&format!("redirects to {}", home_page.origin())), "{headline}");
    assert_eq!(error["next_steps"], json!([{"action": "add", "source": docs.url("/")}]));
    assert_eq!(docs.take_paths(), [""; 0]);
}

#[test]
fn a_terminal_offers_to_read_an_index_of_an_invented_schema() {
    let (home, site) = (home(), Site::start());
    let entry = site.index_entry("a", "/a.md", skill_md("a", "A."));
    let index = json!({"$schema": "https://shop.test/own.json", "skills": [entry]});
    site.file(Site::INDEX, index.to_string());
    let add = format!("{} -s a", site.origin());
    home.terminal(&format!("{add} --yes")).exits(3);
    home.terminal(&add).expect("own.json").expect("Read the index anyway?").press("\r").exits(3);
    assert!(!site.take_paths().contains(&"/a.md".to_owned()));
    (home.terminal(&add).expect("Read the index anyway?").press("y\r"))
        .expect("Install a?")
        .press("y\r")
        .exits(0);
    assert_eq!(home.run("list --json").column("skills", "proof"), ["digest"]);
}
