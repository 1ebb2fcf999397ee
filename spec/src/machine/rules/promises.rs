//! Promises.
//!
//! Each rule notes a [`Breach`](crate::machine::promises::Breach), with how sure it is.
//! [`Vigilance`](crate::machine::Vigilance) says which of those count against a side.

use relive_ir::world::{Entry, Kind};
use relive_ir::{Access, Bundle, Call, CaptureSet, Intrinsic, Metadata, Op, Operand};
use relive_term::{Scalar, Taint, Term, Unknown};

use crate::Rule;
use crate::machine::promises::Certainty::{Likely, Possible, Sure};
use crate::machine::promises::{Certainty, Conduct, Contact, Exit, Loan, Pledge, Ties};
use crate::machine::{
    Cell, GlobalKind, Home, Intent, Machine, Outcome, Place, Referent, Vigilance, is_aligned,
    poisoned_memory, unsupported,
};

/// The size of `errno`.
const ERRNO_SIZE: u64 = 4;

impl<'a> Machine<'_, 'a> {
    /// **[promise.memory]** An access that `memory`, `readnone`, `readonly` or `writeonly` rules out
    /// is undefined.
    pub(crate) fn check_effects(&mut self, contact: &Contact) {
        let promises = self.promises().unwrap_or_default();
        for (index, pledge) in promises.pledges.iter().enumerate() {
            let (mut is_argument, mut may_be_argument) = (false, Term::boolean(false));
            for (at, loan) in promises
                .loans_of(index)
                .filter(|it| contact.ties.may_have(it.0))
            {
                let (certainty, when) = self.is_through(contact, at, loan);
                (is_argument, may_be_argument) =
                    (is_argument || certainty == Sure, may_be_argument | when);
                self.limit(
                    contact,
                    pledge,
                    loan.terms.access,
                    (certainty, when),
                    |it| {
                        let keyword = keyword(loan.terms.access);
                        format!(
                            "{} through {}, which is `{keyword}`",
                            contact.verb(),
                            it.borrower(pledge, loan)
                        )
                    },
                );
            }
            // What a call makes itself, and what never changes, is no one else's concern.
            let is_constant = contact.block.map(|it| self.world.block_is_constant(it));
            let counts = Term::boolean(pledge.covers(contact.object))
                & (Term::boolean(contact.writes) | !Term::any(is_constant));
            let effects = pledge.effects;
            let account = |it: &Self| {
                let (verb, holder) = (contact.verb(), it.holder(pledge));
                let what = if is_argument {
                    "an argument's memory"
                } else {
                    "memory that is no argument's"
                };
                format!("{verb} {what}, which the `memory` of {holder} rules out")
            };
            let certainty = self.is_as_old_as(pledge, contact, is_argument);
            let is_either = !contact.is_allowed_by(effects.argmem.union(effects.other));
            let (on_argument, on_other) = match () {
                () if is_argument => ((certainty, counts), (Sure, false.into())),
                () if is_either || may_be_argument.is_false() => {
                    ((Possible, counts & may_be_argument), (certainty, counts))
                }
                () => ((Possible, counts & may_be_argument), (Possible, counts)),
            };
            self.limit(contact, pledge, effects.argmem, on_argument, account);
            let may_be_errno =
                contact.is_allowed_by(effects.errnomem) && self.may_be_errno(contact);
            let on_other = if may_be_errno {
                (Possible, on_other.1)
            } else {
                on_other
            };
            let other = if is_either {
                effects.argmem.union(effects.other)
            } else {
                effects.other
            };
            self.limit(contact, pledge, other, on_other, account);
        }
    }

    /// Where only writing is allowed, a read gives what the call has written, and else poison.
    fn limit(
        &mut self,
        contact: &Contact,
        pledge: &Pledge,
        access: Access,
        (certainty, when): (Certainty, Term),
        account: impl Fn(&Self) -> String,
    ) {
        if contact.is_allowed_by(access) || when.is_false() {
            return;
        }
        if access != Access::Write {
            self.breach((Rule::Effects, certainty), when, account);
            return;
        }
        let promises = self.promises().unwrap_or_default();
        let writes = promises
            .since(pledge)
            .iter()
            .filter(|it| it.writes && !it.is_implied);
        let is_written = Term::any(writes.clone().map(|it| it.spans(contact)));
        let is_touched =
            Term::any(writes.map(|it| it.overlaps(contact) | Term::boolean(it.len.is_none())));
        let is_untouched = Term::boolean(pledge.began_at.is_some()) & !is_touched;
        self.breach((Rule::Effects, certainty), when & is_untouched, &account)
            .poisons();
        self.breach((Rule::Effects, Possible), when & !is_written, &account)
            .poisons();
    }

    /// When an access is through a pointer that is based on a loan.
    fn is_through(&self, contact: &Contact, index: usize, loan: &Loan) -> (Certainty, Term) {
        match contact.ties.is_sure_of(index) {
            true => (Sure, true.into()),
            false if contact.ties.may_have(index) => (
                Possible,
                self.may_be_based_on(loan, contact.object, contact.address),
            ),
            false => (Sure, false.into()),
        }
    }

    /// How sure it is that the callers know of the memory: a block may be one that a callee has just made.
    fn is_as_old_as(&self, pledge: &Pledge, contact: &Contact, is_argument: bool) -> Certainty {
        let own = self.strand().frames.get(pledge.depth).map(|it| &it.locals);
        match (contact.object, contact.block) {
            // The LangRef forbids only writes to a `byval` copy.
            (Some(id), _) if own.is_some_and(|it| it.contains(&id)) && !contact.writes => Possible,
            (None, Some(block)) if !is_argument && self.world.global_of(block).is_none() => Likely,
            _ => Sure,
        }
    }

    fn may_be_errno(&self, contact: &Contact) -> bool {
        let global = contact.block.and_then(|it| self.world.global_of(it));
        let variable = global.and_then(|(name, _)| self.program.module.global(&name));
        contact.block.is_some()
            && variable.is_none_or(|it| it.name.contains("errno"))
            && contact
                .len
                .and_then(Term::as_word)
                .is_none_or(|len| len <= ERRNO_SIZE)
    }

    /// The step accesses memory that is neither an argument's nor hidden from the module.
    pub(crate) fn check_elsewhere(&mut self, writes: bool, certainty: Certainty, what: &str) {
        for pledge in &self.promises().unwrap_or_default().pledges {
            let other = pledge.effects.other;
            let is_ruled_out = if writes {
                !other.writes()
            } else {
                !other.reads()
            };
            self.breach((Rule::Effects, certainty), is_ruled_out, |it| {
                format!(
                    "{what}, which the `memory` of {} rules out",
                    it.holder(pledge)
                )
            });
        }
    }

    /// The step accesses memory that the module cannot reach, as an allocator or a device does.
    pub(crate) fn check_hidden_state(&mut self, access: Access, certainty: Certainty) {
        for pledge in &self.promises().unwrap_or_default().pledges {
            let is_ruled_out = pledge.effects.inaccessiblemem.intersect(access) != access;
            self.breach((Rule::Effects, certainty), is_ruled_out, |it| {
                format!(
                    "uses inaccessible memory, which the `memory` of {} rules out",
                    it.holder(pledge)
                )
            });
        }
    }

    /// **[promise.captures]** Leaving more of a pointer behind than `captures` allows is undefined.
    ///
    /// This is about a copy that is left in memory, or in a callee's hands, or returned.
    fn check_capture(
        &mut self,
        index: usize,
        allowed: CaptureSet,
        (ties, value): (Ties, Scalar),
        when: Term,
        how: &str,
    ) {
        let promises = self.promises().unwrap_or_default();
        let (loan, pledge) = (
            &promises.loans[index],
            &promises.pledges[promises.loans[index].pledge],
        );
        let when = when & !value.poison & Term::boolean(!value.bits.has(Taint::UNDEF));
        let account = |it: &Self| {
            format!(
                "{how} {}, which its `captures` rules out",
                it.borrower(pledge, loan)
            )
        };
        if ties.tells_of(index) {
            self.breach((Rule::Captures, Sure), when, |it| {
                account(it).replacen(how, &format!("{how} the address of"), 1)
            });
        } else if ties.is_sure_of(index) && !allowed.contains(CaptureSet::ADDRESS) {
            let says_more = !value.bits.is_zero()
                | Term::boolean(!allowed.contains(CaptureSet::ADDRESS_IS_NULL));
            self.breach((Rule::Captures, Sure), when & says_more, account);
        } else if ties.is_sure_of(index) && allowed.rights() == Access::None && pledge.depth == 0 {
            // The environment may go on to use the copy.
            self.breach(
                (Rule::Captures, Likely),
                when & !value.bits.is_zero(),
                account,
            );
        }
    }

    pub(crate) fn check_result_is_not_captured(
        &mut self,
        pledge: usize,
        ties: Ties,
        value: Option<Scalar>,
    ) {
        for (index, loan) in self.promises().unwrap_or_default().loans_of(pledge) {
            let allowed = loan.terms.captures.ret | loan.terms.captures.other;
            if let Some(value) = value {
                self.check_capture(index, allowed, (ties, value), true.into(), "returns");
            }
            let when = self.is_tied(index, ties, value) & Term::boolean(allowed != CaptureSet::ALL);
            self.breach((Rule::Captures, Possible), when, |_| {
                "may return an argument".into()
            });
        }
    }

    /// The copies that a call has stored where its caller can find them, and not overwritten.
    pub(crate) fn check_what_is_left_behind(&mut self, index: usize) {
        let promises = self.promises().unwrap_or_default();
        let (pledge, since) = (
            &promises.pledges[index],
            promises.since(&promises.pledges[index]),
        );
        for (at, store) in since
            .iter()
            .enumerate()
            .filter(|it| pledge.covers(it.1.object))
        {
            let is_alive = store.object.is_none_or(|id| {
                let is_own = self.frame().locals.contains(&id);
                self.state
                    .objects
                    .get(&id)
                    .is_some_and(|it| it.is_alive() && !is_own)
            });
            let Some(value) = store.value.filter(|_| is_alive) else {
                continue;
            };
            let later = since[at + 1..].iter().filter(|it| it.writes);
            let is_lost =
                Term::any(later.map(|it| it.overlaps(store) | Term::boolean(it.len.is_none())));
            for (loan, Loan { terms, .. }) in promises.loans_of(index) {
                self.check_capture(
                    loan,
                    terms.captures.other,
                    (store.stored, value),
                    !is_lost,
                    "leaves in memory",
                );
            }
        }
    }

    /// A callee of the environment's keeps this part of a pointer.
    pub(crate) fn check_kept(&mut self, ties: Ties, pointer: Scalar, part: CaptureSet) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans.iter().enumerate() {
            let certainty = if ties.is_sure_of(index) {
                Sure
            } else {
                Possible
            };
            let is_ruled_out = !loan.terms.captures.other.contains(part);
            let when = Term::boolean(is_ruled_out)
                & self.is_tied(index, ties, Some(pointer))
                & !pointer.bits.is_zero();
            self.breach((Rule::Captures, certainty), when, |it| {
                format!(
                    "keeps {}, which its `captures` rules out",
                    it.borrower(&promises.pledges[loan.pledge], loan)
                )
            });
        }
    }

    /// **[promise.noalias]** If a call writes a byte, it may not access it both through a `noalias`
    /// parameter and in another way.
    pub(crate) fn check_exclusive(&mut self, contact: &Contact) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises
            .loans
            .iter()
            .enumerate()
            .filter(|it| it.1.terms.is_exclusive)
        {
            let pledge = &promises.pledges[loan.pledge];
            let (certainty, is_through) = self.is_through(contact, index, loan);
            self.breach((Rule::NoAlias, Possible), pledge.began_at.is_none(), |_| {
                "has run too long".into()
            });
            for earlier in promises
                .since(pledge)
                .iter()
                .filter(|it| it.writes || contact.writes)
            {
                let (was_sure, was_through) = self.is_through(earlier, index, loan);
                let (certainty, differ) = match certainty.min(was_sure) {
                    Sure if earlier.len.and(contact.len).is_none() => {
                        (Possible, !is_through.equals(was_through))
                    }
                    Sure => (Sure, !is_through.equals(was_through)),
                    _ => (Possible, is_through | was_through),
                };
                self.breach((Rule::NoAlias, certainty), differ & contact.overlaps(earlier), |it| {
                    let (borrower, verb) = (it.borrower(pledge, loan), contact.verb());
                    let done = if earlier.writes { "written" } else { "read" };
                    match is_through.is_true() {
                        true => format!("{verb} through {borrower}, which is `noalias`, bytes that another pointer has {done}"),
                        false => format!("{verb} bytes that were {done} through {borrower}, which is `noalias`"),
                    }
                });
            }
        }
    }

    /// **[promise.initializes]** The bytes that a call `initializes` read as poison until it has written
    /// them, and are undef if it returns first.
    pub(crate) fn check_initialised(&mut self, contact: &Contact) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans.iter().enumerate() {
            if loan.terms.initializes.is_empty() || (contact.writes && !self.is_ordered()) {
                continue;
            }
            let ((left, is_left), (certainty, is_through)) = (
                promises.uninitialised(index),
                self.is_through(contact, index, loan),
            );
            let offset = contact.address - loan.pointer.bits;
            let meets = left.iter().map(|range| match contact.len {
                Some(len) => !offset.apart_from(
                    len,
                    Term::word(range.start as u64),
                    Term::word(range.end.abs_diff(range.start)),
                ),
                None => true.into(),
            });
            let certainty = if contact.len.is_some() {
                certainty.min(is_left)
            } else {
                Possible
            };
            let breach = self.breach(
                (Rule::Initializes, certainty),
                is_through & Term::any(meets),
                |it| {
                    let borrower = it.borrower(&promises.pledges[loan.pledge], loan);
                    format!(
                        "{} bytes that {borrower} `initializes`, before a plain store has",
                        contact.verb()
                    )
                },
            );
            if !contact.writes {
                breach.poisons();
            }
        }
    }

    pub(crate) fn initialise_the_rest(&mut self, pledge: usize) -> Outcome {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans_of(pledge) {
            let (left, certainty) = promises.uninitialised(index);
            let rule = (Rule::Initializes, Possible);
            self.breach(rule, !left.is_empty(), |_| "may return too soon".into());
            if certainty < Sure
                || !self.changes_memory(Rule::Initializes, &promises.pledges[pledge])
            {
                continue;
            }
            for range in left {
                let (pointer, len) = (loan.pointer, range.end.abs_diff(range.start));
                let pointer = pointer.with_bits(pointer.bits.offset(range.start as u64));
                let place = self.reach(pointer, Term::word(len), 1, Intent::Write)?;
                self.write_at(
                    &place,
                    0,
                    Cell::region(len, Term::uninitialised(), Term::word(0)),
                );
                self.remark_on(|it| {
                    format!(
                        "returns without writing all that {} `initializes`",
                        it.borrower(&promises.pledges[pledge], loan)
                    )
                });
            }
        }
        Ok(())
    }

    /// A proof lets only the checked function's promises change memory, so that the two sides' stay alike.
    fn changes_memory(&self, rule: Rule, pledge: &Pledge) -> bool {
        self.applies(rule) && (pledge.depth == 0 || self.parties.vigilance != Vigilance::Excuses)
    }

    /// **[promise.writable]** A call loads the dereferenceable bytes of a `writable` parameter, and
    /// stores them back, as it begins.
    pub(crate) fn write_back(&mut self, pointer: Scalar, ties: Ties, len: u64) {
        if !self.applies(Rule::Writable) {
            return;
        }
        let referent = self.plain_referent(pointer);
        let contact = Contact {
            len: Some(Term::word(len)),
            writes: true,
            is_implied: true,
            ..self.contact(referent, pointer.bits, ties)
        };
        let (certainty, is_ruled_out) = match (referent, contact.block) {
            (_, Some(block)) => (Sure, self.world.block_is_constant(block)),
            (Referent::Object(id), None) => {
                (Possible, Term::boolean(!self.state.objects[&id].is_alive()))
            }
            (Referent::Block(_), None) => (Sure, false.into()),
        };
        let certainty =
            if contact.object.is_none() && relive_term::origin::may_be_local(pointer.origin) {
                Possible
            } else {
                certainty
            };
        self.breach((Rule::Writable, certainty), is_ruled_out, |_| {
            "is given constant memory for a `writable` parameter".into()
        });
        self.check_exclusive(&contact);
        self.remember(contact);
    }

    /// **[promise.dead]** What a call writes through a `dead_on_return` parameter is poison once it
    /// ends, and so it is for `dead_on_unwind` if it unwinds.
    pub(crate) fn poison_the_dead(&mut self, index: usize, exit: Exit) {
        let promises = self.promises().unwrap_or_default();
        let pledge = &promises.pledges[index];
        for (at, loan) in promises.loans_of(index) {
            let Some(death) = loan
                .terms
                .dies
                .filter(|it| it.on_return || exit == Exit::Unwind)
            else {
                continue;
            };
            let doubt = |machine: &mut Self, when| {
                _ = machine.breach((Rule::Dead, Possible), when, |_| {
                    "may have written dead memory".into()
                })
            };
            doubt(self, Term::boolean(pledge.began_at.is_none()));
            for write in promises.since(pledge).iter().filter(|it| it.writes) {
                let (certainty, is_through) = self.is_through(write, at, loan);
                let (skip, len) = match (death.len, write.offsets_from(loan)) {
                    (None, _) => (0, write.len),
                    (Some(len), Some(own)) => {
                        let (start, end) = (own.start.max(0), own.end.min(len as i64));
                        (
                            start.abs_diff(own.start),
                            Some(Term::word((end - start).max(0) as u64)),
                        )
                    }
                    (Some(_), None) => (0, None),
                };
                let is_there = write
                    .object
                    .is_none_or(|id| self.state.objects.get(&id).is_some_and(|it| it.is_alive()));
                match len.filter(|_| certainty == Sure && is_through.is_true()) {
                    Some(len)
                        if is_there
                            && len.value() != Some(0)
                            && self.changes_memory(Rule::Dead, pledge) =>
                    {
                        self.splice_at(
                            &write.place().offset(skip),
                            len,
                            poisoned_memory(),
                            Term::word(0),
                        );
                        self.remark_on(|it| {
                            format!(
                                "what was written through {} is dead, and now poison",
                                it.borrower(pledge, loan)
                            )
                        });
                    }
                    Some(_) => {}
                    None => doubt(self, is_through),
                }
            }
        }
    }

    /// **[promise.conduct]** A call that frees, synchronises, recurses or never returns is undefined if
    /// it has promised not to.
    ///
    /// `binds` says which of the pledges in force the deed is under.
    pub(crate) fn check_conduct(
        &mut self,
        conduct: Conduct,
        certainty: Certainty,
        binds: impl Fn(&Pledge) -> bool,
    ) {
        for pledge in self
            .promises()
            .unwrap_or_default()
            .pledges
            .iter()
            .filter(|it| binds(it))
        {
            for broken in (pledge.rules_out & conduct).iter() {
                self.breach((Rule::Conduct, certainty), true, |it| {
                    let verb = match broken {
                        Conduct::FREE => "frees memory",
                        Conduct::SYNCHRONISE => "synchronises with another thread",
                        Conduct::DIVERGE => "never comes back",
                        _ => "recurses",
                    };
                    format!(
                        "{verb}, although {} is `{}`",
                        it.holder(pledge),
                        broken.keyword()
                    )
                });
            }
        }
    }

    pub(crate) fn check_may_free(&mut self, contact: &Contact) {
        let promises = self.promises().unwrap_or_default();
        let certainty = if contact.object.is_some() {
            Sure
        } else {
            Likely
        };
        self.check_conduct(Conduct::FREE, certainty, |it| it.covers(contact.object));
        for (index, loan) in promises
            .loans
            .iter()
            .enumerate()
            .filter(|it| !it.1.terms.is_freeable)
        {
            let (certainty, when) = self.is_through(contact, index, loan);
            self.breach((Rule::Conduct, certainty), when, |it| {
                format!(
                    "frees {}, which is `nofree`",
                    it.borrower(&promises.pledges[loan.pledge], loan)
                )
            });
        }
    }

    /// **[promise.assumption]** It is undefined if what a bundle of an `assume`, `!callees` or
    /// `!invariant.load` states does not hold.
    pub(crate) fn check_assumptions(&mut self, call: &'a Call) -> Outcome {
        if let Some(listed) = self.instruction().attachment("callees") {
            let callee = self.scalar(&call.callee)?.bits;
            let mut is_listed = Term::boolean(false);
            for node in self
                .program
                .module
                .metadata_tuple(listed)
                .unwrap_or_default()
            {
                if let Metadata::Value(function) = node {
                    is_listed = is_listed | self.scalar(function)?.bits.equals(callee);
                }
            }
            self.insist(
                is_listed,
                Rule::Assumption,
                "calls a function that is not among its `!callees`",
            )?;
        }
        if !call.bundles.is_empty() && Intrinsic::called_by(call) == Some(Intrinsic::Assume) {
            for bundle in &call.bundles {
                let holds = self.bundle_holds(bundle)?;
                self.insist(
                    holds,
                    Rule::Assumption,
                    format_args!("assumes \"{}\" of a value that is not", bundle.tag),
                )?;
            }
        }
        Ok(())
    }

    /// The environment may change any variable that it can name, and any block that is not constant.
    pub(crate) fn check_invariance(&mut self, place: &Place) -> Outcome {
        let instruction = self.instruction();
        if !(self.world.tests_promises
            && matches!(
                (&instruction.op, &place.home),
                (Op::Load { .. }, Home::Outside)
            ))
            || instruction.attachment("invariant.load").is_none()
        {
            return Ok(());
        }
        let block = self.world.block_at(place.address);
        let is_own = self.world.global_of(block).is_some_and(|(name, global)| {
            let variable = self.program.module.global(&name);
            global.kind != GlobalKind::Variable || variable.is_none_or(|it| it.linkage.is_local())
        });
        let changes = self.world.function(Unknown::Deed, 0, 1, &[place.address]);
        let when = changes & !self.world.block_is_constant(block) & Term::boolean(!is_own);
        self.breach((Rule::Assumption, Likely), when, |_| {
            "has `!invariant.load`, but the environment later changes these bytes".into()
        });
        Ok(())
    }

    fn bundle_holds(&mut self, bundle: &Bundle) -> Outcome<Term> {
        Ok(match (bundle.tag.as_str(), &bundle.operands[..]) {
            ("noundef", [value]) => {
                let value = self.operand(value)?;
                value.try_map(&mut |it| self.well_defined(it, Rule::Assumption))?;
                true.into()
            }
            ("nonnull", [pointer]) => !self.assumed_value(pointer)?.bits.is_zero(),
            ("align", [pointer, align, offset @ ..]) => {
                self.is_aligned_to(pointer, align, offset.first())?
            }
            (tag @ ("dereferenceable" | "dereferenceable_or_null"), [pointer, len]) => {
                let (pointer, len) = (self.assumed_value(pointer)?, self.assumed_number(len)?);
                let is_excused = len.is_zero()
                    | (Term::boolean(tag != "dereferenceable") & pointer.bits.is_zero());
                is_excused | self.is_dereferenceable(pointer, len)?
            }
            (tag, _) if Entry::of(Kind::Bundle, tag).scope().is_some() => {
                return unsupported(format_args!("the bundle \"{tag}\" with these operands"));
            }
            // The audit answers for the rest.
            _ => true.into(),
        })
    }

    fn assumed_value(&mut self, operand: &Operand) -> Outcome<Scalar> {
        let value = self.scalar(operand)?;
        self.well_defined(value, Rule::Assumption)
    }

    fn assumed_number(&mut self, operand: &Operand) -> Outcome<Term> {
        let value = self.scalar(operand)?;
        self.count(value, Rule::Assumption)
    }

    /// Only null has an alignment that is no power of two.
    fn is_aligned_to(
        &mut self,
        pointer: &Operand,
        align: &Operand,
        offset: Option<&Operand>,
    ) -> Outcome<Term> {
        let (mut address, align) = (
            self.assumed_value(pointer)?.bits,
            self.assumed_number(align)?,
        );
        if let Some(offset) = offset {
            address = address
                - self
                    .assumed_value(offset)?
                    .bits
                    .sign_extend(address.width());
        }
        Ok(match align.as_word().filter(|it| it.is_power_of_two()) {
            Some(align) => is_aligned(address, align),
            None => {
                let below = align - align.like(1);
                let is_power = !align.is_zero() & (align & below).is_zero();
                address.is_zero() | (is_power & (address & below).is_zero())
            }
        })
    }
}

/// The attribute of a parameter that allows this much.
fn keyword(access: Access) -> &'static str {
    match access {
        Access::None => "readnone",
        Access::Read => "readonly",
        _ => "writeonly",
    }
}
