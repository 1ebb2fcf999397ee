//! The semantics: an abstract machine that takes one instruction at a time.
//!
//! `docs/semantics.md` specifies it, and each [`Rule`] there is named here where it applies.
//!
//! The machine follows one path. Where the way on depends on a term that the [`Facts`] do not
//! settle, it stops with [`Stop::Fork`] and leaves the state as it was; the caller adds the
//! condition or its negation to the facts and steps again. So every step makes all its decisions
//! before it changes anything. What must hold for a step to be defined comes back as [`Guard`]s.

mod abi;
mod access;
mod address;
mod alias;
mod atomic;
mod attributes;
mod blocks;
mod bulk;
mod call;
mod code;
mod collect;
mod compute;
mod contents;
mod control;
mod coroutine;
mod delegate;
mod describe;
mod entry;
mod event;
mod float;
mod heap;
mod initial;
mod intrinsic;
mod lifetime;
mod numeric;
mod program;
mod quiet;
mod repetition;
mod state;
mod tagging;
mod undef;
mod value;
mod visit;
mod watch;
mod world;

use relive_ir::{Instruction, Op};

pub use abi::Passing;
pub use alias::{Tag, TaggedAccess};
pub use call::is_replaceable;
pub use code::{Code, Pc, shows_own_addresses};
pub use collect::Mentions;
pub use contents::{Cell, Contents};
pub use coroutine::{Carving, Suspension};
pub use describe::Entry;
pub use event::{Contract, Entrance, Event, EventKind, Powers, Reply, Shown, Wait};
pub use heap::heap_operation;
pub use intrinsic::{Coro, Intrinsic};
pub(crate) use lifetime::address_index;
pub use program::{Program, Side};
pub use state::{
    Allocation, Frame, Log, Object, ObjectId, Route, State, Storage, Strand, Touch, Window,
};
pub use value::Value;
pub use visit::Visitor;
pub use world::{
    BLOCK_BITS, Extent, Fidelity, Global, GlobalKind, LOCAL_ADDRESSES, Witness, World,
    ordinary_value, without_rule,
};
pub(crate) use world::{LAST_GLOBAL, THREAD_BITS};

use crate::Rule;
use relive_term::{Facts, Scalar, Taint, Term};

/// Adding undef to itself doubles its uses, so a loop could make a value of any size.
const MAX_UNDEFS: usize = 1024;

/// A condition without which a step has undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub condition: Term,
    pub rule: Rule,
    /// The object at fault, if there is one.
    pub object: Option<ObjectId>,
    /// The number of the step, and its line.
    pub step: u64,
    pub line: u32,
}

/// Why a step was not taken.
#[derive(Clone, Debug)]
pub enum Stop {
    /// It depends on this condition.
    Fork(Term),
    /// Its last guard is false.
    Undefined,
    /// It needs something that is not modelled.
    Unsupported(String),
    /// The environment did something that it may not, so this execution does not count.
    Excluded,
    /// It uses a sealed object.
    Sealed,
}

type Outcome<T = ()> = Result<T, Stop>;

fn unsupported<T>(what: impl std::fmt::Display) -> Outcome<T> {
    Err(Stop::Unsupported(format!("{what} is not modelled")))
}

/// What became of one step.
pub struct Stepped {
    pub guards: Vec<Guard>,
    pub result: Result<(), Stop>,
    /// The step went to the head of a loop.
    pub at_loop_head: bool,
    /// It branched on unknowns.
    pub decided: bool,
}

/// Takes one step of `state`, which must not be waiting at an event.
pub fn step<'a>(
    world: &World,
    program: &Program<'a>,
    state: &mut State<'a>,
    facts: &Facts,
) -> Stepped {
    let remarks = describe::Remarks::before(state);
    let mut machine = Machine {
        world,
        program,
        state,
        facts,
        guards: Vec::new(),
        unknowns: 0,
        at_loop_head: false,
        decided: false,
        remarks,
    };
    let result = match machine.state.reply {
        Some(reply) => machine.take_reply(reply),
        None => machine.execute_watched(machine.instruction()),
    };
    if !matches!(result, Err(Stop::Fork(_))) {
        machine.record(result.is_ok());
        let conditions = machine.guards.iter().map(|guard| guard.condition);
        machine
            .state
            .log
            .steady
            .extend(conditions.flat_map(undef::steady_in));
        machine.state.reply = None;
        machine.state.steps += 1;
    }
    Stepped {
        guards: machine.guards,
        result,
        at_loop_head: machine.at_loop_head,
        decided: machine.decided,
    }
}

/// One step in the making.
struct Machine<'m, 'a> {
    world: &'m World,
    program: &'m Program<'a>,
    state: &'m mut State<'a>,
    facts: &'m Facts,
    guards: Vec<Guard>,
    /// How many unknowns this step has named.
    unknowns: u64,
    at_loop_head: bool,
    decided: bool,
    remarks: describe::Remarks<'a>,
}

