//! `skillfetch crawl`.

use std::io::IsTerminal as _;
use std::time::{Duration, Instant};

use serde_json::json;
use skillfetch_crawl::{BadLine, Event, List, Progress, QueueOptions, Run, Selection, grouped};
use skillfetch_lib::Result;

use super::{setup, summary};
use crate::args::crawl::{CrawlArgs, VisitArgs};
use crate::context::Context;
use crate::platform;
use crate::printer::Printer;
use crate::report::Report;

/// What a shell reports of a program that Ctrl-C has ended.
const EXIT_STOPPED: u8 = 130;
/// How often a log gets a line in the place of the bar.
const LOG_INTERVAL: Duration = Duration::from_mins(1);
/// The bad lines that the JSON names. All of them are printed.
const MAX_DIAGNOSTICS: usize = 1000;

pub(super) async fn run(args: &CrawlArgs, context: &Context) -> Result<Report> {
    setup::require_network(context)?;
    let (printer, keep_http) = (&context.printer, context.global.allow_http);
    let list = if args.file.as_os_str() == "-" {
        List::read(std::io::stdin(), "standard input".into(), keep_http)?
    } else {
        List::open(&args.file, keep_http)?
    };
    let selection = Selection {
        refresh: context.global.refresh,
        verify: args.verify,
        retry_errors: args.retry_errors,
        retry_private: args.visits.allow_private,
    };
    let mut watcher = Watcher {
        printer,
        start: Instant::now(),
        last_logged: Instant::now(),
        bad_lines: Vec::new(),
    };
    let start = |watcher| Run::new(&args.database.path, selection, watch(watcher));

    let mut summary = if args.server.nats.is_some() {
        if args.visits
            != (VisitArgs { allow_private: args.visits.allow_private, ..VisitArgs::default() })
        {
            let message =
                "with --nats the workers make the requests, and only their own flags say how";
            printer.warning(message);
        }
        let options = QueueOptions {
            batch_size: args.batch_size.into(),
            lease: Duration::from_secs(args.lease.into()),
            max_deliveries: args.max_deliveries,
        };
        let queue = setup::queue(&args.server, context).await?;
        start(&mut watcher)?.on_workers(list, &queue, options, platform::interrupted()).await?
    } else {
        let crawler = setup::crawler(&args.visits, context)?;
        start(&mut watcher)?.on_this_machine(list, &crawler, platform::interrupted()).await?
    };

    let error = summary.error.take();
    let is_stopped = !summary.complete && error.is_none();
    if summary.progress.listed > 0 || is_stopped {
        printer.out(summary::results(&summary, selection, watcher.start.elapsed()));
        printer.info(summary::hints(&summary, selection, is_stopped));
    }
    let diagnostic = |BadLine { file, line, message }: &BadLine| {
        json!({
            "code": "bad-line",
            "severity": "warning",
            "message": message,
            "line": line,
            "file": file,
        })
    };
    let report = Report::new(json!(summary))
        .with_field("diagnostics", watcher.bad_lines.iter().map(diagnostic).collect())
        .exit_at_least(if is_stopped {
            EXIT_STOPPED
        } else {
            summary::has_abandoned(&summary).into()
        });
    Ok(error.into_iter().fold(report, Report::failed))
}

struct Watcher<'a> {
    printer: &'a Printer,
    start: Instant,
    last_logged: Instant,
    bad_lines: Vec<BadLine>,
}

fn watch<'a>(watcher: &'a mut Watcher<'_>) -> impl FnMut(Event<'_>) + 'a {
    |event| match event {
        Event::BadLine(bad) => {
            let BadLine { file, line, message } = bad;
            watcher.printer.warning(format_args!("{file}: line {line}: {message}"));
            if watcher.bad_lines.len() < MAX_DIAGNOSTICS {
                watcher.bad_lines.push(bad.clone());
            }
        }
        Event::Trouble(message) => watcher.printer.warning(message),
        Event::Progress(progress) => watcher.show(progress),
    }
}

impl Watcher<'_> {
    fn show(&mut self, progress: &Progress) {
        let text = progress_text(progress, self.start.elapsed());
        if std::io::stderr().is_terminal() {
            self.printer.bar(progress.crawled, progress.due, &text);
        } else if self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            self.printer.status("Crawling", text);
        }
    }
}

fn progress_text(progress: &Progress, elapsed: Duration) -> String {
    let Progress { crawled, due, finds, is_list_read, .. } = *progress;
    let left = match elapsed.as_secs().saturating_mul(due - crawled).checked_div(crawled) {
        _ if !is_list_read => "reading the list".to_owned(),
        Some(seconds) if elapsed.as_secs() > 0 => {
            format!("{} left", summary::duration(Duration::from_secs(seconds)))
        }
        _ => "starting".to_owned(),
    };
    let (crawled, due, finds, rate) =
        (grouped(crawled), grouped(due), grouped(finds), summary::rate(crawled, elapsed));
    format!("{crawled}/{due}, {rate}, {left}, {finds} with skills")
}
