//! Checking what is on disk: a file, a skill's folder, a folder of skills or a site.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use skillfetch_format::{
    Code, Entry, FilePath, Limit, Profile, Result, Url, decode_text, is_archive, is_bare_tar,
    path_below,
};

use super::host::Host;
use super::listed::{Format, Listed};
use super::site::SiteCheck;
use super::{Checker, Findings, own_base, places};
use crate::generate::{Record, recorded};
use crate::skill_rules::{Examined, Rules, missing_references};
use crate::{Base, Problem, disk, exposure, layout, skill_folder, staging, whole_signature};

pub(super) async fn check(checker: &Checker, path: &Path) -> Result<Findings> {
    let rules = &checker.rules;
    if !path.is_dir() {
        return file(checker, path);
    }
    let is_skill = skill_folder::has_skill_md(path);
    if places::has_listing(path) {
        // A site may serve a skill.md at its top, and a skill may hold an llms.txt to refer to.
        let is_site = !is_skill || is_site_of_one_skill(path);
        let mut findings = site(checker, path, is_site).await?;
        if findings.skills > 0 || is_site {
            if let Some(file) = skill_folder::skill_md_in(path) {
                skill(&file, rules, &mut findings.problems);
            }
            return Ok(findings);
        }
    }
    let own_skills = skills_in(path, rules)?;
    if is_skill && !is_site_of_one_skill(path) {
        Ok(skills(&[path.to_owned()], false, rules))
    } else if !is_skill && !own_skills.is_empty() && !path.join(layout::SKILLS).is_dir() {
        Ok(skills(&own_skills, true, rules))
    } else {
        site(checker, path, true).await
    }
}

/// Sites serve a `skill.md` in small letters. In a folder of skills, that name is a mistake.
fn is_site_of_one_skill(folder: &Path) -> bool {
    let parent = disk::folder_name(&folder.join("..")).unwrap_or_default();
    skill_folder::skill_md_in(folder).is_some_and(|file| file.ends_with("skill.md"))
        && !parent.ends_with(layout::SKILLS)
}

/// The skills in `folder`: those with a folder of their own, and flat ones where the dialect has them.
fn skills_in(folder: &Path, rules: &Rules) -> Result<Vec<PathBuf>> {
    let is_flat_skill = |path: &Path| {
        rules.profile == Profile::Stella
            && path.extension().is_some_and(|extension| extension == "md")
            && path.file_stem().is_some_and(|stem| !stem.eq_ignore_ascii_case("README"))
            && path.is_file()
    };
    let mut paths = skill_folder::children(folder)?;
    paths.retain(|path| skill_folder::has_skill_md(path) || is_flat_skill(path));
    Ok(paths)
}

/// Only a whole collection can tell that a related skill is missing.
fn skills(paths: &[PathBuf], is_collection: bool, rules: &Rules) -> Findings {
    let stem = |path: &PathBuf| Some(path.file_stem()?.to_string_lossy().into_owned());
    let names: BTreeSet<String> = paths.iter().filter_map(stem).collect();
    let mut problems = Vec::new();
    for path in paths {
        if let Some(examined) = skill(path, rules, &mut problems).filter(|_| is_collection) {
            examined.missing_relatives(&names, &mut problems);
        }
    }
    Findings { problems, skills: paths.len() }
}

fn skill(path: &Path, rules: &Rules, problems: &mut Vec<Problem>) -> Option<Examined> {
    let label = disk::label(path);
    if !path.is_dir() {
        let bytes = disk::read(path, Limit::SkillMdBytes, &rules.limits);
        let report = |error| problems.push(Problem::unreadable(&error).in_file(&label));
        return rules.skill_md(&label, &bytes.map_err(report).ok()?, None, problems);
    }
    let files = skill_folder::read(path, &rules.limits, problems)?;
    crate::generate::pack_checked(&label, "", &files, rules, problems);
    let name = disk::folder_name(path);
    if files.contains_key(&FilePath::whole_signature())
        && let Some(all) = skill_folder::read_as_committed(path, &rules.limits, &mut Vec::new())
    {
        whole_signature::check(&label, &all, name.as_deref().as_slice(), &[], problems);
    }
    rules.skill(&label, &files, name.as_deref(), problems)
}

