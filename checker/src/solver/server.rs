//! The only code that runs Z3: a thread that answers the requests of one check.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use relive_term::smt::{Builder, Expr, Linear, Node};
use serde::{Deserialize, Serialize};
use z3::ast::Bool;
use z3::{Params, SatResult, Solver, StatisticsValue, Tactic};

/// Parts of Z3 recurse on the formula.
const STACK_SIZE: usize = 256 << 20;
/// What a query leaves behind slows the core down, so after this much work it is made anew.
const CORE_LIFE: u64 = 10_000;
/// Where nothing watches Z3's memory, this makes most queries give up. It counts for the whole process.
const MAX_MEGABYTES: u32 = 4096;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// Those that no earlier request has brought.
    pub nodes: Vec<Node>,
    pub asserted: Vec<Expr>,
    pub task: Task,
    /// When Z3 should give up by itself, which it may be slow to do.
    pub timeout: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Print,
    Check(Check),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Check {
    pub method: Method,
    /// The limit on Z3's resource count.
    pub units: u64,
    /// What to evaluate if there is a model.
    pub wanted: Vec<Expr>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Method {
    /// The incremental solver.
    Core,
    /// Simplifies the formula, and then bit-blasts all of it.
    BitBlasting,
    /// The same, after it has turned the theory of floating point into bit vectors.
    Floats,
    /// The incremental solver, on numbers in place of bits. It gives no model.
    Linear,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Script(String),
    Checked { decision: Decision, units: u64 },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Decision {
    /// The values that were wanted.
    Satisfiable(Vec<u128>),
    Unsatisfiable,
    OutOfMemory,
    Undecided,
}

/// A thread with a Z3 context of its own.
pub(super) struct Server {
    pub requests: Sender<Request>,
    thread: JoinHandle<()>,
}

impl Server {
    pub(super) fn start(mut reply: impl FnMut(Reply) + Send + 'static) -> io::Result<Server> {
        let (requests, received) = mpsc::channel();
        let thread = thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn(move || {
                let mut state = State::default();
                received.into_iter().for_each(|it| reply(state.answer(it)));
            })?;
        Ok(Server { requests, thread })
    }

    /// Waits until Z3 has freed the context.
    pub(super) fn finish(self) {
        drop(self.requests);
        // A panic has been reported as the lack of a reply.
        let _ = self.thread.join();
    }
}

#[derive(Default)]
struct State {
    nodes: Vec<Node>,
    builder: Builder,
    linear: Option<Solver>,
    /// The incremental solver, and the resource count at which it was made.
    core: Option<(Solver, u64)>,
    /// Z3's resource count after the last query.
    units: u64,
}

fn new_solver() -> Solver {
    Solver::new_for_logic("QF_UFBV").unwrap_or_default()
}

impl State {
    fn answer(&mut self, request: Request) -> Reply {
        self.nodes.extend_from_slice(&request.nodes);
        self.builder.extend(request.nodes);
        let asserted = request.asserted.iter().map(|&it| self.builder.boolean(it));
        let asserted: Vec<Bool> = asserted.collect();
        let Task::Check(check) = request.task else {
            return Reply::Script(script(&asserted));
        };
        let before = self.units;
        let (solver, made_at) = match check.method {
            Method::Core => {
                let core = self.core.take().unwrap_or_else(|| (new_solver(), before));
                // It is the push that makes Z3 choose its core.
                core.0.push();
                core
            }
            Method::BitBlasting => (new_solver(), before),
            Method::Floats => {
                let steps = [
                    "simplify",
                    "fpa2bv",
                    "simplify",
                    "propagate-values",
                    "qfufbv",
                ];
                let steps = steps.map(Tactic::new).into_iter();
                let all = steps.reduce(|all, next| all.and_then(&next));
                (all.expect("there are steps").solver(), before)
            }
            Method::Linear => {
                return self
                    .answer_linearly(&request.asserted, limits(check.units, request.timeout));
            }
        };
        solver.set_params(&limits(check.units, request.timeout));
        asserted.iter().for_each(|it| solver.assert(it));
        let decision = self.decide(&solver, &check.wanted);
        let is_decided = matches!(decision, Decision::Satisfiable(_) | Decision::Unsatisfiable);
        if matches!(check.method, Method::Core) && is_decided && self.units - made_at < CORE_LIFE {
            solver.pop(1);
            self.core = Some((solver, made_at));
        }
        let units = self.units - before;
        Reply::Checked { decision, units }
    }

    fn answer_linearly(&mut self, asserted: &[Expr], limits: Params) -> Reply {
        let (formula, before) = (Linear::of(&self.nodes, asserted), self.units);
        let solver = self
            .linear
            .take()
            .unwrap_or_else(|| Solver::new_for_logic("QF_UFLIA").unwrap_or_default());
        solver.push();
        solver.set_params(&limits);
        formula.asserted.iter().for_each(|it| solver.assert(it));
        let decision = self.decide(&solver, &[]);
        if matches!(decision, Decision::Satisfiable(_) | Decision::Unsatisfiable) {
            solver.pop(1);
            self.linear = Some(solver);
        }
        let decision = match decision {
            Decision::Satisfiable(_) if !formula.is_exact => Decision::Undecided,
            decision => decision,
        };
        Reply::Checked {
            decision,
            units: self.units - before,
        }
    }

    fn decide(&mut self, solver: &Solver, wanted: &[Expr]) -> Decision {
        let result = solver.check();
        if let Some(StatisticsValue::UInt(total)) = solver.get_statistics().value("rlimit count") {
            self.units = self.units.max(total.into());
        }
        let model = (result == SatResult::Sat).then(|| solver.get_model());
        match (result, model.flatten()) {
            (SatResult::Unsat, _) => Decision::Unsatisfiable,
            (_, Some(model)) => {
                let values = wanted.iter().map(|&it| self.builder.value(it, &model));
                Decision::Satisfiable(values.collect())
            }
            _ => match solver.get_reason_unknown() {
                Some(reason) if reason.contains("memory") => Decision::OutOfMemory,
                _ => Decision::Undecided,
            },
        }
    }
}

fn limits(units: u64, timeout: Option<Duration>) -> Params {
    let mut limits = Params::new();
    limits.set_u32("rlimit", u32::try_from(units).unwrap_or(u32::MAX));
    limits.set_u32("max_memory", MAX_MEGABYTES);
    // Z3 would otherwise take over Ctrl-C for the whole process while it runs.
    limits.set_bool("ctrl_c", false);
    if let Some(timeout) = timeout {
        let milliseconds = u32::try_from(timeout.as_millis() + 1);
        limits.set_u32("timeout", milliseconds.unwrap_or(u32::MAX));
    }
    limits
}

/// The declarations and assertions, in SMT-LIB.
fn script(asserted: &[Bool]) -> String {
    let printer = new_solver();
    asserted.iter().for_each(|it| printer.assert(it));
    // Z3 prints its own names for the divisions that it knows not to be by zero.
    ["bvudiv", "bvsdiv", "bvurem", "bvsrem"]
        .iter()
        .fold(printer.to_string(), |text, op| {
            text.replace(&format!("{op}_i"), op)
        })
}
