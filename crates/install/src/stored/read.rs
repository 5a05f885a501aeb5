//! Reading the files that we keep. One that is unreadable or newer is an error, and stays as it is.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use skillfetch_format::{Error, ErrorKind, Result, decode_text};
use toml::de::{DeTable, ValueDeserializer};

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

/// The content of `path`, unless there is no such file.
pub(crate) fn bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs_err::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

fn check_version(found: &Versioned, supported: u32, path: &Path, kind: ErrorKind) -> Result<()> {
    match found.version.filter(|version| !(1..=supported).contains(version)) {
        None => Ok(()),
        Some(version) => Err(Error::new(
            kind,
            format!("it has format version {version}, and this skillfetch reads {supported}"),
        )
        .context(path.display())
        .with_hint("upgrade skillfetch")),
    }
}

/// Parses the TOML of `path`, whose `version` key must be at most `supported` if it is there. Errors have
/// `kind`, and name the line.
pub fn parse_toml<T: DeserializeOwned>(
    bytes: &[u8],
    supported: u32,
    path: &Path,
    kind: ErrorKind,
) -> Result<T> {
    let text = decode_text(bytes);
    let at_line = |line: usize, message: &str| {
        Error::new(kind, message).context(format_args!("{}:{line}", path.display()))
    };
    if let Some(index) =
        text.lines().position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
    {
        return Err(at_line(index + 1, "it has merge conflict markers")
            .with_hint("resolve the conflict, and run the command again"));
    }
    let invalid = |error: toml::de::Error| {
        let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        at_line(text[..offset].matches('\n').count() + 1, &error.message().replace('\n', "; "))
    };
    let table = DeTable::parse(&text).map_err(invalid)?;
    let version = table.get_ref().get("version").cloned().map(ValueDeserializer::from);
    let version = version.map(u32::deserialize).transpose().map_err(invalid)?;
    check_version(&Versioned { version }, supported, path, kind)?;
    T::deserialize(toml::Deserializer::from(table)).map_err(invalid)
}

/// Reads a JSON file of the data folder, unless there is none.
pub(crate) fn json<T: DeserializeOwned>(path: &Path, supported: u32) -> Result<Option<T>> {
    self::bytes(path)?.map(|bytes| parse_json(&bytes, supported, path)).transpose()
}

pub(super) fn parse_json<T: DeserializeOwned>(
    bytes: &[u8],
    supported: u32,
    path: &Path,
) -> Result<T> {
    let invalid = |error: serde_json::Error| {
        Error::new(ErrorKind::InvalidState, error.to_string())
            .context(path.display())
            .with_hint("restore the file from a backup, or move it away to start without it")
    };
    // The version is the first field of what we write, which saves a pass over a large file.
    let is_known = |version: u32| bytes.starts_with(format!("{{\"version\":{version},").as_bytes());
    if !(1..=supported).any(is_known) {
        let found = serde_json::from_slice(bytes).map_err(invalid)?;
        check_version(&found, supported, path, ErrorKind::InvalidState)?;
    }
    serde_json::from_slice(bytes).map_err(invalid)
}

/// Whether the JSON in `bytes` says that it has a later format than `supported`.
pub(crate) fn is_newer(bytes: &[u8], supported: u32) -> bool {
    serde_json::from_slice(bytes).is_ok_and(|found: Versioned| found.version > Some(supported))
}

/// Serialising fails only for a path that is not UTF-8.
pub(crate) fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("the state cannot be recorded: {cause}"))
}
