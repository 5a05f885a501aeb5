//! The command that a search and the report give for a skill.

use skillfetch_format::SkillName;

use crate::domain::Domain;
use crate::record::Skill;

/// The command that offers `skill`.
pub(crate) fn install_command(domain: &Domain, skill: &Skill) -> String {
    let source = shlex::try_quote(domain.as_str()).unwrap_or_default();
    let pick = pick(&skill.name).map(|name| format!(" --skill {name}"));
    let http = if domain.is_insecure() { " --allow-http" } else { "" };
    format!("skillfetch add {source}{}{http}", pick.unwrap_or_default())
}

/// People paste this into any shell, so the site's own spelling stays out of it, unless it is
/// harmless and needed: `C#` and `C++` have the same slug.
fn pick(name: &str) -> Option<String> {
    let is_harmless = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || " #+._-".contains(c));
    if is_harmless && name.contains(['#', '+']) {
        return Some(format!("\"{name}\""));
    }
    SkillName::slug(name).map(|slug| slug.to_string())
}
