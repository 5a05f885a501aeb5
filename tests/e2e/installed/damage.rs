//! A history whose objects are damaged always leaves a way out.

use skillfetch_testkit::{Home, Site};

use super::{DATA, SHARED, installed, publish_second, states};

/// Empties the objects that hold `text`.
fn damage(home: &Home, text: &str) {
    let mut objects = home.files_holding(text);
    objects.retain(|path| path.contains("/objects/"));
    assert!(!objects.is_empty(), "no object holds {text}");
    for object in objects {
        home.write(&format!("/{object}"), "");
    }
}

/// Each way to damage a disabled skill, and whether it costs the user a file.
fn damaged() -> impl Iterator<Item = (Home, Site, bool)> {
    let tree = r#"{"nodes""#;
    let cases = [(tree, false), (tree, true), ("Brest", false), ("Mine.", true)];
    cases.into_iter().map(|(text, has_notes)| {
        let (home, site) = installed();
        if has_notes {
            home.write(&format!("{SHARED}/notes.md"), "Mine.");
        }
        home.run("disable tides").exits(0);
        damage(&home, text);
        (home, site, has_notes)
    })
}

#[test]
fn sync_and_a_forced_add_bring_a_damaged_skill_back() {
    for command in ["sync --yes", "ORIGIN --force --yes"] {
        for (home, site, is_loss) in damaged() {
            let output = home.run(&command.replace("ORIGIN", &site.origin())).exits(0);
            assert_eq!(output.stderr.contains("some of your changes"), is_loss, "{output}");
            home.run("enable tides").exits(0);
            home.run("verify").exits(0);
        }
    }
}

#[test]
fn a_damaged_skill_can_be_removed_and_cleaned_away() {
    for (home, ..) in damaged() {
        home.run("remove tides --yes").exits(0);
        assert!(states(&home).is_empty());
        home.run("history --clean --force --yes").exits(0).never_says("warning");
        assert!(home.files(&format!("{DATA}/objects")).is_empty());
    }
}

#[test]
fn enable_names_the_way_out_unless_nothing_is_lost() {
    for (index, (home, ..)) in damaged().enumerate() {
        let output = home.run("enable tides");
        if index == 0 {
            output.exits(0);
        } else {
            output.exits(1).says("damaged").says("`skillfetch sync`");
        }
    }
}

#[test]
fn a_lost_old_version_does_not_point_to_sync() {
    let (home, site) = installed();
    publish_second(&site);
    home.run("update --yes").exits(0);
    damage(&home, "Brest");
    home.run("pin tides 1").exits(1).says("damaged").says("history tides").never_says("sync");
}

#[test]
fn another_projects_damaged_history_does_not_stop_a_clean() {
    let (home, site) = installed();
    publish_second(&site);
    home.run("update --yes").exits(0);
    home.write(&format!("{DATA}/history/other.json"), "{");
    home.run("history --clean --yes").exits(0).says("other.json");
    assert_eq!(super::version_kinds(&home).len(), 1);
}
