//! The files beside a lone SKILL.md: those that an index lists, and those that it refers to.

use std::collections::{BTreeSet, HashSet};

use bytes::Bytes;
use futures_util::stream::{self, StreamExt as _};
use skillfetch_format::{
    Code, Diagnostic, Error, ErrorKind, FilePath, Limit, Need, NextStep, Origin, Proof, Reference,
    Result, Target, beside, name_some,
};
use url::Url;

use crate::answer::Answer;
use crate::body::Purpose;
use crate::policy::Route;
use crate::{Download, DownloadOptions, Fetcher, Held, LinkedFiles};

const FILES_AT_ONCE: usize = 8;
/// Of paths that may be the project's as well as the skill's.
const MAX_GUESSES: usize = 100;
/// Further files are named together, with no cause for each.
const MAX_WARNINGS: usize = 20;

/// Adds the listed files, all of which must arrive, or else the linked ones that exist. Then it
/// names what the skill still lacks.
pub(crate) async fn complete(
    fetcher: &Fetcher,
    download: &mut Download,
    mut route: Route,
    options: &DownloadOptions,
) -> Result<()> {
    let (listed, is_whole) = (download.bundle.entry().files().clone(), download.bundle.is_whole());
    route.origins.allow(Origin::of(download.bundle.served_from()));
    let is_proven = download.bundle.proof() > Proof::Undeclared;
    let withholds = options.linked_files == LinkedFiles::Never
        || options.linked_files == LinkedFiles::UnlessProven && is_proven;
    let is_listed_whole =
        !(listed.is_empty() || withholds && download.bundle.entry().has_only_linked_files());
    let mut completion = Completion {
        fetcher,
        download,
        route,
        options,
        tried: BTreeSet::new(),
        guesses: 0,
        explained: HashSet::new(),
    };
    if is_listed_whole {
        // The listing says what the skill consists of, so nothing is guessed.
        let files = listed.into_iter().map(|place| Wanted { places: vec![place], reference: None });
        completion.fetch(files.collect()).await?;
    } else if withholds {
        completion.name_withheld();
    } else {
        let mut documents = vec![FilePath::skill_md()];
        while !documents.is_empty() {
            let wanted = completion.wanted_by(&documents);
            documents = completion.fetch(wanted).await?;
        }
    }
    let Completion { download, explained, .. } = completion;
    if !is_whole {
        download.bundle.name_missing(|reference| explained.contains(&reference.shown));
    }
    Ok(())
}

impl Download {
    /// Takes back the warnings about `../NAME/…`, for each skill that `is_beside` this one.
    pub fn install_beside(&mut self, is_beside: impl Fn(&str) -> bool) {
        self.bundle.install_beside(is_beside);
    }
}

/// One file to ask for.
struct Wanted {
    /// Where it may be. The first place that has it counts.
    places: Vec<(FilePath, Url)>,
    /// What refers to it, unless the listing names it.
    reference: Option<Reference>,
}

struct Completion<'a> {
    fetcher: &'a Fetcher,
    download: &'a mut Download,
    route: Route,
    options: &'a DownloadOptions,
    tried: BTreeSet<FilePath>,
    guesses: usize,
    /// The references that a warning has named.
    explained: HashSet<String>,
}

