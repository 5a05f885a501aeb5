//! `update_skill` and `remove_skill`. Each takes one skill, so that its review is never cut to a line.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::{Error, ErrorKind, Result, ScopeKind, SkillName};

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
    check_is_managed(&workspace, &name, "update").await?;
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
    check_is_managed(&workspace, &name, "remove").await?;
    let proposal = client.plan_remove(vec![name], None, &options).await?;
    change::apply(client, proposal, Verb::Remove, person).await
}

/// The catalog shows more skills than the tools can change. For one of those, this says who can.
async fn check_is_managed(
    Workspace { client, scope }: &Workspace,
    name: &SkillName,
    command: &str,
) -> Result<()> {
    match client.show(name.clone(), Some(*scope)).await {
        Err(error) if error.kind() == ErrorKind::UnknownSkill => {}
        _ => return Ok(()),
    }
    let (message, hint) = if let Ok(skill) = client.show(name.clone(), None).await {
        let whose = if skill.scope() == ScopeKind::User { "user's" } else { "project's" };
        (
            format!("`{name}` is among the {whose} skills, which these tools do not change"),
            format!(
                "the user can run `skillfetch {command} {name}{}` in a terminal",
                skill.scope().flag()
            ),
        )
    } else if let Ok(skill) = client.catalog().await?.for_user().get(name.as_str()) {
        (
            format!(
                "skillfetch did not install `{name}`, which is at {}",
                skill.location().display()
            ),
            "only the user can change or delete it".to_owned(),
        )
    } else {
        (
            format!("no skill `{name}` is installed"),
            "search_skills finds the installed skills".to_owned(),
        )
    };
    Err(Error::new(ErrorKind::UnknownSkill, message).with_hint(hint))
}
