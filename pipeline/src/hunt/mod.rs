//! Looks for miscompilations in programs of its own making.
//!
//! A [`Hunt`] numbers its programs. Each is generated, or is a mutant of one on which a pass did something
//! new. `opt` runs some passes on it, and each step is checked. A program that shows a fault is reduced,
//! and what is then left of it is the fault's [`Cause`]. All that is known so far is a [`State`].
//!
//! Each program uses a random part of the grammar, and a quarter are mutants. Most go through a few passes drawn at
//! random, and one in twelve through a whole optimisation level.
//!
//! A later find with the same pass and fault counts for a group if its program has the group's ingredients, or if
//! the fault is latent. Only the 5th, 17th, 65th and so on of a group are reduced again.
//!
//! `relive hunt --opt opt-N --seed S` first showed these bugs of `litmus/catalogue/zoo` in the programs given; the
//! numbers move when the grammar or the checker changes. A run with `--passes` also had `--language ir`. The
//! matches are model-labelled: the pass, the fault and the construct are the same, and a release with the fix is
//! right on the program.
//!
//! | Bug | N | S | `--passes` | Program | Right in |
//! | --- | --- | --- | --- | --- | --- |
//! | `thread-local-address-merged-across-suspend` | 15 | 0 | | 55 | 16 |
//! | `noalias-frame-argument-drops-promise-store` | 15 | 0 | | 77 | 16 |
//! | `readnone-call-sunk-past-suspend` | 15 | 0 | | 87 | |
//! | `escaped-alloca-without-lifetime-end` | 15 | 0 | | 89 | 19 |
//! | `local-read-after-coro-end-put-on-frame` | 15 | 0 | | 148 | |
//! | `promise-field-pointer-made-before-begin` | 22 | 1 | | 7 | |
//! | `pointer-published-by-atomic-exchange-left-on-stack` | 22 | 1 | | 476 | |
//! | `readnone-call-merged-across-suspend` | 15 | 0 | `early-cse` | 190 | 16 |
//! | `thread-local-address-hoisted-by-licm` | 16 | 0 | `loop-mssa(licm)` | 514 | 19 |
//! | `coro-save-hoisted-two-nonfinal` | 14 | 0 | `simplifycfg<hoist-common-insts>` | 989 | 15 |

mod job;
mod pipelines;
mod program;
mod reduce;
mod state;
mod trial;

use fastrand::Rng;

pub use self::job::{Find, Hunt};
pub use self::program::{Ingredients, Language};
pub use self::state::{Cause, Counts, Group, Native, State, WriteUp};
pub use self::trial::{Evidence, Fault, Sighting, Symptom};

/// One of `choices`, each as likely as its weight says.
fn weighted<T: Copy>(rng: &mut Rng, choices: &[(u32, T)]) -> T {
    let mut left = rng.u32(..choices.iter().map(|it| it.0).sum::<u32>());
    let chosen = choices.iter().find(|(weight, _)| {
        let is_hit = left < *weight;
        left = left.saturating_sub(*weight);
        is_hit
    });
    chosen.expect("the draw is below the sum").1
}
