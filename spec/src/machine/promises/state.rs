//! The promises in force in one strand, and what has been done under them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::BitOr;
use std::rc::Rc;

use relive_ir::{Access, Attribute, Attributes, Captures, LocalId, MemoryEffects, Module, Name};
use relive_term::{Scalar, Term};

use super::Contact;
use crate::machine::{ObjectId, State, Strand, Visitor};

/// A longer history is forgotten.
const MAX_HISTORY: usize = 256;

/// A set of loans, by their places in [`Promises::loans`].
pub(crate) type Loans = u64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Promises {
    /// The outermost first.
    pub(crate) pledges: Vec<Pledge>,
    pub(crate) loans: Vec<Loan>,
    /// Those of the values that have any, by the depth of their call.
    pub(super) ties: BTreeMap<(usize, LocalId), Ties>,
    /// Those of the pointers in allocas whose address is not taken, by offset.
    pub(super) stashes: BTreeMap<(ObjectId, u64), Ties>,
    /// The accesses so far, if some pledge has to look back.
    pub(crate) history: Vec<Contact>,
}

/// What one call in progress has promised, by the attributes of the call and of its callee.
#[derive(Clone, Debug)]
pub(crate) struct Pledge {
    /// How many calls of the strand lie below it.
    pub depth: usize,
    pub callee: Option<Name>,
    pub effects: MemoryEffects,
    pub rules_out: Conduct,
    /// The objects that have been made since it began, of which it says nothing.
    pub made: BTreeSet<ObjectId>,
    /// Where it began in the history, unless that has been forgotten.
    pub began_at: Option<usize>,
}

bitflags::bitflags! {
    /// Things that a call may do, besides accesses.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Conduct: u8 {
        const FREE = 1;
        const SYNCHRONISE = 1 << 1;
        const DIVERGE = 1 << 2;
        const RECURSE = 1 << 3;
    }
}

/// A pointer argument of a call with a pledge.
#[derive(Clone, Debug)]
pub(crate) struct Loan {
    /// The place of its pledge.
    pub pledge: usize,
    pub parameter: usize,
    pub pointer: Scalar,
    pub terms: Terms,
    /// A copy of the pointer has gone where the machine does not follow it.
    pub has_leaked: bool,
    /// The environment had a pointer of its own to the memory when the loan began.
    pub was_known: bool,
}

/// What is promised of a loan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Terms {
    pub access: Access,
    pub captures: Captures,
    pub is_freeable: bool,
    pub is_exclusive: bool,
    pub initializes: Vec<(i64, i64)>,
    pub dies: Option<Death>,
    /// How many bytes are `writable`.
    pub writable: Option<u64>,
}

/// When what is written through a loan becomes poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Death {
    /// It does on an unwinding in any case.
    pub on_return: bool,
    /// Only this many bytes from the pointer on do.
    pub len: Option<u64>,
}

/// How a call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Return,
    Unwind,
}

/// The loans that a value is based on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ties {
    pub surely: Loans,
    /// These include the sure ones.
    pub possibly: Loans,
    /// It is an integer that gives away more of their addresses than they allow.
    pub tells: Loans,
}

impl Ties {
    pub(crate) fn to(loan: usize) -> Ties {
        Ties {
            surely: 1 << loan,
            possibly: 1 << loan,
            tells: 0,
        }
    }

    /// Those of a value that is one of two.
    pub(super) fn or_else(self, other: Ties) -> Ties {
        Ties {
            surely: self.surely & other.surely,
            possibly: self.possibly | other.possibly,
            tells: self.tells & other.tells,
        }
    }

    /// Those of a value that may have been made from this one.
    pub(super) fn loosened(self) -> Ties {
        self.or_else(Ties::default())
    }

    pub(crate) fn is_sure_of(self, loan: usize) -> bool {
        self.surely >> loan & 1 == 1
    }

    pub(crate) fn may_have(self, loan: usize) -> bool {
        self.possibly >> loan & 1 == 1
    }

    pub(crate) fn tells_of(self, loan: usize) -> bool {
        self.tells >> loan & 1 == 1
    }

    fn keep_first(&mut self, count: usize) {
        let kept = !Loans::MAX.unbounded_shl(count as u32);
        (self.surely, self.possibly) = (self.surely & kept, self.possibly & kept);
        self.tells &= kept;
    }
}

impl BitOr for Ties {
    type Output = Ties;

    fn bitor(self, other: Ties) -> Ties {
        Ties {
            surely: self.surely | other.surely,
            possibly: self.possibly | other.possibly,
            tells: self.tells | other.tells,
        }
    }
}

