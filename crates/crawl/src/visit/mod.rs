//! Visiting domains, many at once.

mod etiquette;
mod rests;
mod robots;
mod slots;
mod survey;
mod threads;
mod verdict;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use skillfetch_fetch::{CacheMode, Fetcher, Holding, Lanes, MemoryPool, Settings};
use skillfetch_format::{Error, ErrorKind, Limit, Result};

use self::rests::Rests;
pub(crate) use self::slots::Admission;
use self::slots::Slots;
use self::threads::Threads;
use crate::names::{Names, ResolverTrouble};
use crate::record::{Job, Record, Visited};

/// How hard a crawl may press on others, and on this machine.
#[derive(Clone, Debug)]
pub struct Manners {
    /// The domains that are visited at once.
    pub concurrency: usize,
    /// Those of them that may be at one address.
    pub per_address: usize,
    /// The names that are looked up at once.
    pub lookups: usize,
    /// The name servers to ask in the place of the system's.
    pub resolvers: Vec<SocketAddr>,
    /// The time for one request.
    pub timeout: Duration,
    /// The least pause between two requests to a host.
    pub delay: Duration,
    /// An address or URL for the `User-Agent`.
    pub contact: Option<String>,
}

/// Visits domains from this machine.
pub struct Crawler {
    shared: Arc<Shared>,
    threads: Threads,
}

struct Shared {
    fetcher: Fetcher,
    slots: Arc<Slots>,
    rests: Arc<Rests>,
    names: Arc<Names>,
    memory: MemoryPool,
    lanes: Lanes,
    manners: Manners,
}

/// A finished visit. Its record counts against the crawl's memory until this is dropped.
pub(crate) struct Finished {
    pub(crate) visited: Visited,
    _memory: Arc<Holding>,
}

impl Crawler {
    /// A crawler with the address policy, proxies and limits of `settings`. It uses no cache.
    pub fn new(mut settings: Settings, mut manners: Manners) -> Result<Self> {
        settings.cache_dir = None;
        settings.cache_mode = CacheMode::Normal;
        let request = manners.timeout.as_secs();
        let connect = settings.limits.get(Limit::ConnectSeconds).min(request);
        settings.limits = settings
            .limits
            .with(Limit::RequestSeconds, request)
            .with(Limit::ConnectSeconds, connect);
        if let Some(contact) = &manners.contact {
            if !contact.chars().all(|c| (' '..='~').contains(&c) && !"()\\".contains(c)) {
                let message = "a contact is printable ASCII, without parentheses and backslashes";
                return Err(Error::new(ErrorKind::Usage, message));
            }
            settings.user_agent = format!("{} (+{contact})", settings.user_agent);
        }
        let fetcher = Fetcher::new(settings);
        fetcher.prepare()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let thread_count = cores.min(manners.concurrency.div_ceil(16));
        manners.concurrency = slots::fit_open_files(manners.concurrency, thread_count);
        let shared = Shared {
            fetcher,
            slots: Slots::new(manners.concurrency, manners.per_address),
            rests: Arc::default(),
            names: Names::new(&manners),
            memory: MemoryPool::default(),
            lanes: Lanes::new(cores),
            manners,
        };
        Ok(Self { shared: Arc::new(shared), threads: Threads::start(thread_count)? })
    }

    /// The domains that are visited at once, which the open-file limit may have lowered.
    pub fn concurrency(&self) -> usize {
        self.shared.manners.concurrency
    }

    pub(crate) fn resolver_trouble(&self) -> Option<ResolverTrouble> {
        self.shared.names.trouble()
    }

    /// Waits until one more visit may start.
    pub(crate) async fn admit(&self) -> Admission {
        self.shared.slots.admit().await
    }

    /// Starts a visit, which goes on whether or not the future is polled.
    pub(crate) fn visit(
        &self,
        admission: Admission,
        job: Job,
        verify: bool,
    ) -> impl Future<Output = Finished> + use<> {
        let (id, shared, memory) = (job.id, Arc::clone(&self.shared), self.shared.memory.holding());
        let (domain, holding) = (job.domain.clone(), Arc::clone(&memory));
        let task = self.threads.spawn(|lag| async move {
            survey::run(&shared, admission, &job, verify, holding, lag).await
        });
        async move {
            let record =
                task.await.unwrap_or_else(|cause| Some(Record::abandoned(cause.to_string())));
            Finished { visited: Visited { id, domain, record }, _memory: memory }
        }
    }
}
