//! Trying numbers, which finds most counterexamples long before a solver has built its circuits.

use fastrand::Rng;

use super::{Arithmetic, Format, Nans};
use crate::values::permitted;
use crate::{Op, Sort, Taint, Term, Unknown, Values, mask, unknowns};

/// A formula with more parts than this gets fewer tries.
const USUAL_SIZE: usize = 150;

impl Format {
    /// An edge of the format, a small whole number or fraction, or any number, of either sign.
    pub(super) fn draw(self, random: &mut Rng) -> u128 {
        let (point, one, infinity) = (self.fraction_bits(), self.one_bits(), self.infinity_bits());
        let scale = |random: &mut Rng, most: u128| {
            (self.bias() - 4 + random.u128(..most)).min(2 * self.bias()) << point
        };
        let size = match random.u8(..10) {
            8 => 0,
            // A few bits, far apart, are what comes to a tie when it is rounded.
            9 => (0..3).fold(scale(random, 8), |all, _| all | 1 << random.u32(..point)),
            0 => [0, one, infinity, self.nan_bits()][random.usize(..4)],
            1 => {
                let edge = [1, 1 << point, one, infinity][random.usize(..4)];
                edge - 1 + random.u128(..3)
            }
            2 | 3 => scale(random, 8) | random.u128(..8) << (point - 3),
            4 | 5 => scale(random, 8) | random.u128(..=mask(point)),
            6 => scale(random, 72) + random.u128(..3) - 1,
            _ => random.u128(..self.sign_bit()),
        };
        size | if random.u8(..3) == 0 {
            self.sign_bit()
        } else {
            0
        }
    }

    /// A number that `holds`, as `found` does: a small whole one, or else one with fewer digits.
    pub(crate) fn plainest(self, found: u128, holds: impl Fn(u128) -> bool) -> u128 {
        let whole = |n: i8| self.fold(Arithmetic::FromSigned, &[u128::from(n as u8)], 8);
        let shorter = (1..=self.fraction_bits())
            .rev()
            .map(|bits| found & !mask(bits));
        let mut plainer = [0, 1, -1, 2, 3].map(whole).into_iter().chain(shorter);
        plainer
            .find(|&it| it == found || holds(it))
            .unwrap_or(found)
    }

    /// Those that `formula` computes in.
    pub(crate) fn all_in(formula: &[Term]) -> Vec<Format> {
        let mut formats = Vec::new();
        Term::walk(formula.iter().copied(), |part| {
            let used = match part.op() {
                Op::Float(operation, format) => [operation.operand_format(format), Some(format)],
                Op::PickNan(format) | Op::FlipZero(format) => [None, Some(format)],
                _ => [None; 2],
            };
            for format in used {
                formats.extend(format.filter(|it| !formats.contains(it)));
            }
            part.has(Taint::FLOAT)
        });
        formats
    }
}

impl Values {
    /// The same values, or others that satisfy `formula` too and with which it makes no NaN. A fault that
    /// needs no NaN is plainer, and cannot be due to a poor choice of one.
    pub(crate) fn avoid_nans(&mut self, formula: &[Term]) {
        let picks = formula
            .iter()
            .flat_map(|it| it.parts(Taint::FLOAT, |it| Nans::of(it).is_some()));
        let numbers = picks.filter_map(|it| Some(!Nans::of(it)?.0.format().is_nan(it)));
        let stricter = Vec::from_iter(formula.iter().copied().chain(numbers));
        if stricter.len() > formula.len()
            && let Some(values) = self
                .clone()
                .with_other_numbers(&stricter, Values::MANY_TRIES)
        {
            *self = values;
        }
    }

    /// As many tries as are worth making before a solver is told all about floating point.
    pub const MANY_TRIES: usize = 600;

    /// These values if they satisfy `formula`, or else others that do and differ only in what goes
    /// into its floating-point arithmetic, if some `tries` find any.
    pub fn with_other_numbers(mut self, formula: &[Term], tries: usize) -> Option<Values> {
        let (mut operands, mut size) = (Vec::new(), 0);
        Term::walk(formula.iter().copied(), |part| {
            size += 1;
            if matches!(part.op(), Op::Float(..) | Op::FlipZero(_)) {
                operands.extend(part.args());
            }
            operands.extend(Nans::of(part).map(|(nans, _)| nans.number()));
            let is_choice = part.kind() == Some(Unknown::FloatChoice);
            operands.extend(is_choice.then_some(part));
            true
        });
        let (formats, mut random) = (Format::all_in(formula), Rng::with_seed(0));
        let mut inputs = unknowns(&operands);
        inputs.retain(|it| it.sort() != Sort::Memory && it.owner().is_none());
        let mut fewest = self.failures(formula);
        for _ in 0..tries * USUAL_SIZE / size.max(USUAL_SIZE) {
            if fewest == 0 {
                break;
            }
            let mut trial = self.clone();
            let odds = random.usize(1..=inputs.len().max(1));
            for &input in &inputs {
                if random.usize(..inputs.len()) >= odds {
                    continue;
                }
                let fitting = formats.iter().filter(|it| it.width() == input.width());
                let bits = match random.choice(Vec::from_iter(fitting)) {
                    // Much happens only where two numbers are of one size.
                    Some(format) if random.u8(..6) == 0 => {
                        let other = trial.of(inputs[random.usize(..inputs.len())]);
                        other.value().unwrap_or(0) ^ (format.sign_bit() * u128::from(random.bool()))
                    }
                    Some(format) => format.draw(&mut random),
                    None if random.bool() => random.u128(..),
                    None => [0, 1, 0x3f, 0x40, 0x80, u128::MAX][random.usize(..6)],
                };
                let input = trial.ground(input);
                trial.0.insert(input, permitted(input, bits));
            }
            let failures = trial.failures(formula);
            if failures <= fewest {
                (self, fewest) = (trial, failures);
            }
        }
        (fewest == 0).then_some(self)
    }
}
