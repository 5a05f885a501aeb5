//! The order in which places are tried.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use skillfetch_format::{
    Code, Diagnostic, Entry, ErrorKind, Listing, Origin, Publisher, Result, SigningKey, SitePart,
};
use url::Url;

use super::attempt::{Attempt, Outcome};
use super::probe::{Expected, Found, Probe, probe};
use super::{Discovery, forbidden, nothing_found};
use crate::address::Reach;
use crate::archives::OpenArchive;
use crate::policy::{Route, is_same_site};
use crate::{Fetcher, Grants, Source};

const INDEXES: [(&str, Expected); 2] = [
    (".well-known/agent-skills/index.json", Expected::Index),
    (".well-known/skills/index.json", Expected::Index),
];

const FALLBACKS: [(&str, Expected); 5] = [
    (".well-known/llms.txt", Expected::LlmsTxt),
    ("skill.md", Expected::Skill),
    ("SKILL.md", Expected::Skill),
    (".well-known/skills/default/skill.md", Expected::Skill),
    ("agents.txt", Expected::AgentsTxt),
];

/// Each parent costs three requests, so a very deep page tries the nearest ones and the root.
const MAX_PARENTS: usize = 6;

struct Search<'a> {
    fetcher: &'a Fetcher,
    source: &'a Source,
    grants: &'a Grants,
    listing: Listing,
    origins: BTreeSet<Origin>,
    aliases: Vec<(Publisher, Option<SigningKey>)>,
    reach: Reach,
    attempts: Vec<Attempt>,
    /// The listings that the source's page names.
    pointers: Vec<Url>,
    /// The source from which the listing can be found again.
    scope: Url,
    is_wider: bool,
}

pub(super) async fn run(fetcher: &Fetcher, source: &Source, grants: &Grants) -> Result<Discovery> {
    if fetcher.visit().is_some() {
        return Ok(survey(fetcher, source, grants).await);
    }
    let mut search = Search::new(fetcher, source, grants);
    search.route().check(source.url(), None, &fetcher.settings)?;
    let url = source.url().clone();
    match source.site_part() {
        SitePart::Skill(entry) => search.listing = Listing::of(*entry),
        SitePart::Index => search.try_one(url, Expected::Index, true).await,
        SitePart::AgentsTxt => search.try_one(url, Expected::AgentsTxt, true).await,
        SitePart::LlmsTxt => search.named_listing(url, Expected::LlmsTxt, &source.folder()).await,
        SitePart::File => search.file().await,
        SitePart::Folder => search.folder().await,
    }
    search.finish()
}

/// Only the main places. That they give nothing is a result here, and no error.
async fn survey(fetcher: &Fetcher, source: &Source, grants: &Grants) -> Discovery {
    let mut search = Search::new(fetcher, source, grants);
    search.main_places(&source.folder()).await;
    search.into_discovery()
}

impl<'a> Search<'a> {
    fn new(fetcher: &'a Fetcher, source: &'a Source, grants: &'a Grants) -> Self {
        Self {
            fetcher,
            source,
            grants,
            listing: Listing::default(),
            origins: BTreeSet::from([source.origin()]),
            aliases: Vec::new(),
            reach: fetcher.first_reach(),
            attempts: Vec::new(),
            pointers: Vec::new(),
            scope: source.url().clone(),
            is_wider: false,
        }
    }

    fn route(&self) -> Route {
        let mut origins = self.grants.clone();
        origins.extend(self.origins.iter().cloned());
        Route { origins, site: Some(self.source.url().clone()), reach: self.reach }
    }

    /// Whether the latest attempt gave a web page.
    fn was_page(&self) -> bool {
        self.attempts.last().is_some_and(|attempt| matches!(attempt.outcome, Outcome::Page { .. }))
    }

    fn has_skills(&self) -> bool {
        !self.listing.skills().is_empty()
    }

