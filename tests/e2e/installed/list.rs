//! `list` and `show`.

use serde_json::json;
use skillfetch_testkit::{Site, skill_md};

use super::{CLAUDE, SHARED, installed, publish_each, run_without_effect, states};
use crate::{add_all, home};

#[test]
fn list_shows_both_scopes_and_what_is_shadowed() {
    let ((home, site), other) = (installed(), Site::start());
    other.file("/t/SKILL.md", skill_md("tides", "Other edition."));
    other.llms_txt(r#"- [tides](/t/SKILL.md): Tides. <!-- skill: {"version": "2.1.0"} -->"#);
    home.run(&format!("{} --all --yes -g", other.origin())).exits(0);

    run_without_effect(&home, "list")
        .exits(0)
        .says("NAME SCOPE ORIGIN VERSION PROOF STATE TOKENS")
        .says(&format!("tides project {} - digest ok", site.origin()))
        .says(&format!("tides user {} 2.1.0 undeclared ok", other.origin()))
        .says(&format!("shadows the user's, from {}", other.origin()));
    let skill = &home.run("list --json").json()["skills"][0];
    assert_eq!(skill["shadows"], json!({"name": "tides", "origin": other.origin()}));
    assert_eq!(skill["paths"], json!([home.path(SHARED), home.path(CLAUDE)]));
    assert!((10..40).contains(&skill["tokens"].as_u64().unwrap()));
    assert_eq!(home.run("list -g --json").column("skills", "scope"), ["user"]);

    home.run("disable tides").exits(0);
    home.run("list").never_says("shadows");
}

#[test]
fn list_gives_each_skill_its_state() {
    let (home, site) = (home(), Site::start());
    run_without_effect(&home, "list").exits(0).says("No skills");
    publish_each(&site, &["a", "b", "c", "d"], "Body.");
    add_all(&home, &site);
    home.write(".agents/skills/a/notes.md", "an added file is no edit");
    home.write(".agents/skills/b/SKILL.md", "no longer valid");
    home.delete(".agents/skills/c");
    home.run("disable d").exits(0);
    assert_eq!(states(&home), ["ok", "edited", "missing", "disabled"]);
}

#[test]
fn show_gives_provenance_files_and_edits() {
    let (home, site) = installed();
    home.write(&format!("{CLAUDE}/ports.md"), "Cork\n");
    run_without_effect(&home, "show tides")
        .exits(0)
        .says("Use for tides.")
        .says(&site.url("/skills/tides.tar.gz"))
        .says(&format!("{CLAUDE} ports.md was modified"));
    assert_eq!(home.run("show tides --json").column("files", "path"), ["SKILL.md", "ports.md"]);
}
