//! The findings that frontmatter gives.

use super::collector::Collector;
use super::json::strings;
use super::servers;
use super::{FindingKind, hooks, lines};
use crate::{Entry, Place, SkillMd, decode_text};

/// An agent may load what we would reject, so no rule for a valid skill applies here.
pub(super) fn scan_file(bytes: &[u8], listed: Option<&Entry>, collector: &mut Collector<'_>) {
    match SkillMd::parse_unjudged(bytes) {
        Ok(skill) => scan(&skill, bytes, listed, collector),
        Err(error) if decode_text(bytes).trim_start().starts_with("---") => {
            let kind = FindingKind::UnreadableFrontmatter;
            collector.add_identified(kind, None, &error.to_string(), bytes);
        }
        Err(_) => {}
    }
}

/// `bytes` are the file that `skill` was read from.
pub(super) fn scan(
    skill: &SkillMd,
    bytes: &[u8],
    listed: Option<&Entry>,
    collector: &mut Collector<'_>,
) {
    let line = |key: &str| skill.field(key).or(skill.field("metadata")).map(|(_, line)| line);
    // YAML's escapes can spell out what the file itself does not hold.
    let text = decode_text(bytes);
    let has_escapes =
        text.bytes().take(text.len().saturating_sub(skill.body().len())).any(|byte| byte == b'\\');
    for (key, value) in skill.frontmatter().iter().filter(|_| has_escapes) {
        let decoded = strings(value).into_iter().flat_map(|(_, text)| text.lines());
        for (kind, evidence) in decoded.flat_map(lines::hidden_in) {
            collector.add(kind, Some(line(key).unwrap_or(1)), &evidence);
        }
    }
    if let Some((hooks, line)) = skill.field("hooks").filter(|(hooks, _)| !hooks.is_null()) {
        let actions = hooks::hook_actions(hooks);
        for (key, text) in &actions {
            hooks::reach_of_hook(key, text, line, collector);
        }
        let actions: Vec<String> = actions.into_iter().map(|(_, text)| text).collect();
        let evidence = if actions.is_empty() { hooks.to_string() } else { actions.join(" ; ") };
        collector.add_identified(
            FindingKind::Hooks,
            Some(line),
            &evidence,
            hooks.to_string().as_bytes(),
        );
    }
    for (kind, key) in [
        (FindingKind::McpServer, "mcpServers"),
        (FindingKind::McpServer, "mcp-servers"),
        (FindingKind::McpServer, "mcp_servers"),
        (FindingKind::LspServer, "lspServers"),
    ] {
        if let Some((servers, line)) = skill.field(key) {
            servers::servers(kind, servers, &mut |_| line, collector);
        }
    }
    for (kind, key, values) in [
        (FindingKind::AllowedTools, "allowed-tools", skill.allowed_tools()),
        (FindingKind::SideEffects, "side_effects", skill.side_effects()),
    ] {
        if !values.is_empty() {
            collector.add(kind, line(key), &values.join(", "));
        }
    }
    // Only a listing that gives a name has promised one.
    if let Some((name, entry)) = skill
        .name()
        .zip(listed.filter(|entry| entry.place != Place::Direct && !entry.is_named_after_url))
        && !entry.answers_to(name)
    {
        collector.add(
            FindingKind::NameMismatch,
            line("name"),
            &format!("`{name}`, listed as `{}`", entry.name),
        );
    }
}
