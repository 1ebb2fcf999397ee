//! Unknowns, and who gets to choose them.

use super::{Lane, Op, Sort, TABLE, Term, Unknown, origin};

/// The name and the role of an unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// What it comes from.
    pub kind: Unknown,
    /// Tells it from the others of its kind.
    pub index: u64,
    /// What may be assumed of it.
    pub role: Role,
}

/// Which values an unknown may have, and who chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Any one value.
    Any,
    /// Any one value up to this one.
    AtMost(u32),
    /// Any one value, which may be one use of something undef.
    MaybeUndef,
    /// A function of its operands, which is undef only where they are.
    Computed,
    /// One use of undef.
    Undef,
    /// A value that the source may still choose.
    Choice,
    /// The provenance by which the environment refers to an object that has escaped. Different
    /// symbols have different values.
    Window,
    /// The address of an object: not null, aligned, and with room for `size` bytes.
    Address {
        /// Whose object it is.
        owner: Owner,
        /// How many of its lowest bits are zero.
        align_log2: u8,
        /// The size that the object is sure to have.
        size: u64,
    },
    /// Any memory.
    Memory {
        /// Its bytes have provenances up to this, or none if it is absent.
        origins: Option<u32>,
        /// Whether its bytes may be undef.
        maybe_undef: bool,
    },
}

/// Whose object an address belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The source's, which has not chosen where to put it.
    Source,
    /// The source's, placed with no regard to the target.
    Placed,
    /// The target's.
    Target,
    /// A global's, which both sides share.
    Global,
}

bitflags::bitflags! {
    /// The sorts of symbol that a term mentions.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Taint: u8 {
        /// A use of undef.
        const UNDEF = 1;
        /// An unknown that may be undef.
        const MAYBE_UNDEF = 2;
        /// A choice that the source has yet to make, of a value or of an address.
        const CHOICE = 4;
        /// The address of an object that the checked code made.
        const LOCAL_ADDRESS = 8;
        /// A stored pointer to such an object.
        const LOCAL_POINTER = 16;
        /// A floating-point operator.
        const FLOAT = 32;
    }
}

impl Taint {
    pub(super) fn of(op: Op, args: &[Term]) -> Taint {
        let own = match op {
            Op::Symbol(symbol) => match symbol.role {
                Role::Undef => Taint::UNDEF,
                Role::MaybeUndef
                | Role::Memory {
                    maybe_undef: true, ..
                } => Taint::MAYBE_UNDEF,
                Role::Choice => Taint::CHOICE,
                Role::Address {
                    owner: Owner::Source,
                    ..
                } => Taint::CHOICE | Taint::LOCAL_ADDRESS,
                Role::Address {
                    owner: Owner::Placed | Owner::Target,
                    ..
                } => Taint::LOCAL_ADDRESS,
                _ => Taint::empty(),
            },
            Op::Float(..) | Op::PickNan(_) | Op::FlipZero(_) => Taint::FLOAT,
            Op::Uninitialised => Taint::UNDEF,
            Op::Store if origin::may_be_local(args[4]) => Taint::LOCAL_POINTER,
            _ => Taint::empty(),
        };
        let taints = args.iter().map(|arg| arg.entry(|entry| entry.taint));
        let mut inherited = taints.fold(Taint::empty(), Taint::union);
        // Addresses are well defined, and other unknown functions see all uses of an operand at once.
        match op {
            Op::Read(lane) => {
                let memory = args[0].has(Taint::MAYBE_UNDEF);
                inherited.set(Taint::MAYBE_UNDEF, memory && lane == Lane::Bits);
            }
            Op::Symbol(symbol) if symbol.role == Role::Computed => {}
            Op::Symbol(_) | Op::Varies => inherited.remove(Taint::MAYBE_UNDEF),
            _ => {}
        }
        own | inherited
    }
}

impl Symbol {
    /// The symbol of this name.
    pub fn new(kind: Unknown, index: u64, role: Role) -> Symbol {
        Symbol { kind, index, role }
    }

    /// A symbol that differs from all others of this scope.
    pub fn fresh(kind: Unknown, role: Role) -> Symbol {
        let index = TABLE.with_borrow_mut(|table| {
            table.fresh_symbols += 1;
            table.fresh_symbols
        });
        Symbol { kind, index, role }
    }

    /// The unknown value of this name.
    pub fn of_width(self, width: u32) -> Term {
        self.apply(width, &[])
    }

    /// The unknown function of this name, applied to `args`.
    pub fn apply(self, width: u32, args: &[Term]) -> Term {
        Term::intern(Op::Symbol(self), Sort::of_width(width), args)
    }
}

impl Term {
    /// A new use of undef.
    pub fn undef(width: u32) -> Term {
        Symbol::fresh(Unknown::Undef, Role::Undef).of_width(width)
    }

    /// The symbol at the root, if there is one.
    pub fn symbol(self) -> Option<Symbol> {
        match self.op() {
            Op::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// The kind of that symbol.
    pub fn kind(self) -> Option<Unknown> {
        self.symbol().map(|symbol| symbol.kind)
    }

    /// Its role.
    pub fn role(self) -> Option<Role> {
        self.symbol().map(|symbol| symbol.role)
    }

    /// Whose address this is, if it is the first address of an object.
    pub fn owner(self) -> Option<Owner> {
        match self.role()? {
            Role::Address { owner, .. } => Some(owner),
            _ => None,
        }
    }

    /// Whether this is a symbol that the source may still choose.
    pub fn is_choice(self) -> bool {
        self.role() == Some(Role::Choice) || self.owner() == Some(Owner::Source)
    }

    /// Whether this is the first address of an object that the checked code made.
    pub fn is_local_address(self) -> bool {
        self.owner().is_some_and(|owner| owner != Owner::Global)
    }
}
