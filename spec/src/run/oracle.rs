//! The values of the machine's unknowns in a run.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::recording::key;
use relive_term::{Term, mask, signed};

/// One scalar that the scenario gives. `None` is poison.
pub(super) type Given = Option<u128>;

#[derive(Default)]
pub(super) struct Oracle {
    /// Arguments, answers and threads, by the label and the index of their unknowns.
    given: FxHashMap<(&'static str, u64), Given>,
    /// The results of calls that are no events, by the callee's address and the thread.
    pub results: FxHashMap<(u128, Option<u32>), Vec<Given>>,
    pub recorded: BTreeMap<String, u128>,
    /// Says which value did not fit the type that the code gave it.
    pub misfit: Option<String>,
}

impl Oracle {
    /// `first` is the unknown of the first scalar, at any width.
    pub(super) fn give(&mut self, first: Term, scalars: &[Given]) {
        if let Some(symbol) = first.symbol() {
            let keys = (symbol.index..).map(|index| (symbol.label, index));
            self.given.extend(keys.zip(scalars.iter().copied()));
        }
    }

    pub(super) fn value(&mut self, unknown: Term) -> Option<Term> {
        let Some((given, asks_for_poison)) = self.given_for(unknown) else {
            let recorded = Some(&self.recorded).filter(|it| !it.is_empty())?;
            return Some(unknown.like(*recorded.get(&key(unknown))?));
        };
        if asks_for_poison {
            return Some(Term::boolean(given.is_none()));
        }
        let (value, width) = (given?, unknown.width());
        if value > mask(width) && signed(value, width) != value as i128 {
            self.misfit = Some(format!("{} does not fit in {width} bits", value as i128));
        }
        Some(unknown.like(value))
    }

    fn given_for(&self, unknown: Term) -> Option<(Given, bool)> {
        let symbol = unknown.symbol()?;
        let label = symbol.label.trim_end_matches("-poison");
        let given = match label {
            "call-result" | "call" => {
                let (thread, operands) = (unknown.arg(0).value()? as u32, unknown.args());
                let callee = operands.iter().find(|it| it.width() == 64)?.value()?;
                let result = |thread| self.results.get(&(callee, thread));
                let scalars = result(Some(thread)).or_else(|| result(None))?;
                scalars.get(symbol.index as usize - 1)?
            }
            _ => self.given.get(&(label, symbol.index))?,
        };
        Some((*given, label != symbol.label))
    }
}
