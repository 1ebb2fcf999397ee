//! Refinement by brute force.
//!
//! A [`Position`] holds one execution of the target, and every execution of the source that the
//! environment cannot yet tell from it. The target refines the source if no moves of the
//! environment leave that set empty. Positions recur, so loops need no bound.

use relive_spec::model::{Identity, Model};
use rustc_hash::FxHashSet;

use super::run::{ADDRESSES, Code, DEFINED, Pointer, State, Step, Undefined};
use super::{Byte, Call, Local, Place, Program, Statement};

/// The oracle gives up once it has looked at this many states of the source.
const MAX_WORK: usize = 500_000;
/// A hand-off in a loop can stack up activations without end. The oracle follows this many.
const MAX_OVERTAKEN: usize = 2;
/// What the environment may supply.
const INPUTS: [Byte; 4] = [DEFINED[0], DEFINED[1], DEFINED[2], Byte::Poison];

/// Both sides, stopped at an event.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    target: State,
    sources: Vec<State>,
}

/// The environment has seen the target do what the source cannot.
struct Caught;

struct Game<'a> {
    source: Code<'a>,
    target: Code<'a>,
    /// The environment leaves alone what neither side looks at.
    used: Vec<Place>,
    asks_thread: bool,
    model: &'a Model,
    /// No move has been left out.
    is_complete: bool,
    seen: FxHashSet<Position>,
    open: Vec<Position>,
    work: usize,
}

/// Whether `target` refines `source`, unless there are too many positions.
pub(crate) fn refines(source: &Program, target: &Program, model: &Model) -> Option<bool> {
    let mut game = Game {
        source: Code::new(source, model),
        target: Code::new(target, model),
        used: [Place::Global, Place::Pointee]
            .into_iter()
            .filter(|&it| source.accesses(it) || target.accesses(it))
            .collect(),
        asks_thread: source.asks_thread() || target.asks_thread(),
        model,
        is_complete: true,
        seen: FxHashSet::default(),
        open: Vec::new(),
        work: 0,
    };
    match game.play() {
        Ok(()) => (game.is_complete && game.open.is_empty()).then_some(true),
        Err(Caught) => Some(false),
    }
}

fn byte_refines(source: Byte, target: Byte) -> bool {
    match source {
        Byte::Poison => true,
        Byte::Undef => target != Byte::Poison,
        Byte::Is(_) => source == target,
    }
}

impl Position {
    fn with(&self, change: impl Fn(&mut State)) -> Position {
        let mut changed = self.clone();
        (changed.sources.iter_mut().chain([&mut changed.target])).for_each(change);
        changed
    }

    /// Keeping the same pointer twice gives the environment nothing new.
    fn forget_repeated_pointer(self) -> Position {
        let Some(last) = self.target.kept.len().checked_sub(1) else {
            return self;
        };
        let states = || self.sources.iter().chain([&self.target]);
        if (0..last).any(|earlier| states().all(|it| it.kept[earlier] == it.kept[last])) {
            return self.with(|state| state.kept.truncate(last));
        }
        self
    }
}

/// Each of `positions`, with each of `choices` made on both sides.
fn vary<T: Copy>(
    positions: &[Position],
    choices: &[T],
    choose: impl Fn(&mut State, T),
) -> Vec<Position> {
    let varied = positions.iter().flat_map(|position| {
        (choices.iter()).map(|&choice| position.with(|state| choose(state, choice)))
    });
    varied.collect()
}

