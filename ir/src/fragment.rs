//! Making two fragments comparable.

use std::collections::BTreeMap;

use crate::escape::spelled;
use crate::{
    Argument, Assumption, BlockId, Cfg, Dominators, Function, LocalId, Module, Name, Op, Param,
    Type,
};

/// The function that bare instructions become.
pub(crate) const FRAGMENT: &str = "fragment";
/// How the names of the unknown functions start that stand for the code after a fragment.
pub(crate) const EXIT_PREFIX: &str = "fragment.exit";

/// Gives two modules that were read from bare instructions the same inputs and outputs.
/// Other modules are left alone.
///
/// Call this before comparing them. Each side gets the free values of both as its parameters, matched by
/// name. A value that both define and `before` never uses must be meant for later code, so each exit that
/// it dominates on both sides passes it on.
pub fn align_fragments(before: &mut Module, after: &mut Module) {
    let (true, true, Some(source), Some(target)) = (
        before.is_fragment,
        after.is_fragment,
        before.functions.get_mut(FRAGMENT),
        after.functions.get_mut(FRAGMENT),
    ) else {
        return;
    };
    share_parameters(source, target);

    let (source_side, target_side) = (Side::new(source), Side::new(target));
    let mut used = vec![false; source.locals.len()];
    let operands = source
        .instructions()
        .flat_map(|instruction| instruction.op.operands());
    operands
        .filter_map(|operand| operand.as_local())
        .for_each(|local| used[local.index()] = true);
    let mut outputs = Vec::new();
    for (exit, &source_exit) in &source_side.exits {
        let Some(&target_exit) = target_side.exits.get(exit) else {
            continue;
        };
        let pair = |name: &Name| {
            let (ours, theirs) = (
                source_side.available(name, source_exit)?,
                target_side.available(name, target_exit)?,
            );
            let ty = &source[ours].ty;
            (!used[ours.index()] && *ty != Type::Token && *ty == target[theirs].ty)
                .then_some((ours, theirs))
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = source_side.results.keys().filter_map(pair).unzip();
        outputs.push((exit.clone(), (source_exit, ours), (target_exit, theirs)));
    }
    // A side may have gained a parameter of a type that only the other names.
    share_types(before, after);
    share_types(after, before);
    for (exit, ours, theirs) in outputs {
        pass_on(before, &exit, ours.0, &ours.1);
        pass_on(after, &exit, theirs.0, &theirs.1);
    }
}

fn share_types(from: &Module, to: &mut Module) {
    for (name, body) in from.types.iter() {
        to.types.get_or_insert_with(name.clone(), || body.clone());
    }
}

fn share_parameters(source: &mut Function, target: &mut Function) {
    let by_name = |function: &Function| -> BTreeMap<Name, Param> {
        function
            .params
            .iter()
            .map(|param| (function[param.id].name.clone(), param.clone()))
            .collect()
    };
    let (ours, theirs) = (by_name(source), by_name(target));
    let all: BTreeMap<&Name, &Param> = theirs.iter().chain(&ours).collect();
    for (function, own) in [(source, &ours), (target, &theirs)] {
        function.params.clear();
        for (&name, &param) in &all {
            match own.get(name) {
                Some(param) => function.params.push(param.clone()),
                None => _ = function.add_param(name.clone(), param.ty.clone()),
            }
        }
    }
}

struct Side {
    dominators: Dominators,
    /// Named results, with the block that defines each.
    results: BTreeMap<Name, (LocalId, BlockId)>,
    /// The block that calls each exit.
    exits: BTreeMap<Name, BlockId>,
}

impl Side {
    fn new(function: &Function) -> Self {
        let mut side = Self {
            dominators: Cfg::new(function).dominators(),
            results: BTreeMap::new(),
            exits: BTreeMap::new(),
        };
        for block in function.block_ids() {
            for instruction in function[block]
                .instructions
                .iter()
                .filter(|instruction| !instruction.op.is_terminator())
            {
                if let Some(result) = instruction
                    .result
                    .filter(|result| !function[*result].name.is_empty())
                {
                    side.results
                        .insert(function[result].name.clone(), (result, block));
                }
                let callee = instruction.op.as_call().and_then(|call| call.callee_name());
                side.exits.extend(
                    callee
                        .filter(|name| name.starts_with(EXIT_PREFIX))
                        .map(|name| (name.clone(), block)),
                );
            }
        }
        side
    }

    fn available(&self, name: &Name, at: BlockId) -> Option<LocalId> {
        let (local, block) = self.results.get(name)?;
        self.dominators.dominates(*block, at).then_some(*local)
    }
}

/// Adds `values` to the call of `exit` in `block`, and to its declaration.
fn pass_on(module: &mut Module, exit: &Name, block: BlockId, values: &[LocalId]) {
    let function = &mut module.functions[FRAGMENT];
    let operands: Vec<_> = values
        .iter()
        .map(|value| function.operand(*value))
        .collect();
    let names: Vec<_> = values
        .iter()
        .map(|value| format!("`{}`", spelled('%', &function[*value].name)))
        .collect();
    let [.., last, _] = &mut function[block].instructions[..] else {
        return;
    };
    let Op::Call(call) = &mut last.op else { return };
    if call.callee_name() != Some(exit) {
        return;
    }
    call.args.extend(operands.iter().map(|operand| Argument {
        operand: operand.clone(),
        attrs: Default::default(),
    }));
    let used = if names.is_empty() {
        "none of its values".to_owned()
    } else {
        format!("only {}", names.join(", "))
    };
    let message = format!("the code after the fragment is taken to use {used}");
    module.assumptions.push(Assumption {
        line: last.line,
        message,
    });
    module.assumptions.sort_by_key(|assumption| assumption.line);
    if let Some(declaration) = module.functions.get_mut(exit) {
        operands
            .into_iter()
            .for_each(|operand| _ = declaration.add_param("", operand.ty));
    }
}
