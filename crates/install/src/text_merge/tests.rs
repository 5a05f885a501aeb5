use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillfetch_format::decode_text;

use super::saved_text::Encoding;
use super::*;

#[test]
fn the_way_a_file_was_saved_is_no_change_to_its_lines() {
    for (base, ours, theirs, merged) in [
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "\u{feff}A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "a\r\nb\r\nc\r\nd\n", "A\nb\nc\n", "A\r\nb\r\nc\r\nd\r\n"),
        ("a\nb\nc\n", "A\rb\rc\r", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "a\r\nb\r\nC\r\n", "A\r\nb\r\nC\r\n"),
        ("a\nb\r\nc\n", "A\nb\r\nc\n", "a\nb\r\nC\n", "A\nb\r\nC\n"),
        ("a\nb\nc", "A\nb\nc\n", "a\nb\nC", "A\nb\nC\n"),
        ("a\nb\nc\n", "A\nb\nc", "a\nb\nc\nd\n", "A\nb\nc\nd"),
        ("a\nb\nc\n", "A\nb\nc", "a\nb\nc\n\n", "A\nb\nc\n\n"),
    ] {
        let outcome = merge_text(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
        assert_eq!(outcome.map(String::from_utf8), Ok(Ok(merged.to_owned())), "{ours:?}");
    }
}

#[test]
fn what_cannot_be_merged_is_refused_with_its_cause() {
    let long = "\r\n\r".repeat(MAX_LINES / 2 + 1);
    for (ours, cause) in [
        (&b"x\na\nb\nc\nd\nmine\n"[..], Unmergeable::Overlaps(vec![6])),
        (b"a\nb\nc\nmine\ne\n", Unmergeable::Overlaps(vec![4])),
        (b"caf\xE9\nb\nc\nd\ne\n", Unmergeable::NotText),
        (b"a\0\nb\nc\nd\ne\n", Unmergeable::NotText),
        (long.as_bytes(), Unmergeable::TooLarge),
    ] {
        assert_eq!(merge_text(b"a\nb\nc\nd\ne\n", ours, b"a\nb\nc\nd\nE\n"), Err(cause));
    }
}

/// One side's doing: for each line of the base and for its end, how many lines it puts before that,
/// and whether it deletes it. Then how it saves the file.
type Side = (Vec<(usize, bool)>, &'static str, bool, Encoding);

fn side() -> impl Strategy<Value = Side> {
    let change = prop_oneof![14 => Just((0, false)), 1 => (0..3_usize, any::<bool>())];
    let encodings = &[Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Le, Encoding::Utf16Be];
    (prop::collection::vec(change, 25), select(&["\n", "\r\n"]), any::<bool>(), select(encodings))
}

/// Each line that it adds is unique, and starts with `mark`.
fn edit(base: &[String], (changes, ..): &Side, mark: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, (added, is_deleted)) in changes.iter().enumerate().take(base.len() + 1) {
        lines.extend((0..*added).map(|number| format!("{mark} {index}.{number}")));
        lines.extend(base.get(index).filter(|_| !is_deleted).cloned());
    }
    lines
}

fn save(lines: &[String], (_, ending, is_open, encoding): &Side) -> Vec<u8> {
    let is_closed = lines.last().is_some_and(|last| !is_open || last.is_empty());
    encoding.encode(&(lines.join(ending) + if is_closed { ending } else { "" }))
}

#[test]
fn a_merge_never_loses_a_line_of_either_side_in_silence() {
    // Repeated lines let a diff align the files in more than one way.
    let lines = prop::collection::vec(select(&[None, None, Some(""), Some("```")]), 0..24);
    let config = Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..Config::default()
    };
    let (successes, refusals) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let outcome =
        TestRunner::new(config).run(&(lines, [side(), side(), side()]), |(lines, sides)| {
            let line = |(index, line): (usize, Option<&str>)| {
                line.map_or(format!("base {index}"), str::to_owned)
            };
            let base: Vec<String> = lines.into_iter().enumerate().map(line).collect();
            let (ours, theirs) = (edit(&base, &sides[1], "ours"), edit(&base, &sides[2], "theirs"));
            let outcome = merge_text(
                &save(&base, &sides[0]),
                &save(&ours, &sides[1]),
                &save(&theirs, &sides[2]),
            );
            let bytes = match outcome {
                Ok(bytes) => bytes,
                Err(cause) => {
                    prop_assert!(
                        matches!(cause, Unmergeable::Overlaps(places) if !places.is_empty())
                    );
                    prop_assert!(ours != base && theirs != base && ours != theirs);
                    refusals.set(refusals.get() + 1);
                    return Ok(());
                }
            };
            successes.set(successes.get() + u32::from(ours != base && theirs != base));
            let merged: Vec<String> = decode_text(&bytes).lines().map(str::to_owned).collect();
            for (side, other, mark) in [(&ours, &theirs, "ours"), (&theirs, &ours, "theirs")] {
                // In order: all that this side added, and all of the base that neither deleted.
                let is_due = |line: &&String| {
                    line.starts_with(mark) || line.starts_with("base") && other.contains(line)
                };
                let is_own = |line: &&String| line.starts_with(mark) || line.starts_with("base");
                let due: Vec<_> = side.iter().filter(is_due).collect();
                prop_assert_eq!(merged.iter().filter(is_own).collect::<Vec<_>>(), due);
            }
            for repeated in ["", "```"] {
                let [base, ours, theirs, merged] = [&base, &ours, &theirs, &merged]
                    .map(|lines| lines.iter().filter(|line| *line == repeated).count());
                prop_assert!(merged + base >= ours + theirs && merged <= base);
            }
            prop_assert!(merged.iter().all(|line| ours.contains(line) || theirs.contains(line)));
            Ok(())
        });
    outcome.unwrap();
    // Refusing everything would lose nothing either.
    assert!(successes.get() > 500 && refusals.get() > 100, "{successes:?} {refusals:?}");
}
