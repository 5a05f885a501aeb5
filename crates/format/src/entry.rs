//! One skill as a listing offers it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::ser::SerializeStruct as _;
use serde_json::{Map, Value};
use url::Url;

use crate::link::{self, Shape};
use crate::signature::Signature;
use crate::text::{excerpt, one_line};
use crate::{
    Code, Container, Diagnostic, Digest, Error, FilePath, Proof, Revision, SigningKey, SkillMd,
    SkillName, Subtree, TreePath, named_enum,
};

/// A longer name in a listing is cut, since every remark on the entry quotes it.
pub(crate) const MAX_LISTED_NAME_LENGTH: usize = 255;

named_enum! {
    /// The kind of document that an [`Entry`] came from.
    #[non_exhaustive]
    pub enum Place {
        /// The URL of the skill itself.
        Direct = "direct",
        /// A `Skills:` line of agents.txt.
        AgentsTxt = "agents-txt",
        /// An llms.txt.
        LlmsTxt = "llms-txt",
        /// A well-known index of version 0.1.0.
        IndexV1 = "index-0.1.0",
        /// A well-known index of version 0.2.0.
        IndexV2 = "index-0.2.0",
        /// A commit of a git repository.
        Repository = "repository",
        /// A folder or an archive on this machine.
        Folder = "folder",
        /// A site's archive that holds several skills, or one in a subfolder.
        Archive = "archive",
    }
}

/// How surely a listing means a link as a skill, the least sure first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// A URL in prose or code, which may be an example.
    Mentioned,
    /// A link that only looks like a skill, or that stands outside a skills section.
    Guessed,
    Listed,
}

/// A skill that a source offers. Its texts are the source's: print them through [`crate::visible`].
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub(crate) name: String,
    /// Whether the listing gave no name, so that `name` is our guess.
    pub(crate) is_named_after_url: bool,
    pub(crate) certainty: Certainty,
    pub(crate) title: Option<String>,
    pub(crate) description: String,
    pub(crate) url: Url,
    pub(crate) sha256: Option<Digest>,
    pub(crate) signature: Option<(SigningKey, Signature)>,
    /// The `signing_key` of its index, which a signature in the skill's own files may name.
    pub(crate) index_key: Option<Arc<str>>,
    pub(crate) version: Option<String>,
    pub(crate) files: BTreeMap<FilePath, Url>,
    /// The hashes that the listing gives for some of `files`.
    pub(crate) file_hashes: BTreeMap<FilePath, Digest>,
    /// Whether the listing gave `files` in addition to a `url`, so that the skill may do without them.
    pub(crate) has_extra_files: bool,
    pub(crate) metadata: Map<String, Value>,
    pub(crate) place: Place,
    pub(crate) listed_at: Url,
    pub(crate) line: usize,
    pub(crate) defect: Option<Error>,
    pub(crate) subtree: Option<Box<Subtree>>,
    pub(crate) copies: Vec<TreePath>,
    pub(crate) plugins: Vec<String>,
}

impl Entry {
    pub(crate) fn new(url: Url, place: Place, listed_at: &Url) -> Self {
        Self {
            name: link::suggested_name(&url)
                .unwrap_or_else(|| url.host_str().unwrap_or("skill").to_owned()),
            is_named_after_url: true,
            certainty: Certainty::Listed,
            title: None,
            description: String::new(),
            url,
            sha256: None,
            signature: None,
            index_key: None,
            version: None,
            files: BTreeMap::new(),
            file_hashes: BTreeMap::new(),
            has_extra_files: false,
            metadata: Map::new(),
            place,
            listed_at: listed_at.clone(),
            line: 1,
            defect: None,
            subtree: None,
            copies: Vec::new(),
            plugins: Vec::new(),
        }
    }

    /// The entry for the folder `path` of `container`, named after it.
    #[doc(hidden)]
    pub fn in_tree(container: &Container, path: TreePath) -> Self {
        let mut entry = Self::new(container.url_of(&path), container.place(), container.url());
        entry.name = match path.as_str().rsplit('/').next().filter(|_| !path.is_root()) {
            Some(folder) => folder.to_owned(),
            None => entry.name.trim_end_matches(".git").to_owned(),
        };
        entry.is_named_after_url = false;
        entry.at_subtree(container.subtree(path))
    }

    /// The same entry, to be read from `subtree`.
    #[doc(hidden)]
    pub fn at_subtree(self, subtree: Subtree) -> Self {
        Self { subtree: Some(Box::new(subtree)), ..self }
    }

