//! The review of a plan, and the summary of one that was carried out.

use anstyle::Style;
use skillfetch_format::{ByteSize, decode_text, estimate_tokens, one_line};
use skillfetch_lib::{
    Action, Change, Destination, DifferenceKind, Effect, FilePath, Finding, KeyPin, Origin, Plan,
    Proof, Record, Severity,
};

use super::{brings_files, content};
use crate::line::{BOLD, DIM, GREEN, Line, PLAIN, RED, YELLOW, count, version};

const VALUE_COLUMN: usize = 12;

/// Labelled values under a heading.
#[derive(Default)]
pub(crate) struct Fields(pub(crate) Vec<Line>);

impl Fields {
    pub(crate) fn add(&mut self, label: &str, values: impl IntoIterator<Item = Line>) {
        self.add_styled(DIM, label, values);
    }

    fn add_styled(&mut self, style: Style, label: &str, values: impl IntoIterator<Item = Line>) {
        for (index, value) in values.into_iter().enumerate() {
            let label = if index == 0 { label } else { "" };
            self.0.push(
                Line::new()
                    .pad_to(2)
                    .styled(style, label)
                    .pad_to(VALUE_COLUMN)
                    .hang()
                    .append(&value),
            );
        }
    }

    pub(crate) fn text(&mut self, label: &str, value: impl std::fmt::Display) {
        self.add(label, [Line::new().plain(value)]);
    }

    fn findings<'a>(
        &mut self,
        style: Style,
        label: &str,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) {
        for (index, finding) in findings.into_iter().enumerate() {
            let place = finding
                .line
                .map_or(finding.file.to_string(), |line| format!("{}:{line}", finding.file));
            let more = if finding.more > 0 {
                format!(", and {} more", count(finding.more, "line"))
            } else {
                String::new()
            };
            let summary =
                Line::of(YELLOW, place).plain(format_args!(" {}{more}", finding.kind.summary()));
            self.add_styled(style, if index == 0 { label } else { "" }, [summary]);
            self.0.push(
                Line::new().pad_to(VALUE_COLUMN).styled(DIM, "│ ").hang().plain(&finding.evidence),
            );
        }
    }
}

pub(crate) fn review(plan: &Plan, is_verbose: bool) -> Vec<Line> {
    let mut blocks: Vec<(bool, Vec<Line>)> =
        plan.changes().iter().map(|change| block(change, is_verbose)).collect();
    // What needs attention comes first, among the skills as within each.
    blocks.sort_by_key(|(needs_attention, _)| !needs_attention);
    let mut lines: Vec<Line> =
        blocks.into_iter().flat_map(|(_, lines)| [Line::new()].into_iter().chain(lines)).collect();
    for project in plan.abandoned_projects() {
        lines.extend([
            Line::new(),
            Line::of(BOLD, project.display())
                .styled(DIM, "  no longer exists; all its history goes"),
        ]);
    }
    lines.push(Line::new());
    lines
}

fn block(change: &Change, is_verbose: bool) -> (bool, Vec<Line>) {
    let mut fields = Fields(vec![heading(change)]);
    let Some(record) = change.after().filter(|_| brings_files(change)) else {
        local_change(change, &mut fields);
        return (false, fields.0);
    };
    let main = change.read(&FilePath::skill_md()).unwrap_or_default();
    let needs_attention = change.action() == Action::Update && attention(change, &mut fields);
    if let Some(skill) = change.skill_md() {
        fields.text("about", one_line(skill.description()));
    }
    provenance(change, record, &mut fields);
    fields.add("files", file_rows(record, |path| change.read(path).map(|bytes| bytes.len())));
    if let Some(skill) = change.skill_md() {
        let always = estimate_tokens(&format!("{} {}", change.name(), skill.description()));
        fields.text(
            "tokens",
            format_args!(
                "about {always} in every prompt, and {} when loaded",
                estimate_tokens(&decode_text(&main))
            ),
        );
        let needs = skill.requirements();
        for (names, kind) in [(needs.programs, "programs"), (needs.environment, "variables")] {
            fields.add(
                "requires",
                (!names.is_empty()).then(|| {
                    Line::new().plain(names.join(", ")).styled(DIM, format_args!(" ({kind})"))
                }),
            );
        }
    }
    fields.add("into", change.destinations().iter().map(|destination| folder(change, destination)));
    let is_shown_above =
        |finding: &&Finding| change.action() == Action::Update && change.is_new(finding);
    fields.findings(
        YELLOW,
        "findings",
        change.findings().iter().filter(|finding| !is_shown_above(finding)),
    );
    remarks(change, is_verbose, &mut fields);
    if change.action() == Action::Update {
        fields.0.extend(change.file_changes().iter().flat_map(content::diff));
    }
    (needs_attention, fields.0)
}

