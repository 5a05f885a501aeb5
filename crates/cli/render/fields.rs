//! Labelled values under a heading.

use anstyle::Style;
use skillfetch_lib::{Finding, ReachItem, ReachKind};

use crate::line::{DIM, Line, PLAIN, YELLOW, count};

const VALUE_COLUMN: usize = 12;
/// How many names of one kind of reach are shown unasked.
const REACH_NAMES: usize = 5;

#[derive(Default)]
pub(crate) struct Fields(pub(crate) Vec<Line>);

impl Fields {
    pub(crate) fn add(&mut self, label: &str, values: impl IntoIterator<Item = Line>) {
        self.add_styled(DIM, label, values);
    }

    pub(crate) fn add_styled(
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

    /// Adds a line for each kind among `items`. Unless `shows_all`, a long one is cut short.
    pub(crate) fn reach<'a>(
        &mut self,
        style: Style,
        label: &str,
        items: impl IntoIterator<Item = &'a ReachItem>,
        unlisted: usize,
        shows_all: bool,
    ) {
        let items: Vec<&ReachItem> = items.into_iter().collect();
        let lines = items.chunk_by(|a, b| a.kind == b.kind).map(|items| {
            let kind = items[0].kind;
            // Each of these is worth a look, however many there are.
            let is_rare = matches!(kind, ReachKind::CredentialFile | ReachKind::SettingsWrite);
            let shown =
                if shows_all || is_rare { items.len() } else { items.len().min(REACH_NAMES) };
            let mut line = Line::of(if is_rare { YELLOW } else { PLAIN }, kind.summary());
            for (index, ReachItem { name, file, line: number, .. }) in
                items[..shown].iter().enumerate()
            {
                line = line.plain(if index == 0 { " " } else { ", " }).plain(name);
                line = line.styled(DIM, format_args!(" ({file}:{number})"));
            }
            match items.len() - shown {
                0 => line,
                more => {
                    line.plain(format_args!(", and {more} more")).styled(DIM, " (-v shows them)")
                }
            }
        });
        let rest = (unlisted > 0).then(|| {
            Line::of(YELLOW, format_args!("and {} not listed", count(unlisted, "more mention")))
        });
        self.add_styled(style, label, lines.chain(rest));
    }

    pub(crate) fn findings<'a>(
        &mut self,
        style: Style,
        label: &str,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) {
        for (index, finding) in findings.into_iter().enumerate() {
            let summary = finding_summary(finding);
            self.add_styled(style, if index == 0 { label } else { "" }, [summary]);
            self.0.push(
                Line::new().pad_to(VALUE_COLUMN).styled(DIM, "│ ").hang().plain(&finding.evidence),
            );
        }
    }
}

/// Where `finding` is, and what it is.
pub(crate) fn finding_summary(finding: &Finding) -> Line {
    let place = finding.place();
    let more = if finding.more > 0 {
        format!(", and {} more", count(finding.more, "line"))
    } else {
        String::new()
    };

    Line::of(YELLOW, place).plain(format_args!(" {}{more}", finding.kind.summary()))
}
