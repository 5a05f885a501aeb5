//! Once version control has moved the lock, a merge and a diff start from the right version, or say
//! that they cannot tell.

use skillfetch_testkit::{Home, Site, skill_md};

use super::{
    CLAUDE, LOCK, SHARED, clone_of, copy, published, pull, replace_in, run_without_effect, track,
};
use crate::add_all;

const MERGE: &str = "update --merge --yes";
const MAIN: &str = ".claude/skills/tides/SKILL.md";

/// Each word is a paragraph.
fn text(words: &str) -> String {
    skill_md("tides", &words.replace(' ', "\n\n"))
}

/// Earlier versions stay where they are.
fn publish(site: &Site, words: &str) {
    let path = format!("/{}/SKILL.md", words.replace(' ', "-"));
    site.index("", &[site.index_entry("tides", &path, text(words))]);
}

/// Alice has updated `one two three` to `one TWO three`. Bob has edited the first, and has pulled her lock.
fn team() -> (Home, Home, Site) {
    let (alice, site) = published();
    site.llms_txt("");
    publish(&site, "one two three");
    add_all(&alice, &site);
    let bob = clone_of(&alice);
    bob.run("sync --yes").exits(0);
    replace_in(&bob, MAIN, "one", "mine");
    publish(&site, "one TWO three");
    alice.run("update --yes").exits(0);
    pull(&bob, &alice);
    (alice, bob, site)
}

#[test]
fn a_folder_that_git_does_not_track_starts_from_what_was_placed() {
    let (_, bob, site) = team();
    track(&bob, &[".claude/skills/tides-2/SKILL.md"]);
    bob.run("diff tides").exits(0).says("-one +mine").never_says("TWO");
    run_without_effect(&bob, MERGE).exits(0).says("run `skillfetch sync --merge`");
    run_without_effect(&bob, "sync --yes").exits(1).says("--merge carries your edits");
    bob.run("sync --merge --yes").exits(0).says("-one +mine");
    assert_eq!(bob.read(MAIN), text("mine TWO three"));
    run_without_effect(&bob, "sync --merge --yes").exits(0).says("Unchanged");

    // The lock goes back, and the publisher takes a line back.
    let lock = bob.read(LOCK);
    publish(&site, "one TWO THREE");
    bob.run(MERGE).exits(0);
    bob.write(LOCK, lock);
    publish(&site, "one two three");
    bob.run("disable tides").exits(0);
    bob.run(MERGE).exits(0);
    bob.run("enable tides").exits(0);
    assert_eq!(bob.read(MAIN), text("mine two three"));
}

#[test]
fn a_committed_folder_is_merged_only_if_both_bases_agree() {
    let (alice, bob, site) = team();
    track(&bob, &[MAIN]);
    copy(&alice, &bob, SHARED);
    publish(&site, "one TWO THREE");
    bob.run("diff tides").exits(0).says("cannot be told").says("-TWO +two");
    run_without_effect(&bob, MERGE).exits(1).says("cannot be told");
    for command in ["disable tides", "enable tides"] {
        bob.run(command).exits(0);
        run_without_effect(&bob, MERGE).exits(1).says("cannot be told");
    }
    (bob.run("update --merge --keep-mine --dry-run").exits(0))
        .says("all that differs from the lock is yours")
        .says("-TWO +two");

    // As after a pull that moved the folder too. The publisher may then change that line again.
    replace_in(&bob, MAIN, "two", "TWO");
    publish(&site, "one second THREE");
    bob.run(MERGE).exits(0);
    assert_eq!(bob.read(MAIN), text("mine second THREE"));
}

#[cfg(unix)]
#[test]
fn a_teammates_edit_in_the_lock_is_reviewed_with_the_merge() {
    let (mut alice, _, site) = team();
    super::set_editor(&mut alice, r#"sed 's/^one/hers/' "$1" > "$1.new" && mv "$1.new" "$1""#);
    alice.run("edit tides").exits(0);
    publish(&site, "one TWO THREE");
    let (clone, merge) = (clone_of(&alice), "update tides --merge --yes");
    run_without_effect(&clone, merge).exits(1).says("have not reviewed").says("sync");
    copy(&alice, &clone, SHARED);
    copy(&alice, &clone, CLAUDE);
    clone.run(merge).exits(0).says("-one +hers");
    assert_eq!(clone.read(MAIN), text("hers TWO THREE"));
    clone.run("verify").exits(0);
}
