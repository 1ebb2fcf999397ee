//! Writes `driver.c`: the environment's moves, and what it sees in the source at each event.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write as _;

use indexmap::IndexSet;
use itertools::Itertools;
use relive_checker::{Action, Counterexample, Move, Write};
use relive_ir::{Module, Name, Type};
use relive_litmus::Pair;
use relive_spec::machine::EventKind;
use relive_spec::run::{Execution, Observation, PureCall, Route};
use relive_spec::trace::Datum;

use super::glue::{fits_word, is_passed};

/// What stands for poison. Counterexamples prefer small numbers, so this differs from the others.
const POISON: u8 = 0x5b;

pub(super) struct Driver<'a> {
    pub text: String,
    /// The symbols whose addresses it asks for, by their index here.
    pub globals: IndexSet<Name>,
    /// Whether it needs control at volatile and atomic accesses.
    pub sees_accesses: bool,
    /// What it cannot play.
    pub doubts: BTreeSet<String>,
    pair: Pair<'a>,
    /// The objects whose addresses it has learnt.
    known: HashSet<String>,
    /// The calls with which it learns those of globals.
    learning: String,
}

/// A C string literal. Octal escapes have a fixed length, and `?` could begin a trigraph.
fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.format(""))
}

fn is_access(seen: &Observation) -> bool {
    matches!(seen.kind, EventKind::Access { .. })
}

