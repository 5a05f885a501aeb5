//! Finding a site's skills and downloading them, without writing a byte of a skill to disk.
//!
//! [`Fetcher::discover`] turns a [`Source`] into a [`Discovery`], and [`Fetcher::download`] turns
//! one of its entries into a verified bundle. Every hop of every request, whether the network or
//! the cache answers it, first passes the checks on scheme, origin and address.

mod address;
mod answer;
mod archives;
mod backoff;
mod base_path;
mod body;
mod cache;
mod clients;
mod discovery;
mod download;
mod downloaded;
mod failure;
mod fetcher;
mod first_connection;
mod freshness;
mod git;
mod hosts;
mod inspect;
mod linked;
mod policy;
mod proxy;
mod settings;
mod spool;
mod tls;
mod transport;
mod visit;

pub use address::{Lookup, Resolver, reserved_name};
pub use body::MemoryBudget;
pub use cache::{CACHE_FOLDER, Held};
pub use discovery::{Attempt, Discovery, Outcome};
pub use downloaded::{Download, DownloadOptions, LinkedFiles};
pub use fetcher::{Conduct, Fetcher};
pub use git::{GitEndpoint, Greeting};
pub use inspect::{Inspection, Inspector};
pub use policy::Grants;
pub use proxy::Proxies;
pub use settings::{CacheMode, Clock, Settings, Token};
pub use skillfetch_format::Source;
pub use visit::{
    Holding, HostClock, Lag, Lanes, Location, Means, MemoryPool, Pace, Reply, RobotsTxt, Validators,
};
