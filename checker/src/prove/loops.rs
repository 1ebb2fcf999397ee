//! Which loops one side has and the other lacks, so that the other had better wait for them.

use std::rc::Rc;

use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use relive_ir::{BlockId, Function, Name, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Subject;
use crate::kernel::Loop;
use crate::lockstep::Pair;
use crate::lockstep::bodies::with_callees;
use crate::setting::Side;

/// Sets of idle loops of the source's that the target may have dropped, the likeliest first.
pub(crate) fn dropped_loops(source: &Function, target: &Function) -> Vec<Vec<BlockId>> {
    if super::hints::loops(target) >= super::hints::loops(source) {
        return Vec::new();
    }
    let (mut idle, kept) = (Loop::all(source), Loop::all(target));
    idle.retain(|it| it.is_idle(source));
    let outermost = |loops: Vec<&Loop>| {
        let is_inner = |it: &Loop| {
            (loops.iter()).any(|outer| outer.head != it.head && outer.body.contains(&it.head))
        };
        Vec::from_iter(loops.iter().filter(|it| !is_inner(it)).map(|it| it.head))
    };
    let is_kept = |it: &Loop| {
        kept.iter()
            .any(|other| target[other.head].name == source[it.head].name)
    };
    let mut sets = vec![
        outermost(idle.iter().filter(|it| !is_kept(it)).collect()),
        outermost(idle.iter().collect()),
    ];
    sets.dedup();
    sets.retain(|it| !it.is_empty());
    sets
}

/// The loops of the functions that each side has been in.
#[derive(Default)]
pub(super) struct Loops([FxHashMap<Name, Rc<[Loop]>>; 2]);

impl Loops {
    fn of(&mut self, side: Side, function: &Function) -> Rc<[Loop]> {
        let known = self.0[side as usize].entry(function.name.clone());
        known.or_insert_with(|| Loop::all(function).into()).clone()
    }

    /// The side that should stay where it is, since the other is in a loop of its own.
    pub(super) fn side_to_hold(&mut self, pair: &Pair<'_>) -> Option<Side> {
        let (own, other) = pair.source.frame().zip(pair.target.frame())?;
        let sides = [(Side::Source, own), (Side::Target, other)];
        let mut both_ways = [(sides[0], sides[1]), (sides[1], sides[0])].into_iter();
        both_ways.find_map(|((side, frame), (held, waiting))| {
            let (function, counterpart) = (frame.code.function, waiting.code.function);
            let (loops, theirs) = (self.of(side, function), self.of(held, counterpart));
            let around = loops.iter().filter(|it| it.body.contains(&frame.pc.block));
            let innermost = around.min_by_key(|it| it.body.len())?;
            let is_unmatched = |it: &Loop| {
                let name = &function[it.head].name;
                !theirs.iter().any(|it| counterpart[it.head].name == *name)
            };
            let surplus = loops.len().saturating_sub(theirs.len());
            let names_tell = loops.iter().filter(|it| is_unmatched(it)).count() == surplus;
            let mut ops = innermost
                .body
                .iter()
                .flat_map(|&it| &function[it].instructions);
            let is_idle =
                !ops.any(|it| matches!(it.op, Op::Store { .. }) || it.op.as_call().is_some());
            (surplus > 0 && is_unmatched(innermost) && (names_tell || is_idle)).then_some(held)
        })
    }
}

/// How the code that a function may run can repeat itself.
#[derive(Clone, Copy)]
pub(crate) struct Cycles {
    pub loops: usize,
    pub recurses: bool,
}

impl Cycles {
    pub(crate) fn of(subject: Subject<'_>) -> Cycles {
        let functions = with_callees(subject.module, subject.function);
        let callees = |caller: &'_ Function| {
            Vec::from_iter(caller.calls().filter_map(|it| it.callee_name().cloned()))
        };
        let places =
            FxHashMap::from_iter(functions.iter().enumerate().map(|(at, it)| (&it.name, at)));
        let calls = functions.iter().flat_map(|caller| {
            let (from, places) = (places[&caller.name], &places);
            callees(caller)
                .into_iter()
                .filter_map(move |it| Some((from, *places.get(&it)?)))
        });
        let calls: DiGraphMap<usize, (), FxBuildHasher> = calls.collect();
        let bodies = functions.iter().filter(|it| !it.is_declaration());
        Cycles {
            loops: bodies.map(|it| super::hints::loops(it)).sum(),
            recurses: is_cyclic_directed(&calls),
        }
    }
}
