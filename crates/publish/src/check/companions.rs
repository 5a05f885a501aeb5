//! The files that an index lists beside a lone SKILL.md, and those that it refers to.

use std::collections::BTreeMap;

use skillfetch_format::{Code, FilePath, Limit, Limits, Url, beside, references};

use super::host::{Host, Role, Served};
use super::listed::Mention;
use crate::document::Document;
use crate::{Base, Problem};

pub(super) async fn check(
    host: &Host,
    served: &Served,
    document: &Document,
    mentions: &[Mention<'_>],
    limits: &Limits,
    problems: &mut Vec<Problem>,
) {
    let mut listed_files = BTreeMap::new();
    for Mention { listed, entry } in mentions {
        for (path, url) in entry.files() {
            listed_files.insert(path, url);
            if let Some(problem) = absence(host, path, url).await {
                problems.push(listed.at(problem, entry, path.as_str()));
            }
        }
    }
    let is_closed =
        !listed_files.is_empty() || mentions.iter().any(|mention| mention.entry.sha256().is_some());
    let most = usize::try_from(limits.get(Limit::Files)).unwrap_or(usize::MAX);
    let wanted = references(&document.text, &served.url, &served.url);
    for path in wanted.iter().filter(|path| !listed_files.contains_key(path)).take(most) {
        let Some(url) = beside(&served.url, path) else { continue };
        let problem = if let Some(cause) = absence(host, path, &url).await {
            Problem::warning(
                Code::LinkedFile,
                format!("`{path}` is referred to, and the site does not have it"),
            )
            .with_detail(cause.message)
        } else {
            let (rate, fate): (fn(Code, String) -> Problem, _) = if is_closed {
                (Problem::warning, "will not arrive with the skill: the listing does not cover it")
            } else {
                (Problem::note, "arrives only with clients that follow links")
            };
            rate(Code::LinkedFile, format!("`{path}` {fate}"))
                .with_fix("list the skill as an archive; `skillfetch publish` does")
        };
        problems.push(document.at_reference(problem, path.as_str()));
    }
}

async fn absence(host: &Host, path: &FilePath, url: &Url) -> Option<Problem> {
    match host.get(url, Role::File).await {
        Err(error) => Some(host.unreachable(&error)),
        Ok(file) if file.is_soft_404() && !path.as_str().to_lowercase().contains(".htm") => Some(
            Problem::error(Code::Soft404, format!("{} answers with a web page", Base::shown(url))),
        ),
        Ok(_) => None,
    }
}
