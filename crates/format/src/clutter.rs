//! Files that lie in a skill's folder without being its author's work.

/// Python's virtual environments and many caches are marked by one of these, whatever their name.
pub const CACHE_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

/// Whether a folder of this name holds what tools make or download, and no author's work.
pub fn is_cache(name: &str) -> bool {
    const CACHES: [&str; 10] = [
        ".cache",
        ".mypy_cache",
        ".nox",
        ".pytest_cache",
        ".ruff_cache",
        ".tox",
        ".venv",
        "__pycache__",
        "__pypackages__",
        "node_modules",
    ];
    CACHES.contains(&name)
}

/// Whether a file that was added at `path` belongs to one machine: it is hidden, or in a cache.
/// `exists` tells whether the same folder has a path.
pub fn is_local_clutter(path: &str, exists: impl Fn(&str) -> bool) -> bool {
    let is_marked = |(end, _): (usize, &str)| {
        CACHE_MARKERS.iter().any(|marker| exists(&format!("{}/{marker}", &path[..end])))
    };
    path.split('/').any(|part| part.starts_with('.') || is_cache(part))
        || path.match_indices('/').any(is_marked)
}

/// Whether npm `skills` may leave the file at `path` out of its copy.
pub fn is_not_copied(path: &str) -> bool {
    path.split('/').any(|part| part == "metadata.json" || is_cache(part))
}
