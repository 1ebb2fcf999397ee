//! Litmus tests for LLVM's lifetime markers, coroutines and readnone.
//!
//! A litmus test is ordinary IR with functions `@src` and `@tgt`, and comments that say which verdict
//! each model should give. [`Header`] reads the comments, [`Transformation`] the IR, and [`write()`]
//! makes such a file from any two functions. [`reduce()`] shrinks a refuted pair, and [`distinguish()`]
//! generates a pair on which two models disagree.
//!
//! ```
//! use relive_litmus::{Expected, Header, Transformation};
//!
//! let text = "; EXPECT: langref refuted
//!     define i8 @src() { ret i8 0 }
//!     define i8 @tgt() { ret i8 1 }";
//!
//! let expectations = Header::parse(text, "one.ll".as_ref()).expectations()?;
//! assert_eq!(expectations[0].verdict, Expected::Refuted);
//!
//! let transformation = Transformation::parse(text, "one.ll")?;
//! assert_eq!(transformation.pairs()[0].target.function().name, "tgt");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalogue;
mod distinguish;
mod generate;
mod header;
mod reduce;
mod transformation;
mod write;

pub use catalogue::{Entry, catalogue, proposals};
pub use distinguish::{Coverage, Distinction, Search, Witness, distinguish};
pub use generate::Edit;
pub use header::{Expectation, Expected, Header};
pub use reduce::{Reduction, reduce};
pub use transformation::{Pair, Transformation, Unpaired};
pub use write::{LayoutsDiffer, write};
