//! Z3 checks every rewrite and inference on seeded random terms.
//!
//! A case builds terms one operation at a time: through the constructors, and raw, by giving the same
//! operands to Z3's own operator. Z3 must find the two equal, which tests the encoding too.
//!
//! Most operands have at most eight bits, addresses lie near zero, and a value that may be undef has two possible
//! values. The encoding of unknown functions, and of further uses of undef, is tested only through verdicts.

mod facts;
mod memory;
mod operations;
mod uses;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use z3::SatResult;
use z3::ast::{Ast, BV, Bool};

use super::smt::{Builder, Encoder, constant};
use super::*;

/// Each rewrite must have taken part in this many proofs.
const LEAST_PROOFS: u32 = 3;
/// Z3 gives up on a claim after this much work, which is the same on every machine.
const RESOURCE_LIMIT: u32 = 100_000;

type Check = fn(&mut Case);

/// Kinds of case, and how many of each make a round.
const KINDS: [(Check, u64); 5] = [
    (operations::check, 6),
    (memory::check, 1),
    (facts::check, 3),
    (facts::check_spans, 1),
    (uses::check, 3),
];
const ROUNDS: u64 = 100;

thread_local! {
    /// The rewrites used since [`Case::begin`].
    static USED: RefCell<Vec<&'static str>> = RefCell::default();
}

pub(super) fn note(name: &'static str) {
    USED.with_borrow_mut(|used| used.push(name));
}

#[derive(Default)]
struct Tally {
    /// For each rewrite, the number of proofs that it took part in.
    proofs: BTreeMap<&'static str, u32>,
    proved: u32,
    undecided: u32,
}

struct Case<'t> {
    seed: u64,
    random: Rng,
    /// The terms that serve as operands.
    pool: Vec<Term>,
    encoder: Encoder,
    builder: Builder,
    solver: z3::Solver,
    /// Unknowns that the solver is to read as these expressions.
    defined: Vec<(BV, BV)>,
    /// The solver knows the roles of this many terms.
    told: usize,
    tally: &'t mut Tally,
}

impl Case<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn raw(&mut self, term: Term) -> BV {
        let expr = self.encoder.vector(term);
        self.builder.extend(self.encoder.take_nodes());
        self.builder.vector(expr)
    }

    fn holds(&mut self, term: Term) -> Bool {
        let expr = self.encoder.boolean(term);
        self.builder.extend(self.encoder.take_nodes());
        self.builder.boolean(expr)
    }

    fn expanded<T: Ast>(&self, raw: &T) -> T {
        raw.substitute(&Vec::from_iter(
            self.defined.iter().map(|(old, new)| (old, new)),
        ))
    }

    fn define(&mut self, unknown: Term, value: BV) {
        let definition = (self.raw(unknown), self.expanded(&value));
        self.defined.push(definition);
    }

    fn assume(&self, formula: &Bool) {
        self.solver.assert(self.expanded(formula));
    }

    /// Forgets the rewrites so far, on which the next proof does not rest.
    fn begin(&self) {
        USED.take();
    }

    /// Tells the solver what the roles of new unknowns mean, and gives all new bit vectors.
    fn new_terms(&mut self) -> Vec<Term> {
        let new = (self.told..population()).map(|id| Term(id as u32));
        let new: Vec<_> = new.filter(|it| it.sort() != Sort::Memory).collect();
        self.told = population();
        for &term in &new {
            let role = match term.op() {
                Op::Read(Lane::Origin) => term.arg(0).role(),
                _ => term.role(),
            };
            let (low, high, trailing_zeros) = match role {
                Some(
                    Role::AtMost(high)
                    | Role::Memory {
                        origins: Some(high),
                        ..
                    },
                ) => (0, high.into(), 0),
                Some(Role::Window) => (1 << 22, (1 << 23) - 1, 0),
                Some(Role::Address {
                    align_log2, size, ..
                }) => (1, (last_address() - size).into(), align_log2.into()),
                _ => continue,
            };
            let meaning = within(
                &self.raw(term),
                Bounds {
                    low,
                    high,
                    trailing_zeros,
                },
            );
            self.assume(&meaning);
        }
        new
    }

    /// Values with which `formula` holds, if there are any. An error if Z3 gives up.
    fn model(&mut self, formula: &Bool) -> Result<Option<z3::Model>, ()> {
        self.solver.push();
        self.assume(formula);
        let answer = match self.solver.check() {
            SatResult::Unknown => Err(()),
            SatResult::Unsat => Ok(None),
            SatResult::Sat => Ok(self.solver.get_model()),
        };
        self.solver.pop(1);
        answer
    }

    /// Proves claims, each about a term, and the bounds of all new terms.
    fn prove(&mut self, mut claims: Vec<(Term, Bool)>) {
        let mut used = USED.take();
        used.sort();
        used.dedup();
        for term in self.new_terms() {
            if term.bounds()
                == (Bounds {
                    low: 0,
                    high: mask(term.width()),
                    trailing_zeros: 0,
                })
            {
                continue;
            }
            claims.push((term, within(&self.raw(term), term.bounds())));
        }
        let all: Vec<_> = claims.iter().map(|claim| &claim.1).collect();
        match self.model(&Bool::and(&all).not()) {
            Err(()) => self.tally.undecided += 1,
            Ok(None) => {
                self.tally.proved += 1;
                for name in used {
                    *self.tally.proofs.entry(name).or_default() += 1;
                }
            }
            Ok(Some(model)) => {
                claims.retain(|claim| {
                    model
                        .eval(&self.expanded(&claim.1), true)
                        .unwrap()
                        .as_bool()
                        != Some(true)
                });
                let (seed, (term, claim)) = (self.seed, &claims[0]);
                panic!("seed {seed}, after {used:?}, of {term:?}:\n{claim}\nfails for\n{model}");
            }
        }
    }

    fn prove_equal(&mut self, pairs: impl IntoIterator<Item = (Term, BV)>) {
        let claims = pairs
            .into_iter()
            .map(|(term, raw)| (term, self.raw(term).eq(raw)));
        let claims = claims.collect();
        self.prove(claims);
    }
}

