//! The seam between the operations and the kinds of source.
//!
//! A source does three things: it [lists](Sources::list) what it offers, [gets](Sources::get) skills
//! of that list, and [gets again](Sources::get_locked) what a lock records. `site/` has those
//! functions for websites, and `tree/` for repositories and folders. What they return is verified
//! and in memory, and nothing beyond this folder asks which kind it came from.

mod access;
mod consent;
mod entries;
mod git;
mod locked;
mod offer;
mod pick;
mod resolve;
mod site;
mod tree;
mod wanted;

use skillfetch_fetch::{CacheMode, Download, Fetcher, MemoryBudget};
use skillfetch_format::{Entry, Error, ErrorKind, Result, Source, SourceKind, TreePath};
use skillfetch_install::Policy;

pub(crate) use self::access::Access;
pub(crate) use self::consent::Answers;
pub use self::consent::{Consent, Question, RefuseFurtherConsent};
pub(crate) use self::entries::{EntryIndex, drop_duplicates};
pub(crate) use self::git::Copy;
pub(crate) use self::locked::{Locked, distinct};
use self::offer::Listed;
pub use self::offer::Offer;
use self::site::Sites;
pub(crate) use self::tree::folder::{file_kind, read as read_file, read_found as read_found_file};
use self::tree::{Holder, Trees};
pub(crate) use self::wanted::Wanted;
use crate::Client;

/// One operation's way to its sources. All that it gets shares one budget of memory.
pub(crate) struct Sources<'a> {
    client: &'a Client,
    sites: Sites<'a>,
    trees: Trees<'a>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(client: &'a Client) -> Self {
        Self::with(client, client.0.fetcher.clone())
    }

    /// Asks each source for its present state, once, whatever the cache has.
    pub(crate) fn revalidating(client: &'a Client) -> Self {
        Self::with(client, client.0.fetcher.with_cache_mode(CacheMode::Revalidate))
    }

    fn with(client: &'a Client, fetcher: Fetcher) -> Self {
        let budget = MemoryBudget::default();
        let sites = Sites::new(client, fetcher, budget.clone());
        Self { client, sites, trees: Trees::new(client, budget) }
    }

    /// What `source` offers. No skill of a site is requested. Of a tree, only the skills in
    /// `folders` are read, if there are any and each still has one.
    pub(crate) async fn list(
        &self,
        source: &Source,
        folders: &[TreePath],
        mut answers: Answers,
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        match source.kind() {
            SourceKind::Site(_) => self.sites.list(source, answers, consent).await,
            SourceKind::Git(_) | SourceKind::Folder { .. } => {
                let tree =
                    Box::pin(self.trees.list(source, folders, &mut answers, consent)).await?;
                Ok(Offer::of_tree(tree, answers))
            }
            SourceKind::Agent(_) => Err(no_drafts_on_offer(source)),
        }
    }

    /// What `source` offers now of `skills`, which are locked from it.
    pub(crate) async fn list_locked(
        &self,
        source: &Source,
        skills: &[Locked],
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        let mut answers = Answers::new(self.client.0.grants.clone());
        let approved = skills.iter().flat_map(|skill| skill.origins.clone()).collect();
        self.client.admit_recorded(source, &approved, &answers, consent).await?;
        answers.grants.extend(approved);
        match source.kind() {
            SourceKind::Site(_) => self.sites.list(source, answers, consent).await,
            SourceKind::Git(_) | SourceKind::Folder { .. } => {
                let tree = self.trees.list_locked(source, skills, &mut answers, consent);
                Ok(Offer::of_tree(Box::pin(tree).await?, answers))
            }
            SourceKind::Agent(_) => Err(no_drafts_on_offer(source)),
        }
    }

    /// Each of the `wanted` skills of `offer`, in the same order. One that cannot meet the `policy`
    /// is not requested.
    pub(crate) async fn get(
        &self,
        offer: &Offer,
        wanted: &[Wanted<'_>],
        policy: &Policy,
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Vec<Result<Download>> {
        match &offer.listed {
            Listed::Site(discovery) => {
                let repositories = &self.trees.repositories;
                self.sites.get(discovery, repositories, wanted, policy, answers, consent).await
            }
            Listed::Tree(tree) => Box::pin(self.trees.get(tree, wanted)).await,
        }
    }

    /// Each of `skills` with exactly its locked files.
    pub(crate) async fn get_locked(
        &self,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<(Locked, Result<Download>)> {
        let (mut of_sites, mut of_trees, mut restored) = (Vec::new(), Vec::new(), Vec::new());
        for skill in skills {
            match skill.check_is_published() {
                Err(error) => restored.push((skill, Err(error))),
                Ok(()) if skill.record.subtree().is_some() => of_trees.push(skill),
                Ok(()) => of_sites.push(skill),
            }
        }
        restored.extend(self.sites.get_locked(of_sites, consent).await);
        restored.extend(Box::pin(self.trees.get_locked(of_trees, consent)).await);
        restored
    }
}

fn no_drafts_on_offer(source: &Source) -> Error {
    let message = format!("{source} offers no skills: a draft exists only where it is installed");
    Error::new(ErrorKind::Usage, message).with_hint("give the path of the skill's folder")
}

/// `entry` of `offer`, in the state that `copy` was most likely made from. Only a repository has
/// earlier states, and one whose history cannot be read counts as having none.
pub(crate) async fn as_copied(offer: &Offer, entry: &Entry, copy: &Copy) -> Entry {
    if let Listed::Tree(tree) = &offer.listed
        && let Holder::Repository(head) = &tree.holder
        && let Ok(earlier) = head.connection.closest(entry, copy).await
    {
        return earlier;
    }
    entry.clone()
}
