//! The review as data, and a yes that is bound to it.

use serde_json::{Value, json};
use skillfetch_testkit::{Home, Signer, Site, skill_md};

use crate::trust::serve;
use crate::{add_all, home, site_with};

const MAIN: &str = ".agents/skills/a/SKILL.md";

#[track_caller]
fn digest(home: &Home, command: &str) -> String {
    let json = home.run(&format!("{command} --dry-run --json")).exits(0).json();
    json["review_digest"].as_str().unwrap().to_owned()
}

#[test]
fn expect_installs_what_a_dry_run_showed_without_a_terminal() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    let reviewed = digest(&crate::home(), &format!("{} -s a b", site.origin()));
    let add = format!("{} -s b a", site.origin());
    home.run(&format!("{add} --dry-run")).exits(0).says(&format!("--expect {reviewed}"));
    home.run(&format!("{add} --dry-run --expect {reviewed}")).exits(0);
    assert_eq!(home.files(""), [""; 0]);

    let json = home.run(&format!("{add} --expect {reviewed} --json")).exits(0).json();
    assert_eq!((&json["applied"], &json["review_digest"]), (&json!(true), &json!(reviewed)));
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "b/SKILL.md"]);
    home.run(&format!("{add} --expect {reviewed}")).exits(5);
    home.run(&format!("{add} --expect nonsense")).exits(2);
}

#[test]
fn expect_refuses_any_other_plan_and_writes_nothing() {
    type Difference = fn(&Site) -> &'static str;
    let differences: [Difference; 9] = [
        |_| "-g",
        |_| "--as other",
        |_| "--disabled",
        |_| "--linked-files",
        |_| "-a claude-code",
        |_| "-s b",
        |site| {
            serve(site, "", &["a"], "Other.", None);
            ""
        },
        |site| {
            serve(site, "", &["a"], "One.", Some(&Signer::new(1)));
            ""
        },
        |site| {
            serve(site, "", &["b"], "One.", None);
            ""
        },
    ];
    for difference in differences {
        let (home, site) = (home(), Site::start());
        serve(&site, "", &["a", "b"], "One.", None);
        let add = format!("{} --refresh -s a", site.origin());
        let reviewed = digest(&home, &add);
        let flags = difference(&site);
        let json =
            home.run(&format!("{add} {flags} --yes --expect {reviewed} --json")).exits(5).json();
        assert_eq!(json["error"]["code"], "review-changed", "{flags}");
        assert_eq!(home.files_holding("description: Use for"), [""; 0]);
    }
}

#[test]
fn a_yes_to_an_update_is_none_to_later_edits_of_the_users() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    site.publish(&[("a", skill_md("a", "Second."))]);
    home.write(MAIN, skill_md("a", "Mine."));
    let reviewed = digest(&home, "update --force");
    home.write(MAIN, skill_md("a", "Mine, and more."));
    home.run(&format!("update --force --expect {reviewed}")).exits(5);

    home.run(&format!("update --force --expect {}", digest(&home, "update --force"))).exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Second."));
}

#[test]
fn the_json_has_the_diff_new_origins_and_new_findings() {
    let (home, site, mirror) = (home(), site_with(&["a"]), Site::start());
    add_all(&home, &site);
    mirror.file("/a.md", skill_md("a", "!`id`"));
    site.llms_txt(&format!("- [a]({}): A.", mirror.url("/a.md")));
    let update = format!("update --dry-run --json --allow-origin {}", mirror.origin());
    let skill = home.run(&update).exits(0).json()["skills"][0].take();
    assert_eq!(skill["new_origins"], json!([mirror.origin()]));
    assert_eq!(
        (&skill["findings"][0]["kind"], &skill["findings"][0]["new"]),
        (&json!("inline-command"), &json!(true))
    );
    let diff = "@@ -3,4 +3,4 @@\n description: Use for a.\n ---\n \n-Secret of a.\n+!`id`";
    assert_eq!(
        skill["changes"],
        json!([{"path": "SKILL.md", "kind": "changed", "binary": false, "diff": diff}])
    );
}

#[test]
fn errors_carry_their_next_steps_as_data() {
    let (home, site, other) = (home(), Site::start(), site_with(&["a"]));
    let steps = |command: &str| -> Value {
        let mut json = home.run(&format!("{command} --json")).json();
        let error = if json["error"].is_null() {
            json["failures"][0]["error"].take()
        } else {
            json["error"].take()
        };
        assert!(error["hint"].is_string(), "{error}");
        error["next_steps"].clone()
    };
    serve(&site, "", &["a"], "One.", Some(&Signer::new(1)));
    home.run(&format!("{} --yes -g", site.origin())).exits(0);
    assert_eq!(steps("remove -g a"), json!([{"action": "confirm"}, {"action": "dry-run"}]));
    assert_eq!(
        steps(&format!("{} --yes -g", other.origin())),
        json!([{"action": "rename"}, {"action": "remove", "name": "a", "global": true}])
    );
    serve(&site, "", &["a"], "Two.", Some(&Signer::new(2)));
    assert_eq!(
        steps("update -g --yes"),
        json!([{"action": "accept-key", "key": Signer::new(2).key()}])
    );
    serve(&site, "", &["a"], "Two.", None);
    assert_eq!(steps("update -g --yes"), json!([{"action": "accept-unsigned", "name": "a"}]));
    other.llms_txt(&format!("- [a]({}): A.", site.url("/skills/a/SKILL.md")));
    assert_eq!(
        steps(&format!("{} --yes --refresh", other.origin())),
        json!([{"action": "allow-origin", "origin": site.origin()}])
    );
    assert_eq!(steps("verify"), json!([]));
}

#[test]
fn a_local_files_warning_names_its_case() {
    let (home, site) = (home(), site_with(&["a"]));
    let cases = |command: &str| -> Vec<Value> {
        let json = home.run(&format!("{command} --json")).exits(0).json();
        let holders = json["skills"].as_array().unwrap().iter().chain([&json]);
        let remarks = holders.flat_map(|holder| holder["diagnostics"].as_array().unwrap());
        remarks.filter(|one| one["code"] == "local-files").map(|one| one["case"].clone()).collect()
    };
    home.run(&format!("{} --yes -g", site.origin())).exits(0);
    assert_eq!(cases(&format!("{} --yes", site.origin())), ["name-collision"]);
    home.run("pin a").exits(0);
    assert_eq!(cases("update"), ["pinned"]);
    home.write("skillfetch.lock", "");
    assert_eq!(cases("sync"), ["leftover-folder"]);
    home.configure("disable-unsigned = true");
    assert_eq!(cases(&format!("{} --yes --as b", site.origin())), ["disabled-unsigned"]);
}
