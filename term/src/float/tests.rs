//! APFloat is the reference: for the normal form, for the outline, and for Z3's theory.

use fastrand::Rng;
use z3::ast::{Ast, BV, Bool};
use z3::{Goal, SatResult, Tactic};

use super::Arithmetic::{Add, Convert, Div, Fma, FromSigned, FromUnsigned, Mul, Rem, Round, Sqrt};
use super::Format::{BFloat, Double, Half, Quad, Single};
use super::*;
use crate::smt::{Builder, Encoder, Floats, OpenParts, constant};
use crate::{Args, Role, Substitution, Symbol, Unknown, scope};

const FORMATS: [Format; 5] = [Half, BFloat, Single, Double, Quad];

fn operations(format: Format) -> Vec<Arithmetic> {
    use Rounding::{Down, TiesAway, TiesToEven, TowardsZero, Up};
    let others = FORMATS.into_iter().filter(|&it| it != format);
    [Add, Mul, Div, Rem, Fma, FromSigned, FromUnsigned]
        .into_iter()
        .chain([Down, Up, TowardsZero, TiesAway, TiesToEven].map(Round))
        .chain(format.has_square_root().then_some(Sqrt))
        .chain(others.map(Convert))
        .collect()
}

fn arity(operation: Arithmetic) -> usize {
    match operation {
        Fma => 3,
        Add | Mul | Div | Rem => 2,
        _ => 1,
    }
}

/// Makes terms in unknowns, each beside the constant that it is for one value of those.
struct Maker {
    random: Rng,
    values: Substitution,
}

impl Maker {
    fn new(seed: u64) -> Maker {
        Maker {
            random: Rng::with_seed(seed),
            values: Substitution::default(),
        }
    }

    fn unknown(&mut self, value: Term) -> [Term; 2] {
        let unknown = Symbol::fresh(Unknown::Variable, Role::Any).of_width(value.width());
        self.values.insert(unknown, value);
        [unknown, value]
    }

    fn integer(&mut self) -> [Term; 2] {
        let width = [1, 8, 32, 64][self.random.usize(..4)];
        let bits = self.random.u128(..) >> self.random.u32(60..128);
        self.unknown(Term::constant(width, bits))
    }

    fn bit(&mut self) -> [Term; 2] {
        let bit = self.random.bool();
        self.unknown(bit.into())
    }

    fn operands(&mut self, operation: Arithmetic, format: Format, depth: u32) -> [Args; 2] {
        let each = (0..arity(operation)).map(|_| match operation.operand_format(format) {
            Some(from) => self.number(from, depth),
            None if depth == 0 || self.random.bool() => self.integer(),
            None if self.random.bool() => self.integer().map(|it| it.sign_extend(100)),
            None => self.integer().map(|it| it.zero_extend(100)),
        });
        let each = Vec::from_iter(each);
        [0, 1].map(|side| each.iter().map(|it| it[side]).collect())
    }

    fn number(&mut self, format: Format, depth: u32) -> [Term; 2] {
        let value = format.constant(format.draw(&mut self.random));
        let Some(depth) = depth.checked_sub(1) else {
            return self.unknown(value);
        };
        match self.random.u8(..12) {
            0 => self.unknown(value),
            1 | 2 => [value; 2],
            3 => self.number(format, depth).map(|it| format.neg(it)),
            4 => self.number(format, depth).map(|it| format.abs(it)),
            5 => {
                let (x, flips) = (self.number(format, depth), self.bit());
                [0, 1].map(|side| format.flip_zero(x[side], flips[side]))
            }
            6 => {
                let [x, other] = [(); 2].map(|()| self.number(format, depth));
                let (sign, wish) = (self.bit(), self.unknown(format.fraction(other[1])));
                [0, 1].map(|side| {
                    Nans::new(format, x[side], [format.payload(other[side])])
                        .pick(sign[side], wish[side])
                })
            }
            7 => {
                let ([yes, no], bit) = ([(); 2].map(|()| self.number(format, depth)), self.bit());
                [0, 1].map(|side| bit[side].select(yes[side], no[side]))
            }
            _ => {
                let operation = self.random.choice(operations(format)).unwrap();
                let args = self.operands(operation, format, depth);
                args.map(|it| format.apply(operation, &it))
            }
        }
    }

    #[track_caller]
    fn agrees(&self, [term, value]: [Term; 2]) {
        assert!(value.value().is_some(), "{value:?}");
        let found = term.substitute(&self.values);
        assert!(
            found == value,
            "{term:?} gives {found:?} for {value:?} on {:?}",
            self.values
        );
    }
}

#[test]
fn the_normal_form_keeps_every_value() {
    for seed in 0..5_000 {
        scope(|| {
            let (mut maker, format) = (Maker::new(seed), FORMATS[seed as usize % 5]);
            let [a, b] = [3, 1].map(|depth| maker.number(format, depth));
            let uses: [&dyn Fn(Term, Term) -> Term; 6] = [
                &|a, _| a,
                &|a, _| format.is_nan(a),
                &|a, _| format.payload(a),
                &|a, _| format.is_zero(a),
                &|a, b| format.less(a, b),
                &|a, b| format.equal(a, b),
            ];
            for it in uses {
                maker.agrees([0, 1].map(|side| it(a[side], b[side])));
            }
        });
    }
}

