//! A text, apart from the way in which an editor saved it.

use skillfetch_format::decode_text;

pub(super) struct SavedText {
    text: String,
    pub(super) encoding: Encoding,
    /// What most of its lines end in.
    pub(super) ending: &'static str,
    /// Whether its last line has no ending.
    pub(super) is_open: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

impl SavedText {
    /// `None` unless `bytes` are text that can be written back exactly.
    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let encoding = match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Encoding::Utf8WithMark,
            [0xFF, 0xFE, ..] => Encoding::Utf16Le,
            [0xFE, 0xFF, ..] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        };
        let text = decode_text(bytes).into_owned();
        if text.contains('\0') || encoding.encode(&text) != bytes {
            return None;
        }
        let ending = match text.matches('\n').count() {
            0 if text.contains('\r') => "\r",
            lines if text.matches("\r\n").count() * 2 > lines => "\r\n",
            _ => "\n",
        };
        Some(Self { is_open: is_open(&text), text, encoding, ending })
    }

    /// The text with an ending on its last line too, and with all lines `converted` to that ending.
    pub(super) fn whole_lines(&self, converted: Option<&str>) -> String {
        let text = format!("{}{}", self.text, if self.is_open { self.ending } else { "" });
        let old = if self.ending == "\r" { "\r" } else { "\r\n" };
        match converted {
            Some(ending) => text.replace(old, "\n").replace('\n', ending),
            None => text,
        }
    }
}

impl Encoding {
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub(super) fn is_open(text: &str) -> bool {
    !text.is_empty() && !text.ends_with(['\n', '\r'])
}

/// The line endings in `text`, where a lone CR is one too.
pub(super) fn count_lines(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
