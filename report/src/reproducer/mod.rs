//! A folder that shows a counterexample natively, to someone without relive.
//!
//! A C driver plays the environment's moves, with resumes on real threads. So that a dead object shows, it
//! overwrites the stack of each activation that has returned, and makes freed memory inaccessible. No pass runs but
//! coroutine lowering. Code is generated at `-O0`, and then at `-O2`, where locals share stack slots.

mod driver;
mod glue;
mod upgrade;

use std::fmt::Write as _;
use std::path::Path;

use anyhow::{Result, bail};
use relive_checker::{Counterexample, Kind, Subject};
use relive_litmus::{Expected, Pair};
use relive_pipeline::output;
use relive_spec::model::Model;
use relive_spec::run::{self, Ending, Execution, Role};
use relive_spec::trace::Datum;

use self::driver::Driver;
use crate::escape::{code_span, prose};

/// Whether the driver can run code of this pair's data layout.
pub fn suits(pair: Pair<'_>) -> bool {
    let module = pair.source.module();
    module.pointer_bits() == u64::BITS && !module.is_big_endian()
}

/// Writes the folder, and gives the reasons why the difference may not show in it.
pub fn write(
    folder: &Path,
    pair: Pair<'_>,
    model: &Model,
    counterexample: &Counterexample,
) -> Result<Vec<String>> {
    if !suits(pair) {
        bail!("cannot write a reproducer, as its driver is for 64-bit little-endian code");
    }
    if relive_checker::as_refuted(pair.source, pair.target).is_some() {
        bail!(
            "cannot write a reproducer for returned-continuation or async coroutines, or for `swifterror`"
        );
    }
    let replay = |subject: Subject<'_>, role| {
        run::run(
            subject.module(),
            &subject.function().name,
            model,
            &counterexample.scenario(role),
        )
    };
    let (source, target) = (
        replay(pair.source, Role::Source)?,
        replay(pair.target, Role::Target)?,
    );
    if let Ending::Refused { reason } | Ending::Unknown { reason } = &source.ending {
        bail!("cannot write a reproducer, as the source does not replay: {reason}");
    }
    let driver = Driver::new(pair, counterexample, &source, &target);
    let mut doubts = doubts(pair, counterexample, &target);
    doubts.extend(driver.doubts.iter().cloned());

    output::create_folder(folder)?;
    let put = |name: &str, contents: &str| output::write_file(&folder.join(name), contents);
    let relaxed = pair
        .is_split()
        .then(|| upgrade::without_markers(pair.source));
    let relaxed = relaxed
        .as_ref()
        .and_then(|it| Subject::new(it, pair.name()));
    put(
        "source.ll",
        &glue::runnable(relaxed.unwrap_or(pair.source), &driver, &source),
    )?;
    put("target.ll", &glue::runnable(pair.target, &driver, &target))?;
    put("driver.c", &driver.text)?;
    put("runtime.h", include_str!("runtime.h"))?;
    put("run.sh", include_str!("run.sh"))?;
    // A user's own model is not in the folder, so the file cannot name it.
    let is_built_in = Model::load(&model.name).is_ok_and(|it| it == *model);
    let expectation = is_built_in.then_some((model.name.as_str(), Expected::Refuted));
    put(
        "litmus.ll",
        &relive_litmus::write(pair, &counterexample.explanation, expectation.as_slice())?,
    )?;
    put("regression-test.ll", &regression_test(pair.source))?;
    put("README.md", &readme(pair, model, counterexample, &doubts))?;
    Ok(doubts)
}

fn doubts(pair: Pair<'_>, counterexample: &Counterexample, target: &Execution) -> Vec<String> {
    let shows_no_value = |value: &Datum| matches!(value, Datum::Poison | Datum::Undef);
    let seen = target.observations.last().into_iter().flat_map(|it| {
        let values = it.values.iter().map(|(_, value)| value);
        values.chain(it.memory.iter().map(|(_, value)| value))
    });
    let doubt = match counterexample.kind {
        _ if upgrade::is_fragment(pair.source.function()) => {
            "A fragment of a coroutine has no frame, so clang cannot compile it."
        }
        _ if [pair.source, pair.target]
            .iter()
            .flat_map(|it| it.module().definitions())
            .any(|it| it.ops().any(relive_ir::Op::is_funclet_pad)) =>
        {
            "Funclets need the runtime of Windows, for which the driver is not written."
        }
        _ if counterexample.recording.needs_circumstance() => {
            "The fault needs a linker or other code that acts as the explanation says, and the driver does not."
        }
        Kind::UndefToPoison => {
            "Undef and poison look the same natively, so this difference cannot show."
        }
        Kind::IllFormed => {
            "Ill-formed markers and saves do nothing natively, though clang may crash on them."
        }
        _ if counterexample
            .inputs
            .iter()
            .any(|it| it.matters && it.value == Datum::Poison) =>
        {
            "The fault needs a poison argument, and the driver can pass only ordinary bits."
        }
        Kind::DeadStore | Kind::DeadLoad | Kind::DeadObject => {
            "A dead object shows only if its memory is freed or used again."
        }
        Kind::Undefined => "Undefined behaviour shows only if it crashes or changes a value.",
        Kind::Value if { seen }.any(shows_no_value) => {
            "The target gives poison or undef, which natively may be the source's value."
        }
        _ => return Vec::new(),
    };
    vec![doubt.to_owned()]
}

fn readme(
    pair: Pair<'_>,
    model: &Model,
    counterexample: &Counterexample,
    doubts: &[String],
) -> String {
    let (name, model) = (
        code_span(&format!("@{}", pair.name())),
        code_span(&model.name),
    );
    let (explanation, rule) = (prose(&counterexample.explanation), counterexample.rule);
    let mut text = format!(
        "# A counterexample for {name}\n\n{explanation}\n\nUnder the model {model}, that breaks `{rule}`: {}.\n\n\
         To see it natively, run `sh run.sh`. That needs clang 22, and not relive.\n\n",
        rule.statement()
    );
    for doubt in doubts {
        let _ = writeln!(text, "{}\n", prose(doubt));
    }
    text + include_str!("README.md")
}

fn regression_test(source: Subject<'_>) -> String {
    let module = upgrade::for_clang(source);
    let name = glue::symbol(source.function(), &source.function().name);
    format!(
        "; RUN: opt -S -passes=PASS < %s | FileCheck %s\n;\n\
         ; Name the pass above. Once it is fixed, llvm/utils/update_test_checks.py writes the checks.\n\n\
         ; CHECK-LABEL: {name}(\n\n{module}"
    )
}
