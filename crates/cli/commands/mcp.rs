//! `skillfetch mcp`.

use skillfetch_lib::{CacheMode, Client, Error, ErrorKind, Result};
use skillfetch_mcp::Server;

use crate::args::{GlobalArgs, McpArgs};
use crate::context::Context;
use crate::report::Report;

pub(crate) async fn run(args: McpArgs, context: &Context) -> Result<Report> {
    if context.global.json {
        return Err(Error::new(ErrorKind::Usage, "`mcp` keeps standard output for the protocol")
            .with_hint("leave out --json"));
    }
    let cache_mode = match context.global {
        GlobalArgs { offline: true, .. } => CacheMode::Offline,
        GlobalArgs { refresh: true, .. } => CacheMode::Refresh,
        _ => CacheMode::Normal,
    };
    // Unlike in the other commands, a model chooses the host here, and no terminal shows progress.
    let client = Client::builder(context.environment.clone())
        .cache_mode(cache_mode)
        .allow_http(context.global.allow_http)
        .allow_private(args.allow_private)
        .build()?;
    Server::new(client).allow_scripts(args.allow_scripts).serve_stdio().await?;
    Ok(Report::new(serde_json::json!({})))
}
