//! Putting jumps in the place of tail calls.

use relive_ir::{
    Attribute, BinaryOp, BlockId, Call, Cfg, Function, Instruction, LocalId, Module, Name, Op,
    Operand, Type,
};
use relive_spec::machine::is_tail;

use super::flags::lasting_flags;
use super::sites::{Site, Value, identity};
use crate::kernel::restate::fresh_name;

const MEMCPY: &str = "llvm.memcpy.p0.p0.i64";

/// What the calls that have become rounds would have done with the result.
#[derive(Clone, Copy)]
enum Pending {
    Nothing,
    /// They would have combined it with this.
    Combine(BinaryOp, LocalId),
    /// If the flag is set, they would have returned this in its place.
    Replace {
        flag: LocalId,
        value: LocalId,
    },
}

struct Builder {
    function: Function,
    /// The old entry, which the sites jump to.
    head: BlockId,
    /// The values that go round the loop: the parameters, and then those of the `Pending`.
    phis: Vec<(LocalId, Vec<(Operand, BlockId)>)>,
}

/// `function` with a loop for these `sites`. `module` gets the declarations that it needs.
pub(super) fn with_jumps(
    module: &mut Module,
    function: &Function,
    sites: &[Site<'_>],
) -> Option<Function> {
    let mut builder = Builder::new(function);
    let pending = builder.pending(sites)?;
    for site in sites {
        builder.jump(module, site, pending)?;
    }
    builder.drop_lost_edges();
    let flags = lasting_flags(&builder.function, sites);
    builder.settle_returns(pending);
    let Builder {
        mut function,
        head,
        phis,
    } = builder;
    if let Pending::Combine(_, so_far) = pending {
        for instruction in function.instructions_mut() {
            match &mut instruction.op {
                Op::Binary {
                    flags: own, lhs, ..
                } if lhs.as_local() == Some(so_far) => *own = flags,
                _ => {}
            }
        }
    }
    let phis = Vec::from_iter(phis.into_iter().map(|(local, incoming)| {
        let (fast_math, ty) = (Default::default(), function[local].ty.clone());
        Instruction::new(
            Some(local),
            Op::Phi {
                fast_math,
                ty,
                incoming,
            },
        )
    }));
    function[head].instructions.splice(..0, phis);
    // A `tail` call may now get the objects of an earlier round, which were not its caller's before.
    let has_copies = function.params.iter().any(|it| it.attrs.is_by_value());
    let has_objects = has_copies || function.allocas().next().is_some();
    let clears = has_copies || (has_objects && !sites.iter().all(|it| is_tail(it.call)));
    for call in function
        .instructions_mut()
        .filter_map(|it| it.op.as_call_mut())
    {
        if call.tail == Some(relive_ir::TailKind::MustTail) {
            return None;
        }
        call.tail = call.tail.filter(|_| !clears);
    }
    Some(function)
}

impl Builder {
    /// Moves the entry to a new block, where the old parameters are `phi`s.
    fn new(old: &Function) -> Builder {
        let mut function = old.clone();
        let head = function.add_block(fresh_name("again", |name| {
            old.blocks.iter().any(|it| it.name == name)
        }));
        let jump = Instruction::new(None, Op::Br { target: head });
        function[head].instructions =
            std::mem::replace(&mut function[BlockId::ENTRY].instructions, vec![jump]);
        for instruction in function.instructions_mut() {
            if let Op::Phi { incoming, .. } = &mut instruction.op {
                let from_entry = incoming.iter_mut().filter(|it| it.1 == BlockId::ENTRY);
                from_entry.for_each(|it| it.1 = head);
            }
        }
        let mut builder = Builder {
            function,
            head,
            phis: Vec::new(),
        };
        for (index, param) in old.params.iter().enumerate() {
            let name = old[param.id].name.clone();
            builder.function[param.id].name = builder.fresh(&name);
            let id = builder.function.add_local(name, param.ty.clone());
            builder.function.params[index].id = id;
            let first = (builder.function.operand(id), BlockId::ENTRY);
            builder.phis.push((param.id, vec![first]));
        }
        builder
    }

    fn fresh(&self, stem: &str) -> Name {
        fresh_name(stem, |it| self.function.local_named(it).is_some())
    }

    fn add_phi(&mut self, stem: &str, first: Operand) -> LocalId {
        let local = self.function.add_local(self.fresh(stem), first.ty.clone());
        self.phis.push((local, vec![(first, BlockId::ENTRY)]));
        local
    }

    /// Adds an instruction at the end of a block that has no terminator.
    fn append(&mut self, block: BlockId, ty: Type, op: Op) -> Operand {
        let local = self.function.add_local(self.fresh("carried"), ty);
        self.function[block]
            .instructions
            .push(Instruction::new(Some(local), op));
        self.function.operand(local)
    }

    fn pending(&mut self, sites: &[Site<'_>]) -> Option<Pending> {
        let ty = self.function.return_type.clone();
        Some(
            match sites
                .iter()
                .map(|it| it.result)
                .find(|it| *it != Value::Result)
            {
                None | Some(Value::Result) => Pending::Nothing,
                Some(Value::Combined(op, ..)) => {
                    Pending::Combine(op, self.add_phi("so.far", identity(op, &ty)?))
                }
                Some(Value::Known(_)) => Pending::Replace {
                    flag: self.add_phi("is.known", Operand::int(1, 0)),
                    value: self.add_phi("known", Operand::new(ty, relive_ir::Value::Poison)),
                },
            },
        )
    }

    /// What is returned in the end if the present round returns `result`.
    fn apply(&mut self, block: BlockId, pending: Pending, result: Operand) -> Operand {
        let ty = result.ty.clone();
        let op = match pending {
            Pending::Nothing => return result,
            Pending::Combine(op, so_far) => Op::Binary {
                op,
                flags: Default::default(),
                lhs: self.function.operand(so_far),
                rhs: result,
            },
            Pending::Replace { flag, value } => Op::Select {
                fast_math: Default::default(),
                condition: self.function.operand(flag),
                if_true: self.function.operand(value),
                if_false: result,
            },
        };
        self.append(block, ty, op)
    }

    fn jump(&mut self, module: &mut Module, site: &Site<'_>, pending: Pending) -> Option<()> {
        let block = match site.block {
            BlockId::ENTRY => self.head,
            block => block,
        };
        let instructions = &mut self.function[block].instructions;
        instructions.truncate(site.index);
        instructions.extend(site.hoisted.iter().copied().cloned());
        let mut next = Vec::new();
        for (argument, param) in site.call.args.iter().zip(self.function.params.clone()) {
            next.push(match param.attrs.named("byval") {
                Some(Attribute::ByVal(ty)) => {
                    let align = match param.attrs.named("align") {
                        Some(&Attribute::Align(align)) => align,
                        _ => module.abi_align(ty)?,
                    };
                    self.copy(module, block, &argument.operand, (ty, align))?
                }
                _ => argument.operand.clone(),
            });
        }
        match (site.result, pending) {
            (Value::Result, _) => {
                let unchanged = self.phis[next.len()..].iter();
                next.extend(unchanged.map(|it| self.function.operand(it.0)));
            }
            (Value::Combined(_, _, other), _) => {
                next.push(self.apply(block, pending, other.clone()))
            }
            (Value::Known(other), _) => next.extend([
                Operand::int(1, 1),
                self.apply(block, pending, other.clone()),
            ]),
        }
        for ((_, incoming), value) in self.phis.iter_mut().zip(next) {
            incoming.push((value, block));
        }
        let jump = Instruction::new(None, Op::Br { target: self.head });
        self.function[block].instructions.push(jump);
        Some(())
    }

    /// A new object with the bytes of a `byval` argument.
    fn copy(
        &mut self,
        module: &mut Module,
        block: BlockId,
        from: &Operand,
        (ty, align): (&Type, u64),
    ) -> Option<Operand> {
        let size = Operand::int(64, module.alloc_size(ty)?.into());
        let copy = self.append(
            block,
            from.ty.clone(),
            Op::alloca(ty.clone(), Some(align), 0),
        );
        let args = [copy.clone(), from.clone(), size, Operand::int(1, 0)];
        if module.function(MEMCPY).is_none() {
            let mut declaration = Function::new(MEMCPY, Type::Void);
            for argument in &args {
                declaration.add_param("", argument.ty.clone());
            }
            module.insert_function(declaration);
        }
        let call = Call::new(Type::Void, Operand::global(MEMCPY), args);
        let call = Instruction::new(None, Op::Call(Box::new(call)));
        self.function[block].instructions.push(call);
        Some(copy)
    }

    /// Empties the blocks that nothing leads to any more, and takes the edges that are gone out of the `phi`s.
    fn drop_lost_edges(&mut self) {
        let dominators = Cfg::new(&self.function).dominators();
        for block in self
            .function
            .block_ids()
            .filter(|&it| !dominators.is_reachable(it))
        {
            self.function[block].instructions = vec![Instruction::new(None, Op::Unreachable)];
        }
        let cfg = Cfg::new(&self.function);
        let prune = |incoming: &mut Vec<(Operand, BlockId)>, block| {
            incoming.retain(|(_, from)| cfg.predecessors(block).any(|it| it == *from))
        };
        self.phis
            .iter_mut()
            .for_each(|it| prune(&mut it.1, self.head));
        for block in self.function.block_ids() {
            for instruction in &mut self.function[block].instructions {
                if let Op::Phi { incoming, .. } = &mut instruction.op {
                    prune(incoming, block);
                }
            }
        }
    }

    fn settle_returns(&mut self, pending: Pending) {
        for block in self.function.block_ids() {
            let is_return = |it: &mut Instruction| matches!(it.op, Op::Ret { .. });
            if let Some(mut end) = self.function[block].instructions.pop_if(is_return) {
                if let Op::Ret {
                    value: Some(result),
                } = &mut end.op
                {
                    *result = self.apply(block, pending, result.clone());
                }
                self.function[block].instructions.push(end);
            }
        }
    }
}
