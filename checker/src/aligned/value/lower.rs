//! Nodes as terms, by the operations of the semantics.

use relive_ir::{CastOp, Flags};
use relive_spec::machine::{integers, is_aligned};
use relive_term::{
    ByteOrder, Overflow, Role, Scalar, Symbol, Term, Unknown, last_address, word_bits,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::facts::{Fact, MergeId, Path, Property};
use super::formula::Depth;
use super::graph::{Birth, Kind, Limit, Marks, Node, Sort};
use crate::aligned::Aligner;

const ORIGIN_BITS: u32 = 20;
/// The most nodes that one formula is made from.
const MAX_WORK: u64 = 6000;
const MAX_BYTES: u64 = 256;
/// The most merges whose arms one formula spells out.
const MAX_MERGES: usize = 24;
/// For how many of the target's uses of one undef the facts are stated.
const MAX_COPIES: u32 = 3;
/// Copies from here on are what a `freeze` has picked.
const FROZEN: u32 = 1 << 16;

/// A scalar, or a byte.
#[derive(Clone, Copy)]
pub(super) struct Lowered {
    pub bits: Term,
    pub poison: Term,
    /// A number for its provenance, or zero.
    pub origin: Term,
    /// It is undef as a whole, whatever `bits` says.
    pub is_undef: Term,
}

impl Lowered {
    fn int(value: Scalar) -> Lowered {
        Lowered {
            bits: value.bits,
            poison: value.poison,
            origin: Term::constant(ORIGIN_BITS, 0),
            is_undef: false.into(),
        }
    }

    fn poisoned_if(self, condition: Term) -> Lowered {
        Lowered {
            poison: self.poison | condition,
            ..self
        }
    }

    fn select(condition: Term, yes: Lowered, no: Lowered) -> Lowered {
        Lowered {
            bits: condition.select(yes.bits, no.bits),
            poison: condition.select(yes.poison, no.poison),
            origin: condition.select(yes.origin, no.origin),
            is_undef: condition.select(yes.is_undef, no.is_undef),
        }
    }
}

/// Which *copy* of a leaf each use of it gets. A leaf that may be undef has one for each choice of bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Uses {
    /// A new one each time, as the target may have it.
    Distinct,
    /// Those of the target, in the same order.
    Following,
    /// A new one each time, which a `freeze` has picked for good.
    Frozen,
    Same(u32),
}

/// A leaf, and a byte of it.
type Part = (Node, i64);

pub(super) struct Lowering<'l, 'k, 'a> {
    pub aligner: &'l Aligner<'k, 'a>,
    pub path: Path,
    pub depth: Depth,
    /// Nodes that count as leaves.
    pub cut: FxHashSet<Node>,
    /// The leaves met so far.
    pub leaves: FxHashSet<Node>,
    /// What holds of the nodes met so far.
    pub givens: Vec<Term>,
    pub has_met_a_merge: bool,
    pub has_met_an_offset: bool,
    met: FxHashSet<Node>,
    pub work: u64,
    /// How many copies of each part the target, and the source in following it, have taken.
    taken: [FxHashMap<Part, u32>; 2],
    picked: FxHashMap<Part, u32>,
    merges: FxHashSet<MergeId>,
    steady: FxHashMap<Node, bool>,
    done: FxHashMap<(Node, u32), Lowered>,
    names: FxHashMap<Name, u64>,
}

impl<'l, 'k, 'a> Lowering<'l, 'k, 'a> {
    pub(super) fn new(aligner: &'l Aligner<'k, 'a>, path: Path, depth: Depth) -> Self {
        Lowering {
            aligner,
            path,
            depth,
            cut: Default::default(),
            leaves: Default::default(),
            givens: Vec::new(),
            has_met_a_merge: false,
            has_met_an_offset: false,
            met: Default::default(),
            work: 0,
            taken: Default::default(),
            picked: Default::default(),
            merges: Default::default(),
            steady: Default::default(),
            done: Default::default(),
            names: Default::default(),
        }
    }

    pub(super) fn has_lowered(&self, node: Node) -> bool {
        self.met.contains(&node)
    }

    /// The copies that have been handed out.
    pub(super) fn copies(&self) -> Vec<u32> {
        let most = self.taken[0]
            .values()
            .copied()
            .max()
            .unwrap_or(1)
            .clamp(1, MAX_COPIES);
        let picked = self
            .picked
            .values()
            .copied()
            .max()
            .unwrap_or(0)
            .min(MAX_COPIES);
        (0..most).chain(FROZEN..FROZEN + picked).collect()
    }

