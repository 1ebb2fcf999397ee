//! **[coro.frame]** Making a frame, and giving it up.

use relive_ir::{Attribute, Call, Module, Name, Op, Value as Constant};

use super::{HEADER, flag, promise_offset};
use crate::Rule;
use crate::machine::access::{Home, Intent, is_aligned};
use crate::machine::contents::{Cell, Contents};
use crate::machine::event::Entrance;
use crate::machine::intrinsic::{Coro, Intrinsic};
use crate::machine::state::{
    Activation, Coroutine, FrameLayout, Lifetime, Object, ObjectId, Phase, State, Storage, Values,
};
use crate::machine::value::null;
use crate::machine::visit::MapScalars;
use crate::machine::{Machine, Outcome, Program, Stop, Value, World, unsupported};
use crate::model::{FreedFrame, Model};
use crate::trace::Life;
use relive_term::{Op as TermOp, Scalar, Term};

/// What a `coro.id` token holds.
pub(super) struct Identity {
    promise: Scalar,
    align: u64,
    /// After the split, `coro.begin` and `coro.free` just return their pointer.
    is_split: bool,
    is_elided: bool,
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn identify(&mut self, call: &'a Call) -> Outcome {
        let named = |index: usize| {
            call.args
                .get(index)
                .map(|argument| &argument.operand)
                .filter(|operand| operand.value != Constant::Null)
        };
        let is_split = named(3).is_some();
        let (code, coroutine) = (self.frame().code.clone(), self.coroutine_named_by(call));
        let token = self.instruction().result;
        let asks = || {
            code.function.instructions().any(|it| {
                Intrinsic::called_by(it) == Some(Intrinsic::Coro(Coro::Alloc))
                    && it.op.operands().any(|operand| operand.as_local() == token)
            })
        };
        let is_elided = self.program.elided.contains(coroutine)
            || (self.program.elided_by_caller.contains(coroutine) && asks());
        let promise = if is_split {
            null()
        } else {
            self.argument(call, 1)?.scalar()?
        };
        let numbers = [flag(call, 0)? as u64, is_split.into(), is_elided.into()]
            .map(|number| Scalar::defined(Term::word(number)));
        self.finish(Value::Aggregate(
            [promise]
                .into_iter()
                .chain(numbers)
                .map(Value::from)
                .collect(),
        ))
    }

    /// After the split, a `coro.id` may have been inlined, and names the coroutine that it is of.
    fn coroutine_named_by(&self, id: &'a Call) -> &'a Name {
        let operand = |index: usize| id.args.get(index).map(|argument| &argument.operand);
        let is_split = operand(3).is_some_and(|it| it.value != Constant::Null);
        let named = operand(2)
            .and_then(|it| it.as_global())
            .filter(|_| is_split);
        named.unwrap_or(&self.frame().code.function.name)
    }

    /// The `coro.id` whose token a call takes.
    fn id_of(&self, call: &Call) -> Option<&'a Call> {
        let token = call.args.first()?.operand.as_local()?;
        self.frame().code.definition(token)?.op.as_call()
    }

    /// `coro.alloc` is false where the caller has elided the frame.
    pub(super) fn allocates(&mut self, call: &Call) -> Outcome<bool> {
        let coroutine = self
            .id_of(call)
            .map(|id| self.coroutine_named_by(id).clone());
        self.program.asked_to_elide.borrow_mut().extend(coroutine);
        Ok(!self.identity(call)?.is_elided)
    }

    pub(super) fn identity(&mut self, call: &Call) -> Outcome<Identity> {
        let token = self.argument(call, 0)?.scalars();
        let number = |index: usize| {
            token
                .get(index)
                .and_then(|field| field.bits.as_word())
                .unwrap_or(0)
        };
        let align = if number(1).is_power_of_two() {
            number(1)
        } else {
            HEADER
        };
        let promise = token.first().copied().unwrap_or_else(null);
        Ok(Identity {
            promise,
            align,
            is_split: number(2) != 0,
            is_elided: number(3) != 0,
        })
    }

    /// An unknown, sufficient constant. Where the other side has chosen one, it is that.
    pub(super) fn frame_size(&self) -> Outcome<Term> {
        let code = &self.frame().code;
        let id = code.function.instructions().find(|instruction| {
            Intrinsic::called_by(instruction) == Some(Intrinsic::Coro(Coro::Id))
        });
        let promise = id.and_then(|id| code.alloca_of(&id.op.as_call()?.args.get(1)?.operand));
        let least = match promise.map(|promise| &promise.op) {
            Some(Op::Alloca { ty, align, .. }) => {
                promise_offset(
                    align
                        .or_else(|| self.program.module.preferred_align(ty))
                        .unwrap_or(1),
                ) + self.size_of(ty)?
            }
            _ => HEADER,
        };
        if let Some(&chosen) = self.program.frame_sizes.get(&code.function.name) {
            return Ok(Term::word(chosen.max(least)));
        }
        let is_subject = std::ptr::eq(code.function, self.program.subject);
        let name = if is_subject {
            null()
        } else {
            self.code_pointer(&code.function.name, super::GlobalKind::Function)?
        };
        // A counterexample needs a size that its allocator can give.
        let bits = if self.world.is_general() { 62 } else { 15 };
        Ok(Term::word(least)
            + self
                .world
                .function("frame-size", 0, bits, &[name.origin])
                .zero_extend(64))
    }

