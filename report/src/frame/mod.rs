//! What `relive frame` found, in the user's names. This is the JSON, and the text is made from it.

mod survey;
mod text;

use std::collections::HashSet;

use anyhow::Result;
use relive_frame::llvm::Dataflow;
use relive_frame::{Frame, NoFrame, Reason, Resident};
use relive_ir::Function;
use relive_pipeline::Status;
use serde::Serialize;

pub use self::survey::print_survey;
use crate::Format;

/// The frames of the coroutines in one file.
#[derive(Serialize)]
pub struct Report<'a> {
    model: &'a str,
    analysis: &'a str,
    functions: Vec<FunctionReport<'a>>,
    unknown: Vec<Unknown<'a>>,
}

#[derive(Serialize)]
struct Unknown<'a> {
    name: &'a str,
    reason: String,
}

#[derive(Serialize)]
struct FunctionReport<'a> {
    name: &'a str,
    values: Vec<&'a str>,
    allocas: Vec<&'a str>,
    /// One for each value, then one for each alloca.
    witnesses: Vec<Witness<'a>>,
    kept_off: Vec<Witness<'a>>,
    #[serde(flatten)]
    llvm: Option<LlvmReport<'a>>,
}

/// How one of LLVM's analyses went.
#[derive(Serialize)]
struct LlvmReport<'a> {
    missed: Vec<Witness<'a>>,
    extra: Vec<&'a str>,
    passes: u32,
    failed_assertion: bool,
    order: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<Block<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    name: &'a str,
    consumes: Vec<&'a str>,
    kills: Vec<&'a str>,
    kill_loop: bool,
}

#[derive(Serialize)]
struct Witness<'a> {
    name: &'a str,
    reason: &'static str,
    #[serde(skip)]
    explanation: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    holder: Option<&'a str>,
    path: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    action: &'static str,
    line: u32,
    block: &'a str,
    omitted: usize,
    via: Vec<&'a str>,
}

impl<'a> Report<'a> {
    /// An empty report on the work of `analysis` under `model`.
    pub fn new(model: &'a str, analysis: &'a str) -> Self {
        Report {
            model,
            analysis,
            functions: Vec::new(),
            unknown: Vec::new(),
        }
    }

    /// Adds a coroutine whose frame is not known.
    pub fn add_unknown(&mut self, function: &'a Function, reason: &NoFrame) {
        let (name, reason) = (&function.name, reason.to_string());
        self.unknown.push(Unknown { name, reason });
    }

    /// Prints it on standard output.
    pub fn print(&self, format: Format) -> Result<()> {
        format.print(self, |out| text::write(out, self))
    }

    /// `Refuted` if one of LLVM's analyses went wrong.
    pub fn status(&self) -> Status {
        let analysed = self.functions.iter().map(|function| match &function.llvm {
            Some(llvm) if llvm.failed_assertion || !llvm.missed.is_empty() => Status::Refuted,
            _ => Status::Success,
        });
        let unknown = self.unknown.iter().map(|_| Status::Inconclusive);
        analysed.chain(unknown).collect()
    }

    /// Adds a coroutine, and what one of LLVM's analyses makes of it, perhaps with each block's sets.
    pub fn add(
        &mut self,
        function: &'a Function,
        frame: &'a Frame,
        dataflow: Option<&'a Dataflow>,
        with_sets: bool,
    ) {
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
        self.functions.push(FunctionReport {
            name: &function.name,
            values: values.iter().map(name).collect(),
            allocas: frame.allocas.iter().map(name).collect(),
            witnesses: values.iter().chain(&frame.allocas).map(witness).collect(),
            kept_off: frame.kept_off.iter().map(witness).collect(),
            llvm,
        });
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
