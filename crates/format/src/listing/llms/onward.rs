//! Where an llms.txt without skills says that the site's documentation is.

use url::{Host, Url};

const DOCS_WORDS: [&str; 5] = ["docs", "doc", "documentation", "developer", "developers"];
/// Hosts that many sites link, and that are the documentation of none of them.
const OF_OTHERS: [&str; 3] = ["llmstxt.org", "agentskills.io", "github.com"];

/// Why a link may lead to skills, the weakest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    DocsInTitleOrPath,
    DocsInHost,
    LlmsTxt,
}

/// The source to try for the link to `url`, in the llms.txt at `base`.
pub(super) fn source(url: &Url, title: &str, base: &Url) -> Option<(Sign, Url)> {
    let is_docs = |word: &str| DOCS_WORDS.iter().any(|docs| word.eq_ignore_ascii_case(docs));
    let is_named = |url: &Url| matches!(url.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".localhost"));
    let host = url.host_str()?;
    // A typed source may be a private address, so a public site must not get one typed.
    if is_named(base) && !is_named(url) || OF_OTHERS.iter().any(|other| host.ends_with(other)) {
        return None;
    }
    let first = url.path_segments()?.next().filter(|segment| is_docs(segment));
    let (sign, folder) = match () {
        () if url.path().ends_with("/llms.txt") => (Sign::LlmsTxt, "./".to_owned()),
        () if url.origin() == base.origin() => return None,
        () if host.split('.').next().is_some_and(is_docs) => (Sign::DocsInHost, "/".to_owned()),
        () if let Some(first) = first => (Sign::DocsInTitleOrPath, format!("/{first}/")),
        () if title.split(|c: char| !c.is_alphanumeric()).any(is_docs) => {
            (Sign::DocsInTitleOrPath, "/".to_owned())
        }
        () => return None,
    };
    let source = url.join(&folder).ok()?;
    // It ends up in a command that the user may paste.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:%~".contains(c);
    (source.as_str().chars().all(is_plain) && base.join("./").ok()? != source)
        .then_some((sign, source))
}
