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
mod decision;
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

pub use bundle::{Bundle, File, Proof, Publisher};
pub use bytes::Bytes;
pub use decision::Decision;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use digest::Digest;
pub use entry::{Entry, Place};
pub use error::{Error, ErrorKind, Result};
pub use findings::{Finding, FindingKind};
pub use hidden::visible;
pub use index::UnknownSchema;
pub use limits::{Limit, Limits};
pub use listing::Listing;
pub use name::SkillName;
pub use origin::Origin;
pub use path::FilePath;
pub use signature::SigningKey;
pub use skill_md::{Complexity, Requirements, SkillMd, Tier, TimeToLearn};
pub use url::Url;

// For the sibling crates alone, as is every hidden method. Users are promised only the above.
#[doc(hidden)]
pub use self::{
    archive::{is_archive, is_bare_tar},
    artifact::Artifact,
    hidden::{is_invisible, visible_json},
    index::SCHEMA_0_2_0,
    limits::ByteSize,
    link::{beside, path_below},
    name::MAX_NAME_LENGTH,
    origin::is_plain_web_url,
    page::{listing_in_link_header, listing_in_page},
    path::is_git_folder,
    platform::variable_key,
    signature::Signature,
    skill_md::{MAX_DESCRIPTION_LENGTH, Profile, references},
    text::{
        decode_text, estimate_tokens, excerpt, looks_binary, looks_like_html, one_line,
        with_lf_endings,
    },
};
