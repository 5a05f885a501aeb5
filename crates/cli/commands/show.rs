//! `skillfetch show`.

use serde_json::json;
use skillfetch_format::one_line;
use skillfetch_lib::{FileReview, Provenance, Result};

use crate::args::NameArgs;
use crate::context::Context;
use crate::line::{BOLD, Line, YELLOW};
use crate::render::{self, Fields};
use crate::report::Report;

pub(super) async fn run(args: NameArgs, context: &Context) -> Result<Report> {
    let skill = context.local_client()?.show(args.name, args.scope.only()).await?;
    let (record, skill_md) = (skill.record(), skill.skill_md());
    let description = skill_md.as_ref().map(skillfetch_lib::SkillMd::description);
    let (from, files) = (Provenance::of(&skill), FileReview::of_installed(&skill));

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
    fields.text("origin", render::publisher(&from.publisher));
    if from.publisher.to_source().is_site() {
        fields.text("listing", record.discovery());
        fields.text("url", record.url());
    }
    render::in_tree(&from, None, &mut fields);
    fields.add("proof", [render::proof(&from)]);
    fields.text("sha256", record.sha256());
    render::signer(&from, skill.name(), &mut fields);
    fields.add("key", from.signing_key.map(|key| Line::new().plain(key)));
    fields.add("files", render::file_rows(&files));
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
    context.printer.out(fields.0);

    Ok(Report::new(render::json::installed(&skill))
        .with_field("description", json!(description))
        .with_field("files", json!(files)))
}
