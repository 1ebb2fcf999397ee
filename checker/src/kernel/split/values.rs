//! Which values of the two sides are equal.
//!
//! Where a variable of the target's has the [`Value`] of one of the source's, it refines that one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use relive_ir::LocalId;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Variable {
    Source(LocalId),
    Target(LocalId),
    /// What the target keeps at this offset in the frame.
    Slot(u64),
    /// The same for the source, whose only slots are the two entries.
    Entry(u64),
}

/// What a known address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Frame,
    /// This local of the source's, and the alloca that stands for it in the running activation.
    Stack(LocalId),
    /// A local of the source's that has no home yet.
    Homeless(LocalId),
    /// An alloca of the target's that stands for none yet.
    Vacant(LocalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    /// A constant, by its number.
    Constant(usize),
    /// One that names a thread-local, and so is the same only within an activation.
    PerThread(usize),
    /// An address at most as far into its base as that is long.
    Address(Base, u64),
    /// A value of the source's that has never been computed, which anything refines.
    Poison,
    /// Whatever the slot at this offset holds. Only a join names it so.
    Unwritten(u64),
    /// Any value. Only which variables share the number matters.
    Unknown(u32),
}

/// Nothing is known of a variable that is left out.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Values {
    known: BTreeMap<Variable, Value>,
    /// Those that are [`Value::Poison`] on some way here. There their value is whatever the target has, and
    /// not what their operands give.
    poisoned: BTreeSet<Variable>,
    unknowns: u32,
}

impl Values {
    pub(super) fn fresh(&mut self) -> Value {
        self.unknowns += 1;
        Value::Unknown(self.unknowns)
    }

    pub(super) fn find(&self, variable: Variable) -> Option<Value> {
        self.known.get(&variable).copied()
    }

    pub(super) fn get(&mut self, variable: Variable) -> Value {
        self.find(variable).unwrap_or_else(|| self.fresh())
    }

    pub(super) fn set(&mut self, variable: Variable, value: Value) {
        self.known.insert(variable, value);
        self.poisoned.remove(&variable);
    }

    pub(super) fn forget(&mut self, variable: Variable) {
        self.known.remove(&variable);
    }

    pub(super) fn may_be_poison(&self, variable: Variable) -> bool {
        self.find(variable) == Some(Value::Poison) || self.poisoned.contains(&variable)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Variable, Value)> {
        self.known.iter().map(|(&it, &value)| (it, value))
    }

    pub(super) fn len(&self) -> usize {
        self.known.len()
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(Variable, Value) -> bool) {
        self.known.retain(|&it, value| keep(it, *value));
    }

    /// What holds in both, with the unknowns numbered in order, so that equal knowledge is equal.
    /// A value stays known only if `lasts` says so.
    pub(super) fn common(&self, other: &Values, lasts: impl Fn(Value) -> bool) -> Values {
        let (mut common, mut classes) = (Values::default(), FxHashMap::default());
        for &variable in self.known.keys().merge(other.known.keys()).dedup() {
            let both = match (self.held(variable), other.held(variable)) {
                (Some(Value::Poison), Some(Value::Poison)) => [Some(Value::Poison); 2],
                // Poison may be taken for whatever the target has in its place.
                (Some(Value::Poison), Some(theirs)) => self.beside(other, theirs),
                (Some(own), Some(Value::Poison)) => {
                    let [theirs, own] = other.beside(self, own);
                    [own, theirs]
                }
                (own, theirs) => [own, theirs],
            };
            let value = match both {
                [Some(own), Some(theirs)]
                    if own == theirs
                        && !matches!(own, Value::Unknown(_) | Value::Unwritten(_))
                        && lasts(own) =>
                {
                    own
                }
                [Some(own), Some(theirs)] => *classes
                    .entry((own, theirs))
                    .or_insert_with(|| common.fresh()),
                _ => continue,
            };
            common.set(variable, value);
            if self.may_be_poison(variable) || other.may_be_poison(variable) {
                common.poisoned.insert(variable);
            }
        }
        common
    }

    /// A slot holds something even if nothing is known of it.
    fn held(&self, variable: Variable) -> Option<Value> {
        match variable {
            Variable::Slot(offset) => self.find(variable).or(Some(Value::Unwritten(offset))),
            _ => self.find(variable),
        }
    }

    /// What is here in the place of the target's in which `other` has `value`, and that value.
    fn beside(&self, other: &Values, value: Value) -> [Option<Value>; 2] {
        let is_targets = |it| matches!(it, Variable::Target(_) | Variable::Slot(_));
        let mut places = other
            .iter()
            .filter(|&(it, held)| is_targets(it) && held == value);
        [
            places.find_map(|(it, _)| self.held(it)).or(Some(value)),
            Some(value),
        ]
    }
}
