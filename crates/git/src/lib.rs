//! Reads files from a git repository in memory: no disk, no checkout, no hooks and no filters.
//!
//! A [`Remote`] speaks git's fetch protocol over a [`Transport`]. It asks for commits and trees
//! first, and for blobs when they are needed. [`Pipe`] is the transport for SSH and for
//! repositories on this computer; the caller brings the one for HTTP.
//!
//! ```no_run
//! use skillfetch_format::{Limits, Result};
//! use skillfetch_git::{Pipe, Remote, Surroundings};
//!
//! async fn read_skills(surroundings: &Surroundings) -> Result<()> {
//!     let limits = Limits::default();
//!     let pipe = Pipe::ssh(Some("git"), "example.com", None, "a/b.git", surroundings, &limits)?;
//!     let mut remote = Remote::open(Box::new(pipe), &limits).await?;
//!     for head in remote.refs(&["HEAD".to_owned()]).await? {
//!         remote.fetch_commits(&[head.commit]).await?;
//!         let entries = remote.entries(head.commit, "skills")?;
//!         let ids: Vec<_> = entries.iter().map(|entry| entry.id).collect();
//!         assert_eq!(remote.blobs(&ids).await?.len(), entries.len());
//!     }
//!     Ok(())
//! }
//! ```

mod budget;
mod credential;
mod history;
mod object_id;
mod pack;
mod pipe;
mod protocol;
mod remote;
mod store;
mod surroundings;
mod transport;
mod tree;

pub use credential::{Credential, ask_credential_helper, confirm_credential};
pub use object_id::ObjectId;
pub use pipe::Pipe;
pub use protocol::Ref;
pub use remote::Remote;
pub use surroundings::Surroundings;
pub use transport::{Transport, Version};
pub use tree::{EntryKind, TreeEntry};

// For the fuzz targets alone.
#[doc(hidden)]
pub use store::read_whole_pack;
