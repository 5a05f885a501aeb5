//! The catalog. Its reads are short and local, so they run on the caller's thread, without the GIL.

use pyo3::prelude::*;
use serde_json::{Value, json};
use skillfetch_lib::catalog::{self, Hidden, Skill};

use crate::error::exception;

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Catalog(pub(crate) catalog::Catalog);

#[pymethods]
impl Catalog {
    #[getter]
    fn json(&self) -> String {
        let hidden = |Hidden { name, location, reason, .. }: &Hidden| {
            json!({
                "name": name,
                "location": location.to_string_lossy(),
                "reason": reason.code(),
                "message": reason.to_string(),
            })
        };
        let json = json!({
            "skills": self.0.skills().iter().map(describe).collect::<Value>(),
            "hidden": self.0.hidden().iter().map(hidden).collect::<Value>(),
        });
        json.to_string()
    }

    fn to_xml(&self) -> String {
        self.0.to_xml()
    }

    fn for_user(&self) -> Self {
        Self(self.0.for_user())
    }

    fn select(&self, py: Python<'_>, prompt: &str, token_budget: usize) -> Self {
        Self(py.detach(|| self.0.select(prompt, token_budget)))
    }

    fn search(&self, py: Python<'_>, query: &str, cursor: Option<&str>) -> PyResult<String> {
        let page = py.detach(|| self.0.search(query, cursor)).map_err(exception)?;
        let skills: Value = page.items.iter().copied().map(describe).collect();
        Ok(json!({"skills": skills, "total": page.total, "next_cursor": page.next_cursor})
            .to_string())
    }

    fn load(&self, py: Python<'_>, name: &str, arguments: Option<&str>) -> PyResult<String> {
        let loaded = py.detach(|| self.0.load(name, arguments)).map_err(exception)?;
        let json = json!({
            "instructions": loaded.instructions(),
            "files": loaded.files(),
            "text": loaded.to_string(),
        });
        Ok(json.to_string())
    }

    fn read_resource(&self, py: Python<'_>, name: &str, resource: &str) -> PyResult<Vec<u8>> {
        Ok(py.detach(|| self.0.read_resource(name, resource)).map_err(exception)?.bytes().to_vec())
    }
}

fn describe(skill: &Skill) -> Value {
    json!({
        "name": skill.name(),
        "description": skill.description(),
        "location": skill.location().to_string_lossy(),
    })
}
