//! `skillfetch sync`.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording, confirmation};
use crate::args::SyncArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: &SyncArgs, context: &Context) -> Result<Report> {
    let client = context.client(&args.network, None)?;
    let options = (args.accept.apply(Options::default()).scope(args.scope.kind()))
        .overwrite(args.merge.overwrite(args.force))
        .require(args.require);
    let mut consent = context.prompter.unless(args.confirm.is_answered());
    let proposal = client
        .plan_checked_sync(&options, confirmation(args.confirm, context), &mut consent)
        .await?;
    let plan = proposal.plan();
    if plan.is_empty() && plan.unchanged().is_empty() && proposal.failures().is_empty() {
        context.printer.status("Unchanged:", "the lock lists no skills");
    }
    let wording = Wording { verb: "Sync", done: "Synced", unchanged: "as the lock says" };
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}
