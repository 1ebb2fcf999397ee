//! Shrinks a refuted pair, keeping its fault.
//!
//! Most edits are made to both sides at once, so that what is left of their difference was there
//! from the start. [`oracle`] decides which edits stay.
//!
//! One side alone is edited only with a proof that this cannot make a fault.

mod edit;
mod instruction;
mod oracle;
mod pairing;
mod plan;
mod side;
mod tidy;

use std::time::{Duration, Instant};

use relive_checker::{Kind, Options, Verdict};
use relive_spec::model::Model;

use self::edit::{Edit, Scope};
use self::oracle::Oracle;
use self::side::Side;
use crate::Pair;

/// A smaller pair with the same fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduction {
    sides: [Side; 2],
    /// The kind of the fault.
    pub kind: Kind,
    /// The instructions of the source and of the target, with their callees, as they were.
    pub before: [usize; 2],
    /// The same, as they are now.
    pub after: [usize; 2],
    /// A built-in model under which the reduced pair is proved, if there is one.
    pub legal_under: Option<Model>,
    /// How many checks it took.
    pub checks: usize,
    /// False if time ran out while there were edits left to try.
    pub is_finished: bool,
}

impl Reduction {
    /// The reduced functions. Their lines mean nothing until they are written and read again.
    pub fn pair(&self) -> Pair<'_> {
        side::pair(&self.sides)
    }
}

/// Shrinks `pair` until no edit keeps its fault, or `time_limit` has passed.
///
/// The fault is the same if it has the same kind, breaks the same rule, and shows at the same
/// instruction of the target.
///
/// # Errors
/// The verdict, if `pair` is not refuted under `options`.
pub fn reduce(
    pair: Pair<'_>,
    options: &Options,
    time_limit: Option<Duration>,
) -> Result<Reduction, Verdict> {
    let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let mut sides = [pair.source, pair.target].map(Side::new);
    let before = sides.each_ref().map(Side::size);
    pairing::number(&mut sides);
    let mut oracle = Oracle::new(&sides, options, deadline)?;
    loop {
        let mut has_shrunk = false;
        for stage in plan::STAGES {
            let (scope, edits) = stage(&sides);
            has_shrunk |= apply_most(&mut sides, scope, &edits, &mut oracle);
        }
        if !has_shrunk || oracle.is_out_of_time() {
            break;
        }
        // Smaller sides are easier to line up.
        let mut renumbered = sides.clone();
        pairing::number(&mut renumbered);
        if oracle.start_from(&renumbered) {
            sides = renumbered;
        }
    }
    Ok(Reduction {
        kind: oracle.kind(),
        before,
        after: sides.each_ref().map(Side::size),
        is_finished: !oracle.is_out_of_time(),
        legal_under: oracle.first_to_prove(&sides, Model::built_in()),
        checks: oracle.checks(),
        sides,
    })
}

/// Makes all the `edits` that keep the fault: all at once, or else each half in the same way.
fn apply_most(sides: &mut [Side; 2], scope: Scope, edits: &[Edit], oracle: &mut Oracle) -> bool {
    if edits.is_empty() || oracle.is_out_of_time() {
        return false;
    }
    let mut edited = sides.clone();
    if !edit::apply(&mut edited, scope, edits) {
        return false;
    }
    if edited.iter().all(Side::is_well_formed) && oracle.accepts(sides, &edited, scope) {
        *sides = edited;
        return true;
    }
    let (first, second) = edits.split_at(edits.len() / 2);
    !first.is_empty()
        && apply_most(sides, scope, first, oracle) | apply_most(sides, scope, second, oracle)
}
