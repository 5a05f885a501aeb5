//! A conformance suite for clients that install Agent Skills from websites.
//!
//! A [`Suite`] is read from plain TOML files. A [`Runner`] puts each [`Case`] to a program through
//! the adapter protocol, and judges its reply, its requests and what it wrote.
//!
//! ```no_run
//! use skillfetch_conformance::{Runner, Suite, Verdict};
//!
//! let suite = Suite::from_folder("cases".as_ref())?;
//! let cases: Vec<_> = suite.cases().iter().collect();
//! let results = Runner::new("/usr/local/bin/my-adapter").run(&cases, |_| {})?;
//! for outcome in results.outcomes() {
//!     if let Verdict::Failed(reasons) = outcome.verdict() {
//!         println!("{}: {reasons:?}", outcome.case().id());
//!     }
//! }
//! # Ok::<(), skillfetch_conformance::Error>(())
//! ```

mod adapter;
mod archive;
mod case;
mod client;
mod compare;
mod error;
mod export;
mod judge;
mod junit;
mod mcp;
mod origin;
mod parser;
mod platform;
mod protocol;
mod results;
mod rule;
mod runner;
mod sandbox;
mod script;
mod shared;
mod suite;
mod table;
mod template;

pub use crate::case::Case;
pub use crate::error::{Error, ErrorKind};
pub use crate::results::{Outcome, Results, Tally, Verdict};
pub use crate::rule::{Level, Rule};
pub use crate::runner::Runner;
pub use crate::suite::Suite;