    /// Variables are numbered as they are met, so that questions of one shape give one formula.
    fn variable(&mut self, name: Name, width: u32) -> Term {
        let next = self.names.len() as u64;
        let index = *self.names.entry(name).or_insert(next);
        Symbol::new(Unknown::Variable, index, Role::Any).of_width(width)
    }

    pub(super) fn took_first_arm(&mut self, merge: MergeId) -> Term {
        self.variable(Name::Arm(merge), 1)
    }

    /// What a node is lowered from.
    pub(super) fn operands(&self, node: Node) -> SmallVec<[Node; 3]> {
        let graph = &self.aligner.graph;
        match (graph[node].kind, graph.birth(node)) {
            (_, Some(Birth::Merged(_, arms))) if self.depth == Depth::Merges => {
                arms.into_iter().collect()
            }
            (_, Some(Birth::Frozen(operand))) => [operand].into_iter().collect(),
            (Kind::Memory | Kind::Opaque(_), _) => SmallVec::new(),
            _ => graph[node].args.clone(),
        }
    }

    /// Whether all uses of a node see the same.
    fn is_steady(&mut self, node: Node) -> bool {
        if let Some(&known) = self.steady.get(&node) {
            return known;
        }
        let (aligner, entry) = (self.aligner, &self.aligner.graph[node]);
        let is_steady = aligner.facts.has(self.path, node, Property::Defined)
            || match entry.kind {
                _ if self.cut.contains(&node) => false,
                Kind::Number(_) | Kind::Poison | Kind::Local(_) | Kind::Symbol(_) => true,
                Kind::Unknown(_) => matches!(aligner.graph.birth(node), Some(Birth::Frozen(_))),
                Kind::Undef
                | Kind::Constant(_)
                | Kind::Opaque(_)
                | Kind::Memory
                | Kind::Padding => false,
                Kind::Encode
                    if aligner.graph[entry.args[0]]
                        .sort
                        .width()
                        .is_none_or(|it| it % 8 != 0) =>
                {
                    false
                }
                _ => entry.args.iter().all(|&it| self.is_steady(it)),
            };
        self.steady.insert(node, is_steady);
        is_steady
    }

    fn leaf(&mut self, part: Part, width: u32, uses: Uses) -> Lowered {
        let copy = match uses {
            Uses::Same(copy) => copy,
            Uses::Frozen => {
                let count = self.picked.entry(part).or_insert(0);
                *count += 1;
                FROZEN + *count - 1
            }
            Uses::Distinct | Uses::Following => {
                let limit = self.taken[0]
                    .get(&part)
                    .map_or(0, |it| it.saturating_sub(1));
                let count = self.taken[usize::from(uses == Uses::Following)]
                    .entry(part)
                    .or_insert(0);
                *count += 1;
                if uses == Uses::Following {
                    limit.min(*count - 1)
                } else {
                    *count - 1
                }
            }
        };
        let entry = &self.aligner.graph[part.0];
        let is_pointer =
            entry.kind == Kind::Memory || matches!(entry.sort, Sort::Pointer | Sort::Bytes(_));
        Lowered {
            bits: self.variable(Name::Bits(part, copy), width),
            poison: self.variable(Name::Poison(part, copy), 1),
            origin: match is_pointer {
                true => self.variable(Name::Origin(part, copy), ORIGIN_BITS),
                false => Term::constant(ORIGIN_BITS, 0),
            },
            is_undef: false.into(),
        }
    }

    fn undef(&mut self, part: Part, width: u32, uses: Uses) -> Lowered {
        let is_followed = uses == Uses::Following && self.taken[0].contains_key(&part);
        let bits = match matches!(uses, Uses::Distinct | Uses::Frozen) || is_followed {
            true => self.leaf(part, width, uses).bits,
            false => Term::constant(width, 0),
        };
        Lowered {
            is_undef: true.into(),
            ..Lowered::int(Scalar::defined(bits))
        }
    }

    /// Only one of the two is used, so they may take the same copies.
    fn either<T>(
        &mut self,
        arms: [Node; 2],
        mut lower: impl FnMut(&mut Self, Node) -> Option<T>,
    ) -> Option<[T; 2]> {
        let before = self.taken.clone();
        let first = lower(self, arms[0])?;
        let after = std::mem::replace(&mut self.taken, before);
        let second = lower(self, arms[1])?;
        for (taken, after) in self.taken.iter_mut().zip(after) {
            for (part, count) in after {
                let most = taken.entry(part).or_insert(0);
                *most = count.max(*most);
            }
        }
        Some([first, second])
    }

