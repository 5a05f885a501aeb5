//! What an agent starts by itself: a plugin's hooks, servers and monitors, and a skill's `mcp.json`.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::collector::Collector;
use super::inspection::Read;
use super::json::{LineOf, locator, parse, read_json, strings};
use super::servers::{PARTS, servers};
use super::{FindingKind, hooks, reach};
use crate::{FilePath, decode_text};

/// The folders of a plugin's commands and subagents, and the manifest's keys that name others.
const PROMPTS: [&str; 2] = ["agents", "commands"];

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

fn scan_part(kind: FindingKind, part: &Value, line_of: LineOf<'_>, collector: &mut Collector<'_>) {
    if kind == FindingKind::Hooks {
        hooks::scan("hooks", part, line_of, collector);
    } else {
        servers(kind, part, line_of, collector);
    }
}
