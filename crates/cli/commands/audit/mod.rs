//! `skillfetch audit`, and its formats.

mod alert;
mod conclusion;
mod cyclonedx;
mod github;
mod markdown;
mod policy;
mod sarif;
mod text;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;
use skillfetch_lib::{CacheMode, Options, Result, ScopeKind, Url};

use crate::args::{AuditArgs, AuditFormat};
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(args: AuditArgs, context: &Context) -> Result<Report> {
    let options = args.deny.apply(Options::default().scope(args.scope.kind()));
    let client = match args.scope.kind() {
        ScopeKind::Project => context.builder().cache_mode(CacheMode::Offline).build_for_audit()?,
        _ => context.local_client()?,
    };
    let audit = client.audit(args.paths, &options).await?;
    let printer = &context.printer;
    match args.format {
        _ if printer.is_json() => {}
        AuditFormat::Text => text::print(&audit, context),
        AuditFormat::Github => printer.out_raw(&github::annotations(&audit)),
        AuditFormat::Sarif => printer.document(&sarif::log(&audit)),
        AuditFormat::Markdown => printer.out_raw(&markdown::page(&audit)),
        AuditFormat::Cyclonedx => printer.document(&cyclonedx::bill(&audit)),
    }
    conclusion::conclude(&audit, printer);
    // As JSON it takes several times its memory, so that is made only to be printed.
    let json = if printer.is_json() { json!(audit) } else { json!({}) };
    Ok(Report::new(json).exit_at_least((!audit.passed).into()))
}

/// `url` as RFC 3986 has it, which validators hold to. Browsers let a few more characters stand.
fn strict_uri(url: &Url) -> String {
    const LOOSE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b'\\')
        .add(b']')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    // The brackets of an IPv6 host stay.
    let text = url.as_str();
    let host_end = url.host_str().and_then(|host| Some(text.find(host)? + host.len()));
    let (start, rest) = text.split_at(host_end.unwrap_or(0));
    format!("{start}{}", utf8_percent_encode(rest, LOOSE))
}
