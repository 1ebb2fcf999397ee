//! Beginning and ending the pledges of calls, and what each instruction owes those in force.

use std::collections::BTreeSet;

use relive_ir::world::library::Routine;
use relive_ir::{
    Access, Attributes, BlockId, Call, CaptureSet, Coro, HeapOperation, Intrinsic, MemoryEffects,
    Name, Op, Ordering, Type,
};
use relive_term::{Scalar, Term, origin};

use super::state::{Loans, Terms};
use super::{Certainty, Conduct, Exit, Loan, Pledge, Ties, Vigilance};
use crate::Rule;
use crate::machine::{
    Machine, ObjectId, Outcome, Pc, Storage, Transfer, Value, calls_intrinsic, heap_operation,
};

/// A call, as far as its promises go.
pub(super) struct Signature {
    pub callee: Option<Name>,
    pub attributes: Attributes,
    pub arguments: Vec<Argument>,
    /// It may be passed pointers that get no loans: in a vector, or as variable arguments.
    pub hides_pointers: bool,
}

pub(super) struct Argument {
    /// Its value, if it is a pointer.
    pub pointer: Option<Scalar>,
    pub terms: Terms,
    pub ties: Ties,
}

/// The attributes that a call and its callee have in one place.
pub(crate) fn joined<'x>(lists: impl IntoIterator<Item = Option<&'x Attributes>>) -> Attributes {
    let all = lists.into_iter().flatten();
    Attributes(all.flat_map(|list| list.iter().cloned()).collect())
}

pub(super) fn is_vector_of_pointers(ty: &Type) -> bool {
    !ty.is_ptr() && ty.scalar().is_ptr()
}

pub(super) fn as_pointer(value: &Value, is_pointer: bool) -> Option<Scalar> {
    value.scalar().ok().filter(|_| is_pointer)
}

