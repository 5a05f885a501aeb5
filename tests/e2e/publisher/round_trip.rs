//! From `init` to an installed skill.

use std::path::Path;

use skillfetch_testkit::{Home, Site};

use super::{deploy, edit};
use crate::home;

const NAMES: [&str; 2] = ["orders", "reports"];

fn authored() -> Home {
    let author = home();
    author
        .run("init orders --dir site/skills -d 'Use when: ordering' --requires-program jq")
        .exits(0);
    author.run("init reports --dir site/skills -d Reports.").exits(0);
    author.write("site/skills/reports/references/columns.md", "Columns.\n");
    author.write("site/skills/reports/assets/logo.bin", [0, 159, 146, 150]);
    author
}

#[track_caller]
fn assert_installed(author: &Home, user: &Home, folder: &str) {
    for name in NAMES {
        assert_eq!(
            user.tree(&format!("{folder}/{name}")),
            author.tree(&format!("site/skills/{name}"))
        );
    }
}

#[test]
fn init_publish_check_add_and_update() {
    for (base, flags) in [("/", ""), ("/any/where/", ""), ("/docs/", "--base /docs")] {
        let (author, user, site) = (authored(), home(), Site::start());
        let release = || {
            author.run(&format!("publish site {flags}")).exits(0);
            author.run("check site --deny warnings").exits(0);
            deploy(&author, &site, base);
            author
                .run(&format!("check {} --deny warnings", site.url(base)))
                .exits(0)
                .says("2 skills");
        };
        release();
        user.run(&format!("add {} --all --yes --require digest", site.url(base)))
            .exits(0)
            .never_says("warning");
        assert_installed(&author, &user, ".agents/skills");

        edit(&author, "site/skills/reports/references/columns.md", "Columns", "Rows");
        release();
        user.run("update --yes").exits(0);
        assert_installed(&author, &user, ".agents/skills");
    }
}

#[test]
#[ignore = "needs npm's `skills`, which tests/peers/install provides"]
fn npm_skills_installs_what_publish_wrote() {
    let peer = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers/bin/skills");
    for (base, flags) in
        [("/", ""), ("/any/where/", "--key key.pem --new-key"), ("/docs/", "--base /docs")]
    {
        let (author, site, mut user) = (authored(), Site::start(), Home::new(&peer));
        author.run(&format!("publish site {flags}")).exits(0);
        deploy(&author, &site, base);
        user.set("DISABLE_TELEMETRY", "1").set("DO_NOT_TRACK", "1").set("PATH", "/usr/bin:/bin");
        user.run(&format!("add {} --skill '*' --agent claude-code -y", site.url(base))).exits(0);
        // A signed archive has one file more than the folder that it was made from.
        let signature = ".claude/skills/reports/skill.oms.sig";
        assert_eq!(user.exists(signature), flags.contains("--key"));
        if user.exists(signature) {
            user.delete(signature);
        }
        assert_installed(&author, &user, ".claude/skills");
    }
}
