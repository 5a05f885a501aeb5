//! How much outside input is accepted.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::diagnostic::Position;
use crate::{Code, Diagnostic, Error, ErrorKind, named_enum};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

named_enum! {
    /// One of the [`Limits`], named as in the configuration file.
    #[non_exhaustive]
    pub enum Limit {
        /// The size of an llms.txt or an index.
        ListingBytes = "listing-bytes",
        /// The skills in one listing.
        ListedSkills = "listed-skills",
        /// The size of a SKILL.md.
        SkillMdBytes = "skill-md-bytes",
        /// The size of its frontmatter.
        FrontmatterBytes = "frontmatter-bytes",
        /// The size of one download.
        DownloadBytes = "download-bytes",
        /// The size of one skill, unpacked.
        UnpackedBytes = "unpacked-bytes",
        /// The size of all skills that one run holds in memory.
        MemoryBytes = "memory-bytes",
        /// The files in one skill.
        Files = "files",
        /// The parts of one path in a skill.
        PathDepth = "path-depth",
        /// The redirects of one request.
        Redirects = "redirects",
        /// The time to connect.
        ConnectSeconds = "connect-seconds",
        /// The time that a server may send nothing.
        SilenceSeconds = "silence-seconds",
        /// The time for one whole request.
        RequestSeconds = "request-seconds",
        /// The files and folders that are looked at in one repository or folder.
        TreeEntries = "tree-entries",
        /// The memory for reading one listing, beyond six times its size.
        ListingMemoryBytes = "listing-memory-bytes",
    }
}

impl Limit {
    fn default_value(self) -> u64 {
        match self {
            Self::ListingBytes => 16 * MIB,
            Self::ListedSkills | Self::Files => 10_000,
            Self::SkillMdBytes => 4 * MIB,
            Self::FrontmatterBytes => 64 * KIB,
            Self::DownloadBytes => 128 * MIB,
            Self::UnpackedBytes => 256 * MIB,
            Self::MemoryBytes => GIB,
            Self::PathDepth => 32,
            Self::Redirects | Self::ConnectSeconds => 10,
            Self::SilenceSeconds => 20,
            Self::RequestSeconds => 300,
            Self::TreeEntries => 500_000,
            Self::ListingMemoryBytes => 32 * MIB,
        }
    }

    fn describe(self, value: u64) -> String {
        let size = ByteSize(value);
        match self {
            Self::ListingBytes | Self::DownloadBytes => format!("it is larger than {size}"),
            Self::ListedSkills => format!("it lists more than {value} skills"),
            Self::SkillMdBytes => format!("SKILL.md is larger than {size}"),
            Self::FrontmatterBytes => format!("the frontmatter is larger than {size}"),
            Self::UnpackedBytes => format!("the skill's files are larger than {size}"),
            Self::MemoryBytes => format!("the picked skills together are larger than {size}"),
            Self::Files => format!("the skill has more than {value} files"),
            Self::PathDepth => format!("a path is more than {value} levels deep"),
            Self::Redirects => format!("it redirects more than {value} times"),
            Self::ConnectSeconds => format!("no connection within {value} s"),
            Self::SilenceSeconds => format!("the server sent nothing for {value} s"),
            Self::RequestSeconds => format!("the request took more than {value} s"),
            Self::TreeEntries => {
                format!("the repository or folder has more than {value} files and folders")
            }
            Self::ListingMemoryBytes => {
                format!("reading it would take more memory than six times its size plus {size}")
            }
        }
    }
}

/// The bounds on sizes, counts and times.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits(BTreeMap<Limit, u64>);

impl Limits {
    /// The value of `limit`, in the unit that its name ends in.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0.get(&limit).copied().unwrap_or(limit.default_value())
    }

    /// The value of a limit on time.
    #[doc(hidden)]
    pub fn duration(&self, limit: Limit) -> Duration {
        // More than a year means "none", and must not overflow a deadline.
        Duration::from_secs(self.get(limit).min(365 * 24 * 3600))
    }

    /// Changes one limit.
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        self.0.insert(limit, value);
        self
    }

    /// Fails if `amount` is over `limit`.
    #[doc(hidden)]
    pub fn check(&self, limit: Limit, amount: usize) -> Result<(), Error> {
        if amount as u64 > self.get(limit) {
            return Err(self.exceeded(limit));
        }
        Ok(())
    }

    /// The error that names `limit`.
    #[doc(hidden)]
    pub fn exceeded(&self, limit: Limit) -> Error {
        self.exceeded_because(limit, &limit.describe(self.get(limit)))
    }

    /// The error that names `limit`, where its usual words would give the wrong cause.
    #[doc(hidden)]
    pub fn exceeded_because(&self, limit: Limit, cause: &str) -> Error {
        let message = format!("{cause} (limit `{limit}`)");
        let setting = format!("raise `{limit}` under [limits] in the configuration");
        let error = match limit {
            Limit::ConnectSeconds | Limit::SilenceSeconds | Limit::RequestSeconds => {
                Error::new(ErrorKind::Timeout, message)
                    .with_hint(format!("try again, or {setting}"))
            }
            _ => {
                let cause = Diagnostic::error(Code::Limit, message).at(Position::START);
                Error::rejected(ErrorKind::Limit, cause, Vec::new())
                    .with_hint(format!("if you trust the site, {setting}"))
            }
        };
        error.with_limit(limit)
    }
}

/// A number of bytes, displayed in binary units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteSize(pub u64);

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")];
        let Some((unit, name)) = units.into_iter().find(|(unit, _)| self.0 >= *unit) else {
            return f.pad(&format!("{} B", self.0));
        };
        let tenths = (u128::from(self.0) * 10 + u128::from(unit / 2)) / u128::from(unit);
        f.pad(&match tenths % 10 {
            0 => format!("{} {name}", tenths / 10),
            fraction => format!("{}.{fraction} {name}", tenths / 10),
        })
    }
}