impl Conduct {
    const KEYWORDS: [(Conduct, &str); 4] = [
        (Conduct::FREE, "nofree"),
        (Conduct::SYNCHRONISE, "nosync"),
        (Conduct::DIVERGE, "willreturn"),
        (Conduct::RECURSE, "norecurse"),
    ];

    pub(super) fn ruled_out_by(attributes: &Attributes) -> Conduct {
        let stated = Conduct::KEYWORDS
            .into_iter()
            .filter(|(_, word)| attributes.keyword(word).is_some());
        stated.map(|(conduct, _)| conduct).collect()
    }

    /// The attribute that rules it out.
    pub(crate) fn keyword(self) -> &'static str {
        let found = Conduct::KEYWORDS.into_iter().find(|it| it.0 == self);
        found.map_or("", |(_, word)| word)
    }
}

impl Terms {
    pub(super) const ANY: Terms = Terms {
        access: Access::ReadWrite,
        captures: Captures::ALL,
        is_freeable: true,
        is_exclusive: false,
        initializes: Vec::new(),
        dies: None,
        writable: None,
    };

    pub(super) fn of(attributes: &Attributes, module: &Module) -> Terms {
        let mut terms = Terms {
            access: attributes.pointer_access(),
            is_freeable: !attributes.has(&Attribute::NoFree),
            is_exclusive: attributes.has(&Attribute::NoAlias),
            writable: attributes.writable_len(module),
            ..Terms::ANY
        };
        for attribute in attributes.iter() {
            let dies = |on_return, len| Some(Death { on_return, len });
            match attribute {
                Attribute::NoCapture => terms.captures = Captures::NONE,
                Attribute::Captures(Captures { other, ret }) => {
                    terms.captures.other &= *other;
                    terms.captures.ret &= *ret;
                }
                Attribute::Initializes(ranges) => terms.initializes.extend(ranges),
                Attribute::DeadOnUnwind => terms.dies = terms.dies.or(dies(false, None)),
                Attribute::DeadOnReturn => terms.dies = dies(true, None),
                Attribute::Other { name, args } if *name == "dead_on_return" => {
                    terms.dies = dies(true, args.as_ref().and_then(|it| it.trim().parse().ok()))
                }
                _ => {}
            }
        }
        terms
    }

    fn looks_back(&self) -> bool {
        self.access == Access::Write
            || self.captures != Captures::ALL
            || self.is_exclusive
            || !self.initializes.is_empty()
            || self.dies.is_some()
    }
}

impl Pledge {
    /// Whether an object was there when it began. A block counts as one that was.
    pub(crate) fn covers(&self, object: Option<ObjectId>) -> bool {
        object.is_none_or(|id| !self.made.contains(&id))
    }
}

impl Promises {
    /// The loans of the pledge at `index`, each with its own place.
    pub(crate) fn loans_of(&self, index: usize) -> impl Iterator<Item = (usize, &Loan)> + Clone {
        let loans = self.loans.iter().enumerate();
        loans.filter(move |(_, loan)| loan.pledge == index)
    }

    /// What is remembered of the accesses under a pledge.
    pub(crate) fn since(&self, pledge: &Pledge) -> &[Contact] {
        &self.history[pledge.began_at.unwrap_or(0)..]
    }

    /// The ties of a pointer that comes from where the machine does not follow them.
    pub(super) fn foreign(&self) -> Ties {
        let leaked = self.loans.iter().enumerate().filter(|it| it.1.has_leaked);
        leaked.fold(Ties::default(), |all, (at, _)| {
            all | Ties::to(at).loosened()
        })
    }

    pub(super) fn note_leak(&mut self, ties: Ties) {
        for (index, loan) in self.loans.iter_mut().enumerate() {
            loan.has_leaked |= ties.may_have(index);
        }
    }

    pub(super) fn looks_back(&self) -> bool {
        let only_writes =
            |it: &Pledge| [it.effects.argmem, it.effects.other].contains(&Access::Write);
        self.pledges.iter().any(only_writes) || self.loans.iter().any(|it| it.terms.looks_back())
    }

    pub(super) fn remember(&mut self, contact: Contact) {
        let began = self.pledges.last().and_then(|it| it.began_at).unwrap_or(0);
        // The order of the stores matters to the pointers that they leave behind.
        let recent = match contact.writes {
            true => self.history.len().saturating_sub(1).max(began),
            false => began,
        };
        if !self.history[recent..].contains(&contact) {
            self.history.push(contact);
        }
        if self.history.len() > MAX_HISTORY {
            self.forget_history();
        }
    }

