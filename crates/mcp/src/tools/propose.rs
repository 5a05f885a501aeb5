//! `propose_skill`.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::{Result, SkillName};

use super::{Reply, Workspace, change, string_arguments};
use crate::person::Person;
use crate::question::Verb;

pub(super) const NAME: &str = "propose_skill";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    name: SkillName,
    description: String,
    instructions: String,
}

pub(super) fn definition() -> Tool {
    let description = "Propose to keep a skill that you have written: a procedure that you worked out, or a \
        lesson that you keep meeting. The user reads its full text and decides; you cannot approve for \
        them. To revise a skill that an agent wrote, load it and propose its whole new text under the \
        same name. No other skill can be replaced.";
    let arguments = [
        ("name", "Lower-case letters, digits and hyphens, such as run-migrations."),
        (
            "description",
            "What it does and when to use it, in a sentence or two. Agents choose a skill by this alone.",
        ),
        (
            "instructions",
            "Markdown without frontmatter, short enough to read at once. It may be committed, so leave out secrets.",
        ),
    ];
    Tool::new(NAME, description, string_arguments(&arguments, &[]))
        .with_annotations(ToolAnnotations::new().read_only(false).open_world(false))
}

pub(super) async fn run(
    workspace: Workspace,
    arguments: Arguments,
    person: Person,
) -> Result<Reply> {
    let (client, options) = (&workspace.client, workspace.options()?);
    if !person.can_be_asked() {
        return Ok(Reply::failure(format!(
            "{} Nothing was written. Show the user the text; they can start a skill of their own \
             with `skillfetch init`.",
            change::CANNOT_ASK
        )));
    }
    let Arguments { name, description, instructions } = arguments;
    let proposal = client.plan_draft(name, &description, &instructions, &options).await?;
    change::apply(client, proposal, Verb::Save, person).await
}
