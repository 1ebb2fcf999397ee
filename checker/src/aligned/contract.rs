//! What may be assumed of an internal function, all of whose calls can be seen. A pass that has seen them
//! may lean on its arguments, and drop its result.

use relive_ir::{
    Argument, Attribute, Attributes, Function, Module, Name, Op, Operand, Param, Value,
};
use rustc_hash::FxHashMap;

use super::value::Terms;
use crate::audit::{Place, Signature};

pub(super) type Contracts = FxHashMap<Name, Contract>;

pub(super) struct Contract {
    /// For each parameter, what all the target's calls pass.
    pub constants: Vec<Option<Operand>>,
    /// The target has new terms on a parameter. Each call has to keep them.
    pub has_new_terms: bool,
    /// The target always gives poison. Each call has to do without its result.
    pub drops_result: bool,
}

impl Contract {
    pub(super) fn binds_callers(&self) -> bool {
        self.has_new_terms || self.drops_result
    }
}

/// The one value that all of a function's returns give.
pub(super) fn only_result(function: &Function) -> Option<&Operand> {
    let ends = function.blocks.iter().map(|it| &it.terminator().op);
    let mut results = ends
        .filter(|it| matches!(it, Op::Ret { .. }))
        .map(|it| it.operands().next());
    let first = results.next()?;
    first.filter(|_| results.all(|it| it == first))
}

/// The constant that an argument is, if no attribute of the call can make it poison.
fn literal(argument: &Argument) -> Option<&Operand> {
    let is_intact =
        argument.attrs.has(&Attribute::NoUndef) || !argument.attrs.iter().any(Terms::cover);
    let is_literal = matches!(
        argument.operand.value,
        Value::Int(_) | Value::Null | Value::Global(_)
    );
    (is_literal && is_intact).then_some(&argument.operand)
}

/// Whether an access through a global is allowed wherever one through an argument is.
fn allows_globals(attributes: &Attributes) -> bool {
    let effects = attributes.memory_effects();
    effects.argmem.intersect(effects.other) == effects.argmem
}

/// Those of the changed functions that the target only calls.
pub(super) fn contracts([old, new]: [&Module; 2]) -> Contracts {
    let mut passed: FxHashMap<&Name, Option<Vec<Option<&Operand>>>> = FxHashMap::default();
    for function in new.definitions() {
        for op in function.ops() {
            let called = op
                .as_call()
                .and_then(|call| Some((call, new.named_by(call)?)));
            if let Some((call, callee)) = called.filter(|it| it.1.linkage.is_local()) {
                let args = || {
                    call.args.iter().map(|it| {
                        literal(it)
                            .filter(|it| it.as_global().is_none() || allows_globals(&call.attrs))
                    })
                };
                if let Some(all) = passed
                    .entry(&callee.name)
                    .or_insert_with(|| Some(args().collect()))
                {
                    all.iter_mut()
                        .zip(args())
                        .filter(|(all, own)| **all != *own)
                        .for_each(|it| *it.0 = None);
                }
            }
            let is_direct = called.is_some_and(|it| {
                it.0.function_type() == it.1.function_type()
                    && it
                        .0
                        .args
                        .iter()
                        .all(|it| !it.attrs.has(&Attribute::Returned))
                    && it.0.callee_name() == Some(&it.1.name)
            });
            for operand in op.operands().skip(usize::from(is_direct)) {
                operand.walk_globals(&mut |name| _ = passed.insert(name, None));
            }
        }
    }
    let personalities = new.definitions().filter_map(|it| it.personality.as_ref());
    let held = new
        .globals
        .values()
        .filter_map(|it| it.initializer.as_ref());
    for operand in personalities
        .chain(held)
        .chain(new.aliases.values().map(|it| &it.target))
    {
        operand.walk_globals(&mut |name| _ = passed.insert(name, None));
    }
    let contract = |(name, constants): (&Name, Option<Vec<Option<&Operand>>>)| {
        let constants = constants?;
        let (own, other) = (old.function(name)?, new.function(name)?);
        if own.is_declaration()
            || !own.linkage.is_local()
            || own.function_type() != other.function_type()
            || old.has_same(new, name)
        {
            return None;
        }
        let gives_poison =
            |it| only_result(it).is_some_and(|it| matches!(it.value, Value::Poison | Value::Undef));
        let mut on_parameters = other
            .attributes()
            .filter(|it| matches!(it.place, Place::Param(_)));
        // The parameter and the global become one node, so no promise may tell them apart.
        let assumed = |(constant, param): (Option<&Operand>, &Param)| {
            let is_unused = || other.operands().all(|it| it.as_local() != Some(param.id));
            constant
                .filter(|it| {
                    it.as_global().is_none() || (allows_globals(&other.attrs) && is_unused())
                })
                .cloned()
        };
        let contract = Contract {
            constants: constants
                .into_iter()
                .zip(&other.params)
                .map(assumed)
                .collect(),
            has_new_terms: on_parameters
                .any(|it| Terms::cover(it.attribute) && !it.is_made_by(own)),
            drops_result: gives_poison(other)
                && !gives_poison(own)
                && other
                    .params
                    .iter()
                    .all(|it| !it.attrs.has(&Attribute::Returned)),
        };
        Some((name.clone(), contract))
    };
    passed.into_iter().filter_map(contract).collect()
}
