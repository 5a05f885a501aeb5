//! What the readers of all formats collect their entries in.

use std::borrow::Cow;
use std::collections::HashMap;

use url::Url;

use super::budget::Budget;
use super::merge;
use super::model::Listing;
use crate::diagnostic::Position;
use crate::text::{decode_document, excerpt, without_lone_cr};
use crate::{Code, Diagnostic, Entry, Error, ErrorKind, Limit, Limits, Result};

/// A hostile file could otherwise turn each two of its bytes into a remark.
const MAX_DIAGNOSTICS: usize = 1000;

/// A longer description, title or version is cut, since each output would copy it.
const MAX_TEXT_LENGTH: usize = 8192;

/// Collects the entries of one document within the limits.
pub(crate) struct ListingBuilder<'a> {
    listing: Listing,
    by_url: HashMap<Url, usize>,
    pub(crate) limits: &'a Limits,
    pub(super) budget: Budget<'a>,
}

impl ListingBuilder<'_> {
    /// Decodes `bytes`, and lets the reader `parse` fill a listing from the text.
    pub(super) fn read(
        bytes: &[u8],
        limits: &Limits,
        parse: impl FnOnce(&str, &mut ListingBuilder<'_>) -> Result<()>,
    ) -> Result<Listing> {
        limits.check(Limit::ListingBytes, bytes.len())?;
        let budget = Budget::for_size(bytes.len(), limits);
        let mut builder =
            ListingBuilder { listing: Listing::default(), by_url: HashMap::new(), limits, budget };
        let text = without_lone_cr(decode_document(bytes, &mut builder.listing.diagnostics)?);
        if let Cow::Owned(copy) = &text {
            builder.budget.spend(copy.len())?;
        }
        parse(&text, &mut builder)?;
        let mut listing = builder.listing;
        merge::doubtful_links(&mut listing.skills, &mut listing.other_links);
        listing.diagnostics.sort_by_key(Diagnostic::line);
        Ok(listing)
    }

    pub(crate) fn has_skills(&self) -> bool {
        !self.listing.skills.is_empty()
    }

    pub(crate) fn lists(&self, url: &Url) -> bool {
        self.by_url.contains_key(url)
    }

    pub(crate) fn skill(&mut self, mut entry: Entry, position: Position) -> Result<()> {
        cut_texts(&mut entry);
        let Some(&known) = self.by_url.get(&entry.url) else {
            self.budget.spend(entry.footprint() + entry.url.as_str().len())?;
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
            self.refuse_hash(&mut entry, message, position);
        }
        self.listing.skills.push(entry);
        is_refused
    }

    pub(crate) fn other_link(&mut self, mut entry: Entry) -> Result<()> {
        cut_texts(&mut entry);
        self.budget.spend(entry.footprint())?;
        self.listing.other_links.push(entry);
        self.limits.check(Limit::ListedSkills, self.listing.other_links.len())
    }

    pub(crate) fn index_link(&mut self, url: Url) {
        // Each costs a request, and a site has one index of each version.
        if self.listing.index_links.len() < 2 && !self.listing.index_links.contains(&url) {
            self.listing.index_links.push(url);
        }
    }

    pub(crate) fn onward_source(&mut self, source: Url) {
        self.listing.onward_source = Some(source);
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

    pub(crate) fn refuse_hash(&mut self, entry: &mut Entry, why: impl Into<String>, at: Position) {
        self.refuse(
            entry,
            Code::InvalidDigest,
            Error::new(ErrorKind::InvalidDigest, why.into()),
            at,
        );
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

fn cut_texts(entry: &mut Entry) {
    for text in
        [&mut entry.description].into_iter().chain(&mut entry.title).chain(&mut entry.version)
    {
        if let Cow::Owned(cut) = excerpt(text, MAX_TEXT_LENGTH) {
            *text = cut;
        }
    }
}
