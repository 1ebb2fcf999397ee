//! Which instructions run while the coroutine already counts as suspended.

use petgraph::Direction::{Incoming, Outgoing};
use relive_ir::{Attribute, Module, Op};
use relive_spec::model::Model;

use crate::crossing::Passage;
use crate::graph::{Node, NodeMap, flood};
use crate::part::Part;
use crate::paths::{Interruption, Interruptions, Paths};
use crate::program::Program;
use crate::trail::{self, Outcome};
use crate::witness::Action;

pub(super) struct Phases {
    /// Between a save and its suspend.
    pub(super) saved: NodeMap<bool>,
    /// On the way out, after a suspend has given -1.
    pub(super) leaving: NodeMap<bool>,
    /// The paths from each place where the environment may resume a saved coroutine.
    pub(super) reentries: Interruptions,
}

impl Phases {
    pub(super) fn new(module: &Module, paths: &Paths, model: &Model) -> Self {
        let (program, graph) = (&paths.program, &paths.program.graph);
        let suspends = || {
            program
                .suspends()
                .filter(|&s| paths.dominators.is_reachable(s))
        };

        let before_suspends = suspends()
            .filter(|&suspend| program.save_of(suspend).is_some())
            .flat_map(|suspend| graph.neighbors_directed(suspend, Incoming));
        let saved = flood(graph, Incoming, before_suspends, |node| {
            program.is_suspend(node) || program.part(node) == Some(Part::Save)
        });

        let trails: Vec<_> = suspends()
            .map(|suspend| trail::follow(program, suspend, Outcome::Suspended))
            .collect();
        let trail_ends = trails.iter().filter_map(|trail| trail.last().copied());
        let mut leaving = flood(graph, Outgoing, trail_ends, |node| program.is_suspend(node));
        for &node in trails.iter().flatten() {
            leaving[node] = true;
        }

        let sources = graph
            .node_indices()
            .filter(|&node| model.coroutine.reentry && saved[node])
            .filter(|&node| paths.dominators.is_reachable(node) && is_event(module, program, node))
            .map(|node| Interruption {
                node,
                action: Action::Reentered,
                trail: vec![node],
            });
        let passage = |node: Node| {
            if saved[node] || leaving[node] || program.is_suspend(node) {
                Passage::Open
            } else {
                Passage::Closed
            }
        };
        Phases {
            reentries: Interruptions::new(program, &paths.dominators, sources.collect(), passage),
            saved,
            leaving,
        }
    }

    /// Where an activation that has suspended may return.
    pub(super) fn exits(&self, paths: &Paths) -> Vec<Node> {
        let program = &paths.program;
        let returns = |node| {
            matches!(program.op(node), Some(Op::Ret { .. }))
                || program.ends_resumed_activation(node) && paths.wake_ups.crossing.reaches(node)
        };
        let nodes = program.graph.node_indices();
        nodes.filter(|&n| self.leaving[n] && returns(n)).collect()
    }
}

/// Whether the environment gets to act at `node`.
fn is_event(module: &Module, program: &Program, node: Node) -> bool {
    match (program.op(node), program.part(node)) {
        (_, Some(part)) => part == Part::RunsCode,
        (Some(Op::Load { atomic, .. } | Op::Store { atomic, .. }), _) => atomic.is_some(),
        (Some(Op::AtomicRmw { .. } | Op::CmpXchg(_)), _) => true,
        (op, _) => op.and_then(Op::as_call).is_some_and(|call| {
            let callee = module.named_by(call);
            let has = |a| call.attrs.has(a) || callee.is_some_and(|callee| callee.attrs.has(a));
            let effects = module.stated_effects(call);
            let total = has(&Attribute::NoUnwind) && has(&Attribute::WillReturn);
            effects.other.writes()
                || effects.inaccessiblemem.writes()
                || effects.argmem.writes() && !total
        }),
    }
}
