//! Every constructor must keep the value of the expression that it simplifies.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// An expression over three 8-bit variables, with an evaluator that shares nothing with [`Term`].
#[derive(Clone, Debug)]
enum Expr {
    Variable(usize),
    Constant(u8),
    Apply(u8, Box<[Expr; 3]>),
}

const OPERATORS: u8 = 29;

fn evaluate(expr: &Expr, values: [u8; 3]) -> u8 {
    let (op, [a, b, c]) = match expr {
        Expr::Variable(index) => return values[*index],
        Expr::Constant(value) => return *value,
        Expr::Apply(op, args) => (*op, args.each_ref().map(|arg| evaluate(arg, values))),
    };
    let (sa, sb) = (a as i8, b as i8);
    match op {
        0 => a.wrapping_add(b),
        1 => a.wrapping_sub(b),
        2 => a.wrapping_mul(b),
        3 => a & b,
        4 => a | b,
        5 => a ^ b,
        6 => !a,
        7 => a.checked_shl(b.into()).unwrap_or(0),
        8 => a.checked_shr(b.into()).unwrap_or(0),
        9 => (sa >> b.min(7)) as u8,
        10 => a.checked_div(b).unwrap_or(255),
        11 => a.checked_rem(b).unwrap_or(a),
        12 => (a == b).into(),
        13 => (a < b).into(),
        14 => (sa < sb).into(),
        15 => [c, b][usize::from(a & 1)],
        16 => a.checked_add(b).is_none().into(),
        17 => sa.checked_add(sb).is_none().into(),
        18 => sa.checked_sub(sb).is_none().into(),
        19 => a.checked_mul(b).is_none().into(),
        20 => sa.checked_mul(sb).is_none().into(),
        21 => ((sa << 4) >> 4) as u8,
        22 => a & 0xf0 | b & 0x0f,
        23 => a & 7,
        24 => u8::from(a < b || b == c),
        25 => u8::from(a < b && (a & 1 == 1) != (c == 0)),
        26 => [b, c][usize::from(a & 1)],
        27 => sa.checked_rem(sb).unwrap_or(if b == 0 { sa } else { 0 }) as u8,
        _ => (i16::from(sa) < i16::from(b)).into(),
    }
}

fn build(expr: &Expr, variables: [Term; 3]) -> Term {
    let (op, [a, b, c]) = match expr {
        Expr::Variable(index) => return variables[*index],
        Expr::Constant(value) => return Term::constant(8, (*value).into()),
        Expr::Apply(op, args) => (*op, args.each_ref().map(|arg| build(arg, variables))),
    };
    let result = match op {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a & b,
        4 => a | b,
        5 => a ^ b,
        6 => !a,
        7 => a.binary(Binary::Shl, b),
        8 => a.binary(Binary::LShr, b),
        9 => a.binary(Binary::AShr, b),
        10 => a.binary(Binary::UDiv, b),
        11 => a.binary(Binary::URem, b),
        12 => a.equals(b),
        13 => a.ult(b),
        14 => a.slt(b),
        15 => a.truncate(1).select(b, c),
        16 => a.overflows(Overflow::UnsignedAdd, b),
        17 => a.overflows(Overflow::SignedAdd, b),
        18 => a.overflows(Overflow::SignedSub, b),
        19 => a.overflows(Overflow::UnsignedMul, b),
        20 => a.overflows(Overflow::SignedMul, b),
        21 => a.truncate(4).sign_extend(8),
        22 => Term::concat([a.extract(4, 4), b.extract(0, 4)]),
        23 => a.truncate(3),
        24 => a.ult(b) | b.equals(c),
        25 => a.ult(b) & (a.extract(0, 1) ^ c.is_zero()),
        26 => {
            let memory =
                Term::uninitialised().store(Term::word(0), Scalar::defined(Term::concat([c, b])));
            let memory = Term::filled(Scalar::defined(a)).splice(
                Term::word(4),
                Term::word(2),
                memory,
                Term::word(0),
            );
            memory.load(a.truncate(1).zero_extend(64).offset(4), 1).bits
        }
        27 => a.binary(Binary::SRem, b),
        _ => a.sign_extend(16).slt(b.zero_extend(16)),
    };
    result.zero_extend(8)
}

fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![
        any::<u8>(),
        prop::sample::select(vec![0, 1, 2, 3, 4, 7, 8, 15, 127, 128, 255])
    ]
}

fn expression() -> impl Strategy<Value = Expr> {
    let leaf = prop_oneof![
        (0..3usize).prop_map(Expr::Variable),
        byte().prop_map(Expr::Constant)
    ];
    leaf.prop_recursive(4, 40, 3, |inner| {
        (0..OPERATORS, prop::array::uniform3(inner))
            .prop_map(|(op, args)| Expr::Apply(op, Box::new(args)))
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn simplifying_keeps_the_value(expr in expression(), values in prop::array::uniform3(byte())) {
        let (substituted, bounds) = scope(|| {
            let variables = [0, 1, 2].map(|index| Symbol::new("x", index, Role::Any).of_width(8));
            let term = build(&expr, variables);
            let constants = values.map(|value| Term::constant(8, value.into()));
            (term.substitute(&variables.into_iter().zip(constants).collect()).value(), term.bounds())
        });
        let expected = u128::from(evaluate(&expr, values));
        prop_assert_eq!(substituted, Some(expected));
        prop_assert!((bounds.low..=bounds.high).contains(&expected));
        prop_assert!(expected.trailing_zeros() >= bounds.trailing_zeros);
    }
}

#[test]
fn the_bytes_of_a_value_rejoin_to_that_value() {
    scope(|| {
        let value = Symbol::new("x", 0, Role::Any).of_width(32) + Term::constant(32, 5);
        let bytes = (0..4)
            .map(|index| Scalar::defined(value).bytes(index, 1))
            .collect::<Vec<_>>();
        assert_eq!(Scalar::join(&bytes).bits, value);
    });
}
