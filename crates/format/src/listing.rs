//! What one or more documents offer.

use std::collections::{HashMap, HashSet};

use serde::ser::SerializeStruct as _;
use url::Url;

use crate::diagnostic::Position;
use crate::text::decode_document;
use crate::{
    Code, Diagnostic, Entry, Error, ErrorKind, Limit, Limits, Result, Severity, UnknownSchema,
    agents_txt, index, llms, merge,
};

/// A hostile file could otherwise turn each two of its bytes into a remark.
const MAX_DIAGNOSTICS: usize = 1000;

/// The skills that a site offers, and what was odd about the way it does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub(crate) skills: Vec<Entry>,
    pub(crate) other_links: Vec<Entry>,
    pub(crate) index_links: Vec<Url>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Listing {
    /// Reads an llms.txt that was served from `base`.
    pub fn from_llms_txt(bytes: &[u8], base: &Url, limits: &Limits) -> Result<Self> {
        Self::read(bytes, limits, |text, builder| llms::read(text, base, builder))
    }

    /// Reads a well-known index, of version 0.1.0 or 0.2.0, that was served from `base`.
    pub fn from_index(
        bytes: &[u8],
        base: &Url,
        schema: UnknownSchema,
        limits: &Limits,
    ) -> Result<Self> {
        Self::read(bytes, limits, |text, builder| index::read(text, base, schema, builder))
    }

    /// Reads an agents.txt that was served from `base`.
    pub fn from_agents_txt(bytes: &[u8], base: &Url, limits: &Limits) -> Result<Self> {
        Self::read(bytes, limits, |text, builder| agents_txt::read(text, base, builder))
    }

    fn read(
        bytes: &[u8],
        limits: &Limits,
        parse: impl FnOnce(&str, &mut ListingBuilder<'_>) -> Result<()>,
    ) -> Result<Self> {
        limits.check(Limit::ListingBytes, bytes.len())?;
        let mut builder =
            ListingBuilder { listing: Self::default(), by_url: HashMap::new(), limits };
        let text = decode_document(bytes, &mut builder.listing.diagnostics)?;
        parse(&text, &mut builder)?;
        let mut listing = builder.listing;
        merge::doubtful_links(&mut listing.skills, &mut listing.other_links);
        listing.diagnostics.sort_by_key(Diagnostic::line);
        Ok(listing)
    }

    /// The listing of one skill that was named by its own URL.
    #[doc(hidden)]
    pub fn of(entry: Entry) -> Self {
        Self { skills: vec![entry], ..Self::default() }
    }

    /// Adds the listing that was read from `document`. One skill found in several places becomes
    /// one entry, with the strongest proof.
    #[doc(hidden)]
    pub fn merge(&mut self, other: Self, document: &Url) {
        merge::entries(&mut self.skills, other.skills);
        self.other_links.extend(other.other_links);
        merge::doubtful_links(&mut self.skills, &mut self.other_links);
        self.index_links.extend(other.index_links);
        self.diagnostics
            .extend(other.diagnostics.into_iter().map(|remark| remark.in_document(document)));
    }

    /// Like [`merge`](Self::merge), but takes only proof from `other`, and no skill that is not linked here.
    #[doc(hidden)]
    pub fn strengthen(&mut self, other: Self, document: &Url) {
        let count = self.skills.len();
        let linked: HashSet<Url> = self.other_links.iter().map(|link| link.url.clone()).collect();
        self.merge(other, document);
        self.skills.extract_if(count.., |skill| !linked.contains(&skill.url)).for_each(drop);
    }

    /// Adds a remark about how the listing was found.
    #[doc(hidden)]
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Holds the document to the letter: every warning becomes an error.
    #[doc(hidden)]
    pub fn into_strict(mut self) -> Self {
        for remark in &mut self.diagnostics {
            if remark.severity() == Severity::Warning {
                *remark = remark.clone().into_error();
            }
        }
        self
    }

    /// The skills, in the order listed, with those that have a [defect](Entry::defect).
    pub fn skills(&self) -> &[Entry] {
        &self.skills
    }

    /// Links under a skills heading that may not be skills. Their content decides.
    pub fn other_links(&self) -> &[Entry] {
        &self.other_links
    }

    /// The well-known indexes that an llms.txt links to.
    #[doc(hidden)]
    pub fn index_links(&self) -> &[Url] {
        &self.index_links
    }

    /// Roughly the memory that it takes.
    #[doc(hidden)]
    pub fn footprint(&self) -> usize {
        let remarks =
            self.diagnostics.iter().map(|remark| size_of_val(remark) + remark.message().len());
        self.skills.iter().chain(&self.other_links).map(Entry::footprint).chain(remarks).sum()
    }

    /// The liberties taken and the entries skipped.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl serde::Serialize for Listing {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // An entry with an unreadable hash must not look like one that declares none.
        let (skills, refused): (Vec<&Entry>, Vec<&Entry>) =
            self.skills.iter().partition(|entry| entry.defect.is_none());
        let mut fields = serializer.serialize_struct("Listing", 4)?;
        fields.serialize_field("skills", &skills)?;
        fields.serialize_field("refused", &refused)?;
        fields.serialize_field("other_links", &self.other_links)?;
        fields.serialize_field("diagnostics", &self.diagnostics)?;
        fields.end()
    }
}

