//! Seeded fuzzing: damaged IR is either refused with a message, or read as a module that survives printing.
//!
//! `RELIVE_CAMPAIGN_SECONDS=600 cargo test -p relive-ir fuzz -- --nocapture` runs it for that long.

use std::time::{Duration, Instant};

use fastrand::Rng;
use relive_ir::{Module, ParseError, decode, parse, parse_diff};

use crate::samples;

const QUICK_CASES: u64 = 4000;

const SNIPPETS: [&str; 30] = [
    "\"",
    "\\",
    "(",
    ")",
    "{",
    "}",
    "[",
    "<",
    "*",
    ",",
    "!",
    "#0",
    "%0",
    "%\"",
    ":",
    "\r",
    "\0",
    "é",
    "\u{FEFF}",
    "...",
    "\n```\n",
    "\n-",
    "\n+",
    "\n@@ -3 +3 @@\n",
    "/*",
    " void ",
    " i1 ",
    "-1",
    "0x",
    "18446744073709551616",
];

/// Whole small files, and single functions of the others.
fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for sample in samples() {
        let functions = sample
            .text
            .split("\ndefine ")
            .skip(1)
            .filter_map(|rest| rest.split_once("\n}"));
        let functions = functions
            .map(|(function, _)| format!("define {function}\n}}\n"))
            .filter(|text| text.len() < 3000);
        if sample.name.starts_with("every_construct") {
            seeds.extend(
                functions
                    .chain([sample.text.clone()])
                    .flat_map(|text| vec![text; 20]),
            );
        } else {
            seeds.extend(functions.take(8));
        }
    }
    seeds
}

/// A random run of `text` between two separators.
fn piece(rng: &mut Rng, text: &[u8], separators: &[u8]) -> std::ops::Range<usize> {
    let at = rng.usize(..=text.len());
    let start = text[..at]
        .iter()
        .rposition(|byte| separators.contains(byte))
        .map_or(0, |found| found + 1);
    let len = text[at..]
        .iter()
        .position(|byte| separators.contains(byte))
        .unwrap_or(text.len() - at);
    start..at + len
}

fn damage(rng: &mut Rng, text: &mut Vec<u8>, donor: &[u8]) {
    let separators: &[u8] = if rng.u8(..3) == 0 { b"\n" } else { b" \n,()" };
    let target = piece(rng, text, separators);
    let (range, replacement) = match rng.u8(..16) {
        0..=2 => (target, Vec::new()),
        3..=7 => (target, text[piece(rng, text, separators)].to_vec()),
        8..=10 => (target, donor[piece(rng, donor, separators)].to_vec()),
        11 | 12 => (
            target.end..target.end,
            SNIPPETS[rng.usize(..SNIPPETS.len())].into(),
        ),
        13 => (
            target.start..text.len().min(target.start + 1),
            vec![rng.u8(..)],
        ),
        14 => (0..piece(rng, text, b"\n").start, Vec::new()),
        _ => (target.start..text.len(), Vec::new()),
    };
    text.splice(range, replacement);
}

fn modules_in(bytes: &[u8]) -> Result<Vec<Module>, ParseError> {
    let text = decode(bytes, "fuzz.ll")?;
    Ok(match parse_diff(text, "fuzz.ll")? {
        Some(diff) => vec![diff.before, diff.after],
        None => vec![parse(text, "fuzz.ll")?],
    })
}

/// Checks one input, and says whether it was read.
fn check(bytes: &[u8]) -> bool {
    let modules =
        modules_in(bytes).inspect_err(|error| assert!(error.render(false).starts_with("error: ")));
    for module in modules.iter().flatten() {
        let printed = module.to_string();
        let again =
            parse(&printed, "printed.ll").unwrap_or_else(|error| panic!("{}", error.render(false)));
        assert_eq!(again.to_string(), printed);
        for function in module.definitions() {
            assert_eq!(module.verify(function), Ok(()));
            assert_eq!(
                module.fingerprint(function),
                again.fingerprint(&again.functions[&function.name])
            );
            for local in &function.locals {
                assert!(
                    module
                        .alloc_size(&local.ty)
                        .is_none_or(|size| Some(size) >= module.store_size(&local.ty))
                );
            }
        }
    }
    modules.is_ok()
}

#[test]
fn damaged_ir_is_refused_or_read_faithfully() {
    let campaign = std::env::var("RELIVE_CAMPAIGN_SECONDS").ok();
    let deadline = campaign.map(|seconds| {
        Instant::now() + Duration::from_secs(seconds.parse().expect("a whole number of seconds"))
    });
    let seeds = seeds();
    let (mut cases, mut read) = (0, 0);
    while cases < QUICK_CASES || deadline.is_some_and(|deadline| Instant::now() < deadline) {
        let mut rng = Rng::with_seed(cases);
        let mut text = seeds[rng.usize(..seeds.len())].clone().into_bytes();
        for _ in 0..rng.u8(1..4) {
            let donor = seeds[rng.usize(..seeds.len())].as_bytes();
            damage(&mut rng, &mut text, donor);
        }
        match std::panic::catch_unwind(|| check(&text)) {
            Ok(was_read) => read += u64::from(was_read),
            Err(_) => panic!(
                "case {cases} failed on:\n{}",
                String::from_utf8_lossy(&text)
            ),
        }
        cases += 1;
    }
    println!("{cases} inputs, of which {read} were read");
    assert!(
        (cases / 20..cases / 2).contains(&read),
        "too few inputs reach the printer, or too few the errors"
    );
}