impl<'a> Machine<'_, 'a> {
    fn execute(&mut self, instruction: &'a Instruction) -> Outcome {
        match &instruction.op {
            Op::Alloca {
                ty,
                count,
                align,
                address_space: 0,
                inalloca: false,
                swifterror: false,
            } => {
                let slot = self.slot(ty, count.as_ref(), *align)?;
                self.alloca(slot)
            }
            Op::Load {
                ty,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let pointer = self.scalar(ptr)?;
                let value = self.load(pointer, ty, *align)?;
                let value = self.apply_load_metadata(value)?;
                self.finish(value)
            }
            Op::Store {
                value,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let (stored, pointer) = (self.operand(value)?, self.scalar(ptr)?);
                self.store(pointer, &value.ty, &stored, *align)?;
                self.finish(Value::VOID)
            }
            Op::Load { .. }
            | Op::Store { .. }
            | Op::Fence { .. }
            | Op::CmpXchg(_)
            | Op::AtomicRmw { .. } => self.ordered_access(&instruction.op),
            Op::Call(call) | Op::Invoke { call, .. } => self.call(call),
            op if op.is_terminator() => self.terminate(op),
            op => {
                let value = self.compute(op)?;
                self.finish(value)
            }
        }
    }

    fn frame(&self) -> &Frame<'a> {
        self.state
            .frame()
            .expect("the machine steps only while a call is in progress")
    }

    fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.strand_mut()
            .frames
            .last_mut()
            .expect("the machine steps only while a call is in progress")
    }

    fn strand_mut(&mut self) -> &mut Strand<'a> {
        self.state
            .strands
            .last_mut()
            .expect("the machine steps only while a strand runs")
    }

    fn instruction(&self) -> &'a Instruction {
        self.frame().code.at(self.frame().pc)
    }

    fn is_source(&self) -> bool {
        self.program.side == Side::Source
    }

    /// The value of a condition on this path.
    fn decide(&self, condition: Term) -> Outcome<bool> {
        let simpler = self.facts.simplify(condition);
        simpler.truth().ok_or(Stop::Fork(simpler))
    }

    /// The step is undefined, by `rule`, unless `condition` holds.
    fn guard(&mut self, condition: Term, rule: Rule) -> Outcome {
        self.guard_on(None, condition, rule)
    }

    fn guard_on(&mut self, object: Option<ObjectId>, condition: Term, rule: Rule) -> Outcome {
        if condition.is_true() || !self.world.applies(rule) {
            return Ok(());
        }
        let line = self.remarks.line();
        self.guards.push(Guard {
            condition,
            rule,
            object,
            step: self.state.steps,
            line,
        });
        if condition.is_false() && !self.world.tolerated.contains(&rule) {
            return Err(Stop::Undefined);
        }
        Ok(())
    }

    /// The step is undefined, by `rule`, whatever holds.
    fn undefined<T>(&mut self, rule: Rule) -> Outcome<T> {
        self.guard(Term::boolean(false), rule)
            .and(Err(Stop::Undefined))
    }

    /// Requires a value to be neither poison nor undef, and gives the one value that it then has.
    fn well_defined(&mut self, value: Scalar, rule: Rule) -> Outcome<Scalar> {
        let mut condition = !value.poison;
        let mut bits = value.bits;
        if bits.has(Taint::UNDEF) {
            condition = condition & bits.equals(value.used_again().bits);
            bits = bits.map_undefs(|undef| undef.like(0));
        }
        self.guard(condition & !bits.varies(), rule)?;
        if self.is_source() && rule == Rule::Branch {
            // These follow. The target need not show them, and the source's are often of use.
            let alike = bits.with_uses_alike();
            self.guard(!value.poison.varies() & !alike.varies(), rule)?;
        }
        Ok(Scalar::pointer(bits.with_uses_alike(), value.origin))
    }

    /// A name for an unknown of this step that a replay will come to again.
    fn next_index(&mut self) -> u64 {
        self.unknowns += 1;
        self.state.steps << 16 | self.unknowns
    }

    /// Gives the current instruction its result, and goes on.
    fn finish(&mut self, value: Value) -> Outcome {
        if matches!(&value, Value::Scalar(it) if it.bits.undefs().len() > MAX_UNDEFS) {
            return unsupported(format_args!(
                "a value made of over {MAX_UNDEFS} uses of undef"
            ));
        }
        self.define(value);
        match self.instruction().op {
            Op::Invoke { normal, .. } => self.jump(normal),
            _ => {
                self.frame_mut().pc.index += 1;
                Ok(())
            }
        }
    }

    fn define(&mut self, value: Value) {
        if let Some(result) = self.instruction().result {
            self.remarks.value(&value);
            self.frame_mut().values.insert(result, value);
        }
    }
}
