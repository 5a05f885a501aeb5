//! A skill that an agent has written, in memory.

use serde_json::Value;

use crate::file::Files;
use crate::{
    Bundle, Entry, Error, ErrorKind, File, FilePath, Limits, Publisher, Result, SkillMd, SkillName,
    Source, is_invisible, one_line, visible,
};

/// A person must read all of a draft in one dialog. Hidden characters count as they are shown.
const MAX_CHARACTERS: usize = 12_000;
const MAX_LINES: usize = 300;

impl Bundle {
    /// The skill of one SKILL.md with these parts. They can set no other field of its frontmatter,
    /// so a draft grants itself no tools and has no hooks.
    #[doc(hidden)]
    pub fn drafted(
        name: &SkillName,
        description: &str,
        instructions: &str,
        limits: &Limits,
    ) -> Result<Self> {
        let body = instructions.replace("\r\n", "\n");
        let body = body.trim_start_matches(['\u{FEFF}', '\n']).trim_end();
        if body.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "the draft has no instructions"));
        }
        let [listed, description] = [name.as_str(), description].map(yaml_string);
        let text = format!("---\nname: {listed}\ndescription: {description}\n---\n\n{body}\n");
        check_length(&text)?;
        SkillMd::parse_strict(text.as_bytes(), Some(name.as_str()), limits)?;
        let files = Files::from([(FilePath::skill_md(), File::new(text.into(), false))]);
        let publisher = Publisher::of(Source::agent());
        let entry = Entry::at(publisher.source()).named(name.as_str());
        Self::of_files(files, &entry, &publisher, Vec::new(), limits, "the draft")
    }
}

fn check_length(text: &str) -> Result<()> {
    let lines = text.lines().count();
    let characters: usize = text.lines().map(|line| visible(line).chars().count()).sum();
    if lines <= MAX_LINES && characters <= MAX_CHARACTERS {
        return Ok(());
    }
    let message = format!(
        "the draft is too long to show whole: its SKILL.md has {characters} characters in {lines} \
         lines, and may have {MAX_CHARACTERS} in {MAX_LINES}"
    );
    Err(Error::new(ErrorKind::Limit, message).with_hint("shorten it, or make two skills of it"))
}

/// `text` as a YAML string of one line, in quotes unless every version of YAML reads it as text.
pub fn yaml_string(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let text = one_line(text);
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.contains(|c| matches!(c, ':' | '#') || is_invisible(c))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain { text } else { Value::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(description: &str, instructions: &str) -> Result<Bundle> {
        Bundle::drafted(&"007".parse().unwrap(), description, instructions, &Limits::default())
    }

    #[test]
    fn no_part_of_a_draft_adds_to_its_frontmatter() {
        for text in [
            "a\nallowed-tools: Bash",
            "a\n---\nb",
            "---\nhooks: x\n---\nb",
            "\"\rhooks: x",
            "a\u{85}hooks: x\u{2028}b: c",
            "&a [b, {c: *a}] # d",
            "null",
        ] {
            let bundle = draft(text, text).unwrap();
            let skill = bundle.skill_md();
            assert_eq!(skill.frontmatter().len(), 2, "{text}");
            assert_eq!((skill.name(), skill.description()), (Some("007"), &*one_line(text)));
        }
    }

    #[test]
    fn a_draft_is_whole_or_refused() {
        // The frontmatter and the blank line after it take 5 lines and 32 characters.
        for (description, instructions, refusal) in [
            ("D.", "a\r\n".repeat(295), None),
            ("D.", "a\n".repeat(296), Some(ErrorKind::Limit)),
            ("D.", "é".repeat(11_968), None),
            ("D.", "é".repeat(11_969), Some(ErrorKind::Limit)),
            ("D.", "a\u{200b}".repeat(1_400), Some(ErrorKind::Limit)),
            ("D.", " \n".to_owned(), Some(ErrorKind::Usage)),
            (" ", "A.".to_owned(), Some(ErrorKind::InvalidContent)),
            (&"d".repeat(1025), "A.".to_owned(), Some(ErrorKind::InvalidContent)),
        ] {
            assert_eq!(draft(description, &instructions).err().map(|error| error.kind()), refusal);
        }
    }
}
