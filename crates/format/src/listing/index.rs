//! The well-known indexes, versions 0.1.0 and 0.2.0.

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use url::Url;

use crate::diagnostic::Position;
use crate::entry::{MAX_LISTED_NAME_LENGTH, version_text};
use crate::listing::builder::ListingBuilder;
use crate::signature::Signature;
use crate::skill_md::{MAX_DESCRIPTION_LENGTH, name_fault};
use crate::text::{Lines, excerpt, json_fault, one_line};
use crate::{
    Code, Diagnostic, Digest, Entry, Error, ErrorKind, FilePath, Limit, Place, Result, SigningKey,
    link,
};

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

#[derive(serde::Deserialize)]
struct Document<'a> {
    #[serde(rename = "$schema")]
    schema: Option<Value>,
    signing_alg: Option<Value>,
    signing_key: Option<Value>,
    /// Left unparsed so that each entry has a position, and a bad one spoils only itself.
    #[serde(borrow, alias = "Skills", alias = "SKILLS")]
    skills: Vec<&'a RawValue>,
}

pub(crate) fn read(
    text: &str,
    base: &Url,
    unknown_schema: UnknownSchema,
    listing: &mut ListingBuilder<'_>,
) -> Result<()> {
    let document = parse(text)?;
    listing.limits.check(Limit::ListedSkills, document.skills.len())?;
    let lines = Lines::new(text);
    let is_0_2_0 = document.schema.as_ref().is_some_and(|schema| schema == SCHEMA_0_2_0);
    if let Some(schema) = document.schema.as_ref().filter(|_| !is_0_2_0) {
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
    let key = signing_key(&document);
    for raw in &document.skills {
        let position = lines.position(raw.get().as_ptr().addr() - text.as_ptr().addr());
        let fields = match serde_json::from_str(raw.get()) {
            Ok(fields) => fields,
            Err(error) => {
                let message = format!("skipped an entry: {}", json_fault(&error));
                listing.warn(Code::IndexEntry, message, position);
                continue;
            }
        };
        let mut reader = EntryReader { fields, base, is_0_2_0, position, listing };
        if let Some(entry) = reader.read(&key) {
            listing.skill(entry, position)?;
        }
    }
    Ok(())
}

fn parse(text: &str) -> Result<Document<'_>> {
    let reject = |message: String, position: Position| {
        let cause = Diagnostic::error(Code::InvalidIndex, message).at(position);
        Error::rejected(ErrorKind::InvalidContent, cause, Vec::new())
    };
    if !text.trim_start().starts_with('{') {
        return Err(reject(
            "an index is a JSON object with a `skills` list".into(),
            Position::START,
        ));
    }
    serde_json::from_str(text).map_err(|error| {
        let position = Position { line: error.line().max(1), column: error.column().max(1) };
        reject(format!("not a skill index: {}", json_fault(&error)), position)
    })
}

