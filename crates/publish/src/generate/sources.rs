//! Reading the skills that a site is made from.

use std::collections::BTreeSet;
use std::path::Path;

use bytes::Bytes;
use skillfetch_format::{Code, FilePath, Limit, Result, Severity, SkillMd, SkillName, one_line};

use super::archive::pack_checked;
use crate::skill_rules::{Examined, Rules};
use crate::{Problem, disk, layout, skill_folder};

pub(super) struct Skill {
    pub(super) name: SkillName,
    pub(super) description: String,
    pub(super) version: Option<String>,
    /// The bytes of SKILL.md.
    pub(super) main_file: Bytes,
    pub(super) file_count: usize,
    /// A lone SKILL.md has none.
    pub(super) archive: Option<Bytes>,
    pub(super) label: String,
}

pub(super) fn read(site: &Path, rules: &Rules, problems: &mut Vec<Problem>) -> Result<Vec<Skill>> {
    let root = disk::resolve(site)?;
    let mut found = Vec::new();
    for path in skill_folder::children(&site.join(layout::SKILLS))? {
        match reason_to_skip(&path, &root, rules)? {
            Some(problem) => problems.push(problem.in_file(&disk::label(&path))),
            None if path.is_dir() => found.extend(skill(&path, rules, problems)),
            None => {}
        }
    }
    let names: BTreeSet<String> = found.iter().map(|(skill, _)| skill.name.to_string()).collect();
    for (_, examined) in &found {
        examined.missing_relatives(&names, problems);
    }
    // Agents read keys of their own, and only the reference validator minds; `check` says so too.
    for problem in problems {
        if matches!(problem.code, Code::UnknownKey | Code::YamlFeature) {
            problem.severity = problem.severity.min(Severity::Warning);
        }
    }
    Ok(found.into_iter().map(|(skill, _)| skill).collect())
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

fn skill(folder: &Path, rules: &Rules, problems: &mut Vec<Problem>) -> Option<(Skill, Examined)> {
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
    let archive = pack_checked(&label, name.as_str(), &files, rules, problems);
    let examined = examined?;
    let skill = Skill {
        name,
        description: one_line(examined.skill.description()),
        version: examined.skill.version().map(|version| one_line(&version)),
        main_file: files.get(&FilePath::skill_md())?.bytes.clone(),
        file_count: files.len(),
        archive,
        label,
    };
    Some((skill, examined))
}
