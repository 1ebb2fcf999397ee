//! Asking the solver whether demands hold, and whether paths exist.

use relive_spec::machine::scan_axioms;
use relive_term::{Op, Taint, Term, Values, unknowns};
use rustc_hash::FxHashSet;

use super::Lockstep;
use super::fault::{Demand, Failure, Mismatch};
use super::pair::Pair;
use crate::budget::Exhausted;
use crate::solver::Answer;

impl<'a> Lockstep<'_, 'a> {
    /// The goal, the facts, and all that is known of the addresses and blocks in them.
    pub(crate) fn formula(&self, pair: &Pair<'a>, goal: Term, facts: &[Term]) -> Vec<Term> {
        let mut formula = [&[goal], facts].concat();
        let parts = unknowns(&formula);
        formula.extend(scan_axioms(&parts));
        formula.extend(self.layout_facts(pair, &parts));
        formula.extend(self.world.axioms(&unknowns(&formula)));
        formula.retain(|term| !term.is_true());
        formula.sort();
        formula.dedup();
        formula
    }

    /// Whether `condition` may hold on this path. It may say yes for a path that cannot be taken.
    pub(crate) fn is_possible(&self, pair: &Pair<'a>, condition: Term) -> Result<bool, Exhausted> {
        let condition = pair.facts.simplify(condition);
        if let Some(truth) = condition.truth() {
            return Ok(truth);
        }
        Ok(self.counterexample(pair, !condition)?.is_some())
    }

    /// Values with which `claim` fails, and the facts that bear on it hold.
    pub(crate) fn counterexample(
        &self,
        pair: &Pair<'a>,
        claim: Term,
    ) -> Result<Option<Values>, Exhausted> {
        // Many small queries are much quicker than one large one.
        let parts = if claim.op() == Op::And {
            claim.args().to_vec()
        } else {
            vec![claim]
        };
        for part in parts.into_iter().filter(|part| !part.is_true()) {
            let facts = related(part, pair.facts.list());
            let close = closest(part, &facts);
            let whole = self.formula(pair, !part, &facts);
            if let Some(values) = self.solver.guess(&whole)? {
                return Ok(Some(values));
            }
            if close.len() < facts.len()
                && self.solver.rules_out(self.formula(pair, !part, &close))?
            {
                continue;
            }
            if let Answer::Satisfiable(values) = self.solver.solve(whole)? {
                return Ok(Some(values));
            }
        }
        Ok(None)
    }

    /// Whether the path can be taken at all.
    pub(crate) fn is_reachable(&self, pair: &Pair<'a>) -> Result<bool, Exhausted> {
        Ok(self.example(pair, Term::boolean(true))?.is_some())
    }

    /// Values with which the path is taken and `goal` holds, and the formula that they satisfy.
    pub(crate) fn example(
        &self,
        pair: &Pair<'a>,
        goal: Term,
    ) -> Result<Option<(Values, Vec<Term>)>, Exhausted> {
        if pair.facts.is_contradictory() || !self.is_possible(pair, goal)? {
            return Ok(None);
        }
        let formula = self.formula(pair, goal, pair.facts.list());
        Ok(match self.solver.solve(formula.clone())? {
            Answer::Satisfiable(values) => Some((values, formula)),
            Answer::Unsatisfiable => None,
        })
    }

    /// The demands that are not plainly met, once the source has made the choices in them.
    pub(crate) fn with_choices_made(
        &self,
        pair: &mut Pair<'a>,
        mut demands: Vec<Demand>,
    ) -> Vec<Demand> {
        let all = Term::all(
            demands
                .iter()
                .map(|demand| demand.condition)
                .filter(|condition| condition.has(Taint::CHOICE)),
        );
        if all.has(Taint::CHOICE) {
            let chosen = self.mode.choose(self, pair, all);
            demands
                .iter_mut()
                .for_each(|demand| demand.condition = demand.condition.substitute(&chosen));
            demands.extend(self.layout_demands(pair));
        }
        let mut simplifier = pair.facts.simplifier();
        demands
            .iter_mut()
            .for_each(|demand| demand.condition = simplifier.rewrite(demand.condition));
        demands.retain(|demand| !demand.condition.is_true());
        demands
    }

    /// A demand that can fail on this path, with values on which it does.
    pub(crate) fn broken_demand(
        &self,
        pair: &Pair<'a>,
        mut demands: Vec<Demand>,
        at_event: bool,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        if demands.is_empty() {
            return Ok(None);
        }
        let mut broken = !Term::all(demands.iter().map(|demand| demand.condition));
        if !self.is_possible(pair, broken)? {
            return Ok(None);
        }
        if at_event {
            broken = broken & self.stays_defined(pair)?;
        }
        let Some((mut values, formula)) = self.example(pair, broken)? else {
            return Ok(None);
        };
        let culprit = demands
            .iter()
            .position(|demand| !values.of(demand.condition).is_true())
            .unwrap_or(0);
        let fault = demands.swap_remove(culprit).fault;
        Ok(Some(Failure::Mismatch(Box::new(Mismatch {
            pair: pair.clone(),
            fault,
            formula,
            values,
        }))))
    }
}

/// The names that link facts to one another. All reads of a memory are linked, as they may alias.
fn names(term: Term) -> Vec<Op> {
    let mut names = Vec::new();
    Term::walk([term], |part| {
        // All addresses are linked, through what is known of the layout.
        let address = part.owner().map(|_| Op::Uninitialised);
        names.extend(address.or(Some(part.op()).filter(|op| matches!(op, Op::Symbol(_)))));
        true
    });
    names
}

/// The facts that share an unknown with the goal, directly or through other facts.
pub(super) fn related(goal: Term, facts: &[Term]) -> Vec<Term> {
    let mut known: FxHashSet<Op> = names(goal).into_iter().collect();
    let mut others: Vec<(Term, Vec<Op>)> = facts.iter().map(|&fact| (fact, names(fact))).collect();
    let mut found = Vec::new();
    loop {
        let before = found.len();
        others.retain(|(fact, names)| {
            let linked = names.iter().any(|name| known.contains(name));
            if linked {
                known.extend(names);
                found.push(*fact);
            }
            !linked
        });
        if found.len() == before {
            return found;
        }
    }
}

/// The facts that have no unknown but the goal's.
pub(super) fn closest(goal: Term, facts: &[Term]) -> Vec<Term> {
    let own = unknowns(&[goal]);
    let is_close = |fact: &Term| {
        unknowns(&[*fact])
            .iter()
            .all(|unknown| own.contains(unknown))
    };
    facts.iter().copied().filter(is_close).collect()
}
