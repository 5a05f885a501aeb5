//! Reading the files that the trust rules are asked about, for the rules of `deny`.

use skillfetch_format::{Inspection, Limit, Result, SkillName};

use super::Planner;
use super::admission::Basis;
use crate::Record;
use crate::contents::Contents;
use crate::trust::{Content, Observed};

impl Planner {
    /// What is in the files of `record`, if any rule asks.
    pub(super) fn observe(
        &self,
        name: &SkillName,
        record: &Record,
        basis: Basis<'_>,
    ) -> Result<Option<Observed>> {
        let rules = &self.policy.deny;
        let (inspection, is_update) = match basis {
            Basis::Download(bundle, ..) if !rules.is_empty() => {
                let before = self.state.lock.get(name);
                let is_update = before.is_some_and(|before| !before.is_same_version(record));
                (self.state.inspect_download(name, bundle), is_update)
            }
            Basis::Stored(contents)
            | Basis::Committed(contents, _)
            | Basis::EditOf(.., contents)
            | Basis::ImportedEdit(.., contents)
                if rules.denies_findings() =>
            {
                (self.inspect_stored(name, record, contents)?, false)
            }
            _ => return Ok(None),
        };
        let files = record.files().iter().map(|(path, digest)| (path, *digest));
        Ok(Some(Observed { content: Content::new(name.as_str(), files), inspection, is_update }))
    }

    /// A file that is not on this machine cannot be placed either, so it is left out. Where a folder
    /// has other bytes at its path, as after a checkout with other line endings, those are read.
    fn inspect_stored(
        &self,
        name: &SkillName,
        record: &Record,
        contents: &Contents,
    ) -> Result<Inspection> {
        let (in_folders, trees) = self.state.read_folders(name)?;
        let (mut files, mut total) = (Vec::new(), 0_usize);
        for (path, digest) in record.files() {
            let on_disk = trees.iter().filter_map(|tree| tree.file(path.as_str()));
            let places = [*digest].into_iter().chain(on_disk).map(|digest| (&in_folders, digest));
            for (contents, digest) in [(contents, *digest)].into_iter().chain(places) {
                let Some(size) = contents.size(digest) else { continue };
                // A lock may name files of any size.
                self.state.limits.check(Limit::UnpackedBytes, total.saturating_add(size))?;
                if let Ok(bytes) = contents.read(digest) {
                    total += size;
                    files.push((path.clone(), bytes, record.is_executable(path)));
                    break;
                }
            }
        }
        Ok(Inspection::of_files(files, None))
    }
}
