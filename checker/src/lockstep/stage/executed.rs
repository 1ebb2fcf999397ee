//! Keeping from the audit what a circumstance has given its meaning.

use itertools::Itertools;
use relive_ir::{Function, Module};
use relive_spec::machine::{Circumstance, makes_null_valid, null_is_valid};

use super::Stage;
use crate::Subject;
use crate::audit::{self, Review, Seen};

/// What the audit says of the code that has run, but for what its circumstance has executed.
pub(super) fn audit(stage: &Stage<'_>, seen: Seen<'_>) -> Review {
    let circumstance = &stage.world.circumstance;
    let mut runs = stage.functions_run();
    for run in &mut runs {
        run.retain(|function| seen.replayed.is_none_or(|it| it.has_entered(function)));
    }
    let is_executed = match circumstance {
        // A proof has made only the source's choice, and the target's are still open.
        Circumstance::Merged(_) => !stage.setting.fidelity.is_general(),
        other => *other == Circumstance::MemoryAtNull,
    };
    if !is_executed {
        return audit::review(
            stage.claim.source,
            stage.claim.target,
            &runs[0],
            &runs[1],
            seen,
        );
    }
    let modules =
        [&stage.source, &stage.target].map(|it| without_executed(it.module, circumstance));
    let [own, other] = [0, 1].map(|side| {
        let namesakes = runs[side]
            .iter()
            .filter_map(|it| modules[side].function(&it.name));
        namesakes.collect_vec()
    });
    let subject = |module, function| Subject { module, function };
    audit::review(
        subject(&modules[0], own[0]),
        subject(&modules[1], other[0]),
        &own,
        &other,
        seen,
    )
}

fn without_executed(module: &Module, circumstance: &Circumstance) -> Module {
    let mut module = module.clone();
    let merged = match circumstance {
        Circumstance::Merged(pairs) => &pairs[..],
        _ => &[],
    };
    for name in merged
        .iter()
        .flat_map(|(lost, kept)| [lost.as_str(), kept.as_str()])
    {
        if let Some(mut variable) = module.global(name).cloned() {
            variable.unnamed_addr = None;
            module.globals.insert(name.into(), variable);
        } else if let Some(mut function) = module.function(name).cloned() {
            function.unnamed_addr = None;
            module.insert_function(function);
        }
    }
    if *circumstance == Circumstance::MemoryAtNull {
        let marked = module.functions.values().filter(|it| null_is_valid(it));
        for mut function in marked.map(Function::clone).collect_vec() {
            function.attrs.0.retain(|it| !makes_null_valid(it));
            module.insert_function(function);
        }
    }
    module
}