impl<'a> Machine<'_, 'a> {
    /// The number of calls in the running strand.
    pub(super) fn depth(&self) -> usize {
        self.state.strands.last().map_or(0, |it| it.frames.len())
    }

    /// Holds the instruction that is about to run to the promises in force.
    pub(crate) fn before_instruction(&mut self) -> Outcome {
        let op = &self.instruction().op;
        if let Some(call) = op.as_call() {
            self.check_assumptions(call)?;
        }
        if self.parties.vigilance == Vigilance::Exempt {
            return Ok(());
        }
        if let Some(call) = op.as_call() {
            self.mind_builtin(call)?;
        }
        if self.promises().is_some() {
            self.follow_ties(op)?;
            match op {
                Op::Ret { value } => self.mind_return(value.as_ref())?,
                Op::Fence { atomic } => self.mind_ordering(atomic.ordering, Access::ReadWrite),
                _ => self.mind_volatile(op)?,
            }
        }
        self.enforce()
    }

    /// Ends the pledge of a call that had no frame, and begins that of one which has just got its own.
    pub(crate) fn after_step(&mut self) -> Outcome {
        if self.pending.passed.take().is_some() {
            self.close_pledges(self.depth());
        }
        let start = Pc {
            block: BlockId::ENTRY,
            index: 0,
        };
        let has_entered = self.state.frame().is_some_and(|frame| {
            frame.pc == start && matches!(frame.transfer, Transfer::NotBegun) && !frame.is_resumed()
        });
        if self.parties.vigilance == Vigilance::Exempt || !has_entered || self.state.event.is_some()
        {
            return Ok(());
        }
        self.pledge_frame();
        self.enforce()
    }

    fn pledge_frame(&mut self) {
        let (function, depth) = (self.frame().code.function, self.depth() - 1);
        let caller = depth.checked_sub(1).map(|it| &self.strand().frames[it]);
        let site = caller.and_then(|frame| frame.code.at(frame.pc).op.as_call());
        let site = site.filter(|call| !calls_intrinsic(call));
        let mut arguments = Vec::new();
        for (index, param) in function.params.iter().enumerate() {
            let passed = site.and_then(|call| call.args.get(index));
            let attributes = joined([Some(&param.attrs), passed.map(|it| &it.attrs)]);
            let value = self.frame().values.get(&param.id);
            let pointer = value.and_then(|it| as_pointer(it, param.ty.is_ptr()));
            // What a call says of a `byval` argument may be about the original, and not the copy.
            let mut terms =
                match attributes.is_by_value() && self.parties.vigilance != Vigilance::Avoids {
                    true => Terms::of(&param.attrs, self.program.module),
                    false => Terms::of(&attributes, self.program.module),
                };
            // No other pointer leads to the memory behind the checked function's `noalias` parameters.
            terms.is_exclusive &= depth > 0 || !pointer.is_some_and(|it| self.is_own_object(it));
            let ties = match passed {
                _ if attributes.is_by_value() => Ties::default(),
                Some(passed) => self.ties_at(depth - 1, &passed.operand),
                None => self.foreign(),
            };
            arguments.push(Argument {
                pointer,
                terms,
                ties,
            });
        }
        for surplus in site
            .iter()
            .flat_map(|call| call.args.iter().skip(function.params.len()))
        {
            let terms = Terms::of(&surplus.attrs, self.program.module);
            self.doubt(Rule::Effects, terms != Terms::ANY);
            self.leak(
                self.ties_at(depth - 1, &surplus.operand),
                None,
                CaptureSet::ALL,
            );
        }
        let signature = Signature {
            callee: Some(function.name.clone()),
            attributes: joined([Some(&function.attrs), site.map(|it| &it.attrs)]),
            arguments,
            hides_pointers: function.varargs
                || (function.params.iter()).any(|it| is_vector_of_pointers(&it.ty)),
        };
        let ties = self.pledge(depth, signature);
        if self.parties.vigilance == Vigilance::Records {
            self.open_accounts();
        }
        for (index, param) in function.params.iter().enumerate() {
            self.set_ties(param.id, ties[index]);
        }
        if let (Some(promises), Some(pledge)) = (self.promises(), self.own_pledge()) {
            for (_, loan) in promises.loans_of(pledge) {
                self.write_back(loan, ties[loan.parameter]);
            }
        }
        let frames = &self.strand().frames[..depth];
        if let Some(earlier) = frames
            .iter()
            .position(|it| it.code.id == self.frame().code.id)
        {
            self.check_conduct(Conduct::RECURSE, Certainty::Sure, |it| it.depth >= earlier);
        }
    }

    fn is_own_object(&self, pointer: Scalar) -> bool {
        let object = ObjectId::of(pointer.origin).map(|id| &self.state.objects[&id]);
        object.is_some_and(|it| {
            matches!(
                it.storage,
                Storage::NoAlias {
                    by_caller: true,
                    ..
                }
            )
        })
    }

    /// Puts the promises of a call at this depth in force. Gives the ties of its parameters.
    pub(super) fn pledge(&mut self, depth: usize, mut signature: Signature) -> Vec<Ties> {
        if self.parties.vigilance == Vigilance::Records {
            let is_subject = depth == 0 && self.strand().is_first;
            signature.attributes.clear();
            for Argument { terms, .. } in &mut signature.arguments {
                *terms = Terms {
                    is_exclusive: terms.is_exclusive && !is_subject,
                    ..Terms::ANY
                };
            }
        }
        let mut effects = signature.attributes.memory_effects();
        if signature.hides_pointers {
            // What seems to be other memory may be an argument's.
            effects.other = match self.parties.vigilance {
                Vigilance::Avoids => effects.other.intersect(effects.argmem),
                _ => effects.other.union(effects.argmem),
            };
            let mut hidden = signature.arguments.iter().filter(|it| it.pointer.is_none());
            self.doubt(Rule::Effects, hidden.any(|it| it.terms != Terms::ANY));
        }
        let rules_out = Conduct::ruled_out_by(&signature.attributes);
        let is_lent = |it: &Argument| {
            it.pointer.is_some()
                && (it.terms != Terms::ANY
                    || effects.argmem.intersect(effects.other) != Access::ReadWrite)
        };
        let mut ties = Vec::from_iter(signature.arguments.iter().map(|it| it.ties));
        let count = signature.arguments.iter().filter(|it| is_lent(it)).count();
        if effects == MemoryEffects::ANY && rules_out.is_empty() && count == 0 {
            return ties;
        }
        if self.promises().map_or(0, |it| it.loans.len()) + count > Loans::BITS as usize {
            self.doubt(Rule::Effects, true);
            self.give_up_on(&signature);
            return ties;
        }
        // A proof gains little from knowing that a pointer has not leaked, and could merge less.
        let has_leaked = self.parties.vigilance == Vigilance::Excuses;
        let escaped = Vec::from_iter(self.state.windows.iter().map(|it| it.object));
        let promises = self.promises_mut();
        let pledge = promises.pledges.len();
        promises.pledges.push(Pledge {
            depth,
            callee: signature.callee,
            effects,
            rules_out,
            made: BTreeSet::new(),
            began_at: Some(promises.history.len()),
        });
        for (parameter, argument) in signature.arguments.into_iter().enumerate() {
            if let Some(pointer) = argument.pointer.filter(|_| is_lent(&argument)) {
                ties[parameter] = ties[parameter] | Ties::to(promises.loans.len());
                promises.loans.push(Loan {
                    pledge,
                    parameter,
                    pointer,
                    terms: argument.terms,
                    has_leaked,
                    was_known: ObjectId::of(pointer.origin).is_none_or(|id| escaped.contains(&id)),
                });
            }
        }
        ties
    }

    pub(super) fn close_pledges(&mut self, depth: usize) {
        if self.promises().is_some() {
            let promises = self.promises_mut();
            promises.close(depth);
            if promises.pledges.is_empty() {
                self.strand_mut().promises = None;
            }
        }
    }

    /// The pledge of the running call, with its place.
    pub(super) fn own_pledge(&self) -> Option<usize> {
        let promises = self.promises()?;
        let depth = self.depth().checked_sub(1)?;
        promises.pledges.iter().position(|it| it.depth == depth)
    }

    /// The running call is about to end. This makes no decision.
    pub(crate) fn end_pledge(&mut self, exit: Exit) -> Outcome {
        if let Some(pledge) = self.own_pledge() {
            self.forget_what_may_die(pledge);
            self.check_what_is_left_behind(pledge);
            self.poison_the_dead(pledge, exit);
        }
        self.close_pledges(self.depth().saturating_sub(1));
        self.enforce()
    }

    fn mind_return(&mut self, value: Option<&relive_ir::Operand>) -> Outcome {
        let (Some(promises), depth) = (self.promises(), self.depth() - 1) else {
            return Ok(());
        };
        let ties = value.map(|it| self.ties_of(it)).unwrap_or_default();
        self.pending.result = Some(promises.outliving(ties, depth));
        let Some(pledge) = self.own_pledge() else {
            return Ok(());
        };
        if let Some(value) = value.filter(|_| ties != Ties::default()) {
            let scalar = self.peek(value)?.scalar().ok();
            self.check_result_is_not_captured(pledge, ties, scalar);
        }
        self.initialise_the_rest(pledge)
    }

    /// What intrinsics and allocators do without an access.
    fn mind_builtin(&mut self, call: &'a Call) -> Outcome {
        let has_promises = self.promises().is_some();
        match Intrinsic::called_by(call) {
            Some(intrinsic) if intrinsic.is_transfer() => self.pledge_transfer(call)?,
            _ if !has_promises => {}
            Some(intrinsic) if intrinsic.is_marker() => self.mind_marker(call)?,
            Some(Intrinsic::Coro(Coro::SubfnAddr | Coro::Done)) => {}
            Some(Intrinsic::Coro(coro)) => {
                self.lose_track();
                let implied = Intrinsic::Coro(coro).implied_attributes(&call.function_type());
                if implied.function.memory_effects().other != Access::None {
                    self.check_hidden_state(Access::ReadWrite, Certainty::Possible);
                }
            }
            Some(_) => {}
            None => {
                let caller = self.frame().code.function;
                if let Some(operation) = heap_operation(self.program.module, caller, call) {
                    let certainty = match operation {
                        HeapOperation::Allocate(_) => Certainty::Likely,
                        _ => Certainty::Possible,
                    };
                    self.check_hidden_state(Access::Write, certainty);
                } else if self.program.module.routine(caller, call) == Some(Routine::Reallocate) {
                    self.check_hidden_state(Access::ReadWrite, Certainty::Possible);
                }
            }
        }
        Ok(())
    }

    /// A memory intrinsic is held to what its call says that it reads and writes.
    fn pledge_transfer(&mut self, call: &'a Call) -> Outcome {
        let mut arguments = Vec::new();
        for argument in &call.args {
            let value = self.peek(&argument.operand)?;
            arguments.push(Argument {
                pointer: as_pointer(&value, argument.operand.ty.is_ptr()),
                terms: Terms {
                    access: argument.attrs.pointer_access(),
                    ..Terms::ANY
                },
                ties: self.ties_of(&argument.operand),
            });
        }
        let signature = Signature {
            callee: call.callee_name().cloned(),
            attributes: call.attrs.clone(),
            arguments,
            hides_pointers: false,
        };
        self.pending.passed = Some(self.pledge(self.depth(), signature));
        Ok(())
    }

    /// An atomic access of shared memory, or a fence, may let this thread's accesses be ordered with another's.
    pub(super) fn mind_ordering(&mut self, ordering: Ordering, access: Access) {
        use Ordering::{AcqRel, Acquire, Release, SeqCst};
        let acquires = matches!(ordering, Acquire | AcqRel | SeqCst) && access.reads();
        let releases = matches!(ordering, Release | AcqRel | SeqCst) && access.writes();
        let is_threaded = self
            .instruction()
            .op
            .atomic()
            .is_some_and(|it| it.scope.is_none());
        let certainty = match is_threaded {
            true => Certainty::Likely,
            false => Certainty::Possible,
        };
        for (applies, writes) in [(acquires, true), (releases, false)] {
            if applies {
                self.check_elsewhere(writes, certainty, "orders other threads' accesses");
                self.check_conduct(Conduct::SYNCHRONISE, certainty, |_| true);
            }
        }
    }

    /// Names a pledge for a reader.
    pub(crate) fn holder(&self, pledge: &Pledge) -> String {
        let name = pledge.callee.as_ref();
        name.map_or_else(|| "the callee".into(), |name| format!("@{name}"))
    }

    /// Names a loan for a reader.
    pub(crate) fn borrower(&self, pledge: &Pledge, loan: &Loan) -> String {
        let frame = self.strand().frames.get(pledge.depth);
        let function = frame.map(|it| it.code.function);
        let name = function.map(|it| format!("%{}", it[it.params[loan.parameter].id].name));
        let name = name.unwrap_or_else(|| format!("argument {}", loan.parameter + 1));
        format!("{name} of {}", self.holder(pledge))
    }

    /// When a value that is not surely based on a loan may still be: it has to point into the same thing.
    pub(crate) fn may_be_based_on(
        &self,
        loan: &Loan,
        object: Option<ObjectId>,
        address: Term,
    ) -> Term {
        let block_of = |object: Option<ObjectId>, address| match object {
            Some(id) => self.state.objects.get(&id).and_then(|it| it.block()),
            None => Some(self.world.block_at(address)),
        };
        let own = ObjectId::of(loan.pointer.origin);
        match (block_of(own, loan.pointer.bits), block_of(object, address)) {
            _ if own.is_some() && object.is_some() => Term::boolean(own == object),
            // Of a choice between locals, the block is only a guess.
            _ if own.is_none() && origin::may_be_local(loan.pointer.origin) => true.into(),
            (Some(own), Some(other)) => own.equals(other),
            // A pointer from outside may lead to an object that has escaped.
            _ => Term::boolean(
                own.or(object)
                    .is_some_and(|id| self.state.is_reachable_from_outside(id)),
            ),
        }
    }
}