    /// The arms of a merged unknown, if they are to be spelled out.
    fn arms(&mut self, node: Node) -> Option<(Term, [Node; 2])> {
        let Some(Birth::Merged(id, arms)) = self.aligner.graph.birth(node) else {
            return None;
        };
        let has_room = self.merges.len() < MAX_MERGES || self.merges.contains(&id);
        (self.depth == Depth::Merges && has_room).then(|| {
            self.merges.insert(id);
            self.has_met_a_merge = true;
            (self.took_first_arm(id), arms)
        })
    }

    /// A scalar, or each byte of a run.
    pub(super) fn parts(&mut self, node: Node, uses: Uses) -> Option<Vec<Lowered>> {
        match self.aligner.graph[node].sort {
            Sort::Bytes(len) => self.bytes(node, 0, len, uses),
            _ => Some(vec![self.scalar(node, uses)?]),
        }
    }

    pub(super) fn scalar(&mut self, node: Node, mut uses: Uses) -> Option<Lowered> {
        if self.is_steady(node) {
            uses = Uses::Same(0);
        }
        if let Uses::Same(copy) = uses
            && let Some(&done) = self.done.get(&(node, copy))
        {
            return Some(done);
        }
        self.work += 1;
        self.met.insert(node);
        let width = self.aligner.graph[node]
            .sort
            .width()
            .filter(|_| self.work < MAX_WORK)?;
        let operation = if self.cut.contains(&node) {
            None
        } else {
            self.operation(node, width, uses)
        };
        let mut value = operation.unwrap_or_else(|| {
            self.leaves.insert(node);
            self.leaf((node, 0), width, uses)
        });
        if self.aligner.facts.has(self.path, node, Property::NotPoison) {
            self.givens
                .push(!std::mem::replace(&mut value.poison, false.into()));
        }
        if let Uses::Same(copy) = uses {
            self.done.insert((node, copy), value);
        }
        Some(value)
    }

    /// There is none for a leaf, and for what is made from values of other types.
    fn operation(&mut self, node: Node, width: u32, uses: Uses) -> Option<Lowered> {
        let (aligner, entry) = (self.aligner, &self.aligner.graph[node]);
        let args = &entry.args;
        let value = match entry.kind {
            Kind::Number(value) => {
                return Some(Lowered::int(Scalar::defined(Term::constant(width, value))));
            }
            Kind::Poison => return Some(Lowered::int(Scalar::poison(width))),
            Kind::Undef => return Some(self.undef((node, 0), width, uses)),
            Kind::Local(_) | Kind::Symbol(_) => return Some(self.address(node)),
            Kind::Unknown(_) => return self.unknown(node, width, uses),
            Kind::Decode => return self.decoded(node, width, uses),
            Kind::Select => {
                let condition = self.scalar(args[0], uses)?;
                let [yes, no] = self.either([args[1], args[2]], |it, arm| it.scalar(arm, uses))?;
                return Some(
                    Lowered::select(condition.bits, yes, no).poisoned_if(condition.poison),
                );
            }
            Kind::Field(_) if matches!(aligner.graph[args[0]].kind, Kind::Function(_)) => args[0],
            Kind::Constant(_) | Kind::Opaque(_) | Kind::Field(_) => return None,
            _ => node,
        };
        let operands: Option<Vec<Lowered>> = aligner.graph[value]
            .args
            .iter()
            .map(|&it| self.scalar(it, uses))
            .collect();
        let operands = operands?;
        let bits: Vec<Term> = operands.iter().map(|it| it.bits).collect();
        let result = match (aligner.graph[value].kind, &bits[..]) {
            (Kind::Binary(op, flags), &[a, b]) => Lowered::int(Scalar::new(
                integers::binary(op, a, b)?,
                integers::breaks_flags(op, flags, a, b),
            )),
            (Kind::Compare(predicate, flags), &[a, b]) => {
                let mixed_signs =
                    Term::boolean(flags.samesign) & (a.is_negative() ^ b.is_negative());
                Lowered::int(Scalar::new(integers::compare(predicate, a, b), mixed_signs))
            }
            (Kind::Not, &[a]) => Lowered::int(Scalar::defined(!a)),
            (Kind::Cast(op, flags), &[a]) => {
                let value = Lowered::int(integers::cast(op, flags, a, width)?);
                if op == CastOp::IntToPtr {
                    Self::bare(value)
                } else {
                    value
                }
            }
            (Kind::Function(function), _) => {
                let field = if let Kind::Field(index) = entry.kind {
                    index as usize
                } else {
                    0
                };
                Lowered::int(*integers::function(function, &bits)?.get(field)?)
            }
            (Kind::MayDivide(op), _) => {
                let [a, b] = [0, 1].map(|at| Scalar::new(bits[at], operands[at].poison));
                return Some(Lowered::int(Scalar::defined(integers::may_divide(
                    op, a, b,
                ))));
            }
            (Kind::Offset(scale, flags), &[_, index]) => {
                self.moved(operands[0], index, scale, flags)
            }
            (Kind::Restrict(limit), &[a]) => Lowered {
                is_undef: false.into(),
                ..operands[0]
            }
            .poisoned_if(!self.is_within(limit, a)),
            _ => return None,
        };
        Some(result.poisoned_if(Term::any(operands.iter().map(|it| it.poison))))
    }

