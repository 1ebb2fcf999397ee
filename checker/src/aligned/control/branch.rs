//! Branches. Which side goes first is only a matter of finding proofs, since each way of each is followed.

use relive_ir::{BlockId, Op};

use crate::aligned::state::{Halt, Pair, State, Taker};
use crate::aligned::value::{Birth, Interner, Kind, Node, Path, Sort};
use crate::aligned::{Aligner, Outcome, Stop, obstacle};
use crate::setting::Side;

/// After this many branches of the source's alone, one that the target waits at is taken first.
const MAX_LEAD: u32 = 4;

struct Branch {
    value: Node,
    cases: Vec<(u128, BlockId)>,
    default: BlockId,
}

impl Branch {
    fn destination(&self, value: u128) -> BlockId {
        self.cases
            .iter()
            .find(|it| it.0 == value)
            .map_or(self.default, |it| it.1)
    }
}

impl<'a> Aligner<'_, 'a> {
    fn branch_at(&mut self, pair: &mut Pair<'a>, side: Side) -> Outcome<Branch> {
        let frame = pair[side].frame_mut();
        let (operand, cases, default) = match &frame.instruction().op {
            Op::CondBr {
                condition,
                if_true,
                if_false,
            } => (condition, Some(vec![(1, *if_true)]), *if_false),
            &Op::Br { target } => {
                let value = self.graph.int(Sort::Int(8), 0);
                return Ok(Branch {
                    value,
                    cases: Vec::new(),
                    default: target,
                });
            }
            Op::Switch {
                value,
                default,
                cases,
            } => (
                value,
                cases
                    .iter()
                    .map(|it| Some((it.0.as_int()?, it.1)))
                    .collect(),
                *default,
            ),
            _ => return obstacle("a side is not at a branch"),
        };
        let mut branch = Branch {
            value: self.operand(frame, operand)?,
            cases: cases
                .filter(|_| operand.ty.int_bits() <= Some(128))
                .map_or_else(|| obstacle("a wide switch"), Ok)?,
            default,
        };
        if operand.ty.int_bits() == Some(1) {
            let flip = u128::from(self.graph[branch.value].kind == Kind::Not);
            let value = if flip == 1 {
                self.graph[branch.value].args[0]
            } else {
                branch.value
            };
            branch = Branch {
                value,
                cases: vec![(1, branch.destination(1 ^ flip))],
                default: branch.destination(flip),
            };
        }
        Ok(branch)
    }

    /// Whether the value is that of a case.
    fn test(&mut self, branch: &Branch, case: u128) -> Node {
        let sort = self.graph[branch.value].sort;
        let number = self.graph.int(sort, case);
        if sort.width() == Some(1) {
            branch.value
        } else {
            self.graph.equals(branch.value, number)
        }
    }

    /// Where a branch goes, if the facts plainly say. Its value is then defined.
    fn plain_way(&mut self, path: Path, branch: &Branch) -> Option<BlockId> {
        if let Some(value) = self.value_of(path, branch.value) {
            return Some(branch.destination(value));
        }
        let fails = |it: &(u128, BlockId)| {
            let test = self.test(branch, it.0);
            self.value_of(path, test) == Some(0)
        };
        (branch.cases.iter().all(fails) && self.is_plainly_defined(path, branch.value))
            .then_some(branch.default)
    }

    /// The same, with the solver.
    fn proved_way(&mut self, pair: &mut Pair<'a>, branch: &Branch) -> Outcome<Option<BlockId>> {
        let mut fails_all = true;
        for &(case, block) in &branch.cases {
            let test = self.test(branch, case);
            let failed = self.graph.not(test);
            if self.holds(pair.path, failed)? {
                self.assume_is(&mut pair.path, test, 0)?;
            } else if self.holds(pair.path, test)? {
                self.assume_is(&mut pair.path, test, 1)?;
                return Ok(Some(block));
            } else if block != branch.default {
                fails_all = false;
                if branch.cases.len() > 8 {
                    break;
                }
            }
        }
        Ok((fails_all && self.is_defined(pair.path, branch.value)?).then_some(branch.default))
    }

    /// Each way that the facts leave open, as the paths that take it.
    fn ways(&mut self, path: Path, branch: &Branch) -> Outcome<Vec<(Path, Option<u128>)>> {
        let (mut ways, mut rest) = (Vec::new(), Some(path));
        for &(case, _) in &branch.cases {
            let (test, mut taken) = (self.test(branch, case), path);
            ways.extend(
                possible(self.assume_is(&mut taken, test, 1))?.then_some((taken, Some(case))),
            );
            if let Some(mut path) = rest {
                rest = possible(self.assume_is(&mut path, test, 0))?.then_some(path);
            }
        }
        ways.extend(rest.map(|it| (it, None)));
        Ok(ways)
    }

    /// Sends `sides` each way that the first one's branch may go. Any other has the same value and cases.
    fn fork(
        &mut self,
        pair: &Pair<'a>,
        sides: &[(Side, &Branch)],
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome<bool> {
        self.note_branch(sides[0].1.value, sides[0].0 == Side::Target);
        for (path, case) in self.ways(pair.path, sides[0].1)? {
            let mut next = Pair {
                path,
                ..pair.clone()
            };
            if let [(Side::Source, branch)] = sides {
                // Otherwise the result would decide which of the target's it is to be.
                let age = self.graph[branch.value].age;
                next.choices
                    .retain(|it| it.taker == Taker::Found || self.graph[it.result].age > age);
            }
            let mut is_possible = true;
            for &(side, branch) in sides {
                if let Some(value) =
                    case.or((self.graph[branch.value].sort.width() == Some(1)).then_some(0))
                {
                    is_possible &= possible(self.assume_is(&mut next.path, branch.value, value))?;
                }
                self.jump(
                    &mut next,
                    side,
                    case.map_or(branch.default, |it| branch.destination(it)),
                )?;
            }
            forks.extend(is_possible.then_some(next));
        }
        Ok(false)
    }

    pub(crate) fn is_steered_by_constants(&mut self, pair: &mut Pair<'a>) -> Outcome<bool> {
        Ok(pair[Side::Source].halt == Halt::Branch && {
            let value = self.branch_at(pair, Side::Source)?.value;
            self.graph.number(value).is_some()
        })
    }

    /// The source is at a branch.
    pub(crate) fn branch(
        &mut self,
        pair: &mut Pair<'a>,
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome<bool> {
        let own = self.branch_at(pair, Side::Source)?;
        self.assume_defined(&mut pair.path, own.value)?;
        if pair[Side::Target].halt != Halt::Branch {
            return self.branch_alone(pair, Side::Source, forks);
        }
        let mut other = self.branch_at(pair, Side::Target)?;
        let lead = std::mem::take(&mut pair.lead);
        let has_same_cases = own.cases.len() == other.cases.len()
            && other
                .cases
                .iter()
                .all(|it| own.cases.iter().any(|own| own.0 == it.0));
        let movers = if lead < MAX_LEAD && is_a_lap_ahead(pair) {
            1
        } else {
            2
        };
        if own.value != other.value || !has_same_cases {
            for &(side, branch) in &[(Side::Source, &own), (Side::Target, &other)][..movers] {
                if let Some(block) = self.plain_way(pair.path, branch) {
                    return self.jump(pair, side, block).map(|()| true);
                }
            }
        }
        if self.refines(pair.path, own.value, other.value)? {
            self.assume_defined(&mut pair.path, other.value)?;
            if has_same_cases {
                return self.fork(pair, &[(Side::Source, &own), (Side::Target, &other)], forks);
            }
        } else if self.graph[other.value].sort.width() == Some(1) {
            other = Branch {
                value: self.graph.not(other.value),
                cases: vec![(1, other.default)],
                default: other.cases[0].1,
            };
            if self.refines(pair.path, own.value, other.value)? {
                return self.fork(pair, &[(Side::Source, &own), (Side::Target, &other)], forks);
            }
        }
        for &(side, branch) in &[(Side::Source, &own), (Side::Target, &other)][..movers] {
            if let Some(block) = self.proved_way(pair, branch)? {
                return self.jump(pair, side, block).map(|()| true);
            }
        }
        log::trace!(
            "the source branches on {}, and the target on {}",
            self.graph.show(own.value, 6),
            self.graph.show(other.value, 6)
        );
        let comes_first = lead >= MAX_LEAD || self.is_part_of(other.value, own.value);
        if comes_first && self.is_defined(pair.path, other.value)? {
            return self.fork(pair, &[(Side::Target, &other)], forks);
        }
        pair.lead = lead + 1;
        self.fork(pair, &[(Side::Source, &own)], forks)
    }

    fn is_part_of(&self, part: Node, whole: Node) -> bool {
        let part = match self.graph.birth(part) {
            Some(Birth::Frozen(operand)) => operand,
            _ if self.graph[part].kind == Kind::Not => {
                return self.is_part_of(self.graph[part].args[0], whole);
            }
            _ => part,
        };
        let mut met = Interner::from_iter([whole]);
        for at in 0..32 {
            let Some(&node) = met.get_index(at) else {
                break;
            };
            met.extend(&self.graph[node].args);
        }
        part != whole && met.contains(&part)
    }

    /// `side` is at a branch, and the other is not.
    pub(crate) fn branch_alone(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome<bool> {
        let branch = self.branch_at(pair, side)?;
        let way = match self.plain_way(pair.path, &branch) {
            None => self.proved_way(pair, &branch)?,
            way => way,
        };
        if let Some(block) = way {
            return self.jump(pair, side, block).map(|()| true);
        }
        if side == Side::Target && !self.insist(|it| it.is_defined(pair.path, branch.value))? {
            return self.differ(
                "the target may branch on poison or undef",
                Vec::new(),
                vec![branch.value],
            );
        }
        self.fork(pair, &[(side, &branch)], forks)
    }

    /// Lets the target follow a source that has branched alone, before that path is merged with others.
    pub(crate) fn catch_up(&mut self, pair: &mut Pair<'a>) -> Outcome {
        if pair.lead == 0
            || pair[Side::Target].halt != Halt::Branch
            || is_a_lap_ahead(pair)
            || pair.sides.iter().all(is_at_loop_head)
        {
            return Ok(());
        }
        let branch = self.branch_at(pair, Side::Target)?;
        let way = match self.plain_way(pair.path, &branch) {
            None => self.proved_way(pair, &branch)?,
            way => way,
        };
        if let Some(block) = way {
            pair.lead = 0;
            self.jump(pair, Side::Target, block)?;
            self.run(pair, Side::Target)?;
        }
        Ok(())
    }
}

fn is_at_loop_head(state: &State<'_>) -> bool {
    state.halt == Halt::Branch && state.frame().code.block(state.frame().at.0).is_loop_head
}

/// Whether the target waits at the test of a loop, and the source has yet to come to one.
fn is_a_lap_ahead(pair: &Pair<'_>) -> bool {
    let [own, other] = &pair.sides;
    own.halt == Halt::Branch && !is_at_loop_head(own) && is_at_loop_head(other)
}

fn possible(outcome: Outcome) -> Outcome<bool> {
    match outcome {
        Err(Stop::Impossible) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
