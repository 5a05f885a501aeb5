//! The end that all changing commands share: review, confirm, commit, report.

use skillfetch_lib::{
    Approver, Client, Decision, Diagnostic, Error, ErrorKind, Failure, Plan, Proposal,
};

use crate::args::ConfirmArgs;
use crate::context::Context;
use crate::line::count;
use crate::printer::status;
use crate::render;
use crate::report::Report;

/// How a command speaks of what it does.
pub(super) struct Wording {
    /// As in "Install 2 skills?".
    pub(super) verb: &'static str,
    /// As in "Installed 2 skills".
    pub(super) done: &'static str,
    /// As in "orders is already installed".
    pub(super) unchanged: &'static str,
}

pub(super) struct Apply<'a> {
    pub(super) context: &'a Context,
    pub(super) client: &'a Client,
    pub(super) wording: Wording,
    /// `None` for a command that asks nothing, because it moves only approved bytes.
    pub(super) confirm: Option<ConfirmArgs>,
}

impl Apply<'_> {
    pub(super) async fn run(self, proposal: Proposal) -> Report {
        self.run_after(proposal, Vec::new(), &[]).await
    }

    /// `failures` and `remarks` arose before the plan; the remarks have been printed.
    pub(super) async fn run_after(
        mut self,
        proposal: Proposal,
        mut failures: Vec<Failure>,
        remarks: &[Diagnostic],
    ) -> Report {
        let (printer, plan) = (&self.context.printer, proposal.plan());
        failures.extend_from_slice(proposal.failures());
        printer.diagnostics(plan.remarks());
        for failure in &failures {
            printer.error(
                &failure.error().clone().context(format_args!("skipped `{}`", failure.name())),
            );
        }
        let unchanged = match plan.unchanged() {
            [] => None,
            [name] => Some(format!("{name} is {}", self.wording.unchanged)),
            names => Some(format!("{} skills are {}", names.len(), self.wording.unchanged)),
        };
        printer.out(unchanged.map(|text| status("Unchanged:", text)));

        let not_applied = Report::new(render::json::plan(plan, false, remarks.iter()))
            .with_failures(failures.clone());
        if self.confirm.is_some_and(|confirm| confirm.dry_run) {
            if !plan.is_empty() {
                printer.out(render::review(plan, printer.is_verbose()));
            }
            printer.status("Dry run:", "nothing was written");
            return not_applied;
        }
        let client = self.client;
        let outcome = match client.install(proposal, &mut self).await {
            Ok(outcome) => outcome,
            Err(error)
                if error.kind() == ErrorKind::Declined && !self.context.prompter.has_terminal() =>
            {
                return not_applied.failed(needs_yes());
            }
            Err(error) => return not_applied.failed(error),
        };
        let plan = outcome.plan();
        if self.confirm.is_none() {
            printer.diagnostics(plan.changes().iter().flat_map(skillfetch_lib::Change::remarks));
        }
        printer.diagnostics(outcome.remarks());
        if !plan.is_empty() {
            let mut what = extent(plan);
            if outcome.freed_bytes() > 0 {
                what = format!(
                    "{what}, freeing {}",
                    skillfetch_format::ByteSize(outcome.freed_bytes())
                );
            }
            if !failures.is_empty() {
                what = format!(
                    "{what}; skipped {}",
                    failures.iter().map(Failure::name).collect::<Vec<_>>().join(", ")
                );
            }
            printer.out([status(self.wording.done, what)].into_iter().chain(render::summary(plan)));
        }
        Report::new(render::json::plan(
            plan,
            !plan.is_empty(),
            remarks.iter().chain(outcome.remarks()),
        ))
        .with_failures(failures)
    }
}

impl Approver for Apply<'_> {
    async fn review(&mut self, plan: &Plan) -> Decision {
        let Some(confirm) = self.confirm else { return Decision::Approve };
        let Context { printer, prompter, .. } = self.context;
        let review = render::review(plan, printer.is_verbose());
        if confirm.yes {
            printer.info(review);
            return Decision::Approve;
        }
        printer.tell(review);
        let what = match (plan.changes(), plan.abandoned_projects().next()) {
            ([change], None) => change.name().to_string(),
            _ => extent(plan),
        };
        prompter.confirm(&format!("{} {what}?", self.wording.verb), Some(plan))
    }
}

/// How much `plan` concerns, as in "2 skills".
fn extent(plan: &Plan) -> String {
    let counts =
        [(plan.changes().len(), "skill"), (plan.abandoned_projects().count(), "deleted project")];
    let named = counts.into_iter().filter(|(number, _)| *number > 0);
    named.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ")
}

pub(super) fn needs_yes() -> Error {
    Error::new(ErrorKind::Declined, "there is no terminal to confirm in; nothing was changed")
        .with_hint("pass --yes to confirm, or --dry-run to see the plan")
}

/// Whether the command could end only in [`needs_yes`], so that it should request no skill.
pub(super) fn lacks_consent(confirm: ConfirmArgs, context: &Context) -> bool {
    !confirm.yes && !confirm.dry_run && !context.prompter.has_terminal()
}
