//! An audit as a SARIF 2.1.0 log, for code scanning.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use skillfetch_lib::{Audit, Digest, Judgement, Url, visible};

use super::alert::{Alert, Rule, alerts, shown};
use super::policy;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// The name that consumers know for the root of the checkout.
const ROOT: &str = "%SRCROOT%";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn log(audit: &Audit) -> Value {
    let alerts = alerts(audit);
    let rules: BTreeSet<Rule> = alerts.iter().map(|alert| alert.rule).collect();
    let describe = |rule: &Rule| {
        json!({
            "id": rule.id(),
            "shortDescription": {"text": rule.description()},
            "properties": {"tags": ["security"]},
        })
    };
    let mut seen: HashMap<Digest, usize> = HashMap::new();
    let results = alerts.iter().map(|alert| {
        // With no line in it, an alert stays the same one when text is added above it.
        let digest = Digest::of(format!("{}\n{}", shown(audit, &alert.path), alert.message));
        let number = seen.entry(digest).and_modify(|number| *number += 1).or_insert(1);
        let mut result = result(audit, alert);
        result["ruleIndex"] = rules.range(..alert.rule).count().into();
        result["partialFingerprints"] = json!({"evidence/v1": format!("{digest}:{number}")});
        result
    });
    let results: Value = results.collect();
    let file = |path: &Path| shown(audit, path);
    let in_force = policy::in_force(audit, file, str::to_owned).into_iter();
    let unused = audit.unused_acceptances.iter().map(|it| policy::unused(it, file, str::to_owned));
    let skipped = (audit.skipped.iter())
        .map(|it| format!("Not audited: {} {}", file(&it.path), it.reason.summary()));
    let notes = (in_force.chain(unused).map(|line| format!("Policy: {line}")).chain(skipped))
        .map(|text| json!({"level": "note", "message": message(&visible(&text))}));
    let mut log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "skillfetch",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(describe).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notes.collect::<Value>(),
            }],
        }],
    });
    if let Ok(root) = Url::from_directory_path(&audit.root) {
        log["runs"][0]["originalUriBaseIds"] = json!({ROOT: {"uri": super::strict_uri(&root)}});
    }
    log["runs"][0]["results"] = results;
    log
}

fn result(audit: &Audit, alert: &Alert<'_>) -> Value {
    let mut result = json!({
        "ruleId": alert.rule.id(),
        "level": alert.severity(),
        "message": message(&alert.paragraphs(audit).join("\n")),
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact(audit, &alert.path),
            // GitHub shows no alert without a line.
            "region": {"startLine": alert.line.unwrap_or(1)},
        }}],
        // Either every result of a run has this or none.
        "suppressions": [],
    });
    if let Some(Judgement::Accepted { reason }) = alert.judgement {
        result["suppressions"] =
            json!([{"kind": "external", "status": "accepted", "justification": reason}]);
    }
    result
}

/// In a message, `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        match c {
            '{' | '}' => escaped.extend([c, c]),
            ']' if text[index + 1..].starts_with('(') => escaped.push_str("] "),
            _ => escaped.push(c),
        }
    }
    json!({"text": escaped})
}

fn artifact(audit: &Audit, path: &Path) -> Value {
    let path = audit.relative(path);
    if let Ok(url) = Url::from_file_path(path) {
        return json!({"uri": super::strict_uri(&url)});
    }
    let names =
        path.iter().map(|name| percent_encode(name.as_encoded_bytes(), ESCAPED).to_string());
    json!({"uri": names.collect::<Vec<_>>().join("/"), "uriBaseId": ROOT})
}
