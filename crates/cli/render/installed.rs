//! The table of `list`.

use std::collections::BTreeMap;

use skillfetch_lib::{Environment, Listed, Proof, Provenance, SkillState};

use super::place::{short_publisher, short_version};
use super::table::{aligned, table, widths};
use crate::line::{BOLD, CYAN, DIM, Line, PLAIN, YELLOW};
use crate::printer::Printer;

/// What a log or a pager can be expected to show.
const COLUMNS_IN_A_PIPE: usize = 80;
/// With less room for the names, a terminal is too narrow for any table.
const LEAST_NAME_COLUMNS: usize = 8;

/// One row for each skill. Where that is too wide, scope and origin become headings between the rows.
pub(crate) fn installed(skills: &[Listed], environment: &Environment) -> Vec<Line> {
    // Agents that read the folders are not counted, so no count is no sign of an unused skill.
    let has_loads = skills.iter().any(|listed| listed.loads > 0);
    let loads = if has_loads { "LOADS" } else { "" };
    let headings = ["NAME", "SCOPE", "ORIGIN", "VERSION", "PROOF", "STATE", "TOKENS", loads];
    let head = headings.map(|heading| Line::of(BOLD, heading));
    let rows: Vec<_> = skills.iter().map(|listed| row(listed, has_loads, environment)).collect();

    let room = Printer::result_width().unwrap_or(COLUMNS_IN_A_PIPE);
    let widths = widths(&[&head].into_iter().chain(&rows));
    let span = |widths: &[usize]| -> usize {
        widths.iter().filter(|width| **width > 0).map(|width| width + 2).sum()
    };
    let name_room = room.saturating_sub(span(&widths[3..]) + 2);
    if span(&widths) - 2 <= room || name_room < LEAST_NAME_COLUMNS {
        return table(headings, &rows);
    }

    let names = [&head].into_iter().chain(&rows).map(|row| row[0].width());
    let name_width = names.filter(|width| *width <= name_room).max().unwrap_or(0);
    let indented = |[name, _, _, rest @ ..]: &[Line; 8]| {
        let name = Line::new().pad_to(2).append(name);
        let rest = aligned(rest, &widths[3..]);
        // A name is what other commands take, so a long one gets a line of its own and is never cut.
        let (own_line, start) =
            if name.width() > name_width + 2 { (Some(name), Line::new()) } else { (None, name) };
        own_line.into_iter().chain([start.pad_to(name_width + 4).append(&rest)])
    };
    let mut groups = BTreeMap::<_, Vec<&[Line; 8]>>::new();
    for (Listed { skill, .. }, row) in skills.iter().zip(&rows) {
        let origin = short_publisher(&skill.record().publisher(), environment);
        groups.entry((skill.scope().is_global(), origin)).or_default().push(row);
    }
    let mut lines: Vec<Line> = indented(&head).collect();
    for ((_, origin), rows) in groups {
        lines.push(Line::of(CYAN, origin).plain("  ").append(&rows[0][1]));
        lines.extend(rows.into_iter().flat_map(indented));
    }
    lines
}

pub(crate) fn row(
    Listed { skill, loads, .. }: &Listed,
    has_loads: bool,
    environment: &Environment,
) -> [Line; 8] {
    let (record, from) = (skill.record(), Provenance::of(skill));
    let state = match (skill.state(), record.is_pinned()) {
        (SkillState::Intact, false) => Line::new().plain("ok"),
        (SkillState::Intact, true) => Line::new().plain("pinned"),
        (state, is_pinned) => {
            Line::of(if state == SkillState::Disabled { DIM } else { YELLOW }, state)
                .plain(if is_pinned { ", pinned" } else { "" })
        }
    };
    [
        Line::of(BOLD, skill.name()),
        Line::new().plain(skill.scope()),
        Line::new().plain(short_publisher(&from.publisher, environment)),
        Line::new().plain(short_version(record.version(), record.revision().map(|at| at.commit))),
        Line::of(
            if from.proof == Proof::Undeclared { DIM } else { PLAIN },
            from.describe_proof().0,
        ),
        state,
        Line::new().plain(skill.tokens().map_or("-".to_owned(), |tokens| tokens.to_string())),
        match loads {
            0 => Line::of(DIM, if has_loads { "-" } else { "" }),
            loads => Line::new().plain(loads),
        },
    ]
}
