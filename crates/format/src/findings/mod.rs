//! Evidence for the review: what acts by itself, and what a reader cannot see.

mod lines;

use bytes::Bytes;
use serde::Serialize;
use serde_json::Value;

use crate::file::Files;
use crate::text::{excerpt, one_line};
use crate::{
    Entry, File, FilePath, Place, SkillMd, decode_text, looks_binary, named_enum, visible,
};

/// Further findings of one kind in one file are only counted.
const MAX_PER_KIND: usize = 10;
/// Enough to recognise the place, for what only hides something.
const CONTEXT_LENGTH: usize = 200;
/// What acts is shown whole, since its last word may be the one that matters.
const ACTION_LENGTH: usize = 64 * 1024;
/// Once a skill's findings take this much, each further file lists only the first of each kind, cut
/// short. SKILL.md is exempt, so that no other file can crowd it out.
const EVIDENCE_BYTES: usize = 2 << 20;

named_enum! {
    /// What a [`Finding`] is evidence of.
    #[non_exhaustive]
    pub enum FindingKind {
        /// A `` !`command` `` line, which some agents run when they load the skill.
        InlineCommand = "inline-command",
        /// A `hooks` field, whose commands run on the agent's events.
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
        }
    }
}

/// One thing for the reviewer to look at. Its evidence is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

/// The findings of one file.
struct Collector<'a> {
    file: &'a FilePath,
    findings: Vec<Finding>,
    /// What is left of [`EVIDENCE_BYTES`].
    room: usize,
}

impl<'a> Collector<'a> {
    fn new(file: &'a FilePath, room: usize) -> Self {
        Self { file, findings: Vec::new(), room }
    }

    fn add(&mut self, kind: FindingKind, line: Option<usize>, evidence: &str) {
        let most = if self.room == 0 { 1 } else { MAX_PER_KIND };
        let earlier = self.findings.iter_mut().filter(|finding| finding.kind == kind);
        if let Some(last) = earlier.skip(most - 1).last() {
            last.more += 1;
            return;
        }
        let is_context = matches!(
            kind,
            FindingKind::BidiControls
                | FindingKind::ZeroWidth
                | FindingKind::TerminalEscapes
                | FindingKind::Executable
                | FindingKind::NameMismatch
        );
        let evidence = if is_context {
            excerpt(evidence, CONTEXT_LENGTH).into_owned()
        } else {
            one_line(&excerpt(evidence, self.room.clamp(CONTEXT_LENGTH, ACTION_LENGTH)))
        };
        let evidence = visible(&evidence).into_owned();
        self.room = self.room.saturating_sub(size_of::<Finding>() + evidence.len());
        self.findings.push(Finding { kind, file: self.file.clone(), line, evidence, more: 0 });
    }
}

impl Finding {
    /// The findings of a skill that is no download: each file's path, content and execute bit.
    #[doc(hidden)]
    pub fn in_files(files: Vec<(FilePath, Bytes, bool)>, skill: Option<&SkillMd>) -> Vec<Self> {
        let files: Files = files
            .into_iter()
            .map(|(path, bytes, is_executable)| (path, File::new(bytes, is_executable)))
            .collect();
        scan(&files, skill, None)
    }
}

pub(crate) fn scan(files: &Files, skill: Option<&SkillMd>, listed: Option<&Entry>) -> Vec<Finding> {
    let main = FilePath::skill_md();
    let (mut findings, mut room) = (Vec::new(), EVIDENCE_BYTES);
    for (path, file) in files {
        let mut collector = Collector::new(path, if *path == main { usize::MAX } else { room });
        scan_file(file, &mut collector);
        // Agents also load a SKILL.md that lies deeper in the folder.
        if let Some(skill) = skill.filter(|_| *path == main) {
            scan_frontmatter(skill, listed, &mut collector);
        } else if path.is_named_skill_md() {
            scan_nested(file, &mut collector);
        }
        room = room.min(collector.room);
        findings.append(&mut collector.findings);
    }
    findings
        .sort_by(|a, b| (a.file != main, &a.file, a.line).cmp(&(b.file != main, &b.file, b.line)));
    findings
}

/// An agent may load what we would reject, so no rule for a valid skill applies here.
fn scan_nested(file: &File, collector: &mut Collector<'_>) {
    match SkillMd::parse_unjudged(file.bytes()) {
        Ok(nested) => scan_frontmatter(&nested, None, collector),
        Err(error) if decode_text(file.bytes()).trim_start().starts_with("---") => {
            collector.add(FindingKind::UnreadableFrontmatter, None, &error.to_string());
        }
        Err(_) => {}
    }
}

