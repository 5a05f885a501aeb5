//! From a `Line` to cells. All text gets on a screen this way, and so has been through `visible`.

use ratatui::buffer::{Buffer, CellWidth as _};
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line as Cells, Span};

use crate::line::Line;

/// `line` as one row, however long.
pub(super) fn cells(line: &Line) -> Cells<'static> {
    decode(&line.render(None), &mut Style::new())
}

/// Draws `line` in the first row of `area`. An ellipsis marks that it was cut.
pub(super) fn put(line: &Line, area: Rect, buffer: &mut Buffer) {
    if area.is_empty() {
        return;
    }
    if line.width() <= area.width.into() {
        buffer.set_line(area.x, area.y, &cells(line), area.width);
    } else {
        let (x, y) = buffer.set_line(area.x, area.y, &cells(line), area.width - 1);
        buffer.set_string(x, y, "…", Style::new().dim());
    }
}

/// `line` in rows of at most `columns`. Nothing is cut off, and later rows are indented, so that
/// remote text never starts a row.
pub(super) fn wrap(line: &Line, columns: usize) -> Vec<Cells<'static>> {
    let indent = line.indent().unwrap_or(2).min(columns / 2);
    let (mut style, mut rows) = (Style::new(), Vec::new());
    for text in line.render(Some(columns)).split('\n') {
        let row = decode(text, &mut style);
        // Terminals and `width` disagree only on characters outside ASCII.
        if text.is_ascii() && row.width() <= columns {
            rows.push(row);
        } else {
            break_anywhere(&row, columns, indent, &mut rows);
        }
    }
    rows
}

/// For a URL or a hash, which a `Line` leaves whole.
fn break_anywhere(long: &Cells<'_>, columns: usize, indent: usize, rows: &mut Vec<Cells<'static>>) {
    let (mut row, mut used) = (Cells::default(), 0);
    for grapheme in long.styled_graphemes(Style::new()) {
        let width = usize::from(grapheme.symbol.cell_width());
        if used + width > columns {
            rows.push(std::mem::replace(&mut row, Cells::raw(" ".repeat(indent))));
            used = indent;
        }
        used += width;
        match row.spans.last_mut().filter(|span| span.style == grapheme.style) {
            Some(span) => span.content.to_mut().push_str(grapheme.symbol),
            None => row.push_span(Span::styled(grapheme.symbol.to_owned(), grapheme.style)),
        }
    }
    rows.push(row);
}

/// Reads the escapes of a rendered `Line`, which are all our own. A `style` lasts into the next row.
fn decode(text: &str, style: &mut Style) -> Cells<'static> {
    let mut row = Cells::default();
    for (index, part) in text.split("\x1b[").enumerate() {
        let (code, text) = part.split_once('m').filter(|_| index > 0).unwrap_or(("", part));
        *style = match code {
            "0" => Style::new(),
            "1" => style.bold(),
            "2" => style.dim(),
            "31" => style.fg(Color::Red),
            "32" => style.fg(Color::Green),
            "33" => style.fg(Color::Yellow),
            "36" => style.fg(Color::Cyan),
            _ => *style,
        };
        if !text.is_empty() {
            row.push_span(Span::styled(text.to_owned(), *style));
        }
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::{DIM, RED};

    #[test]
    fn wrapping_loses_nothing_and_keeps_remote_text_off_the_margin() {
        for text in
            ["x".repeat(99), "長い説明".repeat(20), "a b\x1b[2J ".repeat(20), "ｶﾞ".repeat(50)]
        {
            let line = Line::of(DIM, "1 │ ").hang().styled(RED, &text);
            for columns in [12, 31, 80] {
                let rows = wrap(&line, columns);
                let texts: Vec<String> = rows.iter().map(ToString::to_string).collect();
                assert_eq!(texts.concat().replace(' ', ""), line.text().replace(' ', ""));
                assert!(texts.iter().all(|row| usize::from(row.cell_width()) <= columns));
                assert!(texts[1..].iter().all(|row| row.starts_with("    ")), "{texts:?}");
                let last = rows.last().and_then(|row| row.spans.last());
                assert_eq!(last.and_then(|span| span.style.fg), Some(Color::Red));
            }
        }
    }
}
