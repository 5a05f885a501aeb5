//! What a plan that was carried out has done.

use skillfetch_lib::{Action, Effect, Review};

use super::review::{folder_name, heading};
use crate::line::{DIM, GREEN, Line, RED, YELLOW, count};

/// One line for each skill, and one for each state that was saved.
pub(crate) fn summary(review: &Review) -> Vec<Line> {
    let mut lines = Vec::new();
    let flag = review.scope.flag();
    for skill in &review.skills {
        let changed = skill.destinations.iter().filter(|folder| folder.effect != Effect::Keep);
        let mut details: Vec<String> = changed.map(|folder| folder_name(skill, folder)).collect();
        let (style, sign) = match skill.action {
            Action::Install | Action::Import | Action::Sync | Action::Enable => (GREEN, " + "),
            Action::Remove | Action::Disable | Action::Clean => (RED, " - "),
            _ => (YELLOW, " ~ "),
        };
        match skill.action {
            Action::Pin | Action::Edit => {
                details = skill
                    .history_version
                    .iter()
                    .map(|number| format!("version {number}"))
                    .collect();
            }
            Action::Clean => details.push(count(skill.forgotten_versions.len(), "version")),
            _ => {}
        }
        let line = Line::of(style, sign).append(&heading(skill));
        lines.push(if details.is_empty() {
            line
        } else {
            line.plain("  ").hang().styled(DIM, details.join(", "))
        });

        let mut saved: Vec<u32> =
            skill.destinations.iter().filter_map(|folder| folder.saved_as).collect();
        saved.dedup();
        // A merged folder is an edited one.
        let (merged, force) =
            if skill.merged.is_empty() { ("", "") } else { ("merged; ", " --force") };
        for number in saved.into_iter().filter(|_| skill.action != Action::Disable) {
            let text = format!(
                "{merged}your files are saved as version {number}; `skillfetch pin{flag} {} {number}{force}` brings them back",
                skill.name
            );
            lines.push(Line::new().pad_to(3).hang().plain(text));
        }
    }
    lines
}
