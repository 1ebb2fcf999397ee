//! Which passes of a RUN line go on to `opt`.
//!
//! `view-cfg` starts a program, and `insert-gcov-profiling` writes a file that the IR names.

use super::Script;

/// The passes, analyses and adaptors of LLVM 14 to 22 that touch no file by themselves.
const HARMLESS: &str = include_str!("passes.txt");

const MAX_DEPTH: usize = 32;

pub(super) fn is_harmless(pass: &str) -> bool {
    HARMLESS.split_whitespace().any(|listed| listed == pass)
}

/// `pipeline` without the passes that are not listed, unless nothing is left. `script` is told of those.
pub(super) fn harmless_part(pipeline: &str, script: &mut Script) -> Option<String> {
    let (mut rest, mut dropped) = (pipeline, Vec::new());
    let Some(kept) = list(&mut rest, 0, &mut dropped).filter(|_| rest.is_empty()) else {
        let gap = format!("a RUN line has a malformed pipeline: `{pipeline}`");
        script.gaps.push(gap);
        return None;
    };
    for pass in dropped {
        let message = format!(
            "left the pass `{pass}` out of a RUN line, as it is not known to be harmless; \
             --passes runs any pipeline"
        );
        let only_looks = ["dot-", "view-", "print-"];
        match only_looks.iter().any(|start| pass.starts_with(start)) {
            true => script.notes.push(message),
            false => script.gaps.push(message),
        }
    }
    Some(kept).filter(|kept| !kept.is_empty())
}

/// Reads `a,b<parameters>,c(...)`. Like LLVM, it splits at commas and brackets wherever they stand.
fn list<'a>(rest: &mut &'a str, depth: usize, dropped: &mut Vec<&'a str>) -> Option<String> {
    let mut kept = Vec::new();
    loop {
        let element;
        (element, *rest) = rest.split_at(rest.find([',', '(', ')']).unwrap_or(rest.len()));
        let mut inner = None;
        if let Some(after) = rest.strip_prefix('(').filter(|_| depth < MAX_DEPTH) {
            *rest = after;
            inner = Some(list(rest, depth + 1, dropped)?);
            *rest = rest.strip_prefix(')')?;
        }
        let name = element.split('<').next().unwrap_or(element);
        match inner {
            _ if element.is_empty() => {}
            _ if !is_harmless(name) => dropped.push(name),
            None => kept.push(element.to_owned()),
            Some(inner) if inner.is_empty() => {}
            Some(inner) => kept.push(format!("{element}({inner})")),
        }
        match rest.strip_prefix(',') {
            Some(after) => *rest = after,
            None => return Some(kept.join(",")),
        }
    }
}
