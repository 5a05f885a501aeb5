//! Telling where a site's folder is served, from listings that link it in full.

use std::path::Path;

use skillfetch_fetch::Grants;
use skillfetch_format::{FilePath, Origin, Url, path_below};

use super::site::SiteCheck;
use crate::Base;

/// How deep below its host's root a site is looked for.
const MAX_DEPTH: usize = 8;

/// Whether `link` is a file of `folder`, if that is served at `root`.
fn is_file(folder: &Path, root: &Url, link: &Url) -> bool {
    let path = path_below(root, link).filter(|_| Origin::of(root) == Origin::of(link));
    let path = path.and_then(|path| path.parse::<FilePath>().ok());
    path.is_some_and(|path| folder.join(path.as_str()).is_file())
}

/// A base under which one of the full `links` is a file of `folder`. An origin that the user has
/// allowed is another site's, and is asked itself.
pub(super) fn infer<'a>(
    folder: &Path,
    links: impl Iterator<Item = &'a Url>,
    grants: &Grants,
) -> Option<Base> {
    let unknown = Origin::of(&Base::default().url("./"));
    let mut full =
        links.filter(|it| Origin::of(it) != unknown && !grants.contains(&Origin::of(it)));
    let root = full.find_map(|link| {
        let folders = link.path().match_indices('/').take(MAX_DEPTH);
        let mut roots = folders.filter_map(|(end, _)| link.join(&link.path()[..=end]).ok());
        roots.find(|root| is_file(folder, root, link))
    })?;
    root.as_str().parse().ok()
}

/// How many entries of `site` are files of `folder`, if that is served at `base`.
pub(super) fn files_found(folder: &Path, base: &Base, site: &SiteCheck<'_>) -> usize {
    let root = base.url("./");
    site.entries().filter(|entry| is_file(folder, &root, entry.url())).count()
}
