//! The review: a row for each skill with its answer, and the facts of the one under the cursor.

use std::collections::{BTreeSet, HashMap};

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use skillfetch_lib::{Change, Plan, Review, Severity, SkillName, SkillReview};

use super::browser::Browser;
use super::dialog::Message;
use super::frame::{self, Hint, Panel};
use super::key::Key;
use super::list::{List, Row};
use super::overlay::Overlay;
use super::pager::Pager;
use super::terminal::View;
use super::text;
use crate::line::{DIM, GREEN, Line, RED, YELLOW, count};
use crate::printer::labelled;
use crate::render;

const KEYS: &[Hint] = &[
    ("", "Review"),
    ("y, n", "Say yes or no to this skill, and go to the next"),
    ("space", "Say yes as `a` would, or take a yes back"),
    ("a", "Say yes to all that have no answer and nothing to look at"),
    ("enter", "Go ahead with the skills that have a yes"),
    ("esc, q", "Say no to all"),
    ("↑ ↓, home end", "Choose a skill"),
    ("pgup pgdn", "Scroll its review"),
    ("r, →", "Read its files and diffs"),
    ("/, f", "Search them; go to a finding"),
    ("w", "Show what was skipped, and general warnings"),
];

struct Item<'a> {
    skill: &'a SkillReview,
    change: &'a Change,
    /// `None` while it is open, which in the end counts as no.
    is_approved: Option<bool>,
    /// Whether it has something to look at.
    is_flagged: bool,
    /// Whether every row of its facts has been on the screen.
    is_seen: bool,
}

impl Item<'_> {
    fn is_open(&self) -> bool {
        self.is_approved.is_none()
    }

    /// Only its own `y` overrules a no, or accepts what there is to look at.
    fn takes_any_yes(&self) -> bool {
        self.is_open() && !self.is_flagged
    }
}

/// It answers with the skills that got a yes.
pub(crate) struct ReviewView<'a> {
    question: Line,
    verb: String,
    items: Vec<Item<'a>>,
    list: List,
    /// The facts of the skill under the cursor, and then its diffs.
    pager: Pager,
    fact_lines: usize,
    /// What concerns no skill of the list: one line for each, and all in full.
    headlines: Vec<Line>,
    remarks: Vec<Line>,
    overlay: Overlay<'a>,
    status: Option<Line>,
    /// Whether the last key was a yes that did not count. An enter right behind it is not meant as a no.
    is_held_back: bool,
    is_verbose: bool,
}

impl<'a> ReviewView<'a> {
    /// `review` must have a skill.
    pub(crate) fn new(
        verb: &str,
        question: Line,
        (review, plan): (&'a Review, &'a Plan),
        is_verbose: bool,
    ) -> Self {
        let changes: HashMap<_, _> = plan.changes().iter().map(|it| (it.name(), it)).collect();
        let item = |skill: &'a SkillReview| Item {
            skill,
            change: changes[&skill.name],
            is_approved: None,
            is_flagged: render::attention(skill).width() > 0,
            is_seen: false,
        };
        let items: Vec<Item<'_>> = render::overview_order(review).into_iter().map(item).collect();
        let rows = items.iter().map(|item| Row::new(render::overview_row(item.skill), "", ""));

        let skipped =
            review.failures.iter().map(|failure| render::error(&render::skipped(failure)));
        let warnings = (review.diagnostics.iter().chain(&review.listing_diagnostics))
            .filter(|remark| remark.severity() != Severity::Note)
            .map(|remark| vec![labelled(YELLOW, "warning", remark)]);
        let remarks: Vec<Vec<Line>> = skipped.chain(warnings).collect();
        let mut view = Self {
            question,
            verb: verb.to_lowercase(),
            list: List::new(&render::OVERVIEW_HEADINGS, rows.collect()),
            items,
            pager: Pager::default(),
            fact_lines: 0,
            headlines: remarks.iter().filter_map(|lines| lines.first().cloned()).collect(),
            remarks: remarks.concat(),
            overlay: Overlay::Closed,
            status: None,
            is_held_back: false,
            is_verbose,
        };
        view.open(0);
        view
    }

    fn current(&self) -> usize {
        self.list.selected().unwrap_or(0)
    }

    fn open(&mut self, index: usize) {
        self.list.select(index);
        let skill = self.items[index].skill;
        // The heading is the panel's title.
        let facts = render::block(skill, self.is_verbose).split_off(1);
        self.fact_lines = facts.len();
        self.pager = Pager::new(facts.into_iter().chain(render::diffs(skill)));
    }

    fn approved(&self) -> impl Iterator<Item = &SkillName> {
        self.items.iter().filter(|item| item.is_approved == Some(true)).map(|item| &item.skill.name)
    }

    fn hold_back(&mut self, why: impl std::fmt::Display) {
        (self.status, self.is_held_back) = (Some(Line::of(YELLOW, why)), true);
    }

    /// Answers, and goes to the next open skill. A yes to what is unseen shows that instead.
    fn answer(&mut self, is_yes: bool) {
        let index = self.current();
        let item = &mut self.items[index];
        if is_yes && item.is_flagged && !item.is_seen {
            self.pager.go_to_unseen();
            return self.hold_back("There was more to see first. Press y again.");
        }
        item.is_approved = Some(is_yes);
        if let Some(next) = (index + 1..self.items.len()).find(|next| self.items[*next].is_open()) {
            self.open(next);
        }
    }

    fn toggle(&mut self) {
        let index = self.current();
        let item = &mut self.items[index];
        match item.is_approved {
            _ if item.takes_any_yes() => item.is_approved = Some(true),
            Some(true) => item.is_approved = None,
            Some(false) => self.hold_back("You said no to this skill. Only y changes that."),
            None => self.hold_back("This skill has something to look at, so only y says yes."),
        }
    }

    fn approve_the_rest(&mut self) {
        for item in self.items.iter_mut().filter(|item| item.takes_any_yes()) {
            item.is_approved = Some(true);
        }
        if let Some(first) = self.items.iter().position(Item::is_open) {
            if first != self.current() {
                self.open(first);
            }
            let left = count(self.items.iter().filter(|item| item.is_open()).count(), "skill");
            self.hold_back(format_args!("That leaves {left} to look at; answer with y or n."));
        }
    }

    /// Opens the browser, and presses `key` in it.
    fn browse(&mut self, key: Option<Key>) {
        let Item { skill, change, .. } = self.items[self.current()];
        let mut browser = Browser::of_change(skill, change, self.is_verbose);
        if let Some(key) = key {
            browser.press(key);
        }
        self.overlay = Overlay::Browser(Box::new(browser));
    }

    /// What enter would do.
    fn tally(&self) -> Line {
        match (self.approved().count(), self.items.len()) {
            (0, _) => Line::of(DIM, "Nothing has a yes."),
            (yes, all) => {
                let text =
                    format_args!("Enter will {} {yes} of {}.", self.verb, count(all, "skill"));
                Line::of(GREEN.bold(), text)
            }
        }
    }

    /// Draws the first of the remarks, and returns the room below them.
    fn draw_headlines(&self, area: Rect, buffer: &mut Buffer) -> Rect {
        let rows = frame::columns(self.headlines.len()).min(area.height / 10);
        let [top, rest] =
            Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(area);
        for (line, row) in self.headlines.iter().zip(top.rows()) {
            text::put(&Line::new().pad_to(1).append(line), row, buffer);
        }
        rest
    }
}

