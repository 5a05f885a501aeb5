//! `skillfetch remove`.

use skillfetch_format::one_line;
use skillfetch_lib::{Client, Error, ErrorKind, Installed, Options, Result, SkillName, SkillState};

use super::apply::{Apply, Wording};
use crate::args::RemoveArgs;
use crate::context::Context;
use crate::prompt::Choice;
use crate::render;
use crate::report::Report;

pub(super) const WORDING: Wording =
    Wording { verb: "Remove", done: "Removed", unchanged: "not installed there" };

pub(super) async fn run(args: RemoveArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let options = Options::default().scope(args.scope.kind()).agents(args.agent).folder(args.dir);
    let from = match &args.from {
        Some(text) => {
            Some(client.resolve_publisher(text, client.destination(&options)?.0.kind()).await?)
        }
        None => None,
    };
    let names = match (&args.names[..], &from) {
        ([], None) if context.prompter.has_terminal() && !args.confirm.is_answered() => {
            pick(&client, &options, context).await?
        }
        ([], None) => {
            return Err(Error::new(ErrorKind::Usage, "no skill is named").with_hint(
                "give a NAME or --from SOURCE; to pick from a list, run it in a terminal without --yes",
            ));
        }
        _ => args.names,
    };
    let proposal = client.plan_remove(names, from, &options).await?;
    Ok(Apply { context, client: &client, wording: WORDING, confirm: Some(args.confirm) }
        .run(proposal)
        .await)
}

/// Lets the user pick among the skills of the scope, and of the folders, that `options` name.
async fn pick(client: &Client, options: &Options, context: &Context) -> Result<Vec<SkillName>> {
    let (scope, targets) = client.destination(options)?;
    let skills = client.list(Some(scope.kind())).await?.into_iter().map(|listed| listed.skill);
    let is_there = |skill: &Installed| {
        targets.is_empty() || skill.record().targets().any(|target| targets.contains(target))
    };
    let skills: Vec<Installed> = skills.filter(is_there).collect();
    if skills.is_empty() {
        return Err(Error::new(ErrorKind::UnknownSkill, "no skill is installed there")
            .with_hint("`skillfetch list` shows what is installed; -g means the user's skills"));
    }
    let choice = |skill: &Installed| {
        let origin = render::short_publisher(&skill.record().publisher(), &context.environment);
        Choice {
            name: skill.name().to_string(),
            description: skill.skill_md().map(|md| one_line(md.description())).unwrap_or_default(),
            note: Some(match skill.state() {
                SkillState::Intact => origin,
                state => format!("{state}, {origin}"),
            }),
            ..Choice::default()
        }
    };
    let choices: Vec<Choice> = skills.iter().map(choice).collect();
    let picked = context.prompter.pick_rows("Pick skills to remove", &choices);
    if picked.is_empty() {
        return Err(Error::new(ErrorKind::Declined, "no skill was picked; nothing was removed"));
    }
    Ok(picked.into_iter().map(|index| skills[index].name().clone()).collect())
}
