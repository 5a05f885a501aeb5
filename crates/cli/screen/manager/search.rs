//! The pane in which a source or a registry is looked through.

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use skillfetch_lib::{Offer, Publisher, RegistrySkill, ScopeKind, Source};

use super::Request;
use crate::invocation::is_source;
use crate::line::{BOLD, DIM, Line, YELLOW, count};
use crate::render;
use crate::screen::frame::{self, Hint, Panel};
use crate::screen::input::Input;
use crate::screen::key::Key;
use crate::screen::picker::{Checklist, Choice, InstalledNames};

pub(crate) enum Found {
    Offer(Box<Offer>),
    Registry(Vec<RegistrySkill>),
}

impl Found {
    fn choices(&self, installed: &InstalledNames) -> Vec<Choice> {
        let choice = |skill: &RegistrySkill| Choice {
            name: skill.name.clone(),
            description: skill.description.clone().unwrap_or_default(),
            note: Some(match (render::without_https(&skill.source), skill.installs) {
                (source, Some(installs)) => format!("{source}, {}", count(installs, "install")),
                (source, None) => source.to_owned(),
            }),
            is_installed: skill.source.parse::<Source>().is_ok_and(|source| {
                installed.contains(&(Publisher::of(source), skill.name.clone()))
            }),
        };
        match self {
            Self::Offer(offer) => Choice::all_of(offer, installed),
            Self::Registry(skills) => skills.iter().map(choice).collect(),
        }
    }
}

pub(super) struct SearchPane {
    registry: String,
    /// Where skills are installed.
    pub(super) scope: ScopeKind,
    input: Input,
    is_in_field: bool,
    /// Whether the user has typed on after asking. The answer then leaves the keys to the field.
    has_typed_on: bool,
    found: Option<Rc<Found>>,
    checklist: Checklist,
    installed: InstalledNames,
}

impl SearchPane {
    pub(super) fn new(registry: String, scope: ScopeKind) -> Self {
        Self {
            registry,
            scope,
            input: Input::default(),
            is_in_field: true,
            has_typed_on: false,
            found: None,
            checklist: Checklist::default(),
            installed: InstalledNames::new(),
        }
    }

    pub(super) fn set_found(&mut self, found: Found) {
        self.checklist = Checklist::new(found.choices(&self.installed));
        self.is_in_field = self.has_typed_on || self.checklist.is_empty();
        self.found = Some(Rc::new(found));
    }

    pub(super) fn set_installed(&mut self, installed: InstalledNames) {
        if let Some(found) = self.found.as_ref().filter(|_| installed != self.installed) {
            self.checklist.update(found.choices(&installed));
        }
        self.installed = installed;
    }

    /// Whether letters are text, and no commands.
    pub(super) fn is_typing(&self) -> bool {
        self.is_in_field || self.checklist.list.is_filtering
    }

    pub(super) fn is_blank(&self) -> bool {
        self.is_in_field && self.input.is_empty()
    }

    /// A path may have spaces, but no other source.
    fn has_source(&self) -> bool {
        let text = self.input.text();
        text.starts_with(['.', '/', '~']) || is_source(text) && !text.contains(' ')
    }

    pub(super) fn hints(&self) -> &'static [Hint] {
        if self.checklist.list.is_filtering {
            frame::FILTER_HINTS
        } else if self.is_blank() {
            &[("←", "installed"), ("^c", "quit"), ("?", "keys")]
        } else if self.is_in_field {
            &[("enter", "look up"), ("^r", "registry"), ("^u", "clear"), ("^c", "quit")]
        } else {
            &[
                ("enter", "install"),
                ("space", "tick"),
                ("^o", "preview"),
                ("/", "filter"),
                ("tab", "field"),
                ("s", "scope"),
                ("a", "tick all"),
                ("q", "quit"),
                ("?", "keys"),
            ]
        }
    }

    pub(super) fn press(&mut self, key: &Key) -> Option<Request> {
        let text = Some(self.input.text().to_owned()).filter(|text| !text.is_empty());
        self.has_typed_on &= !matches!(key, Key::Enter | Key::Ctrl('r'));
        match key {
            Key::Ctrl('r') => return Some(Request::Search { words: text?, is_explicit: true }),
            _ if !self.is_in_field => return self.press_in_list(key),
            Key::Enter if self.has_source() => return text.map(Request::Discover),
            Key::Enter => return Some(Request::Search { words: text?, is_explicit: false }),
            Key::Tab | Key::Down => self.is_in_field = self.checklist.is_empty(),
            Key::Esc => self.input.clear(),
            _ => self.has_typed_on |= self.input.press(key),
        }
        None
    }

    fn press_in_list(&mut self, key: &Key) -> Option<Request> {
        let (found, checklist) = (self.found.clone()?, &mut self.checklist);
        let selected = checklist.list.selected();
        match key {
            _ if checklist.list.press(key) => {}
            Key::Tab | Key::BackTab | Key::Esc => {
                (self.is_in_field, checklist.list.is_filtering) = (true, false);
            }
            Key::Char(' ') => checklist.toggle(),
            Key::Char('a') => checklist.set_all(checklist.ticked.is_empty()),
            Key::Char('s') if self.scope.is_global() => self.scope = ScopeKind::Project,
            Key::Char('s') => self.scope = ScopeKind::User,
            Key::Ctrl('o') => return Some(Request::Preview(found, selected?)),
            Key::Enter if checklist.ticked.is_empty() => {
                return Some(Request::Install(found, vec![selected?], self.scope));
            }
            Key::Enter => {
                let ticked = checklist.ticked.iter().copied().collect();
                return Some(Request::Install(found, ticked, self.scope));
            }
            _ => {}
        }
        None
    }

    /// Where enter sends what is in the field.
    fn destination(&self) -> Line {
        if !self.is_in_field || self.input.is_empty() {
            Line::new()
        } else if self.has_source() {
            Line::of(DIM, "enter lists this source's skills")
        } else {
            Line::of(YELLOW, format_args!("these words would go to {}", self.registry))
        }
    }

    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let [field, rest] =
            Layout::vertical([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
        let title = Line::of(BOLD, "Source or words");
        let panel = Panel { title, corner: self.destination(), has_focus: self.is_in_field };
        let prompt = ("›", "example.com, owner/repo, ./folder, or what a skill should do");
        self.input.draw(prompt, self.is_in_field, panel.draw(field, buffer), buffer);

        let source = match self.found.as_deref() {
            Some(Found::Offer(offer)) => render::publisher(offer.publisher()),
            Some(Found::Registry(skills)) if !skills.is_empty() => self.registry.clone(),
            Some(Found::Registry(_)) => {
                let text = format!("{} knows no such skill.", self.registry);
                return frame::notice(&[&text], Panel::default().draw(rest, buffer), buffer);
            }
            None => {
                let words = format!(
                    "Words go to the registry {}, and only when you say so.",
                    self.registry
                );
                let sources = "Type a site, a repository or a folder to list its skills.";
                return frame::notice(
                    &[sources, &words],
                    Panel::default().draw(rest, buffer),
                    buffer,
                );
            }
        };
        let title = Line::of(DIM, format_args!("For the {}, from ", self.scope))
            .styled(BOLD, render::without_https(&source));
        self.checklist.draw(Panel::new(title, !self.is_in_field), rest, buffer);
    }
}
