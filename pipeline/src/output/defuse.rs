//! Keeps quoted input from being read as a command by a terminal, or by a CI system that watches our
//! output.
//!
//! GitHub Actions obeys a line that starts with `::`, after any blanks. It, Azure Pipelines and
//! TeamCity also obey `##[`, `##vso[` and `##teamcity[` anywhere in a line.

use std::borrow::Cow;
use std::fmt::Write;

use anstream::adapter::strip_str;

/// How a format can write a character without using it.
#[derive(Clone, Copy)]
pub enum Spelling {
    /// As in the strings of IR: `\3A`. Reports use that too.
    Ir,
    /// As in the strings of JSON and TOML.
    Json,
    /// As in HTML and XML.
    Markup,
}

impl Spelling {
    fn of(self, byte: u8) -> String {
        match self {
            Spelling::Ir => format!("\\{byte:02X}"),
            Spelling::Json => format!("\\u{byte:04X}"),
            Spelling::Markup => format!("&#{byte};"),
        }
    }
}

/// `text`, with one character of each such command spelt out.
pub fn defused(text: &str, spelling: Spelling) -> Cow<'_, str> {
    if !["::", "##", "\x1b"].iter().any(|it| text.contains(it)) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        // Colours hide a command only until they are stripped.
        let mut plain = strip_str(line).to_string();
        let len = plain.len();
        if plain.trim_start().starts_with("::") {
            plain = plain.replacen(':', &spelling.of(b':'), 1);
        }
        for tag in ["[", "vso[", "teamcity["] {
            if plain.contains("##") {
                plain = plain.replace(&format!("##{tag}"), &format!("#{}{tag}", spelling.of(b'#')));
            }
        }
        safe.push_str(if plain.len() == len { line } else { &plain });
    }
    safe.into()
}

/// `text` on one line, with whatever could steer a terminal or reorder a line spelled as in IR: `\1B`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let hidden = matches!(
            character,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        );
        if hidden || character.is_control() {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(shown, "\\{byte:02X}");
            }
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}é"), r"a\1B[2J\0Ab\E2\80\AEé");
    }

    #[test]
    fn commands_are_spelt_out_and_nothing_else_is() {
        let text = "std::f ## x\n \x1b[1m::error::a\r::b\nc ##[group] ###vso[d]\n";

        assert_eq!(
            defused(text, Spelling::Ir),
            "std::f ## x\n \\3A:error::a\r\\3A:b\nc #\\23[group] ##\\23vso[d]\n"
        );
    }

    #[test]
    fn json_keeps_its_value() {
        let json = defused("\"##[error]\"", Spelling::Json);

        assert!(!json.contains("##"));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), "##[error]");
    }
}
