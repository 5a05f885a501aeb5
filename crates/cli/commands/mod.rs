//! One module for each command. A command turns arguments into library calls, and renders the result.

mod add;
mod apply;
mod audit;
mod cache;
mod catalog;
mod conformance;
mod crawl;
mod demo;
mod diff;
mod edit;
mod generate;
mod history;
mod import;
mod list;
mod mcp;
mod outdated;
mod parse;
mod publisher;
mod remove;
mod search;
mod show;
mod source;
mod switch;
mod sync;
mod trust;
mod ui;
mod update;
mod use_once;
mod verify;

use skillfetch_lib::Result;

use crate::args::Command;
use crate::context::Context;
use crate::report::Report;

pub(crate) async fn run(command: Command, context: &Context) -> Result<Report> {
    match command {
        Command::Add(args) => Box::pin(add::run(&args, context)).await,
        Command::Use(args) => Box::pin(use_once::run(&args, context)).await,
        Command::Import(args) => Box::pin(import::run(args, context)).await,
        Command::Ui(args) => Box::pin(ui::run(args, context)).await,
        Command::List(scope) => list::run(scope, context).await,
        Command::Show(args) => show::run(args, context).await,
        Command::Remove(args) => remove::run(args, context).await,
        Command::Outdated(args) => Box::pin(outdated::run(args, context)).await,
        Command::Diff(args) => Box::pin(diff::run(args, context)).await,
        Command::Update(args) => Box::pin(update::run(args, context)).await,
        Command::Sync(args) => Box::pin(sync::run(&args, context)).await,
        Command::Verify(args) => verify::run(args, context).await,
        Command::Audit(args) => audit::run(args, context).await,
        Command::History(args) => history::run(args, context).await,
        Command::Pin(args) => switch::pin(args, context).await,
        Command::Unpin(args) => switch::unpin(args, context).await,
        Command::Edit(args) => edit::run(args, context).await,
        Command::Enable(args) => switch::enable(args, context).await,
        Command::Disable(args) => switch::disable(args, context).await,
        Command::Trust(command) => Box::pin(trust::run(command, context)).await,
        Command::Mcp(args) => Box::pin(mcp::run(args, context)).await,
        Command::Catalog(args) => catalog::run(args, context).await,
        Command::Load(args) => catalog::load(args, context).await,
        Command::Crawl(command) => Box::pin(crawl::run(command, context)).await,
        Command::Publisher(command) => Box::pin(publisher::run(command, context)).await,
        Command::Conformance(command) => Box::pin(conformance::run(command, context)).await,
        Command::Parse(args) => parse::run(&args, context),
        Command::Cache(command) => cache::run(&command, context),
        Command::Demo(args) => Box::pin(demo::run(&args, context)).await,
        Command::Completions { shell } => Ok(generate::completions(shell, context)),
        Command::ManPages { dir } => generate::man_pages(&dir),
    }
}
