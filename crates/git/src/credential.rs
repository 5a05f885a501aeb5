//! Passwords and tokens from git's credential helpers.

use std::fmt;
use std::process::Stdio;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use skillfetch_format::{Error, ErrorKind, Result};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use url::{Position, Url};

use crate::Surroundings;

/// How long a helper may take when it cannot be waiting for a person.
const UNATTENDED_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// A name and a password or token, for HTTP's basic authentication.
#[derive(Clone, PartialEq, Eq)]
pub struct Credential {
    /// The account's name.
    pub username: String,
    /// The secret, which `Debug` does not show.
    pub password: String,
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credential").field("username", &self.username).finish_non_exhaustive()
    }
}

/// What `git credential fill` has for `url`, or `None` if git is missing or has nothing.
pub async fn ask_credential_helper(
    url: &Url,
    surroundings: &Surroundings,
) -> Result<Option<Credential>> {
    let answer = run("fill", &describe(url, None)?, surroundings).await;
    Ok(answer.as_deref().and_then(parse_answer))
}

/// Tells the helpers to store a credential that `worked`, or to forget one that did not.
pub async fn confirm_credential(
    url: &Url,
    credential: &Credential,
    worked: bool,
    surroundings: &Surroundings,
) {
    if let Ok(request) = describe(url, Some(credential)) {
        run(if worked { "approve" } else { "reject" }, &request, surroundings).await;
    }
}

fn describe(url: &Url, credential: Option<&Credential>) -> Result<String> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    let (path, username) = (decode(url.path().trim_matches('/')), decode(url.username()));
    let fields = [
        ("protocol", url.scheme()),
        ("host", &url[Position::BeforeHost..Position::AfterPort]),
        ("path", &path),
        ("username", credential.map_or(&username, |credential| &credential.username)),
        ("password", credential.map_or("", |credential| &credential.password)),
    ];
    let mut request = String::new();
    for (key, value) in fields {
        // A line break would let the URL add a `host` of its own, and get that host's password.
        if value.contains(char::is_control) || (key == "host" && value.is_empty()) {
            let message = format!("the URL's {key} cannot be given to git's credential helper");
            return Err(Error::new(ErrorKind::Usage, message)
                .with_hint("use a URL with a host and without control characters"));
        }
        if !value.is_empty() || credential.is_some() && key != "path" {
            request.extend([key, "=", value, "\n"]);
        }
    }
    Ok(request + "\n")
}

fn parse_answer(answer: &str) -> Option<Credential> {
    let field = |key| answer.lines().find_map(|line| line.strip_prefix(key)).map(str::to_owned);
    Some(Credential { username: field("username=")?, password: field("password=")? })
        .filter(|found| !found.username.is_empty() || !found.password.is_empty())
}

/// The output of `git credential ACTION`, if it succeeds.
async fn run(action: &str, request: &str, surroundings: &Surroundings) -> Option<String> {
    let mut git = surroundings.git();
    if surroundings.may_prompt {
        // That is where a helper shows the code for signing in with a browser.
        git.stderr(Stdio::inherit());
    } else {
        git.stderr(Stdio::null()).args(["-c", "credential.interactive=false"]);
    }
    let mut child = git.args(["credential", action]).spawn().ok()?;
    let exchange = async {
        child.stdin.take()?.write_all(request.as_bytes()).await.ok()?;
        let mut answer = String::new();
        child.stdout.take()?.take(MAX_ANSWER_BYTES).read_to_string(&mut answer).await.ok()?;
        child.wait().await.ok()?.success().then_some(answer)
    };
    if surroundings.may_prompt {
        exchange.await
    } else {
        tokio::time::timeout(UNATTENDED_TIMEOUT, exchange).await.ok()?
    }
}
