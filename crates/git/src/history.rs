//! Walks from a commit to its ancestors.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use skillfetch_format::Result;

use crate::ObjectId;
use crate::store::Store;

pub(crate) struct History {
    pub(crate) commits: Vec<ObjectId>,
    /// Whether the walk needed no parent that has not been fetched.
    pub(crate) is_complete: bool,
}

/// At most `count` fetched commits from `tip` backwards, in the order of `git log`.
pub(crate) fn newest_first(store: &Store, tip: ObjectId, count: usize) -> Result<History> {
    let tip = store.peel(tip)?;
    let mut history = History { commits: Vec::new(), is_complete: true };
    let mut seen = HashSet::from([tip]);
    // Of two commits with the same time, the one that was found first comes first.
    let mut queue = BinaryHeap::from([(0, Reverse(0), tip)]);
    while let Some((_, _, id)) = queue.pop() {
        history.commits.push(id);
        if history.commits.len() >= count {
            break;
        }
        for parent in store.commit(id)?.parent_ids().map(ObjectId) {
            let Ok(commit) = store.commit(parent) else {
                history.is_complete = false;
                continue;
            };
            if seen.insert(parent) {
                let time = commit.committer().map_or(0, |committer| committer.seconds());
                queue.push((time, Reverse(seen.len()), parent));
            }
        }
    }
    Ok(history)
}
