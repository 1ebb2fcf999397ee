//! **[value.attribute]** Attributes and metadata that make a promise about one value.

use std::hash::BuildHasher;

use relive_ir::{Attribute, Call, Function, Metadata};
use rustc_hash::FxBuildHasher;

use super::access::is_aligned;
use super::{Machine, Outcome, Value};
use crate::Rule;
use relive_term::{Scalar, Taint, Term};

fn in_range(bits: Term, low: u128, high: u128) -> Term {
    (bits - bits.like(low)).ult(bits.like(high.wrapping_sub(low)))
}

impl<'a> Machine<'_, 'a> {
    /// The function that a call names, with or without a body.
    pub(super) fn named_callee(&self, call: &Call) -> Option<&'a Function> {
        self.program.module.function(call.callee_name()?)
    }

    /// Whether the call or the function that it names has an attribute.
    pub(super) fn call_has(&self, call: &Call, attribute: &Attribute) -> bool {
        call.attrs.has(attribute)
            || self
                .named_callee(call)
                .is_some_and(|callee| callee.attrs.has(attribute))
    }

    /// The attributes of an argument, from the call and from the function that it names.
    pub(super) fn argument_attributes<'c>(
        &self,
        call: &'c Call,
        index: usize,
    ) -> impl Iterator<Item = &'c Attribute> + Clone + use<'c>
    where
        'a: 'c,
    {
        let declared: &'c [Attribute] = self
            .named_callee(call)
            .and_then(|callee| callee.params.get(index))
            .map_or(&[], |param| &param.attrs);
        call.args[index].attrs.iter().chain(declared)
    }

    pub(super) fn argument(&mut self, call: &Call, index: usize) -> Outcome<Value> {
        let Some(argument) = call.args.get(index) else {
            return super::unsupported("a call with too few arguments");
        };
        let value = self.operand(&argument.operand)?;
        self.apply_attributes(value, self.argument_attributes(call, index))
    }

    pub(super) fn apply_attributes<'c>(
        &mut self,
        value: Value,
        attributes: impl Iterator<Item = &'c Attribute> + Clone,
    ) -> Outcome<Value> {
        if attributes.clone().next().is_none() {
            return Ok(value);
        }
        value.try_map(&mut |scalar| {
            let poisoned = attributes
                .clone()
                .fold(scalar, |scalar, attribute| match *attribute {
                    Attribute::NonNull => scalar.poisoned_if(scalar.bits.is_zero()),
                    Attribute::Align(align) if scalar.bits.width() == 64 => {
                        scalar.poisoned_if(!is_aligned(scalar.bits, align))
                    }
                    Attribute::Range { low, high, .. } => {
                        scalar.poisoned_if(!in_range(scalar.bits, low, high))
                    }
                    // Which bits are of a class is unknown, so only a proof can allow for it.
                    Attribute::Other { ref name, ref args }
                        if *name == "nofpclass" && self.world.is_general() =>
                    {
                        let class = FxBuildHasher.hash_one(args);
                        scalar.poisoned_if(self.world.function(
                            "is-of-class",
                            class,
                            1,
                            &[scalar.bits],
                        ))
                    }
                    _ => scalar,
                });
            let states_alignment = attributes
                .clone()
                .any(|it| matches!(it, Attribute::Align(_)));
            attributes.clone().try_fold(poisoned, |scalar, attribute| {
                if let (Attribute::StructRet(ty), false) = (attribute, states_alignment) {
                    let align = self.program.module.abi_align(ty).unwrap_or(1);
                    self.guard(is_aligned(scalar.bits, align), Rule::ValueAttribute)?;
                }
                self.enforce(scalar, attribute)
            })
        })
    }

    fn enforce(&mut self, value: Scalar, attribute: &Attribute) -> Outcome<Scalar> {
        let (bytes, or_null) = match *attribute {
            Attribute::NoUndef => return self.well_defined(value, Rule::ValueAttribute),
            // Two formats have each of these widths.
            _ if attribute.name() == "nofpclass" && matches!(value.bits.width(), 16 | 128) => {
                return super::unsupported("`nofpclass` on a value of 16 or 128 bits");
            }
            Attribute::Dereferenceable(bytes) => (bytes, false),
            Attribute::DereferenceableOrNull(bytes) => (bytes, true),
            Attribute::StructRet(ref ty) | Attribute::ByRef(ref ty) => (self.size_of(ty)?, false),
            _ => return Ok(value),
        };
        if value.bits.width() != 64 {
            return super::unsupported("dereferenceable on an integer");
        }
        let pointer = self.well_defined(value, Rule::ValueAttribute)?;
        let excused = Term::boolean(or_null) & pointer.bits.is_zero();
        let readable = self.is_dereferenceable(pointer, Term::word(bytes))?;
        self.guard_on(
            super::ObjectId::of(pointer.origin),
            excused | readable,
            Rule::ValueAttribute,
        )?;
        Ok(pointer)
    }

    /// A function that is `returned` an argument gives just that.
    pub(super) fn check_returned(&mut self, argument: &Value, result: &Value) -> Outcome {
        for (argument, result) in argument.scalars().into_iter().zip(result.scalars()) {
            let is_undef =
                |value: Scalar| value.bits.has(Taint::UNDEF) || value.poison.has(Taint::UNDEF);
            if argument == result {
                continue;
            }
            if is_undef(argument)
                || is_undef(result)
                || argument.bits.width() != result.bits.width()
            {
                return super::unsupported("`returned` on a value that is undef");
            }
            // The LangRef does not say whether that breaks the promise or makes the result poison.
            if self.decide(argument.poison & !result.poison)? {
                return super::unsupported("`returned` on poison, with another result,");
            }
            let mut same = argument.bits.equals(result.bits);
            // Callers may use the argument for the result, so a proof needs it to reach as much.
            if self.world.is_general() && !self.is_source() {
                same = same & (argument.origin.equals(result.origin) | result.bits.is_zero());
            }
            self.guard(result.poison | same, Rule::FunctionAttribute)?;
        }
        Ok(())
    }

    /// The argument that a call promises to return, if any.
    pub(super) fn returned_argument(&self, call: &Call) -> Option<usize> {
        (0..call.args.len()).find(|&index| {
            self.argument_attributes(call, index)
                .any(|attribute| *attribute == Attribute::Returned)
        })
    }

    /// Applies `!range`, `!nonnull`, `!noundef` and their kin to the current instruction's result.
    pub(super) fn apply_load_metadata(&mut self, mut value: Value) -> Outcome<Value> {
        let mut attributes = Vec::new();
        for attachment in &self.instruction().metadata {
            let elements = self
                .program
                .module
                .metadata_tuple(&attachment.node)
                .unwrap_or_default();
            let numbers = elements.iter().filter_map(|element| match element {
                Metadata::Value(operand) => operand.as_int(),
                _ => None,
            });
            let first = numbers.clone().next().map(|number| number as u64);
            match attachment.kind.as_str() {
                "nonnull" => attributes.push(Attribute::NonNull),
                "noundef" => attributes.push(Attribute::NoUndef),
                "align" => attributes.extend(first.map(Attribute::Align)),
                "dereferenceable" => attributes.extend(first.map(Attribute::Dereferenceable)),
                "dereferenceable_or_null" => {
                    attributes.extend(first.map(Attribute::DereferenceableOrNull))
                }
                "range" => {
                    let limits: Vec<u128> = numbers.collect();
                    value = value.try_map(&mut |scalar| {
                        let ranges = limits
                            .chunks_exact(2)
                            .map(|pair| in_range(scalar.bits, pair[0], pair[1]));
                        Ok(scalar.poisoned_if(!Term::any(ranges)))
                    })?;
                }
                _ => {}
            }
        }
        self.apply_attributes(value, attributes.iter())
    }
}