    pub(super) fn begin(&mut self, call: &'a Call) -> Outcome {
        let (identity, memory) = (self.identity(call)?, self.argument(call, 1)?.scalar()?);
        if identity.is_split && !identity.is_elided {
            return self.return_from_call(memory.into());
        }
        self.refuse_if_delegating("a frame")?;
        if identity.is_split {
            let layout = self
                .id_of(call)
                .and_then(|id| split_frame(self.program.module, id));
            let Some((size, align)) = layout else {
                return unsupported(
                    "eliding a frame whose size its resume function does not state",
                );
            };
            let frame = self.unallocated_frame(Term::word(size), align);
            return self.return_from_call(self.pointer_to(frame).into());
        }
        if self.frame().activation.is_some() {
            return unsupported("a second llvm.coro.begin");
        }
        let size = self.frame_size()?;
        let frame = if identity.is_elided {
            let promise = ObjectId::of(identity.promise.origin);
            self.unallocated_frame(size, promise.map_or(1, |id| self.state.objects[&id].align))
        } else {
            self.claim(memory, size, identity.align)?
        };
        let promise =
            ObjectId::of(identity.promise.origin).map(|id| (id, self.state.objects[&id].clone()));
        let mut layout = FrameLayout {
            promise_offset: HEADER,
            promise_size: 0,
            promise: Lifetime::new(Life::Alive),
            size,
            released: false,
        };
        if let Some((id, promise)) = promise {
            let (Some(promise_size), None) = (promise.size.as_word(), self.state.window_on(id))
            else {
                return unsupported("a promise that escapes before llvm.coro.begin");
            };
            layout = FrameLayout {
                promise_offset: promise_offset(promise.align),
                promise_size,
                promise: promise.lifetime,
                ..layout
            };
            self.move_promise(id, &promise, frame, layout)?;
        }
        self.start_coroutine(frame, layout)?;
        self.return_from_call(self.pointer_to(frame).into())
    }

    /// A frame that no allocator gave: a fragment's, or one that the other side keeps on its stack.
    fn unallocated_frame(&mut self, size: Term, align: u64) -> ObjectId {
        let base = self.new_address(size, align.max(8));
        let mut object = Object::new(Storage::Heap, base, size, 8, Term::uninitialised());
        object.unallocated = true;
        self.add_object(&"frame".into(), object)
    }

    /// A split frame that no allocator gave still ends when its destroy entry returns.
    pub(in crate::machine) fn elided_frame_destroyed_by(
        &self,
        callee: Scalar,
        args: &Values,
    ) -> Option<ObjectId> {
        let id = ObjectId::of(args.values().next()?.scalar().ok()?.origin)?;
        let object = &self.state.objects[&id];
        (object.unallocated
            && object
                .contents
                .read(Term::word(Entrance::Destroy.offset()), 8)
                .bits
                == callee.bits)
            .then_some(id)
    }

    pub(in crate::machine) fn begin_fragment(&mut self) -> Outcome {
        self.refuse_if_delegating("a frame")?;
        let size = Term::word(HEADER);
        let frame = self.unallocated_frame(size, 1);
        self.state.object_mut(frame).is_fragment = true;
        let promise = Lifetime::new(Life::Alive);
        self.start_coroutine(
            frame,
            FrameLayout {
                promise_offset: HEADER,
                promise_size: 0,
                promise,
                size,
                released: false,
            },
        )
    }

    /// The object that the `size` bytes at `memory` are, or become.
    fn claim(&mut self, memory: Scalar, size: Term, align: u64) -> Outcome<ObjectId> {
        let place = self.reach(memory, size, 1, Intent::Write)?;
        let block = match (self.referent(memory)?, place.home) {
            (_, Home::Object(id))
                if place.at.value() != Some(0) || self.state.window_on(id).is_some() =>
            {
                return unsupported(
                    "a frame inside a larger local object, or in one that has escaped",
                );
            }
            (_, Home::Object(id)) => self.state.objects[&id].block().ok_or(id),
            (crate::machine::address::Referent::Block(block), Home::Outside) => Ok(block),
            _ => return self.undefined(Rule::Frame),
        };
        self.guard(is_aligned(memory.bits, align), Rule::Alignment)?;
        match block {
            Err(id) => Ok(id),
            Ok(block) => {
                let code = self.frame().code.id;
                Ok(self.state.carve(
                    self.world,
                    self.program,
                    code,
                    Carving {
                        block,
                        base: place.address,
                        size,
                        align,
                    },
                ))
            }
        }
    }

