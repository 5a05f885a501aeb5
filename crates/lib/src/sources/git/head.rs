//! Finding the commit that a ref leads to.

use skillfetch_fetch::Download;
use skillfetch_format::{
    Code, CommitId, Diagnostic, Error, ErrorKind, GitRef, GitSource, Result, Revision, TreePath,
};
use skillfetch_git::Ref;

use super::connection::{Connection, name};

const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";
const MAX_NAMED: usize = 10;

/// Where a ref leads now.
pub(in crate::sources) struct Head {
    pub(in crate::sources) connection: Connection,
    pub(in crate::sources) revision: Revision,
    /// The folder that followed the ref in a page's URL.
    pub(in crate::sources) folder: TreePath,
    /// The remark on a name that is both a tag's and a branch's.
    pub(in crate::sources) ambiguity: Option<Diagnostic>,
    is_tag: bool,
}

impl Head {
    pub(super) async fn of(connection: Connection, git: &GitSource) -> Result<Self> {
        let readings = readings(git);
        let shortest = readings.last().map_or("", |(reference, _)| reference);
        let (reference, folder, found) = if let Ok(commit) = shortest.parse::<CommitId>() {
            let only = Ref { name: String::new(), commit: commit.into() };
            (shortest, readings.last().map_or("", |(_, folder)| folder), vec![only])
        } else {
            // Every longer reading starts with the shortest, so one request covers all.
            let refs = connection.refs(&full_names(shortest)).await?;
            let named = |reference: &str| -> Vec<Ref> {
                let listed = |full: &String| refs.iter().find(|listed| listed.name == *full);
                full_names(reference).iter().filter_map(listed).cloned().collect()
            };
            let mut matches =
                readings.iter().map(|(reference, folder)| (*reference, *folder, named(reference)));
            matches.find(|(.., found)| !found.is_empty()).unwrap_or((shortest, "", Vec::new()))
        };
        let Some(first) = found.first() else {
            return Err(no_such_ref(&connection, git, shortest).await);
        };
        let ambiguity = (found.len() > 1).then(|| {
            let message = format!(
                "`{reference}` is both a tag and a branch, and the tag is taken; the branch is {BRANCHES}{reference}"
            );
            Diagnostic::warning(Code::AmbiguousRef, message)
        });
        Ok(Self {
            revision: Revision::new(
                git.repository.clone(),
                reference.parse()?,
                first.commit.into(),
            ),
            folder: folder.parse()?,
            is_tag: first.name.starts_with(TAGS),
            ambiguity,
            connection,
        })
    }

    /// The warning that this ref is a tag, and no longer leads to the `locked` commit.
    pub(in crate::sources) fn moved_tag(&self, locked: CommitId) -> Option<Diagnostic> {
        let Revision { repository, reference, commit, .. } = &self.revision;
        let message = format!(
            "the tag {reference} of {repository} has moved from commit {} to {}; a tag is meant to stay",
            locked.short(),
            commit.short()
        );
        (self.is_tag && locked != *commit).then(|| Diagnostic::warning(Code::MovedTag, message))
    }

    /// Tells the review of `download` if the tag has moved since it was `installed`.
    pub(in crate::sources) fn remark_on(
        &self,
        download: &mut Download,
        installed: Option<&Revision>,
    ) {
        let installed = installed.filter(|installed| installed.follows_same_ref(&self.revision));
        if let Some(remark) = installed.and_then(|installed| self.moved_tag(installed.commit)) {
            download.remark(remark);
        }
    }
}

/// Each way to read the ref of `git` as a ref and a folder, the longest ref first.
fn readings(git: &GitSource) -> Vec<(&str, &str)> {
    let text = git.reference.as_str();
    let cuts = text.rmatch_indices('/').filter(|_| git.page.is_some());
    let parted = cuts.map(|(at, _)| (&text[..at], &text[at + 1..]));
    let is_whole = |(name, _): &(&str, &str)| !matches!(*name, "refs" | "refs/heads" | "refs/tags");
    [(text, "")].into_iter().chain(parted.filter(is_whole)).collect()
}

/// What `reference` may stand for, in git's own order.
fn full_names(reference: &str) -> Vec<String> {
    if reference == GitRef::default().as_str() || reference.starts_with("refs/") {
        return vec![reference.to_owned()];
    }
    [TAGS, BRANCHES].map(|kind| format!("{kind}{reference}")).into()
}

async fn no_such_ref(connection: &Connection, git: &GitSource, reference: &str) -> Error {
    let refs = connection.refs(&[BRANCHES.to_owned(), TAGS.to_owned()]).await.unwrap_or_default();
    let short = |listed: &Ref| listed.name.splitn(3, '/').last().unwrap_or_default().to_owned();
    let mut names: Vec<String> = refs.iter().take(MAX_NAMED).map(short).collect();
    names.extend((refs.len() > MAX_NAMED).then(|| "and more".to_owned()));
    let fault = match reference {
        _ if refs.is_empty() => "is empty".to_owned(),
        "HEAD" => "has no default branch".to_owned(),
        _ => format!("has no branch or tag `{reference}`"),
    };
    let error = Error::new(ErrorKind::NotFound, format!("{} {fault}", git.repository));
    match () {
        () if reference.len() >= 7 && reference.chars().all(|c| c.is_ascii_hexdigit()) => {
            error.with_hint("a commit must be given with all of its 40 digits")
        }
        () if refs.is_empty() => error.with_hint("check the repository's URL"),
        () => error.with_hint(format!("name one after `#`; it has {}", names.join(", "))),
    }
}

impl Connection {
    async fn refs(&self, prefixes: &[String]) -> Result<Vec<Ref>> {
        self.remote.lock().await.refs(prefixes).await.map_err(|error| name(&self.repository, error))
    }
}
