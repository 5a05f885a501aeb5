//! What tools leave in a skill's folder when the skill is used. None of it is the user's edit.

use skillfetch_format::{is_cache, is_litter};

use crate::tree::{Tree, parents};

/// What Python's virtual environments have at their top.
const IN_VENV: [&str; 14] = [
    ".gitignore",
    ".lock",
    "CACHEDIR.TAG",
    "Include",
    "Lib",
    "Scripts",
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "man",
    "pyvenv.cfg",
    "share",
];
/// What installing a skill's packages or running its tests writes beside its sources.
const RECORDS: [&str; 8] = [
    ".coverage",
    "Cargo.lock",
    "bun.lock",
    "package-lock.json",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];

/// The caches in a folder that started as the `published` files.
#[derive(Clone, Copy)]
pub(crate) struct ToolCaches<'a> {
    published: &'a Tree,
    found: &'a Tree,
}

impl<'a> ToolCaches<'a> {
    pub(crate) fn new(published: &'a Tree, found: &'a Tree) -> Self {
        Self { published, found }
    }

    /// Whether a change at `path` is a tool's doing.
    pub(crate) fn hold(self, path: &str) -> bool {
        // Nothing rewrites a published `node_modules` just by running it.
        if self.published.nodes.contains_key(path) {
            return is_rebuilt(path);
        }
        let is_marked = |folder: &str| {
            let has = |marker: &str| self.found.nodes.contains_key(&format!("{folder}/{marker}"));
            // `python -m venv .` puts an environment among the user's own files.
            let inner = path[folder.len() + 1..].split('/').next().unwrap_or_default();
            let is_tools =
                if has("pyvenv.cfg") { IN_VENV.contains(&inner) } else { has("CACHEDIR.TAG") };
            // A marker that is dropped among the published files must not hide what is added to them.
            is_tools && !self.published.has_below(folder)
        };
        is_disposable(path)
            || RECORDS.contains(&name_of(path))
            || parents(path).any(|folder| is_cache(name_of(folder)) || is_marked(folder))
    }

    /// The files in them that are not as they were published.
    pub(crate) fn files(self) -> impl Iterator<Item = &'a String> {
        let is_changed = move |path: &str| {
            !self.published.nodes.contains_key(path)
                || self.published.file(path) != self.found.file(path)
        };
        self.found.nodes.keys().filter(move |path| is_changed(path) && self.hold(path))
    }
}

/// Whether `folder` has nothing but caches, as when version control has taken the skill away.
pub(crate) fn has_only_caches(folder: &Tree) -> bool {
    let published = Tree::default();
    folder.nodes.keys().all(|path| ToolCaches::new(&published, folder).hold(path))
}

/// Whether nobody would miss the file at `path`, even in a folder that is not ours.
pub(crate) fn is_disposable(path: &str) -> bool {
    is_rebuilt(path) || path.split('/').any(is_litter)
}

/// Whether a tool derives the file at `path` from the skill's sources, and does so anew by itself.
pub(crate) fn is_rebuilt(path: &str) -> bool {
    let mut folders = parents(path).map(name_of);
    folders.any(|name| {
        name == "__pycache__"
            || name.ends_with(".egg-info")
            || is_cache(name) && name.ends_with("_cache")
    })
}

fn name_of(folder: &str) -> &str {
    folder.rsplit('/').next().unwrap_or(folder)
}