    /// Without loans, a pledge asks all that an older one with its terms does, wherever in the stack they are.
    pub(crate) fn forget_depths(&mut self) {
        if self.loans.is_empty() {
            let newest_first = self.pledges.drain(..).rev();
            let mut kept: Vec<Pledge> = Vec::new();
            for pledge in newest_first {
                let is_like = |it: &Pledge| {
                    (&it.callee, it.effects, it.rules_out)
                        == (&pledge.callee, pledge.effects, pledge.rules_out)
                };
                if !kept.iter().any(is_like) {
                    kept.insert(0, Pledge { depth: 0, ..pledge });
                }
            }
            self.pledges = kept;
        }
    }

    fn forget_history(&mut self) {
        self.history.clear();
        self.pledges.iter_mut().for_each(|it| it.began_at = None);
    }

    /// Ends the pledges, and forgets the values, of the calls from this depth on.
    pub(super) fn close(&mut self, depth: usize) {
        self.pledges.retain(|it| it.depth < depth);
        self.loans.retain(|it| it.pledge < self.pledges.len());
        self.ties.retain(|(own, _), _| *own < depth);
        let count = self.loans.len();
        let is_left = |ties: &mut Ties| {
            ties.keep_first(count);
            *ties != Ties::default()
        };
        self.ties.retain(|_, ties| is_left(ties));
        self.stashes.retain(|_, ties| is_left(ties));
        for contact in &mut self.history {
            contact.ties.keep_first(count);
            contact.stored.keep_first(count);
        }
    }

    /// What is left of these ties once the call at `depth` has ended.
    pub(super) fn outliving(&self, mut ties: Ties, depth: usize) -> Ties {
        let is_outer = |loan: &&Loan| self.pledges[loan.pledge].depth < depth;
        ties.keep_first(self.loans.iter().filter(is_outer).count());
        ties
    }

    /// The history is no part of it: whoever compares two states has them forget that first.
    pub(crate) fn visit(&mut self, visitor: &mut impl Visitor) {
        let Promises {
            pledges,
            loans,
            ties,
            stashes,
            history: _,
        } = self;
        visitor.shape((pledges.len(), loans.len(), ties, stashes));
        for pledge in pledges {
            let Pledge {
                depth,
                callee: _,
                effects,
                rules_out,
                made,
                began_at: _,
            } = pledge;
            visitor.shape((depth, effects, rules_out, made));
        }
        for loan in loans {
            let Loan {
                pledge,
                parameter,
                pointer,
                terms,
                has_leaked,
                was_known,
            } = loan;
            visitor.shape((pledge, parameter, terms, has_leaked, was_known));
            visitor.scalar(pointer);
        }
    }
}

impl Strand<'_> {
    pub(crate) fn forget_ties_of_dead_values(&mut self) {
        let frames = &self.frames;
        if let Some(promises) = self.promises.as_mut().filter(|it| !it.ties.is_empty()) {
            let is_held = |&(depth, local): &(usize, LocalId)| {
                frames
                    .get(depth)
                    .is_some_and(|it| it.values.contains_key(&local))
            };
            Rc::make_mut(promises).ties.retain(|key, _| is_held(key));
        }
    }
}

impl State<'_> {
    fn all_promises(&mut self) -> impl Iterator<Item = &mut Promises> {
        let promises = self.strands.iter_mut().flat_map(|it| &mut it.promises);
        promises.map(Rc::make_mut)
    }

    /// Forgets the accesses so far, and all that the promises say of objects other than these.
    pub(crate) fn forget_under_promises(&mut self, kept: &BTreeSet<ObjectId>) {
        for promises in self.all_promises() {
            promises.forget_history();
            promises.stashes.retain(|(id, _), _| kept.contains(id));
            for pledge in &mut promises.pledges {
                pledge.made.retain(|id| kept.contains(id));
            }
        }
    }

    pub(crate) fn note_made(&mut self, id: ObjectId) {
        let pledges = self.all_promises().flat_map(|it| &mut it.pledges);
        pledges.for_each(|pledge| _ = pledge.made.insert(id));
    }

    pub(crate) fn map_history(&mut self, mut change: impl FnMut(Term) -> Term) {
        for contact in self.all_promises().flat_map(|it| &mut it.history) {
            contact.map_terms(&mut change);
        }
    }
}
