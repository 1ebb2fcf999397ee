//! Setting the two programs up: which callees are run, and what the source takes from the target.

use std::collections::BTreeMap;

use relive_ir::{
    Attribute, Attributes, Call, CastOp, Function, Instruction, Linkage, MemoryEffects, Module,
    Name, Op, Operand, Value,
};
use relive_spec::machine::{Coro, Fidelity, Global, Intrinsic, Program, Side, World, allocates};
use relive_spec::model::Model;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Stage;
use crate::Subject;

/// A counterexample's pointers from outside may point to the first this many global variables.
const MAX_COMMON_VARIABLES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub source: Subject<'a>,
    pub target: Subject<'a>,
}

fn named_globals(function: &Function) -> Vec<&Name> {
    let mut names = Vec::new();
    for operand in function
        .instructions()
        .flat_map(|instruction| instruction.op.operands())
    {
        operand.walk(&mut |part| {
            if let Value::Global(name) = &part.value {
                names.push(name);
            }
        });
    }
    names
}

/// The globals and functions that a function names, directly or through bodies and initialisers.
fn reachable<'m>(module: &'m Module, from: &'m Function) -> Vec<&'m Name> {
    let (mut found, mut seen, mut next) = (named_globals(from), FxHashSet::default(), 0);
    found.retain(|name| seen.insert(*name));
    while let Some(&name) = found.get(next) {
        let mut more = module.function(name).map(named_globals).unwrap_or_default();
        let initialiser = module
            .global(name)
            .and_then(|global| global.initializer.as_ref());
        for operand in initialiser
            .into_iter()
            .chain(module.alias(name).map(|alias| &alias.target))
        {
            operand.walk(&mut |part| {
                more.extend(if let Value::Global(name) = &part.value {
                    Some(name)
                } else {
                    None
                })
            });
        }
        found.extend(more.into_iter().filter(|name| seen.insert(*name)));
        next += 1;
    }
    found
}

fn calls_in<'m>(functions: &[&'m Function]) -> Vec<&'m Call> {
    let instructions = functions
        .iter()
        .flat_map(|function| function.instructions());
    instructions
        .filter_map(|instruction| instruction.op.as_call())
        .collect()
}

/// Whether a call with these attributes is no event. The environment then gives the same answer each
/// time, which a body need not.
fn only_reads(attrs: &Attributes) -> bool {
    let effects = attrs.memory_effects();
    !effects.other.writes() && !effects.inaccessiblemem.writes()
}

/// Whether a body may start or end an object of its caller's, which the environment cannot.
fn marks_foreign_objects(function: &Function) -> bool {
    let definitions: FxHashMap<_, _> = function
        .instructions()
        .filter_map(|instruction| Some((instruction.result?, &instruction.op)))
        .collect();
    let defined = |operand: &Operand| definitions.get(&operand.as_local()?).copied();
    let is_own = |pointer: &Operand| {
        let bases = std::iter::successors(defined(pointer), |op| match op {
            Op::GetElementPtr { base, .. } => defined(base),
            Op::Cast {
                op: CastOp::Bitcast,
                value,
                ..
            } => defined(value),
            _ => None,
        });
        // Unreachable code may define a pointer by itself.
        bases
            .take(definitions.len())
            .any(|op| matches!(op, Op::Alloca { .. }))
    };
    function
        .instructions()
        .filter(|call| {
            matches!(
                Intrinsic::called_by(call),
                Some(Intrinsic::Start | Intrinsic::End)
            )
        })
        .filter_map(|marker| marker.op.as_call()?.args.last())
        .any(|pointer| !is_own(&pointer.operand))
}

/// A call of which the target may promise less than the source does. That is always
/// legal, but the callee then has to keep a promise that the target's run knows nothing of.
pub(super) fn dropped_promise(source: &[&Function], target: &[&Function]) -> Option<String> {
    let (own, other) = (calls_in(source), calls_in(target));
    let promises = |call: &Call| {
        let (effects, has) = (call.attrs.memory_effects(), |attribute| {
            call.attrs.has(&attribute)
        });
        let returned = call
            .args
            .iter()
            .any(|argument| argument.attrs.has(&Attribute::Returned));
        [
            !effects.other.writes(),
            !effects.other.reads(),
            !effects.argmem.writes(),
            has(Attribute::NoUnwind),
            has(Attribute::WillReturn),
            returned,
        ]
    };
    other.iter().find_map(|call| {
        let name = call
            .callee_name()
            .filter(|name| !name.starts_with("llvm."))?;
        let before: Vec<_> = own
            .iter()
            .filter(|own| own.callee_name() == Some(name))
            .map(|own| promises(own))
            .collect();
        let mut lacking = promises(call)
            .into_iter()
            .enumerate()
            .filter(|(_, made)| !made);
        let after: Vec<_> = other
            .iter()
            .filter(|other| other.callee_name() == Some(name))
            .map(|other| promises(other))
            .collect();
        let making =
            |calls: &[[bool; 6]], index: usize| calls.iter().filter(|made| made[index]).count();
        let dropped = lacking.any(|(index, _)| making(&before, index) > making(&after, index));
        dropped.then(|| format!("the target drops an attribute from a call of @{name}"))
    })
}

