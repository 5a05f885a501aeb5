//! `skillfetch list`.

use serde_json::json;
use skillfetch_lib::{Listed, Proof, Provenance, Result, SkillState};

use crate::args::ScopeArgs;
use crate::context::Context;
use crate::line::{BOLD, DIM, Line, PLAIN, YELLOW, truncate};
use crate::printer::labelled;
use crate::render;
use crate::report::Report;

pub(super) async fn run(scope: ScopeArgs, context: &Context) -> Result<Report> {
    let skills = context.local_client()?.list(scope.only()).await?;
    if skills.is_empty() {
        context
            .printer
            .info([Line::new()
                .plain("No skills are installed. Add some with `skillfetch example.com`.")]);
    } else {
        let headings = ["NAME", "SCOPE", "ORIGIN", "VERSION", "PROOF", "STATE", "TOKENS", "LOADS"];
        context.printer.out(render::table(headings, &skills.iter().map(row).collect::<Vec<_>>()));
    }
    context.printer.out(skills.iter().filter_map(|Listed { skill, shadows, .. }| {
        let note = format!(
            "the project's {} shadows the user's, from {}",
            skill.name(),
            shadows.as_ref()?
        );
        Some(labelled(BOLD, "note", note))
    }));
    let describe = |Listed { skill, loads, shadows, .. }: &Listed| {
        let mut json = render::json::installed(skill);
        json["loads"] = json!(loads);
        json["shadows"] = json!(
            shadows
                .as_ref()
                .map(|publisher| { json!({"name": skill.name(), "origin": publisher.origin()}) })
        );
        json
    };
    Ok(Report::new(json!({"skills": skills.iter().map(describe).collect::<Vec<_>>()})))
}

fn row(Listed { skill, loads, .. }: &Listed) -> [Line; 8] {
    let (record, from) = (skill.record(), Provenance::of(skill));
    let state = match (skill.state(), record.is_pinned()) {
        (SkillState::Intact, false) => Line::new().plain("ok"),
        (SkillState::Intact, true) => Line::new().plain("pinned"),
        (state, is_pinned) => {
            Line::of(if state == SkillState::Disabled { DIM } else { YELLOW }, state)
                .plain(if is_pinned { ", pinned" } else { "" })
        }
    };
    [
        Line::of(BOLD, skill.name()),
        Line::new().plain(skill.scope()),
        Line::new().plain(render::without_https(from.publisher.as_str())),
        Line::new().plain(truncate(record.version().unwrap_or("-"), 16)),
        Line::of(
            if from.proof == Proof::Undeclared { DIM } else { PLAIN },
            from.describe_proof().0,
        ),
        state,
        Line::new().plain(skill.tokens().map_or("-".to_owned(), |tokens| tokens.to_string())),
        if *loads == 0 { Line::of(DIM, "never") } else { Line::new().plain(loads) },
    ]
}
