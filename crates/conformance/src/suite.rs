//! Reading the suite's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::case::{Case, CaseTable, Side};
use crate::error::{Error, Result};
use crate::rule::{Level, Rule};
use crate::shared::Shared;

const VERSION: u32 = 1;
const SHARED_FILE: &str = "suite.toml";

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    rule: Vec<RuleTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    id: String,
    level: Level,
    source: String,
    section: Option<String>,
    text: String,
    positive: Vec<CaseTable>,
    negative: Vec<CaseTable>,
}

/// The rules and their cases.
#[derive(Debug)]
pub struct Suite {
    pub(crate) files: BTreeMap<String, String>,
    cases: Vec<Case>,
}

impl Suite {
    /// Reads the TOML files in `folder`.
    pub fn from_folder(folder: &Path) -> Result<Self> {
        let mut files = Vec::new();
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "toml") {
                let name = entry.file_name().to_string_lossy().into_owned();
                files.push((name, fs_err::read_to_string(entry.path())?));
            }
        }
        Self::from_files(files)
    }

    /// Reads files given by name and text: `suite.toml`, and any number that hold rules.
    pub fn from_files(files: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let files: BTreeMap<String, String> = files.into_iter().collect();
        let text = (files.get(SHARED_FILE))
            .ok_or_else(|| Error::invalid(format!("there is no {SHARED_FILE}")))?;
        let Versioned { version } = parse(SHARED_FILE, text)?;
        if version != VERSION {
            let message = format!("it has version {version}, and this runner reads {VERSION}");
            return Err(Error::invalid(message).context(SHARED_FILE));
        }
        let shared: Shared = parse(SHARED_FILE, text)?;

        let (mut cases, mut ids) = (Vec::new(), BTreeSet::new());
        for (name, text) in files.iter().filter(|(name, _)| *name != SHARED_FILE) {
            for table in parse::<RuleFile>(name, text)?.rule {
                let id = table.id.clone();
                let new = table.into_cases(&shared).map_err(|error| error.context(name))?;
                for id in new.iter().map(Case::id).chain([id.as_str()]) {
                    if !ids.insert(id.to_owned()) {
                        return Err(Error::invalid(format!("{name}: the id `{id}` is taken")));
                    }
                }
                cases.extend(new);
            }
        }
        Ok(Self { files, cases })
    }

    /// Every case. Those of one rule are together.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }
}

impl RuleTable {
    fn into_cases(self, shared: &Shared) -> Result<Vec<Case>> {
        let invalid = |message: &str| Error::invalid(message).context(&self.id);
        let source = (shared.sources.get(&self.source))
            .ok_or_else(|| invalid("its source is not in suite.toml"))?;
        if self.level != Level::Lenient && !source.is_specification {
            return Err(invalid("only a specification can give a `must` or a `should`"));
        }
        if self.positive.is_empty() || self.negative.is_empty() {
            return Err(invalid("a rule needs a positive and a negative case"));
        }
        let rule = Arc::new(Rule {
            id: self.id,
            level: self.level,
            text: self.text,
            source: match self.section {
                Some(section) => format!("{}, {section}", source.title),
                None => source.title.clone(),
            },
            url: source.url.clone(),
        });
        let positive = self.positive.into_iter().map(|table| (table, Side::Positive));
        let negative = self.negative.into_iter().map(|table| (table, Side::Negative));
        positive
            .chain(negative)
            .map(|(table, side)| {
                let id = table.id.clone();
                Case::new(table, rule.clone(), side, shared).map_err(|error| error.context(&id))
            })
            .collect()
    }
}

fn parse<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Error::invalid(format!("{name}:{line}: {}", error.message()))
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    const SHARED: &str = "version = 1
        sources.spec = { title = 'A specification', specification = true }
        sources.ours = { title = 'Our taste', specification = false }";
    pub(crate) const RULE: &str = "[[rule]]
        id = 'r'
        level = 'must'
        source = 'spec'
        text = 'A rule.'
        positive = [{ id = 'r/yes', point = 'P.', index = '', json = '{}' }]
        negative = [{ id = 'r/no', point = 'N.', steps = [{ disk = {} }] }]";

    pub(crate) fn suite(rule: &str) -> Result<Suite> {
        Suite::from_files([(SHARED_FILE.into(), SHARED.into()), ("r.toml".into(), rule.into())])
    }

    #[test]
    fn a_case_that_would_mislead_is_an_error() {
        assert_eq!(suite(RULE).unwrap().cases().len(), 2);
        for (from, to, complaint) in [
            ("'spec'", "'ours'", "only a specification"),
            ("'spec'", "'other'", "its source"),
            ("r/no", "r/yes", "is taken"),
            ("r/no", "../no", "an id has"),
            (", json = '{}'", "", "neither `json` nor `rejected`"),
            ("json =", "jsn =", "r.toml:6: unknown field `jsn`"),
            ("index = ''", "index = '', folder = '..'", "`folder`"),
            ("disk = {}", "ok = true", "needs `disk`"),
            ("disk = {}", "disk = 'none'", "no tree `none`"),
            ("disk = {}", "disk = {}, place.'../x' = ''", "leaves the skills folder"),
            ("disk = {}", "action = 'mcp', method = 'skills/list'", "a `method` and `json`"),
            ("disk = {}", "disk = {}, json = '{}'", "are for `mcp`"),
            ("index = ''", "index = '', profile = 'stella'", "a `profile` is for"),
            ("steps =", "rejected = true, steps =", "both"),
            ("negative = [", "negative = [] #", "a positive and a negative"),
        ] {
            let error = suite(&RULE.replace(from, to)).unwrap_err().to_string();
            assert!(error.contains(complaint), "{to}: {error}");
        }
    }

    #[test]
    fn a_later_version_is_named() {
        let files = [(SHARED_FILE.into(), "version = 2\nnew = true".into())];
        assert!(Suite::from_files(files).unwrap_err().to_string().contains("version 2"));
    }
}
