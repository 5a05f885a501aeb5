//! Which of an item's links are skills.

use url::Url;

use super::comment::Comment;
use super::outline::{Item, Link};
use crate::diagnostic::Position;
use crate::link::Shape;

const CV_WORDS: [&str; 7] =
    ["technical", "professional", "soft", "personal", "languages", "experience", "expertise"];

/// How plainly a heading announces Agent Skills.
#[derive(Clone, Copy)]
pub(super) enum Wording {
    /// `## Skills`.
    Exact,
    /// Such as `## Using skills`, under which a page may be only about them.
    Loose,
    /// Such as `## Technical Skills`, under which a download may be a portfolio.
    Personal,
}

impl Wording {
    pub(super) fn of_loose_heading(words: &[String]) -> Self {
        if words.iter().any(|word| CV_WORDS.contains(&word.as_str())) {
            Self::Personal
        } else {
            Self::Loose
        }
    }
}

/// A link of an item, resolved.
pub(super) struct Target<'a> {
    pub(super) link: &'a Link,
    pub(super) url: Url,
    pub(super) shape: Shape,
    pub(super) is_rewritten: bool,
}

impl Target<'_> {
    /// Whether the author wrote SKILL.md, as opposed to our guessing it for a GitHub folder.
    pub(super) fn is_written_skill_md(&self) -> bool {
        self.shape == Shape::SkillMd && self.link.target.to_ascii_lowercase().contains("skill.md")
    }

    fn is_skill(&self, item: &Item, wording: Wording) -> bool {
        match (self.shape, wording) {
            (Shape::SkillMd, _) => item.is_listed || self.is_written_skill_md(),
            (Shape::Index | Shape::Other, _) | (_, Wording::Personal) => false,
            (Shape::FlatSkill, Wording::Loose) if self.url.path().contains("/docs/") => false,
            (Shape::Archive | Shape::FlatSkill, _) => item.is_listed || self.link.starts_line,
        }
    }
}

pub(super) fn declares_skill(item: &Item) -> bool {
    item.comments.iter().any(|comment| Comment::parse(&comment.text).is_some())
}

pub(super) fn skills<'a>(
    item: &Item,
    targets: &'a [Result<Target<'a>, (String, Position)>],
    wording: Wording,
) -> Vec<&'a Target<'a>> {
    let is_skill = |target: &&Target<'_>| target.is_skill(item, wording);
    let leader = targets.first().and_then(|first| first.as_ref().ok());
    let Some(leader) = leader.filter(|first| {
        item.is_listed && first.link.starts_line && (is_skill(first) || declares_skill(item))
    }) else {
        return targets.iter().flatten().filter(is_skill).collect();
    };
    // The entry's own link leads it. A skill linked further on is only mentioned, and must not
    // take over the entry's hash, unless the links form a series.
    let mut skills: Vec<&Target<'_>> =
        [leader].into_iter().chain(targets[1..].iter().flatten().filter(is_skill)).collect();
    let is_in_series = |pair: &&[&Target<'_>]| {
        let between = item.text.get(pair[0].link.text.end..pair[1].link.text.start);
        between.is_some_and(|text| matches!(text.trim(), "," | ";" | "·" | "and" | ", and"))
    };
    skills.truncate(1 + skills.windows(2).take_while(is_in_series).count());
    skills
}
