//! The outside of the interpreter, of a search and of a replay: one that a real program could have.
//!
//! Each block has a fixed place, so a pointer from outside is a bare address.

use relive_ir::{Access, Attribute, Name, Type};
use relive_term::{
    ByteOrder, Part, Role, Scalar, Symbol, Taint, Term, Unknown, mask, origin, unknowns, word_bits,
};

use crate::Rule;
use crate::machine::{
    AddressMap, Blocks, Cell, Circumstance, Environment, Event, Extent, ExternalCall,
    FloatOperation, Global, Home, Inputs, Intent, Interface, Known, Machine, May, Object, ObjectId,
    Outcome, Place, Platform, Pointers, Referent, SELECTOR_BITS, Shown, Storage, Strays, Supplier,
    TIME_BITS, Value, World, argument_index, block_size_bits, convention, is_global,
    refuse_address_of_noalias, unsupported, when,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concrete {
    /// It passes and returns no undef, which keeps the number of paths down.
    WithoutUndef,
    WithUndef,
}

/// The blocks of a [`Concrete`] outside.
pub struct FixedBlocks;

impl Blocks for FixedBlocks {
    fn at(&self, address: Term) -> Term {
        AddressMap::current().block_at(address)
    }

    fn of(&self, pointer: Scalar) -> Term {
        self.at(pointer.bits)
    }

    fn may_lead_to(&self, origin: Term, _: Term) -> bool {
        ObjectId::of(origin).is_none()
    }

    fn start(&self, _: &World, block: Term) -> Term {
        AddressMap::current().start(block)
    }

    fn size(&self, world: &World, block: Term) -> Term {
        let map = AddressMap::current();
        // Where a circumstance asks for more memory, there are this many more bytes.
        let more_bytes = 1 << map.usual_size_bits();
        if let Some((_, global)) = world.global_of(block) {
            let grows =
                global.extent == Extent::AtLeast && world.circumstance == Circumstance::Roomy;
            let grown =
                Some(global.size + more_bytes).filter(|it| grows && it >> map.offset_bits == 0);
            return Term::word(grown.unwrap_or(global.size));
        }
        let bits = world.circumstance.block_size_bits();
        let own = (!world.function(Unknown::BlockSize, 0, bits, &[block])).zero_extend(word_bits());
        let mut size = is_global(block).select(Term::word(0), own);
        if world.circumstance == Circumstance::MemoryAtNull {
            size = block.is_zero().select(Term::word(more_bytes), size);
        }
        (1..=world.common_variables).fold(size, |size, number| {
            let global = world.global_pointer(number, None).origin;
            block.equals(global).select(self.size(world, global), size)
        })
    }

    fn may_grow(&self) -> bool {
        false
    }

    fn is_constant(&self, world: &World, block: Term) -> Term {
        world.function(Unknown::BlockConstant, 0, 1, &[block]) & !is_global(block)
    }

    fn admit(&self, name: &Name, global: &Global) -> Outcome {
        match (global.size | (global.align - 1)) >> AddressMap::current().offset_bits {
            0 => Ok(()),
            _ => unsupported(format_args!(
                "a counterexample with a global as large as @{name}"
            )),
        }
    }

    fn last_global(&self) -> usize {
        AddressMap::current().last_global()
    }

    fn last_thread(&self) -> u32 {
        AddressMap::current().last_thread()
    }

    fn starting_at(&self, world: &World, address: Term) -> Option<Term> {
        Some(self.at(address)).filter(|&block| self.start(world, block) == address)
    }

    fn memory_role(&self, _: Known) -> Role {
        Role::Memory {
            origins: None,
            maybe_undef: false,
        }
    }

    fn lasting(&self, symbol: Symbol, width: u32) -> Term {
        symbol.of_width(width)
    }

    fn moment(&self, _: &World, events: u32) -> Term {
        Term::constant(TIME_BITS, events.into())
    }
}

impl Pointers for Concrete {
    fn referent_at(&self, machine: &Machine, address: Term) -> Outcome<Referent> {
        let state = &*machine.state;
        for (_, object) in state.exposed_noalias_objects() {
            let is_made_from_it = object.base.value().is_none() && address.contains(object.base);
            if machine.world.has_inttoptr || is_made_from_it {
                refuse_address_of_noalias(address)?;
            }
        }
        if let Some(id) = machine.object_among(state.exposed_objects_in(address), address)? {
            return Ok(Referent::Object(id));
        }
        // It hands back no pointer to a coroutine's local that is dead.
        let keeps =
            machine.world.circumstance == Circumstance::KeepsAddresses && !state.has_coroutines();
        let windows = |is_alive| {
            let all = state.windows.iter();
            all.filter(move |it| state.objects[&it.object].is_alive() == is_alive)
        };
        // An argument was made before every object of the checked code, so only an integer can lead there.
        let is_argument = |it: &Term| matches!(it.kind(), Some(Unknown::Argument(_)));
        let made_from = unknowns(&[address]);
        if !machine.world.has_inttoptr && !made_from.is_empty() && made_from.iter().all(is_argument)
        {
            return Ok(Referent::Block(FixedBlocks.at(address)));
        }
        for window in windows(true).chain(windows(false).filter(|_| keeps)) {
            let object = &state.objects[&window.object];
            let offset = address - object.base.offset(window.offset);
            // Every pointer could lead back to an async context, and those paths would crowd out the likely ones.
            let is_passed_over = (object.supplier == Supplier::AsyncCaller
                || machine.world.pins.is_some())
                && offset.value().is_none()
                && machine.world.oracle.borrow().is_none();
            if object.block().is_none()
                && !is_passed_over
                && machine.decide(offset.ult(window.len))?
            {
                return Ok(Referent::Object(window.object));
            }
        }
        Ok(Referent::Block(FixedBlocks.at(address)))
    }

    fn narrow(&self, machine: &mut Machine, pointer: Scalar) -> Outcome<Scalar> {
        let pins = machine.world.pins_in_force();
        let pins = pins.filter(|_| pointer.origin == origin::none());
        let Some(address) = pins.and_then(|it| it.follow(pointer.bits)) else {
            return Ok(pointer);
        };
        machine.assume(pointer.bits.equals(address), Rule::Bounds)?;
        Ok(pointer.with_bits(address))
    }

    fn escaped_as(&self, _: &Machine, _: Term) -> Outcome<Option<ObjectId>> {
        Ok(None)
    }

    fn is_alive(&self, machine: &Machine, block: Term, time: Term) -> Term {
        time.ult(machine.world.block_death(block)) | is_global(block)
    }

    fn place_in(
        &self,
        _: &mut Machine,
        _: Term,
        address: Term,
        _: Term,
        _: Intent,
    ) -> Outcome<Place> {
        Ok(Place::outside(address))
    }

    fn erasable(
        &self,
        machine: &Machine,
        block: Term,
        address: Term,
        len: Term,
    ) -> Outcome<Option<Place>> {
        let writable =
            machine.block_admits(block, address, len) & !machine.world.block_is_constant(block);
        if machine.decide(writable)? {
            return Ok(Some(Place::outside(address)));
        }
        // To leave bytes that can be read would let a counterexample rest on them.
        match machine
            .decide(machine.block_admits(block, address, Term::word(1)) & !len.is_zero())?
        {
            true => unsupported("erasing a constant, or past the end of an object,"),
            false => Ok(None),
        }
    }

    fn is_function_at(&self, _: &Machine, address: Term) -> Term {
        !is_global(FixedBlocks.at(address))
    }

    /// The memory behind a `noalias` pointer has bytes of its own, which a counterexample may not confuse
    /// with those behind any other pointer from outside.
    fn use_pointer(&self, machine: &mut Machine, pointer: Scalar) -> Outcome {
        machine.note_misaligned_operand(pointer);
        let is_from_outside = pointer.origin == origin::none()
            || (machine.world.circumstance.has_provenance()
                && ObjectId::of(pointer.origin).is_none());
        if !is_from_outside || pointer.bits.has(Taint::UNDEF) {
            return Ok(());
        }
        let is_apart = || {
            let (block, is_settled) = (
                FixedBlocks.of(pointer),
                machine.world.oracle.borrow().is_some(),
            );
            let apart = machine
                .state
                .objects
                .values()
                .filter_map(|it| match it.storage {
                    Storage::NoAlias { block: own, .. }
                        if it.is_alive() && !(it.is_exposed() && is_settled) =>
                    {
                        Some(!own.equals(block) | it.base.is_zero())
                    }
                    _ => None,
                });
            Term::all(apart) | pointer.poison
        };
        machine.require(machine.parties.burden.assumed(&is_apart), Rule::Aliasing)
    }

    /// A pointer from outside has the provenance of its block, which a bare address does not show.
    fn move_freely(&self, machine: &mut Machine, from: Term, to: Term) -> Outcome {
        machine.assume(
            FixedBlocks.at(to).equals(FixedBlocks.at(from)),
            Rule::Bounds,
        )
    }
}

impl Concrete {
    /// Undef, if that is what it gives for the value of this name.
    fn undef(
        self,
        machine: &Machine,
        ty: &Type,
        kind: Unknown,
        index: u64,
    ) -> Outcome<Option<Value>> {
        if self == Concrete::WithoutUndef
            || !machine.decide(machine.world.unknown(kind, index, 1))?
        {
            return Ok(None);
        }
        machine
            .build(ty, |leaf| Scalar::defined(Term::undef(leaf.width)))
            .map(Some)
    }
}

impl Environment for Concrete {
    fn arguments(&self, machine: &mut Machine) -> Outcome<Vec<Value>> {
        if let Circumstance::Caller(caller) = &machine.world.circumstance {
            let own = Interface::of(machine.program.module, machine.program.subject);
            machine.require(caller.clash(&own).is_none(), Rule::Callee)?;
        }
        let (mut args, mut giver) = (Vec::new(), *self);
        for (index, param) in machine.program.subject.params.iter().enumerate() {
            let undef = match machine.world.noundef_parameters.contains(&index) {
                true => None,
                false => giver.undef(
                    machine,
                    &param.ty,
                    Unknown::Argument(Part::Undef),
                    argument_index(index),
                )?,
            };
            // One is enough to show a fault.
            if undef.is_some() {
                giver = Concrete::WithoutUndef;
            }
            args.push(undef.map_or_else(|| argument(machine, index), Ok)?);
        }
        for (param, argument) in machine.program.subject.params.iter().zip(&args) {
            machine.note_misalignment(argument, param.attrs.iter());
        }
        assume_real_caller(machine, &args)?;
        Ok(args)
    }

    fn answer(&self, machine: &Machine, ty: &Type, may: May) -> Outcome<Value> {
        let undef = match may.contains(May::GIVE_UNDEF) && *ty != Type::Void {
            true => self.undef(
                machine,
                ty,
                Unknown::Answer(Part::Undef),
                machine.state.event_index(0),
            )?,
            false => None,
        };
        undef.map_or_else(
            || pinned(machine, ty, machine.unknown_answer(ty, Role::Any)?),
            Ok,
        )
    }

    /// No real function gives a block that is a global, or already in use behind another `noalias` pointer.
    fn give_noalias(&self, machine: &mut Machine, pointer: Scalar) -> Outcome {
        let block = FixedBlocks.of(pointer);
        let living = machine.state.objects.values().filter(|it| it.is_alive());
        let is_new = Term::all(living.filter_map(Object::block).map(|it| !it.equals(block)));
        machine.assume(
            (is_new & !is_global(block)) | pointer.bits.is_zero(),
            Rule::Aliasing,
        )
    }

    fn intervening_write(&self, _: &Machine, _: &Type) -> Outcome<Option<Value>> {
        Ok(None)
    }

    fn call<'a>(&self, machine: &mut Machine<'_, 'a>, mut call: ExternalCall<'a>) -> Outcome {
        // A real function has the convention that it is declared with.
        let module = machine.program.module;
        if let Some(callee) = call
            .event
            .callee
            .as_ref()
            .and_then(|it| module.function(it))
        {
            let declared = convention(&callee.calling_convention);
            machine.require(declared == call.invocation.convention, Rule::Callee)?;
            call.event.passing.compare_with(module, callee);
        }
        let Some(mut inputs) = machine.begin_pure_call(&call) else {
            machine.state.event = Some(call.event);
            return Ok(());
        };
        let writes = sample(machine, &call.event, &mut inputs)?;
        // On poison a function may do anything that it does on some value, which no sample shows.
        machine.assume(!inputs.poison, Rule::FunctionAttribute)?;
        let freed = frees(machine, &call, &inputs, &writes)?;
        machine.make_pure_call(&call, &inputs, Role::Any, |machine| {
            machine.state.freed.extend(freed);
            for (index, place) in (0..).zip(&writes) {
                let byte = machine
                    .world
                    .function(Unknown::CallWrites, index, 8, &inputs.terms);
                machine.write_at(
                    place,
                    0,
                    Cell::Value(Scalar::new(byte, inputs.poison), None),
                );
            }
        })
    }
}

