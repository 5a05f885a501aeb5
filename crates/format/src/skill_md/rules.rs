//! The rules of the Agent Skills specification.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization as _;

use super::SkillMd;
use crate::name::MAX_NAME_LENGTH;
use crate::text::excerpt;
use crate::{Code, Diagnostic};

const KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
/// The specification's bound on a description, in characters.
pub const MAX_DESCRIPTION_LENGTH: usize = 1024;
const MAX_COMPATIBILITY_LENGTH: usize = 500;

/// The ways in which `skill` breaks the specification, as a lenient reader rates them.
pub(super) fn check(skill: &SkillMd) -> Vec<Diagnostic> {
    let frontmatter = &skill.frontmatter;
    let mut remarks = Vec::new();
    let mut remark =
        |diagnostic: Diagnostic, key: &str| remarks.push(diagnostic.at(frontmatter.position(key)));

    match skill.name() {
        None => {
            remark(Diagnostic::warning(Code::MissingName, "the frontmatter has no name"), "name");
        }
        Some(name) => {
            if let Some(fault) = name_fault(name) {
                let message = format!("the name `{}` {fault}", excerpt(name, 70));
                remark(Diagnostic::warning(Code::InvalidName, message), "name");
            }
        }
    }
    for (key, limit) in
        [("description", MAX_DESCRIPTION_LENGTH), ("compatibility", MAX_COMPATIBILITY_LENGTH)]
    {
        let length =
            frontmatter.get(key).and_then(Value::as_str).map_or(0, |text| text.chars().count());
        if length > limit {
            let message = format!(
                "`{key}` has {length} characters; some agents skip a skill with more than {limit}"
            );
            remark(Diagnostic::warning(Code::FieldTooLong, message), key);
        }
    }
    for key in ["name", "description", "compatibility"] {
        if frontmatter.get(key).is_some_and(|value| value.is_array() || value.is_object()) {
            remark(Diagnostic::warning(Code::InvalidField, format!("`{key}` should be text")), key);
        }
    }
    for key in frontmatter.fields.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        let lower = key.to_lowercase();
        let diagnostic = if KEYS.contains(&lower.as_str()) {
            Diagnostic::warning(
                Code::UnknownKey,
                format!("`{key}` should be `{lower}`; agents may not see it"),
            )
        } else if key.starts_with(char::is_whitespace) {
            let message = format!(
                "`{}` is indented with no-break or wide spaces, which YAML reads as part of the key",
                excerpt(key.trim_start(), 40)
            );
            Diagnostic::warning(Code::UnknownKey, message)
        } else {
            Diagnostic::note(
                Code::UnknownKey,
                format!("`{}` is not an Agent Skills field", excerpt(key, 40)),
            )
        };
        remark(diagnostic, key);
    }
    if skill.body.trim().is_empty() {
        remark(Diagnostic::warning(Code::EmptyBody, "no instructions follow the frontmatter"), "");
    }
    remarks
}

pub(super) fn missing_description(skill: &SkillMd) -> Option<Diagnostic> {
    let message = "the frontmatter has no description, so no agent could choose the skill";
    let position = skill.frontmatter.position("description");
    (skill.description.is_empty())
        .then(|| Diagnostic::error(Code::MissingDescription, message).at(position))
}

pub(crate) fn name_fault(name: &str) -> Option<&'static str> {
    let name: String = name.nfkc().collect();
    Some(match () {
        () if name.chars().count() > MAX_NAME_LENGTH => "is longer than 64 characters",
        () if name != name.to_lowercase() => "should be in lower case",
        () if !name.chars().all(|c| c.is_alphanumeric() || c == '-') => {
            "should have only letters, digits and hyphens"
        }
        () if name.split('-').any(str::is_empty) => {
            "should have only single hyphens, between words"
        }
        () => return None,
    })
}

pub(super) fn folder_mismatch(skill: &SkillMd, folder: &str) -> Option<Diagnostic> {
    let name = skill.name().filter(|name| !name.nfkc().eq(folder.nfkc()))?;
    let message = format!("the name `{}` differs from its folder, `{folder}`", excerpt(name, 70));
    Some(Diagnostic::warning(Code::NameMismatch, message).at(skill.frontmatter.position("name")))
}

/// Rates a remark as `skills-ref` would.
pub(super) fn to_the_letter(remark: Diagnostic) -> Diagnostic {
    match remark.code() {
        Code::EmptyBody | Code::DescriptionComment => remark,
        _ => remark.into_error(),
    }
}
