//! The code of one side of a transformation, as diffs and pictures show it.

use relive_checker::Subject;
use relive_ir::Function;
use relive_spec::trace::Step;
use similar::TextDiff;

/// A function with at most this many lines is shown whole in a diff.
const WHOLE: usize = 40;
const CONTEXT: usize = 3;

/// The checked function, then each other function that the trace enters.
#[derive(Clone)]
pub(super) struct Listing(pub(super) Vec<Function>);

impl Listing {
    pub(super) fn new(subject: Subject<'_>, trace: &[Step]) -> Listing {
        let mut functions = vec![subject.function()];
        for step in trace {
            if functions.iter().all(|known| known.name != *step.function) {
                functions.extend(subject.module().function(&step.function));
            }
        }
        Listing(functions.into_iter().cloned().collect())
    }
}

/// A unified diff from the source to the target, unless they read the same.
pub(super) fn diff([source, target]: &[Listing; 2]) -> Option<String> {
    let [old, new] = [source, target].map(|listing| {
        let functions: Vec<_> = listing.0.iter().map(without_debug_info).collect();
        functions.join("\n")
    });
    // That `@src` became `@tgt` is no part of the transformation.
    let [old_name, new_name] = [source, target].map(|it| format!("@{}(", it.0[0].name));
    let new = new.replacen(&new_name, &old_name, 1);
    if old == new {
        return None;
    }
    let whole = old.lines().count() <= WHOLE;
    let diff = TextDiff::from_lines(&old, &new);
    let diff = (diff.unified_diff())
        .context_radius(if whole { WHOLE } else { CONTEXT })
        .to_string();
    // The numbers of a hunk would count lines of printed IR, not of the user's file.
    let lines = diff.lines().skip(1);
    let lines = lines.map(|line| if line.starts_with("@@") { "@@" } else { line });
    Some(lines.flat_map(|line| [line, "\n"]).collect())
}

fn without_debug_info(function: &Function) -> String {
    let mut function = function.clone();
    function.metadata.retain(|it| it.kind != "dbg");
    for instruction in function.instructions_mut() {
        instruction.debug_records.clear();
        instruction.metadata.retain(|it| it.kind != "dbg");
    }
    function.display().to_string()
}
