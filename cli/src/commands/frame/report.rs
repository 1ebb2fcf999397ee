//! What `relive frame` found, in the user's names. This is the JSON, and the text is made from it.

use std::collections::HashSet;

use relive_ir::Function;
use relive_spec::frame::llvm::Dataflow;
use relive_spec::frame::{Frame, Reason, Resident};
use serde::Serialize;

use super::Analysis;
use crate::status::Status;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    pub(super) model: &'a str,
    pub(super) analysis: Analysis,
    pub(super) functions: Vec<FunctionReport<'a>>,
    pub(super) unknown: Vec<Unknown<'a>>,
}

#[derive(Serialize)]
pub(super) struct Unknown<'a> {
    pub(super) name: &'a str,
    pub(super) reason: String,
}

#[derive(Serialize)]
pub(super) struct FunctionReport<'a> {
    pub(super) name: &'a str,
    pub(super) values: Vec<&'a str>,
    pub(super) allocas: Vec<&'a str>,
    /// One for each value, then one for each alloca.
    pub(super) witnesses: Vec<Witness<'a>>,
    pub(super) kept_off: Vec<Witness<'a>>,
    #[serde(flatten)]
    pub(super) llvm: Option<LlvmReport<'a>>,
}

/// How one of LLVM's analyses went.
#[derive(Serialize)]
pub(super) struct LlvmReport<'a> {
    pub(super) missed: Vec<Witness<'a>>,
    pub(super) extra: Vec<&'a str>,
    pub(super) passes: u32,
    pub(super) failed_assertion: bool,
    pub(super) order: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) blocks: Vec<Block<'a>>,
}

#[derive(Serialize)]
pub(super) struct Block<'a> {
    pub(super) name: &'a str,
    pub(super) consumes: Vec<&'a str>,
    pub(super) kills: Vec<&'a str>,
    pub(super) kill_loop: bool,
}

#[derive(Serialize)]
pub(super) struct Witness<'a> {
    pub(super) name: &'a str,
    pub(super) reason: &'static str,
    #[serde(skip)]
    pub(super) explanation: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) holder: Option<&'a str>,
    pub(super) path: Vec<Step<'a>>,
}

#[derive(Serialize)]
pub(super) struct Step<'a> {
    pub(super) action: &'static str,
    pub(super) line: u32,
    pub(super) block: &'a str,
    pub(super) omitted: usize,
    pub(super) via: Vec<&'a str>,
}

impl Report<'_> {
    pub(super) fn status(&self) -> Status {
        let analysed = self.functions.iter().map(|function| match &function.llvm {
            Some(llvm) if llvm.failed_assertion || !llvm.missed.is_empty() => Status::Refuted,
            _ => Status::Success,
        });
        let unknown = self.unknown.iter().map(|_| Status::Inconclusive);
        analysed.chain(unknown).collect()
    }
}

impl<'a> FunctionReport<'a> {
    pub(super) fn new(
        function: &'a Function,
        frame: &'a Frame,
        dataflow: Option<&'a Dataflow>,
        with_sets: bool,
    ) -> Self {
        let name = |resident: &Resident| function[resident.local].name.as_str();
        let witness = |resident| Witness::new(function, resident);
        let values = dataflow.map_or(&frame.values, |dataflow| &dataflow.values);
        let llvm = dataflow.map(|dataflow| {
            let blocks = dataflow
                .blocks()
                .take_while(|_| with_sets)
                .map(|sets| Block {
                    name: sets.name,
                    consumes: sets.consumes,
                    kills: sets.kills,
                    kill_loop: sets.kill_loop,
                });
            LlvmReport {
                missed: difference(&frame.values, values).map(witness).collect(),
                extra: difference(values, &frame.values).map(name).collect(),
                passes: dataflow.passes(),
                failed_assertion: dataflow.failed_assertion(),
                order: dataflow.order().collect(),
                blocks: blocks.collect(),
            }
        });
        FunctionReport {
            name: &function.name,
            values: values.iter().map(name).collect(),
            allocas: frame.allocas.iter().map(name).collect(),
            witnesses: values.iter().chain(&frame.allocas).map(witness).collect(),
            kept_off: frame.kept_off.iter().map(witness).collect(),
            llvm,
        }
    }
}

fn difference<'a>(all: &'a [Resident], without: &[Resident]) -> impl Iterator<Item = &'a Resident> {
    let without: HashSet<_> = without.iter().map(|resident| resident.local).collect();
    all.iter()
        .filter(move |resident| !without.contains(&resident.local))
}

impl<'a> Witness<'a> {
    fn new(function: &'a Function, resident: &Resident) -> Self {
        let path = resident.witness.iter().map(|step| Step {
            action: step.action.name(),
            line: step.line,
            block: &function[step.block].name,
            omitted: step.route.omitted,
            via: step
                .route
                .blocks
                .iter()
                .map(|&block| function[block].name.as_str())
                .collect(),
        });
        Witness {
            name: &function[resident.local].name,
            reason: resident.reason.name(),
            explanation: resident.reason.explanation(),
            holder: match resident.reason {
                Reason::Pointer { holder } => Some(&function[holder].name),
                _ => None,
            },
            path: path.collect(),
        }
    }
}
