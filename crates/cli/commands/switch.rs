//! `skillfetch pin`, `unpin`, `enable` and `disable`, which ask nothing.

use skillfetch_lib::{Options, Result};

use super::apply::{Apply, Wording};
use crate::args::{EnableArgs, NameArgs, PinArgs};
use crate::context::Context;
use crate::report::Report;

pub(super) async fn pin(args: PinArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let options = args.accept.apply(options(&args.skill)).overwrite(args.force.overwrite());
    let proposal = client.plan_pin(args.skill.name, args.number, &options).await?;
    let wording = Wording { verb: "Pin", done: "Pinned", unchanged: "already pinned there" };
    Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
}

pub(super) async fn unpin(args: NameArgs, context: &Context) -> Result<Report> {
    let (client, options) = (context.local_client()?, options(&args));
    let proposal = client.plan_unpin(args.name, &options).await?;
    let wording = Wording { verb: "Unpin", done: "Unpinned", unchanged: "not pinned" };
    Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
}

pub(super) async fn enable(args: EnableArgs, context: &Context) -> Result<Report> {
    let (client, options) = (context.local_client()?, args.accept.apply(options(&args.skill)));
    let proposal = client.plan_enable(args.skill.name, &options).await?;
    let wording = Wording { verb: "Enable", done: "Enabled", unchanged: "already enabled" };
    Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
}

pub(super) async fn disable(args: NameArgs, context: &Context) -> Result<Report> {
    let (client, options) = (context.local_client()?, options(&args));
    let proposal = client.plan_disable(args.name, &options).await?;
    let wording = Wording { verb: "Disable", done: "Disabled", unchanged: "already disabled" };
    Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
}

fn options(skill: &NameArgs) -> Options {
    Options::default().scope(skill.scope.kind())
}
