//! What the policy says to one skill's content, and why an earlier acceptance no longer fits it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use skillfetch_format::{Digest, FilePath, is_cache, with_lf_endings};
use skillfetch_install::{Content, DeniedBy, Ruling, Subject};

use super::examine::SkillCopy;
use super::files::SkillFile;
use super::report::{Denial, Judgement, Lapse};

pub(super) struct Judge<'a> {
    copy: &'a SkillCopy<'a>,
    pub(super) content: Content,
    /// The files that a clean checkout would have too.
    own: Vec<(&'a FilePath, &'a SkillFile)>,
    caches: BTreeSet<&'a str>,
    clean_hashes: OnceCell<[(Lapse, Digest); 3]>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(copy: &'a SkillCopy<'a>) -> Self {
        // Every locked file counts, so that the hash is the one that `add` gives the download.
        let is_added =
            |path: &FilePath| copy.record.is_none_or(|it| !it.files().contains_key(path));
        let (litter, mut own): (Vec<_>, Vec<_>) =
            copy.read.files.iter().partition(|(path, file)| file.is_litter && is_added(path));
        let litter = litter.into_iter().map(|(path, file)| (path.clone(), file.digest));
        let content = Content::new(&copy.name, own.iter().map(|(path, file)| (*path, file.digest)))
            .with_litter(litter.collect());

        // In a locked skill, what is added and is no drift is a tool's, such as a `uv.lock`.
        let is_intact = copy.locked.is_some_and(|locked| locked.drift.is_empty());
        let mut caches = BTreeSet::new();
        own.retain(|&(path, _)| {
            let cache = cache_folder(path.as_str()).or(is_intact.then_some(path.as_str()));
            let cache = cache.filter(|_| is_added(path));
            caches.extend(cache);
            cache.is_none()
        });
        Self { copy, content, own, caches, clean_hashes: OnceCell::new() }
    }

    pub(super) fn judge(&self, subject: &Subject) -> Judgement {
        match self.copy.package.policy.deny.judge(subject) {
            Ruling::Allowed => Judgement::Allowed,
            Ruling::Accepted { reason } => Judgement::Accepted { reason },
            Ruling::Denied(by) => Judgement::Denied(Box::new(self.denial(subject, by))),
        }
    }

    fn denial(&self, subject: &Subject, by: DeniedBy) -> Denial {
        let lapsed = (!by.other_contents.is_empty()).then(|| {
            let mut hashes = self.clean_hashes.get_or_init(|| self.hash_clean_checkouts()).iter();
            // A finding in litter has a hash of its own, beside which the skill's is no lapse.
            let fits =
                |hash: &Digest| *hash != self.content.digest() && by.other_contents.contains(hash);
            hashes.find(|(_, hash)| fits(hash)).map_or(Lapse::Changed, |(lapse, _)| *lapse)
        });
        let needs_acceptance = matches!(lapsed, None | Some(Lapse::Changed));
        Denial {
            denied_by: by.file,
            outranked: by.outranked,
            lapsed,
            caches: self.caches.iter().map(ToString::to_string).collect(),
            acceptance: if needs_acceptance { subject.acceptance() } else { Vec::new() },
            accept_in: by.accept_in,
            other_contents: by.other_contents,
        }
    }

    /// The content's hash without its caches: as it is, with LF, and with CRLF.
    fn hash_clean_checkouts(&self) -> [(Lapse, Digest); 3] {
        let hash = |ending: Option<&[u8]>| {
            let files = self.own.iter().map(|(path, file)| {
                // Git converts no file that has a NUL.
                let converted = ending.filter(|_| !file.bytes.contains(&0)).map(|ending| {
                    let text = with_lf_endings(&file.bytes);
                    Digest::of(text.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(ending))
                });
                (*path, converted.unwrap_or(file.digest))
            });
            Content::new(&self.copy.name, files).digest()
        };
        [
            (Lapse::ToolCaches, hash(None)),
            (Lapse::LineEndings, hash(Some(b"\n"))),
            (Lapse::LineEndings, hash(Some(b"\r\n"))),
        ]
    }
}

/// The outermost tool cache that `path` lies in.
fn cache_folder(path: &str) -> Option<&str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| folder.rsplit('/').next().is_some_and(is_cache))
}
