//! From what each place gave to one status.

use skillfetch_fetch::{Discovery, Outcome, Validators};
use skillfetch_format::{Error, ErrorKind, Result};

use crate::record::{Reading, Record, Seen, Skill, Status, words};

/// llms.txt and the two well-known indexes.
const MAIN_PLACES: usize = 3;

/// `dismissal` is the site's demand to be left alone, which leaves the other places unread. It
/// fails if this machine did, which says nothing of the site.
pub(super) fn record(discovery: &Discovery, dismissal: Option<&Error>) -> Result<Record> {
    let outcomes: Vec<&Outcome> = discovery.outcomes().map(|(outcome, _)| outcome).collect();
    let failures: Vec<Option<Error>> = outcomes.iter().map(|outcome| failure(outcome)).collect();
    if let Some(ours) = failures.iter().flatten().find(|error| error.kind() == ErrorKind::Io) {
        return Err(ours.clone());
    }
    let (llms_txt, indexes) =
        failures.split_first().map_or((None, &[][..]), |(first, rest)| (first.as_ref(), rest));
    let has = |wanted: fn(&Outcome) -> bool| outcomes.iter().copied().any(wanted);
    let has_unknown_schema = has(|outcome| matches!(outcome, Outcome::UnknownSchema));
    let skills: Vec<Skill> = discovery.listing().skills().iter().map(Skill::listed).collect();

    // Many servers refuse every path that starts with a dot, so that says little of the site.
    let obstacle =
        dismissal.or(llms_txt).or(indexes.iter().flatten().find(|error| !is_refusal(error)));
    let mut record = if let Some(error) = obstacle.filter(|_| skills.is_empty()) {
        Record::failed(error)
    } else {
        let status = match outcomes.first() {
            _ if !skills.is_empty() => Status::Skills,
            _ if has_unknown_schema
                || has(|outcome| matches!(outcome, Outcome::NoSection | Outcome::NoEntries)) =>
            {
                Status::NoSkills
            }
            Some(Outcome::Missing(_)) => Status::NotFound,
            _ => Status::Soft404,
        };
        let unknown =
            has_unknown_schema.then(|| "an index has an unknown $schema, and was not read".into());
        Record::empty(status, None, failures.iter().flatten().next().map(words).or(unknown))
    };
    record.skills = skills;
    let (first, others) = outcomes.split_at(outcomes.len().min(1));
    (record.llms_txt, record.index) =
        (reading(first, llms_txt.is_some()), reading(others, indexes.iter().any(Option::is_some)));
    record.seen = places(discovery).unwrap_or_default();
    Ok(record)
}

fn reading(outcomes: &[&Outcome], has_failed: bool) -> Reading {
    let has = |wanted: fn(&Outcome) -> bool| outcomes.iter().copied().any(wanted);
    if has_failed || has(|outcome| matches!(outcome, Outcome::UnknownSchema)) {
        Reading::Failed
    } else if has(|outcome| matches!(outcome, Outcome::Html | Outcome::NotThatFormat))
        && !has(|outcome| matches!(outcome, Outcome::Skills(_) | Outcome::NoEntries))
    {
        Reading::Page
    } else {
        Reading::Certain
    }
}

fn failure(outcome: &Outcome) -> Option<Error> {
    match outcome {
        Outcome::Failed(error) if error.kind() != ErrorKind::HtmlPage => Some(error.clone()),
        Outcome::Missing(451) => {
            Some(Error::new(ErrorKind::Blocked, "it answers 451, for legal reasons"))
        }
        Outcome::Unchanged => Some(Error::new(ErrorKind::HttpStatus, "it answers 304 unasked")),
        _ => None,
    }
}

fn is_refusal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Blocked | ErrorKind::Disallowed | ErrorKind::OriginNotGranted)
}

/// What to keep for conditional requests, if they could show that nothing has changed.
fn places(discovery: &Discovery) -> Option<Vec<Seen>> {
    let places: Vec<Seen> = discovery.outcomes().map(seen).collect::<Option<_>>()?;
    // An index that llms.txt links to would not be found again behind a 304.
    let is_useful =
        places.len() == MAIN_PLACES && places.iter().any(|place| matches!(place, Seen::Listing(_)));
    is_useful.then_some(places)
}

fn seen((outcome, validators): (&Outcome, Option<&Validators>)) -> Option<Seen> {
    match outcome {
        Outcome::Skills(_) | Outcome::NoSection | Outcome::NoEntries => {
            validators.cloned().map(Seen::Listing)
        }
        Outcome::Missing(_) => Some(Seen::Missing),
        Outcome::Html | Outcome::NotThatFormat => Some(Seen::Page),
        Outcome::Failed(error) if is_refusal(error) => Some(Seen::Refused),
        _ => None,
    }
}

/// Whether every listing is unchanged, and every other place as empty as it was.
pub(super) fn is_as_before(discovery: &Discovery, before: &[Seen]) -> bool {
    discovery.outcomes().count() == before.len()
        && discovery.outcomes().zip(before).all(|(now, before)| match before {
            Seen::Listing(_) => matches!(now.0, Outcome::Unchanged),
            _ => seen(now).as_ref() == Some(before),
        })
}
