//! `skillfetch remove`.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording};
use crate::args::RemoveArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) const WORDING: Wording =
    Wording { verb: "Remove", done: "Removed", unchanged: "not installed there" };

pub(super) async fn run(args: RemoveArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let options = Options::default().scope(args.scope.kind()).agents(args.agent).folder(args.dir);
    let from = match &args.from {
        Some(text) => {
            Some(client.resolve_publisher(text, client.destination(&options)?.0.kind()).await?)
        }
        None => None,
    };
    let proposal = client.plan_remove(args.names, from, &options).await?;
    Ok(Apply { context, client: &client, wording: WORDING, confirm: Some(args.confirm) }
        .run(proposal)
        .await)
}
