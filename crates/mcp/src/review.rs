//! A review, as the person sees it before approving: plain text of bounded length.

use std::collections::BTreeSet;
use std::fmt::Display;

use skillfetch_lib::{
    Diff, Effect, FileDiff, FileDiffKind, FilePath, FileReview, Finding, FindingReview,
    FolderReview, Provenance, ReachItem, Review, Severity, SkillReview,
};

use crate::text::{line, lines, prose};

const SKILLS: usize = 10;
const ITEMS: usize = 25;
/// For each kind of reach, so that all kinds fit in a list.
const REACH_NAMES: usize = 3;
/// For all the files of one skill together.
const DIFF_LINES: usize = 100;
/// As much as the catalog will put into every prompt.
const DESCRIPTION_CHARACTERS: usize = 1024;
/// Too short to wrap into something that looks like the next field.
const VERSION_CHARACTERS: usize = 32;
const NAME_CHARACTERS: usize = 80;

pub(crate) fn render(review: &Review) -> String {
    let skills = review.skills_by_attention();
    let mut page = Page(Vec::new());
    page.list("Left out", &review.failures);
    let listing =
        review.listing_diagnostics.iter().filter(|remark| remark.severity() != Severity::Note);
    page.list("Warnings on the listing", listing);
    page.list("Remarks", &review.diagnostics);
    for skill in skills.iter().take(SKILLS) {
        page.skill(skill);
    }
    if skills.len() > SKILLS {
        page.0.push(String::new());
        page.list(
            "Further skills, cut to a line each",
            skills.iter().skip(SKILLS).copied().map(summary),
        );
    }
    page.0.join("\n")
}

struct Page(Vec<String>);

impl Page {
    fn field(&mut self, label: &str, value: impl Display) {
        self.0.push(format!("{label}: {}", line(value)));
    }

    fn list(&mut self, label: &str, items: impl IntoIterator<Item = impl Display>) {
        let items = lines(items, ITEMS);
        if !items.is_empty() {
            self.0.push(format!("{label}:"));
            self.0.extend(items.iter().map(|item| format!("- {item}")));
        }
    }

    fn skill(&mut self, skill: &SkillReview) {
        self.0.push(String::new());
        self.field("Skill", &skill.name);
        for weakening in &skill.weakenings {
            self.field("Weaker", weakening);
        }
        self.list("Now comes from", &skill.new_origins);
        self.list("New reach", reach(skill, true));
        if let Some(from) = &skill.provenance {
            self.provenance(skill, from);
        }
        self.list("Changes to the installed skill", skill.changes.iter().map(change));
        let merged = skill.merged.iter().map(|edit| change(&edit.file));
        self.list("Your edits, merged onto the new version", merged);
        self.list("Files", files(skill));
        self.list(
            if skill.brings_files() { "Into" } else { "Folders" },
            skill.destinations.iter().map(folder),
        );
        self.list("Findings", findings(skill));
        let unlisted =
            (skill.reach.more > 0).then(|| format!("[cut: {} more mentions]", skill.reach.more));
        self.list("Reach", reach(skill, false).into_iter().chain(unlisted));
        let (notes, warnings): (Vec<_>, Vec<_>) =
            skill.diagnostics.iter().partition(|remark| remark.severity() == Severity::Note);
        self.list("Warnings", warnings);
        self.list("Notes", notes.into_iter().filter(|note| note.line().is_none()));
        // The site's prose comes last, where it cannot pass for any of the facts.
        self.list("Requires", skill.required_programs.iter().chain(&skill.required_variables));
        if let Some(description) = &skill.description {
            self.0.push(format!("The site says: {}", prose(description, DESCRIPTION_CHARACTERS)));
        }
        self.diffs(skill);
    }

    fn provenance(&mut self, skill: &SkillReview, from: &Provenance) {
        if let Some(version) = &from.version {
            self.field("Version", prose(version, VERSION_CHARACTERS));
        }
        self.field("Origin", &from.publisher);
        self.field("URL", &from.url);
        if let Some(at) = from.revision() {
            self.field("Ref", &at.reference);
            let previous = skill.previous_commit.filter(|previous| *previous != at.commit);
            let previous = previous.map(|previous| format!(", replacing {previous}"));
            self.field("Commit", format_args!("{}{}", at.commit, previous.unwrap_or_default()));
        }
        self.list("Other origins", &skill.other_origins);
        let (word, meaning) = from.describe_proof();
        self.field("Proof", format_args!("{word} ({meaning})"));
        if let Some(name) = from.signer.as_ref().and_then(|signer| signer.name.as_ref()) {
            self.field("Signer, in its own words", prose(name, NAME_CHARACTERS));
        }
        if let Some(key) = from.signing_key.filter(|_| skill.pinned_key.is_none()) {
            let standing = if skill.known_key { "known" } else { "not pinned" };
            self.field("Key", format_args!("{key}, {standing}"));
        }
        if let Some(pin) = &skill.pinned_key {
            let key = pin.after;
            match pin.before {
                None => self.field("Key", format_args!("{key}, first seen; pinned now")),
                Some(old) => self.field("Key", format_args!("{key}, replacing {old}")),
            }
            self.list("Also pinned for", &pin.aliases);
        }
        if !from.enabled {
            self.field("State", "disabled, so no agent sees it");
        }
    }

