//! `skillfetch mcp`.

use skillfetch_lib::{Error, ErrorKind, Result};
use skillfetch_mcp::Server;

use crate::args::McpArgs;
use crate::context::Context;
use crate::platform::asked_to_stop;
use crate::report::Report;

pub(crate) async fn run(args: McpArgs, context: &Context) -> Result<Report> {
    if context.global.json {
        return Err(Error::new(ErrorKind::Usage, "`mcp` keeps standard output for the protocol")
            .with_hint("leave out --json"));
    }
    // Unlike in the other commands, a model chooses the host here.
    let client = context
        .builder()
        .allow_private(args.allow_private)
        .allow_ssh(args.allow_ssh)
        .allow_local(args.allow_local)
        .build()?;
    // Ending by a return, rather than by the signal, ends the scripts that are still running.
    tokio::select! {
        outcome = Server::new(client).allow_scripts(args.allow_scripts).serve_stdio() => outcome?,
        () = asked_to_stop() => {}
    }
    Ok(Report::new(serde_json::json!({})))
}
