//! `skillfetch add`.

use std::collections::BTreeSet;

use skillfetch_lib::{
    Code, Confirmation, Entry, Error, ErrorKind, Failure, NextStep, Offer, Options, Origin, Place,
    Result, Source,
};

use super::apply::{Apply, Wording, confirmation};
use crate::args::AddArgs;
use crate::context::Context;
use crate::line::{DIM, Line, count};
use crate::render;
use crate::report::Report;

pub(crate) async fn run(args: &AddArgs, context: &Context) -> Result<Report> {
    let printer = &context.printer;
    let source: Source = args.source.parse()?;
    let client = context.client(&args.network, Some(&source.origin()))?;
    let options = (args.proof.apply(Options::default()).scope(args.scope.kind()))
        .agents(args.agent.iter().cloned())
        .folder(args.dir.clone())
        .name(args.alias.clone())
        .disabled(args.disabled)
        .overwrite(args.force.overwrite());
    if !args.list {
        // A lock that cannot be used is better found before the user has picked and waited.
        client.with_state(client.destination(&options)?.0.kind(), |_| Ok(())).await?;
    }

    let mut consent = context.prompter.unless(args.confirm.is_answered());
    let offer = client
        .discover(&source, &mut consent)
        .await
        .inspect_err(|error| printer.diagnostics(error.diagnostics()))?;
    announce(&offer, context);
    let listed = || {
        printer.out(render::listing(&offer, printer.is_verbose()));
        Report::new(render::json::offer(&offer))
    };
    let can_pick_link = !args.list
        && (consent.has_terminal() && !args.all || args.skill.iter().any(|name| name != "*"));
    if let Some(error) = offer.require_skills().err().filter(|_| !can_pick_link) {
        return Ok(listed().failed(error));
    }
    if args.list {
        return Ok(listed());
    }
    if confirmation(args.confirm, context) == Confirmation::Impossible {
        let error = Error::new(
            ErrorKind::Declined,
            "there is no terminal to confirm in; nothing was installed",
        );
        let hint = format!("to install, run: {}", unattended_command(args, &offer));
        return Ok(listed().failed(error.suggest([NextStep::Confirm], |_| hint)));
    }
    let (picked, unknown) = match pick(args, &offer, context) {
        Err(error) if error.kind() == ErrorKind::Usage => return Ok(listed().failed(error)),
        outcome => outcome?,
    };

    let downloads = client.download(&offer, &picked, &options, &mut consent).await;
    let proposal = client.plan(downloads, &options).await?;
    let wording = Wording {
        verb: "Install",
        done: "Installed",
        unchanged: "already installed with the same files",
    };
    let apply = Apply { context, client: &client, wording, confirm: Some(args.confirm) };
    Ok(apply.run_after(proposal, unknown).await)
}

fn announce(offer: &Offer, context: &Context) {
    let printer = &context.printer;
    if printer.is_verbose() {
        printer.info(
            offer
                .attempts()
                .iter()
                .map(|attempt| Line::of(DIM, "tried ").hang().styled(DIM, attempt)),
        );
    }
    let (redirects, others): (Vec<_>, Vec<_>) =
        offer.listing().diagnostics().iter().partition(|remark| remark.code() == Code::Redirected);
    printer.diagnostics(others);
    for redirect in redirects {
        printer.status("Following", redirect);
    }
    let mut documents: Vec<&str> =
        offer.skills().iter().map(|entry| entry.listed_at().as_str()).collect();
    documents.dedup();
    let place =
        if let [document] = documents[..] { document } else { offer.publisher().source().as_str() };
    if !offer.skills().is_empty() && !offer.attempts().is_empty() {
        printer
            .status("Found", format_args!("{} at {place}", count(offer.skills().len(), "skill")));
    }
}

/// The skills that the user picks, and the names that are not in the listing.
fn pick<'a>(
    args: &AddArgs,
    offer: &'a Offer,
    context: &Context,
) -> Result<(Vec<&'a Entry>, Vec<Failure>)> {
    let is_unattended = args.confirm.is_answered() || !context.prompter.has_terminal();
    let mut unknown = Vec::new();
    let picked: Vec<&Entry> = match offer.skills() {
        all if args.all => all.iter().collect(),
        all if !args.skill.is_empty() => {
            let find = |name: &String| match name.as_str() {
                "*" => all,
                _ => match offer.find(name) {
                    Ok(entry) => std::slice::from_ref(entry),
                    Err(error) => {
                        unknown.push(Failure::new(name, error));
                        &[]
                    }
                },
            };
            args.skill.iter().flat_map(find).collect()
        }
        [only] if is_unattended || only.place() == Place::Direct && offer.attempts().len() <= 1 => {
            vec![only]
        }
        several if is_unattended => {
            return Err(Error::new(
                ErrorKind::Usage,
                format!("the site offers {} skills, and none was picked", several.len()),
            )
            .with_hint("name them with --skill NAME..., or pass --all"));
        }
        _ => context.prompter.pick(offer),
    };
    if picked.is_empty() && unknown.is_empty() {
        return Err(Error::new(ErrorKind::Declined, "no skill was picked; nothing was installed"));
    }
    if args.alias.is_some() && picked.len() > 1 {
        return Err(Error::new(ErrorKind::Usage, "--as names one skill, but several were picked"));
    }
    Ok((picked, unknown))
}

/// The command as it was typed, with what it lacks to run unattended.
fn unattended_command(args: &AddArgs, offer: &Offer) -> String {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words: Vec<String> = ["skillfetch".to_owned()].into_iter().chain(typed).collect();
    words.retain(|word| word != "--");
    let is_demo = !words.contains(&args.source);
    if !is_demo && args.skill.is_empty() && !args.all && offer.skills().len() > 1 {
        words.push("--all".to_owned());
    }
    let is_picked = |entry: &&Entry| {
        args.skill.is_empty() || args.skill.iter().any(|name| name == "*" || entry.answers_to(name))
    };
    let others: BTreeSet<Origin> = offer
        .skills()
        .iter()
        .filter(is_picked)
        .filter_map(|entry| offer.other_origin(entry))
        .collect();
    for origin in others.iter().filter(|origin| !args.network.allow_origin.contains(origin)) {
        words.extend(["--allow-origin".to_owned(), origin.to_string()]);
    }
    words.push("--yes".to_owned());
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}
