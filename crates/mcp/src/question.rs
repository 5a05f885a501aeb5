//! What the person is asked about a plan: the review, between words on what is at stake.

use skillfetch_lib::{Review, visible};

use crate::review;
use crate::text::lines;

const NAMES: usize = 25;

/// What a tool asks the person to approve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Install,
    Update,
    Remove,
    /// Keep an agent's draft.
    Save,
}

impl Verb {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Install => "Install",
            Self::Update => "Update",
            Self::Remove => "Remove",
            Self::Save => "Save",
        }
    }

    pub(crate) fn question(self, mut review: Review) -> String {
        let skills = review.skills_by_attention();
        let names = lines(skills.iter().map(|skill| &skill.name), NAMES).join(", ");
        let stake = match self {
            Self::Install | Self::Update => {
                "A skill steers an agent that has your rights. Its name, description and files are \
                 the site's own words."
            }
            Self::Remove => {
                "Its folders are deleted. `skillfetch history` keeps its versions, and your edits."
            }
            Self::Save => {
                "The agent wrote this skill itself, perhaps after reading what strangers wrote. It \
                 will steer agents that have your rights, in later sessions too. Its full text is below."
            }
        };
        let closing = match self {
            Self::Install => read_in_terminal("add"),
            Self::Update => read_in_terminal("update"),
            Self::Remove => String::new(),
            Self::Save => drafts_in_full(&mut review),
        };
        format!("{} {names}?\n{stake}\n{}{closing}", self.label(), review::render(&review))
    }
}

/// The text of each draft. It has the description, which is no site's, so that leaves `review`.
pub(crate) fn drafts_in_full(review: &mut Review) -> String {
    let texts = review.skills.iter_mut().filter_map(|skill| {
        let text = full_text(skill.drafted_text.as_deref()?);
        skill.description = None;
        Some(text)
    });
    texts.collect()
}

fn read_in_terminal(command: &str) -> String {
    format!("\n\nTo read every file first, decline and run `skillfetch {command}` in a terminal.")
}

/// Nothing is cut. Every line has a gutter, so that none can pose as a fact or as the end.
fn full_text(text: &str) -> String {
    let rows = text.split_terminator('\n').map(|row| format!("| {}", visible(row)));
    let rows: Vec<String> = rows.collect();
    format!("\n\nSKILL.md, in full ({} lines):\n{}\nEnd of SKILL.md.", rows.len(), rows.join("\n"))
}