    /// The promise alloca is the frame's promise field from the start.
    fn move_promise(
        &mut self,
        id: ObjectId,
        promise: &Object,
        frame: ObjectId,
        layout: FrameLayout,
    ) -> Outcome {
        self.state.object_mut(frame).exposed |= promise.exposed;
        let mut offset = layout.promise_offset;
        for cell in promise.contents.cells(Term::word(0), layout.promise_size) {
            self.state
                .object_mut(frame)
                .contents
                .write(Term::word(offset), cell);
            offset += cell.size();
        }
        let field = self.pointer_to(frame).with_bits(
            self.state.objects[&frame]
                .base
                .offset(layout.promise_offset),
        );
        self.redirect(id, promise.base, field)?;
        if promise.base.is_local_address() {
            let moved = [(promise.base, field.bits)].into_iter().collect();
            self.state.map_terms(|term| term.substitute(&moved));
        }
        let kept = self
            .state
            .objects
            .keys()
            .copied()
            .filter(|&other| other != id)
            .collect();
        self.state.keep_objects(&kept);
        Ok(())
    }

    fn start_coroutine(&mut self, frame: ObjectId, layout: FrameLayout) -> Outcome {
        self.state.object_mut(frame).frame = Some(layout);
        let code = self.frame().code.clone();
        self.state.coroutines.insert(
            frame,
            Coroutine {
                code,
                locals: Vec::new(),
                suspended: None,
            },
        );
        self.frame_mut().activation = Some(Activation {
            frame,
            entrance: None,
            phase: Phase::Running,
        });
        for local in std::mem::take(&mut self.frame_mut().locals) {
            self.own(local);
        }
        for entry in [Entrance::Resume, Entrance::Destroy] {
            let cell = Cell::Value(self.entry_pointer(entry)?, None);
            self.state
                .object_mut(frame)
                .contents
                .write(Term::word(entry.offset()), cell);
        }
        Ok(())
    }

    /// `coro.free` gives the memory to free, or null if no allocator gave it.
    pub(super) fn release(&mut self, call: &Call) -> Outcome<Scalar> {
        let handle = self.argument(call, 1)?.scalar()?;
        let own = self
            .frame()
            .activation
            .filter(|_| !self.identity(call).is_ok_and(|identity| identity.is_split));
        let Some(id) = own
            .map(|activation| activation.frame)
            .or(ObjectId::of(handle.origin))
        else {
            return Ok(handle);
        };
        let is_resumed = own.is_some_and(|it| it.entrance == Some(Entrance::Resume));
        let object = &self.state.objects[&id];
        // Only a caller that will destroy the coroutine may elide it, so it does not run to its end.
        if is_resumed && object.unallocated && !object.is_fragment && self.is_source() {
            return Err(Stop::Excluded);
        }
        let object = self.state.object_mut(id);
        if let Some(frame) = &mut object.frame {
            frame.released = true;
        }
        Ok(if object.unallocated && !object.is_fragment {
            null()
        } else if own.is_some() && object.is_fragment {
            self.pointer_to(id)
        } else {
            handle
        })
    }
}

/// The size and the alignment that the clones of a split coroutine say its frame has.
fn split_frame(module: &Module, id: &Call) -> Option<(u64, u64)> {
    let mut table = None;
    id.args
        .get(3)?
        .operand
        .walk_globals(&mut |name| table = table.or(module.global(name)));
    let Constant::Aggregate(clones) = &table?.initializer.as_ref()?.value else {
        return None;
    };
    let frame = &module
        .function(clones.first()?.as_global()?)?
        .params
        .first()?
        .attrs;
    match (frame.named("dereferenceable")?, frame.named("align")) {
        (&Attribute::Dereferenceable(size), Some(&Attribute::Align(align))) => Some((size, align)),
        (&Attribute::Dereferenceable(size), _) => Some((size, 1)),
        _ => None,
    }
}

/// A part of one of the environment's blocks that is to hold a frame.
#[derive(Clone, Copy, Debug)]
pub struct Carving {
    pub block: Term,
    pub base: Term,
    pub size: Term,
    pub align: u64,
}

