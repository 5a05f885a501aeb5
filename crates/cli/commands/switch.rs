//! `skillfetch pin`, `unpin`, `enable` and `disable`, which ask nothing.

use skillfetch_lib::{Planner, Result, SkillName};

use super::apply::{Apply, Wording};
use crate::args::{NameArgs, PinArgs};
use crate::context::Context;
use crate::report::Report;

pub(super) async fn pin(args: PinArgs, context: &Context) -> Result<Report> {
    let (number, overwrite) = (args.number, args.force.overwrite());
    let wording = Wording { verb: "Pin", done: "Pinned", unchanged: "already pinned there" };
    switch(args.skill, wording, context, move |planner, name| match number {
        Some(number) => planner.pin_version(name, number, overwrite),
        None => planner.set_pinned(name, true),
    })
    .await
}

pub(super) async fn unpin(args: NameArgs, context: &Context) -> Result<Report> {
    let wording = Wording { verb: "Unpin", done: "Unpinned", unchanged: "not pinned" };
    switch(args, wording, context, |planner, name| planner.set_pinned(name, false)).await
}

pub(super) async fn set_enabled(
    args: NameArgs,
    enabled: bool,
    context: &Context,
) -> Result<Report> {
    let wording = if enabled {
        Wording { verb: "Enable", done: "Enabled", unchanged: "already enabled" }
    } else {
        Wording { verb: "Disable", done: "Disabled", unchanged: "already disabled" }
    };
    switch(args, wording, context, move |planner, name| planner.set_enabled(name, enabled)).await
}

pub(super) async fn switch(
    args: NameArgs,
    wording: Wording,
    context: &Context,
    plan: impl FnMut(&mut Planner, &SkillName) -> Result<()> + Send + 'static,
) -> Result<Report> {
    let client = context.local_client()?;
    let proposal = client.plan_each(args.scope.kind(), vec![args.name], plan).await?;
    Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
}
