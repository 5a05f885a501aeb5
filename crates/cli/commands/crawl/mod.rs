//! The commands of the crawl.

mod output;
mod run;
mod setup;
mod summary;
mod worker;

use skillfetch_lib::Result;

use crate::args::crawl::CrawlCommand;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(command: CrawlCommand, context: &Context) -> Result<Report> {
    match command {
        CrawlCommand::Crawl(args) => Box::pin(run::run(&args, context)).await,
        CrawlCommand::Worker(args) => Box::pin(worker::run(&args, context)).await,
        CrawlCommand::Search(args) => Box::pin(super::search::run(&args, context)).await,
        CrawlCommand::Export(args) => output::export(&args, context),
        CrawlCommand::Report(args) => output::report(&args, context),
    }
}
