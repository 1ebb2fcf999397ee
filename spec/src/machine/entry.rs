//! Entering functions, and taking control back from the environment.

use relive_ir::{Attribute, BlockId, Function, Name, Op, Type};

use super::access::Intent;
use super::call::Invocation;
use super::code::Pc;
use super::contents::{Cell, Contents};
use super::event::{Event, Reply};
use super::state::{Frame, Log, Object, State, Storage, Strand, Values};
use super::world::THREAD_BITS;
use super::{GlobalKind, Machine, Outcome, Value, World, unsupported};
use crate::Rule;
use relive_term::{Role, Scalar, Symbol, Term};

/// Deeper calls are taken for unbounded recursion.
const MAX_CALL_DEPTH: usize = 200;
pub(super) const TIME_BITS: u32 = 32;

impl State<'_> {
    /// The state just before the environment calls the checked function.
    pub fn initial(world: &World) -> Self {
        State {
            strands: Vec::new(),
            objects: Default::default(),
            coroutines: Default::default(),
            windows: Vec::new(),
            outside: Term::unknown_memory(Symbol::new("memory", 0, world.memory_role(false))),
            freed: Vec::new(),
            time: world.moment(0),
            secrets: Term::constant(TIME_BITS, 0),
            together: Default::default(),
            event: None,
            reply: Some(Reply::Call),
            steps: 0,
            events: 0,
            activations: 0,
            log: Log::default(),
            trace: None,
        }
    }

    /// Hands control to the environment, once it has seen the event.
    pub fn await_reply(&mut self) -> Option<Event> {
        let event = self.event.take()?;
        self.events += 1;
        match self.strands.last_mut()? {
            strand if strand.frames.is_empty() => drop(self.strands.pop()),
            strand => strand.waiting = Some(event.powers.wait),
        }
        Some(event)
    }
}

impl World {
    /// The time after an event. A proof knows nothing of it, so that loops come back to one state.
    pub fn moment(&self, events: u32) -> Term {
        if self.is_general() && events > 0 {
            self.unknown("time", events.into(), TIME_BITS)
        } else {
            Term::constant(TIME_BITS, events.into())
        }
    }

    /// The unknown that is scalar `at` of the checked function's parameter `index`.
    pub fn argument(&self, index: usize, at: usize, width: u32) -> (Term, Term) {
        let name = (index << 16 | at) as u64;
        (
            Symbol::new("argument", name, Role::Any).of_width(width),
            Symbol::new("argument-poison", name, Role::Any).of_width(1),
        )
    }

    /// The unknown that is scalar `at` of the environment's answer after `events` events.
    pub fn answer(&self, events: u32, at: usize, width: u32) -> Term {
        Symbol::new("answer", u64::from(events) << 16 | at as u64, Role::Any).of_width(width)
    }

