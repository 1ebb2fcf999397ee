//! The things that a callee of the environment's may do against a promise.
//!
//! Its body is unknown, so whether it breaks one is the environment's choice. It does so only in a
//! [world that tests them](crate::machine::World::tests_promises).

use std::hash::BuildHasher;

use itertools::Itertools;
use relive_ir::{Access, Attribute, CaptureSet};
use relive_term::{Role, Scalar, Term, Unknown};
use rustc_hash::FxBuildHasher;

use super::pledges::Signature;
use super::{Breach, Certainty, Conduct, Contact, Penalty, Ties, Vigilance};
use crate::Rule;
use crate::machine::{ExternalCall, Intent, Machine, ObjectId, Outcome, Referent, is_tail};

/// The numbers of the deeds through the environment's own pointers start here, two for each.
const OWN_ARGUMENTS: u64 = 1 << 14;
const OWN_WINDOWS: u64 = 1 << 15;
/// Such a deed is about one of the first bytes.
const OFFSET_BITS: u32 = 12;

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
    /// Lets the environment pick one thing for the callee to do that some promise rules out.
    pub(super) fn let_callee_act(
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

    pub(super) fn is_copied(&self, call: &ExternalCall<'a>, index: usize) -> bool {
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
            Deed::Inspect { .. } => self.doubt(Rule::Initializes, true),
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
        self.doubt(Rule::Conduct, is_idle);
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
