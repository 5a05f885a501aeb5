//! An audit as GitHub's annotations.

use std::path::Path;

use skillfetch_lib::{Audit, Severity, SkipReason, visible};

use super::alert::{Alert, alerts, shown};
use super::policy;
use crate::render::Annotation;

/// GitHub shows only the first few annotations, so those that fail the audit lead.
pub(super) fn annotations(audit: &Audit) -> String {
    let mut alerts = alerts(audit);
    alerts.sort_by_key(|alert| std::cmp::Reverse(alert.severity()));
    let annotate = |alert: &Alert<'_>| {
        let (file, title) = (&shown(audit, &alert.path), alert.rule.id());
        let (severity, line, parts) = (alert.severity(), alert.line, alert.paragraphs(audit));
        Annotation { severity, file, line, column: None, title, parts }.to_string()
    };
    let notice = |path: &Path, title: &str, text: &str| {
        let (file, parts) = (&shown(audit, path), vec![visible(text).into_owned()]);
        Annotation { severity: Severity::Note, file, line: None, column: None, title, parts }
            .to_string()
    };
    // Nearly every repository has a tool's folder, and a notice on each run would be noise.
    let skipped =
        (audit.skipped.iter().filter(|it| it.reason != SkipReason::ToolFolder)).map(|it| {
            notice(&it.path, "not-audited", &format!("not audited: it {}", it.reason.summary()))
        });
    let unused = audit.unused_acceptances.iter().map(|it| {
        let text = policy::unused(it, |path| shown(audit, path), str::to_owned);
        notice(&it.file, "unused-acceptance", &text)
    });
    alerts.iter().map(annotate).chain(skipped).chain(unused).collect()
}
