//! What the markers of each side do to a local.

use relive_ir::Intrinsic;
use relive_spec::model::Fill;

use super::super::parts::Part;
use super::super::stops::Step;
use super::super::{Shown, ensure};
use super::Analysis;
use super::state::{Life, Stage, State};

impl Analysis<'_, '_, '_> {
    /// The source starts or ends a local.
    pub(super) fn mark(&self, index: usize, starts: bool, state: &mut State) -> Shown {
        if starts {
            self.check_has_room(index, state)?;
        }
        let (tenant, fate) = (&self.tenants[index], &mut state.fates[index]);
        if starts && tenant.is_observed {
            // What it is alive beside limits its address, even if this lifetime does not show that.
            fate.place()?;
        }
        fate.map_lives(|life| life.at(if starts { Stage::Alive } else { Stage::Dead }));
        (fate.written, fate.lost, fate.stale) = Default::default();
        if starts && self.walk.split.model.lifetime.fill == Fill::Undef {
            fate.stale = state.poison.within(tenant.bytes());
        }
        state.outdate_tags(index);
        Ok(())
    }

    pub(super) fn check_has_room(&self, index: usize, state: &State) -> Shown {
        let mut others = self.tenants.iter().zip(&state.fates);
        let clashes =
            others.any(|(other, fate)| self.tenants[index].overlaps(other) && fate.may_be_alive());
        ensure(
            !clashes,
            "two locals that share a field may be alive together",
        )
    }

    /// Two allocas that are never alive together may share an address. So the target may not end one
    /// before it starts the other unless the source does, nor leave out a start, however soon the end.
    pub(super) fn check_order_of_markers(
        &self,
        part: Part,
        steps: &[Step],
        state: &State,
    ) -> Shown {
        let split = self.walk.split;
        let is_observed = |local| {
            self.tenants
                .iter()
                .any(|it| it.id == local && it.is_observed)
        };
        let [mut own, mut other] = [Vec::new(), Vec::new()];
        for step in steps {
            match *step {
                Step::Marks { local, starts } => other.push((local, starts)),
                Step::Source(pc) if split.source.code.at(pc).op.is_marker() => {
                    let op = &split.source.code.at(pc).op;
                    let locals = op.operands().flat_map(|it| split.pointers.of(it).locals);
                    let starts = op.intrinsic() == Some(Intrinsic::LifetimeStart);
                    own.extend(locals.map(|local| (local, starts)));
                }
                _ => {}
            }
        }
        other.retain(|it| is_observed(it.0));
        let is_new = matches!(steps.first(), Some(Step::Enters(_)));
        let needs_start = |local| {
            self.among(&[local]).into_iter().any(|index| match is_new {
                true => !self.is_backed_in(part, &self.tenants[index]),
                false => !state.fates[index].has_live_home(),
            })
        };
        own.retain(|&(local, starts)| {
            other.iter().any(|it| it.0 == local)
                || (starts && is_observed(local) && needs_start(local))
        });
        ensure(own == other, "the target marks its locals in another order")
    }

    /// The target's alloca loses its bytes, and is alive or not.
    pub(super) fn replace_alloca(&self, index: usize, is_backed: bool, state: &mut State) {
        let (tenant, fate) = (&self.tenants[index], &mut state.fates[index]);
        fate.map_lives(|life| Life { is_backed, ..life });
        (fate.lost, fate.stale) = (fate.written.clone(), Default::default());
        state.poison.remove(tenant.bytes());
    }
}
