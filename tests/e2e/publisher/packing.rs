//! What goes into an archive.

use std::io::{Read as _, Write as _};
use std::time::{Duration, SystemTime};

use skillfetch_testkit::Home;

use super::{ARCHIVE, bytes, problems, refused, two_skills};

const FOLDER: &str = "site/skills/reports";

/// Each member as `mode path`.
fn members(home: &Home) -> Vec<String> {
    let bytes = bytes(home, ARCHIVE);
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(&bytes[..]));
    let members = archive.entries().unwrap().map(Result::unwrap);
    members
        .map(|member| {
            format!("{:o} {}", member.header().mode().unwrap(), member.path().unwrap().display())
        })
        .collect()
}

#[test]
fn an_archive_does_not_depend_on_times_or_the_order_of_writing() {
    let (first, second) = (two_skills(), two_skills());
    let long = format!("{}/é.txt", "long".repeat(40));
    for (home, names) in [(&first, ["a", "B", &long]), (&second, [&long, "B", "a"])] {
        for name in names {
            home.write(&format!("{FOLDER}/{name}"), name);
        }
    }
    let file =
        std::fs::File::options().write(true).open(second.path(&format!("{FOLDER}/a"))).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
    first.run("publish site").exits(0);
    second.run("publish site").exits(0);
    assert!(first.tree("site") == second.tree("site"));
    assert_eq!(
        members(&first),
        ["644 B", "644 SKILL.md", "644 a", &format!("644 {long}"), "644 references/columns.md"]
    );
    assert_eq!(bytes(&first, ARCHIVE)[4..8], [0; 4], "gzip's header has a time");
}

#[test]
fn an_archive_from_another_compressor_is_kept() {
    let home = two_skills();
    home.run("publish site").exits(0);
    let mut tar = Vec::new();
    flate2::read::GzDecoder::new(&bytes(&home, ARCHIVE)[..]).read_to_end(&mut tar).unwrap();
    let builder = flate2::GzBuilder::new().comment("skillfetch-publish/1 reports");
    let mut encoder = builder.write(Vec::new(), flate2::Compression::none());
    encoder.write_all(&tar).unwrap();
    let other = encoder.finish().unwrap();
    home.write(ARCHIVE, &other);
    home.run("publish site").exits(0);
    assert!(bytes(&home, ARCHIVE) == other);
    home.run("check site --deny warnings").exits(0);
}

#[test]
fn hidden_files_are_named_and_never_packed() {
    let home = two_skills();
    for path in [
        "reports/.env",
        "reports/.git/config",
        "reports/references/.notes",
        "reports/__pycache__/a.pyc",
        "orders/.DS_Store",
        "orders/Desktop.ini",
        "orders/SKILL.md\u{f03a}Zone.Identifier",
        "reports/references/Thumbs.db",
    ] {
        home.write(&format!("site/skills/{path}"), "hidden");
    }
    assert_eq!(problems(&home.run("publish site --json").exits(0)), ["note dropped-file"; 8]);
    assert_eq!(members(&home), ["644 SKILL.md", "644 references/columns.md"]);
    assert!(!home.exists("site/skills/orders.tar.gz"));
}

#[cfg(unix)]
#[test]
fn a_link_is_packed_only_if_it_stays_among_the_visible_files() {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    let home = two_skills();
    home.write("secrets/token", "secret");
    home.write("elsewhere/SKILL.md", skillfetch_testkit::skill_md("far", "Body."));
    home.write(&format!("{FOLDER}/.env"), "secret");
    home.write(&format!("{FOLDER}/run.sh"), "#!/bin/sh\n");
    fs_err::set_permissions(
        home.path(&format!("{FOLDER}/run.sh")),
        std::fs::Permissions::from_mode(0o4700),
    )
    .unwrap();
    for (link, target) in [
        ("copy.md", "references/columns.md"),
        ("env", ".env"),
        ("token", "../../../secrets/token"),
        ("all", "../../../secrets"),
        ("sibling", "../orders/SKILL.md"),
        ("gone", "nowhere"),
        ("loop", "."),
        ("../far", "../../elsewhere"),
    ] {
        symlink(target, home.path(&format!("{FOLDER}/{link}"))).unwrap();
    }
    let output = home.run("publish site --json").exits(0);
    assert_eq!(
        problems(&output).iter().filter(|problem| *problem == "warning dropped-file").count(),
        6
    );
    assert_eq!(output.column("skills", "name"), ["orders", "reports"]);
    assert_eq!(
        members(&home),
        ["644 SKILL.md", "644 copy.md", "644 references/columns.md", "755 run.sh"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_clients_would_refuse_are_errors() {
    for (name, text) in [
        ("a:b.svg", "cannot exist on Windows"),
        ("References/a.md", "collide"),
        ("a\u{1b}[2J", r"a\u{1b}[2J"),
    ] {
        let home = two_skills();
        home.write(&format!("{FOLDER}/{name}"), "");
        refused(&home, "", 1, text);
        home.run(&format!("check {FOLDER}")).exits(1).says("unsafe-archive").never_says("\u{1b}");
    }
}

#[test]
fn the_configured_limits_hold() {
    let home = two_skills();
    home.configure("[limits]\nfiles = 1\n");
    refused(&home, "", 1, "limit `files`");
}
