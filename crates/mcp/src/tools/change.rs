//! What the tools that change skills have in common: the person's consent, and the report.

use skillfetch_lib::catalog::Catalog;
use skillfetch_lib::{
    Change, Client, Error, ErrorKind, Failure, Outcome, Proposal, Result, ScopeKind, SkillName,
    visible,
};

use super::reply::explain;
use super::{Reply, remote};
use crate::person::{Person, Reviewer};
use crate::question::Verb;
use crate::text::{line, lines};

const FAILURES: usize = 10;
const REMARKS: usize = 10;

pub(super) const CANNOT_ASK: &str = "This needs the user's approval, and this client cannot ask for \
    it (it has no elicitation).";

/// Shows `proposal` to the person, carries it out on a yes, and says what came of it.
pub(super) async fn apply(
    client: &Client,
    proposal: Proposal,
    verb: Verb,
    person: Person,
) -> Result<Reply> {
    let mut reviewer = Reviewer { person, verb, review: proposal.review() };
    let outcome = client.install(proposal, &mut reviewer).await?;
    Ok(report(&outcome, verb, &client.catalog().await))
}

/// For a client that cannot ask: the command with which the user can do it. It has no `--yes`, so
/// the terminal still shows the review and asks.
pub(super) fn hand_over(arguments: &[&str], scope: ScopeKind) -> Result<Reply> {
    // No quoting makes a control character safe to paste into a terminal.
    let arguments = shlex::try_join(arguments.iter().copied())
        .ok()
        .filter(|text| visible(text) == **text && !text.contains('\t'))
        .ok_or_else(|| Error::new(ErrorKind::Usage, "the name has hidden characters"))?;
    Ok(Reply::failure(format!(
        "{CANNOT_ASK} Nothing was changed. Ask the user to run this in a terminal, in the \
         project's folder:\n\nskillfetch {arguments}{}",
        scope.flag()
    )))
}

fn report(outcome: &Outcome, verb: Verb, catalog: &Result<Catalog>) -> Reply {
    let (done, unchanged) = match verb {
        Verb::Install => ("Installed", "is already installed"),
        Verb::Update => ("Updated", "is up to date"),
        Verb::Remove => ("Removed", "is not installed"),
        Verb::Save => ("Saved", "has this very text already"),
    };
    let plan = outcome.plan();
    let next_step = |name: &SkillName| match catalog.as_ref().map(|shown| shown.get(name.as_str()))
    {
        _ if verb == Verb::Remove => String::new(),
        Ok(Ok(skill)) => format!(" Read it with load_skill, as `{}`.", skill.name()),
        Ok(Err(cause)) => format!(" However, {}.", line(cause)),
        Err(cause) => format!(" However, {}.", line(cause)),
    };
    let changed = plan.changes().iter().map(Change::name);
    let mut text: Vec<String> =
        changed.map(|name| format!("{done} {name}.{}", next_step(name))).collect();
    text.extend(
        plan.unchanged().iter().map(|name| format!("{name} {unchanged}.{}", next_step(name))),
    );
    text.extend(lines(outcome.remarks(), REMARKS));
    let failures = outcome.failures();
    let reply = if failures.is_empty() {
        Reply::text(text.join("\n"))
    } else {
        let skipped = |failure: &Failure| {
            let context = format!("`{}` was not {}", failure.name(), done.to_lowercase());
            explain(&failure.error().clone().context(context))
        };
        text.extend(failures.iter().take(FAILURES).map(skipped));
        if failures.len() > FAILURES {
            text.push(format!("[cut: {} more skipped]", failures.len() - FAILURES));
        }
        if matches!(verb, Verb::Install | Verb::Update) {
            text.push(format!("\n{}", remote::UNTRUSTED));
        }
        Reply::failure(text.join("\n"))
    };
    Reply { has_changed_skills: !plan.is_empty(), ..reply }
}
