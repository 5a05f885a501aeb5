//! `skillfetch show`.

use serde_json::json;
use skillfetch_lib::{FileReview, Result};

use crate::args::NameArgs;
use crate::context::Context;
use crate::render;
use crate::report::Report;

pub(super) async fn run(args: NameArgs, context: &Context) -> Result<Report> {
    let skill = context.local_client()?.show(args.name, args.scope.only()).await?;
    let skill_md = skill.skill_md();
    let description = skill_md.as_ref().map(skillfetch_lib::SkillMd::description);
    let files = FileReview::of_installed(&skill);
    context.printer.out(render::details(&skill));

    Ok(Report::new(render::json::installed(&skill))
        .with_field("description", json!(description))
        .with_field("files", json!(files)))
}
