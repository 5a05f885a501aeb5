//! Planning to keep a skill that an agent has written.

use skillfetch_fetch::{Download, MemoryBudget};
use skillfetch_format::{Bundle, Error, ErrorKind, NextStep, Result, SkillName};
use skillfetch_install::{Overwrite, ScopeKind};

use super::collisions::NameCollisions;
use super::includes::Node;
use crate::client::blocking;
use crate::{Client, Downloads, Options, Proposal};

impl Client {
    /// Plans to install the skill that an agent has drafted, or to revise its earlier draft of that
    /// `name`. Nothing is written. The approver must show all of
    /// [`drafted_text`](crate::SkillReview::drafted_text); a draft too long for that is refused.
    ///
    /// Whatever `options` say, it neither replaces nor hides any other skill, and leaves a draft alone
    /// that is pinned or edited.
    pub async fn plan_draft(
        &self,
        name: SkillName,
        description: &str,
        instructions: &str,
        options: &Options,
    ) -> Result<Proposal> {
        let bundle = Bundle::drafted(&name, description, instructions, self.limits())?;
        let options = Options { name: None, overwrite: Overwrite::Never, ..options.clone() };
        self.check_name_is_free(&name, &options).await?;
        let (asked, url) = (bundle.publisher().clone(), bundle.entry().url().clone());
        let node = Node { url, name: name.to_string(), is_picked: true, includes: Vec::new() };
        let downloads = Downloads {
            skills: vec![(node, Download::of(bundle, &MemoryBudget::default(), self.limits())?)],
            failures: Vec::new(),
            asked,
            listing_remarks: Vec::new(),
            unread_listing: None,
        };
        let proposal = self.plan(downloads, &options).await?;
        match proposal.failures().first() {
            Some(failure) => Err(without_force(failure.error(), &name, options.scope)),
            None => Ok(proposal),
        }
    }

    /// Agents see one skill of a name, so a namesake in any of their folders, in either scope, would
    /// be as good as replaced.
    async fn check_name_is_free(&self, name: &SkillName, options: &Options) -> Result<()> {
        let catalog = self.catalog().await?.for_user();
        let (client, scope, name) = (self.clone(), self.destination(options)?.0, name.clone());
        blocking(move || {
            let whose = match client.open(&scope)?.record(&name) {
                Ok(record) if record.is_by_agent() && record.is_edited() => {
                    let message = format!("the user has edited the draft `{name}`");
                    return Err(Error::new(ErrorKind::Edited, message)
                        .with_hint(leave_to_the_user(&name, scope.kind())));
                }
                Ok(record) if record.is_by_agent() => return Ok(()),
                Ok(record) => format!("from {}", record.publisher()),
                Err(_) => {
                    let shown =
                        catalog.get(name.as_str()).ok().map(|one| one.location().to_owned());
                    let hidden = catalog.hidden().iter().find(|one| one.name == name.as_str());
                    let found = (shown.or(hidden.map(|one| one.location.clone()))).or_else(|| {
                        NameCollisions::beside(&scope, &[], client.environment()).find(&name)
                    });
                    let Some(path) = found else { return Ok(()) };
                    format!("at {}", path.display())
                }
            };
            let message = format!("there is already a skill `{name}`, {whose}");
            Err(Error::new(ErrorKind::Conflict, message).with_hint("give the draft another name"))
        })
        .await
    }
}

fn leave_to_the_user(name: &SkillName, scope: ScopeKind) -> String {
    format!(
        "tell the user what you would change, since `skillfetch edit{} {name}` keeps their edit and can add yours; \
         else give the draft another name",
        scope.flag()
    )
}

/// `error` without the advice to force the change, which nobody can do for a draft.
fn without_force(error: &Error, name: &SkillName, scope: ScopeKind) -> Error {
    let steps = error.next_steps();
    if steps.iter().any(|step| matches!(step, NextStep::Unpin { .. })) {
        return Error::new(error.kind(), format!("the draft `{name}` is pinned")).with_hint(
            "the user can `unpin` it to let it be revised; else give the draft another name",
        );
    }
    let hint = match error.kind() {
        ErrorKind::Edited => leave_to_the_user(name, scope),
        _ if steps.contains(&NextStep::Force) => {
            "a draft never replaces the user's own files; give it another name".to_owned()
        }
        _ => return error.clone(),
    };
    let plain = Error::new(error.kind(), error.to_string());
    error.details().iter().fold(plain, Error::with_detail).with_hint(hint)
}
