//! The 0.2.0 index. Entries and fields that are not ours stay.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize as _;
use serde_json::{Map, Value, json};
use skillfetch_format::{Code, Digest, Limit, Limits, Listing, SCHEMA_0_2_0, UnknownSchema};
use skillfetch_oms::Signer as PublicKey;

use super::Published;
use super::ownership::{Current, Leftover, Ownership, RECORD_FORMAT, Record, Setup, by_name};
use super::signing::Signer;
use super::sources::Skill;
use crate::document::Document;
use crate::layout::INDEX;
use crate::{Base, Problem, disk};

const RECORD_KEY: &str = "skillfetch";
const REPAIR: &str = "correct the index, or delete it to have it written anew; then pass --base, --from and --cert again";

type Fields = Map<String, Value>;

pub(super) struct Index {
    document: Document,
    before: Fields,
    after: Fields,
    record: Record,
}

/// How the site in `folder` was last published, if it has an index that `publish` could update.
pub(crate) fn recorded(folder: &Path, limits: &Limits) -> Option<Record> {
    let path = Some(folder.join(INDEX)).filter(|path| path.is_file())?;
    let bytes = disk::read(&path, Limit::ListingBytes, limits).ok()?;
    Some(Index::read("", Some(&bytes), limits, &mut Vec::new())?.record)
}

impl Index {
    /// The index, unless it cannot be changed without losing something.
    pub(super) fn read(
        label: &str,
        bytes: Option<&[u8]>,
        limits: &Limits,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let document = Document::new(label, bytes.unwrap_or_default());
        let Some(bytes) = bytes else {
            return Some(Self {
                document,
                before: Fields::new(),
                after: Fields::new(),
                record: Record::default(),
            });
        };
        if let Err(error) =
            Listing::from_index(bytes, &Base::default().url(INDEX), UnknownSchema::Skip, limits)
        {
            problems.extend(
                error.diagnostics().iter().map(|remark| document.remark(remark).with_fix(REPAIR)),
            );
            return None;
        }
        let before: Fields = serde_json::from_str(&document.text).unwrap_or_default();
        let record = match before.get(RECORD_KEY) {
            _ if before.get("$schema") != Some(&SCHEMA_0_2_0.into())
                || !before.contains_key("skills") =>
            {
                let fix = format!(
                    "give it \"$schema\": \"{SCHEMA_0_2_0}\" and `skills` of that version, or delete it to have it written anew"
                );
                Err(Problem::error(Code::UnknownSchema, "this is not an index of version 0.2.0")
                    .with_fix(fix))
            }
            Some(record) if record["format"].as_u64() > Some(RECORD_FORMAT) => {
                Err(Problem::error(Code::InvalidIndex, "a newer skillfetch wrote this index")
                    .with_fix("upgrade skillfetch"))
            }
            Some(record) => Record::deserialize(record).map_err(|cause| {
                Problem::error(
                    Code::InvalidIndex,
                    format!("`{RECORD_KEY}` cannot be read: {cause}"),
                )
                .with_fix(REPAIR)
            }),
            None => Ok(Record::default()),
        };
        let record = record.map_err(|problem| problems.push(problem.in_file(label))).ok()?;
        // `update` makes the long fields anew, and here only their places are kept.
        let after = before.iter().map(|(key, value)| {
            let is_rewritten = key == "skills" || key == RECORD_KEY;
            (key.clone(), if is_rewritten { Value::Null } else { value.clone() })
        });
        Some(Self { document, after: after.collect(), before, record })
    }

    pub(super) fn record(&self) -> &Record {
        &self.record
    }

    fn entries(&self) -> impl Iterator<Item = &Value> {
        self.before.get("skills").and_then(Value::as_array).into_iter().flatten()
    }

    /// The hash that each name is listed with.
    pub(super) fn digests(&self) -> HashMap<String, Digest> {
        let read = |entry: &Value| {
            let digest = entry["digest"].as_str()?.strip_prefix("sha256:")?.parse().ok()?;
            Some((entry["name"].as_str()?.to_owned(), digest))
        };
        self.entries().filter_map(read).collect()
    }

    /// Whether its archives were published with a signature over SKILL.md, and no other.
    pub(super) fn is_partly_signed(&self) -> bool {
        !self.record.setup.signed_whole
            && self
                .entries()
                .any(|entry| entry["type"] == "archive" && entry["signature"].is_string())
    }

    /// The key that it names. Taking a damaged one for none would drop every signature.
    pub(super) fn key(&self, problems: &mut Vec<Problem>) -> Option<PublicKey> {
        let written = self.before.get("signing_key").filter(|key| !key.is_null())?;
        let key = written.as_str().and_then(|key| key.parse().ok());
        if key.is_none() {
            let problem = Problem::error(Code::InvalidSignature, "`signing_key` cannot be read")
                .with_fix(REPAIR);
            problems.push(self.document.at_text(problem, 1..usize::MAX, "signing_key"));
        }
        key
    }