/// Collects the entries of one document within the limits.
pub(crate) struct ListingBuilder<'a> {
    listing: Listing,
    by_url: HashMap<Url, usize>,
    pub(crate) limits: &'a Limits,
}

impl ListingBuilder<'_> {
    pub(crate) fn has_skills(&self) -> bool {
        !self.listing.skills.is_empty()
    }

    pub(crate) fn skill(&mut self, entry: Entry, position: Position) -> Result<()> {
        let Some(&known) = self.by_url.get(&entry.url) else {
            self.by_url.insert(entry.url.clone(), self.listing.skills.len());
            self.listing.skills.push(entry);
            return self.limits.check(Limit::ListedSkills, self.listing.skills.len());
        };
        let first = &mut self.listing.skills[known];
        let message = format!("{} is already listed on line {}", entry.url, first.line);
        let was_sound = first.defect.is_none() && entry.defect.is_none();
        merge::same_url(first, entry);
        let remark = match first.defect.as_ref().filter(|_| was_sound) {
            Some(conflict) => Diagnostic::error(Code::InvalidDigest, conflict.to_string()),
            None => Diagnostic::warning(Code::DuplicateEntry, message),
        };
        self.remark(remark.at(position));
        Ok(())
    }

    /// Refuses the latest skill, unless it has a hash of its own, for one that may be meant for it.
    /// Returns whether it did.
    pub(crate) fn stray_hash(&mut self, position: Position) -> bool {
        let Some(mut entry) = self.listing.skills.pop() else { return false };
        let is_refused = entry.sha256.is_none();
        if is_refused {
            let message =
                "a sha256 follows it, but not in a `<!-- skill: {...} -->` comment on its line";
            self.refuse(
                &mut entry,
                Code::InvalidDigest,
                Error::new(ErrorKind::InvalidDigest, message),
                position,
            );
        }
        self.listing.skills.push(entry);
        is_refused
    }

    pub(crate) fn other_link(&mut self, entry: Entry) -> Result<()> {
        self.listing.other_links.push(entry);
        self.limits.check(Limit::ListedSkills, self.listing.other_links.len())
    }

    pub(crate) fn index_link(&mut self, url: Url) {
        // Each costs a request, and a site has one index of each version.
        if self.listing.index_links.len() < 2 && !self.listing.index_links.contains(&url) {
            self.listing.index_links.push(url);
        }
    }

    /// Marks `entry` as one that cannot be installed.
    pub(crate) fn refuse(
        &mut self,
        entry: &mut Entry,
        code: Code,
        cause: Error,
        position: Position,
    ) {
        let message = format!("`{}` cannot be installed: {cause}", entry.name);
        self.remark(Diagnostic::error(code, message).at(position));
        entry.defect.get_or_insert_with(|| {
            cause.context(format_args!("{}:{}", entry.listed_at, position.line)).of_the_site()
        });
    }

    pub(crate) fn warn(&mut self, code: Code, message: impl AsRef<str>, position: Position) {
        self.remark(Diagnostic::warning(code, message).at(position));
    }

    pub(crate) fn remark(&mut self, remark: Diagnostic) {
        let remarks = &mut self.listing.diagnostics;
        if remarks.len() < MAX_DIAGNOSTICS {
            remarks.push(remark);
        } else if remarks.len() == MAX_DIAGNOSTICS {
            let message =
                format!("there are more than {MAX_DIAGNOSTICS} remarks; the rest are left out");
            let position = Position::line(remark.line().unwrap_or(1));
            remarks.push(Diagnostic::warning(Code::Limit, message).at(position));
        }
    }
}
