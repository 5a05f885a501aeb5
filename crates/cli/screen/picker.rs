//! Ticking some of many rows.

use std::collections::BTreeSet;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use skillfetch_crawl::grouped;
use skillfetch_format::one_line;
use skillfetch_lib::{Entry, Offer, Publisher, Record};

use super::dialog::Message;
use super::frame::{self, Hint, Panel};
use super::key::Key;
use super::list::{List, Row};
use super::overlay::Overlay;
use super::pager::Pager;
use super::terminal::View;
use crate::line::{BOLD, DIM, GREEN, Line, YELLOW, truncate};
use crate::render;

/// No window is wider, and a description may be far longer.
const MAX_ROW_COLUMNS: usize = 400;

/// Each installed skill by its publisher and the name that it is listed under.
pub(crate) type InstalledNames = BTreeSet<(Publisher, String)>;

pub(crate) fn listed_name(record: &Record) -> (Publisher, String) {
    (record.publisher(), record.listed_as().to_owned())
}

/// Something to pick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub(crate) name: String,
    pub(crate) description: String,
    /// A few words that come before the description.
    pub(crate) note: Option<String>,
    pub(crate) is_installed: bool,
}

fn pickable(offer: &Offer) -> impl Iterator<Item = &Entry> {
    offer.skills().iter().chain(offer.listing().other_links())
}

impl Choice {
    /// The skills of `offer`, and then the links that may be skills.
    pub(crate) fn all_of(offer: &Offer, installed: &InstalledNames) -> Vec<Self> {
        let choice = |(index, entry): (usize, &Entry)| Self {
            name: entry.name().to_owned(),
            description: entry.description().to_owned(),
            note: match offer.other_origin(entry) {
                _ if entry.defect().is_some() => Some("cannot be installed".to_owned()),
                _ if index >= offer.skills().len() => Some("may not be a skill".to_owned()),
                Some(origin) => Some(format!("on {}", render::without_https(origin.as_str()))),
                None => entry.scope().map(|scope| format!("for {scope}")),
            },
            is_installed: installed.contains(&(offer.publisher().clone(), entry.name().to_owned())),
        };
        pickable(offer).enumerate().map(choice).collect()
    }

    /// What those of [`Self::all_of`] stand for that were `picked`.
    pub(crate) fn entries<'a>(offer: &'a Offer, picked: &[usize]) -> Vec<&'a Entry> {
        let entries: Vec<&Entry> = pickable(offer).collect();
        picked.iter().map(|index| entries[*index]).collect()
    }

    /// The remarks, each in brackets.
    pub(crate) fn remarks(&self) -> Line {
        let line = Line::of(GREEN, if self.is_installed { "(installed) " } else { "" });
        self.note.iter().fold(line, |line, note| line.styled(YELLOW, format_args!("({note}) ")))
    }

    /// The remarks, and so many `columns` of the description.
    fn paragraph(&self, columns: usize) -> Line {
        let line = Line::new().hang().append(&self.remarks());
        match one_line(&self.description).as_str() {
            "" => line.styled(DIM, "It has no description."),
            description => line.plain(truncate(description, columns)),
        }
    }

    fn row(&self) -> Row {
        let description = one_line(&self.description);
        let about = self.remarks().styled(DIM, truncate(&description, MAX_ROW_COLUMNS));
        Row::new([Line::new().plain(&self.name), about], &self.name, &description)
    }
}

/// Choices with their boxes, and the one under the cursor in full.
#[derive(Default)]
pub(super) struct Checklist {
    pub(super) list: List,
    choices: Vec<Choice>,
    pub(super) ticked: BTreeSet<usize>,
}

impl Checklist {
    pub(super) fn new(choices: Vec<Choice>) -> Self {
        let list = List::new(&[], choices.iter().map(Choice::row).collect());
        Self { list, choices, ticked: BTreeSet::new() }
    }

