//! Which of an item's links are skills.
//!
//! A URL that says SKILL.md is a skill, unless it is plainly an example or a page of a manual. A
//! GitHub folder, another Markdown file or an archive may be anything, so each needs a second sign.

use url::Url;

use super::comment::Comment;
use super::outline::{Item, Link};
use crate::SkillName;
use crate::diagnostic::Position;
use crate::entry::Certainty;
use crate::link::{self, Shape};

/// What a heading calls the skills of a person, a voice assistant or a game's character.
const OTHER_KINDS: &str = "technical professional soft personal languages experience expertise \
                           alexa cortana mycroft character combat";
/// The sections of a CV, by the last word of their headings.
const CV_SECTIONS: [&str; 3] =
    ["experience employment career", "education degrees", "certifications awards résumé resume cv"];
/// Folders under which a manual has a page for each object or command.
const REFERENCE_FOLDERS: &str = "api apis cli sdk commands objects resources models types";
const PROCESSORS: &str = "amd64 x86 x64 i386 i686 arm64 aarch64 armv7 riscv64 win32 win64";
const SYSTEMS: &str = "linux darwin macos osx windows freebsd";
/// Folders of a site that hold pages.
const MANUAL_FOLDERS: &str = "docs doc documentation guide guides reference api-reference concepts \
                              tutorials learn blog posts wiki glossary features help";
/// The pages that a manual has about skills.
const PAGE_NAMES: &str = "intro introduction about install installation getting-started quickstart \
                          quick-start usage faq catalog list all license template authoring creating";
/// How the page for an operation or a lesson starts, as in `create-skill.md`.
const PAGE_VERBS: &str = "create creating get list delete update add install use using write writing \
                          build building publish upload retrieve what how your first";
/// Folders of a repository that hold other things than one skill.
const CONTAINERS: &str = "plugin plugins agents subagents commands hooks prompts rules instructions \
                          workflows docs examples templates references scripts src packages tools mcp \
                          tests spec specs specification eval evals benchmarks fixtures template \
                          example assets shared common lib .claude .agents .cursor .github .claude-plugin";
/// What an example has in the place of a folder's name, and where a path on a disk starts.
const PLACEHOLDERS: &str = "name skill-name skill_name my-skill ... … owner";
const DISK_FOLDERS: &str = "path home users mnt tmp usr root .claude .codex .cursor";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// How plainly a heading announces Agent Skills.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wording {
    /// `## Skills`.
    Exact,
    /// Such as `## Using skills`, under which a page may be only about them.
    Loose,
    /// Such as `## SDKs & Skills`, under which a link may be one of the other things.
    Mixed,
    /// Such as `## Technical Skills` or `## Alexa Skills`, which are not an agent's.
    OtherKind,
}

impl Wording {
    pub(super) fn of(text: &str, words: &[String], is_exact: bool, is_in_cv: bool) -> Self {
        let outside_brackets = text.split('(').next().unwrap_or_default();
        let has = |list| words.iter().any(|word| is_in(list, word));
        if has(OTHER_KINDS) || is_in_cv && !has("agent agents agentskills ai claude") {
            Self::OtherKind
        } else if is_exact {
            Self::Exact
        } else if outside_brackets.contains(['&', ',', '/', '+'])
            || outside_brackets.contains(" and ")
        {
            Self::Mixed
        } else {
            Self::Loose
        }
    }
}

/// What surrounds an item.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) base: &'a Url,
    pub(super) wording: Wording,
    /// Whether the site serves its pages as Markdown, so that `.md` says nothing of a link.
    pub(super) has_markdown_pages: bool,
}

pub(super) fn links_markdown_pages(text: &str) -> bool {
    let is_page =
        |line: &&str| line.contains(".md)") && !line.to_ascii_lowercase().contains("skill");
    text.lines().filter(is_page).nth(2).is_some()
}

