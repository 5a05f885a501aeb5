//! Reading the skills that a site is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{
    Code, Digest, Error, ErrorKind, FilePath, Limit, Limits, Result, Severity, SkillMd, SkillName,
    one_line,
};

use crate::skill_folder::SkillFiles;
use crate::skill_rules::Rules;
use crate::{Problem, disk, skill_folder};

/// What the listings need of a skill. It holds no file, so a site may be larger than memory.
pub(super) struct Skill {
    pub(super) name: SkillName,
    pub(super) description: String,
    pub(super) version: Option<String>,
    /// The hash of SKILL.md.
    pub(super) main_digest: Digest,
    pub(super) file_count: usize,
    /// A lone SKILL.md is not.
    pub(super) is_archive: bool,
    pub(super) label: String,
    folder: PathBuf,
}

impl Skill {
    /// The bytes of SKILL.md, read once more.
    pub(super) fn main_file(&self, limits: &Limits) -> Result<Bytes> {
        let path = self.folder.join(FilePath::skill_md().as_str());
        let bytes = disk::read(&path, Limit::SkillMdBytes, limits)?;
        if Digest::of(&bytes) != self.main_digest {
            return Err(Error::new(ErrorKind::Conflict, "SKILL.md was changed in the meantime"));
        }
        Ok(bytes)
    }
}

/// The folders of a site's skills, to be read one at a time.
pub(super) struct Sources {
    pub(super) folders: Vec<PathBuf>,
    names: BTreeSet<String>,
}

impl Sources {
    /// The skills in `folder`, but for the `excluded`. Links may not lead out of `root`.
    pub(super) fn find(
        folder: &Path,
        root: &Path,
        excluded: &[String],
        rules: &Rules,
        problems: &mut Vec<Problem>,
    ) -> Result<Self> {
        let root = disk::resolve(root)?;
        let mut paths = skill_folder::children(folder)?;
        let is_named = |path: &PathBuf, name: &String| path.file_name() == Some(name.as_ref());
        // A mistyped name would publish what was meant to stay out.
        if let Some(name) = excluded.iter().find(|name| !paths.iter().any(|it| is_named(it, name)))
        {
            let message = format!("there is no `{name}` in {} to exclude", disk::label(folder));
            return Err(Error::new(ErrorKind::Usage, message)
                .with_hint("give the name of a skill's folder"));
        }
        paths.retain(|path| !excluded.iter().any(|name| is_named(path, name)));
        let mut folders = Vec::new();
        for path in paths {
            match reason_to_skip(&path, &root, rules)? {
                Some(problem) => problems.push(problem.in_file(&disk::label(&path))),
                None if path.is_dir() => folders.push(path),
                None => {}
            }
        }
        let names = folders.iter().filter_map(|folder| disk::folder_name(folder)).collect();
        Ok(Self { folders, names })
    }

    /// The skill in `folder`, and its files.
    pub(super) fn read(
        &self,
        folder: &Path,
        rules: &Rules,
        problems: &mut Vec<Problem>,
    ) -> Option<(Skill, SkillFiles)> {
        let earlier = problems.len();
        let skill = skill(folder, &self.names, rules, problems);
        // Agents read keys of their own, and only the reference validator minds; `check` says so too.
        for problem in &mut problems[earlier..] {
            if matches!(problem.code, Code::UnknownKey | Code::YamlFeature) {
                problem.severity = problem.severity.min(Severity::Warning);
            }
        }
        skill
    }
}

fn reason_to_skip(path: &Path, root: &Path, rules: &Rules) -> Result<Option<Problem>> {
    let is_flat_skill = || {
        path.is_file()
            && path.extension().is_some_and(|extension| extension == "md")
            && disk::read(path, Limit::SkillMdBytes, &rules.limits)
                .is_ok_and(|bytes| SkillMd::parse(&bytes, &rules.limits).is_ok())
    };
    let (message, fix) = match () {
        () if !disk::resolve(path)?.starts_with(root) || !path.exists() => (
            "skipped a link that leads to nothing inside the site's folder",
            "copy the skill's folder here",
        ),
        () if path.is_dir() && !skill_folder::has_skill_md(path) => (
            "skipped a folder that has no SKILL.md",
            "give each skill a folder directly in skills/",
        ),
        () if is_flat_skill() => {
            ("skipped a skill that has no folder", "move it to skills/NAME/SKILL.md")
        }
        () => return Ok(None),
    };
    Ok(Some(Problem::warning(Code::UnlistedSkill, message).with_fix(fix)))
}

fn skill(
    folder: &Path,
    names: &BTreeSet<String>,
    rules: &Rules,
    problems: &mut Vec<Problem>,
) -> Option<(Skill, SkillFiles)> {
    let (label, folder_name) = (disk::label(folder), disk::folder_name(folder)?);
    let files = skill_folder::read(folder, &rules.limits, problems)?;
    let examined = rules.skill(&label, &files, Some(&folder_name), problems);
    let report = |error| {
        problems.push(
            Problem::of_error(Code::InvalidName, &error)
                .with_fix("rename the folder")
                .in_file(&label),
        );
    };
    let name: SkillName = folder_name.parse().map_err(report).ok()?;
    let Some(examined) = examined else {
        // One run shows every problem, those of packing too.
        super::pack_checked(&label, name.as_str(), &files, rules, problems);
        return None;
    };
    examined.missing_relatives(names, problems);
    let skill = Skill {
        name,
        description: one_line(examined.skill.description()),
        version: examined.skill.version().map(|version| one_line(&version)),
        main_digest: Digest::of(&files.get(&FilePath::skill_md())?.bytes),
        file_count: files.len(),
        is_archive: files.len() > 1,
        label,
        folder: folder.to_owned(),
    };
    Some((skill, files))
}
