//! The same nodes in linear arithmetic, where a vector is the number that it holds without a sign.
//!
//! On bits, Z3 may take a second to see that `i < n` and `i + 1 != n` give `i + 1 < n`. On numbers it takes
//! no time. What is not linear becomes an unknown function, so only the answer "unsatisfiable" carries over.

use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Int};
use z3::{FuncDecl, Sort};

use super::{Expr, Infix, Node};

/// A formula in linear arithmetic.
pub struct Linear {
    /// All of these can hold if the nodes can.
    pub asserted: Vec<Bool>,
    /// The converse is true too.
    pub is_exact: bool,
}

#[derive(Clone)]
struct Vector {
    /// It is at least zero, and less than two to the power of `width`.
    number: Int,
    width: u32,
}

struct Translator<'n> {
    nodes: &'n [Node],
    booleans: FxHashMap<usize, Bool>,
    vectors: FxHashMap<usize, Vector>,
    formula: Linear,
}

impl Linear {
    /// The formula that the Booleans `asserted` of an encoder's `nodes` all hold.
    pub fn of(nodes: &[Node], asserted: &[Expr]) -> Linear {
        let mut translator = Translator {
            nodes,
            booleans: FxHashMap::default(),
            vectors: FxHashMap::default(),
            formula: Linear {
                asserted: Vec::new(),
                is_exact: true,
            },
        };
        for &expr in asserted {
            let boolean = translator.boolean(expr);
            translator.formula.asserted.push(boolean);
        }
        translator.formula
    }
}

fn power(bits: u32) -> Int {
    match bits {
        ..64 => Int::from_u64(1 << bits),
        _ => (power(63) * power(bits - 63)).simplify(),
    }
}

fn number(value: u128) -> Int {
    match u64::try_from(value) {
        Ok(value) => Int::from_u64(value),
        Err(_) => (number(value >> 64) * power(64) + Int::from_u64(value as u64)).simplify(),
    }
}

impl Vector {
    fn signed(&self) -> Int {
        let is_negative = self.number.ge(power(self.width - 1));
        is_negative.ite(&(&self.number - power(self.width)), &self.number)
    }

    /// The vector for a number that is out of range by at most one turn, and only below.
    fn raised(number: Int, width: u32) -> Vector {
        let number = number.lt(0).ite(&(&number + power(width)), &number);
        Vector { number, width }
    }
}

