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

/// Whether a file or folder of this name is litter: what Windows, WSL or macOS puts beside a
/// user's files unasked. Litter is neither installed nor published.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 17] = [
        "$RECYCLE.BIN",
        ".apdisk",
        ".AppleDouble",
        ".DS_Store",
        ".fseventsd",
        ".localized",
        ".LSOverride",
        ".Spotlight-V100",
        ".TemporaryItems",
        ".Trashes",
        ".VolumeIcon.icns",
        "__MACOSX",
        "desktop.ini",
        "ehthumbs.db",
        "ehthumbs_vista.db",
        "Icon\r",
        "Thumbs.db",
    ];
    NAMES.iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || name.starts_with("._")
        || is_ntfs_stream(name)
}

/// Whether `name` is `FILE:STREAM`, which is what a file's NTFS metadata becomes when it is copied to WSL.
fn is_ntfs_stream(name: &str) -> bool {
    // Windows cannot store the colon, so WSL, Samba and archivers each put another character there.
    const COLONS: [char; 4] = [':', '\u{F03A}', '\u{F022}', '\u{FF1A}'];
    /// How their names start.
    const STREAMS: [&str; 11] = [
        "afp_",
        "com.apple.",
        "com.dropbox.",
        "encryptable",
        "kavichs",
        "ms-properties",
        "mshield",
        "oecustomproperty",
        "sec.endpointdlp",
        "smartscreen",
        "zone.identifier",
    ];
    let name = name
        .strip_suffix("$DATA")
        .map_or(name, |rest| rest.trim_end_matches(|c| c == '_' || COLONS.contains(&c)));
    // Some tools drop the colon, or write `_` or `%3A` for it.
    name.strip_suffix("Zone.Identifier").is_some_and(|file| !file.is_empty())
        || (name.rsplit_once(COLONS)).is_some_and(|(_, stream)| {
            STREAMS.iter().any(|known| stream.to_ascii_lowercase().starts_with(known))
        })
}

/// Whether a file that was added at `path` belongs to one machine: it is hidden, litter, or in a cache.
/// `exists` tells whether the same folder has a path.
pub fn is_local_clutter(path: &str, exists: impl Fn(&str) -> bool) -> bool {
    let is_marked = |(end, _): (usize, &str)| {
        CACHE_MARKERS.iter().any(|marker| exists(&format!("{}/{marker}", &path[..end])))
    };
    path.split('/').any(|part| part.starts_with('.') || is_cache(part) || is_litter(part))
        || path.match_indices('/').any(is_marked)
}

/// Whether npm `skills` may leave the file at `path` out of its copy.
pub fn is_not_copied(path: &str) -> bool {
    path.split('/').any(|part| part == "metadata.json" || is_cache(part))
}
