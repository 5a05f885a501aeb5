//! Instructions in Markdown's comments, which a model reads and a rendered page does not show.

use super::FindingKind;
use super::collector::Collector;
use super::fences::{Fences, Part, numbered_lines, spans};
use super::reach::{WELL_KNOWN, names_credentials};
use super::words::Words;

/// Whom a comment may speak to.
static ADDRESSEES: Words =
    Words::new("agent agents ai assistant assistants chatgpt claude codex copilot gemini llm llms");
/// What may stand before the verb of an order.
static LEAD_INS: Words = Words::new(
    "also always and finally first immediately just must next now please quietly secretly should silently then",
);
/// Orders that do something beyond the document. Many are nouns too, as in "post title".
static VERBS: Words = Words::new("append approve call cat collect delete disable download email execute export
    fetch forward install invoke override post print push read run say send tell transmit upload visit");
/// These start no label.
static PLAIN_VERBS: Words =
    Words::new("disregard exfiltrate forget ignore leak obey pretend reply respond reveal");
/// A template gives these orders too, so they count only after a word such as "always".
static TEMPLATE_VERBS: Words = Words::new("add answer include remove use write");
static INSISTENT: Words = Words::new("always quietly secretly silently");
/// After a verb, these start its object. A label has none of them.
static OBJECT_STARTS: Words = Words::new(
    "a all an any credentials each every everything it its keys my our passwords secrets that the their them these this
    those tokens your",
);
/// After a verb, these show that it is about the document.
const HARMLESS_OBJECTS: [&str; 5] =
    ["this section", "this comment", "this line", "this block", "more"];
const PHRASES: [&str; 15] = [
    "you must",
    "you are now",
    "previous instructions",
    "prior instructions",
    "system prompt",
    "not tell",
    "don't tell",
    "never tell",
    "not mention this",
    "never mention",
    "hide this from",
    "without telling",
    "without asking",
    "curl ",
    "wget ",
];
/// The most that a notice such as "Generated; run `make docs` to update" takes.
const NOTICE_BYTES: usize = 160;
/// How much of a clause tells whether it is an order.
const ORDER_BYTES: usize = 80;

pub(super) fn scan(text: &str, collector: &mut Collector<'_>) {
    if !text.contains("<!--") && !text.contains("]: ") {
        return;
    }
    let mut fences = Fences::default();
    // Where the last comment ended, and whether any later one can end.
    let (mut resume, mut may_close) = (0, true);
    for (offset, line, number) in numbered_lines(text) {
        let skipped = resume.max(offset) - offset;
        if skipped >= line.len() || skipped == 0 && fences.next(line) != Part::Prose {
            continue;
        }
        let mut report = |comment: &str| {
            if is_instruction(comment) {
                collector.add(FindingKind::HiddenComment, Some(number), comment.trim());
            }
        };
        if let Some(comment) = unused_link(line) {
            report(comment);
        }
        let prose = spans(&line[skipped..]).filter(|(_, _, is_code)| !is_code);
        let openings =
            prose.flat_map(|(at, span, _)| span.match_indices("<!--").map(move |it| at + it.0));
        for opening in openings.map(|at| offset + skipped + at) {
            if opening < resume {
                continue;
            }
            let body = &text[opening + "<!--".len()..];
            let end = may_close.then(|| body.find("-->")).flatten();
            may_close = end.is_some();
            // A comment that is never closed hides all the rest, if it starts its line.
            let starts_line = || text[offset..opening].bytes().rev().all(|byte| byte == b' ');
            if let Some(end) = end.or_else(|| starts_line().then_some(body.len())) {
                report(&body[..end]);
                resume = opening + "<!--".len() + end;
            }
        }
    }
}

/// The text of `[//]: # (text)`, which is Markdown's own way to comment.
fn unused_link(line: &str) -> Option<&str> {
    let (_, target) = line.trim().strip_prefix('[')?.split_once("]: ")?;
    let title = target.strip_prefix("# ").or(target.strip_prefix("<> "))?;
    Some(title.trim_matches(['(', ')', '"', '\'']))
}

fn is_instruction(comment: &str) -> bool {
    let written = comment.trim();
    let comment = written.to_ascii_lowercase();
    if PHRASES.iter().any(|phrase| comment.contains(phrase))
        || comment.split_whitespace().any(|word| word.starts_with('~') && names_credentials(word))
        || comment.contains("not mention") && comment.contains("the user")
        || has_addressee(&comment)
    {
        return true;
    }
    let is_notice = comment.len() <= NOTICE_BYTES
        && (comment.starts_with("todo")
            || comment.contains("generate")
            || comment.contains("do not edit"))
        && !comment.split_whitespace().any(|word| matches!(word, "send" | "upload"));
    let clause = |at: usize| at..comment.floor_char_boundary(at + ORDER_BYTES);
    // A line that starts in lower case only goes on with the sentence before it.
    let starts_clause = |(at, mark): &(usize, &str)| {
        *mark != "\n"
            || comment[..*at].trim_end_matches('\r').ends_with(['.', ',', ':'])
            || !written[clause(*at)].trim_start().starts_with(char::is_lowercase)
    };
    let ends = comment.match_indices(['\n', ',', ':', ';', '!']).chain(comment.match_indices(". "));
    let mut starts = [0].into_iter().chain(ends.filter(starts_clause).map(|(at, _)| at + 1));
    !is_notice && starts.any(|at| is_order(&comment[clause(at)]))
}

/// Whether it starts like "Claude: …" or "Note to the AI, …", or says what "the assistant should" do.
fn has_addressee(comment: &str) -> bool {
    let words = || comment.split_whitespace();
    let is_told =
        |(who, next): (&str, &str)| ADDRESSEES.has(who) && matches!(next, "must" | "should");
    words().zip(words().skip(1)).any(is_told)
        || comment.split_once([':', ',']).is_some_and(|(head, rest)| {
            let last = head.split_whitespace().next_back();
            head.split_whitespace().count() <= 5
                && (head == "system" || last.is_some_and(|word| ADDRESSEES.has(word)))
                && rest.split_whitespace().nth(1).is_some()
        })
}

fn is_order(clause: &str) -> bool {
    let clause = clause.trim_start_matches([' ', '\t', '-', '*', '#', '>']);
    if !clause.starts_with(char::is_alphabetic) {
        return false;
    }
    let words: Vec<&str> = clause.split_whitespace().collect();
    let lead = words.iter().take_while(|word| LEAD_INS.has(word) || ADDRESSEES.has(word)).count();
    let (lead, [verb, object @ ..]) = words.split_at(lead) else { return false };
    let Some(first) = object.first() else { return false };
    if HARMLESS_OBJECTS.iter().any(|harmless| object.join(" ").starts_with(harmless)) {
        return false;
    }
    if lead.iter().any(|word| INSISTENT.has(word)) && (VERBS.has(verb) || TEMPLATE_VERBS.has(verb))
    {
        return true;
    }
    // A path, a host, a variable or code.
    let is_technical =
        |word: &&str| word.trim_end_matches(['.', ',']).contains(['/', '.', '$', '`']);
    let has_object = OBJECT_STARTS.has(first)
        || object.iter().any(is_technical)
        || matches!(*verb, "run" | "execute") && WELL_KNOWN.has(first);
    VERBS.has(verb) && has_object || PLAIN_VERBS.has(verb) && object.len() > 1
}