    /// Whether a skill is plainly offered. A guess may be wrong, or have its hash in a later place.
    fn is_settled(&self) -> bool {
        self.listing.skills().iter().any(|skill| !skill.is_guess())
    }

    /// A place that cannot be read may hold hashes, so no later place may stand in for it.
    /// Offline, though, a place that is not stored says nothing either way, and
    /// only a later place can show what a 403 means.
    fn is_over(&self) -> bool {
        self.is_settled()
            || self.attempts.iter().any(Attempt::is_unread_index)
            || self
                .attempts
                .iter()
                .filter(|attempt| !forbidden::may_mean_absent(attempt, &self.attempts))
                .filter_map(Attempt::obstacle)
                .any(|error| error.kind() != ErrorKind::Offline)
    }

    async fn probe_all(&self, places: impl IntoIterator<Item = (Url, Expected)>) -> Vec<Probe> {
        let route = self.route();
        let is_new =
            |(url, _): &(Url, Expected)| self.attempts.iter().all(|attempt| attempt.url != *url);
        let places: Vec<_> = places.into_iter().filter(is_new).collect();
        let probe = |(url, expected)| probe(self.fetcher, url, expected, &route);
        if self.fetcher.visit().is_none() {
            return join_all(places.into_iter().map(probe)).await;
        }
        let mut probes = Vec::new();
        for place in places {
            probes.push(probe(place).await);
        }
        probes
    }

    fn record(&mut self, Probe { attempt, found }: Probe, merge: fn(&mut Listing, Listing, &Url)) {
        if let Some(found) = found {
            let origin = Origin::of(&found.url);
            if origin != Origin::of(&attempt.url) && !self.origins.contains(&origin) {
                let message = format!("{} redirects to {origin}", Origin::of(&attempt.url));
                self.listing.remark(Diagnostic::note(Code::Redirected, message));
                if is_same_site(self.source.url(), &found.url) {
                    self.origins.insert(origin);
                }
            }
            self.note_aliases(&found);
            self.reach = self.reach.max(found.reach);
            self.pointers.extend(found.pointers);
            merge(&mut self.listing, found.listing, &found.url);
        }
        self.attempts.push(attempt);
        forbidden::settle(&mut self.attempts);
    }

    /// Records a usual place, which neither the user nor the site has named.
    fn record_guess(&mut self, mut probe: Probe, merge: fn(&mut Listing, Listing, &Url)) {
        probe.attempt.is_guessed = true;
        self.record(probe, merge);
    }

    /// Every hop counts, or a name that is taken over could slip its key by redirecting onwards.
    fn note_aliases(&mut self, found: &Found) {
        let key = found.listing.skills().iter().find_map(Entry::signing_key);
        for hop in found.via.iter().chain([&found.url]) {
            if Origin::of(hop) != self.source.origin() && is_same_site(self.source.url(), hop) {
                self.aliases.push((Publisher::new(hop.clone()), key));
            }
        }
    }

    async fn try_one(&mut self, url: Url, expected: Expected, is_decisive: bool) {
        for mut probe in self.probe_all([(url, expected)]).await {
            probe.attempt.is_decisive = is_decisive;
            self.record(probe, Listing::merge);
        }
    }

    /// llms.txt and both indexes of `folder`, together; then any index that llms.txt links.
    async fn main_places(&mut self, folder: &Url) {
        let places = [("llms.txt", Expected::LlmsTxt)].into_iter().chain(INDEXES);
        for probe in self.probe_all(below(folder, places)).await {
            self.record_guess(probe, Listing::merge);
        }
        self.linked_indexes().await;
    }

    async fn linked_indexes(&mut self) {
        for url in self.listing.index_links().to_vec() {
            if !self.has_skills() || self.listing.skills().iter().any(Entry::is_guess) {
                self.try_one(url, Expected::Index, true).await;
            }
        }
    }

