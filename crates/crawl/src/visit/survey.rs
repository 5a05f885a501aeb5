//! One visit, from the lookup to the record.

use std::sync::Arc;
use std::time::Duration;

use skillfetch_fetch::{
    Discovery, DownloadOptions, Fetcher, Grants, Holding, LinkedFiles, Location, Outcome, Source,
};
use skillfetch_format::{Error, ErrorKind, Result};
use tokio::time::{Instant, timeout_at};

use super::etiquette::Etiquette;
use super::{Admission, Shared, verdict};
use crate::record::{Job, Record, Seen, Skill};

/// Redirects, pauses and a long list of skills each multiply the time of one request.
const MAX_VISIT: Duration = Duration::from_mins(5);

/// Gives no record if the site says that nothing has changed.
pub(super) async fn run(
    shared: &Shared,
    mut admission: Admission,
    job: &Job,
    verify: bool,
    holding: Arc<Holding>,
) -> Option<Record> {
    let visit = async {
        let source = Source::parse_site(&format!("{}/", job.domain))?;
        let location = shared.fetcher.locate(&source).await?;
        if let Some(address) = location.address() {
            admission.enter(address).await;
        }
        // Boxed, so that a visit is small while it waits for its address.
        Box::pin(survey(shared, &source, location, &job.seen, verify, holding)).await
    };
    visit.await.unwrap_or_else(|error| Some(Record::failed(&error)))
}

async fn survey(
    shared: &Shared,
    source: &Source,
    location: Location,
    seen: &[Seen],
    verify: bool,
    holding: Arc<Holding>,
) -> Result<Option<Record>> {
    let (delay, rests) = (shared.manners.delay, Arc::clone(&shared.rests));
    let etiquette = Arc::new(Etiquette::new(source.url(), delay, rests, Arc::clone(&holding)));
    let fetcher = shared.fetcher.visiting(location, etiquette.clone(), holding);
    let deadline = Deadline::after(MAX_VISIT.max(shared.manners.timeout * 4));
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

    let mut record = verdict::record(&discovery, etiquette.dismissal().as_ref());
    if verify {
        verify_skills(shared, &fetcher, &discovery, &mut record.skills, deadline).await;
        record.is_verified = !record.skills.iter().any(Skill::is_worth_another_try);
    }
    Ok(Some(record))
}

async fn verify_skills(
    shared: &Shared,
    fetcher: &Fetcher,
    discovery: &Discovery,
    skills: &mut [Skill],
    deadline: Deadline,
) {
    let mut options = DownloadOptions::default();
    options.linked_files = LinkedFiles::Never;
    options.budget = shared.downloads.clone();
    for (entry, skill) in discovery.listing().skills().iter().zip(skills) {
        match deadline.bound(Box::pin(fetcher.download(discovery, entry, &options))).await {
            Ok(download) => {
                let bundle = download.bundle();
                // After a mismatch the listing is read anew, and may have been mended.
                *skill = Skill::listed(bundle.entry());
                skill.valid = Some(true);
                skill.verified_sha256 = Some(bundle.sha256());
                skill.verified_proof = Some(bundle.proof());
            }
            Err(error) => skill.fail(&error),
        }
    }
}

#[derive(Clone, Copy)]
struct Deadline {
    at: Instant,
    length: Duration,
}

impl Deadline {
    fn after(length: Duration) -> Self {
        Self { at: Instant::now() + length, length }
    }

    async fn bound<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        // A timeout polls its future once even when it is over, which would send a request.
        if Instant::now() < self.at
            && let Ok(outcome) = timeout_at(self.at, work).await
        {
            return outcome;
        }
        let message = format!("the visit took more than {} s", self.length.as_secs());
        Err(Error::new(ErrorKind::Timeout, message))
    }
}
