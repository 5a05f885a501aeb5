//! What can be wrong with a skill's own files, wherever they came from.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use skillfetch_format::{
    Artifact, Code, Error, ErrorKind, FilePath, Finding, FindingKind, Limits, Profile, Reference,
    Referrer, SkillMd, Target,
};

use crate::document::Document;
use crate::skill_folder::{SkillFile, SkillFiles};
use crate::{Problem, exposure, init};

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub(crate) profile: Profile,
    pub(crate) limits: Limits,
}

/// A SKILL.md that could be read.
pub(crate) struct Examined {
    pub(crate) skill: SkillMd,
    pub(crate) document: Document,
}

impl Default for Rules {
    fn default() -> Self {
        Self { profile: Profile::AgentSkills, limits: Limits::default() }
    }
}

impl Rules {
    /// Checks a SKILL.md on its own. `folder` is the name that it must have.
    pub(crate) fn skill_md(
        &self,
        label: &str,
        bytes: &Bytes,
        folder: Option<&str>,
        problems: &mut Vec<Problem>,
    ) -> Option<Examined> {
        if exposure::is_private_key(bytes) {
            problems.push(exposure::exposed(label));
            return None;
        }
        let document = Document::new(label, bytes);
        problems.extend(document.lone_carriage_returns());
        let (skill, remarks) = self.profile.examine(bytes, folder, &self.limits);
        problems.extend(remarks.iter().map(|remark| document.remark(remark)));
        hidden_text(&document, &FilePath::skill_md(), bytes, problems);
        let skill = skill?;
        if init::is_placeholder(skill.description()) {
            let message = "the description is still the placeholder that `init` wrote";
            let problem = Problem::error(Code::MissingDescription, message).with_fix(
                "say what the skill does and when to use it; agents choose skills by that",
            );
            problems.push(document.at_line(problem, skill.line_of("description").unwrap_or(1)));
        }
        Some(Examined { skill, document })
    }

    /// Checks a whole skill, whose folder or archive is called `label`.
    pub(crate) fn skill(
        &self,
        label: &str,
        files: &SkillFiles,
        folder: Option<&str>,
        problems: &mut Vec<Problem>,
    ) -> Option<Examined> {
        let main = FilePath::skill_md();
        let label_of = |path: &FilePath| match label.trim_end_matches('/') {
            "." => path.to_string(),
            label => format!("{label}/{path}"),
        };
        for (path, file) in files {
            if exposure::is_private_key(&file.bytes) {
                problems.push(exposure::exposed(&label_of(path)));
            } else if path.is_markdown() {
                let document = Document::new(label_of(path), &file.bytes);
                let is_there = |wanted: &FilePath| wanted.is_in(files);
                missing_references(&document, path, is_there, problems);
                if *path != main {
                    hidden_text(&document, path, &file.bytes, problems);
                }
            }
        }
        self.skill_md(&label_of(&main), &files.get(&main)?.bytes, folder, problems)
    }

    /// The name in the skill's frontmatter.
    pub(crate) fn own_name(&self, files: &SkillFiles) -> Option<String> {
        let skill = SkillMd::parse(&files.get(&FilePath::skill_md())?.bytes, &self.limits).ok()?;
        skill.name().map(str::to_owned)
    }

    /// The files of a SKILL.md or an archive, as a client would unpack it.
    pub(crate) fn unpack(
        &self,
        label: &str,
        bytes: &Bytes,
        problems: &mut Vec<Problem>,
    ) -> Option<SkillFiles> {
        let mut remarks = Vec::new();
        let unpacked = Artifact::unpack(bytes, &self.limits, &mut remarks);
        problems.extend(remarks.iter().map(|remark| {
            let problem = match remark.code() {
                Code::ArchiveLayout => Problem::error(remark.code(), remark.message()),
                Code::Encoding => Problem::warning(remark.code(), remark.message())
                    .with_fix("pack it with UTF-8 names; `skillfetch publish` does"),
                code => {
                    Problem::warning(code, remark.message()).with_fix("take it out of the archive")
                }
            };
            problem.in_file(label)
        }));
        let refusal = |error: Error| {
            let is_unsafe = error.kind() == ErrorKind::UnsafeArchive;
            let code = if is_unsafe { Code::UnsafeArchive } else { Code::InvalidArchive };
            problems.push(Problem::of_error(code, &error).in_file(label));
        };
        let files = unpacked.map_err(refusal).ok()?.into_iter().map(|(path, file)| {
            (path, SkillFile { bytes: file.bytes().clone(), is_executable: file.is_executable() })
        });
        Some(files.collect())
    }
}

fn hidden_text(document: &Document, path: &FilePath, bytes: &Bytes, problems: &mut Vec<Problem>) {
    use FindingKind::{BidiControls, TagCharacters, TerminalEscapes, ZeroWidth};

    let mut first_lines = BTreeMap::new();
    for finding in Finding::in_files(vec![(path.clone(), bytes.clone(), false)], None) {
        if matches!(finding.kind, TagCharacters | BidiControls | ZeroWidth | TerminalEscapes) {
            first_lines.entry(finding.kind).or_insert(finding.line.unwrap_or(1));
        }
    }
    for (kind, line) in first_lines {
        let problem = Problem::warning(Code::HiddenText, format!("this line {}", kind.summary()));
        problems.push(document.at_line(problem, line));
    }
}

/// Reports what the skill's Markdown file `path` refers to that the skill does not hold.
pub(crate) fn missing_references(
    document: &Document,
    path: &FilePath,
    is_there: impl Fn(&FilePath) -> bool,
    problems: &mut Vec<Problem>,
) {
    let referrer = Referrer { path, skill_names: &[], main: None };
    let references = referrer.references(&document.text).into_iter();
    let missing = references.filter(|one| !one.is_name_only && one.is_missing(&is_there));
    for Reference { shown, target, .. } in missing {
        let problem = match target {
            // Such a path is into a skill that is installed, which may be this very one.
            Target::Outside(_) if !shown.contains("../") => continue,
            Target::Outside(_) => {
                let name = shown.rsplit('/').next().unwrap_or_default();
                let message = format!(
                    "the link to `{name}` leaves the skill's folder, so it is dead once installed"
                );
                Problem::warning(Code::LinkedFile, message)
                    .with_fix("copy the file into the skill's folder, or link its whole URL")
            }
            Target::File | Target::Folder => {
                let message =
                    format!("`{shown}` is referred to, and is not among the skill's files");
                Problem::warning(Code::LinkedFile, message)
            }
        };
        problems.push(document.at_reference(problem, &shown));
    }
}

impl Examined {
    /// Reports the skills that this one names and that are not among `names`.
    pub(crate) fn missing_relatives(&self, names: &BTreeSet<String>, problems: &mut Vec<Problem>) {
        let Self { skill, document } = self;
        for (key, relatives) in
            [("includes", skill.includes()), ("complements", skill.complements())]
        {
            for name in relatives.iter().filter(|name| !names.contains(*name)) {
                let message = format!("`{key}` names `{name}`, which is not published with it");
                let rate = if key == "includes" { Problem::error } else { Problem::warning };
                let line = skill.line_of(key).or(skill.line_of("metadata")).unwrap_or(1);
                problems.push(document.at_line(rate(Code::RelatedSkill, message), line));
            }
        }
    }
}
