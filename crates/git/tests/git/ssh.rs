//! The ssh command line, its failures and its limits. A shell script stands in for ssh.

use skillfetch_format::{ErrorKind, Limit, Limits};
use skillfetch_git::Pipe;

use crate::assert_fails;
use crate::sandbox::Sandbox;

const ADVERTISE: &str = r"printf '000eversion 2\n0000'";

#[test]
fn parts_that_could_be_options_or_commands_are_refused() {
    let sandbox = Sandbox::new();
    let pipe = |user, host, path| {
        Pipe::ssh(Some(user), host, None, path, &sandbox.surroundings, &sandbox.limits)
    };
    assert!(pipe("a.b@c", "[2001:db8::1]", "/a b/it's.git").is_ok());
    for (user, host, path) in [
        ("-a", "host.invalid", "a"),
        ("a b", "host.invalid", "a"),
        ("a", "-host.invalid", "a"),
        ("a", "[-host.invalid]", "a"),
        ("a", "$(a).invalid", "a"),
        ("a", "", "a"),
        ("a", "host.invalid", "-a"),
        ("a", "host.invalid", "a\nb"),
    ] {
        assert_fails(pipe(user, host, path), ErrorKind::Usage, "SSH URL");
    }
}

#[tokio::test]
async fn ssh_may_prompt_only_if_someone_is_there() {
    for (may_prompt, batch, askpass) in [(true, "", "ask"), (false, "-o|BatchMode=yes|", "")] {
        let mut sandbox = Sandbox::new();
        sandbox.surroundings.may_prompt = may_prompt;
        sandbox.set("SSH_ASKPASS", "ask");
        let log = r#"printf '%s|' "$@" "$GIT_PROTOCOL" "$SSH_ASKPASS" "$CARGO" >log"#;
        sandbox.stub_ssh(&format!("{log}; {ADVERTISE}"));
        sandbox.open_ssh("/~a/it's!").await.unwrap();
        let expected = format!(
            "-o|SendEnv=GIT_PROTOCOL|-o|ConnectTimeout=10|{batch}-p|2222|git@host.invalid|\
             git-upload-pack '~a/it'\\''s'\\!''|version=2|{askpass}||"
        );
        assert_eq!(sandbox.read("log"), expected);
    }
}

#[tokio::test]
#[ignore = "needs git"]
async fn the_ssh_is_chosen_as_git_does() {
    let mut sandbox = Sandbox::new();
    for name in ["plink", "configured", "variable"] {
        sandbox.run(&format!(
            "cat >{name} <<'END'\n#!/bin/sh\necho {name} $1 >>log; {ADVERTISE}\nEND\nchmod +x {name}"
        ));
    }
    sandbox.set("GIT_SSH", sandbox.path("plink"));
    sandbox.open_ssh("a").await.unwrap();
    sandbox.run("git config --global core.sshCommand './configured -4'");
    sandbox.open_ssh("a").await.unwrap();
    sandbox.set("GIT_SSH_COMMAND", "./variable");
    sandbox.open_ssh("a").await.unwrap();
    assert_eq!(sandbox.read("log"), "plink -batch\nconfigured -4\nvariable -o\n");
}

#[tokio::test]
async fn a_failure_gives_its_cause() {
    for (stderr, kind, words) in [
        ("Host key verification failed.", ErrorKind::Blocked, "not known"),
        ("REMOTE HOST IDENTIFICATION HAS CHANGED!", ErrorKind::Blocked, "has changed"),
        ("git@a: Permission denied (publickey).", ErrorKind::Blocked, "denied"),
        ("ERROR: Repository not found.", ErrorKind::NotFound, "no git repository"),
        ("ssh: connect to host a port 22: Permission denied", ErrorKind::Connection, "connect"),
        ("ssh: Could not resolve hostname a", ErrorKind::Dns, "find the host"),
        ("something else", ErrorKind::Connection, "ended before"),
    ] {
        let mut sandbox = Sandbox::new();
        // More than a pipe holds, before the line that matters.
        sandbox.write("stderr", "banner\n".repeat(20_000) + stderr);
        sandbox.stub_ssh("cat stderr >&2; exit 255");
        let outcome = sandbox.open_ssh("a").await;
        assert_eq!(outcome.as_ref().unwrap_err().details().last().unwrap(), stderr);
        assert_fails(outcome, kind, words);
    }
}

#[tokio::test]
async fn a_missing_program_and_a_talkative_shell_are_named() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", sandbox.path("empty"));
    assert_fails(sandbox.open_ssh("a").await, ErrorKind::Io, "no-ssh` was not found");
    assert_fails(sandbox.open_local("a").await, ErrorKind::Io, "`git` was not found");
    sandbox.stub_ssh("echo Welcome");
    assert_fails(sandbox.open_ssh("a").await, ErrorKind::InvalidContent, "not in git's protocol");
}

#[tokio::test]
async fn a_response_is_held_to_the_download_limit() {
    let mut sandbox = Sandbox::new();
    sandbox.stub_ssh(ADVERTISE);
    for (bytes, exceeded) in [(18, None), (17, Some(Limit::DownloadBytes))] {
        sandbox.limits = Limits::default().with(Limit::DownloadBytes, bytes);
        assert_eq!(sandbox.open_ssh("a").await.err().and_then(|error| error.limit()), exceeded);
    }
}

#[tokio::test(start_paused = true)]
async fn silence_is_allowed_only_while_a_person_may_be_typing() {
    for (may_prompt, limit) in [(false, Limit::SilenceSeconds), (true, Limit::RequestSeconds)] {
        let mut sandbox = Sandbox::new();
        sandbox.surroundings.may_prompt = may_prompt;
        sandbox.stub_ssh("read -r line");
        assert_eq!(sandbox.open_ssh("a").await.unwrap_err().limit(), Some(limit));
    }
}

#[tokio::test]
async fn a_connection_that_was_closed_while_idle_is_made_again() {
    let mut sandbox = Sandbox::new();
    let serve = "if [ -e seen ]; then read -r line; printf 0000; else : >seen; fi";
    sandbox.stub_ssh(&format!("{ADVERTISE}; {serve}"));
    assert_eq!(sandbox.open_ssh("a").await.unwrap().refs(&[]).await.unwrap(), []);
}

#[tokio::test]
async fn the_process_is_killed_on_drop() {
    let mut sandbox = Sandbox::new();
    sandbox.run("mkfifo alive");
    // It holds the FIFO open for as long as it lives, and would outlive its closed input.
    sandbox.stub_ssh(&format!("exec 3>alive; {ADVERTISE}; cat 3>&-; sleep 1; echo late >&3"));
    let path = sandbox.path("alive");
    let last_words = std::thread::spawn(|| fs_err::read_to_string(path).unwrap());
    drop(sandbox.open_ssh("a").await.unwrap());
    assert_eq!(last_words.join().unwrap(), "");
}
