//! Answering a question about merged values on each arm of the merge, where they are plainer.

use rustc_hash::FxHashMap;

use super::facts::MergeId;
use super::formula::Query;
use super::graph::{Birth, Graph, Kind, Node};
use crate::aligned::{Aligner, Outcome};

/// How many nodes are looked at for a merge to undo.
const MAX_SEARCHED: usize = 48;
/// How many merges are undone within one another.
const MAX_NESTED: u32 = 24;

/// What nodes were on one arm of a merge.
struct Arm {
    merge: MergeId,
    index: usize,
    /// Nodes of this age are older than the merge.
    age: usize,
    known: FxHashMap<Node, Node>,
}

impl Arm {
    fn of(&mut self, graph: &mut Graph, node: Node) -> Node {
        match (self.known.get(&node), graph.birth(node)) {
            _ if graph[node].age <= self.age => return node,
            (Some(&known), _) => return known,
            (_, Some(Birth::Merged(id, arms))) if id == self.merge => return arms[self.index],
            _ => {}
        }
        let before = graph[node].args.clone();
        let after = Vec::from_iter(before.iter().map(|&it| self.of(graph, it)));
        let result = if before[..] == after {
            node
        } else {
            graph.remake(node, &after)
        };
        *self.known.entry(node).or_insert(result)
    }
}

impl Aligner<'_, '_> {
    pub(super) fn is_so_on_each_arm(&mut self, query: Query) -> Outcome<bool> {
        let Some(id) = self
            .newest_merge(query)
            .filter(|_| self.merges_undone < MAX_NESTED)
        else {
            return Ok(false);
        };
        let merge = self.facts.merge(id);
        for (index, path) in merge.arms.into_iter().enumerate() {
            let mut arm = Arm {
                merge: id,
                index,
                age: merge.age,
                known: FxHashMap::default(),
            };
            let mut of = |node| arm.of(&mut self.graph, node);
            let query = match query {
                Query::Refines(source, target) => Query::Refines(of(source), of(target)),
                Query::Holds(condition) => Query::Holds(of(condition)),
                Query::Defined(node) => Query::Defined(of(node)),
                Query::Impossible => query,
            };
            self.budget.spend(1 + arm.known.len() as u64 / 4)?;
            self.merges_undone += 1;
            let answer = match query {
                Query::Refines(source, target) => self.refines(path, source, target),
                Query::Holds(condition) => self.holds(path, condition),
                Query::Defined(node) => self.is_defined(path, node),
                Query::Impossible => Ok(false),
            };
            self.merges_undone -= 1;
            if !answer? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Of two nodes, only the parts that they do not share count, unless one is made of the other.
    fn newest_merge(&self, query: Query) -> Option<MergeId> {
        let mut pending = match query {
            Query::Refines(source, target) => {
                std::collections::BTreeMap::from([(source, 1), (target, 2)])
            }
            Query::Holds(node) | Query::Defined(node) => [(node, 1)].into(),
            Query::Impossible => return None,
        };
        let (mut own, mut shared) = (None, None);
        for _ in 0..MAX_SEARCHED {
            let Some((node, users)) = pending.pop_last() else {
                break;
            };
            match (self.graph.birth(node), users) {
                (Some(Birth::Merged(id, _)), 3) => shared = shared.max(Some(id)),
                (Some(Birth::Merged(id, _)), _) => own = own.max(Some(id)),
                (_, 3) if self.graph[node].kind != Kind::Decode => {}
                _ if self.graph[node].kind == Kind::Memory
                    && !matches!(query, Query::Refines(..)) => {}
                _ => self.graph[node]
                    .args
                    .iter()
                    .for_each(|&it| *pending.entry(it).or_insert(0) |= users),
            }
        }
        own.or(shared)
    }
}