    /// The same choices in a new state. Those that have been installed lose their tick.
    pub(super) fn update(&mut self, choices: Vec<Choice>) {
        self.list.replace_rows(choices.iter().map(Choice::row).collect());
        self.ticked.retain(|index| !choices[*index].is_installed);
        self.choices = choices;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    fn selected(&self) -> Option<&Choice> {
        self.list.selected().map(|index| &self.choices[index])
    }

    pub(super) fn toggle(&mut self) {
        if let Some(index) = self.list.selected()
            && !self.ticked.remove(&index)
        {
            self.ticked.insert(index);
        }
    }

    /// Ticks or clears the rows that pass the filter.
    pub(super) fn set_all(&mut self, is_ticked: bool) {
        for index in self.list.matches() {
            if is_ticked {
                self.ticked.insert(*index)
            } else {
                self.ticked.remove(index)
            };
        }
    }

    pub(super) fn draw(&mut self, mut panel: Panel, area: Rect, buffer: &mut Buffer) {
        let [list, details] = frame::split(area, (area.height / 3).min(9));
        if !self.choices.is_empty() {
            let style = if self.ticked.is_empty() { DIM } else { GREEN.bold() };
            let ticked = grouped(self.ticked.len() as u64);
            panel.corner = Line::of(style, format_args!("{ticked} picked")).styled(DIM, " · ");
        }
        let mark = |index| {
            if self.ticked.contains(&index) {
                Line::of(GREEN.bold(), "[x] ")
            } else {
                Line::of(DIM, "[ ] ")
            }
        };
        self.list.draw(panel, mark, list, buffer);

        let title = self.selected().map_or_else(Line::new, |choice| Line::of(BOLD, &choice.name));
        let text = self.selected().map(|choice| choice.paragraph(details.area() as usize));
        Pager::new(text).draw(Panel::new(title, false), details, buffer);
    }
}

const KEYS: &[Hint] = &[
    ("any text", "Filter by name and description"),
    ("tab", "Tick the skill"),
    ("space", "The same, except in the middle of typing"),
    ("→, ←", "Tick all that pass the filter, or none of them"),
    ("ctrl+o", "Read the whole description"),
    ("enter", "Go on with the ticked skills"),
    ("esc", "Clear the filter, or else leave"),
];

/// Whatever is typed filters. It answers with the ticked rows, which are none if the user leaves.
pub(crate) struct Picker {
    title: String,
    checklist: Checklist,
    overlay: Overlay<'static>,
    status: Line,
    /// Whether the last key went into the filter. A space then goes there too.
    is_typing: bool,
    /// Whether the last key was an esc that would have dropped the ticks.
    is_leaving: bool,
}

impl Picker {
    pub(crate) fn new(title: &str, choices: &[Choice]) -> Self {
        let mut checklist = Checklist::new(choices.to_vec());
        checklist.list.is_filtering = true;
        Self {
            title: title.to_owned(),
            checklist,
            overlay: Overlay::Closed,
            status: Line::new(),
            is_typing: false,
            is_leaving: false,
        }
    }
}

impl View for Picker {
    type Answer = Vec<usize>;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let hints = [
            (if self.is_typing { "tab" } else { "space" }, "ticks"),
            ("enter", "goes on"),
            ("→", "ticks all"),
            ("←", "none"),
            ("^o", "description"),
            ("esc", "leaves"),
        ];
        let body = frame::footer(&self.status, &hints, area, buffer);
        self.checklist.draw(Panel::new(Line::of(BOLD, &self.title), true), body, buffer);
        self.overlay.draw(area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<Vec<usize>> {
        let checklist = &mut self.checklist;
        self.status = Line::new();
        let was_typing = std::mem::take(&mut self.is_typing);
        let was_leaving = std::mem::take(&mut self.is_leaving);
        match key {
            _ if self.overlay.is_open() => self.overlay.press(key),
            Key::Ctrl('o') => {
                let choice = checklist.selected()?;
                let message = Message::new(&choice.name, [choice.paragraph(usize::MAX)]);
                self.overlay = Overlay::Message(Box::new(message));
            }
            Key::Char('?') if !checklist.list.has_filter() => {
                self.overlay = Overlay::Message(Box::new(Message::of_keys(KEYS)));
            }
            Key::Char(' ') if !was_typing => checklist.toggle(),
            Key::Tab => checklist.toggle(),
            Key::Right => checklist.set_all(true),
            Key::Left => checklist.set_all(false),
            Key::Enter if checklist.ticked.is_empty() => {
                self.status = Line::of(YELLOW, "First tick a skill with tab, or leave with esc.");
            }
            Key::Enter => return Some(checklist.ticked.iter().copied().collect()),
            // Out of habit, from lists in which it starts the filter.
            Key::Char('/') if !checklist.list.has_filter() => {}
            _ if checklist.list.edit_filter(&key) => self.is_typing = checklist.list.has_filter(),
            Key::Esc if !was_leaving && !checklist.ticked.is_empty() => {
                self.status = Line::of(YELLOW, "Press esc again to drop the ticks and leave.");
                self.is_leaving = true;
            }
            Key::Esc => return Some(Vec::new()),
            _ => drop(checklist.list.navigate(&key)),
        }
        None
    }
}
