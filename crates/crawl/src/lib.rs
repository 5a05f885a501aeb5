//! A batch crawl of domains for the Agent Skills that they publish. It installs and runs nothing.
//!
//! A [`Run`] reads a [`List`] into a [`Database`], and has each domain that is due visited: by a
//! [`Crawler`] on this machine, or by those that [`work`] for a NATS server's [`Queue`].
//!
//! This crate is a part of the `skillfetch` command, and its API is not stable.

mod database;
mod domain;
mod export;
mod install_command;
mod list;
mod local;
mod names;
mod nats;
mod record;
mod report;
mod run;
mod visit;

pub use database::{Change, ChangeKind, Database, Hit, Query, Selection, Tally};
pub use export::ExportFormat;
pub use list::{BadLine, List};
pub use nats::{Access, Queue, QueueOptions, WorkerEvent, work};
pub use record::{Cause, Skill, Status};
pub use report::grouped;
pub use run::{Event, Progress, Run, Summary};
pub use visit::{Crawler, Manners};
