//! What passes know of the addresses of symbols, and the machine does not: which may be equal, who
//! can have them, and how far `inrange` lets them reach.

use relive_ir::world::Opaque;
use relive_ir::{
    Captures, CastOp, Function, Global, InRange, Linkage, Module, Name, Op, Operand, Type,
    UnnamedAddr, Use, Value,
};

use super::infer::{Body, Callee, Object, direct_access};
use super::side::same_operations;
use super::{Clear, Pair, Seen, Side, may_excuse, unverified};

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let (source, target) = (pair.source, pair.target);
    let used = target.used().into_iter().chain([&target.subject.name]);
    if let Some(name) = used.into_iter().find(|name| gains_unnamed_addr(pair, name)) {
        return unverified(format_args!("`unnamed_addr` on @{name}"));
    }
    if pair.is_unchanged {
        return Ok(());
    }
    if let Some(twins) = twins(&[source], pair.seen).or_else(|| twins(&[target], pair.seen)) {
        return Err(format!("{twins}, which is not modelled"));
    }
    if let Some(name) = [source, target]
        .into_iter()
        .find_map(compared_though_replaceable)
    {
        return Err(format!(
            "the linker may give @{name} the address of another symbol, which is not modelled"
        ));
    }
    let (old, new) = (ranged_pointers(source), ranged_pointers(target));
    match new.iter().all(|it| old.contains(it)) && ranges_are_harmless(target, &new) {
        true => Ok(()),
        false => unverified("`inrange`"),
    }
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    let source = pair.source;
    if let Some(twins) = twins(&[source, pair.target], pair.seen) {
        return Err(format!(
            "{twins}, which is not modelled, and may excuse the counterexample"
        ));
    }
    let mut ranged = ranged_pointers(source);
    ranged.retain(|pointer| {
        let (seen, mut is_used) = (pair.seen, !names_a_symbol(pointer));
        pointer.walk_globals(&mut |name| {
            is_used |= source.module.alias(name).is_some()
                || (seen.may_have(name) && seen.replayed.is_none_or(|it| it.has_inspected(name)));
        });
        is_used
    });
    if !ranges_are_harmless(source, &ranged) {
        return may_excuse("`inrange`");
    }
    for name in source.mentioned() {
        let is_hidden = |global: &Global| {
            !global.constant
                && global.linkage.is_local()
                && !escapes(source.module, name)
                && !super::interface::claim(pair).is_settled(name)
        };
        if source.module.global(name).is_some_and(is_hidden) {
            return Err(format!(
                "no pointer from outside can reach @{name}, which is not modelled, and may excuse the counterexample"
            ));
        }
    }
    Ok(())
}

/// A weak symbol in code that compares pointers and has the address of another symbol too.
fn compared_though_replaceable<'a>(side: Side<'a>) -> Option<&'a Name> {
    let module = side.module;
    let is_weak = |name: &&Name| {
        let linkage = (module.global(name).map(|it| it.linkage))
            .or(module.function(name).map(|it| it.linkage));
        linkage.is_some_and(super::symbols::is_replaceable)
    };
    side.addressed
        .iter()
        .copied()
        .find(is_weak)
        .filter(|_| side.addressed.len() > 1 && looks_at_addresses(side))
}

/// Whether the code could tell that two symbols have one address.
fn looks_at_addresses(side: Side<'_>) -> bool {
    let is_pointer = |it: &Operand| it.ty.scalar().is_ptr() && it.value != Value::Null;
    let passes_one_on = |op: &Op| match op {
        Op::Store { value, .. } | Op::AtomicRmw { value, .. } => names_a_symbol(value),
        _ => {
            op.as_call().is_none()
                && direct_access(op).is_none()
                && op.operands().any(names_a_symbol)
        }
    };
    let mut held =
        (side.addressed.iter()).filter_map(|name| side.module.global(name)?.initializer.as_ref());
    let may_be_in_memory = held.any(names_a_symbol) || any_op(side, passes_one_on);
    any_op(side, |op| match op {
        Op::ICmp { lhs, rhs, .. } => is_pointer(lhs) && is_pointer(rhs),
        Op::CmpXchg(exchange) => may_be_in_memory || exchange.new.ty.is_ptr(),
        Op::Load { ty, .. } => may_be_in_memory && !ty.is_ptr(),
        _ => as_integer(op).is_some(),
    })
}

/// Whether an instruction or a constant expression passes `test`.
fn any_op(side: Side<'_>, test: impl Fn(&Op) -> bool) -> bool {
    side.instructions().any(|(_, instruction)| {
        let mut found = test(&instruction.op);
        for operand in instruction.op.operands() {
            operand.walk(&mut |part| found |= matches!(&part.value, Value::Expr(op) if test(op)));
        }
        found
    })
}

fn as_integer(op: &Op) -> Option<&Operand> {
    match op {
        Op::Cast {
            op: CastOp::PtrToInt | CastOp::PtrToAddr,
            value,
            ..
        } => Some(value),
        _ => None,
    }
}

