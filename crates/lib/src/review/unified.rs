//! A unified diff whose cost is bounded, however large the two texts are.

use std::ops::Range;
use std::time::Duration;

use similar::{ChangeTag, DiffTag, TextDiff, group_diff_ops};

use super::diff::DiffLine;

const CONTEXT_LINES: usize = 3;
/// The most lines of each text that are compared, from the first that differs.
const WINDOW_LINES: usize = 100_000;
/// What a diff may take for each line that it is allowed. Out of time, it gets coarser but stays correct.
const TIME_PER_LINE: Duration = Duration::from_micros(400);
const BYTES_PER_LINE: usize = 160;

/// At most `max_lines` lines, and then [`DiffLine::Cut`] if there would be more.
pub(super) fn diff(old: &str, new: &str, max_lines: usize) -> Vec<DiffLine> {
    diff_within(old, new, max_lines, TIME_PER_LINE * u32::try_from(max_lines).unwrap_or(u32::MAX))
}

fn diff_within(old: &str, new: &str, max_lines: usize, patience: Duration) -> Vec<DiffLine> {
    let is_same = |(old, new): &(&str, &str)| old == new;
    let counts = [old, new].map(|text| text.lines().count());
    let same_start = old.lines().zip(new.lines()).take_while(is_same).count();
    let rest = old.lines().rev().zip(new.lines().rev()).take(counts[0].min(counts[1]) - same_start);
    let same_end = rest.take_while(is_same).count();
    let skipped = same_start.saturating_sub(CONTEXT_LINES);
    let lengths = counts.map(|count| count - skipped - same_end.saturating_sub(CONTEXT_LINES));
    let [old, new] = [(old, lengths[0]), (new, lengths[1])].map(|(text, length)| {
        text.lines().skip(skipped).take(length.min(WINDOW_LINES)).collect::<Vec<_>>()
    });

    let diff = TextDiff::configure().timeout(patience).diff_slices(&old, &new);
    let (mut lines, mut bytes_left) = (Vec::new(), max_lines * BYTES_PER_LINE);
    let [is_old_cut, is_new_cut] = lengths.map(|length| length > WINDOW_LINES);
    let mut is_cut = is_old_cut || is_new_cut;
    let mut ops = diff.ops().to_vec();
    // What one window has beyond the other's end may well be in the other text too.
    ops.pop_if(|op| match op.tag() {
        DiffTag::Delete => is_new_cut,
        DiffTag::Insert => is_old_cut,
        DiffTag::Equal | DiffTag::Replace => false,
    });
    for hunk in group_diff_ops(ops, CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old = span(skipped, first.old_range().start..last.old_range().end);
        let new = span(skipped, first.new_range().start..last.new_range().end);
        lines.push(DiffLine::Hunk(format!("@@ -{old} +{new} @@")));
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            if lines.len() >= max_lines || bytes_left == 0 {
                lines.truncate(max_lines);
                lines.push(DiffLine::Cut);
                return lines;
            }
            // One long line must leave room for the one that replaces it.
            let (text, room) = (change.value(), bytes_left.min(max_lines * BYTES_PER_LINE / 4));
            let shown = text[..text.floor_char_boundary(room)].to_owned();
            is_cut |= shown.len() < text.len();
            bytes_left -= text.len().min(room);
            lines.push(match change.tag() {
                ChangeTag::Equal => DiffLine::Context(shown),
                ChangeTag::Delete => DiffLine::Removed(shown),
                ChangeTag::Insert => DiffLine::Added(shown),
            });
        }
    }
    lines.extend(is_cut.then_some(DiffLine::Cut));
    lines
}

/// One side of a hunk's header. An empty side is named by the line before it.
fn span(skipped: usize, lines: Range<usize>) -> String {
    let before = skipped + lines.start;
    match lines.len() {
        0 => format!("{before},0"),
        1 => format!("{}", before + 1),
        length => format!("{},{length}", before + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With no hurry, so that a slow machine gives the same lines.
    fn diff(old: &str, new: &str, max_lines: usize) -> Vec<DiffLine> {
        diff_within(old, new, max_lines, Duration::from_hours(1))
    }

    fn shown(old: &str, new: &str, max_lines: usize) -> Vec<String> {
        diff(old, new, max_lines).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn hunks_are_numbered_as_in_the_whole_file() {
        for (old, new, expected) in [
            ("", "a\n", &["@@ -0,0 +1 @@", "+a"][..]),
            ("a\nb\n", "", &["@@ -1,2 +0,0 @@", "-a", "-b"]),
            ("a\r\nb", "a\nb\n", &[]),
            ("a\na\n", "a\na\na\n", &["@@ -1,2 +1,3 @@", " a", " a", "+a"]),
            (
                "1\n2\n3\n4\n5\nx\n6\n7\n8\n9\n",
                "1\n2\n3\n4\n5\ny\n6\n7\n8\n9\n",
                &["@@ -3,7 +3,7 @@", " 3", " 4", " 5", "-x", "+y", " 6", " 7", " 8"],
            ),
        ] {
            assert_eq!(shown(old, new, 100), expected, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn a_small_change_in_a_large_file_is_shown_whole() {
        let around = "same\n".repeat(WINDOW_LINES + 5);
        let lines = diff(&format!("{around}old\n{around}"), &format!("{around}new\n{around}"), 10);
        assert_eq!(lines[0], DiffLine::Hunk("@@ -100003,7 +100003,7 @@".to_owned()));
        assert_eq!((lines.len(), &lines[5]), (9, &DiffLine::Added("new".to_owned())));
    }

    #[test]
    fn whatever_is_left_out_is_announced() {
        let numbers =
            (0..=WINDOW_LINES).map(|number| format!("{number}\n")).collect::<Vec<_>>().concat();
        let far = "same\n".repeat(WINDOW_LINES);
        for (old, new, length) in [
            (String::new(), "x\n".repeat(10), 11),
            ("é".repeat(10 * BYTES_PER_LINE), "ü".repeat(10 * BYTES_PER_LINE), 4),
            (format!("{numbers}a\n"), format!("top\n{numbers}b\n"), 6),
            (format!("a\n{far}b\n"), format!("c\n{far}d\n"), 7),
        ] {
            let lines = diff(&old, &new, 10);
            assert_eq!((lines.len(), lines.last()), (length, Some(&DiffLine::Cut)));
        }
        assert_eq!(shown("", &"x\n".repeat(9), 10).last().unwrap(), "+x");
    }
}