/// Whether `text` has two of the sections of a CV.
pub(super) fn is_cv(text: &str) -> bool {
    let headings = || text.lines().filter(|line| line.starts_with("##"));
    let last_words = || headings().filter_map(|line| line.split_whitespace().next_back());
    CV_SECTIONS.iter().filter(|names| last_words().any(|word| is_in(names, word))).nth(1).is_some()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a folder of `url` is a variable, as in `/<name>/` or `/:slug/`.
fn is_pattern(url: &Url) -> bool {
    const BRACKETS: [(&str, &str); 4] =
        [("%3C", "%3E"), ("%7B", "%7D"), ("%5B", "%5D"), ("[", "]")];
    folders(url).any(|folder| {
        folder.starts_with([':', '$'])
            || folder.contains('*')
            || BRACKETS.iter().any(|(open, close)| folder.contains(open) && folder.contains(close))
    })
}

/// The folders of `url`, the innermost first.
fn folders(url: &Url) -> impl Iterator<Item = &str> {
    url.path().rsplit('/').skip(1).filter(|folder| !folder.is_empty())
}

fn holds_skills(folder: &str) -> bool {
    folder.to_ascii_lowercase().ends_with("skills") || folder == "skill"
}

/// Whether a URL that was `written` outside a link stands for any skill, or for a file on a disk.
pub(super) fn is_example(written: &str, url: &Url, base: &Url) -> bool {
    let is_made_up = |host: &str| {
        host.starts_with("your") && host.contains("domain")
            || host.starts_with("your-")
            || host == "localhost"
            || is_in("example.com example.org example.net", host.trim_start_matches("www."))
    };
    let is_placeholder = |folder: &str| is_in(PLACEHOLDERS, folder) || folder.starts_with("your-");
    written.contains(['{', '[', '*', '$'])
        || is_pattern(url)
        || url.host_str() != base.host_str() && url.host_str().is_some_and(is_made_up)
        || folders(url).any(is_placeholder)
        || written.starts_with('/')
            && folders(url).last().is_some_and(|top| is_in(DISK_FOLDERS, top))
}

/// Whether `url` is the Markdown form of a page called "Skill". `/docs/skill.md`, though, is where
/// documentation hosts put the real one.
pub(super) fn is_manual_page(url: &Url) -> bool {
    let is_section = |folder: &str| is_in(MANUAL_FOLDERS, folder) && !folder.starts_with("doc");
    url.path().ends_with("/skill.md")
        && !folders(url).any(holds_skills)
        && folders(url).any(is_section)
}

/// A link of an item, resolved.
pub(super) struct Target<'a> {
    pub(super) link: &'a Link,
    pub(super) url: Url,
    pub(super) shape: Shape,
    /// What was linked, if `url` is the raw file behind it.
    pub(super) github_page: Option<Url>,
}