/// An argument of the checked function. A pointer is a bare address, unless provenance is asked for.
fn argument(machine: &Machine, index: usize) -> Outcome<Value> {
    let (world, value) = (machine.world, machine.unknown_argument(index, Role::Any)?);
    let ty = &machine.program.subject.params[index].ty;
    let (Circumstance::Provenance(strays), true) = (&world.circumstance, ty.is_ptr()) else {
        return pinned(machine, ty, value);
    };
    let pointer = value.scalar()?;
    let block = FixedBlocks.of(pointer);
    let has_strayed = when(*strays == Strays::Some, || {
        !is_global(block) & world.unknown(Unknown::Argument(Part::Origin), argument_index(index), 1)
    });
    // Blocks come in pairs, so that the provenance is plainly a block's.
    let neighbour = Term::concat([
        block.extract(1, origin::WIDTH - 1),
        block.extract(0, 1) + has_strayed,
    ]);
    Ok(Scalar {
        origin: neighbour,
        ..pointer
    }
    .into())
}

fn pinned(machine: &Machine, ty: &Type, value: Value) -> Outcome<Value> {
    let Some(pins) = machine.world.pins_in_force().filter(|_| ty.is_ptr()) else {
        return Ok(value);
    };
    let pointer = value.scalar()?;
    Ok(pointer.with_bits(pins.give(pointer.bits)).into())
}

