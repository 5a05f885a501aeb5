//! What an agent starts by itself: a plugin's hooks, servers and monitors, and a skill's `mcp.json`.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::collector::Collector;
use super::inspection::Read;
use super::{FindingKind, hooks, reach};
use crate::text::json_fault;
use crate::{FilePath, decode_text};

/// Parsed JSON takes many times its size. A longer file is reported unread.
const MAX_JSON_BYTES: usize = 1 << 20;
/// A value is read again for each hook or server that holds it. Real files have about six levels.
const MAX_JSON_DEPTH: usize = 16;

/// Each part of a plugin, with its key in the manifest and the files that are read unasked.
const PARTS: [(FindingKind, &str, &[&str]); 4] = [
    (FindingKind::Hooks, "hooks", &["hooks/hooks.json", "hooks.json"]),
    (FindingKind::McpServer, "mcpServers", &[".mcp.json", "mcp.json"]),
    (FindingKind::LspServer, "lspServers", &[".lsp.json"]),
    (FindingKind::Monitor, "monitors", &["monitors/monitors.json", "monitors.json"]),
];

/// The folders of a plugin's commands and subagents, and the manifest's keys that name others.
const PROMPTS: [&str; 2] = ["agents", "commands"];

/// Gives the line on which a text of the configuration stands.
pub(super) type LineOf<'a> = &'a mut dyn FnMut(&str) -> usize;

/// Which of a skill's files an agent reads as configuration. All paths are in lower case, since
/// macOS and Windows find a file in any.
pub(super) struct Layout {
    paths: HashSet<String>,
    /// The files and folders with a plugin's commands and subagents.
    prompts: HashSet<String>,
    configuration: HashMap<String, BTreeSet<FindingKind>>,
}

impl Layout {
    pub(super) fn of(files: &[&FilePath], read: Read<'_>) -> Self {
        let paths = files.iter().map(|path| path.as_str().to_lowercase()).collect();
        let mut layout = Self { paths, prompts: HashSet::new(), configuration: HashMap::new() };
        layout.add_usual_files("");
        for file in files {
            let path = file.as_str().to_lowercase();
            if let Some(root) = path.strip_suffix("skill.md").filter(|_| file.is_named_skill_md()) {
                layout.add_usual_files(root);
            }
            let Some(root) = plugin_root(&path) else { continue };
            layout.prompts.extend(PROMPTS.map(|folder| resolve(root, folder)));
            layout.add_usual_files(root);
            let Some(Ok(manifest)) = read(file).map(|(bytes, _)| parse(&decode_text(&bytes)))
            else {
                continue;
            };
            let named = PROMPTS.iter().filter_map(|key| manifest.get(key)).flat_map(strings);
            layout.prompts.extend(named.map(|(_, path)| resolve(root, path)));
            for (kind, _, part) in parts(&manifest) {
                if let Some(named) = part.as_str() {
                    layout.add(resolve(root, named), kind);
                }
            }
        }
        layout
    }

    fn add_usual_files(&mut self, root: &str) {
        for (kind, _, names) in PARTS {
            for name in names {
                self.add(format!("{root}{name}"), kind);
            }
        }
    }

    fn add(&mut self, path: String, kind: FindingKind) {
        if self.paths.contains(&path) {
            self.configuration.entry(path).or_default().insert(kind);
        }
    }

    /// Whether it is a plugin's command or subagent, whose frontmatter acts like a skill's.
    pub(super) fn is_plugin_prompt(&self, file: &FilePath) -> bool {
        let path = file.as_str().to_lowercase();
        let mut ends = path.match_indices('/').map(|(at, _)| at).chain([0]);
        self.prompts.contains(&path)
            || file.is_markdown() && ends.any(|end| self.prompts.contains(&path[..end]))
    }

    pub(super) fn scan(&self, file: &FilePath, bytes: &[u8], collector: &mut Collector<'_>) {
        let path = file.as_str().to_lowercase();
        if let Some(root) = plugin_root(&path) {
            self.scan_manifest(root, &decode_text(bytes), collector);
        }
        for kind in self.configuration.get(&path).into_iter().flatten().copied() {
            let text = decode_text(bytes);
            let Some(json) = read_json(kind, &text, collector) else { continue };
            scan_part(kind, &json, &mut locator(&text), collector);
        }
    }