fn heading(change: &Change) -> Line {
    let [before, after] = [change.before(), change.after()]
        .map(|record| record.and_then(Record::version).map(version));
    let line = Line::of(BOLD, change.name());
    let line = match (before, after) {
        (Some(before), Some(after)) if before != after => {
            line.plain(format_args!(" {before} → {after}"))
        }
        (_, Some(only)) | (Some(only), None) => line.plain(format_args!(" {only}")),
        (None, None) => line,
    };
    match change.after() {
        Some(record) if !record.is_enabled() => line.styled(DIM, "  disabled"),
        _ => line,
    }
}

/// What an update changes about trust. Returns whether there is any such thing.
fn attention(change: &Change, fields: &mut Fields) -> bool {
    let start = fields.0.len();
    let weakenings = change.weakenings().into_iter().map(|weakening| Line::new().plain(weakening));
    fields.add_styled(RED.bold(), "weaker", weakenings);
    let origins = change
        .new_origins()
        .into_iter()
        .map(|origin| Line::new().plain(format_args!("it now comes from {origin}")));
    fields.add_styled(RED.bold(), "moved", origins);
    fields.findings(
        RED.bold(),
        "new",
        change.findings().iter().filter(|finding| change.is_new(finding)),
    );
    fields.0.len() > start
}

fn provenance(change: &Change, record: &Record, fields: &mut Fields) {
    let origin = record.origin();
    fields.text("origin", &origin);
    let served_from =
        change.bundle().map(skillfetch_lib::Bundle::served_from).filter(|url| *url != record.url());
    for (label, url) in
        [("url", record.url())].into_iter().chain(served_from.map(|url| ("via", url)))
    {
        fields.add(
            label,
            [
                match url
                    .as_str()
                    .strip_prefix(origin.as_str())
                    .filter(|_| Origin::of(url) == origin)
                {
                    Some(path) => Line::new().plain(path),
                    None => Line::new().plain(url).plain(" ").styled(YELLOW, "(another origin)"),
                },
            ],
        );
    }
    if change.action() == Action::Sync {
        // What the lock says of the original proof is only its author's word.
        fields.add(
            "proof",
            [Line::of(GREEN, "locked").plain(": every file has the hash that the lock records")],
        );
    } else {
        fields.add("proof", [proof(record)]);
    }
    match change.pinned_key() {
        Some(KeyPin { after: key, before: None, .. }) => fields.add(
            "key",
            [
                Line::new().plain(key),
                Line::of(DIM, "first seen; it is pinned for this origin from now on"),
            ],
        ),
        Some(KeyPin { after: key, before: Some(old), .. }) => fields
            .add("key", [Line::new().plain(key), Line::of(YELLOW, format_args!("replaces {old}"))]),
        None => {}
    }
}

pub(crate) fn proof(record: &Record) -> Line {
    let hash = record.sha256().short();
    let line = match record.proof() {
        Proof::Undeclared => {
            Line::of(YELLOW, "undeclared").plain(": the site gives no hash to check")
        }
        Proof::Digest => {
            Line::of(GREEN, "digest").plain(format_args!(": sha256 {hash} matches the listing"))
        }
        proof => Line::of(GREEN, proof).plain(": the Ed25519 signature verifies"),
    };
    if record.is_edited() { line.plain(", before it was edited") } else { line }
}

/// The record's files, SKILL.md first.
pub(super) fn paths(record: &Record) -> impl Iterator<Item = &FilePath> {
    let (main, others): (Vec<_>, Vec<_>) =
        record.files().keys().partition(|path| **path == FilePath::skill_md());
    main.into_iter().chain(others)
}

