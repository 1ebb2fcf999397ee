//! What the two modules must agree on: the data layout, the globals and the declarations.

use relive_ir::{Access, Function, Global, Linkage, Module, Name, Op};

use super::promise::{Nature, Place, Promise, Signature};
use super::{Clear, Pair, Side};

/// A disagreement blocks both verdicts.
pub(super) fn agree(pair: Pair<'_>) -> Clear {
    let (old, new) = (pair.source.module, pair.target.module);
    if !old.data_layout.is_known() || !new.data_layout.is_known() {
        return Err("there is no data layout, and that of the triple is not known".to_owned());
    }
    if old.data_layout.as_str() != new.data_layout.as_str() {
        return Err("the source and the target have different data layouts".to_owned());
    }
    same_interface(pair.source.subject, pair.target.subject)?;
    no_dialect(pair.source)?;
    no_dialect(pair.target)?;
    if std::ptr::eq(old, new) {
        return Ok(());
    }
    for name in mentioned(pair.target) {
        if let Some(global) = new.global(name) {
            if !same_global(pair, old.global(name), global) {
                return Err(format!(
                    "the definition of @{name} differs between the source and the target"
                ));
            }
        } else if let (Some(old), Some(new)) = (old.function(name), new.function(name)) {
            no_added_attribute(old, new)?;
        } else if let (Some(old), Some(new)) = (old.alias(name), new.alias(name))
            && old.target != new.target
        {
            return Err(format!(
                "the alias @{name} differs between the source and the target"
            ));
        }
    }
    Ok(())
}

/// Callers must be able to call the target as they called the source. A pass changes the convention
/// of an internal function along with its calls, which are checked in their turn.
fn same_interface(old: &Function, new: &Function) -> Clear {
    let is_internal = matches!(old.linkage, Linkage::Internal | Linkage::Private);
    let convention = |it: &Function| it.calling_convention.clone().filter(|name| *name != "ccc");
    if !is_internal && convention(old) != convention(new) {
        return Err("the two functions have different calling conventions".to_owned());
    }
    let params = (0..old.params.len()).map(Place::Param);
    for place in params.chain([Place::Result]) {
        for name in ["zeroext", "signext", "inreg", "byval"] {
            let [before, after] =
                [old, new].map(|it| it.at(place).is_some_and(|list| list.named(name).is_some()));
            // The target may rely on less of its caller, and do more for it.
            let is_harmless = name.ends_with("ext") && after == (place == Place::Result);
            if before != after && !is_harmless {
                return Err(format!(
                    "the two functions differ in `{name}`, which their callers rely on"
                ));
            }
        }
    }
    Ok(())
}

/// The symbols that the executed code names, and those that their initializers name.
fn mentioned(side: Side<'_>) -> Vec<&Name> {
    let mut names = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
    let instructions = side.run.iter().flat_map(|function| function.instructions());
    for operand in instructions.flat_map(|instruction| instruction.op.operands()) {
        operand.walk_globals(&mut |name| _ = names.insert(name));
    }
    let mut next = 0;
    while let Some(name) = names.get_index(next) {
        next += 1;
        if let Some(initializer) = side
            .module
            .global(name)
            .and_then(|g| g.initializer.as_ref())
        {
            initializer.walk_globals(&mut |name| _ = names.insert(name));
        }
    }
    names.into_iter().collect()
}

fn same_global(pair: Pair<'_>, old: Option<&Global>, new: &Global) -> bool {
    let Some(old) = old else {
        // Passes make tables of constants, such as that of a coroutine's clones.
        return new.constant && new.initializer.is_some();
    };
    // Raising the alignment of a definition only picks among the addresses that it could have.
    let is_aligned = new.align == old.align || (new.align > old.align && new.initializer.is_some());
    is_aligned
        && old.constant == new.constant
        && old.thread_local.is_some() == new.thread_local.is_some()
        && old.externally_initialized == new.externally_initialized
        && old.linkage == new.linkage
        && old.initializer == new.initializer
        && pair.source.module.alloc_size(&old.ty) == pair.target.module.alloc_size(&new.ty)
}

