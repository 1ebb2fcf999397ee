//! Calls: of functions that are run, and of the environment.

use relive_ir::{
    Access, Attribute, Attributes, Call, Captures, FastMath, Function, Linkage, Name, TailKind,
    Type,
};

use super::abi::Passing;
use super::access::Intent;
use super::contents::Cell;
use super::event::{Contract, Event, EventKind, Powers, Shown, Wait};
use super::heap::heap_operation;
use super::intrinsic::Intrinsic;
use super::state::{Frame, ObjectId, State, Storage};
use super::world::{GlobalKind, is_global};
use super::{Machine, Outcome, Value, unsupported};
use crate::Rule;
use relive_term::{Scalar, Term};

/// The largest `byval` argument that the environment is shown.
const MAX_BYVAL: u64 = 4096;

/// A call whose operands have been evaluated. Some intrinsics make calls that no instruction spells.
pub(super) struct Invocation<'a> {
    pub callee: Scalar,
    pub args: Vec<Value>,
    /// The instruction's own call, if its attributes apply.
    pub site: Option<&'a Call>,
    pub convention: Option<Name>,
    pub result: Type,
}

pub(super) fn is_tail(call: &Call) -> bool {
    matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail))
}

/// Whether the linker may put another definition, which behaves differently, in this one's place.
pub fn is_replaceable(linkage: Linkage) -> bool {
    matches!(
        linkage,
        Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::ExternWeak
    )
}

/// Whether the call's arguments are used again when it returns.
pub(super) fn needs_arguments_again(call: &Call, callee: Option<&Function>) -> bool {
    let declared = callee
        .iter()
        .flat_map(|callee| &callee.params)
        .map(|param| &param.attrs);
    call.args
        .iter()
        .map(|arg| &arg.attrs)
        .chain(declared)
        .any(|attrs| attrs.has(&Attribute::Returned))
}