impl Game<'_> {
    fn play(&mut self) -> Result<(), Caught> {
        for position in self.entries() {
            self.advance(position)?;
        }
        while self.work < MAX_WORK
            && let Some(position) = self.open.pop()
        {
            self.write_memory(&position)?;
            let mut replies = self.coroutine_moves(&position)?;
            replies.extend(self.replies(&position));
            for reply in replies {
                self.advance(reply)?;
            }
        }
        Ok(())
    }

    fn entries(&self) -> Vec<Position> {
        let layouts = (0..ADDRESSES).flat_map(|a| (0..ADDRESSES).map(move |b| [a, b]));
        let sources: Vec<_> = layouts.filter_map(|it| self.source.entry(it)).collect();
        // The source may take any addresses, so for the target only equality matters.
        let targets = [[0, 0], [0, 1]].map(|layout| self.target.entry(layout));
        let position = |target| Position {
            target,
            sources: sources.clone(),
        };
        let mut all: Vec<_> = targets.into_iter().flatten().map(position).collect();
        all = vary(&all, &INPUTS, |state, byte| state.registers[0] = byte);
        all = vary(&all, &INPUTS, |state, byte| state.registers[1] = byte);
        if self.used.contains(&Place::Global) {
            all = vary(&all, &INPUTS, |state, byte| state.global = byte);
        }
        self.on_any_thread(self.with_any_pointer(all))
    }

    fn on_any_thread(&self, positions: Vec<Position>) -> Vec<Position> {
        if !self.asks_thread {
            return positions;
        }
        let results: Vec<_> = INPUTS.map(Some).into_iter().chain([None]).collect();
        vary(&positions, &results, |state, id| state.thread_id = id)
    }

    /// Any pointer but one to a local.
    fn with_any_pointer(&self, positions: Vec<Position>) -> Vec<Position> {
        if !self.used.contains(&Place::Pointee) {
            return positions;
        }
        let kinds = [Pointer::Outside, Pointer::OutsideConstant];
        let mut all = vary(&positions, &kinds, |state, kind| state.pointer = kind);
        all = vary(&all, &INPUTS, |state, byte| state.outside = byte);
        let others = [Pointer::Dangling, Pointer::Global];
        let others = &others[..1 + usize::from(self.used.contains(&Place::Global))];
        all.extend(vary(&positions, others, |state, to| state.pointer = to));
        all
    }

    /// Runs both sides to their next event.
    fn advance(&mut self, position: Position) -> Result<(), Caught> {
        let Ok(mut sources) = self.source.run(position.sources) else {
            return Ok(());
        };
        let mut targets = self.target.run(vec![position.target]).or(Err(Caught))?;
        for (code, states) in [(&self.source, &mut sources), (&self.target, &mut targets)] {
            for state in states {
                if let Some(Call::Escape(local)) = code.call(state) {
                    state.kept.push(local);
                }
            }
        }
        for target in targets {
            let sources = sources.clone();
            self.look(Position { target, sources })?;
        }
        Ok(())
    }

    /// Drops the executions of the source that look different from the target's.
    fn look(&mut self, mut position: Position) -> Result<(), Caught> {
        let Position { target, sources } = &mut position;
        self.work += sources.len();
        sources.retain(|it| self.same_event(it, target) && self.same_memory(it, target));
        if sources.is_empty() {
            return Err(Caught);
        }
        if !self.has_finished(&position) || !position.target.overtaken.is_empty() {
            position.sources.sort();
            position.sources.dedup();
            let position = position.forget_repeated_pointer();
            if self.seen.insert(position.clone()) {
                self.open.push(position);
            }
        }
        Ok(())
    }

    /// If so, entering the coroutine may be undefined in the source, which excuses anything.
    fn has_finished(&self, position: &Position) -> bool {
        (position.sources.iter()).any(|source| self.source.has_finished(source))
    }

    fn same_event(&self, source: &State, target: &State) -> bool {
        let address = |state: &State, local: Local| state.locals[local].address;
        match (&self.source.steps[source.pc], &self.target.steps[target.pc]) {
            (Step::Finish, Step::Finish) => {
                self.source.is_coroutine || byte_refines(source.registers[0], target.registers[0])
            }
            (Step::Finish | Step::Simple(Statement::Suspend), Step::Simple(Statement::Suspend))
            | (Step::Simple(Statement::HandOff(_)), Step::Simple(Statement::HandOff(_)))
            | (Step::AskToRepeat(_), Step::AskToRepeat(_)) => true,
            _ => match self.source.call(source).zip(self.target.call(target)) {
                Some((Call::Observe(s), Call::Observe(t))) => {
                    byte_refines(source.value(s), target.value(t))
                }
                Some((Call::Escape(s), Call::Escape(t))) => {
                    address(source, s) == address(target, t)
                }
                Some(
                    (Call::Lend(_), Call::Lend(_))
                    | (Call::Input(_), Call::Input(_))
                    | (Call::Recall, Call::Recall),
                ) => true,
                _ => false,
            },
        }
    }

    fn same_memory(&self, source: &State, target: &State) -> bool {
        let mut reached = reachable(&self.source, source).zip(reachable(&self.target, target));
        let same_local = |((is_kept, s), (_, t)): ((bool, Local), (bool, Local))| {
            let (s, t) = (source.locals[s], target.locals[t]);
            let same_address = !is_kept || s.address == t.address;
            !s.alive || (t.alive && same_address && byte_refines(s.byte, t.byte))
        };
        byte_refines(source.global, target.global)
            && byte_refines(source.outside, target.outside)
            && reached.all(same_local)
    }

    /// One write, or one `free`, after which the environment still has control.
    fn write_memory(&mut self, position: &Position) -> Result<(), Caught> {
        let owns_pointee =
            self.used.contains(&Place::Pointee) && position.target.pointer == Pointer::Outside;
        for byte in INPUTS {
            if self.used.contains(&Place::Global) {
                self.look(position.with(|state| state.global = byte))?;
            }
            if owns_pointee {
                self.look(position.with(|state| state.outside = byte))?;
            }
            for at in 0..reachable(&self.target, &position.target).count() {
                let write = |code: &Code, state: &mut State| {
                    let (_, local) = reachable(code, state).nth(at).unwrap();
                    state.store(Pointer::Local(local), byte)
                };
                if let Some(next) = self.after(position, write)? {
                    self.look(next)?;
                }
            }
        }
        if owns_pointee {
            self.look(position.with(|state| state.pointer = Pointer::Dangling))?;
        }
        Ok(())
    }

    /// The position after a move, unless that is undefined in the source.
    fn after(
        &self,
        position: &Position,
        make: impl Fn(&Code, &mut State) -> Result<(), Undefined>,
    ) -> Result<Option<Position>, Caught> {
        let mut next = position.clone();
        if (next.sources.iter_mut()).any(|source| make(&self.source, source).is_err()) {
            return Ok(None);
        }
        make(&self.target, &mut next.target).or(Err(Caught))?;
        Ok(Some(next))
    }

    /// Destroying, re-entering, and returning to an activation that was overtaken.
    fn coroutine_moves(&mut self, position: &Position) -> Result<Vec<Position>, Caught> {
        let (mut moves, depth) = (Vec::new(), position.target.overtaken.len());
        let destroy = |code: &Code, state: &mut State| {
            code.destroy(state);
            Ok(())
        };
        match self.target.steps[position.target.pc] {
            Step::Finish | Step::Simple(Statement::Suspend) => {
                if depth > 0 {
                    moves.extend(self.after(position, |_, state| state.catch_up())?);
                }
                if !self.has_finished(position) {
                    moves.extend(self.after(position, destroy)?);
                }
            }
            Step::Simple(Statement::HandOff(_)) if self.model.coroutine.reentry => {
                match self.after(position, |code, state| code.overtake(state))? {
                    Some(_) if depth == MAX_OVERTAKEN => self.is_complete = false,
                    Some(entered) => {
                        moves.extend(self.after(&entered, destroy)?);
                        moves.extend(self.resumed(vec![entered]));
                    }
                    None => {}
                }
            }
            _ => {}
        }
        Ok(moves)
    }

    fn resumed(&self, positions: Vec<Position>) -> Vec<Position> {
        match self.model.threads.identity == Identity::MayChange {
            true => self.on_any_thread(positions),
            false => positions,
        }
    }

    /// The ways of returning from a call, or of resuming at a suspend.
    fn replies(&self, position: &Position) -> Vec<Position> {
        if self.has_finished(position) {
            return Vec::new();
        }
        let reply = |answer: &dyn Fn(&Step, &mut State)| {
            let mut next = position.clone();
            let sources = next.sources.iter_mut().map(|it| (&self.source, it));
            for (code, state) in sources.chain([(&self.target, &mut next.target)]) {
                state.pc += 1;
                answer(&code.steps[state.pc - 1], state);
            }
            next
        };
        let plain = vec![reply(&|_, _| ())];
        match self.target.steps[position.target.pc] {
            Step::AskToRepeat(_) => {
                let again = reply(&|step, state| {
                    if let Step::AskToRepeat(head) = *step {
                        state.pc = head;
                    }
                });
                plain.into_iter().chain([again]).collect()
            }
            Step::Simple(Statement::Call(Call::Input(_))) => Vec::from(INPUTS.map(|byte| {
                reply(&|step, state| {
                    if let Step::Simple(&Statement::Call(Call::Input(to))) = *step {
                        state.registers[to] = byte;
                    }
                })
            })),
            Step::Simple(Statement::Call(Call::Recall)) => {
                let kept: Vec<_> = (0..position.target.kept.len()).collect();
                let recall = |state: &mut State, at: usize| {
                    state.pointer = Pointer::Local(state.kept[at]);
                };
                [vary(&plain, &kept, recall), self.with_any_pointer(plain)].concat()
            }
            Step::Simple(Statement::Suspend) => self.resumed(plain),
            _ => plain,
        }
    }
}

/// The locals that the environment can reach, each with whether it may look at the address.
fn reachable<'s>(code: &Code, state: &'s State) -> impl Iterator<Item = (bool, Local)> + use<'s> {
    let lent = match code.call(state) {
        Some(Call::Lend(local)) => Some((false, local)),
        _ => None,
    };
    state.kept.iter().map(|&local| (true, local)).chain(lent)
}
