//! The commands of the publisher's tools.

use skillfetch_lib::Result;

use crate::args::publisher::PublisherCommand;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(command: PublisherCommand, _: &Context) -> Result<Report> {
    match command {}
}
