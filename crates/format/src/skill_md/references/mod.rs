//! The files and folders that a skill's Markdown refers to.

mod cue;
mod scan;

use std::collections::{BTreeSet, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use url::Url;

use self::cue::Cue;
use self::scan::{Form, Occurrence};
use crate::{FilePath, link};

/// The folders that skills usually have. A path in any other is more often the user's project's.
const USUAL_FOLDERS: [&str; 8] =
    ["assets", "examples", "reference", "references", "resources", "rules", "scripts", "templates"];
/// Markdown in these is material for the skill's output, and its paths are that output's.
const SAMPLE_FOLDERS: [&str; 3] = ["assets", "examples", "templates"];
/// Documents that any project may have, so that to mention one says nothing of the skill.
const PROJECT_DOCUMENTS: [&str; 14] = [
    "agents",
    "architecture",
    "changelog",
    "claude",
    "code_of_conduct",
    "contributing",
    "design",
    "gemini",
    "license",
    "plan",
    "readme",
    "security",
    "skill",
    "todo",
];
/// Twice what a skill may have by default, so that a document with more meets the limit on files.
const MAX_REFERENCES: usize = 20_000;

/// What a [`Reference`] leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// One file of the skill.
    File,
    /// A folder of the skill, named as such or by a pattern such as `items/{slug}.md`.
    Folder,
    /// Something outside the skill's folder, with the name of the skill beside it that may have it.
    Outside(Option<String>),
}

/// How sure it is that a skill needs what it mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The path is given as an example, or is one that the agent is to create.
    Example,
    /// The path is to be used, but may be the project's as well as the skill's.
    Possible,
    /// The skill is incomplete without it.
    Certain,
}

/// Something that a skill's Markdown links or mentions.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The path as messages give it.
    pub shown: String,
    /// What it leads to.
    pub target: Target,
    /// Where in the skill that may be, the likelier place first. Authors write a path from the
    /// document or from the skill's root.
    pub paths: Vec<FilePath>,
    /// How sure it is that the skill needs it.
    pub need: Need,
    /// Whether prose gives only the file's name, which may then stand for a file in any folder.
    pub is_name_only: bool,
}

impl Reference {
    /// Whether a skill that has just the files and folders for which `exists` holds lacks this.
    pub fn is_missing(&self, exists: impl Fn(&FilePath) -> bool) -> bool {
        let has_its_folder = || {
            let folder = self.shown.split_once('/').and_then(|(folder, _)| folder.parse().ok());
            folder.is_some_and(|folder| exists(&folder))
        };
        (self.need == Need::Certain || self.need == Need::Possible && has_its_folder())
            && !self.paths.iter().any(&exists)
    }
}

/// The Markdown file whose references are read.
pub struct Referrer<'a> {
    /// Its path in the skill.
    pub path: &'a FilePath,
    /// What the skill's folder may be called, as in `.claude/skills/NAME/scripts/run.sh`.
    pub skill_names: &'a [&'a str],
    /// The URL of the skill's main file, if that is served on its own.
    pub main: Option<&'a Url>,
}

/// The files below the folder of `main` that the Markdown at `document` needs.
pub fn references(markdown: &str, document: &Url, main: &Url) -> BTreeSet<FilePath> {
    let path = link::path_below(main, document).and_then(|path| path.parse().ok());
    let (path, name) = (path.unwrap_or_else(FilePath::skill_md), link::suggested_name(main));
    let referrer =
        Referrer { path: &path, skill_names: &[&name.unwrap_or_default()], main: Some(main) };
    (referrer.references(markdown).into_iter())
        .filter(|found| found.target == Target::File && found.need == Need::Certain)
        .filter_map(|found| found.paths.into_iter().next())
        .collect()
}

