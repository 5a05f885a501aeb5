//! Typed access to the fields of the dialects in use.

use serde::Serialize;
use serde_json::Value;

use super::SkillMd;
use crate::named_enum;

named_enum! {
    /// The `complexity` field.
    #[non_exhaustive]
    pub enum Complexity {
        /// Needs no background.
        Beginner = "beginner",
        /// Needs some.
        Intermediate = "intermediate",
        /// Needs much.
        Advanced = "advanced",
    }
}

named_enum! {
    /// The `time_to_learn` field.
    #[non_exhaustive]
    pub enum TimeToLearn {
        /// Five minutes.
        FiveMinutes = "5min",
        /// Half an hour.
        HalfHour = "30min",
        /// An hour.
        Hour = "1hour",
        /// Several hours.
        SeveralHours = "multi-hour",
    }
}

named_enum! {
    /// The `tier` field.
    #[non_exhaustive]
    pub enum Tier {
        /// Kept by the collection's maintainers.
        Core = "core",
        /// Contributed.
        Community = "community",
    }
}

/// What a skill needs of the machine, from whichever dialect it uses to say so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Requirements {
    /// Programs that must be on the path.
    pub programs: Vec<String>,
    /// Environment variables that must be set.
    pub environment: Vec<String>,
}

/// A value as text, if it has any. `name: 2048` is a name, and `[draft] notes` a description.
pub(super) fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null | Value::Object(_) => return None,
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().filter_map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    };
    (!text.is_empty()).then_some(text)
}

/// A YAML list, or one string split at commas.
fn list(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => {
            items.iter().filter_map(|item| text(item.get("name").unwrap_or(item))).collect()
        }
        Some(Value::String(text)) => split_outside_brackets(text, |c| c == ','),
        _ => Vec::new(),
    }
}

fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<String> {
    let mut depth = 0_usize;
    let parts = text.split(|c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

impl SkillMd {
    fn text_field(&self, key: &str) -> Option<String> {
        self.frontmatter.get(key).and_then(text)
    }

    /// A field of a dialect: at the top, or under `metadata`, where the specification wants it.
    pub(super) fn extension(&self, key: &str) -> Option<&Value> {
        self.frontmatter.get(key).or_else(|| self.frontmatter.get("metadata")?.get(key))
    }

    fn choice<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.extension(key)?.as_str()?.parse().ok()
    }

    /// The `license` field.
    pub fn license(&self) -> Option<String> {
        self.text_field("license")
    }

    /// The `compatibility` field.
    pub fn compatibility(&self) -> Option<String> {
        self.text_field("compatibility")
    }

    /// The `metadata` map.
    pub fn metadata(&self) -> Option<&serde_json::Map<String, Value>> {
        self.frontmatter.get("metadata")?.as_object()
    }

    /// The version, exactly as written.
    pub fn version(&self) -> Option<String> {
        self.extension("version").and_then(text)
    }

    /// The tools of `allowed-tools`, whether it is a list or split by commas or spaces.
    pub fn allowed_tools(&self) -> Vec<String> {
        match self.frontmatter.get("allowed-tools") {
            Some(Value::String(text)) => {
                split_outside_brackets(text, |c| c == ',' || c.is_whitespace())
            }
            other => list(other),
        }
    }

    /// Whether only the user, and not the model, may call the skill.
    pub fn disables_model_invocation(&self) -> bool {
        let value =
            self.text_field("disable-model-invocation").map(|text| text.to_ascii_lowercase());
        matches!(value.as_deref(), Some("true" | "yes" | "on"))
    }

    /// The `complexity` field.
    pub fn complexity(&self) -> Option<Complexity> {
        self.choice("complexity")
    }

    /// The `time_to_learn` field.
    pub fn time_to_learn(&self) -> Option<TimeToLearn> {
        self.choice("time_to_learn")
    }

    /// The `tier` field.
    pub fn tier(&self) -> Option<Tier> {
        self.choice("tier")
    }

    /// The `tags` list.
    pub fn tags(&self) -> Vec<String> {
        list(self.extension("tags"))
    }

    /// The `domains` list.
    pub fn domains(&self) -> Vec<String> {
        list(self.extension("domains"))
    }

    /// The `triggers` list.
    pub fn triggers(&self) -> Vec<String> {
        list(self.extension("triggers"))
    }

    /// The `inputs` list.
    pub fn inputs(&self) -> Vec<String> {
        list(self.extension("inputs"))
    }

    /// The `outputs` list.
    pub fn outputs(&self) -> Vec<String> {
        list(self.extension("outputs"))
    }

    /// The effects that the skill says it has.
    pub fn side_effects(&self) -> Vec<String> {
        list(self.extension("side_effects"))
    }

    /// Skills to learn first. As a map, `prerequisites` means [requirements](Self::requirements).
    pub fn prerequisites(&self) -> Vec<String> {
        list(self.extension("prerequisites"))
    }

    /// The skills that it needs, from `requires` or `depends-on` as a list, or from their `skills`.
    #[doc(hidden)]
    pub fn required_skills(&self) -> Vec<String> {
        let declared = ["requires", "depends-on", "depends_on"].map(|key| self.extension(key));
        let maps = ["dependencies", "prerequisites"].map(|key| self.extension(key)?.get("skills"));
        let lists =
            declared.into_iter().flatten().map(|needs| needs.get("skills").unwrap_or(needs));
        lists.map(Some).chain(maps).flat_map(list).collect()
    }

    /// Skills that go well with this one.
    pub fn complements(&self) -> Vec<String> {
        list(self.extension("complements"))
    }

    /// Skills that are installed with this one.
    pub fn includes(&self) -> Vec<String> {
        list(self.extension("includes"))
    }

    /// The programs and variables of `requires`, of `prerequisites` as a map, of
    /// `metadata.<vendor>.requires`, and of `metadata.requires-programs` and `-environment`.
    pub fn requirements(&self) -> Requirements {
        let metadata = self.frontmatter.get("metadata");
        let vendors = self.metadata().into_iter().flat_map(|metadata| metadata.values());
        let declared = [self.frontmatter.get("requires"), self.frontmatter.get("prerequisites")]
            .into_iter()
            .chain(metadata.into_iter().chain(vendors).map(|holder| holder.get("requires")))
            .flatten();
        let mut requirements = Requirements::default();
        for needs in declared {
            let names = |keys: [&str; 3]| keys.map(|key| list(needs.get(key))).concat();
            requirements.programs.extend(names(["programs", "commands", "bins"]));
            requirements.environment.extend(names(["environment", "env_vars", "env"]));
        }
        for (key, names) in [
            ("requires-programs", &mut requirements.programs),
            ("requires-environment", &mut requirements.environment),
        ] {
            let flat = metadata.and_then(|metadata| text(metadata.get(key)?)).unwrap_or_default();
            let flat = flat.split(|c: char| c == ',' || c.is_whitespace());
            names.extend(flat.filter(|name| !name.is_empty()).map(str::to_owned));
            names.sort();
            names.dedup();
        }
        requirements
    }
}
