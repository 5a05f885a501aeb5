//! Installed Agent Skills as an agent sees them, whoever installed them. No HTTP stack is needed.
//!
//! Skills are disclosed step by step. A [`Catalog`] gives the names and descriptions for the system
//! prompt, and the tools with which the model loads one skill's instructions and then its files.
//!
//! ```no_run
//! use skillfetch_catalog::Catalog;
//!
//! let catalog = Catalog::builder().project(".").variables(std::env::vars_os()).build();
//! let system_prompt = catalog.to_xml();
//! let tools = catalog.tools();
//! // Later, when the model calls `load_skill`:
//! let instructions = catalog.load("orders", None)?.to_string();
//! # Ok::<(), skillfetch_catalog::Error>(())
//! ```

mod builder;
mod catalog;
mod hidden;
mod load;
mod machine;
mod main_file;
mod overview;
mod page;
mod platform;
mod resource;
mod scan;
mod script;
mod search;
mod select;
mod skill;
mod supervise;
mod tools;
mod usage;
mod xml;

pub use builder::CatalogBuilder;
pub use catalog::Catalog;
pub use hidden::{Hidden, Reason};
pub use load::Loaded;
pub use page::Page;
pub use resource::Resource;
pub use script::{ScriptApprover, ScriptRequest, Scripts};
pub use skill::Skill;
pub use skillfetch_format::{
    Code, Complexity, Decision, Diagnostic, Digest, Error, ErrorKind, Limit, Limits, Origin,
    Requirements, Result, Severity, SkillMd, Tier, TimeToLearn, Url, visible,
};
pub use supervise::ScriptOutput;
pub use tools::ToolDefinition;
pub use usage::Usage;

// For the sibling crates alone, as is every hidden method. Users are promised only the above.
#[doc(hidden)]
pub use self::{search::search, select::Texts};
