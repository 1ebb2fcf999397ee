//! The shape of blocks, phis against predecessors, and each use against its definition.

use rustc_hash::FxHashMap;

use super::Malformed;
use crate::{BlockId, Cfg, Dominators, Function, Instruction, LocalId, Op, Operand};

/// From where a local may be used.
#[derive(Clone, Copy)]
enum Definition {
    Missing,
    Parameter,
    /// After this position in this block.
    At(BlockId, usize),
    /// Only past the normal edge of an `invoke`.
    Edge {
        from: BlockId,
        to: BlockId,
        /// Whether every path to `to` takes that edge.
        dominates_target: bool,
    },
}

struct Flow<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    definitions: Vec<Definition>,
}

/// A large function does not fit in the cache, so each pass over it does all that it can.
pub(super) fn check(function: &Function) -> Result<(), Malformed> {
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let mut flow = Flow {
        function,
        cfg,
        dominators,
        definitions: vec![Definition::Missing; function.locals.len()],
    };
    for param in &function.params {
        flow.definitions[param.id.index()] = Definition::Parameter;
    }
    for block in function.block_ids() {
        block_shape(function, block)?;
        edges(function, block)?;
        flow.note_definitions(block)?;
    }
    function
        .block_ids()
        .try_for_each(|block| flow.phis(block).and_then(|()| flow.uses(block)))
}

fn is_phi(instruction: &&Instruction) -> bool {
    matches!(instruction.op, Op::Phi { .. })
}

fn is_pad(op: &Op) -> bool {
    matches!(
        op,
        Op::LandingPad { .. }
            | Op::CatchPad { .. }
            | Op::CleanupPad { .. }
            | Op::CatchSwitch { .. }
    )
}

fn block_shape(function: &Function, id: BlockId) -> Result<(), Malformed> {
    let block = &function[id];
    let terminator = block
        .instructions
        .iter()
        .position(|instruction| instruction.op.is_terminator());
    if terminator.is_none_or(|position| position + 1 != block.instructions.len()) {
        let line = block
            .instructions
            .last()
            .map_or(function.line, |last| last.line);
        return Err(Malformed::about(
            line,
            &block.name,
            "must end in its only terminator",
        ));
    }
    for (position, instruction) in block.instructions.iter().skip_while(is_phi).enumerate() {
        let may_be_pad = position == 0 && id != BlockId::ENTRY;
        if is_phi(&instruction) {
            return Err(Malformed::new(
                instruction.line,
                "a phi must come before all other instructions of its block",
            ));
        }
        if is_pad(&instruction.op) && !may_be_pad {
            let message = format!(
                "`{}` must start a block that is reached by unwinding",
                instruction.op.opcode()
            );
            return Err(Malformed::new(instruction.line, message));
        }
    }
    Ok(())
}

/// Checks that no edge enters the entry, and that unwinding edges, and only they, lead to pads.
fn edges(function: &Function, block: BlockId) -> Result<(), Malformed> {
    let Instruction { op, line, .. } = function[block].terminator();
    for (position, target) in op.successors().enumerate() {
        let unwinds = match op {
            Op::Invoke { .. } => position == 1,
            _ => matches!(op, Op::CatchSwitch { .. } | Op::CleanupRet { .. }),
        };
        let first = function[target]
            .instructions
            .iter()
            .find(|instruction| !is_phi(instruction));
        let problem = match (unwinds, first.is_some_and(|first| is_pad(&first.op))) {
            _ if target == BlockId::ENTRY => "is the entry block, which nothing may branch to",
            (true, false) => {
                "is reached by unwinding, so it must start with a `landingpad` or another pad"
            }
            (false, true) => "starts with a pad, so only unwinding may reach it",
            _ => continue,
        };
        return Err(Malformed::about(*line, &function[target].name, problem));
    }
    Ok(())
}