fn scan_frontmatter(skill: &SkillMd, listed: Option<&Entry>, collector: &mut Collector<'_>) {
    let line = |key: &str| skill.field(key).or(skill.field("metadata")).map(|(_, line)| line);
    // YAML's escapes can spell out what the file itself does not hold.
    let in_file: Vec<FindingKind> = collector.findings.iter().map(|finding| finding.kind).collect();
    for (key, value) in skill.frontmatter() {
        let mut decoded = Collector::new(collector.file, collector.room);
        for text in strings(value).into_iter().flat_map(|(_, text)| text.lines()) {
            lines::scan_hidden(text, line(key).unwrap_or(1), &mut decoded);
        }
        collector.findings.extend(
            decoded.findings.into_iter().filter(|finding| !in_file.contains(&finding.kind)).take(1),
        );
    }
    if let Some((hooks, line)) = skill.field("hooks").filter(|(hooks, _)| !hooks.is_null()) {
        let actions = strings(hooks)
            .into_iter()
            .filter(|(key, _)| matches!(*key, "command" | "url" | "prompt"));
        let actions: Vec<&str> = actions.map(|(_, text)| text).collect();
        let evidence = if actions.is_empty() { hooks.to_string() } else { actions.join(" ; ") };
        collector.add(FindingKind::Hooks, Some(line), &evidence);
    }
    for (kind, key, values) in [
        (FindingKind::AllowedTools, "allowed-tools", skill.allowed_tools()),
        (FindingKind::SideEffects, "side_effects", skill.side_effects()),
    ] {
        if !values.is_empty() {
            collector.add(kind, line(key), &values.join(", "));
        }
    }
    // Only a listing that gives a name has promised one.
    if let Some((name, entry)) = skill
        .name()
        .zip(listed.filter(|entry| entry.place != Place::Direct && !entry.is_named_after_url))
        && !entry.answers_to(name)
    {
        collector.add(
            FindingKind::NameMismatch,
            line("name"),
            &format!("`{name}`, listed as `{}`", entry.name),
        );
    }
}

/// Every string in `value`, with the key that it stands under, if it is a map's value.
fn strings(value: &Value) -> Vec<(&str, &str)> {
    match value {
        Value::String(text) => vec![("", text)],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, field)| {
                field.as_str().map_or_else(|| strings(field), |text| vec![(key.as_str(), text)])
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn program_format(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [0x7f, b'E', b'L', b'F', ..] => "a compiled program (ELF)",
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => {
            "a compiled program (Mach-O or Java)"
        }
        [b'M', b'Z', rest @ ..] if rest.iter().take(64).any(|byte| *byte == 0) => {
            "a compiled program (Windows)"
        }
        [0, b'a', b's', b'm', ..] => "a compiled program (WebAssembly)",
        [_, _, b'\r', b'\n', 0..=3, 0, 0, 0, ..] => "a compiled program (Python bytecode)",
        _ => return None,
    })
}

/// `bytes` with `?` for what is not UTF-8, if that is much. The usual U+FFFD would triple the size.
fn binary_as_text(bytes: &[u8]) -> Option<String> {
    if str::from_utf8(bytes).is_ok() || encoding_rs::Encoding::for_bom(bytes).is_some() {
        return None;
    }
    let faults = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    (faults * 10 > bytes.len()).then(|| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.extend([chunk.valid(), if chunk.invalid().is_empty() { "" } else { "?" }]);
        }
        text
    })
}

fn scan_file(file: &File, collector: &mut Collector<'_>) {
    let (text, is_binary) = match binary_as_text(file.bytes()) {
        Some(text) => (text.into(), true),
        None => (decode_text(file.bytes()), false),
    };
    let first_line = text.lines().next().filter(|line| line.starts_with("#!"));
    let mode = file.is_executable().then(|| first_line.unwrap_or("mode 0755"));
    let format = program_format(file.bytes());
    if let Some(evidence) = format.or(mode) {
        collector.add(FindingKind::Executable, None, evidence);
    }
    // Binary data is full of control characters that hide nothing. It is still searched for
    // commands, since a shell reads past a few odd bytes.
    let is_binary = is_binary || format.is_some() || looks_binary(&text);
    let is_markdown = collector.file.is_markdown();
    lines::scan(&text, is_markdown || first_line.is_some() || !is_binary, collector);
}
