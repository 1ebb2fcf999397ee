//! Deciding formulas: by trying values first, and then with Z3.

mod process;
mod query;
mod server;
mod session;

use std::cell::RefCell;
use std::path::PathBuf;

use relive_spec::machine::ordinary_value;
use relive_term::{Term, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::{Budget, Exhausted};
pub use process::SolverProcesses;
use query::{Patience, Z3};

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Satisfiable(Values),
    Unsatisfiable,
}

pub(crate) struct Solver<'b> {
    budget: &'b Budget,
    z3: RefCell<Z3>,
    answers: RefCell<FxHashMap<Vec<Term>, Answer>>,
    unsatisfiable: RefCell<FxHashMap<Vec<Term>, bool>>,
    guessed: RefCell<FxHashMap<Vec<Term>, Option<Values>>>,
    /// The formulas that a brief attempt did not decide.
    hard: RefCell<FxHashSet<Vec<Term>>>,
}

impl<'b> Solver<'b> {
    pub(crate) fn new(budget: &'b Budget, emit: Option<PathBuf>) -> Solver<'b> {
        Solver {
            budget,
            z3: RefCell::new(Z3::new(emit)),
            answers: RefCell::default(),
            unsatisfiable: RefCell::default(),
            guessed: RefCell::default(),
            hard: RefCell::default(),
        }
    }

    /// How many queries have gone to Z3.
    pub(crate) fn queries(&self) -> u64 {
        self.z3.borrow().queries
    }

    /// Why a query could not be written out.
    pub(crate) fn emit_error(&self) -> Option<String> {
        self.z3.borrow_mut().emit_error.take()
    }

    /// Whether all the Booleans can hold at once.
    pub(crate) fn solve(&self, formula: Vec<Term>) -> Result<Answer, Exhausted> {
        self.answer(formula, Patience::Full)
    }

    /// Whether they cannot, where no model is needed if they can.
    pub(crate) fn is_unsatisfiable(&self, formula: Vec<Term>) -> Result<bool, Exhausted> {
        if let Some(&known) = self.unsatisfiable.borrow().get(&formula) {
            return Ok(known);
        }
        let is_so = formula.iter().any(|term| term.is_false())
            || (!formula.is_empty()
                && self.guess(&formula)?.is_none()
                && matches!(
                    self.z3
                        .borrow_mut()
                        .ask(&formula, self.budget, Patience::Modelless)?,
                    Answer::Unsatisfiable
                ));
        self.unsatisfiable.borrow_mut().insert(formula, is_so);
        Ok(is_so)
    }

    /// Whether a brief attempt shows that they cannot.
    pub(crate) fn rules_out(&self, formula: Vec<Term>) -> Result<bool, Exhausted> {
        if self.hard.borrow().contains(&formula) {
            return Ok(false);
        }
        match self.answer(formula.clone(), Patience::Brief) {
            Err(Exhausted::Share) => {
                self.hard.borrow_mut().insert(formula);
                self.budget.spend(0).map(|()| false)
            }
            answer => Ok(matches!(answer?, Answer::Unsatisfiable)),
        }
    }

    fn answer(&self, formula: Vec<Term>, patience: Patience) -> Result<Answer, Exhausted> {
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
            None => self.z3.borrow_mut().ask(&formula, self.budget, patience)?,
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
                .insert(formula.to_vec(), Values::guess(formula, ordinary_value));
        }
        Ok(self.guessed.borrow()[formula].clone())
    }
}
