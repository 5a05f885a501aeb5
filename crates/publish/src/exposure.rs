//! Private keys among the files that would be published.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use skillfetch_format::{Code, decode_text};

use crate::{Problem, disk, key};

/// A key in PEM takes under 500 bytes; the rest is room for UTF-16 and a comment. A larger file is
/// read only if it is named like a key, which may have its certificates with it.
const MAX_LONE_KEY_BYTES: u64 = 2048;

/// Whether `bytes` hold a private key in PEM, of any algorithm: alone, after a certificate, or in
/// a JSON string. Prose that only names the armour has no key material after it.
pub(crate) fn is_private_key(bytes: &[u8]) -> bool {
    static EMBEDDED: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:\s|\\[rn]|[A-Za-z-]+: [^\n]*\n)*";
        let pattern =
            format!("(?-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----{gap}[A-Za-z0-9+/]{{60}}");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    starts_as_private_key(bytes) || EMBEDDED.is_match(bytes)
}

fn starts_as_private_key(bytes: &[u8]) -> bool {
    let start = decode_text(&bytes[..bytes.len().min(512)]);
    let first_line = start.trim_start().lines().next().unwrap_or_default();
    first_line.starts_with("-----BEGIN ") && first_line.contains("PRIVATE KEY")
}

/// The problem has no excerpt, which would print the key.
pub(crate) fn exposed(label: &str) -> Problem {
    Problem::error(Code::PrivateKey, "a private key would be published").in_file(label)
}

/// The signing keys anywhere in a site's folder, hidden ones too: many hosts deploy every file.
pub(crate) fn exposed_in(site: &Path) -> Vec<Problem> {
    disk::deployed(site)
        .filter(|path| {
            let is_named_so = path.extension().is_some_and(|end| end == "pem" || end == "key");
            let most = if is_named_so { key::MAX_PEM_BYTES } else { MAX_LONE_KEY_BYTES };
            path.metadata().is_ok_and(|file| file.is_file() && file.len() <= most)
        })
        // The key of a root certificate may be of any algorithm.
        .filter(|path| {
            key::read(path).is_ok()
                || fs_err::read(path).is_ok_and(|bytes| starts_as_private_key(&bytes))
        })
        .map(|path| exposed(&disk::label(&path)))
        .collect()
}

/// Whether a link in the site's folder leads to `file`, or to a folder above it.
pub(crate) fn is_linked_from(site: &Path, file: &Path) -> bool {
    let links = disk::deployed(site).filter(|path| path.is_symlink());
    links.filter_map(|link| disk::resolve(&link).ok()).any(|target| file.starts_with(target))
}
