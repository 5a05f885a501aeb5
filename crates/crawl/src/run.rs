//! One `crawl` command: its list, its database and its numbers.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use skillfetch_format::{Error, ErrorKind, Result};

use crate::database::{Listed, Writer};
use crate::list::Item;
use crate::record::{Status, Visited};
use crate::{BadLine, Change, List, Selection, Tally};

/// A kill loses at most this much work.
pub(crate) const COMMIT_INTERVAL: Duration = Duration::from_millis(500);
/// The list is read in steps, so that visits go on in between.
const LINES_AT_ONCE: usize = 512;

/// A crawl of one list into one database.
pub struct Run<'a> {
    pub(crate) writer: Writer,
    pub(crate) progress: Progress,
    pub(crate) listener: Box<dyn FnMut(Event<'_>) + 'a>,
    /// Why the crawl or its list ended early. What a list gave until then is still crawled.
    pub(crate) error: Option<Error>,
}

/// What happens during a [`Run`].
#[derive(Debug)]
pub enum Event<'a> {
    /// A line of the list was passed over.
    BadLine(&'a BadLine),
    /// The numbers so far, all of which are on disk.
    Progress(&'a Progress),
    /// Something that holds the crawl up, and may pass.
    Trouble(&'a str),
}

/// How far a [`Run`] is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Progress {
    /// The different domains of the list.
    pub listed: u64,
    /// The lines that named one of them again.
    pub duplicates: u64,
    /// The lines that named none.
    pub bad_lines: u64,
    /// The URLs whose path was left out.
    pub shortened: u64,
    /// The rows with several hosts, of which only the first was taken.
    pub ambiguous_rows: u64,
    /// The domains that this run has to visit.
    pub due: u64,
    /// Those that it has visited.
    pub crawled: u64,
    /// Those of them that said that nothing has changed.
    pub unchanged: u64,
    /// Those of them that list skills.
    #[serde(skip)]
    pub finds: u64,
    /// Whether the list has been read to its end.
    #[serde(skip)]
    pub is_list_read: bool,
}

/// How a [`Run`] ended.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// Whether every domain that was due has been visited.
    pub complete: bool,
    /// The numbers of this run.
    #[serde(flatten)]
    pub progress: Progress,
    /// The results for all domains of the list, whichever run visited them.
    #[serde(flatten)]
    pub tally: Tally,
    /// What a refresh found, with its earlier runs if it was stopped.
    pub changes: Vec<Change>,
    /// What was wrong with the list as a whole, or with the resolver.
    #[serde(skip)]
    pub error: Option<Error>,
}

impl<'a> Run<'a> {
    /// Opens or makes the database at `path`.
    pub fn new(
        path: &Path,
        selection: Selection,
        listener: impl FnMut(Event<'_>) + 'a,
    ) -> Result<Self> {
        let writer = Writer::open(path, selection)?;
        Ok(Self {
            writer,
            progress: Progress::default(),
            listener: Box::new(listener),
            error: None,
        })
    }

    /// The next lines, or none at the end. Nothing is lost if the future is dropped.
    pub(crate) async fn next_lines(list: &mut List) -> Vec<Result<Item>> {
        let mut items = Vec::new();
        list.items.recv_many(&mut items, LINES_AT_ONCE).await;
        items
    }

    pub(crate) fn take_in(&mut self, items: Vec<Result<Item>>) -> Result<()> {
        let progress = &mut self.progress;
        progress.is_list_read = items.is_empty();
        for item in items {
            match item {
                Ok(Item::Domain { domain, lost_its_path }) => {
                    let listed = self.writer.list(&domain)?;
                    progress.shortened += u64::from(lost_its_path);
                    progress.duplicates += u64::from(listed == Listed::Duplicate);
                    progress.listed += u64::from(listed != Listed::Duplicate);
                    progress.due += u64::from(listed == Listed::Due);
                }
                Ok(Item::AmbiguousRow) => progress.ambiguous_rows += 1,
                Ok(Item::Bad(line)) => {
                    progress.bad_lines += 1;
                    (self.listener)(Event::BadLine(&line));
                }
                Err(error) => self.error = Some(error),
            }
        }
        Ok(())
    }

    pub(crate) fn store(&mut self, visited: &Visited) -> Result<()> {
        self.writer.store(visited)?;
        self.progress.crawled += 1;
        match &visited.record {
            Some(record) => self.progress.finds += u64::from(record.status == Status::Skills),
            None => self.progress.unchanged += 1,
        }
        Ok(())
    }

    pub(crate) fn commit(&mut self) -> Result<()> {
        self.writer.commit()?;
        (self.listener)(Event::Progress(&self.progress));
        Ok(())
    }

    pub(crate) fn is_done(&self) -> bool {
        self.progress.is_list_read && self.progress.crawled == self.progress.due
    }

    pub(crate) fn finish(self) -> Result<Summary> {
        let complete = self.is_done() && self.error.is_none();
        let is_empty = complete && self.progress.listed == 0;
        let error = self.error.or(is_empty.then(|| {
            Error::new(ErrorKind::InvalidContent, "the list names no domain")
                .with_hint("give one domain or URL on each line, or CSV with a column of them")
        }));
        let (tally, changes) = self.writer.close(complete)?;
        Ok(Summary { complete, progress: self.progress, tally, changes, error })
    }
}
