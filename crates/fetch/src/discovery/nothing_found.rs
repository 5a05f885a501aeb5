//! The error when no place gave a skill. Its headline is the most telling cause.

use skillfetch_format::{Error, ErrorKind, Listing, NextStep, Origin};

use super::attempt::{Attempt, Outcome, suggest_any_schema};
use crate::Source;

pub(super) fn error(source: &Source, attempts: &[Attempt], listing: &Listing) -> Error {
    // `rev` makes the first of equals win, and that is llms.txt.
    let obstacle = attempts
        .iter()
        .rev()
        .filter_map(Attempt::obstacle)
        .max_by_key(|error| error.kind().exit_code());
    let mut error = obstacle.cloned().unwrap_or_else(|| no_skills(source, attempts, listing));
    // Three times the same DNS failure says no more than one.
    let is_alike = |attempt: &Attempt| matches!(&attempt.outcome, Outcome::Failed(other) if other.kind() == error.kind());
    if !attempts.iter().all(is_alike) {
        let paths = || attempts.iter().map(|attempt| path(attempt, source));
        let width = paths().map(str::len).max().unwrap_or(0).min(46);
        for (attempt, path) in attempts.iter().zip(paths()) {
            error = error.with_detail(format!("{path:width$}  {}", attempt.summary()));
        }
    }
    error.with_diagnostics(listing.diagnostics().to_vec())
}

/// Its URL, without the origin if that is the source's.
fn path<'a>(attempt: &'a Attempt, source: &Source) -> &'a str {
    let url = attempt.url.as_str();
    url.strip_prefix(source.origin().as_str()).filter(|path| path.starts_with('/')).unwrap_or(url)
}

/// What a place says about why there are no skills, the least telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Absent,
    SilentOnSkills,
    Empty,
    FaultyFile,
    FaultyIndex,
    UnreadIndex,
}

fn cause(attempt: &Attempt, source: &Source) -> Option<(Weight, String)> {
    let (path, is_llms_txt) = (path(attempt, source), attempt.url.path().ends_with("llms.txt"));
    let of_llms_txt = |weight, text: &str| is_llms_txt.then(|| (weight, text.to_owned()));
    match (&attempt.outcome, &attempt.fault) {
        (Outcome::UnknownSchema, Some(fault)) => {
            Some((Weight::UnreadIndex, format!("its index {path} has the {fault}")))
        }
        (Outcome::NoEntries, Some(fault)) => Some((
            Weight::FaultyIndex,
            format!("no entry of its index {path} can be read: {fault}"),
        )),
        (_, Some(fault)) => Some((Weight::FaultyFile, format!("{path} is {fault}"))),
        (Outcome::Failed(error), _) if error.kind() == ErrorKind::Limit => {
            Some((Weight::FaultyFile, error.to_string()))
        }
        (Outcome::NoEntries, _) if !is_llms_txt => {
            Some((Weight::Empty, format!("{path} lists none")))
        }
        (Outcome::NoEntries, _) => {
            of_llms_txt(Weight::Empty, "its Skills section links no SKILL.md or archive")
        }
        (Outcome::NoSection, _) => {
            of_llms_txt(Weight::SilentOnSkills, "its llms.txt has no `## Skills` section")
        }
        (Outcome::Html, _) => {
            of_llms_txt(Weight::Absent, "it serves an HTML page in place of llms.txt")
        }
        (Outcome::Missing(_), _) => of_llms_txt(Weight::Absent, "it has no llms.txt"),
        _ if attempt.is_taken_as_absent => {
            of_llms_txt(Weight::Absent, "it has no llms.txt, or forbids it (HTTP 403)")
        }
        _ => None,
    }
}

fn no_skills(source: &Source, attempts: &[Attempt], listing: &Listing) -> Error {
    let causes =
        attempts.iter().rev().filter_map(|attempt| Some((cause(attempt, source)?, attempt)));
    let best = causes.max_by_key(|((weight, _), _)| *weight);
    let answering = best.as_ref().map(|(_, attempt)| *attempt).or(attempts.first());
    let redirect = answering.and_then(|attempt| {
        attempt.answered_by.as_ref().filter(|origin| **origin != Origin::of(&attempt.url))
    });
    let subject = match redirect {
        Some(origin) => format!("{source} redirects to {origin}, which"),
        None => source.to_string(),
    };
    let (weight, cause) = best.map_or((Weight::Absent, String::new()), |((weight, cause), _)| {
        (weight, format!(": {cause}"))
    });
    let usable = if weight >= Weight::FaultyFile { " that can be read" } else { "" };
    let error =
        Error::new(ErrorKind::NoSkills, format!("{subject} offers no skills{usable}{cause}"));
    if weight == Weight::UnreadIndex {
        return suggest_any_schema(error);
    }
    let is_untried = |source: &&url::Url| {
        let llms_txt = source.join("llms.txt").ok();
        attempts.iter().all(|attempt| Some(&attempt.url) != llms_txt.as_ref())
            && redirect.is_none_or(|origin| source.path() != "/" || *origin != Origin::of(source))
    };
    let mut ways = Vec::new();
    if let Some(link) = listing.other_links().first() {
        let pick = NextStep::Pick { name: link.name().to_owned() };
        ways.push((format!("some links may be skills all the same; try one with {pick}"), pick));
    }
    if let Some(source) = listing.onward_source().filter(is_untried) {
        let add = NextStep::Add { source: source.clone() };
        ways.push((
            format!("its llms.txt links documentation that may have skills; try `{add}`"),
            add,
        ));
    }
    if ways.is_empty() && attempts.iter().any(|attempt| attempt.is_from_cache) {
        let refresh = NextStep::Refresh;
        ways.push((
            format!("some answers are from the cache; {refresh} asks the site again"),
            refresh,
        ));
    }
    let error =
        ways.into_iter().fold(error, |error, (advice, step)| error.or_suggest(Some(step), &advice));
    if weight >= Weight::FaultyFile {
        return error.of_the_site();
    }
    error.or_hint("try the site's documentation host or path, or the URL of a SKILL.md")
}
