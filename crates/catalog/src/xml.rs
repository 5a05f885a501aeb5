//! The catalog as text for a system prompt.

use skillfetch_format::{MAX_DESCRIPTION_LENGTH, excerpt, one_line, visible_markup};

use crate::{Catalog, Skill};

pub(crate) const OPENING: &str = "<available_skills>\n";
pub(crate) const CLOSING: &str = "</available_skills>\n";

impl Catalog {
    /// `<available_skills>`, with the name, description and location of each skill. With no
    /// skills it is empty, so that the model is not told of a feature that it cannot use.
    pub fn to_xml(&self) -> String {
        if self.skills.is_empty() {
            return String::new();
        }
        format!("{OPENING}{}{CLOSING}", self.skills.iter().map(element).collect::<String>())
    }
}

pub(crate) fn element(skill: &Skill) -> String {
    format!(
        "  <skill>\n    <name>{}</name>\n    <description>{}</description>\n    <location>{}</location>\n  </skill>\n",
        escape(skill.name()),
        escape(&excerpt(&one_line(skill.description()), MAX_DESCRIPTION_LENGTH)),
        escape(&skill.location().to_string_lossy()),
    )
}

/// `visible` has dealt with the control characters, which XML cannot hold even as references.
fn escape(text: &str) -> String {
    visible_markup(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
