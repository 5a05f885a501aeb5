//! Where version control, pins and sites meet in unusual ways.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Site, skill_md, tar_gz, zip};

use crate::{add_all, home, site_with};

const MAIN: &str = ".agents/skills/a/SKILL.md";
const NOTES: &str = ".agents/skills/a/notes.md";

#[test]
fn a_checkout_over_a_disabled_skill_loses_no_parked_file() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    let committed = [MAIN, "skillfetch.lock"].map(|path| (path, home.read(path)));
    home.write(NOTES, "Mine.");
    home.run("disable a").exits(0);
    site.publish(&[("a", skill_md("a", "Second."))]);
    home.run("update --yes").exits(0);
    home.run("history --clean --force --yes").exits(0);
    for (path, content) in committed {
        home.write(path, content);
    }
    let number =
        home.run("sync --yes --json").exits(0).json()["skills"][0]["destinations"][0]["saved_as"]
            .clone();
    home.run("history --clean --yes").exits(0);
    home.run(&format!("pin a {number}")).exits(0);
    assert_eq!(home.read(NOTES), "Mine.");
}

#[test]
fn a_folder_that_comes_back_while_disabled_is_taken_out_again() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    let committed = home.read(MAIN);
    home.write(NOTES, "Mine.");
    home.run("disable a").exits(0);
    home.write(MAIN, committed);
    assert_eq!(home.run("list --json").column("skills", "state"), ["unsynced"]);
    home.run("sync --yes").exits(0);
    assert!(!home.exists(MAIN));
    home.run(&format!("{} --yes", site.origin())).exits(0).says("skillfetch enable a");
    home.run("enable a").exits(0);
    assert_eq!(home.read(NOTES), "Mine.");
}

#[test]
fn sources_that_share_a_listing_read_it_once() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    home.run(&format!("{} -s a --yes", site.origin())).exits(0);
    home.run(&format!("{} -s b --yes", site.url("/llms.txt"))).exits(0);
    site.take_requests();
    home.run("outdated").exits(0);
    assert_eq!(site.take_paths(), [Site::INDEX, Site::OLD_INDEX, "/llms.txt"]);
}

#[test]
fn withdrawing_the_last_skill_exits_1_like_any_other() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    site.llms_txt("");
    assert_eq!(home.run("outdated --json").exits(1).column("skills", "status"), ["withdrawn"]);
    home.run("update --yes").exits(1);
}

#[test]
fn a_pin_says_what_it_holds_and_a_named_update_that_it_stops_fails() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    home.write(MAIN, skill_md("a", "Edited."));
    home.run("pin a").exits(0).says("not those on disk");
    home.run("update --yes").exits(0);
    home.run("update a --yes").exits(1).says("`unpin`");
}

#[test]
fn the_same_files_packed_anew_do_not_outdate_an_edit() {
    let (home, site) = (home(), Site::start());
    let text = skill_md("a", "A.");
    let members = [File("SKILL.md", text.as_bytes())];
    site.publish(&[("a", tar_gz(&members))]);
    add_all(&home, &site);
    home.write(MAIN, skill_md("a", "Edited."));
    home.run("remove a --yes").exits(0);
    home.run("pin a 2").exits(0);
    home.run("unpin a").exits(0);
    site.publish(&[("a", zip(&members))]);
    home.run("outdated").exits(0);
}

#[cfg(unix)]
#[test]
fn a_protected_folder_in_a_skill_blocks_no_command() {
    let (home, site) = super::installed();
    home.write(&format!("{}/kept/notes.md", super::SHARED), "Mine.");
    super::set_mode(&home, &format!("{}/kept", super::SHARED), 0o555);
    let user = super::Unprivileged::new(&home);
    let run = |arguments: &str| user.run(&home, arguments);
    super::publish_second(&site);
    run("update --yes").exits(0).never_says("warning");
    assert_eq!(home.read(&format!("{}/kept/notes.md", super::SHARED)), "Mine.");
    if user.is_root {
        home.write(&format!("{}/built/by-root", super::SHARED), "");
        run("remove tides --yes").exits(0).says("delete it yourself");
    }
    run("list").exits(0).never_says("interrupted");
}
