//! Naming what a skill refers to and will not have.

use std::collections::{BTreeMap, HashSet};

use crate::path::name_some;
use crate::skill_md::{Need, Reference, Referrer, Target};
use crate::{Bundle, Code, Diagnostic, FilePath, decode_text, link};

/// More are neither kept nor counted.
const MAX_MISSING: usize = 20_000;
/// Each skill beside it gets a warning of its own, and the rest share one.
const MAX_SIBLINGS: usize = 20;

impl Bundle {
    /// What the Markdown file `from` links or mentions.
    #[doc(hidden)]
    pub fn references(&self, from: &FilePath) -> Vec<Reference> {
        let Some(file) = self.files.get(from).filter(|_| from.is_markdown()) else {
            return Vec::new();
        };
        let folder = match self.entry.subtree() {
            Some(subtree) => subtree.path.as_str().rsplit('/').next().map(str::to_owned),
            None => link::suggested_name(&self.served_from),
        };
        let skill_names = &[self.name.as_str(), folder.as_deref().unwrap_or_default()];
        let main = Some(&self.served_from).filter(|_| !self.is_whole);
        Referrer { path: from, skill_names, main }.references(&decode_text(file.bytes()))
    }

    /// Whether it came with all its files, as from an archive, and not as a lone SKILL.md.
    #[doc(hidden)]
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Warns of what SKILL.md, and the Markdown that it leads to, refer to and the bundle lacks.
    /// The files that `is_explained` holds for have a warning already.
    #[doc(hidden)]
    pub fn name_missing(&mut self, is_explained: impl Fn(&Reference) -> bool) {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        let mut outside: BTreeMap<Option<String>, Vec<String>> = BTreeMap::new();
        let missing = self.missing().into_iter().filter(|reference| !is_explained(reference));
        let mut by_folded = None;
        for Reference { shown, target, paths, .. } in missing {
            match target {
                Target::File => {
                    let by_folded = by_folded.get_or_insert_with(|| {
                        self.files
                            .keys()
                            .map(|path| (path.folded(), path))
                            .collect::<BTreeMap<_, _>>()
                    });
                    // Such a reference works on the Mac or the Windows that it was written on.
                    files.push(match paths.iter().find_map(|path| by_folded.get(&path.folded())) {
                        Some(near) => format!("{shown} (spelled otherwise than its {near})"),
                        None => shown,
                    });
                }
                Target::Folder => folders.push(shown),
                Target::Outside(skill) => {
                    let has_room = outside.len() < MAX_SIBLINGS || outside.contains_key(&skill);
                    outside.entry(skill.filter(|_| has_room)).or_default().push(shown);
                }
            }
        }
        let warning = |message: String| Diagnostic::warning(Code::LinkedFile, message);
        if self.is_listed_in_full() {
            files.append(&mut folders);
        }
        if !files.is_empty() {
            let names = name_some(&files);
            self.remark(warning(format!("it refers to files that are missing from it: {names}")));
        }
        if !folders.is_empty() {
            self.remark(warning(format!(
                "it refers to {}; a folder cannot be listed over HTTP, so files will be missing. \
                 Add the skill from an archive or a repository, if it has one",
                name_some(&folders)
            )));
        }
        for (skill, paths) in outside {
            let remark = warning(format!(
                "it refers to files outside its folder, which are not installed with it: {}",
                name_some(&paths)
            ));
            self.sibling_remarks.extend(skill.map(|skill| (skill, remark.clone())));
            self.remark(remark);
        }
    }

    /// Takes back the warnings about `../NAME/…`, for each skill that `is_beside` this one.
    #[doc(hidden)]
    pub fn install_beside(&mut self, is_beside: impl Fn(&str) -> bool) {
        for (_, remark) in self.sibling_remarks.iter().filter(|(skill, _)| is_beside(skill)) {
            self.diagnostics.retain(|other| other != remark);
        }
    }

    /// Whether the source said which files the skill has.
    fn is_listed_in_full(&self) -> bool {
        self.is_whole || !self.entry.files.is_empty()
    }

    fn missing(&self) -> Vec<Reference> {
        let names: HashSet<&str> =
            self.files.keys().filter_map(|path| path.components().next_back()).collect();
        let mut documents = vec![FilePath::skill_md()];
        let mut seen: HashSet<FilePath> = documents.iter().cloned().collect();
        let (mut missing, mut shown) = (Vec::new(), HashSet::new());
        while let Some(document) = documents.pop() {
            let references = self.references(&document);
            // `references/` asks for no more than the files in it that the text goes on to name.
            let named_folders: HashSet<&str> = (references.iter())
                .filter(|one| one.target == Target::File && one.need == Need::Certain)
                .filter_map(|one| one.shown.split_inclusive('/').next())
                .collect();
            for reference in &references {
                let found = reference.paths.iter().filter(|path| self.files.contains_key(path));
                documents.extend(found.filter(|path| seen.insert((*path).clone())).cloned());
                let is_missing = match reference.target {
                    Target::Folder if named_folders.contains(reference.shown.as_str()) => false,
                    // Some of its files may have come, but nobody knows whether all have.
                    Target::Folder if !self.is_listed_in_full() => reference.need == Need::Certain,
                    _ if reference.is_name_only && names.contains(reference.shown.as_str()) => {
                        false
                    }
                    _ => reference.is_missing(|path| path.is_in(&self.files)),
                };
                if is_missing
                    && missing.len() < MAX_MISSING
                    && shown.insert(reference.shown.clone())
                {
                    missing.push(reference.clone());
                }
            }
        }
        missing
    }
}