/// The bytes that a value in memory covers.
fn size_of(value: &Datum) -> i64 {
    match value {
        Datum::Int { bits, .. } => i64::from(bits / 8),
        _ => 8,
    }
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        pair: Pair<'a>,
        counterexample: &Counterexample,
        source: &Execution,
        target: &Execution,
    ) -> Driver<'a> {
        let acts = |turn: &Move| {
            !turn.writes.is_empty()
                || !turn.frees.is_empty()
                || !matches!(turn.action, Action::Return(_))
        };
        let mut moves = source.observations.iter().zip(&counterexample.environment);
        let ends_at_access = [source, target]
            .iter()
            .any(|it| it.observations.last().is_some_and(is_access));
        let mut driver = Driver {
            text: String::new(),
            globals: IndexSet::new(),
            sees_accesses: ends_at_access
                || moves.any(|(seen, turn)| is_access(seen) && acts(turn)),
            doubts: BTreeSet::new(),
            pair,
            known: HashSet::new(),
            learning: String::new(),
        };
        let set_up = driver.set_up(counterexample);
        let events = driver.events(counterexample, source, target);
        let pure_calls = source.pure_calls.iter().chain(&target.pure_calls);
        let pure_calls: String = pure_calls
            .map(|call| driver.pure_call(call))
            .unique()
            .collect();
        driver.text = format!(
            "/* The environment of one counterexample. `sh run.sh` builds it with each side. */\n\
             #define MAX_ARGUMENTS {}\n#include \"runtime.h\"\n\n\
             static void set_up(uint64_t *arguments) {{\n{}{set_up}}}\n\n\
             /* At each event: what the source shows there, and then the environment's move. */\n\
             static struct move play(int event, const char *what, const uint64_t *argument) {{\n  \
             switch (event) {{\n{events}  }}\n  return (struct move){{STOP}};\n}}\n\n\
             /* Each function without a body comes here. A call that only reads is no event. */\n\
             uint64_t relive_called(const char *what, const uint64_t *argument) {{\n\
             {pure_calls}{}  return event(what, argument);\n}}\n\n\
             void relive_access(void) {{ event(\"access\", 0); }}\n",
            counterexample.inputs.len() + 1,
            driver.learning,
            other_pure_calls(source, target),
        );
        driver
    }

    fn module(&self) -> &'a Module {
        self.pair.source.module()
    }

    /// The literal that names an object, if the driver can know where that is.
    fn object(&mut self, name: &str) -> Option<String> {
        if let Some(global) = name.strip_prefix('@')
            && self.known.insert(name.to_owned())
        {
            let copy = global.rsplit_once(" of thread ");
            let copy = copy.and_then(|(name, thread)| Some((name, thread.parse::<u8>().ok()?)));
            let (global, thread) = copy.unwrap_or((global, 0));
            let (index, name) = (self.globals.insert_full(global.into()).0, literal(name));
            let _ = writeln!(self.learning, "  learn_global({name}, {index}, {thread});");
        }
        (!name.starts_with('%') || self.known.contains(name)).then(|| literal(name))
    }

    fn address(&mut self, object: &str, offset: i64) -> Option<String> {
        Some(format!("at({}, {offset})", self.object(object)?))
    }

    /// A C expression for a value that the environment gives or uses.
    fn word(&mut self, value: &Datum) -> String {
        let word = match value {
            Datum::Int { bits: ..=64, value } => Some(format!("{value}ull")),
            Datum::Address { object, offset } => self.address(object, *offset),
            Datum::Null => Some("0".into()),
            Datum::Poison => Some(format!("{:#x}", u64::from_le_bytes([POISON; 8]))),
            _ => None,
        };
        word.unwrap_or_else(|| {
            self.doubts
                .insert(format!("The driver cannot give {value}, and gives zero."));
            "0".into()
        })
    }

    fn place(&mut self, object: &str, offset: i64) -> String {
        self.word(&Datum::Address {
            object: object.to_owned(),
            offset,
        })
    }

    fn set_up(&mut self, counterexample: &Counterexample) -> String {
        let mut text = String::new();
        for (index, input) in counterexample.inputs.iter().enumerate() {
            let _ = writeln!(text, "  arguments[{index}] = {};", self.word(&input.value));
        }
        for statement in counterexample
            .memory
            .iter()
            .flat_map(|it| self.stores(it))
            .collect_vec()
        {
            let _ = writeln!(text, "  {statement}");
        }
        text
    }

    fn stores(&mut self, write: &Write) -> Vec<String> {
        let (mut statements, mut at) = (Vec::new(), 0);
        while at < write.bytes.len() {
            let next = write.addresses.iter().find(|(index, _)| *index >= at);
            let (size, value) = match next {
                Some((index, address)) if *index == at => (8, self.word(address)),
                _ => {
                    let end = next
                        .map_or(write.bytes.len(), |(index, _)| *index)
                        .min(at + 8);
                    let bytes = write.bytes[at..end].iter();
                    let value = bytes.rfold(0, |word, byte| {
                        word << 8 | u64::from(byte.unwrap_or(POISON))
                    });
                    (end - at, format!("{value}ull"))
                }
            };
            let place = self.place(&write.object, write.offset as i64 + at as i64);
            statements.push(format!("store({place}, {size}, {value});"));
            at += size;
        }
        statements
    }

    fn events(
        &mut self,
        counterexample: &Counterexample,
        source: &Execution,
        target: &Execution,
    ) -> String {
        let (mut text, mut number) = (String::new(), 0);
        for (index, seen) in source.observations.iter().enumerate() {
            if is_access(seen) && !self.sees_accesses {
                continue;
            }
            let mut statements = self.sights(seen);
            match counterexample.environment.get(index) {
                Some(turn) => statements.extend(self.turn(turn)),
                None => {
                    statements.extend(self.memory(seen, target.observations.get(index)));
                    statements.push("break;".into());
                }
            }
            number += 1;
            let _ = writeln!(text, "  case {number}:\n    {}", statements.join("\n    "));
        }
        text
    }

    /// The C expression for a value of an event, and what to call it, if the driver is handed it.
    fn argument(&self, seen: &Observation, position: usize) -> Option<(String, String)> {
        let index = position.checked_sub(1)?;
        let (is_handed, what) = match seen.kind {
            EventKind::Return => (
                fits_word(&self.pair.source.function().return_type),
                "the result".into(),
            ),
            EventKind::Access { .. } => return None,
            _ => {
                let callee = self.module().function(seen.callee.as_ref()?)?;
                (
                    is_passed(callee.params.get(index)?),
                    format!("argument {position}"),
                )
            }
        };
        is_handed.then(|| (format!("argument[{index}]"), what))
    }

    fn sights(&mut self, seen: &Observation) -> Vec<String> {
        let what = match (&seen.kind, &seen.callee) {
            (EventKind::Return, _) => "return".into(),
            (EventKind::Unwind, _) => "unwind".into(),
            (EventKind::Access { .. }, callee) => {
                let doubt = "The driver does not see what is written to a stream.";
                self.doubts.extend(callee.as_ref().map(|_| doubt.into()));
                "access".into()
            }
            (EventKind::Call { .. }, Some(name)) => format!("call @{name}"),
            _ => {
                self.doubts.insert("The driver cannot play a call through a pointer, or a read-only call that never returns.".into());
                "a call that the driver cannot play".into()
            }
        };
        let mut statements = vec![format!("expect_event(what, {});", literal(&what))];
        for escape in &seen.escapes {
            let pointer = match &escape.route {
                _ if self.known.contains(&escape.object) => None,
                Route::Value(index) => self.argument(seen, seen.values[*index].0).map(|it| it.0),
                Route::Memory(Datum::Address { object, offset }) => self
                    .address(object, *offset)
                    .map(|it| format!("load({it}, 8)")),
                _ => None,
            };
            if let Some(pointer) = pointer {
                statements.push(format!(
                    "learn({}, {pointer} - {});",
                    literal(&escape.object),
                    escape.offset
                ));
                self.known.insert(escape.object.clone());
            }
        }
        for (position, value) in &seen.values {
            let argument = self.argument(seen, *position);
            statements
                .extend(argument.and_then(|(word, what)| self.expectation(&what, &word, value)));
        }
        statements
    }

    /// Poison and undef may be anything, so nothing is expected of them.
    fn expectation(&mut self, what: &str, word: &str, value: &Datum) -> Option<String> {
        let what = literal(what);
        match value {
            Datum::Int { bits: ..=64, .. } | Datum::Null => {
                Some(format!("expect_int({what}, {word}, {});", self.word(value)))
            }
            Datum::Address { object, offset } => Some(format!(
                "expect_address({what}, {word}, {}, {offset});",
                self.object(object)?
            )),
            _ => None,
        }
    }

    /// The two sides agree on memory until the last event, so it is compared only there.
    fn memory(&mut self, seen: &Observation, other: Option<&Observation>) -> Vec<String> {
        let bytes = |(place, value): &(Datum, Datum)| match place {
            Datum::Address { object, offset } => (0..size_of(value))
                .map(|at| (object.clone(), offset + at))
                .collect(),
            _ => Vec::new(),
        };
        let written: HashSet<_> = seen.memory.iter().flat_map(bytes).collect();
        // The environment's memory that only the target writes is still zero in the source.
        let theirs = other
            .iter()
            .flat_map(|it| &it.memory)
            .flat_map(bytes)
            .unique();
        let untouched = theirs.filter(|byte| !byte.0.starts_with('%') && !written.contains(byte));
        let untouched =
            untouched.map(|(object, offset)| (Datum::Address { object, offset }, Datum::int(8, 0)));
        let mut statements = Vec::new();
        for (place, value) in seen.memory.iter().cloned().chain(untouched) {
            if let Datum::Address { object, offset } = &place
                && let Some(address) = self.address(object, *offset)
            {
                let word = format!("load({address}, {})", size_of(&value));
                statements.extend(self.expectation(
                    &format!("the memory at {place}"),
                    &word,
                    &value,
                ));
            }
        }
        let placed = seen
            .objects
            .iter()
            .filter(|(name, size)| *size > 0 && self.known.contains(name));
        for ((one, size), (other, other_size)) in placed.tuple_combinations() {
            statements.push(format!(
                "expect_apart({}, {size}, {}, {other_size});",
                literal(one),
                literal(other)
            ));
        }
        statements
    }

    fn turn(&mut self, turn: &Move) -> Vec<String> {
        let mut statements: Vec<_> = turn.writes.iter().flat_map(|it| self.stores(it)).collect();
        statements.extend(
            turn.frees
                .iter()
                .map(|it| format!("relive_free((char *){});", self.place(it, 0))),
        );
        let action = match &turn.action {
            Action::Return(Some(value)) => format!("RETURN, {}", self.word(value)),
            Action::Resume { frame, thread } => {
                format!("RESUME, {}, {thread}", self.place(frame, 0))
            }
            Action::Destroy { frame, thread } => {
                format!("DESTROY, {}, {thread}", self.place(frame, 0))
            }
            Action::Unwind => "UNWIND".into(),
            _ => "RETURN".into(),
        };
        statements.push(format!("return (struct move){{{action}}};"));
        statements
    }

    /// A call that only reads is told from the others by its thread and its integer arguments.
    fn pure_call(&mut self, call: &PureCall) -> String {
        let params = self
            .module()
            .function(&call.callee)
            .into_iter()
            .flat_map(|it| it.params.iter().enumerate());
        let numbers =
            params.filter(|(_, param)| matches!(param.ty, Type::Int(..=64) | Type::Float(_)));
        let numbers = numbers
            .zip(&call.operands)
            .map(|((index, _), value)| format!(" && argument[{index}] == {}ull", *value as u64));
        let thread = call
            .thread
            .iter()
            .map(|thread| format!(" && thread == {thread}"));
        let (what, conditions) = (
            literal(&format!("call @{}", call.callee)),
            thread.chain(numbers).join(""),
        );
        format!(
            "  if (!strcmp(what, {what}){conditions}) return {};\n",
            self.word(&call.result)
        )
    }
}

/// Such calls give zero where the counterexample does not say.
fn other_pure_calls(source: &Execution, target: &Execution) -> String {
    let callees = source
        .pure_calls
        .iter()
        .chain(&target.pure_calls)
        .map(|it| &it.callee);
    let zero = |callee| {
        format!(
            "  if (!strcmp(what, {})) return 0;\n",
            literal(&format!("call @{callee}"))
        )
    };
    callees.unique().map(zero).collect()
}
