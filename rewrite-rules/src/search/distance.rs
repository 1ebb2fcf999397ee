//! A guess at how many rewrites lie between two programs.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::program::{Head, Node, Program, as_object};

/// The statements of a program and its pairs of neighbours, as sorted hashes.
pub(super) struct Profile(Vec<u64>);

impl Profile {
    pub(super) fn of(program: &Program) -> Profile {
        fn collect(node: &Node, previous: &mut u64, features: &mut Vec<u64>) {
            let mut note = |shape: u64, previous: &mut u64| {
                features.push(hash((std::mem::replace(previous, shape), shape)));
            };
            let own = shape(&node.head);
            note(own, previous);
            // A statement too many counts for more than one in the wrong place.
            features.extend([own; 2]);
            for (index, arm) in node.arms.iter().enumerate() {
                arm.iter()
                    .for_each(|node| collect(node, previous, features));
                let end = hash((own, index));
                features.push(hash((std::mem::replace(previous, end), end)));
            }
        }
        let mut features = Vec::new();
        collect(&program.tree, &mut 0, &mut features);
        features.sort_unstable();
        Profile(features)
    }

    /// How many features only one of the two has.
    pub(super) fn distance(&self, other: &Profile) -> usize {
        let merged = itertools::merge_join_by(&self.0, &other.0, Ord::cmp);
        merged.filter(|feature| !feature.is_both()).count()
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Leaves out the numbers of values, which one deleted instruction shifts.
fn shape(head: &Head) -> u64 {
    let mut hasher = FxHasher::default();
    std::mem::discriminant(head).hash(&mut hasher);
    match head {
        Head::Function(slots) => slots.len().hash(&mut hasher),
        Head::Start(object) | Head::End(object) => object.hash(&mut hasher),
        _ => head.op().map(|op| op.opcode()).hash(&mut hasher),
    }
    head.for_each_operand(|operand| match operand.as_local() {
        Some(_) => as_object(operand).hash(&mut hasher),
        None => operand.value.hash(&mut hasher),
    });
    hasher.finish()
}
