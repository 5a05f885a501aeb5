//! Reading the files and diffs of one skill.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use skillfetch_lib::{Bytes, Change, FilePath, SkillReview};

use super::frame::{self, Hint, Panel};
use super::input::Input;
use super::key::Key;
use super::list::{List, Row};
use super::pager::Pager;
use super::terminal::View;
use crate::line::{BOLD, CYAN, DIM, Line, YELLOW, count};
use crate::render;

/// From this width on, the list stands beside the text.
const WIDE: u16 = 110;

/// A file, a diff or a description. Its lines are made when it is opened.
pub(super) struct Part<'a> {
    label: Line,
    lines: Box<dyn Fn() -> Pager + 'a>,
}

impl<'a> Part<'a> {
    pub(super) fn new<Lines: IntoIterator<Item = Line>>(
        label: Line,
        lines: impl Fn() -> Lines + 'a,
    ) -> Self {
        Self { label, lines: Box::new(move || Pager::new(lines())) }
    }

    pub(super) fn of_file(
        label: Line,
        path: FilePath,
        read: impl Fn(&FilePath) -> Option<Bytes> + 'a,
    ) -> Self {
        let lines = move || match read(&path) {
            Some(bytes) if bytes.is_empty() => Pager::new([Line::of(DIM, "It is empty.")]),
            Some(bytes) => Pager::new(render::file_content(&path, &bytes)),
            None => Pager::new([Line::of(YELLOW, "It is not on this machine.")]),
        };
        Self { label, lines: Box::new(lines) }
    }
}

/// Where a finding is.
struct Place {
    part: usize,
    line: usize,
    summary: Line,
}

pub(crate) struct Browser<'a> {
    title: Line,
    parts: Vec<Part<'a>>,
    list: List,
    pager: Pager,
    findings: Vec<Place>,
    next_finding: usize,
    search: Input,
    is_searching: bool,
    status: Line,
}

impl<'a> Browser<'a> {
    /// There must be a part.
    pub(super) fn new(title: Line, parts: Vec<Part<'a>>) -> Self {
        let rows = parts.iter().map(|part| Row::new([part.label.clone()], "", ""));
        Self {
            title,
            list: List::new(&[], rows.collect()),
            pager: (parts[0].lines)(),
            parts,
            findings: Vec::new(),
            next_finding: 0,
            search: Input::default(),
            is_searching: false,
            status: Line::new(),
        }
    }

    /// The diffs of `skill`, its files as `change` would write them, and its review.
    pub(crate) fn of_change(skill: &'a SkillReview, change: &'a Change, is_verbose: bool) -> Self {
        let diffs = skill.changes.iter().map(|file| {
            let label = Line::of(CYAN, "diff ").plain(&file.path);
            Part::new(label, move || render::diff(file).into_iter().skip(1))
        });
        let edits = skill.merged.chunks(1).map(|edit| {
            let label = Line::of(CYAN, "your edit ").plain(&edit[0].file.path);
            Part::new(label, move || render::folder_diffs(edit, skill.destinations.len()).skip(1))
        });
        let (mut parts, mut findings): (Vec<_>, _) = (diffs.chain(edits).collect(), Vec::new());
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for finding in skill.findings.iter().map(|one| &one.finding) {
            by_file.entry(&finding.file).or_default().push(finding);
        }
        for file in render::main_first(&skill.files) {
            let found = by_file.remove(&file.path).unwrap_or_default();
            findings.extend(found.iter().map(|finding| Place {
                part: parts.len(),
                line: finding.line.unwrap_or(1).saturating_sub(1),
                summary: render::finding_summary(finding),
            }));
            let mut label = Line::new().plain(&file.path);
            if !found.is_empty() {
                label = label.plain("  ").styled(YELLOW, count(found.len(), "finding"));
            }
            parts.push(Part::of_file(label, file.path.clone(), |path| change.read(path)));
        }
        parts.push(Part::new(Line::of(CYAN, "review"), move || render::block(skill, is_verbose)));
        Self { findings, ..Self::new(Line::of(BOLD, &skill.name), parts) }
    }

