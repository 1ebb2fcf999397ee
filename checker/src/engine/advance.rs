//! Running both sides from one pause to the next.
//!
//! The target goes first, so that the source makes its choices knowing what the target did. The two
//! pause at each event. Without events they also pause when they come round a loop or have passed
//! several branches, so that paths can be merged there too.

use relive_ir::{Attribute, Metadata, Op};
use relive_spec::Rule;
use relive_spec::machine::{self, Guard, Side, State, Stop};
use relive_term::{Taint, Term};

use super::fault::{Demand, Failure, Fault};
use super::pair::Pair;
use super::{Engine, Purpose};
use crate::budget::Exhausted;
use crate::solver::unknowns;

/// One side pauses before it forks at more branches than this.
const BRANCHES_BETWEEN_PAUSES: u32 = 4;
/// A loop that only constants steer is simply run, for up to this many laps.
const PLAIN_LAPS: u32 = 64;

/// What became of one path.
#[expect(clippy::large_enum_variant, reason = "nearly every arrival is a pause")]
pub(super) enum Arrival<'a> {
    /// Both sides have paused, and agree so far.
    Paused {
        pair: Pair<'a>,
        mergeable: bool,
    },
    Failed(Failure<'a>),
    /// The source has undefined behaviour, so nothing more is asked of the target.
    SourceUndefined {
        after_call: bool,
    },
}

/// Why one side stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Event,
    Undefined,
    Lap,
    Branch,
}

/// What one side has done since the last pause.
#[derive(Clone, Copy, Default)]
pub(super) struct Leg {
    steps: u64,
    branches: u32,
    /// The step at which it last branched.
    branched_at: Option<u64>,
    /// It passed a loop head, so it may be in a loop that never ends.
    looped: bool,
    /// Such a loop would not be undefined behaviour.
    may_spin: bool,
    /// The condition of the branch that it has halted at.
    undecided: Option<Term>,
}

/// One side's paths, each up to its next halt.
pub(super) type Runs<'a> = Vec<Result<(Pair<'a>, Halt, Leg), Failure<'a>>>;

