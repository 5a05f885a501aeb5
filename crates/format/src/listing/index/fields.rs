//! Finding an entry's link under names that no specification has.
//!
//! A field's name is read as words, so `skill_url`, `skillUrl` and `Skill-URL` are one. It counts
//! if one word says "link", and the others name nothing but the skill itself: `icon_url` is of
//! something else.

use serde_json::{Map, Value};
use url::Url;

use crate::link::{self, Shape};
use crate::text::excerpt;

const LINK_WORDS: &str = "url urls uri href link links path src location endpoint download";
pub(super) const OWN_WORDS: &str = "skill skillmd md markdown file main entry entrypoint content source raw \
                         archive zip bundle package artifact download install canonical hex value";
/// Pages about the skill, and other skills.
const FOREIGN_WORDS: &str = "home homepage docs documentation example examples related requires \
                             parent template tool icon logo image";

pub(super) type Fields = Map<String, Value>;

/// The lower-case words of a field's name.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars().take(100) {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.replace("sha 256", "sha256").split_whitespace().map(str::to_owned).collect()
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// A string of an entry, or of an object in it.
struct Field<'a> {
    /// The key of that object.
    parent: Option<&'a str>,
    key: &'a str,
    text: &'a str,
}

impl Field<'_> {
    fn name(&self) -> String {
        let key = excerpt(self.key, 40);
        self.parent.map_or(key.to_string(), |parent| format!("{}.{key}", excerpt(parent, 40)))
    }
}

/// Each string with the words of its name, which start with those of its object's.
fn strings(fields: &Fields) -> impl Iterator<Item = (Field<'_>, Vec<String>)> {
    let all = fields.iter().flat_map(|(key, value)| {
        let inner = value.as_object().into_iter().flatten();
        let inner = inner.map(move |(inner, value)| (Some(key.as_str()), inner, value));
        [(None, key, value)].into_iter().chain(inner)
    });
    all.filter_map(|(parent, key, value)| {
        let field = Field { parent, key, text: value.as_str()?.trim() };
        Some((field, parent.into_iter().chain([key.as_str()]).flat_map(words).collect()))
    })
}

/// How plainly a field gives the skill's link, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Name,
    Target,
    NameAndTarget,
}

pub(super) struct FoundLink {
    /// The field's name, for a message.
    pub(super) name: String,
    pub(super) url: Url,
    /// The words of that name, with which the name of its hash may start.
    pub(super) words: Vec<String>,
}

/// The one field that most plainly links the skill. Two that differ are an error.
pub(super) fn link(fields: &Fields, base: &Url) -> Result<Option<FoundLink>, String> {
    let (mut best, mut rival): (Option<(Sign, FoundLink)>, _) = (None, None);
    for (field, words) in strings(fields) {
        let is_link = words.iter().any(|word| is_in(LINK_WORDS, word));
        let is_own = words.iter().all(|word| is_in(LINK_WORDS, word) || is_in(OWN_WORDS, word));
        if !(is_link || is_own)
            || words.iter().any(|word| is_in(FOREIGN_WORDS, word))
            || field.text.contains('\n')
            || !field.text.contains(['/', '.'])
            || !is_link && field.text.contains(' ')
        {
            continue;
        }
        let Ok(url) = link::resolve_to_file(base, field.text) else { continue };
        let is_file =
            matches!(link::shape(&url), Shape::SkillMd | Shape::Archive | Shape::FlatSkill);
        let sign = match () {
            () if is_own && is_file => Sign::NameAndTarget,
            () if is_file && field.text.to_ascii_lowercase().contains("skill.md") => Sign::Target,
            // A skill's `source_url` is as a rule its repository.
            () if is_own && is_link && !words.iter().any(|word| word == "source") => Sign::Name,
            () => continue,
        };
        match &best {
            Some((known, first)) if *known == sign && first.url != url => {
                rival = Some(field.name());
            }
            Some((known, _)) if *known >= sign => {}
            _ => (best, rival) = (Some((sign, FoundLink { name: field.name(), url, words })), None),
        }
    }
    match (best, rival) {
        (Some((_, first)), Some(rival)) => {
            Err(format!("it has no `url`, and `{}` and `{rival}` link different files", first.name))
        }
        (best, _) => Ok(best.map(|(_, found)| found)),
    }
}

/// Whether `key` is `name`, give or take case and punctuation.
pub(super) fn is_spelled(key: &str, name: &str) -> bool {
    let letters = |text| str::chars(text).filter(|c| !"-_ .".contains(*c));
    letters(key).map(|c| c.to_ascii_lowercase()).eq(letters(name))
}
