//! What a callee of the environment's may do under the promises in force.
//!
//! Its body is unknown, so whether it breaks one is the environment's choice. It does so only in a
//! [world that tests them](crate::machine::World::tests_promises). A counterexample's environment
//! otherwise holds back, so that it breaks none of the source's.

use std::hash::BuildHasher;

use itertools::Itertools;
use relive_ir::{Access, Attribute, Attributes, CaptureSet, Captures, Function};
use relive_term::{Role, Scalar, Term, Unknown};
use rustc_hash::FxBuildHasher;

use super::pledges::{Argument, Signature, as_pointer, joined};
use super::state::Terms;
use super::{Breach, Certainty, Conduct, Contact, Penalty, Ties, Vigilance};
use crate::Rule;
use crate::machine::{
    Event, ExternalCall, Intent, Machine, May, ObjectId, Outcome, Referent, Value, is_tail,
};

/// The numbers of the deeds through the environment's own pointers start here, two for each.
const OWN_ARGUMENTS: u64 = 1 << 14;
const OWN_WINDOWS: u64 = 1 << 15;
/// Such a deed is about one of the first bytes.
const OFFSET_BITS: u32 = 12;

/// What the promises in force leave the environment free to do at an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Restraint {
    /// What it may do to the memory that it can reach. Unless that is all, it resumes no coroutine.
    pub memory: Access,
    pub must_return: bool,
}

impl Restraint {
    pub const NONE: Restraint = Restraint {
        memory: Access::ReadWrite,
        must_return: false,
    };
}

/// One thing that a callee may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Deed {
    /// Read or write the byte that this argument points to.
    Access { argument: usize, writes: bool },
    /// Branch on the first byte that some promise `initializes`, before writing it.
    Inspect { argument: usize },
    /// Store this part of an argument in a variable.
    Keep { argument: usize, part: CaptureSet },
    /// Free what an argument points to, and never come back.
    Free { argument: usize },
    /// Access a variable of its own.
    Elsewhere { writes: bool },
    /// Access what the module cannot reach.
    Hidden { writes: bool },
    /// Do this with memory of its own.
    Other(Conduct),
}

impl Deed {
    /// Those of a call with these arguments. A stored counterexample names each by its place here.
    fn all(arguments: usize) -> impl Iterator<Item = Deed> {
        let own = [true, false].map(|writes| [Deed::Elsewhere { writes }, Deed::Hidden { writes }]);
        let others = [Conduct::DIVERGE, Conduct::FREE, Conduct::SYNCHRONISE].map(Deed::Other);
        let through = (0..arguments).flat_map(|argument| {
            let keep = |part| Deed::Keep { argument, part };
            [
                Deed::Access {
                    argument,
                    writes: true,
                },
                Deed::Access {
                    argument,
                    writes: false,
                },
                Deed::Inspect { argument },
                keep(CaptureSet::ADDRESS),
                keep(CaptureSet::READ_PROVENANCE),
                keep(CaptureSet::PROVENANCE),
                Deed::Free { argument },
            ]
        });
        own.into_iter().flatten().chain(others).chain(through)
    }

    fn argument(self) -> Option<usize> {
        match self {
            Deed::Access { argument, .. }
            | Deed::Inspect { argument }
            | Deed::Keep { argument, .. }
            | Deed::Free { argument } => Some(argument),
            Deed::Elsewhere { .. } | Deed::Hidden { .. } | Deed::Other(_) => None,
        }
    }
}

fn intent(writes: bool) -> Intent {
    if writes { Intent::Write } else { Intent::Read }
}