fn convention(name: &Option<Name>) -> Option<Name> {
    name.clone().filter(|name| *name != "ccc")
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a Call) -> Outcome {
        if call.fast_math != FastMath::default() {
            return unsupported("a fast-math flag on a call");
        }
        if let Some(name) = call.callee_name()
            && let Some(intrinsic) = Intrinsic::named(name)
        {
            return self.call_intrinsic(intrinsic, name, call);
        }
        let caller = self.frame().code.function;
        let by_name = || {
            self.program
                .library_operation(call)
                .filter(|_| self.program.has_library_allocators)
        };
        if let Some(operation) = heap_operation(self.program.module, caller, call).or_else(by_name)
        {
            return self.call_heap(&operation, call);
        }
        self.call_function(call)
    }

    /// Notes the `tail` marker of a call that is about to be run.
    pub(super) fn begin_call(&mut self, call: &Call) -> Outcome {
        if self.spares_delegated(call) {
            self.refuse_if_delegating("a tail call that is run")?;
        }
        self.frame_mut().in_tail_call = is_tail(call);
        Ok(())
    }

    pub(super) fn call_function(&mut self, call: &'a Call) -> Outcome {
        if call.forwards_varargs {
            return unsupported("forwarding variable arguments");
        }
        let callee = self.scalar(&call.callee)?;
        let args: Vec<Value> = (0..call.args.len())
            .map(|index| self.argument(call, index))
            .collect::<Outcome<_>>()?;
        self.note_call(&args)?;
        let convention = convention(&call.calling_convention);
        self.invoke(Invocation {
            callee,
            args,
            site: Some(call),
            convention,
            result: call.return_type.clone(),
        })
    }

    /// **[call.callee]** A function with a body is run, whatever its attributes say.
    pub(super) fn invoke(&mut self, mut invocation: Invocation<'a>) -> Outcome {
        let mut callee = self.well_defined(invocation.callee, Rule::Callee)?;
        self.guard(!callee.bits.is_zero(), Rule::Callee)?;
        callee.origin = self.settle_origin(callee.origin)?;
        callee.bits = self.facts.simplify(callee.bits);
        invocation.callee = callee;
        let Some((name, global)) = self.world.global_at(callee.bits) else {
            self.guard(
                Term::boolean(ObjectId::of(callee.origin).is_none()),
                Rule::Callee,
            )?;
            if !self.world.is_general() {
                self.guard(!is_global(self.world.block_at(callee.bits)), Rule::Callee)?;
            }
            return self.call_environment(invocation, None);
        };
        let function = match global.kind {
            GlobalKind::Entry(entry) => {
                let handle = invocation
                    .args
                    .first()
                    .map_or_else(|| unsupported("a resume without a handle"), Value::scalar)?;
                return self.enter_coroutine(handle, entry);
            }
            GlobalKind::Variable | GlobalKind::Constant => return self.undefined(Rule::Callee),
            GlobalKind::Function => match self.program.module.function(&name) {
                Some(function) => function,
                None if self.is_noop_entry(&name) => return self.return_from_call(Value::VOID),
                None => return self.call_environment(invocation, None),
            },
        };
        if !function.is_declaration() {
            self.guard(
                Term::boolean(invocation.convention == convention(&function.calling_convention)),
                Rule::Callee,
            )?;
        }
        let is_kept = self.state.log.expected_call.as_ref() == Some(&name);
        if function.is_declaration()
            || is_replaceable(function.linkage)
            || self.program.opaque.contains(&name)
            || (is_kept && self.program.opaque_where_kept.contains(&name))
        {
            return self.call_environment(invocation, Some(function));
        }
        let expected = Passing::of(self.program.module, function);
        if !self.passing(&invocation).suits(&expected) {
            return unsupported(format_args!("a call of @{name} with another type"));
        }
        self.enter(function, invocation)
    }

    fn passing(&self, invocation: &Invocation<'a>) -> Passing {
        let (module, plain) = (self.program.module, Attributes::default());
        let named = invocation.site.and_then(|call| self.named_callee(call));
        let lists = invocation.site.map(|call| &call.return_attrs).into_iter();
        let lists = lists.chain(named.map(|callee| &callee.return_attrs));
        let result_attrs = Attributes(lists.flat_map(|it| it.iter().cloned()).collect());
        let result = [(&invocation.result, &result_attrs)].into_iter();
        let Some(call) = invocation.site else {
            let args = invocation.args.iter().map(|_| (&Type::PTR, &plain));
            return Passing::new(module, result.chain(args), None);
        };
        let attributes: Vec<Attributes> = (0..call.args.len())
            .map(|index| Attributes(self.argument_attributes(call, index).cloned().collect()))
            .collect();
        let args = call.args.iter().map(|arg| &arg.operand.ty).zip(&attributes);
        let signature = call.signature.as_ref().filter(|it| it.varargs);
        Passing::new(
            module,
            result.chain(args),
            signature.map(|it| it.params.len()),
        )
    }

    fn call_environment(
        &mut self,
        invocation: Invocation<'a>,
        function: Option<&'a Function>,
    ) -> Outcome {
        if self.state.frame().is_none() {
            return unsupported("a frame whose entry is not a function of this module");
        }
        let site = invocation.site;
        let both = |own: Option<&Attributes>, declared: Option<&Attributes>| {
            Attributes(
                own.into_iter()
                    .chain(declared)
                    .flat_map(|attrs| attrs.iter().cloned())
                    .collect(),
            )
        };
        let implied = function.and_then(|function| {
            let intrinsic = relive_ir::Intrinsic::named(&function.name)?;
            Some(
                intrinsic
                    .implied_attributes(&function.function_type())
                    .function,
            )
        });
        let attrs = both(
            site.map(|call| &call.attrs),
            implied
                .as_ref()
                .or(function.map(|function| &function.attrs)),
        );
        let result_attrs = both(
            site.map(|call| &call.return_attrs),
            function.map(|function| &function.return_attrs),
        );
        if attrs.named("returns_twice").is_some() {
            return unsupported("a call that returns twice");
        }
        let mut contract = Contract::all();
        contract.set(
            Contract::USES_CALLERS_STACK,
            !site.is_some_and(|call| self.spares_delegated(call)),
        );
        for (term, extension) in [
            (Contract::GIVES_NO_ZERO_EXTENSION, "zeroext"),
            (Contract::GIVES_NO_SIGN_EXTENSION, "signext"),
        ] {
            contract.set(term, result_attrs.named(extension).is_none());
        }
        let mut args = vec![Shown {
            access: Access::None,
            contract,
            ..Shown::freely(0, invocation.callee)
        }];
        let mut initialised = Vec::new();
        for (index, value) in invocation.args.iter().enumerate() {
            let declared = function
                .and_then(|function| function.params.get(index))
                .map(|param| &param.attrs);
            let own = both(site.map(|call| &call.args[index].attrs), declared);
            if let Some(Attribute::ByVal(ty)) = own.named("byval") {
                args.extend(self.show_pointee(index + 1, value.scalar()?, ty)?);
                continue;
            }
            if let Some(Attribute::Initializes(ranges)) = own.named("initializes") {
                initialised.extend(ranges.iter().map(|&range| (value.clone(), range)));
            }
            let pointer_access = own
                .pointer_access()
                .intersect(attrs.memory_effects().argmem);
            let leaves = site
                .map(|call| self.leaves(&call.args[index].operand.ty))
                .transpose()?;
            args.extend(value.scalars().into_iter().enumerate().map(|(at, value)| {
                let is_pointer = leaves
                    .as_ref()
                    .is_none_or(|leaves| leaves.get(at).is_some_and(|leaf| leaf.is_pointer));
                let access = if is_pointer {
                    pointer_access
                } else {
                    Access::None
                };
                Shown {
                    value,
                    position: index + 1,
                    access,
                    captured: own.captures() != Captures::NONE,
                    contract: Contract::of(&own),
                }
            }));
        }
        let has_body = function.is_some_and(|function| {
            !function.is_declaration() && !is_replaceable(function.linkage)
        });
        let mut powers = powers(&attrs, &result_attrs, has_body, site.is_some_and(is_tail));
        // A resumption may touch nothing but the frame.
        let is_frame = |arg: &Shown| {
            ObjectId::of(arg.value.origin).is_some_and(|id| self.state.objects[&id].frame.is_some())
        };
        powers.wait.resumes |= self.world.is_general()
            && args
                .iter()
                .any(|arg| arg.access == Access::ReadWrite && is_frame(arg));
        powers.wait.resumes &= function.is_none_or(|it| !self.program.closed.contains(&it.name));
        let results = self
            .leaves(&invocation.result)?
            .iter()
            .map(|leaf| leaf.width)
            .collect();
        let kind = EventKind::Call {
            convention: invocation.convention.clone(),
            results,
        };
        let event = Event {
            kind,
            args,
            powers,
            callee: function.map(|function| function.name.clone()),
            passing: self.passing(&invocation),
        };
        // A body, unlike a function of the environment, need not do the same each time.
        if !has_body && self.call_quietly(&event, &attrs, &invocation)? {
            return Ok(());
        }

        // The callee writes these bytes before it reads them, so what they hold now is not seen.
        for (pointer, (from, to)) in initialised {
            let pointer = pointer.scalar()?;
            if let Some(id) = ObjectId::of(pointer.origin)
                .filter(|&id| from < to && self.is_written_first(id, &event))
            {
                let object = self.state.object_mut(id);
                let erased = Cell::region(
                    to.abs_diff(from),
                    Term::filled(Scalar::poison(8)),
                    Term::word(0),
                );
                object
                    .contents
                    .write((pointer.bits - object.base).offset(from as u64), erased);
            }
        }
        self.state.event = Some(event);
        Ok(())
    }

    /// Whether no one can see what an object holds where the callee of `event` `initializes` it.
    fn is_written_first(&self, id: ObjectId, event: &Event) -> bool {
        let mut passed = event
            .args
            .iter()
            .filter(|it| it.value.origin == id.origin());
        let (Some(argument), None) = (passed.next(), passed.next()) else {
            return false;
        };
        let escaped = Vec::from_iter(self.state.windows.iter().map(|it| it.object));
        let is_reached = self.state.is_reached_indirectly(id, event, &escaped);
        // A callee that unwinds need not have written, so the object must be out of sight by then.
        let catches = |frame: &Frame<'_>| {
            frame.activation.is_some()
                || matches!(frame.code.at(frame.pc).op, relive_ir::Op::Invoke { .. })
        };
        let outlives_unwinding = match self.state.objects[&id].storage {
            Storage::Stack { .. } => false,
            Storage::Lent {
                by_caller: true, ..
            } => self.program.subject.params.iter().any(|it| {
                it.attrs.has(&Attribute::NoAlias) && !it.attrs.has(&Attribute::DeadOnUnwind)
            }),
            _ => argument.captured || is_reached,
        };
        self.world.is_general()
            && !escaped.contains(&id)
            && !(is_reached && event.powers.memory.other.reads())
            && !(event.powers.wait.unwinds
                && (outlives_unwinding || self.state.frames().any(catches)))
    }

    /// A `byval` argument shows the bytes that it points to, and not its address.
    fn show_pointee(&mut self, position: usize, pointer: Scalar, ty: &Type) -> Outcome<Vec<Shown>> {
        let size = self.size_of(ty)?;
        if size > MAX_BYVAL {
            return unsupported(format_args!("a byval argument of over {MAX_BYVAL} bytes"));
        }
        let place = self.reach(pointer, Term::word(size), 1, Intent::Read)?;
        Ok((0..size)
            .map(|offset| Shown {
                access: Access::None,
                ..Shown::freely(position, self.read_at(&place, offset, 1).used_again())
            })
            .collect())
    }

    /// A call's alias scopes hold of all that the callee may access.
    fn note_call(&mut self, args: &[Value]) -> Outcome {
        if self.is_source() || self.instruction().metadata.is_empty() {
            return Ok(());
        }
        let Ok(tag) = self.world.tag(
            self.program.module,
            self.program.side,
            self.instruction(),
            None,
        ) else {
            return unsupported("this form of aliasing metadata");
        };
        let Some(tag) = tag else { return Ok(()) };
        let passed = args
            .iter()
            .flat_map(Value::scalars)
            .filter_map(|arg| ObjectId::of(arg.origin));
        let escaped = self.state.windows.iter().map(|window| window.object);
        for object in self
            .state
            .objects_behind(passed.chain(escaped))
            .into_iter()
            .map(Some)
            .chain([None])
        {
            self.world.note_scope_use(object, tag, true);
        }
        self.world.note_new_scope();
        Ok(())
    }
}

