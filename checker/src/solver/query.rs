//! Putting one formula to Z3, within the budget.

use std::path::PathBuf;

use relive_term::Term;
use relive_term::smt::Encoder;
use z3::ast::Bool;
use z3::{Params, SatResult, StatisticsValue};

use super::Answer;
use crate::budget::{Budget, Exhausted};

/// This many units of Z3's resource count take about as long as one step of the machine.
const UNITS_PER_STEP: u64 = 20;
/// What starting a query costs, in steps.
const QUERY_STEPS: u64 = 150;
/// The share of Z3's incremental core, which decides most queries at once and a few very slowly.
const CORE_UNITS: u64 = 40_000;
/// What a query leaves behind slows the core down, so after this much work it is made anew.
const CORE_LIFE: u64 = 10_000;
/// Z3 gives up on a query that needs more megabytes than this.
const MAX_MEGABYTES: u32 = 4096;

/// How hard Z3 is to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patience {
    Brief,
    Full,
}

/// The state that the queries of one check share.
#[derive(Default)]
pub(super) struct Z3 {
    encoder: Encoder,
    /// The incremental solver, and the resource count at which it was made.
    core: Option<(z3::Solver, u64)>,
    /// Z3's resource count after the last query.
    units: u64,
    pub queries: u64,
    /// Where to write each query, and why that failed if it did.
    emit: Option<PathBuf>,
    pub emit_error: Option<String>,
}

fn new_solver() -> z3::Solver {
    z3::Solver::new_for_logic("QF_UFBV").unwrap_or_default()
}

impl Z3 {
    pub(super) fn new(emit: Option<PathBuf>) -> Z3 {
        Z3 {
            emit,
            ..Z3::default()
        }
    }

    pub(super) fn ask(
        &mut self,
        formula: &[Term],
        budget: &Budget,
        patience: Patience,
    ) -> Result<Answer, Exhausted> {
        budget.spend(QUERY_STEPS)?;
        self.queries += 1;
        let asserted = self.encoder.assertions(formula);

        let (core, made_at) = self
            .core
            .take()
            .unwrap_or_else(|| (new_solver(), self.units));
        core.push();
        let answer = match self.check(&core, &asserted, formula, budget, CORE_UNITS) {
            Ok(answer) => {
                core.pop(1);
                self.core = Some((core, made_at)).filter(|_| self.units - made_at < CORE_LIFE);
                Ok(answer)
            }
            // Without a push, Z3 simplifies the formula and then bit-blasts all of it.
            Err(Exhausted::Share) if patience == Patience::Full && budget.steps_left() > 0 => {
                self.check(&new_solver(), &asserted, formula, budget, u64::MAX)
            }
            Err(exhausted) => Err(exhausted),
        };
        self.write_out(&asserted, answer.as_ref().ok());
        answer
    }

    fn check(
        &mut self,
        solver: &z3::Solver,
        asserted: &[Bool],
        formula: &[Term],
        budget: &Budget,
        units: u64,
    ) -> Result<Answer, Exhausted> {
        solver.set_params(&limits(budget, units));
        asserted.iter().for_each(|it| solver.assert(it));
        let result = solver.check();
        let mut spent = Ok(());
        if let Some(StatisticsValue::UInt(total)) = solver.get_statistics().value("rlimit count") {
            let before = std::mem::replace(&mut self.units, total.into());
            spent = budget.spend(self.units.saturating_sub(before) / UNITS_PER_STEP);
        }
        let model = (result == SatResult::Sat).then(|| solver.get_model());
        match (result, model.flatten()) {
            (SatResult::Unsat, _) => Ok(Answer::Unsatisfiable),
            (_, Some(model)) => Ok(Answer::Satisfiable(self.encoder.values(formula, &model))),
            _ => Err(spent.err().unwrap_or_else(|| why_undecided(solver, budget))),
        }
    }

    fn write_out(&mut self, asserted: &[Bool], answer: Option<&Answer>) {
        let Some(stem) = &self.emit else { return };
        let mut path = stem.clone().into_os_string();
        path.push(format!("-{}.smt2", self.queries));
        let status = match answer {
            Some(Answer::Satisfiable(_)) => "sat",
            Some(Answer::Unsatisfiable) => "unsat",
            None => "unknown",
        };
        let printer = new_solver();
        asserted.iter().for_each(|it| printer.assert(it));
        // Z3 prints its own names for the divisions that it knows not to be by zero.
        let script = ["bvudiv", "bvsdiv", "bvurem", "bvsrem"]
            .iter()
            .fold(printer.to_string(), |text, op| {
                text.replace(&format!("{op}_i"), op)
            });
        let text =
            format!("(set-logic QF_UFBV)\n(set-info :status {status})\n{script}(check-sat)\n");
        if let Err(error) = std::fs::write(&path, text) {
            self.emit_error = Some(format!("cannot write {}: {error}", path.display()));
        }
    }
}

fn limits(budget: &Budget, units: u64) -> Params {
    let left = budget.steps_left().saturating_add(1);
    let units = units.min(left.saturating_mul(UNITS_PER_STEP));
    let mut limits = Params::new();
    limits.set_u32("rlimit", u32::try_from(units).unwrap_or(u32::MAX));
    limits.set_u32("max_memory", MAX_MEGABYTES);
    // Z3 would otherwise take over Ctrl-C for the whole process while it runs.
    limits.set_bool("ctrl_c", false);
    if let Some(left) = budget.time_left() {
        let milliseconds = u32::try_from(left.as_millis() + 1);
        limits.set_u32("timeout", milliseconds.unwrap_or(u32::MAX));
    }
    limits
}

fn why_undecided(solver: &z3::Solver, budget: &Budget) -> Exhausted {
    let reason = solver.get_reason_unknown().unwrap_or_default();
    match budget.time_left() {
        Some(left) if left.as_millis() < 2 => Exhausted::Time,
        _ if reason.contains("memory") => Exhausted::Memory,
        _ => Exhausted::Share,
    }
}
