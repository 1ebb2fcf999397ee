//! Terms as SMT expressions, in the logic of bit vectors with unknown functions.
//!
//! The [`Encoder`] gives plain data, so that the solver can be in another process. There a `Builder`
//! makes Z3's expressions of it.

#[cfg(any(test, feature = "z3"))]
mod build;
mod float;
#[cfg(any(test, feature = "z3"))]
mod linear;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[cfg(any(test, feature = "z3"))]
pub use self::build::{Builder, constant};
#[cfg(any(test, feature = "z3"))]
pub use self::linear::Linear;
use super::values::window_value;
use super::{
    Binary, Nans, Op, Overflow, Role, Sort, Substitution, Taint, Term, Values, mask, unknowns,
};

/// A memory is an argument of an unknown function only as a whole, so a number stands for it.
const MEMORY_NAME_BITS: u32 = 32;

/// A Boolean or a bit vector: the position of its [`Node`] among all that an encoder has made.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Expr(usize);

/// One operator of SMT-LIB, applied to earlier expressions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they mean what they do in SMT-LIB")]
pub enum Node {
    Truth(bool),
    Number {
        width: u32,
        value: u128,
    },
    /// The function of this name, which is a constant if it has no arguments.
    Apply {
        name: String,
        args: Vec<Expr>,
        width: u32,
    },
    Not(Expr),
    All(Vec<Expr>),
    Ite(Expr, Expr, Expr),
    Neg(Expr),
    Extract {
        of: Expr,
        high: u32,
        low: u32,
    },
    SignExtend(Expr, u32),
    ZeroExtend(Expr, u32),
    Infix(Expr, Infix, Expr),
    /// A bit vector in SMT-LIB's own syntax, in which `x0`, `x1` and so on are the arguments.
    Spelled {
        expression: String,
        args: Vec<Expr>,
    },
}

/// How much a solver is told of floating-point arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Floats {
    /// Its NaNs and signs. That is quick, but a model may not be one of the formula.
    #[default]
    Outlined,
    /// All but remainders, in the theory of floating point.
    Computed,
}

/// An operator with two operands. Only `Differs` takes Booleans.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named as in SMT-LIB")]
pub enum Infix {
    Differs,
    Eq,
    Ult,
    Ule,
    Uge,
    Slt,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    Concat,
}

/// Translates terms, each only once.
#[derive(Default)]
pub struct Encoder {
    floats: Floats,
    vectors: FxHashMap<(Term, bool), Expr>,
    booleans: FxHashMap<(Term, bool), Expr>,
    /// Tells apart functions whose names are equal but whose roles or types are not.
    functions: FxHashMap<(Vec<Op>, Vec<u32>), usize>,
    new_nodes: Vec<Node>,
    node_count: usize,
}

/// What a model of a formula must give values to: the unknowns, and then all that is about their uses.
pub struct OpenParts(Vec<Term>);

impl OpenParts {
    /// Those of `formula` that are bit vectors.
    pub fn of(formula: &[Term]) -> OpenParts {
        let mut parts = unknowns(formula);
        Term::walk(formula.iter().copied(), |part| {
            parts.extend(matches!(part.op(), Op::Use(_) | Op::Varies).then_some(part));
            true
        });
        parts.retain(|part| part.sort() != Sort::Memory);
        OpenParts(parts)
    }

    /// Takes the solver's value for each of the [expressions](Encoder::expressions), in their order.
    pub fn values(&self, numbers: Vec<u128>) -> Values {
        let by_part: FxHashMap<Term, u128> = self.0.iter().copied().zip(numbers).collect();
        Values::from_fn(&self.0, |part| by_part[&part])
    }
}