fn powers(attrs: &Attributes, result: &Attributes, has_body: bool, is_tail: bool) -> Powers {
    let mut memory = attrs.memory_effects();
    memory.other = memory.other_or_errno();
    let writes = memory.argmem.writes() || memory.other.writes();
    Powers {
        memory,
        frees: writes && !(attrs.has(&Attribute::NoFree) && attrs.has(&Attribute::NoSync)),
        wait: Wait {
            returns: !attrs.has(&Attribute::NoReturn),
            unwinds: !attrs.has(&Attribute::NoUnwind),
            resumes: memory.other == Access::ReadWrite,
            lends: result.has(&Attribute::NoAlias),
            result_may_be_undef: !result.has(&Attribute::NoUndef),
        },
        diverges: !attrs.has(&Attribute::WillReturn),
        spares_stack: is_tail,
        has_body,
    }
}

impl State<'_> {
    /// Whether a `tail` marker keeps the running code from an object or, given the powers of an
    /// event, keeps the environment from it.
    pub fn is_spared(&self, object: ObjectId, event: Option<Powers>) -> bool {
        let frames = self.strands.last().map_or(&[][..], |strand| &strand.frames);
        let owns = |frame: &Frame<'_>| {
            let coroutine = frame
                .activation
                .and_then(|own| self.coroutines.get(&own.frame));
            frame.locals.contains(&object)
                || coroutine.is_some_and(|own| own.locals.contains(&object))
        };
        let is_stack = self
            .objects
            .get(&object)
            .is_some_and(super::Object::is_stack);
        is_stack
            && frames.iter().rposition(owns).is_some_and(|owner| {
                let calls_out =
                    owner + 1 == frames.len() && event.is_some_and(|powers| powers.spares_stack);
                frames[owner].in_tail_call || calls_out
            })
    }
}
