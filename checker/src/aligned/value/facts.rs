//! What is known on each path. The paths form a tree, so a fork copies nothing.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Node;

/// A fact, and all that were known before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MergeId(pub u32);

/// What holds of a node, whichever bits its undef parts take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    NotPoison,
    /// It is not poison, and has one value.
    Defined,
    Is(u128),
    NonNull,
    /// The address at `offset` from it is a multiple of `align`.
    Aligned {
        align: u64,
        offset: i64,
    },
    /// The addresses at these two offsets from it are in the bounds of its object.
    Spans(i64, i64),
    /// The same, and the object has had the bytes between them. The bounds of one that can grow reach further.
    Fills(i64, i64),
    /// The target has made an integer of it.
    Exposed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact {
    Of(Node, Property),
    /// All holds that does on one of the merge's arms.
    Either(MergeId),
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) struct Merge {
    pub arms: [Path; 2],
    /// What the arms have in common.
    pub fork: Path,
    /// How many unknowns there were before it.
    pub age: usize,
}

struct Entry {
    fact: Fact,
    parent: Path,
    /// An ancestor, placed so that any other can be reached in a logarithmic number of hops.
    far: Path,
    depth: u32,
}

pub(crate) struct Facts {
    entries: Vec<Entry>,
    about: FxHashMap<Node, SmallVec<[(Path, Property); 3]>>,
    merges: Vec<Merge>,
}

impl Default for Facts {
    fn default() -> Facts {
        let root = Entry {
            fact: Fact::Nothing,
            parent: Path(0),
            far: Path(0),
            depth: 0,
        };
        Facts {
            entries: vec![root],
            about: FxHashMap::default(),
            merges: Vec::new(),
        }
    }
}

impl Facts {
    fn entry(&self, path: Path) -> &Entry {
        &self.entries[path.0 as usize]
    }

    pub(crate) fn add(&mut self, path: &mut Path, fact: Fact) {
        let (parent, next) = (self.entry(*path), Path(self.entries.len() as u32));
        let (far, farther) = (self.entry(parent.far), self.entry(parent.far).far);
        let is_even = parent.depth - far.depth == far.depth - self.entry(farther).depth;
        let far = if is_even { farther } else { *path };
        self.entries.push(Entry {
            fact,
            parent: *path,
            far,
            depth: parent.depth + 1,
        });
        if let Fact::Of(node, property) = fact {
            self.about.entry(node).or_default().push((next, property));
        }
        *path = next;
    }

    fn ancestor(&self, mut path: Path, depth: u32) -> Path {
        while self.entry(path).depth > depth {
            let Entry { parent, far, .. } = *self.entry(path);
            path = if self.entry(far).depth >= depth {
                far
            } else {
                parent
            };
        }
        path
    }

    pub(crate) fn extends(&self, path: Path, earlier: Path) -> bool {
        earlier.0 <= path.0 && self.ancestor(path, self.entry(earlier).depth) == earlier
    }

    pub(crate) fn fork_of(&self, paths: [Path; 2]) -> Path {
        let depth = self.entry(paths[0]).depth.min(self.entry(paths[1]).depth);
        let [mut first, mut second] = paths.map(|it| self.ancestor(it, depth));
        while first != second {
            let (own, other) = (self.entry(first), self.entry(second));
            (first, second) = match own.far == other.far {
                true => (own.parent, other.parent),
                false => (own.far, other.far),
            };
        }
        first
    }

    pub(crate) fn about(&self, path: Path, node: Node) -> impl Iterator<Item = Property> {
        let all = self.about.get(&node).into_iter().flatten();
        all.filter(move |it| self.extends(path, it.0))
            .map(|it| it.1)
    }

    pub(crate) fn has(&self, path: Path, node: Node, property: Property) -> bool {
        let mut all = self.about.get(&node).into_iter().flatten();
        all.any(|it| it.1 == property && self.extends(path, it.0))
    }

    /// The facts of `path` that its ancestor `since` lacks, newest first.
    pub(crate) fn between(&self, since: Path, path: Path) -> impl Iterator<Item = Fact> {
        let paths = std::iter::successors(Some(path), |&it| Some(self.entry(it).parent));
        paths
            .take_while(move |&it| it != since)
            .map(|it| self.entry(it).fact)
    }

    pub(crate) fn merge(&self, id: MergeId) -> Merge {
        self.merges[id.0 as usize]
    }

    /// The path that covers both arms, on which what both know is plain to see.
    pub(crate) fn join(&mut self, arms: [Path; 2], age: usize) -> (MergeId, Path) {
        let (id, fork) = (MergeId(self.merges.len() as u32), self.fork_of(arms));
        self.merges.push(Merge { arms, fork, age });
        let mut by_length = arms;
        by_length.sort_by_key(|&it| self.entry(it).depth);
        let is_shared =
            |fact: &Fact| matches!(*fact, Fact::Of(node, it) if self.has(by_length[1], node, it));
        let shared: Vec<Fact> = self.between(fork, by_length[0]).filter(is_shared).collect();
        let mut path = fork;
        for fact in [Fact::Either(id)].into_iter().chain(shared) {
            self.add(&mut path, fact);
        }
        (id, path)
    }
}
