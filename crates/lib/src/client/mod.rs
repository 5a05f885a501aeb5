//! The client, and all that sets it up.

mod builder;
mod config;
mod event;
mod handle;
mod options;
mod registry;
mod required_proof;
pub(crate) mod signers;

pub use self::builder::ClientBuilder;
pub(crate) use self::config::{Config, ContentRules};
pub use self::event::Event;
pub use self::handle::Client;
pub(crate) use self::handle::blocking;
pub use self::options::Options;
pub use self::required_proof::RequiredProof;
