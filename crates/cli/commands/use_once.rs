//! `skillfetch use`.

use serde_json::json;
use skillfetch_lib::{
    Approver, Bundle, Decision, Entry, Error, ErrorKind, FilePath, NextStep, Offer, Options, Plan,
    Result, Review,
};

use super::apply::of_all;
use super::catalog::print_for_model;
use super::source::Opened;
use crate::args::UseArgs;
use crate::context::Context;
use crate::line::count;
use crate::report::Report;

pub(super) async fn run(args: &UseArgs, context: &Context) -> Result<Report> {
    let opened = Opened::new(&args.source, args.skill.as_slice(), &args.network, context).await?;
    let mut consent = context.prompter.unless(args.yes);
    let offer = opened.discover(&mut consent).await?;
    let entry = only_skill(&opened, &offer)?;
    if !args.yes && !context.prompter.has_terminal() {
        return Err(Error::new(ErrorKind::Declined, "there is no terminal to confirm in")
            .suggest([NextStep::Confirm], |[yes]| format!("pass {yes} to confirm")));
    }
    let (client, options) = (&opened.client, args.proof.apply(Options::default()));
    let downloads = client.download(&offer, &[entry], &options, &mut consent).await;
    let mut reviewer = Reviewer { context, is_answered: args.yes };
    let approved = client.approve_in_memory(downloads, &options, &mut reviewer).await?;
    for failure in approved.failures() {
        context
            .printer
            .error(&failure.error().clone().context(format_args!("`{}`", failure.name())));
    }
    for skill in approved.skills() {
        print_for_model(skill.skill_md().body().trim(), context);
        if let others @ 1.. = other_files(skill).len() {
            context.printer.warning(format_args!(
                "`{}` has {} beside SKILL.md; only `add` puts them where an agent can read them",
                skill.name(),
                count(others, "file")
            ));
        }
    }
    let describe = |skill: &Bundle| {
        json!({
            "name": skill.name(),
            "description": skill.skill_md().description(),
            "instructions": skill.skill_md().body().trim(),
            "files": other_files(skill),
        })
    };
    let skills: Vec<_> = approved.skills().iter().map(describe).collect();
    Ok(Report::new(json!({"skills": skills})).with_failures(approved.failures().to_vec()))
}

fn only_skill<'a>(opened: &Opened<'_>, offer: &'a Offer) -> Result<&'a Entry> {
    let skills = match opened.names.first() {
        Some(name) => opened.select(offer, name)?,
        None => offer.require_skills().map(|()| offer.skills().iter().collect())?,
    };
    match skills[..] {
        [only] if opened.names.len() <= 1 => Ok(only),
        _ => Err(Error::new(ErrorKind::Usage, "`use` takes one skill, and there are several")
            .with_hint("name one with --skill NAME; `add --list` shows them")),
    }
}

fn other_files(skill: &Bundle) -> Vec<&FilePath> {
    skill.files().keys().filter(|path| **path != FilePath::skill_md()).collect()
}

struct Reviewer<'a> {
    context: &'a Context,
    is_answered: bool,
}

impl Approver for Reviewer<'_> {
    async fn review(&mut self, plan: &Plan) -> Decision {
        of_all(&self.context.decide("Use", &Review::of(plan), plan, self.is_answered))
    }
}