fn assume_real_caller(machine: &mut Machine, args: &[Value]) -> Outcome {
    // Passes take a `dereferenceable` parameter to stay so throughout the call.
    for (param, argument) in machine.program.subject.params.iter().zip(args) {
        if param.attrs.iter().any(Attribute::implies_dereferenceable) {
            let address = argument.scalar()?.bits;
            let stays = machine.world.block_stays(FixedBlocks.at(address));
            machine.assume(address.is_zero() | stays, Rule::ValueAttribute)?;
        }
    }
    // No real caller passes a global, or a second pointer into the same bytes, for a `noalias` one.
    for &index in &machine.world.noalias_parameters {
        let pointer = args[index].scalar()?;
        let others = args.iter().enumerate().filter(|(other, _)| *other != index);
        let others = others.flat_map(|(_, value)| value.scalars());
        let pointers = others.filter(|it| machine.state.layout.is_address(it.bits));
        let apart = pointers.map(|other| !FixedBlocks.of(other).equals(FixedBlocks.of(pointer)));
        let is_own = Term::all(apart) & !is_global(FixedBlocks.of(pointer));
        machine.assume(is_own | pointer.bits.is_zero(), Rule::Aliasing)?;
    }
    Ok(())
}

/// Takes the inputs of one real function that has a pure call's attributes: it looks at its integer
/// arguments and at the first byte of whatever it may read. Gives the places where it writes a byte.
fn sample(machine: &mut Machine, event: &Event, inputs: &mut Inputs) -> Outcome<Vec<Place>> {
    let (mut pointers, mut writes) = (Vec::new(), Vec::new());
    for &Shown {
        value,
        access,
        captured,
        position,
        contract: _,
    } in &event.args
    {
        inputs.poison = inputs.poison | value.poison;
        let is_address = machine.state.layout.is_address(value.bits)
            && position > 0
            && (!captured || access != Access::None);
        if !is_address && ObjectId::of(value.origin).is_none() {
            inputs.terms.push(value.bits);
        }
        if access != Access::None {
            pointers.push((value, access));
        }
    }
    if event.powers.memory.other.reads() {
        let globals =
            (1..=machine.world.common_variables).map(|it| machine.world.global_pointer(it, None));
        let escaped = machine
            .state
            .windows
            .iter()
            .filter(|it| !it.is_frame)
            .map(|window| {
                let start = machine.pointer_to(window.object);
                start.with_bits(start.bits.offset(window.offset))
            });
        pointers.extend(globals.chain(escaped).map(|it| (it, Access::Read)));
    }
    for (pointer, access) in pointers {
        let (place, valid) = first_byte(machine, pointer)?;
        if access.reads() {
            let byte = machine.read_at(&place, 0, 1).used_again();
            inputs.terms.push(byte.bits);
            inputs.poison = inputs.poison | byte.poison | !valid;
        }
        if access.writes() {
            machine.require(valid & !pointer.poison, Rule::Bounds)?;
            writes.push(place);
        }
    }
    Ok(writes)
}

