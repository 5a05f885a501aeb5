//! `skillfetch sign`.

use serde_json::json;
use skillfetch_lib::{Error, ErrorKind, Result, Severity};
use skillfetch_publish::FolderSigner;

use super::problems;
use super::publish::{changes_json, print_changes};
use crate::args::publisher::{ProblemFormat, SignArgs};
use crate::context::Context;
use crate::line::count;
use crate::report::Report;

pub(super) fn run(args: &SignArgs, context: &Context) -> Result<Report> {
    let plan = FolderSigner::new(&args.key)
        .new_key(args.new_key)
        .certificates(args.cert.clone())
        .limits(context.local_client()?.limits().clone())
        .plan(&args.folders)?;
    if !context.global.json {
        let print = |text: &str| context.printer.write_stderr(text);
        problems::render(plan.problems(), ProblemFormat::Text, context, print);
    }
    let report = Report::new(json!({
        "changes": changes_json(&plan),
        "signing_key": plan.signing_key(),
        "diagnostics": plan.problems(),
    }));
    let errors = problems::tally(plan.problems(), Severity::Error);
    if errors > 0 {
        let message = format!("nothing was signed: {}", count(errors, "error"));
        return Ok(report.failed(Error::new(ErrorKind::InvalidContent, message)));
    }
    plan.write()?;
    print_changes(&plan, args.new_key.then_some(&args.key), context);
    let signer = plan.signing_key().map(|key| key.to_string()).unwrap_or_default();
    match plan.changes().len() {
        0 => context.printer.status("Up to date:", format!("signed with {signer}")),
        skills => {
            context.printer.status("Signed", format!("{} with {signer}", count(skills, "skill")));
        }
    }
    Ok(report)
}
