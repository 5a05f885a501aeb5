//! The streams and consumers on the server.

use std::collections::HashSet;
use std::fmt::Display;
use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::context::{ConsumerInfoError, ConsumerInfoErrorKind};
use async_nats::jetstream::stream::{
    self, ConsumerError, ConsumerErrorKind, RetentionPolicy, Stream,
};
use async_nats::jetstream::{self, ErrorCode, Message};
use async_nats::{Client, HeaderMap};
use futures_util::{TryFutureExt as _, TryStreamExt as _};
use skillfetch_format::{Error, ErrorKind, Result};

use super::Access;
use super::account::Account;
use super::message::{RESULTS, WORK};

const WORKERS: &str = "workers";
/// What nobody has come for in this time belongs to a crawl that was given up. If it was not, its
/// coordinator hands the batches out again.
const MAX_AGE: Duration = Duration::from_hours(7 * 24);
/// The server counts headers towards the size of a message.
const HEADER_BYTES: usize = 256;
const MIN_MESSAGE_BYTES: usize = 2048;
/// A stream should have room for so many of the largest messages.
const MIN_MESSAGES: i64 = 4;
const NEEDS: &str = "start the server with -js, and let this user have two streams, 32 KiB of storage, a consumer for the workers, and one for each crawl";
/// How long the server holds a request for messages open.
pub(super) const POLL: Duration = Duration::from_secs(1);
pub(super) const PAUSE_AFTER_TROUBLE: Duration = Duration::from_secs(1);

/// A connection to a NATS server with JetStream. It reconnects by itself.
pub struct Queue {
    client: Client,
    context: jetstream::Context,
    account: Account,
    /// The most that the streams take in one message.
    max_message_bytes: usize,
}

impl Queue {
    /// Connects, and makes the streams unless they exist.
    pub async fn connect(access: Access) -> Result<Self> {
        let client = access.connect("skillfetch").await?;
        let context = jetstream::new(client.clone());
        // A user who may not ask this can still have streams.
        let account = context.request("INFO", &serde_json::json!({})).await.unwrap_or_default();
        let mut queue = Self { client, context, account, max_message_bytes: usize::MAX };
        for prefix in [WORK, RESULTS] {
            let stream = queue.stream(prefix).await.map_err(|error| error.with_hint(NEEDS))?;
            let config = &stream.cached_info().config;
            let bounds = [config.max_bytes / MIN_MESSAGES, config.max_message_size.into()];
            let bounds = bounds.into_iter().filter_map(|bytes| usize::try_from(bytes).ok());
            queue.max_message_bytes =
                bounds.filter(|bytes| *bytes > 0).fold(queue.max_message_bytes, usize::min);
        }
        if queue.client.max_payload().min(queue.max_message_bytes) < MIN_MESSAGE_BYTES {
            let message = format!(
                "the NATS server's max_payload, or its streams, leave less than {MIN_MESSAGE_BYTES} bytes for a message"
            );
            return Err(Error::new(ErrorKind::InvalidConfig, message).with_hint(NEEDS));
        }
        Ok(queue)
    }

    /// The most that one message can carry.
    pub(super) fn room(&self) -> usize {
        self.client.max_payload().min(self.max_message_bytes).max(MIN_MESSAGE_BYTES) - HEADER_BYTES
    }

    /// The stream of the subjects below `prefix`, made anew if the server has lost it.
    pub(super) async fn stream(&self, prefix: &str) -> Result<Stream> {
        let config = stream::Config {
            name: prefix.replace('.', "_").to_uppercase(),
            subjects: vec![format!("{prefix}.>")],
            retention: RetentionPolicy::WorkQueue,
            max_age: MAX_AGE,
            ..self.account.stream()
        };
        let attempt = || self.context.get_or_create_stream(config.clone());
        // Of those who make it at the same moment, the server may refuse or not answer all but one.
        attempt().or_else(|_| attempt()).await.map_err(trouble)
    }

    /// Makes the consumer that all workers share, or gives it this `lease`.
    pub(super) async fn batches(&self, lease: Duration) -> Result<PullConsumer> {
        consumer(&self.stream(WORK).await?, WORKERS, String::new(), lease).await
    }

    /// That consumer, once a coordinator has made it. To the server, making one is also changing
    /// it, so a worker that made it could undo the lease that a coordinator has just set.
    pub(super) async fn find_batches(&self) -> Result<Option<PullConsumer>> {
        match self.stream(WORK).await?.get_consumer(WORKERS).await {
            Err(error)
                if error.downcast_ref().map(ConsumerInfoError::kind)
                    == Some(ConsumerInfoErrorKind::NotFound) =>
            {
                Ok(None)
            }
            outcome => outcome.map(Some).map_err(trouble),
        }
    }

    pub(super) async fn results(&self, crawl: &str, lease: Duration) -> Result<PullConsumer> {
        consumer(&self.stream(RESULTS).await?, crawl, format!("{RESULTS}.{crawl}"), lease).await
    }

    /// Returns once the server has stored the message.
    pub(super) async fn publish(
        &self,
        subject: String,
        headers: HeaderMap,
        payload: Vec<u8>,
    ) -> Result<()> {
        let sent = self.context.publish_with_headers(subject, headers, payload.into()).await;
        sent.map_err(trouble)?.await.map(drop).map_err(trouble)
    }

