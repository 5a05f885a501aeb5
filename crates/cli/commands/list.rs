//! `skillfetch list`.

use serde_json::json;
use skillfetch_lib::{Installed, Proof, Result, ScopeKind, SkillState};

use crate::args::ScopeArgs;
use crate::context::Context;
use crate::line::{BOLD, DIM, Line, PLAIN, YELLOW, truncate};
use crate::printer::labelled;
use crate::render;
use crate::report::Report;

pub(super) async fn run(scope: ScopeArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let mut skills = Vec::new();
    if !scope.global {
        skills = super::inspect(&client, ScopeKind::Project, Vec::new()).await?;
    }
    let users = super::inspect(&client, ScopeKind::User, Vec::new()).await?;
    let shadowed = |skill: &Installed| {
        let is_seen = |skill: &Installed| skill.record().is_enabled();
        users.iter().find(|user| {
            user.name() == skill.name()
                && is_seen(user)
                && is_seen(skill)
                && skill.scope() == ScopeKind::Project
        })
    };
    let usage = client.usage();
    let loads = |skill: &Installed| {
        skill.folders().iter().map(|folder| usage.loads(&folder.path)).sum::<u64>()
    };
    let all = || skills.iter().chain(&users);

    if all().next().is_none() {
        context
            .printer
            .info([Line::new()
                .plain("No skills are installed. Add some with `skillfetch example.com`.")]);
    } else {
        let headings = ["NAME", "SCOPE", "ORIGIN", "VERSION", "PROOF", "STATE", "TOKENS", "LOADS"];
        context.printer.out(render::table(
            headings,
            &all().map(|skill| row(skill, loads(skill))).collect::<Vec<_>>(),
        ));
    }
    context.printer.out(all().filter_map(shadowed).map(|user| {
        labelled(
            BOLD,
            "note",
            format_args!(
                "the project's {} shadows the user's, from {}",
                user.name(),
                user.record().origin()
            ),
        )
    }));
    let describe = |skill: &Installed| {
        let mut json = render::json::installed(skill);
        json["loads"] = loads(skill).into();
        json["shadows"] = json!(
            shadowed(skill)
                .map(|user| json!({"name": user.name(), "origin": user.record().origin()}))
        );
        json
    };
    Ok(Report::new(json!({"skills": all().map(describe).collect::<Vec<_>>()})))
}

fn row(skill: &Installed, loads: u64) -> [Line; 8] {
    let record = skill.record();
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
        Line::new().plain(render::short_origin(&record.origin())),
        Line::new().plain(truncate(record.version().unwrap_or("-"), 16)),
        Line::of(if record.proof() == Proof::Undeclared { DIM } else { PLAIN }, record.proof()),
        state,
        Line::new().plain(skill.tokens().map_or("-".to_owned(), |tokens| tokens.to_string())),
        if loads == 0 { Line::of(DIM, "never") } else { Line::new().plain(loads) },
    ]
}