/// Each remainder whose quotient the formula has too, in terms of that. A solver that builds a circuit
/// for each does not find out that they belong together.
fn remainders_by_quotients(formula: &[Term]) -> Substitution {
    let mut remainders = Substitution::default();
    Term::walk(formula.iter().copied(), |part| {
        let remainder = match part.op() {
            Op::Binary(Binary::UDiv) => Binary::URem,
            Op::Binary(Binary::SDiv) => Binary::SRem,
            _ => return true,
        };
        let (dividend, divisor) = (part.arg(0), part.arg(1));
        let remainder = dividend.binary(remainder, divisor);
        remainders.insert(remainder, dividend - part * divisor);
        true
    });
    remainders.retain(|remainder, _| matches!(remainder.op(), Op::Binary(_)));
    remainders
}

impl Encoder {
    /// Says how to translate from now on.
    pub fn set_floats(&mut self, floats: Floats) {
        self.floats = floats;
    }

    /// A term, and whether its translation uses the theory of floating point.
    fn key(&self, term: Term) -> (Term, bool) {
        (
            term,
            self.floats == Floats::Computed && term.has(Taint::FLOAT),
        )
    }

    /// What to assert to ask whether all these Booleans can hold. `open` are their open parts.
    pub fn assertions(&mut self, formula: &[Term], open: &OpenParts) -> Vec<Expr> {
        let remainders = remainders_by_quotients(formula);
        let booleans = formula.iter().map(|it| it.expect(Sort::BOOLEAN));
        let booleans = booleans.map(|it| it.substitute(&remainders));
        let mut all: Vec<Expr> = booleans.map(|it| self.boolean(it)).collect();
        all.extend(open.0.iter().filter_map(|&it| self.role_of(it)));
        all
    }

    /// What to evaluate in a model.
    pub fn expressions(&mut self, open: &OpenParts) -> Vec<Expr> {
        open.0.iter().map(|&it| self.vector(it)).collect()
    }

    /// The nodes that were made since the last call. A builder needs them all, in order.
    pub fn take_nodes(&mut self) -> Vec<Node> {
        std::mem::take(&mut self.new_nodes)
    }

    fn node(&mut self, node: Node) -> Expr {
        self.new_nodes.push(node);
        self.node_count += 1;
        Expr(self.node_count - 1)
    }

    fn number(&mut self, width: u32, value: u128) -> Expr {
        self.node(Node::Number { width, value })
    }

    fn named(&mut self, name: String, width: u32) -> Expr {
        let args = Vec::new();
        self.node(Node::Apply { name, args, width })
    }

    fn against(&mut self, lhs: Expr, infix: Infix, width: u32, value: u128) -> Expr {
        let rhs = self.number(width, value);
        self.node(Node::Infix(lhs, infix, rhs))
    }

    fn extract(&mut self, of: Expr, low: u32, width: u32) -> Expr {
        let high = low + width - 1;
        self.node(Node::Extract { of, high, low })
    }

    /// The operands from left to right, with `infix` between them.
    fn fold(&mut self, infix: Infix, args: &[Term], encode: fn(&mut Self, Term) -> Expr) -> Expr {
        args[1..].iter().fold(encode(self, args[0]), |all, &arg| {
            let next = encode(self, arg);
            self.node(Node::Infix(all, infix, next))
        })
    }

    fn ite(&mut self, args: &[Term], arm: fn(&mut Self, Term) -> Expr) -> Expr {
        let node = Node::Ite(
            self.boolean(args[0]),
            arm(self, args[1]),
            arm(self, args[2]),
        );
        self.node(node)
    }

