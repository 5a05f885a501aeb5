//! `skillfetch check`.

use serde_json::json;
use skillfetch_lib::{Error, ErrorKind, Result, Severity};
use skillfetch_publish::{Checker, Target};

use super::problems;
use crate::args::publisher::CheckArgs;
use crate::context::Context;
use crate::line::count;
use crate::report::Report;

pub(super) async fn run(args: &CheckArgs, context: &Context) -> Result<Report> {
    let (target, base) = (Target::parse(&args.target)?, args.site.base()?);
    let mut origin = None;
    if let Target::Site(source) = &target {
        if context.global.offline || base.is_some() {
            let message =
                "a live site is checked as it is now, so --offline and --base do not apply";
            return Err(Error::new(ErrorKind::Usage, message)
                .with_hint("leave them out, or check the site's folder"));
        }
        origin = Some(source.origin());
        context.printer.discovering(source);
    }
    let client = context.client(&args.network, origin.as_ref())?;
    let (fetcher, grants) = client.network();
    let checker = Checker::new(fetcher, grants).profile(args.site.profile).base(base);
    let mut findings = checker.check(&target).await?;
    findings.problems.retain(|problem| !args.allow.contains(&problem.code));

    if !context.global.json {
        let print = |text: &str| context.printer.out_raw(text);
        problems::render(&findings.problems, args.site.format, context, print);
    }
    let tally =
        |severity| findings.problems.iter().filter(|problem| problem.severity == severity).count();
    let (errors, warnings) = (tally(Severity::Error), tally(Severity::Warning));
    let (skills, found) = (
        count(findings.skills, "skill"),
        match (errors, warnings) {
            (0, 0) => "no problems".to_owned(),
            (_, 0) => count(errors, "error"),
            (0, _) => count(warnings, "warning"),
            _ => format!("{} and {}", count(errors, "error"), count(warnings, "warning")),
        },
    );
    // As JSON they take several times their memory, so that is made only to be printed.
    let diagnostics = if context.global.json { &findings.problems[..] } else { &[] };
    let report = Report::new(json!({"checked": findings.skills, "diagnostics": diagnostics}));
    if errors > 0 || warnings > 0 && args.deny.is_some() {
        let denial = if errors == 0 { ", and warnings are denied" } else { "" };
        return Ok(report.failed(Error::new(
            ErrorKind::InvalidContent,
            format!("checked {skills}: {found}{denial}"),
        )));
    }

    context.printer.status("Checked", format!("{skills}: {found}"));
    Ok(report)
}
