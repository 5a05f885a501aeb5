//! Planning to lock folders that another installer wrote. No byte in them is replaced.

use std::sync::Arc;

use skillfetch_format::{
    Bundle, Diagnostic, Error, ErrorKind, FilePath, Inspection, LocalCase, Result, SkillMd,
    SkillName, first_few, is_local_clutter, is_not_copied,
};

use super::admission::Basis;
use super::transition::{Goal, Request};
use super::{AddOptions, Overwrite, Planner};
use crate::contents::Contents;
use crate::difference::differences;
use crate::record::Claim;
use crate::tree::{Found, Tree};
use crate::trust::Route;
use crate::{Action, Difference, DifferenceKind, Record};

/// What `gh skill` puts under `metadata`, as it rewrites the frontmatter.
const GH_KEYS: [&str; 2] = ["github-", "local-path"];
const MAX_NAMED: usize = 5;

impl Planner {
    /// Locks the folders that `name` has in the targets of `options` as the skill `bundle`, or as
    /// the user's edit of it.
    #[doc(hidden)]
    pub fn adopt(&mut self, name: &SkillName, bundle: Bundle, options: &AddOptions) -> Result<()> {
        if self.state.lock.contains_key(name) {
            let message = "the lock has a skill of that name already, in other folders";
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("delete this copy, or add the skill for its agent with --force"));
        }
        let asked = options.asked.as_ref().unwrap_or(bundle.publisher());
        let signature = self.whole_signature(name, &bundle, asked)?;
        let mut offered = signature.claimed_by(Record::of(&bundle));
        offered.remove_secrets(options.origins_with_token.contains(&offered.origin()));
        let mut contents = Contents::new(&self.state.scope);
        contents.add_bundle(&bundle);
        let mut folders = Vec::new();
        for (target, location) in self.state.locations.distinct(&options.targets)? {
            let path = location.join(name.as_str());
            if let Found::Folder(tree) = Found::at(&path)? {
                if tree.file("SKILL.md").is_none() {
                    let message =
                        format!("{target}/{name}/SKILL.md is a link, which no lock holds");
                    return Err(Error::new(ErrorKind::Conflict, message)
                        .with_hint("put a copy of the file in its place"));
                }
                contents.add_folder(&path, &tree);
                let mut changes = differences(&offered, &tree, &contents);
                changes.retain(|change| is_telling(change, &tree));
                folders.push((target, record_of(&offered, &tree, &changes), changes));
            }
        }
        // An edit matters more than its untouched twin.
        let Some((_, mut after, changes)) =
            folders.iter().min_by_key(|(.., changes)| changes.is_empty()).cloned()
        else {
            return Err(Error::new(ErrorKind::NotFound, "its folder is gone"));
        };
        let mut remarks = Vec::new();
        for (target, record, _) in folders {
            if record.has_same_files(&after) {
                after.targets.insert(target);
            } else {
                let message = format!("{target}/{name} has other files, and stays unmanaged");
                remarks.push(Diagnostic::local(LocalCase::ForeignFolder, message));
            }
        }
        let main =
            after.files.get(&FilePath::skill_md()).map(|main| contents.read(*main)).transpose()?;
        let skill_md = main.and_then(|main| SkillMd::parse(&main, &self.state.limits).ok());
        let is_by_installer = |change: &Difference| {
            change.kind == DifferenceKind::LineEndings
                || change.path == "SKILL.md"
                    && skill_md
                        .as_ref()
                        .is_some_and(|own| is_rewritten_by_gh(own, bundle.skill_md()))
        };
        after.pinned = !changes.iter().all(is_by_installer);
        remarks.extend(describe(&changes, after.pinned));

        remarks.extend(signature.warning(self.now));
        let basis = if after.is_edited() {
            Basis::ImportedEdit(&bundle, asked, &contents)
        } else {
            Basis::Download(&bundle, asked, &signature)
        };
        let admitted = self.admit(Route::Download, name, after.clone(), basis)?;
        let goal = Goal::Place(&admitted, after.tree(), Overwrite::Never);
        let mut change =
            self.transition(Request { name, action: Action::Import, goal, contents })?;
        change.activate(self.now);
        let file =
            |path: &FilePath| Some((path.clone(), change.read(path)?, after.is_executable(path)));
        let inspection =
            Inspection::of_files(after.files.keys().filter_map(file).collect(), skill_md.as_ref());
        change.show(inspection, self.origins_to_approve(&bundle));
        change.remarks.extend(remarks);
        self.conclude(&mut change, admitted)?;
        change.skill_md = skill_md;
        change.bundle = Some(bundle).filter(|_| !after.is_edited());
        self.add_change(change)
    }
}

/// Whether `difference` shows that `tree` is not the source's skill. Installers drop execute bits
/// and a few files, which are put back. Caches and dotfiles stay the user's own, out of the shared lock.
fn is_telling(difference: &Difference, tree: &Tree) -> bool {
    let path = &difference.path;
    match difference.kind {
        DifferenceKind::Mode => false,
        DifferenceKind::Missing => !is_not_copied(path),
        DifferenceKind::Added => {
            path.parse::<FilePath>().is_ok()
                && tree.file(path).is_some()
                && !is_local_clutter(path, |path| tree.nodes.contains_key(path))
        }
        DifferenceKind::Modified | DifferenceKind::LineEndings => true,
    }
}

/// The record of the folder `tree`, which has these `changes` from `offered`.
fn record_of(offered: &Record, tree: &Tree, changes: &[Difference]) -> Record {
    if changes.is_empty() {
        return offered.clone();
    }
    let mut known = offered.clone();
    known.edited_from = Some(offered.published_digest());
    Arc::make_mut(&mut known.files).extend(
        changes
            .iter()
            .filter_map(|change| Some((change.path.parse().ok()?, tree.file(&change.path)?))),
    );
    let mut edited = known.edited_to(tree);
    let kept = offered.executable.iter().filter(|path| edited.files.contains_key(*path));
    edited.executable.extend(kept.cloned().collect::<Vec<_>>());
    if edited.is_edited() { Record { claim: Claim::NONE, ..edited } } else { offered.clone() }
}

fn is_rewritten_by_gh(own: &SkillMd, published: &SkillMd) -> bool {
    let without_record = |skill: &SkillMd| {
        let mut fields = skill.frontmatter().clone();
        let mut metadata = skill.metadata().cloned().unwrap_or_default();
        metadata.retain(|key, _| !GH_KEYS.iter().any(|start| key.starts_with(start)));
        fields.insert("metadata".to_owned(), metadata.into());
        fields
    };
    own.frontmatter() != published.frontmatter()
        && own.body().trim() == published.body().trim()
        && without_record(own) == without_record(published)
}

fn describe(changes: &[Difference], is_users: bool) -> Option<Diagnostic> {
    let message = if is_users {
        format!(
            "it differs from its source ({}), so it is kept as your edit and pinned; `add --force` takes the source's files",
            first_few(changes, MAX_NAMED).join(", ")
        )
    } else {
        "its installer rewrote its frontmatter or line endings; that stays until the source changes"
            .to_owned()
    };
    (!changes.is_empty()).then(|| Diagnostic::local(LocalCase::Imported, message))
}
