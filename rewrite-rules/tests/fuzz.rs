//! Seeded fuzzing: a damaged rule file is either read, or refused with a message at one of its lines.
//!
//! `RELIVE_CAMPAIGN_SECONDS=600 cargo test -p relive-rules fuzz:: -- --nocapture` runs it for that long.

use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use relive_rules::Catalogue;

const QUICK_CASES: u64 = 4000;

const SNIPPETS: [&str; 16] = [
    "{",
    "}",
    "(",
    ",",
    ";",
    "\"",
    "%",
    "=>",
    "#",
    "\r",
    "\0",
    "é",
    "\u{FEFF}",
    "\n```\n",
    "-1",
    "18446744073709551616",
];

/// Each shipped rule, as a file of its own.
fn seeds() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules");
    let mut seeds = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let rules = text.split("\n\n").filter(|part| part.contains("rule "));
        seeds.extend(rules.map(|rule| format!("version 1\n{rule}\n")));
    }
    seeds.sort();
    seeds
}

fn words(text: &str) -> Vec<&str> {
    text.split_inclusive([' ', '\n', ',', ';']).collect()
}

fn damaged(rng: &mut Rng, seeds: &[String]) -> String {
    let mut text = words(rng.choice(seeds).unwrap());
    for _ in 0..rng.u8(1..4) {
        let (donor, at) = (words(rng.choice(seeds).unwrap()), rng.usize(..text.len()));
        match rng.u8(..8) {
            0 | 1 => text[at] = "",
            2 | 3 => text[at] = *rng.choice(&text).unwrap(),
            4 => text[at] = rng.choice(donor).unwrap(),
            5 => text.insert(at, rng.choice(SNIPPETS).unwrap()),
            6 => drop(text.splice(at.., donor[rng.usize(..donor.len())..].to_vec())),
            _ => text.truncate(at + 1),
        }
    }
    text.concat()
}

/// Checks one input, and says whether it was read.
fn check(text: &str) -> bool {
    let result = Catalogue::default().add_text("fuzz.rules".as_ref(), text);
    if let Err(error) = &result {
        assert!(error.render(false).starts_with("error: "));
        let lines = 1..=text.replace("\r\n", "\n").split(['\n', '\r']).count();
        assert!(error.line().is_none_or(|at| lines.contains(&at)));
    }
    result.is_ok()
}

#[test]
fn a_damaged_rule_is_read_or_refused() {
    let campaign = std::env::var("RELIVE_CAMPAIGN_SECONDS").ok();
    let deadline = campaign.map(|seconds| {
        Instant::now() + Duration::from_secs(seconds.parse().expect("a whole number of seconds"))
    });
    let seeds = seeds();
    let (mut cases, mut read) = (0, 0);
    while cases < QUICK_CASES || deadline.is_some_and(|deadline| Instant::now() < deadline) {
        let text = damaged(&mut Rng::with_seed(cases), &seeds);
        match std::panic::catch_unwind(|| check(&text)) {
            Ok(was_read) => read += u64::from(was_read),
            Err(_) => panic!("case {cases} failed on:\n{text}"),
        }
        cases += 1;
    }
    println!("{cases} inputs, of which {read} were read");
    assert!(
        (cases / 20..cases * 3 / 4).contains(&read),
        "too few inputs are read, or too few refused"
    );
}