impl Referrer<'_> {
    /// What `markdown`, the content of this file, refers to: each path once, in the order of the text.
    pub fn references(&self, markdown: &str) -> Vec<Reference> {
        let mut all: Vec<Reference> = Vec::new();
        // The index of each in `all`, and whether the text has said to create it.
        let mut known: HashMap<String, (usize, bool)> = HashMap::new();
        scan::occurrences(markdown, |occurrence| {
            let is_settled = |(index, _): &(usize, bool)| {
                let Reference { need, is_name_only, .. } = all[*index];
                need == Need::Certain && !(is_name_only && occurrence.form == Form::Link)
            };
            if all.len() == MAX_REFERENCES || known.get(occurrence.text).is_some_and(is_settled) {
                return;
            }
            let Some(found) = self.read(&occurrence) else { return };
            if let Some((index, is_created)) = known.get(&found.shown) {
                let first = &mut all[*index];
                first.is_name_only &= found.is_name_only;
                if !is_created || occurrence.form == Form::Link {
                    first.need = first.need.max(found.need);
                }
            } else {
                known.insert(found.shown.clone(), (all.len(), occurrence.cue() == Cue::Create));
                all.push(found);
            }
        });
        let names: HashSet<String> = (all.iter())
            .filter_map(|found| Some(found.shown.rsplit_once('/')?.1.to_owned()))
            .collect();
        let own = self.main.and_then(|main| link::path_below(main, main));
        all.retain(|found| {
            !(found.is_name_only && names.contains(&found.shown))
                && own.as_ref() != Some(&found.shown)
        });
        all
    }

    fn read(&self, occurrence: &Occurrence<'_>) -> Option<Reference> {
        let mut found = match occurrence.form {
            Form::Link => self.link(occurrence.text)?,
            _ => self.mention(occurrence)?,
        };
        let is_in_sample = self.folder().first().is_some_and(|top| SAMPLE_FOLDERS.contains(top));
        let is_example = match occurrence.cue() {
            Cue::Example => true,
            Cue::Create => occurrence.form != Form::Link,
            Cue::See | Cue::Use | Cue::None => false,
        };
        if is_example || is_in_sample || occurrence.form == Form::Sample || is_made_up(&found.shown)
        {
            // Doubtful twice over, it is not even worth a request.
            if found.need == Need::Possible || found.is_name_only {
                return None;
            }
            found.need = Need::Example;
        }
        Some(found)
    }

    /// The folders that lead to this file.
    fn folder(&self) -> Vec<&str> {
        self.path
            .as_str()
            .rsplit_once('/')
            .map(|(folder, _)| folder.split('/').collect())
            .unwrap_or_default()
    }

    fn link(&self, destination: &str) -> Option<Reference> {
        let destination = destination.split('#').next().filter(|path| !path.contains('?'))?;
        if destination.starts_with('/') || destination.contains(':') {
            // A skill at a site's root has the whole site below it, so there only relative links
            // count: the others are the site's pages.
            let main = self.main.filter(|main| is_own_folder(main))?;
            return inside(&link::path_below(main, &link::resolve(main, destination).ok()?)?);
        }
        let path = percent_decode_str(destination).decode_utf8().ok()?.replace('\\', "/");
        let from_document =
            self.relative(&path).or_else(|| program(path.trim_start_matches("./")))?;
        Some(match inside(&path) {
            // In `references/a.md`, `references/b.md` is meant from the root.
            Some(from_root)
                if path.trim_start_matches("./").split('/').next()
                    == self.folder().first().copied() =>
            {
                from_root.or(from_document)
            }
            Some(from_root) => from_document.or(from_root),
            None => from_document,
        })
    }

    fn mention(&self, occurrence: &Occurrence<'_>) -> Option<Reference> {
        let text = occurrence.text.replace("\\_", "_").replace('\\', "/");
        let path = text.trim_start_matches("./");
        let (first, rest) = path.split_once('/').unwrap_or(("", path));
        let is_used = || matches!(occurrence.cue(), Cue::See | Cue::Use);
        if let Some(found) = self.in_named_skill(path) {
            return Some(found);
        }
        if first == ".." {
            let is_material = path.split('/').any(is_usual_folder) || is_markdown(path);
            return self.relative(path).filter(|_| is_material);
        }
        if is_placeholder(first) {
            return after_variable(first, rest);
        }
        if is_usual_folder(first) {
            let is_run = || is_used() || occurrence.form == Form::Command || text.starts_with("./");
            let found = inside(path).or_else(|| program(path).filter(|_| is_run()))?;
            // Any text about skills names `scripts/`, and any shell session may enter it.
            let is_vague = found.target == Target::Folder
                && (rest.is_empty() || occurrence.form == Form::Command);
            if is_vague && !is_used() {
                return None;
            }
            let beside = self.relative(path).filter(|_| self.folder().first() != Some(&first));
            return Some(beside.into_iter().fold(found, Reference::or));
        }
        let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
        if path.starts_with(['/', '~', '.'])
            || first.contains('.')
            || !(["md", "py", "sh", "js", "mjs", "ps1"].contains(&extension)
                || !first.is_empty() && ["txt", "json", "yaml", "yml", "csv"].contains(&extension))
            || PROJECT_DOCUMENTS.contains(&stem.to_ascii_lowercase().as_str())
            || !is_used()
        {
            return None;
        }
        let found = self.relative(path)?.or(inside(path)?);
        let is_certain = occurrence.cue() == Cue::See && extension == "md" && first.is_empty();
        let need = if is_certain { Need::Certain } else { Need::Possible };
        (found.target == Target::File).then_some(Reference {
            need,
            is_name_only: first.is_empty(),
            ..found
        })
    }

    /// What a path such as `.claude/skills/NAME/scripts/run.sh` leads to.
    fn in_named_skill(&self, path: &str) -> Option<Reference> {
        let (above, below) = path.rsplit_once("skills/").filter(|_| !path.starts_with("//"))?;
        let (name, rest) = below.split_once('/')?;
        if self.skill_names.contains(&name) {
            // A skill may keep its settings and results in its own folder too.
            let is_material =
                rest.split('/').next().is_some_and(is_usual_folder) || is_markdown(rest);
            return inside(rest).filter(|_| is_material);
        }
        let is_installed = above.starts_with(['.', '~', '$']) && !above.starts_with("..");
        (is_installed && rest.split('/').next().is_some_and(is_usual_folder))
            .then(|| outside(path, Some(name)))?
    }

    /// What `path` leads to from this file's folder.
    fn relative(&self, path: &str) -> Option<Reference> {
        let (mut parts, mut levels_up) = (self.folder(), 0);
        for part in path.split('/').filter(|part| *part != ".") {
            match part {
                ".." => levels_up += usize::from(parts.pop().is_none()),
                _ => parts.push(part),
            }
        }
        match (levels_up, &parts[..]) {
            (0, _) => inside(&parts.join("/")),
            (1, [name, rest @ ..]) if self.skill_names.contains(name) => inside(&rest.join("/")),
            (1, [name, _, ..]) => outside(path, Some(name)),
            _ => outside(path, None),
        }
    }
}

