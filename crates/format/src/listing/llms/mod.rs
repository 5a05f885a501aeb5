//! The `## Skills` section of llms.txt, read leniently: each liberty leaves a warning.

mod choice;
mod comment;
mod continuation;
mod indentation;
mod mentions;
mod onward;
mod outline;

use std::borrow::Cow;

use url::Url;

use self::choice::{Setting, Target, Wording};
use self::comment::Comment;
use self::outline::{Block, Heading, Item, Link};
use crate::diagnostic::Position;
use crate::entry::Certainty;
use crate::link::{self, Shape};
use crate::listing::budget::markdown_cost;
use crate::listing::builder::ListingBuilder;
use crate::text::{after_login, excerpt, one_line};
use crate::{Code, Diagnostic, Entry, Limit, Place, Result};

/// The memory for one link while its item is read, beside the URL that it resolves to.
const LINK_BYTES: usize = 256;

pub(crate) fn read(text: &str, base: &Url, listing: &mut ListingBuilder<'_>) -> Result<()> {
    let cost = markdown_cost(text);
    listing.budget.check(cost)?;
    let text = indentation::unindent_lists(text);
    listing.budget.spend(match &text {
        Cow::Owned(copy) => markdown_cost(copy).saturating_add(copy.len()),
        Cow::Borrowed(_) => cost,
    })?;
    let (budget, link_cost) = (listing.budget, LINK_BYTES + base.as_str().len());
    let mut reader = Reader {
        base,
        listing,
        section: None,
        saw_section: false,
        has_markdown_pages: choice::links_markdown_pages(&text),
        is_cv: choice::is_cv(&text),
        elsewhere: Vec::new(),
        onward: None,
    };
    outline::read(&text, budget, link_cost, |block| match block {
        Block::Heading(heading) => {
            reader.enter(heading);
            Ok(())
        }
        Block::Item(item) => reader.item(item),
    })?;
    reader.finish(&text)
}

struct Section {
    heading: Heading,
    /// A heading such as `## Agent Skills` is remarked on once it has given a skill.
    is_remark_due: bool,
    wording: Wording,
}

struct Reader<'a, 'limits> {
    base: &'a Url,
    listing: &'a mut ListingBuilder<'limits>,
    section: Option<Section>,
    saw_section: bool,
    has_markdown_pages: bool,
    is_cv: bool,
    /// Items under other headings that link a SKILL.md. They count if no section gives a skill.
    elsewhere: Vec<Item>,
    /// The best source to suggest if there are no skills.
    onward: Option<(onward::Sign, Url)>,
}

