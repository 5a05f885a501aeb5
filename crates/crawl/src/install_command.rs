//! The command that a search and the report give for a skill.

use skillfetch_format::SkillName;

use crate::domain::Domain;
use crate::record::Skill;

/// The command that offers `skill`.
pub(crate) fn install_command(domain: &Domain, skill: &Skill) -> String {
    let source = shlex::try_quote(domain.as_str()).unwrap_or_default();
    let pick = SkillName::shell_argument(&skill.name).map(|name| format!(" --skill {name}"));
    let http = if domain.is_insecure() { " --allow-http" } else { "" };
    format!("skillfetch add {source}{}{http}", pick.unwrap_or_default())
}
