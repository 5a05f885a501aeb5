//! `skillfetch demo`: the real `add`, on a site of our own, in a project and a home of its own.

mod server;
mod site;

use serde_json::json;
use skillfetch_lib::{Environment, ErrorKind, Failure, Result};

use crate::args::{AddArgs, ConfirmArgs, DemoArgs, GlobalArgs, SourceArgs};
use crate::context::Context;
use crate::line::{BOLD, DIM, Line};
use crate::report::Report;

pub(crate) async fn run(args: &DemoArgs, context: &Context) -> Result<Report> {
    let printer = &context.printer;
    let origin = server::start(site::files()?).await?;
    let mut folder = tempfile::Builder::new().prefix("skillfetch-demo-").tempdir()?;
    let project = folder.path().join("project");
    // The empty lock marks the project's root, whatever repository the temporary folder is in.
    fs_err::create_dir(&project)?;
    fs_err::write(project.join("skillfetch.lock"), "")?;

    let paragraph = |text: &str| Line::new().hang().plain(text);
    printer.info([
        paragraph(&format!(
            "This tour serves a small shop's skills on this machine, and installs them into a temporary project. \
             One of the three, `{}`, was changed after it was listed: watch it being refused.",
            site::TAMPERED
        )),
        Line::new(),
        Line::of(DIM, "$ ").styled(BOLD, format_args!("cd {}", project.display())),
        Line::of(DIM, "$ ").styled(BOLD, format_args!("skillfetch {origin}{}", if args.yes { " --all --yes" } else { "" })),
    ]);
    // With no variables and another home, none of the user's proxies, settings or skills is involved.
    let environment = Environment::new(&project, folder.path().join("home"));
    let inner = Context::new(
        environment,
        GlobalArgs { offline: false, ..context.global.clone() },
        printer.clone(),
    );
    let add = AddArgs {
        source: SourceArgs { text: origin, ..SourceArgs::default() },
        all: args.yes,
        confirm: ConfirmArgs { yes: args.yes, ..ConfirmArgs::default() },
        ..AddArgs::default()
    };
    let mut report = super::add::run(&add, &inner).await?;

    let is_part_of_tour = |failure: &Failure| {
        failure.name() == site::TAMPERED && failure.error().kind() == ErrorKind::DigestMismatch
    };
    let was_refused = report.failures.iter().any(is_part_of_tour);
    report.failures.retain(|failure| !is_part_of_tour(failure));
    if was_refused {
        printer.info([
            Line::new(),
            paragraph(&format!(
                "`{}` was refused as it should be, and no byte of it was written.",
                site::TAMPERED
            )),
        ]);
    }
    if !project.join(".agents").exists() {
        return Ok(report);
    }
    folder.disable_cleanup(true);
    printer.out([
        paragraph("The skills and their skillfetch.lock are in"),
        Line::new().pad_to(2).styled(BOLD, project.display()),
    ]);
    Ok(report.with_field("project", json!(project.to_string_lossy())))
}
