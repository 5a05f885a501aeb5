//! `skillfetch update`.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording};
use crate::args::{UpdateArgs, UpdateFormat};
use crate::context::Context;
use crate::render;
use crate::report::Report;

pub(super) async fn run(args: UpdateArgs, context: &Context) -> Result<Report> {
    let client = context.client(&args.network, None)?;
    let options = args
        .proof
        .apply(Options::default())
        .scope(args.skills.scope.kind())
        .attended(args.confirm.is_attended())
        .overwrite(args.merge.overwrite(args.force));
    let proposal = client
        .plan_update(
            args.skills.names,
            &options,
            &mut context.prompter.unless(args.confirm.is_answered()),
        )
        .await?;
    let plan = proposal.plan();
    if plan.is_empty() && plan.unchanged().is_empty() && proposal.failures().is_empty() {
        context.printer.status("Unchanged:", "there is no skill to update");
    }
    let wording = Wording { verb: "Update", done: "Updated", unchanged: "up to date" };
    if args.format == UpdateFormat::Text {
        let apply = Apply { context, client: &client, wording, confirm: Some(args.confirm) };
        return Ok(apply.run(proposal).await);
    }
    let body = render::pull_request(&proposal.review());
    let aside = Context { printer: context.printer.with_results_on_stderr(), ..context.clone() };
    let apply = Apply { context: &aside, client: &client, wording, confirm: Some(args.confirm) };
    let report = apply.run(proposal).await;
    if !report.has_failed() {
        context.printer.out_raw(&body);
    }
    Ok(report)
}
