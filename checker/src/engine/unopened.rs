//! Which callees a proof leaves unopened, and what it has to allow for in them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use relive_ir::{Attributes, Call, Function, Module, Name};
use relive_spec::machine::shows_own_addresses;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::{
    calls_in, frees, marks_foreign_objects, named_globals, reachable, with_callees,
    writes_foreign_objects,
};
use super::plan::Plan;
use crate::Subject;

/// What a body that is not run may do that the environment may not.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    /// It has a stack object that may be seen to take the address of a dead one.
    pub shows_addresses: bool,
    /// It may free a frame that `coro.free` has not released.
    pub frees: bool,
    /// It may write the header of a frame.
    pub writes: bool,
}

/// The abilities of the callees that have been asked about.
#[derive(Default)]
pub(super) struct KnownAbilities(RefCell<FxHashMap<Name, Abilities>>);

impl KnownAbilities {
    pub(super) fn of(&self, module: &Module, callee: &Function) -> Abilities {
        let work_out = || {
            let bodies = with_callees(module, callee);
            Abilities {
                shows_addresses: bodies
                    .iter()
                    .any(|it| !it.is_declaration() && shows_own_addresses(it)),
                frees: bodies.iter().any(|it| frees(module, it)),
                writes: bodies.iter().any(|it| writes_foreign_objects(it)),
            }
        };
        *self
            .0
            .borrow_mut()
            .entry(callee.name.clone())
            .or_insert_with(work_out)
    }
}

/// Whether a call with these attributes is no event. The environment then gives the same answer each
/// time, which a body need not.
fn only_reads(attrs: &Attributes) -> bool {
    let effects = attrs.memory_effects();
    !effects.other_or_errno().writes() && !effects.inaccessiblemem.writes()
}

/// Whether two modules define a variable or an alias alike.
fn same_data(modules: [&Module; 2], name: &Name) -> bool {
    let [own, other] = modules.map(|module| {
        let variable = module.global(name).map(|it| {
            let storage = (
                it.linkage,
                it.thread_local.is_some(),
                module.alloc_size(&it.ty),
            );
            (
                it.constant,
                &it.initializer,
                it.externally_initialized,
                storage,
            )
        });
        let alias = module
            .alias(name)
            .map(|it| (&it.target, it.linkage, it.is_ifunc));
        (variable, alias)
    });
    own == other
}

impl<'a> Plan<'a> {
    /// The callees that a proof can leave unopened: those that are the same on both sides, down to
    /// all that they use, and that both sides call equally often.
    pub(super) fn unchanged_callees(self) -> FxHashSet<Name> {
        let (source, target) = (self.source.module, self.target.module);
        let mut same = FxHashMap::<&Name, bool>::default();
        let mut is_same = |name: &'a Name| {
            *same.entry(name).or_insert_with(|| {
                match (source.function(name), target.function(name)) {
                    _ if std::ptr::eq(source, target) => true,
                    // A recursive call is covered by the induction hypothesis.
                    _ if *name == self.source.function.name
                        && *name == self.target.function.name =>
                    {
                        true
                    }
                    (Some(own), Some(other)) => {
                        source.fingerprint(own) == target.fingerprint(other)
                    }
                    (None, None) => same_data([source, target], name),
                    _ => false,
                }
            })
        };
        // A pointer that an unchanged body calls may lead to a changed one.
        let has_body = |name: &&Name| source.function(name).is_some_and(|it| !it.is_declaration());
        let mut named = reachable(source, self.source.function)
            .into_iter()
            .filter(has_body);
        let has_changed_body = named.any(|name| !is_same(name));
        let may_call_changed = |body: &Function| {
            let is_indirect = |call: &&Call| {
                call.callee_name().is_none_or(|name| {
                    ["llvm.coro.resume", "llvm.coro.destroy"].contains(&name.as_str())
                })
            };
            has_changed_body
                && calls_in(&with_callees(source, body))
                    .iter()
                    .any(is_indirect)
        };
        let calls = calls_in(&source.definitions().collect::<Vec<_>>());
        let quiet = calls.into_iter().filter(|call| only_reads(&call.attrs));
        let called_quietly: FxHashSet<&Name> = quiet.filter_map(Call::callee_name).collect();
        let mut run: FxHashSet<&Name> = FxHashSet::default();
        loop {
            let (own, other) = (uses(self.source, &run), uses(self.target, &run));
            let mut opaque = FxHashSet::default();
            let before = run.len();
            for &name in own.keys().chain(other.keys()) {
                let unchanged = source.function(name).is_some_and(|body| {
                    let mut used = reachable(source, body).into_iter().chain([name]);
                    !only_reads(&body.attrs)
                        && !called_quietly.contains(name)
                        && !may_call_changed(body)
                        && used.all(|name| {
                            is_same(name)
                                && !source.function(name).is_some_and(marks_foreign_objects)
                        })
                });
                if unchanged && own.get(name) == other.get(name) && !run.contains(name) {
                    opaque.insert(name.clone());
                } else {
                    run.insert(name);
                }
            }
            if run.len() == before {
                return opaque;
            }
        }
    }
}

/// How often the subject, and the functions in `run` that it leads to, name each function with a body.
fn uses<'m>(subject: Subject<'m>, run: &FxHashSet<&Name>) -> BTreeMap<&'m Name, u32> {
    let (mut counts, mut pending, mut room) = (BTreeMap::new(), vec![subject.function], 4096);
    while let Some(function) = pending.pop() {
        for name in named_globals(function) {
            let Some(callee) = subject
                .module
                .function(name)
                .filter(|callee| !callee.is_declaration() && callee.name != subject.function.name)
            else {
                continue;
            };
            let count = counts.entry(&callee.name).or_insert(0);
            *count += 1;
            // A body counts once for each call of it, as it would once inlined. Recursion must end.
            if run.contains(name) && *count <= 16 && room > 0 {
                pending.push(callee);
                room -= 1;
            }
        }
    }
    counts
}
