//! Memory that other threads may use too.

use petgraph::algo::is_cyclic_directed;
use relive_ir::{Cfg, Function, Op};
use relive_spec::Rule;
use relive_spec::machine::{Cell, ObjectId, Program, Route, Touch, Window, may_store};
use relive_term::{Symbol, Term, Unknown};

use super::Lockstep;
use super::bodies::with_callees;
use super::environment::memory_name;
use super::fault::{Demand, Fault, Spot};
use super::pair::Pair;

/// Longer stores are looked at in one unknown place, which stands for them all.
const BYTEWISE_UP_TO: u64 = 64;

impl<'a> Lockstep<'_, 'a> {
    /// Whether the target's one atomic access, if it has any, stands for the source's one. Where there
    /// are more, or a loop repeats it, a pass may have merged, dropped or swapped some.
    pub(crate) fn atomics_correspond(&self) -> bool {
        [self.source, self.target].into_iter().all(|program| {
            let functions = with_callees(program.module, program.subject);
            let atomics = functions
                .iter()
                .flat_map(|it| it.ops())
                .filter(|op| op.is_atomic());
            match atomics.count() {
                0 => true,
                1 => is_straight(program),
                _ => false,
            }
        })
    }

    /// Whether any code that the target may run has an atomic access or a fence.
    pub(crate) fn target_synchronises(&self) -> bool {
        let functions = with_callees(self.target.module, self.target.subject);
        functions.iter().any(|it| it.ops().any(Op::is_atomic))
    }

    /// Notes whether the target has touched bytes that the source has not.
    pub(crate) fn compare_touches(&self, pair: &Pair<'a>) {
        let mut simplifier = pair.facts.simplifier();
        let mut covers = |own: &Touch, other: &Touch| {
            let offset = other.address - own.address;
            let inside = other.len.ule(own.len) & offset.ule(own.len - other.len);
            own.route == other.route
                && (own.writes || !other.writes)
                && simplifier.rewrite(inside).is_true()
        };
        for other in pair
            .target
            .log
            .touches
            .iter()
            .filter(|_| self.setting.logs_touches)
        {
            if !pair.source.log.touches.iter().any(|own| covers(own, other)) {
                let notes = self.notes;
                notes.adds_a_store.update(|adds| adds || other.writes);
                notes
                    .adds_an_access
                    .update(|adds| adds || !matches!(other.route, Route::Window(_)));
            }
        }
    }

    /// Each byte that the target has written, the source has written too. The
    /// ranges are positions in one memory, whose position 0 the environment sees at `spot`. Only the
    /// positions that `counts` accepts matter.
    pub(crate) fn forbid_added_stores(
        &self,
        pair: &Pair<'a>,
        [own, other]: [&[(Term, Term)]; 2],
        spot: Spot,
        counts: impl Fn(Term) -> Term,
    ) -> Vec<Demand> {
        let added = other.iter().filter(|range| !own.contains(range));
        let mut demands = Vec::new();
        for &(start, len) in added.filter(|_| self.world.applies(Rule::SameStores)) {
            let offsets = match len.as_word() {
                Some(len) if len <= BYTEWISE_UP_TO => (0..len).map(Term::word).collect(),
                _ => vec![self.world.unknown(
                    Unknown::Probe,
                    pair.source.events.into(),
                    self.world.layout.index_bits,
                )],
            };
            for offset in offsets {
                let at = start + offset;

                demands.push(Demand {
                    condition: (offset.ult(len) & counts(at)).implies(may_store(own, at)),
                    fault: Fault::AddedStore {
                        spot: spot.plus(at),
                    },
                });
            }
        }
        demands.retain(|demand| !demand.condition.is_true());
        demands
    }

    /// The same for the stores to escaped objects, of which one that changes nothing leaves no trace.
    pub(crate) fn forbid_idle_stores(&self, pair: &Pair<'a>) -> Vec<Demand> {
        let mut demands = Vec::new();
        for window in &pair.source.windows {
            let Some(object) = pair
                .source
                .objects
                .get(&window.object)
                .filter(|it| it.is_alive())
            else {
                continue;
            };
            let [mut own, other] = [&pair.source, &pair.target].map(|state| {
                let touches = state
                    .log
                    .touches
                    .iter()
                    .filter(|it| it.route == Route::Window(window.id));
                Vec::from_iter(touches.map(|it| (it.address, it.len)))
            });
            if other.iter().all(|range| own.contains(range)) {
                continue;
            }
            // The source may have written before the last pause.
            let earlier =
                written_since_left(window.object, object.contents.memory(), object.extent());
            own.extend(
                earlier
                    .into_iter()
                    .map(|(at, len)| (at - Term::word(window.offset), len)),
            );
            let spot = Spot::Object {
                object: window.object,
                offset: Term::word(window.offset),
            };
            let is_there = |at: Term| at.ult(window.len) & !object.freed;
            demands.extend(self.forbid_added_stores(pair, [&own, &other], spot, is_there));
        }
        demands
    }

    /// Where the source may stall, the target has left alone all shared memory that the source has.
    pub(crate) fn forbid_unseen_stores(&self, pair: &Pair<'a>) -> Vec<Demand> {
        let (source, target) = (&pair.source, &pair.target);
        let [(own, own_base), (other, other_base)] =
            [source.outside, target.outside].map(Term::writes);
        let is_spared = |window: &Window| {
            let own = source
                .objects
                .get(&window.object)
                .filter(|it| it.is_alive());
            let Some((own, image)) = own.zip(pair.images.get(&window.object)) else {
                return true;
            };
            let Some(other) = target.objects.get(&image.object).filter(|it| it.is_alive()) else {
                return false;
            };
            let (mut at, len) = (window.offset, window.len.as_word().unwrap_or(1));
            own.contents
                .cells(Term::word(at), len)
                .into_iter()
                .all(|cell| {
                    let start = image.offset + at;
                    at += cell.size();
                    !is_untouched(window.object, cell)
                        || other.contents.cells(Term::word(start), cell.size()) == [cell]
                })
        };
        let spot = Spot::Outside {
            address: Term::word(0),
        };
        if own_base == other_base && source.windows.iter().all(is_spared) {
            return self.forbid_added_stores(pair, [&own, &other], spot, |_| Term::boolean(true));
        }
        let what = "the target may write or end shared memory that the source leaves alone";
        vec![Demand::never(Fault::Unmodelled(what.into()))]
    }
}

