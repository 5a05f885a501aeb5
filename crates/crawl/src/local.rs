//! A crawl on this machine alone.

use std::pin::pin;

use futures_util::StreamExt as _;
use futures_util::stream::FuturesUnordered;
use skillfetch_format::Result;
use tokio::time::MissedTickBehavior;

use crate::names::ResolverTrouble;
use crate::run::COMMIT_INTERVAL;
use crate::visit::Finished;
use crate::{Crawler, Event, List, Run, Summary};

impl Run<'_> {
    /// Visits the domains of `list` as they are read, until all are done or `stop` is ready.
    pub async fn on_this_machine(
        mut self,
        mut list: List,
        crawler: &Crawler,
        stop: impl Future,
    ) -> Result<Summary> {
        self.writer.forget_batches()?;
        let verify = self.writer.selection.verify;
        let (mut stop, mut visits, mut next) = (pin!(stop), FuturesUnordered::new(), None);
        let mut ticks = tokio::time::interval(COMMIT_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.is_done() {
            if next.is_none() {
                next = self.writer.take_turn(1)?.pop();
            }
            tokio::select! {
                biased;
                _ = &mut stop => break,
                _ = ticks.tick() => {
                    self.commit()?;
                    match crawler.resolver_trouble() {
                        Some(ResolverTrouble::Down(error)) => {
                            self.error = Some(error);
                            break;
                        }
                        Some(ResolverTrouble::Slowed(text)) => (self.listener)(Event::Trouble(text)),
                        None => {}
                    }
                }
                Some(Finished { ref visited, .. }) = visits.next() => self.store(visited)?,
                admission = crawler.admit(), if next.is_some() => {
                    visits.extend(next.take().map(|job| crawler.visit(admission, job, verify)));
                }
                items = Self::next_lines(&mut list), if !self.progress.is_list_read => self.take_in(items)?,
            }
        }
        self.finish()
    }
}
