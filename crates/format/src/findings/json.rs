//! Reading a skill's JSON files within limits.

use serde_json::Value;

use super::FindingKind;
use super::collector::Collector;
use crate::text::json_fault;

/// Parsed JSON takes many times its size. A longer file is reported unread.
const MAX_JSON_BYTES: usize = 1 << 20;
/// A value is read again for each hook or server that holds it. Real files have about six levels.
const MAX_JSON_DEPTH: usize = 16;

/// Gives the line on which a text of the configuration stands.
pub(super) type LineOf<'a> = &'a mut dyn FnMut(&str) -> usize;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    if text.len() > MAX_JSON_BYTES {
        return Err("it is larger than 1 MiB".to_owned());
    }
    let json = serde_json::from_str(text).map_err(|error| json_fault(&error))?;
    if depth(&json) > MAX_JSON_DEPTH {
        return Err(format!("it has more than {MAX_JSON_DEPTH} levels"));
    }
    Ok(json)
}

fn depth(value: &Value) -> usize {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    items.chain(fields).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}

/// An agent may read what we cannot, so such a file is a finding too, and is quoted.
pub(super) fn read_json(
    kind: FindingKind,
    text: &str,
    collector: &mut Collector<'_>,
) -> Option<Value> {
    let report = |fault: String| {
        let start = &text[..text.floor_char_boundary(MAX_JSON_BYTES)];
        let evidence = format!("not read as JSON ({fault}): {start}");
        collector.add_identified(kind, None, &evidence, text.as_bytes());
    };
    parse(text).map_err(report).ok()
}

/// Finds the lines of JSON strings that are asked for in their order. It never goes back, so a
/// string that is spelled with other escapes gets the last line found, as do all after it.
pub(super) fn locator(text: &str) -> impl FnMut(&str) -> usize {
    let (mut rest, mut line) = (text, 1);
    move |wanted| {
        let (before, after) = rest.split_once(&Value::from(wanted).to_string()).unwrap_or_default();
        line += before.matches('\n').count();
        rest = after;
        line
    }
}

/// Every string in `value`, with the key that it stands under, if it is a map's value.
pub(super) fn strings(value: &Value) -> Vec<(&str, &str)> {
    match value {
        Value::String(text) => vec![("", text)],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, field)| {
                field.as_str().map_or_else(|| strings(field), |text| vec![(key.as_str(), text)])
            })
            .collect(),
        _ => Vec::new(),
    }
}
