//! Values as lines of text and as JSON. Nothing here prints.

mod annotation;
mod content;
mod details;
mod error;
mod fields;
mod installed;
pub(crate) mod json;
mod listing;
pub(crate) mod markdown;
mod overview;
mod place;
mod pull_request;
mod review;
mod summary;
mod table;

pub(crate) use self::annotation::Annotation;
pub(crate) use self::content::{diff, file, file_content, folder_diffs};
pub(crate) use self::details::details;
pub(crate) use self::error::{error, skipped};
pub(crate) use self::fields::{Fields, finding_summary};
pub(crate) use self::installed::{installed, row as installed_row};
pub(crate) use self::listing::listing;
pub(crate) use self::overview::{
    OVERVIEW_HEADINGS, attention, overview, overview_order, overview_row, place_of,
};
pub(crate) use self::place::{path, publisher, short_publisher, short_version, without_https};
pub(crate) use self::pull_request::pull_request;
pub(crate) use self::review::{block, diffs, heading, main_first, proof, review};
pub(crate) use self::summary::summary;
pub(crate) use self::table::table;
