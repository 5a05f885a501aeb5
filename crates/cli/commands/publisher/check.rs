//! `skillfetch check`.

use serde_json::json;
use skillfetch_format::Profile;
use skillfetch_lib::{Code, Error, ErrorKind, Result, Severity};
use skillfetch_publish::{Checker, Problem, Target};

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
    let is_unchecked = |problem: &&Problem| {
        (problem.code, problem.severity) == (Code::OtherOrigin, Severity::Warning)
    };
    let unchecked = findings.problems.iter().filter(is_unchecked).count();
    let is_counted = |problem: &Problem| !args.allow.contains(&problem.code);
    findings.problems.retain(is_counted);

    if !context.global.json {
        let print = |text: &str| context.printer.out_raw(text);
        problems::render(&findings.problems, args.site.format, context, print);
    }
    let (skills, mut found) =
        (count(findings.skills, "skill"), problems::summary(&findings.problems));
    if unchecked > 0 {
        found = format!("{found}; {} to another origin went unchecked", count(unchecked, "link"));
    }
    // As JSON they take several times their memory, so that is made only to be printed.
    let diagnostics = if context.global.json { &findings.problems[..] } else { &[] };
    let report = Report::new(
        json!({"checked": findings.skills, "unchecked_links": unchecked, "diagnostics": diagnostics}),
    );
    let failing = if args.deny.is_some() { Severity::Warning } else { Severity::Error };
    let fails = |problem: &Problem| problem.severity >= failing && is_counted(problem);
    if findings.problems.iter().any(fails) {
        let has_errors = problems::tally(&findings.problems, Severity::Error) > 0;
        let denial = if has_errors { "" } else { ", and warnings are denied" };
        let mut error =
            Error::new(ErrorKind::InvalidContent, format!("checked {skills}: {found}{denial}"));
        if args.site.profile != Profile::Lenient && problems::may_pass_leniently(&findings.problems)
        {
            drop(findings);
            let lenient = checker.profile(Profile::Lenient).check(&target).await;
            if lenient.is_ok_and(|findings| !findings.problems.iter().any(fails)) {
                error = error.with_hint(problems::LENIENT_HINT);
            }
        }
        return Ok(report.failed(error));
    }

    context.printer.status("Checked", format!("{skills}: {found}"));
    Ok(report)
}
