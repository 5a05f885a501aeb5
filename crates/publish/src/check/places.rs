//! Finding a site's listings, and judging how each place answers.

use skillfetch_fetch::{CacheMode, Source};
use skillfetch_format::{
    Code, Entry, Error, ErrorKind, Origin, Place, Result, SitePart, SkillMd, Url, path_below,
};

use super::host::Role;
use super::listed::{Format, Listed};
use super::site::SiteCheck;
use super::{Checker, headers};
use crate::{Problem, layout};

const MAIN_PLACES: [(&str, Format); 3] = [
    (layout::LLMS_TXT, Format::LlmsTxt),
    (layout::INDEX, Format::Index),
    (".well-known/skills/index.json", Format::Index),
];
const FALLBACKS: [(&str, Format); 2] =
    [(".well-known/llms.txt", Format::LlmsTxt), ("agents.txt", Format::AgentsTxt)];

/// Where a site with no listing may serve its one skill.
const LONE_SKILLS: [&str; 3] = ["skill.md", "SKILL.md", ".well-known/skills/default/skill.md"];

/// The skill that a client would find in the site `folder`, if no listing had any.
pub(super) fn lone_skill(folder: &std::path::Path) -> Option<&'static str> {
    LONE_SKILLS.into_iter().find(|path| folder.join(path).is_file())
}

/// Whether `folder` has any file in which a client would look for skills.
pub(super) fn has_listing(folder: &std::path::Path) -> bool {
    MAIN_PLACES.iter().chain(&FALLBACKS).any(|(path, _)| folder.join(path).exists())
}

pub(super) async fn read_live(
    site: &mut SiteCheck<'_>,
    checker: &Checker,
    source: &Source,
) -> Result<()> {
    let (folder, url) = (source.folder(), source.url().clone());
    let named = match source.site_part() {
        SitePart::Skill(entry) => Some((entry.url().clone(), Place::Direct)),
        SitePart::LlmsTxt => Some((url, Place::LlmsTxt)),
        SitePart::AgentsTxt => Some((url, Place::AgentsTxt)),
        SitePart::Index => Some((url, Place::IndexV2)),
        SitePart::File | SitePart::Folder => None,
    };
    if let Some((url, place)) = named {
        let Some(format) = format_of(place) else { return site.check_direct(&url).await };
        read(site, &url, format, true).await?;
        // Clients take an llms.txt's hashes and signatures from the indexes beside it.
        for (path, index) in MAIN_PLACES.into_iter().skip(1).filter(|_| format == Format::LlmsTxt) {
            if let Ok(url) = folder.join(path) {
                read_or_report(site, &url, index, false).await;
            }
        }
        conclude(site, &folder);
        return Ok(());
    }
    read_below(site, &folder).await?;
    if site.has_skills() || site.problems.iter().any(Problem::is_error) {
        return Ok(());
    }
    // Discovery knows the rarer ways: a page that names its llms.txt, a lone skill.md, a parent.
    let fetcher = checker.fetcher.with_cache_mode(CacheMode::Refresh);
    let Some(found) =
        fetcher.discover(source, &checker.grants).await.ok().filter(|found| !found.is_wider())
    else {
        return Ok(());
    };
    for entry in found.listing().skills() {
        match format_of(entry.place()) {
            Some(format) => read_or_report(site, entry.listed_at(), format, true).await,
            None => site.check_direct(entry.url()).await?,
        }
    }
    Ok(())
}

fn format_of(place: Place) -> Option<Format> {
    match place {
        Place::LlmsTxt => Some(Format::LlmsTxt),
        Place::AgentsTxt => Some(Format::AgentsTxt),
        Place::IndexV1 | Place::IndexV2 => Some(Format::Index),
        _ => None,
    }
}

/// Reads the listings below `folder`. It fails if the server cannot be reached at all.
pub(super) async fn read_below(site: &mut SiteCheck<'_>, folder: &Url) -> Result<()> {
    use ErrorKind::{
        Connection, Dns, ForbiddenAddress, InsecureHttp, InvalidConfig, Offline, OriginDenied, Tls,
    };

    for (index, (path, format)) in MAIN_PLACES.into_iter().chain(FALLBACKS).enumerate() {
        let is_fallback = index >= MAIN_PLACES.len();
        let Some(url) = folder.join(path).ok().filter(|_| !is_fallback || !site.has_skills())
        else {
            continue;
        };
        let Err(error) = read(site, &url, format, false).await else { continue };
        let is_unreachable = error.limit() == Some(skillfetch_format::Limit::ConnectSeconds)
            || matches!(
                error.kind(),
                Dns | Tls
                    | Connection
                    | Offline
                    | InsecureHttp
                    | OriginDenied
                    | ForbiddenAddress
                    | InvalidConfig
            );
        if index == 0 && is_unreachable {
            return Err(error);
        }
        report(site, &url, &error);
    }
    let links = site.listings.iter().flat_map(|listed| listed.listing.index_links().to_vec());
    for url in links.collect::<Vec<_>>() {
        read_or_report(site, &url, Format::Index, true).await;
    }
    conclude(site, folder);
    Ok(())
}

