//! Signing skills in their own folders, for authors who hand them out through git.

use std::path::{Path, PathBuf};

use skillfetch_format::{Code, Error, ErrorKind, FilePath, Limits, Result};
use skillfetch_oms::FILE_NAME;

use super::Publication;
use super::signing::Identity;
use crate::key::Credentials;
use crate::{Problem, disk, exposure, skill_folder, whole_signature};

/// Works out the `skill.oms.sig` that each skill's folder should hold.
#[derive(Clone, Debug)]
pub struct FolderSigner {
    key: PathBuf,
    is_new_key: bool,
    certificates: Option<PathBuf>,
    limits: Limits,
}

impl FolderSigner {
    /// A signer with the Ed25519 or EC key in the PEM file `key`.
    pub fn new(key: impl Into<PathBuf>) -> Self {
        Self { key: key.into(), is_new_key: false, certificates: None, limits: Limits::default() }
    }

    /// Whether to make that key first. The default is no.
    pub fn new_key(self, is_new_key: bool) -> Self {
        Self { is_new_key, ..self }
    }

    /// A PEM file with the key's certificate, and then its issuers. The default is a bare key.
    pub fn certificates(self, certificates: Option<PathBuf>) -> Self {
        Self { certificates, ..self }
    }

    /// The bounds that the skills must keep. The default is those of a client.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Reads `paths`, each a skill's folder or a folder of such, and writes nothing.
    pub fn plan(&self, paths: &[PathBuf]) -> Result<Publication> {
        let credentials =
            Credentials::load(&self.key, self.is_new_key, self.certificates.as_deref())?;
        let mut publication = Publication::default();
        let mut seen = std::collections::HashSet::new();
        for path in paths {
            if disk::resolve(&self.key)?.starts_with(disk::resolve(path)?) {
                let message = format!("the private key is inside {}", path.display());
                return Err(Error::new(ErrorKind::Usage, message)
                    .with_hint("keep it outside the repository"));
            }
            for folder in skill_folders(path)? {
                if seen.insert(disk::resolve(&folder)?) {
                    self.plan_folder(&folder, &credentials, &mut publication)?;
                }
            }
        }
        publication.signing_key = Some(Identity::of(&credentials).pin());
        publication.new_key = credentials.new_key;
        Ok(publication.concluded())
    }

    fn plan_folder(
        &self,
        folder: &Path,
        credentials: &Credentials,
        publication: &mut Publication,
    ) -> Result<()> {
        let (label, name) = (disk::label(folder), disk::folder_name(folder).unwrap_or_default());
        let problems = &mut publication.problems;
        let Some(mut files) = skill_folder::read_as_committed(folder, &self.limits, problems)
        else {
            return Ok(());
        };
        let before = files.remove(&FilePath::whole_signature()).map(|file| file.bytes);
        for (path, file) in &files {
            let label = format!("{label}/{path}");
            if exposure::is_private_key(&file.bytes) {
                problems.push(exposure::exposed(&label));
            } else if path.as_str().split('/').any(|part| part.starts_with('.')) {
                let problem =
                    Problem::note(Code::LinkedFile, "the signature covers this hidden file")
                        .with_fix("commit it too, or move it away and sign again");
                problems.push(problem.in_file(&label));
            }
        }
        let identity = Identity::of(credentials);
        if let Some((_, warning)) =
            identity.reusable(Some(credentials), &name, &files, before.clone())
        {
            problems.extend(warning.map(|problem| problem.in_file(&label)));
            return Ok(());
        }
        let file = folder.join(FILE_NAME);
        match credentials.sign(&name, &whole_signature::digests(&files)) {
            Ok(after) => {
                publication.push(disk::label(&file), file, before.as_deref(), Some(&after))?;
            }
            Err(problem) => problems.push(problem.in_file(&label)),
        }
        Ok(())
    }
}

fn skill_folders(path: &Path) -> Result<Vec<PathBuf>> {
    if skill_folder::has_skill_md(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut folders = skill_folder::children(path)?;
    folders.retain(|folder| skill_folder::has_skill_md(folder));
    if folders.is_empty() {
        let message = format!("there is no skill in {}", path.display());
        return Err(Error::new(ErrorKind::NotFound, message)
            .with_hint("give a skill's folder, or the folder that holds NAME/SKILL.md"));
    }
    Ok(folders)
}
