//! Showing that an execution cannot go round some cycles of a proof for ever.

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use relive_term::{Facts, Op, Substitution, Taint, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::induction::PairId;
use super::progress::{Knot, Link};
use super::{Refusal, ensure};
use crate::lockstep::{Lockstep, Pair, is_variable};

/// What a proof keeps of its closed pairs, if it is to rank them.
#[derive(Default)]
pub(super) struct Paths {
    /// What was known when a step came to a pair, before it forgot about its dead values.
    pub facts: FxHashMap<NodeIndex, Facts>,
    /// How a closed pair is an instance of the one that it leans on.
    pub instances: FxHashMap<NodeIndex, Substitution>,
}

/// A way from one *head* of a knot to the next. A head is a pair of which another in the knot is an instance.
pub(crate) struct Passage {
    pub from: PairId,
    pub to: PairId,
    /// What holds at its end, of the variables of `from` and of the unknowns that were met on the way.
    pub facts: Facts,
    /// What the variables of `to` then stand for.
    pub by: Substitution,
    pub(super) last: EdgeIndex,
}

impl Paths {
    /// Every cycle has an instance on it, so an execution that stays in the knot is a chain of these.
    pub(super) fn passages<N>(
        &self,
        proof: &DiGraph<N, Link>,
        knot: &Knot,
    ) -> Option<Vec<Passage>> {
        let (mut heads, mut parents, mut links) =
            (FxHashSet::default(), FxHashMap::default(), Vec::new());
        for &link in &knot.links {
            let (from, to) = proof.edge_endpoints(link)?;
            match proof[link] {
                Link::Instance => _ = heads.insert(to),
                Link::Step(_) => _ = parents.insert(to, from),
            }
            links.push((link, from, to));
        }
        links.retain(|(_, _, to)| heads.contains(to));
        let passage = |(last, before, to)| {
            let mut ancestors = std::iter::successors(Some(before), |it| parents.get(it).copied());
            let from = ancestors.find(|it| heads.contains(it))?;
            let (facts, by) = match proof[last] {
                Link::Step(_) => (self.facts.get(&to)?.clone(), Substitution::default()),
                // An execution may have come to a head by another way than its step.
                Link::Instance if before == from => {
                    (Facts::default(), self.instances.get(&before)?.clone())
                }
                Link::Instance => (
                    self.facts.get(&before)?.clone(),
                    self.instances.get(&before)?.clone(),
                ),
            };
            let (from, to) = (PairId(from), PairId(to));
            Some(Passage {
                from,
                to,
                facts,
                by,
                last,
            })
        };
        links.into_iter().map(passage).collect()
    }
}

/// **[kernel.rank]** Let each head of a knot have a *measure*: an unsigned number that its state settles.
/// If no passage makes the measure greater, then an execution that stays in the knot takes those that make
/// it less only finitely often. These are the *descents*, which this gives.
///
/// A measure names only the `variables` of its head, since any other unknown may be new in each round.
pub(super) fn descents<'v, 'a>(
    run: &Lockstep<'_, 'a>,
    passages: &[Passage],
    measures: &FxHashMap<PairId, Term>,
    variables: impl Fn(PairId) -> Option<&'v FxHashSet<Term>>,
) -> Result<Vec<EdgeIndex>, Refusal<'a>> {
    let measure = |head: PairId| {
        let measure = measures.get(&head).zip(variables(head));
        let measure = measure.filter(|&(&measure, known)| is_settled_by(measure, known));
        measure
            .map(|it| *it.0)
            .ok_or(Refusal::SideCondition("a head has no measure of its own"))
    };
    let mut descents = Vec::new();
    for passage in passages {
        let (before, after) = (
            measure(passage.from)?,
            measure(passage.to)?.substitute(&passage.by),
        );
        let is_comparable =
            before.width() == after.width() && !after.has(Taint::UNDEF | Taint::CHOICE);
        ensure(is_comparable, "two measures cannot be compared")?;
        let mut pair = Pair::initial(run.world);
        pair.facts = passage.facts.clone();
        // A measure that hangs on undef could be taken for a different number each time.
        let is_steady = !before.varies() & !after.varies();
        let holds = |claim| {
            run.counterexample(&pair, pair.facts.simplify(claim))
                .map(|it| it.is_none())
        };
        if holds(is_steady & after.ult(before))? {
            descents.push(passage.last);
        } else {
            ensure(holds(is_steady & after.ule(before))?, "a measure may grow")?;
        }
    }
    ensure(!descents.is_empty(), "the measure need not shrink")?;
    Ok(descents)
}

fn is_settled_by(measure: Term, variables: &FxHashSet<Term>) -> bool {
    let mut is_settled = measure.width() > 0 && !measure.has(Taint::UNDEF | Taint::CHOICE);
    Term::walk([measure], |part| {
        is_settled &=
            !matches!(part.op(), Op::Symbol(_)) || (is_variable(part) && variables.contains(&part));
        is_settled
    });
    is_settled
}
