//! Sets of bytes, by their offsets.

use std::ops::Range;

use rangemap::RangeSet;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Bytes(RangeSet<u64>);

impl From<Range<u64>> for Bytes {
    fn from(range: Range<u64>) -> Self {
        let mut bytes = Bytes::default();
        bytes.add(range);
        bytes
    }
}

impl Bytes {
    pub(super) fn add(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.0.insert(range);
        }
    }

    pub(super) fn remove(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.0.remove(range);
        }
    }

    pub(super) fn add_all(&mut self, other: &Bytes) {
        self.0.extend(other.ranges());
    }

    pub(super) fn remove_all(&mut self, other: &Bytes) {
        other.ranges().for_each(|range| self.0.remove(range));
    }

    pub(super) fn common(&self, other: &Bytes) -> Bytes {
        Bytes(self.0.intersection(&other.0).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.0.iter().cloned()
    }

    pub(super) fn overlaps(&self, other: &Bytes) -> bool {
        other.ranges().any(|range| self.0.overlaps(&range))
    }

    /// Those in `window`, by their distance from its start.
    pub(super) fn within(&self, window: Range<u64>) -> Bytes {
        let (mut bytes, place) = (Bytes::default(), |at: u64| {
            at.clamp(window.start, window.end) - window.start
        });
        self.ranges()
            .for_each(|it| bytes.add(place(it.start)..place(it.end)));
        bytes
    }

    pub(super) fn moved_by(&self, distance: u64) -> Bytes {
        let (mut bytes, place) = (Bytes::default(), |at: u64| at.saturating_add(distance));
        self.ranges()
            .for_each(|it| bytes.add(place(it.start)..place(it.end)));
        bytes
    }
}
