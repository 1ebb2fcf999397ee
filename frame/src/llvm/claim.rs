//! What the survey asks about each analysis.

/// Something that might be true of an analysis on every graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Claim {
    /// relive's own algorithm gives exactly the crossings of the definition.
    PathsIsExact,
    /// The fixed point, `KillLoop` included, is exactly the definition with three changes: -1 edges
    /// and saves cross, and an unwinding `coro.end` returns.
    FixedPointIsExactForItsReading,
    /// The fixed point is the same in every order.
    FixedPointIgnoresOrder,
    /// The fixed point finds every crossing, unless there is an unwinding `coro.end`.
    FixedPointIsSafeWithoutUnwinding,
    /// The fixed point finds every crossing.
    FixedPointIsSafe,
    /// The fixed point finds only crossings, unless there is a save.
    FixedPointIsTightWithoutSaves,
    /// The fixed point finds only crossings, unless there is a -1 edge.
    FixedPointIsTightWithoutLeavingEdges,
    /// The sweeps find, in reverse post-order, every crossing that the fixed point finds.
    SweepsAreSafeInReversePostorder,
    /// The same in every order.
    SweepsAreSafe,
    /// D154695 finds, in reverse post-order, every crossing that the fixed point finds.
    PatchIsSafeInReversePostorder,
    /// The same in every order.
    PatchIsSafe,
}

impl Claim {
    pub(super) const ALL: [Claim; 11] = [
        Claim::PathsIsExact,
        Claim::FixedPointIsExactForItsReading,
        Claim::FixedPointIgnoresOrder,
        Claim::FixedPointIsSafeWithoutUnwinding,
        Claim::FixedPointIsSafe,
        Claim::FixedPointIsTightWithoutSaves,
        Claim::FixedPointIsTightWithoutLeavingEdges,
        Claim::SweepsAreSafeInReversePostorder,
        Claim::SweepsAreSafe,
        Claim::PatchIsSafeInReversePostorder,
        Claim::PatchIsSafe,
    ];

    /// A name for scripts.
    pub fn name(self) -> &'static str {
        self.describe().0
    }

    /// The claim in words.
    pub fn statement(self) -> &'static str {
        self.describe().1
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Claim::PathsIsExact => (
                "paths-exact",
                "relive's algorithm agrees with the definition",
            ),
            Claim::FixedPointIsExactForItsReading => (
                "fixed-point-reading",
                "the fixed point is exact if -1 edges and saves cross, and every coro.end returns",
            ),
            Claim::FixedPointIgnoresOrder => (
                "fixed-point-order",
                "the fixed point is the same in every order",
            ),
            Claim::FixedPointIsSafeWithoutUnwinding => (
                "fixed-point-safe-without-unwinding",
                "without an unwinding coro.end, the fixed point misses no crossing",
            ),
            Claim::FixedPointIsSafe => ("fixed-point-safe", "the fixed point misses no crossing"),
            Claim::FixedPointIsTightWithoutSaves => (
                "fixed-point-tight-without-saves",
                "without a save, the fixed point adds no crossing",
            ),
            Claim::FixedPointIsTightWithoutLeavingEdges => (
                "fixed-point-tight-without-leaving-edges",
                "without a -1 edge, the fixed point adds no crossing",
            ),
            Claim::SweepsAreSafeInReversePostorder => (
                "sweeps-safe-in-rpo",
                "in reverse post-order, the sweeps miss no crossing that the fixed point finds",
            ),
            Claim::SweepsAreSafe => (
                "sweeps-safe",
                "in every order, the sweeps miss no such crossing",
            ),
            Claim::PatchIsSafeInReversePostorder => (
                "d154695-safe-in-rpo",
                "in reverse post-order, D154695 misses no such crossing",
            ),
            Claim::PatchIsSafe => (
                "d154695-safe",
                "in every order, D154695 misses no such crossing",
            ),
        }
    }
}
