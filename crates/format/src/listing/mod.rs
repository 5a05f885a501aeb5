//! Listings, and a reader for each format that they come in.

mod agents_txt;
mod budget;
mod builder;
mod index;
mod llms;
mod merge;
mod model;

use url::Url;

use self::builder::ListingBuilder;
use self::index::Shapes;
pub use self::index::{SCHEMA_0_2_0, UnknownSchema};
pub use self::model::Listing;
use crate::{Limits, Result};

impl Listing {
    /// Reads an llms.txt that was served from `base`.
    pub fn from_llms_txt(bytes: &[u8], base: &Url, limits: &Limits) -> Result<Self> {
        ListingBuilder::read(bytes, limits, |text, builder| llms::read(text, base, builder))
    }

    /// Reads a well-known index, of version 0.1.0 or 0.2.0, that was served from `base`.
    pub fn from_index(
        bytes: &[u8],
        base: &Url,
        schema: UnknownSchema,
        limits: &Limits,
    ) -> Result<Self> {
        ListingBuilder::read(bytes, limits, |text, builder| {
            index::read(text, base, schema, Shapes::Specified, builder)
        })
    }

    /// Like [`from_index`](Self::from_index), but also reads entries that are not in a `skills` list.
    #[doc(hidden)]
    pub fn from_served_index(
        bytes: &[u8],
        base: &Url,
        schema: UnknownSchema,
        limits: &Limits,
    ) -> Result<Self> {
        ListingBuilder::read(bytes, limits, |text, builder| {
            index::read(text, base, schema, Shapes::Any, builder)
        })
    }

    /// Reads an agents.txt that was served from `base`.
    pub fn from_agents_txt(bytes: &[u8], base: &Url, limits: &Limits) -> Result<Self> {
        ListingBuilder::read(bytes, limits, |text, builder| agents_txt::read(text, base, builder))
    }
}
