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

mod archive;
mod artifact;
mod bundle;
mod clutter;
mod completeness;
mod decision;
mod diagnostic;
mod digest;
mod draft;
mod entry;
mod error;
mod file;
mod findings;
mod hidden;
mod host;
mod limits;
mod link;
mod listing;
mod local_case;
mod name;
mod next_step;
mod origin;
mod origin_lists;
mod page;
mod path;
mod platform;
mod proof;
mod publisher;
mod signature;
mod skill_md;
mod source;
mod string_type;
mod subtree;
mod text;
mod tree;

pub use bundle::Bundle;
pub use bytes::Bytes;
pub use decision::Decision;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use digest::Digest;
pub use entry::{Entry, Place};
pub use error::{Error, ErrorKind, Result};
pub use file::File;
pub use findings::{Finding, FindingKind, Inspection, Reach, ReachItem, ReachKind};
pub use hidden::visible;
pub use limits::{Limit, Limits};
pub use listing::{Listing, UnknownSchema};
pub use local_case::LocalCase;
pub use name::SkillName;
pub use next_step::NextStep;
pub use origin::Origin;
pub use path::FilePath;
pub use proof::Proof;
pub use publisher::Publisher;
pub use signature::SigningKey;
pub use skill_md::{Complexity, Requirements, SkillMd, Tier, TimeToLearn};
pub use source::{GitRef, Repository, Source};
pub use subtree::{CommitId, Revision, Subtree, TreePath};
pub use url::Url;

// For the sibling crates alone, as is every hidden method. Users are promised only the above.
#[doc(hidden)]
pub use self::{
    archive::{is_archive, is_bare_tar},
    artifact::Artifact,
    clutter::{CACHE_MARKERS, is_cache, is_litter, is_local_clutter, is_not_copied},
    draft::yaml_string,
    hidden::{is_invisible, visible_json, visible_markup},
    host::{is_loopback, literal_address, top_level},
    limits::ByteSize,
    link::{beside, github_folder, path_below},
    listing::SCHEMA_0_2_0,
    name::MAX_NAME_LENGTH,
    origin::is_plain_web_url,
    origin_lists::OriginLists,
    page::{listing_in_link_header, listing_in_page},
    path::{is_git_folder, name_some},
    platform::variable_key,
    signature::Signature,
    skill_md::{MAX_DESCRIPTION_LENGTH, Need, Profile, Reference, Referrer, Target, references},
    source::{GITHUB, GitSource, Selection, SitePart, SourceKind},
    subtree::Container,
    text::{
        after_login, decode_text, estimate_tokens, excerpt, first_few, looks_binary,
        looks_like_html, one_line, with_lf_endings,
    },
    tree::{Attempt, FileTree, NodeKind, Reading},
};