/// The block that a pure call frees, if any: one of the environment's, whose start it may write.
fn frees(
    machine: &mut Machine,
    call: &ExternalCall<'_>,
    inputs: &Inputs,
    writes: &[Place],
) -> Outcome<Option<Term>> {
    let Some(place) = writes.first().filter(|it| matches!(it.home, Home::Outside)) else {
        return Ok(None);
    };
    let mut passed = call.invocation.site.iter().flat_map(|site| {
        (0..site.args.len()).flat_map(|index| machine.argument_attributes(site, index))
    });
    let mut kept = machine
        .program
        .subject
        .params
        .iter()
        .flat_map(|it| it.attrs.iter());
    // Passes take a `dereferenceable` parameter to stay so throughout the call.
    let is_ruled_out = !call.event.powers.may(May::FREE)
        || call.attrs.has(&Attribute::NoFree)
        || passed.any(|it| *it == Attribute::NoFree)
        || (kept.any(Attribute::implies_dereferenceable)
            && machine.model.environment.dereferenceable != crate::model::Dereferenceable::Entry
            && machine.applies(Rule::Dereferenceable));
    drop(passed);
    let (world, block) = (machine.world, FixedBlocks.at(place.address));
    let does = world.function(Unknown::Deed, 1, 1, &inputs.terms);
    let is_legal = place.address.equals(world.block_start(block)) & world.block_is_heap(block);
    let may = Term::boolean(!is_ruled_out && machine.promises().is_none());
    // A search need not try what cannot be, but the source of a replay has to refuse it.
    let is_asked = may | Term::boolean(world.oracle.borrow().is_some());
    if !machine.decide(does & is_asked)? {
        return Ok(None);
    }
    machine.assume(is_legal & may, Rule::Free)?;
    Ok(may.is_true().then_some(block))
}