pub(crate) fn file_rows(
    record: &Record,
    size_of: impl Fn(&FilePath) -> Option<usize>,
) -> Vec<Line> {
    let column =
        paths(record).map(|path| Line::new().plain(path).width()).max().unwrap_or(0).min(40);
    let row = |path: &FilePath| {
        let size =
            size_of(path).map_or("missing".to_owned(), |size| ByteSize(size as u64).to_string());
        let mut line = Line::new().plain(path).pad_to(column).plain(format_args!("  {size:>9}"));
        if record.is_executable(path) {
            line = line.plain("  ").styled(YELLOW, "executable");
        }
        if record.is_uncovered(path) {
            line = line.plain("  ").styled(YELLOW, "not covered");
        }
        line
    };
    paths(record).map(row).collect()
}

fn folder_name(change: &Change, destination: &Destination) -> String {
    format!("{}/{}", destination.target(), change.name())
}

fn folder(change: &Change, destination: &Destination) -> Line {
    let added =
        destination.edits().iter().filter(|edit| edit.kind == DifferenceKind::Added).count();
    let (style, note) = match (destination.effect(), destination.saved_as()) {
        (_, Some(number)) => (YELLOW, format!("your files are first saved as version {number}")),
        (Effect::Keep, _) if change.after().is_some_and(|record| !record.is_enabled()) => {
            (DIM, "once it is enabled".to_owned())
        }
        (Effect::Keep, _) => (DIM, "stays as it is".to_owned()),
        (Effect::Replace, _) if added > 0 => {
            (DIM, format!("replaced; {} of yours kept", count(added, "file")))
        }
        (Effect::Replace, _) => (DIM, "replaced".to_owned()),
        (Effect::Delete, _) if brings_files(change) => (DIM, "taken out".to_owned()),
        _ => (PLAIN, String::new()),
    };
    let line = Line::new().plain(folder_name(change, destination));
    if note.is_empty() { line } else { line.plain("  ").styled(style, note) }
}

fn local_change(change: &Change, fields: &mut Fields) {
    if let Some(record) = change.before() {
        fields.text("origin", record.origin());
    }
    let (kept, changed): (Vec<_>, Vec<_>) =
        change.destinations().iter().partition(|destination| destination.effect() == Effect::Keep);
    fields.add("delete", changed.into_iter().map(|destination| folder(change, destination)));
    fields.add(
        "leave",
        kept.into_iter()
            .filter(|destination| destination.path().exists())
            .map(|destination| Line::new().plain(folder_name(change, destination))),
    );
    fields.add(
        "forget",
        change.forgotten_versions().map(|version| {
            Line::new().plain(format_args!("version {}, {}", version.number(), version.kind()))
        }),
    );
    remarks(change, false, fields);
}

fn remarks(change: &Change, is_verbose: bool, fields: &mut Fields) {
    for remark in change.remarks() {
        match remark.severity() {
            Severity::Note if is_verbose || remark.line().is_none() => fields.text("note", remark),
            Severity::Note => {}
            _ => fields.add_styled(YELLOW, "warning", [Line::new().plain(remark)]),
        }
    }
}

/// One line for each skill of a plan that was carried out, and one for each state that was saved.
pub(crate) fn summary(plan: &Plan) -> Vec<Line> {
    let mut lines = Vec::new();
    let flag = plan.scope().kind().flag();
    for change in plan.changes() {
        let name = change.name();
        let changed =
            change.destinations().iter().filter(|destination| destination.effect() != Effect::Keep);
        let mut details: Vec<String> =
            changed.map(|destination| folder_name(change, destination)).collect();
        let (style, sign) = match change.action() {
            Action::Install | Action::Sync | Action::Enable => (GREEN, " + "),
            Action::Remove | Action::Disable | Action::Clean => (RED, " - "),
            _ => (YELLOW, " ~ "),
        };
        match change.action() {
            Action::Pin | Action::Edit => {
                details = change
                    .version_number()
                    .map(|number| format!("version {number}"))
                    .into_iter()
                    .collect();
            }
            Action::Clean => details.push(count(change.forgotten_versions().count(), "version")),
            _ => {}
        }
        let line = Line::of(style, sign).append(&heading(change));
        lines.push(if details.is_empty() {
            line
        } else {
            line.plain("  ").hang().styled(DIM, details.join(", "))
        });

        let mut saved: Vec<u32> =
            change.destinations().iter().filter_map(Destination::saved_as).collect();
        saved.dedup();
        for number in saved.into_iter().filter(|_| change.action() != Action::Disable) {
            let text = format!(
                "your files are saved as version {number}; `skillfetch pin{flag} {name} {number}` brings them back"
            );
            lines.push(Line::new().pad_to(3).hang().plain(text));
        }
    }
    lines
}
