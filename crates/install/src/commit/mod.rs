//! Carrying out an approved plan, whole or not at all.
//!
//! Everything new is first written to staging folders and synced. Then each old folder is moved
//! aside and the new one moved in, and last the lock is replaced, which is the commit point. A
//! [journal](crate::journal) tells the next command whether to finish or to undo.

mod garbage;
mod staging;

use std::collections::BTreeMap;

use skillfetch_format::{Diagnostic, Error, ErrorKind, LocalCase, Result};

use self::staging::Transaction;
use crate::journal::{Guard, OnWait};
use crate::keys::Keys;
use crate::stored;
use crate::tree::Found;
use crate::{Action, Change, Plan, State};

/// A plan that was carried out.
#[derive(Debug)]
pub struct Committed {
    plan: Plan,
    remarks: Vec<Diagnostic>,
    freed_bytes: u64,
}

impl Committed {
    /// What was done.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// What came up on the way.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// How much stored content a clean deleted.
    pub fn freed_bytes(&self) -> u64 {
        self.freed_bytes
    }
}

pub(crate) fn run(mut plan: Plan, on_wait: OnWait<'_>) -> Result<Committed> {
    plan.changes.retain(|change| change.action != Action::Use);
    if plan.is_empty() {
        return Ok(Committed { plan, remarks: Vec::new(), freed_bytes: 0 });
    }
    let scope = &plan.scope;
    let mut state = State::under(scope, Guard::for_writing(scope, on_wait)?)?;
    if let Some(error) = state.recovery.blocker.take() {
        return Err(error);
    }
    let mut remarks = std::mem::take(&mut state.recovery.remarks);
    plan.changes.iter().try_for_each(|change| recheck(change, &state))?;

    // The changes go onto the state as it is now, so that another process's skills stay in it.
    let mut lock: BTreeMap<_, _> = state.lock.iter().collect();
    let mut history: BTreeMap<_, _> = state.history.skills.iter().collect();
    let (mut is_lock_changed, mut is_history_changed) = (false, false);
    let mut keys = state.keys.clone();
    let mut transaction = Transaction::new(scope)?;
    for change in &plan.changes {
        let before = match &change.after {
            Some(record) => lock.insert(&change.name, record),
            None => lock.remove(&change.name),
        };
        is_lock_changed |= before != change.after.as_ref();
        is_history_changed |=
            history.insert(&change.name, &change.history_after) != Some(&change.history_after);
        if let Some(pin) = &change.new_key {
            keys.pin(pin);
        }
        transaction.change(change);
    }
    if is_history_changed {
        let bytes = stored::history::to_bytes(&state.history.root, &history)?;
        transaction.file(&scope.history_path(), Some(bytes))?;
    }
    if keys != state.keys {
        transaction.file(&stored::keys::path(scope), Some(stored::keys::to_bytes(&keys)?))?;
    }
    for (file, _) in plan.abandoned.iter().filter(|(_, root)| !root.exists()) {
        transaction.file(file, None)?;
    }
    let new_lock = is_lock_changed.then(|| stored::lock::to_bytes(&lock, scope)).transpose()?;
    remarks.extend(transaction.run(new_lock.as_deref())?);

    let mut freed_bytes = 0;
    if !plan.abandoned.is_empty()
        || plan.changes.iter().any(|change| change.action == Action::Clean)
    {
        match garbage::collect(scope) {
            Ok(bytes) => freed_bytes = bytes,
            Err(cause) => remarks.push(Diagnostic::local(
                LocalCase::NotTidied,
                format!("stored files were not deleted: {cause}"),
            )),
        }
    }
    drop(state);
    Ok(Committed { plan, remarks, freed_bytes })
}

/// Replaces the pinned keys, and nothing else.
pub(crate) fn keys(state: &State, keys: &Keys) -> Result<()> {
    let mut transaction = Transaction::new(&state.scope)?;
    transaction.file(&stored::keys::path(&state.scope), Some(stored::keys::to_bytes(keys)?))?;
    transaction.run(None).map(drop)
}

/// The review may have taken minutes, with no lock held.
fn recheck(change: &Change, state: &State) -> Result<()> {
    let changed = |what: String| {
        Err(Error::new(
            ErrorKind::Conflict,
            format!("{what} changed after it was reviewed; nothing was written"),
        )
        .with_hint("run the command again"))
    };
    if state.lock.get(&change.name) != change.before.as_ref()
        || *state.history.of(&change.name) != change.history_before
    {
        return changed(format!("`{}`", change.name));
    }
    let new_key = change.new_key.as_ref().map(|pin| pin.after);
    for (publisher, judged_by) in &change.keys_when_judged {
        if ![*judged_by, new_key.or(*judged_by)].contains(&state.keys.covering(publisher)) {
            return changed(format!("the pinned key of {publisher}"));
        }
    }
    for destination in &change.destinations {
        let path = state.locations.of(&destination.target)?.join(change.name.as_str());
        if path != destination.path || Found::at(&path)? != destination.found {
            return changed(destination.path.display().to_string());
        }
    }
    Ok(())
}
