//! The parsers, under the default limits.

use pyo3::prelude::*;
use serde_json::json;
use skillfetch_lib::{Limits, Listing, Origin, SkillMd, UnknownSchema};

use crate::error::exception;

#[pyfunction]
pub(crate) fn parse_skill_md(
    py: Python<'_>,
    data: &[u8],
    strict: bool,
    folder: Option<&str>,
) -> PyResult<String> {
    let limits = Limits::default();
    let skill = py.detach(|| {
        if strict {
            SkillMd::parse_strict(data, folder, &limits)
        } else {
            SkillMd::parse(data, &limits)
        }
    });
    let skill = skill.map_err(exception)?;
    let json = json!({
        "name": skill.name(),
        "description": skill.description(),
        "frontmatter": skill.frontmatter(),
        "body": skill.body(),
        "diagnostics": skill.diagnostics(),
    });
    Ok(json.to_string())
}

#[pyfunction]
pub(crate) fn parse_llms_txt(py: Python<'_>, data: &[u8], base: &str) -> PyResult<String> {
    let listing = py.detach(|| {
        Listing::from_llms_txt(data, &Origin::parse_typed_url(base)?, &Limits::default())
    });
    Ok(json!(listing.map_err(exception)?).to_string())
}

#[pyfunction]
pub(crate) fn parse_index(
    py: Python<'_>,
    data: &[u8],
    base: &str,
    any_schema: bool,
) -> PyResult<String> {
    let schema = if any_schema { UnknownSchema::Read } else { UnknownSchema::Skip };
    let listing = py.detach(|| {
        Listing::from_index(data, &Origin::parse_typed_url(base)?, schema, &Limits::default())
    });
    Ok(json!(listing.map_err(exception)?).to_string())
}

/// `text` with its control and invisible characters spelled out, so that it is safe to print.
#[pyfunction]
pub(crate) fn visible(text: &str) -> String {
    skillfetch_lib::visible(text).into_owned()
}
