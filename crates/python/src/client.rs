//! The operations. Each starts one method of the library's client.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use skillfetch_lib::{
    self as lib, Bundle, Change, Confirmation, Digest, Entry, Environment, Event, Listed,
    Provenance, Severity, Source,
};

use crate::asker::Files;
use crate::call::{Call, lock};
use crate::catalog::Catalog;
use crate::error::exception;
use crate::settings::{self, parse_each, parse_text};
use crate::stages::{Downloads, Offer, Proposal};

type Keywords<'py> = Bound<'py, PyDict>;

/// A source as it was typed, or a path, which is always a folder's or an archive's.
#[derive(FromPyObject)]
enum Typed {
    Text(String),
    Path(PathBuf),
}

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Client {
    pub(crate) client: lib::Client,
    /// What the user should hear of, each with whether it is a warning.
    remarks: Arc<Mutex<Vec<(bool, String)>>>,
}

#[pymethods]
impl Client {
    #[new]
    fn new(
        py: Python<'_>,
        cwd: PathBuf,
        home: PathBuf,
        env: HashMap<OsString, OsString>,
        settings: Keywords<'_>,
    ) -> PyResult<Self> {
        let remarks = Arc::<Mutex<Vec<_>>>::default();
        let heard = Arc::clone(&remarks);
        let builder = lib::Client::builder(Environment::new(cwd, home).with_variables(env))
            .on_event(move |event| lock(&heard).extend(remark(event)));
        let builder = settings::configure(builder, &settings)?;
        Ok(Self { client: py.detach(|| builder.build()).map_err(exception)?, remarks })
    }

    fn take_remarks(&self) -> Vec<(bool, String)> {
        std::mem::take(&mut lock(&self.remarks))
    }

    fn discover(
        &self,
        source: Typed,
        reference: Option<String>,
        path: Option<String>,
        full_depth: bool,
        expecting: Vec<String>,
    ) -> PyResult<Call> {
        let client = self.client.clone();
        Call::start(|mut asker| async move {
            let mut source = match source {
                Typed::Text(text) => client.resolve_source(&text).await?,
                Typed::Path(path) => Source::local(client.environment().absolute(&path)),
            };
            if let Some(reference) = reference {
                if let Some(path) = source.local_path() {
                    source = Source::local(client.environment().absolute(path));
                }
                source = source.at_ref(&reference)?;
            }
            if let Some(path) = path {
                source = source.at_path(&path)?;
            }
            let named = source.skill().map(str::to_owned);
            let source =
                source.full_depth(full_depth).expecting(expecting.into_iter().chain(named.clone()));
            Ok(Offer::new(client.discover(&source, &mut asker).await?, named))
        })
    }

    fn download(&self, offer: &Offer, names: Vec<String>, options: Keywords<'_>) -> PyResult<Call> {
        let (client, offer) = (self.client.clone(), Arc::clone(&offer.inner));
        let options = settings::options(&options)?;
        Call::start(|mut asker| async move {
            let mut picked: Vec<&Entry> = Vec::new();
            for name in &names {
                let with_name = |error: lib::Error| error.context(format_args!("`{name}`"));
                picked.extend(offer.select(name).map_err(with_name)?);
            }
            if picked.is_empty() {
                offer.require_skills()?;
            }
            let downloads = client.download(&offer, &picked, &options, &mut asker).await;
            Ok(Downloads::new(downloads, options))
        })
    }

    fn plan(&self, downloads: &Downloads) -> PyResult<Call> {
        let (downloads, options) = downloads.inner.take("downloads")?;
        let client = self.client.clone();
        Call::start(|_| async move { client.plan(downloads, &options).await.map(Proposal::from) })
    }

    fn plan_update(&self, names: Bound<'_, PyAny>, options: Keywords<'_>) -> PyResult<Call> {
        let (names, options) = (parse_each(&names)?, settings::options(&options)?);
        let client = self.client.clone();
        Call::start(|mut asker| async move {
            client.plan_update(names, &options, &mut asker).await.map(Proposal::from)
        })
    }

    fn plan_sync(&self, options: Keywords<'_>) -> PyResult<Call> {
        let (client, options) = (self.client.clone(), settings::options(&options)?);
        Call::start(|mut asker| async move {
            let proposal = client.plan_checked_sync(&options, Confirmation::Possible, &mut asker);
            proposal.await.map(Proposal::from)
        })
    }