fn within(value: &BV, bounds: Bounds) -> Bool {
    let [low, high, zeros, none] = [bounds.low, bounds.high, mask(bounds.trailing_zeros), 0]
        .map(|it| constant(value.get_size(), it));
    Bool::and(&[
        value.bvuge(low),
        value.bvule(high),
        value.bvand(zeros).eq(none),
    ])
}

/// The strings of the form `group.case` in the source of this crate.
fn names() -> Vec<String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    let files = folder.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    let is_word = |it: &str| !it.is_empty() && it.bytes().all(|c| matches!(c, b'a'..=b'z' | b'-'));
    let is_name = |it: &&str| {
        it.split_once('.')
            .is_some_and(|(a, b)| is_word(a) && is_word(b))
    };
    let source: String = files.collect();
    source.split('"').filter(is_name).map(Into::into).collect()
}

#[test]
fn z3_agrees_with_every_rewrite_and_inference() {
    let seconds = std::env::var("RELIVE_CAMPAIGN_SECONDS").map_or(0, |it| it.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut limit = z3::Params::new();
    limit.set_u32("rlimit", RESOURCE_LIMIT);
    let (mut tally, mut seed) = (Tally::default(), 0);
    for round in (0..).take_while(|&round| round < ROUNDS || Instant::now() < end) {
        for check in KINDS
            .iter()
            .flat_map(|&(check, count)| (0..count).map(move |_| check))
        {
            seed += 1;
            let mut case = Case {
                seed,
                random: Rng::with_seed(seed),
                pool: Vec::new(),
                encoder: Encoder::default(),
                builder: Builder::default(),
                solver: z3::Solver::new_for_logic("QF_UFBV").unwrap(),
                defined: Vec::new(),
                told: 0,
                tally: &mut tally,
            };
            case.solver.set_params(&limit);
            case.begin();
            scope_with(addressing(round), || check(&mut case));
        }
    }
    let Tally {
        proofs,
        proved,
        undecided,
    } = tally;
    let mut names = names();
    println!(
        "{} names, {seed} cases, {proved} proofs, {undecided} undecided: {proofs:?}",
        names.len()
    );
    assert!(
        proofs.keys().all(|used| names.iter().any(|it| it == used)),
        "a name is malformed"
    );
    names.retain(|name| {
        proofs
            .get(&**name)
            .is_none_or(|&count| count < LEAST_PROOFS)
    });
    assert!(names.is_empty(), "hardly reached: {names:?}");
    assert!(undecided < proved / 50, "{undecided} claims are undecided");
}

/// Each width of a word and each order of bytes has its turn.
fn addressing(round: u64) -> Addressing {
    Addressing {
        word_bits: [64, 32, 16][round as usize % 3],
        byte_order: [ByteOrder::LowestFirst, ByteOrder::HighestFirst][round as usize % 2],
    }
}

#[test]
fn the_bytes_of_a_value_rejoin_to_that_value() {
    scope(|| {
        let value =
            Symbol::new(Unknown::Variable, 0, Role::Any).of_width(32) + Term::constant(32, 5);
        let bytes = [0, 1, 2, 3].map(|index| Scalar::defined(value).bytes(index, 1));
        assert_eq!(Scalar::join(&bytes).bits, value);
    });
}

#[test]
fn an_ill_sorted_term_cannot_be_built_even_if_it_would_fold() {
    let attempts: [fn(Term, Term, Term) -> Term; 14] = [
        |byte, word, _| byte + word,
        |byte, word, _| byte * word.like(0),
        |byte, word, _| byte & word.like(0),
        |byte, word, _| byte.ult(word.like(0)),
        |byte, word, _| Term::boolean(true).select(byte, word),
        |byte, word, _| byte.like(1).select(word, word),
        |byte, _, _| Term::all([byte]),
        |byte, _, _| byte.like(0).extract(4, 8),
        |_, word, _| word.zero_extend(8),
        |byte, word, _| Term::concat([word, word, byte]),
        |_, _, memory| memory.equals(memory),
        |_, word, _| word.byte(word).bits,
        |byte, _, memory| memory.byte(byte).bits,
        |byte, word, memory| memory.store(word, Scalar::defined(byte.truncate(7))),
    ];
    for (index, attempt) in attempts.into_iter().enumerate() {
        let unknown = |width| Symbol::fresh(Unknown::Variable, Role::Any).of_width(width);
        let build = || scope(|| attempt(unknown(8), unknown(64), Term::uninitialised()).id());
        let panic = std::panic::catch_unwind(build).expect_err(&format!("attempt {index}"));
        assert!(
            panic
                .downcast_ref::<String>()
                .unwrap()
                .starts_with("ill-sorted")
        );
    }
}
