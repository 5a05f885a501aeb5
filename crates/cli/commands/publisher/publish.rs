//! `skillfetch publish`.

use std::path::Path;

use serde_json::{Value, json};
use skillfetch_format::Profile;
use skillfetch_lib::{Error, ErrorKind, Result, Severity};
use skillfetch_publish::{Action, Change, Generator, Publication};

use super::{problems, shell_word};
use crate::args::publisher::{ProblemFormat, PublishArgs};
use crate::context::Context;
use crate::line::{CYAN, count};
use crate::printer::{labelled, status};
use crate::report::Report;

pub(super) fn run(args: &PublishArgs, context: &Context) -> Result<Report> {
    let generator = Generator::new(&args.dir)
        .base(args.site.base()?)
        .profile(args.site.profile)
        .signing(args.signing.signing())
        .replace_key(args.signing.replace_key)
        .certificates(args.signing.cert.clone())
        .from(args.from.clone())
        .exclude(args.exclude.clone())
        .keep_versions(args.versions.keep())
        .prune(args.versions.prune)
        .check_only(args.check)
        .limits(context.local_client()?.limits().clone());
    let _lock = generator.lock(|| {
        context.printer.status("Waiting", format!("for another run on {}", args.dir.display()));
    })?;
    let publication = generator.plan()?;
    let mut found = publication.problems().to_vec();
    if args.check {
        found.extend(publication.changes().iter().map(Change::as_problem));
    }
    let report = if context.global.json {
        Report::new(json!({
            "applied": false,
            "skills": publication.skills(),
            "changes": changes_json(&publication),
            "signing_key": publication.signing_key(),
            "diagnostics": found,
        }))
    } else {
        problems::render(&found, args.site.format, context, |text| match args.site.format {
            ProblemFormat::Text => context.printer.write_stderr(text),
            ProblemFormat::Github => context.printer.out_raw(text),
        });
        Report::new(json!({}))
    };
    if problems::tally(&found, Severity::Error) > 0 {
        let verdict = if args.check {
            "the site is not ready to deploy"
        } else {
            "the site has errors, so nothing was written"
        };
        let mut error = Error::new(
            ErrorKind::InvalidContent,
            format!("{verdict}: {}", problems::summary(&found)),
        );
        if args.site.profile != Profile::Lenient
            && problems::may_pass_leniently(publication.problems())
        {
            drop(publication);
            let passes = |lenient: Publication| {
                problems::tally(lenient.problems(), Severity::Error) == 0
                    && (!args.check || lenient.changes().is_empty())
            };
            if generator.profile(Profile::Lenient).plan().is_ok_and(passes) {
                error = error.with_hint(problems::LENIENT_HINT);
            }
        }
        return Ok(report.failed(error));
    }
    if !args.check
        && let Err(error) = publication.write()
    {
        return Ok(report.failed(error));
    }
    summarise(&publication, args, context);
    Ok(report.with_field("applied", (!args.check).into()))
}

pub(super) fn changes_json(publication: &Publication) -> Value {
    let change = |change: &Change| json!({"path": change.path(), "action": change.action()});
    publication.changes().iter().map(change).collect()
}

pub(super) fn print_changes(publication: &Publication, new_key: Option<&Path>, context: &Context) {
    let printer = &context.printer;
    if let Some(path) = new_key {
        printer.out([status(
            "Created",
            format!("the private key {}; keep it secret, and back it up", path.display()),
        )]);
    }
    printer.out(publication.changes().iter().map(|change| {
        let verb = match change.action() {
            Action::Create => "Created",
            Action::Remove => "Removed",
            _ => "Updated",
        };
        status(verb, change.path())
    }));
}

fn summarise(publication: &Publication, args: &PublishArgs, context: &Context) {
    let printer = &context.printer;
    print_changes(
        publication,
        args.signing.key.as_deref().filter(|_| args.signing.new_key),
        context,
    );
    printer.out(publication.withdrawn().iter().map(|name| status("Withdrew", name)));
    let signed =
        publication.signing_key().map(|key| format!(", signed with {key}")).unwrap_or_default();
    let warnings = match problems::tally(publication.problems(), Severity::Warning) {
        0 => String::new(),
        warnings => format!("; {}", count(warnings, "warning")),
    };
    let skills = count(publication.skills().len(), "skill") + &signed + &warnings;
    if publication.changes().is_empty() {
        return printer.status("Up to date:", skills);
    }
    printer.status("Listed", skills);
    let next = format!(
        "deploy {}, hidden .well-known included, then run `skillfetch check URL`",
        shell_word(&args.dir)
    );
    printer.info([labelled(CYAN, "next", next)]);
}
