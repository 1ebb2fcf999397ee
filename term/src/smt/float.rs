//! Floating-point arithmetic in SMT-LIB's theory of it.

use crate::{Arithmetic, Format, Rounding};

/// How to read something as a number with this many bits of exponent and of fraction.
fn to_fp(exponent_bits: u32, fraction_bits: u32) -> String {
    format!("(_ to_fp {exponent_bits} {})", fraction_bits + 1)
}

/// An expression for the bits of the result, in those of the operands `x0`, `x1` and `x2`. There is none
/// for a remainder, which takes a divider as wide as the range of the exponent.
pub(super) fn expression(operation: Arithmetic, format: Format) -> Option<String> {
    let (exponent, fraction) = (format.exponent_bits(), format.fraction_bits());
    let own = to_fp(exponent, fraction);
    let [a, b, c] = [0, 1, 2].map(|at| format!("({own} x{at})"));
    let number = match operation {
        Arithmetic::Add => format!("(fp.add RNE {a} {b})"),
        Arithmetic::Mul => format!("(fp.mul RNE {a} {b})"),
        Arithmetic::Div => format!("(fp.div RNE {a} {b})"),
        Arithmetic::Rem => return None,
        // Z3's own `fp.fma` has had faults in many releases. In the wider format the product is exact, and
        // a sum that is rounded to its odd neighbour can be rounded again.
        Arithmetic::Fma => {
            let wide = to_fp(exponent + 2, 2 * fraction + 2);
            format!(
                "(let ((p (fp.mul RNE ({wide} RNE {a}) ({wide} RNE {b}))) (c ({wide} RNE {c})))
                 (let ((down (fp.add RTN p c)) (up (fp.add RTP p c)))
                 ({own} RNE (ite (= ((_ extract 0 0) (fp.to_ieee_bv down)) #b1) down up))))"
            )
        }
        Arithmetic::Sqrt => format!("(fp.sqrt RNE {a})"),
        Arithmetic::Round(rounding) => {
            let mode = match rounding {
                Rounding::Down => "RTN",
                Rounding::Up => "RTP",
                Rounding::TowardsZero => "RTZ",
                Rounding::TiesAway => "RNA",
                Rounding::TiesToEven => "RNE",
            };
            match format {
                // Z3 cannot do it in a format with so few digits.
                Format::BFloat => {
                    format!("({own} RNE (fp.roundToIntegral {mode} ((_ to_fp 8 24) RNE {a})))")
                }
                _ => format!("(fp.roundToIntegral {mode} {a})"),
            }
        }
        Arithmetic::Convert(from) => {
            let theirs = to_fp(from.exponent_bits(), from.fraction_bits());
            format!("({own} RNE ({theirs} x0))")
        }
        Arithmetic::FromUnsigned => format!("({own} RNE ((_ zero_extend 1) x0))"),
        Arithmetic::FromSigned => format!("({own} RNE ((_ sign_extend 1) x0))"),
    };
    let nan = format!("(_ bv{} {})", format.nan_bits(), format.width());
    Some(format!(
        "(let ((r {number})) (ite (fp.isNaN r) {nan} (fp.to_ieee_bv r)))"
    ))
}
