//! The commands of the conformance suite.

use skillfetch_lib::Result;

use crate::args::conformance::ConformanceCommand;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(command: ConformanceCommand, _: &Context) -> Result<Report> {
    match command {}
}
