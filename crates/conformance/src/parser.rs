//! Running a parser case: a file in, and JSON or a rejection out.

use serde_json::Value;

use crate::adapter::Adapter;
use crate::case::ParserCase;
use crate::error::{Error, Result};
use crate::judge;
use crate::protocol::{Format, Reply, Request};
use crate::sandbox::{self, Sandbox};
use crate::template::{Expander, Files};

impl ParserCase {
    /// The path that the input is saved under.
    pub(crate) fn file_name(&self) -> String {
        match self.format {
            Format::LlmsTxt => "llms.txt".to_owned(),
            Format::Index => "index.json".to_owned(),
            Format::SkillMd => format!("{}/SKILL.md", self.folder),
        }
    }

    /// The input, and the JSON that is expected of it.
    pub(crate) fn expand(&self, files: &Files) -> Result<(Vec<u8>, Option<Value>)> {
        let mut expander = Expander::new(files, &[]);
        let json = self.json.as_ref().map(|json| {
            serde_json::from_slice(&expander.bytes(json)?)
                .map_err(|cause| Error::invalid(format!("its `json` is not JSON: {cause}")))
        });
        let json = json.transpose()?;
        Ok((expander.bytes(&self.input)?, json))
    }

    /// The ways in which the adapter fails the case.
    pub(crate) fn run(&self, files: &Files, adapter: &Adapter) -> Result<Vec<String>> {
        let (input, expected) = self.expand(files)?;
        let sandbox = Sandbox::new()?;
        let file = &sandbox.project().join(self.file_name());
        sandbox::write(file, input)?;
        let request =
            Request::Parse { format: self.format, file, base: &self.base, strict: self.is_strict };
        let reply: Reply = match adapter.ask(&request, &sandbox)? {
            Ok(reply) => reply,
            Err(fault) => return Ok(vec![fault]),
        };
        let mut faults = Vec::new();
        match (reply.ok, expected) {
            (false, _) if self.may_reject => {}
            (false, _) => faults.push(judge::in_its_words("it rejected the file", &reply)),
            (true, None) => faults.push("it accepted the file".to_owned()),
            (true, Some(expected)) => {
                faults.extend(judge::warning(self.warns, &reply));
                compare("", &expected, &Value::Object(reply.fields), &mut faults);
            }
        }
        Ok(faults)
    }
}

/// Objects may have further keys, and a missing key is null. Lists must match item by item.
fn compare(path: &str, expected: &Value, actual: &Value, faults: &mut Vec<String>) {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, value) in fields {
                compare(&format!("{path}.{key}"), value, &actual[key], faults);
            }
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                compare(&format!("{path}[{index}]"), expected, actual, faults);
            }
        }
        (Value::Array(expected), Value::Array(actual)) => {
            faults.push(format!(
                "the length of {path} is {}, not {}",
                actual.len(),
                expected.len()
            ));
        }
        _ if expected == actual => {}
        _ => faults.push(format!(
            "{path} is {:.200}, not {:.200}",
            actual.to_string(),
            expected.to_string()
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_further_keys_are_forgiven() {
        let faults = |actual: Value| {
            let mut faults = Vec::new();
            compare("", &json!({"a": [{"b": "1", "c": null}]}), &actual, &mut faults);
            faults
        };
        assert_eq!(faults(json!({"a": [{"b": "1", "d": 2}], "e": 3})), [""; 0]);
        assert_eq!(faults(json!({"a": [{"b": 1}]})), [r#".a[0].b is 1, not "1""#]);
        assert_eq!(faults(json!({"a": [{"b": "1", "c": 0}]})), [".a[0].c is 0, not null"]);
        assert_eq!(faults(json!({"a": []})), ["the length of .a is 0, not 1"]);
        assert_eq!(faults(json!({})).len(), 1);
    }
}
