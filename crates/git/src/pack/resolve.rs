//! The second pass over a pack: computes the ids of its deltas.
//!
//! It goes from each base to its deltas, depth first and with a stack of its own. So the order in
//! the pack does not matter, each delta is applied once, and a base is freed after its last delta.

use bytes::Bytes;
use gix_object::Kind;
use skillfetch_format::Result;

use super::delta::Delta;
use super::{BaseName, EntryIndex, Object, Pack, corrupt};
use crate::ObjectId;
use crate::budget::Budget;
use crate::object_id::ObjectHasher;

/// A larger blob is unpacked as a base only when a blob is asked for and not found without that.
const LARGEST_EAGER_BLOB: u64 = 4 << 20;

struct Task {
    delta: EntryIndex,
    base: Object,
    base_content: Bytes,
    /// The size of the bases that this task and those under it on the stack keep in memory.
    in_use: u64,
}

impl Pack {
    pub(super) fn resolve_deltas(
        &mut self,
        whole_objects: Vec<(ObjectId, Object)>,
        budget: &mut Budget,
    ) -> Result<()> {
        let largest_blob = LARGEST_EAGER_BLOB.min(budget.largest_object());
        self.objects.reserve(self.entries.len());
        for (id, object) in whole_objects {
            let deltas = self.register(id, object);
            self.resolve(object, deltas, largest_blob, budget)?;
        }
        // What still waits may otherwise be based on a postponed delta.
        if self.postponed.is_empty() && !self.waiting.is_empty() {
            return Err(corrupt("the base of a delta is missing"));
        }
        Ok(())
    }

    /// Resolves the postponed deltas, but for those that need a blob over the limit.
    pub(crate) fn resolve_postponed(&mut self, budget: &mut Budget) -> Result<()> {
        let (postponed, mut done) = (std::mem::take(&mut self.postponed), 0);
        for siblings in postponed.chunk_by(|(a, _), (b, _)| a.entry == b.entry) {
            let deltas = siblings.iter().map(|(_, delta)| *delta).collect();
            // What fails stays postponed, so that the next try meets the same cause.
            self.resolve(siblings[0].0, deltas, budget.largest_object(), budget)
                .inspect_err(|_| self.postponed.extend(&postponed[done..]))?;
            done += siblings.len();
        }
        Ok(())
    }

    pub(crate) fn has_postponed_deltas(&self) -> bool {
        !self.postponed.is_empty()
    }

    /// Puts `object` into the index, and returns the deltas that waited for it.
    fn register(&mut self, id: ObjectId, object: Object) -> Vec<EntryIndex> {
        self.objects.entry(id).or_insert(object);
        let names = [BaseName::Entry(object.entry), BaseName::Id(id)];
        names.iter().filter_map(|name| self.waiting.remove(name)).flatten().collect()
    }

    /// Resolves `deltas` against `root`, and then whatever is based on them.
    fn resolve(
        &mut self,
        root: Object,
        deltas: Vec<EntryIndex>,
        largest_blob: u64,
        budget: &mut Budget,
    ) -> Result<()> {
        let deltas = self.postpone_large(root, deltas, largest_blob);
        if deltas.is_empty() {
            return Ok(());
        }
        let mut stack = Vec::new();
        push_tasks(&mut stack, root, &self.unpack_object(root, 0, budget)?, deltas);
        while let Some(task) = stack.pop() {
            let instructions = self.inflate(task.delta, task.in_use, budget)?;
            let delta = Delta::parse(&instructions, &task.base_content)?;
            budget.spend(delta.size())?;
            let object = Object { entry: task.delta, kind: task.base.kind, size: delta.size() };
            let mut hasher = ObjectHasher::new(object.kind, object.size);
            delta.pieces().for_each(|piece| hasher.update(piece));
            self.entries[task.delta].base = Some(task.base.entry);

            let deltas = self.register(hasher.finish()?, object);
            let deltas = self.postpone_large(object, deltas, largest_blob);
            if object.kind == Kind::Blob && deltas.is_empty() {
                continue;
            }
            budget.check_object(object.size, task.in_use + instructions.len() as u64)?;
            let content = Bytes::from(delta.apply());
            if object.kind != Kind::Blob {
                budget.keep(object.size)?;
                self.entries[task.delta].content = Some(content.clone());
            }
            push_tasks(&mut stack, object, &content, deltas);
        }
        Ok(())
    }

    /// Returns those of `deltas` that need nothing larger than `largest_blob` in memory.
    fn postpone_large(
        &mut self,
        base: Object,
        mut deltas: Vec<EntryIndex>,
        largest_blob: u64,
    ) -> Vec<EntryIndex> {
        if base.kind == Kind::Blob {
            let large = deltas.extract_if(.., |delta| {
                base.size.max(self.entries[*delta].inflated_size) > largest_blob
            });
            self.postponed.extend(large.map(|delta| (base, delta)));
        }
        deltas
    }
}

fn push_tasks(stack: &mut Vec<Task>, base: Object, content: &Bytes, deltas: Vec<EntryIndex>) {
    // Any other kind of object has been counted as kept.
    let own = if base.kind == Kind::Blob { base.size } else { 0 };
    let in_use = stack.last().map_or(0, |task| task.in_use) + own;
    let task = |delta| Task { delta, base, base_content: content.clone(), in_use };
    stack.extend(deltas.into_iter().map(task));
}
