//! One visit, from the lookup to the record.

use std::sync::Arc;
use std::time::Duration;

use skillfetch_fetch::{
    Discovery, DownloadOptions, Fetcher, Grants, Holding, HostClock, Lag, LinkedFiles, Location,
    Means, Outcome, Source,
};
use skillfetch_format::{Entry, Error, ErrorKind, Result};

use super::etiquette::Etiquette;
use super::{Admission, Shared, verdict};
use crate::names::Lookups;
use crate::record::{Cause, Job, Record, Seen, Skill};

/// Redirects, pauses and a long list of skills each multiply the time of one request.
const MAX_VISIT: Duration = Duration::from_mins(5);

/// Gives no record if the site says that nothing has changed.
pub(super) async fn run(
    shared: &Shared,
    mut admission: Admission,
    job: &Job,
    verify: bool,
    holding: Arc<Holding>,
    lag: Arc<Lag>,
) -> Option<Record> {
    let clock = HostClock::new(lag);
    let lookups = Arc::new(Lookups::new(Arc::clone(&shared.names), Arc::clone(&clock)));
    let means = Means { holding, lanes: shared.lanes.clone(), clock, resolver: lookups.clone() };
    let visit = async {
        let source = Source::parse_site(&format!("{}/", job.domain))?;
        let location = shared.fetcher.locate(&source, &*lookups).await?;
        if let Some(address) = location.address() {
            admission.enter(address).await;
        }
        loop {
            // Boxed, so that a visit is small while it waits for its address.
            let survey = Box::pin(survey(shared, &source, &location, &job.seen, verify, &means));
            let outcome = survey.await;
            if means.holding.settle().is_ok() {
                return outcome;
            }
            drop(outcome);
            means.holding.for_another_try().await;
        }
    };
    let mut record = visit.await.unwrap_or_else(|error| Some(Record::failed(&error)))?;
    if record.cause == Some(Cause::Dns) && lookups.was_unanswered() {
        record.cause = Some(Cause::Resolver);
    }
    Some(record)
}

async fn survey(
    shared: &Shared,
    source: &Source,
    location: &Location,
    seen: &[Seen],
    verify: bool,
    means: &Means,
) -> Result<Option<Record>> {
    let (delay, rests) = (shared.manners.delay, Arc::clone(&shared.rests));
    let holding = Arc::clone(&means.holding);
    let etiquette = Arc::new(Etiquette::new(source.url(), delay, rests, holding));
    let fetcher = shared.fetcher.visiting(location.clone(), etiquette.clone(), means.clone());
    let deadline = Deadline::after(MAX_VISIT.max(shared.manners.timeout * 4), &means.clock);
    let grants = Grants::default();

    let validators = seen.iter().filter_map(|place| match place {
        Seen::Listing(validators) => Some(validators.clone()),
        _ => None,
    });
    etiquette.expect(validators.collect());
    let mut discovery = deadline.bound(fetcher.discover(source, &grants)).await?;
    etiquette.expect(Vec::new());
    if !seen.is_empty()
        && discovery.outcomes().any(|(outcome, _)| matches!(outcome, Outcome::Unchanged))
    {
        if verdict::is_as_before(&discovery, seen) {
            return Ok(None);
        }
        // The listings are merged, and we keep none of them, so one change means reading them all.
        discovery = deadline.bound(fetcher.discover(source, &grants)).await?;
    }

    let mut record = verdict::record(&discovery, etiquette.dismissal().as_ref())?;
    if verify {
        for (entry, skill) in discovery.listing().skills().iter().zip(&mut record.skills) {
            match deadline.bound(Box::pin(verified(&fetcher, &discovery, entry))).await {
                Ok(verified) => *skill = verified,
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Err(error) => skill.fail(&error),
            }
        }
        record.is_verified = !record.skills.iter().any(Skill::is_worth_another_try);
    }
    Ok(Some(record))
}

async fn verified(fetcher: &Fetcher, discovery: &Discovery, entry: &Entry) -> Result<Skill> {
    // With a budget of its own, so that no other skill decides whether it is too large.
    let mut options = DownloadOptions::default();
    options.linked_files = LinkedFiles::Never;
    let download = fetcher.download(discovery, entry, &options).await?;
    fetcher.work(download.bundle().size(), move || Skill::verified(download.bundle())).await
}

#[derive(Clone, Copy)]
struct Deadline<'a> {
    clock: &'a HostClock,
    at: Duration,
    length: Duration,
}

impl<'a> Deadline<'a> {
    fn after(length: Duration, clock: &'a HostClock) -> Self {
        Self { clock, at: clock.elapsed() + length, length }
    }

    async fn bound<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.clock.until(self.at, work).await.unwrap_or_else(|| {
            let message = format!("the visit took more than {} s", self.length.as_secs());
            Err(Error::new(ErrorKind::Timeout, message))
        })
    }
}
