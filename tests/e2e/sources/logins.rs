//! Private repositories over HTTP.

use skillfetch_testkit::{Home, Reply};

use super::{LOCK, served, write_program};
use crate::home;

/// A home whose credential helper answers with `password`. It and `gh` note each call in `~/calls`.
fn with_helper(password: &str) -> Home {
    let home = home().with_programs();
    write_program(&home, "/bin/gh", "echo gh >> ~/calls");
    let answer = format!("echo $1 >> ~/calls; echo username=ann; echo password={password}");
    write_program(&home, "/bin/git-credential-test", &answer);
    home.write("~/.gitconfig", "[credential]\nhelper = test\n");
    home.write("~/calls", "");
    home
}

#[test]
#[ignore = "needs git"]
fn a_public_repository_is_sent_no_credential() {
    let (mut home, (forge, _, url)) = (with_helper("secret"), served());
    home.set("GITHUB_TOKEN", "one").set("GH_TOKEN", "two");
    home.run(&format!("{url}@a --yes")).exits(0);
    assert_eq!(home.read("~/calls"), "");
    assert!(forge.site().take_requests().iter().all(|one| one.header("authorization").is_none()));
}

#[test]
#[ignore = "needs git"]
fn a_token_goes_to_its_origin_and_into_no_file() {
    let (mut home, (forge, _, url)) = (with_helper("unused"), served());
    forge.require_login("x-access-token", "hunter2");
    home.set("TOKEN", "wrong");
    home.run(&format!("{url}@a --yes --token-env TOKEN")).exits(1).says("did not accept the login");
    home.set("TOKEN", "hunter2");
    home.run(&format!("{url}@a --yes --token-env TOKEN")).exits(0).never_says("hunter2");
    assert!(home.exists(LOCK) && home.files_holding("hunter2").is_empty());
    assert_eq!(home.read("~/calls"), "");
}

#[test]
#[ignore = "needs git"]
fn the_credential_helper_is_asked_after_a_401_and_told_the_outcome() {
    let (forge, _, url) = served();
    forge.require_login("ann", "secret");
    for (password, code, calls) in [("secret", 0, "get\nstore\n"), ("stale", 1, "get\nerase\n")] {
        let home = with_helper(password);
        home.run(&format!("{url}@a --yes")).exits(code).never_says(password);
        assert_eq!(home.read("~/calls"), calls);
    }
    // A good login that lacks the right to this repository is not forgotten.
    forge.tamper(|request, reply| {
        request.header("authorization").map_or(reply, |_| Reply::status(403))
    });
    let home = with_helper("secret");
    home.run(&format!("{url}@a --yes")).exits(1);
    assert_eq!(home.read("~/calls"), "get\n");
}

#[test]
#[ignore = "needs git"]
fn only_a_person_is_prompted() {
    let (mut home, (forge, _, url)) = (home().with_programs(), served());
    forge.require_login("ann", "secret");
    let mut terminal = home.terminal(&format!("{url}@a"));
    terminal.expect("Username for").press("ann\r").expect("Password for").press("secret\r");
    terminal.expect("Install a?").press("y\r").exits(0);

    write_program(&home, "/bin/ask", "touch ~/asked");
    home.set("GIT_ASKPASS", home.path("/bin/ask"));
    home.terminal(&format!("{url}@b --yes")).expect("it needs a login").exits(1);
    home.run("outdated").exits(1).says("it needs a login");
    assert!(!home.exists("~/asked"));
}