impl State<'_> {
    /// The two entries of the split frame that lies at `start` in an object.
    pub fn header(&self, id: ObjectId, start: u64) -> [Scalar; 2] {
        let contents = &self.objects[&id].contents;
        [Entrance::Resume, Entrance::Destroy]
            .map(|entry| contents.read(Term::word(start + entry.offset()), 8))
    }

    /// Writes them back, with no resume entry if the coroutine is `done`.
    pub fn restore_header(&mut self, id: ObjectId, start: u64, header: [Scalar; 2], done: Term) {
        let [resume, destroy] = header;
        let resume = Scalar::select(done, null(), resume);
        for (entry, value) in [(Entrance::Resume, resume), (Entrance::Destroy, destroy)] {
            let at = Term::word(start + entry.offset());
            self.object_mut(id)
                .contents
                .write(at, Cell::Value(value, None));
        }
    }

    /// Makes an object of a part of the environment's memory, with what has been stored there.
    ///
    /// The environment cannot look into a frame, even if it supplied the memory.
    pub fn carve(
        &mut self,
        world: &World,
        program: &Program<'_>,
        code: u32,
        carving: Carving,
    ) -> ObjectId {
        let Carving {
            block,
            base,
            size,
            align,
        } = carving;
        let storage = Storage::Carved { block };
        if let Some((&id, object)) = self.objects.iter_mut().find(|(_, object)| {
            object.block().is_some() && object.base == base && object.is_alive()
        }) {
            if matches!(object.storage, Storage::Lent { .. }) {
                object.contents.erase_unwritten();
            }
            (object.storage, object.size, object.align) = (storage, size, align);
            return id;
        }
        let id = program.new_object(code, &"frame".into(), self);
        let inside = |address: Term| {
            (address - base).value().is_some() && !(address - base).ult(size).is_false()
        };
        let mut contents = Contents::new(Term::uninitialised());
        let (mut stores, mut rest) = (Vec::new(), self.outside);
        while matches!(rest.op(), TermOp::Store | TermOp::Splice) {
            stores.push(rest);
            rest = rest.arg(0);
        }
        for store in stores.into_iter().rev() {
            let mut args = store.args();
            match store.op() {
                _ if !inside(args[1]) => {
                    args[0] = rest;
                    rest = store.with_args(&args);
                }
                TermOp::Store => contents.write(
                    args[1] - base,
                    Cell::Value(
                        Scalar {
                            bits: args[2],
                            poison: args[3],
                            origin: args[4],
                        },
                        None,
                    ),
                ),
                _ => contents.splice(args[1] - base, args[2], args[3], args[4]),
            }
        }
        let claim = |pointer: Scalar| {
            let from_block = pointer.origin == block
                || (!world.is_general() && ObjectId::of(pointer.origin).is_none());
            if from_block && pointer.bits.width() == 64 && inside(pointer.bits) {
                Scalar {
                    origin: id.origin(),
                    ..pointer
                }
            } else {
                pointer
            }
        };
        self.outside = rest;
        self.objects.insert(
            id,
            Object {
                contents,
                ..Object::new(storage, base, size, align, Term::uninitialised())
            },
        );
        self.visit(&mut MapScalars(claim));
        id
    }

    /// **[memory.gone]**, **[coro.freed-frame]** Ends an object for good, and with a frame the
    /// locals that die with it. Gives all that ended.
    pub fn end_for_good(
        &mut self,
        id: ObjectId,
        line: u32,
        with_frame: bool,
        model: &Model,
    ) -> Vec<ObjectId> {
        let Some(object) = self
            .objects
            .get_mut(&id)
            .filter(|object| object.lifetime.life != Life::Gone)
        else {
            return Vec::new();
        };
        object.lifetime = Lifetime {
            ended_at: line,
            with_frame,
            ..Lifetime::new(Life::Gone)
        };
        (object.contents, object.saved, object.started_since_save) =
            (Contents::new(Term::uninitialised()), false, false);
        let mut ended = vec![id];
        let Some(coroutine) = self.coroutines.get_mut(&id) else {
            return ended;
        };
        coroutine.suspended = None;
        for local in coroutine.locals.clone() {
            let dies = match model.coroutine.freed_frame {
                FreedFrame::EndsSavedLocals => self.objects[&local].saved,
                FreedFrame::EndsAllLocals => true,
                FreedFrame::KeepsLocals => false,
            };
            if dies {
                ended.extend(self.end_for_good(local, line, true, model));
            }
        }
        ended.extend(self.reap(id, line, model));
        ended
    }

    /// Ends a coroutine's locals once its frame is freed and its last activation has returned.
    pub(in crate::machine) fn reap(
        &mut self,
        frame: ObjectId,
        line: u32,
        model: &Model,
    ) -> Vec<ObjectId> {
        let runs = self.frames().any(|call| {
            call.activation
                .is_some_and(|activation| activation.frame == frame)
        });
        if runs || self.objects.get(&frame).is_none_or(Object::is_alive) {
            return Vec::new();
        }
        let locals = self
            .coroutines
            .remove(&frame)
            .map(|coroutine| coroutine.locals)
            .unwrap_or_default();
        locals
            .into_iter()
            .flat_map(|local| self.end_for_good(local, line, false, model))
            .collect()
    }
}
