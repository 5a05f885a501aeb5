//! Requesting one place, and reading what it gives.

use skillfetch_format::{
    Code, Diagnostic, Entry, Error, Limits, Listing, Origin, Result, SkillMd, decode_text, excerpt,
    is_archive, listing_in_link_header, listing_in_page, looks_binary,
};
use url::Url;

use super::attempt::{Attempt, Outcome};
use crate::address::Reach;
use crate::answer::Answer;
use crate::body::Purpose;
use crate::fetcher::Response;
use crate::policy::Route;
use crate::{Fetcher, MemoryBudget, Validators};

/// What a place should hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    LlmsTxt,
    Index,
    /// An llms.txt or an index, at a URL that does not say which.
    Listing,
    AgentsTxt,
    /// A SKILL.md, or an index that it redirects to.
    Skill,
    /// A page that may name an llms.txt, or anything that [`Self::Skill`] takes.
    Page,
}

pub(super) struct Probe {
    pub(super) attempt: Attempt,
    pub(super) found: Option<Found>,
}

pub(super) struct Found {
    /// The URL that answered, after redirects.
    pub(super) url: Url,
    /// The URLs that redirected on the way to it.
    pub(super) via: Vec<Url>,
    pub(super) reach: Reach,
    pub(super) listing: Listing,
    /// The listings that a page names.
    pub(super) pointers: Vec<Url>,
}

struct Reading {
    response: Response,
    outcome: Outcome,
    found: Found,
    fault: Option<String>,
}

impl Reading {
    fn of(fetcher: &Fetcher, requested: &Url, mut response: Response, expected: Expected) -> Self {
        let mut found = Found {
            url: response.url.clone(),
            via: std::mem::take(&mut response.via),
            reach: response.reach,
            listing: Listing::default(),
            pointers: Vec::new(),
        };
        let mut fault = None;
        let outcome = read(fetcher, requested, &response, expected, &mut found, &mut fault)
            .unwrap_or_else(Outcome::Failed);
        Self { response, outcome, found, fault }
    }
}

pub(super) async fn probe(fetcher: &Fetcher, url: Url, expected: Expected, route: &Route) -> Probe {
    let is_decisive = matches!(expected, Expected::LlmsTxt | Expected::Index | Expected::Listing);
    let asked = async {
        let response = fetcher.get(&url, route, Purpose::Listing, &MemoryBudget::default()).await?;
        let (size, reader, url) = (response.answer.body.len(), fetcher.clone(), url.clone());
        fetcher.work(size, move || Reading::of(&reader, &url, response, expected)).await
    };
    let Reading { mut response, outcome, mut found, fault } = match asked.await {
        Ok(reading) => reading,
        Err(error) => {
            let attempt = Attempt::new(url, Outcome::Failed(error), is_decisive);
            return Probe { attempt, found: None };
        }
    };
    let held = std::mem::take(&mut response.held);

    // A server may answer any path with a skill, whose bytes wait for the user's yes.
    if fetcher.settings.cache_dir.is_some()
        && !may_be_skill(&response.answer, expected, fetcher.limits())
        && let Ok(Err(cause)) = tokio::task::spawn_blocking(|| held.store()).await
    {
        found.listing.remark(Diagnostic::note(Code::Cache, format!("not cached: {cause}")));
    }
    let is_read = !matches!(
        outcome,
        Outcome::Missing(_) | Outcome::Html | Outcome::NotThatFormat | Outcome::Failed(_)
    );
    let validators = fetcher
        .visit()
        .filter(|_| is_read)
        .and_then(|_| Validators::of(&response.url, &response.answer));
    let origin = Origin::of(&response.url);
    let attempt = Attempt {
        fault,
        status: Some(response.answer.status.as_u16()),
        has_token: fetcher.settings.tokens.contains_key(&origin),
        answered_by: Some(origin),
        is_from_cache: response.is_from_cache,
        validators,
        ..Attempt::new(url, outcome, is_decisive)
    };
    Probe { attempt, found: is_read.then_some(found) }
}

fn may_be_skill(answer: &Answer, expected: Expected, limits: &Limits) -> bool {
    let body = &answer.body;
    let is_listing =
        body.is_empty() || answer.is_html() || body.trim_ascii_start().starts_with(b"{");
    match expected {
        Expected::Skill | Expected::Page => !is_listing,
        // An llms.txt may have frontmatter of its own, but with a title instead of a name.
        _ => {
            is_archive(body)
                || SkillMd::parse(body, limits).is_ok_and(|skill| skill.name().is_some())
        }
    }
}

