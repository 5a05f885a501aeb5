//! Which cases a command is about.

use std::path::Path;

use include_dir::{Dir, include_dir};
use skillfetch_conformance::{Case, Suite};
use skillfetch_lib::{Error, ErrorKind, Result};

use super::explain;
use crate::args::conformance::{CaseKind, SelectionArgs};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fixtures/conformance");

/// The suite in `folder`, or else the built-in one.
pub(super) fn suite(folder: Option<&Path>) -> Result<Suite> {
    let built_in = BUILT_IN
        .files()
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "toml"))
        .map(|file| {
            (file.path().display().to_string(), String::from_utf8_lossy(file.contents()).into())
        });
    folder.map_or_else(|| Suite::from_files(built_in), Suite::from_folder).map_err(explain)
}

pub(super) fn cases<'a>(suite: &'a Suite, args: &SelectionArgs) -> Result<Vec<&'a Case>> {
    let fail = |message: String| {
        Err(Error::new(ErrorKind::Usage, message)
            .with_hint("`skillfetch conformance list` shows the ids"))
    };
    // A misspelt filter beside a good one would else leave cases out unnoticed.
    let is_idle = |filter: &&String| !suite.cases().iter().any(|case| case.id().contains(*filter));
    if let Some(filter) = args.filter.iter().find(is_idle) {
        return fail(format!("no case has `{filter}` in its id"));
    }
    let is_wanted = |case: &&Case| {
        let matches = |filters: &[String]| filters.iter().any(|filter| case.id().contains(filter));
        (args.filter.is_empty() || matches(&args.filter))
            && !matches(&args.skip)
            && (args.level.is_empty() || args.level.contains(&case.rule().level()))
            && args.kind.is_none_or(|kind| (kind == CaseKind::Parser) == case.is_parser_case())
    };
    let cases: Vec<&Case> = suite.cases().iter().filter(is_wanted).collect();
    if cases.is_empty() { fail("the filters leave no case".to_owned()) } else { Ok(cases) }
}
