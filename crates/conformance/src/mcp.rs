//! Judging a server of the extension `io.modelcontextprotocol/skills`, one request at a time.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::compare::compare;
use crate::error::Result;
use crate::judge::in_its_words;
use crate::protocol::{Reply, Request};
use crate::sandbox::Sandbox;
use crate::script::Step;
use crate::template::{Expander, Files};

const LIST: &str = "skills/list";
/// Every case places this file, and its listed URI tells the server's scheme and prefix.
const LANDMARK: &str = "orders/SKILL.md";

pub(crate) fn listing_request() -> Value {
    request(LIST, None)
}

/// In this revision of the protocol a request stands alone, with no handshake before it.
fn request(method: &str, uri: Option<String>) -> Value {
    let mut params = json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "conformance", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    }});
    if let Some(uri) = uri {
        params["uri"] = uri.into();
    }
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

/// The faults in the response to the step's request. `listing` is the reply to [`listing_request`].
pub(crate) fn judge(
    step: &Step,
    files: &Files,
    listing: &Reply,
    adapter: &Adapter,
    sandbox: &Sandbox,
) -> Result<Vec<String>> {
    let listed = response(listing);
    let Some((scheme, prefix)) = namespace(&listed) else {
        return Ok(vec![in_its_words(&format!("it listed no URI of {LANDMARK}"), listing)]);
    };
    let mut expander = Expander::new(files, &[("scheme", scheme), ("prefix", prefix)]);
    let actual = match step.method.as_deref() {
        None | Some(LIST) => listed,
        Some(method) => {
            let uri = step.uri.as_ref().map(|uri| expander.text(uri)).transpose()?;
            let (skills_dir, request) = (&sandbox.skills_dir(), &request(method, uri));
            match adapter.ask(&Request::Mcp { skills_dir, request }, sandbox)? {
                Ok(reply) => response(&reply),
                Err(fault) => return Ok(vec![fault]),
            }
        }
    };
    let mut faults = Vec::new();
    if let Some(expected) = &step.json {
        let mut expected = expander.json("json", expected)?;
        normalise(&mut expected);
        compare("", &expected, &actual, &mut faults);
    }
    let missing = step.present.iter().filter(|key| actual["result"][key.as_str()].is_null());
    faults.extend(missing.map(|key| format!("the result has no `{key}`")));
    Ok(faults)
}

fn response(reply: &Reply) -> Value {
    let mut response = reply.fields.get("response").cloned().unwrap_or_default();
    normalise(&mut response);
    response
}

/// The scheme, and what stands between it and the skill's name.
fn namespace(listing: &Value) -> Option<(&str, &str)> {
    listing["result"]["skills"].as_array()?.iter().find_map(|skill| {
        let (scheme, prefix) = skill["uri"].as_str()?.strip_suffix(LANDMARK)?.split_once("://")?;
        // These go into a case's JSON as they are, and no URI holds such characters.
        let is_unfit = |c: char| matches!(c, '"' | '\\') || c.is_control();
        let is_fit = !scheme.contains(is_unfit) && !prefix.contains(is_unfit);
        (is_fit && (prefix.is_empty() || prefix.ends_with('/'))).then_some((scheme, prefix))
    })
}

/// Evens out what is the server's choice: the order of entries, and text or base64 for content.
fn normalise(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.sort_by(|a, b| a["uri"].as_str().cmp(&b["uri"].as_str()));
            items.iter_mut().for_each(normalise);
        }
        Value::Object(fields) => {
            let blob = fields.get("blob").and_then(|blob| STANDARD.decode(blob.as_str()?).ok());
            if let Some(text) = blob.and_then(|bytes| String::from_utf8(bytes).ok()) {
                fields.insert("text".to_owned(), text.into());
            }
            fields.values_mut().for_each(normalise);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_chooses_its_scheme_and_prefix_but_not_the_name() {
        for (uri, expected) in [
            ("skill://orders/SKILL.md", Some(("skill", ""))),
            ("shop://a/b/orders/SKILL.md", Some(("shop", "a/b/"))),
            ("skill://reorders/SKILL.md", None),
            ("skill://\"/orders/SKILL.md", None),
            ("orders/SKILL.md", None),
        ] {
            assert_eq!(namespace(&json!({"result": {"skills": [{"uri": uri}]}})), expected);
        }
    }

    #[test]
    fn order_and_encoding_are_evened_out() {
        let mut value = json!([{"uri": "b", "tags": ["z", "y"]}, {"uri": "a", "blob": "aGk="}]);
        normalise(&mut value);
        assert_eq!((&value[0]["text"], &value[1]["tags"]), (&json!("hi"), &json!(["z", "y"])));
    }
}
