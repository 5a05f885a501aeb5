//! The plan, as the person sees it before approving: plain text of bounded length.

use std::collections::BTreeSet;
use std::fmt::Display;

use skillfetch_lib::{
    Action, Change, Effect, FileChange, FilePath, Finding, KeyPin, Origin, Plan, Proof, Record,
    Severity,
};

use crate::text::{line, lines, prose};

const SKILLS: usize = 10;
const ITEMS: usize = 25;
/// As much as the catalog will put into every prompt.
const DESCRIPTION_CHARACTERS: usize = 1024;
/// Too short to wrap into something that looks like the next field.
const VERSION_CHARACTERS: usize = 32;

pub(crate) fn review(plan: &Plan) -> String {
    // The site chooses the order, and must not push what matters most behind the cut.
    let mut changes: Vec<&Change> = plan.changes().iter().collect();
    changes.sort_by_cached_key(|change| {
        (change.weakenings().is_empty(), change.action() != Action::Update)
    });
    let names = lines(changes.iter().map(|change| change.name()), ITEMS).join(", ");
    let mut page = Page(vec![
        format!("Install {names}?"),
        "A skill steers an agent that has your rights. Its name, description and files are the \
         site's own words."
            .to_owned(),
    ]);
    for change in changes.iter().take(SKILLS) {
        page.skill(change);
    }
    if changes.len() > SKILLS {
        page.0.push(String::new());
        page.list(
            "Further skills, cut to a line each",
            changes.iter().skip(SKILLS).copied().map(summary),
        );
    }
    page.list("Remarks", plan.remarks());
    page.0.push(
        "\nTo read every file first, decline and run `skillfetch add` in a terminal.".to_owned(),
    );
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

    fn skill(&mut self, change: &Change) {
        self.0.push(String::new());
        self.field("Skill", change.name());
        if let Some(record) = change.after() {
            self.provenance(change, record);
            if change.action() == Action::Update {
                self.update(change);
            }
            self.list("Files", files(change, record));
        }
        self.list("Into", destinations(change));
        self.list("Findings", findings(change));
        let (notes, warnings): (Vec<_>, Vec<_>) =
            change.remarks().partition(|remark| remark.severity() == Severity::Note);
        self.list("Warnings", warnings);
        self.list("Notes", notes.into_iter().filter(|note| note.line().is_none()));
        // The site's prose comes last, where it cannot pass for any of the facts.
        if let Some(skill) = change.skill_md() {
            let needs = skill.requirements();
            self.list("Requires", needs.programs.iter().chain(&needs.environment));
            let description = prose(skill.description(), DESCRIPTION_CHARACTERS);
            self.0.push(format!("The site says: {description}"));
        }
    }

    fn provenance(&mut self, change: &Change, record: &Record) {
        if let Some(version) = record.version() {
            self.field("Version", prose(version, VERSION_CHARACTERS));
        }
        self.field("Origin", record.origin());
        self.field("URL", record.url());
        let served_from = change.bundle().map(skillfetch_lib::Bundle::served_from);
        let urls = [record.url()].into_iter().chain(served_from).chain(record.file_urls().values());
        let mut others: BTreeSet<Origin> = urls.map(Origin::of).collect();
        others.remove(&record.origin());
        self.list("Other origins", others);
        let meaning = match record.proof() {
            Proof::Undeclared => "the site gives no hash to check".to_owned(),
            Proof::Digest => format!("sha256 {} matches the listing", record.sha256().short()),
            _ => "the Ed25519 signature verifies".to_owned(),
        };
        self.field("Proof", format_args!("{} ({meaning})", record.proof()));
        match change.pinned_key() {
            Some(KeyPin { after: key, before: None, .. }) => {
                self.field("Key", format_args!("{key}, first seen; pinned now"));
            }
            Some(KeyPin { after: key, before: Some(old), .. }) => {
                self.field("Key", format_args!("{key}, replacing {old}"));
            }
            None => {}
        }
        if !record.is_enabled() {
            self.field("State", "disabled, so no agent sees it");
        }
    }

    fn update(&mut self, change: &Change) {
        for weakening in change.weakenings() {
            self.field("Weaker", weakening);
        }
        self.list("Now comes from", change.new_origins());
        self.list(
            "Changes to the installed skill",
            change.file_changes().iter().map(|FileChange { path, existed, new, .. }| {
                match (existed, new) {
                    (false, _) => format!("new: {path}"),
                    (true, None) => format!("deleted: {path}"),
                    (true, Some(_)) => format!("changed: {path}"),
                }
            }),
        );
    }
}

fn summary(change: &Change) -> String {
    let files = change.after().map_or(0, |record| record.files().len());
    let proof = change.after().map_or(Proof::Undeclared, Record::proof);
    format!(
        "{}: {}, {proof}, {files} files, {} findings",
        change.name(),
        change.action(),
        change.findings().len()
    )
}

/// SKILL.md and then the executables come first, so that a flood of files cannot push them out.
fn files(change: &Change, record: &Record) -> Vec<String> {
    let main = FilePath::skill_md();
    let mut paths: Vec<&FilePath> = record.files().keys().collect();
    paths.sort_by_key(|path| (**path != main, !record.is_executable(path)));
    let row = |path: &FilePath| {
        let facts = [
            change.read(path).map(|bytes| format!("{} bytes", bytes.len())),
            record.is_executable(path).then(|| "executable".to_owned()),
            record.is_uncovered(path).then(|| "not covered by the proof".to_owned()),
        ];
        format!("{path} ({})", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    paths.into_iter().map(row).collect()
}

fn destinations(change: &Change) -> impl Iterator<Item = String> {
    change.destinations().iter().map(|destination| {
        let note = match destination.effect() {
            Effect::Replace => " (replaced)",
            Effect::Delete => " (taken out)",
            Effect::Keep => " (stays as it is)",
            _ => "",
        };
        format!("{}{note}", destination.path().display())
    })
}

/// One finding of each kind comes first, so that a flood of one kind cannot push out another.
fn findings(change: &Change) -> impl Iterator<Item = String> {
    let mut kinds = BTreeSet::new();
    let (firsts, repeats): (Vec<&Finding>, Vec<&Finding>) =
        change.findings().iter().partition(|finding| kinds.insert(finding.kind.summary()));
    firsts.into_iter().chain(repeats).map(|finding| {
        let Finding { kind, file, evidence, .. } = finding;
        let is_new = change.action() == Action::Update && change.is_new(finding);
        let age = if is_new { "new: " } else { "" };
        let number = finding.line.map(|number| format!(":{number}")).unwrap_or_default();
        let more = match finding.more {
            0 => String::new(),
            more => format!(" and {more} more lines"),
        };
        format!("{age}{} ({file}{number}{more}): {evidence}", kind.summary())
    })
}
