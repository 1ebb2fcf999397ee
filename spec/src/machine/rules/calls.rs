//! Calls.

use relive_ir::{Attribute, Attributes, Call, Function, Linkage, Name, TailKind};
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{
    Circumstance, Entrance, Frame, GlobalKind, Machine, May, NOOP_ENTRY, Object, ObjectId, Outcome,
    Powers, State, Usage, Value,
};

/// Something that a call may have promised not to do.
#[derive(Clone, Copy)]
pub(crate) enum Deed<'d> {
    /// Returning from a call or a function with these attributes.
    Return(&'d Attributes),
    /// Unwinding out of one.
    Unwind(&'d Attributes),
    Access(ObjectId),
}

/// What a call runs.
pub(crate) enum Callee<'a> {
    /// A function of this module, with a body that the linker cannot replace.
    Body(&'a Function),
    /// A function of the environment's, with its declaration if the module has one.
    Environment(Option<&'a Function>),
    /// An entry of a coroutine that has not been split.
    Entry(Entrance),
    /// An entry of `coro.noop`.
    Nothing,
}

/// Whether the linker may put another definition, which behaves differently, in this one's place.
pub fn is_replaceable(linkage: Linkage) -> bool {
    matches!(
        linkage,
        Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::ExternWeak
    )
}

/// Whether other modules may have definitions of this function too, and nothing says what they do.
pub fn may_differ_elsewhere(function: &Function) -> bool {
    use Linkage::{AvailableExternally, LinkOnceOdr, WeakOdr};
    matches!(
        function.linkage,
        AvailableExternally | LinkOnceOdr | WeakOdr
    ) && !function.attrs.has(&Attribute::Speculatable)
        && !relive_ir::is_library_function(&function.name)
}

pub(crate) fn convention(name: &Option<Name>) -> Option<Name> {
    name.clone().filter(|name| *name != "ccc")
}

impl<'a> Machine<'_, 'a> {
    /// **[call.attribute]** A call that does what its attributes or its `tail` marker rule out is
    /// undefined.
    pub(crate) fn check_permitted(&mut self, deed: Deed<'_>) -> Outcome {
        let (object, is_ruled_out) = match deed {
            Deed::Return(attributes) => (None, attributes.has(&Attribute::NoReturn)),
            Deed::Unwind(attributes) => (None, attributes.has(&Attribute::NoUnwind)),
            Deed::Access(id) => (Some(id), self.state.is_spared(id, None)),
        };
        self.require_of(object, !is_ruled_out, Rule::FunctionAttribute)
    }

    /// **[call.callee]** Calling anything but a function, or calling it with another convention, is
    /// undefined.
    pub(crate) fn callee(
        &mut self,
        pointer: Scalar,
        called_as: &Option<Name>,
    ) -> Outcome<Callee<'a>> {
        let has_null = self.world.circumstance == Circumstance::MemoryAtNull;
        self.require(
            Term::boolean(has_null) | !pointer.bits.is_zero(),
            Rule::Callee,
        )?;
        let Some((name, global)) = self.global_called(pointer.bits) else {
            self.require(ObjectId::of(pointer.origin).is_none(), Rule::Callee)?;
            self.require(
                self.parties.outside.is_function_at(self, pointer.bits),
                Rule::Callee,
            )?;
            return Ok(Callee::Environment(None));
        };
        Ok(match (global.kind, self.program.module.function(&name)) {
            (GlobalKind::Variable | GlobalKind::Constant, _) => {
                return self.undefined(Rule::Callee);
            }
            (GlobalKind::Entry(entry), _) => self.call_as(called_as, Callee::Entry(entry))?,
            (GlobalKind::Function, None) if name == NOOP_ENTRY => {
                self.call_as(called_as, Callee::Nothing)?
            }
            (GlobalKind::Function, Some(function)) if !function.is_declaration() => {
                self.require(
                    *called_as == convention(&function.calling_convention),
                    Rule::Callee,
                )?;
                self.require(
                    !self.world.circumstance.has_undefined_copy(&name),
                    Rule::Callee,
                )?;
                match is_replaceable(function.linkage) || self.runs_other_definition(function)? {
                    true => Callee::Environment(Some(function)),
                    false => Callee::Body(function),
                }
            }
            (GlobalKind::Function, declaration) => Callee::Environment(declaration),
        })
    }

    /// A call of an `odr` function runs any one of its definitions.
    fn runs_other_definition(&mut self, function: &Function) -> Outcome<bool> {
        if self.world.circumstance != Circumstance::OtherDefinitions
            || !may_differ_elsewhere(function)
        {
            return Ok(false);
        }
        let runs_own = self.parties.chooser.runs_own_definition(self);
        self.decide(!runs_own)
    }

    /// **[call.inalloca]** An `inalloca` argument is the caller's newest `alloca inalloca`, serves one call,
    /// and is undef once that is over.
    ///
    /// Gives its object, if the call has one of its own.
    pub(crate) fn pass_arguments_in_memory(
        &mut self,
        call: &Call,
        args: &[Value],
    ) -> Outcome<Option<ObjectId>> {
        let Some(index) = self
            .argument_in_memory(call)
            .filter(|_| self.applies(Rule::InAlloca))
        else {
            return Ok(None);
        };
        let frame = self.frame();
        let own = (frame.code.argument_area).and_then(|it| frame.values.get(&it.0));
        if call.tail == Some(TailKind::MustTail) && own == Some(&args[index]) {
            return Ok(None);
        }
        let Some(id) = self.ready_arguments(args[index].scalar()?)? else {
            return self.undefined(Rule::InAlloca);
        };
        self.state.object_mut(id).set_usage(Usage::Passed);
        Ok(Some(id))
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
        let is_stack = self.objects.get(&object).is_some_and(Object::is_stack);
        is_stack
            && frames.iter().rposition(owns).is_some_and(|owner| {
                let calls_out = owner + 1 == frames.len()
                    && event.is_some_and(|powers| !powers.may(May::USE_STACK));
                frames[owner].in_tail_call || calls_out
            })
    }
}
