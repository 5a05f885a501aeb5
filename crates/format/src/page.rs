//! How a web page points to its llms.txt or its index.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use url::Url;

use crate::{decode_text, link};

/// `describedby` also names other things, such as RDF, so its target must look like a text file.
fn points_to_listing(relations: &str, target: &str) -> bool {
    relations.split_whitespace().any(|relation| match relation.to_ascii_lowercase().as_str() {
        "llms-txt" | "llms.txt" | "agent-skills" => true,
        "describedby" => target.to_ascii_lowercase().contains(".txt"),
        _ => false,
    })
}

/// The llms.txt or the index that a `Link` header of the page at `base` names.
pub fn listing_in_link_header(header: &str, base: &Url) -> Option<Url> {
    header.split('<').skip(1).find_map(|value| {
        let (target, parameters) = value.split_once('>')?;
        let relations = parameters.split([';', ',']).find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            name.trim().eq_ignore_ascii_case("rel").then(|| value.trim().trim_matches('"'))
        })?;
        link::resolve(base, target).ok().filter(|_| points_to_listing(relations, target))
    })
}

/// The llms.txt or the index that a `<link>` or `<meta>` of the page at `base` names.
pub fn listing_in_page(html: &[u8], base: &Url) -> Option<Url> {
    let html = decode_text(html);
    let mut emitter = DefaultEmitter::default();
    // Without this, markup inside a script would count as tags.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html.as_ref(), emitter).flatten().find_map(|token| {
        let Token::StartTag(tag) = token else {
            return None;
        };
        let attribute = |name: &str| str::from_utf8(tag.attributes.get(name.as_bytes())?).ok();
        let (relations, target) = match tag.name.as_slice() {
            b"link" => (attribute("rel")?, attribute("href")?),
            b"meta" => (attribute("name")?, attribute("content")?),
            _ => return None,
        };
        link::resolve(base, target).ok().filter(|_| points_to_listing(relations, target))
    })
}