impl Translator<'_> {
    fn boolean(&mut self, expr: Expr) -> Bool {
        if let Some(known) = self.booleans.get(&expr.0) {
            return known.clone();
        }
        let boolean = match self.nodes[expr.0] {
            Node::Truth(truth) => Bool::from_bool(truth),
            Node::Not(operand) => self.boolean(operand).not(),
            Node::All(ref operands) => {
                Bool::and(&Vec::from_iter(operands.iter().map(|&it| self.boolean(it))))
            }
            Node::Ite(condition, then, otherwise) => self
                .boolean(condition)
                .ite(&self.boolean(then), &self.boolean(otherwise)),
            Node::Infix(lhs, Infix::Differs, rhs) => self.boolean(lhs).xor(self.boolean(rhs)),
            Node::Infix(lhs, infix, rhs) => {
                let (lhs, rhs) = (self.vector(lhs), self.vector(rhs));
                match infix {
                    Infix::Eq => lhs.number.eq(rhs.number),
                    Infix::Ult => lhs.number.lt(rhs.number),
                    Infix::Ule => lhs.number.le(rhs.number),
                    Infix::Uge => lhs.number.ge(rhs.number),
                    Infix::Slt => lhs.signed().lt(rhs.signed()),
                    _ => unreachable!("{infix:?} gives a vector"),
                }
            }
            ref node => unreachable!("{node:?} is a vector"),
        };
        self.booleans.entry(expr.0).or_insert(boolean).clone()
    }

    fn vector(&mut self, expr: Expr) -> Vector {
        if let Some(known) = self.vectors.get(&expr.0) {
            return known.clone();
        }
        let vector = match self.nodes[expr.0] {
            Node::Number { width, value } => Vector {
                number: number(value),
                width,
            },
            Node::Apply {
                ref name,
                ref args,
                width,
            } => self.unknown(name, args, width),
            Node::Ite(condition, then, otherwise) => {
                let (then, otherwise) = (self.vector(then), self.vector(otherwise));
                Vector {
                    number: self.boolean(condition).ite(&then.number, &otherwise.number),
                    ..then
                }
            }
            Node::Neg(operand) => {
                let operand = self.vector(operand);
                Vector::raised(-operand.number, operand.width)
            }
            Node::Extract { of, high, low } => {
                let (Vector { mut number, width }, kept) = (self.vector(of), high - low + 1);
                if low > 0 {
                    number /= power(low);
                }
                if high + 1 < width {
                    number = number.modulo(power(kept));
                }
                Vector {
                    number,
                    width: kept,
                }
            }
            Node::SignExtend(operand, bits) => {
                let operand = self.vector(operand);
                Vector::raised(operand.signed(), operand.width + bits)
            }
            Node::ZeroExtend(operand, bits) => {
                let operand = self.vector(operand);
                Vector {
                    width: operand.width + bits,
                    ..operand
                }
            }
            Node::Infix(lhs, infix, rhs) => self.infix([lhs, rhs], infix),
            ref node => {
                unreachable!("{node:?} is a Boolean, or is in the theory of floating point")
            }
        };
        self.vectors.entry(expr.0).or_insert(vector).clone()
    }

    fn infix(&mut self, operands: [Expr; 2], infix: Infix) -> Vector {
        let [lhs, rhs] = operands.map(|it| self.vector(it));
        let constant = match self.nodes[operands[1].0] {
            Node::Number { value, .. } => Some(value),
            _ => None,
        };
        let width = lhs.width;
        let number = match (infix, constant) {
            (Infix::Add, _) => {
                return Vector::raised(lhs.number + rhs.number - power(width), width);
            }
            (Infix::Sub, _) => return Vector::raised(lhs.number - rhs.number, width),
            (Infix::Concat, _) => {
                let number = lhs.number * power(rhs.width) + rhs.number;
                return Vector {
                    number,
                    width: width + rhs.width,
                };
            }
            (Infix::Mul, Some(1)) => lhs.number,
            (Infix::Mul, Some(_)) => (lhs.number * rhs.number).modulo(power(width)),
            (Infix::UDiv, Some(1..)) => lhs.number / rhs.number,
            (Infix::URem, Some(1..)) => lhs.number.modulo(rhs.number),
            _ => {
                self.formula.is_exact = false;
                return self.unknown(&format!("{infix:?}.{width}"), &operands, width);
            }
        };
        Vector { number, width }
    }

    /// `name` must tell apart functions of different widths.
    fn unknown(&mut self, name: &str, args: &[Expr], width: u32) -> Vector {
        let args = Vec::from_iter(args.iter().map(|&it| self.vector(it).number));
        let args: Vec<&dyn Ast> = args.iter().map(|it| it as _).collect();
        let sort = Sort::int();
        let function = FuncDecl::new(name, &vec![&sort; args.len()], &sort);
        let number = function.apply(&args).as_int().expect("it gives an integer");
        self.formula
            .asserted
            .extend([number.ge(0), number.lt(power(width))]);
        Vector { number, width }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use z3::{SatResult, Solver};

    use super::super::Builder;
    use super::*;

    /// Some operations on unknowns, and comparisons of their results.
    fn random_formula(random: &mut Rng) -> (Vec<Node>, Vec<Expr>) {
        use Infix::*;
        let width = [3, 4, 70][random.usize(..3)];
        let unknown = |name: &str| Node::Apply {
            name: name.into(),
            args: Vec::new(),
            width,
        };
        let limit = 1 << width;
        let near_an_end = |it: u128| {
            if it.is_multiple_of(2) {
                it / 2
            } else {
                limit - 1 - it / 2
            }
        };
        let mut nodes = vec![unknown("a"), unknown("b")];
        nodes.extend([(); 2].map(|()| Node::Number {
            width,
            value: near_an_end(random.u128(..8)),
        }));
        let mut pool = Vec::from_iter((0..4).map(Expr));
        let mut add = |node| {
            nodes.push(node);
            Expr(nodes.len() - 1)
        };
        let narrow = [Add, Sub, Mul, UDiv, URem, Xor, Shl];
        let operations = &narrow[..if width > 8 { 2 } else { narrow.len() }];
        for _ in 0..3 {
            let [a, b] = [(); 2].map(|()| pool[random.usize(..pool.len())]);
            let low = random.u32(..=1);
            let part = add(Node::Extract {
                of: a,
                high: width - 2 + low,
                low,
            });
            let bit = add(Node::Extract {
                of: b,
                high: 1,
                low: 1,
            });
            let test = add(Node::Infix(a, Slt, b));
            pool.push(add(match random.u8(..9) {
                0 => Node::Neg(a),
                1 => Node::SignExtend(part, 1),
                2 => Node::ZeroExtend(part, 1),
                3 => Node::Infix(bit, Concat, part),
                4 => Node::Ite(test, a, pool[0]),
                _ => Node::Infix(a, operations[random.usize(..operations.len())], b),
            }));
        }
        let asserted = (4..7).map(|at| {
            let predicate = [Eq, Eq, Ult, Ule, Uge, Slt][random.usize(..6)];
            let test = add(Node::Infix(
                pool[at],
                predicate,
                pool[random.usize(..pool.len())],
            ));
            if random.u8(..4) == 0 {
                add(Node::Not(test))
            } else {
                test
            }
        });
        let asserted = asserted.collect();
        (nodes, asserted)
    }

    fn solve(asserted: &[Bool]) -> SatResult {
        let (solver, mut limits) = (Solver::new(), z3::Params::new());
        limits.set_u32("rlimit", 100_000);
        solver.set_params(&limits);
        solver.push();
        asserted.iter().for_each(|it| solver.assert(it));
        solver.check()
    }

    #[test]
    fn numbers_agree_with_bits() {
        let (mut unsatisfiable, mut satisfiable) = (0, 0);
        for seed in 0..1_000 {
            let (nodes, asserted) = random_formula(&mut Rng::with_seed(seed));
            let (linear, mut builder) = (Linear::of(&nodes, &asserted), Builder::default());
            builder.extend(nodes);
            let on_bits = solve(&Vec::from_iter(
                asserted.iter().map(|&it| builder.boolean(it)),
            ));
            match (solve(&linear.asserted), on_bits) {
                (SatResult::Unsat, SatResult::Unsat) => unsatisfiable += 1,
                (SatResult::Sat, SatResult::Sat) => satisfiable += 1,
                (SatResult::Unsat, SatResult::Sat) => panic!("seed {seed} loses a model"),
                (SatResult::Sat, SatResult::Unsat) => {
                    assert!(!linear.is_exact, "seed {seed} gains a model")
                }
                _ => {}
            }
        }
        assert!(
            unsatisfiable > 200 && satisfiable > 100,
            "{unsatisfiable}, {satisfiable}"
        );
    }
}
