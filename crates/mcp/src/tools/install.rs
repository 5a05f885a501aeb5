//! `install_skill`.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::catalog::Catalog;
use skillfetch_lib::{Change, Client, Error, Failure, Options, Outcome, Result, SkillName, Source};

use super::reply::explain;
use super::{Reply, remote, string_arguments};
use crate::person::{Person, Reviewer};
use crate::text::{line, lines};

pub(super) const NAME: &str = "install_skill";

const FAILURES: usize = 10;
const REMARKS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    source: String,
    name: String,
}

pub(super) fn definition() -> Tool {
    let description = "Propose to install one skill of a website or a git repository into the project. The user \
        is shown a review and decides; you cannot approve for them.";
    let name = ("name", "The skill's name, as discover_skills gave it.");
    Tool::new(NAME, description, string_arguments(&[("source", remote::SOURCE), name]))
        .with_annotations(ToolAnnotations::new().read_only(false).open_world(true))
}

pub(super) async fn run(client: Client, arguments: Arguments, person: Person) -> Result<Reply> {
    let source = client.resolve_source(&arguments.source).await?;
    if !person.can_be_asked() {
        return remote::hand_over(&source, Some(&arguments.name));
    }
    Ok(match install(&client, &source, &arguments.name, person).await {
        Ok(outcome) => report(&outcome, &client.catalog().await),
        Err(error) => remote::failure(&error),
    })
}

async fn install(
    client: &Client,
    source: &Source,
    name: &str,
    mut person: Person,
) -> Result<Outcome> {
    let options = Options::default();
    let offer = client.discover(&source.clone().expecting([name.to_owned()]), &mut person).await?;
    let downloads = client.download(&offer, &[offer.find(name)?], &options, &mut person).await;
    let proposal = client.plan(downloads, &options).await?;
    let mut reviewer = Reviewer(person, proposal.review());
    client.install(proposal, &mut reviewer).await
}

fn report(outcome: &Outcome, catalog: &Result<Catalog>) -> Reply {
    let plan = outcome.plan();
    let next_step = |name: &SkillName| match catalog.as_ref().map(|shown| shown.get(name.as_str()))
    {
        Ok(Ok(skill)) => format!("Read it with load_skill, as `{}`.", skill.name()),
        Ok(Err(cause)) => format!("However, {}.", line(cause)),
        Err(cause) => format!("However, {}.", line(cause)),
    };
    let installed = plan.changes().iter().map(Change::name);
    let mut text: Vec<String> =
        installed.map(|name| format!("Installed {name}. {}", next_step(name))).collect();
    let unchanged = plan.unchanged().iter();
    text.extend(unchanged.map(|name| format!("{name} is already installed. {}", next_step(name))));
    text.extend(lines(outcome.remarks(), REMARKS));
    let failures = outcome.failures();
    let reply = if failures.is_empty() {
        Reply::text(text.join("\n"))
    } else {
        text.extend(failures.iter().take(FAILURES).map(|failure| explain(&skipped(failure))));
        if failures.len() > FAILURES {
            text.push(format!("[cut: {} more skipped]", failures.len() - FAILURES));
        }
        Reply::failure(format!("{}\n\n{}", text.join("\n"), remote::UNTRUSTED))
    };
    Reply { has_installed: !plan.is_empty(), ..reply }
}

fn skipped(failure: &Failure) -> Error {
    failure.error().clone().context(format_args!("`{}` was not installed", failure.name()))
}
