//! Listing the skills of a tree.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::plugins::Plugins;
use super::rank::Rank;
use super::{NodeKind, Reading, Resolved, split};
use crate::entry::MAX_LISTED_NAME_LENGTH;
use crate::text::{excerpt, one_line};
use crate::{
    Code, Container, Diagnostic, Entry, Error, ErrorKind, Limit, Listing, Result, Selection,
    SkillMd, SkillName, TreePath,
};

/// Of submodules and links that stand where a skill would.
const MAX_ABSENT: usize = 100;

/// A folder that has a SKILL.md.
struct Candidate<'a> {
    folder: &'a str,
    rank: Rank,
    /// Whether it lies in another skill, of which it is then a part.
    is_nested: bool,
}

/// A candidate whose SKILL.md has been read.
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
struct Found {
    entry: Entry,
    rank: Rank,
    is_nested: bool,
    is_internal: bool,
    is_named_like_folder: bool,
    /// Whether it names other skills, which have to be listed with it.
    has_relations: bool,
}

impl<'a> Reading<'a> {
    /// The skills that `selection` finds in the tree of `container`, best placed first.
    pub fn list(&mut self, container: &Container, selection: &Selection) -> Result<Listing> {
        let start = self.start(container, &selection.path)?;
        let plugins = self.plugins(&start)?;
        let candidates = self.candidates(&start, &plugins, selection.is_full_depth);
        self.limits.check(Limit::ListedSkills, candidates.len())?;

        let names: Vec<&String> = selection.expected.iter().chain(&selection.skill).collect();
        let is_named = |candidate: &&Candidate<'_>| {
            names.iter().any(|name| *name == split(candidate.folder).1)
        };
        let likely = self.read_all(container, candidates.iter().filter(is_named), &plugins);
        // Such a skill wins over every other of its name, so reading the rest would change nothing.
        let is_settled = |name: &&String| {
            likely
                .iter()
                .any(|found| found.entry.name == **name && !found.loses_as_copy().contains(&true))
        };
        let is_enough = !names.is_empty()
            && (!self.missing.is_empty()
                && names
                    .iter()
                    .all(|name| candidates.iter().any(|one| *name == split(one.folder).1))
                || names.iter().all(is_settled) && !likely.iter().any(|found| found.has_relations));
        if is_enough {
            return Ok(arrange(likely));
        }

