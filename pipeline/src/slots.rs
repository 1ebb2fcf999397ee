//! The stack slots that a real `llc` lets allocas share.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use relive_checker::{Options, Outcome, Subject, slots};
use relive_ir::{Function, Linkage, Module};

use crate::case::Skipped;
use crate::llvm::clang::{self, Stage};
use crate::llvm::{ClangChoice, Coloring, Llc, Tool};
use crate::status::Status;

/// A module that `llc` has compiled.
pub struct Compiled {
    /// The module, in which each alloca that shares a slot has a name.
    pub module: Module,
    colorings: Vec<Coloring>,
}

/// What `llc` did to one function.
pub struct Sharing<'a> {
    /// The function.
    pub source: Subject<'a>,
    /// For each shared slot, the names of its allocas.
    pub shared: Vec<Vec<String>>,
}

impl Compiled {
    /// Reads the file, and asks `tool`, which is an `llc`, about it.
    pub fn of(file: &Path, tool: Tool, clang: &ClangChoice) -> Result<Compiled> {
        let name = file.display().to_string();
        let version = clang::Language::of(file)
            .map(|_| tool.version())
            .transpose()?;
        let clang = clang.matching(&tool, &version.unwrap_or_default(), Stage::Optimized);
        let llc = Llc::new(tool);
        let in_file = |error| clang::in_file(error, &name);

        let ir = clang::read_ir(file, &clang)?;
        let text = match relive_ir::is_bitcode(&ir) {
            true => llc.selected_ir(&ir).map_err(in_file)?,
            false => String::from_utf8(ir)?,
        };
        let mut module = relive_ir::parse(&text, &name)?;
        let mut colorings = llc.coloring(&text).map_err(in_file)?;
        if colorings
            .iter()
            .flat_map(|it| it.shared.concat())
            .any(|name| name.is_empty())
        {
            module.functions.values_mut().for_each(name_allocas);
            colorings = llc
                .coloring(module.to_string())
                .context("after naming the unnamed allocas")?;
        }
        Ok(Compiled { module, colorings })
    }

    /// What `llc` did to the function `wanted`, or else to each. Also gives the functions that it
    /// says nothing of, and the best status that is possible in view of those.
    pub fn sharings(&self, wanted: Option<&str>) -> (Vec<Sharing<'_>>, Vec<Skipped>, Status) {
        let Compiled { module, colorings } = self;
        let (mut sharings, mut skipped, mut best) = (Vec::new(), Vec::new(), Status::Success);
        for function in module
            .definitions()
            .filter(|f| wanted.is_none_or(|name| f.name == name))
        {
            let coloring = colorings
                .iter()
                .find(|coloring| function.name == *coloring.function);
            let reason = match coloring.zip(Subject::new(module, &function.name)) {
                None => {
                    // It may have been compiled under another, with slots that nothing checks.
                    if function.linkage != Linkage::AvailableExternally
                        && function.allocas().next().is_some()
                    {
                        best = Status::Inconclusive;
                    }
                    "llc does not compile it under this name"
                }
                Some(_) if function.allocas().next().is_none() => "it has no alloca",
                Some((coloring, source)) => {
                    sharings.push(Sharing {
                        source,
                        shared: coloring.shared.clone(),
                    });
                    continue;
                }
            };
            skipped.push(Skipped {
                name: function.name.to_string(),
                reason: reason.to_owned(),
            });
        }
        (sharings, skipped, best)
    }
}

impl Sharing<'_> {
    /// The function and its shared slots, in words.
    pub fn title(&self) -> String {
        let slot = |names: &Vec<String>| names.iter().map(|name| format!("%{name}")).join(" and ");
        let name = &self.source.function().name;
        match self.shared.as_slice() {
            [] => format!("@{name}, where llc shares no slot"),
            slots => format!(
                "@{name}, with one slot for {}",
                slots.iter().map(slot).join(", and one for ")
            ),
        }
    }

    /// Decides whether the allocas may share those slots.
    pub fn check(&self, options: &Options) -> Outcome {
        slots::check(self.source, &self.shared, options).unwrap_or_else(|error| {
            let reason = error.to_string();
            Outcome::unknown(reason)
        })
    }
}

/// Machine IR knows an alloca only by its name, so `%3` becomes `%alloca.3`.
fn name_allocas(function: &mut Function) {
    for id in function.allocas().collect_vec() {
        if function[id].name.is_number() {
            let mut name = format!("alloca.{}", function[id].name);
            while function.local_named(&name).is_some() {
                name.push('_');
            }
            function[id].name = name.into();
        }
    }
}
