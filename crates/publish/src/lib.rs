//! The publisher's side of Agent Skills: checking a site and generating one.
//!
//! A [`NewSkill`] starts a skill. A [`Generator`] turns a folder of skills into the [`Publication`]
//! that a static site needs. A [`Checker`] finds the [`Problem`]s of a site, a skill or a file,
//! with the parsers and the verification that an install uses.
//!
//! ```
//! use skillfetch_publish::{Generator, NewSkill};
//!
//! let site = tempfile::tempdir()?;
//! let skill = NewSkill::new("orders".parse()?).description(Some("Place an order.".into()));
//! skill.write_into(&site.path().join("skills"))?;
//! Generator::new(site.path()).plan()?.write()?;
//! assert!(site.path().join(".well-known/agent-skills/index.json").is_file());
//! assert!(Generator::new(site.path()).plan()?.changes().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod disk;
mod document;
mod exposure;
mod fix;
mod generate;
mod init;
mod key;
mod layout;
mod platform;
mod problem;
mod skill_folder;
mod skill_rules;
mod staging;
mod whole_signature;

pub use check::{Checker, Findings, Target};
pub use generate::{
    Action, Change, FolderSigner, Generator, Publication, Published, Signing, SiteLock,
};
pub use init::NewSkill;
pub use layout::Base;
pub use problem::{Excerpt, Problem};
