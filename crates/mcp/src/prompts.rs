//! Each skill as a prompt, which clients show as a slash command. It is the user who calls one, so
//! the skills that only the user may call are among them.

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role,
};
use serde::Deserialize;
use serde_json::Value;
use skillfetch_format::MAX_DESCRIPTION_LENGTH;
use skillfetch_lib::catalog::{Catalog, Skill};

use crate::text::{line, prose};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    arguments: Option<String>,
}

pub(crate) fn list(catalog: &Catalog) -> Vec<Prompt> {
    let prompt = |skill: &Skill| {
        let argument =
            PromptArgument::new("arguments").with_description(hint(skill)).with_required(false);
        Prompt::new(skill.name(), Some(description(skill)), Some(vec![argument]))
    };
    catalog.for_user().skills().iter().filter(|skill| is_for_the_user(skill)).map(prompt).collect()
}

pub(crate) fn get(
    catalog: &Catalog,
    request: GetPromptRequestParams,
) -> Result<GetPromptResult, ErrorData> {
    let invalid = |cause: &dyn std::fmt::Display| ErrorData::invalid_params(line(cause), None);
    let Arguments { arguments } = Arguments::deserialize(request.arguments.unwrap_or_default())
        .map_err(|cause| invalid(&cause))?;
    let catalog = catalog.for_user();
    let skill = catalog.get(&request.name).map_err(|cause| invalid(&cause))?;
    if !is_for_the_user(skill) {
        return Err(invalid(&format_args!("`{}` sets user-invocable to false", skill.name())));
    }
    let loaded =
        catalog.load(skill.name(), arguments.as_deref()).map_err(|cause| invalid(&cause))?;
    let message = PromptMessage::new_text(Role::User, loaded.to_string());
    Ok(GetPromptResult::new(vec![message]).with_description(description(skill)))
}

fn is_for_the_user(skill: &Skill) -> bool {
    match skill.head().frontmatter().get("user-invocable") {
        Some(Value::Bool(is_invocable)) => *is_invocable,
        Some(Value::String(word)) => !matches!(&*word.to_ascii_lowercase(), "false" | "no" | "off"),
        _ => true,
    }
}

fn description(skill: &Skill) -> String {
    prose(skill.description(), MAX_DESCRIPTION_LENGTH)
}

fn hint(skill: &Skill) -> String {
    match skill.head().frontmatter().get("argument-hint") {
        Some(Value::String(hint)) => line(hint),
        // To YAML, the usual `[file]` is a list.
        Some(hint @ Value::Array(_)) => line(hint.to_string().replace('"', "")),
        _ => "What the skill should work on".to_owned(),
    }
}