    /// The same entry, listed as `name`.
    #[doc(hidden)]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Takes the name that a listing gives it.
    pub(crate) fn set_listed_name(&mut self, name: &str) {
        self.name = excerpt(name, MAX_LISTED_NAME_LENGTH).into_owned();
        self.is_named_after_url = false;
    }

    /// The same entry, with each of its URLs as `change` gives it.
    #[doc(hidden)]
    pub fn with_urls(mut self, change: impl Fn(&Url) -> Url) -> Self {
        self.files.values_mut().chain([&mut self.url]).for_each(|url| *url = change(url));
        self
    }

    /// The entry for a URL that names a SKILL.md or an archive, or a GitHub page of one.
    #[doc(hidden)]
    pub fn from_direct_url(url: &Url) -> Option<Self> {
        let url = link::github_raw(url).unwrap_or_else(|| url.clone());
        matches!(link::shape(&url), Shape::SkillMd | Shape::Archive | Shape::FlatSkill)
            .then(|| Self::at(&url))
    }

    /// The entry for whatever is at `url`; its content will decide whether it is a skill.
    #[doc(hidden)]
    pub fn at(url: &Url) -> Self {
        Self::new(url.clone(), Place::Direct, url)
    }

    /// The entry for bytes that were installed before: `url` must give `sha256`, and `files` are
    /// downloaded with it.
    #[doc(hidden)]
    pub fn locked(url: &Url, sha256: Digest, files: BTreeMap<FilePath, Url>) -> Self {
        Self { sha256: Some(sha256), files, ..Self::at(url) }
    }

    /// The entry for a SKILL.md that is its own listing.
    #[doc(hidden)]
    pub fn from_skill_md(url: &Url, skill: &SkillMd) -> Self {
        let mut entry = Self::at(url);
        if let Some(name) = skill.name() {
            name.clone_into(&mut entry.name);
        }
        entry.description = one_line(skill.description());
        entry.version = skill.version();
        entry
    }

    /// The name in the listing. The folder takes the one in SKILL.md.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text of its link in an llms.txt, if it has one.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The listing's further fields for it.
    pub fn metadata(&self) -> &Map<String, Value> {
        &self.metadata
    }

    /// The description in the listing, on one line; empty if there is none.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The absolute URL of the SKILL.md, the archive or the folder.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Where it lies, if it is one folder of a repository, a folder or an archive.
    pub fn subtree(&self) -> Option<&Subtree> {
        self.subtree.as_deref()
    }

    /// The commit that it is read from, if it is a repository's.
    pub fn revision(&self) -> Option<&Revision> {
        self.subtree()?.revision.as_ref()
    }

    /// The other folders that have a skill of its name.
    pub fn copies(&self) -> &[TreePath] {
        &self.copies
    }

    /// The plugins whose manifests list it.
    pub fn plugins(&self) -> &[String] {
        &self.plugins
    }

    /// Names its copies, if it has any.
    #[doc(hidden)]
    pub fn remark_on_copies(&self) -> Option<Diagnostic> {
        let mut paths: Vec<&str> = self.copies.iter().take(5).map(TreePath::as_str).collect();
        paths.extend((self.copies.len() > paths.len()).then_some("…"));
        let message =
            format!("a skill of this name is also in {}; --path picks one", paths.join(", "));
        (!paths.is_empty()).then(|| Diagnostic::note(Code::SourceLayout, message))
    }

    /// The declared hash.
    pub fn sha256(&self) -> Option<Digest> {
        self.sha256
    }

