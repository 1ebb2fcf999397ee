//! Floating-point operations: their flags, and the choices that they leave open.

use relive_ir::{
    Call, CastOp, FastMath, FloatClasses, FloatFunction, FloatKind, FloatOp, FloatPredicate,
    Intrinsic, Name, Type,
};
use relive_term::{Arithmetic, Format, Nans, Scalar, Taint, Term};

use super::classes::float_kind;
use crate::Rule;
use crate::machine::{Machine, Outcome, Value, calls_intrinsic, unsupported};
use crate::trace::format_of;

/// A step can name only so many choices, and each lane may need a few.
const MAX_LANES: u32 = 1024;

/// What an instruction or an intrinsic does with floating-point numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Binary(FloatOp),
    Neg,
    Compare(FloatPredicate),
    Cast(CastOp),
    Function(FloatFunction),
}

/// An operation with its flags, the type of its first operand, and that of its result.
#[derive(Clone, Copy, Hash)]
pub struct FloatOperation<'t> {
    pub operation: Operation,
    pub flags: FastMath,
    pub from: &'t Type,
    pub to: &'t Type,
}

/// How a number is made of some operands. Flags allow rewrites of that, and not of another way to the same number.
#[derive(Clone, Copy, Hash)]
pub enum Recipe<'n> {
    /// The normal form of an operation, up to its sign.
    Arithmetic(Arithmetic, Format),
    /// An operation as it is written, with the format of its operands.
    Written(Operation, Format),
    /// A call, with its callee if that is named.
    Call(Option<&'n Name>),
}

impl Operation {
    /// Whether its first two operands may change places.
    pub(crate) fn commutes(self) -> bool {
        use FloatFunction as F;
        match self {
            Self::Binary(op) => matches!(op, FloatOp::FAdd | FloatOp::FMul),
            Self::Function(F::Fma | F::FMulAdd | F::MinNum | F::MaxNum) => true,
            Self::Function(F::Minimum | F::Maximum | F::MinimumNum | F::MaximumNum) => true,
            _ => false,
        }
    }

    /// Whether it only reads bits or changes the sign, and so is the same in any environment.
    pub(super) fn is_bitwise(self) -> bool {
        use FloatFunction::{CopySign, Fabs, IsClass};
        matches!(self, Self::Neg | Self::Function(Fabs | CopySign | IsClass))
    }

    /// Whether it gives an integer that is poison for some numbers.
    pub fn may_overflow(self) -> bool {
        matches!(self, Self::Cast(CastOp::FpToSi | CastOp::FpToUi))
    }

    /// How many of its operands, from the first on, have the type of the first.
    fn alike(self, operands: usize) -> usize {
        use FloatFunction::{IsClass, Ldexp, Powi};
        match self {
            Self::Function(IsClass | Ldexp | Powi) => 1,
            _ => operands,
        }
    }
}

impl FloatOperation<'_> {
    /// Whether it may give different bits for the same operands, as when it picks a NaN or fuses.
    pub fn has_choices(self) -> bool {
        use FloatFunction::{LLRint, LLRound, LRint, LRound};
        let is_float = |ty| float_kind(ty).is_some();
        self.flags != FastMath::default()
            || (is_float(self.from) && is_float(self.to) && !self.operation.is_bitwise())
            || matches!(
                self.operation,
                Operation::Function(LRound | LLRound | LRint | LLRint)
            )
    }

    pub fn refuse<T>(self) -> Outcome<T> {
        let name = match self.operation {
            Operation::Binary(op) => op.keyword().into(),
            Operation::Neg => "fneg".into(),
            Operation::Compare(_) => "fcmp".into(),
            Operation::Cast(op) => op.keyword().into(),
            Operation::Function(function) => Intrinsic::Float(function).name(),
        };
        let ty = self.from.scalar();
        unsupported(format_args!("the value of this `{name}` on {ty}"))
    }
}

