//! `skillfetch ui`: keeps the screen alive while one request after another is carried out.

mod jobs;

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use skillfetch_lib::{Error, ErrorKind, Result};

use self::jobs::Jobs;
use crate::args::{ScopeArgs, UiArgs};
use crate::context::Context;
use crate::line::{CYAN, DIM, Line, YELLOW};
use crate::printer::{SPINNER, Transcript};
use crate::render;
use crate::report::Report;
use crate::screen::{IDLE, Key, Manager, Message, Request, Screen, View as _};

/// How long a key waits while a job runs.
const TICK: Duration = Duration::from_millis(8);
const SPINNER_FRAME: Duration = Duration::from_millis(100);

pub(super) async fn run(args: UiArgs, context: &Context) -> Result<Report> {
    if !context.prompter.has_screen() {
        return Err(Error::new(ErrorKind::Usage, "`ui` needs a terminal with a full screen")
            .with_hint(
                "without one, or with --plain, use `list`, `add`, `update` and the others",
            ));
    }
    let scope = ScopeArgs { global: args.global }.kind();
    let jobs = Jobs::new(args.network, context)?;
    let here = &context.environment;
    let place = match here.project_root().strip_prefix(here.home()) {
        Ok(below) => Path::new("~").join(below),
        Err(_) => here.project_root().to_owned(),
    };
    let mut session = Session {
        jobs: &jobs,
        manager: Manager::new(place.display().to_string(), jobs.registry(), scope),
        screen: Screen::open(context.printer.has_color())?,
        queue: VecDeque::new(),
        changes: Vec::new(),
        keys: 0,
        asked_at: 0,
    };
    let outcome = session.run().await;
    // What was changed, and what failed, stays in the scrollback.
    let Session { screen, changes, .. } = session;
    drop(screen);
    context.printer.info(changes);
    outcome.map(|()| Report::new(json!({})))
}

struct Session<'a> {
    jobs: &'a Jobs,
    manager: Manager,
    screen: Screen,
    /// What was asked for while a job ran, each with the value of `keys` then.
    queue: VecDeque<(Request, u64)>,
    /// What the jobs have said of their results.
    changes: Vec<Line>,
    /// How many keys were pressed while jobs ran.
    keys: u64,
    /// The value of `keys` when the running job was asked for. If more have come since, the user is
    /// at something else, and the job's question must not take the keyboard.
    asked_at: u64,
}

