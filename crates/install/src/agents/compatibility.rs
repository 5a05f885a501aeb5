//! Warnings that an agent will skip a skill, or load more than one skill from it.

use std::collections::{BTreeMap, HashSet};

use skillfetch_format::{Bundle, Code, Diagnostic, FilePath, SkillName, excerpt};

use super::table::Quirk;
use crate::{Agent, Scope, Target};

const MAX_NAMED_FILES: usize = 3;

/// The agents with quirks that the user installs for, in one scope.
#[derive(Debug)]
pub struct Compatibility {
    /// Each with a folder that it reads.
    readers: Vec<(Agent, Target)>,
}

impl Compatibility {
    /// The folder of a `chosen` agent is meant for that agent. Any other folder, and that of
    /// `universal`, is meant for all that read it.
    pub fn new(scope: &Scope, chosen: &[Agent]) -> Self {
        let shared = scope.target_of(&Agent::UNIVERSAL).ok();
        let mut claimed: HashSet<Target> =
            chosen.iter().flat_map(|agent| scope.target_of(agent)).collect();
        if chosen.contains(&Agent::UNIVERSAL) {
            claimed.retain(|target| Some(target) != shared.as_ref());
        }
        let mut readers = Vec::new();
        for agent in Agent::all().filter(|agent| agent.quirks().next().is_some()) {
            let also = shared.clone().filter(|_| agent.facts().also_reads_shared);
            let folders = (scope.target_of(&agent).into_iter().chain(also))
                .filter(|target| chosen.contains(&agent) || !claimed.contains(target));
            readers.extend(folders.map(|target| (agent.clone(), target)));
        }
        Self { readers }
    }

    /// The warnings for `bundle` as the folder `name` in each of `targets`. Where the user has
    /// just chosen that name, every agent that minds it is named.
    pub fn warnings(
        &self,
        bundle: &Bundle,
        name: &SkillName,
        targets: &[&Target],
        is_renamed: bool,
    ) -> Vec<Diagnostic> {
        let mut concerned: BTreeMap<&Quirk, Vec<String>> = BTreeMap::new();
        for agent in Agent::all() {
            let is_reader = (self.readers.iter())
                .any(|(reader, target)| *reader == agent && targets.contains(&target));
            for (quirk, place) in agent.quirks() {
                if is_reader || (is_renamed && quirk.concerns_folder_name()) {
                    let place = place.map(|place| format!(" in {place}")).unwrap_or_default();
                    concerned.entry(quirk).or_default().push(format!("{agent}{place}"));
                }
            }
        }
        let warning = |(quirk, agents): (&Quirk, Vec<String>)| {
            let effect = quirk.effect(bundle, name)?;
            let message = format!("some agents ({}) will {effect}", agents.join(", "));
            Some(Diagnostic::warning(Code::AgentCompatibility, message))
        };
        concerned.into_iter().filter_map(warning).collect()
    }
}

impl Agent {
    /// Each with the place where the agent has it, unless that is everywhere.
    fn quirks(&self) -> impl Iterator<Item = (&'static Quirk, Option<&'static String>)> + use<> {
        let facts = self.facts();
        let local = (facts.quirks_in.iter())
            .flat_map(|(place, quirks)| quirks.iter().map(move |quirk| (quirk, Some(place))));
        facts.quirks.iter().map(|quirk| (quirk, None)).chain(local)
    }
}

impl Quirk {
    fn concerns_folder_name(&self) -> bool {
        matches!(self, Self::NameMustMatchFolder | Self::SkipsFolder(_))
    }

    /// What an agent with this quirk will do with `bundle` in `folder`, if the quirk applies.
    fn effect(&self, bundle: &Bundle, folder: &SkillName) -> Option<String> {
        let skill = bundle.skill_md();
        let reason = match self {
            Self::NameRequired => skill.name().is_none().then(|| "it needs a `name`".to_owned()),
            Self::NameMustMatchFolder => {
                skill.name().filter(|name| *name != folder.as_str()).map(|name| {
                    format!(
                        "its name, `{}`, differs from its folder, `{folder}`",
                        excerpt(name, 70)
                    )
                })
            }
            Self::NameMustBeAscii => (skill.name())
                .filter(|name| !name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')))
                .map(|_| "its name has other characters than a-z, 0-9 and `-`".to_owned()),
            Self::ArgumentHintMustBeText => (skill.frontmatter().get("argument-hint"))
                .filter(|hint| hint.is_array())
                .map(|_| "YAML reads its `argument-hint` as a list; it needs quotes".to_owned()),
            Self::SkipsFolder(name) => {
                (name == folder.as_str()).then(|| format!("its folder is named `{name}`"))
            }
            Self::LoadsNestedSkills => return nested_skills(bundle),
        };
        reason.map(|reason| format!("skip this skill: {reason}"))
    }
}

fn nested_skills(bundle: &Bundle) -> Option<String> {
    let is_nested = |path: &&FilePath| path.as_str().ends_with("/SKILL.md");
    let nested: Vec<&str> = bundle.files().keys().filter(is_nested).map(FilePath::as_str).collect();
    let named = nested[..nested.len().min(MAX_NAMED_FILES)].join("`, `");
    match nested.len() {
        0 => None,
        1 => Some(format!("load a second skill from `{named}`")),
        count @ ..=MAX_NAMED_FILES => Some(format!("load {count} more skills from `{named}`")),
        count => Some(format!("load {count} more skills from `{named}` and others")),
    }
}