    fn current(&self) -> usize {
        self.list.selected().unwrap_or(0)
    }

    fn load(&self, index: usize) -> Pager {
        let mut pager = (self.parts[index].lines)();
        pager.look_for(self.search.text());
        pager
    }

    fn open(&mut self, index: usize) {
        self.pager = self.load(index);
        self.list.select(index);
    }

    /// The part that is `steps` away. The first comes after the last.
    fn neighbour(&self, steps: usize, is_forward: bool) -> usize {
        let all = self.parts.len();
        (self.current() + if is_forward { steps } else { all - steps }) % all
    }

    /// Goes to the next match, in whichever part it is.
    fn find(&mut self, is_forward: bool) {
        if self.search.is_empty() || self.pager.find(is_forward) {
            return;
        }
        for steps in 1..=self.parts.len() {
            let index = self.neighbour(steps, is_forward);
            let mut pager = self.load(index);
            if pager.find(is_forward) {
                self.pager = pager;
                return self.list.select(index);
            }
        }
        self.status = Line::of(YELLOW, format_args!("No file has “{}”.", self.search.text()));
    }

    fn go_to_finding(&mut self) {
        let Some(place) = self.findings.get(self.next_finding) else {
            self.status = Line::of(DIM, "It has no findings.");
            return;
        };
        let (number, all) = (self.next_finding + 1, self.findings.len());
        self.status = Line::of(DIM, format_args!("{number} of {all}: ")).append(&place.summary);
        let Place { part, line, .. } = *place;
        self.open(part);
        self.pager.go_to(line);
        self.next_finding = number % all;
    }

    fn edit_search(&mut self, key: &Key) {
        match key {
            Key::Esc => self.search.clear(),
            _ => drop(self.search.press(key)),
        }
        self.pager.look_for(self.search.text());
        self.is_searching = !matches!(key, Key::Enter | Key::Esc);
        if *key == Key::Enter {
            self.find(true);
        }
    }
}

impl View for Browser<'_> {
    type Answer = ();

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let mut hints: Vec<Hint> = vec![("↑↓", "scroll"), ("←→", "file"), ("/", "search")];
        hints.extend((!self.search.is_empty()).then_some(("n/N", "next/previous")));
        hints.extend((!self.findings.is_empty()).then_some(("f", "next finding")));
        hints.push(("esc", "back"));
        if self.is_searching {
            hints = vec![("enter", "searches every file"), ("esc", "cancels")];
        }
        let body = frame::footer(&self.status, &hints, area, buffer);
        if self.is_searching {
            let row = Rect::new(area.x + 1, body.bottom(), area.width - 2, 1);
            self.search.draw(("/", ""), true, row, buffer);
        }
        let [list, text] = if area.width >= WIDE {
            Layout::horizontal([Constraint::Fill(1), Constraint::Fill(3)]).areas(body)
        } else {
            let rows = frame::columns(self.parts.len()).min(body.height / 6);
            Layout::vertical([Constraint::Length(rows + 2), Constraint::Fill(1)]).areas(body)
        };
        self.list.draw(Panel::new(self.title.clone(), true), |_| Line::new(), list, buffer);
        self.pager.draw(Panel::new(self.parts[self.current()].label.clone(), false), text, buffer);
    }

    fn press(&mut self, key: Key) -> Option<()> {
        self.status = Line::new();
        match key {
            _ if self.is_searching => self.edit_search(&key),
            Key::Esc | Key::Char('q') | Key::Ctrl('o') => return Some(()),
            Key::Right | Key::Tab | Key::Char('l') => self.open(self.neighbour(1, true)),
            Key::Left | Key::BackTab | Key::Char('h') => self.open(self.neighbour(1, false)),
            Key::Char('/') => {
                self.search.clear();
                self.is_searching = true;
            }
            Key::Char(key @ ('n' | 'N')) => self.find(key == 'n'),
            Key::Char('f') => self.go_to_finding(),
            Key::Char(' ') => drop(self.pager.scroll(&Key::PageDown)),
            Key::Char('b') => drop(self.pager.scroll(&Key::PageUp)),
            _ => drop(self.pager.scroll(&key)),
        }
        None
    }
}