#[test]
fn arithmetic_in_a_much_wider_format_is_that_of_the_narrow_one() {
    for seed in 0..5_000 {
        scope(|| {
            let mut maker = Maker::new(seed);
            let [narrow, wide] = [(); 2].map(|()| FORMATS[maker.random.usize(..4)]);
            let operation = [Add, Mul, Div, Sqrt][maker.random.usize(..4)];
            let args = maker.operands(operation, narrow, 0);
            maker.agrees(args.map(|args| {
                let args = args.iter().map(|&it| wide.apply(Convert(narrow), &[it]));
                narrow.apply(
                    Convert(wide),
                    &[wide.apply(operation, &Vec::from_iter(args))],
                )
            }));
        });
    }
}

#[test]
fn comparisons_and_conversions_to_integers_are_those_of_the_host() {
    let mut random = Rng::with_seed(0);
    for _ in 0..5_000 {
        scope(|| {
            let bits = [(); 2].map(|()| Single.draw(&mut random));
            let [x, y] = bits.map(|it| f32::from_bits(it as u32));
            let [a, b] = bits.map(|it| Single.constant(it));
            assert_eq!(Single.less(a, b).is_true(), x < y);
            assert_eq!(Single.equal(a, b).is_true(), x == y);
            let width = [1, 2, 8, 24, 25, 32, 64, 126][random.usize(..8)];
            let whole = x.is_finite().then_some(x as i128);
            let fits = |low: i128| whole.is_some_and(|it| (low..low + (1 << width)).contains(&it));
            assert_eq!(Single.fits_unsigned(a, width).is_true(), fits(0), "{x}");
            assert_eq!(
                Single.fits_signed(a, width).is_true(),
                fits(-1 << (width - 1)),
                "{x}"
            );
            if fits(0) || fits(-1 << (width - 1)) {
                let expected = Term::constant(width, x as i128 as u128);
                assert!(Single.to_integer(a, width) == expected, "{x}");
            }
        });
    }
}

#[test]
fn an_outline_allows_the_true_result() {
    for seed in 0..5_000 {
        scope(|| {
            let (mut maker, format) = (Maker::new(seed), FORMATS[seed as usize % 5]);
            let operation = maker.random.choice(operations(format)).unwrap();
            let [args, values] = maker.operands(operation, format, 0);
            let (outline, result) = (
                format.outline(operation, &args),
                format.apply(operation, &values),
            );
            for any in crate::unknowns(&[outline]) {
                maker.values.entry(any).or_insert(result);
            }
            maker.agrees([outline, result]);
        });
    }
}

/// Z3's circuit for `operation`, with the names of its operands and its result.
fn circuit(operation: Arithmetic, format: Format) -> (Bool, Vec<BV>, BV) {
    let unknown = |width| Symbol::fresh(Unknown::Variable, Role::Any).of_width(width);
    let width = operation.operand_format(format).map_or(64, Format::width);
    let args = Vec::from_iter((0..arity(operation)).map(|_| unknown(width)));
    let result = unknown(format.width());
    let formula = [format.apply(operation, &args).equals(result)];

    let (mut encoder, mut builder) = (Encoder::default(), Builder::default());
    encoder.set_floats(Floats::Computed);
    let claim = encoder.assertions(&formula, &OpenParts::of(&formula))[0];
    let args = Vec::from_iter(args.into_iter().map(|it| encoder.vector(it)));
    let result = encoder.vector(result);
    builder.extend(encoder.take_nodes());

    let goal = Goal::new(false, false, false);
    goal.assert(&builder.boolean(claim));
    let blast = Tactic::new("simplify").and_then(&Tactic::new("fpa2bv"));
    let goal = blast.apply(&goal, None).unwrap().list_subgoals().next();
    let args = args.into_iter().map(|it| builder.vector(it)).collect();
    (
        Bool::and(&goal.unwrap().get_formulas()),
        args,
        builder.vector(result),
    )
}

/// Z3 folds constants with other code than it builds circuits with, so the values go in afterwards. A
/// proof needs the circuit to allow the true result, and a wrong one that it allows is found out.
#[test]
fn the_circuits_of_z3_allow_what_apfloat_computes() {
    let mut random = Rng::with_seed(0);
    let solver = (["simplify", "solve-eqs", "smt"]
        .map(Tactic::new)
        .into_iter())
    .reduce(|all, next| all.and_then(&next))
    .unwrap()
    .solver();
    for format in FORMATS {
        for operation in operations(format).into_iter().filter(|&it| it != Rem) {
            let (circuit, args, result) = scope(|| circuit(operation, format));
            for _ in 0..40 {
                let mut values =
                    Vec::from_iter(args.iter().map(|_| match operation.operand_format(format) {
                        Some(from) => from.draw(&mut random),
                        None => random.u128(..=mask(64)) >> random.u32(..64),
                    }));
                values.push(format.fold(operation, &values, args[0].get_size()));
                let names = Vec::from_iter(args.iter().chain([&result]));
                let constants = names.iter().zip(&values);
                let constants =
                    Vec::from_iter(constants.map(|(name, &it)| constant(name.get_size(), it)));
                solver.reset();
                solver
                    .assert(circuit.substitute(&Vec::from_iter(names.into_iter().zip(&constants))));
                assert!(
                    solver.check() == SatResult::Sat,
                    "{operation:?} in {format:?}: {values:x?}"
                );
            }
        }
    }
}
