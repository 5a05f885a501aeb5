//! Values as lines of text and as JSON. Nothing here prints.

mod content;
mod fields;
pub(crate) mod json;
mod listing;
mod review;
mod summary;
mod table;

pub(crate) use self::content::file;
pub(crate) use self::fields::Fields;
pub(crate) use self::listing::listing;
pub(crate) use self::review::{file_rows, main_first, proof, review};
pub(crate) use self::summary::summary;
pub(crate) use self::table::table;

/// An origin or a publisher without the `https://` that nearly all have.
pub(crate) fn without_https(address: &str) -> &str {
    address.trim_start_matches("https://")
}
