//! Searching a registry of skills. All that it answers is a stranger's text.

use serde::Serialize;
use serde_json::Value;
use skillfetch_format::{
    ByteSize, Error, ErrorKind, GITHUB, Result, SkillName, Source, Url, decode_text, excerpt,
    is_plain_web_url, one_line,
};

use crate::Client;

/// A page of results is a few kilobytes, and parsed JSON takes many times its size.
const MAX_ANSWER_BYTES: u64 = 2 << 20;
const MAX_SOURCE_BYTES: usize = 500;
const MAX_NAME_CHARACTERS: usize = 200;
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;

/// What [`Client::search_registry`] found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RegistryResults {
    /// The skills, in the registry's order.
    pub skills: Vec<RegistrySkill>,
    /// How many results have no name, or no source that a registry may name.
    pub left_out: usize,
}

/// A skill that a registry lists. Nothing has checked that its source has it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RegistrySkill {
    /// Its name, as the registry has it: print it through [`visible`](crate::visible).
    pub name: String,
    /// Its description, likewise, if the registry gives one.
    pub description: Option<String>,
    /// A site or a repository on the web, for [`Client::resolve_source`].
    pub source: String,
    /// How often the registry says that it was installed.
    pub installs: Option<u64>,
    /// The command that offers it, which is safe to paste into any shell.
    pub install: String,
}

impl Client {
    /// The registry of the user's configuration, or else the public one.
    pub fn registry(&self) -> &Url {
        &self.0.config.registry.0
    }

    /// Sends `text` to the registry at the base URL `registry`, and gives at most `limit` skills.
    /// No other operation asks a registry. Neither the query nor the answer is cached.
    pub async fn search_registry(
        &self,
        registry: &Url,
        text: &str,
        limit: u32,
    ) -> Result<RegistryResults> {
        let url = query_url(registry, text, limit)?;
        let site = Source::site(registry.clone());
        let mut inspector = self.0.fetcher.inspector(Some(&site), &self.0.grants);
        let answer = inspector.listing(&url).await.map_err(|error| match error.kind() {
            ErrorKind::Offline => Error::new(ErrorKind::Offline, "a search needs the network")
                .with_hint("run again without --offline"),
            _ => error,
        })?;
        inspector.follow(&answer);
        let results = results_in(answer.body()?).map_err(|error| error.context(registry))?;

        let mut found = RegistryResults::default();
        for result in &results {
            if found.skills.len() >= limit as usize {
                break;
            }
            match RegistrySkill::of(result, |url| inspector.may_lead_to(url)) {
                Some(skill) => found.skills.push(skill),
                None => found.left_out += 1,
            }
        }
        Ok(found)
    }
}

fn query_url(registry: &Url, text: &str, limit: u32) -> Result<Url> {
    let text = one_line(text);
    if text.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "there are no words to search for"));
    }
    let mut url = registry.clone();
    url.set_path(&format!("{}/api/search", registry.path().trim_end_matches('/')));
    url.query_pairs_mut().append_pair("q", &text).append_pair("limit", &limit.to_string());
    Ok(url)
}

/// The protocol is undocumented, so only the list itself must be there.
fn results_in(body: &[u8]) -> Result<Vec<Value>> {
    if body.len() as u64 > MAX_ANSWER_BYTES {
        let message = format!("its answer is larger than {}", ByteSize(MAX_ANSWER_BYTES));
        return Err(Error::new(ErrorKind::Limit, message).with_hint("ask for fewer with --limit"));
    }
    let mut answer: Value = serde_json::from_str(&decode_text(body)).unwrap_or_default();
    match answer.get_mut("skills").map(Value::take) {
        Some(Value::Array(results)) => Ok(results),
        // That is how servers written in Go spell an empty list.
        Some(Value::Null) => Ok(Vec::new()),
        _ => Err(Error::new(ErrorKind::InvalidContent, "its answer is no JSON list of skills")
            .with_hint("give the registry's base URL, without /api/search")),
    }
}

impl RegistrySkill {
    fn of(result: &Value, may_lead_to: impl Fn(&Url) -> bool) -> Option<Self> {
        let text = |key: &str| result[key].as_str().map(str::trim).filter(|text| !text.is_empty());
        let name = excerpt(text("name")?, MAX_NAME_CHARACTERS).into_owned();
        let source = text("source").or(text("id"))?;
        let source_argument = source_argument(source)?;
        let parsed = Source::shorthand(source, GITHUB)
            .map_or_else(|| source.parse(), |(_, repository)| repository)
            .ok()?;
        // Folders and SSH are reached with the user's own files and keys.
        if !is_plain_web_url(parsed.url()) || !may_lead_to(parsed.url()) {
            return None;
        }
        let skill_argument = SkillName::shell_argument(&name)?;
        Some(Self {
            install: format!("skillfetch add {source_argument} --skill {skill_argument}"),
            name,
            description: text("description")
                .map(|text| one_line(&excerpt(text, MAX_DESCRIPTION_CHARACTERS))),
            source: source.to_owned(),
            installs: result["installs"].as_u64().or_else(|| text("installs")?.parse().ok()),
        })
    }
}

/// `source` as one word of a command. No way of quoting holds in sh, fish, PowerShell and cmd alike,
/// so only characters pass that none of them acts on between double quotes.
fn source_argument(source: &str) -> Option<String> {
    let has_only =
        |signs: &str| source.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c));
    let is_usable = source.len() <= MAX_SOURCE_BYTES
        && source.starts_with(|c: char| c.is_ascii_alphanumeric())
        && has_only("-._/:+#?=~");
    is_usable.then(|| if has_only("-._/:") { source.to_owned() } else { format!("\"{source}\"") })
}
