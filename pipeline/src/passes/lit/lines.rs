//! The RUN lines of a test, with the substitutions that the test itself defines.

/// Substitutions can double the length of a line at each step.
const MAX_LINE: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Run,
    Define,
    Redefine,
    End,
}

const KEYWORDS: [(&str, Keyword); 4] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Redefine),
    ("END.", Keyword::End),
];

/// Each line, or else what is wrong with it. A line with `%if` comes once for each answer, since
/// the features of lit's configuration are not known.
pub(super) fn run_lines(text: &str) -> Vec<Result<String, String>> {
    let (mut lines, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
    let mut pending = String::new();
    for (keyword, part) in text.split(['\n', '\r']).filter_map(directive) {
        match keyword {
            Keyword::End if part.is_empty() => break,
            Keyword::End => continue,
            Keyword::Run | Keyword::Define | Keyword::Redefine => pending.push_str(part),
        }
        if pending.ends_with('\\') {
            pending.pop();
            pending.push(' ');
            continue;
        }
        let whole = std::mem::take(&mut pending);
        if keyword == Keyword::Run {
            let line = substituted(whole, &definitions);
            lines.extend([true, false].map(|holds| chosen(&line.clone()?, holds)));
            lines.dedup();
        } else if let Some((name, value)) = whole.split_once('=') {
            let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
            let old = definitions.iter_mut().find(|(known, _)| *known == name);
            match old.filter(|_| keyword == Keyword::Redefine) {
                Some(old) => old.1 = value,
                None if name.starts_with("%{") => definitions.push((name, value)),
                None => {}
            }
        }
    }
    if !pending.is_empty() {
        lines.push(Err("ends in a backslash, and none follows".to_owned()));
    }
    lines
}

/// The first keyword of a line, wherever it stands, and the text after it.
fn directive(line: &str) -> Option<(Keyword, &str)> {
    let found = |&(word, keyword): &(&str, Keyword)| Some((line.find(word)?, word.len(), keyword));
    let (start, len, keyword) = KEYWORDS.iter().filter_map(found).min_by_key(|it| it.0)?;
    // lit is given only tests. We also get programs, whose strings may hold anything.
    let mut code = line[..start].split('"').step_by(2);
    let is_in_string =
        !code.any(|part| part.contains(';')) && line[..start].matches('"').count() % 2 == 1;
    (!is_in_string).then(|| (keyword, line[start + len..].trim()))
}

/// lit applies each definition once, the latest first.
fn substituted(mut line: String, definitions: &[(String, String)]) -> Result<String, String> {
    for (name, value) in definitions.iter().rev() {
        let growth = line.matches(name).count().saturating_mul(value.len());
        if growth.saturating_add(line.len()) > MAX_LINE {
            return Err(format!("grows beyond {MAX_LINE} bytes"));
        }
        line = line.replace(name, value);
    }
    Ok(line)
}

/// `line` with the arm of each `%if CONDITION %{ ... %} %else %{ ... %}` that `holds` picks.
fn chosen(line: &str, holds: bool) -> Result<String, String> {
    let unclosed = || "has an `%if` that is not closed".to_owned();
    // For each open arm, whether it is taken.
    let (mut kept, mut arms, mut rest) = (String::new(), Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("%if ") {
            rest = rest.split_once("%{").ok_or_else(unclosed)?.1;
            arms.push(holds);
        } else if let Some(after) = rest.strip_prefix("%}").filter(|_| !arms.is_empty()) {
            arms.pop();
            let other = after.trim_start().strip_prefix("%else");
            let other = other.and_then(|other| other.trim_start().strip_prefix("%{"));
            arms.extend(other.map(|_| !holds));
            rest = other.unwrap_or(after);
        } else {
            kept.extend((!arms.contains(&false)).then_some(first));
            rest = &rest[first.len_utf8()..];
        }
    }
    arms.is_empty().then_some(kept).ok_or_else(unclosed)
}
