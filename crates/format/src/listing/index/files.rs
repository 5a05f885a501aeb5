//! The `files` of an entry: in 0.1.0 a list of paths under `<name>/`.

use serde_json::{Map, Value};
use url::Url;

use super::entry::EntryReader;
use super::fields::{self, Fields};
use super::hashes;
use crate::link::Shape;
use crate::text::excerpt;
use crate::{Code, Entry, Error, ErrorKind, FilePath, Limit, Place, Result, link};

/// One of the `files`. Beside a path, real indexes give objects with a link and a hash.
#[derive(Default)]
struct ListedFile {
    path: String,
    link: Option<String>,
    rest: Fields,
}

impl ListedFile {
    fn read_all(files: Value) -> Option<Vec<Self>> {
        match files {
            Value::Array(files) => files.into_iter().map(Self::read).collect(),
            Value::Object(files) => files.into_iter().map(Self::read_member).collect(),
            one => Self::read(one).map(|file| vec![file]),
        }
    }

    fn read(value: Value) -> Option<Self> {
        let mut rest = match value {
            Value::String(path) => return Some(Self { path, ..Self::default() }),
            Value::Object(fields) => fields,
            _ => return None,
        };
        let mut take = |names: &[&str]| {
            names.iter().find_map(|name| {
                let key = rest.keys().find(|key| fields::is_spelled(key, name))?.clone();
                Some(rest.shift_remove(&key)?.as_str()?.to_owned())
            })
        };
        let link = take(&["url", "href", "uri", "link", "src", "downloadurl", "rawurl"]);
        Some(match take(&["path", "file", "filename", "name"]) {
            Some(path) => Self { path, link, rest },
            None => Self { path: link?, link: None, rest },
        })
    }

    /// A member of `files` as an object: a path with its link, its hash or its fields.
    fn read_member((path, value): (String, Value)) -> Option<Self> {
        let mut rest = match value {
            Value::Object(fields) => fields,
            Value::String(text) if !text.contains(char::is_whitespace) => {
                let is_link = hashes::digest(&text).is_err() && text.contains(['/', '.']);
                Map::from_iter([(if is_link { "url" } else { "hash" }.to_owned(), text.into())])
            }
            _ => return None,
        };
        rest.insert("path".to_owned(), path.into());
        Self::read(rest.into())
    }

    fn is_main(&self) -> bool {
        self.path.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case("SKILL.md"))
    }
}

impl EntryReader<'_, '_> {
    /// The entry that `files` make up, or why they make none.
    pub(super) fn entry_from_files(
        &mut self,
        files: Value,
        name: &str,
        place: Place,
    ) -> Result<Result<Entry, String>> {
        if !files.as_array().is_some_and(|files| files.iter().all(Value::is_string)) {
            let message = format!("the `files` of `{name}` should be a list of paths");
            self.warn(Code::IndexEntry, message);
        }
        let Some(files) = ListedFile::read_all(files) else {
            return Ok(Err("one of its `files` has no path".to_owned()));
        };
        let Some(main) =
            files.iter().filter(|file| file.is_main()).min_by_key(|file| file.path.len())
        else {
            return Ok(Err("its `files` have no SKILL.md".to_owned()));
        };
        // Real indexes also write the name before each file, which makes them relative to the index.
        let folder = Some(format!("{name}/")).filter(|folder| !main.path.starts_with(folder));
        let (base, folder) = (self.base, folder.unwrap_or_default());
        let by_path = |file: &ListedFile| locate(base, &folder, &file.path);
        let by_link = |file: &ListedFile| {
            file.link.as_ref().map(|link| link::resolve_to_file(base, link).map_err(invalid))
        };
        let main_url = by_link(main).unwrap_or_else(|| by_path(main));
        let (mut entry, main_path) = match main_url.and_then(|url| Ok((url, by_path(main)?))) {
            Ok((url, path)) => (Entry::new(url, place, base), path),
            Err(cause) => return Ok(Err(cause.to_string())),
        };
        name.clone_into(&mut entry.name);
        let main_url = entry.url.clone();
        entry.sha256 = self.hash_among(&main.rest, &main_url, &[], &mut entry);
        let others = files.iter().filter(|file| file.path != main.path);
        self.add_files(&mut entry, others, |file| {
            let url = by_path(file)?;
            let Some(path) = link::path_below(&main_path, &url) else { return Ok(None) };
            let path: FilePath = path.parse()?;
            // A file with no link of its own lies beside the SKILL.md, wherever that is.
            let beside = || main.link.as_ref().and_then(|_| link::beside(&main_url, &path));
            let url = by_link(file).transpose()?.or_else(beside).unwrap_or(url);
            Ok(Some((path, url)))
        })?;
        Ok(Ok(entry))
    }

