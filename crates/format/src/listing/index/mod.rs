//! The well-known indexes, versions 0.1.0 and 0.2.0.

mod document;
mod entry;
mod fields;
mod files;
mod hashes;

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use self::document::{Document, SHAPE};
use self::entry::EntryReader;
use self::fields::Fields;
use super::budget::json_cost;
use crate::diagnostic::Position;
use crate::entry::fields_footprint;
use crate::listing::builder::ListingBuilder;
use crate::text::{Lines, excerpt, json_fault};
use crate::{Code, Diagnostic, Error, ErrorKind, Result, SigningKey};

/// The `$schema` of an index of version 0.2.0.
pub const SCHEMA_0_2_0: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

/// What to do with an index whose `$schema` is not one that we implement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownSchema {
    /// Warn, and take no entries from it.
    #[default]
    Skip,
    /// Warn, and read whatever looks like an entry.
    Read,
}

/// Where an index may have its entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shapes {
    /// In a `skills` list.
    Specified,
    /// Also in another list, or in an object by their names.
    Any,
}

pub(crate) fn read(
    text: &str,
    base: &Url,
    unknown_schema: UnknownSchema,
    shapes: Shapes,
    listing: &mut ListingBuilder<'_>,
) -> Result<()> {
    let document = Document::parse(text)?;
    let entries = document.entries(listing.limits)?;
    let Some(entries) = entries.filter(|found| found.is_specified || shapes == Shapes::Any) else {
        return Err(reject(SHAPE, Position::START));
    };
    let lines = Lines::new(text);
    let position_of =
        |raw: &RawValue| lines.position(raw.get().as_ptr().addr() - text.as_ptr().addr());
    let value = |raw: Option<&RawValue>| -> Result<Option<Value>> {
        let Some(raw) = raw else { return Ok(None) };
        listing.budget.check(json_cost(raw.get()))?;
        serde_json::from_str(raw.get()).map_err(|error| not_an_index(&error, position_of(raw)))
    };
    let schema = value(document.schema)?;
    let key = value(document.signing_key)?;
    let index_key: Option<Arc<str>> = key.as_ref().and_then(Value::as_str).map(Arc::from);
    let key = signing_key(value(document.signing_alg)?, key);
    let is_0_2_0 = schema.as_ref().is_some_and(|schema| schema == SCHEMA_0_2_0);
    if let Some(schema) = schema.filter(|_| !is_0_2_0) {
        let outcome = match unknown_schema {
            UnknownSchema::Skip => "its entries are not read without --any-schema",
            UnknownSchema::Read => "its entries are read anyway",
        };
        let message = format!("unknown $schema {}; {outcome}", excerpt(&schema.to_string(), 150));
        listing.warn(
            Code::UnknownSchema,
            message,
            lines.position(text.find("\"$schema\"").unwrap_or(0)),
        );
        if unknown_schema == UnknownSchema::Skip {
            return Ok(());
        }
    }
    for (name, raw) in entries.list {
        let position = position_of(raw);
        listing.budget.check(json_cost(raw.get()))?;
        let fields = match serde_json::from_str(raw.get()) {
            Ok(Value::Object(fields)) => Ok(fields),
            Ok(Value::String(link)) if link.contains('/') => {
                Ok(Fields::from_iter([("entry".to_owned(), link.into())]))
            }
            Ok(_) => Err("it is not an object".to_owned()),
            Err(error) => Err(json_fault(&error)),
        };
        match fields {
            Ok(mut fields) => {
                if let Some(name) = name {
                    fields.entry("name").or_insert(name.into());
                }
                let mut reader = EntryReader { fields, base, is_0_2_0, position, listing };
                if let Some(mut entry) = reader.read(&key)? {
                    entry.index_key.clone_from(&index_key);
                    // Once more than `skill` counts it, for the copy that JSON output makes.
                    listing.budget.spend(fields_footprint(&entry.metadata))?;
                    listing.skill(entry, position)?;
                }
            }
            Err(cause) => {
                listing.warn(Code::IndexEntry, format!("skipped an entry: {cause}"), position);
            }
        }
    }
    if !entries.is_specified {
        if !listing.has_skills() {
            return Err(reject(SHAPE, Position::START));
        }
        let message = format!("{SHAPE}; the entries of this one are read anyway");
        listing.warn(Code::IndexEntry, message, Position::START);
    }
    Ok(())
}

fn not_an_index(error: &serde_json::Error, position: Position) -> Error {
    reject(&format!("not a skill index: {}", json_fault(error)), position)
}

fn reject(message: &str, position: Position) -> Error {
    let cause = Diagnostic::error(Code::InvalidIndex, message).at(position);
    Error::rejected(ErrorKind::InvalidContent, cause, Vec::new())
}

/// The key for the entries' signatures, or why none of them can be checked.
fn signing_key(algorithm: Option<Value>, key: Option<Value>) -> Result<SigningKey> {
    let fail = |message: String| Err(Error::new(ErrorKind::BadSignature, message));
    match (algorithm, key) {
        (Some(algorithm), _)
            if !algorithm.as_str().is_some_and(|name| name.eq_ignore_ascii_case("ed25519")) =>
        {
            fail(format!(
                "the signing algorithm {} is not supported",
                excerpt(&algorithm.to_string(), 40)
            ))
        }
        (_, Some(Value::String(key))) => key.parse(),
        _ => fail("it has a signature, but the index has no `signing_key`".to_owned()),
    }
}
