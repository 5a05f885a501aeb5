//! The sentences on the policy that all formats share. Outside text goes through a `quote` of the
//! format's own, and paths through its `file`.

use std::path::Path;

use skillfetch_lib::{Audit, Denial, Lapse, UnusedAcceptance};

const FLAG: &str = "--deny";
const MAX_CACHES: usize = 5;

/// Which rule denies, what became of earlier acceptances, and where the next belongs.
pub(super) fn explain(
    denial: &Denial,
    file: impl Fn(&Path) -> String,
    quote: impl Fn(&str) -> String,
) -> Vec<String> {
    let denied_by = denial.denied_by.as_deref().map_or_else(|| quote(FLAG), &file);
    let outranked = denial.outranked.as_deref().map(&file);
    let mut lines = vec![format!("denied by {denied_by}")];
    lines.extend(outranked.map(|file| format!("the acceptance in {file} cannot lift that")));

    let mut caches: Vec<_> = denial.caches.iter().take(MAX_CACHES).map(|it| quote(it)).collect();
    caches.extend((denial.caches.len() > MAX_CACHES).then(|| "and more".to_owned()));
    let caches = caches.join(", ");
    lines.extend(denial.lapsed.map(|lapse| match lapse {
        Lapse::ToolCaches => {
            format!("it was accepted without these tool caches; delete them: {caches}")
        }
        Lapse::LineEndings => "it was accepted with other line endings".to_owned(),
        _ => "a skill of this name was accepted for other content".to_owned(),
    }));
    if denial.acceptance.is_empty() {
        return lines;
    }
    lines.extend((!caches.is_empty()).then(|| {
        format!(
            "the hash below covers tool caches, so a checkout without them has another: {caches}"
        )
    }));
    let accept_in = denial.accept_in.as_deref().map(file);
    lines.extend(accept_in.map(|file| format!("to accept it, add this to {file} with a reason:")));
    lines
}

/// One line for each configuration that denies anything, or one that says that none does.
pub(super) fn in_force(
    audit: &Audit,
    file: impl Fn(&Path) -> String,
    quote: impl Fn(&str) -> String,
) -> Vec<String> {
    if audit.policy.is_empty() {
        return vec!["nothing is denied, so no finding can fail this audit".to_owned()];
    }
    let lines = audit.policy.iter().map(|list| {
        let kinds: Vec<_> = list.deny.iter().map(ToString::to_string).collect();
        let by = list.file.as_deref().map_or_else(|| quote(FLAG), &file);
        format!("{by} denies {}", kinds.join(", "))
    });
    lines.collect()
}

pub(super) fn unused(
    acceptance: &UnusedAcceptance,
    file: impl Fn(&Path) -> String,
    quote: impl Fn(&str) -> String,
) -> String {
    let (file, skill) = (file(&acceptance.file), quote(&acceptance.skill));
    let content = acceptance.content.short();
    format!("in {file}, the acceptance of {skill} with content {content} fits no skill; remove it")
}
