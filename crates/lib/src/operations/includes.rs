//! Skills that belong together: `includes`, `requires`, `prerequisites` and `complements`.

use std::collections::{HashMap, HashSet};

use skillfetch_fetch::Download;
use skillfetch_format::{
    Bundle, Code, Diagnostic, Entry, Error, ErrorKind, Result, Url, name_some,
};

use crate::{Failure, Offer};

/// Each name is looked for in the whole listing.
const MAX_INCLUDES: usize = 200;
const MAX_SUGGESTIONS: usize = 20;

/// One skill's place in the graph.
#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) url: Url,
    pub(crate) name: String,
    /// Whether the user picked it, rather than another skill including it.
    pub(crate) is_picked: bool,
    pub(super) includes: Vec<Url>,
}

/// The name and the kind of error of each skill that has failed.
pub(crate) type Failed = HashMap<Url, (String, ErrorKind)>;

/// The picked skills of one offer, and all that they include, as their downloads come in.
pub(crate) struct IncludeGraph<'a> {
    offer: &'a Offer,
    picked: HashSet<&'a Url>,
    /// Every entry that was ever wanted. This is what ends a cycle.
    visited: HashSet<&'a Url>,
    members: Vec<(Node, Download)>,
    failed: Failed,
    failures: Vec<Failure>,
}

impl<'a> IncludeGraph<'a> {
    pub(crate) fn new(offer: &'a Offer, picked: &[&'a Entry]) -> Self {
        Self {
            offer,
            picked: picked.iter().map(|entry| entry.url()).collect(),
            visited: HashSet::new(),
            members: Vec::new(),
            failed: Failed::new(),
            failures: Vec::new(),
        }
    }

    pub(crate) fn is_picked(&self, entry: &Entry) -> bool {
        self.picked.contains(entry.url())
    }

    /// Those of `entries` that have yet to be downloaded.
    pub(crate) fn visit(&mut self, entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a Entry> {
        entries.filter(|entry| self.visited.insert(entry.url())).collect()
    }

    /// Takes the outcome of each entry, and returns what those include that is new.
    pub(crate) fn record(
        &mut self,
        entries: Vec<&'a Entry>,
        outcomes: Vec<Result<Download>>,
    ) -> Vec<&'a Entry> {
        let mut next = Vec::new();
        for (entry, outcome) in entries.into_iter().zip(outcomes) {
            let (url, name) = (entry.url().clone(), entry.name().to_owned());
            match outcome
                .and_then(|download| Ok((included_by(download.bundle(), self.offer)?, download)))
            {
                Ok((others, download)) => {
                    next.extend(self.visit(others.iter().copied()));
                    let includes = others.iter().map(|other| other.url().clone()).collect();
                    let is_picked = self.is_picked(entry);
                    self.members.push((Node { url, name, is_picked, includes }, download));
                }
                Err(error) => {
                    self.failed.insert(url, (name, error.kind()));
                    self.failures.push(Failure::new(entry.name(), error));
                }
            }
        }
        next
    }

    /// The skills that can be installed, and those that cannot.
    pub(crate) fn finish(mut self) -> (Vec<(Node, Download)>, Vec<Failure>) {
        prune(&mut self.members, self.failed, &mut self.failures);
        let includers = includers(&self.members);
        let folders: HashSet<String> =
            self.members.iter().map(|(_, download)| download.bundle().name().to_string()).collect();
        for (node, download) in &mut self.members {
            download.install_beside(|name| folders.contains(name));
            if let Some(parent) = includers.get(&node.url) {
                let message = format!("you did not pick it; `{parent}` includes it");
                download.remark(Diagnostic::warning(Code::RelatedSkill, message));
            }
            suggest_related(download, self.offer, |entry| {
                self.picked.contains(entry.url()) || includers.contains_key(entry.url())
            });
        }
        (self.members, self.failures)
    }
}

