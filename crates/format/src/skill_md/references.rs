//! The files that a skill's Markdown refers to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use url::Url;

use crate::{FilePath, link};

/// A path in one of the folders that skills usually have, as prose or a command mentions it.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?x) (?: ^ | [\s`"'(=] | \}/ | _DIR/ ) (?:\./)?
        (?<path> (?:scripts|references?|assets|templates|examples|rules|resources) / [A-Za-z0-9_./-]+ \. [A-Za-z0-9]{1,8} ) (?-u:\b)"#)
    .expect("the pattern is valid")
});

/// The files below the folder of `main` that the Markdown at `document` links or mentions.
pub fn references(markdown: &str, document: &Url, main: &Url) -> BTreeSet<FilePath> {
    let links = Parser::new(markdown).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            link::resolve(document, &dest_url).ok().filter(|url| {
                // A skill at a site's root has the whole site below it, so there only relative
                // links count: the others are the site's pages.
                let is_relative = !dest_url.starts_with('/') && !dest_url.contains("://");
                url.query().is_none()
                    && (is_relative || main.path().matches('/').count() > 1 && is_own_folder(main))
            })
        }
        _ => None,
    });
    // Compiling the pattern takes longer than reading an ordinary skill, so look for a folder first.
    let may_mention = markdown.contains("s/") || markdown.contains("reference/");
    let mentions = (may_mention.then(|| MENTION.captures_iter(markdown)).into_iter().flatten())
        .filter_map(|found| link::resolve(main, &found["path"]).ok());
    (links.chain(mentions))
        .filter(|url| url.path() != main.path())
        .filter_map(|url| link::path_below(main, &url)?.parse::<FilePath>().ok())
        .filter(|path| path.components().next_back().is_some_and(|name| name.contains('.')))
        .collect()
}

/// Whether the folder of `main` is named for the skill, rather than shared with a documentation site.
fn is_own_folder(main: &Url) -> bool {
    link::shape(main) == link::Shape::SkillMd
        && main.path().to_ascii_lowercase().contains("skills/")
}
