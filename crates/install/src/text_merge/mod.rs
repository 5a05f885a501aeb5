//! The three-way merge of one text file. It gives the merged bytes or a refusal, and never markers.

mod saved_text;
#[cfg(test)]
mod tests;

use similar::{MergeResolution, TextMerge};

use self::saved_text::SavedText;

/// The size of each of the three files. Callers check it before they read one.
pub(crate) const MAX_BYTES: usize = 8 << 20;
/// `TextMerge` takes no deadline, so this bounds its time.
pub(crate) const MAX_LINES: usize = 50_000;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unmergeable {
    /// One of the three is binary, or in an encoding that cannot be told.
    NotText,
    TooLarge,
    /// The sides changed the same or neighbouring lines. These are the first of each such place in `ours`, from 1.
    Overlaps(Vec<usize>),
}

/// `theirs`, with the changes that lead from `base` to `ours`.
///
/// How an editor saved a file is no change to its lines. So the result has the encoding of `theirs`,
/// and the line endings and the final newline of whichever side changed them.
pub(crate) fn merge_text(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<u8>, Unmergeable> {
    let (merged, overlaps) = merge_keeping_ours(base, ours, theirs)?;
    if overlaps.is_empty() { Ok(merged) } else { Err(Unmergeable::Overlaps(overlaps)) }
}

/// The same, but where the sides overlap it has the lines of `ours`. It gives those places too.
pub(crate) fn merge_keeping_ours(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
) -> Result<(Vec<u8>, Vec<usize>), Unmergeable> {
    let [Some(base), Some(ours), Some(theirs)] = [base, ours, theirs].map(SavedText::decode) else {
        return Err(Unmergeable::NotText);
    };
    // No agent reads lines that end in CR alone, so those are never worth keeping.
    let ending =
        if [base.ending, "\r"].contains(&ours.ending) { theirs.ending } else { ours.ending };
    let is_open = if ours.is_open == base.is_open { theirs.is_open } else { ours.is_open };
    // If no side converted its file, one with mixed endings keeps them line by line.
    let is_converted = ours.ending != base.ending || theirs.ending != base.ending;
    let texts =
        [&base, &ours, &theirs].map(|side| side.whole_lines(is_converted.then_some(ending)));
    if texts.iter().any(|text| saved_text::count_lines(text) > MAX_LINES) {
        return Err(Unmergeable::TooLarge);
    }

    let merge = TextMerge::from_lines(&texts[0], &texts[1], &texts[2]);
    let (mut merged, mut overlaps) = (String::new(), Vec::new());
    for region in merge.regions() {
        match region.resolution() {
            MergeResolution::Unchanged | MergeResolution::Ours | MergeResolution::Both => {
                merged.extend(region.ours_range().filter_map(|index| merge.ours_line(index)));
            }
            MergeResolution::Theirs => {
                merged.extend(region.theirs_range().filter_map(|index| merge.theirs_line(index)));
            }
            _ => {
                overlaps.push(region.ours_range().start + 1);
                merged.extend(region.ours_range().filter_map(|index| merge.ours_line(index)));
            }
        }
    }
    // An empty last line is nothing but its ending, and must not go with it.
    let opened = merged.strip_suffix(ending).filter(|rest| is_open && saved_text::is_open(rest));
    Ok((theirs.encoding.encode(opened.unwrap_or(&merged)), overlaps))
}
