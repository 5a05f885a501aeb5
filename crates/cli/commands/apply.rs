//! The end that all changing commands share: review, confirm, commit, report.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillfetch_format::{ByteSize, name_some};
use skillfetch_lib::{
    Answer, Approver, Client, Confirmation, Decision, Diagnostic, ErrorKind, Failure, Outcome,
    Plan, Proposal, Review, ScopeKind,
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
        self.run_after(proposal, Vec::new()).await
    }

    /// `failures` arose before the plan.
    pub(super) async fn run_after(self, proposal: Proposal, mut failures: Vec<Failure>) -> Report {
        let (printer, review) = (&self.context.printer, proposal.review());
        let elsewhere = self.project_elsewhere(proposal.plan());
        if let Some(root) = elsewhere.as_ref().filter(|_| self.confirm.is_some()) {
            printer.status("Project:", root.display());
        }
        failures.extend_from_slice(&review.failures);
        printer.diagnostics(&review.diagnostics);
        for failure in &failures {
            printer.error(&render::skipped(failure));
        }
        let unchanged = match &review.unchanged[..] {
            [] => None,
            [name] => Some(format!("{name} is {}", self.wording.unchanged)),
            names => Some(format!("{} skills are {}", names.len(), self.wording.unchanged)),
        };
        printer.out(unchanged.map(|text| status("Unchanged:", text)));

        let report_of = |review: &Review, is_applied: bool, remarks: &[Diagnostic]| {
            // The JSON holds diffs, which take time to make.
            let json = printer.is_json().then(|| render::json::review(review, is_applied, remarks));
            Report::new(json.unwrap_or_default()).with_failures(failures.clone())
        };
        let unapplied = || report_of(&review, false, &[]);
        let ConfirmArgs { dry_run, expect, .. } = self.confirm.unwrap_or_default();
        if let Some(Err(error)) = expect.map(|digest| review.check_digest(digest)) {
            return unapplied().failed(error);
        }
        if dry_run {
            self.show_dry_run(&review);
            return unapplied();
        }
        match self.client.install(proposal, &mut Reviewer { apply: &self, review: &review }).await {
            Ok(outcome) => {
                let mut done = review.clone();
                done.skills.retain(|skill| !outcome.declined().contains(&skill.name));
                self.show_outcome(&done, &outcome, &failures, elsewhere.as_deref());
                report_of(&done, !done.is_empty(), outcome.remarks())
                    .with_field("declined", json!(outcome.declined()))
            }
            Err(error)
                if error.kind() == ErrorKind::Declined && !self.context.prompter.has_terminal() =>
            {
                unapplied().failed(Confirmation::missing())
            }
            Err(error) => unapplied().failed(error),
        }
    }

    /// The project that `plan` changes, if that is not the current folder. Its folders are shown from there.
    fn project_elsewhere(&self, plan: &Plan) -> Option<PathBuf> {
        let (scope, here) = (plan.scope(), &self.context.environment);
        let is_elsewhere =
            scope.kind() == ScopeKind::Project && here.project_root() != here.current_dir();
        (is_elsewhere && !plan.is_empty()).then(|| scope.root().to_owned())
    }

    fn show_dry_run(&self, review: &Review) {
        let printer = &self.context.printer;
        if !review.is_empty() && !printer.is_json() {
            printer.out(render::review(review, printer.is_verbose()));
        }
        printer.status("Dry run:", "nothing was written");
        if !review.is_empty() {
            printer.hint(format_args!("to do exactly this, pass --expect {}", review.digest));
        }
    }

    fn show_outcome(
        &self,
        review: &Review,
        outcome: &Outcome,
        failures: &[Failure],
        project: Option<&Path>,
    ) {
        let printer = &self.context.printer;
        // A command that asks nothing has shown no review.
        for skill in review.skills.iter().filter(|_| self.confirm.is_none()) {
            for weakening in &skill.weakenings {
                printer.warning(weakening);
            }
            printer.diagnostics(&skill.diagnostics);
        }
        printer.diagnostics(outcome.remarks());
        if review.is_empty() {
            return;
        }
        let mut what = extent(review);
        if let Some(project) = project {
            what = format!("{what} in {}", project.display());
        }
        if outcome.freed_bytes() > 0 {
            what = format!("{what}, freeing {}", ByteSize(outcome.freed_bytes()));
        }
        if let declined @ [_, ..] = outcome.declined() {
            // A long list would push the result off the screen.
            let which = if declined.len() > 10 {
                count(declined.len(), "skill")
            } else {
                name_some(declined)
            };
            what = format!("{what}; you declined {which}");
        }
        if !failures.is_empty() {
            let names: Vec<&str> = failures.iter().map(Failure::name).collect();
            what = format!("{what}; skipped {}", names.join(", "));
        }
        printer.out([status(self.wording.done, what)].into_iter().chain(render::summary(review)));
    }
}

/// The user, at the terminal or through the flags.
struct Reviewer<'a> {
    apply: &'a Apply<'a>,
    review: &'a Review,
}

impl Approver for Reviewer<'_> {
    async fn review(&mut self, plan: &Plan) -> Decision {
        of_all(&self.review_each(plan).await)
    }

    async fn review_each(&mut self, plan: &Plan) -> Answer {
        let Self { apply, review } = *self;
        let Some(confirm) = apply.confirm else { return Answer::All };
        apply.context.prompter.wait_for_turn().await;
        apply.context.decide(apply.wording.verb, review, plan, confirm.is_answered())
    }
}

impl Context {
    /// Shows `review`, and asks whether to `verb` its skills, unless that `is_answered` with yes.
    pub(super) fn decide(
        &self,
        verb: &str,
        review: &Review,
        plan: &Plan,
        is_answered: bool,
    ) -> Answer {
        if is_answered {
            self.printer.info(render::review(review, self.printer.is_verbose()));
            return Answer::All;
        }
        let what = match (&review.skills[..], &review.abandoned_projects[..]) {
            ([skill], []) => skill.name.to_string(),
            _ => extent(review),
        };
        self.prompter.review(verb, &what, review, plan)
    }
}

/// For a caller that cannot take a part.
pub(super) fn of_all(answer: &Answer) -> Decision {
    if *answer == Answer::All { Decision::Approve } else { Decision::Decline }
}

/// How much `review` concerns, as in "2 skills".
fn extent(review: &Review) -> String {
    let counts =
        [(review.skills.len(), "skill"), (review.abandoned_projects.len(), "deleted project")];
    let named = counts.into_iter().filter(|(number, _)| *number > 0);
    named.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ")
}

/// Whether the command can be confirmed at all. If not, it should request no skill.
pub(super) fn confirmation(confirm: ConfirmArgs, context: &Context) -> Confirmation {
    if confirm.is_answered() || confirm.dry_run || context.prompter.has_terminal() {
        Confirmation::Possible
    } else {
        Confirmation::Impossible
    }
}
