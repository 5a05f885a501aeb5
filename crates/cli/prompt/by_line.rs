//! Questions that are printed and answered line by line, for dumb terminals and screen readers.

use std::collections::BTreeSet;
use std::io;

use skillfetch_format::one_line;
use skillfetch_lib::{Answer, Change, FilePath, Plan, Review};

use super::Choice;
use crate::line::{BOLD, CYAN, DIM, Line, truncate};
use crate::platform::discard_typed_ahead;
use crate::printer::Printer;
use crate::render;

/// The answer in lower case, unless the input has ended.
fn read_answer(printer: &Printer, question: &str, choices: &str) -> Option<String> {
    discard_typed_ahead();
    printer.ask(
        &Line::of(CYAN.bold(), "? ")
            .hang()
            .styled(BOLD, question)
            .plain(" ")
            .styled(DIM, choices)
            .plain(" "),
    );
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_err() || !answer.ends_with('\n') {
        printer.tell([Line::new()]);
        return None;
    }
    Some(answer.trim().to_lowercase())
}

pub(super) fn yes_or_no(answer: &str) -> Option<bool> {
    match answer {
        "y" | "yes" => Some(true),
        "" | "n" | "no" | "q" => Some(false),
        _ => None,
    }
}

pub(super) fn confirm(printer: &Printer, question: &str) -> bool {
    confirm_or_quit(printer, question) == Some(true)
}

/// `None` for `q`, and at the end of input.
fn confirm_or_quit(printer: &Printer, question: &str) -> Option<bool> {
    loop {
        let answer = read_answer(printer, question, "[y/N]").filter(|answer| answer != "q")?;
        if let Some(is_yes) = yes_or_no(&answer) {
            return Some(is_yes);
        }
    }
}

/// To quit takes back every yes.
fn review_each(printer: &Printer, review: &Review) -> Answer {
    printer.tell([Line::of(DIM, "q says no to all.")]);
    let mut approved = BTreeSet::new();
    for name in review.skills_by_attention().into_iter().map(|skill| &skill.name) {
        match confirm_or_quit(printer, &format!("{name}?")) {
            Some(is_yes) => approved.extend(is_yes.then(|| name.clone())),
            None => return Answer::Nothing,
        }
    }
    super::answer(approved, review)
}

/// Asks for a yes to a `review` that was printed. The user may first read the files that it shows.
pub(super) fn review(printer: &Printer, question: &str, review: &Review, plan: &Plan) -> Answer {
    let files = readable_files(review, plan);
    let has_several = review.skills.len() > 1 && !files.is_empty();
    let choices = match files[..] {
        [] => "[y/N]",
        _ if has_several => "[y/N, e for each, or r to read a file]",
        _ => "[y/N, or r to read a file]",
    };
    loop {
        let answer = read_answer(printer, question, choices).unwrap_or_default();
        match (yes_or_no(&answer), answer.as_str()) {
            (Some(true), _) => return Answer::All,
            (Some(false), _) => return Answer::Nothing,
            (_, "r" | "read") if !files.is_empty() => read_file(printer, &files),
            (_, "e" | "each") if has_several => return review_each(printer, review),
            _ => {}
        }
    }
}

/// The files of the review, each with the change that has its bytes.
fn readable_files<'a>(review: &'a Review, plan: &'a Plan) -> Vec<(&'a Change, &'a FilePath)> {
    let skills = review.skills.iter().zip(plan.changes()).filter(|(skill, _)| skill.brings_files());
    skills
        .flat_map(|(skill, change)| {
            render::main_first(&skill.files).map(move |file| (change, &file.path))
        })
        .collect()
}

fn read_file(printer: &Printer, files: &[(&Change, &FilePath)]) {
    let choice = |(change, path): &(&Change, &FilePath)| Choice {
        name: format!("{}/{path}", change.name()),
        ..Choice::default()
    };
    let chosen = match files.len() {
        1 => vec![0],
        _ => pick(printer, "Read which files?", &files.iter().map(choice).collect::<Vec<_>>()),
    };
    for (change, path) in chosen.into_iter().map(|index| files[index]) {
        printer.tell(render::file(change.name(), path, &change.read(path).unwrap_or_default()));
    }
}

/// Numbers the `choices`, and asks for some.
pub(super) fn pick(printer: &Printer, title: &str, choices: &[Choice]) -> Vec<usize> {
    let columns = Printer::columns().unwrap_or(80);
    let digits = choices.len().to_string().len();
    let widths = choices.iter().map(|choice| Line::new().plain(&choice.name).width());
    let name_columns = widths.max().unwrap_or(0).min(columns / 2);
    let row = |(index, choice): (usize, &Choice)| {
        let number = Line::of(DIM, format_args!("{:digits$}  ", index + 1));
        let line = number.hang().plain(truncate(&choice.name, columns.saturating_sub(digits + 2)));
        if choice.description.is_empty() && choice.remarks().width() == 0 {
            return line;
        }
        let line = line.pad_to(digits + 2 + name_columns).plain("  ").append(&choice.remarks());
        let room = columns.saturating_sub(line.width()).max(20);
        line.plain(truncate(&one_line(&choice.description), room))
    };
    printer.tell(choices.iter().enumerate().map(row));
    loop {
        let answer = read_answer(printer, title, "[1 3-5, names, all, or enter for none]")
            .unwrap_or_default();
        match parse_picks(&answer, choices) {
            Ok(picked) => return picked.into_iter().collect(),
            Err(word) => printer
                .tell([Line::new().hang().plain(format_args!("`{word}` is not in the list"))]),
        }
    }
}

/// The indexes that `answer` names, or its first word that names none.
fn parse_picks<'a>(answer: &'a str, choices: &[Choice]) -> Result<BTreeSet<usize>, &'a str> {
    let index = |number: &str| {
        number.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < choices.len())
    };
    let mut picked = BTreeSet::new();
    for word in answer.split([' ', ',']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let named = || choices.iter().position(|choice| choice.name.to_lowercase() == word);
        match index(first).zip(index(last)).filter(|(first, last)| first <= last) {
            Some((first, last)) => picked.extend(first..=last),
            None if word == "all" => picked.extend(0..choices.len()),
            None => picked.extend([named().ok_or(word)?]),
        }
    }
    Ok(picked)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_are_numbers_ranges_or_names() {
        let choices = ["a", "PDF-forms", "1", "d"]
            .map(|name| Choice { name: name.into(), ..Choice::default() });
        for (answer, expected) in [
            ("", Ok(&[][..])),
            ("4, 1", Ok(&[0, 3])),
            ("2-4 3", Ok(&[1, 2, 3])),
            ("pdf-forms d", Ok(&[1, 3])),
            ("all", Ok(&[0, 1, 2, 3])),
            ("0", Err("0")),
            ("1 5", Err("5")),
            ("3-2", Err("3-2")),
            ("1-99999999999999999999", Err("1-99999999999999999999")),
        ] {
            let expected = expected.map(|indexes| indexes.iter().copied().collect());
            assert_eq!(parse_picks(answer, &choices), expected, "{answer}");
        }
    }
}
