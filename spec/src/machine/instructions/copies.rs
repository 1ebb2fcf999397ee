//! A constant in place of a local copy of it.
//!
//! A callee that only reads an argument, and captures nothing of it, cannot tell the two apart. So a
//! source may pass either.

use relive_ir::{Access, Attributes, Call, Captures, Name};
use relive_term::{Role, Scalar, Term};

use crate::machine::{GlobalKind, Machine, ObjectId, Outcome, Value};

/// A larger copy is recognised only if it was made in one piece.
const MAX_COMPARED: u64 = 4096;

impl Machine<'_, '_> {
    /// Puts a constant in the place of each argument that the boundary names one for, if it is a copy.
    pub(super) fn pass_originals(&mut self, call: &Call, args: &mut [Value]) -> Outcome {
        for (index, constant) in self.parties.boundary.constants_for(call) {
            let attributes = Attributes(self.argument_attributes(call, index).cloned().collect());
            let declared = self.named_callee(call).map(|it| &it.attrs);
            let lists = [&attributes, &call.attrs].into_iter().chain(declared);
            let access = lists
                .map(Attributes::pointer_access)
                .fold(Access::ReadWrite, Access::intersect);
            let is_blind = !access.writes() && attributes.captures() == Captures::NONE;
            if is_blind
                && !attributes.is_by_value()
                && let Some(original) = self.original(args, index, &constant)?
            {
                args[index] = original.into();
            }
        }
        Ok(())
    }

    fn original(&mut self, args: &[Value], index: usize, name: &Name) -> Outcome<Option<Scalar>> {
        let pointer = args[index].scalar()?;
        let Some(id) = ObjectId::of(pointer.origin) else {
            return Ok(None);
        };
        // Nothing else may lead the callee to the copy, or it could write to that.
        let others = args.iter().enumerate().filter(|it| it.0 != index);
        let others = others.flat_map(|it| it.1.scalars());
        let others = Vec::from_iter(others);
        let is_vague = |it: &Scalar| {
            relive_term::origin::may_be_local(it.origin) && ObjectId::of(it.origin).is_none()
        };
        let roots = others.iter().filter_map(|it| ObjectId::of(it.origin));
        let is_reached = self.state.has_coroutines()
            || others.iter().any(is_vague)
            || self.state.objects_behind(roots).contains(&id)
            || self.state.is_reachable_from_outside(id);
        let start = self.global(name)?;
        let global = self.world.global_of(start.origin).map(|it| it.1);
        let (Some(global), Some(contents)) = (global, self.initial_contents(name)?) else {
            return Ok(None);
        };
        let copy = self.object(id)?;
        let size = copy.size.as_word().filter(|&it| it <= global.least_size());
        let is_fit = global.kind == GlobalKind::Constant && global.align >= copy.align;
        let Some(size) = size.filter(|_| {
            is_fit && copy.is_stack() && copy.is_alive() && !copy.is_exposed() && !is_reached
        }) else {
            return Ok(None);
        };
        let is_same_byte = |at| {
            let [own, other] = [&copy.contents, &*contents].map(|it| it.read(Term::word(at), 1));
            own == other || (own.bits.role() == Some(Role::Undef) && other.poison.is_false())
        };
        let zero = Term::word(0);
        let is_copy = copy.contents.cells(zero, size) == contents.cells(zero, size)
            || (size <= MAX_COMPARED && (0..size).all(is_same_byte));
        Ok(is_copy.then(|| Scalar {
            bits: start.bits + (pointer.bits - copy.base),
            origin: start.origin,
            poison: pointer.poison,
        }))
    }
}
