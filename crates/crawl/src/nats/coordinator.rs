//! Handing out batches and collecting their results.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use skillfetch_format::{ErrorKind, Result};

use super::Queue;
use super::message::{Batch, Part, RESULTS, ResultLine, WORK};
use super::queue::{PAUSE_AFTER_TROUBLE, pull, trouble};
use crate::database::HandedOut;
use crate::domain::MAX_DOMAIN_BYTES;
use crate::record::Job;
use crate::run::COMMIT_INTERVAL;
use crate::{Event, List, Run, Summary};

/// Batches that wait for a worker. Few, so that stopping the coordinator soon stops the crawl.
const BACKLOG: u64 = 64;
const RESULTS_AT_ONCE: usize = 32;
/// A job without validators, and a batch without jobs, are at most this long as JSON.
const JOB_BYTES: usize = MAX_DOMAIN_BYTES + 64;
const BATCH_BYTES: usize = 256;
const PATIENCE_FOR_WORKERS: Duration = Duration::from_secs(10);

/// How a crawl is cut up for workers.
#[derive(Clone, Copy, Debug)]
pub struct QueueOptions {
    /// About how many domains a batch has.
    pub batch_size: usize,
    /// How long a worker may be silent before its batch goes to another.
    pub lease: Duration,
    /// How often a batch is delivered before it is given up.
    pub max_deliveries: u32,
}

struct Coordinator<'a, 'b> {
    run: &'a mut Run<'b>,
    queue: &'a Queue,
    options: QueueOptions,
    /// The domains whose result is awaited, by their ids.
    awaited: HashMap<i64, HandedOut>,
    /// The batches that the server has not taken yet, by their numbers.
    unsent: BTreeMap<i64, Unsent>,
    /// What was last reported, until things move again.
    trouble: Option<String>,
    last_sign_of_workers: Instant,
}

struct Unsent {
    jobs: Vec<Job>,
    /// The server drops a second message of the same number and edition.
    edition: String,
}

impl Run<'_> {
    /// Reads all of `list`, so that the hosts of a site are known together, and has the workers of
    /// `queue` visit them, until all are done or `stop` is ready.
    pub async fn on_workers(
        mut self,
        mut list: List,
        queue: &Queue,
        options: QueueOptions,
        stop: impl Future,
    ) -> Result<Summary> {
        let awaited = self.writer.adopt_batches()?;
        self.progress.due += awaited.len() as u64;
        let mut coordinator = Coordinator {
            run: &mut self,
            queue,
            options,
            awaited,
            unsent: BTreeMap::new(),
            trouble: None,
            last_sign_of_workers: Instant::now(),
        };
        tokio::select! {
            _ = stop => {}
            outcome = coordinator.coordinate(&mut list) => outcome?,
        }
        queue.flush().await;
        self.finish()
    }
}

impl Coordinator<'_, '_> {
    async fn coordinate(&mut self, list: &mut List) -> Result<()> {
        // A fault at the start is the setup's, and waiting would not mend it.
        let mut consumers = Some(self.consumers().await?);
        let mut last_commit = Instant::now();
        while !self.run.progress.is_list_read {
            self.run.take_in(Run::next_lines(list).await)?;
            if last_commit.elapsed() > COMMIT_INTERVAL {
                self.run.commit()?;
                last_commit = Instant::now();
            }
        }
        while !self.run.is_done() {
            match self.step(&mut consumers).await {
                Err(error) if error.kind() == ErrorKind::Connection => {
                    consumers = None;
                    self.report(format!("{error}; trying again"));
                    tokio::time::sleep(PAUSE_AFTER_TROUBLE).await;
                }
                outcome => outcome?,
            }
        }
        self.run.writer.forget_batches()?;
        self.run.commit()?;
        // What stays behind expires.
        drop(self.queue.tidy(&self.run.writer.id).await);
        Ok(())
    }

    async fn consumers(&self) -> Result<(PullConsumer, PullConsumer)> {
        let (crawl, lease) = (&self.run.writer.id, self.options.lease);
        Ok((self.queue.batches(lease).await?, self.queue.results(crawl, lease).await?))
    }

    fn report(&mut self, message: String) {
        if self.trouble.is_none() {
            (self.run.listener)(Event::Trouble(&message));
            self.trouble = Some(message);
        }
    }

    async fn step(&mut self, consumers: &mut Option<(PullConsumer, PullConsumer)>) -> Result<()> {
        let (batches, results) = match consumers {
            Some(consumers) => consumers,
            None => consumers.insert(self.consumers().await?),
        };
        let state = batches.get_info().await.map_err(trouble)?;
        // The server does not say whether the batches in progress are with a living worker.
        let leases = if state.num_ack_pending == 0 { 0 } else { 2 };
        let patience = PATIENCE_FOR_WORKERS + self.options.lease * leases;
        if state.num_waiting > 0 {
            self.last_sign_of_workers = Instant::now();
        } else if self.last_sign_of_workers.elapsed() > patience {
            self.report(
                "no result comes and no worker asks for work; is `skillfetch worker` running?"
                    .into(),
            );
        }
        // Another crawl may have filled the backlog, and must not starve this one.
        let wanted =
            BACKLOG.saturating_sub(state.num_pending).max(u64::from(self.awaited.is_empty()));
        if self.unsent.is_empty() {
            self.hand_out(wanted)?;
        }
        // The storage may be full, and then only taking the results out makes room.
        let unsent = self.unsent.len();
        let sent = self.send().await;

        let messages = pull(results, RESULTS_AT_ONCE).await?;
        if messages.is_empty() {
            // A stream that is full of batches makes room by itself.
            if state.num_pending == 0 && state.num_ack_pending == 0 && self.unsent.len() == unsent {
                sent?;
            }
            return self.replace_lost_batches().await;
        }
        (self.trouble, self.last_sign_of_workers) = (None, Instant::now());
        messages.iter().try_for_each(|message| self.collect(message))?;
        // Only what is on disk may leave the server.
        self.run.commit()?;
        for message in messages {
            message.ack().await.map_err(trouble)?;
        }
        Ok(())
    }