impl View for ReviewView<'_> {
    type Answer = BTreeSet<SkillName>;
    const APPROVES_BY_KEY: bool = true;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let mut hints = vec![("y", "yes"), ("n", "no")];
        hints.extend((self.items.len() > 1).then_some(("a", "all")));
        hints.extend([("enter", "done"), ("r", "read files")]);
        hints.extend((!self.remarks.is_empty()).then_some(("w", "warnings")));
        hints.extend([("pgdn", "scroll"), ("esc", "decline"), ("?", "keys")]);
        let status = self.status.clone().unwrap_or_else(|| self.tally());
        let body = self.draw_headlines(frame::footer(&status, &hints, area, buffer), buffer);
        let (rows, most) = (frame::columns(self.items.len() + 3), (body.height * 2 / 5).max(4));
        let [list, facts] = if rows <= most {
            Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(body)
        } else {
            frame::split(body, body.height - most)
        };

        let mark = |index: usize| match self.items[index].is_approved {
            Some(true) => Line::of(GREEN.bold(), "[yes] "),
            Some(false) => Line::of(RED, "[no]  "),
            None => Line::of(DIM, "[   ] "),
        };
        self.list.draw(Panel::new(self.question.clone(), true), mark, list, buffer);
        let index = self.current();
        let item = &mut self.items[index];
        self.pager.draw(Panel::new(render::heading(item.skill), false), facts, buffer);
        if !self.overlay.is_open() {
            item.is_seen |= self.pager.see_page() >= self.fact_lines;
        }
        self.overlay.draw(area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<Self::Answer> {
        if std::mem::take(&mut self.is_held_back) && key == Key::Enter {
            let text = "This skill has no yes yet. Press y, or enter to go on without it.";
            self.status = Some(Line::of(YELLOW, text));
            return None;
        }
        self.status = None;
        if self.overlay.is_open() {
            self.overlay.press(key);
            return None;
        }
        let before = self.current();
        let message = |message| Overlay::Message(Box::new(message));
        match key {
            Key::Enter if self.items.iter().all(Item::is_open) => {
                self.status = Some(Line::of(YELLOW, "Press y for yes, or esc to decline."));
            }
            Key::Enter => return Some(self.approved().cloned().collect()),
            Key::Esc | Key::Char('q') | Key::Ctrl('d') => return Some(BTreeSet::new()),
            Key::Char('y' | 'Y') => self.answer(true),
            Key::Char('n' | 'N') => self.answer(false),
            Key::Char(' ') => self.toggle(),
            Key::Char('a') => self.approve_the_rest(),
            Key::Char('r') | Key::Right | Key::Tab | Key::Ctrl('o') => self.browse(None),
            Key::Char('/' | 'f') => self.browse(Some(key)),
            Key::Char('w') if !self.remarks.is_empty() => {
                self.overlay = message(Message::new("Warnings", self.remarks.clone()));
            }
            Key::Char('?') => self.overlay = message(Message::of_keys(KEYS)),
            // With one skill, the arrows have nothing else to move.
            _ if matches!(key, Key::PageUp | Key::PageDown) || self.items.len() == 1 => {
                self.pager.scroll(&key);
            }
            _ => {
                if self.list.navigate(&key) && self.current() != before {
                    self.open(self.current());
                }
            }
        }
        None
    }
}
