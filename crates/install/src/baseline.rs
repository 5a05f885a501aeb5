//! The files that a download is compared with, to tell which findings and reach are new.

use bytes::Bytes;
use skillfetch_format::{Bundle, Digest, FilePath, Inspection, Limit, SkillName, with_lf_endings};

use crate::contents::Contents;
use crate::platform::HAS_MODES;
use crate::tree::Node;
use crate::{State, Version};

impl State {
    /// Inspects `download`, which is to become the skill `name`. What the user already had is not
    /// new, and a file that is not on this machine vouches for nothing.
    pub(crate) fn inspect_download(&self, name: &SkillName, download: &Bundle) -> Inspection {
        let Some(locked) = self.lock.get(name) else { return download.inspect() };
        // The transition reports a folder that cannot be read.
        let (mut contents, trees) =
            self.read_folders(name).unwrap_or_else(|_| (Contents::new(&self.scope), Vec::new()));
        contents.add_bundle(download);
        // A lock may name files of any size.
        let read = |digest: Digest| -> Option<Bytes> {
            self.limits.check(Limit::UnpackedBytes, contents.size(digest)?).ok()?;
            contents.read(digest).ok()
        };
        if let Some(seen) = self.history.of(name).baseline(locked).map(Version::record) {
            let file =
                |path: &FilePath| Some((read(*seen.files().get(path)?)?, seen.is_executable(path)));
            return download.inspect_since(seen.files().keys(), file);
        }
        // A fresh clone. Anyone may have written its lock, so only what a folder bears out counts.
        let file = |path: &FilePath| {
            let wanted = *locked.files().get(path)?;
            trees.iter().find_map(|tree| {
                let Node::File { sha256, mode } = tree.nodes.get(path.as_str())? else {
                    return None;
                };
                let bytes = read(*sha256)?;
                let is_locked = *sha256 == wanted || Digest::of(with_lf_endings(&bytes)) == wanted;
                // Windows has no execute bit to bear out.
                let is_executable = locked.is_executable(path) && (mode & 0o100 != 0 || !HAS_MODES);
                is_locked.then_some((bytes, is_executable))
            })
        };
        download.inspect_since(locked.files().keys(), file)
    }
}
