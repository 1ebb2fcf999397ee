//! What `opt` does to the programs of the corpus.

use relive_ir::Module;
use relive_pipeline::llvm::{Opt, Step, Tool};

use crate::{litmus_folder, read};

/// The programs that clang 22 compiled, shortest first.
pub(crate) fn programs() -> Vec<String> {
    let entries = litmus_folder("corpus").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.to_str().is_some_and(|it| it.ends_with(".22.ll")));
    let mut texts: Vec<_> = files
        .map(|it| std::fs::read_to_string(it).unwrap())
        .collect();
    texts.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    texts
}

pub(crate) fn steps(program: &str) -> Vec<Step> {
    let steps = Opt::new(Tool::new("opt-22")).steps(program, "default<O2>");
    steps.unwrap().map(Result::unwrap).collect()
}

/// The module before and after a step.
pub(crate) fn modules(step: &Step) -> (Module, Module) {
    (
        read(&step.before.to_string()),
        read(&step.after.to_string()),
    )
}

/// The functions that both modules define, and differently.
pub(crate) fn changed_functions<'a>(source: &'a Module, target: &Module) -> Vec<&'a str> {
    let changed = source.definitions().filter(|old| {
        let new = target.function(&old.name).filter(|it| !it.is_declaration());
        new.is_some_and(|new| source.fingerprint(old) != target.fingerprint(new))
    });
    changed.map(|function| &*function.name).collect()
}