/// Judges what shows only once every place below `folder` has answered.
fn conclude(site: &mut SiteCheck<'_>, folder: &Url) {
    soften_refusals(site);
    let problem = missing_index(site, folder);
    site.problems.extend(problem);
}

/// A site may use llms.txt alone, so this is a note, unless it looks as if a deployment lost the index.
fn missing_index(site: &SiteCheck<'_>, folder: &Url) -> Option<Problem> {
    let label = site.host.label(&folder.join(layout::INDEX).ok()?);
    let is_read = site.listings.iter().any(|listed| listed.format == Format::Index);
    if is_read || site.problems.iter().any(|problem| problem.file == label) {
        return None;
    }
    let lists_skills =
        |listed: &&Listed| listed.format == Format::LlmsTxt && !listed.listing.skills().is_empty();
    let listed = site.listings.iter().find(lists_skills)?;
    let llms_txt = &listed.document.label;
    let is_generated = |entry: &Entry| {
        let path = path_below(folder, entry.url()).unwrap_or_default();
        entry.sha256().is_some() && layout::name_in(&path).is_some()
    };
    if site.host.is_live() && listed.listing.skills().iter().any(is_generated) {
        let message =
            "there is no index; the deployment has probably left out the hidden .well-known folder";
        let problem = Problem::warning(Code::NoIndex, message)
            .with_detail(format!("{llms_txt} has entries as `publish` writes them, beside an index"))
            .with_detail("without it, some clients see no skills, and none finds the signing key")
            .with_fix(
                "give actions/upload-pages-artifact@v5 `include-hidden-files: true`, npm's gh-pages \
                 `dotfiles: true`, or a GitHub Pages branch a .nojekyll file",
            );
        return Some(problem.in_file(&label));
    }
    let message =
        format!("there is no index, so some clients will not see the skills of {llms_txt}");
    let problem = Problem::note(Code::NoIndex, message)
        .with_fix("run `skillfetch publish`, and deploy the hidden .well-known folder too");
    Some(problem.in_file(&label))
}

/// Hosts that answer 403 for whatever they lack cannot help it, and clients only warn.
fn soften_refusals(site: &mut SiteCheck<'_>) {
    if site.has_skills() {
        for problem in &mut site.problems {
            if problem.code == Code::UnreadableListing && site.blocked.contains(&problem.file) {
                problem.severity = skillfetch_format::Severity::Warning;
            }
        }
    }
}

async fn read_or_report(site: &mut SiteCheck<'_>, url: &Url, format: Format, is_promised: bool) {
    if let Err(error) = read(site, url, format, is_promised).await {
        report(site, url, &error);
    }
}

fn report(site: &mut SiteCheck<'_>, url: &Url, error: &Error) {
    let problem = match error.kind() {
        ErrorKind::NotFound | ErrorKind::OriginNotGranted => site.host.unreachable(error),
        _ => Problem::of_error(Code::UnreadableListing, error),
    };
    let mut problem = problem.in_file(&site.host.label(url));
    if error.kind() == ErrorKind::Blocked {
        problem = problem.with_detail(error.hint().unwrap_or_default());
        site.blocked.insert(problem.file.clone());
    }
    site.problems.push(problem);
}

/// Reads the listing at `url`, once. One that nobody promised may be absent.
async fn read(
    site: &mut SiteCheck<'_>,
    url: &Url,
    format: Format,
    is_promised: bool,
) -> Result<()> {
    if !site.tried.insert(url.clone()) {
        return Ok(());
    }
    let served = match site.host.get(url, Role::Listing).await {
        Err(error) if error.kind() == ErrorKind::NotFound && !is_promised => return Ok(()),
        outcome => outcome?,
    };
    if served.answer.is_some()
        && (served.is_html() || !is_promised && is_catch_all(&served.body, format, site))
    {
        let rate = if is_promised { Problem::error } else { Problem::warning };
        let message =
            "the server answers with success, and sends something else in the listing's place";
        site.problems.push(rate(Code::Soft404, message).in_file(url.as_str()));
        return Ok(());
    }
    // Several places may redirect to one file.
    if site.listings.iter().any(|listed| listed.url == served.url) {
        return Ok(());
    }
    site.host.follow(&served);
    if Origin::of(&served.url) != Origin::of(url) {
        let message = format!("it redirects to {}", served.url);
        site.problems.push(Problem::note(Code::Redirected, message).in_file(url.as_str()));
    }
    let types = if format == Format::Index { headers::JSON } else { headers::TEXT };
    headers::check(&served, types, false, &mut site.problems);
    site.listings.extend(Listed::read(
        &served.label,
        &served.body,
        &served.url,
        format,
        site.rules,
        &mut site.problems,
    ));
    Ok(())
}

/// Whether `body` is what the server says to any path, such as `{"error": "not found"}` or a skill.
fn is_catch_all(body: &[u8], format: Format, site: &SiteCheck<'_>) -> bool {
    let text = skillfetch_format::decode_text(body).to_lowercase();
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    let is_index = text.contains("skills") || !is_json && text.trim_start().starts_with(['{', '[']);
    (if format == Format::Index { !is_index } else { is_json })
        || SkillMd::parse(body, &site.rules.limits).is_ok_and(|skill| skill.name().is_some())
}
