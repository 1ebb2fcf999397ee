//! Calls of the intrinsics that a tree keeps without their declarations.

use relive_ir::{Call, Function, LocalId, Name, Op, Operand, Type, Value};

use super::Lowering;
use crate::effects::Object;
use crate::program::pointer_to;

impl Lowering<'_> {
    /// Writes a marker as the module's other markers are written.
    pub(super) fn marker(&mut self, stem: &str, object: Object) {
        let model = self
            .module
            .functions
            .values()
            .find(|function| function.name.starts_with("llvm.lifetime."));
        let (suffix, sized) = match model {
            Some(model) => (
                model
                    .name
                    .splitn(4, '.')
                    .nth(3)
                    .map(|suffix| format!(".{suffix}")),
                model.params.len() == 2,
            ),
            None if self.typed_pointers => (Some(".p0i8".to_owned()), true),
            // Every release with opaque pointers reads this form.
            None => (Some(".p0".to_owned()), true),
        };
        let pointer = self.operand(&Operand::new(
            self.pointer_type(Type::Int(8)),
            pointer_to(object),
        ));
        let size = sized.then(|| Operand::int(64, self.program.slots()[object.0].size.into()));
        let name = format!("{stem}{}", suffix.unwrap_or_default());
        self.call(
            None,
            Type::Void,
            name.into(),
            size.into_iter().chain([pointer]).collect(),
        );
    }

    pub(super) fn call(
        &mut self,
        result: Option<LocalId>,
        ty: Type,
        name: Name,
        arguments: Vec<Operand>,
    ) {
        if self.module.function(&name).is_none() {
            let mut declaration = Function::new(name.clone(), ty.clone());
            arguments
                .iter()
                .for_each(|argument| _ = declaration.add_param("", argument.ty.clone()));
            self.module.insert_function(declaration);
        }
        let callee = Operand::new(Type::PTR, Value::Global(name));
        self.push(result, Op::Call(Box::new(Call::new(ty, callee, arguments))));
    }
}
