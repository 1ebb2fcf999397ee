//! What the survey asks about each analysis.

/// Defines [`Claim`] from one table: each variant with its name for scripts and its statement.
macro_rules! claims {
    ($($variant:ident = $name:literal: $statement:literal,)*) => {
        /// Something that might be true of an analysis on every graph.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Claim {
            $(#[doc = $statement] $variant,)*
        }

        impl Claim {
            pub(super) const ALL: &[Claim] = &[$(Claim::$variant),*];

            /// A name for scripts.
            pub fn name(self) -> &'static str {
                match self { $(Claim::$variant => $name,)* }
            }

            /// The claim in words.
            pub fn statement(self) -> &'static str {
                match self { $(Claim::$variant => $statement,)* }
            }
        }
    };
}

claims! {
    PathsIsExact = "paths-exact": "relive's algorithm agrees with the definition",
    FixedPointIsExactForItsReading = "fixed-point-reading":
        "the fixed point is exact if -1 edges and saves cross, and every coro.end returns",
    FixedPointIgnoresOrder = "fixed-point-order": "the fixed point is the same in every order",
    FixedPointIsSafeWithoutUnwinding = "fixed-point-safe-without-unwinding":
        "without an unwinding coro.end, the fixed point misses no crossing",
    FixedPointIsSafe = "fixed-point-safe": "the fixed point misses no crossing",
    FixedPointIsTightWithoutSaves = "fixed-point-tight-without-saves":
        "without a save, the fixed point adds no crossing",
    FixedPointIsTightWithoutLeavingEdges = "fixed-point-tight-without-leaving-edges":
        "without a -1 edge, the fixed point adds no crossing",
    SweepsAreSafeInReversePostorder = "sweeps-safe-in-rpo":
        "in reverse post-order, the sweeps miss no crossing that the fixed point finds",
    SweepsAreSafe = "sweeps-safe": "in every order, the sweeps miss no such crossing",
    PatchIsSafeInReversePostorder = "d154695-safe-in-rpo":
        "in reverse post-order, D154695 misses no such crossing",
    PatchIsSafe = "d154695-safe": "in every order, D154695 misses no such crossing",
}
