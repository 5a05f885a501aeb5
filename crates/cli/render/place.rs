//! Where a skill is from, in few words.

use std::path::Path;

use skillfetch_lib::{CommitId, Environment, Provenance, Publisher};

use super::Fields;
use crate::line::{Line, truncate};

/// An origin or a publisher without the `https://` that nearly all have.
pub(crate) fn without_https(address: &str) -> &str {
    address.trim_start_matches("https://")
}

/// A folder by its path, and any other publisher by its URL.
pub(crate) fn publisher(publisher: &Publisher) -> String {
    let source = publisher.to_source();
    source.local_path().map_or_else(|| publisher.to_string(), |path| path.display().to_string())
}

/// For a column of a table.
pub(crate) fn short_publisher(publisher: &Publisher, environment: &Environment) -> String {
    match publisher.to_source().local_path() {
        Some(folder) => path(folder, environment),
        None => without_https(publisher.as_str()).to_owned(),
    }
}

/// From the project or the home, if it is in one of them.
pub(crate) fn path(path: &Path, environment: &Environment) -> String {
    let starts = [(environment.project_root(), "."), (environment.home(), "~")];
    let below = |(root, sign): (&Path, &str)| {
        Some(Path::new(sign).join(path.strip_prefix(root).ok()?).components().collect())
    };
    starts.into_iter().find_map(below).unwrap_or_else(|| path.to_owned()).display().to_string()
}

/// The publisher's version, or else the commit.
pub(crate) fn short_version(version: Option<&str>, commit: Option<CommitId>) -> String {
    let version = version.map(|version| truncate(version, 16));
    version.or(commit.map(|commit| commit.short())).unwrap_or_else(|| "-".to_owned())
}

/// Adds the ref, the commit and the path of a skill that is read from a repository or a folder.
pub(crate) fn in_tree(from: &Provenance, previous: Option<CommitId>, fields: &mut Fields) {
    if let Some(at) = from.revision() {
        // A site's link has led there.
        fields.add(
            "git",
            from.publisher.to_source().is_site().then(|| Line::new().plain(&at.repository)),
        );
        fields.add(
            "ref",
            at.reference.as_commit().is_none().then(|| Line::new().plain(&at.reference)),
        );
        match previous.filter(|previous| *previous != at.commit) {
            Some(old) => fields.text("commit", format_args!("{} → {}", old.short(), at.commit)),
            None => fields.text("commit", at.commit),
        }
    }
    fields.add("path", from.subtree.as_ref().map(|subtree| Line::new().plain(&subtree.path)));
}
