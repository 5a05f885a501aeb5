//! What a run found.

use std::time::Duration;

use serde::Serialize;

use crate::case::Case;
use crate::rule::Level;

/// How a client did in one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", content = "reasons", rename_all = "lowercase")]
pub enum Verdict {
    /// It did what the rule asks.
    Passed,
    /// It did not, or it crashed or timed out. The reasons may quote the adapter, unescaped.
    Failed(Vec<String>),
    /// The case was not run, because the adapter lacks these capabilities.
    Unsupported(Vec<String>),
}

/// A case with its verdict.
#[derive(Debug, Serialize)]
pub struct Outcome<'a> {
    #[serde(flatten)]
    pub(crate) case: &'a Case,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
    #[serde(skip)]
    pub(crate) duration: Duration,
}

impl<'a> Outcome<'a> {
    /// The case that was put.
    pub fn case(&self) -> &'a Case {
        self.case
    }

    /// How the client did.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }
}

/// How many cases had each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// See [`Verdict::Passed`].
    pub passed: usize,
    /// See [`Verdict::Failed`].
    pub failed: usize,
    /// See [`Verdict::Unsupported`].
    pub unsupported: usize,
}

/// The outcomes of one run.
#[derive(Debug)]
pub struct Results<'a> {
    pub(crate) client: String,
    pub(crate) outcomes: Vec<Outcome<'a>>,
}

impl<'a> Results<'a> {
    /// The name that the adapter gave, unescaped.
    pub fn client(&self) -> &str {
        &self.client
    }

    /// One outcome for each case, in the cases' order.
    pub fn outcomes(&self) -> &[Outcome<'a>] {
        &self.outcomes
    }

    /// Counts the verdicts at `level`.
    pub fn tally(&self, level: Level) -> Tally {
        let mut tally = Tally::default();
        for outcome in self.outcomes.iter().filter(|outcome| outcome.case.rule().level == level) {
            match outcome.verdict {
                Verdict::Passed => tally.passed += 1,
                Verdict::Failed(_) => tally.failed += 1,
                Verdict::Unsupported(_) => tally.unsupported += 1,
            }
        }
        tally
    }
}