fn read(
    fetcher: &Fetcher,
    requested: &Url,
    response: &Response,
    expected: Expected,
    found: &mut Found,
    fault: &mut Option<String>,
) -> Result<Outcome> {
    let Response { url, answer, .. } = response;
    let (body, limits) = (&answer.body, fetcher.limits());
    match answer.status.as_u16() {
        304 if fetcher.visit().is_some() => return Ok(Outcome::Unchanged),
        401 | 403 | 407 | 408 | 429 => fetcher.success(response)?,
        // Servers turn down paths that they do not know in many ways.
        status @ (204 | 400..500) => return Ok(Outcome::Missing(status)),
        _ => fetcher.success(response)?,
    }
    let text = decode_text(body);
    let is_html = answer.is_html();
    let is_index = text.contains("\"skills\"") && text.trim_start().starts_with('{');
    let is_list =
        text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    let index = || Listing::from_served_index(body, url, fetcher.settings.unknown_schema, limits);
    let expected = match expected {
        Expected::Listing if is_list || text.trim_start().starts_with('{') => Expected::Index,
        Expected::Listing => Expected::LlmsTxt,
        other => other,
    };
    let is_skill_url = requested.path().to_ascii_lowercase().ends_with("/skill.md");
    let listing = match expected {
        Expected::Page if is_archive(body) => Ok(Listing::of(Entry::at(requested))),
        Expected::LlmsTxt | Expected::AgentsTxt | Expected::Index | Expected::Skill if is_html => {
            return Ok(Outcome::Html);
        }

        Expected::LlmsTxt => Listing::from_llms_txt(body, url, limits),
        Expected::AgentsTxt => Listing::from_agents_txt(body, url, limits),
        _ if is_index => index(),
        // A damaged index must not pass for an absent one; a catch-all `{"error": ...}` may.
        Expected::Index if is_meant_as_index(&text) => index(),
        Expected::Index
            if text.to_ascii_lowercase().contains("skill.md\"")
                && let Ok(listing) = index() =>
        {
            Ok(listing)
        }
        Expected::Index | Expected::Listing => return Ok(Outcome::NotThatFormat),
        Expected::Skill | Expected::Page => match SkillMd::parse(body, limits) {
            // A documentation page may have frontmatter too, but with a title instead of a name.
            Ok(skill) if skill.name().is_some() || is_skill_url => {
                Ok(Listing::of(Entry::from_skill_md(requested, &skill)))
            }
            parsed => {
                if is_skill_url && !is_html && resembles_prose(&text) {
                    *fault = parsed.err().as_ref().map(fault_of_skill);
                }
                if expected == Expected::Skill {
                    return Ok(Outcome::NotThatFormat);
                }
                found.pointers = pointers_of_page(response, is_html);
                return Ok(Outcome::Page { names_llms_txt: !found.pointers.is_empty() });
            }
        },
    };
    let listing = listing.map_err(|error| error.context(url).of_the_site())?;
    let has_links = !(listing.skills().is_empty()
        && listing.other_links().is_empty()
        && listing.index_links().is_empty());
    if expected == Expected::LlmsTxt && !has_links && !resembles_llms_txt(&text) {
        return Ok(Outcome::NotThatFormat);
    }
    if let Some(visit) = fetcher.visit() {
        visit.holding.keep(listing.footprint());
    }
    if listing.skills().is_empty() && !matches!(expected, Expected::LlmsTxt | Expected::AgentsTxt) {
        *fault = fault_of_index(&listing);
    }
    found.listing = listing;
    Ok(Outcome::of(&found.listing))
}

fn fault_of_index(listing: &Listing) -> Option<String> {
    let mut messages = listing.diagnostics().iter().filter_map(|remark| match remark.code() {
        Code::UnknownSchema => remark.message().rsplit_once("; ").map(|(fault, _)| fault),
        _ => Some(remark.message()).filter(|message| message.starts_with("skipped")),
    });
    messages.next().map(str::to_owned)
}

fn fault_of_skill(error: &Error) -> String {
    let lacks_frontmatter = |remark: &Diagnostic| {
        remark.code() == Code::MissingFrontmatter && remark.message().contains("no frontmatter")
    };
    if error.diagnostics().iter().any(lacks_frontmatter) {
        return "Markdown with no frontmatter, which a skill needs".to_owned();
    }
    format!("not a valid skill: {}", excerpt(&error.to_string(), 200))
}

/// Whether `text` is something that a person wrote, and not a server's answer for any path.
fn resembles_prose(text: &str) -> bool {
    let start = text.trim_start();
    let is_data = start.starts_with('{') || start.starts_with("<?xml") || looks_binary(text);
    !is_data
        && (start.starts_with("---")
            || resembles_llms_txt(text)
            || text.split_whitespace().nth(4).is_some())
}

/// A server's success for any path, such as `OK` or an error as JSON, has no heading and no link.
fn resembles_llms_txt(text: &str) -> bool {
    let is_heading = |line: &str| line.trim_start().starts_with('#') || line.starts_with("===");
    text.contains("](") || text.lines().any(is_heading)
}

fn is_meant_as_index(text: &str) -> bool {
    let is_broken_json = text.trim_start().starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err();
    let lower = text.to_ascii_lowercase();
    is_broken_json || lower.contains("\"skills\"") || lower.contains("\"sha256")
}

fn pointers_of_page(Response { url, answer, .. }: &Response, is_html: bool) -> Vec<Url> {
    let links = answer.headers.get_all("link").into_iter().filter_map(|value| value.to_str().ok());
    let named = answer.header("x-llms-txt").map(|target| format!("<{target}>; rel=llms-txt"));
    let headers: Vec<&str> = links.chain(named.as_deref()).collect();
    let mut pointers = listing_in_link_header(&headers.join(", "), url);
    if is_html {
        pointers.extend(listing_in_page(&answer.body, url));
    }
    pointers
}
