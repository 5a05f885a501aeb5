//! `load_skill`.

use std::fmt;
use std::path::{Path, PathBuf};

use skillfetch_format::{Limit, Result, visible};

use crate::Catalog;

/// Further files are only counted in the text for the model.
const MAX_LISTED_FILES: usize = 200;

/// A skill's instructions and the list of its files. It displays as the text for the model.
#[derive(Clone, Debug)]
pub struct Loaded {
    instructions: String,
    folder: Option<PathBuf>,
    files: Vec<String>,
}

impl Catalog {
    /// The instructions of `name`. `arguments` take the place of `$ARGUMENTS`, or else follow the
    /// instructions. Nothing in them is run, `` !`command` `` lines included.
    pub fn load(&self, name: &str, arguments: Option<&str>) -> Result<Loaded> {
        let skill = self.get(name)?;
        let body = skill.whole()?.body().trim();
        let parts = around_arguments(body);
        let growth = (parts.len() - 1).saturating_mul(arguments.map_or(0, str::len));
        self.surroundings
            .limits
            .check(Limit::SkillMdBytes, growth)
            .map_err(|error| error.context("with these arguments"))?;
        let instructions = match arguments.filter(|arguments| !arguments.is_empty()) {
            Some(arguments) if parts.len() > 1 => parts.join(arguments),
            Some(arguments) => format!("{body}\n\nArguments: {arguments}"),
            None => body.to_owned(),
        };
        if let Some(usage) = &self.surroundings.usage {
            usage.count(skill.entry_path());
        }
        Ok(Loaded {
            instructions,
            folder: skill.folder().map(Path::to_owned),
            files: skill.files(),
        })
    }
}

/// `body`, split at each `$ARGUMENTS`. `$ARGUMENTS[1]` stands for one of them, and is left to the model.
fn around_arguments(body: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, word) in body.match_indices("$ARGUMENTS") {
        let end = at + word.len();
        if !body[end..].starts_with('[') {
            parts.push(&body[start..at]);
            start = end;
        }
    }
    parts.push(&body[start..]);
    parts
}

impl Loaded {
    /// The Markdown after the frontmatter, with the arguments.
    pub fn instructions(&self) -> &str {
        &self.instructions
    }

    /// The paths of the bundled files.
    pub fn files(&self) -> &[String] {
        &self.files
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.instructions)?;
        let Some(folder) = self.folder.as_ref().filter(|_| !self.files.is_empty()) else {
            return Ok(());
        };
        writeln!(f, "\nThe skill's files, relative to {}:", visible(&folder.to_string_lossy()))?;
        for file in self.files.iter().take(MAX_LISTED_FILES) {
            writeln!(f, "- {}", visible(file))?;
        }
        match self.files.len().saturating_sub(MAX_LISTED_FILES) {
            0 => Ok(()),
            more => writeln!(f, "- and {more} more"),
        }
    }
}
