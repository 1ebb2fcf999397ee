//! Putting a question about nodes to the solver.

use itertools::Itertools;
use relive_term::Term;
use rustc_hash::FxHashSet;

use super::facts::{Fact, Path, Property};
use super::graph::{Interner, Kind, Marks, Node, Sort};
use super::lower::{Lowered, Lowering, Uses};
use crate::aligned::{Aligner, Outcome, Shares};
use crate::budget::Exhausted;

/// The most facts that a brief query gets, and the most nodes in each.
const MAX_NEARBY: usize = 10;
const MAX_NEARBY_SIZE: usize = 14;
/// How many of the latest branches a search for a contradiction starts from.
const LATEST_BRANCHES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    Refines(Node, Node),
    Holds(Node),
    Defined(Node),
    Impossible,
}

/// How much a formula spells out. All the rest is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// What the two nodes do not share.
    Differences,
    /// All operations, and a few small facts about their operands.
    Nearby,
    /// All the facts of the path about those.
    Path,
    /// Also what happened on the arms of earlier merges.
    Merges,
}

impl Aligner<'_, '_> {
    pub(super) fn ask(&mut self, path: Path, query: Query, depth: Depth) -> Outcome<bool> {
        let mut lowering = Lowering::new(self, path, depth);
        let formula = lowering.refutation(query);
        self.budget.spend(lowering.work / 4)?;
        let Some(formula) = formula else {
            return Ok(false);
        };
        let Shares {
            insistent, brief, ..
        } = self.hints.shares;
        let share = match (self.is_insistent, query) {
            (true, Query::Impossible) => insistent / 3,
            (true, _) => insistent,
            (false, _) => brief,
        };
        let answer = self
            .budget
            .with_share(share, || self.solver.is_unsatisfiable(formula));
        log::trace!("{answer:?} by {depth:?}: {}", self.show(query));
        match answer {
            Err(Exhausted::Share) => Ok(false),
            answer => Ok(answer?),
        }
    }

    fn show(&self, query: Query) -> String {
        let show = |node| self.graph.show(node, 3);
        match query {
            Query::Refines(source, target) => {
                format!("{} is refined by {}", show(source), show(target))
            }
            Query::Holds(condition) => format!("{} holds", show(condition)),
            Query::Defined(node) => format!("{} is defined", show(node)),
            Query::Impossible => "the path is impossible".into(),
        }
    }

    /// The nodes that both of `roots` are made of.
    fn shared(&self, roots: [Node; 2]) -> FxHashSet<Node> {
        // Going down from the newest node, each is met after all that use it.
        let mut pending = std::collections::BTreeMap::from([(roots[0], 1), (roots[1], 2)]);
        let mut shared = FxHashSet::default();
        while let Some((node, users)) = pending.pop_last() {
            let entry = &self.graph[node];
            if users == 3 && entry.sort.width().is_some() && !entry.args.is_empty() {
                shared.insert(node);
            } else if entry.kind != Kind::Memory {
                entry
                    .args
                    .iter()
                    .for_each(|&it| *pending.entry(it).or_insert(0) |= users);
            }
        }
        shared
    }
}

