//! The report of `distinguish`.

use anyhow::Result;
use itertools::Itertools;
use relive_litmus::{Coverage, Distinction, Expected, Witness};
use relive_pipeline::Status;
use relive_pipeline::output::{self, Spelling, printable};
use relive_spec::model::Model;
use serde_json::json;

use crate::Format;
use crate::style::DOUBTFUL;

/// Prints a test that tells `models` apart, or why there is none. Its `EXPECT` lines name the models
/// as they were `given`.
pub fn print(
    models: [&Model; 2],
    given: [&str; 2],
    distinction: Distinction,
    format: Format,
) -> Result<Status> {
    let mut object = json!({
        "models": models.map(|model| &model.name),
        "keys": models[0].differences(models[1]).iter().map(|key| key.name()).collect_vec(),
    });
    let (answer, coverage) = match distinction {
        Distinction::Found(witness, coverage) => {
            object["proved_by"] = json!(models[1 - witness.refuted_by].name);
            object["refuted_by"] = json!(models[witness.refuted_by].name);
            object["kind"] = json!(witness.counterexample.kind.name());
            (
                Ok(litmus(given, models, &witness, &coverage)?),
                Some(coverage),
            )
        }
        Distinction::NotFound(coverage) => (Err(not_found(&coverage)), Some(coverage)),
        Distinction::Impossible(why) => {
            let reason = format!("no test can tell these models apart: {why}");
            (Err(reason), None)
        }
    };
    if let Some(coverage) = coverage {
        object["searched"] = json!({
            "statements": coverage.statements,
            "size": coverage.size,
            "tried": coverage.tried,
            "undecided": coverage.undecided,
        });
    }
    match &answer {
        Ok(litmus) => object["litmus"] = json!(litmus),
        Err(reason) => object["reason"] = json!(reason),
    }
    match (format, &answer) {
        (Format::Json, _) => output::json(&object)?,
        (Format::Text, Ok(litmus)) => output::document(litmus, Spelling::Ir)?,
        (Format::Text, Err(reason)) => {
            output::text(|out| writeln!(out, "{DOUBTFUL}not found{DOUBTFUL:#}: {reason}"))?;
        }
    }
    Ok(answer.map_or(Status::Inconclusive, |_| Status::Success))
}

fn litmus(
    given: [&str; 2],
    models: [&Model; 2],
    witness: &Witness,
    coverage: &Coverage,
) -> Result<String> {
    let [strict, lenient] = [witness.refuted_by, 1 - witness.refuted_by];
    let description = format!(
        "The target {}. That is legal under {}; under {} it breaks [{}]. \
         Found at size {}, on try {}{}.",
        witness.edit,
        printable(&models[lenient].name),
        printable(&models[strict].name),
        witness.counterexample.rule,
        coverage.size,
        coverage.tried,
        undecided(coverage),
    );
    let verdict = |index| match index == strict {
        true => Expected::Refuted,
        false => Expected::Proved,
    };
    let expectations = [0, 1].map(|index| (given[index], verdict(index)));
    let pair = witness.transformation.pairs()[0];
    let description = textwrap::fill(&description, 98);
    Ok(relive_litmus::write(pair, &description, &expectations)?)
}

fn not_found(coverage: &Coverage) -> String {
    format!(
        "tried all {} transformations of size {} or less{}, made of: {}. A larger one may exist; \
         --max-size searches further",
        coverage.tried,
        coverage.size,
        undecided(coverage),
        coverage.statements.join(", "),
    )
}

fn undecided(coverage: &Coverage) -> String {
    match coverage.undecided {
        0 => String::new(),
        count => format!(" ({count} had no verdict)"),
    }
}
