//! Reading a robots.txt.

use std::time::Duration;

use robotxt::{Robots, Rule};
use url::Url;

/// The name that a robots.txt can address us by.
const PRODUCT_TOKEN: &str = "skillfetch";

/// What a robots.txt asks of us.
pub(super) struct Rules {
    robots: Robots,
    pub(super) crawl_delay: Duration,
}

impl Rules {
    pub(super) fn none() -> Self {
        Self { robots: Robots::allow_all(), crawl_delay: Duration::ZERO }
    }

    pub(super) fn parse(file: &[u8]) -> Self {
        let (mut text, mut has_delay) = (Vec::with_capacity(file.len()), false);
        for line in file.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let start = text.len();
            text.extend_from_slice(line);
            if starts_with(line, "crawl") {
                // The parser lets this line end a group's list of agents, which section 2.2.4 of
                // RFC 9309 forbids. As a comment it keeps the file's length, and so its cut.
                text[start] = b'#';
                has_delay = true;
            } else if let Some(end) = end_of_our_name(line) {
                // Sites copy `skillfetch/1.2` from their logs, and mean us.
                text[start + end] = b'#';
            }
        }
        let crawl_delay = has_delay.then(|| Robots::parse(file, PRODUCT_TOKEN).crawl_delay());
        Self {
            robots: Robots::parse(&text, PRODUCT_TOKEN),
            crawl_delay: crawl_delay.flatten().unwrap_or_default(),
        }
    }

    pub(super) fn allow(&self, url: &Url) -> bool {
        self.robots.is_url_allowed(url)
    }

    /// Roughly the memory that they take.
    pub(super) fn size(&self) -> usize {
        let rules = self.robots.rules().iter().map(|rule| size_of::<Rule>() + rule.pattern().len());
        let sitemaps =
            self.robots.sitemaps().iter().map(|url| size_of::<Url>() + url.as_str().len());
        rules.chain(sitemaps).sum()
    }
}

fn starts_with(text: &[u8], word: &str) -> bool {
    text.trim_ascii_start()
        .get(..word.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// Where the version starts in a line such as `User-agent: skillfetch/1.2`.
fn end_of_our_name(line: &[u8]) -> Option<usize> {
    let (key, value) = line.split_at(line.iter().position(|byte| *byte == b':')? + 1);
    let end = line.len() - value.trim_ascii_start().len() + PRODUCT_TOKEN.len();
    let is_agent = starts_with(key.strip_prefix("\u{feff}".as_bytes()).unwrap_or(key), "user");
    (is_agent
        && starts_with(value, PRODUCT_TOKEN)
        && line.get(end).is_some_and(|byte| b"/ (;".contains(byte)))
    .then_some(end)
}
