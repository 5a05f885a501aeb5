//! The library's errors as Python's exceptions.

use pyo3::prelude::*;
use serde_json::json;
use skillfetch_lib::{Error, ErrorKind};

/// The exception for `error`. Call it only on a thread of Python's.
pub(crate) fn exception(error: Error) -> PyErr {
    let made = Python::attach(|py| {
        let errors = py.import("skillfetch._errors")?;
        errors.call_method1("from_json", (json!(error).to_string(),)).map(PyErr::from_value)
    });
    made.unwrap_or_else(|cause| cause)
}

/// The command's exit code for an error's code.
#[pyfunction]
pub(crate) fn exit_code(code: &str) -> u8 {
    code.parse().map_or(1, ErrorKind::exit_code)
}
