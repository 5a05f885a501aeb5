//! A review, for the terminal.

use skillfetch_format::{ByteSize, one_line};
use skillfetch_lib::{
    Action, Effect, FilePath, FileReview, FolderReview, Origin, Proof, Provenance, Review,
    Severity, SkillName, SkillReview, Uncovered, Url,
};

use super::fields::Fields;
use super::{content, place};
use crate::line::{BOLD, DIM, GREEN, Line, PLAIN, RED, YELLOW, count, version};

/// Nothing is made before it is asked for, so a review that is not shown costs no diff.
pub(crate) fn review(review: &Review, is_verbose: bool) -> impl Iterator<Item = Line> {
    let skills = review.skills_by_attention().into_iter().flat_map(move |skill| {
        [Line::new()].into_iter().chain(block(skill, is_verbose)).chain(diffs(skill))
    });
    let projects = review.abandoned_projects.iter().flat_map(|project| {
        let name = Line::of(BOLD, project.display());
        [Line::new(), name.styled(DIM, "  no longer exists; all its history goes")]
    });
    skills.chain(projects).chain([Line::new()])
}

pub(crate) fn diffs(skill: &SkillReview) -> impl Iterator<Item = Line> {
    skill.changes.iter().flat_map(content::diff).chain(content::merged(skill))
}

/// The facts of `skill`, under its heading.
pub(crate) fn block(skill: &SkillReview, is_verbose: bool) -> Vec<Line> {
    let mut fields = Fields(vec![heading(skill)]);
    let Some(from) = skill.provenance.as_ref().filter(|_| skill.brings_files()) else {
        local_change(skill, &mut fields);
        return fields.0;
    };
    let findings = |is_new: bool| {
        skill.findings.iter().filter(move |one| one.new == is_new).map(|one| &one.finding)
    };
    let reach =
        |is_new: bool| skill.reach.iter().filter(move |one| one.new == is_new).map(|one| &one.item);
    // What needs attention comes first, within a skill as among them.
    let weakenings = skill.weakenings.iter().map(|weakening| Line::new().plain(weakening));
    fields.add_styled(RED.bold(), "weaker", weakenings);
    let moved = |origin| Line::new().plain(format_args!("it now comes from {origin}"));
    fields.add_styled(RED.bold(), "moved", skill.new_origins.iter().map(moved));
    fields.findings(RED.bold(), "new", findings(true));
    fields.reach(RED.bold(), "new reach", reach(true), 0, true);

    fields.add("about", skill.description.as_ref().map(|text| Line::new().plain(one_line(text))));
    provenance(skill, from, &mut fields);
    fields.add("files", file_rows(&skill.files));
    if let Some(tokens) = skill.tokens {
        let (always, loaded) = (tokens.always, tokens.loaded);
        fields.text(
            "tokens",
            format_args!("about {always} in every prompt, and {loaded} when loaded"),
        );
    }
    for (names, kind) in
        [(&skill.required_programs, "programs"), (&skill.required_variables, "variables")]
    {
        let line = || Line::new().plain(names.join(", ")).styled(DIM, format_args!(" ({kind})"));
        fields.add("requires", (!names.is_empty()).then(line));
    }
    fields.add("into", skill.destinations.iter().map(|destination| folder(skill, destination)));
    fields.reach(DIM, "reach", reach(false), skill.reach.more, is_verbose);
    fields.findings(YELLOW, "findings", findings(false));
    remarks(skill, is_verbose, &mut fields);
    fields.0
}

pub(crate) fn heading(skill: &SkillReview) -> Line {
    let before = skill.previous_version.as_deref().map(version);
    let after = skill.provenance.as_ref().and_then(|from| from.version.as_deref()).map(version);
    let line = Line::of(BOLD, &skill.name);
    let line = match (before, after) {
        (Some(before), Some(after)) if before != after => {
            line.plain(format_args!(" {before} → {after}"))
        }
        (_, Some(only)) | (Some(only), None) => line.plain(format_args!(" {only}")),
        (None, None) => line,
    };
    if is_disabled(skill) { line.styled(DIM, "  disabled") } else { line }
}

fn is_disabled(skill: &SkillReview) -> bool {
    skill.action != Action::Remove && skill.provenance.as_ref().is_some_and(|from| !from.enabled)
}

fn provenance(skill: &SkillReview, from: &Provenance, fields: &mut Fields) {
    let address = |url: &Url| match url.as_str().strip_prefix(from.origin.as_str()) {
        Some(path) if Origin::of(url) == from.origin => Line::new().plain(path),
        _ => Line::new().plain(url).plain(" ").styled(YELLOW, "(another origin)"),
    };
    fields.text("origin", place::publisher(&from.publisher));
    fields.add("url", from.publisher.to_source().is_site().then(|| address(&from.url)));
    place::in_tree(from, skill.previous_commit, fields);
    fields.add("via", skill.served_from.as_ref().map(address));
    let mut lines = vec![proof(from)];
    if skill.action == Action::Sync {
        // That a hash was declared is only the word of the lock's author.
        lines.retain(|_| {
            from.signing_key.is_some()
                || from.revision().is_some()
                || from.uncovered == Some(Uncovered::ForeignEdit)
        });
        lines.insert(
            0,
            Line::of(GREEN, "locked").plain(": every file has the hash that the lock records"),
        );
    }
    fields.add("proof", lines);
    signer(from, &skill.name, fields);
    if let Some(pin) = &skill.pinned_key {
        let note = match pin.before {
            None => Line::of(DIM, "first seen; it is pinned for this publisher from now on"),
            Some(old) => Line::of(YELLOW, format_args!("replaces {old}")),
        };
        let aliases =
            pin.aliases.iter().map(|alias| Line::of(DIM, format_args!("also for {alias}")));
        fields.add("key", [Line::new().plain(pin.after), note].into_iter().chain(aliases));
    } else if let Some(key) = from.signing_key {
        let note = if skill.known_key {
            "known for this publisher"
        } else {
            "not pinned, so it is taken on trust"
        };
        fields.add("key", [Line::new().plain(key), Line::of(DIM, note)]);
    }
}

