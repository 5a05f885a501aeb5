//! The pane of installed skills.

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use skillfetch_lib::{Environment, FileReview, Installed, Listed};

use super::{Request, SkillId};
use crate::line::{BOLD, CYAN, DIM, GREEN, Line};
use crate::render;
use crate::screen::browser::{Browser, Part};
use crate::screen::frame::{self, Hint, Panel};
use crate::screen::key::Key;
use crate::screen::list::{List, Row};
use crate::screen::overlay::Overlay;
use crate::screen::pager::Pager;

/// An installed skill with its row. Making one reads its SKILL.md.
pub(crate) struct Skill {
    pub(super) installed: Installed,
    row: Row,
}

impl Skill {
    pub(crate) fn new(listed: Listed, environment: &Environment) -> Self {
        let [name, scope, publisher, _, proof, state, tokens, loads] =
            render::installed_row(&listed, true, environment);
        let installed = listed.skill;
        let skill_md = installed.skill_md();
        let description = skill_md.as_ref().map_or("", |it| it.description());
        let about = format!("{description} {} {} {}", scope.text(), publisher.text(), state.text());
        // As one types it. In a narrow column, the host would be all that is left.
        let shorthand =
            publisher.text().strip_prefix("github.com/").map(|it| Line::new().plain(it));
        let publisher = shorthand.unwrap_or(publisher);
        let cells = [name, scope, publisher, proof, state, tokens, loads];
        Self { row: Row::new(cells, installed.name().as_str(), &about), installed }
    }
}

fn id_of(skill: &Installed) -> SkillId {
    SkillId { name: skill.name().clone(), scope: skill.scope() }
}

pub(super) struct InstalledPane {
    pub(super) list: List,
    /// `None` until they are read.
    skills: Option<Vec<Rc<Installed>>>,
    /// The details of one row, kept since they come from the disk.
    details: Option<(usize, Line, Pager)>,
    /// The skill that a second ctrl+x uninstalls.
    doomed: Option<SkillId>,
    /// Whether only ctrl+x has come since an uninstall. A key that is held must not go on down the list.
    pub(super) has_just_removed: bool,
}

impl InstalledPane {
    pub(super) fn new() -> Self {
        let headings = ["NAME", "SCOPE", "PUBLISHER", "PROOF", "STATE", "TOKENS", "LOADS"];
        Self {
            list: List::new(&headings, Vec::new()),
            skills: None,
            details: None,
            doomed: None,
            has_just_removed: false,
        }
    }

    /// The cursor stays on its skill, if that is still there.
    pub(super) fn set(&mut self, skills: Vec<Skill>) {
        let selected = self.selected().map(|skill| id_of(skill));
        let (rows, skills) = skills.into_iter().map(|it| (it.row, Rc::new(it.installed))).unzip();
        self.list.replace_rows(rows);
        (self.skills, self.details) = (Some(skills), None);
        if let Some(index) = selected.and_then(|id| self.position(&id)) {
            self.list.select(index);
        }
    }

    fn skills(&self) -> &[Rc<Installed>] {
        self.skills.as_deref().unwrap_or_default()
    }

    fn position(&self, id: &SkillId) -> Option<usize> {
        self.skills().iter().position(|it| (it.name(), it.scope()) == (&id.name, id.scope))
    }

    fn selected(&self) -> Option<&Rc<Installed>> {
        self.skills().get(self.list.selected()?)
    }

    pub(super) fn count(&self) -> Option<usize> {
        self.skills.as_ref().map(Vec::len)
    }

    pub(super) fn is_enabled(&self, id: &SkillId) -> bool {
        self.position(id).is_some_and(|index| self.skills()[index].record().is_enabled())
    }

    pub(super) fn doomed(&self) -> Option<&SkillId> {
        self.doomed.as_ref()
    }

    /// Takes back a first ctrl+x.
    pub(super) fn spare(&mut self) {
        (self.doomed, self.has_just_removed) = (None, false);
    }

