//! Rules that put another source in the place of the given one, which it refines.

mod ends;
mod induct;
mod jumps;
mod rename;
mod skip;

use std::marker::PhantomData;

use relive_ir::{Function, Module, Name};

pub(crate) use skip::Loop;

use super::{Finding, Kernel, Proved, Unchanged};
use crate::aligned::Lemmas;
use crate::lockstep::Claim;
use crate::{Subject, Warning};

/// Tries to prove a restated claim. Nothing else that it finds counts, as that is not about the given source.
pub(crate) type Strategy<'s> = &'s dyn for<'j, 'b> Fn(&Kernel<'j, 'b>) -> Finding<'j>;

pub(crate) type Restated<'k> = Option<(Proved<'k>, Vec<Warning>)>;

impl<'k, 'a> Kernel<'k, 'a> {
    /// A kernel for another claim, with the same means.
    fn about<'j, 'b>(&'j self, claim: Claim<'b>, lemmas: &'j Lemmas) -> Kernel<'j, 'b> {
        Kernel {
            claim,
            model: self.model,
            solver: self.solver,
            budget: self.budget,
            lemmas,
            unchanged: Unchanged::new(claim),
            is_restated: true,
        }
    }

    /// The caller vouches that `source`, once it is in `module`, refines the source.
    fn prove_of(
        &self,
        mut module: Module,
        source: Function,
        strategy: Strategy<'_>,
    ) -> Restated<'k> {
        let name = source.name.clone();
        module.insert_function(source);
        let claim = Claim {
            source: Subject::new(&module, &name)?,
            target: self.claim.target,
        };
        match strategy(&self.about(claim, &Lemmas::default())) {
            Finding::Proved(_, warnings) => Some((Proved(PhantomData), warnings)),
            Finding::Refuted(_) | Finding::Bounded(..) | Finding::Unknown(_) => None,
        }
    }
}

/// The machine tells objects and functions apart by their names, so no new name may be an old one.
fn fresh_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> Name {
    let mut number = 0;
    loop {
        let name = format!("{stem}.{number}");
        if !is_taken(&name) {
            return name.as_str().into();
        }
        number += 1;
    }
}