impl Completion<'_> {
    fn warn(&mut self, message: String) {
        self.download.bundle.remark(Diagnostic::warning(Code::LinkedFile, message));
    }

    fn explain(&mut self, Reference { shown, .. }: &Reference, cause: &str) {
        if self.explained.len() < MAX_WARNINGS && self.explained.insert(shown.clone()) {
            self.warn(format!("{shown} {cause}"));
        }
    }

    /// The files that `documents` refer to and that were not tried yet.
    fn wanted_by(&mut self, documents: &[FilePath]) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for document in documents {
            let is_over_limit = self.fetcher.limits().check(Limit::Files, wanted.len()).is_err();
            if is_over_limit || self.download.bundle.is_whole() {
                break;
            }
            for reference in self.download.bundle.references(document) {
                wanted.extend(self.wanted(reference));
            }
        }
        wanted
    }

    fn wanted(&mut self, reference: Reference) -> Option<Wanted> {
        let bundle = &self.download.bundle;
        let (main, paths) = (bundle.served_from(), &reference.paths);
        let (folder, main_name) = main.path().rsplit_once('/')?;
        let first = paths.first().filter(|_| reference.target == Target::File)?;
        let is_guess = reference.need == Need::Possible;
        // Beside `/skill.md` lies a whole site, in which a guess would find pages that are not the skill's.
        let may_guess = self.guesses < MAX_GUESSES && main_name == "SKILL.md" && !folder.is_empty();
        if is_guess && !may_guess || bundle.files().contains_key(first) {
            return None;
        }
        // Beside `/skills/a.md` lie other skills, and the user picked none of them.
        let is_other_skill = |path: &FilePath| {
            path.is_named_skill_md()
                || !main_name.eq_ignore_ascii_case("SKILL.md") && path.components().count() == 1
        };
        if is_other_skill(first) {
            if reference.need == Need::Certain
                && !paths.iter().any(|path| bundle.files().contains_key(path))
            {
                self.explain(
                    &reference,
                    "is linked but may be another skill, so it is not installed",
                );
            }
            return None;
        }
        if !self.tried.insert(first.clone()) {
            return None;
        }
        self.guesses += usize::from(is_guess);
        let places = (paths.iter().filter(|path| !is_other_skill(path)))
            .filter_map(|path| Some((path.clone(), beside(main, path)?)))
            .collect();
        Some(Wanted { places, reference: Some(reference) })
    }

    /// Names the linked files that are not asked for.
    fn name_withheld(&mut self) {
        let wanted = self.wanted_by(&[FilePath::skill_md()]).into_iter();
        let needed =
            wanted.filter_map(|file| file.reference).filter(|one| one.need == Need::Certain);
        let mut names: Vec<String> = needed.map(|reference| reference.shown).collect();
        let known: HashSet<String> = names.iter().cloned().collect();
        let listed = self.download.bundle.entry().files().keys().map(ToString::to_string);
        names.extend(listed.filter(|path| !known.contains(path)));
        if names.is_empty() {
            return;
        }
        let remedy = match self.options.linked_files {
            LinkedFiles::Never => "linked files are switched off",
            _ => "the hash does not cover them; --linked-files downloads them unverified",
        };
        self.warn(format!(
            "SKILL.md refers to files that are not installed: {}; {remedy}",
            name_some(&names)
        ));
        self.explained.extend(names);
    }

    /// Downloads `files` into the bundle, and returns the paths of those that arrived.
    async fn fetch(&mut self, files: Vec<Wanted>) -> Result<Vec<FilePath>> {
        let (fetcher, route, options) = (self.fetcher, self.route.clone(), self.options);
        let limits = fetcher.limits();
        let in_context = {
            let url = self.download.bundle.entry().url().clone();
            move |error: Error| error.context(&url)
        };
        let needed = self.tried.len().max(files.len()) - self.guesses;
        limits.check(Limit::Files, needed + 1).map_err(&in_context)?;
        let route = &route;
        let requests = files.into_iter().map(|file| async move {
            let mut held = Held::default();
            (file.get(fetcher, route, options, &mut held).await, held, file)
        });
        let mut responses =
            stream::iter(requests.collect::<Vec<_>>()).buffered(fetcher.at_once(FILES_AT_ONCE));
        let mut arrived: Vec<(FilePath, Url, Bytes)> = Vec::new();
        let mut size = self.download.bundle.size();
        while let Some((outcome, mut held, Wanted { places, reference })) = responses.next().await {
            self.download.held.append(&mut held);
            let is_installed =
                places.iter().any(|(path, _)| options.installed_files.contains(path));
            match (outcome, reference) {
                (Ok((path, url, body)), _) => {
                    size += body.len();
                    limits.check(Limit::UnpackedBytes, size).map_err(&in_context)?;
                    self.download.reservation.grow(body.len(), limits).map_err(&in_context)?;
                    arrived.push((path, url, body));
                }
                (Err(error), None) => return Err(error),
                (Err(error), Some(reference)) => match () {
                    () if !is_absence(&error)
                        && (is_installed || reference.need == Need::Certain) =>
                    {
                        return Err(error);
                    }
                    () if !is_gone(&error) && is_installed => {
                        let advice = "go without it, with --no-linked-files";
                        return Err(error.or_suggest(Some(NextStep::NoLinkedFiles), advice));
                    }
                    () if reference.need == Need::Certain || !is_absence(&error) => {
                        self.explain(
                            &reference,
                            &format!("is referred to but not installed: {error}"),
                        );
                    }
                    () => {}
                },
            }
        }
        let known = self.download.bundle.files();
        let paths = arrived.iter().map(|(path, ..)| path.clone());
        let paths = paths.filter(|path| !known.contains_key(path)).collect();
        self.download.bundle.add_uncovered(arrived, limits).map_err(in_context)?;
        Ok(paths)
    }
}

impl Wanted {
    /// The file from the first of its places that has it. If none has, the error is the first one's.
    async fn get(
        &self,
        fetcher: &Fetcher,
        route: &Route,
        options: &DownloadOptions,
        held: &mut Held,
    ) -> Result<(FilePath, Url, Bytes)> {
        let mut absence = None;
        for (path, url) in &self.places {
            let response = fetcher.get(url, route, Purpose::File, &options.budget).await;
            let outcome = response.and_then(|mut response| {
                held.append(&mut response.held);
                fetcher.success(&response)?;
                reject_stand_in(path, url, &response.answer, self.reference.is_none())?;
                Ok((path.clone(), url.clone(), response.answer.body))
            });
            match outcome {
                Err(error) if is_absence(&error) => absence = absence.or(Some(error)),
                outcome => return outcome,
            }
        }
        Err(absence.unwrap_or_else(|| Error::new(ErrorKind::NotFound, "it has no URL")))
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