fn no_added_attribute(old: &Function, new: &Function) -> Clear {
    if !new.is_declaration() || new.name.starts_with("llvm.") {
        return Ok(());
    }
    let is_known = |promise| Heap::of(&new.name).is_some_and(|heap| heap.keeps(promise));
    match new
        .promises()
        .find(|&promise| !promise.is_made_by(old) && !is_known(promise))
    {
        None => Ok(()),
        Some(promise) => Err(format!(
            "the target adds {promise}@{}, which has no body",
            new.name
        )),
    }
}

/// The allocation functions that the engine models.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heap {
    /// It returns null on failure.
    Malloc,
    /// It unwinds on failure.
    New,
    Free,
}

impl Heap {
    fn of(name: &str) -> Option<Heap> {
        match name {
            "malloc" | "calloc" | "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t" => {
                Some(Heap::Malloc)
            }
            "_Znwm" | "_Znam" => Some(Heap::New),
            "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm" => Some(Heap::Free),
            _ => None,
        }
    }

    /// Whether the standard library keeps this promise, which InferFunctionAttrs may then add.
    fn keeps(self, promise: Promise<'_>) -> bool {
        match (promise.name(), promise.place) {
            (_, Place::Function) if promise.limits_memory() => {
                let effects = promise.effects();
                effects.inaccessiblemem == Access::ReadWrite
                    && (self != Heap::Free || effects.argmem == Access::ReadWrite)
            }
            ("nonnull", place) => self == Heap::New && place == Place::Result,
            ("nounwind", _) => self != Heap::New,
            ("nofree", _) => self != Heap::Free,
            (name, _) => {
                promise.limits_captures()
                    || matches!(
                        name,
                        "mustprogress"
                            | "willreturn"
                            | "noundef"
                            | "noalias"
                            | "allockind"
                            | "allocsize"
                            | "allocptr"
                    )
            }
        }
    }
}

fn no_dialect(side: Side<'_>) -> Clear {
    let check = |holder: Option<Promise<'_>>, name: &Name| match holder {
        None => Ok(()),
        Some(promise) => Err(format!("{promise}@{name} is not modelled")),
    };
    let is_dialect = |promise: &Promise<'_>| promise.nature() == Nature::Dialect;
    for function in side.run {
        check(function.promises().find(is_dialect), &function.name)?;
    }
    for (caller, call) in side.calls() {
        let callee = call
            .callee_name()
            .and_then(|name| side.module.function(name));
        check(
            call.promises().find(is_dialect),
            &callee.unwrap_or(caller).name,
        )?;
        if let Some(callee) = callee.filter(|callee| callee.attrs.named("returns_twice").is_some())
        {
            check(callee.promises().find(is_dialect), &callee.name)?;
        }
    }
    Ok(())
}

/// Passes know what library functions do, and who can reach an internal global. The engine's
/// environment knows neither, so it would tell apart what no real one can.
pub(super) fn same_library_and_globals(pair: Pair<'_>) -> Clear {
    let (old, new) = (library_calls(pair.source), library_calls(pair.target));
    let count = |calls: &[&Name], name: &Name| calls.iter().filter(|&&call| call == name).count();
    let is_rewritten =
        |name: &&&Name| count(&old, name) == 0 || count(&new, name) < count(&old, name);
    if let Some(name) = old.iter().chain(&new).find(is_rewritten) {
        return Err(format!(
            "a call of the library function @{name} was rewritten, which is not modelled"
        ));
    }
    no_mergeable_constants(pair)?;
    for name in mentioned(pair.source) {
        let Some(old) = pair.source.module.global(name) else {
            continue;
        };
        let is_same = |new: &Global| same_global(pair, Some(old), new) && new.align == old.align;
        if !pair.target.module.global(name).is_some_and(is_same) {
            return Err(format!(
                "the target removes or changes @{name}, which may excuse the counterexample"
            ));
        }
        let accesses = |side: Side<'_>| {
            let ops = side
                .run
                .iter()
                .flat_map(|f| f.instructions())
                .map(|i| &i.op);
            ops.filter(|op| mentions(op, name) > 0).count()
        };
        if accesses(pair.target) != accesses(pair.source)
            && is_out_of_reach(pair.source.module, old)
        {
            return Err(format!(
                "no pointer from outside can reach @{name}, which is not modelled, and may excuse the counterexample"
            ));
        }
    }
    Ok(())
}

