//! Asking whether demands hold, and whether paths exist.

use relive_term::{Op, Taint, Term};
use rustc_hash::FxHashSet;

use super::fault::{Demand, Failure, Fault, Mismatch};
use super::pair::Pair;
use super::{Engine, Purpose};
use crate::budget::Exhausted;
use crate::solver::{Answer, Values, unknowns};

impl<'a> Engine<'_, 'a> {
    /// The goal, the facts, and all that is known of the addresses and blocks in them.
    pub(super) fn formula(&self, pair: &Pair<'a>, goal: Term, facts: &[Term]) -> Vec<Term> {
        let mut formula = [&[goal], facts].concat();
        formula.extend(self.layout_facts(pair, &unknowns(&formula)));
        formula.extend(self.world.axioms(&unknowns(&formula)));
        formula.retain(|term| !term.is_true());
        formula.sort();
        formula.dedup();
        formula
    }

    /// Whether `condition` may hold on this path. It may say yes for a path that cannot be taken.
    pub(super) fn is_possible(&self, pair: &Pair<'a>, condition: Term) -> Result<bool, Exhausted> {
        let condition = pair.facts.simplify(condition);
        if let Some(truth) = condition.truth() {
            return Ok(truth);
        }
        Ok(self.counterexample(pair, !condition)?.is_some())
    }

    /// The same, but a proof asks only briefly, and a quick one only of the closest facts.
    pub(super) fn is_plausible(&self, pair: &Pair<'a>, condition: Term) -> Result<bool, Exhausted> {
        if self.purpose != Purpose::Prove {
            return self.is_possible(pair, condition);
        }
        let rules_out =
            |facts: &[Term]| self.solver.rules_out(self.formula(pair, condition, facts));
        let facts = pair.facts.list();
        let is_ruled_out = rules_out(&closest(condition, facts))?
            || (self.thorough && rules_out(&related(condition, facts))?);
        Ok(!is_ruled_out)
    }

    /// Values with which `claim` fails, and the facts that bear on it hold.
    pub(super) fn counterexample(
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
    pub(super) fn is_reachable(&self, pair: &Pair<'a>) -> Result<bool, Exhausted> {
        Ok(self.example(pair, Term::boolean(true))?.is_some())
    }

    /// Values with which the path is taken and `goal` holds, and the formula that they satisfy.
    pub(super) fn example(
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

    /// Finds a way for a demand to fail. `at_event` says that the source waits at an event, where
    /// undefined behaviour that is sure to follow excuses the target too.
    pub(super) fn discharge(
        &self,
        pair: &mut Pair<'a>,
        mut demands: Vec<Demand>,
        at_event: bool,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        demands.retain(|demand| !demand.condition.is_true());
        if self.purpose == Purpose::Replay {
            return self.narrow(pair, demands, at_event);
        }
        let all = Term::all(
            demands
                .iter()
                .map(|demand| demand.condition)
                .filter(|condition| condition.has(Taint::CHOICE)),
        );
        if all.has(Taint::CHOICE) {
            let chosen = self.choose(pair, all);
            demands
                .iter_mut()
                .for_each(|demand| demand.condition = demand.condition.substitute(&chosen));
            demands.extend(self.layout_demands(pair));
        }
        let mut simplifier = pair.facts.simplifier();
        demands
            .iter_mut()
            .for_each(|demand| demand.condition = simplifier.rewrite(demand.condition));
        drop(simplifier);
        demands.retain(|demand| !demand.condition.is_true());
        if self.purpose == Purpose::Search {
            // Nothing after an unmodelled demand could be replayed.
            if let Some(at) = demands
                .iter()
                .position(|demand| !demand.is_modelled() && demand.condition.is_false())
            {
                let Fault::Unmodelled(what) = demands.swap_remove(at).fault else {
                    return Ok(None);
                };
                demands.truncate(at);
                return Ok(self
                    .discharge(pair, demands, at_event)?
                    .or(Some(Failure::Unsupported(what))));
            }
            demands.retain(Demand::is_modelled);
        }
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

    /// In a replay, keeps the source's choices that meet each demand. Fails if none is left.
    fn narrow(
        &self,
        pair: &mut Pair<'a>,
        demands: Vec<Demand>,
        at_event: bool,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        for Demand { condition, fault } in demands {
            let condition = self.world.fix(condition.substitute(&pair.chosen));
            if let Fault::Unmodelled(what) = &fault {
                if self.is_possible(pair, !condition)? {
                    return Ok(Some(Failure::Unsupported(what.clone())));
                }
            } else if self.is_possible(pair, condition)? {
                pair.facts.assume(condition);
            } else if at_event && self.is_possible(pair, !self.stays_defined(pair)?)? {
                return Ok(Some(Failure::Excused));
            } else {
                let mismatch = Mismatch {
                    pair: pair.clone(),
                    fault,
                    formula: vec![condition],
                    values: Values::default(),
                };
                return Ok(Some(Failure::Mismatch(Box::new(mismatch))));
            }
        }
        Ok(None)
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
fn related(goal: Term, facts: &[Term]) -> Vec<Term> {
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
fn closest(goal: Term, facts: &[Term]) -> Vec<Term> {
    let own = unknowns(&[goal]);
    let is_close = |fact: &Term| {
        unknowns(&[*fact])
            .iter()
            .all(|unknown| own.contains(unknown))
    };
    facts.iter().copied().filter(is_close).collect()
}