    /// The key that the skill is said to be signed with.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.signature.map(|(key, _)| key)
    }

    /// Whether its [`files`](Self::files) count as linked ones: they are extra, and nothing proves them.
    #[doc(hidden)]
    pub fn has_only_linked_files(&self) -> bool {
        let is_proven = |path: &FilePath| {
            self.file_hashes.contains_key(path) || *path == FilePath::whole_signature()
        };
        self.has_extra_files && !self.files.keys().any(is_proven)
    }

    /// The `signing_key` of its index, as it is written there.
    #[doc(hidden)]
    pub fn index_key(&self) -> Option<&str> {
        self.index_key.as_deref()
    }

    /// The declared signature.
    #[doc(hidden)]
    pub fn signature(&self) -> Option<Signature> {
        self.signature.map(|(_, signature)| signature)
    }

    /// The line of the listing on which the entry starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The declared version.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The files that a 0.1.0 index lists beside SKILL.md.
    pub fn files(&self) -> &BTreeMap<FilePath, Url> {
        &self.files
    }

    /// The hashes that the listing gives for some of those files.
    #[doc(hidden)]
    pub fn file_hashes(&self) -> &BTreeMap<FilePath, Digest> {
        &self.file_hashes
    }

    /// The part of the site that it is for, where a listing has one name several times.
    pub fn scope(&self) -> Option<&str> {
        self.metadata.get("scope")?.as_str().filter(|scope| scope.len() <= MAX_LISTED_NAME_LENGTH)
    }

    /// Whether its listing may mean the same skill as `other`'s does by the same name.
    #[doc(hidden)]
    pub fn may_share_scope(&self, other: &Self) -> bool {
        self.scope().zip(other.scope()).is_none_or(|(own, other)| own == other)
    }

    /// Whether it is only our guess that the listing means it as a skill.
    #[doc(hidden)]
    pub fn is_guess(&self) -> bool {
        self.certainty < Certainty::Listed
    }

    /// The kind of document that lists the skill.
    pub fn place(&self) -> Place {
        self.place
    }

    /// The URL of that document.
    pub fn listed_at(&self) -> &Url {
        &self.listed_at
    }

    /// Why the skill cannot be installed, such as a hash that cannot be read.
    pub fn defect(&self) -> Option<&Error> {
        self.defect.as_ref()
    }

    /// The proof that the skill will have if it verifies.
    pub fn declared_proof(&self) -> Proof {
        match (&self.signature, self.sha256) {
            (Some(_), _) => Proof::Signed,
            (None, Some(_)) => Proof::Digest,
            (None, None) => Proof::Undeclared,
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        let urls = [&self.url, &self.listed_at].into_iter().chain(self.files.values());
        let texts =
            [&self.name, &self.description].into_iter().chain(&self.title).chain(&self.version);
        let texts = texts.map(String::as_str).chain(urls.map(Url::as_str));
        size_of::<Self>()
            + texts.map(|text| size_of::<Url>() + text.len()).sum::<usize>()
            + fields_footprint(&self.metadata)
    }

    /// Whether `wanted` is this entry's name, title or URL, give or take case and punctuation.
    pub fn answers_to(&self, wanted: &str) -> bool {
        let slug = SkillName::slug(wanted);
        wanted == self.url.as_str()
            || [Some(&self.name), self.title.as_ref()].into_iter().flatten().any(|known| {
                known.eq_ignore_ascii_case(wanted)
                    || (slug.is_some() && SkillName::slug(known) == slug)
            })
    }
}

pub(crate) fn fields_footprint(fields: &Map<String, Value>) -> usize {
    fields.iter().map(|(key, value)| field_footprint(key, value)).sum()
}

pub(crate) fn field_footprint(key: &str, value: &Value) -> usize {
    2 * size_of::<String>() + key.len() + value_footprint(value)
}

fn value_footprint(value: &Value) -> usize {
    // A list or an object reserves room for four values at once.
    let spare = 4 * size_of::<Value>();
    size_of::<Value>()
        + match value {
            Value::String(text) => size_of::<String>() + text.len(),
            Value::Array(items) => spare + items.iter().map(value_footprint).sum::<usize>(),
            Value::Object(fields) => spare + fields_footprint(fields),
            _ => 0,
        }
}

/// A version as text: `1.2` without quotes is as common as `"1.2"`.
pub(crate) fn version_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

impl serde::Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Entry", 13)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("description", &self.description)?;
        fields.serialize_field("url", &self.url)?;
        fields.serialize_field("sha256", &self.sha256)?;
        fields.serialize_field("version", &self.version)?;
        fields.serialize_field("title", &self.title)?;
        fields.serialize_field("signing_key", &self.signing_key())?;
        fields.serialize_field("files", &self.files)?;
        fields.serialize_field("metadata", &self.metadata)?;
        fields.serialize_field("found_in", &self.place)?;
        fields.serialize_field("listed_at", &self.listed_at)?;
        fields.serialize_field("line", &self.line)?;
        if let Some(subtree) = &self.subtree {
            fields.serialize_field("subtree", subtree)?;
            fields.serialize_field("copies", &self.copies)?;
            fields.serialize_field("plugins", &self.plugins)?;
        }
        if let Some(defect) = &self.defect {
            fields.serialize_field("error", defect)?;
        }
        fields.end()
    }
}
