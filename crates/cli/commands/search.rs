//! `skillfetch search`, in a crawl's database or in a registry.

use serde_json::json;
use skillfetch_crawl::{Database, Hit, Query, grouped};
use skillfetch_lib::{
    Error, ErrorKind, Origin, Proof, RegistryResults, RegistrySkill, Result, Url,
};

use crate::args::crawl::SearchArgs;
use crate::context::Context;
use crate::line::{self, BOLD, CYAN, DIM, Line, RED, YELLOW, count, truncate};
use crate::printer::labelled;
use crate::report::Report;

/// About three lines.
const DESCRIPTION_COLUMNS: usize = 240;

pub(super) async fn run(args: &SearchArgs, context: &Context) -> Result<Report> {
    let text = args.words.join(" ");
    match args.registry.as_ref().map(Option::as_deref) {
        None => in_database(&text, args, context),
        Some(None) => in_registry(None, &text, args, context).await,
        Some(Some(url)) if url.contains("://") => {
            in_registry(Some(Origin::parse_typed_url(url)?), &text, args, context).await
        }
        // In `search --registry pdf`, the flag has swallowed the only word.
        Some(Some(word)) if text.is_empty() => in_registry(None, word, args, context).await,
        // Either guess could send the words to a host that the user did not mean.
        Some(Some(_)) => Err(Error::new(ErrorKind::Usage, "what follows --registry is no URL")
            .with_hint("start a registry's URL with https://, or put all words before --registry")),
    }
}

fn in_database(text: &str, args: &SearchArgs, context: &Context) -> Result<Report> {
    let path = &args.database.path;
    let database = Database::open(path).map_err(|error| {
        if path.exists() { error } else { error.or_suggest(None, "ask a registry with --registry") }
    })?;
    let hits = database.search(Query {
        text,
        proof: args.proof.map_or(Proof::Undeclared, Proof::from),
        valid: (args.valid || args.invalid).then_some(args.valid),
        folds_copies: !args.copies,
        limit: args.limit,
    })?;
    show(text, &hits.iter().map(|hit| crawled(hit, !args.copies)).collect::<Vec<_>>(), context);
    if hits.is_empty() {
        let filters = [
            (args.proof.is_some(), "--proof leaves out the skills with less, and the invalid ones"),
            (args.valid || args.invalid, "only `crawl --verify` finds a skill valid or invalid"),
        ];
        let used = filters.into_iter().filter(|(applies, _)| *applies);
        context.printer.info(used.map(|(_, hint)| labelled(CYAN, "hint", hint)));
    }
    Ok(Report::new(json!({"skills": hits})))
}

async fn in_registry(
    url: Option<Url>,
    text: &str,
    args: &SearchArgs,
    context: &Context,
) -> Result<Report> {
    let url = match url {
        Some(url) => url,
        None => context.local_client()?.registry().clone(),
    };
    let origin = Origin::of(&url);
    let client = context.client(&args.network, Some(&origin))?;
    context.printer.status("Searching", &origin);
    let results = client.search_registry(&url, text, args.limit).await?;
    show(text, &results.skills.iter().map(listed).collect::<Vec<_>>(), context);
    warn_of_left_out(&results, context);
    Ok(Report::new(json!(results)).with_field("registry", json!(url)))
}

pub(super) fn warn_of_left_out(results: &RegistryResults, context: &Context) {
    if results.left_out > 0 {
        context.printer.warning(format_args!(
            "left out {} with no name, or no plain source on the web",
            count(results.left_out, "result")
        ));
    }
}

fn show(text: &str, paragraphs: &[Vec<Line>], context: &Context) {
    if paragraphs.is_empty() {
        context.printer.info([Line::new().plain(format_args!("No skill matches `{text}`."))]);
    }
    context.printer.out(paragraphs.join(&Line::new()));
}

fn crawled(Hit { domain, install, copies, skill }: &Hit, is_folded: bool) -> Vec<Line> {
    let mut title = Line::of(BOLD, truncate(&skill.name, 64));
    if let Some(version) = &skill.version {
        title = title.plain(format_args!(" {}", line::version(version)));
    }
    title = title.plain("  ").plain(domain);
    if skill.proof != Proof::Undeclared {
        title = title.styled(DIM, format_args!("  {}", skill.proof));
    }
    if is_folded && *copies > 0 {
        let noun = if *copies == 1 { "copy" } else { "copies" };
        title = title.styled(DIM, format_args!("  +{} {noun}", grouped((*copies).into())));
    }
    if let Some(license) = &skill.license {
        title = title.styled(DIM, format_args!("  license: {}", truncate(license, 24)));
    }
    if let names @ [_, ..] = &skill.finding_names()[..] {
        title = title.styled(YELLOW, format_args!("  {}", names.join(", ")));
    }
    if let Some(error) = skill.error.filter(|_| skill.valid == Some(false)) {
        title = title.styled(RED, format_args!("  invalid: {error}"));
    }
    if skill.stale {
        title = title.styled(YELLOW, "  stale");
    }
    paragraph(title, &skill.description, install)
}

fn listed(skill: &RegistrySkill) -> Vec<Line> {
    // With spaces, a name could pass for a command.
    let name = skill.name.split_whitespace().collect::<Vec<_>>().join("-");
    let mut title = Line::of(BOLD, truncate(&name, 64)).plain("  ").plain(&skill.source);
    if let Some(installs) = skill.installs {
        title = title.styled(DIM, format_args!("  {}", count(installs, "install")));
    }
    paragraph(title, skill.description.as_deref().unwrap_or_default(), &skill.install)
}

fn paragraph(title: Line, description: &str, install: &str) -> Vec<Line> {
    // Indented deeper than the command, so that a description cannot pass for one.
    let about = Line::new().pad_to(4).hang().plain(truncate(description, DESCRIPTION_COLUMNS));
    let about = (!description.is_empty()).then_some(about);
    [Some(title), about, Some(Line::new().pad_to(2).styled(CYAN, install))]
        .into_iter()
        .flatten()
        .collect()
}