impl Reader<'_, '_> {
    fn enter(&mut self, heading: Heading) {
        if self.section.as_ref().is_some_and(|section| heading.level > section.heading.level) {
            return;
        }
        let words: Vec<String> = (heading.text.split(|c: char| !c.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect();
        // A first-level heading is the site's title, where "skills" says nothing of what follows.
        let is_about_skills = match heading.level {
            1 => words == ["skills"],
            _ => {
                words.iter().any(|word| matches!(word.as_str(), "skills" | "skill" | "agentskills"))
            }
        };
        let is_exact = heading.level == 2 && heading.text.eq_ignore_ascii_case("skills");
        let wording = Wording::of(&heading.text, &words, is_exact, self.is_cv);
        self.saw_section |= is_about_skills;
        self.section =
            is_about_skills.then_some(Section { heading, is_remark_due: !is_exact, wording });
    }

    fn targets<'item>(&self, item: &'item Item) -> Vec<Result<Target<'item>, (String, Position)>> {
        let target = |link: &'item Link| {
            let written =
                link::resolve(self.base, &link.target).map_err(|cause| (cause, link.position))?;
            let raw = link::github_raw(&written);
            let github_page = raw.is_some().then(|| written.clone());
            let url = raw.unwrap_or(written);
            Ok(Target { link, shape: link::shape(&url), url, github_page })
        };
        item.links.iter().filter(|link| !link.target.starts_with('#')).map(target).collect()
    }

    fn item(&mut self, item: Item) -> Result<()> {
        let targets = self.targets(&item);
        for target in targets.iter().flatten().filter(|target| target.shape == Shape::Index) {
            self.listing.index_link(target.url.clone());
        }
        for target in targets.iter().flatten().filter(|_| !self.listing.has_skills()) {
            let found = onward::source(&target.url, target.title(&item), self.base);
            let sign = |found: &Option<(onward::Sign, Url)>| found.as_ref().map(|(sign, _)| *sign);
            if sign(&found) > sign(&self.onward) {
                self.onward = found;
            }
        }
        if self.section.is_some() {
            return self.item_in_section(&item, &targets);
        }
        if targets.iter().flatten().any(|target| target.is_skill_elsewhere(&item, self.base)) {
            let parts = item.links.len() + item.later_links.len() + item.comments.len();
            self.listing.budget.spend(item.text.len() + parts * LINK_BYTES)?;
            self.elsewhere.push(item);
        }
        self.listing.limits.check(Limit::ListedSkills, self.elsewhere.len())
    }

    fn item_in_section(
        &mut self,
        item: &Item,
        targets: &[Result<Target<'_>, (String, Position)>],
    ) -> Result<()> {
        let first = targets.first();
        if let Some(Err((cause, position))) = first.filter(|_| item.is_listed) {
            let text = one_line(&item.text);
            let title = text.split(": ").next().map(after_login).unwrap_or_default();
            self.listing.warn(
                Code::InvalidUrl,
                format!("skipped `{}`: {cause}", excerpt(title, 60)),
                *position,
            );
            return Ok(());
        }
        let setting = Setting {
            base: self.base,
            wording: self.section.as_ref().map_or(Wording::Loose, |section| section.wording),
            has_markdown_pages: self.has_markdown_pages,
        };
        let skills = choice::skills(item, targets, setting);
        for target in &skills {
            let entry = self.skill(item, target, skills.len(), target.certainty(item, setting))?;
            if let Some(problem) = syntax_problem(item, target) {
                let message = format!(
                    "`{}` {problem}; the form is `- [title](URL): description`",
                    entry.name
                );
                self.listing.warn(Code::EntrySyntax, message, target.link.position);
            }
            self.remark_on_heading();
            self.listing.skill(entry, target.link.position)?;
        }
        let is_attached = item.is_nested || !item.is_listed;
        if skills.is_empty()
            && is_attached
            && item.last_hash.is_some()
            && self.listing.stray_hash(item.position)
        {
            return Ok(());
        }
        match first {
            _ if !skills.is_empty() => {}
            Some(Ok(target)) if item.is_listed && target.shape != Shape::Index => {
                let entry = Entry { certainty: Certainty::Guessed, ..self.entry(item, target, 1)? };
                let linked = target.github_page.as_ref().unwrap_or(&target.url);
                let message = format!("{linked} does not look like a SKILL.md or an archive");
                self.listing.warn(Code::UnclearLink, message, target.link.position);
                self.listing.other_link(entry)?;
            }
            None if item.is_listed && !item.is_nested => {
                let message = format!("`{}` has no link", excerpt(&one_line(&item.text), 40));
                self.listing.warn(Code::EntryWithoutLink, message, item.position);
            }

            _ if choice::declares_skill(item) => {
                self.listing.warn(
                    Code::InvalidComment,
                    "this skill comment follows no entry",
                    item.position,
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn remark_on_heading(&mut self) {
        if let Some(section) = self.section.as_mut().filter(|section| section.is_remark_due) {
            section.is_remark_due = false;
            let Heading { level, text, position } = &section.heading;
            let message =
                format!("read `{} {}` as `## Skills`", "#".repeat(*level), excerpt(text, 60));
            self.listing.warn(Code::HeadingVariant, message, *position);
        }
    }

    /// The entry for a link that is offered as a skill. One with a hash is never a guess.
    fn skill(
        &mut self,
        item: &Item,
        target: &Target<'_>,
        sharing: usize,
        certainty: Certainty,
    ) -> Result<Entry> {
        let mut entry = self.entry(item, target, sharing)?;
        if target.github_page.is_some() {
            let message = format!("`{}` links a GitHub page; using {}", entry.name, entry.url);
            self.listing.warn(Code::RewrittenUrl, message, target.link.position);
        }
        if entry.sha256.is_none() {
            entry.certainty = certainty;
        }
        Ok(entry)
    }

    /// Builds the entry for one of the `sharing` links that `item` offers.
    fn entry(&mut self, item: &Item, target: &Target<'_>, sharing: usize) -> Result<Entry> {
        let mut entry = Entry::new(target.url.clone(), Place::LlmsTxt, self.base);
        let title = one_line(target.title(item));
        if let Some(name) = name_in_title(&title) {
            entry.set_listed_name(name);
        }
        entry.title = (!title.is_empty()).then_some(title);
        entry.line = target.link.position.line;
        if sharing == 1 {
            entry.description = description(&item.text[target.link.text.end..]);
        }
        let mut unread = None;
        // Among several links only a stray hash matters, and each link must not walk every comment.
        let comments = match item.last_hash {
            _ if sharing == 1 => &item.comments[..],
            Some(index) => &item.comments[index..=index],
            None => &[],
        };
        let own = if sharing == 1 { self.own_comments(item, target) } else { comments.len() };
        for (index, found) in comments.iter().enumerate() {
            match Comment::parse(&found.text) {
                _ if index >= own && found.names_hash => {
                    let cause = "a sha256 follows the link to another skill on a later line";
                    if entry.sha256.is_some() {
                        let message = format!("ignored a comment of `{}`: {cause}", entry.name);
                        self.listing.warn(Code::InvalidComment, message, found.position);
                    }
                    unread = Some((cause, found.position));
                }
                Some(comment) if sharing == 1 => {
                    comment.apply(&mut entry, found.position, self.listing)?;
                }
                Some(_) if found.names_hash => {
                    unread = Some(("one hash follows several links", found.position));
                }
                None if found.names_hash => {
                    unread = Some((
                        "its sha256 is not in a `<!-- skill: {...} -->` comment",
                        found.position,
                    ));
                }
                _ => {}
            }
        }
        if let Some((cause, position)) = unread.filter(|_| entry.sha256.is_none()) {
            self.listing.refuse_hash(&mut entry, cause, position);
        }
        Ok(entry)
    }

    /// How many of the item's comments are surely about `target`. One that follows another skill's
    /// link on a later line may be about either.
    fn own_comments(&self, item: &Item, target: &Target<'_>) -> usize {
        let is_rival = |written: &str| {
            link::resolve_to_file(self.base, written).is_ok_and(|url| {
                url != target.url && !matches!(link::shape(&url), Shape::Index | Shape::Other)
            })
        };
        let rival = item.later_links.iter().find(|(written, _)| is_rival(written));
        rival.map_or(item.comments.len(), |(_, comments_before)| *comments_before)
    }

    fn remark_on_fallback(&mut self, position: Position) {
        if !self.listing.has_skills() {
            let message =
                "no `## Skills` section lists a skill; using the SKILL.md links elsewhere";
            self.listing.warn(Code::OutsideSection, message, position);
        }
    }

    fn read_mentions(&mut self, text: &str) -> Result<()> {
        for mention in mentions::find(text, self.base) {
            // An install command often repeats the URL.
            if self.listing.lists(&mention.url) && !mention.is_before_hash {
                continue;
            }
            self.remark_on_fallback(mention.position);
            let mut entry = Entry::new(mention.url, Place::LlmsTxt, self.base);
            entry.line = mention.position.line;
            entry.certainty = Certainty::Mentioned;
            if mention.is_before_hash {
                let cause = "a sha256 follows its URL, which is not the link of an entry";
                self.listing.refuse_hash(&mut entry, cause, mention.position);
            }
            self.listing.skill(entry, mention.position)?;
        }
        Ok(())
    }

    fn finish(mut self, text: &str) -> Result<()> {
        let elsewhere = std::mem::take(&mut self.elsewhere);
        if !self.listing.has_skills() {
            for item in &elsewhere {
                let targets = self.targets(item);
                let skills: Vec<_> = targets
                    .iter()
                    .flatten()
                    .filter(|target| target.is_skill_elsewhere(item, self.base))
                    .collect();
                for target in &skills {
                    self.remark_on_fallback(target.link.position);
                    let is_prose = target.link.is_bare && !item.is_listed;
                    let certainty =
                        if is_prose { Certainty::Mentioned } else { Certainty::Guessed };
                    let entry = self.skill(item, target, skills.len(), certainty)?;
                    self.listing.skill(entry, target.link.position)?;
                }
            }
        }
        if !self.listing.has_skills() {
            self.read_mentions(text)?;
        }
        if let Some((_, source)) = self.onward.filter(|_| !self.listing.has_skills()) {
            self.listing.onward_source(source);
        }
        if !self.saw_section && !self.listing.has_skills() {
            let remark = Diagnostic::note(Code::NoSkillsSection, "there is no `## Skills` section");
            self.listing.remark(remark.at(Position::START));
        }
        Ok(())
    }
}

/// The title as a name, unless it is prose, a file name, a URL or a word that fits any link.
fn name_in_title(title: &str) -> Option<&str> {
    let name = title.trim_start_matches('/');
    let is_file =
        [".md", ".zip", ".gz", ".tgz"].iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let is_generic =
        ["skill", "here", "link", "raw"].iter().any(|word| name.eq_ignore_ascii_case(word));
    (!name.is_empty() && !name.contains([' ', '/']) && !is_file && !is_generic).then_some(name)
}

/// The description in the text that follows a link.
fn description(after_link: &str) -> String {
    let text = one_line(after_link);
    let text = match text.strip_prefix([':', '：']) {
        Some(rest) => rest,
        // An aside in brackets may stand between the link and its colon.
        None if text.starts_with('(') => {
            text.split_once("):").map_or(text.as_str(), |(_, rest)| rest)
        }
        None => text.trim_start_matches(['-', '–', '—', '|']),
    };
    text.trim().to_owned()
}

fn syntax_problem(item: &Item, target: &Target<'_>) -> Option<&'static str> {
    let after = || item.text[target.link.text.end..].trim();
    Some(match () {
        () if !item.is_listed => "is not a list item",
        () if target.link.is_bare => "is not a Markdown link",
        () if !target.link.starts_line => "has text before its link",
        () if target.link.text.is_empty() => "has no title",
        () if after().trim_start_matches(':').is_empty() => "has no description",
        () if !after().starts_with(':') => "has no colon after its link",
        () => return None,
    })
}