impl Lowering<'_, '_, '_> {
    /// A formula that is satisfiable if the answer to `query` is no.
    fn refutation(&mut self, query: Query) -> Option<Vec<Term>> {
        let claim = match query {
            Query::Refines(source, target) => self.refinement(source, target)?,
            Query::Holds(condition) => {
                let value = self.scalar(condition, Uses::Distinct)?;
                value.bits & !value.poison
            }
            Query::Defined(node) => {
                let (first, second) = (
                    self.scalar(node, Uses::Distinct)?,
                    self.scalar(node, Uses::Distinct)?,
                );
                !first.poison & first.bits.equals(second.bits)
            }
            Query::Impossible => {
                let facts = self.aligner.facts.between(Path::default(), self.path);
                let branches = facts.filter(|it| matches!(it, Fact::Of(_, Property::Is(_))));
                for fact in branches.take(LATEST_BRANCHES) {
                    self.fact(fact, 0);
                }
                false.into()
            }
        };
        if claim.is_true() {
            return Some(vec![false.into()]);
        }
        let mut formula = vec![!claim];
        match self.depth {
            Depth::Differences => {}
            Depth::Nearby => {
                let facts = self.nearby_facts();
                // Whether it holds without them has been asked.
                if facts.is_empty() && self.givens.is_empty() && !self.has_shared_parts(query) {
                    return None;
                }
                formula.extend(facts)
            }
            Depth::Path | Depth::Merges => formula.extend(self.relevant_facts()),
        }
        formula.append(&mut self.givens);
        formula.retain(|it| !it.is_true());
        (self.depth != Depth::Merges || self.has_met_a_merge).then_some(formula)
    }

    /// The target may take any bits at each use of undef. The source may take what suits it, so any
    /// one way of following the target will do.
    fn refinement(&mut self, source: Node, target: Node) -> Option<Term> {
        let graph = &self.aligner.graph;
        if self.depth == Depth::Differences {
            self.cut = self.aligner.shared([source, target]);
        }
        let is_bytes = matches!(graph[source].sort, Sort::Bytes(_));
        let may_be_bare = is_bytes && !graph[source].marks.contains(Marks::PRIVATE);
        let may_be_null = !is_bytes && !graph[source].marks.contains(Marks::STRAY);
        let is_lent = self.aligner.may_tell_of_a_loan(target);
        let theirs = self.parts(target, Uses::Distinct)?;
        let mut ways = vec![Uses::Following];
        ways.extend(self.copies().into_iter().map(Uses::Same));
        let mut claim = Term::boolean(false);
        for way in ways {
            let agrees = |(own, other): (&Lowered, &Lowered)| {
                let is_null = Term::boolean(may_be_null) & own.bits.is_zero();
                let is_bare = Term::boolean(may_be_bare) & other.origin.is_zero();
                let reaches = own.origin.equals(other.origin) | is_null | is_bare;
                let is_same = own.bits.equals(other.bits) & reaches;
                let is_harmless = Term::boolean(!is_lent) | is_same;
                (own.poison & is_harmless)
                    | (!other.poison & (is_same | (own.is_undef & is_harmless)))
            };
            claim = claim | Term::all(self.parts(source, way)?.iter().zip(&theirs).map(agrees));
        }
        Some(claim)
    }

    fn has_shared_parts(&self, query: Query) -> bool {
        !matches!(query, Query::Refines(source, target) if self.aligner.shared([source, target]).is_empty())
    }

    /// The newest small facts about the leaves. Those about bounds are dear, and only help with offsets.
    fn nearby_facts(&mut self) -> Vec<Term> {
        let (aligner, leaves) = (self.aligner, self.leaves.clone());
        let has_offsets = self.has_met_an_offset;
        let is_near = |fact: &Fact| {
            let Fact::Of(node, property) = *fact else {
                return false;
            };
            let tells_nothing = match property {
                Property::Defined | Property::Exposed => true,
                Property::NotPoison => !aligner.graph.may_add_poison(node),
                Property::Spans(..) | Property::Fills(..) => !has_offsets,
                Property::Is(_) | Property::NonNull | Property::Aligned { .. } => false,
            };
            if tells_nothing {
                return false;
            }
            let (mut parts, mut next, mut is_relevant) = (Interner::from_iter([node]), 0, false);
            while let Some(&part) = parts.get_index(next) {
                next += 1;
                let is_offset = matches!(aligner.graph[part].kind, Kind::Offset(..));
                if next > MAX_NEARBY_SIZE
                    || (is_offset && !has_offsets && !matches!(property, Property::Is(_)))
                {
                    return false;
                }
                is_relevant |= leaves.contains(&part);
                // What the question is made of comes for free.
                match self.has_lowered(part) {
                    true => is_relevant |= aligner.graph.number(part).is_none(),
                    false => parts.extend(self.operands(part)),
                }
            }
            is_relevant
        };
        let all = aligner.facts.between(Path::default(), self.path);
        let facts = Vec::from_iter(
            all.take(MAX_FACTS as usize / 4)
                .filter(is_near)
                .take(MAX_NEARBY),
        );
        let copies = self.copies().into_iter().cartesian_product(facts);
        copies
            .filter_map(|(copy, fact)| self.fact(fact, copy))
            .collect()
    }

    /// A fact holds for every choice of undef bits, so also for each that the target makes.
    fn relevant_facts(&mut self) -> Vec<Term> {
        let mut facts = Vec::new();
        for round in 0..=u32::from(self.depth == Depth::Merges) {
            let relevant = self.leaves.clone();
            let copies = if round == 0 && self.depth == Depth::Merges {
                vec![0]
            } else {
                self.copies()
            };
            facts.clear();
            for copy in copies {
                let mut left = MAX_FACTS;
                facts.extend(self.facts_between(
                    Path::default(),
                    self.path,
                    copy,
                    &mut Relevance::new(&relevant, &mut left),
                ));
            }
        }
        facts
    }

    fn facts_between(
        &mut self,
        since: Path,
        path: Path,
        copy: u32,
        relevance: &mut Relevance<'_>,
    ) -> Vec<Term> {
        let (aligner, mut terms) = (self.aligner, Vec::new());
        for fact in aligner.facts.between(since, path) {
            let Some(left) = relevance.left.checked_sub(1) else {
                break;
            };
            *relevance.left = left;
            match fact {
                Fact::Of(_, Property::Defined) | Fact::Nothing => {}
                Fact::Of(node, _) if relevance.includes(self, node) => {
                    terms.extend(self.fact(fact, copy))
                }
                Fact::Either(id) if self.depth == Depth::Merges => {
                    let merge = aligner.facts.merge(id);
                    let [first, second] = merge
                        .arms
                        .map(|arm| Term::all(self.facts_between(merge.fork, arm, copy, relevance)));
                    let either = self.took_first_arm(id).select(first, second);
                    self.has_met_a_merge |= !first.is_true() && !second.is_true();
                    terms.push(either);
                }
                Fact::Of(..) | Fact::Either(_) => {}
            }
        }
        terms
    }
}

/// The most facts that are looked at for one formula, newest first.
const MAX_FACTS: u32 = 3000;

/// Which nodes are made of a leaf that the question has.
struct Relevance<'r> {
    leaves: &'r FxHashSet<Node>,
    known: rustc_hash::FxHashMap<Node, bool>,
    left: &'r mut u32,
}

impl<'r> Relevance<'r> {
    fn new(leaves: &'r FxHashSet<Node>, left: &'r mut u32) -> Self {
        Relevance {
            leaves,
            known: Default::default(),
            left,
        }
    }

    fn includes(&mut self, lowering: &Lowering<'_, '_, '_>, node: Node) -> bool {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let is_relevant = self.leaves.contains(&node)
            || lowering
                .operands(node)
                .into_iter()
                .any(|it| self.includes(lowering, it));
        self.known.insert(node, is_relevant);
        is_relevant
    }
}