impl<'a> Engine<'_, 'a> {
    /// Follows every path from `pair` to its next pause.
    pub(super) fn advance(&self, pair: Pair<'a>) -> Result<Vec<Arrival<'a>>, Exhausted> {
        let mut arrivals = Vec::new();
        for run in self.run(pair, Side::Target, BRANCHES_BETWEEN_PAUSES)? {
            match run {
                Ok((pair, halt, leg)) => self.follow(pair, halt, leg, &mut arrivals)?,
                Err(failure) => arrivals.push(Arrival::Failed(failure)),
            }
            if self.purpose == Purpose::Prove
                && arrivals
                    .iter()
                    .any(|arrival| matches!(arrival, Arrival::Failed(_)))
            {
                break;
            }
        }
        Ok(arrivals)
    }

    /// Brings the source up to a target that has halted.
    fn follow(
        &self,
        mut pair: Pair<'a>,
        target_halt: Halt,
        target_leg: Leg,
        arrivals: &mut Vec<Arrival<'a>>,
    ) -> Result<(), Exhausted> {
        pair.source
            .log
            .expected_allocations
            .append(&mut pair.target.log.allocations);
        pair.source.log.expected_evaluations = pair.target.log.evaluations.clone();
        pair.source.log.expected_call = pair.target.event.as_ref().and_then(|it| it.callee.clone());
        if self.purpose != Purpose::Replay {
            pair.source
                .log
                .expected_freezes
                .append(&mut pair.target.log.freezes);
        }
        let branches = if target_halt == Halt::Branch {
            0
        } else {
            BRANCHES_BETWEEN_PAUSES
        };
        pair.awaited = target_leg.undecided;
        for run in self.run(pair, Side::Source, branches)? {
            let (mut pair, halt, leg) = match run {
                Ok(run) => run,
                Err(failure) => {
                    arrivals.push(Arrival::Failed(failure));
                    continue;
                }
            };
            pair.depth += 1;
            if halt != Halt::Undefined {
                self.recover_frame_fields(&mut pair)?;
            }
            if halt == target_halt {
                pair.decisions.clear();
            }
            match (halt, target_halt) {
                (Halt::Undefined, _) => arrivals.push(self.excuse(pair)?),
                (Halt::Event, Halt::Event | Halt::Undefined) => self.meet(pair, arrivals)?,
                _ => {
                    // A cycle of merged pauses must not stand still, or the pair would count as its
                    // own proof. Nor may it let one side spin while the other waits.
                    let in_step = leg.steps + target_leg.steps > 0
                        && (!target_leg.looped || leg.steps > 0)
                        && (!leg.may_spin || target_leg.steps > 0);
                    // If the source has gone past the target's branch, the target is to catch up
                    // before a merge forgets what the source has learnt on the way.
                    let lags = target_leg
                        .undecided
                        .is_some_and(|it| pair.facts.truth(it).is_some());
                    let mergeable = self.purpose == Purpose::Prove
                        && in_step
                        && !lags
                        && self.settle_up(&mut pair, leg.may_spin && halt == Halt::Lap)?;
                    arrivals.push(Arrival::Paused { pair, mergeable });
                }
            }
        }
        Ok(())
    }

    /// The source is undefined here, provided that the addresses chosen for it were open to it.
    fn excuse(&self, mut pair: Pair<'a>) -> Result<Arrival<'a>, Exhausted> {
        if self.purpose == Purpose::Replay {
            return Ok(Arrival::Failed(Failure::Excused));
        }
        let previous = pair.source.frame().and_then(|frame| {
            frame.code.function[frame.pc.block].instructions[..=frame.pc.index].last_chunk()
        });
        let after_call = previous
            .is_some_and(|[call, end]| call.op.as_call().is_some() && end.op == Op::Unreachable);
        let demands = self.layout_demands(&mut pair);
        Ok(match self.discharge(&mut pair, demands, false)? {
            Some(failure) if self.purpose == Purpose::Prove => Arrival::Failed(failure),
            _ => Arrival::SourceUndefined { after_call },
        })
    }

    /// Shows, between events, all that the target owes so far. Says whether that worked.
    fn settle_up(&self, pair: &mut Pair<'a>, source_may_spin: bool) -> Result<bool, Exhausted> {
        let unmatched_failure = pair
            .source
            .log
            .expected_allocations
            .iter()
            .any(|allocation| allocation.failed);
        if pair.target_is_undefined || unmatched_failure {
            return Ok(false);
        }
        let mut trial = pair.clone();
        let mut demands = debts(&mut trial);
        demands.extend(self.pair_borrowed_objects(&mut trial));
        demands.extend(self.layout_demands(&mut trial));
        demands.extend(self.aliasing_demands(&mut trial));
        demands.extend(self.forbid_idle_stores(&trial));
        if source_may_spin {
            demands.extend(self.forbid_unseen_stores(&trial));
        }
        let paid = self.discharge(&mut trial, demands, false)?.is_none();
        if paid {
            (trial.source.log, trial.target.log) = Default::default();
            *pair = trial;
        }
        Ok(paid)
    }

    /// Runs one side along each of its paths until it halts.
    pub(super) fn run(
        &self,
        pair: Pair<'a>,
        side: Side,
        branches: u32,
    ) -> Result<Runs<'a>, Exhausted> {
        let (mut pending, mut runs) = (vec![(pair, Leg::default())], Vec::new());
        while let Some((mut pair, mut leg)) = pending.pop() {
            loop {
                self.budget.spend(1)?;
                let condition = match self.take_step(&mut pair, side, &mut leg)? {
                    Progress::Stepped => continue,
                    Progress::Fork(condition) => condition,
                    Progress::Halted(halt) => break runs.push(Ok((pair, halt, leg))),
                    Progress::Stopped(Stop::Excluded) if self.purpose != Purpose::Replay => break,
                    Progress::Stopped(stop) => {
                        break runs.extend(self.failure(&pair, stop)?.map(Err));
                    }
                };
                let state = side_of(&mut pair, side);
                let at_branch = state.reply.is_none()
                    && state.frame().is_some_and(|frame| {
                        matches!(
                            frame.code.at(frame.pc).op,
                            Op::CondBr { .. } | Op::Switch { .. }
                        )
                    });

                // The target's impossible paths cost little, since the source takes them too. The
                // source's would be paired with a target that went the other way.
                if side == Side::Source && self.may_be_settled(&pair, condition) {
                    let ways = [
                        self.is_plausible(&pair, condition)?,
                        self.is_plausible(&pair, !condition)?,
                    ];
                    match ways {
                        [true, true] => {}
                        [false, false] => break,
                        [taken, _] => {
                            pair.facts.assume(condition.equals(Term::boolean(taken)));
                            continue;
                        }
                    }
                }
                // A `switch` forks once for each case, and is one branch.
                let at_branch = at_branch && leg.branched_at != Some(leg.steps);
                if at_branch && leg.branches >= branches && self.purpose != Purpose::Replay {
                    leg.undecided = Some(condition);
                    break runs.push(Ok((pair, Halt::Branch, leg)));
                }
                if at_branch {
                    (leg.branches, leg.branched_at) = (leg.branches + 1, Some(leg.steps));
                }
                self.budget.spend(pair.source.objects.len() as u64)?;
                pair.decisions
                    .extend((side == Side::Target).then_some(condition));
                let mut other = pair.clone();
                other.facts.assume(!condition);
                pair.facts.assume(condition);
                pending.push((other, leg));
            }
        }
        Ok(runs)
    }

    /// Whether to ask the solver if the target has in effect decided a condition of the source's.
    fn may_be_settled(&self, pair: &Pair<'a>, condition: Term) -> bool {
        if pair
            .awaited
            .is_some_and(|it| it == condition || it == !condition)
        {
            return false;
        }
        self.thorough
            || self.purpose == Purpose::Replay
            || unknowns(&pair.decisions)
                .iter()
                .any(|unknown| unknown.width() > 0 && condition.contains(*unknown))
    }

    fn failure(&self, pair: &Pair<'a>, stop: Stop) -> Result<Option<Failure<'a>>, Exhausted> {
        Ok(match stop {
            Stop::Sealed => Some(Failure::Sealed),
            Stop::Unsupported(_)
                if self.purpose == Purpose::Prove && !self.is_reachable(pair)? =>
            {
                None
            }
            Stop::Unsupported(what) => Some(Failure::Unsupported(what)),
            _ => Some(Failure::Excused),
        })
    }

    fn take_step(
        &self,
        pair: &mut Pair<'a>,
        side: Side,
        leg: &mut Leg,
    ) -> Result<Progress, Exhausted> {
        if pair.facts.is_contradictory() {
            return Ok(Progress::Stopped(Stop::Excluded));
        }
        if side == Side::Target && pair.target_is_undefined {
            return Ok(Progress::Halted(Halt::Undefined));
        }
        let (program, state) = match side {
            Side::Source => (self.source, &mut pair.source),
            Side::Target => (self.target, &mut pair.target),
        };
        if state.event.is_some() {
            return Ok(Progress::Halted(Halt::Event));
        }
        let from = state.frame().map(|frame| (frame.code.clone(), frame.pc));
        let mut stepped = machine::step(self.world, program, state, &pair.facts);
        if let Err(Stop::Fork(condition)) = stepped.result {
            if condition.has(Taint::CHOICE) && self.purpose != Purpose::Replay {
                self.choose(pair, condition);
                return Ok(Progress::Stepped);
            }
            if condition.has(Taint::UNDEF) {
                // The step would see new bits each time, so no fact could settle it.
                let what = "a call whose way of ending hangs on undef is not modelled";
                return Ok(Progress::Stopped(Stop::Unsupported(what.into())));
            }
            return Ok(Progress::Fork(condition));
        }
        leg.steps += 1;
        self.tolerate(pair, side, &mut stepped.guards)?;
        let defined = match side {
            Side::Source => self.assume_defined(pair, &stepped.guards)?,
            Side::Target => self.incur(pair, stepped.guards)?,
        };
        if !defined {
            return Ok(Progress::Halted(Halt::Undefined));
        }
        if let (Err(Stop::Sealed), Side::Target) = (&stepped.result, side) {
            // That does no harm on a path that the source rules out.
            let guard = Guard {
                condition: Term::boolean(false),
                rule: Rule::Reentry,
                object: None,
                step: 0,
                line: 0,
            };
            self.incur(pair, vec![guard])?;
            return Ok(Progress::Halted(Halt::Undefined));
        }
        if let Err(stop) = stepped.result {
            return Ok(Progress::Stopped(stop));
        }
        if stepped.decided {
            pair.laps[side as usize]
                .values_mut()
                .for_each(|lap| lap.decided = true);
        }
        let Some(frame) = side_of(pair, side).frame().filter(|_| stepped.at_loop_head) else {
            return Ok(Progress::Stepped);
        };
        let (frame_id, function) = (frame.code.id, frame.code.function);
        let may_synchronise = frame.code.has_atomics;
        let head = (frame_id, frame.pc.block);
        // A return or an unwinding may come to the head of a loop too, from another function.
        let latch = from.filter(|(code, _)| code.id == frame_id);
        let again = latch
            .as_ref()
            .is_none_or(|(code, pc)| code.is_back_edge(pc.block, head.1));
        let must_end = (function.attrs.has(&Attribute::MustProgress)
            || latch.is_some_and(|(code, pc)| must_progress(program.module, code.at(pc))))
            && !may_synchronise;
        (leg.looped, leg.may_spin) = (true, leg.may_spin || (again && !must_end));
        let lap = pair.laps[side as usize].entry(head).or_default();
        lap.plain += 1;
        let pauses = (std::mem::take(&mut lap.decided) || lap.plain > PLAIN_LAPS)
            && self.purpose != Purpose::Replay;
        Ok(if pauses {
            Progress::Halted(Halt::Lap)
        } else {
            Progress::Stepped
        })
    }

    /// Notes what a step of the target needs in order to be defined. Says whether it may be.
    fn incur(&self, pair: &mut Pair<'a>, guards: Vec<Guard>) -> Result<bool, Exhausted> {
        for mut guard in guards {
            // In a replay only undef is still open, and the target may see any bits in it.
            if self.purpose == Purpose::Replay {
                guard.condition = Term::boolean(!self.is_possible(pair, !guard.condition)?);
            }
            match pair.facts.truth(guard.condition) {
                Some(true) => continue,
                truth => pair.target_is_undefined = truth.is_some(),
            }
            pair.debts.push(guard);
            if pair.target_is_undefined {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Narrows the path to where a step of the source is defined. Says whether anything is left.
    fn assume_defined(&self, pair: &mut Pair<'a>, guards: &[Guard]) -> Result<bool, Exhausted> {
        let mut condition = Term::all(guards.iter().map(|guard| guard.condition));
        if self.purpose == Purpose::Replay {
            return Ok(!self.is_possible(pair, !condition)?);
        }
        if condition.has(Taint::CHOICE) {
            condition = condition.substitute(&self.choose(pair, condition));
        }
        // If any choice of undef is undefined, the source is. These three catch the usual cases.
        let undefs = condition.undefs();
        let middle = {
            let mut sorted = undefs.clone();
            sorted.sort();
            sorted.get(sorted.len() / 2).copied()
        };
        for ones in [
            |_, _| false,
            |_, _| true,
            |undef: Term, middle: Option<Term>| Some(undef) >= middle,
        ] {
            pair.facts.assume(
                condition.map_undefs(|undef| {
                    undef.like(if ones(undef, middle) { u128::MAX } else { 0 })
                }),
            );
            if undefs.is_empty() {
                break;
            }
        }
        Ok(!pair.facts.is_contradictory())
    }
}

enum Progress {
    Stepped,
    Fork(Term),
    Halted(Halt),
    Stopped(Stop),
}

fn side_of<'p, 'a>(pair: &'p mut Pair<'a>, side: Side) -> &'p mut State<'a> {
    match side {
        Side::Source => &mut pair.source,
        Side::Target => &mut pair.target,
    }
}

/// Takes what the target needs in order to have been defined.
pub(super) fn debts(pair: &mut Pair<'_>) -> Vec<Demand> {
    let demand = |guard: Guard| match guard.rule {
        Rule::Aliasing => Demand {
            condition: guard.condition,
            fault: Fault::Unmodelled(format!(
                "the target's !tbaa tag on line {} may not hold",
                guard.line
            )),
        },
        _ => Demand {
            condition: guard.condition,
            fault: Fault::Undefined(guard),
        },
    };
    pair.debts.drain(..).map(demand).collect()
}

fn must_progress(module: &relive_ir::Module, latch: &relive_ir::Instruction) -> bool {
    let properties = latch
        .attachment("llvm.loop")
        .and_then(|node| module.metadata_tuple(node))
        .unwrap_or_default();
    let mut names = properties
        .iter()
        .filter_map(|property| module.metadata_tuple(property)?.first());
    names.any(|name| matches!(name, Metadata::String(name) if *name == "llvm.loop.mustprogress"))
}
