//! How a web page points to its llms.txt or its index.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use url::Url;

use crate::{decode_text, link};

/// Each costs requests, and a page has no more than an llms.txt and its indexes to name.
const MAX_POINTERS: usize = 8;

/// `describedby` also names other things, such as RDF, so its target must look like a text file.
fn points_to_listing(relations: &str, target: &str) -> bool {
    relations.split_whitespace().any(|relation| match relation.to_ascii_lowercase().as_str() {
        "llms-txt" | "llms.txt" | "agent-skills" => true,
        "describedby" => target.to_ascii_lowercase().contains(".txt"),
        _ => false,
    })
}

/// Each llms.txt and index that a `Link` header of the page at `base` names.
pub fn listing_in_link_header(header: &str, base: &Url) -> Vec<Url> {
    let pointers = header.split('<').skip(1).filter_map(|value| {
        let (target, parameters) = value.split_once('>')?;
        let relations = parameters.split([';', ',']).find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            name.trim().eq_ignore_ascii_case("rel").then(|| value.trim().trim_matches('"'))
        })?;
        pointer(relations, target, base)
    });
    pointers.take(MAX_POINTERS).collect()
}

/// Each llms.txt and index that a `<link>` or `<meta>` of the page at `base` names.
pub fn listing_in_page(html: &[u8], base: &Url) -> Vec<Url> {
    // Whole tokens would keep every attribute of a tag, however many it has.
    let mut tag = Tag::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        let (relations, target) = tag.read(&event)?;
        pointer(&relations, &target, base)
    });
    // Without this, markup inside a script would count as tags.
    emitter.naively_switch_states(true);
    let html = decode_text(html);
    Tokenizer::new_with_emitter(html.as_ref(), emitter).flatten().take(MAX_POINTERS).collect()
}

fn pointer(relations: &str, target: &str, base: &Url) -> Option<Url> {
    points_to_listing(relations, target).then(|| link::resolve(base, target).ok())?
}

/// The start tag that is being read.
#[derive(Default)]
struct Tag {
    /// The attributes that hold its relation and its target.
    names: Option<[&'static str; 2]>,
    values: [Option<String>; 2],
    current: Option<usize>,
}

impl Tag {
    /// Gives the relations and the target at the end of a tag that has both.
    fn read(&mut self, event: &CallbackEvent<'_>) -> Option<(String, String)> {
        match *event {
            CallbackEvent::OpenStartTag { name } => {
                let names = match name {
                    b"link" => Some(["rel", "href"]),
                    b"meta" => Some(["name", "content"]),
                    _ => None,
                };
                *self = Self { names, ..Self::default() };
            }
            CallbackEvent::AttributeName { name } => {
                self.current = self.names?.iter().position(|known| known.as_bytes() == name);
            }
            CallbackEvent::AttributeValue { value } => {
                self.values[self.current?]
                    .get_or_insert(String::from_utf8_lossy(value).into_owned());
            }
            CallbackEvent::CloseStartTag { .. } => {
                let [relations, target] = std::mem::take(self).values;
                return relations.zip(target);
            }
            _ => {}
        }
        None
    }
}
