//! What is wrong with a repository is named, under a cap on memory, and nothing changes.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Forge, Output, Reply, Request, skill_md};

use super::served;
use crate::home;
use crate::robustness::run_within;

const MEMORY_MIB: u32 = 96;
const MIB: usize = 1 << 20;

/// Installs `a` in a new home that has `limits`. A failure must write nothing, and give a next step.
#[track_caller]
fn add(source: &str, limits: &str) -> Output {
    let home = home();
    home.configure(&format!("[limits]\n{limits}"));
    let before = home.tree("/");
    let output = run_within(&home, MEMORY_MIB, &format!("add {source} -s a --yes"));
    if output.code != Some(0) {
        assert_eq!(home.tree("/"), before, "{output}");
        assert!(output.stderr.contains("hint: "), "{output}");
    }
    output
}

fn is_fetch(request: &Request) -> bool {
    String::from_utf8_lossy(&request.body).contains("command=fetch")
}

#[test]
#[ignore = "needs git"]
fn what_is_not_there_is_named() {
    let (forge, repository, url) = served();
    forge.repository("empty.git");
    forge.site().file("/page.git/info/refs?service=git-upload-pack", "<!doctype html><html>");
    let short = repository.git("rev-parse --short=10 main");
    for (source, words) in [
        (
            format!("{url}#nope"),
            "has no branch or tag `nope` hint: name one after `#`; it has main",
        ),
        (format!("{url}#{short}"), "all of its 40 digits"),
        (format!("{url}#{}", "a".repeat(40)), "the commit is gone"),
        (format!("{url} --path nope"), "the path `nope` does not exist"),
        (format!("{url} --path README.md"), "is not a folder of skills"),
        (forge.site().url("/nope.git"), "there is no such repository"),
        (forge.site().url("/empty.git"), "is empty"),
        (forge.site().url("/page.git"), "a web page, not a git repository"),
    ] {
        assert_ne!(add(&source, "").says(words).code, Some(0));
    }
    home().run(&format!("{url}@v2 --yes")).exits(1).says("for a tag or a branch, write #v2");
    home().run(&format!("{url} --path skills/a/notes --list")).exits(3).says("offers no skills");
    forge.require_login("ann", "secret");
    add(&url, "").exits(1).says("it needs a login").says("--token-env");
}

#[test]
#[ignore = "needs git"]
fn a_damaged_pack_is_named() {
    type Damage = fn(Reply) -> Reply;
    let (forge, _, url) = served();
    let damages: [(Damage, &str); 3] = [
        (Reply::cut_off, "cut off"),
        (
            |reply| reply.altered(|body| body.truncate(body.len() - 40)),
            "ended before it was complete",
        ),
        (
            |reply| {
                reply.altered(|body| {
                    let at = body.len() - 60;
                    body[at] ^= 1;
                })
            },
            "corrupt",
        ),
    ];
    for (damage, words) in damages {
        forge.tamper(move |request, reply| if is_fetch(request) { damage(reply) } else { reply });
        assert_ne!(add(&url, "").says(words).code, Some(0));
    }
}

#[test]
#[ignore = "needs git"]
fn the_limit_on_a_response_holds_from_both_sides() {
    let (forge, _, url) = served();
    add(&url, "").exits(0);
    let largest = forge.site().take_requests().iter().map(|request| request.sent).max().unwrap();
    add(&url, &format!("download-bytes = {}", largest + 20)).exits(0);
    add(&url, &format!("download-bytes = {}", largest - 20)).exits(1).says("`download-bytes`");
    forge.tamper(|request, reply| {
        let filler = Reply::ok("0005\x02".repeat(100_000)).endless(std::time::Duration::ZERO);
        if is_fetch(request) { filler } else { reply }
    });
    add(&url, "download-bytes = 16000000").exits(1).says("`download-bytes`");
}

