//! What makes one placement of markers and saves better than another.

use crate::effects::Objects;
use crate::program::flow::Flow;
use crate::program::{Head, Program};

/// What [`Search::explore`](super::Search::explore) makes least. Fewer markers break ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cost {
    /// The number of markers and saves.
    Markers,
    /// The bytes of all allocas.
    Stack,
    /// The bytes of the allocas that may be alive at a save or a suspend.
    Frame,
}

/// A program's cost, and what decides between programs of the same cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub(super) cost: u64,
    /// Shorter lifetimes save nothing yet, but lead to programs that do.
    pub(super) promise: u64,
    pub(super) markers: u64,
}

impl Cost {
    pub(super) fn score(self, program: &Program) -> Score {
        let markers = program.tree.count(is_counted) as u64;
        if self == Cost::Markers {
            return Score {
                cost: markers,
                promise: 0,
                markers,
            };
        }
        let slots = program.slots();
        let bytes = |objects: Objects| {
            let sizes = objects
                .iter()
                .map_while(|object| slots.get(object.0))
                .map(|slot| slot.size);
            sizes.fold(0, u64::saturating_add)
        };
        let flow = Flow::of(program);
        let (mut promise, mut saved) = (0_u64, Objects::NONE);
        for (point, past) in flow.pasts().iter().enumerate() {
            match flow.head(point) {
                Some(Head::Save(_) | Head::Suspend { .. }) => saved |= past.alive,
                Some(head) if head.op().is_some() => {
                    promise = promise.saturating_add(bytes(past.alive))
                }
                _ => {}
            }
        }
        let cost = bytes(if self == Cost::Stack {
            Objects::ALL
        } else {
            saved
        });
        Score {
            cost,
            promise,
            markers,
        }
    }
}

fn is_counted(head: &Head) -> bool {
    head.is_marker() || matches!(head, Head::Save(_))
}

/// The part of every cost that adds up over statements, for extraction from the e-graph.
pub(super) fn weight(head: &Head) -> u64 {
    const MARKER: u64 = 1 << 10;
    match head {
        Head::Function(slots) => slots.iter().fold(1, |sum, slot| {
            sum.saturating_add(slot.size.saturating_mul(MARKER << 10))
        }),
        _ if is_counted(head) => MARKER,
        _ => 1,
    }
}
