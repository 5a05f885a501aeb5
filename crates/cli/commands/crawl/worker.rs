//! `skillfetch worker`.

use std::cell::Cell;

use serde_json::json;
use skillfetch_crawl::{WorkerEvent, work};
use skillfetch_lib::Result;

use super::setup;
use crate::args::crawl::WorkerArgs;
use crate::context::Context;
use crate::line::count;
use crate::platform;
use crate::printer::status;
use crate::report::Report;

pub(super) async fn run(args: &WorkerArgs, context: &Context) -> Result<Report> {
    setup::require_network(context)?;
    let printer = &context.printer;
    let crawler = setup::crawler(&args.visits, context)?;
    let queue = setup::queue(&args.server, context).await?;
    printer.status(
        "Ready",
        format_args!("to visit {} domains at once; Ctrl-C stops", crawler.concurrency()),
    );
    let total = Cell::new(0);
    let listener = |event: WorkerEvent<'_>| match event {
        WorkerEvent::Finished(domains) => {
            total.update(|total| total + domains as u64);
            if printer.is_verbose() {
                printer.status("Finished", format_args!("a batch of {}", count(domains, "domain")));
            }
        }
        WorkerEvent::Trouble(message) => printer.warning(message),
    };
    work(&queue, &crawler, &listener, platform::interrupted()).await?;
    printer.out([status("Stopped after", count(total.get(), "domain"))]);
    Ok(Report::new(json!({"crawled": total.get()})))
}
