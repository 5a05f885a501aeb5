//! Where a site's files come from: its server, or its folder before deployment.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_fetch::{Inspection, Inspector};
use skillfetch_format::{
    Code, Error, ErrorKind, FilePath, Limit, Limits, Origin, Result, Url, looks_like_html,
    path_below,
};

use crate::{Base, Problem, disk};

/// What a file is requested as, which decides its limit.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Listing,
    Skill,
    File,
}

pub(super) struct Host {
    inspector: Inspector,
    folder: Option<Folder>,
}

struct Folder {
    path: PathBuf,
    root: Url,
    limits: Limits,
}

/// A file as a client would receive it.
pub(super) struct Served {
    /// Where it came from, after redirects.
    pub(super) url: Url,
    pub(super) label: String,
    pub(super) body: Bytes,
    /// The server's answer, unless the file came from the folder.
    pub(super) answer: Option<Inspection>,
}

impl Served {
    pub(super) fn is_html(&self) -> bool {
        self.answer.as_ref().map_or_else(|| looks_like_html(&self.body), Inspection::is_html)
    }

    /// Whether a server sent a web page. One in the folder is for the parsers to reject.
    pub(super) fn is_soft_404(&self) -> bool {
        self.answer.as_ref().is_some_and(Inspection::is_html)
    }
}

impl Host {
    pub(super) fn live(inspector: Inspector) -> Self {
        Self { inspector, folder: None }
    }

    /// `inspector` answers for the other origins that the user has allowed.
    pub(super) fn folder(inspector: Inspector, path: &Path, base: &Base, limits: &Limits) -> Self {
        let folder = Folder { path: path.to_owned(), root: base.url("./"), limits: limits.clone() };
        Self { inspector, folder: Some(folder) }
    }

    pub(super) fn is_live(&self) -> bool {
        self.folder.is_none()
    }

    fn folder_for(&self, url: &Url) -> Option<&Folder> {
        self.folder.as_ref().filter(|folder| Origin::of(&folder.root) == Origin::of(url))
    }

    pub(super) fn label(&self, url: &Url) -> String {
        let path = self.folder_for(url).and_then(|folder| folder.path_of(url));
        path.map_or_else(|| Base::shown(url), |path| disk::label(&path))
    }

    /// Lets `listing` decide what its links may reach.
    pub(super) fn follow(&mut self, listing: &Served) {
        if let Some(answer) = &listing.answer {
            self.inspector.follow(answer);
        }
    }

    /// The file at `url`. One that is simply not there fails with [`ErrorKind::NotFound`].
    pub(super) async fn get(&self, url: &Url, role: Role) -> Result<Served> {
        if let Some(folder) = self.folder_for(url) {
            let body = folder.read(url, role)?;
            return Ok(Served { url: url.clone(), label: self.label(url), body, answer: None });
        }
        let answer = match role {
            Role::Listing => self.inspector.listing(url).await,
            Role::Skill => self.inspector.skill(url).await,
            Role::File => self.inspector.file(url).await,
        }?;
        // Servers turn down paths that they do not know in many ways.
        let is_missing = matches!(answer.status(), 204 | 400 | 402 | 404..=406 | 409..=428);
        let body = answer.body().cloned().map_err(|error| {
            if is_missing { Error::new(ErrorKind::NotFound, error.to_string()) } else { error }
        })?;
        let url = answer.url().clone();
        Ok(Served { label: url.to_string(), url, body, answer: Some(answer) })
    }

    /// The problem of a link that could not be followed.
    pub(super) fn unreachable(&self, error: &Error) -> Problem {
        let problem = Problem::of_error(Code::DeadLink, error);
        match (error.kind(), error.origin()) {
            (ErrorKind::OriginNotGranted, Some(origin)) => {
                let own = if self.folder.is_some() {
                    format!("; if it is this site, pass --base {origin}/")
                } else {
                    String::new()
                };
                Problem::warning(Code::OtherOrigin, format!("{error}, and was not checked"))
                    .with_detail("clients ask their user before they follow it")
                    .with_fix(format!("pass --allow-origin {origin} to check it{own}"))
            }
            (ErrorKind::NotFound, _) if self.folder.is_some() => problem.with_fix(
                "add the file or correct the link; for a site under a sub-path, pass --base",
            ),
            (ErrorKind::Limit, _) => Problem::error(Code::Limit, error.to_string()),
            (
                ErrorKind::Blocked | ErrorKind::Io | ErrorKind::Offline | ErrorKind::OriginDenied,
                _,
            ) => error.hint().map_or(problem.clone(), |hint| problem.with_fix(hint)),
            _ => problem,
        }
    }
}

impl Folder {
    fn path_of(&self, url: &Url) -> Option<PathBuf> {
        let inner: FilePath = path_below(&self.root, url)?.parse().ok()?;
        Some(self.path.join(inner.as_str()))
    }

    fn read(&self, url: &Url, role: Role) -> Result<Bytes> {
        let missing = |message: String| Err(Error::new(ErrorKind::NotFound, message));
        let Some(path) = self.path_of(url) else {
            return missing(format!(
                "{} names no file below {}",
                Base::shown(url),
                self.root.path()
            ));
        };
        if !path.is_file() {
            return missing(format!("there is no file {}", disk::label(&path)));
        }
        if !disk::resolve(&path)?.starts_with(disk::resolve(&self.path)?) {
            let message = format!("{} is a link that leaves the site's folder", disk::label(&path));
            return Err(Error::new(ErrorKind::Io, message).with_hint("put the file itself there"));
        }
        let limit = match role {
            Role::Listing => Limit::ListingBytes,
            Role::Skill | Role::File => Limit::DownloadBytes,
        };
        disk::read(&path, limit, &self.limits)
    }
}
