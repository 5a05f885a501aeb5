//! Reading a source as the user typed it, where that takes a look at the surroundings.

use std::path::Path;

use skillfetch_format::{
    ErrorKind, GITHUB, Origin, Publisher, Result, Selection, Source, SourceKind,
};
use skillfetch_install::ScopeKind;

use super::tree::folder;
use crate::Client;

impl Client {
    /// What `text` means here. Unlike [`Source`]'s own parser, this reads `owner/repo` as a
    /// repository on GitHub, or on the host in `GH_HOST`, unless `owner` is a host: one that the
    /// configuration or a lock names, or that exists.
    pub async fn resolve_source(&self, text: &str) -> Result<Source> {
        let github = self.github();
        let Some((_, repository)) = Source::shorthand(text, &github) else {
            return Source::parse_with(text, &github);
        };
        match Source::parse_site(text) {
            // A name of digits would be read as an address.
            Ok(site) if site.url().domain().is_some() && self.is_host(&site).await? => Ok(site),
            _ => repository,
        }
    }

    /// The publisher that `text` names among the skills of `scope`. No host is looked up.
    #[doc(hidden)]
    pub async fn resolve_publisher(&self, text: &str, scope: ScopeKind) -> Result<Publisher> {
        let github = self.github();
        let typed = Source::shorthand(text, &github)
            .map_or_else(|| Source::parse_with(text, &github), |(_, repository)| repository)?;
        // A part of a repository must not stand for all of it.
        let is_whole = typed.selection() == &Selection::default()
            && !matches!(typed.kind(), SourceKind::Git(git) if git.page.is_some());
        let absolute = typed.local_path().map(|path| self.environment().absolute(path));
        let typed = self.locate(&typed).unwrap_or_else(|_| absolute.map_or(typed, Source::local));
        let (site, typed) = (Source::parse_site(text).map(Publisher::of), Publisher::of(typed));
        self.with_state(scope, move |state| {
            let is_known = |site: &Publisher| {
                state.records().any(|(_, record)| site.covers(&record.publisher()))
                    || state.pinned_keys().iter().any(|pin| pin.publisher == *site)
            };
            if !is_whole || site.as_ref().is_ok_and(is_known) { site } else { Ok(typed) }
        })
        .await
    }

    pub(crate) fn github(&self) -> String {
        let host = self.environment().variable("GH_HOST");
        host.map_or_else(|| GITHUB.to_owned(), |host| host.to_string_lossy().into_owned())
    }

    async fn is_host(&self, site: &Source) -> Result<bool> {
        let (config, settings) = (&self.0.config, self.0.fetcher.settings());
        let lists = &config.origin_lists;
        let mut known: Vec<Origin> = (config.token_env.keys().chain(settings.tokens.keys()))
            .chain(lists.denied.iter().chain(lists.only.iter().flatten()))
            .cloned()
            .collect();
        for scope in [ScopeKind::Project, ScopeKind::User] {
            let origins = self.with_state(scope, |state| {
                Ok(state.records().map(|(_, record)| record.origin()).collect::<Vec<_>>())
            });
            known.extend(origins.await.unwrap_or_default());
        }
        let origin = site.origin();
        Ok(known.contains(&origin)
            || self.0.grants.contains(&origin)
            || self.0.fetcher.is_host(site.url()).await?)
    }

    /// `source` with the real path of its folder. A SKILL.md stands for the folder that it is in.
    pub(crate) fn locate(&self, source: &Source) -> Result<Source> {
        let Some(typed) = source.local_path() else { return Ok(source.clone()) };
        let path = self.environment().absolute(typed);
        // Not even whether it exists is told to a caller that may not read it.
        self.check_local(Source::local(&path).url())?;
        let is_main = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
        let folder: &Path = path.parent().filter(|_| is_main && path.is_file()).unwrap_or(&path);
        let real = dunce::canonicalize(folder)
            .map_err(|cause| folder::missing(typed, ErrorKind::Usage, cause))?;
        Ok(source.moved_to(real))
    }
}
