//! Turning the files of each copy of a skill into its entry in the report.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use skillfetch_format::{Digest, FilePath, Inspection, Limits, SkillMd};
use skillfetch_install::{Deny, Record, Subject};

use super::files::SkillFiles;
use super::judge::Judge;
use super::policies::Package;
use super::report::{AuditedFile, AuditedFinding, AuditedSkill, Judgement, Lapse, LockedSkill};

/// What two copies must share to be one skill of the report.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    package: PathBuf,
    name: String,
    /// Each with its hash and its execute bit.
    files: Vec<(FilePath, Digest, bool)>,
    /// The lock, whether the folder is there, and its drift.
    locked: Option<(PathBuf, bool, Vec<String>)>,
}

#[derive(Default)]
pub(super) struct Examined {
    skills: Vec<AuditedSkill>,
    indexes: HashMap<Identity, usize>,
    contents: SeenContents,
}

/// The hashes that an acceptance could be bound to, by the skill's name.
pub(super) type SeenContents = HashMap<String, HashSet<Digest>>;

/// One path at which agents find a skill.
pub(super) struct SkillCopy<'a> {
    pub(super) path: &'a Path,
    pub(super) name: String,
    pub(super) package: &'a Package,
    pub(super) read: &'a SkillFiles,
    pub(super) locked: Option<&'a LockedSkill>,
    pub(super) record: Option<&'a Record>,
}

impl Examined {
    pub(super) fn add(&mut self, copy: &SkillCopy<'_>, limits: &Limits) {
        let files = copy.read.files.iter();
        let identity = Identity {
            package: copy.package.folder.clone(),
            name: copy.name.clone(),
            files: files.map(|(path, it)| (path.clone(), it.digest, it.is_executable)).collect(),
            locked: copy.locked.map(|it| {
                (it.lock.clone(), it.present, it.drift.iter().map(ToString::to_string).collect())
            }),
        };
        let index = *self.indexes.entry(identity).or_insert_with(|| {
            let contents = self.contents.entry(copy.name.clone()).or_default();
            self.skills.push(examine(copy, contents, limits));
            self.skills.len() - 1
        });
        self.skills[index].paths.push(copy.path.to_owned());
    }

    pub(super) fn finish(mut self) -> (Vec<AuditedSkill>, SeenContents) {
        self.skills.sort_by(|a, b| a.path.cmp(&b.path));
        for skill in &mut self.skills {
            let seen = &self.contents[&skill.name];
            let of_findings = skill.findings.iter_mut().map(|finding| &mut finding.judgement);
            for judgement in skill.unmanaged.iter_mut().chain(of_findings) {
                // An acceptance that fits another skill of this name was never this one's.
                if let Judgement::Denied(denial) = judgement
                    && denial.lapsed == Some(Lapse::Changed)
                    && denial.other_contents.iter().all(|content| seen.contains(content))
                {
                    denial.lapsed = None;
                }
            }
        }
        (self.skills, self.contents)
    }
}

/// Adds to `seen` the hashes by which the skill is judged.
fn examine(copy: &SkillCopy<'_>, seen: &mut HashSet<Digest>, limits: &Limits) -> AuditedSkill {
    let (files, judge) = (&copy.read.files, Judge::new(copy));
    seen.insert(judge.content.digest());
    let mut judgement = |subject: Subject| {
        seen.insert(subject.content());
        judge.judge(&subject)
    };
    let unmanaged = copy.locked.is_none().then(|| judgement(judge.content.whole(Deny::Unmanaged)));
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
        judgement: judgement(judge.content.finding(&finding)),
        finding,
    });
    let locked_version = copy.locked.and_then(|locked| locked.provenance.version.clone());
    AuditedSkill {
        name: copy.name.clone(),
        path: copy.path.to_owned(),
        paths: Vec::new(),
        managed: copy.locked.is_some(),
        locked: copy.locked.cloned(),
        unmanaged,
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
