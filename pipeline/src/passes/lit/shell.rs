//! Splits a RUN line into commands, as lit's own shell does.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

/// A program with its arguments.
#[derive(Default)]
pub(super) struct Command {
    /// Without quotes and redirections.
    pub(super) words: Vec<String>,
    /// The file after `<`.
    pub(super) input: Option<String>,
    /// Whether it reads the output of the command before it.
    pub(super) is_piped: bool,
}

type Text<'a> = Peekable<Chars<'a>>;

const OPERATORS: [char; 5] = ['|', '&', ';', '<', '>'];

/// The commands, or else what is wrong with the line.
pub(super) fn commands(line: &str) -> Result<Vec<Command>, String> {
    let unclosed = || format!("has an unclosed quote: `{line}`");
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let text = &mut line.chars().peekable();
    while let Some(first) = after_blanks(text) {
        if !OPERATORS.contains(&first) {
            let word = word(text).ok_or_else(unclosed)?;
            let is_descriptor =
                word.bytes().all(|b| b.is_ascii_digit()) && matches!(text.peek(), Some('<' | '>'));
            command.words.extend((!is_descriptor).then_some(word));
            continue;
        }
        text.next();
        let second = text.next_if(|&next| {
            matches!(
                (first, next),
                ('|', '|' | '&') | ('&', '&' | '>') | ('>', '>' | '&') | ('<', '&')
            )
        });
        match (first, second) {
            ('<' | '>', _) | ('&', Some('>')) => {
                after_blanks(text);
                let file = word(text).ok_or_else(unclosed)?;
                if first == '<' {
                    command.input = Some(file);
                }
            }
            _ => {
                commands.push(mem::take(&mut command));
                command.is_piped = first == '|' && second != Some('|');
            }
        }
    }
    commands.push(command);
    Ok(commands)
}

fn after_blanks(text: &mut Text<'_>) -> Option<char> {
    while text.next_if(|next| next.is_whitespace()).is_some() {}
    text.peek().copied()
}

/// `None` if a quote is not closed.
fn word(text: &mut Text<'_>) -> Option<String> {
    let mut word = String::new();
    while let Some(first) = text.next_if(|next| !next.is_whitespace() && !OPERATORS.contains(next))
    {
        match first {
            '\\' => word.extend(text.next()),
            quote @ ('\'' | '"') => loop {
                match text.next()? {
                    next if next == quote => break,
                    '\\' if quote == '"' => {
                        word.push(text.next_if(|next| "\"\\".contains(*next)).unwrap_or('\\'));
                    }
                    next => word.push(next),
                }
            },
            _ => word.push(first),
        }
    }
    Some(word)
}
