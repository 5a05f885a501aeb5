//! `--keep-versions`, `--prune`, `--from`, `--exclude`, and two runs at once.

use skillfetch_testkit::{Home, Site, sha256, skill_md};

use super::whole_skills::{author, ec_key, strict_home};
use super::{ARCHIVE, INDEX, LLMS_TXT, ORDERS, deploy, edit, index, refused, two_skills};
use crate::home;

const COLUMNS: &str = "site/skills/reports/references/columns.md";
const VERSIONS: &str = "site/skill-versions";

fn revise(author: &Home, release: usize) {
    author.write(COLUMNS, format!("Release {release}."));
    author.write(ORDERS, skill_md("orders", &format!("Release {release}.")));
}

#[test]
fn a_lock_from_the_first_of_three_releases_syncs_in_a_new_home() {
    let new_home = |flags: &str| if flags.contains("--key") { strict_home() } else { home() };
    for flags in ["", "--key key.pem", "--key ed.pem --base /"] {
        let (author, user, mut site) = (author(&ec_key()), new_home(flags), Site::start());
        author.write("ed.pem", super::signing::pem());
        let mut locks = Vec::new();
        for release in 1..=3 {
            revise(&author, release);
            let keep = if release == 1 { "--keep-versions" } else { "" };
            let output = author.run(&format!("publish site {flags} {keep}")).exits(0);
            output.never_says("Removed").never_says("Updated site/skill").never_says("warning");
            author.run("publish site --check").exits(0);
            author.run("check site --deny warnings").exits(0);
            deploy(&author, &site, "/");
            let add = format!("add {} --all --yes", site.origin());
            user.run(if release == 1 { &add } else { "update --yes" }).exits(0);
            locks.push(user.read("skillfetch.lock"));
        }
        assert_eq!(author.files(VERSIONS).len(), 6);
        assert_eq!(author.read(LLMS_TXT).matches("\n- [").count(), 2);
        for (lock, release) in locks.iter().zip(1..) {
            let teammate = new_home(flags);
            teammate.write("skillfetch.lock", lock);
            teammate.run("sync --yes").exits(0);
            for file in ["orders/SKILL.md", "reports/references/columns.md"] {
                let text = teammate.read(&format!(".agents/skills/{file}"));
                assert!(text.contains(&format!("Release {release}.")), "{text}");
            }
        }
        site = Site::start();
        deploy(&author, &site, "/");
        author.run(&format!("check {} --deny warnings", site.origin())).exits(0);
    }
}

#[test]
fn only_prune_removes_a_version_and_only_ours() {
    let home = two_skills();
    home.run("publish site").exits(0);
    home.run("publish site --keep-versions").exits(0);
    revise(&home, 2);
    home.run("check site --deny warnings").exits(1).says("stale-output");
    home.run("publish site").exits(0);
    home.delete("site/skills/reports");
    home.run("publish site").exits(0).says("Withdrew reports").never_says("Removed");
    assert!(home.exists(ARCHIVE));

    let mine = "0123456789abcdef/orders.tar.gz";
    home.write(&format!("{VERSIONS}/{mine}"), "Mine.");
    home.run("publish site --prune --check").exits(1).says("no longer needed");
    home.run("publish site --prune").exits(0);
    let current = format!("{}/orders/SKILL.md", &sha256(home.read(ORDERS))[..16]);
    let mut left = [mine, &current];
    left.sort_unstable();
    assert_eq!(home.files(VERSIONS), left);
    assert!(!home.exists(ARCHIVE));

    home.run("publish site --no-keep-versions").exits(0).never_says("Removed");
    assert_eq!(index(&home)["skills"][0]["url"], "../../skills/orders/SKILL.md");
    home.write(&format!("{VERSIONS}/{current}"), "Damaged.");
    refused(&home, "--keep-versions", 1, "in the way");
}

fn sources_apart() -> Home {
    let home = two_skills();
    fs_err::rename(home.path("site/skills"), home.path("src")).unwrap();
    home.delete("site");
    home
}