        let mut listing = arrange(self.read_all(container, candidates.iter(), &plugins));
        listing.diagnostics.extend(plugins.remarks);
        self.name_absent(container, &start, &mut listing);
        Ok(listing)
    }

    /// The skills in exactly these `folders`, if each still has one that names no other.
    pub fn list_at(&mut self, container: &Container, folders: &[TreePath]) -> Option<Listing> {
        let mut skills = Vec::new();
        for folder in folders {
            self.tree.main_file(folder.as_str())?;
            let candidate =
                Candidate { folder: folder.as_str(), rank: Rank::Usual, is_nested: false };
            let found = self.read(container, &candidate);
            skills.push((!found.has_relations).then_some(found.entry)?);
        }
        Some(Listing { skills, ..Listing::default() })
    }

    /// The folder that `path` is or links to.
    fn start(&mut self, container: &Container, path: &TreePath) -> Result<String> {
        let fault = match self.resolve(path.as_str()) {
            _ if path.is_root() => return Ok(String::new()),
            Resolved::Folder(folder) => return Ok(folder),
            Resolved::Node(found, node) if node.kind == NodeKind::Submodule => {
                return Err(self.submodule_error(found));
            }
            Resolved::Node(..) => "is not a folder of skills",
            Resolved::Outside => "is a link that leads out of it",
            Resolved::Nothing => "does not exist",
        };
        let error = Error::new(ErrorKind::NotFound, format!("the path `{path}` {fault}"));
        Err(error
            .context(container.url())
            .with_hint("without a path, --list shows where its skills are"))
    }

    fn candidates(
        &self,
        start: &str,
        plugins: &Plugins,
        is_full_depth: bool,
    ) -> Vec<Candidate<'a>> {
        let folders: HashSet<&str> =
            self.tree.main_files(start).map(|main| split(main).0).collect();
        let candidate = |folder: &&'a str| {
            let mut above = std::iter::successors(Some(*folder), |path| {
                (!path.is_empty()).then(|| split(path).0)
            });
            let below_start = folder[start.len()..].trim_start_matches('/');
            Candidate {
                folder,
                rank: Rank::of(below_start, plugins.of(folder).is_some()),
                is_nested: !is_full_depth
                    && above.any(|path| path != *folder && folders.contains(path)),
            }
        };
        folders.iter().map(candidate).collect()
    }

    fn read_all<'c>(
        &mut self,
        container: &Container,
        candidates: impl Iterator<Item = &'c Candidate<'c>>,
        plugins: &Plugins,
    ) -> Vec<Found> {
        let read = |candidate| {
            let mut found = self.read(container, candidate);
            found.entry.plugins = plugins.of(candidate.folder).unwrap_or_default();
            found
        };
        candidates.map(read).collect()
    }

    fn read(&mut self, container: &Container, candidate: &Candidate<'_>) -> Found {
        let Candidate { folder, rank, is_nested } = *candidate;
        let mut entry = Entry::in_tree(container, TreePath(folder.to_owned()));
        let main = self.tree.main_file(folder).unwrap_or_default();
        let no_file =
            || Err(Error::new(ErrorKind::InvalidContent, "it is a link to no file in the source"));
        let is_link = self.tree.0.get(main).is_some_and(|node| node.kind == NodeKind::Link);
        let skill = (self.file(main).unwrap_or_else(no_file))
            .and_then(|bytes| {
                self.copied.bytes += if is_link { bytes.len() } else { 0 };
                self.limits.check(Limit::UnpackedBytes, self.copied.bytes)?;
                SkillMd::parse(&bytes, self.limits)
            })
            .inspect_err(|error| {
                let advice = "its author has to correct it; --path reaches any skill below it";
                entry.defect = Some(error.clone().context(main).or_hint(advice));
            })
            .ok();
        if let Some(skill) = &skill {
            if let Some(name) = skill.name() {
                entry.name = excerpt(name, MAX_LISTED_NAME_LENGTH).into_owned();
            }
            entry.description = one_line(skill.description());
            entry.version = skill.version();
        }
        let internal = skill.as_ref().and_then(|skill| skill.metadata()?.get("internal"));
        Found {
            is_internal: internal
                .is_some_and(|value| *value == Value::Bool(true) || value == "true"),
            is_named_like_folder: entry.name == split(folder).1,
            has_relations: skill.is_some_and(|skill| {
                [
                    skill.includes(),
                    skill.required_skills(),
                    skill.prerequisites(),
                    skill.complements(),
                ]
                .iter()
                .any(|names| !names.is_empty())
            }),
            entry,
            rank,
            is_nested,
        }
    }

    /// Names the submodules and outward links that stand where a skill would.
    fn name_absent(&mut self, container: &Container, start: &str, listing: &mut Listing) {
        let has_none = listing.skills.is_empty();
        let is_in_place = |path: &str| {
            has_none || split(split(path).0).1 == "skills" && Rank::of(path, false) < Rank::Aside
        };
        let odd = self.tree.below(start).filter(|(path, node)| {
            matches!(node.kind, NodeKind::Submodule | NodeKind::Link) && is_in_place(path)
        });
        for (path, node) in odd.take(MAX_ABSENT) {
            let defect = match self.resolve(path) {
                _ if node.kind == NodeKind::Submodule => self.submodule_error(path),
                Resolved::Outside => Error::new(
                    ErrorKind::NotFound,
                    format!("`{path}` is a link that leads out of the source"),
                )
                .with_hint("add the folder that it leads to"),
                _ => continue,
            };
            listing.diagnostics.push(Diagnostic::warning(
                Code::SourceLayout,
                format!("{defect}, and is not searched"),
            ));
            let entry = Entry::in_tree(container, TreePath(path.to_owned()));
            listing.unlisted.push(Entry { defect: Some(defect), ..entry });
        }
    }

    fn submodule_error(&mut self, path: &str) -> Error {
        Error::new(ErrorKind::NotFound, format!("`{path}` {}", self.describe_submodule(path)))
            .with_hint("if you trust that repository, add it as a source of its own")
    }
}

impl Found {
    /// The reasons to prefer another copy of its name, the weightiest first.
    fn loses_as_copy(&self) -> [bool; 5] {
        let is_broken = self.entry.defect.is_some();
        [
            self.is_nested,
            self.rank == Rank::Aside,
            is_broken,
            self.is_internal,
            !self.is_named_like_folder,
        ]
    }

    fn path(&self) -> TreePath {
        self.entry.subtree().map(|subtree| subtree.path.clone()).unwrap_or_default()
    }
}

/// Makes one entry of the copies of each name, and leaves unlisted what only a name should reach.
fn arrange(mut all: Vec<Found>) -> Listing {
    all.sort_by_cached_key(|found| {
        let path = found.path();
        (found.loses_as_copy(), found.rank, path.as_str().matches('/').count(), path)
    });
    let (mut best, mut unlisted) = (Vec::<Found>::new(), Vec::new());
    let mut by_name = HashMap::new();
    for found in all {
        let name = SkillName::for_folder(&found.entry.name)
            .map_or(found.entry.name.clone(), |name| name.to_string());
        let index = *by_name.entry(name).or_insert(best.len());
        let Some(first) = best.get_mut(index) else {
            best.push(found);
            continue;
        };
        first.entry.copies.extend((!found.is_nested).then(|| found.path()));
        unlisted.push(found.entry);
    }
    let mut listed = BTreeMap::new();
    let mut hidden = Vec::new();
    for found in best {
        let is_fixture = found.rank == Rank::Aside && found.entry.defect.is_some();
        if found.is_nested || found.is_internal || is_fixture {
            hidden.push(found.entry);
        } else {
            listed.insert((found.rank, found.path()), found.entry);
        }
    }
    hidden.extend(unlisted);
    Listing { skills: listed.into_values().collect(), unlisted: hidden, ..Listing::default() }
}
