//! A site under a sub-path often links `/skills/…` and means `<sub-path>/skills/…`.

use skillfetch_format::{Entry, Error, ErrorKind, NextStep};
use url::Url;

/// The base path of the listing of `entry`, if the entry's link lacks it.
pub(crate) fn missing_from(entry: &Entry) -> Option<&str> {
    let path = entry.listed_at().path();
    let (base, _) = path.split_once("/.well-known/").or(path.rsplit_once('/'))?;
    lacks(entry.url(), base, entry).then_some(base)
}

fn lacks(url: &Url, base: &str, entry: &Entry) -> bool {
    url.origin() == entry.listed_at().origin() && !url.path().starts_with(&format!("{base}/"))
}

/// `entry` with `base` before each of its links that lacks it.
pub(crate) fn prefixed(entry: &Entry, base: &str) -> Entry {
    entry.clone().with_urls(|url| {
        let mut prefixed = url.clone();
        if lacks(url, base, entry) {
            prefixed.set_path(&format!("{base}{}", url.path()));
        }
        prefixed
    })
}

/// Without a hash, nothing shows that the file under the base path is the listed one.
pub(crate) fn suggest(error: Error, entry: &Entry) -> Error {
    let Some(base) = missing_from(entry).filter(|_| error.kind() == ErrorKind::NotFound) else {
        return error;
    };
    let mut source = prefixed(entry, base).url().clone();
    source.set_query(None);
    error.suggest([NextStep::Add { source }], |[add]| {
        format!("the link may lack the prefix {base}; try `{add}`")
    })
}
