//! `skillfetch init`.

use std::path::Path;

use serde_json::json;
use skillfetch_lib::Result;
use skillfetch_publish::NewSkill;

use super::shell_word;
use crate::args::publisher::InitArgs;
use crate::context::Context;
use crate::line::CYAN;
use crate::printer::{labelled, status};
use crate::report::Report;

pub(super) fn run(args: InitArgs, context: &Context) -> Result<Report> {
    let usual = if Path::new("skills").is_dir() { "skills" } else { "." };
    let folder = args.dir.unwrap_or_else(|| usual.into());
    let path = NewSkill::new(args.name.clone())
        .description(args.description)
        .license(args.license)
        .requires(args.requires_program, args.requires_env)
        .write_into(&folder)?;
    context.printer.out([status("Created", path.display())]);
    let own_folder = shell_word(path.parent().unwrap_or(&path));
    context.printer.info([labelled(
        CYAN,
        "next",
        format!("edit it, then run `skillfetch check {own_folder}`"),
    )]);
    Ok(Report::new(json!({"name": args.name, "path": path.to_string_lossy()})))
}