/// The linkage of a constant, a function or an alias, which is what may be merged, and how far it may be.
fn mergeability(module: &Module, name: &str) -> Option<(Linkage, Option<UnnamedAddr>)> {
    let constant = module.global(name).filter(|global| global.constant);
    let function = module
        .function(name)
        .map(|it| (it.linkage, it.unnamed_addr));
    constant
        .map(|it| (it.linkage, it.unnamed_addr))
        .or(function)
        .or(module.alias(name).map(|it| (it.linkage, it.unnamed_addr)))
}

/// Whether the target says that an address is insignificant where the source does not, and it may not be.
fn gains_unnamed_addr(pair: Pair<'_>, name: &Name) -> bool {
    let module = pair.target.module;
    let old_name = if *name == pair.target.subject.name {
        &pair.source.subject.name
    } else {
        name
    };
    let (Some((_, old)), Some((linkage, Some(new)))) = (
        mergeability(pair.source.module, old_name),
        mergeability(module, name),
    ) else {
        return false;
    };
    if old == Some(new) || old == Some(UnnamedAddr::Global) {
        return false;
    }
    let is_seen = match module.function(name) {
        Some(_) => module.address_is_taken(name),
        None => escapes(module, name) || is_compared(module, name),
    };
    is_seen || (new == UnnamedAddr::Global && !linkage.is_local())
}

