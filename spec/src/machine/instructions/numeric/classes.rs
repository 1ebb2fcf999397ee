//! Floating-point formats, and the classes that `nofpclass` and `llvm.is.fpclass` name.

use relive_ir::{FloatClasses, FloatKind, Type};
use relive_term::{Format, Term};

use crate::machine::{Machine, Outcome, unsupported, when};
use crate::trace::format_of;

/// The kind of all the scalars of a type, if that is one of floating point.
pub(super) fn float_kind(ty: &Type) -> Option<FloatKind> {
    match ty {
        Type::Float(kind) => Some(*kind),
        Type::Vector { element, .. } | Type::Array { element, .. } => float_kind(element),
        Type::Struct { fields, .. } if fields.iter().all(|it| *it == fields[0]) => {
            float_kind(fields.first()?)
        }
        _ => None,
    }
}

/// Whether `x` is of one of `classes`.
pub(super) fn is_among(format: Format, x: Term, classes: FloatClasses) -> Term {
    use FloatClasses as C;
    // Each test comes with what tells its two classes apart, which is not looked at if both count.
    let of = |both: C, first: C, test: &dyn Fn() -> Term, is_first: &dyn Fn() -> Term| {
        when(classes.intersects(both), || match classes.contains(both) {
            true => test(),
            false => test() & is_first().equals(classes.contains(first).into()),
        })
    };
    let is_negative = || format.sign(format.number(x));
    Term::any([
        of(C::NAN, C::SNAN, &|| format.is_nan(x), &|| {
            format.is_signalling(x)
        }),
        of(C::INF, C::NINF, &|| format.is_infinite(x), &is_negative),
        of(C::NORM, C::NNORM, &|| format.is_normal(x), &is_negative),
        of(C::SUB, C::NSUB, &|| format.is_subnormal(x), &is_negative),
        of(C::ZERO, C::NZERO, &|| format.is_zero(x), &is_negative),
    ])
}

impl Machine<'_, '_> {
    pub(super) fn is_of_classes(
        &mut self,
        kind: FloatKind,
        bits: Term,
        classes: FloatClasses,
    ) -> Outcome<Term> {
        match format_of(kind) {
            _ if kind.bits() != bits.width() => unsupported("a value that has not its type"),
            Some(format) => Ok(is_among(format, bits, classes)),
            None => self.unknown_class_test(kind, bits, classes),
        }
    }

    /// Whether a value that is passed or returned is of the `classes` that a `nofpclass` spells.
    pub(crate) fn breaks_nofpclass(&mut self, bits: Term, classes: Option<&str>) -> Outcome<Term> {
        let Some(classes) = classes.and_then(FloatClasses::parse) else {
            return unsupported("this spelling of `nofpclass`");
        };
        let mut kinds = self.kinds_in_passing();
        kinds.retain(|it| it.bits() == bits.width());
        match kinds[..] {
            [kind, ..] if kinds.iter().all(|&it| it == kind) => {
                self.is_of_classes(kind, bits, classes)
            }
            _ => unsupported("`nofpclass` where two formats of one width are passed"),
        }
    }

    /// A scalar does not know its type. These are the kinds of all that this step may pass or return.
    fn kinds_in_passing(&self) -> Vec<FloatKind> {
        let frame = self.state.frame();
        let function = frame.map_or(self.program.subject, |it| it.code.function);
        let types: Vec<&Type> = match frame.and_then(|it| it.code.at(it.pc).op.as_call()) {
            Some(call) => (call.args.iter().map(|it| &it.operand.ty))
                .chain([&call.return_type])
                .collect(),
            None => (function.params.iter().map(|it| &it.ty))
                .chain([&function.return_type])
                .collect(),
        };
        types.into_iter().filter_map(float_kind).collect()
    }
}
