//! Picking skills of an offer by name.

use glob::{MatchOptions, Pattern};
use skillfetch_catalog::Texts;
use skillfetch_format::{Entry, Error, ErrorKind, Result};

use super::Offer;

const MAX_NAMED: usize = 10;

impl Offer {
    /// The skill, or else the doubtful link, whose name, title or URL is `wanted`. In a repository
    /// or a folder, that may also be a hidden skill's name, or the name of a skill's folder.
    pub fn find(&self, wanted: &str) -> Result<&Entry> {
        let tests: [fn(&Entry, &str) -> bool; 2] =
            [|entry, wanted| entry.name() == wanted, Entry::answers_to];
        for entries in [self.skills(), self.listing().other_links()] {
            for test in tests {
                match entries.iter().filter(|entry| test(entry, wanted)).collect::<Vec<_>>()[..] {
                    [] => {}
                    [entry] => return Ok(entry),
                    ref several => return Err(ambiguous(several)),
                }
            }
        }
        let in_folder = |entry: &&Entry| {
            entry.subtree().is_some_and(|at| at.path.as_str().rsplit('/').next() == Some(wanted))
        };
        let unlisted = || self.listing().unlisted().iter();
        (unlisted().find(|entry| entry.answers_to(wanted)))
            .or_else(|| self.skills().iter().chain(unlisted()).find(in_folder))
            .ok_or_else(|| self.unknown())
    }

    /// The skills that `wanted` stands for: the one that [`find`](Self::find) gives, those of the
    /// plugin of that name, or those whose names match it as a glob, such as `pdf-*`.
    pub fn select(&self, wanted: &str) -> Result<Vec<&Entry>> {
        let is_glob = wanted.contains(['*', '?', '[']) && !wanted.contains("://");
        let pattern = Pattern::new(wanted).ok().filter(|_| is_glob);
        let any_case = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let matches = |entry: &&Entry| match &pattern {
            Some(pattern) => pattern.matches_with(entry.name(), any_case),
            None => entry.plugins().iter().any(|plugin| plugin == wanted),
        };
        let group: Vec<&Entry> = self.skills().iter().filter(matches).collect();
        // `find` overlooks punctuation, so it would take `pdf*` for `pdf`.
        let is_exact = |entry: &Entry| {
            !is_glob || wanted != "*" && [Some(entry.name()), entry.title()].contains(&Some(wanted))
        };
        match self.find(wanted) {
            Ok(entry) if is_exact(entry) => Ok(vec![entry]),
            Err(error) if error.kind() == ErrorKind::Conflict && !is_glob => Err(error),
            _ if group.is_empty() && wanted != "*" => Err(self.unknown()),
            _ => Ok(group),
        }
    }

    /// The skills that share words with `query` or contain it, best first, as
    /// [`Catalog::search`](crate::catalog::Catalog::search) finds them. A blank query finds all.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        skillfetch_catalog::search(self.skills(), query, |entry| Texts {
            name: entry.name(),
            labels: entry.title().map(str::to_owned).into_iter().collect(),
            description: entry.description(),
        })
    }

    fn unknown(&self) -> Error {
        let mut names: Vec<&str> = self.skills().iter().take(MAX_NAMED).map(Entry::name).collect();
        names.extend((self.skills().len() > names.len()).then_some("and more, which --list shows"));
        let error = Error::new(
            ErrorKind::UnknownSkill,
            format!("{} lists no such skill", self.publisher()),
        );
        if names.is_empty() {
            error
        } else {
            error.with_hint(format!("it lists {}", names.join(", ")))
        }
    }
}

fn ambiguous(several: &[&Entry]) -> Error {
    let error = Error::new(ErrorKind::Conflict, "several skills of the listing have that name")
        .with_hint("give the URL of one in place of the name");
    several.iter().take(MAX_NAMED).fold(error, |error, entry| match entry.scope() {
        Some(scope) => error.with_detail(format!("{}, for {scope}", entry.url())),
        None => error.with_detail(entry.url()),
    })
}
