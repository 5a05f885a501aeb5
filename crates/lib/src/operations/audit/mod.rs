//! Saying what every skill that an agent would load can start and reach, and whether the lock and
//! the policy hold. Nothing here writes, recovers a commit or makes a request.

mod examine;
mod files;
mod judge;
mod layout;
mod locks;
mod policies;
mod report;
mod search;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use skillfetch_format::{Error, ErrorKind, Result};
use skillfetch_install::{Agent, Environment, Record, Scope, ScopeKind};

use self::examine::{Examined, SkillCopy};
use self::files::{Reader, SkillFiles};
use self::layout::{LOCK_FILE, is_hidden, is_named, is_project, repository_of};
use self::policies::Packages;
pub use self::report::{
    Audit, AuditedFile, AuditedFinding, AuditedSkill, Denial, DenyList, Judgement, Lapse,
    LockedSkill, SkipReason, Skipped, Unreadable, UnusedAcceptance,
};
use self::search::{Place, Search, Strays, is_absent, is_markdown};
use crate::client::blocking;
use crate::{Client, Options};

impl Client {
    /// Audits the skills below `paths`. With none, it audits those that any agent would load in this
    /// repository or, in the user's [scope](Options::scope), for the user. What `options`
    /// [deny](Options::deny) comes on top of each package's configuration.
    ///
    /// A failed audit is no error; see [`Audit::passed`].
    pub async fn audit(&self, paths: Vec<PathBuf>, options: &Options) -> Result<Audit> {
        let scope = if paths.is_empty() { options.scope } else { ScopeKind::Project };
        let (client, options) = (self.clone(), options.clone().scope(scope));
        blocking(move || {
            let (project, environment) = (client.scope(scope)?, client.environment());
            let root = match scope {
                ScopeKind::Project => repository_of(project.root(), environment),
                _ => project.root(),
            };
            let mut search = Search::new(client.limits());
            let packages = Packages::new(&client, &options, root, &mut search.gaps)?;
            let mut auditor = Auditor {
                client: &client,
                scope,
                root,
                asked: HashSet::new(),
                search,
                packages,
                examined: Examined::default(),
                managed: HashSet::new(),
            };
            auditor.search.note_submodules(root);
            if scope == ScopeKind::User {
                auditor.search_user_folders()?;
            } else if paths.is_empty() {
                auditor.asked.insert(root.to_owned());
                auditor.search.tree(&Place::at(root)?, Strays::Skipped)?;
            }
            let asked = paths.iter().map(|path| auditor.search_path(&environment.absolute(path)));
            let asked = asked.collect::<Result<Vec<_>>>()?;
            let audit = auditor.finish();
            require_skills(&asked, &audit)?;
            Ok(audit)
        })
        .await
    }
}

struct Auditor<'a> {
    client: &'a Client,
    scope: ScopeKind,
    root: &'a Path,
    /// The folders whose skills are wanted. For the user's there are none, and all are wanted.
    asked: HashSet<PathBuf>,
    search: Search<'a>,
    packages: Packages<'a>,
    examined: Examined,
    /// Where the locked skills really are.
    managed: HashSet<PathBuf>,
}