    pub(super) fn boolean(&mut self, term: Term) -> Expr {
        if let Some(&known) = self.booleans.get(&self.key(term)) {
            return known;
        }
        let args = term.args();
        let encoded = match term.op() {
            Op::Const(value) => self.node(Node::Truth(value != 0)),
            Op::Not => {
                let operand = self.boolean(args[0]);
                self.node(Node::Not(operand))
            }
            Op::And => {
                let operands = args.iter().map(|&arg| self.boolean(arg)).collect();
                self.node(Node::All(operands))
            }
            Op::Xor => self.fold(Infix::Differs, &args, Self::boolean),
            Op::Ite => self.ite(&args, Self::boolean),
            Op::Eq => self.fold(Infix::Eq, &args, Self::vector),
            Op::Ult => self.fold(Infix::Ult, &args, Self::vector),
            Op::Slt => self.fold(Infix::Slt, &args, Self::vector),
            Op::Overflows(operation) => self.overflows(operation, args[0], args[1]),
            Op::Varies if !args[0].is_doubtful() => self.boolean(args[0].variation()),
            _ => {
                let bit = self.vector(term);
                self.against(bit, Infix::Eq, 1, 1)
            }
        };
        self.booleans.insert(self.key(term), encoded);
        encoded
    }

    pub(crate) fn vector(&mut self, term: Term) -> Expr {
        if let Some(&known) = self.vectors.get(&self.key(term)) {
            return known;
        }
        let (args, width) = (term.args(), term.width());
        let mut fold = |infix| self.fold(infix, &args, Self::vector);
        let encoded = match term.op() {
            Op::Uninitialised | Op::Filled | Op::Store | Op::Splice => {
                self.named(format!("memory-term.{}", term.id()), MEMORY_NAME_BITS)
            }
            Op::Const(value) => self.number(width, value),
            Op::Symbol(_) | Op::Read(_) => self.apply(term),
            Op::Varies if args[0].is_doubtful() => self.apply(term),
            Op::Use(_) => {
                let (other, same) = (self.apply(term), self.vector(args[0]));
                let varies = self.boolean(args[0].varies());
                self.node(Node::Ite(varies, other, same))
            }
            Op::Not
            | Op::And
            | Op::Xor
            | Op::Ite
            | Op::Eq
            | Op::Ult
            | Op::Slt
            | Op::Varies
            | Op::Overflows(_)
                if width == 1 =>
            {
                let node = Node::Ite(self.boolean(term), self.number(1, 1), self.number(1, 0));
                self.node(node)
            }
            Op::And => fold(Infix::And),
            Op::Or => fold(Infix::Or),
            Op::Xor => fold(Infix::Xor),
            Op::Sum => fold(Infix::Add),
            Op::Product => fold(Infix::Mul),
            Op::Concat => fold(Infix::Concat),
            Op::Binary(Binary::UDiv) => fold(Infix::UDiv),
            Op::Binary(Binary::SDiv) => fold(Infix::SDiv),
            Op::Binary(Binary::URem) => fold(Infix::URem),
            Op::Binary(Binary::SRem) => fold(Infix::SRem),
            Op::Binary(Binary::Shl) => fold(Infix::Shl),
            Op::Binary(Binary::LShr) => fold(Infix::LShr),
            Op::Binary(Binary::AShr) => fold(Infix::AShr),
            // A negative factor is mostly ones, which would make a large multiplier.
            Op::Scale(factor) if factor >> (width - 1) == 1 => {
                let (operand, size) = (self.vector(args[0]), factor.wrapping_neg() & mask(width));
                let product = self.against(operand, Infix::Mul, width, size);
                self.node(Node::Neg(product))
            }
            Op::Scale(factor) => {
                let operand = self.vector(args[0]);
                self.against(operand, Infix::Mul, width, factor)
            }
            Op::Extract { low } => {
                let operand = self.vector(args[0]);
                self.extract(operand, low, width)
            }
            Op::SignExtend => {
                let operand = self.vector(args[0]);
                self.node(Node::SignExtend(operand, width - args[0].width()))
            }
            Op::Ite => self.ite(&args, Self::vector),
            Op::Float(operation, format) => match self.floats {
                Floats::Computed => float::expression(operation, format),
                Floats::Outlined => None,
            }
            .map(|expression| {
                let args = args.iter().map(|&arg| self.vector(arg)).collect();
                self.node(Node::Spelled { expression, args })
            })
            .unwrap_or_else(|| self.vector(format.outline(operation, &args))),
            Op::PickNan(format) => {
                let nans = Nans::new(format, args[0], args[3..].iter().copied());
                self.vector(nans.spelled_out(args[1], args[2]))
            }
            Op::FlipZero(format) => self.vector(format.flip_spelled_out(args[0], args[1])),
            Op::Not | Op::Eq | Op::Ult | Op::Slt | Op::Varies | Op::Overflows(_) => {
                unreachable!("these are always Boolean")
            }
        };
        self.vectors.insert(self.key(term), encoded);
        encoded
    }

