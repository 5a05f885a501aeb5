//! `skillfetch parse`.

use std::io::{self, Read};
use std::path::Path;

use serde_json::json;
use skillfetch_format::{Limits, UnknownSchema};
use skillfetch_lib::{Error, ErrorKind, Limit, Listing, Origin, Result, Severity, SkillMd, Url};

use crate::args::{Format, ParseArgs};
use crate::context::Context;
use crate::report::Report;

pub(super) fn run(args: &ParseArgs, context: &Context) -> Result<Report> {
    let limits = context.local_client()?.limits().clone();
    let file = args.file.as_deref().filter(|file| *file != Path::new("-"));
    let limit =
        if args.format == Format::SkillMd { Limit::SkillMdBytes } else { Limit::ListingBytes };
    let input: Box<dyn Read> = match file {
        Some(file) => Box::new(fs_err::File::open(file)?),
        None => Box::new(io::stdin()),
    };
    // One byte over the limit is enough for the parser to refuse an endless input.
    let mut bytes = Vec::new();
    input.take(limits.get(limit).saturating_add(1)).read_to_end(&mut bytes)?;

    let report = match args.format {
        Format::SkillMd => skill_md(&bytes, args, file, &limits, context),
        Format::LlmsTxt | Format::Index => listing(&bytes, args, &limits),
    };
    report.map_err(|error| error.context(file.unwrap_or(Path::new("standard input")).display()))
}

fn skill_md(
    bytes: &[u8],
    args: &ParseArgs,
    file: Option<&Path>,
    limits: &Limits,
    context: &Context,
) -> Result<Report> {
    // Only a file that is called SKILL.md has a folder that its name must match.
    let folder = (file
        .filter(|file| file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))))
    .and_then(|file| {
        dunce::canonicalize(context.environment.current_dir().join(file).parent()?).ok()
    })
    .and_then(|folder| Some(folder.file_name()?.to_string_lossy().into_owned()));
    let skill = if args.strict {
        SkillMd::parse_strict(bytes, folder.as_deref(), limits)
    } else {
        SkillMd::parse(bytes, limits)
    }?;
    Ok(Report::new(json!({
        "name": skill.name(),
        "description": skill.description(),
        "frontmatter": skill.frontmatter(),
        "diagnostics": skill.diagnostics(),
    })))
}

fn listing(bytes: &[u8], args: &ParseArgs, limits: &Limits) -> Result<Report> {
    let is_index = args.format == Format::Index;
    let mut base: Url =
        args.base.clone().map_or_else(|| Origin::parse_typed_url("example.invalid"), Ok)?;
    if base.path() == "/" {
        let is_0_2_0 = skillfetch_format::decode_text(bytes).contains("/0.2.0/");
        base.set_path(match (is_index, is_0_2_0) {
            (false, _) => "/llms.txt",
            (true, true) => "/.well-known/agent-skills/index.json",
            (true, false) => "/.well-known/skills/index.json",
        });
    }
    let schema = if args.any_schema { UnknownSchema::Read } else { UnknownSchema::Skip };
    let listing = if is_index {
        Listing::from_index(bytes, &base, schema, limits)
    } else {
        Listing::from_llms_txt(bytes, &base, limits)
    }?;
    if !args.strict {
        return Ok(Report::new(json!(listing)));
    }
    let listing = listing.into_strict();
    match listing.diagnostics().iter().find(|remark| remark.severity() == Severity::Error) {
        Some(fault) => Err(Error::new(ErrorKind::InvalidContent, fault.to_string())
            .with_diagnostics(listing.diagnostics().to_vec())),
        None => Ok(Report::new(json!(listing))),
    }
}
