//! Seeing what a server sends right now, for those who check a site instead of installing from it.

use bytes::Bytes;
use skillfetch_format::{Origin, Result, literal_address};
use url::Url;

use crate::address::{self, Reach};
use crate::body::Purpose;
use crate::fetcher::Response;
use crate::policy::{Route, is_same_site};
use crate::{CacheMode, Fetcher, Grants, MemoryBudget, Source};

/// Makes requests past the cache and stores no answer. Every hop passes the usual checks.
pub struct Inspector {
    fetcher: Fetcher,
    route: Route,
    budget: MemoryBudget,
}

/// The last answer for a URL, whatever its status.
pub struct Inspection {
    response: Response,
    success: Result<()>,
}

impl Fetcher {
    /// An inspector for the origin of `source`, if there is one, and those of `grants`.
    pub fn inspector(&self, source: Option<&Source>, grants: &Grants) -> Inspector {
        let mut origins = grants.clone();
        origins.extend(source.map(Source::origin));
        let site = source.map(|source| source.url().clone());
        Inspector {
            fetcher: self.with_cache_mode(CacheMode::Refresh),
            route: Route { origins, site, reach: self.first_reach() },
            budget: MemoryBudget::default(),
        }
    }
}

impl Inspector {
    /// Requests a listing. As in discovery, it may redirect inside the source's registrable domain.
    pub async fn listing(&self, url: &Url) -> Result<Inspection> {
        self.get(url, &self.route, Purpose::Listing).await
    }

    /// Requests a SKILL.md or an archive.
    pub async fn skill(&self, url: &Url) -> Result<Inspection> {
        let site = self.route.site.clone().filter(|source| source == url);
        self.get(url, &Route { site, ..self.route.clone() }, Purpose::Skill).await
    }

    /// Requests a file beside a SKILL.md.
    pub async fn file(&self, url: &Url) -> Result<Inspection> {
        self.get(url, &Route { site: None, ..self.route.clone() }, Purpose::File).await
    }

    /// Takes `document` for the publisher's. Call this before requesting what it links: it decides
    /// which origin is the publisher's own, and whether private addresses are still within reach.
    pub fn follow(&mut self, document: &Inspection) {
        let Response { url, reach, .. } = &document.response;
        self.route.reach = self.route.reach.max(*reach);
        if self.route.site.as_ref().is_some_and(|site| is_same_site(site, url)) {
            self.route.origins.allow(Origin::of(url));
        }
    }

    /// Whether the document that was followed may name `url`: a public one names no private address.
    pub fn may_lead_to(&self, url: &Url) -> bool {
        self.route.reach == Reach::Anywhere || literal_address(url).is_none_or(address::is_public)
    }

    async fn get(&self, url: &Url, route: &Route, purpose: Purpose) -> Result<Inspection> {
        let response = self.fetcher.get(url, route, purpose, &self.budget).await?;
        Ok(Inspection { success: self.fetcher.success(&response), response })
    }
}

impl Inspection {
    /// The URL that answered, after redirects.
    pub fn url(&self) -> &Url {
        &self.response.url
    }

    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.response.answer.status.as_u16()
    }

    /// Every value of the header `name`, joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let values = self.response.answer.headers.get_all(name).into_iter();
        let values: Vec<_> =
            values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// The body, or why the status is no success.
    pub fn body(&self) -> Result<&Bytes> {
        self.success.clone().map(|()| &self.response.answer.body)
    }

    /// Whether the body is a web page.
    pub fn is_html(&self) -> bool {
        self.response.answer.is_html()
    }
}
