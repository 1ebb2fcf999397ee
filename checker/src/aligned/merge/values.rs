//! One node that stands for two.

use relive_ir::{CastOp, Flags, LocalId, Module, Op, Type};

use super::{Merger, Purpose};
use crate::aligned::Guesses;
use crate::aligned::Outcome;
use crate::aligned::state::{Frame, Pair, SIDES};
use crate::aligned::value::{Birth, Fact, Kind, Marks, Node, Property, Root, Sort};

/// The most unknowns of the source's that are tried for a value of the target's.
const MAX_VIEWS: usize = 10;

/// A pure instruction, and its operands in each of the two pairs.
pub(super) struct Recipe<'a> {
    module: &'a Module,
    op: &'a Op,
    ty: &'a Type,
    operands: [Vec<Node>; 2],
}

impl<'a> Merger<'_, '_, 'a> {
    pub(super) fn collect_recipes(&mut self, both: [&Pair<'a>; 2]) {
        for side in SIDES {
            for (first, second) in both[0][side].frames.iter().zip(&both[1][side].frames) {
                let mut scratch = None;
                for (at, slots) in first.slots.iter().zip(&second.slots).enumerate() {
                    let (&Some(own), &Some(other)) = slots else {
                        continue;
                    };
                    let id = LocalId(at as u32);
                    let is_needed = (own != other || !self.lasts(own))
                        && !self.recipes.contains_key(&[own, other]);
                    if let Some(op) = first.code.pure_definition(id).filter(|_| is_needed) {
                        let frames = scratch.get_or_insert_with(|| [first.clone(), second.clone()]);
                        let recipe = self.recipe(frames, op, id, [own, other]);
                        self.recipes.extend(recipe.map(|it| ([own, other], it)));
                    }
                }
            }
        }
    }

    /// There is none if an operand has changed since the instruction gave `values`.
    fn recipe(
        &mut self,
        frames: &mut [Frame<'a>; 2],
        op: &'a Op,
        id: LocalId,
        values: [Node; 2],
    ) -> Option<Recipe<'a>> {
        let (module, ty) = (frames[0].code.module, &frames[0].code.function[id].ty);
        let mut on = |arm: usize| {
            let operands = self
                .aligner
                .operands(&mut frames[arm], op.operands())
                .ok()?;
            let is_made = self.aligner.apply(module, op, ty, &operands).ok()? == values[arm];
            is_made.then_some(operands)
        };
        let operands = [on(0)?, on(1)?];
        let is_copy = operands[0]
            .iter()
            .zip(&operands[1])
            .any(|(&a, &b)| [a, b] == values);
        (!is_copy).then_some(Recipe {
            module,
            op,
            ty,
            operands,
        })
    }

    /// Whether a slot needs no node of its own.
    pub(super) fn can_wait(&self, frame: &Frame<'a>, index: usize, values: [Node; 2]) -> bool {
        !self.recipes.contains_key(&values)
            && frame.code.pure_definition(LocalId(index as u32)).is_some()
    }

    /// A node made from an unknown of the source's, which two values of the target's refine.
    fn derived(&mut self, values: [Node; 2]) -> Outcome<Option<Node>> {
        let sort = self.aligner.graph[values[0]].sort;
        let mut views = Vec::new();
        for &(unknown, [first, second]) in &self.unknowns[..self.source_unknowns] {
            let (graph, nodes) = (&mut self.aligner.graph, [first, second, unknown]);
            let casts: &[CastOp] = match (graph[unknown].sort, sort) {
                (own, _) if own == sort => &[CastOp::Bitcast],
                (Sort::Bytes(len), _) if sort.bytes() == Some(len) => {
                    views.push(nodes.map(|it| graph.decode(it, sort)));
                    continue;
                }
                _ if !self.aligner.hints.guess(Guesses::INVARIANTS) => &[],
                (Sort::Int(own), Sort::Int(other)) if own > other => &[CastOp::Trunc],
                (Sort::Int(2..), Sort::Int(_)) => &[CastOp::SExt, CastOp::ZExt],
                _ => &[],
            };
            views.extend(casts.iter().map(|&op| match op {
                CastOp::Bitcast => nodes,
                _ => nodes.map(|it| graph.cast(op, Flags::default(), it, sort)),
            }));
        }
        // After a join, each unknown still tells what it was on each arm.
        let exact = views.iter().find(|it| it[..2] == values);
        if exact.is_some() || matches!(self.purpose, Purpose::Join(_)) {
            return Ok(exact.map(|it| it[2]));
        }
        // Unknowns that the target has a use for already are the least likely.
        views.sort_by_key(|it| self.is_used_by_target(it[2]));
        for [first, second, view] in views.into_iter().take(MAX_VIEWS) {
            if self.follows(0, first, values[0])? && self.follows(1, second, values[1])? {
                // The cut covers the pair only if it has this very view.
                self.is_wider |= first != values[0];
                self.meant.insert(values, [first, second]);
                return Ok(Some(view));
            }
        }
        Ok(None)
    }

    /// Whether `target` refines `source` on an arm. If they have the same operands, that is worth some work.
    fn follows(&mut self, arm: usize, source: Node, target: Node) -> Outcome<bool> {
        let (aligner, path) = (&mut *self.aligner, self.paths[arm]);
        let [own, other] = [source, target].map(|it| &aligner.graph[it].args);
        match aligner.hints.guess(Guesses::INVARIANTS) && !own.is_empty() && own == other {
            true => aligner.insist(|it| it.refines(path, source, target)),
            false => aligner.refines(path, source, target),
        }
    }

    fn is_used_by_target(&self, node: Node) -> bool {
        self.general.values().filter(|&&it| it == node).count() > 1
    }

    pub(super) fn bytes(&mut self, runs: [Node; 2]) -> Node {
        if runs[0] == runs[1] && self.lasts(runs[0]) {
            return runs[0];
        }
        let mut parts = Vec::new();
        for pieces in self.aligner.graph.side_by_side(runs) {
            let graph = &mut self.aligner.graph;
            let len = graph.len(pieces[0]);
            let held = |it: &Node| graph.encoded(*it).map(|it| graph[it].sort);
            // Bytes that are just those of a value merge as that value, which a phi may then share.
            let values = pieces.iter().find_map(held);
            let values = values.map(|sort| pieces.map(|it| graph.decode(it, sort)));
            let values = values.filter(|values| values.map(|it| graph.encode(it, len)) == pieces);
            parts.push(match values {
                Some(values) => {
                    let value = self.node(values);
                    self.aligner.graph.encode(value, len)
                }
                None => self.node(pieces),
            });
        }
        self.aligner.graph.concat(&parts)
    }

    pub(super) fn node(&mut self, both: [Node; 2]) -> Node {
        if both[0] == both[1] && self.lasts(both[0]) {
            return both[0];
        }
        if let Some(&known) = self.general.get(&both) {
            return known;
        }
        let [own, other] = both.map(|it| &self.aligner.graph[it]);
        if own.kind == Kind::Tuple && other.kind == Kind::Tuple {
            let (sort, fields) = (
                own.sort,
                own.args.clone().into_iter().zip(other.args.clone()),
            );
            let pairs = Vec::from_iter(fields.map(<[Node; 2]>::from));
            let fields = Vec::from_iter(pairs.iter().map(|&it| self.node(it)));
            let meant = [0, 1].map(|arm| {
                let fields = Vec::from_iter(pairs.iter().map(|&it| self.meant(it)[arm]));
                self.aligner.graph.node(Kind::Tuple, sort, &fields)
            });
            self.meant.insert(both, meant);
            return self.aligner.graph.node(Kind::Tuple, sort, &fields);
        }
        let made = self
            .recipes
            .remove(&both)
            .and_then(|it| self.follow(it, both));
        let made = made.or_else(|| self.decoded(both));
        // The recipe may have come round to these very values.
        if let Some(&known) = self.general.get(&both) {
            return known;
        }
        // A limit that this runs into is met again at the next step.
        if made.is_none()
            && let Ok(Some(view)) = self.derived(both)
        {
            self.keep_facts(view, self.meant(both), true);
            return *self.general.entry(both).or_insert(view);
        }
        let made = made.or_else(|| self.within_range(both));
        let node = made.unwrap_or_else(|| self.unknown(both));
        self.keep_facts(node, self.meant(both), made.is_some());
        self.general.insert(both, node);
        node
    }

    /// The instruction, on the nodes that stand for its operands.
    fn follow(&mut self, recipe: Recipe<'a>, both: [Node; 2]) -> Option<Node> {
        let [first, second] = recipe.operands;
        let pairs = Vec::from_iter(first.into_iter().zip(second).map(<[Node; 2]>::from));
        let general = Vec::from_iter(pairs.iter().map(|&it| self.node(it)));
        let arms = [0, 1].map(|arm| Vec::from_iter(pairs.iter().map(|&it| self.meant(it)[arm])));
        let mut apply = |args: &[Node]| {
            self.aligner
                .apply(recipe.module, recipe.op, recipe.ty, args)
                .ok()
        };
        let (made, meant) = (apply(&general)?, [apply(&arms[0])?, apply(&arms[1])?]);
        if !self.general.contains_key(&both) {
            self.meant.insert(both, meant);
        }
        Some(made)
    }

    /// The value in the node that stands for two runs of bytes, if these are theirs.
    fn decoded(&mut self, both: [Node; 2]) -> Option<Node> {
        let graph = &self.aligner.graph;
        let [own, other] =
            both.map(|it| (graph[it].kind == Kind::Decode).then(|| graph[it].args[0]));
        let (runs, sort) = ([own?, other?], graph[both[0]].sort);
        let general = *self.general.get(&runs)?;
        let meant = self
            .meant(runs)
            .map(|it| self.aligner.graph.decode(it, sort));
        self.meant.insert(both, meant);
        Some(self.aligner.graph.decode(general, sort))
    }

    pub(super) fn meant(&self, both: [Node; 2]) -> [Node; 2] {
        self.meant.get(&both).copied().unwrap_or(both)
    }

    pub(super) fn unknown(&mut self, both: [Node; 2]) -> Node {
        let [own, other] = both.map(|it| &self.aligner.graph[it]);
        let (sort, mut marks) = (own.sort, own.marks | other.marks);
        let mut root = own.root.join(other.root);
        let birth = match self.purpose {
            Purpose::Join(id) => Birth::Merged(id, both),
            Purpose::Widen(_) => {
                if matches!(root, Root::Object(object) if !self.lasts(object)) {
                    root = Root::Unknown;
                }
                if marks.contains(Marks::PRIVATE) && !matches!(root, Root::Object(_)) {
                    self.hidden.push(both);
                    marks -= Marks::PRIVATE;
                }
                let is_own = !self.lasts(both[0]) && matches!(own.kind, Kind::Unknown(_));
                self.is_wider |= !is_own
                    || (own.root, own.marks) != (root, marks)
                    || !self.bound.insert(both[0]);
                Birth::Outside
            }
        };
        let unknown = self.aligner.graph.unknown(sort, birth);
        self.aligner.graph.describe(unknown, root, marks);
        self.unknowns
            .extend((sort != Sort::Name).then_some((unknown, both)));
        unknown
    }

    /// States of `node` what plainly holds of both. A cut does not cover a pair that lacks one of its facts.
    fn keep_facts(&mut self, node: Node, both: [Node; 2], is_made: bool) {
        let (aligner, paths) = (&mut *self.aligner, self.paths);
        let (graph, sort) = (&aligner.graph, aligner.graph[node].sort);
        if graph[node].kind == Kind::Not {
            let operand = graph[node].args[0];
            let operands = both.map(|it| aligner.graph.not(it));
            return self.keep_facts(operand, operands, is_made);
        }
        if sort.width().is_none() || aligner.graph.number(node).is_some() {
            return;
        }
        let mut properties = vec![Property::NotPoison, Property::Defined];
        properties.extend(aligner.value_of(paths[0], both[0]).map(Property::Is));
        if sort == Sort::Pointer {
            let alignment =
                |arm: usize| aligner.alignment(paths[arm], aligner.graph.place(both[arm]));
            let (before, align) = (alignment(0), alignment(0).min(alignment(1)));
            self.is_wider |= !is_made && align < before;
            properties.push(Property::NonNull);
            properties
                .extend((!is_made && align > 1).then_some(Property::Aligned { align, offset: 0 }));
        }
        for property in properties {
            let has = |arm: usize| match property {
                Property::NotPoison => aligner.is_not_poison(paths[arm], both[arm]),
                Property::Defined => aligner.is_plainly_defined(paths[arm], both[arm]),
                Property::NonNull => aligner.is_nonnull(paths[arm], both[arm]),
                Property::Is(value) => aligner.value_of(paths[arm], both[arm]) == Some(value),
                Property::Aligned { .. } => true,
                Property::Spans(..) | Property::Fills(..) | Property::Exposed => false,
            };
            match has(0) && has(1) {
                true => aligner.facts.add(&mut self.path, Fact::Of(node, property)),
                false => self.lost.extend(
                    aligner
                        .facts
                        .has(paths[0], both[0], property)
                        .then_some((node, property)),
                ),
            }
        }
    }
}
