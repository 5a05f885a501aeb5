//! The throwaway home, project and temporary folder of one case.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

/// No case expects or looks for anything further into a file.
const MAX_READ_BYTES: u64 = 16 << 20;

const FOLDERS: [(&str, &str); 12] = [
    ("HOME", "home"),
    ("USERPROFILE", "home"),
    ("APPDATA", "home/AppData/Roaming"),
    ("LOCALAPPDATA", "home/AppData/Local"),
    ("XDG_CACHE_HOME", "home/.cache"),
    ("XDG_CONFIG_HOME", "home/.config"),
    ("XDG_DATA_HOME", "home/.local/share"),
    ("XDG_STATE_HOME", "home/.local/state"),
    ("XDG_RUNTIME_DIR", "tmp"),
    ("TMPDIR", "tmp"),
    ("TMP", "tmp"),
    ("TEMP", "tmp"),
];

pub(crate) struct Sandbox {
    root: PathBuf,
    projects: usize,
    _guard: tempfile::TempDir,
}

/// Something on the disk that is not a folder.
pub(crate) struct Found {
    /// From the folder that was walked, with forward slashes.
    pub(crate) name: String,
    /// Where a regular file is. A link that leaves the sandbox, or a special file, has none.
    path: Option<PathBuf>,
}

impl Sandbox {
    pub(crate) fn new() -> io::Result<Self> {
        let guard = tempfile::Builder::new().prefix("skills-conformance-").tempdir()?;
        let mut sandbox =
            Self { root: dunce::canonicalize(guard.path())?, projects: 0, _guard: guard };
        for folder in ["home", "tmp"] {
            fs_err::create_dir(sandbox.root.join(folder))?;
        }
        sandbox.enter_new_project()?;
        Ok(sandbox)
    }

    pub(crate) fn enter_new_project(&mut self) -> io::Result<()> {
        self.projects += 1;
        // A client that looks upwards for the project's root stops here.
        fs_err::create_dir_all(self.project().join(".git"))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.root.join(format!("project-{}", self.projects))
    }

    pub(crate) fn skills_dir(&self) -> PathBuf {
        self.project().join(".agents").join("skills")
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        FOLDERS.iter().map(|(name, folder)| (*name, self.root.join(folder)))
    }

    /// The files below `folder`. A link directly in it may stand for a folder, as some clients
    /// install skills that way; deeper ones are not entered, since they could form a cycle.
    pub(crate) fn walk(&self, folder: &Path) -> Vec<Found> {
        let (mut found, mut open) = (Vec::new(), vec![(String::new(), folder.to_owned())]);
        while let Some((prefix, folder)) = open.pop() {
            for entry in fs_err::read_dir(folder).into_iter().flatten().flatten() {
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                let may_enter = prefix.is_empty() || !entry.path().is_symlink();
                match dunce::canonicalize(entry.path())
                    .ok()
                    .filter(|real| real.starts_with(&self.root))
                {
                    Some(real) if real.is_dir() && may_enter => open.push((name + "/", real)),
                    real => found.push(Found { name, path: real.filter(|real| real.is_file()) }),
                }
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found
    }
}

impl Found {
    pub(crate) fn content(&self) -> Option<Vec<u8>> {
        let (file, mut bytes) = (fs_err::File::open(self.path.as_ref()?).ok()?, Vec::new());
        file.take(MAX_READ_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// `None` where files have no execute bit.
    pub(crate) fn is_executable(&self) -> Option<bool> {
        crate::platform::is_executable(self.path.as_ref()?)
    }
}

/// Writes a file, and the folders that lead to it.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    fs_err::write(path, content)
}
