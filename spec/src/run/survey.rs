//! What a replay notes so that a native program can play its environment.

use std::collections::BTreeMap;

use super::interpreter::Interpreter;
use super::{Observation, PureCall};
use crate::machine::{Cell, Event, ObjectId};
use crate::model::Identity;
use crate::trace::{Datum, Life};
use relive_term::{Op, Part, Scalar, Term, Unknown};

/// Of a run of bytes that was filled or copied, this many are listed.
const MAX_LISTED: u64 = 64;

impl Interpreter<'_> {
    /// Lists the memory that the environment can read at this event, given the objects it knows.
    pub(super) fn survey(&self, event: &Event, known: &[ObjectId], seen: &mut Observation) {
        let reads_all = event.powers.memory.other.reads();
        for &id in known {
            let (object, name) = (&self.state.objects[&id], self.program.object_name(id));
            let is_frame = self.handles.iter().any(|it| it.origin == id.origin());
            let mut arguments = event.args.iter().filter(|it| it.access.reads());
            let is_read = reads_all || arguments.any(|it| self.pointee(it.value) == Some(id));
            if !object.is_alive() || object.freed.is_true() {
                continue;
            }
            let (mut at, len) = self.visible(id, is_frame);
            let len = len.as_word().unwrap_or(0);
            if !is_frame && object.block().is_none() {
                seen.objects.push((name.clone(), len));
            }
            if !is_read
                || object
                    .frame
                    .is_some_and(|it| it.promise.life != Life::Alive)
            {
                continue;
            }
            for cell in object.contents.cells(Term::word(at), len) {
                for (offset, value) in self.values_in(cell) {
                    let (object, offset) = (name.clone(), (at + offset) as i64);
                    seen.memory.push((Datum::Address { object, offset }, value));
                }
                at += cell.size();
            }
        }
        let written = self
            .state
            .outside
            .writes()
            .0
            .into_iter()
            .filter(|_| reads_all);
        let written = written.filter_map(|(address, len)| address.as_word().zip(len.as_word()));
        let mut newest = BTreeMap::<u64, u64>::new();
        for (address, len) in written {
            let before = newest.range(..address.saturating_add(len)).next_back();
            if before.is_none_or(|(start, len)| start.saturating_add(*len) <= address) {
                newest.insert(address, len);
            }
        }
        for (address, len) in newest {
            let cell = match len {
                ..=8 => Cell::Value(self.state.outside.load(Term::word(address), len), None),
                _ => Cell::region(len, self.state.outside, Term::word(address)),
            };
            for (offset, value) in self.values_in(cell) {
                let place = Scalar::defined(Term::word(address.wrapping_add(offset)));
                seen.memory.push((self.datum(&place.into()), value));
            }
        }
    }

    fn values_in(&self, cell: Cell) -> Vec<(u64, Datum)> {
        let piece = |offset, len| (offset, self.datum(&cell.slice(offset, len).scalar().into()));
        match cell {
            Cell::Region { memory, .. } if memory.op() == Op::Uninitialised => Vec::new(),
            Cell::Value(value, _) if value.size() <= 8 => vec![piece(0, value.size())],
            _ => (0..cell.size().min(MAX_LISTED))
                .map(|offset| piece(offset, 1))
                .collect(),
        }
    }

    /// A step that asked whether a call is undefined, or what it gives, made one that only reads.
    pub(super) fn note_pure_call(&mut self) {
        let consulted = self.world.consulted.take();
        let is_outcome = |unknown: &&Term| {
            matches!(
                unknown.kind(),
                Some(Unknown::CallResult(Part::Bits) | Unknown::CallUndefined)
            )
        };
        let outcome = consulted
            .iter()
            .find(is_outcome)
            .filter(|_| self.scenario.replays.is_some());
        let Some(operands) = outcome.map(|it| it.args()) else {
            return;
        };
        let mut rest = operands
            .iter()
            .skip_while(|&&it| !self.state.layout.is_address(it));
        let Some((callee, _)) = rest.next().and_then(|&it| self.world.global_at(it)) else {
            return;
        };
        let has_threads = self.world.model.threads.identity == Identity::MayChange;
        let thread = operands[0]
            .value()
            .filter(|&thread| has_threads || thread != 0);
        let result = self
            .execution
            .trace
            .last()
            .and_then(|step| step.value.clone());
        self.execution.pure_calls.push(PureCall {
            callee: callee.to_string(),
            thread: thread.map(|thread| thread as u32),
            operands: rest.filter_map(|it| it.value()).collect(),
            result: result.unwrap_or(Datum::Null),
        });
    }
}
