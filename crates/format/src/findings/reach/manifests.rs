//! The packages that a manifest makes npm or pip install, and the scripts that npm then runs.

use serde_json::Value;

use super::programs::package_name;
use super::{ReachKind, scan_command};
use crate::findings::collector::Collector;
use crate::findings::json::{locator, parse, strings};

const DEPENDENCIES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];

/// Reads `text` if the collector's file is such a manifest.
pub(super) fn scan(text: &str, collector: &mut Collector<'_>) {
    let name = collector.file().components().last().unwrap_or_default().to_ascii_lowercase();
    if name.starts_with("requirements") && collector.file().extension() == "txt" {
        for (line, number) in text.lines().zip(1..) {
            let first = line.trim_start().split([' ', '\t', ';']).next();
            if let Some(package) = first.and_then(package_name) {
                collector.reach(ReachKind::Package, package, number);
            }
        }
    } else if name == "package.json"
        && let Ok(Value::Object(manifest)) = parse(text)
    {
        let mut line_of = locator(text);
        for (key, part) in &manifest {
            line_of(key);
            for (name, value) in strings(part) {
                if DEPENDENCIES.contains(&key.as_str()) {
                    collector.reach(ReachKind::Package, name, line_of(name));
                } else if key == "scripts" && INSTALL_SCRIPTS.contains(&name) {
                    scan_command(value, line_of(name), collector);
                }
            }
        }
    }
}
