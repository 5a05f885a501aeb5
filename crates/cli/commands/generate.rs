//! `skillfetch completions` and `man-pages`, which are made from the definition of the arguments.

use std::path::Path;

use clap::CommandFactory as _;
use serde_json::json;
use skillfetch_lib::{Error, Result};

use crate::args::Cli;
use crate::context::Context;
use crate::report::Report;

pub(super) fn completions(shell: clap_complete::Shell, context: &Context) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "skillfetch", &mut script);
    let script = String::from_utf8_lossy(&script);
    if !context.global.json {
        context.printer.out_raw(&script);
    }
    Report::new(json!({"script": script}))
}

pub(super) fn man_pages(folder: &Path) -> Result<Report> {
    fs_err::create_dir_all(folder)?;
    clap_mangen::generate_to(Cli::command(), folder)
        .map_err(|cause| Error::from(cause).context(folder.display()))?;
    Ok(Report::new(json!({"path": folder.to_string_lossy()})))
}
