//! The screen of `ui`: two panes, whose keys become requests that the command carries out.

mod installed;
mod search;

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use skillfetch_crawl::grouped;
use skillfetch_lib::{ScopeKind, SkillName};

use self::installed::InstalledPane;
pub(crate) use self::installed::Skill;
pub(crate) use self::search::Found;
use self::search::SearchPane;
use super::dialog::Message;
use super::frame::{self, Hint};
use super::key::Key;
use super::overlay::Overlay;
use super::picker::listed_name;
use super::terminal::View;
use super::text;
use crate::line::{BOLD, DIM, Line, RED};

const KEYS: &[Hint] = &[
    ("", "Everywhere"),
    ("← →", "Switch between Installed and Search"),
    ("↑ ↓ pgup pgdn", "Move; also j k, and g G or home end"),
    ("/", "Filter the list by name and description"),
    ("esc", "Clear the filter, or stop waiting for the network"),
    ("ctrl+y", "Show a question that waits because you typed on"),
    ("q, ctrl+c", "Quit; ctrl+z suspends"),
    ("", "Installed"),
    ("space", "Enable or disable"),
    ("ctrl+o, enter", "Preview the files"),
    ("e", "Edit SKILL.md, and pin the result"),
    ("p", "Pin a version from the history, or unpin"),
    ("u, U", "Update this skill, or all of its scope"),
    ("m", "Update it, and merge your edits in"),
    ("n", "Start a new skill"),
    ("ctrl+x twice", "Uninstall"),
    ("J, K", "Scroll the details"),
    ("r", "Read the folders again"),
    ("", "Search"),
    ("enter", "Look it up; in the list, review and install"),
    ("ctrl+r", "Send what you typed to the registry"),
    ("tab", "Go between the field and the list"),
    ("space, a", "Tick a skill, or all"),
    ("ctrl+o", "Preview the files; installs nothing"),
    ("s", "Install for the project, or for the user"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SkillId {
    pub(crate) name: SkillName,
    pub(crate) scope: ScopeKind,
}

/// What the user wants done.
pub(crate) enum Request {
    Quit,
    /// Stop waiting for the network.
    Cancel,
    Reload,
    Toggle(SkillId),
    Edit(SkillId),
    Pin(SkillId),
    Update(SkillId),
    Merge(SkillId),
    UpdateAll(ScopeKind),
    Remove(SkillId),
    New(ScopeKind),
    Discover(String),
    Search {
        words: String,
        /// Whether the key was the one that means the registry.
        is_explicit: bool,
    },
    Preview(Rc<Found>, usize),
    Install(Rc<Found>, Vec<usize>, ScopeKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pane {
    Installed,
    Search,
}

pub(crate) struct Manager {
    /// The project's folder.
    place: String,
    pane: Pane,
    installed: InstalledPane,
    search: SearchPane,
    overlay: Overlay<'static>,
    /// What is being done.
    pub(crate) progress: Option<Line>,
    /// What was done last, until the next key.
    pub(crate) outcome: Line,
}

impl Manager {
    /// `registry` is the host that words would go to, and `scope` where skills are installed at first.
    pub(crate) fn new(place: String, registry: String, scope: ScopeKind) -> Self {
        Self {
            place,
            pane: Pane::Installed,
            installed: InstalledPane::new(),
            search: SearchPane::new(registry, scope),
            overlay: Overlay::Closed,
            progress: None,
            outcome: Line::new(),
        }
    }

    pub(crate) fn set_installed(&mut self, skills: Vec<Skill>) {
        self.search
            .set_installed(skills.iter().map(|it| listed_name(it.installed.record())).collect());
        self.installed.set(skills);
    }

    pub(crate) fn set_found(&mut self, found: Found) {
        self.search.set_found(found);
    }

    pub(crate) fn is_enabled(&self, id: &SkillId) -> bool {
        self.installed.is_enabled(id)
    }

    fn draw_tabs(&self, row: Rect, buffer: &mut Buffer) {
        let installed = self
            .installed
            .count()
            .map_or("Installed".to_owned(), |count| format!("Installed {}", grouped(count as u64)));
        let mut rest = Rect { x: row.x + 1, width: row.width - 2, ..row };
        for (pane, label) in [(Pane::Installed, installed.as_str()), (Pane::Search, "Search")] {
            let label = Line::of(BOLD, format_args!(" {label} "));
            let widths = [Constraint::Length(frame::columns(label.width())), Constraint::Fill(1)];
            let [tab, after] = Layout::horizontal(widths).spacing(1).areas(rest);
            text::put(&label, tab, buffer);
            buffer.set_style(tab, if pane == self.pane { frame::SELECTED } else { frame::FADED });
            rest = after;
        }
        let switch = frame::keys(&[("←→", "switch")]);
        let start = usize::from(rest.width).saturating_sub(Line::new().plain(&self.place).width());
        text::put(&switch.plain("  ").pad_to(start).styled(DIM, &self.place), rest, buffer);
    }
}

impl View for Manager {
    type Answer = Request;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let hints = match self.pane {
            Pane::Installed => self.installed.hints(),
            Pane::Search => self.search.hints(),
        };
        let warning = self.installed.doomed().map(|SkillId { name, scope }| {
            let text = format_args!("Press ctrl+x again to uninstall the {scope}'s {name}.");
            Line::of(RED.bold(), text)
        });
        let status = warning.as_ref().or(self.progress.as_ref()).unwrap_or(&self.outcome);
        let body = frame::footer(status, hints, area, buffer);
        let [tabs, body] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(body);
        self.draw_tabs(tabs, buffer);
        match self.pane {
            Pane::Installed => self.installed.draw(body, buffer),
            Pane::Search => self.search.draw(body, buffer),
        }
        self.overlay.draw(area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<Request> {
        self.outcome = Line::new();
        if self.overlay.is_open() {
            self.overlay.press(key);
            return None;
        }
        if key != Key::Ctrl('x') {
            self.installed.spare();
        } else if self.installed.has_just_removed {
            self.outcome = Line::of(DIM, "To uninstall another, press any other key first.");
            return None;
        }
        let (is_typing, has_filter) = match self.pane {
            Pane::Installed => (self.installed.list.is_filtering, self.installed.list.has_filter()),
            Pane::Search => (self.search.is_typing(), false),
        };
        match (key, self.pane) {
            (Key::Left | Key::Right, Pane::Installed) => self.pane = Pane::Search,
            (Key::Left | Key::Right, Pane::Search) => self.pane = Pane::Installed,
            (Key::Char('?'), pane)
                if !is_typing || pane == Pane::Search && self.search.is_blank() =>
            {
                self.overlay = Overlay::Message(Box::new(Message::of_keys(KEYS)));
            }
            (Key::Char('q'), _) if !is_typing => return Some(Request::Quit),
            (Key::Esc, _) if self.progress.is_some() && !has_filter => {
                return Some(Request::Cancel);
            }
            (Key::Char('n'), Pane::Installed) if !is_typing => {
                return Some(Request::New(self.search.scope));
            }
            (key, Pane::Installed) => return self.installed.press(&key, &mut self.overlay),
            (key, Pane::Search) => return self.search.press(&key),
        }
        None
    }
}
