//! `skillfetch mcp`.

use std::path::{Path, PathBuf};

use skillfetch_lib::{Environment, Error, ErrorKind, Result};
use skillfetch_mcp::Server;

use crate::args::McpArgs;
use crate::context::Context;
use crate::platform::asked_to_stop;
use crate::report::Report;

/// Claude Code names the project in this variable.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

pub(crate) async fn run(args: McpArgs, context: &Context) -> Result<Report> {
    if context.global.json {
        return Err(Error::new(ErrorKind::Usage, "`mcp` keeps standard output for the protocol")
            .with_hint("leave out --json"));
    }
    let (environment, global, printer) =
        (context.environment.clone(), context.global.clone(), context.printer.clone());
    let open = move |folder: &Path| {
        let there =
            Environment::new(folder, environment.home()).with_variables(environment.variables());
        // Unlike in the other commands, a model chooses the host here.
        Context::new(there, global.clone(), printer.clone())
            .builder()
            .allow_private(args.allow_private)
            .allow_ssh(args.allow_ssh)
            .allow_local(args.allow_local)
            .build()
    };
    let client = open(&starting_folder(args.project.as_deref(), &context.environment)?)?;
    let server = Server::new(client).allow_scripts(args.allow_scripts).scope(args.scope.kind());
    let server = if args.project.is_some() { server } else { server.follow_roots(open) };
    // Ending by a return, rather than by the signal, ends the scripts that are still running.
    tokio::select! {
        outcome = server.serve_stdio() => outcome?,
        () = asked_to_stop() => {}
    }
    Ok(Report::new(serde_json::json!({})))
}

fn starting_folder(flag: Option<&Path>, environment: &Environment) -> Result<PathBuf> {
    let (setting, folder) = match (flag, environment.folder_variable(PROJECT_VARIABLE)) {
        (Some(typed), _) => ("--project", environment.absolute(typed)),
        (None, Some(folder)) => (PROJECT_VARIABLE, folder),
        (None, None) => return Ok(environment.current_dir().to_owned()),
    };
    dunce::canonicalize(&folder).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        Error::new(
            ErrorKind::Usage,
            format!("{setting} names {}, which is no folder", folder.display()),
        )
    })
}
