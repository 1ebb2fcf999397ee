//! That each local is as good in its home as in its alloca.
//!
//! A local in the frame has lost its markers, may share its bytes, and goes when the frame is freed. One
//! on the stack goes with its activation, and the next has another. This follows, along the edges of a
//! walk, all that may have happened to each local, and checks each use against it.

mod aliasing;
mod effects;
mod hidden;
mod markers;
mod memory;
mod state;
mod tenants;
mod touches;

use std::collections::BTreeSet;

use relive_ir::{Coro, Intrinsic, LocalId};
use relive_spec::machine::Pc;
use relive_spec::model::DeadLoad;

use super::parts::Part;
use super::stops::{Edge, Phase, Step, Stop, Tenure, may_end_call};
use super::walk::{Home, Walk};
use super::{Obstacle, Shown, StaleLocal, ensure};
use crate::budget::Budget;
use aliasing::Tags;
use hidden::Hidden;
use state::{Fate, Life, Stage, State};
use tenants::{Tenant, tenants};

struct Analysis<'w, 's, 'a> {
    walk: &'w Walk<'s, 'a>,
    tenants: Vec<Tenant>,
    /// Where pointers to the locals on the stack may be kept, and where those to the ones in the frame.
    to_stack: Hidden,
    to_frame: Hidden,
    tags: Tags,
    /// The first tenant that may be read where it holds stale poison.
    stale: Option<usize>,
}

/// Gives a local that may be read where it holds stale poison, if that is all that may be wrong.
pub(super) fn check(walk: &Walk<'_, '_>, budget: &Budget) -> Shown<Option<StaleLocal>> {
    let is_in_frame = |id: &LocalId| matches!(walk.homes.get(id), Some(Home::Frame(_)));
    let mut analysis = Analysis {
        walk,
        tenants: tenants(walk),
        to_stack: Hidden::of(walk.split, |id| !is_in_frame(id), budget)?,
        to_frame: Hidden::of(walk.split, is_in_frame, budget)?,
        tags: Tags::default(),
        stale: None,
    };
    let starts_poisoned = memory::may_hold_poison(walk.split, budget)?;
    let mut states: Vec<Option<State>> = vec![None; walk.stops.len()];
    let mut pending = BTreeSet::new();
    let arrive = |states: &mut [Option<State>], pending: &mut BTreeSet<_>, to, state: State| {
        let has_changed = match &mut states[to] {
            Some(known) => State::join(known, &state),
            empty => empty.replace(state).is_none(),
        };
        pending.extend(has_changed.then_some(to));
    };
    if let Some(edge) = &walk.first {
        let state = analysis.follow(edge, analysis.initial_state(starts_poisoned)?)?;
        arrive(&mut states, &mut pending, edge.to, state);
    }
    while let Some(index) = pending.pop_first() {
        budget.spend(1 + analysis.tenants.len() as u64 / 4)?;
        let (Some((stop, node)), Some(mut state)) =
            (walk.stops.get_index(index), states[index].clone())
        else {
            continue;
        };
        analysis
            .pass_stop(stop, &mut state)
            .map_err(|it| match it {
                Obstacle::SideCondition(why) => {
                    let line = walk.split.source.code.at(stop.source).line;
                    Obstacle::SideCondition(format!("{why}, on line {line}"))
                }
                other => other,
            })?;
        for edge in &node.edges {
            let state = analysis.follow(edge, state.clone())?;
            arrive(&mut states, &mut pending, edge.to, state);
        }
    }
    ensure(
        !starts_poisoned || analysis.stale.is_none(),
        "a local may start with poison from the allocator",
    )?;
    let stale = analysis.stale.map(|it| &analysis.tenants[it]);
    Ok(stale.map(|it| StaleLocal {
        name: walk.split.source.function()[it.id].name.clone(),
        bytes: it.bytes(),
    }))
}

