//! `skillfetch catalog` and `skillfetch load`.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use skillfetch_format::{decode_text, looks_binary};
use skillfetch_lib::catalog::{Catalog, Hidden, Reason, Skill};
use skillfetch_lib::{Error, ErrorKind, Result, visible};

use crate::args::{CatalogArgs, LoadArgs};
use crate::context::Context;
use crate::line::{BOLD, YELLOW, count};
use crate::printer::labelled;
use crate::report::Report;

pub(super) async fn run(args: CatalogArgs, context: &Context) -> Result<Report> {
    let mut catalog = scan(args.dir, context).await?;
    if let Some(prompt) = &args.prompt {
        let ranked = catalog.rank(prompt);
        catalog = ranked.fit(args.budget);
        if let over @ 1.. = ranked.skills().len() - catalog.skills().len() {
            context.printer.note(format_args!(
                "--budget leaves out {} that would fit the prompt",
                count(over, "skill")
            ));
        }
    }
    context.printer.info(catalog.hidden().iter().map(|hidden| {
        let (style, label) = if matches!(hidden.reason, Reason::Invalid(_) | Reason::Refused(_)) {
            (YELLOW, "warning")
        } else {
            (BOLD, "note")
        };
        labelled(
            style,
            label,
            format_args!("{} is left out: {}", hidden.location.display(), hidden.reason),
        )
    }));
    print_for_model(&catalog.to_xml(), context);

    let shown = |skill: &Skill| {
        json!({
            "name": skill.name(),
            "description": skill.description(),
            "location": skill.location().to_string_lossy(),
        })
    };
    let hidden = |hidden: &Hidden| {
        json!({
            "name": hidden.name,
            "location": hidden.location.to_string_lossy(),
            "reason": hidden.reason.code(),
            "message": hidden.reason.to_string(),
        })
    };
    Ok(Report::new(json!({
        "skills": catalog.skills().iter().map(shown).collect::<Value>(),
        "hidden": catalog.hidden().iter().map(hidden).collect::<Value>(),
        "tools": catalog.tools(),
    })))
}

pub(super) async fn load(args: LoadArgs, context: &Context) -> Result<Report> {
    let catalog = scan(args.dir, context).await?;
    let catalog = if args.as_user { catalog.for_user() } else { catalog };
    if let Some(path) = &args.file {
        return load_file(&catalog, &args.name, path, context);
    }
    let loaded = catalog.load(&args.name, Some(&args.arguments.join(" ")))?;
    print_for_model(&loaded.to_string(), context);
    let skill = catalog.get(&args.name)?;
    Ok(Report::new(json!({
        "name": skill.name(),
        "location": skill.location().to_string_lossy(),
        "instructions": loaded.instructions(),
        "files": loaded.files(),
    })))
}

fn load_file(catalog: &Catalog, name: &str, path: &str, context: &Context) -> Result<Report> {
    let (skill, file) = (catalog.get(name)?, catalog.read_resource(name, path)?);
    let text = Some(decode_text(file.bytes())).filter(|text| !looks_binary(text));
    match &text {
        Some(text) => print_for_model(text, context),
        None if context.global.json => {}
        None => {
            let place = skill.folder().unwrap_or(skill.location()).join(path);
            return Err(Error::new(ErrorKind::InvalidContent, format!("{path} is no text"))
                .with_hint(format!("--json gives it in base64, or read {}", place.display())));
        }
    }
    Ok(Report::new(json!({
        "name": skill.name(),
        "file": path,
        "text": text,
        "base64": BASE64_STANDARD.encode(file.bytes()),
    })))
}

async fn scan(folders: Vec<PathBuf>, context: &Context) -> Result<Catalog> {
    // To the library a missing folder is an empty one, but one that was typed is a mistake.
    for folder in &folders {
        fs_err::read_dir(folder)?;
    }
    let client = context.local_client()?;
    if folders.is_empty() { client.catalog().await } else { client.catalog_of(folders).await }
}

/// Unwrapped and with its tabs, but with nothing that a terminal would act on or hide.
pub(super) fn print_for_model(text: &str, context: &Context) {
    if !context.global.json {
        context.printer.out_raw(
            &text.lines().map(|line| visible(line).into_owned() + "\n").collect::<String>(),
        );
    }
}
