//! Reading the command line, in which `add` may be left out.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};
use clap::{CommandFactory as _, Parser as _};
use skillfetch_format::one_line;
use skillfetch_lib::{Error, ErrorKind};

use crate::args::{Cli, GlobalArgs, help};
use crate::printer::Printer;
use crate::report::Report;

/// Parses `arguments`, or prints the help or the error and gives the exit code.
pub(crate) fn parse(arguments: Vec<OsString>) -> Result<Cli, ExitCode> {
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    // Only a run that prints help pays for laying it out.
    let with_groups = |error: clap::Error| match error.kind() {
        DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand => {
            help::with_groups().try_get_matches_from(&arguments).err().unwrap_or(error)
        }
        _ => error,
    };
    let parsed = Cli::try_parse_from(&arguments).map_err(with_groups);
    let error = match parsed.or_else(|error| parse_as_add(arguments, error)) {
        Ok(cli) => return Ok(cli),
        Err(error) => error,
    };
    // A closed pipe is no reason to complain about the help.
    drop(error.print());
    if !error.use_stderr() {
        return Err(ExitCode::SUCCESS);
    }
    if wants_json {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = Error::new(ErrorKind::Usage, one_line(cause));
        Printer::new(&GlobalArgs::default(), true).json(&Report::of_error(error).into_json());
    }
    Err(ExitCode::from(ErrorKind::Usage.exit_code()))
}

/// Whether `word` has the look of a source, which no command has.
pub(crate) fn is_source(word: &str) -> bool {
    !word.starts_with('-') && (word.contains(['.', ':', '/', '\\']) || word == "localhost")
}

/// Tries the arguments as those of `add`. A misspelt command is never taken for a host.
fn parse_as_add(mut arguments: Vec<OsString>, original: clap::Error) -> Result<Cli, clap::Error> {
    let text = |argument: &OsString| argument.to_string_lossy().into_owned();
    let command = Cli::command();
    let subcommand = |word: &str| command.find_subcommand(word).map(clap::Command::get_name);
    // In `--skill search example.com`, `search` is no command.
    let is_value = |index: usize| takes_value_in_add(&command, &text(&arguments[index - 1]));
    let is_decisive = |(index, word): &(usize, String)| {
        is_source(word) || subcommand(word).is_some() && !is_value(*index)
    };
    match arguments.iter().map(text).enumerate().skip(1).find(is_decisive) {
        Some((index, word)) if subcommand(&word) == Some("add") => drop(arguments.remove(index)),
        Some((_, word)) if is_source(&word) => {}
        _ => return Err(original),
    }
    arguments.insert(1, "add".into());
    Cli::try_parse_from(&arguments).or_else(|error| {
        // In `--skill a b example.com`, the list has swallowed the source.
        let words: Vec<String> = arguments.iter().map(text).collect();
        let ends_a_list = |index: &usize| {
            is_source(&words[*index])
                && !words[index - 1].starts_with('-')
                && words.get(index + 1).is_none_or(|next| next.starts_with('-'))
        };
        // With two candidates, a guess could install from the wrong site.
        let [index] = (3..words.len()).filter(ends_a_list).collect::<Vec<_>>()[..] else {
            return Err(error);
        };
        arguments[2..=index].rotate_right(1);
        Cli::try_parse_from(&arguments).map_err(|_| error)
    })
}

fn takes_value_in_add(command: &clap::Command, word: &str) -> bool {
    let flags = command.find_subcommand("add").into_iter().flat_map(clap::Command::get_arguments);
    flags.filter(|flag| flag.get_action().takes_values()).any(|flag| {
        flag.get_long().is_some_and(|long| word == format!("--{long}"))
            || flag.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}
