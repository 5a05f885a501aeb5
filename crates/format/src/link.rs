//! What a link's URL says about its target.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::origin::has_credentials;
use crate::text::{after_login, excerpt};
use crate::{FilePath, GITHUB, Origin, Source};

const ARCHIVE_ENDINGS: [&str; 4] = [".tar.gz", ".tgz", ".zip", ".skill"];
/// Servers refuse longer ones, and every remark on an entry may quote its URL.
const MAX_URL_BYTES: usize = 8192;

/// What a URL seems to lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    SkillMd,
    Archive,
    /// A Markdown file directly in a folder of skills, such as `/skills/orders.md`.
    FlatSkill,
    Index,
    Other,
}

/// Resolves `link` by RFC 3986, or says why it cannot be requested.
pub(crate) fn resolve(base: &Url, link: &str) -> Result<Url, String> {
    let shown = excerpt(after_login(link), 100);
    if link.trim().is_empty() {
        return Err("the URL is empty".to_owned());
    }
    let mut url =
        base.join(link.trim()).map_err(|cause| format!("`{shown}` is no URL: {cause}"))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(format!("`{}:` URLs are not supported", url.scheme()));
    }
    if has_credentials(&url) {
        return Err(format!("the URL of `{shown}` holds a user name or password"));
    }
    url.set_fragment(None);
    if url.as_str().len() > MAX_URL_BYTES {
        return Err(format!("`{shown}` is over the limit of {MAX_URL_BYTES} bytes for a URL"));
    }
    Ok(url)
}

/// Like [`resolve`], but for a GitHub page it gives the file behind it.
pub(crate) fn resolve_to_file(base: &Url, link: &str) -> Result<Url, String> {
    resolve(base, link).map(|url| github_raw(&url).unwrap_or(url))
}

/// The URL of `path` below the folder of `base`.
pub fn beside(base: &Url, path: &FilePath) -> Option<Url> {
    const LITERAL: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'?').add(b' ');
    base.join(&format!("./{}", utf8_percent_encode(path.as_str(), LITERAL))).ok()
}

/// The path of `url` below the folder of `base`, decoded, if it lies there.
pub fn path_below(base: &Url, url: &Url) -> Option<String> {
    let folder = base.join("./").ok().filter(|folder| folder.origin() == url.origin())?;
    let rest = url.path().strip_prefix(folder.path())?;
    Some(percent_decode_str(rest).decode_utf8().ok()?.into_owned())
}

/// The raw URL behind a GitHub `blob` or `tree` page. A tree is taken for a skill's folder.
pub(crate) fn github_raw(url: &Url) -> Option<Url> {
    if !matches!(url.host_str(), Some("github.com" | "www.github.com")) {
        return None;
    }
    let segments: Vec<&str> = url.path_segments()?.filter(|part| !part.is_empty()).collect();
    let [owner, repository, view @ ("blob" | "tree" | "raw"), rest @ ..] = &segments[..] else {
        return None;
    };
    // A folder called `skills` holds skills, and is none.
    let file = Some(rest.last()?.to_ascii_lowercase()).filter(|last| last != "skills")?;
    let is_file =
        *view != "tree" || [".md"].iter().chain(&ARCHIVE_ENDINGS).any(|end| file.ends_with(end));
    let main_file = if is_file { "" } else { "/SKILL.md" };
    let path = rest.join("/");
    Url::parse(&format!("https://raw.githubusercontent.com/{owner}/{repository}/{path}{main_file}"))
        .ok()
}

/// The folder of the SKILL.md at `url`, if that is one of GitHub's raw files.
pub fn github_folder(url: &Url) -> Option<Source> {
    let is_raw = Origin::of(url).as_str() == "https://raw.githubusercontent.com";
    let segments: Vec<&str> = url.path_segments()?.collect();
    let [owner, repository, rest @ .., _] = &segments[..] else { return None };
    // A query holds the token for one file of a private repository.
    let is_plain = is_raw && shape(url) == Shape::SkillMd && url.query().is_none();
    let page = format!("https://{GITHUB}/{owner}/{repository}/blob/{}/SKILL.md", rest.join("/"));
    page.parse().ok().filter(|_| is_plain && !rest.is_empty())
}

fn segments_from_end(url: &Url) -> impl Iterator<Item = Cow<'_, str>> {
    let parts = url.path().rsplit('/').filter(|part| !part.is_empty());
    parts.map(|part| percent_decode_str(part).decode_utf8_lossy())
}

pub(crate) fn shape(url: &Url) -> Shape {
    let mut segments = segments_from_end(url).map(|part| part.to_ascii_lowercase());
    let (file, folder) = (segments.next().unwrap_or_default(), segments.next().unwrap_or_default());
    let in_skills_folder =
        matches!(folder.trim_start_matches('.'), "skills" | "agent-skills" | "skill");
    match file.rsplit_once('.') {
        _ if url.path().ends_with('/') => Shape::Other,
        Some(("skill", "md")) => Shape::SkillMd,
        Some(("index", "json")) if in_skills_folder => Shape::Index,
        Some(("readme" | "index" | "overview" | "changelog" | "contributing", "md")) => {
            Shape::Other
        }
        Some((stem, "md"))
            if in_skills_folder
                || stem.rsplit(['.', '-', '_']).next() == Some("skill")
                    && !stem.ends_with("-a-skill") =>
        {
            Shape::FlatSkill
        }
        _ if ARCHIVE_ENDINGS.iter().any(|ending| file.ends_with(ending)) => Shape::Archive,
        _ => Shape::Other,
    }
}

/// The name that the URL suggests: the folder of a SKILL.md, or else the file's stem.
pub(crate) fn suggested_name(url: &Url) -> Option<String> {
    let mut segments = segments_from_end(url);
    let file = segments.next()?;
    if file.eq_ignore_ascii_case("SKILL.md") {
        return segments.next().map(Cow::into_owned);
    }
    let lower = file.to_ascii_lowercase();
    let ending =
        [".skill.md", ".md"].iter().chain(&ARCHIVE_ENDINGS).find(|end| lower.ends_with(**end));
    let stem = &file[..file.len() - ending.map_or(0, |ending| ending.len())];
    (!stem.is_empty()).then(|| stem.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_pages_become_raw_urls() {
        for (page, raw) in [
            ("o/r/blob/main/a/SKILL.md?plain=1", Some("o/r/main/a/SKILL.md")),
            ("o/r/tree/v1/skills/a/", Some("o/r/v1/skills/a/SKILL.md")),
            ("o/r/tree/v1/a/SKILL.md", Some("o/r/v1/a/SKILL.md")),
            ("o/r/issues/4", None),
            ("o/r/tree", None),
        ] {
            let page = Url::parse(&format!("https://github.com/{page}")).unwrap();
            let raw = raw.map(|path| format!("https://raw.githubusercontent.com/{path}"));
            assert_eq!(github_raw(&page).map(String::from), raw);
        }
    }
}
