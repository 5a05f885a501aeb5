//! Aligned columns.

use crate::line::{BOLD, DIM, Line};
use crate::printer::Printer;

/// The rows under their headings or, in a terminal that is too narrow for that, one paragraph each.
pub(crate) fn table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: &[[Line; COLUMNS]],
) -> Vec<Line> {
    let head = headings.map(|heading| Line::of(BOLD, heading));
    let all = || [&head].into_iter().chain(rows);
    let widths = widths(&all());
    let lines: Vec<Line> = all().map(|row| aligned(row, &widths)).collect();
    if Printer::result_width().is_none_or(|width| lines.iter().all(|line| line.width() <= width)) {
        return lines;
    }
    rows.iter().flat_map(|row| paragraph(&headings, row)).collect()
}

/// The width of each column's widest cell.
pub(super) fn widths<'a, const COLUMNS: usize>(
    rows: &(impl Iterator<Item = &'a [Line; COLUMNS]> + Clone),
) -> [usize; COLUMNS] {
    std::array::from_fn(|column| rows.clone().map(|row| row[column].width()).max().unwrap_or(0))
}

pub(super) fn aligned(row: &[Line], widths: &[usize]) -> Line {
    let (mut line, mut start) = (Line::new(), 0);
    for (cell, width) in row.iter().zip(widths) {
        if cell.width() > 0 {
            line = line.pad_to(start).append(cell);
        }
        start += width + 2;
    }
    line
}

fn paragraph(headings: &[&str], row: &[Line]) -> Vec<Line> {
    let mut cells = headings.iter().zip(row).filter(|(_, cell)| cell.width() > 0);
    let title = cells.next().map(|(_, cell)| cell.clone());
    let mut values = Line::new().pad_to(2).hang();
    for (index, (heading, cell)) in cells.enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        values =
            values.styled(DIM, format_args!("{separator}{} ", heading.to_lowercase())).append(cell);
    }
    title.into_iter().chain([values]).collect()
}