/// Two symbols whose addresses the code takes, and which may have been merged into one.
fn twins(sides: &[Side<'_>], seen: Seen<'_>) -> Option<String> {
    let named: Vec<(&Module, &Name)> = (sides.iter())
        .flat_map(|side| side.addressed.iter().map(|&name| (side.module, name)))
        .filter(|(_, name)| seen.may_have(name))
        .collect();
    let is_looked_at = sides.iter().any(|&side| looks_at_addresses(side));
    let mut mergeable = named.iter().filter(|it| may_merge(it.0, it.1));
    mergeable.find_map(|(module, name)| {
        if module.alias(name).is_some() {
            let reason = || format!("the alias @{name} need not have the address of its target");
            return module.address_is_taken(name).then(reason);
        }
        let is_twin = |(theirs, other): &&(&Module, &Name)| {
            let are_functions = module.function(name).and(theirs.function(other)).is_some();
            other != name
                && ((are_functions && is_looked_at)
                    || may_be_alike([module, theirs], [name, other], &mut Vec::new()))
        };
        let (_, twin) = named.iter().find(is_twin)?;
        Some(format!("@{name} and @{twin} may share an address"))
    })
}

fn may_merge(module: &Module, name: &Name) -> bool {
    let properties = module.properties_of(name);
    (properties.iter()).any(|it| it.entry.opaque() == Some(Opaque::Merging))
}

/// Whether two symbols may have the same code or the same bytes. The pairs in `met` are taken to.
fn may_be_alike<'a>(
    modules: [&'a Module; 2],
    names: [&'a Name; 2],
    met: &mut Vec<[&'a Name; 2]>,
) -> bool {
    if met.contains(&names) {
        return true;
    }
    met.push(names);
    let ([module, theirs], [name, other]) = (modules, names);
    if let Some((a, b)) = module.function(name).zip(theirs.function(other)) {
        return may_be_equal_code(a, b);
    }
    let constants = module.global(name).zip(theirs.global(other));
    constants.is_some_and(|(a, b)| {
        let initializers = a.initializer.as_ref().zip(b.initializer.as_ref());
        a.constant
            && b.constant
            && module.alloc_size(&a.ty) == theirs.alloc_size(&b.ty)
            && !initializers.is_some_and(|(a, b)| differ(modules, a, b, met))
    })
}

fn may_be_equal_code(a: &Function, b: &Function) -> bool {
    !a.is_declaration() && a.calling_convention == b.calling_convention && same_operations(a, b)
}

/// Whether two constants of one size plainly hold different bytes.
fn differ<'a>(
    modules: [&'a Module; 2],
    a: &'a Operand,
    b: &'a Operand,
    met: &mut Vec<[&'a Name; 2]>,
) -> bool {
    match (&a.value, &b.value) {
        (Value::Aggregate(left), Value::Aggregate(right)) if a.ty == b.ty => left
            .iter()
            .zip(right)
            .any(|(a, b)| differ(modules, a, b, met)),
        (Value::Bytes(left), Value::Bytes(right)) => left != right,
        (Value::Int(left) | Value::Float(left), Value::Int(right) | Value::Float(right)) => {
            left != right
        }
        (Value::Global(left), Value::Global(right)) => {
            let may_be_one = may_merge(modules[0], left) || may_merge(modules[1], right);
            left != right
                && [left, right]
                    .iter()
                    .all(|it| modules[0].alias(it).is_none())
                && !(may_be_one && may_be_alike(modules, [left, right], met))
        }
        (Value::Undef | Value::Poison, _) | (_, Value::Undef | Value::Poison) => false,
        // No linker compares an address with plain bytes.
        _ => names_a_symbol(a) != names_a_symbol(b),
    }
}

fn names_a_symbol(constant: &Operand) -> bool {
    let mut found = false;
    constant.walk_globals(&mut |_| found = true);
    found
}

fn mentions(operand: &Operand, name: &Name) -> bool {
    let mut found = false;
    operand.walk_globals(&mut |it| found |= it == name);
    found
}

/// Whether any instruction of the module uses a pointer into the variable `name` in a way that passes `test`.
fn any_use(module: &Module, name: &Name, test: impl Fn(&Op, Use<'_>) -> bool) -> bool {
    module.definitions().any(|function| {
        if !function.operands().any(|operand| mentions(operand, name)) {
            return false;
        }
        let body = Body::new(module, function);
        function.ops().any(|op| {
            op.uses().any(|(operand, how)| {
                body.bases(operand).iter().any(|base| mentions(base, name)) && test(op, how)
            })
        })
    })
}

fn is_compared(module: &Module, name: &Name) -> bool {
    any_use(module, name, |op, _| {
        matches!(op, Op::ICmp { .. } | Op::Call(_) | Op::Invoke { .. })
            && op
                .as_call()
                .is_none_or(|call| !Callee::of(module, call).is_intrinsic())
    })
}

/// Whether code outside the module may come to hold a pointer into the variable `name`.
fn escapes(module: &Module, name: &Name) -> bool {
    let held = module
        .globals
        .values()
        .filter_map(|it| it.initializer.as_ref());
    let mut held = held.chain(module.aliases.values().map(|alias| &alias.target));
    held.any(|constant| mentions(constant, name))
        || any_use(module, name, |op, how| match how {
            _ if Body::copies_pointers(op) => false,
            Use::Derive(_) | Use::Compare(_) | Use::Access(_) => false,
            Use::Argument(call, index) => {
                Callee::of(module, call).captures(index) != Captures::NONE
            }
            Use::Store(_) | Use::Return | Use::Other => true,
        })
}

/// The constants with `inrange` that the code names, or that the variables which it names hold.
fn ranged_pointers(side: Side<'_>) -> Vec<&Operand> {
    let held = side.mentioned().into_iter();
    let held = held.filter_map(|name| side.module.global(name)?.initializer.as_ref());
    let operands = side
        .instructions()
        .flat_map(|(_, instruction)| instruction.op.operands());
    let mut found = Vec::new();
    for operand in operands.chain(held) {
        operand.walk(&mut |part| {
            if matches!(&part.value, Value::Expr(op) if matches!(**op, Op::GetElementPtr { inrange: Some(_), .. })) {
                found.push(part);
            }
        });
    }
    found
}

/// A range that holds its whole object forbids no access. It still spoils comparisons and `ptrtoint`.
fn ranges_are_harmless<'a>(side: Side<'a>, ranged: &[&'a Operand]) -> bool {
    if ranged.is_empty() {
        return true;
    }
    let body = side.body(side.subject);
    let is_whole = |pointer: &&'a Operand| {
        let (root, offset) = body.root_and_offset(pointer);
        let global = root.as_global().and_then(|name| side.module.global(name));
        let (Value::Expr(op), Some(global)) = (&pointer.value, global) else {
            return false;
        };
        let size = side.module.alloc_size(&global.ty).map(i128::from);
        match &**op {
            Op::GetElementPtr {
                inrange: Some(InRange::Offsets(start, end)),
                ..
            } => {
                offset + i128::from(*start) <= 0
                    && size.is_some_and(|size| offset + i128::from(*end) >= size)
            }
            Op::GetElementPtr {
                inrange: Some(InRange::Index(1)),
                ty,
                base,
                indices,
                ..
            } => {
                matches!(side.module.resolve(ty), Type::Struct { fields, .. } if fields.len() == 1)
                    && (base.as_global(), ty) == (Some(&global.name), &global.ty)
                    && indices.first().and_then(Operand::as_int) == Some(0)
            }
            _ => false,
        }
    };
    let looks_at_one = |&function: &&'a Function| {
        let body = side.body(function);
        let may_be_one = |pointer: &'a Operand| {
            body.objects(pointer).any(|object| match object {
                Object::Constant | Object::Untracked => true,
                object => object == Object::Argument && !side.is_subject(function),
            })
        };
        function
            .instructions()
            .any(|instruction| match &instruction.op {
                Op::ICmp { lhs, rhs, .. } if lhs.ty.is_ptr() && rhs.value != Value::Null => {
                    may_be_one(lhs) || may_be_one(rhs)
                }
                op => as_integer(op).is_some_and(may_be_one),
            })
    };
    let is_spelled_as_integer = |op: &Op| as_integer(op).is_some_and(|it| ranged.contains(&it));
    ranged.iter().all(is_whole)
        && !side.run.iter().any(looks_at_one)
        && !any_op(side, is_spelled_as_integer)
}
