//! Which addresses let the environment reach a local: those of exposed ones, however it learns them.

use relive_ir::{CastOp, Definitions, Derivation, Function, Intrinsic, LocalId, Op, Operand, Use};
use relive_spec::machine::{Circumstance, Mentions, ObjectId};

use crate::budget::Exhausted;
use crate::lockstep::observe::Observer;
use crate::lockstep::pair::Image;

impl Observer<'_, '_, '_> {
    /// In a counterexample, the environment knows the address of an exposed local if the path leaves
    /// the source no other.
    pub(crate) fn work_out_addresses(&mut self) -> Result<(), Exhausted> {
        if self.run.world.circumstance != Circumstance::KeepsAddresses {
            return Ok(());
        }
        let [own, hosts] = [&self.pair.source, &self.pair.target].map(|state| {
            let objects = state.objects.iter();
            let exposed =
                objects.filter(|(_, it)| it.is_stack() && it.is_alive() && it.is_exposed());
            Vec::from_iter(exposed.map(|(&id, it)| (id, it.base)))
        });
        for (id, base) in own {
            for &(object, address) in &hosts {
                if base.is_choice() && !self.run.is_possible(self.pair, !base.equals(address))? {
                    self.choosing().place(id, Image { object, offset: 0 });
                }
            }
            let host = self.pair.images.get(&id).map(|it| it.object);
            if hosts.iter().any(|it| Some(it.0) == host) {
                self.open_window(id, false);
            }
        }
        Ok(())
    }

    /// Leaves out each integer that is made only of addresses which lead nowhere.
    pub(crate) fn with_provenance(&self, mut mentions: Mentions) -> Mentions {
        if self.run.is_general() {
            mentions.integers.retain(|bits| {
                let is_plain = !bits.has(relive_term::Taint::LOCAL_ADDRESS);
                is_plain || {
                    let objects = self.pair.source.objects_in(bits.substitute(&self.chosen));
                    !objects.into_iter().all(|id| self.is_never_exposed(id))
                }
            });
        }
        mentions
    }

    fn is_never_exposed(&self, id: ObjectId) -> bool {
        let (state, function) = (&self.pair.source, self.run.source.subject);
        let name = self.run.source.object_name(id);
        let is_it = |it: &LocalId| name.strip_prefix('%') == Some(function[*it].name.as_str());
        !state.objects[&id].is_exposed()
            && !state.has_coroutines()
            && state.depth_of(id) == Some(0)
            && function
                .allocas()
                .find(is_it)
                .is_some_and(|it| shows_only_address(function, it))
    }
}

/// Whether nothing leaves the function of an alloca but what `ptrtoaddr` gives.
fn shows_only_address(function: &Function, alloca: LocalId) -> bool {
    let definitions = Definitions::new(function);
    let leads_there = |operand| {
        let bases = definitions.bases([operand], |op| op.derived_from(Derivation::ALL));
        bases
            .into_iter()
            .any(|it: &Operand| it.as_local() == Some(alloca))
    };
    function.ops().all(|op| {
        matches!(
            op,
            Op::Cast {
                op: CastOp::PtrToAddr,
                ..
            }
        ) || op.intrinsic().is_some_and(Intrinsic::is_marker)
            || op.uses().all(|(operand, how)| match how {
                Use::Derive(_) | Use::Compare(_) => true,
                Use::Access(access) if !access.volatile => true,
                _ => !leads_there(operand),
            })
    })
}
