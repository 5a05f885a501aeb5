//! The manifests in `.claude-plugin`, which say where a plugin's skills are.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{Reading, normalise, split};
use crate::subtree::join;
use crate::text::{decode_text, excerpt, json_fault};
use crate::{Code, Diagnostic, Limit, Result};

const MANIFEST_FOLDER: &str = ".claude-plugin";
/// A skill that every plugin of a large marketplace names must not cost their product in memory.
const MAX_PLUGINS_OF_SKILL: usize = 64;

/// The folders that manifests name, each a skill's or a folder of skills, with the plugins that do.
#[derive(Default)]
pub(super) struct Plugins {
    by_folder: HashMap<String, BTreeSet<String>>,
    pub(super) remarks: Vec<Diagnostic>,
}

impl Plugins {
    /// The names of the plugins that give the skill in `folder`, if a manifest names it at all.
    pub(super) fn of(&self, folder: &str) -> Option<Vec<String>> {
        let lists: Vec<_> = [folder, split(folder).0]
            .into_iter()
            .filter_map(|path| self.by_folder.get(path))
            .collect();
        let names = lists.iter().copied().flatten().filter(|name| !name.is_empty());
        (!lists.is_empty()).then(|| names.take(MAX_PLUGINS_OF_SKILL).cloned().collect())
    }

    /// Notes the `skills` of `plugin`, or else its `skills` folder.
    fn add(&mut self, plugin: &Value, base: &str) {
        let listed: Vec<&str> = match &plugin["skills"] {
            Value::Array(paths) => paths.iter().filter_map(Value::as_str).collect(),
            other => vec![other.as_str().unwrap_or("skills")],
        };
        let name = excerpt(plugin["name"].as_str().unwrap_or_default(), 100);
        for folder in listed.into_iter().filter_map(|path| normalise(base, path)) {
            let folder = if split(&folder).1 == "SKILL.md" { split(&folder).0 } else { &folder };
            self.by_folder.entry(folder.to_owned()).or_default().insert(name.to_string());
        }
    }

    fn add_marketplace(&mut self, marketplace: &Value, home: &str) {
        let root = marketplace["metadata"]["pluginRoot"].as_str().unwrap_or_default();
        let mut remote = 0;
        for plugin in marketplace["plugins"].as_array().into_iter().flatten() {
            let source = plugin["source"].as_str().unwrap_or_default();
            let base = normalise(home, excerpt(root, 1024).as_ref())
                .and_then(|root| normalise(&root, &excerpt(source, 1024)));
            match base {
                _ if plugin["source"].is_object() => remote += 1,
                Some(base) => self.add(plugin, &base),
                None => {}
            }
        }
        if remote > 0 {
            let message = format!(
                "{} names plugins that are kept elsewhere ({remote}), and are not listed; add each from its own repository",
                join(home, ".claude-plugin/marketplace.json")
            );
            self.remarks.push(Diagnostic::warning(Code::SourceLayout, message));
        }
    }
}

impl Reading<'_> {
    /// What the manifests below `folder` say. One that cannot be read hides no skill.
    pub(super) fn plugins(&mut self, folder: &str) -> Result<Plugins> {
        let manifests = self.tree.below(folder).filter_map(|(path, _)| {
            let ((home, parent), name) = (split(split(path).0), split(path).1);
            let is_manifest =
                parent == MANIFEST_FOLDER && matches!(name, "marketplace.json" | "plugin.json");
            is_manifest.then_some((path, home, name))
        });
        let mut plugins = Plugins::default();
        let mut bytes_read = 0;
        for (path, home, name) in manifests {
            let Some(Ok(bytes)) = self.file(path) else { continue };
            bytes_read += bytes.len();
            self.limits
                .check(Limit::ListingBytes, bytes_read)
                .map_err(|error| error.context(path))?;
            // Where there is a marketplace, its lists are what each plugin gives.
            let has_marketplace =
                self.tree.0.contains_key(&join(split(path).0, "marketplace.json"));
            match serde_json::from_str::<Value>(&decode_text(&bytes)) {
                Ok(manifest) if name == "marketplace.json" => {
                    plugins.add_marketplace(&manifest, home);
                }
                Ok(manifest) if has_marketplace && manifest["skills"].is_null() => {}
                Ok(manifest) => plugins.add(&manifest, home),
                Err(cause) => {
                    let message = format!("{path} is not read: {}", json_fault(&cause));
                    plugins.remarks.push(Diagnostic::warning(Code::SourceLayout, message));
                }
            }
        }
        Ok(plugins)
    }
}
