//! `skillfetch edit`.

use std::path::Path;
use std::process::Command;

use bytes::Bytes;
use skillfetch_lib::{Error, ErrorKind, Options, Result};

use super::apply::{Apply, Wording};
use crate::args::EditArgs;
use crate::context::Context;
use crate::line::CYAN;
use crate::printer::{labelled, status};
use crate::report::Report;
use crate::screen::lend_terminal;

pub(super) async fn run(args: EditArgs, context: &Context) -> Result<Report> {
    let EditArgs { skill, file: path, force, accept } = args;
    let (client, scope) = (context.local_client()?, skill.scope.kind());
    let editing = client.begin_edit(skill.name.clone(), path.clone(), scope).await?;

    // The editor works on a copy, so that agents never see a half-finished edit.
    let mut folder = tempfile::Builder::new().prefix("skillfetch-edit-").tempdir()?;
    let draft = folder.path().join(path.components().next_back().unwrap_or("SKILL.md"));
    fs_err::write(&draft, editing.original())?;
    let outcome = open_editor(&draft, context);
    let edited = Bytes::from(fs_err::read(&draft)?);
    if edited == editing.original() && !editing.is_unsaved() {
        outcome?;
        context.printer.out([status("Unchanged:", format_args!("{path} was not edited"))]);
        return Ok(Report::new(serde_json::json!({"scope": scope, "unchanged": [skill.name]})));
    }
    let wording = Wording { verb: "Save", done: "Saved and pinned", unchanged: "already so" };
    let options = accept.apply(Options::default()).overwrite(force.overwrite());
    let save = async {
        outcome?;
        let proposal = client.plan_edit(editing, edited, &options).await?;
        Ok(Apply { context, client: &client, wording, confirm: None }.run(proposal).await)
    };
    let outcome: Result<Report> = save.await;
    if !outcome.as_ref().is_ok_and(|report| report.exit_code() == 0) {
        folder.disable_cleanup(true);
        context.printer.tell([labelled(
            CYAN,
            "note",
            format_args!("your text is kept in {}", draft.display()),
        )]);
    }
    outcome
}

pub(super) fn open_editor(file: &Path, context: &Context) -> Result<()> {
    let failure = |message: String| {
        Error::new(ErrorKind::InvalidConfig, message)
            .with_hint("set EDITOR to a command that waits, such as `nano` or `code --wait`")
    };
    let setting =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| context.environment.variable(name));
    let setting = setting
        .ok_or_else(|| failure("neither VISUAL nor EDITOR is set".to_owned()))?
        .to_string_lossy();
    // A path with spaces or backslashes is taken whole if it exists.
    let words = if Path::new(&*setting).is_file() {
        vec![setting.to_string()]
    } else {
        shlex::split(&setting).unwrap_or_default()
    };
    let (program, arguments) =
        words.split_first().ok_or_else(|| failure(format!("`{setting}` is not a command")))?;
    match lend_terminal(|| Command::new(program).args(arguments).arg(file).status()) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::new(
            ErrorKind::Io,
            format!("the editor ended with {status}; nothing was changed"),
        )),
        Err(cause) => Err(failure(format!("the editor `{program}` did not start: {cause}"))),
    }
}
