//! A skill's file as an MCP resource.

use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::ResourceContents;
use skillfetch_lib::catalog::{Catalog, Skill};

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The URI of the file `path` of `skill`.
pub(crate) fn uri(skill: &Skill, path: &str) -> String {
    let segments = root(skill).chain(path.split('/'));
    let escaped: Vec<String> =
        segments.map(|segment| utf8_percent_encode(segment, ESCAPED).to_string()).collect();
    format!("{SCHEME}{}", escaped.join("/"))
}

/// The skill and the path that `uri` names. Whether there is such a file is not known yet.
pub(crate) fn resolve<'a>(catalog: &'a Catalog, uri: &str) -> Option<(&'a Skill, String)> {
    let segments = (uri.strip_prefix(SCHEME)?.split('/'))
        .map(|segment| percent_decode_str(segment).decode_utf8().ok().map(String::from))
        .collect::<Option<Vec<String>>>()?;
    let skill = catalog.get(segments.first()?).ok()?;
    let (folder, path) = segments.split_at_checked(root(skill).count())?;
    root(skill).eq(folder).then(|| (skill, path.join("/")))
}

/// The root must end in the frontmatter's name. Where the catalog knows the skill by another, to
/// tell two apart, that one is the prefix.
fn root(skill: &Skill) -> impl Iterator<Item = &str> {
    let declared = skill.head().name().filter(|declared| *declared != skill.name());
    [skill.name()].into_iter().chain(declared)
}

/// `bytes` as text where that keeps them exactly, and otherwise as a blob.
pub(crate) fn contents(uri: &str, bytes: &[u8]) -> ResourceContents {
    let (contents, fallback) = match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => (ResourceContents::text(text, uri), "text/plain"),
        _ => (ResourceContents::blob(STANDARD.encode(bytes), uri), "application/octet-stream"),
    };
    contents.with_mime_type(media_type(uri).unwrap_or(fallback))
}

fn media_type(uri: &str) -> Option<&'static str> {
    Some(match Path::new(uri).extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "md" => "text/markdown",
        "csv" => "text/csv",
        "html" => "text/html",
        "json" => "application/json",
        "yaml" | "yml" => "application/yaml",
        "pdf" => "application/pdf",
        "gif" => "image/gif",
        "jpeg" | "jpg" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        _ => return None,
    })
}
