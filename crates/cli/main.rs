//! The `skillfetch` command: arguments, prompts and rendering. The logic is in `skillfetch-lib`.

mod args;
mod commands;
mod context;
mod invocation;
mod line;
mod platform;
mod printer;
mod prompt;
mod render;
mod report;
mod screen;

use std::process::ExitCode;

use skillfetch_lib::{Environment, Result};

use crate::args::Cli;
use crate::context::Context;
use crate::printer::Printer;
use crate::report::Report;

fn main() -> ExitCode {
    let cli = match invocation::parse(std::env::args_os().collect()) {
        Ok(cli) => cli,
        Err(exit) => return exit,
    };
    let printer = Printer::new(&cli.global, cli.command.always_prints_json());
    let empty = cli.command.empty_json();
    run(cli, &printer).unwrap_or_else(Report::of_error).or_fields(&empty).finish(&printer)
}

fn run(cli: Cli, printer: &Printer) -> Result<Report> {
    let mut context = Context::new(Environment::from_process()?, cli.global, printer.clone());
    context.is_unattended = cli.command.is_answered();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(commands::run(cli.command, &context));
    // A lookup that has timed out may still occupy a thread, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
