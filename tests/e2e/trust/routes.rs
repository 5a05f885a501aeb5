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
fn enable_brings_back_no_other_files_than_the_locked_ones() {
    let (home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    home.run(&format!("{} --yes --disabled", site.origin())).exits(0);
    let signed = home.read(LOCK);
    serve(&site, "", &["a"], "Unsigned.", None);
    home.run("update --yes --accept-unsigned a").exits(0);
    home.write(LOCK, signed);
    home.configure("require = 'signature'");

    home.run("enable a").exits(1).says("skillfetch sync");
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

#[test]
fn so_does_one_that_covers_only_the_skills_own_url() {
    let (home, site) = (home(), Site::start());
    site.index("", &[site.index_entry("a", "/docs/a/SKILL.md", skill_md("a", "Unsigned."))]);
    serve(&site, "/docs", &["pinner"], "Signed.", Some(&Signer::new(1)));
    let mut terminal = home.terminal(&format!("{} -s a", site.origin()));
    terminal.expect("Install a?");
    home.run(&format!("{} --yes -g", site.url("/docs"))).exits(0);
    terminal.press("y\r").exits(1).expect("the pinned key of");
    assert!(!home.exists(MAIN));
}

#[test]
fn an_add_approves_no_key_that_only_the_lock_has() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "One.", Some(&Signer::new(3)));
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    serve(&site, "", &["a"], "One.", None);
    mine.run(&format!("{} --yes", site.origin())).exits(5);
    mine.run(&format!("{} --yes --accept-unsigned a", site.origin()))
        .exits(0)
        .says("the proof falls");
    assert!(!mine.read(LOCK).contains("signing-key"));
}

#[test]
fn a_signature_is_checked_against_the_bytes_wherever_they_are() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    let (text, signer) = (skill_md("a", "One."), Signer::new(1));
    serve(&site, "", &["a"], "One.", Some(&signer));
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK).replace(&signer.sign(&text), &signer.sign("Other.")));
    mine.write(".agents/skills/a/other.md", &text);
    mine.run("sync --yes --force").exits(5).says("no signature that verifies");

    // As git checks it out on Windows.
    mine.write(LOCK, theirs.read(LOCK));
    mine.delete(".agents");
    mine.write(MAIN, text.replace('\n', "\r\n"));
    mine.configure("require = 'signature'");
    mine.run("show a").says("signature verifies");
    for command in ["disable a", "enable a"] {
        mine.run(command).exits(0);
    }
}

#[test]
fn the_review_that_pins_a_key_names_the_committed_skills_that_it_shuts_out() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "Unsigned.", None);
    add_all(&theirs, &site);
    clone(&theirs, &mine);
    serve(&site, "", &["b"], "Signed.", Some(&Signer::new(1)));
    let add = format!("{} --yes --refresh", site.origin());
    mine.run(&add).exits(0).says("has not signed `a`");
    theirs.run(&add).exits(0).never_says("has not signed");
    theirs.run("sync").exits(0);
}

#[test]
fn the_catalog_hides_a_locked_skill_that_the_rules_refuse() {
    let (theirs, site) = (home(), Site::start());
    let homes = careful_homes(&site);
    serve(&site, "", &["a"], "Unsigned.", None);
    theirs.run(&format!("{} --yes --dir vendor", site.origin())).exits(0);
    theirs.run("load a").exits(0).says("Unsigned.");
    for (mine, _) in homes {
        clone(&theirs, &mine);
        #[cfg(unix)]
        {
            fs_err::create_dir_all(mine.path(".agents/skills")).unwrap();
            std::os::unix::fs::symlink("../../vendor/a", mine.path(".agents/skills/a")).unwrap();
        }
        mine.run("load a").exits(1).says("the trust rules refuse it").never_says("Unsigned.");
        assert_eq!(mine.run("catalog --json").column("hidden", "reason"), ["refused"]);
    }
}

#[test]
fn what_enable_accepts_is_remembered_or_it_points_to_sync() {
    let (theirs, mine, site, next) = (home(), home(), Site::start(), Signer::new(2));
    serve(&site, "", &["a"], "One.", Some(&Signer::new(1)));
    mine.run(&format!("{} --yes --disabled", site.origin())).exits(0);
    let pull = |body: &str, signer: Option<&Signer>| {
        serve(&site, "", &["a"], body, signer);
        theirs
            .run(&format!("{} --yes --refresh --disabled --accept-unsigned a", site.origin()))
            .exits(0);
        mine.write(LOCK, theirs.read(LOCK));
    };
    pull("One.", Some(&next));
    for command in [&format!("enable a --accept-key {}", next.key()), "sync", "disable a"] {
        mine.run(command).exits(0);
    }
    pull("Two.", None);
    mine.run("enable a --accept-unsigned a").exits(1).says("skillfetch sync");
}

#[test]
fn a_skill_that_the_user_enabled_stays_so_when_it_moves_to_its_listing() {
    let (home, site) = (home(), site_with(&["a"]));
    home.configure("disable-unsigned = true");
    home.run(&format!("{} --yes", site.url("/skills/a/SKILL.md"))).exits(0);
    home.run("enable a").exits(0);
    add_all(&home, &site);
    assert!(home.exists(MAIN));
    home.run("sync").exits(0);
}
