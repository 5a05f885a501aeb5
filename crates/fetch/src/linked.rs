//! The files beside a lone SKILL.md: those that an index lists, and those that it refers to.

use std::collections::BTreeSet;

use bytes::Bytes;
use futures_util::stream::{self, StreamExt as _};
use skillfetch_format::{
    Code, Diagnostic, Error, ErrorKind, FilePath, Limit, NextStep, Origin, Proof, Result,
};
use url::Url;

use crate::answer::Answer;
use crate::body::Purpose;
use crate::policy::Route;
use crate::{Download, DownloadOptions, Fetcher, LinkedFiles};

const FILES_AT_ONCE: usize = 8;

/// Adds the listed files, all of which must arrive, and then the linked ones that exist.
pub(crate) async fn complete(
    fetcher: &Fetcher,
    download: &mut Download,
    mut route: Route,
    options: &DownloadOptions,
) -> Result<()> {
    route.origins.allow(Origin::of(download.bundle.served_from()));
    let mut completion = Completion { fetcher, download, route, options, tried: BTreeSet::new() };
    let listed: Vec<(FilePath, Url)> =
        completion.download.bundle.entry().files().clone().into_iter().collect();
    if !listed.is_empty() {
        // The listing says what the skill consists of, so nothing is guessed.
        return completion.fetch(listed, true).await.map(drop);
    }
    let mut documents = vec![FilePath::skill_md()];
    while !documents.is_empty() {
        let wanted = completion.references(&documents);
        let is_proven = completion.download.bundle.proof() > Proof::Undeclared;
        if options.linked_files == LinkedFiles::Never
            || options.linked_files == LinkedFiles::UnlessProven && is_proven
        {
            completion.name_missing(&wanted);
            break;
        }
        documents = completion.fetch(wanted, false).await?;
    }
    Ok(())
}

struct Completion<'a> {
    fetcher: &'a Fetcher,
    download: &'a mut Download,
    route: Route,
    options: &'a DownloadOptions,
    tried: BTreeSet<FilePath>,
}

impl Completion<'_> {
    fn warn(&mut self, message: String) {
        self.download.bundle.remark(Diagnostic::warning(Code::LinkedFile, message));
    }

    /// The files that `documents` refer to and that were not tried yet.
    fn references(&mut self, documents: &[FilePath]) -> Vec<(FilePath, Url)> {
        let bundle = &self.download.bundle;
        let has_own_folder =
            bundle.served_from().path().to_ascii_lowercase().ends_with("/skill.md");
        let (others, own): (Vec<_>, Vec<_>) =
            (documents.iter().flat_map(|document| bundle.missing_references(document)))
                .filter(|(path, _)| self.tried.insert(path.clone()))
                // Beside `/skills/a.md` lie other skills, and the user picked none of them.
                .partition(|(path, _)| {
                    path.is_named_skill_md() || !has_own_folder && path.components().count() == 1
                });
        for (path, _) in others {
            self.warn(format!("{path} is linked but may be another skill, so it is not installed"));
        }
        own
    }

    fn name_missing(&mut self, wanted: &[(FilePath, Url)]) {
        if wanted.is_empty() {
            return;
        }
        let names: Vec<&str> = wanted.iter().map(|(path, _)| path.as_str()).collect();
        let remedy = match self.options.linked_files {
            LinkedFiles::Never => "linked files are switched off",
            _ => "the hash does not cover them; --linked-files downloads them unverified",
        };
        self.warn(format!(
            "SKILL.md refers to files that are not installed: {}; {remedy}",
            names.join(", ")
        ));
    }

    /// Downloads `files` into the bundle, and returns the paths of those that arrived.
    async fn fetch(
        &mut self,
        files: Vec<(FilePath, Url)>,
        are_required: bool,
    ) -> Result<Vec<FilePath>> {
        let (fetcher, route, options) = (self.fetcher, self.route.clone(), self.options);
        let limits = fetcher.limits();
        let in_context = {
            let url = self.download.bundle.entry().url().clone();
            move |error: Error| error.context(&url)
        };
        limits.check(Limit::Files, self.tried.len().max(files.len()) + 1).map_err(&in_context)?;
        let route = &route;
        let requests = files.into_iter().map(|(path, url)| async move {
            let response = fetcher.get(&url, route, Purpose::File, &options.budget).await;
            (path, url, response)
        });
        let mut responses =
            stream::iter(requests.collect::<Vec<_>>()).buffered(fetcher.at_once(FILES_AT_ONCE));
        let mut arrived: Vec<(FilePath, Url, Bytes)> = Vec::new();
        let mut size = self.download.bundle.size();
        while let Some((path, url, response)) = responses.next().await {
            let outcome = response.and_then(|mut response| {
                self.download.held.append(&mut response.held);
                fetcher.success(&response)?;
                reject_stand_in(&path, &url, &response.answer, are_required)?;
                Ok(response.answer.body)
            });
            match outcome {
                Ok(body) => {
                    size += body.len();
                    limits.check(Limit::UnpackedBytes, size).map_err(&in_context)?;
                    self.download.reservation.grow(body.len(), limits).map_err(&in_context)?;
                    arrived.push((path, url, body));
                }
                Err(error) if are_required || !is_absence(&error) => return Err(error),
                Err(error) if !is_gone(&error) && options.installed_files.contains(&path) => {
                    let advice = "go without it, with --no-linked-files";
                    return Err(error.or_suggest(Some(NextStep::NoLinkedFiles), advice));
                }
                Err(error) => {
                    self.warn(format!("{path} is referred to but not installed: {error}"));
                }
            }
        }
        let paths = arrived.iter().map(|(path, ..)| path.clone()).collect();
        self.download.bundle.add_uncovered(arrived, limits).map_err(in_context)?;
        Ok(paths)
    }
}

/// Whether the site does not offer a guessed file, as opposed to failing to deliver it.
fn is_absence(error: &Error) -> bool {
    is_gone(error)
        || matches!(
            error.kind(),
            ErrorKind::Blocked | ErrorKind::OriginNotGranted | ErrorKind::Offline
        )
}

/// Whether the site says that the file does not exist.
fn is_gone(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::HtmlPage)
}

/// A page in answer to a guess may be the site's page for every path, even if `.html` was asked for.
fn reject_stand_in(path: &FilePath, url: &Url, answer: &Answer, is_listed: bool) -> Result<()> {
    let extension = path.as_str().rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let may_be_markup = is_listed
        && matches!(
            extension.as_str(),
            "html" | "htm" | "xhtml" | "vue" | "svelte" | "j2" | "hbs" | "ejs" | "tmpl"
        );
    if answer.is_html() && !may_be_markup {
        return Err(Error::new(
            ErrorKind::HtmlPage,
            format!("{url}: the server sent an HTML page"),
        )
        .of_the_site());
    }
    Ok(())
}