/// The key for the entries' signatures, or why none of them can be checked.
fn signing_key(document: &Document<'_>) -> Result<SigningKey> {
    let fail = |message: String| Err(Error::new(ErrorKind::BadSignature, message));
    match (&document.signing_alg, &document.signing_key) {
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
    fields: Map<String, Value>,
    base: &'a Url,
    is_0_2_0: bool,
    position: Position,
    listing: &'a mut ListingBuilder<'limits>,
}

impl EntryReader<'_, '_> {
    /// Takes a field out, so that what remains at the end is the entry's metadata.
    fn take(&mut self, name: &str) -> Option<Value> {
        let key = self.fields.keys().find(|key| key.eq_ignore_ascii_case(name))?.clone();
        self.fields.shift_remove(&key).filter(|value| !value.is_null())
    }

    fn take_text(&mut self, name: &str) -> Option<String> {
        self.take(name).as_ref().and_then(version_text)
    }

    fn warn(&mut self, code: Code, message: impl AsRef<str>) {
        self.listing.warn(code, message, self.position);
    }

    fn read(&mut self, key: &Result<SigningKey>) -> Option<Entry> {
        let name =
            self.take_text("name").map(|name| one_line(&excerpt(&name, MAX_LISTED_NAME_LENGTH)));
        let label = excerpt(name.as_deref().unwrap_or("(no name)"), 70).into_owned();
        self.check_type(&label)?;
        // Some indexes say `path`; beside `files`, though, that is only the skill's folder.
        let url = self
            .take_text("url")
            .or_else(|| (!self.fields.contains_key("files")).then(|| self.take_text("path"))?);
        let place = if self.is_0_2_0 { Place::IndexV2 } else { Place::IndexV1 };
        let located = match (&url, &name) {
            (Some(url), _) => {
                link::resolve_to_file(self.base, url).map(|url| Entry::new(url, place, self.base))
            }
            (None, Some(name)) => self.entry_from_files(name, place),
            (None, None) => Err("it has neither `name` nor `url`".to_owned()),
        };
        let mut entry = located
            .map_err(|cause| self.warn(Code::IndexEntry, format!("skipped `{label}`: {cause}")))
            .ok()?;
        if self.is_0_2_0 != url.is_some() {
            let expected = if self.is_0_2_0 { "url" } else { "files" };
            self.warn(
                Code::IndexEntry,
                format!("`{label}` should have `{expected}` in this version"),
            );
        }
        match name {
            Some(name) => {
                if let Some(fault) = name_fault(&name) {
                    self.warn(Code::InvalidName, format!("the name `{label}` {fault}"));
                }
                entry.name = name;
            }
            None => self.warn(Code::IndexEntry, format!("the entry for {} has no name", entry.url)),
        }
        entry.description = self.read_description(&label);
        entry.line = self.position.line;
        entry.version = self.take_text("version");
        self.read_digest(&mut entry);
        self.read_signature(&mut entry, key);
        entry.metadata = std::mem::take(&mut self.fields);
        Some(entry)
    }

    fn read_description(&mut self, label: &str) -> String {
        let description = self.take_text("description").unwrap_or_default();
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
                if self.is_0_2_0 && TYPES.contains(&&*kind.to_lowercase()) =>
            {
                self.warn(
                    Code::IndexEntry,
                    format!("the type of `{label}` should be in lower case"),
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

    fn read_digest(&mut self, entry: &mut Entry) {
        let digest = self.take("digest");
        let is_to_the_letter = digest.as_ref().and_then(Value::as_str).is_some_and(|text| {
            text.starts_with("sha256:") && !text.contains(|c: char| c.is_ascii_uppercase())
        });
        // No specification has these names, so they count only when they plainly hold a sha256.
        let others = ["hash", "checksum", "integrity"].map(|name| {
            self.fields.get(name).filter(|value| Digest::from_json(value).is_ok()).cloned()
        });
        for value in [digest, self.take("sha256")].iter().chain(&others).flatten() {
            let cause = match (Digest::from_json(value), entry.sha256) {
                (Ok(found), Some(first)) if found != first => {
                    Error::new(ErrorKind::InvalidDigest, "it declares two different hashes")
                }
                (Ok(found), _) => {
                    entry.sha256 = Some(found);
                    continue;
                }
                (Err(cause), _) => cause,
            };
            return self.listing.refuse(entry, Code::InvalidDigest, cause, self.position);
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

    /// Reads the 0.1.0 form, in which `files` live under `<name>/`.
    fn entry_from_files(&mut self, name: &str, place: Place) -> Result<Entry, String> {
        let Some(Value::Array(files)) = self.take("files") else {
            return Err("it has neither `url` nor a list of `files`".to_owned());
        };
        let files: Vec<&str> = (files.iter().map(Value::as_str).collect::<Option<_>>())
            .ok_or("its `files` are not all strings")?;
        let main = *(files.iter())
            .filter(|file| {
                file.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case("SKILL.md"))
            })
            .min_by_key(|file| file.len())
            .ok_or("its `files` have no SKILL.md")?;
        // Real indexes also write the name before each file, which makes them relative to the index.
        let folder =
            if main.starts_with(&format!("{name}/")) { String::new() } else { format!("{name}/") };
        let base = self.base;
        let locate = |file: &str| -> Result<Url> {
            let invalid = |cause: String| Error::new(ErrorKind::InvalidContent, cause);
            if file.contains("://") || file.starts_with('/') {
                return link::resolve(base, file).map_err(invalid);
            }
            let path: FilePath = format!("{folder}{}", file.trim_start_matches("./")).parse()?;
            link::beside(base, &path).ok_or_else(|| invalid(format!("`{path}` has no URL")))
        };
        let mut entry = Entry::new(locate(main).map_err(|cause| cause.to_string())?, place, base);
        name.clone_into(&mut entry.name);
        for file in files.into_iter().filter(|file| *file != main && !file.ends_with('/')) {
            let added = locate(file).and_then(|url| {
                self.listing.limits.check(Limit::Files, entry.files.len() + 2)?;
                if let Some(path) = link::path_below(&entry.url, &url) {
                    entry.files.insert(path.parse()?, url);
                } else {
                    let message =
                        format!("`{file}` is outside the folder of `{name}`, and is left out");
                    self.warn(Code::IndexEntry, message);
                }
                Ok(())
            });
            if let Err(cause) = added {
                self.listing.refuse(&mut entry, Code::IndexEntry, cause, self.position);
                break;
            }
        }
        Ok(entry)
    }
}
