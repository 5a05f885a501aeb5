//! What coordinators and workers tell each other. The version is in the subjects, so that
//! programs which would not understand each other never meet.

use std::time::Duration;

use async_nats::HeaderMap;
use serde::{Deserialize, Serialize};

use crate::record::{Job, Visited};

pub(super) const WORK: &str = "skillfetch.v1.work";
pub(super) const RESULTS: &str = "skillfetch.v1.results";
const PART_HEADER: &str = "Skillfetch-Part";

/// Domains for one worker. Its subject is `WORK.<crawl>.<number>`.
#[derive(Serialize, Deserialize)]
pub(super) struct Batch {
    /// The database's id.
    pub(super) crawl: String,
    pub(super) number: i64,
    pub(super) verify: bool,
    pub(super) max_deliveries: u32,
    pub(super) lease: Duration,
    pub(super) jobs: Vec<Job>,
    /// An older coordinator could not read a result with that cause.
    #[serde(default)]
    pub(super) knows_resolver_cause: bool,
}

/// One line of a message on `RESULTS.<crawl>`.
#[derive(Serialize, Deserialize)]
pub(super) struct ResultLine<V = Visited> {
    pub(super) batch: i64,
    pub(super) visited: V,
}

/// Which slice of some lines a message holds, since the server bounds a message's size.
pub(super) struct Part {
    pub(super) token: String,
    pub(super) number: u32,
    pub(super) count: u32,
}

impl Part {
    pub(super) fn headers(&self) -> HeaderMap {
        let Self { token, number, count } = self;
        let mut headers = HeaderMap::new();
        headers.insert(PART_HEADER, format!("{token} {number} {count}"));
        headers.insert(async_nats::header::NATS_MESSAGE_ID, format!("{token}-{number}"));
        headers
    }

    pub(super) fn of(headers: &HeaderMap) -> Option<Self> {
        let mut words = headers.get(PART_HEADER)?.as_str().split(' ');
        let token = words.next()?.to_owned();
        Some(Self {
            token,
            number: words.next()?.parse().ok()?,
            count: words.next()?.parse().ok()?,
        })
    }
}
