//! Turns a function into a tree, with one region for each block that several edges lead to.

use std::sync::Arc;

use relive_ir::{
    Attribute, BlockId, Cfg, Coro, Derivation, Function, Intrinsic, LocalId, Op, Operand, Value,
};

use super::classify::Classifier;
use super::{
    Head, Inexpressible, Instruction, Names, Node, Origin, Program, Slot, pointer_to, structure,
};
use crate::effects::{Object, Objects};

/// Matching takes time quadratic in the length of a block, for every program of a search.
const MAX_INSTRUCTIONS: usize = 2000;

impl Program {
    pub(crate) fn lift(origin: Origin<'_>) -> Result<Program, Inexpressible> {
        lift(origin).map_err(|reason| Inexpressible {
            function: origin.function.name.clone(),
            reason,
        })
    }
}

fn lift(origin: Origin<'_>) -> Result<Program, String> {
    let function = origin.function;
    let size = function.instructions().count();
    if size > MAX_INSTRUCTIONS {
        return Err(format!(
            "it has {size} instructions, and the limit is {MAX_INSTRUCTIONS}"
        ));
    }
    let mut names = Names::default();
    let (slots, exact) = find_objects(origin, &mut names);
    let order = Cfg::new(function).reverse_postorder();
    names.regions = order
        .iter()
        .map(|&block| function[block].name.clone())
        .collect();

    // Parameters take the first numbers, as they do in every program.
    let mut ids = vec![LocalId(0); function.locals.len()];
    let parameters = || function.params.iter().map(|parameter| parameter.id);
    for id in parameters().chain(
        function
            .instructions()
            .filter_map(|instruction| instruction.result),
    ) {
        ids[id.index()] = LocalId(names.values.len() as u32);
        names.values.push(function[id].name.clone());
    }
    let mut noundef = vec![false; ids.len()];
    for parameter in &function.params {
        noundef[parameter.id.index()] = parameter.attrs.has(&Attribute::NoUndef);
    }
    let classifier = Classifier::new(origin, &slots, &exact);
    let mut lifter = Lifter {
        function,
        classifier,
        exact: &exact,
        order: &order,
        ids,
        noundef,
    };
    let regions = order
        .iter()
        .map(|&block| lifter.region(block))
        .collect::<Result<_, _>>()?;

    let regions = structure::simplify(regions, &mut names.regions);
    let program = Program {
        tree: Node::new(Head::Function(slots.clone()), regions),
        names: Arc::new(names),
    };
    let numbered = program.renumbered(function.params.len());
    Ok(numbered
        .ok_or("it uses a value from a block that cannot be reached")?
        .0)
}

/// The allocas that rules may speak of, and the object that each local is the address of.
fn find_objects(origin: Origin<'_>, names: &mut Names) -> (Vec<Slot>, Vec<Option<Object>>) {
    let function = origin.function;
    // The local that `op` casts. Typed pointers also reach the first byte of an array by indices.
    let cast_of = |op: &Op| match op {
        Op::GetElementPtr { base, .. } if base.ty.to_string() == "ptr" => None,
        _ => op.derived_from(&[Derivation::Same])?[0].as_local(),
    };
    // A promise is a field of the frame, whatever its markers say.
    let ids = function.ops().filter(|op| op.is_coro(Coro::Id));
    let named: Vec<_> = ids
        .flat_map(Op::operands)
        .filter_map(Operand::as_local)
        .collect();
    let is_named = |it: &&relive_ir::Instruction| it.result.is_some_and(|id| named.contains(&id));
    let casts = function.instructions().filter(is_named).map(|it| &it.op);
    let casts = casts
        .filter(|op| matches!(op, Op::Cast { .. }))
        .filter_map(cast_of);
    let promises: Vec<_> = casts.chain(named.iter().copied()).collect();

    let (mut slots, mut exact) = (Vec::new(), vec![None; function.locals.len()]);
    for instruction in &function[BlockId::ENTRY].instructions {
        if let Op::Alloca {
            ty,
            count: None,
            align,
            address_space: 0,
            inalloca: false,
            swifterror: false,
        } = &instruction.op
            && let Some(id) = instruction.result.filter(|id| !promises.contains(id))
            && let Some(size) = origin.module.alloc_size(ty).filter(|&size| size > 0)
            && instruction.attachment("coro.outside.frame").is_none()
            && slots.len() < Objects::CAPACITY
        {
            exact[id.index()] = Some(Object(slots.len()));
            slots.push(Slot {
                ty: ty.clone(),
                size,
                align: *align,
            });
            names.objects.push(function[id].name.clone());
        }
    }
    for instruction in function.instructions() {
        if let (Some(result), Some(base)) = (instruction.result, cast_of(&instruction.op)) {
            exact[result.index()] = exact[base.index()];
        }
    }
    (slots, exact)
}

struct Lifter<'a> {
    function: &'a Function,
    classifier: Classifier<'a>,
    exact: &'a [Option<Object>],
    order: &'a [BlockId],
    ids: Vec<LocalId>,
    noundef: Vec<bool>,
}

