//! Z3's expression for each node of the encoding.

use z3::ast::{Ast, BV, Bool, Dynamic};
use z3::{FuncDecl, Model, Solver, Sort};

use super::{Expr, Infix, Node};

/// Builds the nodes of one encoder in the Z3 context of this thread.
#[derive(Default)]
pub struct Builder(Vec<Dynamic>);

/// A number of up to 128 bits.
pub fn constant(width: u32, value: u128) -> BV {
    match width.checked_sub(64) {
        None | Some(0) => BV::from_u64(value as u64, width),
        Some(high) => {
            BV::from_u64((value >> 64) as u64, high).concat(BV::from_u64(value as u64, 64))
        }
    }
}

impl Builder {
    /// Takes the encoder's next nodes.
    pub fn extend(&mut self, nodes: Vec<Node>) {
        for node in nodes {
            self.0.push(self.build(node));
        }
    }

    /// An expression that is a Boolean.
    pub fn boolean(&self, expr: Expr) -> Bool {
        self.0[expr.0].as_bool().expect("it is a Boolean")
    }

    /// An expression that is a bit vector.
    pub fn vector(&self, expr: Expr) -> BV {
        self.0[expr.0].as_bv().expect("it is a bit vector")
    }

    /// The value of a bit vector in `model`.
    pub fn value(&self, expr: Expr, model: &Model) -> u128 {
        let vector = self.vector(expr);
        let width = vector.get_size();
        (0..width).step_by(64).fold(0, |all, low| {
            let part = vector.extract((low + 63).min(width - 1), low);
            let word = model.eval(&part, true).and_then(|it| it.as_u64());
            all | u128::from(word.unwrap_or(0)) << low
        })
    }

    fn build(&self, node: Node) -> Dynamic {
        match node {
            Node::Truth(truth) => Bool::from_bool(truth).into(),
            Node::Number { width, value } => constant(width, value).into(),
            Node::Apply { name, args, width } => {
                let args: Vec<&dyn Ast> = args.iter().map(|it| &self.0[it.0] as _).collect();
                let domain: Vec<Sort> = args.iter().map(|it| it.get_sort()).collect();
                // Z3 gives the same function for the same name and sorts.
                FuncDecl::new(name, &Vec::from_iter(&domain), &Sort::bitvector(width)).apply(&args)
            }
            Node::Not(operand) => self.boolean(operand).not().into(),
            Node::All(operands) => {
                Bool::and(&Vec::from_iter(operands.iter().map(|&it| self.boolean(it)))).into()
            }
            Node::Ite(condition, then, otherwise) => {
                let condition = self.boolean(condition);
                condition.ite(&self.0[then.0], &self.0[otherwise.0])
            }
            Node::Neg(operand) => self.vector(operand).bvneg().into(),
            Node::Extract { of, high, low } => self.vector(of).extract(high, low).into(),
            Node::SignExtend(operand, bits) => self.vector(operand).sign_ext(bits).into(),
            Node::ZeroExtend(operand, bits) => self.vector(operand).zero_ext(bits).into(),
            Node::Infix(lhs, infix, rhs) => self.infix(lhs, infix, rhs),
            Node::Spelled { expression, args } => self.parse(&expression, &args),
        }
    }

    /// Z3's bindings cannot make a floating-point number from bits, but its parser can.
    fn parse(&self, expression: &str, args: &[Expr]) -> Dynamic {
        let (mut script, mut pairs) = (String::new(), Vec::new());
        for (at, arg) in args.iter().map(|&it| self.vector(it)).enumerate() {
            let (name, width) = (format!("x{at}"), arg.get_size());
            script += &format!("(declare-const {name} (_ BitVec {width}))");
            pairs.push((BV::new_const(name, width), arg));
        }
        let parser = Solver::new();
        parser.from_string(format!(
            "{script}(assert (let ((e {expression})) (bvule e e)))"
        ));
        let parsed = parser.get_assertions().pop().and_then(|it| it.nth_child(0));
        let pairs = Vec::from_iter(pairs.iter().map(|(name, arg)| (name, arg)));
        parsed.expect("it is well formed").substitute(&pairs)
    }

    fn infix(&self, lhs: Expr, infix: Infix, rhs: Expr) -> Dynamic {
        let test = |it: fn(&BV, BV) -> Bool| it(&self.vector(lhs), self.vector(rhs)).into();
        let compute = |it: fn(&BV, BV) -> BV| it(&self.vector(lhs), self.vector(rhs)).into();
        match infix {
            Infix::Differs => self.boolean(lhs).xor(self.boolean(rhs)).into(),
            Infix::Eq => test(BV::eq),
            Infix::Ult => test(BV::bvult),
            Infix::Ule => test(BV::bvule),
            Infix::Uge => test(BV::bvuge),
            Infix::Slt => test(BV::bvslt),
            Infix::And => compute(BV::bvand),
            Infix::Or => compute(BV::bvor),
            Infix::Xor => compute(BV::bvxor),
            Infix::Add => compute(BV::bvadd),
            Infix::Sub => compute(BV::bvsub),
            Infix::Mul => compute(BV::bvmul),
            Infix::UDiv => compute(BV::bvudiv),
            Infix::SDiv => compute(BV::bvsdiv),
            Infix::URem => compute(BV::bvurem),
            Infix::SRem => compute(BV::bvsrem),
            Infix::Shl => compute(BV::bvshl),
            Infix::LShr => compute(BV::bvlshr),
            Infix::AShr => compute(BV::bvashr),
            Infix::Concat => compute(BV::concat),
        }
    }
}
