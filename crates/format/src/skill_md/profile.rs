//! The dialects that a SKILL.md can be held to.

use std::str::FromStr;

use serde_json::Value;

use super::{Complexity, SkillMd, Tier, TimeToLearn, fields, rules, yaml};
use crate::text::excerpt;
use crate::{Code, Diagnostic, Error, Limits, Severity, named_enum};

const AI_SKILLS_LISTS: [&str; 8] = [
    "tags",
    "inputs",
    "outputs",
    "triggers",
    "prerequisites",
    "complements",
    "includes",
    "side_effects",
];
const AI_SKILLS_CHOICES: [&str; 3] = ["complexity", "time_to_learn", "tier"];
const SIDE_EFFECTS: [&str; 6] = [
    "creates-files",
    "modifies-git",
    "runs-commands",
    "network-access",
    "installs-packages",
    "reads-filesystem",
];
/// The keys that declare requirements, each with the lists that it may hold.
const REQUIREMENTS: [(&str, [&str; 2]); 2] =
    [("requires", ["programs", "environment"]), ("prerequisites", ["commands", "env_vars"])];

named_enum! {
    /// The rules that a SKILL.md is held to.
    #[non_exhaustive]
    pub enum Profile {
        /// The Agent Skills specification, as its validator reads it.
        AgentSkills = "agent-skills",
        /// That, with `requires` and `prerequisites` as maps of programs and variables.
        Requirements = "requirements",
        /// The dialect of the a-i--skills collection.
        AiSkills = "a-i--skills",
        /// The dialect of the stella agent.
        Stella = "stella",
        /// Whatever skillfetch installs: each liberty is only a warning.
        Lenient = "lenient",
    }
}

impl Profile {
    /// Every remark on `bytes`, and the skill if it has frontmatter with a description. `folder`
    /// is the name of the folder that the file is in, if it is in one of its own.
    #[doc(hidden)]
    pub fn examine(
        self,
        bytes: &[u8],
        folder: Option<&str>,
        limits: &Limits,
    ) -> (Option<SkillMd>, Vec<Diagnostic>) {
        let read = SkillMd::read_unjudged(bytes, limits, |parts, diagnostics| {
            if self == Self::AgentSkills {
                diagnostics.extend(yaml::feature_beyond_strict(parts.yaml, parts.first_line));
            }
        });
        let skill = match read {
            Ok(skill) => skill,
            Err(error) => return (None, error.diagnostics().to_vec()),
        };
        let mut remarks: Vec<Diagnostic> = (skill.diagnostics.iter().cloned())
            .chain(rules::missing_description(&skill))
            .chain(rules::check(&skill))
            .chain(folder.and_then(|folder| rules::folder_mismatch(&skill, folder)))
            .filter_map(|remark| self.rate(remark, &skill))
            .collect();
        let mut dialect = Dialect { skill: &skill, remarks: &mut remarks };
        match self {
            Self::Requirements => dialect.requirements(),
            Self::AiSkills => dialect.ai_skills(),
            Self::Stella => dialect.list("domains"),
            Self::AgentSkills | Self::Lenient => {}
        }
        remarks.sort_by_key(Diagnostic::line);
        ((!skill.description.is_empty()).then_some(skill), remarks)
    }

    fn has_key(self, key: &str) -> bool {
        match self {
            Self::Requirements => REQUIREMENTS.iter().any(|(name, _)| *name == key),
            Self::AiSkills => AI_SKILLS_LISTS.contains(&key) || AI_SKILLS_CHOICES.contains(&key),
            Self::Stella => key == "domains",
            Self::AgentSkills | Self::Lenient => false,
        }
    }

    /// What becomes of a lenient reader's remark in this dialect.
    fn rate(self, remark: Diagnostic, skill: &SkillMd) -> Option<Diagnostic> {
        let is_about = |is_wanted: &dyn Fn(&str) -> bool| {
            let mut lines = skill.frontmatter.lines.iter();
            lines.any(|(key, line)| Some(*line) == remark.line() && is_wanted(key))
        };
        match (self, remark.code()) {
            (_, Code::UnknownKey) if is_about(&|key| self.has_key(key)) => None,
            // These two have rules of their own in this dialect.
            (Self::AiSkills, Code::FieldTooLong) if is_about(&|key| key == "description") => None,
            (Self::AiSkills, Code::InvalidName) | (Self::Stella, Code::MissingName) => None,
            (Self::Stella, Code::EmptyBody) => Some(remark.into_error()),
            (Self::Lenient, _)
            | (Self::Stella, Code::InvalidName | Code::NameMismatch | Code::FieldTooLong) => {
                Some(remark)
            }
            (Self::AiSkills | Self::Stella, _) if remark.severity() == Severity::Note => {
                Some(remark)
            }
            _ => Some(rules::to_the_letter(remark)),
        }
    }
}

