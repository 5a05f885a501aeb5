//! The table of rules and their cases, in Markdown.

use std::fmt::Write as _;

use crate::case::{Case, Side};
use crate::suite::Suite;

impl Suite {
    pub(crate) fn rule_table(&self) -> String {
        let cases = self.cases();
        let groups: Vec<&[Case]> = cases.chunk_by(|a, b| a.rule().id == b.rule().id).collect();
        let parser_cases = cases.iter().filter(|case| case.is_parser_case()).count();
        let mut page = format!(
            "# Conformance rules\n\n\
             `skillfetch conformance export` generates this page from {} rules, with {parser_cases} \
             parser cases and {} client cases.\n\
             A positive case shows what a rule lets through, and a negative one what it holds back.\n\n\
             | Rule | Level | Source | Positive cases | Negative cases |\n|---|---|---|---|---|\n",
            groups.len(),
            cases.len() - parser_cases,
        );
        for group in groups {
            let rule = group[0].rule();
            let ids = |side: Side| {
                let cases = group.iter().filter(|case| case.side == side);
                cases.map(|case| format!("`{}`", case.id())).collect::<Vec<_>>().join("<br>")
            };
            let source = match &rule.url {
                Some(url) => format!("[{}]({url})", rule.source),
                None => rule.source.clone(),
            };
            let _ = writeln!(
                page,
                "| **{}**: {} | {} | {source} | {} | {} |",
                rule.id,
                rule.text.replace('|', "\\|"),
                rule.level,
                ids(Side::Positive),
                ids(Side::Negative),
            );
        }
        page
    }
}
