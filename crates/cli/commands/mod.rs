//! One module for each command. A command turns arguments into library calls, and renders the result.

pub(crate) mod add;
mod apply;
mod cache;
mod catalog;
mod conformance;
mod crawl;
mod edit;
mod generate;
mod history;
mod list;
mod mcp;
mod outdated;
mod parse;
mod publisher;
mod remove;
mod show;
mod switch;
mod sync;
mod update;
mod verify;

use skillfetch_lib::{Client, Error, ErrorKind, Installed, Result, ScopeKind, SkillName};

use crate::args::{Command, ScopeArgs};
use crate::context::Context;
use crate::report::Report;

pub(crate) async fn run(command: Command, context: &Context) -> Result<Report> {
    match command {
        Command::Add(args) => Box::pin(add::run(&args, context)).await,
        Command::List(scope) => list::run(scope, context).await,
        Command::Show(args) => show::run(args, context).await,
        Command::Remove(args) => remove::run(args, context).await,
        Command::Outdated(args) => Box::pin(outdated::run(args, context)).await,
        Command::Update(args) => Box::pin(update::run(args, context)).await,
        Command::Sync(args) => Box::pin(sync::run(&args, context)).await,
        Command::Verify(args) => verify::run(args, context).await,
        Command::History(args) => history::run(args, context).await,
        Command::Pin(args) => switch::pin(args, context).await,
        Command::Unpin(args) => switch::unpin(args, context).await,
        Command::Edit(args) => edit::run(args, context).await,
        Command::Enable(args) => switch::set_enabled(args, true, context).await,
        Command::Disable(args) => switch::set_enabled(args, false, context).await,
        Command::Mcp(args) => Box::pin(mcp::run(args, context)).await,
        Command::Catalog(args) => catalog::run(args, context).await,
        Command::Load(args) => catalog::load(args, context).await,
        Command::Crawl(command) => Box::pin(crawl::run(command, context)).await,
        Command::Publisher(command) => Box::pin(publisher::run(command, context)).await,
        Command::Conformance(command) => Box::pin(conformance::run(command, context)).await,
        Command::Parse(args) => parse::run(&args, context),
        Command::Cache(command) => cache::run(&command, context),
        Command::Demo(args) => Box::pin(crate::demo::run(&args, context)).await,
        Command::Completions { shell } => Ok(generate::completions(shell, context)),
        Command::ManPages { dir } => generate::man_pages(&dir),
    }
}

/// The skills `names` of a scope, or all of them, compared with the disk.
async fn inspect(
    client: &Client,
    scope: ScopeKind,
    mut names: Vec<SkillName>,
) -> Result<Vec<Installed>> {
    client
        .with_state(scope, move |state| {
            if names.is_empty() {
                names.extend(state.records().map(|(name, _)| name.clone()));
            }
            names.iter().map(|name| state.inspect(name)).collect()
        })
        .await
}

/// A job in the wrong folder must not pass for one that found nothing to do.
fn require_lock(client: &Client, scope: ScopeKind) -> Result<()> {
    let lock = client.scope(scope)?.lock_path();
    if lock.exists() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::InvalidState, format!("there is no {}", lock.display())).with_hint(
        "run this in a project that has a lock, or add a skill with `skillfetch example.com`",
    ))
}

/// The scope in which a command that only reads finds `name`: the project's before the user's.
async fn scope_of(client: &Client, name: &SkillName, scope: ScopeArgs) -> Result<ScopeKind> {
    let knows = async |kind: ScopeKind| {
        let name = name.clone();
        client
            .with_state(kind, move |state| {
                Ok((state.record(&name).is_ok(), !state.versions(&name).is_empty()))
            })
            .await
    };
    let is_users =
        scope.global || knows(ScopeKind::User).await? > knows(ScopeKind::Project).await?;
    Ok(if is_users { ScopeKind::User } else { ScopeKind::Project })
}
