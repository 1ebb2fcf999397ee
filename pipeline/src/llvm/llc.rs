//! Learns from `llc` which allocas its stack colouring gives one slot.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::tool::{Failure, Tool, ToolError};

/// A build of `llc`.
#[derive(Clone, Debug)]
pub struct Llc(Tool);

/// The slots that allocas share in one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coloring {
    /// The name of the function.
    pub function: String,
    /// For each shared slot, the names of its allocas. That of an unnamed one is empty.
    pub shared: Vec<Vec<String>>,
}

impl Llc {
    /// Takes `tool` to be an `llc`.
    pub fn new(tool: Tool) -> Self {
        Llc(tool)
    }

    /// The module as instruction selection reads it, as text. `ir` is text or bitcode.
    pub fn selected_ir(&self, ir: impl AsRef<[u8]>) -> Result<String, ToolError> {
        let documents = self.machine_ir(ir.as_ref(), "-stop-before=finalize-isel")?;
        let module = documents.first().and_then(Yaml::as_str).map(str::to_owned);
        module.ok_or_else(|| self.unreadable("its machine IR does not start with the module"))
    }

    /// What stack colouring does in each function that `llc` compiles.
    ///
    /// A release build does not say, so this compares the machine IR before and after the pass.
    pub fn coloring(&self, ir: impl AsRef<[u8]>) -> Result<Vec<Coloring>, ToolError> {
        let before = self.machine_ir(ir.as_ref(), "-stop-before=stack-coloring")?;
        let after = self.machine_ir(ir.as_ref(), "-stop-after=stack-coloring")?;
        if before.is_empty() || before.len() != after.len() {
            return Err(
                self.unreadable("it did not stop at stack colouring, which it runs only above -O0")
            );
        }
        let functions = before.iter().zip(&after).skip(1);
        let colorings = functions.map(|(before, after)| coloring(before, after));
        let colorings = colorings.collect::<Option<_>>();
        colorings.ok_or_else(|| self.unreadable("stack colouring changed more than the slots"))
    }

    fn machine_ir(&self, ir: &[u8], stop: &str) -> Result<Vec<Yaml>, ToolError> {
        let text = self.0.run([stop, "-o", "-"], ir)?;
        YamlLoader::load_from_str(&text)
            .map_err(|error| self.unreadable(&format!("it is not machine IR: {error}")))
    }

    fn unreadable(&self, why: &str) -> ToolError {
        self.0.error(Failure::Unreadable, why)
    }
}

fn coloring(before: &Yaml, after: &Yaml) -> Option<Coloring> {
    let (old, new) = (slot_operands(before)?, slot_operands(after)?);
    if old.len() != new.len() || before["name"] != after["name"] {
        return None;
    }
    let mut moves = BTreeMap::new();
    for (old, new) in old.into_iter().zip(new) {
        if *moves.entry(old).or_insert(new) != new {
            return None;
        }
    }
    let mut slots = BTreeMap::<_, Vec<_>>::new();
    for (&old, &new) in moves.iter().filter(|(old, new)| old != new) {
        slots.entry(new).or_insert_with(|| vec![new]).push(old);
    }
    let name = |id: i64| {
        let mut stack = before["stack"].as_vec()?.iter();
        text(&stack.find(|slot| slot["id"].as_i64() == Some(id))?["name"])
    };
    let names = |mut ids: Vec<i64>| {
        ids.sort_unstable();
        ids.into_iter().map(name).collect()
    };
    Some(Coloring {
        function: text(&before["name"])?,
        shared: slots.into_values().map(names).collect::<Option<_>>()?,
    })
}

/// YAML reads some names that LLVM does not quote as other things.
fn text(scalar: &Yaml) -> Option<String> {
    match scalar {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::BadValue => Some(String::new()),
        _ => None,
    }
}

/// The slot in each `%stack.N` operand, other than those of markers and debug info.
fn slot_operands(function: &Yaml) -> Option<Vec<i64>> {
    let lines = function["body"].as_str()?.lines().map(str::trim_start);
    let instructions =
        lines.filter(|line| !line.starts_with("LIFETIME_") && !line.starts_with("DBG_"));
    // What follows `::` describes the memory that is accessed.
    let operands = instructions.flat_map(|line| {
        line.split(" :: ")
            .next()
            .unwrap_or(line)
            .split("%stack.")
            .skip(1)
    });
    operands
        .map(|rest| {
            rest.split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        })
        .collect()
}
