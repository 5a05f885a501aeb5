//! `install_skill`.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::Result;

use super::{Reply, Workspace, change, remote, string_arguments};
use crate::person::Person;
use crate::question::Verb;

pub(super) const NAME: &str = "install_skill";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    source: String,
    name: String,
}

pub(super) fn definition() -> Tool {
    let description = "Propose to install one skill of a website or a git repository. The user \
        is shown a review and decides; you cannot approve for them.";
    let name = ("name", "The skill's name, as discover_skills gave it.");
    Tool::new(NAME, description, string_arguments(&[("source", remote::SOURCE), name], &[]))
        .with_annotations(ToolAnnotations::new().read_only(false).open_world(true))
}

pub(super) async fn run(
    workspace: Workspace,
    arguments: Arguments,
    mut person: Person,
) -> Result<Reply> {
    let (client, options, name) = (&workspace.client, workspace.options()?, arguments.name);
    let source = client.resolve_source(&arguments.source).await?;
    if !person.can_be_asked() {
        return remote::hand_over_add(&source, Some(&name), workspace.scope);
    }
    let install = async {
        let offer = client.discover(&source.expecting([name.clone()]), &mut person).await?;
        let downloads = client.download(&offer, &[offer.find(&name)?], &options, &mut person).await;
        change::apply(client, client.plan(downloads, &options).await?, Verb::Install, person).await
    };
    Ok(install.await.unwrap_or_else(|error| remote::failure(&error)))
}
