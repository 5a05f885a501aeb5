//! Saying what is installed. Nothing here changes a skill or makes a request.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use skillfetch_format::{Error, ErrorKind, Publisher, Result, SkillName};
use skillfetch_install::{Agent, Installed, Record, ScopeKind, State, Target, Unmanaged, Version};

use crate::Client;

/// One skill of [`Client::list`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The skill.
    pub skill: Installed,
    /// How often it was loaded through a catalog.
    pub loads: u64,
    /// For a project's skill that hides the user's of the same name in a catalog, the publisher of
    /// that one. There is none if the skill is only installed for agents that prefer the user's.
    pub shadows: Option<Publisher>,
    /// For a project's skill, the agents that it is installed for and that load the user's instead.
    pub shadowed_for: Vec<Agent>,
}

/// The versions that this machine has of one skill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// The scope that the skill was found in.
    pub scope: ScopeKind,
    /// The versions, oldest first. A skill that came with a clone may have none.
    pub versions: Vec<Version>,
    /// The number of the version that the lock describes.
    pub active: Option<u32>,
    /// Whether updates pass over the skill.
    pub is_pinned: bool,
}

impl Client {
    /// The installed skills of `scope`, or of both scopes with the project's first.
    pub async fn list(&self, scope: Option<ScopeKind>) -> Result<Vec<Listed>> {
        let mut skills = Vec::new();
        for kind in scope.map_or(vec![ScopeKind::Project, ScopeKind::User], |kind| vec![kind]) {
            skills.extend(self.inspect(kind, Vec::new()).await?);
        }
        let names: Vec<SkillName> = (skills.iter())
            .filter(|skill| skill.scope() == ScopeKind::Project)
            .map(|skill| skill.name().clone())
            .collect();
        let of_same_name = move |state: &State| {
            let enabled = |name| {
                let record = state.record(&name).ok().filter(|record| record.is_enabled())?.clone();
                Some((name, record))
            };
            Ok(names.into_iter().filter_map(enabled).collect::<HashMap<_, _>>())
        };
        let users = self.with_state(ScopeKind::User, of_same_name).await?;
        let preferring =
            if users.is_empty() { Vec::new() } else { self.agents_that_prefer_user_skills()? };
        let usage = self.usage();
        let listed = |skill: Installed| {
            let record = skill.record();
            let users = (users.get(skill.name()))
                .filter(|_| skill.scope() == ScopeKind::Project && record.is_enabled());
            let has = |record: &Record, target| record.targets().any(|own| own == target);
            let (shadowed_for, overridden): (Vec<Agent>, Vec<&Target>) = (preferring.iter())
                .filter(|(_, [in_project, of_user])| {
                    has(record, in_project) && users.is_some_and(|users| has(users, of_user))
                })
                .map(|(agent, [in_project, _])| (agent.clone(), in_project))
                .unzip();
            let wins_somewhere = record.targets().any(|target| !overridden.contains(&target));
            Listed {
                loads: skill.folders().iter().map(|folder| usage.loads(&folder.path)).sum(),
                shadows: users.filter(|_| wins_somewhere).map(Record::publisher),
                shadowed_for,
                skill,
            }
        };
        Ok(skills.into_iter().map(listed).collect())
    }

    /// Each with the folder that it reads in the project, and that of the user.
    fn agents_that_prefer_user_skills(&self) -> Result<Vec<(Agent, [Target; 2])>> {
        let (project, user) = (self.scope(ScopeKind::Project)?, self.scope(ScopeKind::User)?);
        let with_folders = |agent: Agent| {
            let folders = [project.target_of(&agent).ok()?, user.target_of(&agent).ok()?];
            Some((agent, folders))
        };
        Ok(Agent::all().filter(Agent::prefers_user_skills).filter_map(with_folders).collect())
    }

    /// The skills in agents' folders that no lock knows, of `scope` or of both scopes.
    pub async fn unmanaged(&self, scope: Option<ScopeKind>) -> Result<Vec<Unmanaged>> {
        let read = |state: &State| Ok((state.unmanaged(), state.managed_folders()));
        let (mut users, mut taken) = self.with_state(ScopeKind::User, read).await?;
        if scope == Some(ScopeKind::User) {
            return Ok(users);
        }
        // In the home, and through links, both scopes see the same folders.
        let (mut skills, of_project) = self.with_state(ScopeKind::Project, read).await?;
        let is_among = |skill: &Unmanaged, folders: &HashSet<PathBuf>| {
            skill
                .paths
                .iter()
                .all(|path| dunce::canonicalize(path).is_ok_and(|real| folders.contains(&real)))
        };
        users.retain(|skill| scope.is_none() && !is_among(skill, &of_project));
        taken.extend(users.iter().flat_map(|skill| skill.paths.clone()));
        skills.retain(|skill| !is_among(skill, &taken));
        skills.extend(users);
        Ok(skills)
    }

    /// The skill `name` of `scope`. With no scope, it is the project's before the user's.
    pub async fn show(&self, name: SkillName, scope: Option<ScopeKind>) -> Result<Installed> {
        let scope = self.scope_of(&name, scope).await?;
        self.with_state(scope, move |state| state.inspect(&name)).await
    }

    /// The versions of `name`, which may have been removed. It is found as by [`show`](Self::show).
    pub async fn history(&self, name: SkillName, scope: Option<ScopeKind>) -> Result<History> {
        let scope = self.scope_of(&name, scope).await?;
        self.with_state(scope, move |state| {
            let versions = state.versions(&name).to_vec();
            let is_pinned = match state.record(&name) {
                Err(error) if versions.is_empty() => return Err(error),
                record => record.is_ok_and(Record::is_pinned),
            };
            Ok(History { scope, versions, active: state.active_version(&name), is_pinned })
        })
        .await
    }

    /// Compares the skills `names`, or all, with the lock; [`Installed::is_intact`] is each one's
    /// result. A scope without a lock is an error.
    pub async fn verify(&self, names: Vec<SkillName>, scope: ScopeKind) -> Result<Vec<Installed>> {
        let skills = self.inspect(scope, names).await?;
        self.require_lock(scope)?;
        Ok(skills)
    }

    pub(super) async fn inspect(
        &self,
        scope: ScopeKind,
        mut names: Vec<SkillName>,
    ) -> Result<Vec<Installed>> {
        self.with_state(scope, move |state| {
            if names.is_empty() {
                names.extend(state.records().map(|(name, _)| name.clone()));
            }
            names.iter().map(|name| state.inspect(name)).collect()
        })
        .await
    }

    /// A job in the wrong folder must not pass for one that found nothing to do.
    pub(super) fn require_lock(&self, scope: ScopeKind) -> Result<()> {
        let lock = self.scope(scope)?.lock_path();
        if lock.exists() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::InvalidState, format!("there is no {}", lock.display())).with_hint(
            "run this in a project that has a lock, or add a skill with `skillfetch example.com`",
        ))
    }

    /// An installed skill goes before one that has only a history, and the project's before the user's.
    async fn scope_of(&self, name: &SkillName, scope: Option<ScopeKind>) -> Result<ScopeKind> {
        if let Some(scope) = scope {
            return Ok(scope);
        }
        let knows = |name: SkillName| {
            move |state: &State| {
                Ok((state.record(&name).is_ok(), !state.versions(&name).is_empty()))
            }
        };
        let user = self.with_state(ScopeKind::User, knows(name.clone())).await?;
        let project = self.with_state(ScopeKind::Project, knows(name.clone())).await?;
        Ok(if user > project { ScopeKind::User } else { ScopeKind::Project })
    }
}
