//! `skillfetch update`.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording};
use crate::args::UpdateArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: UpdateArgs, context: &Context) -> Result<Report> {
    let client = context.client(&args.network, None)?;
    let options = args
        .proof
        .apply(Options::default())
        .scope(args.skills.scope.kind())
        .overwrite(args.force.overwrite());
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
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}
