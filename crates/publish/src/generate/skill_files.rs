//! Planning the file that each skill is served as, and the removal of those that are not needed.

use std::collections::HashSet;

use bytes::Bytes;
use skillfetch_format::{Digest, Error, ErrorKind, FilePath, Limit, Result};

use super::plan::Plan;
use super::signing::Signer;
use super::sources::{Skill, Sources};
use super::{Change, Generator, archive, pack_checked};
use crate::{Problem, disk, layout, skill_folder};

/// A skill, with the path and the hash of the file that the listings link.
pub(super) struct Placed {
    pub(super) skill: Skill,
    pub(super) path: String,
    pub(super) digest: Digest,
}

impl Plan<'_> {
    /// Reads the skills one at a time, and plans their files.
    pub(super) fn skills(&mut self, signer: &Signer<'_>) -> Result<Vec<Placed>> {
        let Generator { site, excluded, rules, .. } = self.generator;
        let folder = self.sources();
        let root = if self.setup.sources_elsewhere { &folder } else { site };
        let sources = Sources::find(&folder, root, excluded, rules, self.problems())?;
        let output = disk::resolve(site)?;
        let mut placed = Vec::new();
        for folder in &sources.folders {
            if self.setup.sources_elsewhere && output.starts_with(disk::resolve(folder)?) {
                let message = format!("the site is inside the skill {}", disk::label(folder));
                return Err(Error::new(ErrorKind::Usage, message)
                    .with_hint("publish to a folder outside the skills"));
            }
            let Some((mut skill, mut files)) = sources.read(folder, rules, self.problems()) else {
                continue;
            };
            let name = skill.name.to_string();
            let earlier = self.last_archive(&name);
            let earlier_signature = || {
                let mut files = rules.unpack("", earlier.as_ref()?, &mut Vec::new())?;
                files.remove(&FilePath::whole_signature()).map(|file| file.bytes)
            };
            signer.sign_whole(&name, &skill.label, &mut files, earlier_signature, self.problems());
            let packed = pack_checked(&skill.label, &name, &files, rules, self.problems());
            (skill.is_archive, skill.file_count) = (packed.is_some(), files.len());
            let content = match (packed, earlier) {
                (Some(new), Some(old)) if archive::has_same_content(&old, &new) => old,
                (Some(new), _) => new,
                (None, _) => {
                    files.remove(&FilePath::skill_md()).map(|it| it.bytes).unwrap_or_default()
                }
            };
            let digest = Digest::of(&content);
            let path = self.place(&name, skill.is_archive, &content, digest)?;
            placed.push(Placed { skill, path, digest });
        }
        Ok(placed)
    }

    /// The archive that the skill `name` was last published as. One that cannot be read is made anew.
    fn last_archive(&self, name: &str) -> Option<Bytes> {
        let read = |path: String| self.existing(&path, Limit::DownloadBytes).ok().flatten();
        let kept = self.listed.get(name).and_then(|digest| {
            read(layout::version_path(name, true, *digest)).filter(|it| Digest::of(it) == *digest)
        });
        kept.or_else(|| read(layout::archive_path(name))).filter(|it| archive::is_ours(it, name))
    }

    /// Plans to serve `content` as the skill `name`, and gives its path.
    fn place(
        &mut self,
        name: &str,
        is_archive: bool,
        content: &[u8],
        digest: Digest,
    ) -> Result<String> {
        let is_version = self.setup.keep_versions;
        let path = match () {
            () if is_version => layout::version_path(name, is_archive, digest),
            () if is_archive => layout::archive_path(name),
            () if self.setup.sources_elsewhere => layout::skill_md_path(name),
            () => return Ok(layout::skill_md_path(name)),
        };
        let before = self.existing(&path, Limit::DownloadBytes)?;
        let may_replace = |old: &[u8]| match () {
            () if is_version => false,
            () if is_archive => archive::is_ours(old, name),
            () => self.setup.copies.get(name) == Some(&Digest::of(old)),
        };
        if before.as_deref().is_some_and(|old| old != content && !may_replace(old)) {
            self.report(&path, Problem::in_the_way());
            return Ok(path);
        }
        // A file that was there already, and that we did not write, may be the user's own source.
        let is_copy = !is_version && !is_archive && before.as_deref().is_none_or(may_replace);
        self.change(&path, before.as_deref(), Some(content))?;
        if is_copy {
            self.setup.copies.insert(name.to_owned(), digest);
        }
        Ok(path)
    }

    /// The removal of our files that are not `in_use`. While versions are kept, a lock may name any
    /// of them, so they go only when pruned.
    pub(super) fn unused(&mut self, in_use: &HashSet<&str>) -> Result<Vec<Change>> {
        let Generator { site, prunes, rules, .. } = self.generator;
        let mut paths = Vec::new();
        if *prunes || !self.setup.keep_versions {
            for file in skill_folder::children(&site.join(layout::SKILLS))? {
                let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".tar.gz"));
                let is_stale = |name: &&str| {
                    !in_use.contains(&*layout::archive_path(name))
                        && file.is_file()
                        && disk::read(&file, Limit::DownloadBytes, &rules.limits)
                            .is_ok_and(|bytes| archive::is_ours(&bytes, name))
                };
                paths.extend(name.filter(is_stale).map(layout::archive_path));
            }
            self.setup.copies.retain(|name, digest| {
                let path = layout::skill_md_path(name);
                let is_used = in_use.contains(&*path);
                let is_copy = || {
                    let file = site.join(&path);
                    file.is_file() && disk::digest(&file).is_ok_and(|found| found == *digest)
                };
                if !is_used && layout::name_in(&path).is_some() && is_copy() {
                    paths.push(path);
                }
                is_used
            });
        }
        if *prunes {
            // A file whose path has its own hash in it can only be ours.
            paths.extend(disk::deployed(&site.join(layout::VERSIONS)).filter_map(|file| {
                let path = disk::label(file.strip_prefix(site).ok()?);
                let name = layout::name_in(&path).filter(|_| file.is_file())?;
                let digest = (!in_use.contains(&*path)).then(|| disk::digest(&file).ok())??;
                let own = layout::version_path(name, !path.ends_with("/SKILL.md"), digest);
                (own == path).then_some(own)
            }));
        }
        paths.retain(|path| !site.join(path).is_symlink());
        let removal = |path: &String| {
            let destination = self.destination(path)?;
            let before = Some(disk::digest(&destination)?);
            // `skills` itself stays.
            let own_folders = path.matches('/').count() - 1;
            Ok(Change { label: self.label(path), destination, before, after: None, own_folders })
        };
        paths.iter().map(removal).collect()
    }
}
