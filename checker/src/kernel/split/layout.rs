//! That the entries, the slots and the locals fit in the frame.

use std::ops::Range;

use super::parts::Part;
use super::walk::{Home, Walk};
use super::{Shown, ensure};

/// Only locals may overlap, and only each other. [`locals`](super::locals) sees that they take turns.
pub(super) fn check(walk: &Walk<'_, '_>) -> Shown {
    let split = walk.split;
    let mut reserved = Vec::<Range<u64>>::new();
    for (&start, ty) in &walk.slots {
        let size = split.part(Part::Ramp).module.store_size(ty);
        let end = size
            .and_then(|it| start.checked_add(it))
            .ok_or("a slot has no size")?;
        ensure(
            reserved.last().is_none_or(|it| it.end <= start),
            "two slots overlap",
        )?;
        ensure(end <= split.size, "a slot lies outside the frame")?;
        reserved.push(start..end);
    }
    reserved.push(0..split.layout.frame_header());
    for (id, home) in &walk.homes {
        let (local, &Home::Frame(start)) = (split.source.locals[id], home) else {
            continue;
        };
        let end = start + local.size;
        // The promise keeps its place even while it is dead.
        let promise = split.promise.filter(|it| it.0 != *id);
        let promise = promise.map(|(id, at)| at..at + split.source.locals[&id].size);
        let is_clear =
            (reserved.iter().chain(&promise)).all(|it| end.min(it.end) <= start.max(it.start));
        ensure(is_clear && end <= split.size, "a local does not fit")?;
        let is_alloca = split.source.code.definition(*id).is_some();
        ensure(is_alloca, "the frame has no copy of an argument")?;
        let is_aligned = local.align <= split.align && start % local.align == 0;
        ensure(is_aligned, "a local is not aligned")?;
        ensure(!local.is_outside_frame, "a private local is in the frame")?;
    }
    Ok(())
}
