//! What a tool tells the model.

use rmcp::model::{CallToolResult, ContentBlock};
use skillfetch_lib::{Error, ErrorKind, NextStep};

use crate::text::{line, lines, prose};

const DETAILS: usize = 10;
const MESSAGE_CHARACTERS: usize = 1000;

/// What a call ends with.
pub struct Reply {
    pub(crate) result: CallToolResult,
    /// Whether the lists of tools, resources and prompts may have changed.
    pub(crate) has_changed_skills: bool,
}

impl Reply {
    pub(super) fn text(text: impl Into<String>) -> Self {
        CallToolResult::success(vec![ContentBlock::text(text)]).into()
    }

    pub(super) fn failure(text: impl Into<String>) -> Self {
        CallToolResult::error(vec![ContentBlock::text(text)]).into()
    }
}

impl From<CallToolResult> for Reply {
    fn from(result: CallToolResult) -> Self {
        Self { result, has_changed_skills: false }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::failure(explain(&error))
    }
}

/// The cause and the next step. The library's hints are for a terminal, so some are replaced.
pub(super) fn explain(error: &Error) -> String {
    let next_step = match error.kind() {
        ErrorKind::Declined | ErrorKind::OriginNotGranted | ErrorKind::WiderScope => {
            Some("the user has not approved this; try again only if they ask for it".to_owned())
        }
        ErrorKind::ForbiddenAddress => Some(match error.next_steps() {
            [flag @ (NextStep::AllowSsh | NextStep::AllowLocal)] => {
                format!("such a source is read only if the user gives skillfetch {flag}")
            }
            _ => "a source may be private only if the user gives skillfetch --allow-private, \
                  and a public site may never lead to a private address"
                .to_owned(),
        }),
        _ if error.next_steps().iter().any(is_for_the_user) => error.hint().map(|hint| {
            format!(
                "only the user can decide this, with `skillfetch` in a terminal: {}",
                line(hint)
            )
        }),
        _ => error.hint().map(line),
    };
    let (kind, message) = (error.kind(), prose(&error.to_string(), MESSAGE_CHARACTERS));
    let cause = if message.starts_with(&format!("{kind};")) {
        message
    } else {
        format!("{kind}: {message}")
    };
    let mut text = vec![cause];
    text.extend(lines(error.details(), DETAILS));
    text.extend(next_step.map(|step| format!("Next: {step}")));
    text.join("\n")
}

/// Whether `step` replaces the user's files or widens their trust, which no tool here does.
fn is_for_the_user(step: &NextStep) -> bool {
    matches!(step, NextStep::AcceptKey { .. } | NextStep::AcceptUnsigned { .. } | NextStep::Force)
}
