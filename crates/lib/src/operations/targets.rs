//! Choosing the folders of skills that an add writes to. One that the user has named must be usable;
//! one that was only detected is skipped if it is not.

use skillfetch_format::{Diagnostic, Error, LocalCase, Result, SkillName};
use skillfetch_install::{Agent, Planner, Record, Scope, Target};

/// The folders that one add is meant for.
pub(super) struct Targets {
    scope: Scope,
    named: Vec<Target>,
    /// Those that can be used, with their agents.
    detected: Vec<(Target, Agent)>,
    /// The warnings on the others, until a skill would have gone there.
    skipped: Vec<Diagnostic>,
    /// Whether the user has chosen none, so that an installed skill just stays where it is.
    is_default: bool,
}

impl Targets {
    /// This blocks.
    pub(super) fn new(
        scope: &Scope,
        named: Vec<Target>,
        detected: Vec<Agent>,
        is_default: bool,
    ) -> Self {
        let (scope, skipped) = (scope.clone(), Vec::new());
        let mut targets = Self { scope, named, detected: Vec::new(), skipped, is_default };
        for agent in detected {
            let usable = |target| targets.scope.check_usable(&target).map(|()| target);
            match targets.scope.target_of(&agent).and_then(usable) {
                Ok(target) if targets.all().contains(&target) => {}
                Ok(target) => targets.detected.push((target, agent)),
                Err(cause) => targets.skipped.push(skipped_because(&agent, &cause)),
            }
        }
        targets
    }

    pub(super) fn all(&self) -> Vec<Target> {
        self.named.iter().chain(self.detected.iter().map(|(target, _)| target)).cloned().collect()
    }

    /// The folders that the skill `name` goes into, beside those that it is in already.
    pub(super) fn choose(
        &mut self,
        name: &SkillName,
        planner: &mut Planner,
    ) -> Result<Vec<Target>> {
        let locked = planner.state().record(name).into_iter().flat_map(Record::targets);
        let locked: Vec<Target> = locked.cloned().collect();
        if self.is_default && !locked.is_empty() {
            return Ok(Vec::new());
        }
        let mut chosen = self.named.clone();
        for target in chosen.iter().filter(|target| !locked.contains(target)) {
            self.scope.check_usable(target)?;
        }
        let all = [self.all(), locked.clone()].concat();
        for (target, agent) in self.detected.iter().filter(|(one, _)| !locked.contains(one)) {
            match planner.state().check_room(name, target, &all) {
                Ok(()) => chosen.push(target.clone()),
                Err(cause) => self.skipped.push(skipped_because(agent, &cause)),
            }
        }
        self.skipped.drain(..).for_each(|remark| planner.remark(remark));
        Ok(chosen)
    }
}

fn skipped_because(agent: &Agent, cause: &Error) -> Diagnostic {
    Diagnostic::local(LocalCase::SkippedFolder, format!("`{agent}` is skipped: {cause}"))
}
