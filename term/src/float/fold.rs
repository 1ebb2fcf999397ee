//! Arithmetic on constants, by the port of LLVM's own APFloat.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{Arithmetic, Format, Rounding};
use crate::signed;

/// Evaluates an expression in which `$name` is the type for `$format`.
macro_rules! with_type {
    ($format:expr, $name:ident => $body:expr) => {
        with_type!($format, $name => $body, Half BFloat Single Double Quad)
    };
    ($format:expr, $name:ident => $body:expr, $($each:ident)*) => {
        match $format {
            $(Format::$each => {
                type $name = $each;
                $body
            })*
        }
    };
}

const NEAREST: Round = Round::NearestTiesToEven;

fn convert<A: Float + FloatConvert<B>, B: Float>(value: A) -> B {
    value.convert(&mut false).value
}

/// The result, which may be any NaN.
fn compute<F>(operation: Arithmetic, args: &[u128], operand_width: u32) -> F
where
    F: Float + FloatConvert<Double>,
    Double: FloatConvert<F>,
    Quad: FloatConvert<F>,
{
    let arg = |at: usize| F::from_bits(args[at]);
    match operation {
        Arithmetic::Add => arg(0).add_r(arg(1), NEAREST).value,
        Arithmetic::Mul => arg(0).mul_r(arg(1), NEAREST).value,
        Arithmetic::Div => arg(0).div_r(arg(1), NEAREST).value,
        Arithmetic::Rem => arg(0).c_fmod(arg(1)).value,
        Arithmetic::Fma => arg(0).mul_add(arg(1), arg(2)).value,
        // A double has over twice the digits of a narrower format, so rounding twice does no harm.
        Arithmetic::Sqrt => {
            let wide = f64::from_bits(convert::<F, Double>(arg(0)).to_bits() as u64);
            convert(Double::from_bits(wide.sqrt().to_bits().into()))
        }
        Arithmetic::Round(rounding) => {
            let direction = match rounding {
                Rounding::Down => Round::TowardNegative,
                Rounding::Up => Round::TowardPositive,
                Rounding::TowardsZero => Round::TowardZero,
                Rounding::TiesAway => Round::NearestTiesToAway,
                Rounding::TiesToEven => NEAREST,
            };
            arg(0).round_to_integral(direction).value
        }
        // A quad holds every number of the other formats.
        Arithmetic::Convert(from) => {
            convert(with_type!(from, A => convert::<A, Quad>(A::from_bits(args[0]))))
        }
        Arithmetic::FromUnsigned => F::from_u128(args[0]).value,
        Arithmetic::FromSigned => F::from_i128(signed(args[0], operand_width)).value,
    }
}

impl Format {
    /// Whether [`Arithmetic::Sqrt`] exists in this format.
    pub fn has_square_root(self) -> bool {
        self != Format::Quad
    }

    pub(super) fn fold(self, operation: Arithmetic, args: &[u128], operand_width: u32) -> u128 {
        with_type!(self, F => match compute::<F>(operation, args, operand_width) {
            result if result.is_nan() => self.nan_bits(),
            result => result.to_bits(),
        })
    }

    /// Whether the product of two numbers needs no rounding.
    pub(super) fn multiplies_exactly(self, a: u128, b: u128) -> bool {
        with_type!(self, F => (F::from_bits(a) * F::from_bits(b)).status == Status::OK)
    }

    /// The least number that is at least `value`.
    pub(super) fn at_least(self, value: u128) -> u128 {
        with_type!(self, F => F::from_u128_r(value, Round::TowardPositive).value.to_bits())
    }

    /// A number as people write it, with enough digits to tell it from all others.
    pub fn spell(self, bits: u128) -> String {
        let size = bits & !self.sign_bit();
        let sign = if size == bits { "" } else { "-" };
        match (self, size.checked_sub(self.infinity_bits())) {
            (_, Some(0)) => format!("{sign}inf"),
            (_, Some(fraction)) if fraction == self.quiet_bit() => format!("{sign}nan"),
            (_, Some(fraction)) if fraction < self.quiet_bit() => {
                format!("{sign}snan({fraction:#x})")
            }
            (_, Some(fraction)) => format!("{sign}nan({:#x})", fraction - self.quiet_bit()),
            (Format::Quad, None) => Quad::from_bits(bits).to_string(),
            (Format::Double, None) => format!("{:?}", f64::from_bits(bits as u64)),
            (_, None) => {
                let single = Format::Single.fold(Arithmetic::Convert(self), &[bits], self.width());
                format!("{:?}", f32::from_bits(single as u32))
            }
        }
    }
}