/// Adds the names in the signature of a skill that is signed whole.
pub(crate) fn signer(from: &Provenance, skill: &SkillName, fields: &mut Fields) {
    let Some(signer) = &from.signer else { return };
    let name = signer.name.iter().map(|name| Line::new().plain(name));
    let root = signer.root.iter().filter(|root| Some(*root) != signer.name.as_ref());
    fields.add("signer", name.chain(root.map(|root| Line::of(DIM, "under ").plain(root))));
    if signer.signed_as != skill.as_str() {
        fields.text("signed as", &signer.signed_as);
    }
}

pub(crate) fn proof(from: &Provenance) -> Line {
    proof_word(from).plain(format_args!(": {}", from.describe_proof().1))
}

pub(super) fn proof_word(from: &Provenance) -> Line {
    let is_proven = from.proof > Proof::Undeclared && from.uncovered.is_some();
    Line::of(if is_proven { GREEN } else { YELLOW }, from.describe_proof().0)
}

/// `files`, with SKILL.md first.
pub(crate) fn main_first(files: &[FileReview]) -> impl Iterator<Item = &FileReview> {
    let (main, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| file.path == FilePath::skill_md());
    main.into_iter().chain(others)
}

pub(crate) fn file_rows(files: &[FileReview]) -> Vec<Line> {
    let widths = files.iter().map(|file| Line::new().plain(&file.path).width());
    let column = widths.max().unwrap_or(0).min(40);
    let row = |file: &FileReview| {
        let size = file.size.map_or("missing".to_owned(), |size| ByteSize(size as u64).to_string());
        let mut line =
            Line::new().plain(&file.path).pad_to(column).plain(format_args!("  {size:>9}"));
        if file.executable {
            line = line.plain("  ").styled(YELLOW, "executable");
        }
        if file.uncovered {
            line = line.plain("  ").styled(YELLOW, "not covered");
        }
        line
    };
    main_first(files).map(row).collect()
}

pub(super) fn folder_name(skill: &SkillReview, folder: &FolderReview) -> String {
    format!("{}/{}", folder.target, skill.name)
}

fn folder(skill: &SkillReview, folder: &FolderReview) -> Line {
    let is_merged = skill.merged.iter().any(|edit| edit.targets.contains(&folder.target));
    let (style, note) = match (folder.effect, folder.saved_as) {
        (_, Some(number)) if is_merged => {
            (YELLOW, format!("merged; your files are first saved as version {number}"))
        }
        (_, Some(number)) => (YELLOW, format!("your files are first saved as version {number}")),
        (Effect::Keep, _) if is_disabled(skill) => (DIM, "once it is enabled".to_owned()),
        (Effect::Keep, _) => (DIM, "stays as it is".to_owned()),
        (Effect::Replace, _) if skill.action == Action::Import => {
            (DIM, "its files stay; what the installer dropped is put back".to_owned())
        }
        (Effect::Replace, _) if folder.added_files > 0 => {
            (DIM, format!("replaced; {} of yours kept", count(folder.added_files, "file")))
        }
        (Effect::Replace, _) => (DIM, "replaced".to_owned()),
        (Effect::Delete, _) if skill.brings_files() => (DIM, "taken out".to_owned()),
        _ => (PLAIN, String::new()),
    };
    let line = Line::new().plain(folder_name(skill, folder));
    if note.is_empty() { line } else { line.plain("  ").styled(style, note) }
}

fn local_change(skill: &SkillReview, fields: &mut Fields) {
    fields.add(
        "origin",
        skill.provenance.as_ref().map(|from| Line::new().plain(place::publisher(&from.publisher))),
    );
    let (kept, changed): (Vec<_>, Vec<_>) =
        skill.destinations.iter().partition(|folder| folder.effect == Effect::Keep);
    fields.add("delete", changed.into_iter().map(|destination| folder(skill, destination)));
    let left = kept.into_iter().filter(|folder| folder.exists);
    fields.add("leave", left.map(|folder| Line::new().plain(folder_name(skill, folder))));
    fields.add(
        "forget",
        skill.forgotten_versions.iter().map(|version| {
            Line::new().plain(format_args!("version {}, {}", version.number(), version.kind()))
        }),
    );
    remarks(skill, false, fields);
}

fn remarks(skill: &SkillReview, is_verbose: bool, fields: &mut Fields) {
    for remark in &skill.diagnostics {
        match remark.severity() {
            Severity::Note if is_verbose || remark.line().is_none() => fields.text("note", remark),
            Severity::Note => {}
            _ => fields.add_styled(YELLOW, "warning", [Line::new().plain(remark)]),
        }
    }
}