impl<'a> Machine<'_, 'a> {
    /// Holds a call of the environment to the promises in force, and to its own.
    pub(crate) fn mind_callee(
        &mut self,
        call: &mut ExternalCall<'a>,
        callee: Option<&'a Function>,
    ) -> Outcome {
        let vigilance = self.parties.vigilance;
        let is_tested = self.world.tests_promises && vigilance != Vigilance::Exempt;
        if !is_tested && self.promises().is_none() {
            return Ok(());
        }
        let is_pure = self.begin_pure_call(call).is_some();
        if is_tested {
            self.let_callee_act(call, self.signature(call, callee), is_pure)?;
        }
        let signature = self.signature(call, callee);
        if self.promises().is_some() {
            call.event.restraint = self.restraint(&call.event, &signature, is_pure);
            self.hand_over(&signature, call, is_pure);
        }
        self.enforce()
    }

    fn signature(&self, call: &ExternalCall<'a>, callee: Option<&Function>) -> Signature {
        let site = call.invocation.site;
        let argument = |(index, value): (usize, &Value)| {
            let passed = site.map(|call| &call.args[index]);
            let declared = callee.and_then(|it| it.params.get(index));
            let attributes = joined([passed.map(|it| &it.attrs), declared.map(|it| &it.attrs)]);
            // The caller reads a `byval` argument, and the callee gets no pointer.
            let copied = Terms {
                access: Access::Read,
                ..Terms::of(&Attributes(vec![Attribute::NoCapture]))
            };
            Argument {
                pointer: as_pointer(value, passed.is_none_or(|it| it.operand.ty.is_ptr())),
                terms: if attributes.is_by_value() {
                    copied
                } else {
                    Terms::of(&attributes)
                },
                ties: passed.map_or_else(|| self.foreign(), |it| self.ties_of(&it.operand)),
            }
        };
        Signature {
            callee: call.event.callee.clone(),
            attributes: call.attrs.clone(),
            arguments: call
                .invocation
                .args
                .iter()
                .enumerate()
                .map(argument)
                .collect(),
        }
    }

    /// What the callee may touch through its arguments. One that is no event touches one byte of each.
    fn contacts(&self, signature: &Signature, is_pure: bool) -> Vec<Contact> {
        let (effects, mut contacts) = (signature.attributes.memory_effects(), Vec::new());
        for Argument {
            pointer,
            terms,
            ties,
        } in &signature.arguments
        {
            let Some(pointer) = *pointer else { continue };
            let exact = is_pure && self.parties.vigilance == Vigilance::Avoids;
            let both = [false, true].map(|writes| Contact {
                writes,
                len: exact.then(|| Term::word(1)),
                ..self.contact(self.plain_referent(pointer), pointer.bits, *ties)
            });
            let access = terms.access.intersect(effects.argmem);
            contacts.extend(both.into_iter().filter(|it| it.is_allowed_by(access)));
        }
        contacts
    }

    /// How far the environment has to hold back. A callee that is no event cannot, so it is avoided.
    fn restraint(&mut self, event: &Event, signature: &Signature, is_pure: bool) -> Restraint {
        let promises = self.promises().unwrap_or_default();
        let rules_out = |conduct| {
            promises
                .pledges
                .iter()
                .any(|it| it.rules_out.contains(conduct))
        };
        let mut restraint = Restraint {
            must_return: rules_out(Conduct::DIVERGE) && self.applies(Rule::Conduct),
            ..Restraint::NONE
        };
        if self.parties.vigilance != Vigilance::Avoids {
            return restraint;
        }
        let (effects, contacts) = (event.powers.memory, self.contacts(signature, is_pure));
        for (writes, rest) in [(false, Access::Write), (true, Access::Read)] {
            let allows = |access: Access| {
                if writes {
                    access.writes()
                } else {
                    access.reads()
                }
            };
            let breaches = self.breaches_of(|machine| {
                for contact in contacts.iter().filter(|it| it.writes == writes) {
                    machine.check_contact(contact);
                    if writes && event.powers.may(May::FREE) && !is_pure {
                        machine.check_may_free(contact);
                    }
                }
                if allows(effects.other_or_errno()) {
                    machine.check_elsewhere(writes, Certainty::Possible, "may access any memory");
                    machine.doubt_other_pointers(event, writes);
                }
                if is_pure && allows(effects.inaccessiblemem) {
                    machine.check_hidden_state(Access::Read, Certainty::Possible);
                }
            });
            if is_pure {
                self.pending.breaches.extend(breaches);
            } else if !breaches.is_empty()
                || (writes && event.powers.may(May::FREE) && rules_out(Conduct::FREE))
            {
                restraint.memory = restraint.memory.intersect(rest);
            }
        }
        // A call that can change nothing is no event, so a pass may drop or repeat it.
        let is_silenced = |effects: relive_ir::MemoryEffects| {
            !effects
                .other_or_errno()
                .union(effects.inaccessiblemem)
                .writes()
        };
        let all = promises
            .pledges
            .iter()
            .fold(effects, |all, it| all.intersect(it.effects));
        let rule = (Rule::Effects, Certainty::Possible);
        self.breach(
            rule,
            !is_pure && is_silenced(all) && !is_silenced(effects),
            |_| "the callee may have an effect".into(),
        );
        restraint
    }

    /// The callee may reach a loan's memory by a pointer that it already has.
    fn doubt_other_pointers(&mut self, event: &Event, writes: bool) {
        let promises = self.promises().unwrap_or_default();
        let escaped = Vec::from_iter(self.state.windows.iter().map(|it| it.object));
        for (index, loan) in promises.loans.iter().enumerate() {
            let object = ObjectId::of(loan.pointer.origin);
            if object.is_some_and(|id| !self.state.is_reached_indirectly(id, event, &escaped)) {
                continue;
            }
            let ties = if loan.has_leaked {
                Ties::to(index).loosened()
            } else {
                Ties::default()
            };
            let contact = Contact {
                writes,
                ..self.contact(self.plain_referent(loan.pointer), loan.pointer.bits, ties)
            };
            self.check_contact(&contact);
            let rule = (Rule::NoAlias, Certainty::Possible);
            self.breach(rule, loan.terms.is_exclusive, |_| {
                "the callee may have another pointer".into()
            });
        }
    }

    /// Notes what the callee may have touched and kept.
    fn hand_over(&mut self, signature: &Signature, call: &ExternalCall<'a>, is_pure: bool) {
        for (argument, value) in signature.arguments.iter().zip(&call.invocation.args) {
            let Captures { other: kept, ret } = argument.terms.captures;
            match argument
                .pointer
                .filter(|it| ObjectId::of(it.origin).is_none())
            {
                _ if kept | ret == CaptureSet::NONE || argument.ties.possibly == 0 => {}
                _ if is_pure && !call.event.powers.memory.argmem.writes() => {
                    self.promises_mut().note_leak(argument.ties)
                }
                // The environment has pointers of its own to its blocks, so it need not keep this one.
                Some(_) => self.promises_mut().note_leak(argument.ties),
                None => self.leak(argument.ties, value.scalar().ok(), kept),
            }
        }
        for contact in self.contacts(signature, is_pure) {
            self.remember(contact);
        }
        if self.parties.vigilance == Vigilance::Records {
            // What the callee of an event finds by other ways is noted where the event is observed.
            let read = call.event.powers.memory.other.intersect(Access::Read);
            let escaped = Vec::from_iter(self.state.windows.iter().map(|it| it.object));
            let objects = self.state.objects.keys().copied().filter(|_| is_pure);
            for id in
                objects.filter(|&id| self.state.is_reached_indirectly(id, &call.event, &escaped))
            {
                self.state
                    .note_outside_access(self.world, Some((id, Term::word(0), None)), read);
            }
        } else if call.event.powers.memory.other_or_errno().writes() {
            let (anywhere, ties) = (self.null(), self.foreign());
            let contact = self.contact(self.plain_referent(anywhere), anywhere.bits, ties);
            self.remember(Contact {
                writes: true,
                ..contact
            });
        }
    }

    /// Lets the environment pick one thing for the callee to do that some promise rules out.
    fn let_callee_act(
        &mut self,
        call: &ExternalCall<'a>,
        signature: Signature,
        is_pure: bool,
    ) -> Outcome {
        let pointers = Vec::from_iter(signature.arguments.iter().map(|it| it.pointer));
        let ties = self.pledge(self.depth(), signature);
        for (number, deed) in (0..).zip(Deed::all(pointers.len())) {
            let (pointer, ties) = match deed.argument() {
                None => (self.null(), Ties::default()),
                Some(at) if self.is_copied(call, at) => continue,
                Some(at) => match pointers[at] {
                    Some(pointer) => (pointer, ties[at]),
                    None => continue,
                },
            };
            let breaches = self.breaches_of(|it| it.check_deed(deed, call, pointer, ties));
            let is_ruled_out = breaches.iter().any(|it| self.counts(it));
            if self.callee_does(number, call, is_pure, is_ruled_out)? {
                self.attempt(deed, call, pointer)?;
                self.blame_callee(breaches)?;
            }
        }
        if !is_pure {
            self.let_callee_use_its_own_pointers(call)?;
        }
        self.close_pledges(self.depth());
        Ok(())
    }

    /// The environment may have kept the checked function's arguments, and pointers to what has escaped.
    fn let_callee_use_its_own_pointers(&mut self, call: &ExternalCall<'a>) -> Outcome {
        let mut known = Vec::new();
        for (index, param) in self.program.subject.params.iter().enumerate() {
            if param.ty.is_ptr() && !param.attrs.is_by_value() {
                let pointer = self.unknown_argument(index, Role::Any)?.scalar()?;
                known.push((OWN_ARGUMENTS + 2 * index as u64, pointer, None));
            }
        }
        for (index, window) in self.state.windows.iter().enumerate() {
            let start = self.pointer_to(window.object);
            let pointer = start.with_bits(start.bits.offset(window.offset));
            known.push((OWN_WINDOWS + 2 * index as u64, pointer, Some(window.len)));
        }
        for ((first, start, len), writes) in known.into_iter().cartesian_product([true, false]) {
            let (number, object) = (first + u64::from(writes), ObjectId::of(start.origin));
            let offset =
                self.world
                    .unknown(Unknown::Deed, self.state.event_index(number), OFFSET_BITS);
            let offset = offset.zero_extend(start.bits.width());
            let (mut ties, mut has_rival) = (Ties::default(), false);
            for (index, loan) in self.promises().unwrap_or_default().loans.iter().enumerate() {
                match loan.was_known {
                    _ if self.may_be_based_on(loan, object, start.bits).is_false() => {}
                    true => has_rival |= loan.terms.is_exclusive,
                    false => ties = ties | Ties::to(index).loosened(),
                }
            }
            if self.callee_does(number, call, false, has_rival)? {
                let pointer = start.with_bits(start.bits + offset);
                self.require(len.map_or(true.into(), |len| offset.ult(len)), Rule::Bounds)?;
                self.assume(
                    self.world
                        .block_at(start.bits)
                        .equals(self.world.block_at(pointer.bits)),
                    Rule::Bounds,
                )?;
                self.attempt(
                    Deed::Access {
                        argument: 0,
                        writes,
                    },
                    call,
                    pointer,
                )?;
                let contact = Contact {
                    writes,
                    len: Some(Term::word(1)),
                    ..self.contact(self.plain_referent(pointer), pointer.bits, ties)
                };
                let breaches = self.breaches_of(|it| it.make_contact(contact));
                self.blame_callee(breaches)?;
                self.remark_on(|it| match &it.remarks.breach {
                    Some(account) => account.clone(),
                    None => format!(
                        "the callee {} {} by a pointer of its own",
                        contact.verb(),
                        it.state.datum(it.world, it.program, &pointer.into())
                    ),
                });
            }
        }
        Ok(())
    }

    /// Poison that a callee reads, it branches on.
    fn blame_callee(&mut self, breaches: Vec<Breach>) -> Outcome {
        self.pending
            .breaches
            .extend(breaches.into_iter().map(|breach| Breach {
                penalty: Penalty::Undefined,
                account: breach.account.map(|it| format!("the callee {it}")),
                ..breach
            }));
        self.enforce()
    }

    fn is_copied(&self, call: &ExternalCall<'a>, index: usize) -> bool {
        let site = call.invocation.site.into_iter();
        site.flat_map(|it| self.argument_attributes(it, index))
            .any(|it| matches!(it, Attribute::ByVal(_)))
    }

    /// Whether the callee does the deed of this number: at this event or, if it is none, at every call.
    fn callee_does(
        &mut self,
        number: u64,
        call: &ExternalCall<'a>,
        is_pure: bool,
        is_ruled_out: bool,
    ) -> Outcome<bool> {
        let name = call.event.callee.as_ref().map_or("", |it| it.as_str());
        let always = u64::from(FxBuildHasher.hash_one(name) as u32 | 1 << 31) << 16 | number;
        let now = self.state.event_index(number);
        let mut proposed = self.world.proposed_deeds.borrow_mut();
        if is_ruled_out && self.parties.vigilance == Vigilance::Blames {
            proposed.insert(if is_pure { always } else { now });
        }
        let is_settled = self.world.oracle.borrow().is_some();
        let open = [always, now]
            .into_iter()
            .filter(|it| is_settled || proposed.contains(it));
        self.decide(Term::any(
            open.map(|index| self.world.unknown(Unknown::Deed, index, 1)),
        ))
    }

    /// The pointer to the first byte that some loan of this pointer `initializes`, if one does.
    fn first_initialised(&self, pointer: Scalar, ties: Ties) -> Scalar {
        let promises = self.promises().unwrap_or_default();
        let loans = promises.loans.iter().enumerate().rev();
        let mut own = loans.filter(|(at, loan)| ties.is_sure_of(*at) && loan.pointer == pointer);
        let first = own.find_map(|(_, loan)| loan.terms.initializes.first());
        pointer.with_bits(pointer.bits.offset(first.map_or(0, |it| it.0 as u64)))
    }

    fn check_deed(&mut self, deed: Deed, call: &ExternalCall<'a>, pointer: Scalar, ties: Ties) {
        let byte = |machine: &Self, pointer: Scalar, writes| Contact {
            writes,
            len: Some(Term::word(1)),
            ..machine.contact(machine.plain_referent(pointer), pointer.bits, ties)
        };
        let own_variable = |machine: &mut Self, writes| {
            let what = if writes {
                "writes a variable of its own"
            } else {
                "reads a variable of its own"
            };
            machine.check_elsewhere(writes, Certainty::Sure, what)
        };
        match deed {
            Deed::Access { writes, .. } => self.check_contact(&byte(self, pointer, writes)),
            // Only the first byte is the same place for two sides with different ranges.
            Deed::Inspect { .. } if self.first_initialised(pointer, ties) == pointer => {
                self.check_contact(&byte(self, pointer, false))
            }
            Deed::Inspect { .. } => {
                _ = self.breach((Rule::Initializes, Certainty::Possible), true, |_| {
                    String::new()
                })
            }
            Deed::Keep { part, .. } => {
                self.check_kept(ties, pointer, part);
                own_variable(self, true);
            }
            Deed::Free { .. } => {
                let contact = Contact {
                    len: None,
                    ..byte(self, pointer, true)
                };
                self.check_may_free(&contact);
                self.check_contact(&contact);
                self.check_divergence(call);
            }
            Deed::Elsewhere { writes } => own_variable(self, writes),
            Deed::Hidden { writes } => self.check_hidden_state(
                if writes { Access::Write } else { Access::Read },
                Certainty::Sure,
            ),
            Deed::Other(Conduct::DIVERGE) => self.check_divergence(call),
            Deed::Other(conduct) => {
                self.check_conduct(conduct, Certainty::Sure, |_| true);
                [false, true]
                    .into_iter()
                    .for_each(|writes| own_variable(self, writes));
            }
        }
    }

    fn check_divergence(&mut self, call: &ExternalCall<'a>) {
        self.check_conduct(Conduct::DIVERGE, Certainty::Sure, |_| true);
        let callers = self
            .strand()
            .frames
            .iter()
            .map(|it| &it.code.function.attrs);
        let must_progress = callers
            .chain([&call.attrs])
            .any(|it| it.has(&Attribute::MustProgress));
        let is_idle = must_progress && !call.event.powers.memory.inaccessiblemem.writes();
        self.breach((Rule::Conduct, Certainty::Possible), is_idle, |_| {
            "makes no progress".into()
        });
    }

    /// A deed has to be possible apart from the promises. A read that may give poison is followed by a branch.
    fn attempt(&mut self, deed: Deed, call: &ExternalCall<'a>, pointer: Scalar) -> Outcome {
        let writes = match deed {
            Deed::Access { writes, .. } => writes,
            Deed::Inspect { .. } => false,
            Deed::Free { .. } => true,
            Deed::Keep { .. } => return self.well_defined(pointer, Rule::Captures).map(drop),
            Deed::Elsewhere { .. } | Deed::Hidden { .. } | Deed::Other(_) => return Ok(()),
        };
        let place = self.reach(pointer, Term::word(1), 1, intent(writes))?;
        let referent = self.referent(pointer)?;
        let is_local =
            matches!(referent, Referent::Object(id) if self.state.objects[&id].is_stack());
        self.require(
            !(is_local && call.invocation.site.is_some_and(is_tail)),
            Rule::FunctionAttribute,
        )?;
        if !writes {
            self.well_defined(self.read_at(&place, 0, 1).used_again(), Rule::Branch)?;
        }
        if let Deed::Free { .. } = deed {
            let (start, is_on_heap) = match referent {
                Referent::Object(id) => (
                    self.state.objects[&id].base,
                    Term::boolean(self.state.objects[&id].family().is_some()),
                ),
                Referent::Block(block) => (
                    self.world.block_start(block),
                    self.world.block_is_heap(block),
                ),
            };
            self.require(is_on_heap & pointer.bits.equals(start), Rule::Free)?;
        }
        Ok(())
    }
}
