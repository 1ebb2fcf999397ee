//! Which pointers are *based on* which loans.
//!
//! A provenance names a whole object, but a promise is about one copy of a pointer. So each value has
//! [`Ties`], which follow it through registers, and through allocas whose address is not taken. Once a
//! copy has gone anywhere else, every pointer that comes from anywhere else may be based on it.

use relive_ir::{CaptureSet, CastOp, IntPredicate, LocalId, Op, Operand, Type};
use relive_term::{Scalar, Taint, Term};

use super::{Contact, Ties, Vigilance};
use crate::Rule;
use crate::machine::{Machine, ObjectId, Outcome, Value};

fn may_hold_a_pointer(ty: &Type) -> bool {
    !matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Void)
}

fn is_steady(term: Term) -> bool {
    !term.has(Taint::UNDEF) && !term.has(Taint::MAYBE_UNDEF)
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn foreign(&self) -> Ties {
        self.promises().map(|it| it.foreign()).unwrap_or_default()
    }

    /// The ties of an operand of the call at this depth.
    pub(super) fn ties_at(&self, depth: usize, operand: &Operand) -> Ties {
        let (Some(promises), Some(local)) = (self.promises(), operand.as_local()) else {
            return Ties::default();
        };
        // The values that cross a suspend have lost theirs.
        let is_resumed = self.strand().frames[depth].is_resumed();
        let lost = (is_resumed && may_hold_a_pointer(&operand.ty)).then(|| promises.foreign());
        let known = promises.ties.get(&(depth, local)).copied();
        known.or(lost).unwrap_or_default()
    }

    pub(crate) fn ties_of(&self, operand: &Operand) -> Ties {
        self.ties_at(self.depth() - 1, operand)
    }

    pub(crate) fn set_ties(&mut self, local: LocalId, ties: Ties) {
        let key = (self.depth() - 1, local);
        let known = self.promises().and_then(|it| it.ties.get(&key).copied());
        if ties != Ties::default() {
            self.promises_mut().ties.insert(key, ties);
        } else if known.is_some() {
            self.promises_mut().ties.remove(&key);
        }
    }

    /// The value of an operand, which this does not count as a use.
    pub(super) fn peek(&mut self, operand: &Operand) -> Outcome<Value> {
        let held = operand
            .as_local()
            .and_then(|it| self.frame().values.get(&it));
        held.cloned().map_or_else(|| self.operand(operand), Ok)
    }

    /// Works out the ties of the result of an operation that only computes.
    pub(super) fn follow_ties(&mut self, op: &Op) -> Outcome {
        let ties = match op {
            Op::Alloca { .. } => Ties::default(),
            Op::GetElementPtr { base: value, .. }
            | Op::Freeze { value }
            | Op::Cast {
                op: CastOp::Bitcast | CastOp::AddrSpaceCast | CastOp::ZExt | CastOp::SExt,
                value,
                ..
            } => self.ties_of(value),
            Op::Cast {
                op: cast @ (CastOp::PtrToInt | CastOp::PtrToAddr),
                value,
                to,
                ..
            } => self.take_address(value, *cast == CastOp::PtrToInt, to)?,
            Op::ICmp {
                predicate,
                lhs,
                rhs,
                ..
            } if lhs.ty.scalar().is_ptr() => {
                let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                self.compare_with(lhs, rhs, is_equality)?
                    | self.compare_with(rhs, lhs, is_equality)?
            }
            Op::Select { .. } => self.choose_ties(op)?,
            Op::Resume { value } => {
                self.leak(self.ties_of(value), None, CaptureSet::ALL);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.pending.result = Some(ties);
        Ok(())
    }

    fn choose_ties(&mut self, select: &Op) -> Outcome<Ties> {
        let [condition, yes, no] = Vec::from_iter(select.operands())[..] else {
            return Ok(self.foreign());
        };
        let (yes, no) = (self.ties_of(yes), self.ties_of(no));
        Ok(match self.peek(condition)? {
            Value::Scalar(condition) if yes != no && is_steady(condition.bits) => {
                if self.decide(condition.bits)? {
                    yes
                } else {
                    no
                }
            }
            _ => yes.or_else(no),
        })
    }

    /// The loans that `ties` are sure of, and of which no one may learn this much.
    fn secrets(&self, ties: Ties, part: CaptureSet) -> Ties {
        let promises = self.promises().unwrap_or_default();
        let loans = promises.loans.iter().enumerate();
        let secret = loans
            .filter(|(at, loan)| ties.is_sure_of(*at) && !loan.terms.captures.other.contains(part));
        Ties {
            tells: secret.map(|(at, _)| 1 << at).sum(),
            ..Ties::default()
        }
    }

    fn take_address(&mut self, pointer: &Operand, exposes: bool, to: &Type) -> Outcome<Ties> {
        let (ties, value) = (self.ties_of(pointer), self.peek(pointer)?.scalar().ok());
        match exposes {
            true => self.leak(ties, value, CaptureSet::ALL),
            false => self.doubt_capture(ties, value, CaptureSet::ADDRESS),
        }
        let is_whole = matches!(*to, Type::Int(width) if width >= self.state.layout.pointer_bits);
        let told = self.secrets(ties, CaptureSet::ADDRESS_IS_NULL);
        Ok(if is_whole { told } else { Ties::default() })
    }

    /// A comparison gives something away of `pointer`, unless `other` moves along with it.
    fn compare_with(
        &mut self,
        pointer: &Operand,
        other: &Operand,
        is_equality: bool,
    ) -> Outcome<Ties> {
        let (mut ties, theirs) = (self.ties_of(pointer), self.ties_of(other));
        ties.possibly &= !(ties.surely & theirs.surely);
        ties.surely &= !theirs.possibly;
        let (Ok(own), Ok(other)) = (self.peek(pointer)?.scalar(), self.peek(other)?.scalar())
        else {
            self.doubt_capture(ties, None, CaptureSet::ADDRESS);
            return Ok(Ties::default());
        };
        let part = match is_equality && other.bits.value() == Some(0) {
            true if self.is_never_null(pointer) => return Ok(Ties::default()),
            true => CaptureSet::ADDRESS_IS_NULL,
            false => CaptureSet::ADDRESS,
        };
        self.doubt_capture(ties, Some(own), part);
        // Two pointers that differ may do so wherever the loan lies.
        let (told, are_equal) = (self.secrets(ties, part), own.bits.equals(other.bits));
        let is_telling = told != Ties::default()
            && is_equality
            && self.parties.vigilance == Vigilance::Blames
            && is_steady(are_equal)
            && self.decide(are_equal)?;
        Ok(if is_telling { told } else { Ties::default() })
    }

    fn is_never_null(&self, pointer: &Operand) -> bool {
        let mut params = self.frame().code.function.params.iter();
        let param = params.find(|it| Some(it.id) == pointer.as_local());
        param.is_some_and(|it| {
            ["nonnull", "dereferenceable"]
                .iter()
                .any(|word| it.attrs.keyword(word).is_some())
        })
    }

    /// The step may capture this part of each loan that a value may be based on.
    pub(super) fn doubt_capture(&mut self, ties: Ties, value: Option<Scalar>, part: CaptureSet) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans.iter().enumerate() {
            if ties.may_have(index) && !loan.terms.captures.other.contains(part) {
                let when = self.is_tied(index, ties, value);
                self.doubt(Rule::Captures, when);
            }
        }
    }

    /// When a value with these ties may be based on a loan.
    pub(crate) fn is_tied(&self, loan: usize, ties: Ties, value: Option<Scalar>) -> Term {
        match (self.promises(), value) {
            (Some(promises), Some(value)) if ties.may_have(loan) && !ties.is_sure_of(loan) => self
                .may_be_based_on(
                    &promises.loans[loan],
                    ObjectId::of(value.origin),
                    value.bits,
                ),
            _ => Term::boolean(ties.may_have(loan)),
        }
    }

    /// This part of a value goes where the machine does not follow it.
    pub(super) fn leak(&mut self, ties: Ties, value: Option<Scalar>, part: CaptureSet) {
        if ties.possibly != 0 {
            self.doubt_capture(ties, value, part);
            self.promises_mut().note_leak(ties);
        }
    }

    /// A coroutine's intrinsic may carry any value of the running call, and any local, to another.
    pub(super) fn lose_track(&mut self) {
        let (depth, promises) = (self.depth() - 1, self.promises_mut());
        let own = promises.ties.iter().filter(|((own, _), _)| *own == depth);
        let held = own.map(|(_, ties)| ties).chain(promises.stashes.values());
        let all = held.fold(Ties::default(), |all, &ties| all | ties);
        promises.stashes.clear();
        promises.note_leak(all);
    }

    /// Keeps the ties of what an access of the current instruction reads or writes.
    pub(super) fn follow_through_memory(&mut self, contact: &mut Contact) -> Outcome {
        let op = &self.instruction().op;
        let is_hidden = |id: &ObjectId| !self.state.objects[id].is_address_taken();
        let (local, offset) = (contact.object.filter(is_hidden), contact.at.as_word());
        let slot = local.zip(offset);
        let moves_pointer = match op {
            Op::Load { ty, .. } => ty.is_ptr(),
            Op::Store { value, .. } => value.ty.is_ptr(),
            _ => false,
        };
        let (promises, size) = (
            self.promises().unwrap_or_default(),
            self.state.layout.pointer_size(),
        );
        for (&key, &ties) in promises
            .stashes
            .iter()
            .filter(|(key, _)| Some(key.0) == local)
        {
            let is_apart = |len| {
                contact
                    .at
                    .apart_from(len, Term::word(key.1), Term::word(size))
            };
            if Some(key) == slot && moves_pointer {
                self.pending.result = Some(ties);
            } else if contact.len.is_some_and(|len| is_apart(len).is_true()) {
                continue;
            } else {
                self.leak(ties, None, CaptureSet::ALL);
            }
            if contact.writes {
                self.promises_mut().stashes.remove(&key);
            }
        }
        let stored = match op {
            Op::Store { value, .. } | Op::AtomicRmw { value, .. } => value,
            Op::CmpXchg(exchange) if contact.writes => &exchange.new,
            _ => return Ok(()),
        };
        let ties = self.ties_of(stored);
        if ties == Ties::default() {
            return Ok(());
        }
        let value = self.peek(stored)?.scalar().ok();
        match slot.filter(|_| moves_pointer) {
            Some(key) => _ = self.promises_mut().stashes.insert(key, ties),
            None => self.leak(ties, value, CaptureSet::ALL),
        }
        if matches!(op, Op::Store { .. }) {
            (contact.stored, contact.value) = (ties, value);
        }
        Ok(())
    }

    /// Gives the result of the current instruction its ties, and any poison that a broken promise leaves.
    pub(crate) fn tie_result(&mut self, result: LocalId, value: Value) -> Value {
        let instruction = self.instruction();
        if self.promises().is_some() {
            let ties = self.pending.result.take().unwrap_or_else(|| {
                let call = instruction.op.as_call();
                let returned = call.and_then(|call| call.arg(self.returned_argument(call)?));
                match returned {
                    Some(argument) => self.ties_of(argument),
                    None if !may_hold_a_pointer(&self.frame().code.function[result].ty) => {
                        Ties::default()
                    }
                    None if instruction.op.memory_access().is_some() => self.foreign(),
                    None => self.made_from_operands(&instruction.op),
                }
            });
            self.set_ties(result, ties);
        }
        match (self.pending.poison, &instruction.op) {
            (Some(poison), Op::Load { .. }) => {
                let poisoned = value.try_map(&mut |it| Ok(it.poisoned_if(poison)));
                poisoned.unwrap_or(value)
            }
            _ => value,
        }
    }

    /// The ties of a value that may have been made from any operand, or from whatever has leaked.
    pub(super) fn made_from_operands(&self, op: &Op) -> Ties {
        let is_kept = |position: usize| match op.use_at(position) {
            relive_ir::Use::Argument(call, index) => {
                let mut lists = self.program.module.stated_attributes(call, index);
                lists.all(|it| it.captures().ret != CaptureSet::NONE)
            }
            _ => true,
        };
        let operands = op.operands().enumerate().filter(|(at, _)| is_kept(*at));
        operands.fold(self.foreign(), |all, (_, it)| {
            all | self.ties_of(it).loosened()
        })
    }
}
