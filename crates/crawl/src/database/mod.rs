//! The SQLite file of a crawl.

mod batches;
mod changes;
mod pending;
mod queue;
mod read;
mod search;
mod statistics;
mod store;

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};
use skillfetch_format::{Error, ErrorKind, Result};

pub(crate) use self::batches::HandedOut;
pub use self::changes::{Change, ChangeKind};
pub(crate) use self::pending::Pending;
pub use self::pending::Selection;
pub(crate) use self::queue::Listed;
pub(crate) use self::read::DomainRow;
pub use self::read::Tally;
pub use self::search::{Hit, Query};
pub(crate) use self::statistics::Ranked;
pub(crate) use self::store::Writer;

/// `skfc`, which tells our files from other SQLite files.
const APPLICATION_ID: i32 = 0x736b_6663;
const SCHEMA_VERSION: i32 = 2;
/// A reader changes no file, and sees version 1 through this.
const AS_VERSION_2: &str =
    "CREATE TEMP VIEW skills AS SELECT *, NULL AS license, NULL AS findings FROM main.skills";
/// Equal for the copies of one skill: its hash, or else its name and description. A skill that is
/// invalid may have only borrowed its hash.
const IDENTITY: &str = "coalesce(verified_sha256, iif(valid IS 0, NULL, sha256),
    json_array(skills.name, skills.description, valid IS 0))";
/// A reader and a crawl wait for each other only while the file is set up or tidied.
const PATIENCE: Duration = Duration::from_secs(10);

/// The results of a crawl. They can be read while it goes on.
pub struct Database {
    connection: Connection,
    path: PathBuf,
}

/// Keeps a second crawl off the file.
struct Claim {
    path: PathBuf,
    _file: fs_err::File,
}

impl Database {
    /// Opens the database at `path` for reading.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.try_exists()? {
            return Err(Error::new(
                ErrorKind::Io,
                format!("there is no database at {}", path.display()),
            )
            .with_hint("make one with `skillfetch crawl`, or name another with --db"));
        }
        // After a kill, whoever comes next has to recover the file, which takes writing.
        let mut database = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let probe = database.connection.execute_batch("PRAGMA schema_version");
        if probe.is_err_and(|cause| {
            matches!(cause.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
        }) {
            database.connection = open_immutable(path)?;
        }
        match database.version()? {
            0 => return Err(database.foreign()),
            1 => database.sql(|connection| connection.execute_batch(AS_VERSION_2))?,
            _ => {}
        }
        // One snapshot, so that the numbers of a report add up while a crawl goes on.
        database.sql(|connection| connection.execute_batch("PRAGMA query_only = ON; BEGIN"))?;
        Ok(database)
    }

    fn create(path: &Path) -> Result<(Self, Claim)> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let database = Self::connect(path, flags)?;
        let claim = Claim::take(path)?;
        let version = database.version()?;
        if version == 0 {
            database.sql(|connection| {
                connection.execute_batch(&format!(
                    "BEGIN; {} PRAGMA application_id = {APPLICATION_ID};
                     PRAGMA user_version = 1;
                     INSERT INTO crawl (id) VALUES ('{}'); COMMIT",
                    include_str!("schema.sql"),
                    uuid::Uuid::new_v4().simple(),
                ))
            })?;
        }
        if version < 2 {
            let migration = concat!("BEGIN;", include_str!("to_version_2.sql"), "COMMIT");
            database.sql(|connection| connection.execute_batch(migration))?;
        }
        // A power cut may lose the last commits, whose domains are then visited again.
        database.sql(|connection| {
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;
                 PRAGMA temp_store = FILE; PRAGMA temp.cache_size = -16000;
                 PRAGMA temp.journal_mode = OFF; PRAGMA journal_size_limit = 16000000",
            )
        })?;
        Ok((database, claim))
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        // As a bare name, `:memory:` or `file:x` would mean something else to SQLite.
        let connection = Connection::open_with_flags(
            std::path::absolute(path)?,
            flags | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )
        .map_err(|cause| explain(&cause, path))?;
        connection.set_prepared_statement_cache_capacity(32);
        let database = Self { connection, path: path.to_owned() };
        database.sql(|connection| connection.busy_timeout(PATIENCE))?;
        Ok(database)
    }

    /// The version of our tables, or 0 for an empty file. It fails for one that holds anything else.
    fn version(&self) -> Result<i32> {
        let (application, version, tables): (i32, i32, i64) = self.sql(|connection| {
            connection.query_row(
                "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
                [],
                |row| row.try_into(),
            )
        })?;
        match (application, version) {
            (0, 0) if tables == 0 => Ok(0),
            (APPLICATION_ID, 1..=SCHEMA_VERSION) => Ok(version),
            (APPLICATION_ID, _) => Err(Error::new(
                ErrorKind::InvalidState,
                format!(
                    "it has schema version {version}, and this skillfetch reads up to {SCHEMA_VERSION}"
                ),
            )
            .context(self.path.display())
            .with_hint("upgrade skillfetch")),
            _ => Err(self.foreign()),
        }
    }

    fn foreign(&self) -> Error {
        foreign(&self.path)
    }

    fn sql<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|cause| explain(&cause, &self.path))
    }
}

