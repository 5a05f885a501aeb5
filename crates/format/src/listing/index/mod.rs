//! The well-known indexes, versions 0.1.0 and 0.2.0.

mod document;
mod fields;
mod files;
mod hashes;

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use self::document::{Document, SHAPE};
use self::fields::Fields;
use super::budget::json_cost;
use crate::diagnostic::Position;
use crate::entry::{MAX_LISTED_NAME_LENGTH, fields_footprint, version_text};
use crate::listing::builder::ListingBuilder;
use crate::signature::Signature;
use crate::skill_md::{MAX_DESCRIPTION_LENGTH, name_fault};
use crate::text::{Lines, excerpt, json_fault, one_line};
use crate::{Code, Diagnostic, Digest, Entry, Error, ErrorKind, Place, Result, SigningKey, link};

/// The `$schema` of an index of version 0.2.0.
pub const SCHEMA_0_2_0: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const TYPES: [&str; 2] = ["skill-md", "archive"];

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

struct EntryReader<'a, 'limits> {
    fields: Fields,
    base: &'a Url,
    is_0_2_0: bool,
    position: Position,
    listing: &'a mut ListingBuilder<'limits>,
}

impl EntryReader<'_, '_> {
    /// Takes a field out, so that what remains at the end is the entry's metadata.
    fn take(&mut self, name: &str) -> Option<Value> {
        let near = || self.fields.keys().find(|key| fields::is_spelled(key, name)).cloned();
        let key = if self.fields.contains_key(name) { name.to_owned() } else { near()? };
        self.fields.shift_remove(&key).filter(|value| !value.is_null())
    }

    fn take_text(&mut self, name: &str) -> Option<String> {
        self.take(name).as_ref().and_then(version_text)
    }

    fn warn(&mut self, code: Code, message: impl AsRef<str>) {
        self.listing.warn(code, message, self.position);
    }

    /// The field `name`, or else with a warning the first of `others`, which stays in the metadata.
    fn text_or(&mut self, name: &str, others: &[&str]) -> Option<String> {
        self.take_text(name).or_else(|| {
            let (other, text) = others.iter().find_map(|other| {
                let (_, value) =
                    self.fields.iter().find(|(key, _)| fields::is_spelled(key, other))?;
                Some((other, version_text(value).filter(|_| value.is_string())?))
            })?;
            self.warn(Code::IndexEntry, format!("read an entry's `{other}` as its `{name}`"));
            Some(text)
        })
    }

    fn read(&mut self, key: &Result<SigningKey>) -> Result<Option<Entry>> {
        let name = self.text_or("name", &["skill_name", "slug", "id", "title"]);
        let name = name.map(|name| one_line(&excerpt(&name, MAX_LISTED_NAME_LENGTH)));
        let label = excerpt(name.as_deref().unwrap_or("(no name)"), 70).into_owned();
        let is_archive = self.fields.get("type").is_some_and(|kind| kind == "archive");
        if self.check_type(&label).is_none() {
            return Ok(None);
        }
        let (mut entry, link_words) = match self.locate(name.as_deref(), &label, is_archive)? {
            Ok(located) => located,
            Err(cause) => {
                self.warn(Code::IndexEntry, format!("skipped `{label}`: {cause}"));
                return Ok(None);
            }
        };
        match name {
            Some(name) => {
                if let Some(fault) = name_fault(&name) {
                    self.warn(Code::InvalidName, format!("the name `{label}` {fault}"));
                }
                entry.set_listed_name(&name);
            }
            None => self.warn(Code::IndexEntry, format!("the entry for {} has no name", entry.url)),
        }
        entry.description = self.read_description(&label);
        entry.line = self.position.line;
        entry.version = self.take_text("version");
        self.read_digest(&mut entry, &link_words);
        self.read_signature(&mut entry, key);
        entry.metadata = std::mem::take(&mut self.fields);
        Ok(Some(entry))
    }

    /// The entry at its link, with the words of that field's name; or why it has no link.
    fn locate(
        &mut self,
        name: Option<&str>,
        label: &str,
        is_archive: bool,
    ) -> Result<Result<(Entry, Vec<String>), String>> {
        let (base, is_0_2_0) = (self.base, self.is_0_2_0);
        let place = if is_0_2_0 { Place::IndexV2 } else { Place::IndexV1 };
        let files = self.take("files").filter(|files| files != &Value::Array(Vec::new()));
        if let Some(url) = self.take_text("url") {
            if !is_0_2_0 && files.is_none() {
                self.warn(
                    Code::IndexEntry,
                    format!("`{label}` should have `files` in this version"),
                );
            }
            let mut entry = match link::resolve_to_file(base, &url) {
                Ok(url) => Entry::new(url, place, base),
                Err(cause) => return Ok(Err(cause)),
            };
            if let Some(files) = files {
                if let Some(name) = name {
                    entry.set_listed_name(name);
                }
                self.add_files_to_link(&mut entry, files, is_archive)?;
                entry.has_extra_files = true;
            }
            return Ok(Ok((entry, Vec::new())));
        }
        if let (Some(name), Some(files)) = (name, files) {
            let entry = self.entry_from_files(files, name, place)?;
            if is_0_2_0 && entry.is_ok() {
                self.warn(Code::IndexEntry, format!("`{label}` should have `url` in this version"));
            }
            return Ok(entry.map(|entry| (entry, Vec::new())));
        }
        Ok(fields::link(&self.fields, base).and_then(|found| {
            let found = found.ok_or("it has neither `url` nor a list of `files`")?;
            self.warn(
                Code::IndexEntry,
                format!("read the `{}` of `{label}` as its `url`", found.name),
            );
            Ok((Entry::new(found.url, place, base), found.words))
        }))
    }

