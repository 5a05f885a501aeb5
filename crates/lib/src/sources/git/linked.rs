//! A site's links to a SKILL.md on GitHub, which stand for the whole folder.

use std::collections::BTreeMap;

use skillfetch_fetch::{Download, Grants};
use skillfetch_format::{
    Entry, GitSource, Origin, Proof, Publisher, Repository, Result, Source, SourceKind, Subtree,
    github_folder,
};

use super::{Connection, Head, Repositories};
use crate::sources::tree::Pick;
use crate::sources::wanted::Wanted;

const GITHUB_ORIGINS: [&str; 2] = ["https://github.com", "https://raw.githubusercontent.com"];

/// The folder that `entry` stands for. A declared hash is of one file, and would not cover the others.
pub(in crate::sources) fn linked_folder(entry: &Entry) -> Option<Box<GitSource>> {
    let is_bare = entry.declared_proof() == Proof::Undeclared
        && entry.defect().is_none()
        && entry.files().is_empty();
    match github_folder(entry.url()).filter(|_| is_bare)?.kind() {
        SourceKind::Git(git) => Some(git.clone()),
        SourceKind::Site(_) | SourceKind::Folder { .. } | SourceKind::Agent(_) => None,
    }
}

/// For such a link, a grant for either of GitHub's origins covers the other.
pub(in crate::sources) fn with_github_alias(grants: &Grants) -> Grants {
    let both: Vec<Origin> = GITHUB_ORIGINS.iter().flat_map(|origin| origin.parse()).collect();
    let mut grants = grants.clone();
    if both.iter().any(|origin| grants.contains(origin)) {
        grants.extend(both);
    }
    grants
}

impl Repositories<'_> {
    /// Connects to a repository that `site` leads to, which takes a grant.
    pub(super) async fn connect_linked(
        &self,
        site: &Source,
        repository: &Repository,
        grants: &Grants,
    ) -> Result<Connection> {
        let mut grants = grants.clone();
        grants.allow(site.origin());
        self.connect(repository, &with_github_alias(&grants), true).await
    }

    /// The whole folder of each of `links`, by its index.
    pub(in crate::sources) async fn get_linked(
        &self,
        links: Vec<(usize, &Wanted<'_>, Box<GitSource>)>,
        publisher: &Publisher,
        grants: &Grants,
    ) -> BTreeMap<usize, Result<Download>> {
        let mut by_repository: BTreeMap<Repository, Vec<_>> = BTreeMap::new();
        for link in links {
            by_repository.entry(link.2.repository.clone()).or_default().push(link);
        }
        let mut outcomes = BTreeMap::new();
        for (repository, links) in by_repository {
            let connection =
                match self.connect_linked(&publisher.to_source(), &repository, grants).await {
                    Ok(connection) => connection,
                    Err(error) => {
                        outcomes.extend(links.iter().map(|link| (link.0, Err(error.clone()))));
                        continue;
                    }
                };
            let (mut found, mut picks) = (Vec::new(), Vec::<Pick>::new());
            for (index, skill, git) in links {
                match Head::of(connection.clone(), &git).await {
                    Ok(head) => {
                        let subtree =
                            Subtree::new(head.folder.clone(), Some(head.revision.clone()));
                        picks.push((skill.entry.clone().at_subtree(subtree), publisher.clone()));
                        found.push((index, skill, head));
                    }
                    Err(error) => drop(outcomes.insert(index, Err(error))),
                }
            }
            let downloads = self.download(&connection, &picks.iter().collect::<Vec<_>>()).await;
            for ((index, skill, head), mut outcome) in found.into_iter().zip(downloads) {
                if let Ok(download) = &mut outcome {
                    head.remark_on(download, skill.installed_revision.as_ref());
                }
                outcomes.insert(index, outcome);
            }
        }
        outcomes
    }
}
