//! Reading a skill's SKILL.md, and no more of a large one than is needed.

use std::io::Read as _;
use std::path::Path;
use std::sync::OnceLock;

use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result, SkillMd};

/// A catalog shows only frontmatter, so the instructions of a larger file wait until it is loaded.
const MAX_EAGER_BYTES: u64 = 64 << 10;
/// The frontmatter of nearly every skill ends within this.
const HEAD_BYTES: u64 = 16 << 10;

#[derive(Debug)]
pub(crate) enum MainFile {
    Whole(SkillMd),
    Deferred {
        /// The frontmatter, with the start of the instructions.
        head: SkillMd,
        whole: OnceLock<Result<Box<SkillMd>>>,
        limits: Limits,
    },
}

impl MainFile {
    pub(crate) fn read(location: &Path, limits: &Limits) -> Result<Self> {
        let size = fs_err::metadata(location)?.len();
        let is_large = size > MAX_EAGER_BYTES && size <= limits.get(Limit::SkillMdBytes);
        // Where the start alone gives no skill, only the whole file can tell what is wrong.
        match is_large.then(|| parse(&start_of(location)?, limits)) {
            Some(Ok(head)) => {
                Ok(Self::Deferred { head, whole: OnceLock::new(), limits: limits.clone() })
            }
            _ => parse(&bytes(location, limits)?, limits).map(Self::Whole),
        }
    }

    pub(crate) fn head(&self) -> &SkillMd {
        match self {
            Self::Whole(head) | Self::Deferred { head, .. } => head,
        }
    }

    pub(crate) fn whole(&self, location: &Path) -> Result<&SkillMd> {
        let Self::Deferred { head, whole, limits } = self else { return Ok(self.head()) };
        let read = || {
            let skill = parse(&bytes(location, limits)?, limits)?;
            // The frontmatter decided that the model may see the skill.
            if skill.frontmatter() != head.frontmatter() {
                let message = format!("{} has changed since it was scanned", location.display());
                return Err(Error::new(ErrorKind::Conflict, message));
            }
            Ok(Box::new(skill))
        };
        whole.get_or_init(read).as_deref().map_err(Error::clone)
    }
}

fn parse(bytes: &[u8], limits: &Limits) -> Result<SkillMd> {
    let skill = SkillMd::parse(bytes, limits)?;
    if skill.body().trim().is_empty() {
        return Err(Error::new(
            ErrorKind::InvalidContent,
            "no instructions follow the frontmatter",
        ));
    }
    Ok(skill)
}

fn start_of(location: &Path) -> Result<Vec<u8>> {
    check_link(location)?;
    let mut bytes = Vec::new();
    open(location)?.0.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The whole of the SKILL.md at `location`.
pub(crate) fn bytes(location: &Path, limits: &Limits) -> Result<Vec<u8>> {
    check_link(location)?;
    read_within(location, limits.get(Limit::SkillMdBytes))?
        .ok_or_else(|| limits.exceeded(Limit::SkillMdBytes))
}

/// Dotfile managers link each file to its namesake. Any other link could be a cloned repository's
/// way of showing the model a file of the user's.
fn check_link(location: &Path) -> Result<()> {
    if !location.is_symlink() {
        return Ok(());
    }
    let real = fs_err::canonicalize(location)?;
    let real = dunce::simplified(&real);
    let is_beside = location
        .parent()
        .and_then(|folder| dunce::canonicalize(folder).ok())
        .is_some_and(|folder| real.starts_with(folder));
    let is_namesake = real.file_name() == location.file_name() || real.ends_with("SKILL.md");
    if is_beside || is_namesake {
        return Ok(());
    }
    let message = "it is a link to a file of another name, outside its folder";
    Err(Error::new(ErrorKind::InvalidContent, message))
}

/// A file's content, unless that is over `limit`.
pub(crate) fn read_within(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let (file, size) = open(path)?;
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or(0) + 1);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// A regular file, with its size. A pipe would block for ever.
fn open(path: &Path) -> Result<(fs_err::File, u64)> {
    let metadata = fs_err::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::InvalidContent, "it is not a regular file"));
    }
    Ok((fs_err::File::open(path)?, metadata.len()))
}
