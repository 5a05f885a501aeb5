//! The forms in which a source is typed.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::{Url, form_urlencoded};

use super::repository::split_scp;
use super::{GitRef, GitSource, Selection, Source, SourceKind};
use crate::link::{self, Shape};
use crate::{Error, ErrorKind, Origin, Result, TreePath};

/// The host that `github:` stands for, unless `GH_HOST` names another.
pub const GITHUB: &str = "github.com";
const GITLAB: &str = "gitlab.com";
/// What [`parse`] would trim, decode or split at in a ref or a skill's name.
const IN_FRAGMENT: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'@').add(b'>');

pub(super) fn parse(text: &str, github: &str) -> Result<Source> {
    let text = unwrapped(text);
    if is_path(text) {
        return Ok(Source::local(text));
    }
    if text == super::AGENT {
        return Ok(Source::agent());
    }
    let typed = Typed::split(text);
    let address = typed.address;
    let after = |prefix: &str| address.strip_prefix(prefix).filter(|rest| !starts_with_port(rest));
    if let Some(path) = after("github:") {
        return on_forge(github, path, 2, &typed);
    }
    if let Some(path) = after("gitlab:") {
        return on_forge(GITLAB, path, usize::MAX, &typed);
    }
    let marked = address.strip_prefix("git+").filter(|rest| rest.contains("://"));
    let is_ssh_or_file =
        ["ssh://", "file://", "git://"].iter().any(|start| address.starts_with(start));
    if marked.is_some() || is_ssh_or_file || is_scp(address) {
        return typed.source(marked.unwrap_or(address), &TreePath::default());
    }
    let site = Origin::parse_typed_url(text)?;
    let repository =
        Origin::parse_typed_url(address).ok().and_then(|url| on_web(&url, github, &typed));
    repository.unwrap_or_else(|| Ok(Source::site(site)))
}

pub(super) fn shorthand<'a>(text: &'a str, github: &str) -> Option<(&'a str, Result<Source>)> {
    let typed = Typed::split(text.trim());
    let (owner, rest) = typed.address.split_once('/')?;
    let is_name = !owner.is_empty()
        && owner.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        && !owner.eq_ignore_ascii_case("localhost");
    let is_shorthand = is_name && !rest.trim_matches('/').is_empty();
    is_shorthand.then(|| (owner, on_forge(github, typed.address, 2, &typed)))
}

/// A form of `git` that [`parse`] reads back.
pub(super) fn spell(git: &GitSource, selection: &Selection) -> String {
    let mut text = git.page.as_ref().map_or_else(|| git.repository.to_string(), Url::to_string);
    // Without the slash, what follows an `@` in the repository's name would be read as a skill's,
    // and a space or `>` at its end would be lost.
    if Typed::split(unwrapped(&text)).address != text {
        text.push('/');
    }
    let is_read_back = parse(&text, GITHUB).is_ok_and(
        |read| matches!(read.kind(), SourceKind::Git(read) if read.repository == git.repository),
    );
    if git.page.is_none() && git.repository.is_on_web() && !is_read_back {
        text.insert_str(0, "git+");
    }
    if !selection.path.is_root() {
        text = format!("{text}?{}", selection.path.as_query());
    }
    let names_ref = git.page.is_none() && git.reference != GitRef::default();
    if names_ref || selection.skill.is_some() {
        text.push('#');
        let escape = |part: &str| utf8_percent_encode(part, IN_FRAGMENT).to_string();
        text.extend(names_ref.then(|| escape(git.reference.as_str())));
        text.extend(selection.skill.iter().map(|skill| format!("@{}", escape(skill))));
    }
    text
}

/// Without what comes along when an address is pasted.
fn unwrapped(text: &str) -> &str {
    text.trim().trim_start_matches('<').trim_end_matches('>')
}

fn is_path(text: &str) -> bool {
    let is_drive = matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]);
    // A URL's parser would take `vendor\orders` for the host `vendor`.
    let is_below = text.split_once('\\').is_some_and(|(first, _)| !first.contains(['.', ':', '/']));
    text.starts_with(['.', '/', '~']) || is_drive || is_below || Path::new(text).is_absolute()
}

fn is_clone_path(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending == "git")
}

/// `example.com:8443/x` and `me:secret@example.com` are sites, though git would take them for ssh.
fn is_scp(address: &str) -> bool {
    split_scp(address).is_some_and(|(authority, path)| {
        let has_password = path.split('/').next().is_some_and(|first| first.contains('@'));
        !has_password && (authority.contains('@') || !starts_with_port(path) && is_clone_path(path))
    })
}

fn starts_with_port(after_colon: &str) -> bool {
    after_colon.split('/').next().is_some_and(|first| first.parse::<u16>().is_ok())
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// `address?query#ref@skill`, where `@skill` may follow the address too.
struct Typed<'a> {
    address: &'a str,
    query: &'a str,
    reference: &'a str,
    skill: Option<&'a str>,
}

