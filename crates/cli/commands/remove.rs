//! `skillfetch remove`.

use skillfetch_lib::{Error, ErrorKind, Options, Planner, Result, SkillName};

use super::apply::{Apply, Wording};
use crate::args::RemoveArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: RemoveArgs, context: &Context) -> Result<Report> {
    let client = context.local_client()?;
    let (scope, targets) = client.destination(
        &Options::default().scope(args.scope.kind()).agents(args.agent).folder(args.dir),
    )?;
    let mut names = args.names;
    if let Some(origin) = args.from.clone().filter(|_| names.is_empty()) {
        names = client
            .with_state(scope.kind(), move |state| {
                let of_origin = state.records().filter(|(_, record)| record.origin() == origin);
                Some(of_origin.map(|(name, _)| name.clone()).collect::<Vec<_>>())
                    .filter(|names| !names.is_empty())
                    .ok_or_else(|| {
                        Error::new(
                            ErrorKind::UnknownSkill,
                            format!("no skill here is from {origin}"),
                        )
                        .with_hint("`skillfetch list` shows each skill's origin")
                    })
            })
            .await?;
    }
    let remove = move |planner: &mut Planner, name: &SkillName| {
        let origin = planner.state().record(name)?.origin();
        match &args.from {
            Some(wanted) if *wanted != origin => Err(Error::new(
                ErrorKind::UnknownSkill,
                format!("it is from {origin}, not from {wanted}"),
            )),
            _ => planner.remove(name, &targets),
        }
    };
    let proposal = client.plan_each(scope.kind(), names, remove).await?;
    let wording = Wording { verb: "Remove", done: "Removed", unchanged: "not installed there" };
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}