impl Flow<'_> {
    fn note_definitions(&mut self, block: BlockId) -> Result<(), Malformed> {
        let function = self.function;
        for (position, instruction) in function[block].instructions.iter().enumerate() {
            let Some(result) = instruction.result else {
                continue;
            };
            let definition = match instruction.op {
                Op::Invoke { normal, .. } => {
                    let mut entries = self.cfg.predecessors(normal);
                    let dominates_target = entries
                        .all(|from| from == block || self.dominators.dominates(normal, from));
                    Definition::Edge {
                        from: block,
                        to: normal,
                        dominates_target,
                    }
                }
                _ => Definition::At(block, position),
            };
            if !matches!(
                std::mem::replace(&mut self.definitions[result.index()], definition),
                Definition::Missing
            ) {
                return Err(Malformed::about(
                    instruction.line,
                    &function[result].name,
                    "is defined twice",
                ));
            }
        }
        Ok(())
    }

    fn phis(&self, block: BlockId) -> Result<(), Malformed> {
        for instruction in &self.function[block].instructions {
            let Op::Phi { incoming, .. } = &instruction.op else {
                break;
            };
            let problem = |from: BlockId, predicate| {
                Err(Malformed::about(
                    instruction.line,
                    &self.function[from].name,
                    predicate,
                ))
            };
            // For each predecessor, the edges that are not yet listed, and the value on those that are.
            let mut edges: FxHashMap<BlockId, (usize, Option<&Operand>)> = FxHashMap::default();
            self.cfg
                .predecessors(block)
                .for_each(|from| edges.entry(from).or_default().0 += 1);
            for (value, from) in incoming {
                match edges.get_mut(from) {
                    None => {
                        return problem(
                            *from,
                            "is listed in this phi, but is not a predecessor of its block",
                        );
                    }
                    Some((0, _)) => {
                        return problem(
                            *from,
                            "is listed in this phi more often than it branches here",
                        );
                    }
                    Some((_, Some(earlier))) if *earlier != value => {
                        return problem(*from, "has two different values in this phi");
                    }
                    Some(edge) => *edge = (edge.0 - 1, Some(value)),
                }
            }
            if let Some(from) = self.cfg.predecessors(block).find(|from| edges[from].0 > 0) {
                return problem(
                    from,
                    "branches here, but this phi has no value for that edge",
                );
            }
        }
        Ok(())
    }

    fn uses(&self, block: BlockId) -> Result<(), Malformed> {
        for (position, instruction) in self.function[block].instructions.iter().enumerate() {
            let check = |operand: &Operand, available: &dyn Fn(LocalId) -> bool| {
                let Some(id) = operand.as_local() else {
                    return Ok(());
                };
                let local = &self.function[id];
                let predicate = if local.ty != operand.ty {
                    format!("has type `{}`, but is used as `{}`", local.ty, operand.ty)
                } else if !available(id) {
                    "is not defined on every path to this use".to_owned()
                } else {
                    return Ok(());
                };
                Err(Malformed::about(instruction.line, &local.name, predicate))
            };
            if let Op::Phi { incoming, .. } = &instruction.op {
                for (value, from) in incoming {
                    check(value, &|local| {
                        self.is_available_on_edge(local, *from, block)
                    })?;
                }
            } else {
                for operand in instruction.op.operands() {
                    check(operand, &|local| self.is_available(local, block, position))?;
                }
            }
        }
        Ok(())
    }

    /// As in LLVM, unreachable code may use any value that is defined somewhere.
    fn is_available(&self, local: LocalId, block: BlockId, position: usize) -> bool {
        match self.definitions[local.index()] {
            Definition::Missing => false,
            Definition::Parameter => true,
            _ if !self.dominators.is_reachable(block) => true,
            Definition::At(home, defined) if home == block => defined < position,
            Definition::At(home, _) => self.dominators.dominates(home, block),
            Definition::Edge {
                to,
                dominates_target,
                ..
            } => dominates_target && self.dominators.dominates(to, block),
        }
    }

    fn is_available_on_edge(&self, local: LocalId, source: BlockId, target: BlockId) -> bool {
        matches!(self.definitions[local.index()], Definition::Edge { from, to, .. } if (from, to) == (source, target))
            || self.is_available(local, source, usize::MAX)
    }
}