    fn is_within(&self, limit: Limit, bits: Term) -> Term {
        match limit {
            Limit::NonNull => !bits.is_zero(),
            Limit::Align(align) => is_aligned(bits, align),
            Limit::Ranges(index) => Term::any(
                self.aligner.graph.ranges[index]
                    .iter()
                    .map(|&(low, high)| integers::in_range(bits, low, high)),
            ),
        }
    }

    fn unknown(&mut self, node: Node, width: u32, uses: Uses) -> Option<Lowered> {
        if let Some((is_first, arms)) = self.arms(node) {
            self.leaves.insert(node);
            let [first, second] = self.either(arms, |it, arm| it.scalar(arm, uses))?;
            return Some(Lowered::select(is_first, first, second));
        }
        let Some(Birth::Frozen(operand)) = self.aligner.graph.birth(node) else {
            return None;
        };
        self.leaves.insert(node);
        let value = self.scalar(operand, Uses::Frozen)?;
        let any = self.leaf((node, 0), width, Uses::Same(0));
        Some(Lowered {
            poison: false.into(),
            is_undef: false.into(),
            ..Lowered::select(value.poison, any, value)
        })
    }

    fn address(&mut self, node: Node) -> Lowered {
        self.leaves.insert(node);
        let pointer = Lowered {
            poison: false.into(),
            ..self.leaf((node, 0), word_bits(), Uses::Same(0))
        };
        if let Some(extent) = self.aligner.extent_of(node) {
            let fits = Self::spans(pointer, 0, extent.size as i64);
            self.givens
                .extend([fits, is_aligned(pointer.bits, extent.align)]);
        }
        pointer
    }

    /// A pointer without provenance has the object that its address lies in.
    fn bare(value: Lowered) -> Lowered {
        let at_address =
            Symbol::new(Unknown::BlockAt, u64::MAX, Role::Any).apply(ORIGIN_BITS, &[value.bits]);
        Lowered {
            origin: at_address,
            ..value
        }
    }

    /// Whether `first` and `last` are in order, and in the bounds of the object of `pointer`.
    fn are_in_bounds(pointer: Lowered, first: Term, last: Term) -> Term {
        let [start, end] = [Unknown::BlockStart, Unknown::BlockSize]
            .map(|it| Symbol::new(it, u64::MAX, Role::Any).apply(word_bits(), &[pointer.origin]));
        let is_an_object = !start.is_zero() & !(end - start).is_negative();
        is_an_object & start.ule(first) & first.ule(last) & last.ule(end)
    }

    fn spans(pointer: Lowered, from: i64, to: i64) -> Term {
        Self::are_in_bounds(
            pointer,
            pointer.bits.offset(from as u64),
            pointer.bits.offset(to as u64),
        )
    }

    fn moved(&mut self, base: Lowered, index: Term, scale: i64, flags: Flags) -> Lowered {
        self.has_met_an_offset = true;
        // A scale is positive, and bounds on the index are far cheaper than a test for overflow.
        let (word, most) = (Term::distance, (last_address() / 2).cast_signed());
        let wraps_signed = index.slt(word(!most / scale)) | word(most / scale).slt(index);
        let wraps_unsigned = Term::word(last_address() / scale as u64).ult(index);
        let (from, scale) = (base.bits, word(scale));
        let (step, mut broken) = (index * scale, Term::boolean(false));
        let (to, goes_down) = (from + step, step.is_negative());
        if flags.inbounds || flags.nusw {
            let (low, high) = (goes_down.select(to, from), goes_down.select(from, to));
            let stays = match flags.inbounds {
                true => step.is_zero() | Self::are_in_bounds(base, low, high),
                false => low.ule(high),
            };
            broken = wraps_signed | !stays;
        }
        if flags.nuw {
            broken = broken | wraps_unsigned | from.overflows(Overflow::UnsignedAdd, step);
        }
        Lowered {
            bits: to,
            poison: broken,
            origin: base.origin,
            is_undef: false.into(),
        }
    }

