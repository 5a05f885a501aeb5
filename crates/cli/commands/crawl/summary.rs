//! The words with which a crawl ends.

use std::time::Duration;

use skillfetch_crawl::{Cause, ChangeKind, Progress, Selection, Status, Summary, grouped};

use crate::line::{CYAN, DIM, GREEN, Line, RED, YELLOW, count};
use crate::printer::{labelled, status};

pub(super) fn results(summary: &Summary, selection: Selection, elapsed: Duration) -> Vec<Line> {
    let Progress { listed, crawled, unchanged, duplicates, bad_lines, .. } = summary.progress;
    let tally = &summary.tally;
    let verb = if summary.complete { "Crawled" } else { "Stopped after" };
    let aside = [
        (listed.saturating_sub(summary.progress.due), "done before"),
        (unchanged, "unchanged"),
        (duplicates, if duplicates == 1 { "duplicate" } else { "duplicates" }),
        (bad_lines, if bad_lines == 1 { "bad line" } else { "bad lines" }),
    ];
    let aside = aside
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("; {} {what}", grouped(number)));
    let of = if crawled == listed { String::new() } else { format!("{} of ", grouped(crawled)) };
    let mut lines = vec![status(
        verb,
        format_args!(
            "{of}{} in {}{}",
            count(listed, "domain"),
            duration(elapsed),
            aside.collect::<Vec<_>>().concat()
        ),
    )];
    let width = grouped(listed).len();
    for (kind, number) in &tally.statuses {
        let remark = match kind {
            Status::Skills => {
                let invalid =
                    (tally.invalid_skills > 0).then_some((tally.invalid_skills, "invalid"));
                let distinct = (tally.distinct_skills < tally.skills)
                    .then_some((tally.distinct_skills, "distinct"));
                let parts = invalid.into_iter().chain(distinct);
                parts.fold(count(tally.skills, "skill"), |text, (number, what)| {
                    format!("{text}, {} {what}", grouped(number))
                })
            }
            Status::Error => {
                let causes = tally
                    .causes
                    .iter()
                    .map(|(cause, number)| format!("{cause} {}", grouped(*number)));
                causes.collect::<Vec<_>>().join(", ")
            }
            _ => String::new(),
        };
        let line = Line::new().plain(format_args!("  {kind:<9}  {:>width$}", grouped(*number)));
        lines.push(if remark.is_empty() {
            line
        } else {
            line.plain("  ").hang().styled(DIM, remark)
        });
    }
    if selection.refresh || !summary.changes.is_empty() {
        lines.extend(changes(summary));
    }
    lines
}

fn changes(summary: &Summary) -> Vec<Line> {
    let number =
        |kind: ChangeKind| summary.changes.iter().filter(|change| change.change == kind).count();
    let [appeared, changed, went] =
        [ChangeKind::Appeared, ChangeKind::Changed, ChangeKind::Went].map(number);
    let mut lines =
        vec![status("Skills", format_args!("{appeared} appeared, {changed} changed, {went} went"))];
    lines.extend(summary.changes.iter().map(|change| {
        let style = match change.change {
            ChangeKind::Appeared => GREEN,
            ChangeKind::Changed => YELLOW,
            ChangeKind::Went => RED,
        };
        Line::of(style, format_args!("  {:<9}", change.change))
            .plain(format_args!("  {}  {}", change.domain, change.name))
    }));
    lines
}

pub(super) fn has_abandoned(summary: &Summary) -> bool {
    summary.tally.causes.contains_key(&Cause::Abandoned)
}

pub(super) fn hints(summary: &Summary, selection: Selection, is_stopped: bool) -> Vec<Line> {
    let (progress, causes) = (&summary.progress, &summary.tally.causes);
    let shortened = format!(
        "the path of {} was left out; to keep one, give the URL of its llms.txt",
        count(progress.shortened, "URL")
    );
    let ambiguous = format!(
        "only the first host was taken from {} with several; to choose, call a column `domain` in a header",
        count(progress.ambiguous_rows, "row")
    );
    [
        (progress.shortened > 0, shortened.as_str()),
        (progress.ambiguous_rows > 0, ambiguous.as_str()),
        (
            causes.contains_key(&Cause::Address) && !selection.retry_private,
            "private addresses were refused; if the list is your own, pass --allow-private to `crawl`, and to any workers",
        ),
        (has_abandoned(summary), "some domains were abandoned; the same command tries them again"),
        (
            causes.contains_key(&Cause::Resolver),
            "the resolver had no answer for some names; the same command tries them again",
        ),
        (is_stopped, "the same command goes on from here"),
        (
            progress.due == 0 && !is_stopped,
            "--refresh visits all of them again, and --retry-errors those that failed",
        ),
    ]
    .into_iter()
    .filter(|(applies, _)| *applies)
    .map(|(_, hint)| labelled(CYAN, "hint", hint))
    .collect()
}

pub(super) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0..10 => format!("{:.1}s", time.as_secs_f32()),
        seconds @ 10..3600 => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
        seconds => humantime::format_duration(Duration::from_mins(seconds / 60)).to_string(),
    }
}

pub(super) fn rate(number: u64, elapsed: Duration) -> String {
    let tenths = u128::from(number) * 10_000 / elapsed.as_millis().max(1);
    match u64::try_from(tenths).unwrap_or(u64::MAX) {
        tenths @ 0..100 => format!("{}.{}/s", tenths / 10, tenths % 10),
        tenths => format!("{}/s", grouped(tenths / 10)),
    }
}
