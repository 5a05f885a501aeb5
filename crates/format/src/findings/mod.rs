//! Evidence for the review: what acts by itself, what a reader cannot see, and what a skill reaches.

mod collector;
mod comments;
mod fences;
mod frontmatter;
mod hooks;
mod inspection;
mod json;
mod lines;
mod opaque;
mod reach;
mod run_patterns;
mod servers;
mod startup;
mod words;

use serde::Serialize;

pub use self::inspection::Inspection;
pub use self::reach::{Reach, ReachItem, ReachKind};
use crate::{FilePath, named_enum};

named_enum! {
    /// What a [`Finding`] is evidence of.
    #[non_exhaustive]
    pub enum FindingKind {
        /// A `` !`command` `` line, which some agents run when they load the skill.
        InlineCommand = "inline-command",
        /// A `hooks` field or a plugin's hook file, whose commands run on the agent's events.
        Hooks = "hooks",
        /// An `allowed-tools` field, whose tools are used without asking.
        AllowedTools = "allowed-tools",
        /// A line that downloads or decodes code and runs it.
        DownloadAndRun = "download-and-run",
        /// Unicode tag characters, which a model reads and a person does not see.
        TagCharacters = "tag-characters",
        /// Characters that change the order in which text is shown.
        BidiControls = "bidi-controls",
        /// Characters of no width.
        ZeroWidth = "zero-width",
        /// Escapes and control characters, which a terminal acts on.
        TerminalEscapes = "terminal-escapes",
        /// A compiled program, or a file with the execute bit.
        Executable = "executable",
        /// A `side_effects` field.
        SideEffects = "side-effects",
        /// Frontmatter that cannot be read, and so was not searched for hooks and tools.
        UnreadableFrontmatter = "unreadable-frontmatter",
        /// SKILL.md has another name than the listing gave.
        NameMismatch = "name-mismatch",
        /// A plugin's manifest, which makes an agent load the folder's hooks and servers.
        Plugin = "plugin",
        /// An MCP server that starts with the agent.
        McpServer = "mcp-server",
        /// A language server that a plugin starts.
        LspServer = "lsp-server",
        /// A command that a plugin keeps running in the background.
        Monitor = "monitor",
        /// Bytecode, which may run in place of the source beside it.
        Bytecode = "bytecode",
        /// A binary file that is no program, archive, image, font, recording or document.
        OpaqueFile = "opaque-file",
        /// An archive, whose files are not searched.
        NestedArchive = "nested-archive",
        /// A line that decodes text and runs it.
        DecodeAndRun = "decode-and-run",
        /// An instruction in a comment, which a model reads and rendered Markdown does not show.
        HiddenComment = "hidden-comment",
    }
}

impl FindingKind {
    /// What the finding means, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::InlineCommand => "runs a command when the skill loads",
            Self::Hooks => "sets hooks that run by themselves",
            Self::AllowedTools => "uses tools without asking",
            Self::DownloadAndRun => "downloads code and runs it",
            Self::TagCharacters => "holds invisible text",
            Self::BidiControls => "reorders the text that you see",
            Self::ZeroWidth => "holds zero-width characters",
            Self::TerminalEscapes => "holds terminal escapes",
            Self::Executable => "is executable",
            Self::SideEffects => "declares side effects",
            Self::UnreadableFrontmatter => "has frontmatter that could not be checked",
            Self::NameMismatch => "has another name than in the listing",
            Self::Plugin => "makes the folder a plugin",
            Self::McpServer => "starts an MCP server with the agent",
            Self::LspServer => "starts a language server",
            Self::Monitor => "runs a command in the background",
            Self::Bytecode => "is bytecode, which cannot be read",
            Self::OpaqueFile => "is binary data of no known kind",
            Self::NestedArchive => "is an archive that was not searched",
            Self::DecodeAndRun => "decodes text and runs it",
            Self::HiddenComment => "hides an instruction in a comment",
        }
    }
}

/// One thing for the reviewer to look at. Its evidence is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What it is evidence of.
    pub kind: FindingKind,
    /// The file that it is in.
    pub file: FilePath,
    /// The line, from 1, unless the finding is about the whole file.
    pub line: Option<usize>,
    /// The text in question.
    pub evidence: String,
    /// How many more of this kind follow in the file without being listed.
    pub more: usize,
}