impl Lifter<'_> {
    fn operand(&self, operand: &Operand) -> Operand {
        let value = match operand.as_local() {
            Some(local) => {
                self.exact[local.index()].map_or(Value::Local(self.ids[local.index()]), pointer_to)
            }
            None => operand.value.clone(),
        };
        Operand::new(operand.ty.clone(), value)
    }

    fn goto(&self, from: BlockId, to: BlockId) -> Vec<Node> {
        let arguments = self.function[to]
            .instructions
            .iter()
            .filter_map(|instruction| match &instruction.op {
                Op::Phi { incoming, .. } => incoming.iter().find(|(_, block)| *block == from),
                _ => None,
            });
        let arguments = arguments
            .map(|(operand, _)| self.operand(operand))
            .collect();
        let region = self.order.iter().position(|&block| block == to);
        vec![Head::Goto(region.expect("a successor can be reached"), arguments).into()]
    }

    fn region(&mut self, block: BlockId) -> Result<Vec<Node>, String> {
        let instructions = &self.function[block].instructions;
        let (phis, rest) =
            instructions.split_at(instructions.partition_point(|i| matches!(i.op, Op::Phi { .. })));
        let phis = phis.iter().filter_map(|phi| phi.result);
        let phis: Vec<_> = phis
            .map(|id| (self.ids[id.index()], self.function[id].ty.clone()))
            .collect();
        let mut nodes: Vec<Node> =
            Vec::from_iter((!phis.is_empty()).then(|| Head::Phis(phis).into()));
        for (index, instruction) in rest.iter().enumerate() {
            if let Some(suspend) = self.suspend(block, &rest[index..]) {
                nodes.extend(suspend);
                break;
            }
            let on_line = |reason| format!("line {}: {reason}", instruction.line);
            nodes.extend(self.statement(block, instruction).map_err(on_line)?);
        }
        Ok(nodes)
    }

    /// The usual end of a block that suspends: `coro.suspend`, and a switch that is its only use.
    fn suspend(&self, block: BlockId, rest: &[relive_ir::Instruction]) -> Option<Vec<Node>> {
        let [suspend, switch] = rest else { return None };
        let (
            Op::Call(call),
            Op::Switch {
                value,
                default,
                cases,
            },
        ) = (&suspend.op, &switch.op)
        else {
            return None;
        };
        let [token, last] = &call.args[..] else {
            return None;
        };
        if !suspend.op.is_coro(Coro::Suspend)
            || value.as_local() != suspend.result
            || self.function.operands().filter(|it| *it == value).count() != 1
        {
            return None;
        }
        let edge = |result| {
            let case = cases.iter().find(|(case, _)| case.as_int() == Some(result));
            self.goto(block, case.map_or(*default, |(_, target)| *target))
        };
        let head = Head::Suspend {
            token: self.operand(&token.operand),
            last: last.operand.as_int()? == 1,
        };
        Some([vec![Node::new(head, vec![edge(0xff), edge(1)])], edge(0)].concat())
    }

    fn statement(
        &mut self,
        block: BlockId,
        instruction: &relive_ir::Instruction,
    ) -> Result<Vec<Node>, String> {
        let (op, result) = (&instruction.op, instruction.result);
        let mut arms: Vec<_> = op
            .successors()
            .map(|target| self.goto(block, target))
            .collect();
        if result.is_some_and(|result| self.exact[result.index()].is_some()) {
            return Ok(Vec::new());
        }
        let head = match op {
            Op::Br { .. } => return Ok(arms.remove(0)),
            Op::CondBr { condition, .. } => Head::If(self.operand(condition)),
            Op::IndirectBr { .. }
            | Op::CallBr { .. }
            | Op::CatchSwitch { .. }
            | Op::CatchPad { .. }
            | Op::CleanupPad { .. } => return Err(format!("`{}` has no term", op.opcode())),
            Op::Call(_) if op.intrinsic_family() == Some(Intrinsic::Coro(Coro::Suspend)) => {
                return Err(
                    "this suspend is not followed by a switch that is its only use".to_owned(),
                );
            }
            Op::Call(_) if op.is_coro(Coro::Save) && result.is_some() => {
                Head::Save(self.ids[result.map_or(0, LocalId::index)])
            }
            _ => match self.marker(op)? {
                Some(marker) => marker,
                None => self.other(instruction),
            },
        };
        // An invoke goes on to its normal successor as a call would.
        let next = if matches!(op, Op::Invoke { .. }) {
            std::mem::take(&mut arms[0])
        } else {
            Vec::new()
        };
        Ok([vec![Node::new(head, arms)], next].concat())
    }

    fn marker(&self, op: &Op) -> Result<Option<Head>, String> {
        let marker = match op.intrinsic_family() {
            Some(Intrinsic::LifetimeStart) => Head::Start,
            Some(Intrinsic::LifetimeEnd) => Head::End,
            _ => return Ok(None),
        };
        let Some(pointer) = op.as_call().and_then(|call| call.args.last()) else {
            return Ok(None);
        };
        match self.classifier.object(&pointer.operand) {
            Some(object) if matches!(op, Op::Call(_)) => Ok(Some(marker(object))),
            _ if self.classifier.may_point_into_object(&pointer.operand) => {
                Err("this marker does not name its alloca directly".to_owned())
            }
            _ => Ok(None),
        }
    }

    fn other(&mut self, instruction: &relive_ir::Instruction) -> Head {
        let mut op = instruction.op.clone();
        op.operands_mut()
            .for_each(|operand| *operand = self.operand(operand));
        op.successors_mut()
            .for_each(|target| *target = BlockId::ENTRY);
        let noundef = self.classifier.is_noundef(&instruction.op, &self.noundef);
        if let Some(result) = instruction.result {
            self.noundef[result.index()] = noundef;
        }
        let metadata = instruction
            .metadata
            .iter()
            .filter(|attached| !["dbg", "DIAssignID"].contains(&&*attached.kind));
        Head::Instruction(Instruction {
            result: instruction
                .result
                .map(|id| (self.ids[id.index()], self.function[id].ty.clone())),
            op,
            metadata: metadata.cloned().collect(),
            form: self.classifier.form(&instruction.op),
            effects: self.classifier.effects(&instruction.op),
            noundef,
        })
    }
}