impl Session<'_> {
    async fn run(&mut self) -> Result<()> {
        // With a lock that cannot be read there is nothing to manage.
        if let Some(skills) = self.wait("Reading the skills", false, self.jobs.list()).await? {
            self.manager.set_installed(skills?);
        }
        self.report(None)?;
        loop {
            match self.queue.pop_front() {
                Some((Request::Quit, _)) => return Ok(()),
                Some((request, asked_at)) => {
                    self.asked_at = asked_at;
                    self.perform(request).await?;
                }
                None => {
                    self.screen.draw(&mut self.manager)?;
                    match self.screen.read_key(IDLE)? {
                        Some(Key::Ctrl('c')) => return Ok(()),
                        key => {
                            let request = key.and_then(|key| self.manager.press(key));
                            self.queue.extend(request.map(|request| (request, self.keys)));
                        }
                    }
                }
            }
        }
    }

    fn is_quitting(&self) -> bool {
        matches!(self.queue.front(), Some((Request::Quit, _)))
    }

    async fn perform(&mut self, request: Request) -> Result<()> {
        let jobs = self.jobs;
        let (label, uses_network) = describe(&request);
        let may_change = !matches!(
            request,
            Request::Discover(_) | Request::Search { .. } | Request::Preview(..) | Request::Cancel
        );
        let is_enabled = matches!(&request, Request::Toggle(id) if self.manager.is_enabled(id));
        let job = Box::pin(jobs.perform(request, is_enabled));
        let mut error = match self.wait(&label, uses_network, job).await? {
            Some(Ok(found)) => {
                if let Some(found) = found {
                    self.manager.set_found(found);
                }
                None
            }
            Some(Err(error)) => Some(error),
            None => Some(Error::new(ErrorKind::Declined, "cancelled")),
        };
        self.jobs.printer().record(|it| (it.progress, it.is_waiting_to_ask) = (None, false));
        if may_change && !self.is_quitting() {
            match self.wait(&label, false, jobs.list()).await? {
                Some(Ok(skills)) => self.manager.set_installed(skills),
                Some(Err(cause)) => error = error.or(Some(cause)),
                None => {}
            }
        }
        self.report(error.as_ref())
    }

    /// Runs `job`, and meanwhile shows its progress and takes keys. Gives nothing if it is cancelled.
    async fn wait<T>(
        &mut self,
        label: &str,
        uses_network: bool,
        job: impl Future<Output = T>,
    ) -> Result<Option<T>> {
        let (mut job, start, mut drawn) = (std::pin::pin!(job), Instant::now(), None);
        let outcome = loop {
            let printer = self.jobs.printer();
            let recorded =
                printer.record(|it| (it.progress.clone(), it.is_writing, it.is_waiting_to_ask));
            let (progress, is_writing, has_question) = recorded.unwrap_or_default();
            if has_question && self.is_quitting() {
                break None;
            }
            let is_held = has_question && self.keys != self.asked_at;
            let progress = progress.as_deref().filter(|_| !is_writing).unwrap_or(label);
            let can_cancel = has_question || uses_network && !is_writing;
            let frame = (start.elapsed().as_millis() / SPINNER_FRAME.as_millis()) as usize;
            if drawn.replace(frame) != Some(frame) {
                let spinner = SPINNER.chars().cycle().nth(frame).unwrap_or(' ');
                let line = if is_held {
                    Line::of(YELLOW.bold(), format_args!("Press ctrl+y to go on: {label}"))
                } else {
                    Line::of(CYAN, spinner).plain(format_args!(" {progress}…"))
                };
                let hint = if can_cancel { "  esc cancels" } else { "" };
                self.manager.progress = Some(line.styled(DIM, hint));
                self.screen.draw(&mut self.manager)?;
            }
            let Some(key) = self.screen.read_key(Duration::ZERO)? else {
                if has_question && !is_held {
                    printer.record(|it| it.is_waiting_to_ask = false);
                }
                match tokio::time::timeout(TICK, &mut job).await {
                    Ok(outcome) => break Some(outcome),
                    Err(_) => continue,
                }
            };
            drawn = None;
            self.keys += 1;
            if has_question && key == Key::SHOW_QUESTION {
                self.asked_at = self.keys;
                continue;
            }
            // A change that has begun is waited for, unless ctrl+c comes twice.
            if key == Key::Ctrl('c') {
                let insists = self.is_quitting();
                self.queue = [(Request::Quit, self.keys)].into();
                if can_cancel || insists {
                    break None;
                }
                continue;
            }
            match self.manager.press(key) {
                Some(request @ (Request::Quit | Request::Cancel)) if can_cancel => {
                    self.queue.clear();
                    self.queue
                        .extend(matches!(request, Request::Quit).then_some((request, self.keys)));
                    break None;
                }
                Some(Request::Cancel) | None => {}
                Some(request) => self.queue.push_back((request, self.keys)),
            }
        };
        self.manager.progress = None;
        Ok(outcome)
    }

    /// Shows what the last job printed: in the status row if that has room, and else in a dialog.
    fn report(&mut self, error: Option<&Error>) -> Result<()> {
        let Transcript { results, mut remarks, status, has_error, .. } =
            self.jobs.printer().take_transcript();
        self.changes.extend(results.iter().cloned());
        self.manager.outcome = match (error, &results[..]) {
            (Some(error), []) if error.kind() == ErrorKind::Declined => Line::of(DIM, error),
            (_, [headline, detail]) => headline.clone().plain(" ").append(detail),
            (_, [headline, ..]) => headline.clone(),
            (None, []) if !has_error => status.unwrap_or_default(),
            _ => Line::new(),
        };
        let is_untouched = error.is_some() && results.is_empty();
        let error = error.filter(|error| error.kind() != ErrorKind::Declined);
        remarks.extend(error.into_iter().flat_map(render::error));
        if remarks.is_empty() && results.len() <= 2 {
            return Ok(());
        }
        let has_failed = has_error || error.is_some();
        if self.is_quitting() {
            self.changes.extend(remarks);
            return Ok(());
        }
        if has_failed {
            // What was asked for meanwhile counted on this.
            self.queue.clear();
            // It may say where a text was rescued to.
            self.changes.extend(remarks.iter().cloned());
        }
        self.screen.draw(&mut self.manager)?;
        let title = if has_failed {
            "Something failed"
        } else if is_untouched {
            "Nothing was changed"
        } else {
            "Done"
        };
        self.jobs.prompter().show(Message::new(title, remarks.into_iter().chain(results)));
        Ok(())
    }
}

/// What is being done, and whether that may wait for the network.
fn describe(request: &Request) -> (String, bool) {
    match request {
        Request::Toggle(id) => (format!("Switching {}", id.name), false),
        Request::Edit(id) => (format!("Editing {}", id.name), false),
        Request::Pin(id) => (format!("Pinning {}", id.name), false),
        Request::Remove(id) => (format!("Removing {}", id.name), false),
        Request::New(_) => ("Starting a skill".to_owned(), false),
        Request::Reload | Request::Quit | Request::Cancel => {
            ("Reading the skills".to_owned(), false)
        }
        Request::Update(id) | Request::Merge(id) => (format!("Updating {}", id.name), true),
        Request::UpdateAll(scope) => (format!("Updating the {scope}'s skills"), true),
        Request::Discover(_) => ("Looking for skills".to_owned(), true),
        Request::Search { .. } => ("Searching".to_owned(), true),
        Request::Preview(..) => ("Downloading".to_owned(), true),
        Request::Install(..) => ("Installing".to_owned(), true),
    }
}