impl Analysis<'_, '_, '_> {
    /// The tenants that a pointer of the source's may be made from. A local without a home is used by no
    /// visible operation.
    fn among(&self, locals: &[LocalId]) -> Vec<usize> {
        let position = |id: &LocalId| self.tenants.iter().position(|it| it.id == *id);
        locals.iter().filter_map(position).collect()
    }

    fn dead_loads_are_defined(&self) -> bool {
        self.walk.split.model.lifetime.dead_load != DeadLoad::Ub
    }

    fn initial_life(&self, tenant: &Tenant) -> Stage {
        match self.walk.split.source.code.started.contains(&tenant.id) {
            true => Stage::Dead,
            false => Stage::Alive,
        }
    }

    /// Whether the home of a local is alive when `part` is called.
    fn is_backed_in(&self, part: Part, tenant: &Tenant) -> bool {
        let started = &self.walk.split.part(part).code.started;
        let mut allocas = self.walk.tenants.iter();
        tenant.is_in_frame()
            || allocas.any(|(&(of, alloca), &id)| {
                (of, id) == (part, tenant.id) && !started.contains(&alloca)
            })
    }

    fn initial_state(&self, starts_poisoned: bool) -> Shown<State> {
        let mut state = State::default();
        if starts_poisoned {
            state.poison.add(0..self.walk.split.size);
        }
        for tenant in &self.tenants {
            let mut fate = Fate::new(Life {
                stage: self.initial_life(tenant),
                is_backed: self.is_backed_in(Part::Ramp, tenant),
                is_given_away: tenant.is_promise,
            });
            (fate.has_escaped, fate.is_published) = (tenant.is_promise, tenant.is_promise);
            if fate.may_be_alive() {
                fate.stale = state.poison.within(tenant.bytes());
            }
            if self.walk.split.source.code.definition(tenant.id).is_none() {
                fate.written.add(0..tenant.local.size);
            }
            state.fates.push(fate);
        }
        for index in 0..self.tenants.len() {
            if state.fates[index].may_be_alive() {
                self.check_has_room(index, &state)?;
            }
        }
        Ok(state)
    }

    fn follow(&mut self, edge: &Edge, mut state: State) -> Shown<State> {
        let part = self.walk.stop(edge.to).part;
        self.check_order_of_markers(part, &edge.steps, &state)?;
        for &step in &edge.steps {
            match step {
                Step::Returns(pc) => self.note_return(pc, &mut state),
                Step::Enters(suspend) => {
                    self.check_nothing_dangles(suspend, &state)?;
                    self.enter(part, &mut state);
                }
                Step::Transfers => {
                    self.run_other_code(Tenure::Shared, &mut state)?;
                    if part != Part::Ramp {
                        self.check_stack_is_unseen(&state, |_| true)?;
                    }
                }
                Step::Source(pc) => self.take_source_step(pc, part, edge.tenure, &mut state)?,
                Step::StartsAfterSave(pc) => {
                    // It would outlive the frame, and an activation that overtakes this one have another.
                    let mut operands = self.walk.split.source.code.at(pc).op.operands();
                    let is_in_frame = operands.any(|it| {
                        let locals = self.among(&self.walk.split.pointers.of(it).locals);
                        locals.iter().any(|&it| self.tenants[it].is_in_frame())
                    });
                    ensure(!is_in_frame, "a local in the frame starts after a save")?;
                }
                Step::Marks { local, starts } => {
                    let is_marked = self.walk.split.source.code.started.contains(&local);
                    ensure(is_marked, "only the target marks a local")?;
                    for index in self.among(&[local]) {
                        self.replace_alloca(index, starts, &mut state);
                    }
                }
            }
        }
        Ok(state)
    }

    /// A load from a dead local is defined, and one from an earlier activation's alloca is not. The
    /// environment hands back no such pointer, so it is enough that the coroutine keeps none.
    fn check_nothing_dangles(&self, suspend: Pc, state: &State) -> Shown {
        let live = self.walk.split.source.code.live_after(suspend);
        let is_live = self
            .to_stack
            .values
            .iter()
            .any(|it| live.contains(it.index()));
        ensure(!is_live, "a value may keep a pointer into the stack")?;
        for (tenant, fate) in self.tenants.iter().zip(&state.fates) {
            if tenant.is_in_frame()
                && self.to_stack.holders.contains(&tenant.id)
                && fate.may_be_private()
            {
                let name = &self.walk.split.source.function()[tenant.id].name;
                return Err(Obstacle::SideCondition(format!(
                    "%{name} may keep a pointer into the stack"
                )));
            }
        }
        Ok(())
    }

    fn enter(&self, part: Part, state: &mut State) {
        state.tagged.clear();
        for (index, tenant) in self
            .tenants
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_in_frame())
        {
            let fate = &mut state.fates[index];
            fate.leave_activation();
            if tenant.local.is_outside_frame {
                *fate = Fate::new(Life {
                    stage: self.initial_life(tenant),
                    is_backed: false,
                    is_given_away: false,
                });
            }
            self.replace_alloca(index, self.is_backed_in(part, tenant), state);
        }
    }

    /// Whether this activation can rely on a local, whatever has become of the frame.
    fn check_is_own(&self, index: usize, part: Part, tenure: Tenure) -> Shown {
        let tenant = &self.tenants[index];
        let is_private =
            tenant.local.is_outside_frame || (part == Part::Ramp && !tenant.is_known_to_clones);
        let is_own = match tenure {
            Tenure::Sole | Tenure::Released => true,
            Tenure::Lost => !tenant.is_in_frame(),
            Tenure::Shared => !tenant.is_in_frame() && is_private,
        };
        ensure(
            is_own,
            "a local is used when the frame may have changed or gone",
        )
    }

    fn take_source_step(&mut self, pc: Pc, part: Part, tenure: Tenure, state: &mut State) -> Shown {
        let split = self.walk.split;
        let instruction = split.source.code.at(pc);
        let saves = match (instruction.op.intrinsic(), instruction.op.as_call()) {
            (Some(marker), Some(call)) if marker.is_marker() => {
                let pointer = &call.args.last().ok_or("a marker has no pointer")?.operand;
                let targets = split.pointers.of(pointer);
                ensure(
                    targets.offset == Some(0),
                    "the source marks what is not an alloca",
                )?;
                for index in self.among(&targets.locals) {
                    // The end of a local that has gone with the frame does nothing.
                    if marker == Intrinsic::LifetimeStart || tenure != Tenure::Lost {
                        self.check_is_own(index, part, tenure)?;
                    }
                    self.mark(index, marker == Intrinsic::LifetimeStart, state)?;
                }
                false
            }
            (Some(Intrinsic::Coro(Coro::Save)), _) => {
                !split.source.code.users_of(instruction).is_empty()
            }
            (Some(Intrinsic::Coro(Coro::Suspend)), Some(call)) => {
                call.arg(0).is_some_and(|it| it.as_local().is_none())
            }
            // In a resumed activation it is an unwinding one, since the other kind is visible.
            (Some(Intrinsic::Coro(Coro::End)), _) => part != Part::Ramp,
            (Some(_), _) => false,
            (None, _) => return self.note_captures(instruction, state),
        };
        for fate in state.fates.iter_mut().filter(|_| saves) {
            fate.map_lives(|life| match life.stage {
                Stage::Alive => life.at(Stage::Saved),
                Stage::Dead | Stage::Saved => life,
            });
        }
        Ok(())
    }

    /// No local that is alive on the stack and that `counts` may have shown its address.
    fn check_stack_is_unseen(&self, state: &State, counts: impl Fn(&Tenant) -> bool) -> Shown {
        let mut locals = self.tenants.iter().zip(&state.fates);
        let is_seen = locals.any(|(tenant, fate)| {
            !tenant.is_in_frame() && tenant.is_observed && fate.may_be_alive() && counts(tenant)
        });
        ensure(!is_seen, "a local on the stack outlives its activation")
    }

    fn pass_stop(&mut self, stop: &Stop, state: &mut State) -> Shown {
        let instruction = self.walk.split.source.code.at(stop.source);
        let op = &instruction.op;
        for (tenant, fate) in self.tenants.iter().zip(&state.fates) {
            // An activation that does not use its own copy of a local needs none.
            let is_unused = tenant.local.is_outside_frame
                && !self
                    .walk
                    .tenants
                    .iter()
                    .any(|(key, &id)| (key.0, id) == (stop.part, tenant.id));
            ensure(
                !tenant.is_observed || is_unused || fate.is_backed(),
                "a local is alive only in the source",
            )?;
        }
        let leaves = may_end_call(op) || op.is_coro(Coro::End);
        // Unwinding ends the locals of a coroutine that is not suspended.
        let ends_locals = op.passes_exception_on()
            && self.walk.suspend_awaited(stop.phase).is_none()
            && stop.phase != Phase::Leaving;
        let may_unwind = stop.phase == Phase::Leaving && op.as_call().is_some();
        if (leaves && !ends_locals) || may_unwind || self.walk.next_activation(stop).is_some() {
            self.check_stack_is_unseen(state, |it| !it.local.is_outside_frame)?;
        }
        self.apply(stop, instruction, state)?;
        if leaves {
            // Once the first activation has left and the frame has gone, so have all the locals.
            // An elided frame goes when its destruction returns.
            let tenure = match (stop.part, self.walk.tenure_during(stop)) {
                (Part::Ramp, Tenure::Lost) => Tenure::Sole,
                (Part::Cleanup, Tenure::Sole) => Tenure::Lost,
                (_, tenure) => tenure,
            };
            self.run_other_code(tenure, state)?;
        }
        Ok(())
    }
}
