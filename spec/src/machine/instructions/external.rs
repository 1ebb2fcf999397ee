//! Calls of the environment's functions.
//!
//! Most are events. A *pure* call is not: it only reads, or it is sure to return and writes at most
//! its arguments' memory. Its outcome is an unknown function of what it can read.

use relive_ir::{
    Access, Attribute, Attributes, Captures, Function, Intrinsic, MemoryEffects, Type,
};
use relive_term::{Part, Role, Scalar, Term, Unknown};

use crate::Rule;
use crate::machine::promises::{Certainty, Conduct, joined};
use crate::machine::{
    Contract, Event, EventKind, Intent, Invocation, Known, Leaf, Machine, May, Outcome, Powers,
    Restraint, Shown, Unknowns, Value, is_replaceable, is_tail, unsupported,
};

/// The largest `byval` argument that the environment is shown.
const MAX_BYVAL: u64 = 4096;

pub struct ExternalCall<'a> {
    pub event: Event,
    pub invocation: Invocation<'a>,
    /// Those of the call and of the callee.
    pub(crate) attrs: Attributes,
    /// The arguments with `initializes`, each with one of its ranges.
    pub initialised: Vec<(Value, (i64, i64))>,
}

/// What the outcome of a pure call depends on.
pub struct Inputs {
    pub terms: Vec<Term>,
    /// When its result is poison, whatever the function is.
    pub poison: Term,
}

impl<'a> Machine<'_, 'a> {
    pub fn call_environment(
        &mut self,
        invocation: Invocation<'a>,
        function: Option<&'a Function>,
    ) -> Outcome {
        if self.state.frame().is_none() {
            return unsupported("a frame whose entry is not a function of this module");
        }
        let site = invocation.site;
        let implied = function.and_then(|it| {
            Some(
                Intrinsic::named(&it.name)?
                    .implied_attributes(&it.function_type())
                    .function,
            )
        });
        let attrs = joined([
            site.map(|it| &it.attrs),
            implied.as_ref().or(function.map(|it| &it.attrs)),
        ]);
        let result = joined([
            site.map(|it| &it.return_attrs),
            function.map(|it| &it.return_attrs),
        ]);
        if attrs.named("returns_twice").is_some() {
            return unsupported("a call that returns twice");
        }
        let mut callee = Shown::freely(0, invocation.callee);
        callee.access = Access::None;
        callee.contract.set(
            Contract::GIVES_NO_ZERO_EXTENSION,
            result.named("zeroext").is_none(),
        );
        callee.contract.set(
            Contract::GIVES_NO_SIGN_EXTENSION,
            result.named("signext").is_none(),
        );
        let is_direct = site.is_some_and(|it| self.named_callee(it).is_some());
        let (mut args, mut initialised) = (vec![callee], Vec::new());
        let mut unfreeable = Vec::new();
        for (index, value) in invocation.args.iter().enumerate() {
            let (argument, param) = (
                site.map(|it| &it.args[index]),
                function.and_then(|it| it.params.get(index)),
            );
            // A call through a pointer extends an argument only if it says so itself.
            let declared = param.map(|it| {
                let applies =
                    |it: &&Attribute| is_direct || !matches!(it.name(), "zeroext" | "signext");
                Attributes(it.attrs.iter().filter(applies).cloned().collect())
            });
            let own = joined([argument.map(|it| &it.attrs), declared.as_ref()]);
            if let Some(Attribute::ByVal(ty)) = own.named("byval") {
                args.extend(self.show_pointee(index + 1, value.scalar()?, ty)?);
                continue;
            }
            unfreeable.extend(own.has(&Attribute::NoFree).then_some(index + 1));
            if let Some(Attribute::Initializes(ranges)) = own.named("initializes") {
                initialised.extend(ranges.iter().map(|&range| (value.clone(), range)));
            }
            let access = own
                .pointer_access()
                .intersect(attrs.memory_effects().argmem);
            let leaves = argument.map(|it| self.leaves(&it.operand.ty)).transpose()?;
            let is_pointer = |at| {
                leaves
                    .as_ref()
                    .is_none_or(|it: &Vec<Leaf>| it.get(at).is_some_and(|it: &Leaf| it.is_pointer))
            };
            args.extend(
                value
                    .scalars()
                    .into_iter()
                    .enumerate()
                    .map(|(at, value)| Shown {
                        value,
                        position: index + 1,
                        access: if is_pointer(at) { access } else { Access::None },
                        captured: own.captures() != Captures::NONE,
                        contract: Contract::of(&own),
                    }),
            );
        }
        let mut powers = powers(&attrs, &result, self.model);
        let frees_no_argument = args
            .iter()
            .all(|it| !it.access.writes() || unfreeable.contains(&it.position));
        if frees_no_argument
            && attrs.has(&Attribute::NoSync)
            && !attrs.memory_effects().other.writes()
        {
            powers.may.remove(May::FREE);
        }
        let has_body =
            function.is_some_and(|it| !it.is_declaration() && !is_replaceable(it.linkage));
        powers.may.set(May::ACT_AS_BODY, has_body);
        powers.may.set(May::USE_STACK, !site.is_some_and(is_tail));
        let kind = EventKind::Call {
            convention: invocation.convention.clone(),
            results: self
                .leaves(&invocation.result)?
                .iter()
                .map(|it| it.width)
                .collect(),
        };
        let (callee, passing) = (
            function.map(|it| it.name.clone()),
            self.passing(&invocation),
        );
        let event = Event {
            kind,
            args,
            powers,
            callee,
            passing,
            restraint: Restraint::NONE,
        };
        let mut call = ExternalCall {
            event,
            invocation,
            attrs,
            initialised,
        };
        self.mind_callee(&mut call, function)?;
        self.parties.outside.call(self, call)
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

    /// If the call is pure, the inputs that it has besides its arguments and memory.
    pub fn begin_pure_call(&self, call: &ExternalCall<'a>) -> Option<Inputs> {
        let powers @ Powers { memory, .. } = call.event.powers;
        // A body, unlike a function of the environment, need not do the same each time.
        if powers.may(May::ACT_AS_BODY)
            || memory.other.writes()
            || memory.inaccessiblemem.writes()
            || (memory.argmem.writes() && powers.may(May::UNWIND | May::DIVERGE))
            || !powers.may(May::GIVE_ALIAS)
        {
            return None;
        }
        let is_blind = call
            .event
            .callee
            .as_ref()
            .is_some_and(|it| self.world.thread_blind.contains(it));
        // Each thread has its own stack, whatever a model says of `readnone`.
        let is_of_stack =
            call.invocation.site.and_then(Intrinsic::called_by) == Some(Intrinsic::FrameAddress);
        let mut terms = vec![
            self.thread(is_of_stack || (call.attrs.has(&Attribute::CoroReadNone) && !is_blind)),
        ];
        terms.extend(memory.inaccessiblemem.reads().then_some(self.state.secrets));
        Some(Inputs {
            terms,
            poison: false.into(),
        })
    }

    /// Makes a pure call, whose result has this role. `write` does its writing, if it returns.
    pub fn make_pure_call(
        &mut self,
        call: &ExternalCall<'a>,
        inputs: &Inputs,
        role: Role,
        write: impl FnOnce(&mut Self),
    ) -> Outcome {
        let (world, powers) = (self.world, call.event.powers);
        let outcome = |kind| world.function(kind, 0, 1, &inputs.terms);
        let result = |machine: &Self, ty, name| {
            let unknowns = Unknowns {
                name,
                first: 1,
                role,
                known: Known::BlocksAndEscapedObjects,
            };
            let value = machine.unknown_value(ty, unknowns, &inputs.terms)?;
            value.try_map(&mut |it| Ok(it.poisoned_if(inputs.poison)))
        };
        // `speculatable` is the callee's promise, and does not cover a `returned` that only the call has.
        let adds_returned = call.invocation.site.is_some_and(|site| {
            self.returned_argument(site).is_some_and(|index| {
                let param = self.named_callee(site).and_then(|it| it.params.get(index));
                !param.is_some_and(|it| it.attrs.has(&Attribute::Returned))
            })
        });
        if adds_returned || !call.attrs.has(&Attribute::Speculatable) {
            self.require(!outcome(Unknown::CallUndefined), Rule::FunctionAttribute)?;
        }
        if powers.may(May::UNWIND) && self.decide(outcome(Unknown::CallUnwinds))? {
            let name = |part| match part {
                Part::Bits => Unknown::CallException,
                part => Unknown::CallResult(part),
            };
            return self.throw(result(self, &Type::PTR, name)?);
        }
        if powers.may(May::DIVERGE)
            && self
                .decide(outcome(Unknown::CallDiverges) | Term::boolean(!powers.may(May::RETURN)))?
        {
            self.check_conduct(Conduct::DIVERGE, Certainty::Sure, |_| true);
            self.enforce()?;
            let powers = Powers {
                memory: MemoryEffects::NONE,
                may: powers.may - May::RETURN - May::UNWIND,
            };
            let event = Event::new(EventKind::Diverge, Vec::new(), powers);
            self.state.event = Some(Event {
                callee: call.event.callee.clone(),
                ..event
            });
            return Ok(());
        }
        let value = match call
            .invocation
            .site
            .and_then(|it| self.returned_argument(it))
        {
            Some(index) => call.invocation.args[index].clone(),
            None => result(self, &call.invocation.result, Unknown::CallResult)?,
        };
        let value = self.check_result(value)?;
        write(self);
        self.complete_call(value)
    }
}

