//! Which functions a step changed, and which of those are to be checked.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use relive_checker::llvm::Step;
use relive_ir::{Function, Linkage, MemoryEffects, Module, Name, Op, Operand, ParseError};

/// A module that `opt` printed.
pub(super) struct Dump {
    pub(super) text: Arc<str>,
    pub(super) module: Module,
    /// For each function, a hash that ignores names, lines and debug info.
    hashes: HashMap<Name, blake3::Hash>,
}

/// Feeds a [`Hash`](std::hash::Hash) to BLAKE3.
struct Digest(blake3::Hasher);

impl std::hash::Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = *self.0.finalize().as_bytes();
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }
}

fn digest(value: impl std::hash::Hash) -> blake3::Hash {
    let mut digest = Digest(blake3::Hasher::new());
    value.hash(&mut digest);
    digest.0.finalize()
}

impl Dump {
    pub(super) fn parse(text: &Arc<str>) -> Result<Dump, ParseError> {
        let module = relive_ir::parse(text, "the dump")?;
        let functions = module.functions.values();
        let hashes = functions
            .map(|f| (f.name.clone(), digest(module.fingerprint(f))))
            .collect();
        Ok(Dump {
            text: Arc::clone(text),
            module,
            hashes,
        })
    }

    /// The functions that have a body in both dumps, and differ.
    pub(super) fn changed_since<'a>(
        &'a self,
        before: &'a Dump,
    ) -> impl Iterator<Item = [&'a Function; 2]> {
        self.module.definitions().filter_map(|new| {
            let old = before
                .module
                .function(&new.name)
                .filter(|old| !old.is_declaration())?;
            let differs = before.hashes[&new.name] != self.hashes[&new.name];
            (differs && !self.is_husk(new)).then_some([old, new])
        })
    }

    /// The inliner empties a function that it left dead some time before it deletes it.
    fn is_husk(&self, function: &Function) -> bool {
        use Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
        matches!(
            function.linkage,
            Internal | Private | LinkOnce | LinkOnceOdr | AvailableExternally
        ) && function
            .instructions()
            .all(|instruction| instruction.op == Op::Unreachable)
            && self.module.callers(&function.name).next().is_none()
            && !self.module.address_is_taken(&function.name)
    }

    /// A hash of all that a verdict on this function can depend on.
    pub(super) fn content(&self, name: &Name) -> blake3::Hash {
        let module = &self.module;
        let mut parts = Vec::new();
        let mut names = IndexSet::from([name]);
        while let Some(&name) = names.get_index(parts.len()) {
            let mut mention = |name| _ = names.insert(name);
            parts.push(if let Some(function) = module.function(name) {
                let operands = function.instructions().flat_map(|i| i.op.operands());
                operands
                    .chain(&function.personality)
                    .for_each(|operand| operand.walk_globals(&mut mention));
                digest((
                    name,
                    self.hashes[name],
                    self.has_only_plain_callers(function),
                ))
            } else if let Some(global) = module.global(name) {
                global
                    .initializer
                    .iter()
                    .for_each(|value| value.walk_globals(&mut mention));
                let kind = (
                    global.linkage,
                    global.constant,
                    global.thread_local,
                    global.externally_initialized,
                );
                let contents = global
                    .initializer
                    .as_ref()
                    .map(|value| (value, self.layouts(value)));
                digest((
                    name,
                    kind,
                    contents,
                    global.align,
                    module.alloc_size(&global.ty),
                ))
            } else {
                let target = module.alias(name).map(|alias| &alias.target);
                target
                    .iter()
                    .for_each(|target| target.walk_globals(&mut mention));
                digest((name, target))
            });
        }
        digest(parts)
    }

    /// Named types count by name in an operand, so their layouts have to be added.
    fn layouts(&self, value: &Operand) -> Vec<(Option<u64>, Option<Vec<u64>>)> {
        let mut layouts = Vec::new();
        value.walk(&mut |part| {
            layouts.push((
                self.module.alloc_size(&part.ty),
                self.module.field_offsets(&part.ty),
            ))
        });
        layouts
    }

    /// Whether `norecurse` follows from the callers, which are otherwise no part of the content.
    fn has_only_plain_callers(&self, function: &Function) -> bool {
        let never_recurses = |function: &Function| function.attrs.named("norecurse").is_some();
        never_recurses(function)
            && self
                .all_callers(function)
                .is_some_and(|all| all.into_iter().all(never_recurses))
    }

    /// The functions that call this one, if nothing else can.
    pub(super) fn all_callers(&self, function: &Function) -> Option<Vec<&Function>> {
        let (module, name) = (&self.module, &function.name);
        if !matches!(function.linkage, Linkage::Internal | Linkage::Private)
            || module.address_is_taken(name)
        {
            return None;
        }
        Some(module.callers(name).collect())
    }
}