    pub(super) fn update(
        &mut self,
        published: &[(&Skill, Published)],
        ownership: &Ownership<'_>,
        signer: &Signer<'_>,
        setup: Setup,
        problems: &mut Vec<Problem>,
    ) {
        let skills = by_name(published);
        let mut writer = EntryWriter { document: &self.document, ownership, signer, problems };
        let (mut entries, mut listed) = (Vec::new(), HashSet::new());
        for entry in self.entries() {
            let name = ownership.name_in(INDEX, entry["url"].as_str().unwrap_or_default());
            match (name.and_then(|name| skills.get(&*name)), entry.as_object()) {
                (Some((skill, published)), Some(fields)) => {
                    listed.insert(skill.name.as_str());
                    entries.push(writer.own(fields.clone(), skill, published));
                }
                _ => entries.extend(writer.leftover(entry, &skills)),
            }
        }
        entries.extend(
            (published.iter().filter(|(skill, _)| !listed.contains(skill.name.as_str())))
                .map(|(skill, published)| writer.own(Fields::new(), skill, published)),
        );

        let fields = &mut self.after;
        fields.insert("$schema".into(), SCHEMA_0_2_0.into());
        if signer.key() != signer.old_key.as_ref() || !fields.contains_key("signing_key") {
            let algorithm = signer
                .identity
                .as_ref()
                .map(|it| if it.is_ed25519() { "ed25519" } else { "ecdsa" });
            set(fields, "signing_alg", algorithm.map(Into::into));
            set(fields, "signing_key", signer.key().map(|key| json!(key)));
        }
        fields.insert("skills".into(), entries.into());
        fields.insert(
            RECORD_KEY.into(),
            json!(ownership.record(published.iter().map(|(skill, _)| *skill), setup)),
        );
    }

    /// The new text, unless nothing has changed: a formatter's work is no reason to write.
    pub(super) fn text(&self) -> Option<String> {
        (self.after != self.before).then(|| {
            let text = serde_json::to_string_pretty(&self.after).unwrap_or_default() + "\n";
            if self.document.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
        })
    }
}

pub(super) fn set(fields: &mut Fields, key: &str, value: Option<Value>) {
    match value {
        Some(value) => fields.insert(key.to_owned(), value),
        None => fields.shift_remove(key),
    };
}

struct EntryWriter<'a> {
    document: &'a Document,
    ownership: &'a Ownership<'a>,
    signer: &'a Signer<'a>,
    problems: &'a mut Vec<Problem>,
}

impl EntryWriter<'_> {
    fn report(&mut self, problem: Problem, needle: &str) {
        self.problems.push(self.document.at_text(problem, 1..usize::MAX, needle));
    }

    fn own(&mut self, mut fields: Fields, skill: &Skill, published: &Published) -> Value {
        let text = |key: &str| fields.get(key).and_then(Value::as_str);
        let listed = text("description").unwrap_or_default();
        let description = match self.ownership.may_describe(skill, listed) {
            Ok(()) => skill.description.clone(),
            Err(problem) => {
                self.report(*problem, listed);
                listed.to_owned()
            }
        };
        let existing = text("signature").and_then(|signature| signature.parse().ok());
        let changes = [
            ("name", Some(json!(skill.name))),
            ("type", Some(if skill.is_archive { "archive" } else { "skill-md" }.into())),
            ("description", Some(description.into())),
            ("url", Some(self.ownership.link(INDEX, &published.path, text("url")).into())),
            ("digest", Some(format!("sha256:{}", published.sha256).into())),
            // Another generator's copy of the hash must not come to contradict it.
            ("sha256", text("sha256").map(|_| json!(published.sha256))),
            ("version", self.ownership.version(skill, fields.get("version"))),
            (
                "signature",
                self.signer
                    .sign_skill_md(skill, existing, self.problems)
                    .map(|signature| json!(signature)),
            ),
        ];
        for (key, value) in changes {
            set(&mut fields, key, value);
        }
        fields.into()
    }

    fn leftover(&mut self, entry: &Value, skills: &Current<'_>) -> Option<Value> {
        let [link, name, description] =
            ["url", "name", "description"].map(|key| entry[key].as_str().unwrap_or_default());
        let Leftover::Keep(problem) =
            self.ownership.leftover(INDEX, link, name, Some(description), skills)
        else {
            return None;
        };
        if let Some(problem) = problem {
            self.report(*problem, link);
        }
        if entry.get("signature").is_some() && self.signer.key() != self.signer.old_key.as_ref() {
            let problem = Problem::error(
                Code::BadSignature,
                format!("`{name}` is signed with the key that is going"),
            )
            .with_fix("delete that entry's `signature` first");
            self.report(problem, link);
        }
        Some(entry.clone())
    }
}
