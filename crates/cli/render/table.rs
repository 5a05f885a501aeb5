//! Aligned columns.

use crate::line::{BOLD, Line};

pub(crate) fn table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: Vec<[Line; COLUMNS]>,
) -> Vec<Line> {
    let rows: Vec<[Line; COLUMNS]> =
        [headings.map(|heading| Line::of(BOLD, heading))].into_iter().chain(rows).collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let join = |row: &[Line; COLUMNS]| {
        let (mut line, mut start) = (Line::new(), 0);
        for (cell, width) in row.iter().zip(widths) {
            if cell.width() > 0 {
                line = line.pad_to(start).append(cell);
            }
            start += width + 2;
        }
        line
    };
    rows.iter().map(join).collect()
}
