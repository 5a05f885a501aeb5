//! Downloading and verifying one skill, in memory.

use skillfetch_format::{
    Bundle, Code, Diagnostic, Entry, Error, ErrorKind, Limit, Origin, Proof, Publisher, Result,
    is_archive,
};

use crate::address::Reach;
use crate::archives::{OpenArchive, Served, without_fragment};
use crate::body::Purpose;
use crate::fetcher::Response;
use crate::policy::Route;
use crate::{
    CacheMode, Discovery, Download, DownloadOptions, Fetcher, Grants, MemoryBudget, base_path,
    freshness, linked,
};

impl Fetcher {
    /// Checks that `entry` may be requested, without requesting it.
    pub fn check(&self, discovery: &Discovery, entry: &Entry, grants: &Grants) -> Result<()> {
        let route = discovery.route(entry, grants);
        [entry.url()]
            .into_iter()
            .chain(entry.files().values())
            .try_for_each(|url| route.check(url, None, &self.settings))
    }

    /// Downloads `entry` and verifies it. If its proof fails, the listing and the skill are
    /// requested once more past the cache, since either may only have been stale.
    pub async fn download(
        &self,
        discovery: &Discovery,
        entry: &Entry,
        options: &DownloadOptions,
    ) -> Result<Download> {
        let error = match self.download_listed(discovery, entry, options).await {
            Err(error)
                if is_failed_proof(&error) && self.settings.cache_mode != CacheMode::Offline =>
            {
                error
            }
            outcome => return outcome,
        };
        match discovery.reloaded(self, entry, &options.grants).await {
            // A listing that has dropped its proof in the meantime is no way around the check.
            Some((reloaded, current)) if current.declared_proof() >= claimed_proof(entry) => {
                self.with_cache_mode(CacheMode::Refresh)
                    .download_listed(reloaded, current, options)
                    .await
            }
            _ => Err(error),
        }
    }

    async fn download_listed(
        &self,
        discovery: &Discovery,
        entry: &Entry,
        options: &DownloadOptions,
    ) -> Result<Download> {
        if let Some(defect) = entry.defect() {
            return Err(defect.clone());
        }
        self.check(discovery, entry, &options.grants)?;
        let route = discovery.route(entry, &options.grants);
        self.download_by(&route, &discovery.archive, discovery.publisher(), entry, options).await
    }

    /// Downloads what a lock recorded, with no listing. `entry` carries the locked hash.
    pub async fn download_locked(
        &self,
        publisher: &Publisher,
        entry: &Entry,
        options: &DownloadOptions,
    ) -> Result<Download> {
        let mut origins = options.grants.clone();
        origins.allow(publisher.origin());
        // The lock's source stands for the typed host, so another origin is as free as that host allows.
        let is_free = Origin::of(entry.url()) == publisher.origin()
            || self.is_private_host(publisher.source()).await;
        let reach = if is_free { self.first_reach() } else { Reach::PublicOnly };
        let site = Some(without_fragment(entry.url())).filter(|url| url == publisher.source());
        let route = Route { origins, site, reach };
        self.download_by(&route, &options.archive, publisher, entry, options).await
    }

    async fn download_by(
        &self,
        route: &Route,
        archive: &OpenArchive,
        publisher: &Publisher,
        entry: &Entry,
        options: &DownloadOptions,
    ) -> Result<Download> {
        let (served, moved) = if archive.serves(entry.url()) {
            (archive.open(self, entry.url(), route, true).await?, None)
        } else {
            self.request(route, entry, &options.budget).await?
        };
        let route = Route { reach: served.reach, site: None, ..route.clone() };
        let found = moved.as_deref().unwrap_or(entry);
        let mut download = self.verify(served, publisher, found, &options.budget).await?;
        if moved.is_some() {
            let message = format!(
                "nothing is at {}; using {}, under the site's base path, which has the declared hash",
                entry.url(),
                found.url()
            );
            download.remark(Diagnostic::warning(Code::RewrittenUrl, message));
        }
        linked::complete(self, &mut download, route, options).await?;
        (download.reservation.grow_by_overhead(&download.bundle, self.limits()))
            .map_err(|error| error.context(entry.url()))?;
        check_file_hashes(download.bundle())?;
        Ok(download)
    }