fn file(Checker { rules, base, .. }: &Checker, path: &Path) -> Result<Findings> {
    let label = disk::label(path);
    let bytes = disk::read(path, Limit::DownloadBytes, &rules.limits)
        .map_err(|error| error.context(&label))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut findings = Findings { problems: Vec::new(), skills: 1 };
    let problems = &mut findings.problems;
    if is_archive(&bytes) || is_bare_tar(&bytes) {
        if let Some(files) = rules.unpack(&label, &bytes, problems) {
            rules.skill(&label, &files, None, problems);
            let name = rules.own_name(&files);
            whole_signature::check(&label, &files, name.as_deref().as_slice(), &[], problems);
        }
    } else if let Some(format) = listing_format(&name, &decode_text(&bytes)) {
        let place = if format == Format::Index { layout::INDEX } else { layout::LLMS_TXT };
        let url = base.clone().unwrap_or_default().url(place);
        let listed = Listed::read(&label, &bytes, &url, format, rules, problems);
        if let Some(listed) = &listed {
            listed.check_digests(None, problems);
        }
        findings.skills = listed.map_or(0, |listed| listed.listing.skills().len());
        if findings.skills == 0 && !problems.iter().any(Problem::is_error) {
            problems.push(Problem::error(Code::NoSkills, "no skill is listed").in_file(&label));
        }
    } else {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let own_name = disk::folder_name(&folder).filter(|_| name == "skill.md");
        if let Some(examined) = rules.skill_md(&label, &bytes, own_name.as_deref(), problems) {
            let is_there = |wanted: &FilePath| folder.join(wanted.as_str()).exists();
            missing_references(&examined.document, &FilePath::skill_md(), is_there, problems);
        }
    }
    Ok(findings)
}

/// The listing that a file is, by its name or else by its content. Any other file is a skill.
fn listing_format(name: &str, text: &str) -> Option<Format> {
    let text = text.trim_start();
    match name.rsplit_once('.') {
        Some(("agents", "txt")) => Some(Format::AgentsTxt),
        Some((_, "txt")) => Some(Format::LlmsTxt),
        Some((_, "json")) => Some(Format::Index),
        Some((_, "md")) => None,
        _ if text.starts_with('{') => Some(Format::Index),
        _ => (!text.starts_with("---")).then_some(Format::LlmsTxt),
    }
}

async fn read_listings<'a>(
    checker: &'a Checker,
    path: &Path,
    base: &Base,
) -> Result<SiteCheck<'a>> {
    let inspector = checker.fetcher.inspector(None, &checker.grants);
    let host = Host::folder(inspector, path, base, &checker.rules.limits);
    let mut site = SiteCheck::new(host, &checker.rules);
    places::read_below(&mut site, &base.url("./")).await?;
    Ok(site)
}

