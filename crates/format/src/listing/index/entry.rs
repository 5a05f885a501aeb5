//! One entry of an index.

use serde_json::Value;
use url::Url;

use super::fields::{self, Fields};
use super::hashes;
use crate::diagnostic::Position;
use crate::entry::{MAX_LISTED_NAME_LENGTH, version_text};
use crate::listing::builder::ListingBuilder;
use crate::listing::merge::agree;
use crate::signature::Signature;
use crate::skill_md::{MAX_DESCRIPTION_LENGTH, name_fault};
use crate::text::{excerpt, one_line};
use crate::{Code, Digest, Entry, Place, Result, SigningKey, link};

const TYPES: [&str; 2] = ["skill-md", "archive"];

pub(super) struct EntryReader<'a, 'limits> {
    pub(super) fields: Fields,
    pub(super) base: &'a Url,
    pub(super) is_0_2_0: bool,
    pub(super) position: Position,
    pub(super) listing: &'a mut ListingBuilder<'limits>,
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

    pub(super) fn warn(&mut self, code: Code, message: impl AsRef<str>) {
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

    pub(super) fn read(&mut self, key: &Result<SigningKey>) -> Result<Option<Entry>> {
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
            self.listing.refuse_hash(entry, "its `digest` holds no sha256", self.position);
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
    pub(super) fn hash_among(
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
