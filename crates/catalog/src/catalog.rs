//! The snapshot that an agent works with.

use std::sync::Arc;

use skillfetch_format::{Error, ErrorKind, Limits, Result};

use crate::machine::Machine;
use crate::skill::entry_name;
use crate::{Hidden, Reason, Skill, Usage};

/// The skills that a model may use, as they were when they were scanned. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub(crate) skills: Arc<[Skill]>,
    pub(crate) hidden: Arc<[Hidden]>,
    /// The hidden skills that only the user may call.
    pub(crate) user_only: Arc<[Skill]>,
    pub(crate) surroundings: Arc<Surroundings>,
    /// The characters that a tool's description may have, if the tools are to list the skills.
    pub(crate) tool_budget: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Surroundings {
    pub(crate) machine: Machine,
    pub(crate) usage: Option<Usage>,
    pub(crate) limits: Limits,
    pub(crate) resource_bytes: u64,
}

impl Catalog {
    /// The skills that the model is shown: by name, or after [`select`](Self::select) by rank.
    pub fn skills(&self) -> &[Skill] {
        &self.skills
    }

    /// The skills that it is not shown, each with the reason.
    pub fn hidden(&self) -> &[Hidden] {
        &self.hidden
    }

    /// This catalog with the skills that set `disable-model-invocation`, for a call that the user
    /// has made in person. Do not show it to a model.
    pub fn for_user(&self) -> Self {
        let hidden = self.hidden.iter().filter(|hidden| !matches!(hidden.reason, Reason::UserOnly));
        Self {
            skills: self.skills.iter().chain(self.user_only.iter()).cloned().collect(),
            hidden: hidden.cloned().collect(),
            user_only: Arc::default(),
            ..self.clone()
        }
    }

    /// The shown skill `name`. For a hidden one, the error gives the reason.
    pub fn get(&self, name: &str) -> Result<&Skill> {
        let hidden = self.hidden.iter().find(|hidden| hidden.name == name);
        let by_name = self.skills.iter().find(|skill| skill.name() == name);
        let by_folder = || {
            self.skills
                .iter()
                .find(|skill| entry_name(skill.entry_path()) == name)
                .filter(|_| hidden.is_none())
        };
        by_name.or_else(by_folder).ok_or_else(|| {
            let message = match hidden.map(|hidden| &hidden.reason) {
                // A model reads this, and the parser's message would quote the file.
                Some(Reason::Invalid(_)) => {
                    format!("the skill `{name}` is not available: its file is no valid skill")
                }
                Some(reason) => format!("the skill `{name}` is not available: {reason}"),
                None => format!("there is no skill `{name}`"),
            };
            Error::new(ErrorKind::UnknownSkill, message)
                .with_hint("the catalog lists the skills that are available")
        })
    }
}
