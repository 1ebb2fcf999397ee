//! Integer and floating-point literals.

use num_bigint::{BigInt, BigUint};

use crate::{FloatKind, Value, limits};

/// The constant that `text` spells at a width of `bits`. Like LLVM, this drops bits that do not fit.
pub(crate) fn parse_int(text: &str, bits: u32) -> Option<Value> {
    if let (Ok(small), ..=128) = (text.parse::<i128>(), bits) {
        return Some(Value::Int(small as u128 & (u128::MAX >> (128 - bits))));
    }
    if text.len() > limits::INT_BITS as usize || text.contains('_') {
        return None;
    }
    let hex = |digits: &str| BigUint::parse_bytes(digits.as_bytes(), 16).map(BigInt::from);
    let value = if let Some(digits) = text.strip_prefix("u0x") {
        hex(digits)?
    } else if let Some(digits) = text.strip_prefix("s0x") {
        // The highest bit that is set is the sign.
        let value = hex(digits)?;
        if value == BigInt::ZERO {
            value
        } else {
            &value - (BigInt::from(1) << value.bits())
        }
    } else {
        text.parse().ok()?
    };
    let (_, value) = (value & ((BigInt::from(1) << bits) - 1_u8)).into_parts();
    if bits <= 128 {
        return u128::try_from(value).ok().map(Value::Int);
    }
    let mut words = value.to_u64_digits();
    words.resize(bits.div_ceil(64) as usize, 0);
    Some(Value::WideInt(words.into()))
}

/// `value` read as a signed number of `bits` bits.
pub(crate) fn signed(value: u128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    (value << spare) as i128 >> spare
}

/// `words` read as a signed number of `bits` bits.
pub(crate) fn signed_wide(words: &[u64], bits: u32) -> BigInt {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let value = BigInt::from(BigUint::from_bytes_le(&bytes));
    if value.bit(u64::from(bits) - 1) {
        value - (BigInt::from(1) << bits)
    } else {
        value
    }
}

/// The letter after `0x` in a literal that gives the bits of `kind` itself.
fn hex_letter(kind: FloatKind) -> Option<char> {
    match kind {
        FloatKind::Half => Some('H'),
        FloatKind::BFloat => Some('R'),
        FloatKind::X86Fp80 => Some('K'),
        FloatKind::Fp128 => Some('L'),
        FloatKind::PpcFp128 => Some('M'),
        FloatKind::Float | FloatKind::Double => None,
    }
}

/// Literals of 128 bits give the low half first. This converts either way.
fn text_order(bits: u128, kind: FloatKind) -> u128 {
    if kind.bits() == 128 {
        bits.rotate_left(64)
    } else {
        bits
    }
}

/// The bits of the literal `text`, if `kind` holds it exactly.
pub(crate) fn parse_float(text: &str, kind: FloatKind) -> Option<u128> {
    let double = match text.strip_prefix("0x") {
        Some(digits) => match hex_letter(kind).and_then(|letter| digits.strip_prefix(letter)) {
            Some(digits) => {
                let bits = u128::from_str_radix(digits, 16).ok()?;
                let fits = digits.len() == kind.bits() as usize / 4
                    || (kind.bits() == 16 && bits < 1 << 16);
                return fits.then(|| text_order(bits, kind));
            }
            None => u64::from_str_radix(digits, 16).ok()?,
        },
        None if text.contains('.') => text.parse::<f64>().ok()?.to_bits(),
        None => return None,
    };
    match kind {
        FloatKind::Double => Some(double.into()),
        FloatKind::Float => narrow(double, 8, 23),
        FloatKind::Half => narrow(double, 5, 10),
        FloatKind::BFloat => narrow(double, 8, 7),
        _ => None,
    }
}

/// A double in a narrower IEEE format, if no bit is lost. A cast would change the payload of a NaN.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u128> {
    let (exponent, fraction) = ((double >> 52 & 0x7FF) as i64, double & ((1 << 52) - 1));
    let all_ones = (1_i64 << exponent_bits) - 1;
    let rebased = exponent - 1023 + all_ones / 2;
    let (exponent, fraction, extra_shift) = match exponent {
        0 if fraction == 0 => (0, 0, 0),
        0x7FF => (all_ones, fraction, 0),
        _ if rebased >= all_ones => return None,
        _ if rebased > 0 => (rebased, fraction, 0),
        _ => (0, fraction | 1 << 52, (1 - rebased) as u32),
    };
    let shift = 52 - fraction_bits + extra_shift;
    (fraction.trailing_zeros() >= shift).then(|| {
        let high = (double >> 63) << exponent_bits | exponent as u64;
        u128::from(high << fraction_bits | fraction >> shift)
    })
}

/// A literal for `bits`: decimal where six places are exact, as LLVM prints it.
pub(crate) fn float_literal(bits: u128, kind: FloatKind) -> String {
    if let Some(letter) = hex_letter(kind) {
        let width = kind.bits() as usize / 4;
        return format!("0x{letter}{:0width$X}", text_order(bits, kind));
    }
    let bits = bits as u64;
    let double = match (kind, f32::from_bits(bits as u32)) {
        (FloatKind::Double, _) => bits,
        (_, single) if single.is_nan() => {
            (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29
        }
        (_, single) => f64::from(single).to_bits(),
    };
    let decimal = format!("{:.6e}", f64::from_bits(double));
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse().map(f64::to_bits) == Ok(double) => {
            format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
        _ => format!("0x{double:016X}"),
    }
}