    /// SKILL.md comes first, so that other files cannot use up the room. Every line has a gutter,
    /// so that a file cannot pose as a field.
    fn diffs(&mut self, skill: &SkillReview) {
        let mut files: Vec<_> = skill.changes.iter().collect();
        files.sort_by_key(|file| file.path != FilePath::skill_md());
        let mut room = DIFF_LINES;
        for (index, file) in files.iter().enumerate() {
            if room == 0 {
                self.0.push(format!("[cut: the diffs of {} more files]", files.len() - index));
                break;
            }
            let shown = match file.diff() {
                Diff::Lines(diff) => lines(diff, room),
                sentence => vec![line(sentence)],
            };
            room = room.saturating_sub(shown.len().max(1));
            self.field("Diff", format_args!("{} ({})", file.path, file.kind.summary()));
            self.0.extend(shown.iter().map(|text| format!("| {text}")));
        }
    }
}

fn change(file: &FileDiff) -> String {
    match file.kind {
        FileDiffKind::Added => format!("new: {}", file.path),
        FileDiffKind::Deleted => format!("deleted: {}", file.path),
        _ => format!("changed: {}", file.path),
    }
}

fn summary(skill: &SkillReview) -> String {
    let proof = skill.provenance.as_ref().map_or("", |from| from.describe_proof().0);
    let (files, findings) = (skill.files.len(), skill.findings.len());
    let weaker = if skill.weakenings.is_empty() { "" } else { ", weaker" };
    format!("{}: {}{weaker}, {proof}, {files} files, {findings} findings", skill.name, skill.action)
}

/// SKILL.md and then the executables come first, so that a flood of files cannot push them out.
fn files(skill: &SkillReview) -> Vec<String> {
    let main = FilePath::skill_md();
    let mut files: Vec<&FileReview> = skill.files.iter().collect();
    files.sort_by_key(|file| (file.path != main, !file.executable));
    let row = |file: &FileReview| {
        let facts = [
            file.size.map(|size| format!("{size} bytes")),
            file.executable.then(|| "executable".to_owned()),
            file.uncovered.then(|| "not covered by the proof".to_owned()),
        ];
        format!("{} ({})", file.path, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    files.into_iter().map(row).collect()
}

fn folder(folder: &FolderReview) -> String {
    let note = match (folder.effect, folder.saved_as) {
        (_, Some(number)) => format!(" (your files are first saved as version {number})"),
        (Effect::Replace, _) => " (replaced)".to_owned(),
        (Effect::Delete, _) => " (taken out)".to_owned(),
        (Effect::Keep, _) => " (stays as it is)".to_owned(),
        _ => String::new(),
    };
    format!("{}{note}", folder.path.display())
}

/// The first few names of each kind, so that a flood of one kind cannot push out another.
fn reach(skill: &SkillReview, is_new: bool) -> Vec<String> {
    let items: Vec<&ReachItem> =
        skill.reach.iter().filter(|one| one.new == is_new).map(|one| &one.item).collect();
    let rows = items.chunk_by(|a, b| a.kind == b.kind).flat_map(|items| {
        let shown = items.len().min(REACH_NAMES);
        items[..shown].iter().enumerate().map(
            move |(index, ReachItem { kind, name, file, line, .. })| {
                let more = match items.len() - shown {
                    more if more > 0 && index + 1 == shown => format!(" and {more} more"),
                    _ => String::new(),
                };
                format!("{} {name} ({file}:{line}){more}", kind.summary())
            },
        )
    });
    rows.collect()
}

/// One finding of each kind comes first, so that a flood of one kind cannot push out another. New ones lead.
fn findings(skill: &SkillReview) -> impl Iterator<Item = String> {
    let mut kinds = BTreeSet::new();
    let mut all: Vec<&FindingReview> = skill.findings.iter().collect();
    all.sort_by_key(|one| !one.new);
    let (firsts, repeats): (Vec<&FindingReview>, Vec<&FindingReview>) =
        all.into_iter().partition(|one| kinds.insert((one.finding.kind, one.new)));
    firsts.into_iter().chain(repeats).map(|FindingReview { finding, new, .. }| {
        let Finding { kind, evidence, .. } = finding;
        let age = if *new { "new: " } else { "" };
        let more = match finding.more {
            0 => String::new(),
            more => format!(" and {more} more lines"),
        };
        format!("{age}{} ({}{more}): {evidence}", kind.summary(), finding.place())
    })
}
