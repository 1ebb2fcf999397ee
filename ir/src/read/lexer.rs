//! Tokens.

use std::ops::Range;

use logos::Logos;

/// The kinds of token. Keywords and numbers are all words; the parser tells them apart.
///
/// The patterns match bytes, which lets logos compile each repetition to a loop. Every byte
/// above ASCII belongs to a word or a name, so no token splits a character.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(source = [u8])]
pub(super) enum Kind {
    #[regex(b"[ \t\r\n\x0C]+")]
    #[regex(b";[^\r\n]*")]
    #[token(b"/*", block_comment)]
    Trivia,
    #[regex(b"[-+a-zA-Z$._0-9^\x80-\xFF]+")]
    Word,
    #[regex(b"[-+a-zA-Z$._0-9^\x80-\xFF]+:")]
    #[regex(b"\"[^\"]*\":")]
    Label,
    #[regex(b"\"[^\"]*\"")]
    String,
    #[regex(b"%[-a-zA-Z$._0-9\x80-\xFF]+")]
    #[regex(b"%\"[^\"]+\"")]
    Local,
    #[regex(b"@[-a-zA-Z$._0-9\x80-\xFF]+")]
    #[regex(b"@\"[^\"]+\"")]
    Global,
    /// `!name`, `!7`, or a `!` alone.
    #[regex(b"![-a-zA-Z$._0-9\\\\]*")]
    Bang,
    /// `#7` or `#dbg_value`.
    #[regex(b"#[a-z_0-9]+")]
    Hash,
    /// The header of a hunk of a diff.
    #[regex(b"@@[^\n]*")]
    Hunk,
    #[regex(b"[=,*|:()<>{}\\[\\]]")]
    Punct,
    Invalid,
    End,
}

fn block_comment(lexer: &mut logos::Lexer<'_, Kind>) -> bool {
    let end = lexer.remainder().windows(2).position(|pair| pair == b"*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) line: u32,
}

impl Token<'_> {
    pub(super) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether this is the keyword or punctuation `text`. No other kind of token can spell one.
    pub(super) fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    tokens: logos::Lexer<'a, Kind>,
    line: u32,
    /// The end of the last token, where a message about the end of the text should point.
    end: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            tokens: Kind::lexer(text.as_bytes()),
            line: 1,
            end: 0,
        }
    }

    pub(super) fn next_token(&mut self) -> Token<'a> {
        while let Some(kind) = self.tokens.next() {
            let (kind, span, line) = (kind.unwrap_or(Kind::Invalid), self.tokens.span(), self.line);
            if !matches!(kind, Kind::Word | Kind::Punct) {
                self.line += self
                    .tokens
                    .slice()
                    .iter()
                    .filter(|byte| **byte == b'\n')
                    .count() as u32;
            }
            if kind != Kind::Trivia {
                self.end = span.end;
                let start = span.start;
                return Token {
                    kind,
                    text: self.text.get(span).unwrap_or_default(),
                    start,
                    line,
                };
            }
        }
        Token {
            kind: Kind::End,
            text: "",
            start: self.end,
            line: self.line,
        }
    }
}
