//! What a server says about a file.

use skillfetch_format::{Code, excerpt};

use super::host::Served;
use crate::Problem;

const DAY_SECONDS: u64 = 24 * 3600;

/// The Content-Types that fit each kind of file, the best first.
pub(super) const TEXT: &[&str] = &["text/plain", "text/markdown"];
pub(super) const JSON: &[&str] = &["application/json"];
pub(super) const MARKDOWN: &[&str] = &["text/markdown"];
pub(super) const MARKDOWN_OR_TEXT: &[&str] = &["text/markdown", "text/plain"];
pub(super) const ZIP: &[&str] =
    &["application/zip", "application/x-zip-compressed", "application/octet-stream"];
pub(super) const GZIP: &[&str] = &[
    "application/gzip",
    "application/x-gzip",
    "application/x-tar",
    "application/x-gtar-compressed",
    "application/octet-stream",
];

/// A URL that `is_immutable` changes with its content, and may be cached for ever.
pub(super) fn check(
    served: &Served,
    types: &[&str],
    is_immutable: bool,
    problems: &mut Vec<Problem>,
) {
    let Some(answer) = &served.answer else { return };
    let header = |name: &str| answer.header(name).map(|value| value.to_ascii_lowercase());
    let found =
        [content_type(header("content-type").as_deref(), types), caching(header, is_immutable)];
    problems.extend(found.into_iter().flatten().map(|problem| problem.in_file(&served.label)));
}

fn content_type(header: Option<&str>, types: &[&str]) -> Option<Problem> {
    let is_text = types[0].starts_with("text/");
    let mut parts = header.unwrap_or_default().split(';').map(str::trim);
    let essence = parts.next().unwrap_or_default();
    let charset =
        parts.find_map(|part| part.strip_prefix("charset=")).map(|name| name.trim_matches('"'));
    if types.contains(&essence) && (!is_text || matches!(charset, None | Some("utf-8" | "utf8"))) {
        return None;
    }
    let message = match header {
        Some(header) => format!("it is served as `{}`", excerpt(header, 80)),
        None => "it is served without a Content-Type".to_owned(),
    };
    // Clients take what is labelled HTML for an error page; other labels they mostly overlook.
    let rate = if essence.contains("html") { Problem::error } else { Problem::warning };
    let charset = if is_text { "; charset=utf-8" } else { "" };
    Some(
        rate(Code::ContentType, message)
            .with_fix(format!("send `Content-Type: {}{charset}`", types[0])),
    )
}

fn caching(header: impl Fn(&str) -> Option<String>, is_immutable: bool) -> Option<Problem> {
    let control = header("cache-control").unwrap_or_default();
    let directives = || control.split(',').map(str::trim);
    let has = |name: &str| directives().any(|directive| directive == name);
    let lifetime = directives()
        .find_map(|directive| {
            directive.strip_prefix("max-age=")?.trim_matches('"').parse::<u64>().ok()
        })
        .filter(|_| !has("no-cache"));
    let is_reusable = lifetime.is_some_and(|seconds| seconds > 0)
        || ["etag", "last-modified", "expires"].iter().any(|name| header(name).is_some());
    let message = match lifetime {
        _ if has("no-store") => "`no-store` makes clients download it every time".to_owned(),
        Some(seconds) if seconds > DAY_SECONDS && !is_immutable => format!(
            "caches may keep it for {} hours, so hash and file can disagree that long after a change",
            seconds / 3600
        ),
        _ if !is_reusable => {
            "it has no ETag, Last-Modified or lifetime, so it cannot be cached".to_owned()
        }
        _ => return None,
    };
    Some(Problem::warning(Code::CacheHeaders, message))
}