impl Machine<'_, '_> {
    /// One lane of a floating-point operation.
    pub(crate) fn float(&mut self, it: FloatOperation<'_>, args: &[Scalar]) -> Outcome<Scalar> {
        refuse_long_vector(it.to)?;
        let flags = it.flags.spelled_out();
        let result = match self.exact(FloatOperation { flags, ..it }, args)? {
            Some(result) => result,
            None => {
                let mut flags = flags;
                (flags.nnan, flags.ninf) = (false, false);
                let (from, to) = (it.from.scalar(), it.to.scalar());
                let bare = FloatOperation {
                    flags,
                    from,
                    to,
                    ..it
                };
                let result = self.parties.outside.float(self, bare, args);
                result.or_else(|stop| self.refuse_environment().and(Err(stop)))?
            }
        };
        let mut poison = Term::any(args.iter().map(|it| it.poison));
        for arg in &args[..it.operation.alike(args.len())] {
            poison = poison | self.breaks_fast_math(flags, it.from, arg.bits)?;
        }
        Ok(result.poisoned_if(poison | self.breaks_fast_math(flags, it.to, result.bits)?))
    }

    /// Whether `bits`, a scalar of a value of type `ty`, is what `nnan` or `ninf` rules out.
    fn breaks_fast_math(&mut self, flags: FastMath, ty: &Type, bits: Term) -> Outcome<Term> {
        let excluded = flags.excluded();
        match float_kind(self.program.module.resolve(ty)) {
            Some(kind) if !excluded.is_empty() && self.applies(Rule::PoisonFlag) => {
                self.is_of_classes(kind, bits, excluded)
            }
            _ => Ok(false.into()),
        }
    }

    /// Whether a `select` is poison for the class of an arm, whichever it takes.
    pub(crate) fn arm_breaks(
        &mut self,
        flags: FastMath,
        ty: &Type,
        arms: [Scalar; 2],
    ) -> Outcome<Term> {
        if flags.excluded().is_empty() || !self.parties.chooser.minds_unused_arm(self) {
            return Ok(false.into());
        }
        let [yes, no] = arms.map(|it| self.breaks_fast_math(flags, ty, it.bits));
        Ok(yes? | no?)
    }

    /// The flags of a `select`, a `phi` or a call, on the value that it gives.
    pub(crate) fn apply_fast_math(
        &mut self,
        flags: FastMath,
        ty: &Type,
        value: Value,
    ) -> Outcome<Value> {
        let flags = flags.spelled_out();
        if flags.excluded() == FloatClasses::empty() && !flags.nsz {
            return Ok(value);
        }
        let format = self.flagged_format(ty, &value)?;
        value.try_map(&mut |scalar| {
            let breaks = self.breaks_fast_math(flags, ty, scalar.bits)?;
            let bits = match flags.nsz {
                true => self.either_zero(format, scalar.bits),
                false => scalar.bits,
            };
            Ok(scalar.with_bits(bits).poisoned_if(breaks))
        })
    }

    fn flagged_format(&self, ty: &Type, value: &Value) -> Outcome<Format> {
        match float_kind(self.program.module.resolve(ty)).and_then(format_of) {
            Some(format) if value.scalars().len() <= MAX_LANES as usize => Ok(format),
            _ => unsupported(format_args!("a fast-math flag on a value of type {ty}")),
        }
    }

    /// With `nsz`, a callee may get either zero for one that it is passed.
    pub(crate) fn pass_with_flags(
        &mut self,
        call: &Call,
        ty: &Type,
        value: Value,
    ) -> Outcome<Value> {
        if !call.fast_math.spelled_out().nsz || calls_intrinsic(call) || float_kind(ty).is_none() {
            return Ok(value);
        }
        let format = self.flagged_format(ty, &value)?;
        value.try_map(&mut |it| Ok(it.with_bits(self.either_zero(format, it.bits))))
    }