    fn scan_manifest(&self, root: &str, text: &str, collector: &mut Collector<'_>) {
        let Some(manifest) = read_json(FindingKind::Plugin, text, collector) else { return };
        let name = manifest.get("name").and_then(Value::as_str);
        collector.add(FindingKind::Plugin, None, name.unwrap_or("it has no name"));
        let mut locators = HashMap::new();
        for (kind, key, part) in parts(&manifest) {
            let line_of = locators.entry(kind).or_insert_with(|| {
                let mut line_of = locator(text);
                line_of(key);
                line_of
            });
            match part.as_str() {
                // That file has findings of its own.
                Some(named) if self.paths.contains(&resolve(root, named)) => {}
                Some(named) => {
                    let line = line_of(named);
                    collector.add(
                        kind,
                        Some(line),
                        &format!("from {named}, which is not in the skill"),
                    );
                    reach::scan_address(named, line, collector);
                }
                None => scan_part(kind, part, line_of, collector),
            }
        }
    }
}

/// The folder that `path` makes a plugin, if it is a manifest such as `.claude-plugin/plugin.json`.
fn plugin_root(path: &str) -> Option<&str> {
    let folder = path.strip_suffix("-plugin/plugin.json")?;
    let (root, name) = folder.split_at(folder.rfind('/').map_or(0, |slash| slash + 1));
    name.starts_with('.').then_some(root)
}

/// What a manifest declares, with its kind and key: each a file's name or the configuration itself.
fn parts(manifest: &Value) -> impl Iterator<Item = (FindingKind, &'static str, &Value)> {
    PARTS.into_iter().flat_map(move |(kind, key, _)| {
        let declared = [manifest.get(key), manifest.get("experimental").and_then(|it| it.get(key))];
        let each = declared.into_iter().flatten().flat_map(|value| match value {
            Value::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
        each.map(move |part| (kind, key, part))
    })
}

/// The path in the skill of a file that the manifest of `root` names.
fn resolve(root: &str, named: &str) -> String {
    let named = named.trim_start_matches("${CLAUDE_PLUGIN_ROOT}").to_lowercase();
    let mut path = Vec::new();
    for name in root.split('/').chain(named.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." if path.last().is_some_and(|last| *last != "..") => drop(path.pop()),
            _ => path.push(name),
        }
    }
    path.join("/")
}

pub(super) fn parse(text: &str) -> Result<Value, String> {
    if text.len() > MAX_JSON_BYTES {
        return Err("it is larger than 1 MiB".to_owned());
    }
    let json = serde_json::from_str(text).map_err(|error| json_fault(&error))?;
    if depth(&json) > MAX_JSON_DEPTH {
        return Err(format!("it has more than {MAX_JSON_DEPTH} levels"));
    }
    Ok(json)
}

fn depth(value: &Value) -> usize {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    items.chain(fields).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}

/// An agent may read what we cannot, so such a file is a finding too, and is quoted.
fn read_json(kind: FindingKind, text: &str, collector: &mut Collector<'_>) -> Option<Value> {
    let report = |fault: String| {
        let start = &text[..text.floor_char_boundary(MAX_JSON_BYTES)];
        let evidence = format!("not read as JSON ({fault}): {start}");
        collector.add_identified(kind, None, &evidence, text.as_bytes());
    };
    parse(text).map_err(report).ok()
}

/// Finds the lines of JSON strings that are asked for in their order. It never goes back, so a
/// string that is spelled with other escapes gets the last line found, as do all after it.
pub(super) fn locator(text: &str) -> impl FnMut(&str) -> usize {
    let (mut rest, mut line) = (text, 1);
    move |wanted| {
        let (before, after) = rest.split_once(&Value::from(wanted).to_string()).unwrap_or_default();
        line += before.matches('\n').count();
        rest = after;
        line
    }
}

fn scan_part(kind: FindingKind, part: &Value, line_of: LineOf<'_>, collector: &mut Collector<'_>) {
    if kind == FindingKind::Hooks {
        hooks::scan("hooks", part, line_of, collector);
    } else {
        servers(kind, part, line_of, collector);
    }
}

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

/// Every string in `value`, with the key that it stands under, if it is a map's value.
pub(super) fn strings(value: &Value) -> Vec<(&str, &str)> {
    match value {
        Value::String(text) => vec![("", text)],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, field)| {
                field.as_str().map_or_else(|| strings(field), |text| vec![(key.as_str(), text)])
            })
            .collect(),
        _ => Vec::new(),
    }
}
