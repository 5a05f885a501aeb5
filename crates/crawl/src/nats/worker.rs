//! Taking batches, visiting their domains and sending back the results.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt as _;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use skillfetch_format::{Error, Result};
use tokio::sync::{Mutex, Notify};

use super::Queue;
use super::message::{Batch, Part, RESULTS, ResultLine};
use super::queue::{PAUSE_AFTER_TROUBLE, POLL, pull};
use crate::Crawler;
use crate::domain::Site;
use crate::names::ResolverTrouble;
use crate::record::{Cause, Job, Record, Visited};

/// Results are sent at the end of a batch, or when this many bytes of them have gathered.
const GATHERED_BYTES: usize = 128 << 10;
const MIN_HEARTBEAT: Duration = Duration::from_millis(100);

/// What happens while a worker runs.
#[derive(Debug)]
pub enum WorkerEvent<'a> {
    /// The results of a batch of this many domains have been sent.
    Finished(usize),
    /// Something that holds the worker up, and may pass.
    Trouble(&'a str),
}

struct Worker<'a> {
    queue: &'a Queue,
    crawler: &'a Crawler,
    listener: &'a dyn Fn(WorkerEvent<'_>),
    /// The batches in hand, by where their acknowledgement goes.
    held: RefCell<BTreeMap<String, Message>>,
    /// The sites of those that are not done. A site takes one slot at a time.
    open_sites: Cell<usize>,
    site_done: Notify,
    /// Whether the listener has been told that these fail.
    cannot_take: Cell<bool>,
    cannot_send: Cell<bool>,
}

