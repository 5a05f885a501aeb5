//! Turning the files of each copy of a skill into its entry in the report.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use skillfetch_format::{Digest, FilePath, Inspection, Limits, SkillMd};
use skillfetch_install::{Content, Deny, DenyRules, Ruling, Subject};

use super::files::SkillFiles;
use super::policies::Package;
use super::report::{AuditedFile, AuditedFinding, AuditedSkill, Judgement, LockedSkill};

/// What two copies must share to be one skill of the report.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    package: PathBuf,
    name: String,
    content: Digest,
    executable: Vec<bool>,
    /// The lock, whether the folder is there, and its drift.
    locked: Option<(PathBuf, bool, Vec<String>)>,
}

#[derive(Default)]
pub(super) struct Examined {
    skills: Vec<AuditedSkill>,
    indexes: HashMap<Identity, usize>,
}

/// One path at which agents find a skill.
pub(super) struct SkillCopy<'a> {
    pub(super) path: &'a Path,
    pub(super) name: String,
    pub(super) package: &'a Package,
    pub(super) read: &'a SkillFiles,
    pub(super) locked: Option<&'a LockedSkill>,
}

impl Examined {
    pub(super) fn add(&mut self, copy: &SkillCopy<'_>, limits: &Limits) {
        let files = &copy.read.files;
        let content = Content::new(&copy.name, files.iter().map(|(path, it)| (path, it.digest)));
        let identity = Identity {
            package: copy.package.folder.clone(),
            name: copy.name.clone(),
            content: content.digest(),
            executable: files.values().map(|file| file.is_executable).collect(),
            locked: copy.locked.map(|it| {
                (it.lock.clone(), it.present, it.drift.iter().map(ToString::to_string).collect())
            }),
        };
        let index = *self.indexes.entry(identity).or_insert_with(|| {
            self.skills.push(examine(copy, &content, limits));
            self.skills.len() - 1
        });
        self.skills[index].paths.push(copy.path.to_owned());
    }

    pub(super) fn finish(mut self) -> Vec<AuditedSkill> {
        self.skills.sort_by(|a, b| a.path.cmp(&b.path));
        self.skills
    }
}

fn examine(copy: &SkillCopy<'_>, content: &Content, limits: &Limits) -> AuditedSkill {
    let (files, rules) = (&copy.read.files, &copy.package.policy.deny);
    let is_nested = |path: &FilePath| path.as_str().contains('/');
    let skill_mds = || files.iter().filter(|(path, _)| path.is_named_skill_md());
    let main = skill_mds().find(|(path, _)| !is_nested(path));
    let skill_md = main.and_then(|(_, file)| SkillMd::parse(&file.bytes, limits).ok());
    let contents =
        files.iter().map(|(path, it)| (path.clone(), it.bytes.clone(), it.is_executable));
    let inspection = copy
        .read
        .inspection
        .get_or_init(|| Inspection::of_files(contents.collect(), skill_md.as_ref()));
    let findings = inspection.findings.iter().cloned().map(|finding| AuditedFinding {
        location: files.get(&finding.file).map_or(copy.path, |file| &file.location).to_owned(),
        judgement: judge(rules, &content.finding(&finding)),
        finding,
    });
    let locked_version = copy.locked.and_then(|locked| locked.provenance.version.clone());
    AuditedSkill {
        name: copy.name.clone(),
        path: copy.path.to_owned(),
        paths: Vec::new(),
        managed: copy.locked.is_some(),
        locked: copy.locked.cloned(),
        unmanaged: copy.locked.is_none().then(|| judge(rules, &content.whole(Deny::Unmanaged))),
        description: skill_md.as_ref().map(|skill| skill.description().to_owned()),
        version: locked_version.or_else(|| skill_md.as_ref()?.version()),
        license: skill_md.as_ref().and_then(SkillMd::license),
        location: main.map_or(copy.path, |(_, file)| &file.location).to_owned(),
        files: (files.iter())
            .map(|(path, file)| AuditedFile { path: path.clone(), sha256: file.digest })
            .collect(),
        nested: skill_mds().map(|(path, _)| path.clone()).filter(is_nested).collect(),
        findings: findings.collect(),
        reach: inspection.reach.clone(),
    }
}

fn judge(rules: &DenyRules, subject: &Subject) -> Judgement {
    match rules.judge(subject) {
        Ruling::Allowed => Judgement::Allowed,
        Ruling::Accepted { reason } => Judgement::Accepted { reason },
        Ruling::Denied { has_lapsed } => {
            Judgement::Denied { lapsed: has_lapsed, acceptance: subject.acceptance() }
        }
    }
}
