//! Putting one formula to Z3, within the budget.

use std::path::PathBuf;

use relive_term::smt::{Encoder, Expr, Floats, OpenParts};
use relive_term::{Taint, Term, Values};

use super::Answer;
use super::server::{Check, Decision, Method, Reply, Request, Task};
use super::session::Session;
use crate::allowance;
use crate::budget::{Budget, Exhausted};

/// This many units of Z3's resource count take about as long as one step of the machine.
const UNITS_PER_STEP: u64 = 20;
const LINEAR_UNITS_PER_STEP: u64 = 8;
/// What starting a query costs, in steps.
const QUERY_STEPS: u64 = 150;
/// The share of Z3's incremental core, which decides most queries at once and a few very slowly.
const CORE_UNITS: u64 = 40_000;

/// How hard Z3 is to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patience {
    Brief,
    Full,
    /// In full, but first on numbers. A model is not needed, and may come without values.
    Modelless,
}

/// The state that the queries of one check share.
#[derive(Default)]
pub(super) struct Z3 {
    encoder: Encoder,
    /// None until the first query, and an error once Z3 has been stopped.
    session: Option<Result<Session, Exhausted>>,
    pub queries: u64,
    /// Where to write each query, and why that failed if it did.
    emit: Option<PathBuf>,
    pub emit_error: Option<String>,
}

/// A formula, encoded.
struct Query {
    asserted: Vec<Expr>,
    open: OpenParts,
}

impl Z3 {
    pub(super) fn new(emit: Option<PathBuf>) -> Z3 {
        Z3 {
            emit,
            ..Z3::default()
        }
    }

    /// Floating-point arithmetic is first only outlined, which is enough where it is the same on both
    /// sides. A model counts once it has been checked, since an outline allows results that are wrong.
    pub(super) fn ask(
        &mut self,
        formula: &[Term],
        budget: &Budget,
        patience: Patience,
    ) -> Result<Answer, Exhausted> {
        if !formula.iter().any(|it| it.has(Taint::FLOAT)) {
            return self.ask_once(formula, budget, patience, Floats::Outlined);
        }
        if patience == Patience::Brief {
            return match self.ask_once(formula, budget, patience, Floats::Outlined)? {
                Answer::Satisfiable(_) => Err(Exhausted::Share),
                Answer::Unsatisfiable => Ok(Answer::Unsatisfiable),
            };
        }
        for floats in [Floats::Outlined, Floats::Computed] {
            let Answer::Satisfiable(values) =
                self.ask_once(formula, budget, Patience::Full, floats)?
            else {
                return Ok(Answer::Unsatisfiable);
            };
            budget.spend(QUERY_STEPS)?;
            if let Some(values) = values.with_other_numbers(formula, Values::MANY_TRIES) {
                return Ok(Answer::Satisfiable(values));
            }
        }
        Err(Exhausted::Share)
    }

    fn ask_once(
        &mut self,
        formula: &[Term],
        budget: &Budget,
        patience: Patience,
        floats: Floats,
    ) -> Result<Answer, Exhausted> {
        self.encoder.set_floats(floats);
        budget.spend(QUERY_STEPS)?;
        self.queries += 1;
        let open = OpenParts::of(formula);
        let asserted = self.encoder.assertions(formula, &open);
        let query = Query { asserted, open };
        // Z3 may not live to print it afterwards.
        let script = self
            .emit
            .is_some()
            .then(|| self.request(&query, Task::Print));
        let script = script.transpose()?;

        let methods: &[Method] = match patience {
            _ if floats == Floats::Computed => &[Method::Floats],
            Patience::Brief => &[Method::Core],
            Patience::Full => &[Method::Core, Method::BitBlasting],
            Patience::Modelless => &[Method::Linear, Method::Core, Method::BitBlasting],
        };
        let mut answer = self.check(&query, methods[0], budget);
        for &method in &methods[1..] {
            if matches!(answer, Err(Exhausted::Share)) && budget.steps_left() > 0 {
                answer = self.check(&query, method, budget);
            }
        }
        if let Some(Reply::Script(script)) = script {
            self.write_out(&script, floats, answer.as_ref().ok());
        }
        answer
    }

    fn check(
        &mut self,
        query: &Query,
        method: Method,
        budget: &Budget,
    ) -> Result<Answer, Exhausted> {
        let left = budget.steps_left().saturating_add(1);
        let rate = if matches!(method, Method::Linear) {
            LINEAR_UNITS_PER_STEP
        } else {
            UNITS_PER_STEP
        };
        let left = left.saturating_mul(rate);
        let check = Check {
            method,
            units: match method {
                Method::Core => left.min(CORE_UNITS),
                Method::BitBlasting | Method::Floats => left,
                Method::Linear => (left / 2).min(CORE_UNITS),
            },
            wanted: self.encoder.expressions(&query.open),
        };
        let Reply::Checked { decision, units } = self.request(query, Task::Check(check))? else {
            return Err(Exhausted::Solver);
        };
        let spent = budget.spend(units / rate);
        match decision {
            Decision::Unsatisfiable => Ok(Answer::Unsatisfiable),
            Decision::Satisfiable(_) if matches!(method, Method::Linear) => {
                Ok(Answer::Satisfiable(Values::default()))
            }
            Decision::Satisfiable(numbers) => Ok(Answer::Satisfiable(query.open.values(numbers))),
            Decision::OutOfMemory => Err(Exhausted::Memory),
            Decision::Undecided => spent.and(allowance::remains()).and(Err(Exhausted::Share)),
        }
    }

    fn request(&mut self, query: &Query, task: Task) -> Result<Reply, Exhausted> {
        let request = Request {
            nodes: self.encoder.take_nodes(),
            asserted: query.asserted.clone(),
            task,
            timeout: None,
        };
        let session = self.session.take().unwrap_or_else(Session::open);
        let (session, reply) = match session.and_then(|session| session.ask(request)) {
            Ok((session, reply)) => (Ok(session), Ok(reply)),
            Err(exhausted) => (Err(exhausted), Err(exhausted)),
        };
        self.session = Some(session);
        reply
    }

    fn write_out(&mut self, script: &str, floats: Floats, answer: Option<&Answer>) {
        let Some(stem) = &self.emit else { return };
        let mut path = stem.clone().into_os_string();
        path.push(format!("-{}.smt2", self.queries));
        let status = match answer {
            Some(Answer::Satisfiable(_)) => "sat",
            Some(Answer::Unsatisfiable) => "unsat",
            None => "unknown",
        };
        let logic = match floats {
            Floats::Outlined => "QF_UFBV",
            Floats::Computed => "ALL",
        };
        let text =
            format!("(set-logic {logic})\n(set-info :status {status})\n{script}(check-sat)\n");
        if let Err(error) = std::fs::write(&path, text) {
            self.emit_error = Some(format!("cannot write {}: {error}", path.display()));
        }
    }
}
