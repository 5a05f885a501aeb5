//! Starting a skill.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use skillfetch_format::{
    Error, ErrorKind, Limits, Profile, Result, Severity, SkillName, yaml_string,
};

use crate::{disk, skill_folder, staging};

const INSTRUCTIONS: &str = "\
## When to use

Name the requests and situations that call for this skill.

## Steps

1. Say what to do first.
2. Say how to tell that it worked.
";

/// What comes before and after the name in a description that has yet to be written.
const PLACEHOLDER: (&str, &str) = ("Say what ", " does and when an agent should use it.");

/// Whether `description` is still the one that a new skill starts with, under whichever name.
pub(crate) fn is_placeholder(description: &str) -> bool {
    let name = description.trim().strip_prefix(PLACEHOLDER.0);
    name.and_then(|rest| rest.strip_suffix(PLACEHOLDER.1)).is_some_and(|name| !name.contains(' '))
}

/// A skill to be written, valid by the Agent Skills specification.
#[derive(Clone, Debug)]
pub struct NewSkill {
    name: SkillName,
    description: Option<String>,
    license: Option<String>,
    programs: Vec<String>,
    variables: Vec<String>,
}

impl NewSkill {
    /// A skill whose description and instructions say what to write in their place.
    pub fn new(name: SkillName) -> Self {
        Self { name, description: None, license: None, programs: Vec::new(), variables: Vec::new() }
    }

    /// What the skill does, and when to use it.
    pub fn description(self, description: Option<String>) -> Self {
        Self { description, ..self }
    }

    /// The name of its licence. The default is none.
    pub fn license(self, license: Option<String>) -> Self {
        Self { license, ..self }
    }

    /// The programs and the environment variables that it needs. The default is none.
    pub fn requires(self, programs: Vec<String>, variables: Vec<String>) -> Self {
        Self { programs, variables, ..self }
    }

    /// Writes `NAME/SKILL.md` in `folder`, and returns its path. It replaces nothing.
    pub fn write_into(&self, folder: &Path) -> Result<PathBuf> {
        let text = self.text()?;
        let (_, remarks) = Profile::AgentSkills.examine(text.as_bytes(), None, &Limits::default());
        if let Some(fault) = remarks.iter().find(|remark| remark.severity() == Severity::Error) {
            let error = Error::new(ErrorKind::Usage, fault.message());
            return Err(error.with_hint(crate::fix::usual(fault.code())));
        }
        let folder = folder.join(self.name.as_str());
        let path = folder.join("SKILL.md");
        if skill_folder::has_skill_md(&folder) {
            let message = format!("{} already holds a skill", disk::label(&folder));
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("edit it, or choose another name"));
        }
        staging::create(&path, text.as_bytes(), staging::PUBLIC)?;
        Ok(disk::label(&path).into())
    }

    fn text(&self) -> Result<String> {
        // A `NAME=value` would publish a secret, so the message does not repeat it.
        let is_variable = |name: &String| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if !self.variables.iter().all(is_variable) {
            let message = "a required variable is given by its name alone, such as API_TOKEN";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        if self
            .programs
            .iter()
            .any(|name| name.is_empty() || name.contains(|c: char| c.is_whitespace() || c == ','))
        {
            let message = "a required program is given by its name alone, such as jq";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let name = self.name.as_str();
        let placeholder = || format!("{}{name}{}", PLACEHOLDER.0, PLACEHOLDER.1);
        let description = self.description.clone().unwrap_or_else(placeholder);
        let mut text = format!(
            "---\nname: {}\ndescription: {}\n",
            yaml_string(name),
            yaml_string(&description)
        );
        if let Some(license) = &self.license {
            let _ = writeln!(text, "license: {}", yaml_string(license));
        }
        // The specification has no top-level `requires`, and only strings in `metadata`.
        if !self.programs.is_empty() || !self.variables.is_empty() {
            text += "metadata:\n";
        }
        for (key, names) in [("programs", &self.programs), ("environment", &self.variables)] {
            if !names.is_empty() {
                let _ = writeln!(text, "  requires-{key}: {}", yaml_string(&names.join(", ")));
            }
        }
        Ok(format!("{text}---\n\n# {name}\n\n{INSTRUCTIONS}"))
    }
}
