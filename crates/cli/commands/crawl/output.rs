//! `skillfetch export` and `skillfetch report`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::json;
use skillfetch_crawl::{Database, ExportFormat, Tally};
use skillfetch_lib::{Error, ErrorKind, Result};

use crate::args::crawl::{ExportArgs, ReportArgs, TableFormat};
use crate::context::Context;
use crate::line::count;
use crate::report::Report;

const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

pub(super) fn export(args: &ExportArgs, context: &Context) -> Result<Report> {
    let extension = args.output.as_deref().and_then(Path::extension);
    let format = match args.format {
        Some(TableFormat::Csv) => ExportFormat::Csv,
        None if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) => {
            ExportFormat::Csv
        }
        _ => ExportFormat::JsonLines,
    };
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    write(&args.database.path, output, context, |database, _, writer| {
        database.export(format, writer)
    })
}

pub(super) fn report(args: &ReportArgs, context: &Context) -> Result<Report> {
    write(&args.database.path, &args.output, context, Database::report)
}

fn write(
    database: &Path,
    output: &Path,
    context: &Context,
    render: impl FnOnce(&Database, &Tally, &mut dyn Write) -> Result<()>,
) -> Result<Report> {
    let is_stdout = output.as_os_str() == "-";
    // Before the database is open: closing a second handle of it would drop SQLite's locks.
    if !is_stdout && is_database(output) {
        return Err(Error::new(
            ErrorKind::Conflict,
            format!("{} is a database, and is not overwritten", output.display()),
        )
        .with_hint("-o names the file to write, and --db the one to read"));
    }
    let database = Database::open(database)?;
    let tally = database.tally()?;
    if tally.unvisited > 0 {
        let message =
            format!("the crawl is unfinished, with {} to go", count(tally.unvisited, "domain"));
        context.printer.warning(message);
    }
    if is_stdout {
        let mut stdout = BufWriter::new(Stdout { is_closed: false });
        let outcome = render(&database, &tally, &mut stdout).and_then(|()| Ok(stdout.flush()?));
        // The reader has seen enough, as with `| head`.
        outcome.or_else(|error| if stdout.get_ref().is_closed { Ok(()) } else { Err(error) })?;
        return Ok(Report::printed());
    }
    to_file(output, |writer| render(&database, &tally, writer))
        .map_err(|error| error.context(output.display()))?;
    let contents =
        format!("{}, {}", count(tally.visited(), "domain"), count(tally.skills, "skill"));
    context.printer.status("Wrote", format_args!("{} ({contents})", output.display()));
    Ok(Report::new(
        json!({"path": output.to_string_lossy(), "domains": tally.visited(), "skills": tally.skills}),
    ))
}

fn is_database(path: &Path) -> bool {
    let mut start = [0; SQLITE_MAGIC.len()];
    path.is_file()
        && fs_err::File::open(path)
            .and_then(|mut file| io::Read::read_exact(&mut file, &mut start))
            .is_ok()
        && start == *SQLITE_MAGIC
}

/// A file is replaced only by a whole new one. A device or a pipe is written to as it is.
fn to_file(path: &Path, render: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write_to = |file: &std::fs::File| {
        let mut writer = BufWriter::new(file);
        render(&mut writer).and_then(|()| Ok(writer.flush()?))
    };
    if path.exists() && !path.is_file() {
        return write_to(&std::fs::File::create(path)?);
    }
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Made like any other file: a temporary one would be readable by its owner alone.
    let file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |path| std::fs::File::create_new(path))?;
    write_to(file.as_file())?;
    file.persist(&path).map(drop).map_err(|failure| failure.error.into())
}

/// Remembers a closed pipe, since an [`Error`] does not.
struct Stdout {
    is_closed: bool,
}

impl Stdout {
    fn note<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|error| self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.note(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.note(io::stdout().flush())
    }
}