/// Whether the pass may have relied on what all the callers of a function do.
pub(super) fn may_know_callers(step: &Step) -> bool {
    const BOTTOM_UP: [&str; 4] = ["Inliner", "Coro", "PostOrderFunctionAttrs", "Loop"];
    let is_within_function = !step.unit.is_empty() && !step.unit.starts_with(['[', '(']);
    let is_bottom_up = |pass: &str| {
        !pass.starts_with("Reverse") && BOTTOM_UP.iter().any(|word| pass.contains(word))
    };
    !is_within_function && !step.pass.split('+').all(is_bottom_up)
}

/// The changes that are to be checked.
#[derive(Clone, clap::Args, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Selection {
    /// Check every changed function, not only those with a marker, a coroutine intrinsic or a
    /// thread-dependent call
    #[arg(long)]
    all: bool,
    /// Check only this function; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Check only passes whose class name contains this, case and hyphens aside; may be repeated
    #[arg(long = "only-pass", value_name = "TEXT")]
    only_passes: Vec<String>,
}

impl Selection {
    pub(super) fn is_filtered(&self) -> bool {
        !self.functions.is_empty() || !self.only_passes.is_empty()
    }

    /// Whether the user's filters let this through.
    pub(super) fn names(&self, pass: &str, function: &str) -> bool {
        let is_function = |name: &String| name.trim_start_matches('@') == function;
        // So `coro-split`, as a pipeline spells it, finds `CoroSplitPass`.
        let plain = |text: &str| text.to_lowercase().replace('-', "");
        let is_pass = |text: &String| plain(pass).contains(&plain(text));
        (self.functions.is_empty() || self.functions.iter().any(is_function))
            && (self.only_passes.is_empty() || self.only_passes.iter().any(is_pass))
    }

    pub(super) fn wants(&self, module: &Module, function: &Function) -> bool {
        self.all || !self.functions.is_empty() || is_of_interest(module, function)
    }
}

fn is_of_interest(module: &Module, function: &Function) -> bool {
    function.instructions().any(|instruction| {
        let mut is_thread_local = false;
        for operand in instruction.op.operands() {
            operand.walk_globals(&mut |name| {
                is_thread_local |= module
                    .global(name)
                    .is_some_and(|global| global.thread_local.is_some());
            });
        }
        is_thread_local
            || instruction
                .op
                .as_call()
                .is_some_and(|call| match call.callee_name() {
                    Some(name) if name.starts_with("llvm.") => {
                        name.starts_with("llvm.lifetime.") || name.starts_with("llvm.coro.")
                    }
                    name => {
                        let callee = name.and_then(|name| module.function(name));
                        let mut lists = callee
                            .map(|callee| &callee.attrs)
                            .into_iter()
                            .chain([&call.attrs]);
                        lists.any(|list| list.memory_effects() == MemoryEffects::NONE)
                    }
                })
    })
}

/// Why `opt`, of this major version, will leave parts of a module alone without saying so.
pub(super) fn obstacles(module: &Module, major: &str) -> Vec<String> {
    let (needed, spelling) = match major {
        "13" | "14" => ("coroutine.presplit", "\"coroutine.presplit\"=\"0\""),
        _ => ("presplitcoroutine", "presplitcoroutine"),
    };
    let mut obstacles = Vec::new();
    for function in module
        .definitions()
        .filter(|f| f.attrs.named(needed).is_none())
    {
        let mut callees = function
            .instructions()
            .filter_map(|i| i.op.as_call()?.callee_name());
        if callees.any(|name| *name == "llvm.coro.suspend") {
            let name = &function.name;
            obstacles.push(format!(
                "@{name} suspends but lacks `{spelling}`, so opt will not split it"
            ));
        }
    }
    let frozen = module
        .definitions()
        .filter(|f| f.attrs.named("optnone").is_some())
        .count();
    if frozen > 0 && frozen == module.definitions().count() {
        obstacles.push(
            "every function is `optnone`, as after clang -O0, so most passes skip it".to_owned(),
        );
    }
    obstacles
}
