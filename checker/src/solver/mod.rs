//! Deciding formulas: by trying values first, and then with Z3.

mod encode;
mod values;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use relive_spec::term::{Op, Term};
use rustc_hash::FxHashMap;
use z3::{Params, SatResult, StatisticsValue};

pub(crate) use values::Values;

use crate::budget::{Budget, Exhausted};
use encode::Encoder;

/// This many units of Z3's resource count take about as long as one step of the machine.
const UNITS_PER_STEP: u64 = 20;
/// What starting a query costs, in steps.
const QUERY_STEPS: u64 = 300;
/// Z3 gives up on a query that needs more megabytes than this.
const MAX_MEGABYTES: u32 = 4096;

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Satisfiable(Values),
    Unsatisfiable,
}

pub(crate) struct Solver<'b> {
    budget: &'b Budget,
    emit: Option<PathBuf>,
    encoder: RefCell<Encoder>,
    answers: RefCell<FxHashMap<Vec<Term>, Answer>>,
    guessed: RefCell<FxHashMap<Vec<Term>, Option<Values>>>,
    queries: Cell<u64>,
    units: Cell<u64>,
    /// Why a query could not be written out.
    pub(crate) emit_error: RefCell<Option<String>>,
}

/// The unknowns in some terms, each after those in its own operands.
pub(crate) fn unknowns(terms: &[Term]) -> Vec<Term> {
    let mut found = Vec::new();
    Term::walk(terms.iter().copied(), |part| {
        found.extend(Some(part).filter(|part| matches!(part.op(), Op::Symbol(_) | Op::Read(_))));
        true
    });
    found.sort();
    found
}

impl<'b> Solver<'b> {
    pub(crate) fn new(budget: &'b Budget, emit: Option<PathBuf>) -> Solver<'b> {
        Solver {
            budget,
            emit,
            encoder: RefCell::default(),
            answers: RefCell::default(),
            guessed: RefCell::default(),
            queries: Cell::new(0),
            units: Cell::new(0),
            emit_error: RefCell::default(),
        }
    }

    /// How many queries have gone to Z3.
    pub(crate) fn queries(&self) -> u64 {
        self.queries.get()
    }

    /// Whether all the Booleans can hold at once.
    pub(crate) fn solve(&self, formula: Vec<Term>) -> Result<Answer, Exhausted> {
        if formula.is_empty() {
            return Ok(Answer::Satisfiable(Values::default()));
        }
        if formula.iter().any(|term| term.is_false()) {
            return Ok(Answer::Unsatisfiable);
        }
        if let Some(known) = self.answers.borrow().get(&formula) {
            return Ok(known.clone());
        }
        let answer = match self.guess(&formula)? {
            Some(values) => Answer::Satisfiable(values),
            None => self.ask_z3(&formula)?,
        };
        self.answers.borrow_mut().insert(formula, answer.clone());
        Ok(answer)
    }

    /// Values that satisfy the formula, if a short search without Z3 finds some.
    pub(crate) fn guess(&self, formula: &[Term]) -> Result<Option<Values>, Exhausted> {
        if !self.guessed.borrow().contains_key(formula) {
            self.budget.spend(formula.len() as u64 * 8)?;
            self.guessed
                .borrow_mut()
                .insert(formula.to_vec(), Values::guess(formula));
        }
        Ok(self.guessed.borrow()[formula].clone())
    }

    fn ask_z3(&self, formula: &[Term]) -> Result<Answer, Exhausted> {
        self.budget.spend(QUERY_STEPS)?;
        self.queries.set(self.queries.get() + 1);
        let solver = z3::Solver::new_for_logic("QF_UFBV").unwrap_or_default();
        let mut limits = Params::new();
        let units = self
            .budget
            .steps_left()
            .saturating_add(1)
            .saturating_mul(UNITS_PER_STEP);
        limits.set_u32("rlimit", u32::try_from(units).unwrap_or(u32::MAX));
        limits.set_u32("max_memory", MAX_MEGABYTES);
        // Z3 would otherwise take over Ctrl-C for the whole process while it runs.
        limits.set_bool("ctrl_c", false);
        if let Some(left) = self.budget.time_left() {
            limits.set_u32(
                "timeout",
                u32::try_from(left.as_millis() + 1).unwrap_or(u32::MAX),
            );
        }
        solver.set_params(&limits);

        let (mut encoder, unknowns) = (self.encoder.borrow_mut(), unknowns(formula));
        formula
            .iter()
            .for_each(|&term| solver.assert(encoder.boolean(term)));
        unknowns
            .iter()
            .filter_map(|&unknown| encoder.role_of(unknown))
            .for_each(|role| solver.assert(role));
        let script = self.emit.as_ref().map(|_| solver.to_string());
        let result = solver.check();
        log::trace!("{result:?}: {formula:?}");
        self.write_out(script, result);

        if let Some(StatisticsValue::UInt(total)) = solver.get_statistics().value("rlimit count") {
            let used = u64::from(total).saturating_sub(self.units.replace(total.into()));
            let spent = self.budget.spend(used / UNITS_PER_STEP);
            if result == SatResult::Unknown {
                spent?;
            }
        }
        match (result, solver.get_model()) {
            (SatResult::Unsat, _) => Ok(Answer::Unsatisfiable),
            (SatResult::Sat, Some(model)) => {
                Ok(Answer::Satisfiable(Values::from_fn(&unknowns, |unknown| {
                    let value = encoder.vector(unknown);
                    let word = |low: u32| {
                        let part = value.extract((low + 63).min(unknown.width() - 1), low);
                        u128::from(
                            model
                                .eval(&part, true)
                                .and_then(|part| part.as_u64())
                                .unwrap_or(0),
                        )
                    };
                    if unknown.width() > 64 {
                        word(64) << 64 | word(0)
                    } else {
                        word(0)
                    }
                })))
            }
            _ if self
                .budget
                .time_left()
                .is_some_and(|left| left.as_millis() < 2) =>
            {
                Err(Exhausted::Time)
            }
            _ if solver
                .get_reason_unknown()
                .is_some_and(|reason| reason.contains("memory")) =>
            {
                Err(Exhausted::Memory)
            }
            _ => Err(Exhausted::Share),
        }
    }

    fn write_out(&self, script: Option<String>, result: SatResult) {
        let Some((stem, script)) = self.emit.as_ref().zip(script) else {
            return;
        };
        let mut path = stem.clone().into_os_string();
        path.push(format!("-{}.smt2", self.queries.get()));
        let status = match result {
            SatResult::Sat => "sat",
            SatResult::Unsat => "unsat",
            SatResult::Unknown => "unknown",
        };
        // Z3 prints its own names for the divisions that it knows not to be by zero.
        let script = ["bvudiv", "bvsdiv", "bvurem", "bvsrem"]
            .iter()
            .fold(script, |text, op| text.replace(&format!("{op}_i"), op));
        let text =
            format!("(set-logic QF_UFBV)\n(set-info :status {status})\n{script}(check-sat)\n");
        if let Err(error) = std::fs::write(&path, text) {
            self.emit_error
                .replace(Some(format!("cannot write {}: {error}", path.display())));
        }
    }
}