impl Reference {
    /// The same reference, which may also lead where `other` does.
    fn or(mut self, other: Self) -> Self {
        if self.target == other.target && self.paths != other.paths {
            self.paths.extend(other.paths);
        }
        self
    }
}

/// What `path` leads to from the skill's root.
fn inside(path: &str) -> Option<Reference> {
    let path = path.trim_start_matches("./");
    let fixed: Vec<&str> =
        path.split('/').take_while(|part| !part.is_empty() && !is_placeholder(part)).collect();
    let place = fixed.join("/");
    let target = match () {
        () if place == path && has_extension(path) => Target::File,
        () if place != path && is_usual_folder(fixed.first()?) => Target::Folder,
        () => return None,
    };
    certain(path, &place, target)
}

/// The file that a path such as `scripts/deploy` leads to. Elsewhere a name with no extension is only a word.
fn program(path: &str) -> Option<Reference> {
    let (folder, name) = path.split_once('/')?;
    let is_name =
        !name.is_empty() && !name.contains('/') && !is_placeholder(name) && !is_usual_folder(name);
    certain(path, path, Target::File).filter(|_| matches!(folder, "scripts" | "bin") && is_name)
}

fn certain(shown: &str, place: &str, target: Target) -> Option<Reference> {
    let (shown, paths) = (shown.to_owned(), vec![place.parse().ok()?]);
    Some(Reference { shown, target, paths, need: Need::Certain, is_name_only: false })
}

fn outside(path: &str, skill: Option<&str>) -> Option<Reference> {
    (has_extension(path) && !path.split('/').skip(1).any(is_placeholder)).then(|| Reference {
        shown: path.to_owned(),
        target: Target::Outside(skill.map(str::to_owned)),
        paths: Vec::new(),
        need: Need::Certain,
        is_name_only: false,
    })
}

/// What `rest` leads to after a variable such as `{baseDir}` or `$CLAUDE_SKILL_DIR`.
fn after_variable(variable: &str, rest: &str) -> Option<Reference> {
    let mut word = variable.to_ascii_lowercase();
    word.retain(|c| c.is_ascii_alphabetic());
    let found = inside(rest).or_else(|| program(rest))?;
    let is_in_usual_folder = rest.split('/').next().is_some_and(is_usual_folder);
    let is_material = is_in_usual_folder
        || rest.starts_with("bin/")
        || [".md", ".py", ".sh", ".js"].iter().any(|end| rest.ends_with(end));
    let is_skill_folder =
        ["skill", "skilldir", "skillpath", "skillroot", "skillfolder", "skilldirectory", "basedir"]
            .iter()
            .any(|end| word.ends_with(end));
    match () {
        () if is_skill_folder && is_material => Some(found),
        // A plugin's files are the skill's only if the two share their root.
        () if word.ends_with("pluginroot") && is_material => {
            Some(Reference { shown: format!("{variable}/{rest}"), ..found })
        }
        () => is_in_usual_folder.then_some(Reference { need: Need::Example, ..found }),
    }
}

fn is_usual_folder(name: &str) -> bool {
    USUAL_FOLDERS.contains(&name)
}

fn is_placeholder(part: &str) -> bool {
    part.contains(['{', '}', '<', '>', '[', ']', '*', '$', '…']) || part.contains("...")
}

fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension == "md")
}

fn has_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 10
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
    })
}

/// Whether `path` has a name that only stands in for a real one.
fn is_made_up(path: &str) -> bool {
    let is_stand_in = |part: &str| {
        let stem = part.split('.').next().unwrap_or_default().to_ascii_lowercase();
        ["foo", "bar", "baz", "xxx", "filename", "www"].contains(&stem.as_str())
            || ["my-", "my_", "your-", "your_", "some-", "some_"]
                .iter()
                .any(|start| stem.starts_with(start))
    };
    path.contains("path/to/") || path.split('/').any(is_stand_in)
}

/// Whether the folder of `main` is named for the skill, rather than shared with a documentation site.
fn is_own_folder(main: &Url) -> bool {
    link::shape(main) == link::Shape::SkillMd
        && main.path().to_ascii_lowercase().contains("skills/")
}
