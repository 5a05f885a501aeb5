//! The catalog's skills, as the extension `io.modelcontextprotocol/skills` serves them.

use std::borrow::Cow;

use rmcp::ErrorData;
use rmcp::model::{
    JsonObject, ListSkillsResult, MetaObject, Resource, ResourceContents, SKILL_MD,
    Skill as Manifest, SkillFrontmatter, SkillResource, SkillResources,
};
use serde::Deserialize as _;
use skillfetch_lib::catalog::{Catalog, Skill};
use skillfetch_lib::{Code, Digest, Error, ErrorKind, Result, SkillMd};

use crate::resource;
use crate::text::line;

/// The extension's bounds on one skill. No host has to accept more.
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 << 20;

/// The key in a listing's `_meta` that names each skill left out, with the cause.
const OMITTED: &str = "skillfetch/omitted";

pub(crate) fn list(catalog: &Catalog) -> ListSkillsResult {
    let (mut manifests, mut omitted) = (Vec::new(), JsonObject::new());
    for skill in catalog.skills() {
        match manifest(catalog, skill) {
            Ok(manifest) => manifests.push(manifest),
            Err(cause) => drop(omitted.insert(skill.name().to_owned(), line(cause).into())),
        }
    }
    let mut listing = ListSkillsResult::with_all_items(manifests);
    if !omitted.is_empty() {
        listing.meta =
            Some(MetaObject([(OMITTED.to_owned(), omitted.into())].into_iter().collect()));
    }
    listing
}

pub(crate) fn get(catalog: &Catalog, uri: &str) -> Result<Manifest, ErrorData> {
    let skill = catalog.skills().iter().find(|skill| resource::uri(skill, SKILL_MD) == uri);
    let skill = skill.ok_or_else(|| not_served(uri, "there is no such skill"))?;
    manifest(catalog, skill).map_err(|cause| not_served(uri, cause))
}

/// Each skill's SKILL.md. Its other files can be read without being listed here.
pub(crate) fn resources(catalog: &Catalog) -> Vec<Resource> {
    let main_file = |skill| {
        Resource::new(resource::uri(skill, SKILL_MD), skill.name())
            .with_description(skill.description())
            .with_mime_type("text/markdown")
    };
    catalog.skills().iter().map(main_file).collect()
}

pub(crate) fn read(catalog: &Catalog, uri: &str) -> Result<ResourceContents, ErrorData> {
    let (skill, path) =
        resource::resolve(catalog, uri).ok_or_else(|| not_served(uri, "there is no such skill"))?;
    let bytes = bytes_of(catalog, skill, &path).map_err(|cause| not_served(uri, cause))?;
    Ok(resource::contents(uri, &bytes))
}

fn manifest(catalog: &Catalog, skill: &Skill) -> Result<Manifest> {
    let main = catalog.read_skill_md(skill)?;
    let frontmatter = frontmatter(skill, &main)?;
    let paths: Vec<String> = [SKILL_MD.to_owned()].into_iter().chain(skill.files()).collect();
    if paths.len() > MAX_FILES {
        return Err(Error::new(ErrorKind::Limit, format!("it has over {MAX_FILES} files")));
    }
    let (mut files, mut total) = (Vec::new(), 0);
    for path in &paths {
        let bytes = match path.as_str() {
            SKILL_MD => Cow::Borrowed(&main),
            _ => Cow::Owned(bytes_of(catalog, skill, path)?),
        };
        let size = bytes.len() as u64;
        total += size;
        if total > MAX_BYTES {
            return Err(Error::new(ErrorKind::Limit, format!("it has over {MAX_BYTES} bytes")));
        }
        let digest = format!("sha256:{}", Digest::of(&*bytes));
        files.push(SkillResource::new(resource::uri(skill, path), digest, size));
    }
    let manifest =
        Manifest::new(resource::uri(skill, SKILL_MD), frontmatter, SkillResources::Files(files));
    // One entry that does not conform would make the whole listing an error.
    manifest.validate().map_err(nonconforming)?;
    Ok(manifest)
}

/// A host compares this with its own reading of the file `main`, so what we had to repair will not do.
fn frontmatter(skill: &Skill, main: &[u8]) -> Result<SkillFrontmatter> {
    let repair = (skill.head().diagnostics().iter())
        .find(|remark| matches!(remark.code(), Code::InvalidYaml | Code::TextBeforeFrontmatter));
    if let Some(repair) = repair {
        return Err(nonconforming(repair));
    }
    SkillFrontmatter::deserialize(SkillMd::plain_frontmatter(main).map_err(nonconforming)?)
        .map_err(nonconforming)
}

fn bytes_of(catalog: &Catalog, skill: &Skill, path: &str) -> Result<Vec<u8>> {
    // On disk the main file may be `skill.md`, or `NAME.md` in the flat layout.
    if path == SKILL_MD {
        return catalog.read_skill_md(skill);
    }
    Ok(catalog.read_file_of(skill, path)?.bytes().to_vec())
}

fn nonconforming(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidContent, cause.to_string())
        .context("it does not conform to the Agent Skills specification")
}

fn not_served(uri: &str, cause: impl std::fmt::Display) -> ErrorData {
    ErrorData::invalid_params(format!("{} is not served: {}", line(uri), line(cause)), None)
}