    pub(super) fn hints(&self) -> &'static [Hint] {
        match self.selected() {
            _ if self.list.is_filtering => frame::FILTER_HINTS,
            None => &[("→", "search"), ("n", "new"), ("q", "quit"), ("?", "keys")],
            Some(_) => &[
                ("space", "on/off"),
                ("^o", "preview"),
                ("e", "edit"),
                ("p", "pin"),
                ("u", "update"),
                ("/", "filter"),
                ("q", "quit"),
                ("n", "new"),
                ("^x ^x", "uninstall"),
                ("U", "update all"),
                ("m", "merge"),
                ("?", "keys"),
            ],
        }
    }

    pub(super) fn press(&mut self, key: &Key, overlay: &mut Overlay<'_>) -> Option<Request> {
        if self.list.press(key) {
            return None;
        }
        match (key, &mut self.details) {
            (Key::Char('r'), _) => return Some(Request::Reload),
            (Key::Char('J'), Some((.., pager))) => drop(pager.scroll(&Key::PageDown)),
            (Key::Char('K'), Some((.., pager))) => drop(pager.scroll(&Key::PageUp)),
            _ => {}
        }
        let skill = self.selected()?;
        let id = id_of(skill);
        match key {
            Key::Char(' ') => return Some(Request::Toggle(id)),
            Key::Char('e') => return Some(Request::Edit(id)),
            Key::Char('p') => return Some(Request::Pin(id)),
            Key::Char('u') => return Some(Request::Update(id)),
            Key::Char('m') => return Some(Request::Merge(id)),
            Key::Char('U') => return Some(Request::UpdateAll(id.scope)),
            Key::Ctrl('x') if self.doomed() == Some(&id) => {
                self.has_just_removed = true;
                return self.doomed.take().map(Request::Remove);
            }
            Key::Ctrl('x') => self.doomed = Some(id),
            Key::Ctrl('o') | Key::Enter => *overlay = Overlay::Browser(Box::new(preview(skill))),
            _ => {}
        }
        None
    }

    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let panel = Panel::new(Line::new(), true);
        if self.skills().is_empty() {
            let inside = panel.draw(area, buffer);
            if self.skills.is_some() {
                let how = "Press → to find some, or n to write your own.";
                frame::notice(&["No skills are installed.", how], inside, buffer);
            }
            return;
        }
        let [list, details] = frame::split(area, (area.height / 3).min(14));
        let skills = self.skills.as_deref().unwrap_or_default();
        let mark = |index: usize| {
            if skills[index].record().is_enabled() {
                Line::of(GREEN, "● ")
            } else {
                Line::of(DIM, "○ ")
            }
        };
        self.list.draw(panel, mark, list, buffer);
        let Some(index) = self.list.selected() else {
            Panel::default().draw(details, buffer);
            return;
        };
        self.details.take_if(|(shown, ..)| *shown != index);
        let (_, heading, pager) = self.details.get_or_insert_with(|| {
            let mut lines = render::details(&skills[index]);
            (index, lines.remove(0), Pager::new(lines))
        });
        pager.draw(Panel::new(heading.clone(), false), details, buffer);
    }
}

/// The files as they are now, and then all that `show` says.
fn preview(skill: &Rc<Installed>) -> Browser<'static> {
    let file = |file: &FileReview| {
        let skill = Rc::clone(skill);
        Part::of_file(Line::new().plain(&file.path), file.path.clone(), move |path| {
            skill.read(path)
        })
    };
    let mut parts: Vec<_> =
        render::main_first(&FileReview::of_installed(skill)).map(file).collect();
    let (title, skill) = (Line::of(BOLD, skill.name()), Rc::clone(skill));
    parts.push(Part::new(Line::of(CYAN, "details"), move || render::details(&skill)));
    Browser::new(title, parts)
}
