//! Reading the command line, in which `add` may be left out.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory as _, Parser as _};
use skillfetch_lib::{Error, ErrorKind};

use crate::args::{Cli, GlobalArgs};
use crate::printer::Printer;
use crate::report::Report;

/// Parses `arguments`, or prints the help or the error and gives the exit code.
pub(crate) fn parse(arguments: Vec<OsString>) -> Result<Cli, ExitCode> {
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let error =
        match Cli::try_parse_from(&arguments).or_else(|error| parse_as_add(arguments, error)) {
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
        let error =
            Error::new(ErrorKind::Usage, cause.split_whitespace().collect::<Vec<_>>().join(" "));
        Printer::new(&GlobalArgs::default(), true)
            .json(&Report::new(serde_json::json!({})).failed(error).to_json());
    }
    Err(ExitCode::from(ErrorKind::Usage.exit_code()))
}

/// Tries `add SOURCE …` for each word that could be the source. This also rescues a source that
/// follows a list, as in `--skill a b example.com`. A misspelt command is never taken for a host.
fn parse_as_add(mut arguments: Vec<OsString>, original: clap::Error) -> Result<Cli, clap::Error> {
    let is_source = |word: &str| {
        !word.starts_with('-') && (word.contains(['.', ':', '/']) || word == "localhost")
    };
    let words = || {
        arguments.iter().map(|argument| argument.to_str().unwrap_or_default()).enumerate().skip(1)
    };
    let command = Cli::command();
    let named =
        words().find(|(_, word)| is_source(word) || command.find_subcommand(word).is_some());
    let has_add = match named {
        Some((index, "add")) => Some(index),
        Some((_, word)) if is_source(word) => None,
        _ => return Err(original),
    };
    if !original.use_stderr() {
        return Err(original);
    }
    arguments.drain(has_add.map_or(0..0, |index| index..index + 1));

    let mut first_error = has_add.map(|_| original);
    for index in
        (1..arguments.len()).filter(|index| arguments[*index].to_str().is_some_and(is_source))
    {
        let mut reordered = arguments.clone();
        let source = reordered.remove(index);
        reordered.splice(1..1, ["add".into(), source]);
        match Cli::try_parse_from(reordered) {
            Ok(cli) => return Ok(cli),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        Cli::command()
            .error(clap::error::ErrorKind::MissingSubcommand, "give a source or a command")
    }))
}