    fn plan_remove(&self, names: Bound<'_, PyAny>, options: Keywords<'_>) -> PyResult<Call> {
        let (names, options) = (parse_each(&names)?, settings::options(&options)?);
        let client = self.client.clone();
        Call::start(|_| async move {
            client.plan_remove(names, None, &options).await.map(Proposal::from)
        })
    }

    fn plan_draft(
        &self,
        name: &str,
        description: String,
        instructions: String,
        options: Keywords<'_>,
    ) -> PyResult<Call> {
        let (name, options) = (parse_text(name)?, settings::options(&options)?);
        let client = self.client.clone();
        Call::start(|_| async move {
            client.plan_draft(name, &description, &instructions, &options).await.map(Proposal::from)
        })
    }

    /// With a `digest`, that stands for the approval.
    fn install(&self, proposal: &Proposal, digest: Option<&str>) -> PyResult<Call> {
        let digest = digest.map(parse_text::<Digest>).transpose()?;
        let (client, proposal) = (self.client.clone(), proposal.inner.take("a proposal")?);
        Call::start(|mut asker| async move {
            let outcome = if let Some(digest) = digest {
                client.install_reviewed(proposal, digest).await?
            } else {
                asker.review = Some(proposal.review());
                client.install(proposal, &mut asker).await?
            };
            let plan = outcome.plan();
            let json = json!({
                "changed": plan.changes().iter().map(Change::name).collect::<Vec<_>>(),
                "unchanged": plan.unchanged(),
                "declined": outcome.declined(),
                "failures": outcome.failures(),
                "diagnostics": plan.remarks().iter().chain(outcome.remarks()).collect::<Vec<_>>(),
            });
            Ok(json.to_string())
        })
    }

    fn approve_in_memory(&self, downloads: &Downloads) -> PyResult<Call> {
        let (downloads, options) = downloads.inner.take("downloads")?;
        let client = self.client.clone();
        Call::start(|mut asker| async move {
            let approved = client.approve_in_memory(downloads, &options, &mut asker).await?;
            let skills: Vec<Value> = approved.skills().iter().map(in_memory).collect();
            let files = approved.skills().iter().map(|skill| (skill.name().clone(), skill.clone()));
            let json = json!({"skills": skills, "failures": approved.failures()});
            Ok((json.to_string(), Files(Arc::new(files.collect()))))
        })
    }

    fn list(&self, scope: Option<&str>) -> PyResult<Call> {
        let (client, scope) = (self.client.clone(), scope.map(parse_text).transpose()?);
        Call::start(|_| async move {
            Ok(client.list(scope).await?.iter().map(listed).collect::<Value>().to_string())
        })
    }

    fn audit(&self, paths: Vec<PathBuf>, options: Keywords<'_>) -> PyResult<Call> {
        let (client, options) = (self.client.clone(), settings::options(&options)?);
        Call::start(|_| async move { Ok(json!(client.audit(paths, &options).await?).to_string()) })
    }

    fn catalog(&self, folders: Vec<PathBuf>) -> PyResult<Call> {
        let client = self.client.clone();
        Call::start(|_| async move {
            Ok(Catalog(if folders.is_empty() {
                client.catalog().await?
            } else {
                client.catalog_of(folders).await?
            }))
        })
    }
}

fn remark(event: Event<'_>) -> Option<(bool, String)> {
    match event {
        Event::Remark { remark, .. } => {
            Some((remark.severity() != Severity::Note, remark.to_string()))
        }
        Event::Waiting { path, .. } => {
            let path = path.to_string_lossy();
            Some((true, format!("waiting for another process to unlock {}", lib::visible(&path))))
        }
        _ => None,
    }
}

fn in_memory(skill: &Bundle) -> Value {
    json!({
        "name": skill.name(),
        "description": skill.skill_md().description(),
        "instructions": skill.skill_md().body().trim(),
        "frontmatter": skill.skill_md().frontmatter(),
        "files": skill.files().keys().collect::<Vec<_>>(),
    })
}

fn listed(Listed { skill, loads, .. }: &Listed) -> Value {
    let mut json = json!(Provenance::of(skill));
    json["name"] = json!(skill.name());
    json["scope"] = json!(skill.scope());
    json["paths"] = skill.folders().iter().map(|folder| folder.path.to_string_lossy()).collect();
    json["state"] = json!(skill.state());
    json["loads"] = json!(loads);
    json
}
