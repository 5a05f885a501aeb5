//! The MCP servers, language servers and monitors that a configuration starts.

use serde_json::Value;

use super::collector::Collector;
use super::json::{LineOf, strings};
use super::{FindingKind, reach};

/// Each part of a plugin, with its key in the manifest and the files that are read unasked.
pub(super) const PARTS: [(FindingKind, &str, &[&str]); 4] = [
    (FindingKind::Hooks, "hooks", &["hooks/hooks.json", "hooks.json"]),
    (FindingKind::McpServer, "mcpServers", &[".mcp.json", "mcp.json"]),
    (FindingKind::LspServer, "lspServers", &[".lsp.json"]),
    (FindingKind::Monitor, "monitors", &["monitors/monitors.json", "monitors.json"]),
];

pub(super) fn is_server(value: &Value) -> bool {
    ["command", "url"].iter().any(|key| value.get(key).is_some_and(|it| !it.is_object()))
}

/// Reports the servers or monitors in a map by name or in a list. One that is only named starts nothing.
pub(super) fn servers(
    kind: FindingKind,
    all: &Value,
    line_of: LineOf<'_>,
    collector: &mut Collector<'_>,
) {
    match all {
        _ if is_server(all) => {
            let name = all.get("name").and_then(Value::as_str).unwrap_or(kind.as_str());
            server(kind, name, all, line_of(name), collector);
        }
        Value::Array(items) => {
            for item in items {
                servers(kind, item, line_of, collector);
            }
        }
        _ => {}
    }
    for (name, one) in all.as_object().into_iter().flatten() {
        // A file may repeat the manifest's key, and an agent may read what stands beside that too.
        if name == "servers" || PARTS.iter().any(|(_, key, _)| key == name) {
            servers(kind, one, line_of, collector);
        } else if is_server(one)
            || !is_server(all) && one.as_object().is_some_and(|fields| !fields.is_empty())
        {
            server(kind, name, one, line_of(name), collector);
        }
    }
}

fn server(
    kind: FindingKind,
    name: &str,
    server: &Value,
    line: usize,
    collector: &mut Collector<'_>,
) {
    let text = |key: &str| server.get(key).and_then(Value::as_str);
    // The environment decides what a program loads, so it is part of the command.
    let environment = server.get("env").map(strings).unwrap_or_default();
    let mut words: Vec<String> =
        environment.iter().map(|(name, value)| format!("{name}={}", quoted(value))).collect();
    let command = server.get("command").map(strings).unwrap_or_default();
    if let Some(((_, program), rest)) = command.split_first() {
        let rest = rest.iter().map(|(_, word)| format!(" {}", quoted(word)));
        words.push(with_arguments(
            &rest.fold((*program).to_owned(), |all, word| all + &word),
            server,
        ));
    }
    words.extend(text("headersHelper").map(|helper| format!("; {helper}")));
    let command = words.join(" ");
    reach::scan_command(&command, line, collector);
    let headers = server.get("headers").map(strings).unwrap_or_default();
    for address in text("url").into_iter().chain(headers.into_iter().map(|(_, value)| value)) {
        reach::scan_address(address, line, collector);
    }
    let whole = server.to_string();
    let action = if is_server(server) {
        &format!("{} {command}", text("url").unwrap_or_default())
    } else {
        &whole
    };
    collector.add_identified(kind, Some(line), &format!("{name}: {action}"), whole.as_bytes());
}

/// `command`, followed by the `args` of `holder`.
pub(super) fn with_arguments(command: &str, holder: &Value) -> String {
    let arguments = holder.get("args").and_then(Value::as_array).into_iter().flatten();
    arguments.fold(command.to_owned(), |all, argument| {
        all + " " + &argument.as_str().map_or_else(|| argument.to_string(), quoted)
    })
}

/// `word` as a shell would need it.
fn quoted(word: &str) -> String {
    if word.contains(|c: char| c.is_whitespace() || "\"'`|&;<>()#".contains(c)) {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\""))
    } else {
        word.to_owned()
    }
}