#[test]
#[ignore = "needs git"]
fn the_limits_on_content_hold_from_both_sides() {
    let (_forge, repository, url) = served();
    repository.write(&[("skills/a/zeros", vec![0; 8 * MIB])]);
    let size = 8 * MIB + skill_md("a", "First of a.").len() + "More of a.".len();
    for filters in [true, false] {
        repository.git(&format!("config uploadpack.allowFilter {filters}"));
        for (limit, enough, too_little) in [
            ("unpacked-bytes", size, size - 1),
            ("memory-bytes", size + MIB, size - 1),
            ("files", 3, 2),
            ("tree-entries", 9, 4),
        ] {
            add(&url, &format!("{limit} = {enough}")).exits(0);
            add(&url, &format!("{limit} = {too_little}")).exits(1).says(&format!("`{limit}`"));
        }
    }
}

#[test]
#[ignore = "needs git"]
fn a_bomb_is_refused_in_a_skill_and_passed_over_beside_one() {
    let (_forge, repository, url) = served();
    let bomb = repository.git_with_input("hash-object -w --stdin", &vec![0; 300 * MIB]);
    repository.commit("main", &[], &format!("M 100644 {bomb} assets/zeros"));
    repository.commit("armed", &[], &format!("M 100644 {bomb} skills/a/zeros"));
    for filters in [true, false] {
        repository.git(&format!("config uploadpack.allowFilter {filters}"));
        add(&url, "").exits(0);
        add(&format!("{url}#armed"), "").exits(1).says("`unpacked-bytes`");
    }
}

#[test]
#[ignore = "needs git"]
fn a_hostile_tree_writes_nothing() {
    let forge = Forge::start();
    let (repository, url) = (forge.repository("odd.git"), forge.site().url("/odd.git"));
    let blob =
        repository.git_with_input("hash-object -w --stdin", skill_md("a", "Odd.").as_bytes());
    let main = ("100644", "SKILL.md", blob.as_str());
    let inner = repository.raw_tree(&[main]);
    let endless = (0..9).fold(inner.clone(), |below, _| {
        let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
        repository.raw_tree(&names.map(|name| ("40000", name, below.as_str())))
    });
    for (entry, code, words) in [
        (("40000", "..", inner.as_str()), 5, "not a plain relative path"),
        (("100644", "x/../../y", &blob), 5, "inside one name"),
        (main, 5, "twice"),
        (("100644", "skill.MD", &blob), 5, "skill.MD"),
        (("100644", "..\\y", &blob), 5, "y`"),
        (("40000", "x", &endless), 1, "`tree-entries`"),
    ] {
        repository.replace_main(&repository.raw_tree(&[main, entry]));
        add(&url, "tree-entries = 100000").exits(code).says(words);
    }

    // Beside the skill, it need not be read; inside it, git's own folder is left out.
    let skill = repository.raw_tree(&[("40000", ".git", &inner), main]);
    repository
        .replace_main(&repository.raw_tree(&[("40000", "a", &skill), ("40000", "x", &endless)]));
    add(&format!("{url} --path a"), "tree-entries = 100000")
        .exits(0)
        .says("left out, as no part of a skill: .git");
}

#[test]
#[ignore = "needs git"]
fn a_repositorys_text_stays_text() {
    let (_forge, repository, url) = served();
    let text = skill_md("c", "Text.");
    repository.commit("main", &[File("sk\u{1b}[2Jills/c/SKILL.md", text.as_bytes())], "");
    repository.git("branch '\u{202e}flip' main");
    let home = home();
    for command in [
        format!("{url} --list"),
        format!("{url}#x --list"),
        format!("{url}@c --yes"),
        "show c".to_owned(),
    ] {
        home.run(&command).never_says("\u{1b}").never_says("\u{202e}");
    }
    assert!(home.exists(".agents/skills/c/SKILL.md"));
}

#[test]
fn an_address_that_could_run_a_program_is_refused() {
    for source in [
        "'ssh://-oProxyCommand=x/a.git'",
        "git@host:-a.git",
        "'ext::sh -c x.git'",
        "git://127.0.0.1/a.git",
        "git+https://ann:hunter2@127.0.0.1/a.git",
    ] {
        add(source, "").exits(2).never_says("hunter2");
    }
}