    /// For an entry that has both `url` and `files`: the files lie beside the link, or in its archive.
    pub(super) fn add_files_to_link(
        &mut self,
        entry: &mut Entry,
        files: Value,
        is_archive: bool,
    ) -> Result<()> {
        let Some(files) = ListedFile::read_all(files) else {
            let message = format!("the `files` of `{}` are no paths, and are left out", entry.name);
            self.warn(Code::IndexEntry, message);
            return Ok(());
        };
        if entry.url.path().ends_with('/')
            && let Some(main) = link::beside(&entry.url, &FilePath::skill_md())
        {
            entry.url = main;
        }
        let (base, url) = (self.base, entry.url.clone());
        let is_archive = is_archive || link::shape(&url) == Shape::Archive;
        let named = format!("{}/", entry.name);
        let is_absolute = |path: &str| path.contains("://") || path.starts_with('/');
        let is_linked =
            |path: &str| url.path().strip_suffix(path).is_some_and(|rest| rest.ends_with('/'));
        let is_top = |file: &&ListedFile| {
            let path = file.path.trim_start_matches("./");
            let is_direct = !path.strip_prefix(&named).unwrap_or(path).contains('/');
            file.is_main() && (is_direct || is_absolute(path) || is_linked(path))
        };
        let main = files.iter().filter(is_top).min_by_key(|file| file.path.len());
        // The file that `url` gives may also be listed under its own name, such as `orders.zip`.
        let linked = (main.filter(|_| !is_archive))
            .or_else(|| files.iter().find(|file| is_linked(file.path.trim_start_matches('/'))));
        if let Some(file) = linked {
            entry.sha256 = self.hash_among(&file.rest, &url, &[], entry);
        }
        let folder = main.map_or("", |main| main.path.trim_end_matches(|c| c != '/'));
        let others = files.iter().filter(|file| linked.is_none_or(|own| own.path != file.path));
        self.add_files(entry, others, |file| {
            let written = Some(&file.path).filter(|path| is_absolute(path));
            let own = file.link.as_ref().or(written).map(|own| link::resolve_to_file(base, own));
            let own = own.transpose().map_err(invalid)?;
            let path = match written {
                Some(written) if !is_absolute(folder) || !written.starts_with(folder) => {
                    link::path_below(&url, &locate(base, "", written)?)
                }
                Some(written) => {
                    link::path_below(&locate(base, "", folder)?, &locate(base, "", written)?)
                }
                None => {
                    let path = file.path.trim_start_matches("./");
                    Some(
                        path.strip_prefix(folder.trim_start_matches("./"))
                            .unwrap_or(path)
                            .to_owned(),
                    )
                }
            };
            let Some(path) = path else { return Ok(None) };
            let path: FilePath = path.parse()?;
            Ok(own.or_else(|| link::beside(&url, &path)).map(|url| (path, url)))
        })?;
        if is_archive {
            // They arrive in the archive, and are still held to their hashes.
            entry.files.clear();
        }
        Ok(())
    }

    /// Adds `files` with their hashes. `place` gives a file's path in the skill and its URL, unless
    /// it lies outside.
    fn add_files<'a>(
        &mut self,
        entry: &mut Entry,
        files: impl Iterator<Item = &'a ListedFile>,
        place: impl Fn(&ListedFile) -> Result<Option<(FilePath, Url)>>,
    ) -> Result<()> {
        for file in files.filter(|file| !file.path.ends_with('/')) {
            let room = self.listing.limits.check(Limit::Files, entry.files.len() + 2);
            match room.and_then(|()| place(file)) {
                Ok(Some((path, url))) => {
                    self.listing.budget.spend(size_of::<Url>() + url.as_str().len())?;
                    let digest = self.hash_among(&file.rest, &url, &[], entry);
                    entry.file_hashes.extend(digest.map(|digest| (path.clone(), digest)));
                    entry.files.insert(path, url);
                }
                Ok(None) => {
                    let (path, name) = (excerpt(&file.path, 200), &entry.name);
                    let message =
                        format!("`{path}` is outside the folder of `{name}`, and is left out");
                    self.warn(Code::IndexEntry, message);
                }
                Err(cause) => {
                    self.listing.refuse(entry, Code::IndexEntry, cause, self.position);
                    break;
                }
            }
        }
        Ok(())
    }
}

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::InvalidContent, cause)
}

fn locate(base: &Url, folder: &str, file: &str) -> Result<Url> {
    if file.contains("://") || file.starts_with('/') {
        return link::resolve(base, file).map_err(invalid);
    }
    let path: FilePath = format!("{folder}{}", file.trim_start_matches("./")).parse()?;
    link::beside(base, &path).ok_or_else(|| invalid(format!("`{path}` has no URL")))
}
