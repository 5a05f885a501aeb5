//! A file in full, and the difference between two.

use skillfetch_format::{ByteSize, decode_text};
use skillfetch_lib::{
    Diff, DiffLine, FileDiff, FilePath, FolderDiff, SkillName, SkillReview, Target,
};

use crate::line::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED, YELLOW};

/// Nobody reads more of a binary than this, and a large one would flood the terminal for minutes.
const MAX_HEX_BYTES: usize = 64 * 1024;

/// A file under its name.
pub(crate) fn file(
    skill: &SkillName,
    path: &FilePath,
    bytes: &[u8],
) -> impl Iterator<Item = Line> + use<> {
    let heading = Line::of(BOLD, format_args!("{skill}/{path}"))
        .styled(DIM, format_args!("  {}", ByteSize(bytes.len() as u64)));
    [Line::new(), heading].into_iter().chain(file_content(path, bytes)).chain([Line::new()])
}

/// Every line has a gutter, so that a file cannot pose as our own output.
pub(crate) fn file_content(path: &FilePath, bytes: &[u8]) -> impl Iterator<Item = Line> + use<> {
    let (mut lines, mut text) = (Vec::new(), String::new());
    if path.holds_binary(bytes) {
        lines.extend(bytes.chunks(16).take(MAX_HEX_BYTES / 16).enumerate().map(|(row, chunk)| {
            let digits: Vec<String> = chunk.iter().map(|byte| format!("{byte:02x}")).collect();
            let letters: String = chunk
                .iter()
                .map(|byte| if byte.is_ascii_graphic() { char::from(*byte) } else { '.' })
                .collect();
            Line::of(DIM, format_args!("{:08x} │ ", row * 16))
                .plain(format_args!("{:47}  {letters}", digits.join(" ")))
        }));
        let is_cut = bytes.len() > MAX_HEX_BYTES;
        lines.extend(is_cut.then(|| {
            Line::of(
                DIM,
                format_args!("binary; only its first {} are shown", ByteSize(MAX_HEX_BYTES as u64)),
            )
        }));
    } else {
        text = decode_text(bytes).into_owned();
    }
    // Made one by one, since a line takes many times the memory of its text.
    let mut start = 0;
    let numbered = (1..).map_while(move |number: usize| {
        let line = text[start..].split_inclusive('\n').next()?;
        start += line.len();
        Some(Line::of(DIM, format_args!("{number:4} │ ")).hang().plain(line.lines().next()?))
    });
    lines.into_iter().chain(numbered)
}

pub(crate) fn diff(file: &FileDiff) -> Vec<Line> {
    diff_with_note(file, "")
}

/// Each diff names its folders, unless it is in all `folders` of the skill.
pub(crate) fn folder_diffs(diffs: &[FolderDiff], folders: usize) -> impl Iterator<Item = Line> {
    diffs.iter().flat_map(move |FolderDiff { file, targets, .. }| {
        let names: Vec<&str> = targets.iter().map(Target::as_str).collect();
        let note = (names.len() < folders).then(|| format!(", in {}", names.join(" and ")));
        diff_with_note(file, &note.unwrap_or_default())
    })
}

/// The edits that a merge keeps, under a heading of their own.
pub(super) fn merged(skill: &SkillReview) -> impl Iterator<Item = Line> {
    let heading =
        Line::new().pad_to(2).styled(BOLD, "Your edits").plain(", merged onto the new version");
    let heading = (!skill.merged.is_empty()).then(|| [Line::new(), heading]);
    heading.into_iter().flatten().chain(folder_diffs(&skill.merged, skill.destinations.len()))
}

fn diff_with_note(file: &FileDiff, note: &str) -> Vec<Line> {
    let indent = || Line::new().pad_to(2);
    let signed =
        |style, sign: char, text: &str| indent().styled(style, sign).hang().styled(style, text);
    let mut lines = vec![
        Line::new(),
        indent()
            .styled(BOLD, &file.path)
            .styled(DIM, format_args!("  {}{note}", file.kind.summary())),
    ];
    match file.diff() {
        Diff::Lines(diff) => lines.extend(diff.iter().map(|line| match line {
            DiffLine::Context(text) => signed(PLAIN, ' ', text),
            DiffLine::Removed(text) => signed(RED, '-', text),
            DiffLine::Added(text) => signed(GREEN, '+', text),
            DiffLine::Cut => indent().styled(YELLOW, line),
            hunk => indent().styled(CYAN, hunk),
        })),
        sentence => lines.push(indent().styled(DIM, sentence)),
    }
    lines
}
