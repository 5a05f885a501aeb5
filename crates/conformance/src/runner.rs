//! Putting cases to an adapter, several at once.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::adapter::Adapter;
use crate::case::{Case, Kind};
use crate::error::{Error, ErrorKind, Result};
use crate::protocol::{self, Capability, Description, Request};
use crate::results::{Outcome, Results, Verdict};
use crate::sandbox::Sandbox;

/// Runs cases against one adapter.
#[derive(Clone, Debug)]
pub struct Runner {
    adapter: Adapter,
    jobs: NonZeroUsize,
}

impl Runner {
    /// A runner for the adapter `program`. That starts in a throwaway project, so a path to it, or
    /// among its arguments, must be absolute.
    pub fn new(program: impl Into<OsString>) -> Self {
        let adapter = Adapter {
            program: program.into(),
            arguments: Vec::new(),
            timeout: Duration::from_mins(2),
            stop: Arc::default(),
        };
        Self { adapter, jobs: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN) }
    }

    /// Adds arguments for the adapter.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.adapter.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// How long the adapter may take for one request. The default is two minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.adapter.timeout = timeout;
        self
    }

    /// How many cases run at once. The default is one for each processor.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs, ..self }
    }

    /// Once `flag` is set, the adapters are killed and the run ends with an error.
    pub fn stop_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.adapter.stop = flag;
        self
    }

    /// Runs `cases`, and shows each outcome to `observe` as it comes.
    pub fn run<'a>(
        &self,
        cases: &[&'a Case],
        observe: impl Fn(&Outcome<'a>) + Sync,
    ) -> Result<Results<'a>> {
        let description = self.describe()?;
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<(usize, Outcome<'a>)>> {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::SeqCst);
                let Some(case) = cases.get(index) else { return Ok(done) };
                // After an error there are no results, so the other threads may stop too.
                let outcome = (self.run_case(case, &description))
                    .inspect_err(|_| next.store(cases.len(), Ordering::SeqCst))?;
                observe(&outcome);
                done.push((index, outcome));
            }
        };
        let mut done = thread::scope(|scope| -> Result<_> {
            let threads = (0..self.jobs.get().min(cases.len()))
                .map(|_| thread::Builder::new().spawn_scoped(scope, work))
                .collect::<Result<Vec<_>, _>>()?;
            let mut done = Vec::new();
            for thread in threads {
                done.extend(
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(done)
        })?;
        done.sort_by_key(|(index, _)| *index);
        let outcomes = done.into_iter().map(|(_, outcome)| outcome).collect();
        Ok(Results { client: description.name, outcomes })
    }

    fn describe(&self) -> Result<Description> {
        let fail = |message: String| Error::new(ErrorKind::Adapter, message);
        let description: Description = (self.adapter.ask(&Request::Describe, &Sandbox::new()?)?)
            .map_err(|fault| fail(format!("asked to describe itself, {fault}")))?;
        let (theirs, ours) = (description.protocol, protocol::VERSION);
        if theirs != ours {
            return Err(fail(format!(
                "the adapter speaks protocol {theirs}, and this runner {ours}"
            )));
        }
        // A misspelt capability would turn its cases, failing ones too, into unsupported ones.
        let is_unknown =
            |name: &&String| serde_json::from_value::<Capability>(name.as_str().into()).is_err();
        if let Some(name) = description.capabilities.iter().find(is_unknown) {
            return Err(fail(format!("the adapter claims `{name:.40}`, which is no capability")));
        }
        Ok(description)
    }

    fn run_case<'a>(&self, case: &'a Case, description: &Description) -> Result<Outcome<'a>> {
        let start = Instant::now();
        let mut lacking: Vec<String> = case.needs.iter().map(Capability::to_string).collect();
        lacking.retain(|need| !description.capabilities.contains(need));
        let verdict = if lacking.is_empty() {
            let faults = match &case.kind {
                Kind::Parser(parser) => parser.run(&case.files, &self.adapter),
                Kind::Client(client) => client.run(&case.files, &self.adapter),
            };
            let faults = faults.map_err(|error| error.context(case.id()))?;
            if faults.is_empty() { Verdict::Passed } else { Verdict::Failed(faults) }
        } else {
            Verdict::Unsupported(lacking)
        };
        Ok(Outcome { case, verdict, duration: start.elapsed() })
    }
}
