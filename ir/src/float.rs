//! What attributes and flags say about floating-point numbers.

use crate::world::Opaque;
use crate::{Attribute, Attributes, FastMath, FloatKind, Op};

bitflags::bitflags! {
    /// Classes of floating-point values, numbered as `llvm.is.fpclass` and `nofpclass` do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        /// Signalling NaNs.
        const SNAN = 1;
        /// Quiet NaNs.
        const QNAN = 2;
        /// Minus infinity.
        const NINF = 4;
        /// Negative normal numbers.
        const NNORM = 8;
        /// Negative subnormal numbers.
        const NSUB = 16;
        /// Minus zero.
        const NZERO = 32;
        /// Plus zero.
        const PZERO = 64;
        /// Positive subnormal numbers.
        const PSUB = 128;
        /// Positive normal numbers.
        const PNORM = 256;
        /// Plus infinity.
        const PINF = 512;
        /// All NaNs.
        const NAN = 1 | 2;
        /// Both infinities.
        const INF = 4 | 512;
        /// All normal numbers.
        const NORM = 8 | 256;
        /// All subnormal numbers.
        const SUB = 16 | 128;
        /// Both zeros.
        const ZERO = 32 | 64;
        /// Every value.
        const ALL = 1023;
    }
}

impl FloatClasses {
    /// Reads what stands between the parentheses of `nofpclass`.
    pub fn parse(text: &str) -> Option<FloatClasses> {
        let class = |word: &str| match word.parse() {
            Ok(mask) => FloatClasses::from_bits(mask),
            Err(_) => FloatClasses::from_name(&word.to_ascii_uppercase()),
        };
        text.split_whitespace().map(class).collect()
    }
}

bitflags::bitflags! {
    /// The fast-math flags that let an expression be rewritten to one with another value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Rewrites: u8 {
        /// `reassoc`
        const REASSOC = 1;
        /// `arcp`
        const ARCP = 2;
        /// `contract`
        const CONTRACT = 4;
        /// `afn`
        const AFN = 8;
    }
}

impl FastMath {
    /// The same flags, with `fast` spelled out.
    pub fn spelled_out(self) -> FastMath {
        let or_fast = |flag| flag || self.fast;
        FastMath {
            fast: false,
            reassoc: or_fast(self.reassoc),
            nnan: or_fast(self.nnan),
            ninf: or_fast(self.ninf),
            nsz: or_fast(self.nsz),
            arcp: or_fast(self.arcp),
            contract: or_fast(self.contract),
            afn: or_fast(self.afn),
        }
    }

    /// The classes that make an operation poison.
    pub fn excluded(self) -> FloatClasses {
        let mut classes = FloatClasses::empty();
        classes.set(FloatClasses::NAN, self.nnan || self.fast);
        classes.set(FloatClasses::INF, self.ninf || self.fast);
        classes
    }

    /// Whether what they make of a result hangs on the operands.
    pub fn minds_operands(self) -> bool {
        !(self.excluded().is_empty() && self.rewrites().is_empty())
    }

    /// The rewrites that they allow.
    pub fn rewrites(self) -> Rewrites {
        let (flags, mut rewrites) = (self.spelled_out(), Rewrites::empty());
        rewrites.set(Rewrites::REASSOC, flags.reassoc);
        rewrites.set(Rewrites::ARCP, flags.arcp);
        rewrites.set(Rewrites::CONTRACT, flags.contract);
        rewrites.set(Rewrites::AFN, flags.afn);
        rewrites
    }
}

impl Op {
    /// Its fast-math flags.
    pub fn fast_math(&self) -> FastMath {
        match self {
            Op::FloatBinary { fast_math, .. }
            | Op::FNeg { fast_math, .. }
            | Op::FCmp { fast_math, .. }
            | Op::Cast { fast_math, .. }
            | Op::Select { fast_math, .. }
            | Op::Phi { fast_math, .. } => *fast_math,
            _ => self.as_call().map(|it| it.fast_math).unwrap_or_default(),
        }
    }
}

/// The zero that a subnormal number is flushed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flush {
    /// The one of its sign.
    PreserveSign,
    /// Plus zero.
    PositiveZero,
}

/// What becomes of subnormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Denormals {
    /// A result may be flushed.
    pub output: Option<Flush>,
    /// An operand is.
    pub input: Option<Flush>,
}

impl Denormals {
    /// Reads one mode for both, or the output's and the input's. `dynamic` gives nothing.
    fn parse(text: &str, separator: char) -> Option<Denormals> {
        let flush = |word: &str| match word.trim() {
            "ieee" => Some(None),
            "preserve-sign" | "preservesign" => Some(Some(Flush::PreserveSign)),
            "positive-zero" | "positivezero" => Some(Some(Flush::PositiveZero)),
            _ => None,
        };
        let (output, input) = text.split_once(separator).unwrap_or((text, text));
        Some(Denormals {
            output: flush(output)?,
            input: flush(input)?,
        })
    }
}

/// The floating-point environment that a function's attributes fix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    general: Denormals,
    single: Option<Denormals>,
}

impl FloatMode {
    /// The error is an attribute that leaves the environment open, or changes operations in another way.
    pub fn of(attributes: &Attributes) -> Result<FloatMode, &Attribute> {
        let mut mode = FloatMode::default();
        for attribute in attributes.iter() {
            if mode.take(attribute).is_none()
                && attribute.entry().opaque() == Some(Opaque::FloatMode)
            {
                return Err(attribute);
            }
        }
        Ok(mode)
    }

    fn take(&mut self, attribute: &Attribute) -> Option<()> {
        match (attribute.name(), attribute) {
            ("denormal-fp-math", Attribute::String { value, .. }) => {
                self.general = Denormals::parse(value.as_deref()?, ',')?;
            }
            ("denormal-fp-math-f32", Attribute::String { value, .. }) => {
                self.single = Some(Denormals::parse(value.as_deref()?, ',')?);
            }
            ("denormal_fpenv", Attribute::Other { args, .. }) => {
                for part in args.as_deref()?.split(',') {
                    match part.split_once(':') {
                        None => self.general = Denormals::parse(part, '|')?,
                        Some((ty, modes)) if ty.trim() == "float" => {
                            self.single = Some(Denormals::parse(modes, '|')?);
                        }
                        Some(_) => return None,
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// What becomes of the subnormal numbers of one format.
    pub fn denormals(self, kind: FloatKind) -> Denormals {
        let own = self.single.filter(|_| kind == FloatKind::Float);
        own.unwrap_or(self.general)
    }
}

/// Whether a target's NaNs have no payloads but the preferred one and those of the operands.
pub fn has_plain_nans(triple: Option<&str>) -> bool {
    const STEMS: [&str; 10] = [
        "x86_64",
        "amd64",
        "aarch64",
        "arm",
        "riscv",
        "loongarch",
        "powerpc",
        "s390x",
        "i386",
        "i686",
    ];
    triple.is_none_or(|it| it.is_empty() || STEMS.iter().any(|stem| it.starts_with(stem)))
}