    fn hand_out(&mut self, wanted: u64) -> Result<()> {
        // A batch ends with a whole site, and so may have up to twice this many.
        let size = self.options.batch_size.min((self.queue.room() - BATCH_BYTES) / JOB_BYTES / 2);
        for _ in 0..wanted {
            let mut jobs = Vec::new();
            while jobs.len() < size {
                match self.run.writer.take_turn(size)? {
                    hosts if hosts.is_empty() => break,
                    hosts => jobs.extend(hosts),
                }
            }
            if jobs.is_empty() {
                break;
            }
            let number = self.run.writer.hand_out(&jobs)?;
            self.awaited.extend(
                jobs.iter()
                    .map(|job| (job.id, HandedOut { batch: number, domain: job.domain.clone() })),
            );
            self.unsent.insert(number, Unsent { jobs, edition: "first".into() });
        }
        // A batch that is on disk and never reaches the server counts as lost, and is replaced.
        self.run.commit()
    }

    async fn send(&mut self) -> Result<()> {
        while let Some((number, batch)) = self.unsent.first_key_value() {
            self.publish(*number, batch).await?;
            self.unsent.pop_first();
        }
        Ok(())
    }

    async fn publish(&self, number: i64, Unsent { jobs, edition }: &Unsent) -> Result<()> {
        let (crawl, QueueOptions { lease, max_deliveries, .. }) =
            (&self.run.writer.id, self.options);
        let verify = self.run.writer.selection.verify;
        let mut batch = Batch {
            crawl: crawl.clone(),
            number,
            verify,
            max_deliveries,
            lease,
            jobs: jobs.clone(),
            knows_resolver_cause: true,
        };
        let encode = |batch: &Batch| serde_json::to_vec(batch).map_err(std::io::Error::from);
        let mut payload = encode(&batch)?;
        if payload.len() > self.queue.room() {
            // Without validators it fits, and its requests are only not conditional.
            batch.jobs.iter_mut().for_each(|job| job.seen.clear());
            payload = encode(&batch)?;
        }
        let mut headers = HeaderMap::new();
        headers.insert(async_nats::header::NATS_MESSAGE_ID, format!("{crawl}-{number}-{edition}"));
        self.queue.publish(format!("{WORK}.{crawl}.{number}"), headers, payload).await
    }

    /// What cannot be read is dropped, and its batch then counts as lost.
    fn collect(&mut self, message: &Message) -> Result<()> {
        let Some(Part { token, number, count }) = message.headers.as_ref().and_then(Part::of)
        else {
            return Ok(());
        };
        let whole = match count {
            1 => Some(message.payload.to_vec()),
            _ => self.run.writer.assemble(&token, number, count, &message.payload)?,
        };
        let whole = whole.unwrap_or_default();
        for line in serde_json::Deserializer::from_slice(&whole)
            .into_iter::<ResultLine>()
            .map_while(Result::ok)
        {
            let id = line.visited.id;
            // A copy of the database has the same ids, and may have given them to other domains.
            if self
                .awaited
                .get(&id)
                .is_some_and(|out| out.batch == line.batch && out.domain == line.visited.domain)
            {
                self.awaited.remove(&id);
                self.run.writer.take_back(id)?;
                self.run.store(&line.visited)?;
            }
        }
        Ok(())
    }

    /// Sends again what is awaited and is neither queued nor answered: after a kill between the
    /// commit and the publishing, or when the server has lost its storage.
    async fn replace_lost_batches(&mut self) -> Result<()> {
        let crawl = &self.run.writer.id;
        // A worker publishes its results before the batch leaves the queue, hence this order.
        let queued = self.queue.subjects(WORK, format!("{WORK}.{crawl}.*")).await?;
        if !self.queue.subjects(RESULTS, format!("{RESULTS}.{crawl}")).await?.is_empty() {
            return Ok(());
        }
        let full_stream = self.queue.full_stream_of_results().await?;
        let mut batches: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
        for (id, out) in &self.awaited {
            batches.entry(out.batch).or_default().push(*id);
        }
        batches.retain(|number, _| {
            !queued.contains(&format!("{WORK}.{crawl}.{number}"))
                && !self.unsent.contains_key(number)
        });
        for (number, ids) in batches {
            let jobs = ids.into_iter().map(|id| self.run.writer.job(id)).collect::<Result<_>>()?;
            let edition = uuid::Uuid::new_v4().simple().to_string();
            self.unsent.insert(number, Unsent { jobs, edition });
        }
        if let Some(name) = full_stream {
            self.report(format!(
                "the stream {name} is full of another crawl's results; let that crawl go on, or purge the stream, and it will visit those domains again"
            ));
        }
        Ok(())
    }
}
