//! `read_skill_resource`: the files in a skill's own folder, and no others.

use std::path::{Component, Path, PathBuf};

use skillfetch_format::{ByteSize, Error, ErrorKind, Result};

use crate::main_file::{self, read_within};
use crate::{Catalog, Skill};

/// The content of a bundled file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource(Vec<u8>);

impl Resource {
    /// The content, exactly.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The content, if it is UTF-8 text.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok().filter(|text| !text.contains('\0'))
    }
}

impl Catalog {
    /// Reads the file `resource` of the skill `name`. A path or a link that leads out of the
    /// skill's folder is refused, as is a file over the [limit](crate::CatalogBuilder::resource_bytes).
    pub fn read_resource(&self, name: &str, resource: &str) -> Result<Resource> {
        self.read_file_of(self.get(name)?, resource)
    }

    /// The same for one of its [skills](Self::skills), which spares the search by name.
    #[doc(hidden)]
    pub fn read_file_of(&self, skill: &Skill, resource: &str) -> Result<Resource> {
        let limit = self.surroundings.resource_bytes;
        let bytes = read_within(&confine(skill, resource)?, limit)
            .map_err(|error| error.context(resource))?;
        bytes.map(Resource).ok_or_else(|| {
            let message = format!("{resource} is larger than the limit of {}", ByteSize(limit));
            Error::new(ErrorKind::Limit, message)
        })
    }

    /// The bytes of the SKILL.md of `skill`, as it is on disk now.
    #[doc(hidden)]
    pub fn read_skill_md(&self, skill: &Skill) -> Result<Vec<u8>> {
        main_file::bytes(skill.location(), &self.surroundings.limits)
    }
}

/// Users keep their keys in a `.env` beside a skill, and those are not the skill's to show.
fn is_private(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    let is_template =
        [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
    matches!(name.as_str(), ".git" | ".env" | ".envrc") || name.starts_with(".env.") && !is_template
}

/// Where `resource` really is. One error serves whatever is not the skill's, so that it tells
/// nothing of what exists elsewhere.
pub(crate) fn confine(skill: &Skill, resource: &str) -> Result<PathBuf> {
    let find = || {
        let root = dunce::canonicalize(skill.folder()?).ok()?;
        let is_plain = Path::new(resource)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let real = dunce::canonicalize(is_plain.then(|| root.join(resource))?).ok()?;
        (!real.strip_prefix(&root).ok()?.iter().any(is_private) && real.is_file()).then_some(real)
    };
    find().ok_or_else(|| {
        Error::new(
            ErrorKind::NotFound,
            format!("the skill `{}` has no file `{resource}`", skill.name()),
        )
        .with_hint("loading the skill lists its files")
    })
}

impl Skill {
    /// The files that it bundles beside its SKILL.md, as they are on disk now.
    pub fn files(&self) -> Vec<String> {
        list(self)
    }
}

fn list(skill: &Skill) -> Vec<String> {
    let mut files = Vec::new();
    let mut open: Vec<(PathBuf, String)> =
        skill.folder().map(|folder| (folder.to_owned(), String::new())).into_iter().collect();
    while let Some((folder, prefix)) = open.pop().filter(|_| files.len() < skill.max_files) {
        for entry in fs_err::read_dir(folder).into_iter().flatten().flatten() {
            let (Ok(kind), Ok(name)) = (entry.file_type(), entry.file_name().into_string()) else {
                continue;
            };
            let path = format!("{prefix}{name}");
            if is_private(name.as_ref()) || entry.path() == skill.location() {
                continue;
            }
            if kind.is_dir() {
                open.push((entry.path(), format!("{path}/")));
            } else if kind.is_file() || confine(skill, &path).is_ok() {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
