//! The `<!-- skill: {JSON} -->` comment of an entry.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::diagnostic::Position;
use crate::entry::{field_footprint, version_text};
use crate::listing::builder::ListingBuilder;
use crate::listing::merge::agree;
use crate::text::{json_fault, strip_prefix_ignoring_case};
use crate::{Code, Digest, Entry};

/// Whether the HTML comment `text` seems to declare the skill's hash, readable or not.
pub(super) fn names_hash(text: &str) -> bool {
    Comment::parse(text).map_or_else(|| holds_hash(text), |comment| comment.names_hash())
}

/// Whether `text` spells out a hash that may be the skill's, in whatever form.
fn holds_hash(text: &str) -> bool {
    let has_digits = text.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= 64);
    has_digits && Comment(text).names_hash() && !text.contains("skills-memory")
}

/// The text of a skill comment from its JSON on. It may run past the comment's end, because a
/// `-->` inside the JSON ends the comment for Markdown but not for us.
pub(super) struct Comment<'a>(&'a str);

impl<'a> Comment<'a> {
    /// Recognises a skill comment in text that starts at `<!--`.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let rest = strip_prefix_ignoring_case(text.strip_prefix("<!--")?.trim_start(), "skill")?
            .trim_start();
        let json = rest.strip_prefix(':').or(rest.starts_with('{').then_some(rest))?;
        Some(Self(json.trim_start()))
    }

    /// Whether the text mentions the skill's own hash, which `tool_sha256` is not.
    fn names_hash(&self) -> bool {
        let text = self.0.to_ascii_lowercase();
        text.match_indices("sha256").any(|(offset, _)| !text[..offset].ends_with('_'))
    }

    /// The fields in order, repeated ones included: a map would hide the first of two hashes.
    fn fields(&self) -> Result<Vec<(String, Value)>, String> {
        struct Fields;
        impl<'de> Visitor<'de> for Fields {
            type Value = Vec<(String, Value)>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a JSON object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        let mut values =
            serde_json::Deserializer::from_str(self.0).into_iter::<&serde_json::value::RawValue>();
        let json = values.next().ok_or("it is empty")?.map_err(|_| "it is not valid JSON")?;
        if !self.0[values.byte_offset()..].trim_start().starts_with("-->") {
            return Err("its JSON is not followed by `-->`".to_owned());
        }
        (serde_json::Deserializer::from_str(json.get()).deserialize_map(Fields))
            .map_err(|error| json_fault(&error))
    }

    pub(super) fn apply(
        &self,
        entry: &mut Entry,
        position: Position,
        listing: &mut ListingBuilder<'_>,
    ) -> crate::Result<()> {
        let fields = match self.fields() {
            Ok(fields) => fields,
            Err(cause) if self.names_hash() => {
                let message = format!("its comment names a sha256, but {cause}");
                listing.refuse_hash(entry, message, position);
                return Ok(());
            }
            Err(cause) => {
                let message = format!("ignored the comment of `{}`: {cause}", entry.name);
                listing.warn(Code::InvalidComment, message, position);
                return Ok(());
            }
        };
        let mut unread_hash = None;
        for (key, value) in fields {
            match key.trim().to_ascii_lowercase().as_str() {
                "version" => entry.version = version_text(&value),
                "sha256" => {
                    match Digest::from_json(&value).and_then(|it| agree(entry.sha256, it)) {
                        Ok(digest) => entry.sha256 = Some(digest),
                        Err(cause) => listing.refuse(entry, Code::InvalidDigest, cause, position),
                    }
                }
                name => {
                    if !name.starts_with("tool")
                        && !name.ends_with("_sha256")
                        && holds_hash(&value.to_string())
                    {
                        unread_hash = Some(key.clone());
                    }
                    listing.budget.spend(field_footprint(&key, &value))?;
                    entry.metadata.insert(key, value);
                }
            }
        }
        if let Some(key) = unread_hash.filter(|_| entry.sha256.is_none()) {
            let message = format!("its comment has a sha256 under `{key}` instead of `sha256`");
            listing.refuse_hash(entry, message, position);
        }
        Ok(())
    }
}
