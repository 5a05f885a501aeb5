//! `skillfetch import`.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording, confirmation};
use crate::args::ImportArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: ImportArgs, context: &Context) -> Result<Report> {
    let client = context.client(&args.network, None)?;
    let options = args.accept.apply(Options::default()).scope(args.scope.kind());
    let mut consent = context.prompter.unless(args.confirm.is_answered());
    let confirmation = confirmation(args.confirm, context);
    let proposal = client.plan_import(args.names, &options, confirmation, &mut consent).await?;
    if proposal.plan().is_empty() && proposal.failures().is_empty() {
        context.printer.status("Unchanged:", "there is no skill to import");
    }
    let wording = Wording { verb: "Import", done: "Imported", unchanged: "locked already" };
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}