    /// What `entry` links. If that was found under the site's base path, also the entry for there.
    async fn request(
        &self,
        route: &Route,
        entry: &Entry,
        budget: &MemoryBudget,
    ) -> Result<(Served, Option<Box<Entry>>)> {
        let mut response = self.get(entry.url(), route, Purpose::Skill, budget).await?;
        let found_at = async |url| {
            let other = self.get(&url, route, Purpose::Skill, budget).await.ok()?;
            (other.answer.status.is_success() && !is_absent(&other)).then_some(other)
        };
        // Some documentation hosts list SKILL.md and serve skill.md.
        if is_absent(&response)
            && entry.url().path().ends_with("/SKILL.md")
            && entry.url().path().contains("/.well-known/")
            && let Ok(lower_case) = entry.url().join("skill.md")
            && let Some(mut other) = found_at(lower_case).await
        {
            other.held.append(&mut response.held);
            response = other;
        }
        if is_absent(&response)
            && entry.sha256().is_some()
            && let Some(base) = base_path::missing_from(entry)
            && let moved = Box::new(base_path::prefixed(entry, base))
            && let Some(mut other) = found_at(moved.url().clone()).await
        {
            other.held.append(&mut response.held);
            return Ok((Served::of(other), Some(moved)));
        }
        self.success(&response).map_err(|error| base_path::suggest(error, entry))?;
        Ok((Served::of(response), None))
    }

    async fn verify(
        &self,
        Served { artifact, held, .. }: Served,
        publisher: &Publisher,
        entry: &Entry,
        budget: &MemoryBudget,
    ) -> Result<Download> {
        let body = artifact.bytes();
        let mut reservation = budget.reserve();
        // An archive of many skills is in memory once, and not for each.
        reservation
            .grow(if entry.url().fragment().is_some() { 0 } else { body.len() }, self.limits())?;
        let unpacking = if is_archive(body) { Some(self.unpacking.lock().await) } else { None };
        let (allowed, left) = (self.limits().get(Limit::UnpackedBytes), budget.left(self.limits()));
        let limits = self.limits().clone().with(Limit::UnpackedBytes, allowed.min(left));
        let size = if unpacking.is_some() { usize::MAX } else { body.len() };
        let (owned_entry, publisher) = (entry.clone(), publisher.clone());
        let verify = move || artifact.verify(&owned_entry, &publisher, &limits);
        let outcome = self.work(size, verify).await.map_err(|error| error.context(entry.url()))?;
        let bundle = match outcome {
            Err(error) if error.limit() == Some(Limit::UnpackedBytes) && left < allowed => {
                return Err(self.limits().exceeded(Limit::MemoryBytes).context(entry.url()));
            }
            outcome => outcome?,
        };
        if unpacking.is_some() {
            reservation.grow(bundle.size(), self.limits())?;
        }
        Ok(Download { bundle, held, reservation })
    }
}

/// The proof that `entry` means to give, even if it is unreadable.
fn claimed_proof(entry: &Entry) -> Proof {
    match entry.defect().map(Error::kind) {
        Some(ErrorKind::BadSignature) => Proof::Signed,
        _ => entry.declared_proof().max(Proof::Digest),
    }
}

fn is_failed_proof(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::DigestMismatch | ErrorKind::InvalidDigest | ErrorKind::BadSignature
    )
}

/// Whether the answer for a skill says that there is none at its URL. A host may also say so with
/// a 403, or with the page that it has for every path.
fn is_absent(response: &Response) -> bool {
    let status = response.answer.status;
    freshness::is_gone(status) || status == 403 || response.answer.is_html()
}

/// Checks the hashes that an index gives for the files beside SKILL.md.
fn check_file_hashes(bundle: &Bundle) -> Result<()> {
    for (path, declared) in bundle.entry().file_hashes() {
        let Some(file) = bundle.files().get(path).filter(|file| file.digest() != *declared) else {
            continue;
        };
        let url = file.uncovered_url().unwrap_or(bundle.entry().url());
        return Err(Error::new(
            ErrorKind::DigestMismatch,
            format!("{url} does not have the declared sha256"),
        )
        .with_detail(format!("declared {declared}"))
        .with_detail(format!("received {}", file.digest()))
        .of_the_site());
    }
    Ok(())
}
