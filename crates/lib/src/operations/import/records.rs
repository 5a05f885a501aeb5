//! The records of npm `skills` and `gh skill`, which say where a skill's folder came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use skillfetch_format::{
    Error, ErrorKind, Limit, Limits, Result, SkillMd, Source, TreePath, decode_text,
};
use skillfetch_git::ObjectId;
use skillfetch_install::{Environment, Scope, ScopeKind};

use crate::sources::read_file;

/// Where another installer says that it got a skill.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    pub(super) source: Source,
    /// Its folder in a repository or a folder.
    pub(super) path: Option<TreePath>,
    /// Git's id of that folder when it was copied.
    pub(super) tree_id: Option<ObjectId>,
}

/// One skill in npm's lock. Its files differ in their versions and in which fields they fill.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NpmSkill {
    source: String,
    source_type: String,
    source_url: Option<String>,
    source_base_url: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    pinned_ref: Option<String>,
    skill_path: Option<String>,
    skill_folder_hash: Option<String>,
}

#[derive(Deserialize)]
struct NpmLock {
    #[serde(default)]
    skills: BTreeMap<String, Value>,
}

pub(super) struct Records<'a> {
    pub(super) scope: &'a Scope,
    pub(super) environment: &'a Environment,
    pub(super) github: &'a str,
    pub(super) limits: &'a Limits,
}

impl Records<'_> {
    /// The skills in npm's lock, by their names there. This blocks.
    pub(super) fn of_npm(&self) -> Result<BTreeMap<String, Result<Trace>>> {
        let Some(path) = self.npm_locks().into_iter().find(|path| path.exists()) else {
            return Ok(BTreeMap::new());
        };
        let invalid = |cause: serde_json::Error| {
            Error::new(ErrorKind::InvalidState, cause.to_string())
                .context(path.display())
                .with_hint("correct that file, or restore it from version control")
        };
        let bytes = read_file(&path, Limit::ListingBytes, self.limits)?;
        let lock: NpmLock = serde_json::from_str(&decode_text(&bytes)).map_err(invalid)?;
        // A record that cannot be read must not keep the others from being imported.
        let read = |(name, record)| {
            (
                name,
                NpmSkill::deserialize(record).map_err(invalid).and_then(|skill| self.read(skill)),
            )
        };
        Ok(lock.skills.into_iter().map(read).collect())
    }

    fn npm_locks(&self) -> Vec<PathBuf> {
        if self.scope.kind() == ScopeKind::Project {
            return vec![self.scope.root().join("skills-lock.json")];
        }
        let state = self.environment.folder_variable("XDG_STATE_HOME");
        let folders = state.map(|state| state.join("skills")).into_iter();
        let folders = folders.chain([self.environment.home().join(".agents")]);
        folders.map(|folder| folder.join(".skill-lock.json")).collect()
    }

    fn read(&self, skill: NpmSkill) -> Result<Trace> {
        let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
        let url = filled(skill.source_url);
        let reference = filled(skill.reference).or(filled(skill.pinned_ref));
        let source = match skill.source_type.as_str() {
            "github" | "git" | "gitlab" => {
                let prefix = if skill.source_type == "github" { "github:" } else { "" };
                let is_address = skill.source.contains(':');
                let text =
                    if is_address { skill.source } else { format!("{prefix}{}", skill.source) };
                self.repository(&url.unwrap_or(text), reference.as_deref())?
            }
            "local" => self.folder(Path::new(&skill.source)),
            "node_modules" => self.folder(&Path::new("node_modules").join(skill.source)),
            "well-known" => {
                Source::parse_site(&filled(skill.source_base_url).or(url).unwrap_or(skill.source))?
            }
            other => {
                let message = format!("its source is of the kind `{other}`, which is not known");
                return Err(Error::new(ErrorKind::InvalidState, message)
                    .with_hint("add it from its source, with --force"));
            }
        };
        let path = filled(skill.skill_path).filter(|_| !source.is_site());
        Ok(Trace {
            source,
            path: path.map(|path| path.replace('\\', "/").parse()).transpose()?,
            tree_id: skill.skill_folder_hash.and_then(|id| id.parse().ok()),
        })
    }

    /// What `gh skill` has written into the SKILL.md in `folder`, if anything. This blocks.
    pub(super) fn of_gh(&self, folder: &Path) -> Option<Result<Trace>> {
        let bytes = read_file(&folder.join("SKILL.md"), Limit::SkillMdBytes, self.limits).ok()?;
        let skill = SkillMd::parse(&bytes, self.limits).ok()?;
        let field =
            |key: &str| skill.metadata()?.get(key)?.as_str().filter(|text| !text.is_empty());
        if let Some(path) = field("local-path") {
            return Some(Ok(Trace {
                source: self.folder(Path::new(path)),
                path: None,
                tree_id: None,
            }));
        }
        let repository = field("github-repo")?;
        let prefix = if repository.contains(':') { "" } else { "github:" };
        let followed = field("github-pinned").or(field("github-ref"));
        Some(self.repository(&format!("{prefix}{repository}"), followed).and_then(|source| {
            Ok(Trace {
                source,
                path: field("github-path").map(str::parse).transpose()?,
                tree_id: field("github-tree-sha").and_then(|id| id.parse().ok()),
            })
        }))
    }

    fn repository(&self, address: &str, reference: Option<&str>) -> Result<Source> {
        let source = Source::parse_with(address, self.github)?;
        let source = source.local_path().map_or(source.clone(), |path| self.folder(path));
        source.at_ref(reference.unwrap_or("HEAD"))
    }

    /// A relative path starts where the lock is.
    fn folder(&self, path: &Path) -> Source {
        let path = self.scope.root().join(path);
        Source::local(dunce::canonicalize(&path).unwrap_or(path))
    }
}