impl Claim {
    /// A file of its own: closing a second handle of the database would drop SQLite's locks.
    fn take(database: &Path) -> Result<Self> {
        let mut path = fs_err::canonicalize(database)?.into_os_string();
        path.push("-lock");
        let file = fs_err::OpenOptions::new().create(true).append(true).open(&path)?;
        match file.file().try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _file: file }),
            Err(TryLockError::Error(cause)) => Err(cause.into()),
            Err(TryLockError::WouldBlock) => Err(Error::new(
                ErrorKind::Conflict,
                format!("another crawl is writing to {}", database.display()),
            )
            .with_hint("wait for it, or name another file with --db")),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // One that stays behind is harmless.
        drop(fs_err::remove_file(&self.path));
    }
}

/// For a folder in which SQLite cannot make the files that its readers share.
fn open_immutable(path: &Path) -> Result<Connection> {
    let url = url::Url::from_file_path(std::path::absolute(path)?).map_err(|()| foreign(path))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("{url}?immutable=1"), flags)
        .map_err(|cause| explain(&cause, path))
}

fn foreign(path: &Path) -> Error {
    Error::new(ErrorKind::InvalidState, format!("{} is not a crawl database", path.display()))
        .with_hint("name another file with --db")
}

fn explain(cause: &rusqlite::Error, path: &Path) -> Error {
    let error = |kind: ErrorKind| Error::new(kind, cause.to_string()).context(path.display());
    match cause.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => foreign(path),
        Some(ErrorCode::DiskFull) => error(ErrorKind::Io)
            .with_hint("free some space there or in TMPDIR, and run the command again"),
        Some(ErrorCode::CannotOpen) => {
            Error::new(ErrorKind::Io, format!("{} cannot be opened", path.display()))
                .with_hint("check that its folder exists, and the permissions")
        }
        Some(ErrorCode::DatabaseCorrupt) | None => error(ErrorKind::InvalidState),
        Some(_) => error(ErrorKind::Io),
    }
}

/// A value as a column holds it.
pub(crate) fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

/// A column that holds a validated type as text.
fn parsed<T: FromStr<Err = Error>>(row: &Row<'_>, index: usize) -> rusqlite::Result<T> {
    let invalid =
        |cause: Error| rusqlite::Error::FromSqlConversionFailure(index, Type::Text, cause.into());
    row.get_ref(index)?.as_str()?.parse().map_err(invalid)
}

fn parsed_or_null<T: FromStr<Err = Error>>(
    row: &Row<'_>,
    index: usize,
) -> rusqlite::Result<Option<T>> {
    (row.get_ref(index)?.data_type() != Type::Null).then(|| parsed(row, index)).transpose()
}