    /// The unknown that is the thread of an activation that begins after `events` events.
    pub fn resuming_thread(&self, events: u32) -> Term {
        Symbol::new("thread", events.into(), Role::Any).of_width(THREAD_BITS)
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn take_reply(&mut self, reply: Reply) -> Outcome {
        match reply {
            Reply::Call => self.in_new_strand(Term::constant(THREAD_BITS, 0), Self::call_subject),
            Reply::Enter { frame, entry } => {
                let thread = self
                    .world
                    .fix(self.world.resuming_thread(self.state.events));
                self.in_new_strand(thread, |machine| {
                    machine.call_entry(machine.pointer_to(frame), entry)
                })
            }
            Reply::Return | Reply::Unwind => {
                if reply == Reply::Return {
                    self.take_answer()?
                } else {
                    self.throw(self.exception(1))?
                }
                (self.strand_mut().waiting, self.strand_mut().entangled) = (None, false);
                Ok(())
            }
        }
    }

    fn in_new_strand(&mut self, thread: Term, begin: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (is_first, number) = (self.state.activations == 0, self.state.activations);
        self.state.strands.push(Strand {
            frames: Vec::new(),
            thread,
            waiting: None,
            is_first,
            entangled: false,
            number,
        });
        let outcome = begin(self);
        match outcome {
            Err(super::Stop::Fork(_)) => drop(self.state.strands.pop()),
            _ => self.state.activations += 1,
        }
        outcome
    }

    /// In a search or a replay, whether the environment gives undef for the value of this name.
    fn gives_undef(&self, label: &'static str, index: u64) -> Outcome<bool> {
        let may = !self.world.is_general() && (self.world.gives_undef || self.world.is_replaying());
        Ok(may && self.decide(self.world.unknown(label, index, 1))?)
    }

    /// Arguments may be poison or undef.
    fn call_subject(&mut self) -> Outcome {
        let (module, function) = (self.program.module, self.program.subject);
        let is_64_bit = module.pointer_bits() == 64 && module.data_layout.index_bits(0) == 64;
        if !is_64_bit || module.is_big_endian() {
            return unsupported("a data layout that is not 64-bit and little-endian");
        }
        let (mut args, mut has_undef) = (Vec::new(), false);
        for (index, param) in function.params.iter().enumerate() {
            let may_be_undef = !self.world.noundef_parameters.contains(&index);
            // One is enough to show a fault, and keeps the number of paths down.
            if may_be_undef
                && !has_undef
                && self.gives_undef("argument-undef", (index as u64) << 16)?
            {
                args.push(self.build(&param.ty, |leaf| Scalar::defined(Term::undef(leaf.width)))?);
                has_undef = true;
                continue;
            }
            let mut at = 0;
            args.push(self.build(&param.ty, |leaf| {
                let (mut bits, poison) = self.world.argument(index, at, leaf.width);
                if may_be_undef && self.world.is_general() {
                    let name = (index << 16 | at) as u64;
                    bits = Symbol::new("argument", name, Role::MaybeUndef).of_width(leaf.width);
                }
                at += 1;
                let value = Scalar::new(bits, poison).map(|term| self.world.fix(term));
                let origin =
                    self.world
                        .unknown_origin(1 << 62 | (index << 16 | at) as u64, false, &[]);
                if leaf.is_pointer {
                    Scalar { origin, ..value }
                } else {
                    value
                }
            })?);
        }
        self.remarks.value(&Value::Aggregate(args.clone()));
        if self.world.starts_program {
            self.initialise_globals()?;
        }
        let pointers: Vec<Scalar> = args
            .iter()
            .flat_map(Value::scalars)
            .filter(|arg| arg.bits.width() == 64)
            .collect();
        if self.is_source() && !self.world.is_general() {
            self.keep_dereferenceable(function, &args)?;
        }
        let invocation = Invocation {
            callee: super::value::null(),
            args,
            site: None,
            convention: None,
            result: Type::Void,
        };
        self.enter(function, invocation)?;
        for &index in &self.world.noalias_parameters {
            let param = &function.params[index];
            let pointer = self.frame().values[&param.id].scalar()?;
            let lent = self.lend(&function[param.id].name, pointer, index as u64, true);
            self.frame_mut().values.insert(param.id, lent.into());
            // No real caller passes a second pointer into the same bytes.
            let block = |pointer: &Scalar| self.world.block_at(pointer.bits);
            let others = pointers
                .iter()
                .filter(|_| !self.world.is_general() && self.is_source());
            let mut others: Vec<Term> = others
                .map(|other| !block(other).equals(block(&pointer)))
                .collect();
            others
                .iter()
                .position(|differs| differs.is_false())
                .map(|own| others.remove(own));
            self.guard(Term::all(others) | pointer.bits.is_zero(), Rule::Aliasing)?;
            self.keep_clear_of_globals(pointer)?;
        }
        Ok(())
    }

    /// The memory behind a `noalias` pointer has bytes of its own, which a counterexample may not
    /// confuse with those of a global.
    fn keep_clear_of_globals(&mut self, lent: Scalar) -> Outcome {
        if !self.is_source() || self.world.is_general() {
            return Ok(());
        }
        let is_global = super::world::is_global(self.world.block_at(lent.bits));
        self.guard(!is_global | lent.bits.is_zero(), Rule::Aliasing)
    }

    /// Nor with those behind any other pointer from outside that the source uses.
    pub(super) fn keep_out_of_lent_blocks(&mut self, pointer: Scalar) -> Outcome {
        if !self.is_source()
            || self.world.is_general()
            || pointer.origin != relive_term::origin::none()
            || pointer.bits.has(relive_term::Taint::UNDEF)
        {
            return Ok(());
        }
        let block = self.world.block_at(pointer.bits);
        let apart = self
            .state
            .objects
            .values()
            .filter_map(|it| match it.storage {
                Storage::Lent { block: lent, .. }
                    if it.is_alive() && !(it.exposed && self.world.is_replaying()) =>
                {
                    Some(!lent.equals(block) | it.base.is_zero())
                }
                _ => None,
            });
        self.guard(Term::all(apart) | pointer.poison, Rule::Aliasing)
    }

    /// Passes take a `dereferenceable` parameter to stay so throughout the call, so no counterexample
    /// may have the environment free its memory.
    fn keep_dereferenceable(&mut self, function: &Function, args: &[Value]) -> Outcome {
        for (param, argument) in function.params.iter().zip(args) {
            if param.attrs.iter().any(Attribute::implies_dereferenceable) {
                let address = argument.scalar()?.bits;
                let stays = self.world.block_stays(self.world.block_at(address));
                self.guard(address.is_zero() | stays, Rule::ValueAttribute)?;
            }
        }
        Ok(())
    }

    /// Gives each variable its initial value, as at the start of a program.
    fn initialise_globals(&mut self) -> Outcome {
        for name in self.program.module.globals.keys() {
            let pointer = self.global(name)?;
            if let Some((_, global)) = self
                .world
                .global_of(pointer.origin)
                .filter(|(_, global)| global.kind == GlobalKind::Variable)
                && let Some(contents) = self.initial_contents(name)?
            {
                let is_thread_local = self.program.module.globals[name].thread_local.is_some();
                let number = self.world.declare(name, || global.clone());
                for thread in 0..if is_thread_local { 16 } else { 1 } {
                    let copy = self
                        .world
                        .global_pointer(number, Some(Term::constant(THREAD_BITS, thread)))
                        .bits;
                    self.state.outside = self.state.outside.splice(
                        copy,
                        Term::word(global.size),
                        contents.memory(),
                        Term::word(0),
                    );
                }
            }
        }
        Ok(())
    }

    /// The memory behind a `noalias` pointer is an object of its own until the pointer escapes.
    fn lend(&mut self, name: &Name, pointer: Scalar, index: u64, by_caller: bool) -> Scalar {
        if super::ObjectId::of(pointer.origin).is_some() {
            return pointer;
        }
        let block = if self.world.is_general() {
            pointer.origin
        } else {
            self.world.block_at(pointer.bits)
        };
        let name_index = u64::from(self.state.events) << 16 | index;
        let memory = Term::unknown_memory(Symbol::new(
            "lent",
            name_index,
            self.world.memory_role(false),
        ));
        let object = Object::new(
            Storage::Lent { block, by_caller },
            pointer.bits,
            Term::word(0),
            1,
            memory,
        );
        Scalar {
            origin: self.add_object(name, object).origin(),
            ..pointer
        }
    }

    pub(super) fn enter(&mut self, function: &'a Function, invocation: Invocation<'a>) -> Outcome {
        if self.state.frames().count() >= MAX_CALL_DEPTH {
            return unsupported(format_args!("recursion through @{}", function.name));
        }
        // Only the checked function may be variadic, since it is called with no further arguments.
        if function.varargs && self.state.frame().is_some() {
            return unsupported(format_args!(
                "a call of @{} with variable arguments",
                function.name
            ));
        }
        let (mut values, mut copies) = (Values::new(), Vec::new());
        for (param, value) in function.params.iter().zip(invocation.args) {
            let value = self.apply_attributes(value, param.attrs.iter())?;
            if let Some(Attribute::ByVal(ty)) = param.attrs.named("byval") {
                self.refuse_if_delegating("a byval parameter")?;
                let size = self.size_of(ty)?;
                let place = self.reach(value.scalar()?, Term::word(size), 1, Intent::Read)?;
                let align = match param.attrs.named("align") {
                    Some(&Attribute::Align(align)) => align,
                    _ => self.program.module.abi_align(ty).unwrap_or(1),
                };
                copies.push((param.id, size, align.max(1), self.cells_at(&place, size)));
            }
            values.insert(param.id, value);
        }
        if let Some(call) = invocation.site {
            self.begin_call(call)?;
        }
        let code = self.program.code(function);
        let destroyed = self.elided_frame_destroyed_by(invocation.callee, &values);
        self.strand_mut().frames.push(Frame::new(
            code.clone(),
            Pc {
                block: BlockId::ENTRY,
                index: 0,
            },
            values,
        ));
        self.frame_mut().locals.extend(destroyed);
        for (param, size, align, cells) in copies {
            let pointer = self.copy_argument(&function[param].name, size, align, cells);
            self.frame_mut().values.insert(param, pointer.into());
        }
        if code.is_fragment {
            self.begin_fragment()
        } else {
            Ok(())
        }
    }

    /// The callee's own copy of a `byval` argument.
    fn copy_argument(&mut self, name: &Name, size: u64, align: u64, cells: Vec<Cell>) -> Scalar {
        let (storage, size) = (
            Storage::Stack {
                level: 0,
                outside_frame: false,
            },
            Term::word(size),
        );
        let mut object = Object::new(
            storage,
            self.new_address(size, align),
            size,
            align,
            Term::uninitialised(),
        );
        object.contents = Contents::of(cells);
        let id = self.add_object(name, object);
        self.own(id);
        self.pointer_to(id)
    }

    /// A value from the environment. It may be poison or undef.
    pub(super) fn answer(&self, ty: &Type, may_be_undef: bool) -> Outcome<Value> {
        let (events, mut at) = (self.state.events, 0);
        if may_be_undef
            && *ty != Type::Void
            && self.gives_undef("answer-undef", u64::from(events) << 16)?
        {
            return self.build(ty, |leaf| Scalar::defined(Term::undef(leaf.width)));
        }
        self.build(ty, |leaf| {
            let index = u64::from(events) << 16 | at as u64;
            let bits = match may_be_undef && self.world.is_general() {
                true => Symbol::new("answer", index, Role::MaybeUndef).of_width(leaf.width),
                false => self.world.fix(self.world.answer(events, at, leaf.width)),
            };
            at += 1;
            let value = Scalar::new(bits, self.world.unknown("answer-poison", index, 1));
            let origin = self
                .world
                .unknown_origin(index, !self.state.windows.is_empty(), &[]);
            if leaf.is_pointer {
                Scalar { origin, ..value }
            } else {
                value
            }
        })
    }

    fn take_answer(&mut self) -> Outcome {
        let call = match &self.instruction().op {
            Op::Call(call) | Op::Invoke { call, .. } => call,
            Op::Alloca {
                ty, count, align, ..
            } => {
                let slot = self.slot(ty, count.as_ref(), *align)?;
                return self.finish_alloca(slot);
            }
            _ => return self.finish_access(),
        };
        let wait = self
            .state
            .strands
            .last()
            .and_then(|strand| strand.waiting)
            .unwrap_or(super::Powers::ALL.wait);
        let value = match self.returned_argument(call) {
            Some(index) => self.operand(&call.args[index].operand)?,
            None if self.awaits_handle() => self.answer(&Type::PTR, wait.result_may_be_undef)?,
            None => self.answer(&call.return_type, wait.result_may_be_undef)?,
        };
        let mut value = self.check_result(value)?;
        if wait.lends && call.return_type.is_ptr() {
            let pointer = value.scalar()?;
            if self.is_source() && !self.world.is_general() {
                // No real function gives a block that is already in use behind another noalias pointer.
                let block = self.world.block_at(pointer.bits);
                let others = self
                    .state
                    .objects
                    .values()
                    .filter(|object| object.is_alive())
                    .filter_map(Object::block);
                self.guard(
                    Term::all(others.map(|other| !other.equals(block))) | pointer.bits.is_zero(),
                    Rule::Aliasing,
                )?;
            }
            self.keep_clear_of_globals(pointer)?;
            value = self.lend(&self.result_name(), pointer, 0, false).into();
        }
        self.complete_call(value)
    }
}
