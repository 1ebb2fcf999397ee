//! Finding the attributes and metadata that make a promise about a value or a call.

use relive_ir::{Attribute, Attributes, Call, Function, Metadata};
use relive_term::Term;

use crate::machine::{Deed, Machine, Outcome, Value, calls_intrinsic, in_range, unsupported};

impl<'a> Machine<'_, 'a> {
    /// The function that a call names, with or without a body. LLVM ignores what the declaration of an
    /// intrinsic spells out, so that does not count.
    pub(crate) fn named_callee(&self, call: &Call) -> Option<&'a Function> {
        self.program
            .module
            .named_by(call)
            .filter(|_| !calls_intrinsic(call))
    }

    /// Checks a deed against the attributes of a call and of the function that it names.
    pub(crate) fn check_call_permits<'c>(
        &mut self,
        call: &'c Call,
        deed: fn(&'c Attributes) -> Deed<'c>,
    ) -> Outcome
    where
        'a: 'c,
    {
        let declared = self.named_callee(call).map(|callee| &callee.attrs);
        let mut both = [&call.attrs].into_iter().chain(declared);
        both.try_for_each(|attributes| self.check_permitted(deed(attributes)))
    }

    /// The attributes of an argument, from the call and from the function that it names.
    pub(crate) fn argument_attributes<'c>(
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

    pub(crate) fn argument(&mut self, call: &Call, index: usize) -> Outcome<Value> {
        let Some(argument) = call.args.get(index) else {
            return unsupported("a call with too few arguments");
        };
        let value = self.operand(&argument.operand)?;
        let value = self.pass_with_flags(call, &argument.operand.ty, value)?;
        self.apply_attributes(value, self.argument_attributes(call, index))
    }

    /// An argument as the callee got it. What it points to may have gone since.
    pub(crate) fn argument_as_passed(&mut self, call: &Call, index: usize) -> Outcome<Value> {
        let value = self.operand(&call.args[index].operand)?;
        let attributes = self.argument_attributes(call, index);
        self.apply_attributes(value, attributes.filter(|it| !it.implies_dereferenceable()))
    }

    pub(crate) fn apply_attributes<'c>(
        &mut self,
        value: Value,
        attributes: impl Iterator<Item = &'c Attribute> + Clone,
    ) -> Outcome<Value> {
        if attributes.clone().next().is_none() {
            return Ok(value);
        }
        value.try_map(&mut |scalar| self.hold_to_attributes(scalar, attributes.clone()))
    }

    /// The argument that a call promises to return, if any.
    pub(crate) fn returned_argument(&self, call: &Call) -> Option<usize> {
        (0..call.args.len()).find(|&index| {
            self.argument_attributes(call, index)
                .any(|attribute| *attribute == Attribute::Returned)
        })
    }

    /// Applies `!range`, `!nonnull`, `!noundef` and their kin to the current instruction's result.
    pub(crate) fn apply_load_metadata(&mut self, mut value: Value) -> Outcome<Value> {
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
                    if limits.len() < elements.len() {
                        return unsupported("`!range` on an integer of over 128 bits");
                    }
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
