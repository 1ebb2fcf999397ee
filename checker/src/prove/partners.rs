//! Guessing which of the target's allocas each of the source's has become.

use itertools::Itertools;
use relive_ir::{Attribute, Function, Instruction, LocalId, Module, Name, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::aligned::{Point, SourceLocal};
use crate::lockstep::Claim;

/// The most allocas that are compared each with each.
const MAX_COMPARED: usize = 1 << 20;
/// The most inlined bodies whose allocas are looked at.
const MAX_BODIES: usize = 300;

/// What tends to stay the same about an alloca: its size, its name, and the first call that gets it.
struct Looks<'a> {
    local: SourceLocal,
    ty: &'a Type,
    size: Option<u64>,
    name: &'a str,
    user: Option<(&'a str, usize)>,
}

impl Looks<'_> {
    fn likeness(&self, other: &Looks<'_>) -> u32 {
        let likeness = 1
            + u32::from(self.ty == other.ty)
            + 2 * u32::from(self.local.0.is_empty())
            + 2 * u32::from(self.user == other.user)
            + 2 * u32::from(self.user.is_some() && self.user == other.user)
            + 8 * u32::from(!self.name.is_empty() && self.name == other.name);
        if self.size == other.size { likeness } else { 0 }
    }
}

/// The allocas and the `byval` parameters of a body, to which `calls` lead.
fn locals<'a>(module: &Module, function: &'a Function, calls: &[Point]) -> Vec<Looks<'a>> {
    let mut users = FxHashMap::default();
    for call in function.calls() {
        let callee = call.callee_name().map_or("", |it| it.as_str());
        for (at, argument) in call.args.iter().enumerate() {
            if let Some(id) = argument
                .operand
                .as_local()
                .filter(|_| !callee.starts_with("llvm.lifetime"))
            {
                users.entry(id).or_insert((callee, at));
            }
        }
    }
    let copied = function
        .params
        .iter()
        .filter(|_| !calls.is_empty())
        .filter_map(|it| match it.attrs.keyword("byval")? {
            Attribute::ByVal(ty) => Some((it.id, ty)),
            _ => None,
        });
    let allocated = function.blocks[0]
        .instructions
        .iter()
        .filter_map(|it| match &it.op {
            Op::Alloca { ty, .. } => Some((it.result?, ty)),
            _ => None,
        });
    let looks = |(id, ty): (LocalId, &'a Type)| Looks {
        local: (calls.to_vec(), id),
        ty,
        size: module.alloc_size(ty),
        name: Some(&function[id].name)
            .filter(|it| !it.is_number())
            .map_or("", |it| it.as_str()),
        user: users.get(&id).copied(),
    };
    copied.chain(allocated).map(looks).collect()
}

/// The locals of a function, and of the bodies that may be inlined into it, in the order of their
/// first uses. The inliner keeps that order, though not that of the allocas.
struct Listing<'l, 'a> {
    module: &'a Module,
    inlined: &'l FxHashSet<Name>,
    bodies: usize,
    under_way: Vec<&'a Name>,
    locals: Vec<Looks<'a>>,
}

impl<'l, 'a> Listing<'l, 'a> {
    fn of(
        module: &'a Module,
        function: &'a Function,
        inlined: &'l FxHashSet<Name>,
    ) -> Vec<Looks<'a>> {
        let mut listing = Listing {
            module,
            inlined,
            bodies: 0,
            under_way: Vec::new(),
            locals: Vec::new(),
        };
        listing.add(function, &[]);
        listing.locals
    }

    fn add(&mut self, function: &'a Function, calls: &[Point]) {
        let all = locals(self.module, function, calls).into_iter();
        let mut unused = FxHashMap::from_iter(all.map(|it| (it.local.1, it)));
        self.bodies += 1;
        self.locals.extend(
            function
                .params
                .iter()
                .filter_map(|it| unused.remove(&it.id)),
        );
        for block in function.block_ids() {
            for (at, instruction) in function[block].instructions.iter().enumerate() {
                let used = instruction
                    .op
                    .operands()
                    .filter_map(|it| unused.remove(&it.as_local()?));
                let used = used.collect_vec();
                self.locals.extend(used);
                if let Some(callee) = self.inlined_by(instruction) {
                    self.under_way.push(&callee.name);
                    self.add(callee, &[calls, &[(block, at)]].concat());
                    self.under_way.pop();
                }
            }
        }
    }

    fn inlined_by(&self, instruction: &Instruction) -> Option<&'a Function> {
        let callee = self
            .module
            .function(instruction.op.as_call()?.callee_name()?)?;
        let is_inlined =
            self.inlined.contains(&callee.name) && !self.under_way.contains(&&callee.name);
        (is_inlined && self.bodies < MAX_BODIES).then_some(callee)
    }
}

/// Passes keep locals in their order, so the best match is a common subsequence.
pub(super) fn partners(
    claim: Claim<'_>,
    inlined: &FxHashSet<Name>,
) -> FxHashMap<SourceLocal, LocalId> {
    let (source, target) = (claim.source, claim.target);
    let (own, other) = match inlined.is_empty() {
        true => (
            locals(source.module, source.function, &[]),
            locals(target.module, target.function, &[]),
        ),
        false => (
            Listing::of(source.module, source.function, inlined),
            Listing::of(target.module, target.function, &FxHashSet::default()),
        ),
    };
    let pair = |(a, b): (&Looks<'_>, &Looks<'_>)| (a.local.clone(), b.local.1);
    let is_same = own.len() == other.len()
        && own
            .iter()
            .zip(&other)
            .all(|(a, b)| a.size == b.size && a.name == b.name);
    if is_same || own.len() * other.len() > MAX_COMPARED {
        return own.iter().rev().zip(other.iter().rev()).map(pair).collect();
    }
    let mut best = vec![vec![0; other.len() + 1]; own.len() + 1];
    for (i, j) in (0..own.len()).cartesian_product(0..other.len()) {
        best[i + 1][j + 1] = (best[i][j] + own[i].likeness(&other[j]))
            .max(best[i][j + 1])
            .max(best[i + 1][j]);
    }
    let (mut i, mut j, mut found) = (own.len(), other.len(), FxHashMap::default());
    while i > 0 && j > 0 {
        let gain = own[i - 1].likeness(&other[j - 1]);
        if gain > 0 && best[i][j] == best[i - 1][j - 1] + gain {
            found.extend([pair((&own[i - 1], &other[j - 1]))]);
            (i, j) = (i - 1, j - 1);
        } else if best[i][j] == best[i - 1][j] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    found
}
