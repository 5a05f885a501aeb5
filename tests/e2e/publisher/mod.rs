//! `check`, `publish` and `init`.

mod advice;
mod check;
mod codes;
mod init;
mod live;
mod ownership;
mod packing;
mod profiles;
mod publish;
mod releases;
mod round_trip;
mod scale;
mod signing;
mod slips;
mod whole_skills;

use serde_json::Value;
use skillfetch_testkit::{Home, Output, Reply, Site, skill_md};

use crate::home;

const INDEX: &str = "site/.well-known/agent-skills/index.json";
const LLMS_TXT: &str = "site/llms.txt";
const ORDERS: &str = "site/skills/orders/SKILL.md";
const ARCHIVE: &str = "site/skills/reports.tar.gz";

/// A project whose folder `site` has `orders`, of one file.
fn one_skill() -> Home {
    let home = home();
    home.write(ORDERS, skill_md("orders", "Secret of orders."));
    home
}

/// That, and `reports`, of two files.
fn two_skills() -> Home {
    let home = one_skill();
    home.write(
        "site/skills/reports/SKILL.md",
        skill_md("reports", "See [it](references/columns.md)."),
    );
    home.write("site/skills/reports/references/columns.md", "Columns.\n");
    home
}

fn index(home: &Home) -> Value {
    serde_json::from_str(&home.read(INDEX)).unwrap()
}

fn bytes(home: &Home, path: &str) -> Vec<u8> {
    fs_err::read(home.path(path)).unwrap()
}

fn edit(home: &Home, path: &str, from: &str, to: &str) {
    let text = home.read(path);
    assert!(text.contains(from), "no `{from}` in {text}");
    home.write(path, text.replace(from, to));
}

/// A reply with the headers of a well-kept server.
fn served(path: &str, body: impl AsRef<[u8]>) -> Reply {
    let kind = match path.rsplit('.').next() {
        Some("md") => "text/markdown; charset=utf-8",
        Some("json") => "application/json",
        Some("gz") => "application/gzip",
        _ => "text/plain",
    };
    Reply::ok(body).header("content-type", kind).cached("max-age=300")
}

/// Serves the folder `site` below `base`, which ends in a slash.
fn deploy(home: &Home, site: &Site, base: &str) {
    for (path, content) in home.tree("site") {
        site.reply(&format!("{base}{path}"), served(&path, content));
    }
}

/// The problems of a `--json` run, each as `severity code`.
#[track_caller]
fn problems(output: &Output) -> Vec<String> {
    let text = |value: Value| value.as_str().unwrap().to_owned();
    let (severities, codes) =
        (output.column("diagnostics", "severity"), output.column("diagnostics", "code"));
    severities
        .into_iter()
        .zip(codes)
        .map(|(severity, code)| format!("{} {}", text(severity), text(code)))
        .collect()
}

/// Asserts that `publish` fails with `code`, says `text`, and changes no file.
#[track_caller]
fn refused(home: &Home, arguments: &str, code: i32, text: &str) {
    let before = home.tree("");
    home.run(&format!("publish site {arguments}")).exits(code).says(text);
    assert!(home.tree("") == before, "files were changed");
}
