//! Values as lines of text and as JSON. Nothing here prints.

mod content;
pub(crate) mod json;
mod listing;
mod review;
mod table;

use skillfetch_lib::{Action, Change, FilePath, Origin, Plan};

pub(crate) use self::content::file;
pub(crate) use self::listing::listing;
pub(crate) use self::review::{Fields, file_rows, proof, review, summary};
pub(crate) use self::table::table;

/// An origin without the `https://` that nearly all have.
pub(crate) fn short_origin(origin: &Origin) -> &str {
    origin.as_str().trim_start_matches("https://")
}

/// Whether `change` brings in a publisher's files, and so gets the full review.
fn brings_files(change: &Change) -> bool {
    matches!(change.action(), Action::Install | Action::Update | Action::Sync)
}

/// The files that the user can read before confirming `plan`.
pub(crate) fn readable_files(plan: &Plan) -> Vec<(&Change, &FilePath)> {
    let reviewed = plan.changes().iter().filter(|change| brings_files(change));
    reviewed
        .flat_map(|change| {
            change.after().into_iter().flat_map(review::paths).map(move |path| (change, path))
        })
        .collect()
}