    /// The flags of a call that is not of an intrinsic, on its result.
    pub(crate) fn return_with_flags(&mut self, call: &Call, mut value: Value) -> Outcome<Value> {
        let flags = call.fast_math;
        if flags == FastMath::default() || calls_intrinsic(call) {
            return Ok(value);
        }
        let (mut poison, mut operands) = (Term::boolean(false), Vec::new());
        for arg in call.args.iter().filter(|_| flags.minds_operands()) {
            let ty = &arg.operand.ty;
            for Scalar { bits, .. } in self.operand(&arg.operand)?.scalars() {
                poison = poison | self.breaks_fast_math(flags, ty, bits)?;
                // An argument that is undef does not make the result so.
                if float_kind(ty).is_some() && !bits.has(Taint::UNDEF) {
                    operands.push(bits.varies().select(bits.like(0), bits));
                }
            }
        }
        self.flagged_format(&call.return_type, &value)?;
        let recipe = Recipe::Call(call.callee_name());
        value = value.try_map(&mut |it| {
            let bits = self.approximate(flags, recipe, &operands, it.bits);
            Ok(it.with_bits(bits).poisoned_if(poison))
        })?;
        self.apply_fast_math(flags, &call.return_type, value)
    }

    /// What an operation gives in place of `exact`, if its flags let it be rewritten.
    pub(super) fn approximate(
        &mut self,
        flags: FastMath,
        recipe: Recipe<'_>,
        operands: &[Term],
        exact: Term,
    ) -> Term {
        match flags.rewrites() {
            rewrites if rewrites.is_empty() => exact,
            rewrites => self
                .parties
                .outside
                .approximate(self, rewrites, recipe, operands, exact),
        }
    }

    /// One of `nans`. Like the two choices below, it takes its index even if nothing is left to choose, so that
    /// later ones have the same names in a replay.
    pub(super) fn any_nan(&mut self, nans: &Nans) -> Term {
        let index = self.next_index();
        if nans.format().is_nan(nans.number()).is_false() {
            return self.note_number(nans.number());
        }
        let result = self.parties.chooser.nan(self, index, nans);
        self.note_number(result)
    }

    /// `x`, or either zero if it is one.
    pub(super) fn either_zero(&mut self, format: Format, x: Term) -> Term {
        let index = self.next_index();
        if format.is_zero(x).is_false() {
            return x;
        }
        let flips = self.parties.chooser.flips_zero(self, index, format, x);
        self.note_number(format.flip_zero(x, flips))
    }

    /// One of two numbers.
    pub(super) fn either(&mut self, format: Format, [first, second]: [Term; 2]) -> Term {
        let index = self.next_index();
        if first == second {
            return first;
        }
        let takes_first = (self.parties.chooser).takes_first(self, index, format, [first, second]);
        self.note_number(takes_first.select(first, second))
    }

    /// The other side may have a result that is one of these.
    pub(super) fn note_operands(&mut self, operands: &[Term]) {
        for &operand in operands {
            if !operand.has(Taint::UNDEF) && !self.state.log.numbers.contains(&operand) {
                self.note_number(operand);
            }
        }
    }

    fn note_number(&mut self, result: Term) -> Term {
        if result.value().is_none() {
            self.state.log.numbers.push(result);
        }
        result
    }

    /// The width of a scalar, or of each lane of a vector.
    pub(crate) fn lane_width(&self, ty: &Type) -> Outcome<u32> {
        match self.leaves(ty.scalar())?[..] {
            [leaf] => Ok(leaf.width),
            _ => unsupported(format_args!("a result of type {ty} in this place")),
        }
    }

    /// The test of `llvm.is.fpclass`, in a format whose classes are not spelled out.
    pub(super) fn unknown_class_test(
        &mut self,
        kind: FloatKind,
        bits: Term,
        classes: FloatClasses,
    ) -> Outcome<Term> {
        let test = FloatOperation {
            operation: Operation::Function(FloatFunction::IsClass),
            flags: FastMath::default(),
            from: &Type::Float(kind),
            to: &Type::BOOL,
        };
        let args = [bits, Term::constant(32, classes.bits().into())].map(Scalar::defined);
        Ok(self.parties.outside.float(self, test, &args)?.bits)
    }
}

fn refuse_long_vector(ty: &Type) -> Outcome {
    match ty {
        Type::Vector { len, .. } if *len > MAX_LANES => unsupported(format_args!(
            "a floating-point operation on over {MAX_LANES} lanes"
        )),
        _ => Ok(()),
    }
}
