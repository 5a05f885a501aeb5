//! The one pass over a skill's files that gives its findings and its reach.

use std::collections::{BTreeMap, HashSet};

use bytes::Bytes;

use super::collector::{Collector, Known, Purpose};
use super::startup::Layout;
use super::{Finding, Reach, ReachItem, comments, frontmatter, lines, opaque, reach};
use crate::{Bundle, Entry, FilePath, SkillMd, decode_text, looks_binary};

/// Gives a file's content and execute bit.
pub(super) type Read<'a> = &'a dyn Fn(&FilePath) -> Option<(Bytes, bool)>;

/// What a reviewer should know of a skill's files. It is evidence, not a verdict.
///
/// The inspection of an update is compared with the files that the user had. In any other, all is new.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// What to look at, SKILL.md's first.
    pub findings: Vec<Finding>,
    /// What its scripts and commands touch.
    pub reach: Reach,
    pub(super) known_findings: HashSet<Finding>,
    pub(super) known_reach: HashSet<ReachItem>,
}

impl Inspection {
    /// Inspects a skill that is no download: each file's path, content and execute bit.
    #[doc(hidden)]
    pub fn of_files(files: Vec<(FilePath, Bytes, bool)>, skill: Option<&SkillMd>) -> Self {
        loose_files(files, skill, Purpose::Inspect(&Known::new()))
    }

    /// Whether the earlier files lacked `finding`.
    pub fn is_new(&self, finding: &Finding) -> bool {
        !self.known_findings.contains(finding)
    }

    /// Whether the earlier files did not reach `item`.
    pub fn is_new_reach(&self, item: &ReachItem) -> bool {
        !self.known_reach.contains(item)
    }

    /// The findings that are new.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.is_new(finding))
    }

    /// The reach that is new.
    pub fn new_reach(&self) -> impl Iterator<Item = &ReachItem> {
        self.reach.iter().filter(|item| self.is_new_reach(item))
    }

    /// Whether any finding or reach is new. No cap on what is listed changes the answer.
    pub fn has_new(&self) -> bool {
        self.new_findings().next().is_some() || self.new_reach().next().is_some()
    }
}

impl Finding {
    /// `file:line`, or the file alone. Acceptances store this.
    #[doc(hidden)]
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.to_string(), |line| format!("{}:{line}", self.file))
    }

    /// Like [`Inspection::of_files`], for a caller that has no use for reach.
    #[doc(hidden)]
    pub fn in_files(files: Vec<(FilePath, Bytes, bool)>, skill: Option<&SkillMd>) -> Vec<Self> {
        loose_files(files, skill, Purpose::Findings).findings
    }
}

impl Bundle {
    /// What a reviewer should look at. Findings are evidence, not a verdict.
    pub fn findings(&self) -> Vec<Finding> {
        self.scan(Purpose::Findings).findings
    }

    /// Its findings and its reach.
    pub fn inspect(&self) -> Inspection {
        self.scan(Purpose::Inspect(&Known::new()))
    }

    /// Like [`inspect`](Self::inspect), but what the `earlier` files had is not new. They are read
    /// one at a time, and today's rules apply to both versions, so a new rule makes nothing new.
    #[doc(hidden)]
    pub fn inspect_since<'a>(
        &self,
        earlier: impl IntoIterator<Item = &'a FilePath>,
        read: impl Fn(&FilePath) -> Option<(Bytes, bool)>,
    ) -> Inspection {
        let mut known = Known::new();
        scan(
            earlier.into_iter().collect(),
            &read,
            None,
            Some(&self.entry),
            Purpose::Learn(&mut known),
        );
        self.scan(Purpose::Inspect(&known))
    }

    fn scan(&self, purpose: Purpose<'_>) -> Inspection {
        let read = |path: &FilePath| {
            self.files.get(path).map(|file| (file.bytes().clone(), file.is_executable()))
        };
        scan(self.files.keys().collect(), &read, Some(&self.skill_md), Some(&self.entry), purpose)
    }
}

fn loose_files(
    files: Vec<(FilePath, Bytes, bool)>,
    skill: Option<&SkillMd>,
    purpose: Purpose<'_>,
) -> Inspection {
    let files: BTreeMap<_, _> = files
        .into_iter()
        .map(|(path, bytes, is_executable)| (path, (bytes, is_executable)))
        .collect();
    scan(files.keys().collect(), &|path| files.get(path).cloned(), skill, None, purpose)
}

fn scan(
    mut paths: Vec<&FilePath>,
    read: Read<'_>,
    skill: Option<&SkillMd>,
    listed: Option<&Entry>,
    purpose: Purpose<'_>,
) -> Inspection {
    let main = FilePath::skill_md();
    paths.sort_by_key(|path| **path != main);
    let layout = Layout::of(&paths, read);
    let mut collector = Collector::new(purpose);
    for path in paths {
        let Some((bytes, is_executable)) = read(path) else { continue };
        collector.start_file(path);
        scan_content(&bytes, is_executable, &mut collector);
        layout.scan(path, &bytes, &mut collector);
        match skill {
            Some(skill) if *path == main => {
                frontmatter::scan(skill, &bytes, listed, &mut collector);
            }
            // Agents also load a SKILL.md that lies deeper in the folder.
            _ if path.is_named_skill_md() || layout.is_plugin_prompt(path) => {
                frontmatter::scan_file(&bytes, listed.filter(|_| *path == main), &mut collector);
            }
            _ => {}
        }
    }
    collector.finish()
}

fn scan_content(bytes: &[u8], is_executable: bool, collector: &mut Collector<'_>) {
    let (text, is_binary) = match binary_as_text(bytes) {
        Some(text) => (text.into(), true),
        None => (decode_text(bytes), false),
    };
    let shebang = text.starts_with("#!").then(|| text.lines().next()).flatten();
    let is_binary = is_binary || opaque::is_program(bytes) || looks_binary(&text);
    let is_markdown = collector.file().is_markdown();
    let is_text = is_markdown || shebang.is_some() || !is_binary;
    opaque::scan(bytes, is_text, is_executable.then(|| shebang.unwrap_or("mode 0755")), collector);
    // Binary data is full of control characters that hide nothing. It is still searched for
    // commands, since a shell reads past a few odd bytes.
    lines::scan(&text, is_text, collector);
    if is_markdown {
        comments::scan(&text, collector);
    }
    if collector.wants_reach() {
        reach::scan_file(&text, is_text, is_executable, collector);
    }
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
