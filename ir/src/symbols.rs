//! Who mentions a global symbol.

use indexmap::IndexSet;

use crate::{Call, Function, Module, Name, Op, Operand, Type, Value};

impl Operand {
    /// Calls `visit` on each global, function and alias that this operand names.
    pub fn walk_globals<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        self.walk(&mut |part| {
            if let Value::Global(name) = &part.value {
                visit(name);
            }
        });
    }
}

impl Module {
    /// The symbols that the definition of `name` mentions, once for each mention.
    pub fn mentions(&self, name: &str) -> Vec<&Name> {
        let code = self.function(name).into_iter();
        let code = code.flat_map(|it| it.operands().chain(&it.personality));
        let held = self.global(name).and_then(|it| it.initializer.as_ref());
        let mut names = Vec::new();
        for operand in code
            .chain(held)
            .chain(self.alias(name).map(|it| &it.target))
        {
            operand.walk_globals(&mut |name| names.push(name));
        }
        names
    }

    /// `root`, and then the symbols that it mentions, directly or not.
    pub fn reachable<'a>(&'a self, root: &'a Name) -> IndexSet<&'a Name> {
        let (mut reached, mut next) = (IndexSet::from([root]), 0);
        while let Some(&name) = reached.get_index(next) {
            reached.extend(self.mentions(name));
            next += 1;
        }
        reached
    }

    /// Removes each symbol that `root` does not reach.
    pub fn retain_reachable(&mut self, root: &Name) {
        let reached: IndexSet<Name> = self.reachable(root).into_iter().cloned().collect();
        self.functions.retain(|name, _| reached.contains(name));
        self.globals.retain(|name, _| reached.contains(name));
        self.aliases.retain(|name, _| reached.contains(name));
    }

    /// A call of `name`. If the module lacks it, it is declared to take just these arguments.
    pub fn declare_and_call(&mut self, name: &str, return_type: Type, args: Vec<Operand>) -> Op {
        if self.function(name).is_none() {
            let mut declaration = Function::new(name, return_type.clone());
            for argument in &args {
                declaration.add_param("", argument.ty.clone());
            }
            self.insert_function(declaration);
        }
        Op::Call(Box::new(Call::new(
            return_type,
            Operand::global(name),
            args,
        )))
    }

    /// The functions that call `name` directly.
    pub fn callers<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Function> {
        let is_it = move |call: &Call| call.callee_name().is_some_and(|it| *it == name);
        self.definitions().filter(move |it| it.calls().any(is_it))
    }

    /// Whether the module does anything with the function `name` but call it.
    pub fn address_is_taken(&self, name: &str) -> bool {
        let operands = self.definitions().flat_map(Function::ops).flat_map(|op| {
            let is_direct = op.as_call().and_then(Call::callee_name).is_some();
            op.operands().skip(usize::from(is_direct))
        });
        let personalities = self.definitions().filter_map(|f| f.personality.as_ref());
        let initializers = self
            .globals
            .values()
            .filter_map(|global| global.initializer.as_ref());
        let aliased = self.aliases.values().map(|alias| &alias.target);
        let mut is_taken = false;
        for operand in operands
            .chain(personalities)
            .chain(initializers)
            .chain(aliased)
        {
            operand.walk_globals(&mut |mentioned| is_taken |= *mentioned == name);
        }
        is_taken
    }
}
