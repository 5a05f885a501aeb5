//! Finding every problem of a site, a skill or a file in one run.

mod agreement;
mod artifact;
mod companions;
mod headers;
mod host;
mod listed;
mod local;
mod own_base;
mod places;
mod site;
mod target;

use skillfetch_fetch::{Fetcher, Grants};
use skillfetch_format::{Profile, Result};

use self::host::Host;
pub use self::site::Findings;
use self::site::SiteCheck;
pub use self::target::Target;
use crate::skill_rules::Rules;
use crate::{Base, problem};

/// Checks a [`Target`]. It writes no file of a skill to disk.
pub struct Checker {
    fetcher: Fetcher,
    grants: Grants,
    rules: Rules,
    base: Option<Base>,
}

impl Checker {
    /// A checker that keeps the limits and the policy of `fetcher`, and requests no origin but the
    /// target's and those of `grants`.
    pub fn new(fetcher: &Fetcher, grants: &Grants) -> Self {
        let rules = Rules { limits: fetcher.limits().clone(), ..Rules::default() };
        Self { fetcher: fetcher.clone(), grants: grants.clone(), rules, base: None }
    }

    /// The dialect that each SKILL.md is held to. The default is the Agent Skills specification.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.rules.profile = profile;
        self
    }

    /// Where a site's folder will be served. The default is the base that it was published with.
    pub fn base(self, base: Option<Base>) -> Self {
        Self { base, ..self }
    }

    /// Checks `target`. It fails only if the target itself cannot be reached.
    pub async fn check(&self, target: &Target) -> Result<Findings> {
        let mut findings = match target {
            Target::Path(path) => local::check(self, path).await?,
            Target::Site(source) => {
                let host = Host::live(self.fetcher.inspector(Some(source), &self.grants));
                let mut site = SiteCheck::new(host, &self.rules);
                places::read_live(&mut site, self, source).await?;
                site.check_skills().await;
                site.finish(&source.to_string())
            }
        };
        problem::arrange(&mut findings.problems);
        Ok(findings)
    }
}
