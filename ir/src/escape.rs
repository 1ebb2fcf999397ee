//! Quoted strings and names.
//!
//! LLVM's strings are bytes and ours are UTF-8. A byte that is not part of a character is held as a
//! stand-in from the last private-use plane, so that distinct strings stay distinct and print back.

use std::borrow::Cow;
use std::fmt::Write;

const STAND_INS: u32 = 0x10_FF00;

fn stand_in(byte: u8) -> char {
    char::from_u32(STAND_INS + u32::from(byte)).expect("the plane has room for every byte")
}

fn byte_behind(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(STAND_INS)?).ok()
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape_bytes(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after_first @ ..] = rest {
        let (byte, after) = match rest {
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            [b'\\', high, low, after @ ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, after),
                None => (*first, after_first),
            },
            _ => (*first, after_first),
        };
        bytes.push(byte);
        rest = after;
    }
    bytes
}

/// The string that the inside of a quoted string stands for.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && byte != b'\\') {
        return Cow::Borrowed(text);
    }
    let mut string = String::with_capacity(text.len());
    for chunk in unescape_bytes(text).utf8_chunks() {
        for character in chunk.valid().chars() {
            if byte_behind(character).is_some() {
                string.extend(character.encode_utf8(&mut [0; 4]).bytes().map(stand_in));
            } else {
                string.push(character);
            }
        }
        string.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    Cow::Owned(string)
}

/// The name that a token spells, given without its sigil.
pub(crate) fn unquote_name(text: &str) -> Cow<'_, str> {
    let Some(inside) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return unescape(text);
    };
    let name = unescape(inside);
    // `%"5"` is a name and `%5` a number, and LLVM keeps them apart.
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Cow::Owned(name.bytes().map(stand_in).collect());
    }
    name
}

pub(crate) fn push_byte(out: &mut String, byte: u8) {
    if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
        out.push(byte.into());
    } else {
        _ = write!(out, "\\{byte:02X}");
    }
}

/// Calls `visit` on each byte that `character` stands for.
pub(crate) fn for_each_byte(character: char, mut visit: impl FnMut(u8)) {
    match byte_behind(character) {
        Some(byte) => visit(byte),
        None => character.encode_utf8(&mut [0; 4]).bytes().for_each(visit),
    }
}

/// Writes `text` in quotes. Letters of any script stay readable.
pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        if character.is_alphanumeric() {
            out.push(character);
        } else {
            for_each_byte(character, |byte| push_byte(out, byte));
        }
    }
    out.push('"');
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// Writes `name`, in quotes if it needs them.
pub(crate) fn push_name(out: &mut String, name: &str) {
    let is_bare = match name.bytes().next() {
        Some(b'0'..=b'9') => name.bytes().all(|byte| byte.is_ascii_digit()),
        Some(_) => name.bytes().all(is_name_byte),
        None => false,
    };
    if is_bare {
        out.push_str(name)
    } else {
        push_quoted(out, name)
    }
}

/// `name` as the text spells it after `sigil`.
pub(crate) fn spelled(sigil: char, name: &str) -> String {
    let mut out = String::from(sigil);
    push_name(&mut out, name);
    out
}
