//! Running a client case: two origins, a sandbox, and one run of the client for each step.

use crate::adapter::{Adapter, Answered};
use crate::case::ClientCase;
use crate::error::Result;
use crate::judge::Evidence;
use crate::mcp;
use crate::origin::Origin;
use crate::protocol::{Reply, Request};
use crate::sandbox::{self, Sandbox};
use crate::script::{Action, Step};
use crate::template::{Expander, Files};

/// The skill that a step picks unless it says otherwise.
const DEFAULT_PICK: &str = "orders";

struct Stage {
    site: Origin,
    other: Origin,
    sandbox: Sandbox,
}

impl ClientCase {
    /// The ways in which the adapter fails the first step that it fails.
    pub(crate) fn run(&self, files: &Files, adapter: &Adapter) -> Result<Vec<String>> {
        let (site, other) = (Origin::start(false)?, Origin::start(true)?);
        let (site_url, other_url) = (site.url(), other.url());
        let mut stage = Stage { site, other, sandbox: Sandbox::new()? };
        let root = stage.sandbox.root().to_string_lossy().into_owned();
        let values = [("origin", &*site_url), ("other", &other_url), ("sandbox", &root)];
        let (mut files, mut routes) = (files.clone(), self.serve.clone());

        for (index, step) in self.steps.iter().enumerate() {
            files.extend(step.files.clone());
            routes.extend(step.serve.clone());
            let mut expander = Expander::new(&files, &values);
            stage.site.serve(&routes, &mut expander)?;
            stage.other.serve(&routes, &mut expander)?;
            stage.prepare(step, &mut expander)?;
            let mut faults = match stage.ask(step, &mut expander, adapter)? {
                Ok(reply) => {
                    let mut faults = match step.action {
                        Action::Mcp => mcp::judge(step, &files, &reply, adapter, &stage.sandbox)?,
                        _ => Vec::new(),
                    };
                    faults.extend(stage.evidence(reply, index == 0).judge(step, &mut expander)?);
                    faults
                }
                Err(fault) => vec![fault],
            };
            if self.steps.len() > 1 {
                for fault in &mut faults {
                    *fault = format!("step {}: {fault}", index + 1);
                }
            }
            if !faults.is_empty() {
                return Ok(faults);
            }
        }
        Ok(Vec::new())
    }
}

impl Stage {
    fn prepare(&mut self, step: &Step, expander: &mut Expander<'_>) -> Result<()> {
        if step.new_project {
            self.sandbox.enter_new_project()?;
        }
        for (path, content) in &step.place {
            sandbox::write(&self.sandbox.skills_dir().join(path), expander.bytes(content)?)?;
        }
        Ok(())
    }

    fn ask(
        &self,
        step: &Step,
        expander: &mut Expander<'_>,
        adapter: &Adapter,
    ) -> Result<Answered<Reply>> {
        let url =
            &step.url.as_ref().map_or_else(|| Ok(self.site.url()), |url| expander.text(url))?;
        let key = step.accept_key.as_ref().map(|key| expander.text(key)).transpose()?;
        let pick = &step.pick.clone().unwrap_or_else(|| vec![DEFAULT_PICK.to_owned()]);
        let allow_origins = &Vec::from_iter(step.allow_other.then(|| self.other.url()));
        let (skills_dir, answer) = (&self.sandbox.skills_dir(), step.answer);
        let listing = &mcp::listing_request();
        let request = match step.action {
            Action::List => Request::List { url },
            Action::Catalog => Request::Catalog { skills_dir },
            // The server chooses its URIs, so each such step starts by learning them.
            Action::Mcp => Request::Mcp { skills_dir, request: listing },
            Action::Install => {
                let (accept_key, any_schema) = (key.as_deref(), step.any_schema);
                Request::Install {
                    url,
                    pick,
                    answer,
                    allow_origins,
                    accept_key,
                    any_schema,
                    skills_dir,
                }
            }
        };
        adapter.ask(&request, &self.sandbox)
    }

    fn evidence(&self, reply: Reply, is_first_step: bool) -> Evidence<'_> {
        Evidence {
            reply,
            log: self.site.take_log().into_iter().chain(self.other.take_log()).collect(),
            was_drained: self.site.was_drained() || self.other.was_drained(),
            sandbox: &self.sandbox,
            is_first_step,
        }
    }
}