/// What the attributes of a call and of its result leave the callee free to do.
pub(super) fn powers(
    attrs: &Attributes,
    result: &Attributes,
    model: &crate::model::Model,
) -> Powers {
    // Then its `nofree` also covers what other threads do for it.
    let frees_alone = attrs.has(&Attribute::NoSync) || !model.environment.nofree_needs_nosync;
    let mut memory = attrs.memory_effects();
    let other = memory.other;
    memory.other = memory.other_or_errno();
    let writes = memory.argmem.writes() || other.writes();
    let keeps = attrs.has(&Attribute::NoFree) && frees_alone;
    let ruled_out = [
        (May::RETURN, attrs.has(&Attribute::NoReturn)),
        (May::UNWIND, attrs.has(&Attribute::NoUnwind)),
        (May::DIVERGE, attrs.has(&Attribute::WillReturn)),
        (May::FREE, keeps || !writes),
        (May::ENTER, other != Access::ReadWrite),
        (
            May::FIND_LOCALS,
            other == Access::None && memory.other != other,
        ),
        (May::GIVE_ALIAS, result.has(&Attribute::NoAlias)),
        (May::GIVE_UNDEF, result.has(&Attribute::NoUndef)),
    ];
    let left = ruled_out
        .into_iter()
        .filter(|(_, is_ruled_out)| !is_ruled_out);
    Powers {
        memory,
        may: left.map(|(deed, _)| deed).collect(),
    }
}
