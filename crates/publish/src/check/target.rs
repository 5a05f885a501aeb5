//! Telling a path from a site.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use skillfetch_fetch::Source;
use skillfetch_format::{Error, ErrorKind, Result, after_login};

/// Some of these are top-level domains too, and a mistyped file name must not become a request.
const FILE_ENDINGS: [&str; 7] = [".md", ".txt", ".json", ".zip", ".gz", ".tgz", ".skill"];

/// What to check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A site's folder, a folder of skills, a skill's folder or one file.
    Path(PathBuf),
    /// A live site, or one of its listings or skills.
    Site(Source),
}

impl Target {
    /// Reads what the user typed: a path if it exists, and else a domain or a URL.
    pub fn parse(typed: &OsStr) -> Result<Self> {
        let (path, text) = (Path::new(typed), typed.to_string_lossy());
        if path.exists() {
            return Ok(Self::Path(path.to_owned()));
        }
        let first = text.split(['/', '\\']).next().unwrap_or_default();
        let lower = first.to_ascii_lowercase();
        let is_host = (first.contains(['.', ':']) || lower == "localhost")
            && !first.starts_with('.')
            && !path.is_absolute()
            && !Path::new(first).exists()
            && !FILE_ENDINGS.iter().any(|ending| lower.ends_with(ending));
        if is_host || text.contains("://") {
            return Source::parse_site(&text).map(Self::Site);
        }
        let shown = after_login(&text);
        Err(Error::new(ErrorKind::NotFound, format!("there is no file or folder `{shown}`"))
            .with_hint("check the path; for a site, give its URL with https://"))
    }
}