/// The byte that a pointer points to, and whether it may be read and written.
fn first_byte(machine: &mut Machine, pointer: Scalar) -> Outcome<(Place, Term)> {
    let (address, one) = (pointer.bits, Term::word(1));
    match machine.referent(pointer)? {
        Referent::Object(id) => {
            let is_alive = Term::boolean(machine.object(id)?.is_alive());
            let valid = is_alive & machine.is_dereferenceable(pointer, one)?;
            Ok((machine.place_in_object(id, address), valid))
        }
        Referent::Block(block) => {
            let is_constant = machine.world.block_is_constant(block);
            if machine.world.global_of(block).is_some() && is_constant.is_true() {
                return unsupported("a counterexample in which a read-only call reads a constant");
            }
            Ok((
                Place::outside(address),
                machine.block_admits(block, address, one) & !is_constant,
            ))
        }
    }
}

impl Platform for Concrete {
    fn padding(&self, _: &World, width: u32) -> Term {
        Term::constant(8 - width % 8, 0)
    }

    /// Different types have different, positive ones.
    fn type_selector(&self, _: &World, type_info: Term) -> Term {
        FixedBlocks.at(type_info).resize(SELECTOR_BITS) + Term::constant(SELECTOR_BITS, 1)
    }

    fn filter_selector(&self, _: &World, _: &[Scalar]) -> Term {
        Term::constant(SELECTOR_BITS, u128::MAX)
    }

    fn unlisted(&self, machine: &mut Machine, _: Term) -> (Term, Term) {
        (
            machine.parties.chooser.enters_unlisted_pad(machine),
            Term::constant(SELECTOR_BITS, 0),
        )
    }

    /// It is small enough for the environment's allocator to give.
    fn spill_size(&self, world: &World, coroutine: Term) -> Term {
        let bits = world.circumstance.block_size_bits() - 1;
        world.function(Unknown::FrameSize, 0, bits, &[coroutine])
    }

    fn float(
        &self,
        _: &mut Machine,
        operation: FloatOperation<'_>,
        _: &[Scalar],
    ) -> Outcome<Scalar> {
        operation.refuse()
    }
}

/// A value for an unknown with which programs tend to be defined: pointers into large, live blocks.
pub fn ordinary_value(unknown: Term) -> u128 {
    let (map, bits) = (AddressMap::current(), word_bits());
    let start = |index| {
        let block = origin::constant(map.own_block(index % map.own_blocks() as u64) as u32);
        map.start(block).value().unwrap_or(0)
    };
    let own = unknown.id() % 251;
    // A proof's blocks lie anywhere: here each is one large one, which holds all those of the map.
    let (large_start, large_size) = match bits {
        64 => (1 << 40, 1 << 45),
        _ => (start(0) / 2, mask(bits - 1) - start(0) / 2),
    };
    match (unknown.kind(), unknown.width()) {
        (Some(Unknown::Global), _) => u128::from(1 + own) * (large_start >> 8),
        _ if unknown.is_local_address() => {
            let room = map.locals.end - map.locals.start;
            (map.locals.start + u64::from(own) * (room >> 8)).into()
        }
        (Some(Unknown::BlockStart), _) => large_start,
        (Some(Unknown::BlockSize), width) if width == block_size_bits() => large_size,
        (_, origin::WIDTH) => map.own_block(0).into(),
        (_, width) if width == bits => start(own.into()),
        // A byte of such a pointer.
        (None, 8) => unknown.arg(1).as_word().map_or(0, |address| {
            let size = u64::from(bits / 8);
            start(0) >> ByteOrder::current().low_bit(address % size, 1, size) & 0xff
        }),
        _ => 0,
    }
}
