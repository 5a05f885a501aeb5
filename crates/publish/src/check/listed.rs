//! One listing, held to the letter.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;
use skillfetch_format::{
    Code, Diagnostic, Entry, Listing, Place, Profile, SCHEMA_0_2_0, UnknownSchema, Url,
};
use skillfetch_oms::Signer;

use crate::document::Document;
use crate::skill_rules::Rules;
use crate::{Base, Problem, exposure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    LlmsTxt,
    Index,
    AgentsTxt,
}

pub(super) struct Listed {
    pub(super) url: Url,
    pub(super) format: Format,
    pub(super) document: Document,
    pub(super) listing: Listing,
    /// The key that an index names.
    pub(super) key: Option<Signer>,
    /// The `type` that an index gives for each URL.
    pub(super) types: HashMap<Url, String>,
    /// The lines on which entries start, in order.
    starts: Vec<usize>,
}

/// An entry, and the listing that it is in.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub(super) listed: &'a Listed,
    pub(super) entry: &'a Entry,
}

impl Listed {
    /// Reads a listing, and reports what can be told without following a link.
    pub(super) fn read(
        label: &str,
        bytes: &[u8],
        url: &Url,
        format: Format,
        Rules { profile, limits }: &Rules,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        if exposure::is_private_key(bytes) {
            problems.push(exposure::exposed(label));
            return None;
        }
        let document = Document::new(label, bytes);
        let parsed = match format {
            Format::LlmsTxt => Listing::from_llms_txt(bytes, url, limits),
            Format::AgentsTxt => Listing::from_agents_txt(bytes, url, limits),
            // The schema is an error of its own, which should not hide those of the entries.
            Format::Index => Listing::from_index(bytes, url, UnknownSchema::Read, limits),
        };
        let parsed =
            if *profile == Profile::Lenient { parsed } else { parsed.map(Listing::into_strict) };
        let remarks =
            parsed.as_ref().map_or_else(|error| error.diagnostics(), Listing::diagnostics);
        // A file that the parser turned down may be too large to read whole.
        let json = (format == Format::Index && parsed.is_ok())
            .then(|| serde_json::from_str(&document.text).ok());
        let json: Value = json.flatten().unwrap_or_default();
        let lacks_schema = json["$schema"].is_null()
            && json["skills"]
                .as_array()
                .is_some_and(|all| all.iter().any(|it| it["url"].is_string()));
        let restate = |remark: &Diagnostic| {
            let mut problem = document.remark(remark);
            if lacks_schema && problem.code == Code::IndexEntry {
                problem = problem
                    .with_detail("without `$schema`, an index is read as version 0.1.0")
                    .with_fix(format!(
                        "add \"$schema\": \"{SCHEMA_0_2_0}\" at the top of the index"
                    ));
            }
            Problem { message: Base::shown(&problem.message), ..problem }
        };
        problems.extend(remarks.iter().map(restate));
        let listing = parsed.ok()?;
        if format == Format::LlmsTxt {
            problems.extend(document.lone_carriage_returns());
        }

        let types = json["skills"].as_array().into_iter().flatten().filter_map(|entry| {
            Some((url.join(entry["url"].as_str()?).ok()?, entry["type"].as_str()?.to_lowercase()))
        });
        let mut starts: Vec<usize> =
            listing.skills().iter().chain(listing.other_links()).map(Entry::line).collect();
        starts.sort_unstable();
        let listed = Self {
            url: url.clone(),
            format,
            key: json["signing_key"].as_str().and_then(|key| key.parse().ok()),
            types: types.collect(),
            starts,
            document,
            listing,
        };
        listed.check_entries(problems);
        Some(listed)
    }

    fn check_entries(&self, problems: &mut Vec<Problem>) {
        let mut names = HashSet::new();
        for entry in self.listing.skills() {
            let name = entry.name();
            let mut report =
                |problem: Problem, needle: &str| problems.push(self.at(problem, entry, needle));
            if !names.insert(name) {
                report(
                    Problem::error(Code::DuplicateEntry, format!("two skills are called `{name}`")),
                    name,
                );
            }
            if entry.defect().is_some() {
                continue;
            }
            if self.has_ed25519_key() && entry.signature().is_none() {
                let message = format!("the index has a signing key, and `{name}` has no signature");
                report(Problem::warning(Code::MissingSignature, message), name);
            }
        }
    }

    /// Reports the entries without a hash. Clients take one from any listing that has it for the same
    /// URL, so `hashed` has those URLs, if the site's other listings are known.
    pub(super) fn check_digests(
        &self,
        hashed: Option<&HashSet<&Url>>,
        problems: &mut Vec<Problem>,
    ) {
        let outcome = match hashed {
            Some(_) => "clients cannot verify it",
            None => "it is verified only if another listing of the site has one",
        };
        for entry in self.listing.skills() {
            // The parser has reported it for a 0.2.0 index, where the hash is required.
            let is_reported = entry.defect().is_some() || entry.place() == Place::IndexV2;
            let is_hashed =
                entry.sha256().is_some() || hashed.is_some_and(|urls| urls.contains(entry.url()));
            if !is_reported && !is_hashed {
                let message = format!("`{}` declares no sha256, so {outcome}", entry.name());
                problems.push(self.at(Problem::warning(Code::MissingDigest, message), entry, ""));
            }
        }
    }

    /// Only such a key signs the entries. Any other signs each archive from within.
    pub(super) fn has_ed25519_key(&self) -> bool {
        self.key.as_ref().is_some_and(|key| key.id().ed25519_bytes().is_some())
    }

    /// Points `problem` at `needle` in `entry`, or else at its first line.
    pub(super) fn at(&self, problem: Problem, entry: &Entry, needle: &str) -> Problem {
        self.document.at_text(problem, self.lines(entry), needle)
    }

    fn lines(&self, entry: &Entry) -> Range<usize> {
        let next = self.starts.get(self.starts.partition_point(|line| *line <= entry.line()));
        entry.line()..next.copied().unwrap_or(usize::MAX)
    }

    /// Points `problem` at the link of `entry`, as far as the listing spells it out.
    pub(super) fn at_link(&self, problem: &Problem, entry: &Entry) -> Problem {
        let path = entry.url().path();
        let tails =
            path.match_indices('/').flat_map(|(offset, _)| [&path[offset..], &path[offset + 1..]]);
        let mut needles = [entry.url().as_str()].into_iter().chain(tails).take(8);
        let lines = self.lines(entry);
        let needle = needles.find(|needle| self.document.find(&lines, needle).is_some());
        self.at(problem.clone(), entry, needle.unwrap_or_default())
    }

    pub(super) fn at_digest(&self, problem: Problem, entry: &Entry) -> Problem {
        self.at(
            problem,
            entry,
            &entry.sha256().map(|digest| digest.to_string()).unwrap_or_default(),
        )
    }
}
