//! From an archive's raw members to a skill's files.

use std::collections::BTreeMap;

use super::{Member, unsafe_member};
use crate::file::{Files, check_files};
use crate::path::is_git_folder;
use crate::{Code, Diagnostic, Error, ErrorKind, File, FilePath, Limit, Limits, Result};

const MAX_LINK_HOPS: usize = 8;

pub(super) fn arrange(
    raw: Vec<(String, Member)>,
    limits: &Limits,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Files> {
    let members = keep(raw, limits, diagnostics)?;
    let wrapper = wrapper(&members).unwrap_or_default();
    let mut files = Files::new();
    for path in members.keys() {
        let inner = path.as_str().strip_prefix(&wrapper).unwrap_or(path.as_str());
        files.insert(inner.parse()?, follow(path, &members, &wrapper)?.clone());
    }
    check_files(&files, limits)?;
    if !wrapper.is_empty() {
        let message =
            format!("SKILL.md is not at the archive's root; using the folder `{wrapper}`");
        diagnostics.push(Diagnostic::warning(Code::ArchiveLayout, message));
    }
    let main = files.keys().find(|path| path.as_str().eq_ignore_ascii_case("SKILL.md")).cloned();
    let Some((main, file)) = main.and_then(|main| files.remove_entry(&main)) else {
        let error =
            Error::new(ErrorKind::InvalidContent, "the archive has no SKILL.md at its root");
        let deeper = files.keys().filter(|path| path.is_named_skill_md()).take(5);
        return Err(
            deeper.fold(error, |error, path| error.with_detail(format!("it has {wrapper}{path}")))
        );
    };
    if main != FilePath::skill_md() {
        diagnostics.push(Diagnostic::warning(
            Code::ArchiveLayout,
            format!("`{main}` is installed as SKILL.md"),
        ));
    }
    files.insert(FilePath::skill_md(), file);
    Ok(files)
}

/// Checks every name, and drops folders and what archiving tools leave behind.
fn keep(
    raw: Vec<(String, Member)>,
    limits: &Limits,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<FilePath, Member>> {
    let mut members = BTreeMap::new();
    let mut has_git_folder = false;
    for (name, member) in raw {
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if name.starts_with('/') {
            return Err(unsafe_member(&name, "is an absolute path"));
        }
        if parts.contains(&"..") {
            return Err(unsafe_member(&name, "leaves the skill's folder"));
        }
        // One level may yet turn out to be a wrapper.
        limits.check(Limit::PathDepth, parts.len().saturating_sub(1))?;
        let is_in_git = parts.iter().any(|part| is_git_folder(part));
        has_git_folder |= is_in_git;
        let is_apple_double = matches!(&member, Member::File(file) if file.bytes().starts_with(b"\0\x05\x16\x07"))
            && parts.last().is_some_and(|last| last.starts_with("._"));
        let is_litter = parts.iter().any(|part| matches!(*part, "__MACOSX" | ".DS_Store"));
        if is_in_git || is_apple_double || is_litter || parts.is_empty() {
            continue;
        }
        let path: FilePath = parts.join("/").parse()?;
        if !matches!(member, Member::Folder) && members.insert(path, member).is_some() {
            return Err(unsafe_member(&name, "is in the archive twice"));
        }
    }
    if has_git_folder {
        let message = "left out `.git`, because its settings can make git run programs";
        diagnostics.push(Diagnostic::warning(Code::DroppedFile, message));
    }
    Ok(members)
}

/// The one folder that holds everything, with its slash.
fn wrapper(members: &BTreeMap<FilePath, Member>) -> Option<String> {
    let (folder, _) = members.keys().next()?.as_str().split_once('/')?;
    let folder = format!("{folder}/");
    members.keys().all(|path| path.as_str().starts_with(&folder)).then_some(folder)
}

/// The file at `path`, or the one that its chain of links ends at.
fn follow<'a>(
    path: &FilePath,
    members: &'a BTreeMap<FilePath, Member>,
    wrapper: &str,
) -> Result<&'a File> {
    let outside = || unsafe_member(path.as_str(), "is a link that leaves the skill's folder");
    let mut current = path.clone();
    for _ in 0..=MAX_LINK_HOPS {
        let (mut parts, target): (Vec<&str>, &str) = match members.get(&current) {
            Some(Member::File(file)) => return Ok(file),
            Some(Member::HardLink(target)) => (Vec::new(), target),
            Some(Member::Symlink(target)) => {
                let folder = current.as_str().rsplit_once('/').map(|(folder, _)| folder);
                (folder.into_iter().flat_map(|folder| folder.split('/')).collect(), target)
            }
            Some(Member::Folder) | None => break,
        };
        if target.starts_with('/') {
            return Err(outside());
        }
        for part in target.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match part {
                ".." if parts.len() <= usize::from(!wrapper.is_empty()) => return Err(outside()),
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        let Ok(next) = parts.join("/").parse() else {
            break;
        };
        current = next;
    }
    Err(unsafe_member(path.as_str(), "is a link that leads to no file in the archive"))
}
