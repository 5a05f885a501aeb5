//! The first page of help, with the commands grouped by task. clap itself has one list of them.

use std::fmt::Write as _;

use clap::{Command, CommandFactory as _};

use super::{Cli, MAX_HELP_COLUMNS, STYLES};
use crate::printer::Printer;

/// A command that is in none of these is still shown, in the last group, and fails a test.
const GROUPS: [(&str, &[&str]); 8] = [
    ("Find and install", &["add", "search", "use", "import", "sync"]),
    ("Manage", &["ui", "list", "show", "enable", "disable", "remove"]),
    ("Update and edit", &["outdated", "diff", "update", "edit", "history", "pin", "unpin"]),
    ("Check and trust", &["verify", "audit", "trust"]),
    ("Serve agents", &["mcp", "catalog", "load"]),
    ("Publish", &["init", "check", "publish", "sign"]),
    ("Survey the web", &["crawl", "worker", "export", "report"]),
    ("Other", &["demo", "parse", "conformance", "cache", "completions", "help"]),
];

/// The command line's definition, for printing its help.
pub(crate) fn with_groups() -> Command {
    let mut command = Cli::command();
    command.build();
    let (commands, header) = (grouped_commands(&command), STYLES.get_header());
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{commands}\
         {header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

/// The group of the command `name`, and its place in it.
fn place_of(name: &str) -> Option<(usize, usize)> {
    let place = |(group, (_, names)): (usize, &(&str, &[&str]))| {
        Some((group, names.iter().position(|listed| *listed == name)?))
    };
    GROUPS.iter().enumerate().find_map(place)
}

fn grouped_commands(root: &Command) -> String {
    let (header, literal) = (STYLES.get_header(), STYLES.get_literal());
    let last = (GROUPS.len() - 1, usize::MAX);
    let mut commands: Vec<_> = (root.get_subcommands().filter(|command| !command.is_hide_set()))
        .map(|command| (place_of(command.get_name()).unwrap_or(last), command))
        .collect();
    commands.sort_by_key(|(place, _)| *place);
    let column = commands.iter().map(|(_, command)| command.get_name().len()).max().unwrap_or(0);
    let indent = " ".repeat(column + 4);
    let columns = Printer::result_width().unwrap_or(MAX_HELP_COLUMNS).min(MAX_HELP_COLUMNS);

    let mut text = String::new();
    for group in commands.chunk_by(|((first, _), _), ((second, _), _)| first == second) {
        let _ = writeln!(text, "{header}{}:{header:#}", GROUPS[group[0].0.0].0);
        for (_, command) in group {
            let mut about = command.get_about().map(ToString::to_string).unwrap_or_default();
            about.extend(command.get_visible_aliases().map(|alias| format!(" [alias: {alias}]")));
            let about = textwrap::wrap(&about, columns.saturating_sub(indent.len()).max(20));
            let (name, about) = (command.get_name(), about.join(&format!("\n{indent}")));
            let _ = writeln!(text, "  {literal}{name:column$}{literal:#}  {about}");
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_a_group() {
        for command in with_groups().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(place_of(command.get_name()).is_some(), "add `{command}` to GROUPS");
        }
    }
}
