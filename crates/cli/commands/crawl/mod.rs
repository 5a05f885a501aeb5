//! The commands of the crawl.

use skillfetch_lib::Result;

use crate::args::crawl::CrawlCommand;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(command: CrawlCommand, _: &Context) -> Result<Report> {
    match command {}
}
