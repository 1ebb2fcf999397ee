//! Runs of bytes, as memory holds them.

use relive_term::ByteOrder;
use smallvec::SmallVec;

use super::graph::{Graph, Kind, Node, Sort};

/// The parts of a run, each with its offset.
pub(crate) type Pieces = SmallVec<[(u64, Node); 2]>;

impl Graph {
    pub(crate) fn len(&self, bytes: Node) -> u64 {
        match self[bytes].sort {
            Sort::Bytes(len) => len,
            _ => 0,
        }
    }

    pub(crate) fn pieces(&self, bytes: Node) -> Pieces {
        if self[bytes].kind != Kind::Concat {
            return [(0, bytes)].into_iter().collect();
        }
        let mut end = 0;
        let place = |&piece: &Node| {
            end += self.len(piece);
            (end - self.len(piece), piece)
        };
        self[bytes].args.iter().map(place).collect()
    }

    /// The bytes of a scalar or a vector.
    pub(crate) fn encode(&mut self, value: Node, len: u64) -> Node {
        let (sort, fills) = (Sort::Bytes(len), self[value].sort.bytes() == Some(len));
        match self[value].kind {
            Kind::Poison => self.poison(sort),
            Kind::Undef if fills => self.undef(sort),
            Kind::Number(0) if fills => {
                let zero = self.int(Sort::Int(8), 0);
                self.repeat(zero, len)
            }
            Kind::Number(bits) if matches!(self[value].sort, Sort::Float(_)) => {
                let number = self.int(Sort::Int(8 * len as u32), bits);
                self.encode(number, len)
            }
            _ => self.node(Kind::Encode, sort, &[value]),
        }
    }

    /// The value that `bytes` are just the bytes of.
    pub(crate) fn encoded(&self, bytes: Node) -> Option<Node> {
        (self[bytes].kind == Kind::Encode).then(|| self[bytes].args[0])
    }

    pub(crate) fn repeat(&mut self, byte: Node, len: u64) -> Node {
        match self[byte].kind {
            kind @ (Kind::Poison | Kind::Undef) => self.node(kind, Sort::Bytes(len), &[]),
            _ => self.node(Kind::Repeat, Sort::Bytes(len), &[byte]),
        }
    }

    pub(crate) fn padding(&mut self, bytes: Node) -> Node {
        let pieces = self.pieces(bytes);
        let pad = |(_, piece): (u64, Node)| match self[piece].kind {
            Kind::Padding | Kind::Poison | Kind::Undef => piece,
            _ => self.node(Kind::Padding, self[piece].sort, &[piece]),
        };
        let pieces = Vec::from_iter(pieces.into_iter().map(pad));
        self.concat(&pieces)
    }

    /// The scalar or the vector that `bytes` hold.
    pub(crate) fn decode(&mut self, bytes: Node, sort: Sort) -> Node {
        let fills = sort.bytes() == Some(self.len(bytes));
        match (self[bytes].kind, self.constant_in(bytes)) {
            (Kind::Poison, _) => self.poison(sort),
            // An `i1` that was never stored is undef, and not a byte with the wrong spare bits.
            (Kind::Undef, _) if fills || sort.width().is_some() => self.undef(sort),
            (Kind::Encode, _)
                if self[self[bytes].args[0]].sort == sort && !self.is_packed(sort) =>
            {
                self[bytes].args[0]
            }
            (_, Some(value)) if fills => self.int(sort, value),
            _ => self.node(Kind::Decode, sort, &[bytes]),
        }
    }

    /// Whether lanes share a byte, so that in memory one's poison may spread to another.
    fn is_packed(&self, sort: Sort) -> bool {
        let Sort::Other(index) = sort else {
            return false;
        };
        let ty = &self.types[index];
        ty != ty.scalar() && ty.scalar().int_bits().is_some_and(|it| it % 8 != 0)
    }

    fn constant_in(&self, bytes: Node) -> Option<u128> {
        let (len, args) = (self.len(bytes), &self[bytes].args);
        match self[bytes].kind {
            _ if len > 16 => None,
            Kind::Encode if self[args[0]].sort.width()? == 8 * len as u32 => self.number(args[0]),
            Kind::Repeat => Some((u128::MAX / 255 * self.number(args[0])?) >> (128 - 8 * len)),
            Kind::Concat => (self.pieces(bytes).into_iter()).try_fold(0, |all, (at, piece)| {
                let low = ByteOrder::current().low_bit(at, self.len(piece), len);
                Some(all | self.constant_in(piece)? << low)
            }),
            _ => None,
        }
    }