/// The rules that dialects add.
struct Dialect<'a> {
    skill: &'a SkillMd,
    remarks: &'a mut Vec<Diagnostic>,
}

impl Dialect<'_> {
    fn fault(&mut self, code: Code, key: &str, message: impl AsRef<str>) {
        let frontmatter = &self.skill.frontmatter;
        let is_nested = frontmatter.get(key).is_none() && self.skill.extension(key).is_some();
        let position = frontmatter.position(if is_nested { "metadata" } else { key });
        self.remarks.push(Diagnostic::error(code, message).at(position));
    }

    fn list(&mut self, key: &str) {
        if self.skill.extension(key).is_some_and(|value| !value.is_array()) {
            self.fault(Code::InvalidField, key, format!("`{key}` should be a list"));
        }
    }

    fn choice<T: FromStr<Err = Error>>(&mut self, key: &str) {
        let value = self.skill.extension(key).map(|value| fields::text(value).unwrap_or_default());
        if let Some(Err(cause)) = value.map(|text| excerpt(&text, 40).parse::<T>()) {
            self.fault(Code::InvalidField, key, format!("`{key}`: {cause}"));
        }
    }

    fn ai_skills(&mut self) {
        let skill = self.skill;
        let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-');
        if let Some(name) = skill.name().filter(|name| !name.chars().all(is_allowed)) {
            let message =
                format!("the name `{}` should have only a-z, 0-9 and -", excerpt(name, 70));
            self.fault(Code::InvalidName, "name", message);
        }
        let length = skill.description.chars().count();
        if length > 0 && !(20..=600).contains(&length) {
            let code = if length > 600 { Code::FieldTooLong } else { Code::InvalidField };
            let message =
                format!("`description` has {length} characters, and should have 20 to 600");
            self.fault(code, "description", message);
        }
        if skill.license().is_none() {
            self.fault(Code::InvalidField, "license", "the frontmatter has no `license`");
        }
        self.choice::<Complexity>("complexity");
        self.choice::<TimeToLearn>("time_to_learn");
        self.choice::<Tier>("tier");
        for key in AI_SKILLS_LISTS {
            self.list(key);
        }
        for effect in skill.side_effects() {
            if !SIDE_EFFECTS.contains(&effect.as_str()) {
                let (effect, known) = (excerpt(&effect, 40), SIDE_EFFECTS.join(", "));
                let message = format!("`side_effects`: `{effect}` is not one of: {known}");
                self.fault(Code::InvalidField, "side_effects", message);
            }
        }
    }

    fn requirements(&mut self) {
        let skill = self.skill;
        for (key, lists) in REQUIREMENTS {
            if let Some(needs) = skill.frontmatter.get(key) {
                self.needs(key, key, needs, lists);
            }
        }
        for (vendor, fields) in skill.metadata().into_iter().flatten() {
            if let Some(needs) = fields.get("requires") {
                let path = format!("metadata.{}.requires", excerpt(vendor, 40));
                self.needs("metadata", &path, needs, ["bins", "env"]);
            }
        }
    }

    /// A misspelt list is worth an error, since the skill would be offered without what it needs.
    fn needs(&mut self, key: &str, path: &str, needs: &Value, lists: [&str; 2]) {
        let is_names =
            |value: &Value| value.as_array().is_some_and(|all| all.iter().all(Value::is_string));
        let is_sound = needs.as_object().is_some_and(|needs| {
            // Vendors add lists of their own.
            needs.iter().all(|(name, value)| {
                if lists.contains(&name.as_str()) { is_names(value) } else { key == "metadata" }
            })
        });
        if !is_sound {
            let [first, second] = lists;
            let message =
                format!("`{path}` should be a map with the lists `{first}` and `{second}`");
            self.fault(Code::InvalidField, key, message);
        }
    }
}
