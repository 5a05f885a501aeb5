//! Values as lines of text and as JSON. Nothing here prints.

mod annotation;
mod content;
mod fields;
mod installed;
pub(crate) mod json;
mod listing;
pub(crate) mod markdown;
mod place;
mod pull_request;
mod review;
mod summary;
mod table;

pub(crate) use self::annotation::Annotation;
pub(crate) use self::content::{file, folder_diffs};
pub(crate) use self::fields::Fields;
pub(crate) use self::installed::installed;
pub(crate) use self::listing::listing;
pub(crate) use self::place::{
    in_tree, path, publisher, short_publisher, short_version, without_https,
};
pub(crate) use self::pull_request::pull_request;
pub(crate) use self::review::{file_rows, main_first, proof, review, signer};
pub(crate) use self::summary::summary;
pub(crate) use self::table::table;