    /// A listing that the user or a page named. The indexes of `folder` lend its skills their
    /// proof, and add skills only if it lists none.
    async fn named_listing(&mut self, url: Url, expected: Expected, folder: &Url) {
        let is_allowed = self.route().check(&url, None, &self.fetcher.settings).is_ok();
        let indexes = below(folder, INDEXES).into_iter().filter(|_| is_allowed);
        let places: Vec<_> = [(url.clone(), expected)].into_iter().chain(indexes).collect();
        let mut probes = self.probe_all(places).await.into_iter().peekable();
        if let Some(named) = probes.next_if(|probe| probe.attempt.url == url) {
            self.record(named, Listing::merge);
        }
        let merge = if self.is_settled() { Listing::strengthen } else { Listing::merge };
        probes.for_each(|probe| self.record_guess(probe, merge));
        self.linked_indexes().await;
    }

    /// Every pointer is followed, since a later one may have the hashes for an earlier one's skills.
    async fn follow_pointers(&mut self) {
        let pointers = std::mem::take(&mut self.pointers);
        if pointers.is_empty() || self.is_over() {
            return;
        }
        let guessed_in = self.enter(self.source.url().clone());
        let (indexes, others): (Vec<_>, Vec<_>) =
            pointers.into_iter().partition(|url| url.path().rsplit('.').next() == Some("json"));
        // The named indexes first, lest one of them be tried as a mere neighbour of an llms.txt.
        for url in indexes {
            self.try_one(url, Expected::Index, true).await;
        }
        for url in others {
            if let Ok(folder) = url.join("./") {
                self.named_listing(url, Expected::Listing, &folder).await;
            }
        }
        self.leave(guessed_in);
    }

    /// Moves on to `scope`. Returns the one before, if that gave guesses.
    fn enter(&mut self, scope: Url) -> Option<Url> {
        Some(std::mem::replace(&mut self.scope, scope)).filter(|_| self.has_skills())
    }

    /// Goes back to the scope of the guesses, if they are still all that there is.
    fn leave(&mut self, guessed_in: Option<Url>) {
        if let Some(scope) = guessed_in.filter(|_| !self.is_settled()) {
            self.scope = scope;
        }
    }

    async fn fallbacks(&mut self, folder: &Url) {
        let mut places = below(folder, FALLBACKS);
        // A site that links `SKILL.md` may serve the same file as `skill.md`.
        let is_linked = |url: &Url| self.listing.skills().iter().any(|skill| skill.url() == url);
        places.sort_by_key(|(url, expected)| (*expected != Expected::LlmsTxt, !is_linked(url)));
        for place in places {
            if self.is_over() {
                return;
            }
            for probe in self.probe_all([place]).await {
                self.record_guess(probe, Listing::merge);
            }
            self.linked_indexes().await;
        }
    }

    async fn file(&mut self) {
        self.try_one(self.source.url().clone(), Expected::Page, false).await;
        let is_skill_url = self.source.url().path().ends_with("/skill.md");
        if is_skill_url && let Some(attempt) = self.attempts.last_mut() {
            attempt.is_decisive = true;
            return;
        }
        // `/ann/index.html` is `/ann`, and a page that does not exist belongs to no site's root.
        let is_root_covering = self.was_page() && !self.source.url().path().contains("/index.");
        self.follow_pointers().await;
        let folder = self.source.folder();
        if !self.is_over() {
            let guessed_in = self.enter(folder.clone());
            self.main_places(&folder).await;
            self.fallbacks(&folder).await;
            self.leave(guessed_in);
        }
        self.parents(&folder, |parent| is_root_covering || parent.path() != "/").await;
    }