impl Target<'_> {
    pub(super) fn title<'item>(&self, item: &'item Item) -> &'item str {
        &item.text[self.link.text.clone()]
    }

    /// Whether the author wrote SKILL.md, as opposed to our guessing it for a GitHub folder.
    fn says_skill_md(&self) -> bool {
        self.shape == Shape::SkillMd && self.link.target.to_ascii_lowercase().contains("skill.md")
    }

    /// The words of its title and of the start of its description.
    fn wording<'item>(&self, item: &'item Item) -> impl Iterator<Item = &'item str> {
        let rest = &item.text[self.link.text.start..];
        words(&rest[..rest.floor_char_boundary(300)])
    }

    /// Whether it says SKILL.md, and means a real one.
    fn is_written_skill_md(&self, item: &Item, base: &Url) -> bool {
        let written = &self.link.target;
        let is_untitled = self.link.is_bare && self.link.text.is_empty();
        let is_made_up = written.contains('{')
            || is_pattern(&self.url) && item.last_hash.is_none()
            || is_untitled && is_example(written, &self.url, base);
        self.says_skill_md() && !is_made_up && !is_manual_page(&self.url)
    }

    /// Whether it is a skill though no heading says so.
    pub(super) fn is_skill_elsewhere(&self, item: &Item, base: &Url) -> bool {
        self.is_written_skill_md(item, base)
            && (item.last_hash.is_some() || !self.is_nested_page(item, base))
    }

    /// Whether it is a `skill.md` in a chapter of a manual, such as `/docs/ai/`. A real one lies
    /// at the top of the manual or of one version of it, or its text speaks of agents.
    fn is_nested_page(&self, item: &Item, base: &Url) -> bool {
        let is_manual = |folder| is_in(MANUAL_FOLDERS, folder) || is_in(REFERENCE_FOLDERS, folder);
        let is_top = |folder: &str| {
            is_in("docs doc documentation api latest stable en", folder)
                || folder.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        };
        let is_for_agents = |word| is_in("agent agents install when", word);
        self.url.path().strip_suffix("/skill.md").is_some_and(|folder| {
            !base.path().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
        }) && folders(&self.url).next().is_some_and(|folder| !is_top(folder))
            && folders(&self.url).skip(1).any(is_manual)
            && !folders(&self.url).any(holds_skills)
            && !self.wording(item).any(is_for_agents)
    }

    /// For a link in a skills section: whether it is an entry as the RFC has them.
    pub(super) fn certainty(&self, item: &Item, setting: Setting<'_>) -> Certainty {
        let is_plain = self.says_skill_md()
            || self.shape == Shape::Archive && setting.wording == Wording::Exact;
        if item.is_listed && is_plain { Certainty::Listed } else { Certainty::Guessed }
    }

    /// Whether an archive is plainly a program for one platform, sample data or a repository's source.
    fn is_other_download(&self, item: &Item) -> bool {
        let (name, title) = (link::suggested_name(&self.url).unwrap_or_default(), self.title(item));
        if item.last_hash.is_some()
            || words(title).chain(words(self.url.path()).last()).any(|word| is_in("skill", word))
            || words(&name).any(|word| is_in("skill skills", word))
        {
            return false;
        }
        let has = |list| words(&name).chain(words(title)).any(|word| is_in(list, word));
        let is_snapshot = self.url.host_str() == Some(crate::GITHUB)
            && self.url.path().split('/').nth(3) == Some("archive")
            && !self.url.path().to_ascii_lowercase().contains("skill");
        has(SYSTEMS) && (has(PROCESSORS) || title != name && has("cli binary installer"))
            || words(&name).last().is_some_and(|last| is_in(PROCESSORS, last)) && title != name
            || words(&name).next().is_some_and(|first| is_in("sample example demo", first))
                && words(&name).last().is_some_and(|last| is_in("data dataset files", last))
            || is_snapshot && has("source")
    }

    fn is_skill(&self, item: &Item, setting: Setting<'_>) -> bool {
        let leads = item.is_listed || self.link.starts_line;
        match (self.shape, setting.wording) {
            (Shape::SkillMd, _) if self.says_skill_md() => {
                self.is_written_skill_md(item, setting.base)
            }
            (Shape::Index | Shape::Other, _) | (_, Wording::OtherKind) => false,
            (Shape::Archive, _) if self.is_other_download(item) => false,
            (Shape::SkillMd, _) => item.is_listed && self.is_skill_folder(item, setting),
            (Shape::FlatSkill, _) => leads && self.is_flat_skill(item, setting),
            (Shape::Archive, Wording::Mixed) => {
                let says_skill = |text: &str| text.to_ascii_lowercase().contains("skill");
                leads && (says_skill(self.url.path()) || says_skill(self.title(item)))
            }
            (Shape::Archive, _) => leads,
        }
    }

    /// A GitHub folder is a skill where skills are kept, or if it is listed under its own name.
    fn is_skill_folder(&self, item: &Item, setting: Setting<'_>) -> bool {
        let all: Vec<&str> = folders(&self.url).collect();
        let [inside @ .., _reference, repository, _owner] = &all[..] else { return false };
        let name = inside.first().unwrap_or(repository);
        let parents = inside.get(1..).unwrap_or_default();
        let is_titled = SkillName::slug(self.title(item)) == SkillName::slug(name);
        match parents.first() {
            // By custom, such a folder is for the use of the others.
            _ if name.starts_with(['_', '.']) || is_pattern(&self.url) => false,
            Some(parent) if holds_skills(parent) => true,
            _ if is_in(CONTAINERS, name) || name.to_ascii_lowercase().ends_with("skills") => false,
            _ if name.to_ascii_lowercase().ends_with("skill") => true,
            Some(parent) if is_in(CONTAINERS, parent) => false,
            _ => {
                parents.iter().chain([repository]).any(|folder| holds_skills(folder))
                    || is_titled && setting.wording != Wording::Mixed
            }
        }
    }

    /// A file such as `/skills/orders.md` is a skill if it is listed under its own name, or if
    /// nothing says that it is a page.
    fn is_flat_skill(&self, item: &Item, setting: Setting<'_>) -> bool {
        let name = link::suggested_name(&self.url).unwrap_or_default();
        let title = self.title(item).trim();
        let words = || name.split(['-', '_']);
        let is_about_skills = words().any(|word| is_in("skills", word))
            || words().any(|word| is_in("skill", word))
                && words().next().is_some_and(|first| is_in(PAGE_VERBS, first));
        let is_in_manual = folders(&self.url).any(|folder| is_in(MANUAL_FOLDERS, folder));
        if title.trim_start_matches('/') == name {
            return setting.wording == Wording::Exact || !is_in_manual;
        }
        let is_called_skill = title.is_empty()
            || title.split([' ', '-', '.']).any(|word| word.eq_ignore_ascii_case("skill"))
            || self.url.path().starts_with("/.well-known/");
        !(is_about_skills || is_in(PAGE_NAMES, &name) || is_in_manual)
            && (is_called_skill || !setting.has_markdown_pages)
    }
}

pub(super) fn declares_skill(item: &Item) -> bool {
    item.comments.iter().any(|comment| Comment::parse(&comment.text).is_some())
}

pub(super) fn skills<'a>(
    item: &Item,
    targets: &'a [Result<Target<'a>, (String, Position)>],
    setting: Setting<'_>,
) -> Vec<&'a Target<'a>> {
    let is_skill = |target: &&Target<'_>| target.is_skill(item, setting);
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
