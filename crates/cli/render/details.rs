//! All that is known of one installed skill.

use skillfetch_format::one_line;
use skillfetch_lib::{FileReview, Installed, Provenance, SkillMd};

use super::fields::Fields;
use super::place::{in_tree, publisher};
use super::review::{file_rows, proof, signer};
use crate::line::{BOLD, Line, YELLOW};

/// The first line is the heading.
pub(crate) fn details(skill: &Installed) -> Vec<Line> {
    let (record, skill_md) = (skill.record(), skill.skill_md());
    let description = skill_md.as_ref().map(SkillMd::description);
    let (from, files) = (Provenance::of(skill), FileReview::of_installed(skill));
    let heading = Line::of(BOLD, skill.name()).plain(
        record
            .version()
            .map_or(String::new(), |version| format!(" {}", crate::line::version(version))),
    );
    let mut fields = Fields(vec![heading]);
    fields.add("about", description.map(|text| Line::new().plain(one_line(text))));
    fields.text("scope", skill.scope());
    fields.text(
        "state",
        format_args!("{}{}", skill.state(), if record.is_pinned() { ", pinned" } else { "" }),
    );
    fields.add(
        "history",
        skill.version_number().map(|number| Line::new().plain(format_args!("version {number}"))),
    );
    fields.text("origin", publisher(&from.publisher));
    if from.publisher.to_source().is_site() {
        fields.text("listing", record.discovery());
        fields.text("url", record.url());
    }
    in_tree(&from, None, &mut fields);
    fields.add("proof", [proof(&from)]);
    fields.text("sha256", record.sha256());
    signer(&from, skill.name(), &mut fields);
    fields.add("key", from.signing_key.map(|key| Line::new().plain(key)));
    fields.add("files", file_rows(&files));
    fields.add(
        "tokens",
        skill.tokens().map(|tokens| Line::new().plain(format_args!("about {tokens} when loaded"))),
    );
    let mut folders = Vec::new();
    for folder in skill.folders() {
        folders.push(Line::new().plain(format_args!("{}/{}", folder.target, skill.name())));
        folders.extend(
            folder
                .differences
                .iter()
                .map(|difference| Line::new().pad_to(2).styled(YELLOW, difference)),
        );
    }
    fields.add("in", folders);
    fields.0
}