impl<'a> Typed<'a> {
    fn split(text: &'a str) -> Self {
        let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (reference, skill) = fragment.split_once('@').unwrap_or((fragment, ""));
        // An `@` before the path belongs to a user's name, and one after a slash to a folder's.
        let has_path = |before: &str| before.rsplit("://").next().unwrap_or(before).contains('/');
        let (address, early) = (address.rsplit_once('@'))
            .filter(|(before, _)| has_path(before) || is_clone_path(before))
            .filter(|(before, after)| !after.contains('/') && !before.ends_with('/'))
            .unwrap_or((address, ""));
        let skill = [skill, early].into_iter().find(|name| !name.is_empty());
        Self { address, query, reference, skill }
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    fn source(&self, repository: &str, below: &TreePath) -> Result<Source> {
        // Azure Repos puts the kind of ref in front of its name.
        let version = self.parameter("version").and_then(|version| {
            let kinds = [("GB", "refs/heads/"), ("GT", "refs/tags/"), ("GC", "")];
            let full = |(mark, prefix)| Some(format!("{prefix}{}", version.strip_prefix(mark)?));
            kinds.into_iter().find_map(full)
        });
        let named = Some(decode(self.reference)).filter(|name| !name.is_empty()).or(version);
        let reference = named.map(|name| name.parse()).transpose()?.unwrap_or_default();
        let mut source = Source::git(repository.parse()?, reference);
        source.selection.path = below.join(&self.parameter("path").unwrap_or_default().parse()?);
        source.selection.skill = self.skill.map(decode);
        Ok(source)
    }

    /// The source of a forge's `page`, whose URL ends in `rest`: a ref, and then a path.
    fn page(&self, repository: &str, page: &Url, rest: &[&str]) -> Result<Source> {
        // A page's fragment is a place in its text.
        let mut source =
            Self { reference: "", ..*self }.source(repository, &TreePath::default())?;
        if let SourceKind::Git(git) = &mut source.kind {
            git.reference = GitRef(decode(&rest.join("/")).parse::<TreePath>()?.to_string());
            git.page = Some(page.clone());
        }
        Ok(source)
    }
}

/// `path` on `host`, of which the first `length` segments name the repository.
fn on_forge(host: &str, path: &str, length: usize, typed: &Typed<'_>) -> Result<Source> {
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let (name, below) = segments.split_at(length.min(segments.len()));
    if name.len() < 2 || name.iter().any(|segment| segment.chars().all(|c| c == '.')) {
        return Err(Error::new(ErrorKind::Usage, "a repository is named as OWNER/REPOSITORY"));
    }
    let root = Origin::of(&Origin::parse_typed_url(host)?);
    typed.source(&clone_url(&root, name), &below.join("/").parse()?)
}

fn clone_url(root: &Origin, segments: &[&str]) -> String {
    let path = segments.join("/");
    format!("{root}/{}.git", path.strip_suffix(".git").unwrap_or(&path))
}

/// The repository that an http or https URL names, if it is not a site's.
fn on_web(url: &Url, github: &str, typed: &Typed<'_>) -> Option<Result<Source>> {
    let segments: Vec<&str> = url.path_segments()?.filter(|part| !part.is_empty()).collect();
    let is_on =
        |host: &str| Origin::parse_typed_url(host).is_ok_and(|on| on.origin() == url.origin());
    let is_www = is_on("www.github.com");
    let root = if is_www { GITHUB.parse().ok()? } else { Origin::of(url) };
    let whole = |repository: &str| Some(typed.source(repository, &TreePath::default()));
    // A page of an archive, a listing or a flat skill is that file, and no folder.
    let page = |name: &[&str], view: &str, rest: &[&str]| {
        let is_main_file = rest.last()?.eq_ignore_ascii_case("SKILL.md");
        let is_folder =
            view == "tree" && !matches!(link::shape(url), Shape::Archive | Shape::FlatSkill);
        (is_main_file || is_folder).then(|| typed.page(&clone_url(&root, name), url, rest))
    };
    if let Some(dash) = segments.iter().position(|segment| *segment == "-") {
        return match segments.split_at(dash) {
            (name @ [_, ..], [_, view @ ("tree" | "blob"), rest @ ..]) => page(name, view, rest),
            _ => None,
        };
    }
    let is_github = is_www || is_on(GITHUB) || is_on(github);
    match segments[..] {
        [_, _] if is_github => whole(&clone_url(&root, &segments)),
        [_, _, view @ ("tree" | "blob"), ref rest @ ..] if is_github => {
            page(&segments[..2], view, rest)
        }
        [_, _, ..] if is_on(GITLAB) && link::shape(url) == Shape::Other => {
            whole(&clone_url(&root, &segments))
        }
        [.., "_git", _] => whole(url.as_str()),
        [.., last] if is_clone_path(last) => whole(url.as_str()),
        _ => None,
    }
}
