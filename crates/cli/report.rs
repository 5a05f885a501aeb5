//! How a command ends: its JSON, its error and its exit code.

use std::process::ExitCode;

use serde_json::{Value, json};
use skillfetch_lib::{Error, Failure};

use crate::printer::Printer;

/// Fields may be added to the JSON; this changes only if one is removed or changes its meaning.
const JSON_VERSION: u32 = 1;

pub(crate) struct Report {
    json: Value,
    error: Option<Error>,
    exit_code: u8,
    pub(crate) failures: Vec<Failure>,
}

impl Report {
    pub(crate) fn new(json: Value) -> Self {
        Self { json, error: None, exit_code: 0, failures: Vec::new() }
    }

    pub(crate) fn of_error(error: Error) -> Self {
        Self::new(json!({})).failed(error)
    }

    /// Adds those of `fields` that it lacks, so that a script finds them however the command ended.
    pub(crate) fn or_fields(mut self, fields: &Value) -> Self {
        if let (Some(own), Some(fields)) = (self.json.as_object_mut(), fields.as_object()) {
            for (name, value) in fields {
                own.entry(name).or_insert_with(|| value.clone());
            }
        }
        self
    }

    /// Of a command whose result is a stream, which a closing object would spoil.
    pub(crate) fn printed() -> Self {
        Self::new(Value::Null)
    }

    /// Ends the command with `error`, which is printed last.
    pub(crate) fn failed(mut self, error: Error) -> Self {
        if !error.diagnostics().is_empty() {
            self.json["diagnostics"] = json!(error.diagnostics());
        }
        Self { error: Some(error), ..self }
    }

    /// Counts skills that were left out. They have been printed already.
    pub(crate) fn with_failures(mut self, failures: Vec<Failure>) -> Self {
        self.json["failures"] = json!(failures);
        Self { failures, ..self }
    }

    /// Raises the exit code, for a check that found something.
    pub(crate) fn exit_at_least(self, code: u8) -> Self {
        Self { exit_code: self.exit_code.max(code), ..self }
    }

    pub(crate) fn with_field(mut self, name: &str, value: Value) -> Self {
        self.json[name] = value;
        self
    }

    /// Whether the command ended early, as opposed to leaving some skills out.
    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The error that ended the command early, if one did.
    pub(crate) fn into_result(self) -> Result<(), Error> {
        self.error.map_or(Ok(()), Err)
    }

    pub(crate) fn exit_code(&self) -> u8 {
        let errors = self.failures.iter().map(Failure::error).chain(&self.error);
        errors.map(|error| error.kind().exit_code()).fold(self.exit_code, u8::max)
    }

    pub(crate) fn into_json(self) -> Value {
        let mut json = self.json;
        json["error"] = json!(self.error);
        json["schema_version"] = JSON_VERSION.into();
        json
    }

    pub(crate) fn finish(self, printer: &Printer) -> ExitCode {
        printer.clear_progress();
        if let Some(error) = &self.error {
            printer.error(error);
        }
        let code = self.exit_code();
        if !self.json.is_null() {
            printer.json(&self.into_json());
        }
        match printer.take_lost_output() {
            None => code.into(),
            Some(cause) => {
                printer.error(&Error::from(cause).context("standard output"));
                code.max(1).into()
            }
        }
    }
}
