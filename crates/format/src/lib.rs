//! The formats in which sites publish Agent Skills. Nothing here does I/O.
//!
//! A [`Listing`] is what an llms.txt or an index offers. An [`Artifact`] is what was downloaded
//! for one of its entries, and verifying it is the only way to a [`Bundle`]: the files of one
//! skill, in memory, with the [`Proof`] that they have.
//!
//! ```
//! use skillfetch_format::{Limits, Listing, Url};
//!
//! let text = "## Skills\n\n- [orders](/skills/orders/SKILL.md): When placing orders.\n";
//! let base = Url::parse("https://example.com/llms.txt")?;
//! let listing = Listing::from_llms_txt(text.as_bytes(), &base, &Limits::default())?;
//! assert_eq!(listing.skills()[0].url().path(), "/skills/orders/SKILL.md");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents_txt;
mod archive;
mod artifact;
mod bundle;
mod diagnostic;
mod digest;
mod entry;
mod error;
mod findings;
mod hidden;
mod index;
mod limits;
mod link;
mod listing;
mod llms;
mod merge;
mod name;
mod origin;
mod page;
mod path;
mod platform;
mod signature;
mod skill_md;
mod string_type;
mod text;

pub use archive::{is_archive, is_bare_tar};
pub use artifact::Artifact;
pub use bundle::{Bundle, File, Proof, Publisher, estimate_tokens};
pub use diagnostic::{Code, Diagnostic, Severity};
pub use digest::Digest;
pub use entry::{Entry, Place};
pub use error::{Error, ErrorKind, Result};
pub use findings::{Finding, FindingKind};
pub use hidden::{is_invisible, visible};
pub use index::UnknownSchema;
pub use limits::{ByteSize, Limit, Limits};
pub use link::{beside, path_below};
pub use listing::Listing;
pub use name::SkillName;
pub use origin::{Origin, is_plain_web_url};
pub use page::{listing_in_link_header, listing_in_page};
pub use path::{FilePath, is_git_folder};
pub use platform::variable_key;
pub use signature::{Signature, SigningKey};
pub use skill_md::{Complexity, Requirements, SkillMd, Tier, TimeToLearn, references};
pub use text::{decode_text, excerpt, looks_binary, looks_like_html, one_line, with_lf_endings};
pub use url::Url;
