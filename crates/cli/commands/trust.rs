//! `skillfetch trust`.

use serde_json::json;
use skillfetch_lib::{PinChange, PinnedKey, Result, ScopeKind};

use crate::args::{NetworkArgs, TrustCommand};
use crate::context::Context;
use crate::line::{BOLD, DIM, Line};
use crate::printer::status;
use crate::render;
use crate::report::Report;

pub(super) async fn run(command: TrustCommand, context: &Context) -> Result<Report> {
    let printer = &context.printer;
    let PinChange { pin, otherwise, .. } = match command {
        TrustCommand::List => {
            let keys = context.local_client()?.pinned_keys().await?;
            printer.out(keys.iter().flat_map(describe));
            if keys.is_empty() {
                printer.note("no key is pinned; the first signed skill of a publisher pins one");
            }
            return Ok(Report::new(json!({"keys": keys})));
        }
        TrustCommand::Add { source, key } => {
            // `owner/repo` must mean what it will mean to `add`, which may look the name up.
            let client = context.client(&NetworkArgs::default(), None)?;
            let change = client.pin_key(&client.resolve_source(&source).await?, &key).await?;
            let line = match change.otherwise {
                Some(old) if old != change.pin.key => {
                    status("Pinned", format_args!("a key in place of {old}"))
                }
                _ => status("Pinned", "a key"),
            };
            printer.out([line].into_iter().chain(describe(&change.pin)));
            change
        }
        TrustCommand::Remove { source } => {
            let client = context.local_client()?;
            let change =
                client.unpin_key(client.resolve_publisher(&source, ScopeKind::User).await?).await?;
            printer.out([status("Forgot", "a key")].into_iter().chain(describe(&change.pin)));
            if let Some(wider) = change.otherwise {
                printer.note(format_args!("the key of a wider path covers it now: {wider}"));
            }
            change
        }
    };
    Ok(Report::new(json!(pin)).with_field("otherwise", json!(otherwise)))
}

fn describe(pin: &PinnedKey) -> Vec<Line> {
    let indent = || Line::new().pad_to(2).hang();
    let name = pin.name.iter().map(|name| indent().styled(DIM, name));
    [Line::of(BOLD, render::publisher(&pin.publisher)), indent().plain(pin.key)]
        .into_iter()
        .chain(name)
        .collect()
}