    pub(crate) fn slice(&mut self, bytes: Node, from: i64, len: u64) -> Node {
        if from == 0 && self.len(bytes) == len {
            return bytes;
        }
        let sort = Sort::Bytes(len);
        match self[bytes].kind {
            kind @ (Kind::Poison | Kind::Undef) => self.node(kind, sort, &[]),
            Kind::Repeat => self.repeat(self[bytes].args[0], len),
            Kind::Padding => {
                let part = self.slice(self[bytes].args[0], from, len);
                self.padding(part)
            }
            Kind::Slice(before) => self.slice(self[bytes].args[0], before + from, len),
            Kind::Concat => {
                let (from, mut parts) = (from as u64, Vec::new());
                for (at, piece) in self.pieces(bytes) {
                    let (start, end) = (at.max(from), (at + self.len(piece)).min(from + len));
                    if start < end {
                        parts.push(self.slice(piece, (start - at) as i64, end - start));
                    }
                }
                self.concat(&parts)
            }
            _ => match self.constant_in(bytes) {
                Some(value) => {
                    let low = ByteOrder::current().low_bit(from as u64, len, self.len(bytes));
                    let part = self.int(Sort::Int(8 * len as u32), value >> low);
                    self.encode(part, len)
                }
                None => self.node(Kind::Slice(from), sort, &[bytes]),
            },
        }
    }

    /// `parts` must not be empty.
    pub(crate) fn concat(&mut self, parts: &[Node]) -> Node {
        let mut joined: Vec<Node> = Vec::new();
        for &part in parts {
            for (_, piece) in self.pieces(part) {
                let both = joined.last().and_then(|&last| self.continued(last, piece));
                joined.truncate(joined.len() - usize::from(both.is_some()));
                joined.push(both.unwrap_or(piece));
            }
        }
        match joined[..] {
            [only] => only,
            _ => {
                let len = joined.iter().map(|&it| self.len(it)).sum();
                self.node(Kind::Concat, Sort::Bytes(len), &joined)
            }
        }
    }

    /// The two as one piece, if the second goes on where the first ends.
    fn continued(&mut self, first: Node, second: Node) -> Option<Node> {
        let (len, args) = (self.len(first) + self.len(second), self[first].args.clone());
        match (self[first].kind, self[second].kind) {
            _ if args != self[second].args => None,
            // They may come from two stores of the value, each with its own choice of undef bits.
            (Kind::Slice(_), _) if self[args[0]].kind == Kind::Encode => None,
            (Kind::Slice(from), Kind::Slice(next)) if from + self.len(first) as i64 == next => {
                Some(self.slice(args[0], from, len))
            }
            (kind @ (Kind::Poison | Kind::Undef | Kind::Repeat), next) if kind == next => {
                Some(self.node(kind, Sort::Bytes(len), &args))
            }
            _ => None,
        }
    }

    /// `whole`, with `part` written over it from the offset `at`.
    pub(crate) fn splice(&mut self, whole: Node, at: u64, part: Node) -> Node {
        let (end, mut parts) = (at + self.len(part), Vec::new());
        if at > 0 {
            parts.push(self.slice(whole, 0, at));
        }
        parts.push(part);
        if end < self.len(whole) {
            parts.push(self.slice(whole, end as i64, self.len(whole) - end));
        }
        self.concat(&parts)
    }

    /// Two runs of one length, cut wherever either has a seam.
    pub(crate) fn side_by_side(&mut self, runs: [Node; 2]) -> Vec<[Node; 2]> {
        let seams = runs
            .into_iter()
            .flat_map(|it| self.pieces(it))
            .map(|it| it.0);
        let mut seams: Vec<u64> = seams.chain([self.len(runs[0])]).collect();
        seams.sort_unstable();
        seams.dedup();
        let cut = |ends: &[u64]| runs.map(|it| self.slice(it, ends[0] as i64, ends[1] - ends[0]));
        seams.windows(2).map(cut).collect()
    }
}
