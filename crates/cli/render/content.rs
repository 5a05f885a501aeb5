//! A file in full, and the difference between two.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};
use skillfetch_format::{ByteSize, decode_text, looks_binary};
use skillfetch_lib::{FileChange, FilePath, SkillName};

use crate::line::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED};

/// After this long the diff gets coarser, but stays correct.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// Nobody reads more of a binary than this, and a large one would flood the terminal for minutes.
const MAX_HEX_BYTES: usize = 64 * 1024;

/// An agent reads Markdown whatever bytes are in it, so a few odd ones must not hide its text.
fn is_binary(path: &FilePath, bytes: &[u8]) -> bool {
    !path.is_markdown() && looks_binary(&decode_text(bytes))
}

/// Every line has a gutter, so that a file cannot pose as our own output.
pub(crate) fn file(skill: &SkillName, path: &FilePath, bytes: &[u8]) -> Vec<Line> {
    let mut lines = vec![
        Line::new(),
        Line::of(BOLD, format_args!("{skill}/{path}"))
            .styled(DIM, format_args!("  {}", ByteSize(bytes.len() as u64))),
    ];
    if is_binary(path, bytes) {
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
        let text = decode_text(bytes);
        lines.extend(text.lines().zip(1..).map(|(line, number): (&str, usize)| {
            Line::of(DIM, format_args!("{number:4} │ ")).hang().plain(line)
        }));
    }
    lines.push(Line::new());
    lines
}

pub(super) fn diff(change: &FileChange) -> Vec<Line> {
    let what = match (change.existed, &change.old, &change.new) {
        (false, ..) => "new file",
        (true, _, None) => "deleted",
        (true, None, _) => "changed; the old content is not on this machine",
        (true, old, new) if old == new => "execute bit changed",
        _ => "changed",
    };
    let mut lines = vec![
        Line::new(),
        Line::new().pad_to(2).styled(BOLD, &change.path).styled(DIM, format_args!("  {what}")),
    ];
    let (old, new) =
        (change.old.clone().unwrap_or_default(), change.new.clone().unwrap_or_default());
    if old != new && (is_binary(&change.path, &old) || is_binary(&change.path, &new)) {
        let sizes =
            format!("binary, {} → {}", ByteSize(old.len() as u64), ByteSize(new.len() as u64));
        lines.push(Line::new().pad_to(2).styled(DIM, sizes));
        return lines;
    }
    let (old, new) = (decode_text(&old), decode_text(&new));
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    if old == new && what == "changed" {
        lines.push(
            Line::new().pad_to(2).styled(DIM, "only its line endings or its encoding differ"),
        );
    }
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&old, &new);
    for hunk in diff.unified_diff().context_radius(3).iter_hunks() {
        lines.push(Line::new().pad_to(2).styled(CYAN, hunk.header()));
        lines.extend(hunk.iter_changes().map(|line| {
            let (style, sign) = match line.tag() {
                ChangeTag::Equal => (PLAIN, ' '),
                ChangeTag::Delete => (RED, '-'),
                ChangeTag::Insert => (GREEN, '+'),
            };
            Line::new().pad_to(2).styled(style, sign).hang().styled(style, line.value())
        }));
    }
    lines
}
