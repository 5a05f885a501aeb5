//! Sources that are reached with the user's own keys or files, and so must be allowed first.

use std::collections::BTreeSet;

use skillfetch_format::{Decision, Error, ErrorKind, NextStep, Origin, Result, Source, Url};
use skillfetch_git::Surroundings;
use skillfetch_install::ScopeKind;

use super::consent::{Answers, Consent, Question};
use crate::Client;

/// What the host lets a client use. A model may be choosing the source, so nothing is by default.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub(crate) struct Access {
    pub(crate) ssh: bool,
    pub(crate) local: bool,
    pub(crate) git_logins: bool,
    pub(crate) prompts: bool,
}

impl Client {
    pub(super) async fn check_ssh(&self, url: &Url) -> Result<()> {
        if !self.0.access.ssh {
            return Err(not_allowed(
                url,
                "is reached over SSH, with the user's keys",
                NextStep::AllowSsh,
            ));
        }
        self.0.fetcher.check_ssh(url).await
    }

    pub(super) fn check_local(&self, url: &Url) -> Result<()> {
        if !self.0.access.local {
            return Err(not_allowed(url, "is on this machine", NextStep::AllowLocal));
        }
        self.0.config.origin_lists.check(&Origin::of(url), url)
    }

    /// Where git and ssh run.
    pub(super) fn surroundings(&self) -> Surroundings {
        let variables = self.environment().variables();
        Surroundings {
            variables: variables.map(|(name, value)| (name.clone(), value.clone())).collect(),
            folder: self.environment().current_dir().to_owned(),
            may_prompt: self.0.access.prompts,
        }
    }

    /// Anyone may have written a project's lock. So a source that it names off the web, and outside
    /// the project, must be `approved` from before, or granted, or the user is asked.
    pub(crate) async fn admit_recorded(
        &self,
        source: &Source,
        approved: &BTreeSet<Origin>,
        answers: &Answers,
        consent: &mut impl Consent,
    ) -> Result<()> {
        let (origin, project) = (source.origin(), self.scope(ScopeKind::Project)?);
        match source.url().scheme() {
            "ssh" => self.check_ssh(source.url()).await?,
            "file" => self.check_local(source.url())?,
            _ => return Ok(()),
        }
        let path = source.url().to_file_path().ok().filter(|_| source.url().scheme() == "file");
        let real =
            path.as_ref().map(|path| dunce::canonicalize(path).unwrap_or_else(|_| path.clone()));
        let [seems_inside, is_inside] =
            [path, real].map(|path| path.is_some_and(|path| path.starts_with(project.root())));
        // Version control can change a link in the project, so no earlier approval holds through one.
        let leads_out = seems_inside && !is_inside;
        if is_inside && source.local_path().is_some()
            || approved.contains(&origin) && !leads_out
            || answers.grants.contains(&origin)
            || consent.ask(Question::RecordedSource { source }).await == Decision::Approve
        {
            return Ok(());
        }
        let way = match source.url().scheme() {
            "ssh" => "is reached with your SSH keys",
            _ if source.local_path().is_some() => "is outside the project",
            _ => "is on this machine",
        };
        let message = format!("the lock names {source}, which {way}");
        Err(Error::new(ErrorKind::OriginNotGranted, message)
            .suggest([NextStep::AllowOrigin { origin }], |[allow]| {
                format!("if you trust the lock, pass {allow}")
            }))
    }
}

fn not_allowed(url: &Url, reason: &str, step: NextStep) -> Error {
    Error::new(ErrorKind::ForbiddenAddress, format!("{url} {reason}, which is not allowed here"))
        .suggest([step], |_| {
            "use an https source, or add it with `skillfetch add` in a terminal".to_owned()
        })
}
