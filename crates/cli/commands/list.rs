//! `skillfetch list`.

use serde_json::json;
use skillfetch_lib::{Listed, Result, Unmanaged};

use crate::args::ScopeArgs;
use crate::context::Context;
use crate::line::{BOLD, Line, truncate};
use crate::printer::labelled;
use crate::render;
use crate::report::Report;

pub(super) async fn run(scope: ScopeArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let (skills, unmanaged) =
        (client.list(scope.only()).await?, client.unmanaged(scope.only()).await?);
    if skills.is_empty() && unmanaged.is_empty() {
        context
            .printer
            .info([Line::new()
                .plain("No skills are installed. Add some with `skillfetch example.com`.")]);
    } else if !skills.is_empty() {
        context.printer.out(render::installed(&skills, &context.environment));
    }
    let notes = skills.iter().flat_map(precedence);
    context.printer.out(notes.map(|note| labelled(BOLD, "note", note)));
    let describe = |Listed { skill, loads, shadows, shadowed_for, .. }: &Listed| {
        let mut json = render::json::installed(skill);
        json["loads"] = json!(loads);
        json["shadowed_for"] = json!(shadowed_for);
        json["shadows"] = json!(
            shadows
                .as_ref()
                .map(|publisher| { json!({"name": skill.name(), "origin": publisher.origin()}) })
        );
        json
    };
    context.printer.out((!skills.is_empty() && !unmanaged.is_empty()).then(Line::new));
    show_unmanaged(&unmanaged, context);
    // The JSON has every file of every skill, and reads each SKILL.md once more.
    if !context.global.json {
        return Ok(Report::printed());
    }
    let describe_unmanaged = |skill: &Unmanaged| {
        let paths: Vec<_> = skill.paths.iter().map(|path| path.to_string_lossy()).collect();
        json!({"name": skill.name, "scope": skill.scope, "paths": paths})
    };
    Ok(Report::new(json!({
        "skills": skills.iter().map(describe).collect::<Vec<_>>(),
        "unmanaged": unmanaged.iter().map(describe_unmanaged).collect::<Vec<_>>(),
    })))
}

/// Which of two skills with one name is loaded. That is known only of our catalog and of some agents.
fn precedence(Listed { skill, shadows, shadowed_for, .. }: &Listed) -> Vec<String> {
    let name = skill.name();
    let in_catalog = shadows.iter().map(|publisher| {
        format!(
            "in `catalog` and `mcp`, the project's {name} shadows the user's, from {publisher}; \
             an agent that reads the folders itself has its own order"
        )
    });
    let for_agents = (shadowed_for.iter())
        .map(|agent| format!("{agent} loads the user's {name}, not the project's"));
    in_catalog.chain(for_agents).collect()
}

fn show_unmanaged(skills: &[Unmanaged], context: &Context) {
    let row = |skill: &Unmanaged| {
        let folders = skill.paths.iter().filter_map(|path| path.parent());
        let folders: Vec<String> =
            folders.map(|path| render::path(path, &context.environment)).collect();
        [
            Line::of(BOLD, truncate(&skill.name, 64)),
            Line::new().plain(skill.scope),
            Line::new().plain(folders.join(", ")),
        ]
    };
    let mut commands: Vec<String> =
        skills.iter().map(|skill| format!("`skillfetch import{}`", skill.scope.flag())).collect();
    commands.dedup();
    if !skills.is_empty() {
        let rows: Vec<_> = skills.iter().map(row).collect();
        context.printer.out(render::table(["UNMANAGED", "SCOPE", "IN"], &rows));
        context.printer.hint(format_args!(
            "{} takes over those that npm `skills` or `gh skill` installed",
            commands.join(" or ")
        ));
    }
}
