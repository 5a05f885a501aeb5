//! The commands of the publisher's tools.

mod check;
mod init;
mod problems;
mod publish;
mod sign;

use skillfetch_lib::Result;

use crate::args::publisher::PublisherCommand;
use crate::context::Context;
use crate::report::Report;

pub(super) async fn run(command: PublisherCommand, context: &Context) -> Result<Report> {
    match command {
        PublisherCommand::Init(args) => init::run(args, context),
        PublisherCommand::Publish(args) => publish::run(&args, context),
        PublisherCommand::Sign(args) => sign::run(&args, context),
        PublisherCommand::Check(args) => check::run(&args, context).await,
    }
}

/// `path` as a word of a command that the user may paste.
fn shell_word(path: &std::path::Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), std::borrow::Cow::into_owned)
}
