//! Reading a disabled skill's folder back from the history, whose objects may be damaged.

use std::collections::BTreeMap;

use skillfetch_format::Result;

use super::carry_over::Current;
use crate::Change;
use crate::history::Parked;

/// What `parked` holds, and whether any of the user's own files in it is lost. Unless `may_salvage`,
/// anything that is lost is an error.
pub(super) fn unpark(
    change: &Change,
    parked: &Parked,
    may_salvage: bool,
) -> Result<(Option<Current>, bool)> {
    let Change { before, after, history_before, contents, .. } = change;
    let Some(locked) = before.as_ref().or(after.as_ref()) else { return Ok((None, false)) };
    let mut tree = match contents.read_tree_of(parked.tree, parked.base.as_ref().unwrap_or(locked))
    {
        Err(_) if may_salvage => return Ok((None, true)),
        outcome => outcome?,
    };
    let (base, mut differences) = history_before.compare_parked(parked, locked, &tree, contents);
    let lost = tree.files().filter(|(_, file)| !contents.has(*file));
    let lost: BTreeMap<String, _> = lost.map(|(path, file)| (path.to_owned(), file)).collect();
    if let Some(file) = lost.values().next().filter(|_| !may_salvage) {
        return Err(contents.lost(*file));
    }
    let has_lost_edits = differences.iter().any(|one| lost.contains_key(&one.path));
    tree.nodes.retain(|path, _| !lost.contains_key(path));
    differences.retain(|one| !lost.contains_key(&one.path));
    let rival = history_before.start_of_parked(base, &tree, contents).rival;
    let rival = rival.map(|rival| Box::new(Current::of(tree.clone(), rival, contents)));
    let current = Current { tree, on_disk: None, base: base.clone(), differences, rival };
    Ok((Some(current), has_lost_edits))
}
