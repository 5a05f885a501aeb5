//! Skills that belong together: `includes`, `prerequisites` and `complements`.

use std::collections::{HashMap, HashSet};

use skillfetch_fetch::Download;
use skillfetch_format::{Bundle, Code, Diagnostic, Entry, Error, ErrorKind, Result, Url};

use crate::{Downloads, Failure, Offer};

/// Each name is looked for in the whole listing.
const MAX_INCLUDES: usize = 200;
const MAX_SUGGESTIONS: usize = 20;

/// The picked skills of one offer, and all that they include, as their downloads come in.
pub(crate) struct Family<'a> {
    offer: &'a Offer,
    /// Every entry that was ever wanted. This is what ends a cycle.
    admitted: HashSet<&'a Url>,
    members: Vec<Member<'a>>,
    failed: HashMap<&'a Url, ErrorKind>,
    failures: Vec<Failure>,
}

struct Member<'a> {
    entry: &'a Entry,
    download: Download,
    includes: Vec<&'a Entry>,
}

impl<'a> Family<'a> {
    pub(crate) fn new(offer: &'a Offer) -> Self {
        Self {
            offer,
            admitted: HashSet::new(),
            members: Vec::new(),
            failed: HashMap::new(),
            failures: Vec::new(),
        }
    }

    /// Those of `entries` that have yet to be downloaded.
    pub(crate) fn admit(&mut self, entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a Entry> {
        entries.filter(|entry| self.admitted.insert(entry.url())).collect()
    }

    /// Takes the outcome of each entry, and returns what those include that is new.
    pub(crate) fn record(
        &mut self,
        entries: Vec<&'a Entry>,
        outcomes: Vec<Result<Download>>,
    ) -> Vec<&'a Entry> {
        let mut next = Vec::new();
        for (entry, outcome) in entries.into_iter().zip(outcomes) {
            match outcome
                .and_then(|download| Ok((included_by(download.bundle(), self.offer)?, download)))
            {
                Ok((includes, download)) => {
                    next.extend(self.admit(includes.iter().copied()));
                    self.members.push(Member { entry, download, includes });
                }
                Err(error) => self.fail(entry, error),
            }
        }
        next
    }

    fn fail(&mut self, entry: &'a Entry, error: Error) {
        self.failed.insert(entry.url(), error.kind());
        self.failures.push(Failure::new(entry.name(), error));
    }

    pub(crate) fn finish(mut self, picked: &[&Entry]) -> Downloads {
        // Skills that are installed together fail together.
        while let Some((index, error)) =
            self.members.iter().enumerate().find_map(|(index, member)| {
                let (lacking, kind) = member
                    .includes
                    .iter()
                    .find_map(|other| Some((other.name(), self.failed.get(other.url())?)))?;
                Some((index, Error::new(*kind, format!("it includes `{lacking}`, which failed"))))
            })
        {
            let entry = self.members.remove(index).entry;
            self.fail(entry, error);
        }
        let wanted = self.wanted(picked);
        let mut skills = Vec::new();
        for Member { entry, mut download, .. } in self.members {
            let Some(parent) = wanted.get(entry.url()) else { continue };
            if let Some(parent) = parent {
                let message = format!("you did not pick it; `{parent}` includes it");
                download.remark(Diagnostic::warning(Code::RelatedSkill, message));
            }
            suggest_related(&mut download, self.offer, |entry| wanted.contains_key(entry.url()));
            skills.push((download, parent.is_none()));
        }
        Downloads { skills, failures: self.failures }
    }

    /// The skills that were picked, and those that one of them includes, with the name of that one.
    /// What only a failed skill included was never the user's wish.
    fn wanted(&self, picked: &[&Entry]) -> HashMap<Url, Option<&'a str>> {
        let members: HashMap<&Url, &Member<'a>> =
            self.members.iter().map(|member| (member.entry.url(), member)).collect();
        let mut wanted: HashMap<Url, Option<&str>> =
            picked.iter().map(|entry| (entry.url().clone(), None)).collect();
        let mut open: Vec<&Url> = picked.iter().map(|entry| entry.url()).collect();
        while let Some(url) = open.pop() {
            let Some(member) = members.get(url) else { continue };
            for other in &member.includes {
                if !wanted.contains_key(other.url()) {
                    wanted.insert(other.url().clone(), Some(member.entry.name()));
                    open.push(other.url());
                }
            }
        }
        wanted
    }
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
    offer
        .find(name)
        .ok()
        .filter(|entry| offer.skills().iter().any(|skill| skill.url() == entry.url()))
}

fn suggest_related(download: &mut Download, offer: &Offer, is_planned: impl Fn(&Entry) -> bool) {
    let skill = download.bundle().skill_md();
    for (names, relation) in
        [(skill.prerequisites(), "builds on"), (skill.complements(), "goes well with")]
    {
        for name in names.into_iter().take(MAX_SUGGESTIONS) {
            let remark = match sibling(offer, &name) {
                Some(entry) if is_planned(entry) => continue,
                Some(entry) => Diagnostic::note(
                    Code::RelatedSkill,
                    format!("it {relation} `{name}`; add that with --skill {}", entry.name()),
                ),
                None => Diagnostic::warning(
                    Code::RelatedSkill,
                    format!("it {relation} `{name}`, which the site does not list"),
                ),
            };
            download.remark(remark);
        }
    }
}
