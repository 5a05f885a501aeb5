//! A review in one row for each skill.

use skillfetch_lib::{Plan, ReachKind, Review, ScopeKind, Severity, SkillReview};

use super::review::heading;
use super::table::{table, widths};
use crate::line::{BOLD, DIM, Line, RED, YELLOW, count, truncate};
use crate::printer::Printer;

pub(crate) const OVERVIEW_HEADINGS: [&str; 5] = ["SKILL", "PROOF", "FILES", "TOKENS", "LOOK AT"];

/// Of the skills that have nothing to look at, so many get a row.
const MAX_PLAIN_ROWS: usize = 20;
const MIN_NAME_COLUMNS: usize = 16;

pub(crate) fn overview(review: &Review) -> Vec<Line> {
    let (mut rows, plain): (Vec<_>, Vec<_>) = (overview_order(review).into_iter())
        .map(overview_row)
        .partition(|[.., attention]| attention.width() > 0);
    let left_out = plain.len().saturating_sub(MAX_PLAIN_ROWS);
    rows.extend(plain.into_iter().take(MAX_PLAIN_ROWS));

    // One long name must not cost the table its columns.
    let head = OVERVIEW_HEADINGS.map(|heading| Line::new().plain(heading));
    let others: usize = widths(&rows.iter().chain([&head]))[1..].iter().map(|it| it + 2).sum();
    let room = Printer::result_width().unwrap_or(usize::MAX).saturating_sub(others);
    let room = room.max(MIN_NAME_COLUMNS);
    for [name, ..] in rows.iter_mut().filter(|[name, ..]| name.width() > room) {
        *name = Line::of(BOLD, truncate(&name.text(), room));
    }
    let mut lines = table(OVERVIEW_HEADINGS, &rows);
    if left_out > 0 {
        let rest = count(left_out, "more skill");
        lines.push(Line::of(DIM, format_args!("and {rest} with nothing to look at")));
    }
    lines
}

/// With few rows in sight, those that have something to look at must be among them.
pub(crate) fn overview_order(review: &Review) -> Vec<&SkillReview> {
    let mut skills = review.skills_by_attention();
    skills.sort_by_cached_key(|skill| (!skill.needs_attention(), attention(skill).width() == 0));
    skills
}

pub(crate) fn overview_row(skill: &SkillReview) -> [Line; 5] {
    let files = match (skill.changes.len(), skill.files.len()) {
        (0, all) => all.to_string(),
        (changed, _) => format!("{changed} changed"),
    };
    [
        heading(skill),
        skill.provenance.as_ref().map_or_else(Line::new, super::review::proof_word),
        Line::new().plain(files),
        skill.tokens.map_or(Line::of(DIM, "-"), |tokens| Line::new().plain(tokens.loaded)),
        attention(skill),
    ]
}

/// What a person should see before a yes, in a few words. For most skills that is nothing.
pub(crate) fn attention(skill: &SkillReview) -> Line {
    let new = skill.findings.iter().filter(|finding| finding.new).count();
    let warnings = skill.diagnostics.iter().filter(|it| it.severity() != Severity::Note).count();
    let counted = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));
    let word = |applies: bool, word: &str| applies.then(|| word.to_owned());
    let replaces_key = skill.pinned_key.as_ref().is_some_and(|pin| pin.before.is_some());
    let replaces_edits = skill.destinations.iter().any(|folder| folder.saved_as.is_some());
    let reaches = |kind| skill.reach.iter().any(|one| one.item.kind == kind);
    let remarks = [
        (RED, word(!skill.weakenings.is_empty(), "weaker")),
        (RED, word(!skill.new_origins.is_empty(), "moved")),
        (RED, word(replaces_key, "new key")),
        (RED, counted(new, "new finding")),
        (RED, word(skill.reach.iter().any(|item| item.new), "new reach")),
        (YELLOW, counted(skill.findings.len() - new, "finding")),
        (YELLOW, word(reaches(ReachKind::CredentialFile), "credentials")),
        (YELLOW, word(reaches(ReachKind::SettingsWrite), "writes settings")),
        (YELLOW, word(replaces_edits, "your edits")),
        (YELLOW, counted(warnings, "warning")),
    ];
    remarks.into_iter().fold(Line::new(), |line, (style, remark)| match remark {
        Some(remark) if line.width() == 0 => line.styled(style, remark),
        Some(remark) => line.plain(", ").styled(style, remark),
        None => line,
    })
}

/// Whose skills `plan` changes, to follow a question.
pub(crate) fn place_of(plan: &Plan) -> String {
    match plan.scope().kind() {
        _ if plan.changes().iter().all(|change| change.destinations().is_empty()) => String::new(),
        ScopeKind::Project => format!("  in {}", plan.scope().root().display()),
        _ => "  for the user".to_owned(),
    }
}
