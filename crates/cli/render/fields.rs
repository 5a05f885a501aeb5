//! Labelled values under a heading.

use anstyle::Style;
use skillfetch_lib::Finding;

use crate::line::{DIM, Line, YELLOW, count};

const VALUE_COLUMN: usize = 12;

#[derive(Default)]
pub(crate) struct Fields(pub(crate) Vec<Line>);

impl Fields {
    pub(crate) fn add(&mut self, label: &str, values: impl IntoIterator<Item = Line>) {
        self.add_styled(DIM, label, values);
    }

    pub(super) fn add_styled(
        &mut self,
        style: Style,
        label: &str,
        values: impl IntoIterator<Item = Line>,
    ) {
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

    pub(super) fn findings<'a>(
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