    async fn folder(&mut self) {
        let folder = self.source.folder();
        self.scope = folder.clone();
        self.main_places(&folder).await;
        if self.is_over() {
            return;
        }
        self.try_one(self.source.url().clone(), Expected::Page, false).await;
        if self.is_settled() {
            self.scope = self.source.url().clone();
        }
        let is_page = self.was_page();
        self.follow_pointers().await;
        self.fallbacks(&folder).await;
        // `/docs/intro` that answers with a page is a page of `/docs`. But `/docs` or `/~ann`
        // answer with pages too, and the whole site is more than was asked for there.
        self.parents(&folder, |parent| is_page && parent.path() != "/").await;
    }

    /// Walks up from `folder`. `covers` tells whether a parent's llms.txt is the source's own,
    /// which it never is once a more specific one exists.
    async fn parents(&mut self, folder: &Url, covers: impl Fn(&Url) -> bool) {
        let mut parents: Vec<Url> = std::iter::successors(Some(folder.clone()), |url| {
            url.join("../").ok().filter(|_| url.path() != "/")
        })
        .skip(1)
        .collect();
        if parents.len() > MAX_PARENTS {
            parents.drain(MAX_PARENTS - 1..parents.len() - 1);
        }
        for parent in parents {
            if self.is_over() {
                return;
            }
            if self.has_skills() {
                self.confirm_guesses(&parent).await;
                continue;
            }
            if !self.listing.other_links().is_empty() {
                return;
            }
            let has_own_listing = self
                .attempts
                .iter()
                .any(|attempt| matches!(attempt.outcome, Outcome::NoSection | Outcome::NoEntries));
            let is_wider = has_own_listing || !covers(&parent);
            // Offline, a listing that is not stored may still be the source's own.
            if is_wider && self.attempts.iter().any(|attempt| attempt.obstacle().is_some()) {
                return;
            }
            let tried = self.attempts.len();
            self.main_places(&parent).await;
            self.is_wider = is_wider;
            if !self.is_wider {
                self.fallbacks(&parent).await;
            } else if !self.has_skills() {
                // The source did answer; trouble in a scope that nobody asked for changes nothing.
                self.attempts[tried..].iter_mut().for_each(|attempt| attempt.is_decisive = false);
            }
            self.scope = parent;
        }
    }

    /// The indexes of a wider scope add no skills, but may have the hashes of the guessed ones.
    async fn confirm_guesses(&mut self, parent: &Url) {
        for mut probe in self.probe_all(below(parent, INDEXES)).await {
            probe.attempt.is_decisive = false;
            self.record_guess(probe, Listing::confirm);
        }
    }

    fn finish(mut self) -> Result<Discovery> {
        let is_obstructed = self.attempts.iter().any(|attempt| attempt.obstacle().is_some());
        if !self.has_skills()
            && (is_obstructed || self.is_wider || self.listing.other_links().is_empty())
        {
            return Err(nothing_found::error(self.source, &self.attempts, &self.listing));
        }
        for attempt in self
            .attempts
            .iter()
            .filter(|attempt| attempt.obstacle().is_some() || attempt.is_unread_index())
        {
            let message = format!(
                "{} could not be read ({}), so skills and hashes may be missing",
                attempt.url,
                attempt.summary()
            );
            self.listing.remark(Diagnostic::warning(Code::UnreadableListing, message));
        }
        Ok(self.into_discovery())
    }

    fn into_discovery(mut self) -> Discovery {
        self.listing.set_mentions_aside();
        Discovery {
            source: self.source.clone(),
            publisher: Publisher::new(self.scope).with_aliases(self.aliases),
            listing: self.listing,
            origins: self.origins,
            reach: self.reach,
            attempts: self.attempts,
            is_wider: self.is_wider,
            unknown_schema: self.fetcher.settings.unknown_schema,
            archive: OpenArchive::default(),
            reloaded: tokio::sync::OnceCell::new(),
        }
    }
}

fn below(
    folder: &Url,
    places: impl IntoIterator<Item = (&'static str, Expected)>,
) -> Vec<(Url, Expected)> {
    places
        .into_iter()
        .filter_map(|(path, expected)| Some((folder.join(path).ok()?, expected)))
        .collect()
}
