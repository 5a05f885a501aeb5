//! The only module that knows the YAML parser.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};
use serde_saphyr::granit_parser::{ErrorKind, Event, Parser, StructureStyle};
use serde_saphyr::{ExternalMessageSource, NonFiniteFloatPolicy, Options, Spanned};

use super::{Frontmatter, SkillMd, split};
use crate::diagnostic::Position;
use crate::text::{decode_text, excerpt};
use crate::{Code, Diagnostic};

/// The budget is fixed: it guards the parser, and real frontmatter comes nowhere near it.
const MAX_DEPTH: usize = 32;
const MAX_ALIASES: usize = 100;
const MAX_NODES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 1 << 20;

/// A YAML value that still knows where its numbers were written.
enum Node {
    Plain(Value),
    Number(Option<Number>),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<Node>, Spanned<Node>)>),
}

/// Parses a mapping that starts on `first_line` of its file. A breach of the budget has
/// [`Code::Limit`], and any other failure [`Code::InvalidYaml`].
pub(super) fn parse(yaml: &str, first_line: usize) -> Result<Frontmatter, Diagnostic> {
    let options = options(NonFiniteFloatPolicy::AsString);
    let line_in_file = |line: u64| first_line + usize::try_from(line).unwrap_or(1).max(1) - 1;
    let root: Node = serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
        let position = error.location().map_or(Position::line(first_line), |location| Position {
            line: line_in_file(location.line()),
            column: usize::try_from(location.column()).unwrap_or(1).max(1),
        });
        describe(&error).at(position)
    })?;
    let mut frontmatter = Frontmatter::default();
    match root {
        Node::Plain(Value::Null) => {}
        Node::Map(pairs) => {
            for (key, value) in pairs {
                let line = line_in_file(key.referenced.line());
                let key = key_text(key, yaml);
                frontmatter.lines.insert(key.clone(), line);
                frontmatter.fields.insert(key, to_json(value, yaml));
            }
        }
        _ => {
            let cause = Diagnostic::error(Code::InvalidYaml, "expected `key: value` lines");
            return Err(cause.at(Position::line(first_line)));
        }
    }
    Ok(frontmatter)
}

impl SkillMd {
    /// The frontmatter of a file that [parses](Self::parse), as a YAML 1.2 parser reads it: `1.10` is
    /// the number 1.1, and nothing is repaired. A value that JSON lacks, such as `.inf`, is an error.
    #[doc(hidden)]
    pub fn plain_frontmatter(bytes: &[u8]) -> Result<Value, Diagnostic> {
        let text = decode_text(bytes).replace("\r\n", "\n");
        let parts = split(&text, &mut Vec::new())?;
        let mut options = options(NonFiniteFloatPolicy::Reject);
        // In YAML 1.2, `1_000` and `0X1F` are text.
        options.allow_numeric_underscores = false;
        options.lowercase_radix_prefixes_only = true;
        serde_saphyr::from_str_with_options(parts.yaml, options).map_err(|error| describe(&error))
    }
}

fn options(non_finite_floats: NonFiniteFloatPolicy) -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        non_finite_float_policy: non_finite_floats,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            // It would refuse the last alias that the count above allows.
            enforce_alias_anchor_ratio: false,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
        },
    }
}

fn describe(error: &serde_saphyr::Error) -> Diagnostic {
    let error = error.original_error();
    // The scanner reads ahead, and meets its own bound on brackets before the budget sees them.
    let is_too_deep = matches!(
        error,
        serde_saphyr::Error::ExternalMessage { source, .. }
            if matches!(&**source, ExternalMessageSource::Parser(cause) if *cause.kind() == ErrorKind::RecursionLimitExceeded)
    );
    if is_too_deep
        || error.budget_breach().is_some()
        || matches!(error, serde_saphyr::Error::AliasReplayLimitExceeded { .. })
    {
        let message = format!(
            "the frontmatter is over the YAML limit of {MAX_DEPTH} levels, {MAX_ALIASES} aliases, \
             {MAX_NODES} values or 1 MiB once expanded"
        );
        return Diagnostic::error(Code::Limit, message);
    }
    let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let cause = message.split(" at line ").next().unwrap_or_default();
    Diagnostic::error(Code::InvalidYaml, excerpt(cause, 120))
}

fn key_text(key: Spanned<Node>, yaml: &str) -> String {
    match to_json(key, yaml) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn to_json(node: Spanned<Node>, yaml: &str) -> Value {
    match node.value {
        Node::Plain(value) => value,
        Node::Number(number) => {
            let span = node.defined.span();
            let written = span.byte_offset().zip(span.byte_len()).and_then(|(start, length)| {
                yaml.get(usize::try_from(start).ok()?..usize::try_from(start + length).ok()?)
            });
            // Version 1.10 is not version 1.1.
            match (number, written) {
                (Some(number), Some(written)) if number.to_string() == written => number.into(),
                (_, Some(written)) => written.into(),
                (number, None) => number.into(),
            }
        }
        Node::List(items) => items.into_iter().map(|item| to_json(item, yaml)).collect(),
        Node::Map(pairs) => pairs
            .into_iter()
            .map(|(key, value)| (key_text(key, yaml), to_json(value, yaml)))
            .collect(),
    }
}

/// The first use of valid YAML that `skills-ref` rejects, because it reads only StrictYAML.
pub(super) fn feature_beyond_strict(yaml: &str, first_line: usize) -> Option<Diagnostic> {
    Parser::new_from_str(yaml).map_while(Result::ok).find_map(|(event, span)| {
        let feature = match event {
            Event::SequenceStart { style: StructureStyle::Flow, .. }
            | Event::MappingStart { style: StructureStyle::Flow, .. } => "`[...]` or `{...}`",
            Event::Scalar { anchor_id, ref tag, .. }
            | Event::SequenceStart { anchor_id, ref tag, .. }
            | Event::MappingStart { anchor_id, ref tag, .. }
                if anchor_id != 0 || tag.is_some() =>
            {
                "an anchor or a tag"
            }
            _ => return None,
        };
        let position =
            Position { line: first_line + span.start.line() - 1, column: span.start.col() + 1 };
        let message = format!("the reference validator rejects {feature}; write plain block YAML");
        Some(Diagnostic::warning(Code::YamlFeature, message).at(position))
    })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Plain(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Plain(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Plain(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Number(Some(value.into())))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Number(Some(value.into())))
    }

    fn visit_i128<E>(self, _: i128) -> Result<Node, E> {
        Ok(Node::Number(None))
    }

    fn visit_u128<E>(self, _: u128) -> Result<Node, E> {
        Ok(Node::Number(None))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Number(Number::from_f64(value)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Node::Map)
    }
}
