//! The outer shape of an index, and where its entries are.

use std::fmt;

use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{not_an_index, reject};
use crate::diagnostic::Position;
use crate::{Limit, Limits, Result};

pub(super) const SHAPE: &str = "an index is a JSON object with a `skills` list";

/// Values are left unparsed, so that each entry has a position and a bad one spoils only itself.
#[derive(Default, serde::Deserialize)]
pub(super) struct Document<'a> {
    #[serde(borrow, rename = "$schema")]
    pub(super) schema: Option<&'a RawValue>,
    #[serde(borrow, alias = "signingAlg")]
    pub(super) signing_alg: Option<&'a RawValue>,
    #[serde(borrow, alias = "signingKey")]
    pub(super) signing_key: Option<&'a RawValue>,
    #[serde(borrow, alias = "Skills", alias = "SKILLS")]
    skills: Option<&'a RawValue>,
    #[serde(borrow)]
    items: Option<&'a RawValue>,
    #[serde(borrow)]
    entries: Option<&'a RawValue>,
    #[serde(borrow)]
    results: Option<&'a RawValue>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

/// An entry, with its key if it is a member of an object.
type Member<'a> = (Option<String>, &'a RawValue);

pub(super) struct Entries<'a> {
    pub(super) list: Vec<Member<'a>>,
    /// Whether they are in a `skills` list.
    pub(super) is_specified: bool,
}

impl<'a> Document<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let parsed = match text.trim_start().chars().next() {
            Some('{') => serde_json::from_str(text),
            Some('[') => {
                serde_json::from_str(text).map(|list| Self { items: Some(list), ..Self::default() })
            }
            _ => return Err(reject(SHAPE, Position::START)),
        };
        parsed.map_err(|error| {
            let position = Position { line: error.line().max(1), column: error.column().max(1) };
            not_an_index(&error, position)
        })
    }

    fn collection(&self) -> Option<&'a RawValue> {
        self.skills.or(self.items).or(self.entries).or(self.results).or(self.data)
    }

    pub(super) fn entries(&self, limits: &Limits) -> Result<Option<Entries<'a>>> {
        let Some(outer) = self.collection() else { return Ok(None) };
        let is_list = |raw: &RawValue| raw.get().starts_with('[');
        // An API may wrap its answer once more, as in `{"data": {"skills": […]}}`.
        let inner = Some(outer).filter(|outer| !is_list(outer)).and_then(|outer| {
            Self::parse(outer.get()).ok()?.collection().filter(|inner| is_list(inner))
        });
        let collection = inner.unwrap_or(outer);
        let mut reader = serde_json::Deserializer::from_str(collection.get());
        let Ok(list) = reader.deserialize_any(Members(limits)) else { return Ok(None) };
        limits.check(Limit::ListedSkills, list.len())?;
        Ok(Some(Entries { list, is_specified: self.skills.is_some_and(is_list) }))
    }
}

/// Collects the members of a list or an object, up to the first that is over the limit.
struct Members<'a>(&'a Limits);

impl Members<'_> {
    fn collect<'a, E>(
        &self,
        mut next: impl FnMut() -> Result<Option<Member<'a>>, E>,
    ) -> Result<Vec<Member<'a>>, E> {
        let mut list = Vec::new();
        while let Some(member) = next()? {
            if list.len() as u64 <= self.0.get(Limit::ListedSkills) {
                list.push(member);
            }
        }
        Ok(list)
    }
}

impl<'a> Visitor<'a> for Members<'_> {
    type Value = Vec<Member<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        self.collect(|| Ok(list.next_element()?.map(|entry| (None, entry))))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        self.collect(|| Ok(object.next_entry()?.map(|(name, entry)| (Some(name), entry))))
    }
}