fn calls_of(function: &Function, intrinsic: Coro) -> impl Iterator<Item = (&Instruction, &Call)> {
    let calls = function.instructions().filter(move |instruction| {
        Intrinsic::called_by(instruction) == Some(Intrinsic::Coro(intrinsic))
    });
    calls.filter_map(|instruction| Some((instruction, instruction.op.as_call()?)))
}

/// The table of clones that a `coro.id` names once its coroutine is split.
fn clones_table(id: &Call) -> Option<&Name> {
    let mut table = None;
    id.args.get(3)?.operand.walk(&mut |part| {
        table = table.or(if let Value::Global(name) = &part.value {
            Some(name)
        } else {
            None
        })
    });
    table
}

fn is_unsplit(function: &Function) -> bool {
    calls_of(function, Coro::Id).any(|(_, id)| clones_table(id).is_none())
        || calls_of(function, Coro::Suspend).next().is_some()
}

/// The size that a resume function says its frame has.
fn declared_frame_size(module: &Module, name: &Name) -> Option<u64> {
    match module
        .function(name)?
        .params
        .first()?
        .attrs
        .named("dereferenceable")?
    {
        Attribute::Dereferenceable(size) => Some(*size),
        _ => None,
    }
}

impl<'a> Plan<'a> {
    /// Why the two functions cannot be compared, if they cannot.
    pub(super) fn obstacle(self) -> Option<String> {
        let signature = |subject: Subject<'a>| {
            let types = subject
                .function
                .params
                .iter()
                .map(|param| &param.ty)
                .chain([&subject.function.return_type]);
            types
                .map(|ty| {
                    let is_float = matches!(ty.scalar(), relive_ir::Type::Float(_));
                    (subject.module.size_in_bits(ty), ty.is_ptr(), is_float)
                })
                .collect::<Vec<_>>()
        };
        if signature(self.source) != signature(self.target) {
            return Some("the two functions have different types".into());
        }
        let splits_back = is_unsplit(self.target.function)
            && calls_of(self.source.function, Coro::Id).any(|(_, id)| clones_table(id).is_some())
            && !is_unsplit(self.source.function);
        splits_back
            .then(|| "comparing a split source with an unsplit target is not modelled".into())
    }

    pub(super) fn has_unsplit_source(self) -> bool {
        is_unsplit(self.source.function)
    }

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
                    (None, None) => {
                        let definition = |module: &'a Module| {
                            module
                                .global(name)
                                .map(|global| (global.constant, &global.initializer))
                        };
                        definition(source) == definition(target)
                    }
                    _ => false,
                }
            })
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

    pub(super) fn stage(
        self,
        model: &Model,
        fidelity: Fidelity,
        opaque: &FxHashSet<Name>,
    ) -> Stage<'a> {
        let mut world = World::new(model.clone(), fidelity);
        let mut source = Program::new(self.source.module, self.source.function, Side::Source);
        let mut target = Program::new(self.target.module, self.target.function, Side::Target);
        (source.opaque, target.opaque) = (opaque.clone(), opaque.clone());
        let marks = [self.source, self.target].map(|side| marks_foreign_objects(side.function));
        if fidelity == Fidelity::General && marks == [false; 2] {
            // A recursive call is covered by the induction hypothesis.
            source.opaque.insert(source.subject.name.clone());
            target.opaque.insert(target.subject.name.clone());
        }
        source.code(source.subject);
        target.code(target.subject);
        let used = |subject: Subject<'a>| {
            let bodies = reachable(subject.module, subject.function)
                .into_iter()
                .filter(|name| !opaque.contains(*name))
                .filter_map(|name| subject.module.function(name));
            [subject.function]
                .into_iter()
                .chain(bodies)
                .collect::<Vec<_>>()
        };
        let (own, other) = (used(self.source), used(self.target));
        let casts = |instruction: &Instruction| {
            matches!(
                instruction.op,
                Op::Cast {
                    op: CastOp::IntToPtr,
                    ..
                }
            )
        };
        world.has_inttoptr = own
            .iter()
            .chain(&other)
            .flat_map(|function| function.instructions())
            .any(casts);
        let (own_calls, other_calls) = (calls_in(&own), calls_in(&other));
        let allocations = |calls: &[&Call]| calls.iter().filter(|call| allocates(call)).count();
        world.target_adds_allocations = allocations(&other_calls) > allocations(&own_calls);
        let blind = own_calls.iter().filter(|call| {
            call.attrs.memory_effects() == MemoryEffects::NONE
                && !call.attrs.has(&Attribute::CoroReadNone)
        });
        world.thread_blind = blind
            .filter_map(|call| call.callee_name().cloned())
            .collect();
        let parameters = self.source.function.params.iter().enumerate();
        world.noalias_parameters = parameters
            .filter(|(_, param)| {
                param.ty.is_ptr()
                    && param.attrs.has(&Attribute::NoAlias)
                    && param.attrs.named("byval").is_none()
            })
            .map(|(index, _)| index)
            .collect();
        if fidelity == Fidelity::Realistic {
            let variables = own
                .iter()
                .flat_map(|function| named_globals(function))
                .filter_map(|name| {
                    self.target
                        .module
                        .global(name)
                        .and(self.source.module.global(name))
                });
            for variable in variables.filter(|variable| {
                !variable.constant
                    && variable.thread_local.is_none()
                    && !matches!(variable.linkage, Linkage::Internal | Linkage::Private)
            }) {
                if world.common_variables < MAX_COMMON_VARIABLES {
                    world.common_variables = world.common_variables.max(
                        world.declare(&variable.name, || Global::of(self.source.module, variable)),
                    );
                }
            }
        }
        for function in own {
            let counterpart = if std::ptr::eq(function, self.source.function) {
                Some(self.target.function)
            } else {
                self.target.module.function(&function.name)
            };
            counterpart
                .into_iter()
                .for_each(|counterpart| self.take_frames(function, counterpart, &mut source));
        }
        Stage {
            world,
            source,
            target,
        }
    }

    /// The source takes the size of each frame from the target, and whether it is allocated at all.
    fn take_frames(self, own: &'a Function, other: &'a Function, source: &mut Program<'a>) {
        let allocas = |function: &Function| {
            function
                .instructions()
                .filter(|instruction| matches!(instruction.op, Op::Alloca { .. }))
                .count()
        };
        let has_new_alloca = allocas(other) > allocas(own);
        if is_unsplit(own) && !is_unsplit(other) {
            let declared = named_globals(other).into_iter().find_map(|name| {
                declared_frame_size(self.target.module, name)
                    .filter(|_| self.source.module.function(name).is_none())
            });
            source.frame_sizes.extend(
                requested_size(own, other)
                    .or(declared)
                    .map(|size| (own.name.clone(), size)),
            );
            let keeps_begin = calls_of(other, Coro::Begin).next().is_some();
            if has_new_alloca
                && !keeps_begin
                && declared.is_none()
                && calls_of(own, Coro::Alloc).next().is_some()
            {
                source.elided.insert(own.name.clone());
            }
        }
        let begun = |function: &'a Function| {
            let tokens: Vec<_> = calls_of(function, Coro::Begin)
                .filter_map(|(_, begin)| begin.args.first()?.operand.as_local())
                .collect();
            let ids = calls_of(function, Coro::Id)
                .filter(|(id, _)| id.result.is_some_and(|token| tokens.contains(&token)));
            ids.filter_map(|(_, id)| {
                Some((id.args.get(2)?.operand.as_global()?, clones_table(id)?))
            })
            .collect::<Vec<_>>()
        };
        for (coroutine, table) in begun(own)
            .into_iter()
            .filter(|frame| has_new_alloca && !begun(other).contains(frame))
        {
            let Some(Value::Aggregate(clones)) = self
                .source
                .module
                .global(table)
                .and_then(|table| Some(&table.initializer.as_ref()?.value))
            else {
                continue;
            };
            let size = clones
                .iter()
                .find_map(|clone| declared_frame_size(self.source.module, clone.as_global()?));
            source
                .frame_sizes
                .extend(size.map(|size| (coroutine.clone(), size)));
            source.elided.insert(coroutine.clone());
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

/// The constant that the target passes where the source passes `coro.size`.
fn requested_size(own: &Function, other: &Function) -> Option<u64> {
    let sizes: Vec<_> = calls_of(own, Coro::Size)
        .filter_map(|(size, _)| size.result)
        .collect();
    let calls = |function: &'_ Function| {
        function
            .instructions()
            .filter_map(|instruction| instruction.op.as_call().cloned())
            .collect::<Vec<_>>()
    };
    let (own, other) = (calls(own), calls(other));
    own.iter().enumerate().find_map(|(at, call)| {
        let position = call.args.iter().position(|argument| {
            argument
                .operand
                .as_local()
                .is_some_and(|local| sizes.contains(&local))
        })?;
        let rank = own[..at]
            .iter()
            .filter(|earlier| earlier.callee_name() == call.callee_name())
            .count();
        let theirs = other
            .iter()
            .filter(|theirs| theirs.callee_name() == call.callee_name())
            .nth(rank)?;
        theirs
            .args
            .get(position)?
            .operand
            .as_int()
            .map(|size| size as u64)
    })
}
