//! `list` and `show`.

use serde_json::json;
use skillfetch_testkit::{Site, skill_md};

use super::{CLAUDE, SHARED, installed, publish_each, run_without_effect, states};
use crate::{add_all, home, site_with};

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
fn list_states_precedence_only_as_it_holds_for_the_agent() {
    let (for_claude, in_catalog) = ("claude-code loads the user's a", "shadows the user's");
    for (project, user, is_overridden, shadows) in [
        ("claude-code", "claude-code", true, false),
        ("claude-code codex", "claude-code", true, true),
        ("claude-code", "codex", false, true),
        ("codex", "claude-code codex", false, true),
    ] {
        let (home, site) = (home(), site_with(&["a"]));
        home.run(&format!("{} --yes -a {project}", site.origin())).exits(0);
        home.run(&format!("{} --yes -g -a {user}", site.origin())).exits(0);
        let text =
            home.run("list").exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(
            [text.contains(for_claude), text.contains(in_catalog)],
            [is_overridden, shadows]
        );
        assert_eq!(text.contains("in `catalog` and `mcp`"), shadows);
        let skill = &home.run("list --json").json()["skills"][0];
        assert_eq!(
            skill["shadowed_for"],
            json!(Vec::from_iter(is_overridden.then_some("claude-code")))
        );
        assert_eq!(skill["shadows"].is_object(), shadows);

        home.run("disable -g a").exits(0);
        home.run("list").never_says("note");
    }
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

#[test]
fn list_fits_80_columns_and_cuts_no_name() {
    let (home, site, other) = (home(), Site::start(), site_with(&["ebb"]));
    let longest = "x".repeat(64);
    publish_each(&site, &["supabase-postgres-best-practices", "neap", &longest], "Body.");
    add_all(&home, &site);
    home.run(&format!("{} --yes -g", other.origin())).exits(0);
    home.run("pin neap").exits(0);
    home.run("disable neap").exits(0);

    let output = (home.run("list").exits(0))
        .says(&format!("{} project neap - digest disabled, pinned", site.origin()))
        .says(&format!("{longest} - digest ok"))
        .says(&format!("{} user ebb - digest ok", other.origin()))
        // An agent that reads the folders tells us nothing.
        .never_says("LOADS");
    assert!(output.stdout.lines().all(|line| line.len() <= 80), "{output}");
    home.terminal("list").expect("supabase-postgres-best-practices  ").exits(0);
}