/// An `unnamed_addr` constant may share its address with an equal one, which the engine keeps apart.
fn no_mergeable_constants(pair: Pair<'_>) -> Clear {
    let constants = [pair.source, pair.target].into_iter().flat_map(|side| {
        let globals = mentioned(side)
            .into_iter()
            .filter_map(|it| side.module.global(it));
        globals.filter(|global| global.constant && global.initializer.is_some())
    });
    let constants: Vec<&Global> = constants.collect();
    for global in constants.iter().filter(|it| it.unnamed_addr.is_some()) {
        let is_twin =
            |it: &&&Global| it.name != global.name && it.initializer == global.initializer;
        if let Some(twin) = constants.iter().find(is_twin) {
            return Err(format!(
                "@{} and @{} may share an address, which is not modelled, and may excuse the counterexample",
                global.name, twin.name
            ));
        }
    }
    Ok(())
}

fn mentions(op: &Op, name: &Name) -> usize {
    let mut count = 0;
    op.operands()
        .for_each(|operand| operand.walk_globals(&mut |it| count += usize::from(it == name)));
    count
}

/// Whether this is an internal variable that the module only loads, stores and indexes.
fn is_out_of_reach(module: &Module, global: &Global) -> bool {
    let is_only_accessed = |op: &Op| match op {
        Op::Load { .. } | Op::GetElementPtr { .. } => true,
        Op::Store { value, .. } => value.as_global() != Some(&global.name),
        _ => mentions(op, &global.name) == 0,
    };
    let mut instructions = module.definitions().flat_map(Function::instructions);
    matches!(global.linkage, Linkage::Internal | Linkage::Private)
        && !global.constant
        && global.thread_local.is_none()
        && instructions.all(|instruction| is_only_accessed(&instruction.op))
}

fn library_calls(side: Side<'_>) -> Vec<&Name> {
    let callees = side
        .calls()
        .filter_map(|(_, call)| side.module.function(call.callee_name()?));
    let library = callees.filter(|callee| callee.is_declaration() && is_library(callee));
    library.map(|callee| &callee.name).collect()
}

/// The functions whose calls LLVM folds, replaces or removes, other than the allocators that the
/// engine models.
fn is_library(function: &Function) -> bool {
    const NAMES: &str = "abs aligned_alloc atoi atol atoll bcmp bcopy bzero calloc exit ffs fls fprintf \
        fputc fputs fwrite isascii isdigit labs llabs memccpy memchr memcmp memcpy memmove mempcpy \
        memrchr memset printf putchar puts realloc snprintf sprintf stpcpy stpncpy strcat strchr strcmp \
        strcpy strcspn strdup strlcpy strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr \
        strspn strstr strtol strtoll strtoul toascii wcslen __cxa_atexit __rust_alloc __rust_dealloc";
    let name = function.name.as_str();
    let is_mathematical = matches!(function.return_type, relive_ir::Type::Float(_));
    NAMES.split_whitespace().any(|listed| listed == name)
        || name.ends_with("_chk")
        || (is_mathematical && !function.params.is_empty())
        || (function.attrs.named("allockind").is_some() && Heap::of(name).is_none())
}
