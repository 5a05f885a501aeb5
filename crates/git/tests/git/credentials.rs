//! Git's credential helpers.

use skillfetch_format::{ErrorKind, Url};
use skillfetch_git::{Credential, ask_credential_helper, confirm_credential};

use crate::assert_fails;
use crate::sandbox::Sandbox;

fn url(rest: &str) -> Url {
    Url::parse(&format!("https://{rest}")).unwrap()
}

fn credential() -> Credential {
    Credential { username: "me".to_owned(), password: "se=cret".to_owned() }
}

#[test]
fn debug_shows_no_secret() {
    let mut sandbox = Sandbox::new();
    sandbox.set("TOKEN", "se=cret");
    assert!(!format!("{:?} {:?}", credential(), sandbox.surroundings).contains("se=cret"));
}

#[tokio::test]
async fn without_git_there_is_nothing_and_no_line_break_is_passed_on() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", sandbox.path("empty"));
    assert_eq!(ask_credential_helper(&url("a.invalid/r"), &sandbox.surroundings).await, Ok(None));
    for rest in ["a.invalid/r%0Ahost=b.invalid", "me%0Dx@a.invalid/r", "a.invalid/%00"] {
        let outcome = ask_credential_helper(&url(rest), &sandbox.surroundings).await;
        assert_fails(outcome, ErrorKind::Usage, "credential helper");
    }
}

#[tokio::test]
#[ignore = "needs git"]
async fn a_credential_is_stored_for_its_host_and_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.run("git config --global credential.helper store");
    let (own, surroundings) = (url("a.invalid:8443/r.git"), &sandbox.surroundings);
    confirm_credential(&own, &credential(), true, surroundings).await;
    assert_eq!(ask_credential_helper(&own, surroundings).await, Ok(Some(credential())));
    assert_eq!(ask_credential_helper(&url("a.invalid/r.git"), surroundings).await, Ok(None));
    confirm_credential(&own, &credential(), false, surroundings).await;
    assert_eq!(ask_credential_helper(&own, surroundings).await, Ok(None));
}

#[tokio::test]
#[ignore = "needs git"]
async fn askpass_runs_only_if_someone_is_there() {
    let mut sandbox = Sandbox::new();
    sandbox.run(r"printf '#!/bin/sh\necho typed\n' >ask; chmod +x ask");
    sandbox.run("git config --global core.askPass ~/ask");
    for may_prompt in [false, true] {
        sandbox.surroundings.may_prompt = may_prompt;
        let found = ask_credential_helper(&url("a.invalid/r"), &sandbox.surroundings).await;
        assert_eq!(found.unwrap().is_some(), may_prompt);
    }
}
