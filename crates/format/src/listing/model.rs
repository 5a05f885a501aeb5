//! What one or more documents offer.

use std::collections::HashSet;

use serde::ser::SerializeStruct as _;
use url::Url;

use super::merge;
use crate::entry::Certainty;
use crate::{Diagnostic, Entry, Severity};

/// The skills that a site offers, and what was odd about the way it does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub(crate) skills: Vec<Entry>,
    pub(crate) other_links: Vec<Entry>,
    pub(crate) index_links: Vec<Url>,
    pub(crate) onward_source: Option<Url>,
    pub(crate) unlisted: Vec<Entry>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Listing {
    /// The listing of one skill that was named by its own URL.
    #[doc(hidden)]
    pub fn of(entry: Entry) -> Self {
        Self { skills: vec![entry], ..Self::default() }
    }

    /// The listing of `skills`.
    #[doc(hidden)]
    pub fn of_all(skills: Vec<Entry>) -> Self {
        Self { skills, ..Self::default() }
    }

    /// Adds the listing that was read from `document`. One skill found in several places becomes
    /// one entry, with the strongest proof.
    #[doc(hidden)]
    pub fn merge(&mut self, other: Self, document: &Url) {
        merge::entries(&mut self.skills, other.skills);
        self.other_links.extend(other.other_links);
        merge::doubtful_links(&mut self.skills, &mut self.other_links);
        self.index_links.extend(other.index_links);
        self.onward_source = self.onward_source.take().or(other.onward_source);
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

    /// Takes from `other` only what it declares about the URLs of the skills here.
    #[doc(hidden)]
    pub fn confirm(&mut self, mut other: Self, document: &Url) {
        let listed: HashSet<&Url> = self.skills.iter().map(Entry::url).collect();
        other.skills.retain(|skill| listed.contains(&skill.url));
        self.merge(Self::of_all(other.skills), document);
    }

    /// Once the site plainly offers a skill, the URLs that it only mentions become other links.
    #[doc(hidden)]
    pub fn set_mentions_aside(&mut self) {
        if self.skills.iter().any(|skill| !skill.is_guess()) {
            let is_mention = |skill: &mut Entry| skill.certainty == Certainty::Mentioned;
            self.other_links.extend(self.skills.extract_if(.., is_mention));
        }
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

    /// The skills of a tree that are not offered, and that only their name or path picks: internal
    /// ones, copies, those inside another skill, and broken fixtures. Of one name, the best is first.
    pub fn unlisted(&self) -> &[Entry] {
        &self.unlisted
    }

    /// The well-known indexes that an llms.txt links to.
    #[doc(hidden)]
    pub fn index_links(&self) -> &[Url] {
        &self.index_links
    }

    /// The documentation or further llms.txt that an llms.txt without skills links, as a source.
    #[doc(hidden)]
    pub fn onward_source(&self) -> Option<&Url> {
        self.onward_source.as_ref()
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
