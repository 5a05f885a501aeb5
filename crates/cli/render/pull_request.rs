//! An update's review as the body of a pull request. All outside text is put in code.

use skillfetch_format::excerpt;
use skillfetch_lib::{
    Diff, Failure, FileDiff, FindingReview, FolderDiff, ReachKind, ReachReview, Review, Severity,
    SkillReview,
};

use super::markdown::{self, fenced};
use super::place;
use crate::line::{count, version};

/// GitHub takes 65,536 characters. The rest is for the lines that say what was left out.
const BODY_BYTES: usize = 60_000;
/// The share of the skills that were not updated, and that of the warnings.
const FAILURE_BYTES: usize = BODY_BYTES / 4;
const MAX_ITEMS: usize = 20;
const MAX_DIFF_LINES: usize = 200;
const MAX_TEXT_LENGTH: usize = 300;

/// Facts come before diffs in the budget, and the skills that need attention before the others.
pub(crate) fn pull_request(review: &Review) -> String {
    let mut body = match review.skills.len() {
        0 => "No skill changes.\n".to_owned(),
        number => format!("Updates {}.\n", count(number, "skill")),
    };
    if !review.failures.is_empty() {
        body += "\n## Not updated\n";
        let shown = fitting(review.failures.iter().map(failure), FAILURE_BYTES);
        body += &shown.concat();
        body += &left_out(review.failures.len() - shown.len(), "skill");
    }
    // Such as a pinned skill that was passed over.
    let warnings = review.diagnostics.iter().filter(|one| one.severity() != Severity::Note);
    body += &fitting([list("Warnings", warnings.map(code))].into_iter(), FAILURE_BYTES).concat();
    let skills = review.skills_by_attention();
    let facts = fitting(skills.iter().map(|skill| facts(skill)), BODY_BYTES - body.len());
    let mut room = BODY_BYTES - body.len() - facts.iter().map(String::len).sum::<usize>();
    for (index, (skill, text)) in skills.iter().zip(&facts).enumerate() {
        let diffs = diffs(&skill.changes, room / (facts.len() - index));
        room -= diffs.len();
        body.extend([text.as_str(), &diffs]);
    }
    body + &left_out(skills.len() - facts.len(), "updated skill")
}

/// As many of `blocks` as have room.
fn fitting(blocks: impl Iterator<Item = String>, mut room: usize) -> Vec<String> {
    let has_room = |block: &String| room.checked_sub(block.len()).map(|left| room = left).is_some();
    blocks.take_while(has_room).collect()
}

fn left_out(number: usize, noun: &str) -> String {
    if number == 0 {
        return String::new();
    }
    format!("\n**There is no room here for {}.**\n", count(number, &format!("more {noun}")))
}

fn code(text: impl std::fmt::Display) -> String {
    markdown::code(excerpt(&text.to_string(), MAX_TEXT_LENGTH))
}

fn failure(failure: &Failure) -> String {
    let error = failure.error();
    let lines = [error.to_string()].into_iter().chain(error.details().iter().cloned());
    let lines = lines.take(MAX_ITEMS).map(|line| excerpt(&line, MAX_TEXT_LENGTH).into_owned());
    format!("\n{}: {}\n\n{}", code(failure.name()), error.kind(), fenced("text", lines))
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let mut lines = items.map(|item| format!("- {item}\n"));
    let shown: String = lines.by_ref().take(MAX_ITEMS).collect();
    match lines.count() {
        _ if shown.is_empty() => shown,
        0 => format!("\n**{title}**\n\n{shown}"),
        more => format!("\n**{title}**\n\n{shown}- and {more} more\n"),
    }
}