    fn read_description(&mut self, label: &str) -> String {
        let description = self.text_or("description", &["summary", "desc"]).unwrap_or_default();
        let length = description.chars().count();
        if description.trim().is_empty() {
            self.warn(Code::MissingDescription, format!("`{label}` has no description"));
        } else if length > MAX_DESCRIPTION_LENGTH {
            let message = format!(
                "the description of `{label}` has {length} characters; \
                 some clients skip an entry with more than {MAX_DESCRIPTION_LENGTH}"
            );
            self.warn(Code::FieldTooLong, message);
        }
        one_line(&description)
    }

    fn check_type(&mut self, label: &str) -> Option<()> {
        match self.take("type") {
            Some(Value::String(kind)) if TYPES.contains(&&*kind) => {}
            Some(Value::String(kind))
                if self.is_0_2_0 && TYPES.iter().any(|known| fields::is_spelled(&kind, known)) =>
            {
                self.warn(
                    Code::IndexEntry,
                    format!("the type of `{label}` should be spelled `skill-md` or `archive`"),
                );
            }
            Some(kind) if self.is_0_2_0 => {
                let kind = kind.to_string();
                let message = format!(
                    "skipped `{label}`: its type {} is not known, so its hash is not used either",
                    excerpt(&kind, 40)
                );
                self.warn(Code::UnknownType, message);
                return None;
            }
            None if self.is_0_2_0 => self.warn(Code::IndexEntry, format!("`{label}` has no type")),
            // Other versions define no `type`, so there it is one more unknown field.
            _ => {}
        }
        Some(())
    }

    fn read_digest(&mut self, entry: &mut Entry, link_words: &[String]) {
        // An object, such as `{"sha256": …}`, is searched below.
        let is_nested = self.fields.get("digest").is_some_and(Value::is_object);
        let digest = if is_nested { None } else { self.take("digest") };
        let is_to_the_letter = digest.as_ref().and_then(Value::as_str).is_some_and(|text| {
            text.starts_with("sha256:") && !text.contains(|c: char| c.is_ascii_uppercase())
        });
        let read =
            |value: &Value| value.as_str().map_or_else(|| Digest::from_json(value), hashes::digest);
        // No specification has these names, so they count only when they plainly hold a sha256.
        let others = ["hash", "checksum", "integrity"].map(|name| {
            self.fields.get(name).filter(|value| Digest::from_json(value).is_ok()).cloned()
        });
        for value in [digest, self.take("sha256")].iter().chain(&others).flatten() {
            match read(value).and_then(|found| agree(entry.sha256, found)) {
                Ok(found) => entry.sha256 = Some(found),
                Err(cause) => {
                    return self.listing.refuse(entry, Code::InvalidDigest, cause, self.position);
                }
            }
        }
        if entry.sha256.is_none() {
            let fields = std::mem::take(&mut self.fields);
            let file = entry.url.clone();
            entry.sha256 = self.hash_among(&fields, &file, link_words, entry);
            self.fields = fields;
        }
        if is_nested && entry.sha256.is_none() {
            let cause = Error::new(ErrorKind::InvalidDigest, "its `digest` holds no sha256");
            self.listing.refuse(entry, Code::InvalidDigest, cause, self.position);
        }
        if entry.defect.is_some() {
            return;
        }
        if self.is_0_2_0 && entry.sha256.is_none() {
            self.warn(
                Code::MissingDigest,
                format!("`{}` has no digest, so it is unverified", entry.name),
            );
        } else if self.is_0_2_0 && !is_to_the_letter {
            let message =
                format!("`{}` should give its hash as \"digest\": \"sha256:<hex>\"", entry.name);
            self.warn(Code::IndexEntry, message);
        }
    }

    /// The sha256 that `fields` give for `file`, under any name for a hash. An unreadable one
    /// refuses `entry`. Without one, any other hash gets a warning.
    fn hash_among(
        &mut self,
        fields: &Fields,
        file: &Url,
        link_words: &[String],
        entry: &mut Entry,
    ) -> Option<Digest> {
        let found = hashes::find(fields, file, link_words);
        match found.digest {
            Ok(None) => {
                if let Some((name, cause)) = found.unchecked {
                    let message =
                        format!("the `{name}` of `{}` {cause}, and is not checked", entry.name);
                    self.warn(Code::IndexEntry, message);
                }
                None
            }
            Ok(digest) => digest,
            Err(cause) => {
                self.listing.refuse(entry, Code::InvalidDigest, cause, self.position);
                None
            }
        }
    }

    fn read_signature(&mut self, entry: &mut Entry, key: &Result<SigningKey>) {
        let Some(value) = self.take("signature") else {
            return;
        };
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match key.clone().and_then(|key| Ok((key, text.parse::<Signature>()?))) {
            Ok(signature) => entry.signature = Some(signature),
            Err(cause) => self.listing.refuse(entry, Code::InvalidSignature, cause, self.position),
        }
    }
}

fn agree(first: Option<Digest>, found: Digest) -> Result<Digest> {
    if first.is_some_and(|first| first != found) {
        return Err(Error::new(ErrorKind::InvalidDigest, "it declares two different hashes"));
    }
    Ok(found)
}
