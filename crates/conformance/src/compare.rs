//! Holding JSON to what a case expects of it.

use serde_json::Value;

/// Objects may have further keys, and a missing key is null. Lists must match item by item.
pub(crate) fn compare(path: &str, expected: &Value, actual: &Value, faults: &mut Vec<String>) {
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
