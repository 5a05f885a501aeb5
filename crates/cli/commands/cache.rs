//! `skillfetch cache`.

use std::io;

use serde_json::json;
use skillfetch_lib::Result;

use crate::args::CacheCommand;
use crate::context::Context;
use crate::line::Line;
use crate::printer::status;
use crate::report::Report;

pub(super) fn run(command: &CacheCommand, context: &Context) -> Result<Report> {
    let folder = context.environment.cache_dir();
    let report = Report::new(json!({"path": folder.to_string_lossy()}));
    if matches!(command, CacheCommand::Dir) {
        context.printer.out([Line::new().plain(folder.display())]);
        return Ok(report);
    }
    // Only our own subfolder goes: with odd XDG settings, the history may share this folder.
    let is_removed = match fs_err::remove_dir_all(folder.join(skillfetch_lib::CACHE_FOLDER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => false,
        // Another command has stored something meanwhile. All that was there before is gone.
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => true,
        outcome => outcome.map(|()| true)?,
    };
    context.printer.out([if is_removed {
        status("Emptied", folder.display())
    } else {
        status("Unchanged:", "the cache is already empty")
    }]);
    Ok(report.with_field("removed", is_removed.into()))
}
