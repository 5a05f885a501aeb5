//! Ranking skills for a prompt, by the words that they share with it.

use std::collections::{HashMap, HashSet};

use skillfetch_format::estimate_tokens;

use crate::{Catalog, Skill, xml};

const NAME_WEIGHT: f64 = 4.0;
/// For `tags`, `domains` and `triggers`, which an author writes for this very purpose.
const LABEL_WEIGHT: f64 = 3.0;
const DESCRIPTION_WEIGHT: f64 = 1.0;

/// Words of nearly every prompt, description or trigger.
const COMMON_WORDS: &str = "a about an and any are as ask asks at be by can do for from has have help how i in is it me my \
    need needs of on or please project skill that the this to use used user want wants what when with you your";

impl Catalog {
    /// The skills that bear on `prompt`, best first, as many as fit into `token_budget`:
    /// [`rank`](Self::rank), then [`fit`](Self::fit).
    pub fn select(&self, prompt: &str, token_budget: usize) -> Self {
        self.rank(prompt).fit(token_budget)
    }

    /// The skills that bear on `prompt`, best first. A word counts most in a skill's name, then in
    /// its `tags`, `domains` and `triggers`, then in its description, and more the fewer skills
    /// have it.
    pub fn rank(&self, prompt: &str) -> Self {
        let ranked = rank(&self.skills, prompt, Texts::of);
        Self {
            skills: ranked.into_iter().map(|index| self.skills[index].clone()).collect(),
            ..self.clone()
        }
    }

    /// The skills that fit, in their order, into `token_budget` estimated tokens of
    /// [`to_xml`](Self::to_xml).
    pub fn fit(&self, token_budget: usize) -> Self {
        let mut room = token_budget
            .saturating_sub(estimate_tokens(xml::OPENING) + estimate_tokens(xml::CLOSING));
        let fitting = self.skills.iter().filter_map(|skill| {
            room = room.checked_sub(estimate_tokens(&xml::element(skill)))?;
            Some(skill.clone())
        });
        Self { skills: fitting.collect(), ..self.clone() }
    }
}

/// What a skill is found by, whether it is installed or only offered.
#[derive(Debug)]
pub struct Texts<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its tags and the like.
    pub labels: Vec<String>,
    /// Its description.
    pub description: &'a str,
}

impl<'a> Texts<'a> {
    pub(crate) fn of(skill: &'a Skill) -> Self {
        let main = skill.head();
        let labels = [main.tags(), main.domains(), main.triggers()].concat();
        Self { name: skill.name(), labels, description: skill.description() }
    }
}

/// The indexes of the `skills` that bear on `prompt`, best first.
pub(crate) fn rank<'a, T>(
    skills: &'a [T],
    prompt: &str,
    texts: impl Fn(&'a T) -> Texts<'a>,
) -> Vec<usize> {
    let asked: HashSet<String> = words(prompt).chain(file_types(prompt)).collect();
    let matches: Vec<HashMap<String, f64>> =
        skills.iter().map(|skill| weights(&texts(skill), &asked)).collect();
    let mut holders: HashMap<&str, f64> = HashMap::new();
    for word in matches.iter().flat_map(HashMap::keys) {
        *holders.entry(word).or_default() += 1.0;
    }
    let total: f64 = skills.iter().map(|_| 1.0).sum();
    let score = |found: &HashMap<String, f64>| -> f64 {
        let mut parts: Vec<f64> = found
            .iter()
            .map(|(word, weight)| weight * (1.0 + total / holders[word.as_str()]).ln())
            .collect();
        // Summed in a fixed order, so that equal skills tie and keep their order by name.
        parts.sort_by(f64::total_cmp);
        parts.iter().sum()
    };
    let mut ranked: Vec<(usize, f64)> =
        matches.iter().map(score).enumerate().filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_by(|first, second| second.1.total_cmp(&first.1));
    ranked.into_iter().map(|(index, _)| index).collect()
}

/// The words of `asked` that `skill` has, each with the weight of the best place that has it.
fn weights(skill: &Texts<'_>, asked: &HashSet<String>) -> HashMap<String, f64> {
    let label_words =
        skill.labels.iter().flat_map(|label| match label.strip_prefix("file-type:") {
            Some(pattern) => file_types(pattern).collect::<Vec<_>>(),
            None => words(label).collect(),
        });
    // A later pair replaces an earlier one, so the weights rise.
    (words(skill.description).map(|word| (word, DESCRIPTION_WEIGHT)))
        .chain(label_words.map(|word| (word, LABEL_WEIGHT)))
        .chain(words(skill.name).map(|word| (word, NAME_WEIGHT)))
        .filter(|(word, _)| asked.contains(word))
        .collect()
}

/// `.py` for `*.py` and for `src/app.py`.
fn file_types(text: &str) -> impl Iterator<Item = String> {
    let names =
        text.split_whitespace().map(|name| name.trim_end_matches(|c: char| !c.is_alphanumeric()));
    names.filter_map(|name| Some(name[name.rfind('.')?..].to_lowercase()))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    // Chinese, Japanese and Thai have no spaces; pairs of characters stand in for their words.
    let is_unspaced = |c: char| matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{9FFF}');
    let characters: Vec<char> = text.chars().collect();
    let pairs: Vec<String> = characters
        .windows(2)
        .filter(|pair| pair.iter().all(|c| is_unspaced(*c)))
        .map(String::from_iter)
        .collect();
    (text.split(move |c: char| !c.is_alphanumeric() || is_unspaced(c)).map(str::to_lowercase))
        .filter(|word| !word.is_empty() && !COMMON_WORDS.split(' ').any(|common| common == word))
        .map(|word| stem(&word))
        .chain(pairs)
}

/// Makes `invoices`, `invoicing` and `invoice` alike. It is crude, but the same on both sides.
fn stem(word: &str) -> String {
    let without = |word: &'_ str, endings: &[&str]| -> String {
        let shorter = endings
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= 3));
        shorter.unwrap_or(word).to_owned()
    };
    let singular = if word.ends_with("ss") { word.to_owned() } else { without(word, &["s"]) };
    without(&singular, &["ing", "ed", "ie", "y", "e"])
}