/// Works for every crawl on `queue` until `stop` is ready, and then gives its batches back.
pub async fn work(
    queue: &Queue,
    crawler: &Crawler,
    listener: &dyn Fn(WorkerEvent<'_>),
    stop: impl Future,
) -> Result<()> {
    let consumer = queue.find_batches().await?;
    let worker = Worker {
        queue,
        crawler,
        listener,
        held: RefCell::default(),
        open_sites: Cell::new(0),
        site_done: Notify::new(),
        cannot_take: Cell::new(false),
        cannot_send: Cell::new(false),
    };
    tokio::select! {
        _ = stop => {}
        () = worker.serve_while_names_resolve(consumer) => {}
    }
    worker.give_back().await;
    Ok(())
}

impl Worker<'_> {
    /// A worker whose resolver is down would keep its batches from the others.
    async fn serve_while_names_resolve(&self, mut consumer: Option<PullConsumer>) {
        loop {
            tokio::select! {
                () = self.serve(consumer.take()) => {}
                error = self.resolver_down() => {
                    let text = format!("{error}; taking no work until the resolver answers");
                    (self.listener)(WorkerEvent::Trouble(&text));
                }
            }
            self.give_back().await;
            // The visits that were begun go on asking it.
            while matches!(self.crawler.resolver_trouble(), Some(ResolverTrouble::Down(_))) {
                tokio::time::sleep(POLL).await;
            }
        }
    }

    async fn give_back(&self) {
        self.open_sites.set(0);
        for message in self.held.take().into_values() {
            // If this is lost, the lease runs out instead.
            drop(message.ack_with(AckKind::Nak(None)).await);
        }
        self.queue.flush().await;
    }

    async fn serve(&self, consumer: Option<PullConsumer>) {
        let mut batches = FuturesUnordered::new();
        let mut next = Box::pin(self.next_batch(consumer));
        loop {
            tokio::select! {
                (consumer, message) = &mut next => {
                    batches.extend(self.accept(message).await);
                    next = Box::pin(self.next_batch(Some(consumer)));
                }
                Some(()) = batches.next() => {}
            }
        }
    }

    async fn resolver_down(&self) -> Error {
        loop {
            tokio::time::sleep(POLL).await;
            match self.crawler.resolver_trouble() {
                Some(ResolverTrouble::Down(error)) => return error,
                Some(ResolverTrouble::Slowed(text)) => (self.listener)(WorkerEvent::Trouble(text)),
                None => {}
            }
        }
    }

    /// Takes a batch only when there is room for it, so that the others stay for other workers.
    async fn next_batch(&self, mut known: Option<PullConsumer>) -> (PullConsumer, Message) {
        loop {
            while self.open_sites.get() >= self.crawler.concurrency() {
                self.site_done.notified().await;
            }
            let attempt = async {
                if known.is_none() {
                    known = self.queue.find_batches().await?;
                }
                let Some(consumer) = known.take() else {
                    tokio::time::sleep(POLL).await;
                    return Ok(None);
                };
                Ok(pull(&consumer, 1).await?.pop().map(|message| (consumer, message)))
            };
            match attempt.await {
                Ok(Some(next)) => return next,
                // The server is silent about a consumer that it has lost, so it is looked up again.
                Ok(None) => self.cannot_take.set(false),
                Err(error) => self.wait_out(&error, &self.cannot_take).await,
            }
        }
    }

    async fn wait_out(&self, error: &Error, is_known: &Cell<bool>) {
        if !is_known.replace(true) {
            (self.listener)(WorkerEvent::Trouble(&format!("{error}; trying again")));
        }
        tokio::time::sleep(PAUSE_AFTER_TROUBLE).await;
    }

    /// Counts the batch as held at once, and gives the work on it.
    async fn accept(&self, message: Message) -> Option<impl Future<Output = ()> + use<'_>> {
        let batch = serde_json::from_slice::<Batch>(&message.payload).ok();
        let Some(mut batch) = batch.filter(|batch| {
            batch.crawl.chars().all(|c| c.is_ascii_hexdigit()) && !batch.crawl.is_empty()
        }) else {
            (self.listener)(WorkerEvent::Trouble(
                "a message in the work queue is no batch, and was dropped",
            ));
            drop(message.ack().await);
            return None;
        };
        let size = batch.jobs.len();
        let mut sites: BTreeMap<Site, Vec<Job>> = BTreeMap::new();
        for job in std::mem::take(&mut batch.jobs) {
            sites.entry(job.domain.site()).or_default().push(job);
        }
        self.open_sites.update(|open| open + sites.len());
        let key = message.reply.as_ref().map(ToString::to_string).unwrap_or_default();
        self.held.borrow_mut().insert(key.clone(), message.clone());
        Some(async move {
            tokio::select! {
                () = self.visit_all(&batch, sites, &message) => {}
                () = keep_lease(&message, batch.lease) => {}
            }
            // If this is lost the batch comes again, and its second results are ignored.
            drop(message.ack().await);
            self.held.borrow_mut().remove(&key);
            (self.listener)(WorkerEvent::Finished(size));
        })
    }

    async fn visit_all(&self, batch: &Batch, sites: BTreeMap<Site, Vec<Job>>, message: &Message) {
        // The server's own cap would drop the batch without a word to the coordinator.
        let is_given_up =
            message.info().is_ok_and(|info| info.delivered > batch.max_deliveries.into());
        // Locked while sending, so that results wait in the crawler's counted memory.
        let gathered = Mutex::new(Vec::new());
        let add = async |visited: &Visited| {
            let mut lines = gathered.lock().await;
            if serde_json::to_writer(&mut *lines, &ResultLine { batch: batch.number, visited })
                .is_ok()
            {
                lines.push(b'\n');
            }
            if lines.len() >= GATHERED_BYTES {
                self.send(batch, &std::mem::take(&mut *lines)).await;
            }
        };
        let visit_site = async |jobs: Vec<Job>| {
            for job in jobs {
                if is_given_up {
                    let why = format!(
                        "no worker finished its batch in {} deliveries",
                        batch.max_deliveries
                    );
                    add(&Visited {
                        id: job.id,
                        domain: job.domain,
                        record: Some(Record::abandoned(why)),
                    })
                    .await;
                } else {
                    let mut finished =
                        self.crawler.visit(self.crawler.admit().await, job, batch.verify).await;
                    if let Some(record) = &mut finished.visited.record
                        && record.cause == Some(Cause::Resolver)
                        && !batch.knows_resolver_cause
                    {
                        record.cause = Some(Cause::Dns);
                    }
                    add(&finished.visited).await;
                }
            }
            self.open_sites.update(|open| open - 1);
            self.site_done.notify_one();
        };
        join_all(sites.into_values().map(visit_site)).await;
        self.send(batch, &gathered.lock().await).await;
    }

    /// Returns once the server has stored all of `lines`, however long that takes.
    async fn send(&self, batch: &Batch, lines: &[u8]) {
        let token = uuid::Uuid::new_v4().simple().to_string();
        let slices = lines.chunks(self.queue.room());
        let count = u32::try_from(slices.len()).unwrap_or(u32::MAX);
        for (number, slice) in (0..).zip(slices) {
            let headers = Part { token: token.clone(), number, count }.headers();
            let subject = format!("{RESULTS}.{}", batch.crawl);
            while let Err(error) =
                self.queue.publish(subject.clone(), headers.clone(), slice.to_vec()).await
            {
                self.wait_out(&error, &self.cannot_send).await;
                drop(self.queue.stream(RESULTS).await);
            }
        }
        self.cannot_send.set(false);
    }
}

/// Tells the server, for as long as it is polled, that the batch is being worked on.
async fn keep_lease(message: &Message, lease: Duration) {
    loop {
        tokio::time::sleep((lease / 4).max(MIN_HEARTBEAT)).await;
        drop(message.ack_with(AckKind::Progress).await);
    }
}