    /// The subjects that match `filter` and have a message in the stream of `prefix`.
    pub(super) async fn subjects(&self, prefix: &str, filter: String) -> Result<HashSet<String>> {
        let stream = self.stream(prefix).await?;
        let subjects = stream.info_with_subjects(filter).await.map_err(trouble)?;
        subjects.map_ok(|(subject, _)| subject).try_collect().await.map_err(trouble)
    }

    /// The name of the stream of results, if it has no room for another large message.
    pub(super) async fn full_stream_of_results(&self) -> Result<Option<String>> {
        let stream = self.stream(RESULTS).await?;
        let stream::Info { config, state, .. } = stream.cached_info();
        let needed = state.bytes + (self.room() + HEADER_BYTES) as u64;
        let is_full = u64::try_from(config.max_bytes).is_ok_and(|most| most > 0 && needed > most);
        Ok(is_full.then(|| config.name.clone()))
    }

    /// Removes what is left of a finished crawl.
    pub(super) async fn tidy(&self, crawl: &str) -> Result<()> {
        let (work, results) = (self.stream(WORK).await?, self.stream(RESULTS).await?);
        work.purge().filter(format!("{WORK}.{crawl}.*")).await.map_err(trouble)?;
        results.purge().filter(format!("{RESULTS}.{crawl}")).await.map_err(trouble)?;
        results.delete_consumer(crawl).await.map(drop).map_err(trouble)
    }

    /// Sends what is still in the client's buffer, if the server is there to take it.
    pub(super) async fn flush(&self) {
        drop(tokio::time::timeout(POLL, self.client.flush()).await);
    }
}

async fn consumer(
    stream: &Stream,
    name: &str,
    filter_subject: String,
    ack_wait: Duration,
) -> Result<PullConsumer> {
    let mut config = pull::Config {
        durable_name: Some(name.to_owned()),
        filter_subject,
        ack_wait,
        // The defaults would cap a crawl at 1,000 batches in progress and 512 idle workers.
        max_ack_pending: 1_000_000,
        max_waiting: 100_000,
        ..pull::Config::default()
    };
    let mut outcome = stream.create_consumer(config.clone()).await;
    if let Err(ConsumerErrorKind::JetStream(cause)) = outcome.as_ref().map_err(ConsumerError::kind)
        && cause.error_code() == ErrorCode::CONSUMER_MAX_PENDING_ACK_EXCESS
    {
        // The server then takes the most that it and the account allow.
        config.max_ack_pending = 0;
        outcome = stream.create_consumer(config).await;
    }
    outcome.map_err(|cause| trouble(cause).with_hint(NEEDS))
}

/// Waits a moment for one message, and then takes those that are ready, up to `limit` in all.
pub(super) async fn pull(consumer: &PullConsumer, limit: usize) -> Result<Vec<Message>> {
    let mut messages = request(consumer, 1).await?;
    let ready = messages.first().and_then(|first| first.info().ok()).map_or(0, |info| info.pending);
    // Asked for more than its limits allow, the server refuses or keeps us waiting.
    let config = &consumer.cached_info().config;
    let most = [config.max_ack_pending, config.max_batch]
        .into_iter()
        .filter_map(|most| usize::try_from(most).ok().filter(|most| *most > 0))
        .fold(limit, usize::min);
    let more = usize::try_from(ready).unwrap_or(usize::MAX).min(most - 1);
    if more > 0 {
        // The first message is work for the caller, whatever becomes of the others.
        messages.extend(request(consumer, more).await.unwrap_or_default());
    }
    Ok(messages)
}

/// Up to `count` messages, of those that come within [`POLL`].
async fn request(consumer: &PullConsumer, count: usize) -> Result<Vec<Message>> {
    let attempt = || {
        tokio::time::timeout(POLL * 3, async {
            let batch = consumer.batch().max_messages(count).expires(POLL);
            batch.messages().await.map_err(trouble)?.try_collect().await.map_err(trouble)
        })
    };
    // A busy server may drop a request as it expires, so only a second silence counts.
    attempt().or_else(|_| attempt()).await.map_err(|_| {
        trouble("the server does not answer, or forbids $JS.API.CONSUMER.MSG.NEXT to this user")
    })?
}

pub(super) fn trouble(cause: impl Display) -> Error {
    Error::new(ErrorKind::Connection, format!("NATS: {cause}"))
}

// Processes start too far apart to meet often, so the test makes the connections itself.
#[cfg(test)]
mod tests {
    use futures_util::future::{try_join, try_join_all};
    use skillfetch_testkit::Nats;

    use super::*;

    #[tokio::test]
    #[ignore = "needs nats-server"]
    async fn all_who_come_to_a_new_server_at_once_get_in_and_keep_the_coordinators_lease() {
        let lease = Duration::from_mins(5);
        for _ in 0..50 {
            let nats = Nats::start("");
            let access = Access { urls: nats.url(), ..Access::default() };
            let queues =
                try_join_all((0..16).map(|_| Queue::connect(access.clone()))).await.unwrap();
            let (coordinators, workers) = queues.split_at(2);
            let (_, consumers) = try_join(
                try_join_all(workers.iter().map(Queue::find_batches)),
                try_join_all(coordinators.iter().map(|queue| queue.batches(lease))),
            )
            .await
            .unwrap();
            for consumer in consumers {
                assert_eq!(consumer.get_info().await.unwrap().config.ack_wait, lease);
            }
        }
    }
}