/// Takes out and returns the members that must go with those that have `failed`. Skills that are
/// installed together fail together, and what only a failed skill included was never the user's wish.
pub(crate) fn prune<T>(
    members: &mut Vec<(Node, T)>,
    mut failed: Failed,
    failures: &mut Vec<Failure>,
) -> Vec<T> {
    let mut gone = Vec::new();
    while let Some((index, (lacking, kind))) =
        members.iter().enumerate().find_map(|(index, (node, _))| {
            Some((index, node.includes.iter().find_map(|url| failed.get(url))?.clone()))
        })
    {
        let (node, member) = members.remove(index);
        let error = Error::new(kind, format!("it includes `{lacking}`, which failed"));
        failures.push(Failure::new(&node.name, error));
        failed.insert(node.url, (node.name, kind));
        gone.push(member);
    }
    let includers = includers(members);
    let orphans =
        members.extract_if(.., |(node, _)| !node.is_picked && !includers.contains_key(&node.url));
    gone.extend(orphans.map(|(_, member)| member));
    gone
}

/// The skills that were not picked and that a picked one leads to, each with the name of one that
/// includes it.
fn includers<T>(members: &[(Node, T)]) -> HashMap<Url, String> {
    let all = || members.iter().map(|(node, _)| node);
    let mut unreached: HashMap<&Url, &Node> =
        all().filter(|node| !node.is_picked).map(|node| (&node.url, node)).collect();
    let mut open: Vec<&Node> = all().filter(|node| node.is_picked).collect();
    let mut includers = HashMap::new();
    while let Some(parent) = open.pop() {
        for child in parent.includes.iter().filter_map(|url| unreached.remove(url)) {
            includers.insert(child.url.clone(), parent.name.clone());
            open.push(child);
        }
    }
    includers
}

/// The skills of the same listing that `bundle` includes.
pub(crate) fn included_by<'a>(bundle: &Bundle, offer: &'a Offer) -> Result<Vec<&'a Entry>> {
    let find = |name: String| {
        sibling(offer, &name).ok_or_else(|| {
            Error::new(
                ErrorKind::UnknownSkill,
                format!("it includes `{name}`, which {} does not list", offer.publisher().source()),
            )
            .with_hint(
                "if you gave the skill's own URL, give the site's; otherwise tell the site's owner",
            )
        })
    };
    let names = bundle.skill_md().includes();
    if names.len() > MAX_INCLUDES {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("it includes more than {MAX_INCLUDES} skills, which is the limit"),
        ));
    }
    names.into_iter().map(find).collect()
}

/// The listed skill that a frontmatter names. A doubtful link is for the user alone to pick.
fn sibling<'a>(offer: &'a Offer, name: &str) -> Option<&'a Entry> {
    offer.find(name).ok().filter(|entry| {
        offer.listing().other_links().iter().all(|link| !std::ptr::eq(link, *entry))
    })
}

fn suggest_related(download: &mut Download, offer: &Offer, is_planned: impl Fn(&Entry) -> bool) {
    let skill = download.bundle().skill_md();
    let relations = [
        (skill.required_skills(), "requires", true),
        (skill.prerequisites(), "builds on", false),
        (skill.complements(), "goes well with", false),
    ];
    let source = if offer.publisher().to_source().is_site() { "the site" } else { "its source" };
    for (names, relation, is_required) in relations {
        let (note, warning) = (
            |message: String| Diagnostic::note(Code::RelatedSkill, message),
            |message: String| Diagnostic::warning(Code::RelatedSkill, message),
        );
        for name in names.iter().take(MAX_SUGGESTIONS) {
            let fact = format!("it {relation} `{name}`");
            download.remark(match sibling(offer, name) {
                Some(entry) if is_planned(entry) && is_required => {
                    note(format!("{fact}, which is installed with it"))
                }
                Some(entry) if is_planned(entry) => continue,
                Some(entry) => {
                    let message = format!("{fact}; add that with --skill {}", entry.name());
                    if is_required { warning(message) } else { note(message) }
                }
                None => warning(format!("{fact}, which {source} does not list")),
            });
        }
        if is_required && names.len() > MAX_SUGGESTIONS {
            download.remark(warning(format!(
                "it also requires {}",
                name_some(&names[MAX_SUGGESTIONS..])
            )));
        }
    }
}
