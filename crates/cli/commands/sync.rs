//! `skillfetch sync`.

use skillfetch_lib::{Installed, Options, Result, SkillState};

use super::apply::{Apply, Wording, lacks_consent, needs_yes};
use crate::args::SyncArgs;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: &SyncArgs, context: &Context) -> Result<Report> {
    let scope = args.scope.kind();
    let mut client = context.client(&args.network, None)?;
    let skills: Vec<Installed> = super::inspect(&client, scope, Vec::new()).await?;
    super::require_lock(&client, scope)?;
    // A lock is no consent: without a person or --yes, none of its URLs is requested.
    if lacks_consent(args.confirm, context) {
        let out_of_step: Vec<&Installed> = skills
            .iter()
            .filter(|skill| match skill.state() {
                SkillState::Intact => false,
                // `enable` needs its files on this machine.
                SkillState::Disabled => skill.version_number().is_none(),
                _ => true,
            })
            .collect();
        if !out_of_step.is_empty() {
            let describe = |skill: &Installed| {
                format!("{} from {} is {}", skill.name(), skill.record().origin(), skill.state())
            };
            return Err(out_of_step
                .into_iter()
                .fold(needs_yes(), |error, skill| error.with_detail(describe(skill))));
        }
        client = context.local_client()?;
    }
    if skills.is_empty() {
        context.printer.status("Unchanged:", "the lock lists no skills");
    }
    let options = args
        .accept
        .apply(Options::default())
        .scope(scope)
        .overwrite(args.force.overwrite())
        .require(args.require);
    let proposal =
        client.plan_sync(&options, &mut context.prompter.unless(args.confirm.yes)).await?;
    let wording = Wording { verb: "Sync", done: "Synced", unchanged: "as the lock says" };
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}
