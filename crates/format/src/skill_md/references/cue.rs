//! What the words around a path say about it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

/// How far before and after a path its sentence is read, in bytes.
const REACH: usize = 120;
/// How many of the words before it are looked at.
const MAX_WORDS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Cue(Cue),
    /// Says whose the path is.
    Owner,
    /// May stand between a verb and its object.
    Filler,
    /// Makes the path the place that something goes to.
    Preposition,
}

static WORDS: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    let lists = [
        (Word::Cue(Cue::See), "see consult refer 参考 参见 详见 参照"),
        (
            Word::Cue(Cue::Use),
            "read reads load loads open use using follow check run runs execute call invoke from \
             with via per described documented defined listed python python3 node bash sh uv \
             读取 阅读 执行 运行 使用 実行",
        ),
        (
            Word::Cue(Cue::Create),
            "create creates created write writes written generate generates generated save saves \
             saved put place store add append export output outputs produces touch mkdir tee \
             创建 生成 存到 写入",
        ),
        (Word::Cue(Cue::Example), "e.g eg like 例如 比如 えば"),
        (Word::Owner, "your project's project’s repo's repository's user's"),
        (Word::Filler, "a an the new file script folder directory called named -p"),
        (Word::Preposition, "to into as in at under"),
    ];
    lists.iter().flat_map(|(kind, list)| list.split(' ').map(|word| (word, *kind))).collect()
});

/// After a path, these say that it need not exist, or is not the skill's.
const DOUBTS: [&str; 11] = [
    "exists",
    "if present",
    "if it exists",
    "if exists",
    "if any",
    "if available",
    "would ",
    "in your ",
    "in the project",
    "in the repo",
    "of your ",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    /// The reader is sent to it, as to a further page.
    See,
    /// It is to be read or run.
    Use,
    /// It is to be written.
    Create,
    /// It is an example, optional, or the project's.
    Example,
    None,
}

fn look_up(word: &str) -> Option<Word> {
    // Chinese and Japanese have no spaces, so there the last two characters of a run count.
    let last_two = || WORDS.get(&word[word.char_indices().nth_back(1)?.0..]);
    WORDS.get(word).or_else(|| (!word.is_ascii()).then(last_two)?).copied()
}

impl Cue {
    /// For the path at `span` of `text`.
    pub(super) fn around(text: &str, span: Range<usize>) -> Self {
        let before = &text[text.floor_char_boundary(span.start.saturating_sub(REACH))..span.start];
        let before = before.rsplit('\n').next().unwrap_or_default().to_lowercase();
        let after = text[span.end..text.floor_char_boundary(span.end + REACH)]
            .trim_start_matches([' ', '`', '*', '_', '(', ',', '"']);
        let after =
            ["script ", "file "].iter().find_map(|noun| after.strip_prefix(noun)).unwrap_or(after);
        if DOUBTS.iter().any(|doubt| after.starts_with(doubt)) {
            return Self::Example;
        }
        let label = before.trim_start_matches([' ', '-', '*', '_', '>']).split_once(':');
        let label = label.map(|(label, _)| label.trim_end_matches(['*', '_']));
        // `Examples: references/examples.md` says where the examples are.
        let is_labelled_example =
            matches!(label, Some("example" | "examples")) && !text[span].contains("example");
        match Self::of_sentence(&before) {
            Self::None if is_labelled_example => Self::Example,
            Self::None if label == Some("output") => Self::Create,
            cue => cue,
        }
    }

    /// The nearest word that tells, in the sentence that `before` ends with.
    fn of_sentence(before: &str) -> Self {
        let is_gap =
            |c: char| matches!(c, ' ' | '\t' | '`' | '*' | '"' | '(' | '[' | '（' | '，' | '：');
        let words = before.rsplit(is_gap).filter(|word| !word.is_empty());
        let mut words = words.take(MAX_WORDS).enumerate().peekable();
        // Whether a verb that came now would have the path as its object, or as its destination.
        let (mut is_object, mut is_destination) = (true, false);
        while let Some((distance, written)) = words.next() {
            let word = written.trim_end_matches(['.', ',', ':', ';']);
            let previous = words.peek().map_or("", |(_, word)| word);
            let ends_clause = word != written || matches!(word, "|" | "-" | "–" | "—" | "→");
            match (previous, word, look_up(word)) {
                ("for", "example" | "instance", _)
                | ("such", "as", _)
                | (.., Some(Word::Cue(Self::Example))) => return Self::Example,
                (.., Some(Word::Owner)) if distance < 2 => return Self::Example,
                // At a line's start, `>` opens a quotation.
                (_, ">" | ">>" | "-o" | "--out" | "--output", _)
                    if distance == 0 && !matches!(previous, "" | ">") =>
                {
                    return Self::Create;
                }
                _ if written.ends_with(['.', '。']) => break,
                (.., Some(Word::Cue(cue @ (Self::See | Self::Use)))) => return cue,
                _ if ends_clause => (is_object, is_destination) = (false, false),
                (.., Some(Word::Cue(Self::Create))) if is_object || is_destination => {
                    return Self::Create;
                }
                (.., Some(Word::Filler)) => {}
                (.., kind) => {
                    is_destination |= is_object && kind == Some(Word::Preposition);
                    is_object = false;
                }
            }
        }
        Self::None
    }
}