    /// An unknown, a read of an unknown memory, or something about the uses of either.
    fn apply(&mut self, term: Term) -> Expr {
        let (mut named, mut ops, mut args) = (term, vec![term.op()], Vec::new());
        while matches!(named.op(), Op::Use(_) | Op::Varies | Op::Read(_)) {
            args.extend(named.args().into_iter().skip(1));
            named = named.arg(0);
            ops.push(named.op());
        }
        let Some(symbol) = named
            .symbol()
            .filter(|it| named == term || it.role != Role::Computed)
        else {
            return self.named(format!("use.{}", term.id()), term.width());
        };
        args.splice(..0, named.args());
        let width = |term: &Term| match term.sort() {
            Sort::Bits(width) => width,
            Sort::Memory => MEMORY_NAME_BITS,
        };
        let widths = args.iter().chain([&term]).map(width).collect();
        let args = args.iter().map(|&arg| self.vector(arg)).collect();
        let next = self.functions.len();
        let number = self.functions.entry((ops, widths)).or_insert(next);
        let (name, width) = (format!("{}.{number}", symbol.kind), width(&term));
        self.node(Node::Apply { name, args, width })
    }

    /// What the role of an unknown says about it. Terms take this for granted, so it cannot be a term.
    fn role_of(&mut self, unknown: Term) -> Option<Expr> {
        let (bounds, width) = (unknown.bounds(), unknown.width());
        if bounds.low == 0 && bounds.high == mask(width) {
            return None;
        }
        let value = self.vector(unknown);
        let mut all = vec![
            self.against(value, Infix::Uge, width, bounds.low),
            self.against(value, Infix::Ule, width, bounds.high),
        ];
        if bounds.trailing_zeros > 0 {
            let low_bits = self.extract(value, 0, bounds.trailing_zeros);
            all.push(self.against(low_bits, Infix::Eq, bounds.trailing_zeros, 0));
        }
        if unknown.role() == Some(Role::Window) {
            // Any distinct values will do, since nothing else is known of a window's.
            all.push(self.against(value, Infix::Eq, width, window_value(unknown)));
        }
        Some(self.node(Node::All(all)))
    }

    fn overflows(&mut self, operation: Overflow, lhs: Term, rhs: Term) -> Expr {
        let width = lhs.width();
        let (infix, extra) = match operation {
            Overflow::UnsignedAdd | Overflow::SignedAdd => (Infix::Add, 1),
            Overflow::SignedSub => (Infix::Sub, 1),
            Overflow::UnsignedMul | Overflow::SignedMul => (Infix::Mul, width),
        };
        let widened = |value| match operation {
            Overflow::UnsignedAdd | Overflow::UnsignedMul => Node::ZeroExtend(value, extra),
            _ => Node::SignExtend(value, extra),
        };
        let [lhs, rhs] = [lhs, rhs].map(|operand| {
            let narrow = self.vector(operand);
            self.node(widened(narrow))
        });
        let exact = self.node(Node::Infix(lhs, infix, rhs));
        let wrapped = self.extract(exact, 0, width);
        let wrapped = self.node(widened(wrapped));
        let fits = self.node(Node::Infix(wrapped, Infix::Eq, exact));
        self.node(Node::Not(fits))
    }
}
