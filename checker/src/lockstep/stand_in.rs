//! Memory that the target lends a callee in place of one of the source's locals.
//!
//! A callee that does not capture its argument cannot tell where it lies. So any bytes will do that are as
//! many, as well aligned and as defined, and that nothing else touches meanwhile.

use relive_ir::{Access, Attribute};
use relive_spec::machine::{Event, GlobalKind, ObjectId, Shown, Storage, is_aligned, within};
use relive_term::{Scalar, Term, origin};

use super::fault::{Fault, Spot};
use super::observe::Observer;
use super::pair::Image;
use crate::budget::Exhausted;

/// The largest local that is compared with what stands in for it outside.
const MAX_COMPARED: u64 = 512;

impl Observer<'_, '_, '_> {
    /// The pointer that is as far before the target's argument as a local's first byte is before the source's.
    fn start_of(&self, id: ObjectId, own: &Shown, other: Scalar) -> Scalar {
        let offset = own.value.bits.substitute(&self.chosen) - self.pair.source.objects[&id].base;
        other.with_bits(other.bits - offset)
    }

    fn demand_of_stand_in(&mut self, id: ObjectId, condition: Term) {
        let name = self.run.source.object_name(id);
        let what = format!("the memory that the target passes in place of {name} may not fit it");
        self.demand(condition, Fault::Unmodelled(what));
    }

    /// The place of a local, if the target passes for it some of the `writable` bytes of a
    /// `noalias` parameter. No one else may touch those, whether or not the callee comes back.
    pub(super) fn result_slot(
        &mut self,
        id: ObjectId,
        own: &Shown,
        other: Scalar,
    ) -> Option<Image> {
        let start = self.start_of(id, own, other);
        let (run, host) = (self.run, ObjectId::of(start.origin)?);
        let (object, slot) = (
            &self.pair.source.objects[&id],
            &self.pair.target.objects[&host],
        );
        let is_lent = matches!(
            slot.storage,
            Storage::NoAlias {
                by_caller: true,
                ..
            }
        );
        let (subject, name) = (run.target.subject, run.target.object_name(host));
        let mut params = subject.params.iter().zip(&run.source.subject.params);
        let (_, param) = params.find(|(it, _)| name == format!("%{}", subject[it.id].name))?;
        let writable = param.attrs.writable_len(run.source.module)?;
        let offset = (start.bits - slot.base).as_word()?;
        let fits = within(Term::word(offset), object.size, Term::word(writable)).is_true();
        let is_private =
            self.pair.target.window_on(host).is_none() && param.attrs.has(&Attribute::NoAlias);
        if !(run.is_general() && object.is_stack() && is_lent && is_private && fits) {
            return None;
        }
        self.demand_of_stand_in(id, is_aligned(start.bits, object.align) & !slot.freed);
        Some(Image {
            object: host,
            offset,
        })
    }

    /// Compares a local that the callee only reads with the constant or the block that the target
    /// passes, and says
    /// whether it could. The callee must have no way to change those bytes.
    pub(super) fn compare_with_original(
        &mut self,
        id: ObjectId,
        own: &Shown,
        other: Scalar,
        event: &Event,
    ) -> Result<bool, Exhausted> {
        let start = self.start_of(id, own, other);
        let (run, block, target) = (self.run, start.origin, &self.pair.target);
        let object = self.pair.source.objects[&id].clone();
        let size = object.size.as_word().filter(|&it| it <= MAX_COMPARED);
        let global = run.world.global_of(block);
        let constant = global
            .as_ref()
            .filter(|it| it.1.kind == GlobalKind::Constant);
        let constant = constant.map(|(name, _)| run.source.known_constant(name));
        let only_reads = !event.powers.memory.anywhere().writes();
        let is_steady = match &constant {
            Some(contents) => contents.is_some(),
            None => only_reads && (global.is_some() || target.windows.is_empty()),
        };
        let is_block = !origin::may_be_local(block) && block.bounds().high < origin::NONE.into();
        let Some(size) = size.filter(|_| is_block && is_steady && own.access == Access::Read)
        else {
            return Ok(false);
        };
        let mut passed = event
            .args
            .iter()
            .filter(|it| it.value.origin == id.origin());
        let may_change = passed.any(|it| it.access.writes())
            || self
                .pair
                .source
                .is_reached_indirectly(id, event, &self.shared);
        if !(run.is_general() && object.is_stack() && object.is_alive()) || may_change {
            return Ok(false);
        }
        let is_kept = Term::all(target.freed.iter().map(|&it| !it.equals(block)));
        let is_alive =
            Term::boolean(global.is_some()) | target.time.ult(run.world.block_death(block));
        let (first, outside) = (run.world.block_start(block), target.outside);
        let fits = within(start.bits - first, object.size, run.world.block_size(block));
        self.demand_of_stand_in(
            id,
            Term::all([
                fits,
                is_kept,
                is_alive,
                !start.bits.varies(),
                other.poison.implies(own.value.poison),
                is_aligned(start.bits, object.align),
            ]),
        );
        for offset in 0..size {
            let (at, address) = (Term::word(offset), start.bits.offset(offset));
            let original = match &constant {
                Some(Some(contents)) => contents.read(address - first, 1),
                _ => outside.byte(address),
            };
            let spot = Spot::Object {
                object: id,
                offset: at,
            };
            self.compare(spot, object.contents.read(at, 1), original, true.into())?;
        }
        Ok(true)
    }
}