fn facts(skill: &SkillReview) -> String {
    let findings = |is_new| skill.findings.iter().filter(move |one| one.new == is_new).map(finding);
    // A link is where prose points, and only worth a line when it is news.
    let reach = |is_new| {
        let is_shown = move |one: &&ReachReview| is_new || one.item.kind != ReachKind::Link;
        skill.reach.iter().filter(move |one| one.new == is_new).filter(is_shown).map(reach)
    };
    let weaker = skill.weakenings.iter().map(code);
    let moved =
        skill.new_origins.iter().map(|origin| format!("it now comes from {}", code(origin)));
    let remarks = (skill.diagnostics.iter())
        .filter(|remark| remark.severity() != Severity::Note || remark.line().is_none());
    let files =
        skill.changes.iter().map(|file| format!("{} {}", code(&file.path), file.kind.summary()));
    let merged = skill.merged.iter().map(|FolderDiff { file, targets, .. }| {
        let targets: Vec<String> = targets.iter().map(code).collect();
        format!("{} {}, in {}", code(&file.path), file.kind.summary(), targets.join(" and "))
    });
    [
        heading(skill),
        list("Weaker proof", weaker),
        list("New", moved.chain(findings(true)).chain(reach(true))),
        list("Source", source(skill).into_iter()),
        list("Findings as before", findings(false)),
        list("Reach as before", reach(false)),
        list("Remarks", remarks.map(code)),
        list("Files", files),
        list("Edits merged onto the new version", merged),
    ]
    .concat()
}

fn heading(skill: &SkillReview) -> String {
    let after = skill.provenance.as_ref().and_then(|from| from.version.as_deref());
    let versions = match (skill.previous_version.as_deref(), after) {
        (Some(before), Some(after)) if before != after => {
            format!(" {} → {}", code(version(before)), code(version(after)))
        }
        (_, after) => after.map(|only| format!(" {}", code(version(only)))).unwrap_or_default(),
    };
    format!("\n## {}{versions}\n", code(&skill.name))
}

fn source(skill: &SkillReview) -> Vec<String> {
    let Some(from) = &skill.provenance else { return Vec::new() };
    let (proof, meaning) = from.describe_proof();
    let commit = from.revision().map(|at| match skill.previous_commit {
        Some(before) => format!("commit {} → {}", code(before.short()), code(at.commit)),
        None => format!("commit {}", code(at.commit)),
    });
    let signer = from.signer.as_ref().and_then(|signer| signer.name.as_ref());
    let lines = [
        Some(format!("from {}", code(place::publisher(&from.publisher)))),
        commit,
        Some(format!("proof: {proof}; {meaning}")),
        from.signing_key.map(|key| format!("key {}", code(key))),
        signer.map(|name| format!("signer {}", code(name))),
    ];
    lines.into_iter().flatten().collect()
}

fn finding(FindingReview { finding, .. }: &FindingReview) -> String {
    let more = match finding.more {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    let (place, evidence) = (code(finding.place()), code(&finding.evidence));
    format!("{place} {}: {evidence}{more}", finding.kind.summary())
}

fn reach(ReachReview { item, .. }: &ReachReview) -> String {
    let place = code(format_args!("{}:{}", item.file, item.line));
    format!("{} {} at {place}", item.kind.summary(), code(&item.name))
}

/// The diffs of `files` in at most `room` bytes, SKILL.md first.
fn diffs(files: &[FileDiff], room: usize) -> String {
    const CUT: &str = "\nThe diff is cut; the changed files have all of it.\n";
    const FRAME: [&str; 2] = ["\n<details><summary>Diff</summary>\n", "\n</details>\n"];
    let Some(mut room) = room.checked_sub(CUT.len() + FRAME.concat().len()) else {
        return String::new();
    };
    let mut files: Vec<&FileDiff> = files.iter().collect();
    files.sort_by_key(|file| file.path.as_str() != "SKILL.md");
    let (mut text, mut is_cut) = (String::new(), false);
    for file in files {
        let lines = match file.diff() {
            Diff::Lines(lines) => lines.iter().map(ToString::to_string).collect(),
            sentence => vec![sentence.to_string()],
        };
        let shown = |most: usize| {
            let lines = lines.iter().take(most).map(|line| excerpt(line, MAX_TEXT_LENGTH));
            format!("\n{}\n\n{}", code(&file.path), fenced("diff", lines))
        };
        let sizes = std::iter::successors(Some(MAX_DIFF_LINES), |most| Some(most / 2));
        let mut blocks = sizes.take_while(|most| *most > 0).map(|most| (most, shown(most)));
        let Some((most, block)) = blocks.find(|(_, block)| block.len() <= room) else {
            is_cut = true;
            break;
        };
        is_cut |=
            lines.len() > most || lines.iter().any(|line| line.chars().count() > MAX_TEXT_LENGTH);
        if !lines.is_empty() {
            room -= block.len();
            text += &block;
        }
    }
    let diffs = if text.is_empty() { text } else { FRAME.join(&text) };
    diffs + if is_cut { CUT } else { "" }
}