    fn decoded(&mut self, node: Node, width: u32, uses: Uses) -> Option<Lowered> {
        let graph = &self.aligner.graph;
        let run = graph[node].args[0];
        if u64::from(width) != 8 * graph.len(run) {
            return None;
        }
        let bytes = self.bytes(run, 0, graph.len(run), uses)?;
        let value = Lowered {
            bits: ByteOrder::current().join(bytes.iter().map(|it| it.bits)),
            poison: Term::any(bytes.iter().map(|it| it.poison)),
            origin: Term::constant(ORIGIN_BITS, 0),
            is_undef: Term::all(bytes.iter().map(|it| it.is_undef)),
        };
        Some(match graph[node].sort {
            Sort::Pointer if bytes[0].origin.value() == Some(0) => Self::bare(value),
            Sort::Pointer => Lowered {
                origin: bytes[0].origin,
                ..value
            },
            _ => value,
        })
    }

    fn bytes(&mut self, node: Node, from: i64, len: u64, uses: Uses) -> Option<Vec<Lowered>> {
        let (graph, offsets) = (&self.aligner.graph, from..from + len as i64);
        let args = &graph[node].args;
        self.work += len;
        if len > MAX_BYTES || self.work >= MAX_WORK {
            return None;
        }
        match graph[node].kind {
            Kind::Poison => Some(offsets.map(|_| Lowered::int(Scalar::poison(8))).collect()),
            Kind::Undef => Some(offsets.map(|at| self.undef((node, at), 8, uses)).collect()),
            Kind::Repeat => offsets.map(|_| self.scalar(args[0], uses)).collect(),
            // The source may have kept it.
            Kind::Padding if matches!(uses, Uses::Following | Uses::Same(_)) => {
                self.bytes(args[0], from, len, uses)
            }
            Kind::Slice(before) => {
                self.leaves.insert(node);
                self.bytes(args[0], before + from, len, uses)
            }
            Kind::Concat => {
                let mut bytes = Vec::new();
                for (at, piece) in graph.pieces(node) {
                    let (start, end) = (
                        from.max(at as i64),
                        offsets.end.min((at + graph.len(piece)) as i64),
                    );
                    if start < end {
                        bytes.extend(self.bytes(
                            piece,
                            start - at as i64,
                            (end - start) as u64,
                            uses,
                        )?);
                    }
                }
                Some(bytes)
            }
            Kind::Encode if graph[args[0]].sort.width().is_some_and(|it| it % 8 == 0) => {
                let value = self.scalar(args[0], uses)?;
                let origin = match graph[args[0]].sort {
                    Sort::Pointer if !graph[node].marks.contains(Marks::STRAY) => value
                        .bits
                        .is_zero()
                        .select(value.origin.like(0), value.origin),
                    _ => value.origin,
                };
                Some(
                    offsets
                        .map(|at| Lowered {
                            bits: Scalar::defined(value.bits).bytes(at as u64, 1).bits,
                            origin,
                            ..value
                        })
                        .collect(),
                )
            }
            _ => {
                if graph[node].kind != Kind::Memory {
                    self.leaves.insert(node);
                }
                let Some((is_first, arms)) = self.arms(node) else {
                    return Some(offsets.map(|at| self.leaf((node, at), 8, uses)).collect());
                };
                let [first, second] =
                    self.either(arms, |it, arm| it.bytes(arm, from, len, uses))?;
                Some(
                    first
                        .into_iter()
                        .zip(second)
                        .map(|(a, b)| Lowered::select(is_first, a, b))
                        .collect(),
                )
            }
        }
    }

    pub(super) fn fact(&mut self, fact: Fact, copy: u32) -> Option<Term> {
        let Fact::Of(node, property) = fact else {
            return None;
        };
        let value = self.scalar(node, Uses::Same(copy))?;
        Some(
            match property {
                Property::NotPoison | Property::Defined => return Some(!value.poison),
                Property::Exposed => return None,
                Property::Is(number) => value.bits.equals(value.bits.like(number)),
                Property::NonNull => !value.bits.is_zero(),
                Property::Aligned { align, offset } => {
                    is_aligned(value.bits.offset(offset as u64), align)
                }
                Property::Spans(from, to) | Property::Fills(from, to) => {
                    Self::spans(value, from, to)
                }
            } | value.poison,
        )
    }
}

/// What a variable of a formula stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Bits(Part, u32),
    Poison(Part, u32),
    Origin(Part, u32),
    Arm(MergeId),
}
