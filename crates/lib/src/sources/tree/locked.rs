//! Going back to the repositories and folders that a lock records.

use std::collections::{BTreeMap, BTreeSet};

use skillfetch_fetch::Download;
use skillfetch_format::{
    Code, CommitId, Diagnostic, Entry, Listing, Result, Selection, Source, SourceKind, TreePath,
    first_few,
};

use super::{OpenTree, Pick, TreeOffer, Trees};
use crate::sources::consent::{Answers, Consent};
use crate::sources::git::Head;
use crate::sources::locked::Locked;

const MAX_NAMED: usize = 10;

impl Trees<'_> {
    /// What `source` has now in the places of `skills`, with remarks on what else has changed.
    pub(in crate::sources) async fn list_locked(
        &self,
        source: &Source,
        skills: &[Locked],
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Result<TreeOffer> {
        let folders = |skills: &mut dyn Iterator<Item = &Locked>| -> Vec<TreePath> {
            skills.filter_map(|skill| Some(skill.record.subtree()?.path.clone())).collect()
        };
        let SourceKind::Git(git) = source.kind() else {
            return self.list(source, &folders(&mut skills.iter()), answers, consent).await;
        };
        let head = self.repositories.head(git, answers, consent).await?;
        let folders = folders(&mut skills.iter().filter(|skill| !skill.is_at(&head.revision)));
        if folders.is_empty() {
            return Ok(TreeOffer::of_repository(head, Listing::default()));
        }
        let locked: BTreeSet<CommitId> =
            skills.iter().filter_map(|skill| Some(skill.record.revision()?.commit)).collect();
        // The locked commits serve only to tell what is new, so a server may refuse them.
        let all: Vec<CommitId> = locked.iter().copied().chain([head.revision.commit]).collect();
        let has_locked = head.connection.fetch_if_offered(&all).await?;
        let mut tree = head.connection.open(&head.revision, &folders).await?;
        let mut listing = tree.list(&Selection::default(), &folders).await?;
        if has_locked && let Some(remark) = new_skills(&head, &mut tree, &locked, skills).await {
            listing.remark(remark);
        }
        for remark in locked.iter().filter_map(|commit| head.moved_tag(*commit)) {
            listing.remark(remark);
        }
        Ok(TreeOffer::of_repository(head, listing))
    }

    /// Each of `skills` with exactly its locked files.
    pub(in crate::sources) async fn get_locked(
        &self,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<(Locked, Result<Download>)> {
        let mut by_holder: BTreeMap<_, Vec<Locked>> = BTreeMap::new();
        for skill in skills {
            // A site's skill may be in a repository too.
            let repository = skill.record.revision().map(|at| at.repository.clone());
            let source = skill.record.publisher();
            by_holder.entry((repository, source, skill.own_grants())).or_default().push(skill);
        }
        let mut answers = Answers::new(self.client.0.grants.clone());
        let mut restored = Vec::new();
        for skills in by_holder.into_values() {
            let outcomes = (self.read_locked(&skills, &mut answers, consent).await)
                .unwrap_or_else(|error| skills.iter().map(|_| Err(error.clone())).collect());
            for (skill, outcome) in skills.into_iter().zip(outcomes) {
                let outcome = outcome.and_then(|download| skill.hold_to_hashes(download));
                restored.push((skill, outcome));
            }
        }
        restored
    }

    /// `skills` have one publisher, and one repository or folder.
    async fn read_locked(
        &self,
        skills: &[Locked],
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Result<Vec<Result<Download>>> {
        let picks: Vec<Pick> = skills
            .iter()
            .map(|skill| (skill.record.to_entry(), skill.record.publisher()))
            .collect();
        let Some((entry, publisher)) = picks.first() else { return Ok(Vec::new()) };
        let (source, picks) = (publisher.to_source(), picks.iter().collect::<Vec<_>>());
        let approved = skills.iter().flat_map(|skill| skill.origins.clone()).collect();
        self.client.admit_recorded(&source, &approved, answers, consent).await?;
        let Some(revision) = entry.revision() else {
            let path = source.local_path().unwrap_or(std::path::Path::new(""));
            let (mut tree, _) = self.open_folder(&source, path).await?;
            return Ok(tree.download(&picks, &self.budget).await);
        };
        let mut own = answers.clone();
        own.grants.extend(approved.clone());
        let connection =
            self.repositories.connect_for(&source, &revision.repository, &mut own, consent).await;
        answers.learn(own, &approved);
        Ok(self.repositories.download_locked(&connection?, &picks).await)
    }
}

/// Names the skills of `tree` that none of the `locked` commits had.
async fn new_skills(
    head: &Head,
    tree: &mut OpenTree,
    locked: &BTreeSet<CommitId>,
    skills: &[Locked],
) -> Option<Diagnostic> {
    let mut folders: BTreeSet<TreePath> = tree.files.skill_folders().collect();
    for commit in locked {
        let mut earlier = head.revision.clone();
        earlier.commit = *commit;
        for folder in head.connection.open(&earlier, &[]).await.ok()?.files.skill_folders() {
            folders.remove(&folder);
        }
        folders.first()?;
    }
    let listing = tree.list(&Selection::default(), &[]).await.ok()?;
    let is_new = |entry: &&Entry| {
        entry.subtree().is_some_and(|subtree| folders.contains(&subtree.path))
            && skills.iter().all(|skill| skill.record.listed_as() != entry.name())
    };
    let names = first_few(listing.skills().iter().filter(is_new).map(Entry::name), MAX_NAMED);
    let source = Source::git(head.revision.repository.clone(), head.revision.reference.clone());
    let message = format!("{source} has new skills: {}", names.join(", "));
    (!names.is_empty()).then(|| Diagnostic::note(Code::NewSkill, message))
}
