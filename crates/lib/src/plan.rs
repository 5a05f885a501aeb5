//! Planning an add, and what needs no download.

use skillfetch_format::{Bundle, Error, ErrorKind, Result, SkillName};
use skillfetch_install::{AddOptions, Overwrite, Planner, Scope, ScopeKind, Target};

use crate::draft::Draft;
use crate::namesakes::Namesakes;
use crate::{Client, Downloads, Options, Proposal};

/// What the skills of one add have in common.
struct Add {
    options: AddOptions,
    namesakes: Namesakes,
    obstacle: Option<Error>,
}

impl Add {
    fn plan(&self, planner: &mut Planner, mut bundle: Bundle, is_picked: bool) -> Result<()> {
        let mut options = self.options.clone();
        options.name.take_if(|_| !is_picked);
        let name = options.name.as_ref().unwrap_or(bundle.name()).clone();
        let record = planner.state().record(&name).ok();
        let is_new = record.is_none();
        // The listing that could not be read may hold the proof that the installed copy has.
        if let Some(obstacle) = &self.obstacle
            && record.is_some_and(|record| {
                bundle.proof() < record.proof() && record.origin() == bundle.publisher().origin()
            })
        {
            return Err(obstacle.clone());
        }
        if let Some(remark) = self.namesakes.remark_on(&name).filter(|_| is_new) {
            bundle.remark(remark);
        }
        if is_picked {
            return planner.add(bundle, &options);
        }
        // A site's `includes` must not turn the user's flags against a skill of its choice.
        options.overwrite = Overwrite::Never;
        options.disabled &= is_new;
        options.linked_files.take_if(|_| !is_new);
        let pick = format!("pick it too, with --skill {}", bundle.entry().name());
        planner.add(bundle, &options).map_err(|error| match error.kind() {
            ErrorKind::Conflict | ErrorKind::Edited => {
                error.with_hint(format!("--force and --as apply only to what you pick; {pick}"))
            }
            _ => error,
        })
    }
}

impl Client {
    /// Works out what installing `downloads` would change. Nothing is written.
    pub async fn plan(&self, downloads: Downloads, options: &Options) -> Result<Proposal> {
        if options.name.is_some()
            && downloads.skills.iter().filter(|(ties, _)| ties.is_picked).count() > 1
        {
            return Err(Error::new(ErrorKind::Usage, "one name was given for several skills")
                .with_hint("use --as with one skill"));
        }
        let (scope, targets) = self.destination(options)?;
        let mut shared = self.add_options(options);
        shared.targets = targets;
        shared.name.clone_from(&options.name);
        let of_project =
            self.0.config.project_agents.as_ref().filter(|_| scope.kind() == ScopeKind::Project);
        shared.default_targets = match of_project.unwrap_or(&self.0.config.agents).as_slice() {
            [] => scope.default_targets()?,
            agents => agents.iter().map(|agent| scope.target_of(agent)).collect::<Result<_>>()?,
        };
        let environment = self.environment().clone();
        self.with_planner(scope.clone(), move |planner| {
            let targets =
                if shared.targets.is_empty() { &shared.default_targets } else { &shared.targets };
            let namesakes = Namesakes::beside(&scope, targets, &environment);
            let add = Add { options: shared, namesakes, obstacle: downloads.obstacle.clone() };
            Ok(Draft::of_family(planner, downloads, |planner, bundle, is_picked| {
                add.plan(planner, bundle, is_picked)
            }))
        })
        .await
    }

    pub(crate) fn add_options(&self, options: &Options) -> AddOptions {
        let mut add = AddOptions::default();
        add.disabled = options.disabled;
        add.disable_unsigned = self.0.config.disable_unsigned;
        add.origins_with_token = self.0.fetcher.settings().tokens.keys().cloned().collect();
        add.overwrite = options.overwrite;
        add.linked_files = options.linked_files;
        add.acceptance = options.acceptance.clone();
        add
    }

    /// The scope that `options` install into, and the folders that they name.
    #[doc(hidden)]
    pub fn destination(&self, options: &Options) -> Result<(Scope, Vec<Target>)> {
        let (scope, folder) = match &options.folder {
            Some(folder) => Scope::for_folder(folder, options.scope, self.environment())
                .map(|(scope, target)| (scope, Some(target)))?,
            None => (self.scope(options.scope)?, None),
        };
        let agents = options.agents.iter().map(|agent| scope.target_of(agent));
        let targets = folder.map(Ok).into_iter().chain(agents).collect::<Result<_>>()?;
        Ok((scope, targets))
    }

    /// Plans a change that needs no download, such as a removal or a pin, by calling `plan` for
    /// each of `names`. A name for which it fails is left out.
    pub async fn plan_each(
        &self,
        scope: ScopeKind,
        names: Vec<SkillName>,
        mut plan: impl FnMut(&mut Planner, &SkillName) -> Result<()> + Send + 'static,
    ) -> Result<Proposal> {
        self.with_planner(self.scope(scope)?, move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            for name in distinct(names) {
                let outcome = plan(&mut draft.planner, &name);
                draft.note(&name, outcome, None);
            }
            Ok(draft.finish())
        })
        .await
    }

    /// Plans to forget the versions of `only`, or of every skill, that nothing uses.
    pub async fn plan_clean(&self, only: Option<SkillName>, options: &Options) -> Result<Proposal> {
        let overwrite = options.overwrite;
        self.with_planner(self.scope(options.scope)?, move |mut planner| {
            planner.clean(only.as_ref(), overwrite)?;
            Ok(Draft::new(planner, Vec::new()).finish())
        })
        .await
    }
}

pub(crate) fn distinct(mut names: Vec<SkillName>) -> Vec<SkillName> {
    names.sort();
    names.dedup();
    names
}