/// Checks a site's folder. If no listing has a skill, one that `may_be_lone` is looked for.
async fn site(checker: &Checker, path: &Path, may_be_lone: bool) -> Result<Findings> {
    let rules = &checker.rules;
    let recorded = recorded(path, &rules.limits).filter(Record::is_written);
    let has_sources = recorded.as_ref().is_none_or(|record| !record.setup.sources_elsewhere);
    let is_generated = recorded.is_some();
    let known_base = checker.base.clone().or(recorded.map(|record| record.base));
    let mut base = known_base.clone().unwrap_or_default();
    let mut site = read_listings(checker, path, &base).await?;
    if known_base.is_none()
        && let Some(own) = own_base::infer(path, site.entries().map(Entry::url), &checker.grants)
    {
        let again = read_listings(checker, path, &own).await?;
        // Under a wrong guess, links that were right would lead nowhere.
        if own_base::files_found(path, &own, &again) > own_base::files_found(path, &base, &site) {
            let message =
                format!("checked as if served at {own}, since the links there are its files");
            let note = Problem::note(Code::OtherOrigin, message)
                .with_fix(format!("pass --base {own} if that is right, and else the true one"));
            (site, base) = (again, own);
            site.problems.push(note.in_file(&disk::label(path)));
        }
    }
    if let Some(file) = places::lone_skill(path).filter(|_| may_be_lone && !site.has_skills())
        && let Err(error) = site.check_direct(&base.url(file)).await
    {
        site.problems.push(Problem::unreadable(&error).in_file(&disk::label(&path.join(file))));
    }
    site.check_skills().await;
    site.problems.extend(exposure::exposed_in(path));
    site.problems.extend(staging::leftovers(path).map(|file| {
        Problem::warning(Code::StaleOutput, "a run that was killed left this temporary file")
            .with_fix("delete it; `skillfetch publish` does")
            .in_file(&disk::label(&file))
    }));

    let urls: HashSet<Url> = site.entries().map(Entry::url).cloned().collect();
    let names: HashSet<String> = site.entries().map(|entry| entry.name().to_owned()).collect();
    let kept_version = |url: &Url| {
        let path =
            path_below(&base.url("./"), url).filter(|it| it.starts_with(layout::VERSIONS))?;
        Some((layout::name_in(&path)?.to_owned(), path))
    };
    let versions: HashMap<String, String> = urls.iter().filter_map(kept_version).collect();
    for folder in skills_in(&path.join(layout::SKILLS), rules)?.into_iter().filter(|_| has_sources)
    {
        let name = disk::folder_name(&folder).unwrap_or_default();
        let is_listed = |path: &str| urls.contains(&base.url(path));
        let archive = versions.get(&name).cloned().unwrap_or_else(|| layout::archive_path(&name));
        if is_listed(&archive) {
            compare_with_archive(&folder, &path.join(archive), rules, &mut site.problems);
        } else if is_listed(&layout::skill_md_path(&name)) {
            if is_generated {
                expect_lone_file(&folder, rules, &mut site.problems);
            }
        } else if !is_listed(&format!("{}/{name}", layout::SKILLS)) {
            skill(&folder, rules, &mut site.problems);
            if !names.contains(&name) {
                let problem = Problem::warning(
                    Code::UnlistedSkill,
                    format!("`{name}` is in no listing, so no client finds it"),
                );
                site.problems.push(problem.in_file(&disk::label(&folder)));
            }
        }
    }
    Ok(site.finish(&disk::label(path)))
}

/// `publish` links a SKILL.md directly only while it is the skill's one file.
fn expect_lone_file(folder: &Path, rules: &Rules, problems: &mut Vec<Problem>) {
    let files = skill_folder::read(folder, &rules.limits, problems).unwrap_or_default();
    if let Some(path) = files.keys().find(|path| **path != FilePath::skill_md()) {
        let message = format!("only SKILL.md is listed, so `{path}` will not arrive");
        problems.push(Problem::warning(Code::StaleOutput, message).in_file(&disk::label(folder)));
    }
}

/// The hashes of a forgotten `publish` all agree with each other, so only the sources show it.
fn compare_with_archive(folder: &Path, archive: &Path, rules: &Rules, problems: &mut Vec<Problem>) {
    let Some(sources) = skill_folder::read(folder, &rules.limits, problems) else { return };
    let bytes = disk::read(archive, Limit::DownloadBytes, &rules.limits).ok();
    // What is wrong with the archive itself was reported when its link was followed.
    let Some(packed) = bytes.and_then(|bytes| rules.unpack("", &bytes, &mut Vec::new())) else {
        return;
    };

    // The site's signature is made for the archive, and is not among the sources.
    let mut paths =
        sources.keys().chain(packed.keys()).filter(|it| **it != FilePath::whole_signature());
    if let Some(path) = paths.find(|path| sources.get(*path) != packed.get(*path)) {
        let label = disk::label(folder);
        let problem = Problem::warning(
            Code::StaleOutput,
            format!("what is published differs from {label} in `{path}`"),
        );
        problems.push(problem.in_file(&disk::label(archive)));
        rules.skill(&label, &sources, disk::folder_name(folder).as_deref(), problems);
    }
}
