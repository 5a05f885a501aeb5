//! The `Skills:` lines of agents.txt.

use url::Url;

use crate::diagnostic::Position;
use crate::listing::builder::ListingBuilder;
use crate::{Code, Entry, Place, Result, link};

pub(crate) fn read(text: &str, base: &Url, listing: &mut ListingBuilder<'_>) -> Result<()> {
    for (index, line) in text.lines().enumerate() {
        let Some((key, value)) = line.split_once(':') else {
            continue;
        };
        if !key.trim().eq_ignore_ascii_case("skills") {
            continue;
        }
        let position = Position::line(index + 1);
        match link::resolve_to_file(base, value.split_whitespace().next().unwrap_or_default()) {
            Ok(url) => {
                let entry =
                    Entry { line: position.line, ..Entry::new(url, Place::AgentsTxt, base) };
                listing.skill(entry, position)?;
            }
            Err(cause) => listing.warn(Code::InvalidUrl, format!("skipped: {cause}"), position),
        }
    }
    Ok(())
}