impl Auditor<'_> {
    fn search_user_folders(&mut self) -> Result<()> {
        let (environment, home) = (self.client.environment(), Place::at(self.root)?);
        let folder_of = |agent: Agent| {
            let folder = agent.user_folder(environment);
            folder.strip_prefix(environment.home()).map_or(folder.clone(), |it| self.root.join(it))
        };
        let known = Agent::all().map(folder_of);
        let commands = folder_of("claude-code".parse()?).with_file_name("commands");
        let others = home.entries()?.into_iter().filter(|(entry, _)| is_hidden(&entry.path));
        // A home has folders of other users', such as one that `sudo` left, which no agent reads.
        let others = others.map(|(entry, _)| entry.path.join("skills")).filter(|it| it.is_dir());
        let folders: BTreeSet<PathBuf> = known.chain(others).collect();
        folders.iter().try_for_each(|folder| self.search.skills_folder(folder))?;
        self.search.agents_folder(&commands, true)?;
        self.search.projects.extend(self.root.join(LOCK_FILE).exists().then_some(home.real));
        Ok(())
    }

    /// Searches what the user has named: a folder, a SKILL.md, a lock or a lone `NAME.md`.
    fn search_path(&mut self, path: &Path) -> Result<Place> {
        let wrong = |fault: &str| {
            Error::new(ErrorKind::Usage, format!("{} {fault}", path.display()))
                .with_hint("give a skill's folder, or a folder that has skills below it")
        };
        if is_absent(path) {
            return Err(wrong("does not exist"));
        }
        let stands_for_folder = is_named(path, "SKILL.md") || is_named(path, LOCK_FILE);
        let path = path.parent().filter(|_| stands_for_folder).unwrap_or(path);
        let mut place = Place::at(path)?;
        // A linked skill keeps its name and its package.
        place.path = match path.parent().zip(path.file_name()) {
            Some((above, name)) if place.real.join("SKILL.md").exists() || !place.real.is_dir() => {
                Place::at(above)?.real.join(name)
            }
            _ => place.real.clone(),
        };
        match () {
            () if place.real.is_dir() => self.search.tree(&place, Strays::Audited)?,
            () if is_markdown(path) => self.search.add_skill(place.clone()),
            () => return Err(wrong("is neither a folder nor a Markdown file")),
        }
        for path in [&place.path, &place.real] {
            let is_inside = path.starts_with(self.root);
            let top =
                if is_inside { self.root } else { repository_of(path, self.client.environment()) };
            let above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            let locked = above.filter(|folder| !is_absent(&folder.join(LOCK_FILE)));
            self.search.projects.extend(locked.map(Path::to_owned));
        }
        self.asked.insert(place.path.clone());
        Ok(place)
    }

    fn is_asked_for(&self, path: &Path) -> bool {
        self.scope == ScopeKind::User || path.ancestors().any(|it| self.asked.contains(it))
    }

    fn finish(mut self) -> Audit {
        let environment = self.client.environment();
        // The user's lock has no say in a repository, whose audit is the same for everyone.
        if self.asked.iter().any(|path| !path.starts_with(self.root))
            || Scope::new(ScopeKind::User, environment).is_ok_and(|it| it.root() == self.root)
        {
            self.audit_lock(ScopeKind::User, environment);
        }
        for project in self.search.projects.clone() {
            let there = Environment::new(project, environment.home());
            self.audit_lock(ScopeKind::Project, &there.with_variables(environment.variables()));
        }
        let found = std::mem::take(&mut self.search.skills);
        for (real, paths) in &found {
            if !self.managed.contains(real) {
                let read = self.read(real, paths);
                self.examine(real, paths, &read, None);
            }
        }

        let (mut unreadable, mut skipped) = (self.search.gaps.unreadable, self.search.gaps.skipped);
        unreadable.sort_by(|a, b| a.path.cmp(&b.path));
        unreadable.dedup_by(|a, b| a.path == b.path);
        // A link or a lock may have led there after all.
        let was_read = |path: &Path| found.contains_key(path) || self.managed.contains(path);
        skipped.retain(|it| {
            !matches!(it.reason, SkipReason::NoAgent | SkipReason::NoSkill)
                || !it.path.ancestors().any(was_read)
        });
        skipped.sort();
        skipped.dedup();
        let (skills, seen) = self.examined.finish();
        let passed = unreadable.is_empty() && skills.iter().all(AuditedSkill::passes);
        let mut audit = Audit {
            passed,
            scope: self.scope,
            root: self.root.to_owned(),
            skills,
            unreadable,
            skipped,
            policy: self.packages.deny_lists(),
            unused_acceptances: Vec::new(),
        };
        if self.asked.contains(self.root) && audit.unreadable.is_empty() {
            audit.unused_acceptances = self.packages.unused(&audit, &seen);
        }
        audit
    }

    /// The files of the skill that is really at `real`, and that was found at `paths`.
    fn read(&mut self, real: &Path, paths: &BTreeSet<PathBuf>) -> SkillFiles {
        let path = paths.get(real).or(paths.first()).map_or(real, PathBuf::as_path);
        let package = self.packages.of(path.parent().unwrap_or(path), &mut self.search.gaps);
        let reader = Reader { limits: self.client.limits(), scope: self.scope, top: &package.top };
        reader.read(&Place { path: path.into(), real: real.into() }, &mut self.search.gaps)
    }

    fn examine(
        &mut self,
        real: &Path,
        paths: &BTreeSet<PathBuf>,
        files: &SkillFiles,
        locked: Option<(&LockedSkill, &Record)>,
    ) {
        let (locked, record) = locked.unzip();
        // The folder itself goes before the links to it.
        for path in paths.get(real).into_iter().chain(paths.iter().filter(|path| *path != real)) {
            let package = &self.packages.of(path.parent().unwrap_or(path), &mut self.search.gaps);
            let is_lone = is_markdown(path) && !real.is_dir();
            let name = if is_lone { path.file_stem() } else { path.file_name() };
            let name = name.unwrap_or_default().to_string_lossy().into_owned();
            self.examined.add(
                &SkillCopy { path, name, package, read: files, locked, record },
                self.client.limits(),
            );
        }
    }
}

/// A job that names the wrong folder must not pass. A whole project may well have no skills.
fn require_skills(asked: &[Place], audit: &Audit) -> Result<()> {
    let paths = (audit.skills.iter().flat_map(|skill| &skill.paths))
        .chain(audit.unreadable.iter().map(|it| &it.path));
    let with_skills: HashSet<&Path> = paths.flat_map(|path| path.ancestors()).collect();
    let is_empty = |it: &&Place| !with_skills.contains(&*it.path) && !is_project(&it.real);
    let Some(empty) = asked.iter().find(is_empty) else { return Ok(()) };
    Err(Error::new(ErrorKind::NoSkills, format!("there is no skill in {}", empty.path.display()))
        .with_hint("check the path; a skill is a folder with a SKILL.md"))
}
