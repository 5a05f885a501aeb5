//! SKILL.md URLs that are no links to Markdown: in code, frontmatter, HTML or beside another link.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::{choice, comment};
use crate::diagnostic::Position;
use crate::link::{self, Shape};
use crate::text::Lines;

/// An HTML comment, a Markdown link's target, or else a URL, a path from the root, or a host and path.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?ix-u)
        <!-- (?su:.*?) (?:-->|\z)
        | \] \x20* \( [!-(*-~]*
        | (?<url> https?:// [\w!\#$%&*+./:=?@\[\]{}~-]+ )
        | (?: ^ | [\s"'`(=:] | (?u:[（：]) )
          (?<path> (?: (?:[a-z0-9-]+\.)+ [a-z]{2,} )? (?: / [\w.%~@-]+ )* / skill\.md [\w./-]* )"#,
    )
    .expect("the pattern is valid")
});

pub(super) struct Mention {
    pub(super) url: Url,
    pub(super) position: Position,
    /// Whether a comment on its line declares a hash, which may be meant for it.
    pub(super) is_before_hash: bool,
}

pub(super) fn find<'a>(text: &'a str, base: &'a Url) -> impl Iterator<Item = Mention> + 'a {
    let lines = Lines::new(text);
    // Most files have none, and a crawl reads very many.
    let has_any = memchr::memchr2_iter(b'k', b'K', text.as_bytes()).any(|index| {
        text.as_bytes()[index..].get(..7).is_some_and(|rest| rest.eq_ignore_ascii_case(b"kill.md"))
    });
    has_any.then(|| MENTION.captures_iter(text)).into_iter().flatten().filter_map(move |found| {
        let found = found.name("url").or(found.name("path"))?;
        let written = found.as_str().trim_end_matches(['.', ':', '!', '?', '*', ']', '_']);
        let url = resolve(written, base)?;
        let is_skill = link::shape(&url) == Shape::SkillMd
            && written.to_ascii_lowercase().contains("skill.md")
            && !choice::is_example(written, &url, base)
            && !choice::is_manual_page(&url);
        is_skill.then(|| {
            let after = &text[found.end()..text.floor_char_boundary(found.end() + 1024)];
            let rest = after.lines().next().unwrap_or_default();
            let is_before_hash =
                rest.find("<!--").is_some_and(|start| comment::names_hash(&rest[start..]));
            Mention { url, position: lines.position(found.start()), is_before_hash }
        })
    })
}

/// Without a scheme, only the site's own host is told from a folder such as `my.project/`.
fn resolve(written: &str, base: &Url) -> Option<Url> {
    if written.starts_with('/') || written.contains("://") {
        return link::resolve_to_file(base, written).ok();
    }
    let (host, path) = written.split_at(written.find('/')?);
    let own = base.host_str()?.trim_start_matches("www.");
    host.trim_start_matches("www.")
        .eq_ignore_ascii_case(own)
        .then(|| link::resolve(base, path).ok())?
}