/// Whether no instruction can run twice, as far as a look at the subject shows.
pub(super) fn is_straight(program: &Program<'_>) -> bool {
    let functions = with_callees(program.module, program.subject);
    functions.iter().filter(|it| !it.is_declaration()).count() == 1
        && !is_cyclic_directed(Cfg::new(program.subject).graph())
}

/// Whether `memory` is what the environment left in an escaped object.
fn is_left_in(object: ObjectId, memory: Term) -> bool {
    let is_its = |it: Symbol| {
        it.kind == Unknown::Memory && it.index as u32 == memory_name(0, Some(object)) as u32
    };
    memory.symbol().is_some_and(is_its)
}

fn is_untouched(object: ObjectId, cell: Cell) -> bool {
    matches!(cell, Cell::Region { memory, .. } if is_left_in(object, memory))
}

/// Ranges of an escaped object that have surely been written since the environment last did.
fn written_since_left(object: ObjectId, memory: Term, size: Term) -> Vec<(Term, Term)> {
    // A merge may stand for what the environment left.
    let may_be_left = |base: Term| {
        is_left_in(object, base) || base.symbol().is_some_and(|it| it.kind == Unknown::Merged)
    };
    let (mut ranges, base) = memory.writes();
    let mut layers =
        std::iter::successors(Some(memory), |it| it.args().first().copied()).take(ranges.len());
    match layers
        .position(|it| it.op() == relive_term::Op::Splice && may_be_left(it.arg(3).writes().1))
    {
        Some(newer) => ranges.truncate(newer),
        None if may_be_left(base) => {}
        None => ranges = vec![(Term::word(0), size)],
    }
    ranges
}

/// A volatile load leaves its answer in memory, where it would pass for a store of the source's.
pub(crate) fn loads_volatile(functions: &[&Function]) -> bool {
    let mut ops = functions.iter().flat_map(|it| it.ops());
    ops.any(|op| matches!(op, Op::Load { volatile: true, .. }))
}