#[test]
fn sources_may_lie_outside_the_site() {
    let (author, site) = (sources_apart(), Site::start());
    let sources = author.tree("src");
    author.run("publish site --from src").exits(0);
    assert_eq!(author.files("site/skills"), ["orders/SKILL.md", "reports.tar.gz"]);
    assert_eq!(author.tree("src"), sources);
    assert!(!author.read(INDEX).contains("src"));
    refused(&author, "", 2, "last published with --from");
    refused(&author, "--from gone", 1, "there is no folder gone");

    for flags in ["", "--keep-versions"] {
        edit(&author, "src/orders/SKILL.md", "of orders", "of orders!");
        author.run("publish site --from src --check").exits(1);
        author.run(&format!("publish site --from src {flags}")).exits(0);
        author.run("publish site --from src --check").exits(0);
        author.run("check site --deny warnings").exits(0);
        deploy(&author, &site, "/");
        let user = home();
        user.run(&format!("add {} --all --yes", site.origin())).exits(0);
        assert_eq!(user.tree(".agents/skills"), author.tree("src"));
    }
    author.run("publish site --from src --prune").exits(0);
    assert_eq!(author.files("site/skills"), [""; 0]);
}

#[test]
fn a_skill_md_that_is_not_our_copy_is_neither_replaced_nor_removed() {
    let home = sources_apart();
    home.run("publish site --from src").exits(0);
    edit(&home, ORDERS, "Secret", "My edit");
    refused(&home, "--from src", 1, "in the way");
    home.run("publish site --from src --exclude orders").exits(0);
    assert!(home.read(ORDERS).contains("My edit"));
    home.run("publish src/reports/site --from src").exits(2).says("inside the skill");
}

#[test]
fn an_excluded_skill_is_neither_read_nor_listed() {
    let home = two_skills();
    home.write("site/skills/draft/SKILL.md", "Not a skill yet.");
    refused(&home, "--exclude darft", 2, "there is no `darft`");
    home.run("publish site --exclude draft").exits(0).says("2 skills");
    home.run("publish site --exclude draft --exclude reports").exits(0).says("Withdrew reports");
    assert!(!home.exists(ARCHIVE) && !home.read(LLMS_TXT).contains("reports"));
    assert!(home.exists(COLUMNS));
}

#[cfg(unix)]
#[test]
fn a_run_waits_for_another_and_reads_the_site_only_then() {
    use std::io::{BufRead as _, BufReader};

    let home = two_skills();
    let other_run = fs_err::File::open(home.path("site")).unwrap().into_file();
    other_run.lock().unwrap();
    let mut run = home.command("publish site").spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("Waiting for another run on site"));
    assert!(!home.exists(INDEX));
    home.write("site/skills/late/SKILL.md", skill_md("late", "Body."));
    other_run.unlock().unwrap();
    assert!(run.wait().unwrap().success());
    assert!(home.read(INDEX).contains("late"));
}

#[test]
fn a_lost_index_does_not_end_the_keeping_of_versions() {
    let author = two_skills();
    author.run("publish site").exits(0);
    let first = super::bytes(&author, ARCHIVE);
    author.run("publish site --keep-versions").exits(0);
    revise(&author, 2);
    author.delete(INDEX);
    author.run("publish site").exits(0);
    assert_eq!(super::bytes(&author, ARCHIVE), first);
}

#[test]
fn a_slip_in_the_sources_or_the_place_of_a_key_changes_nothing() {
    let author = home();
    author.write("src/orders/SKILL.md", skill_md("orders", "Body."));
    author.write("site/index.html", "");
    author.run("publish site --from src").exits(0);
    refused(&author, "--from src/orders", 1, "holds NAME/SKILL.md");
    refused(&author, "--from src --key src/orders/k.pem --new-key", 2, "among the skills' sources");
    author.write(
        "site/root.key",
        "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\n",
    );
    refused(&author, "--from src", 1, "a private key would be published");
}
