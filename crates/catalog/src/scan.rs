//! Finding the skills in one folder, in the nested and the flat layout.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use skillfetch_format::Limits;

use crate::main_file::MainFile;
use crate::{Hidden, Reason, Skill};

/// How many levels of grouping, as in `skills/vendor/NAME`, are looked through.
const MAX_GROUP_DEPTH: usize = 2;

struct Scan<'a> {
    skills: Vec<Skill>,
    hidden: &'a mut Vec<Hidden>,
    limits: &'a Limits,
    /// Where the folders seen so far really are, since links can lead to one many times.
    seen: HashSet<PathBuf>,
}

/// The skills in the canonical `folder`, or in its entry `only`. A skill's own folder gives that skill.
pub(crate) fn folder(
    folder: &Path,
    only: Option<&OsStr>,
    limits: &Limits,
    hidden: &mut Vec<Hidden>,
) -> Vec<Skill> {
    let mut scan = Scan { skills: Vec::new(), hidden, limits, seen: HashSet::new() };
    match only {
        Some(name) if folder.join(name).exists() => scan.entry(folder.join(name), 0),
        Some(_) => {}
        None if main_file(folder).is_some() && !folder.ends_with("skills") => {
            scan.entry(folder.to_owned(), 0);
        }
        None => {
            scan.seen.insert(folder.to_owned());
            scan.entries(folder, 0);
        }
    }
    scan.skills
}

fn main_file(folder: &Path) -> Option<PathBuf> {
    ["SKILL.md", "skill.md"]
        .iter()
        .map(|file| folder.join(file))
        .find(|file| file.symlink_metadata().is_ok())
}

impl Scan<'_> {
    fn entries(&mut self, folder: &Path, depth: usize) {
        let mut paths = Vec::new();
        match fs_err::read_dir(folder) {
            Ok(entries) => paths.extend(entries.flatten().map(|entry| {
                (entry.file_type().is_ok_and(|kind| kind.is_symlink()), entry.path())
            })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                self.hidden.push(Hidden::at(folder, folder, Reason::Invalid(error.into())));
            }
        }
        // Links come last, so that a skill is known by its real folder where that is here too.
        paths.sort();
        for (is_link, path) in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
            let real = (is_link || depth > 0)
                .then(|| dunce::canonicalize(&path).ok())
                .flatten()
                .unwrap_or_else(|| path.clone());
            if !name.starts_with('.')
                && name != "readme.md"
                && (name != "node_modules" || main_file(&path).is_some())
                && self.seen.insert(real)
            {
                self.entry(path, depth);
            }
        }
    }

    fn entry(&mut self, path: PathBuf, depth: usize) {
        let is_markdown =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        let location = match main_file(&path) {
            Some(location) => location,
            None if path.is_dir() && depth < MAX_GROUP_DEPTH => {
                return self.entries(&path, depth + 1);
            }
            // A link that leads nowhere was probably a skill once, so it is reported.
            None if depth == 0 && (is_markdown || !path.exists()) => path.clone(),
            None => return,
        };
        match MainFile::read(&location, self.limits) {
            Ok(main) => self.skills.push(Skill::new(path, location, main, self.limits)),
            Err(error) => self.hidden.push(Hidden::at(&path, &location, Reason::Invalid(error))),
        }
    }
}
