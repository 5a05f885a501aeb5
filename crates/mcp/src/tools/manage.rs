//! `update_skill` and `remove_skill`. Each takes one skill, so that its review is never cut to a line.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::{Result, SkillName};

use super::{Reply, Workspace, change, string_arguments};
use crate::person::Person;
use crate::question::Verb;

pub(super) const UPDATE: &str = "update_skill";
pub(super) const REMOVE: &str = "remove_skill";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    name: SkillName,
}

pub(super) fn definitions() -> [Tool; 2] {
    let tool = |name: &'static str, description: &'static str| {
        let arguments =
            string_arguments(&[("name", "A skill that skillfetch has installed.")], &[]);
        Tool::new(name, description, arguments)
            .with_annotations(ToolAnnotations::new().read_only(false).open_world(name == UPDATE))
    };
    [
        tool(
            UPDATE,
            "Check whether an installed skill's source has a newer version, and propose to install \
             that. The user is shown the changes and decides; you cannot approve for them.",
        ),
        tool(
            REMOVE,
            "Propose to remove an installed skill. The user decides; you cannot approve for them.",
        ),
    ]
}

pub(super) async fn update(
    workspace: Workspace,
    Arguments { name }: Arguments,
    mut person: Person,
) -> Result<Reply> {
    let (client, options) = (&workspace.client, workspace.options()?);
    if !person.can_be_asked() {
        return change::hand_over(&["update", name.as_str()], workspace.scope);
    }
    let proposal = client.plan_update(vec![name], &options, &mut person).await?;
    change::apply(client, proposal, Verb::Update, person).await
}

pub(super) async fn remove(
    workspace: Workspace,
    Arguments { name }: Arguments,
    person: Person,
) -> Result<Reply> {
    let (client, options) = (&workspace.client, workspace.options()?);
    if !person.can_be_asked() {
        return change::hand_over(&["remove", name.as_str()], workspace.scope);
    }
    let proposal = client.plan_remove(vec![name], None, &options).await?;
    change::apply(client, proposal, Verb::Remove, person).await
}
