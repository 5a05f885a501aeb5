//! No command places a skill that another one refuses.

use skillfetch_testkit::{Home, Signer, Site, skill_md};

use super::{LOCK, MAIN, clone, pin_key, replace_in_lock, serve};
use crate::{add_all, home, site_with};

/// Homes that each refuse an unsigned skill of `site` for another reason, with the words for it.
fn careful_homes(site: &Site) -> [(Home, &'static str); 4] {
    let configured = |rule: &str| {
        let home = home();
        home.configure(rule);
        home
    };
    let pinned = home();
    pin_key(&pinned, site);
    [
        (pinned, "has signed its skills before"),
        (configured("require = 'signature'"), "a signature is required"),
        (configured("disable-unsigned = true"), "disable-unsigned"),
        (configured(&format!("deny-origins = ['{}']", site.origin())), "deny-origins"),
    ]
}

#[test]
fn accepting_one_skill_unsigned_accepts_no_other_that_the_lock_lists_as_it() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    pin_key(&mine, &site);
    serve(&site, "", &["a", "b"], "Unsigned.", None);
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    replace_in_lock(&mine, "listed-as = \"b\"", "listed-as = \"a\"");
    mine.run("sync --yes --accept-unsigned a").exits(5).says("--accept-unsigned b");
    assert_eq!(mine.files(".agents/skills"), ["a/SKILL.md"]);

    // An update finds `b` under the name that the lock gives it.
    replace_in_lock(&mine, "/skills/b/", "/gone/");
    serve(&site, "", &["a"], "Still unsigned.", None);
    mine.run("update --yes --accept-unsigned a").exits(5).says("--accept-unsigned b");
    assert_eq!(mine.files(".agents/skills"), ["a/SKILL.md"]);
}

#[test]
fn an_add_accepts_a_listed_name_for_one_skill_only() {
    let (home, site) = (home(), Site::start());
    pin_key(&home, &site);
    let entry = |listed: &str, own: &str| {
        site.index_entry(listed, &format!("/{own}.md"), skill_md(own, "Unsigned."))
    };
    site.index("", &[entry("first", "a"), entry("a", "b")]);
    let add = format!("{} --all --yes --refresh --accept-unsigned", site.origin());
    for name in ["a", "First"] {
        home.run(&format!("{add} {name}")).exits(5).says("--accept-unsigned b");
        assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
        home.delete(".agents");
        home.delete(LOCK);
    }
}

#[test]
fn commands_that_ask_nothing_do_not_copy_a_refused_skill_to_agents() {
    let sequences: [&[&str]; 3] =
        [&["disable a", "enable a"], &["disable a", "pin a 1", "enable a"], &["pin a", "enable a"]];
    for commands in sequences {
        let (theirs, site) = (home(), Site::start());
        let homes = careful_homes(&site);
        serve(&site, "", &["a"], "Unsigned.", None);
        theirs.run(&format!("{} --yes --dir vendor", site.origin())).exits(0);
        replace_in_lock(&theirs, "[\"vendor\"]", "[\".agents/skills\", \"vendor\"]");
        for (mine, cause) in homes {
            clone(&theirs, &mine);
            mine.run("sync --yes").exits(5).says(cause);
            let last = commands.iter().map(|command| mine.run(command)).reduce(|_, last| last);
            last.unwrap().exits(5).says(cause);
            mine.run("remove a --yes").exits(0);
            mine.run("pin a 1");
            assert!(!mine.exists(MAIN), "{commands:?} {cause}");
        }
    }
}

#[test]
fn the_flag_that_a_refused_enable_names_works_and_is_remembered() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    pin_key(&mine, &site);
    mine.configure("disable-unsigned = true");
    serve(&site, "", &["a"], "Unsigned.", None);
    add_all(&theirs, &site);
    clone(&theirs, &mine);
    mine.run("disable a").exits(0);
    mine.run("enable a").exits(5).says("--accept-unsigned a");
    for command in ["enable a --accept-unsigned a", "sync", "disable a", "enable a"] {
        mine.run(command).exits(0);
    }
    assert!(mine.exists(MAIN));
}

#[test]
fn pinning_an_unsigned_version_disables_it_and_says_so() {
    let (home, site) = (home(), Site::start());
    home.configure("disable-unsigned = true");
    serve(&site, "", &["a"], "One.", None);
    add_all(&home, &site);
    serve(&site, "", &["a"], "Two.", Some(&Signer::new(1)));
    home.run("update --yes").exits(0);
    home.run("enable a").exits(0);

    home.run("pin a 1").exits(0).says("disable-unsigned").says("the proof falls");
    assert!(!home.exists(MAIN));
    for command in ["sync", "enable a", "sync"] {
        home.run(command).exits(0);
    }
    assert_eq!(home.read(MAIN), skill_md("a", "One."));
}

#[test]
fn a_lock_that_enables_a_disabled_skill_gets_no_help_from_pin_or_remove() {
    for command in ["pin a", "remove a -a claude-code --yes"] {
        let (home, site) = (home(), site_with(&["a"]));
        home.configure("disable-unsigned = true");
        home.run(&format!("{} --yes -a universal claude-code", site.origin())).exits(0);
        replace_in_lock(&home, "enabled = false", "enabled = true");
        home.run(command).exits(0);
        assert!(!home.exists(MAIN), "{command}");
        home.run("sync --yes").exits(5);
        home.run("enable a").exits(0);
        assert!(home.exists(MAIN));
    }
}

#[test]
fn enable_judges_the_files_that_come_back_though_the_lock_has_moved_on() {
    let (home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    home.run(&format!("{} --yes --disabled", site.origin())).exits(0);
    let signed = home.read(LOCK);
    serve(&site, "", &["a"], "Unsigned.", None);
    home.run("update --yes --accept-unsigned a").exits(0);
    home.write(LOCK, signed);
    home.configure("require = 'signature'");

    home.run("enable a").exits(5).says("a signature is required");
    home.run("sync --yes").exits(0);
    home.run("enable a").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Signed."));
}

#[test]
fn sync_holds_committed_skills_to_the_origin_lists() {
    let (theirs, site) = (home(), site_with(&["a"]));
    add_all(&theirs, &site);
    site.take_requests();
    let deny = format!("deny-origins = ['{}']", site.origin());
    for (rule, key) in
        [(deny.as_str(), "deny-origins"), ("only-origins = ['a.example']", "only-origins")]
    {
        for file in ["~/.config/skillfetch/config.toml", "skillfetch.toml"] {
            let mine = home();
            clone(&theirs, &mine);
            mine.write(file, rule);
            mine.run("sync").exits(5).says(key);
            let json = mine.run("sync --yes --json").exits(5).json();
            assert_eq!(json["failures"][0]["error"]["code"], "origin-denied");
        }
    }
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn an_add_remembers_what_it_accepts_though_the_folders_are_there() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    pin_key(&mine, &site);
    serve(&site, "", &["a"], "Unsigned.", None);
    add_all(&theirs, &site);
    clone(&theirs, &mine);
    mine.run(&format!("{} --yes --refresh --accept-unsigned a", site.origin())).exits(0);
    mine.run("sync").exits(0);
}

#[test]
fn a_key_that_is_pinned_during_a_review_stops_its_commit() {
    let (home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Unsigned.", None);
    let mut terminal = home.terminal(&format!("{} -s a", site.origin()));
    terminal.expect("Install a?");
    pin_key(&home, &site);
    terminal.press("y\r").exits(1).expect("the pinned key of");
    assert!(!home.exists(MAIN));
}
