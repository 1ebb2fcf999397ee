//! The bytes that globals start with.

use super::contents::{Cell, Contents};
use super::{Machine, Outcome};
use relive_ir::{Name, Operand, Value as Constant};
use relive_term::{Scalar, Symbol, Term};
use std::rc::Rc;

impl Machine<'_, '_> {
    /// The bytes that a global starts with, if this module says.
    pub(super) fn initial_contents(&mut self, name: &Name) -> Outcome<Option<Rc<Contents>>> {
        if let Some(known) = self.program.constants.borrow().get(name) {
            return Ok(Some(known.clone()));
        }
        let mut contents = Contents::new(Term::filled(Scalar::defined(Term::constant(8, 0))));
        match self.program.module.global(name) {
            None => self.fill_noop_frame(&mut contents)?,
            Some(global) => match &global.initializer {
                Some(value)
                    if !global.externally_initialized
                        && !super::call::is_replaceable(global.linkage) =>
                {
                    self.lay_out(value, &mut contents)?;
                }
                _ if global.constant => {
                    let number = self.global(name)?.origin.as_word().unwrap_or(0);
                    let bytes = Symbol::new("constant", number, self.world.memory_role(false));
                    contents = Contents::new(self.world.fixed(bytes, 0));
                }
                _ => return Ok(None),
            },
        }
        let contents = Rc::new(contents);
        self.program
            .constants
            .borrow_mut()
            .insert(name.clone(), contents.clone());
        Ok(Some(contents))
    }

    pub(super) fn lay_out(&mut self, constant: &Operand, contents: &mut Contents) -> Outcome {
        if constant.value == Constant::Zero {
            return Ok(());
        }
        if self.has_packed_lanes(&constant.ty) {
            return super::unsupported(format_args!("a constant of type {}", constant.ty));
        }
        for (leaf, scalar) in self
            .leaves(&constant.ty)?
            .into_iter()
            .zip(self.operand(constant)?.scalars())
        {
            let bytes = scalar.with_bits(self.padded(scalar.bits));
            contents.write(Term::word(leaf.offset), Cell::Value(bytes, None));
        }
        Ok(())
    }
}
