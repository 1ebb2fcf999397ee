//! The attributes and the metadata that are about one value.

use relive_ir::{Attribute, Module};
use smallvec::SmallVec;

use super::facts::Path;
use super::graph::{Graph, Limit, Node};
use crate::aligned::state::{Debt, Pair};
use crate::aligned::{Aligner, Outcome};
use crate::setting::Side;

/// The terms on which a value is passed, returned or loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Terms {
    pub limits: SmallVec<[Limit; 2]>,
    pub is_defined: bool,
    /// `nofpclass` may make it poison.
    pub is_filtered: bool,
    /// This many bytes can be read through it.
    pub readable: u64,
    /// The same, unless it is null.
    pub readable_unless_null: u64,
}

impl Terms {
    /// Whether [`Terms::of`] takes in all that `attribute` means.
    pub(crate) fn cover(attribute: &Attribute) -> bool {
        use Attribute::{Align, Dereferenceable, DereferenceableOrNull, NoUndef, NonNull, Range};
        matches!(
            attribute,
            NoUndef
                | NonNull
                | Align(_)
                | Range { .. }
                | Dereferenceable(_)
                | DereferenceableOrNull(_)
        )
    }

    pub(crate) fn of<'t>(
        graph: &mut Graph,
        module: &Module,
        attributes: impl Iterator<Item = &'t Attribute>,
    ) -> Terms {
        let (mut terms, mut is_copied) = (Terms::default(), false);
        for attribute in attributes {
            match *attribute {
                Attribute::NoUndef => terms.is_defined = true,
                Attribute::NonNull => terms.limit(Limit::NonNull),
                Attribute::Align(align) => terms.limit(Limit::Align(align)),
                Attribute::Range { low, high, .. } => {
                    terms.limit(Limit::Ranges(graph.ranges.insert_full(vec![(low, high)]).0))
                }
                Attribute::Dereferenceable(len) => terms.readable = terms.readable.max(len),
                Attribute::DereferenceableOrNull(len) => {
                    terms.readable_unless_null = terms.readable_unless_null.max(len)
                }
                Attribute::StructRet(ref ty) | Attribute::ByRef(ref ty) => {
                    terms.readable = terms.readable.max(module.alloc_size(ty).unwrap_or(0))
                }
                Attribute::ByVal(_) => is_copied = true,
                _ => {}
            }
            terms.is_filtered |= attribute.name() == "nofpclass";
            terms.is_defined |= attribute.implies_dereferenceable();
        }
        // The rest is about the copy.
        if is_copied { Terms::default() } else { terms }
    }

    pub(crate) fn limit(&mut self, limit: Limit) {
        if limit != Limit::Align(1) && !self.limits.contains(&limit) {
            self.limits.push(limit);
        }
    }

    /// Whether these say as much as `other` of a pointer that may be null.
    pub(crate) fn vouch_for_null(&self, other: &Terms) -> bool {
        other.readable_unless_null <= self.readable.max(self.readable_unless_null)
    }
}

impl<'a> Aligner<'_, 'a> {
    pub(crate) fn restricted(&mut self, path: Path, value: Node, terms: &Terms) -> Node {
        terms.limits.iter().fold(value, |value, &limit| {
            match self.keeps(path, value, limit) {
                true => value,
                false => self.graph.restrict(limit, value),
            }
        })
    }

    /// `value` on these terms. What it takes to be defined is a fact for the source, and a debt for the target.
    pub(crate) fn hold_to(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        value: Node,
        terms: &Terms,
    ) -> Outcome<Node> {
        let restricted = self.restricted(pair.path, value, terms);
        if !terms.is_defined {
            return Ok(restricted);
        }
        match side {
            Side::Source => self.assume_defined(&mut pair.path, restricted)?,
            Side::Target if self.is_plainly_defined(pair.path, restricted) => {}
            Side::Target => pair.debts.push(Debt::Defined(restricted)),
        }
        if terms.readable > 0 {
            self.claim_readable(pair, side, value, terms.readable)?;
        }
        Ok(value)
    }

    /// Whether the target may hand over `values[1]` where the source hands over `values[0]`.
    pub(crate) fn hand_over(
        &mut self,
        pair: &mut Pair<'a>,
        values: [Node; 2],
        [own, other]: [&Terms; 2],
        goes_outside: bool,
    ) -> Outcome<bool> {
        if other.is_filtered && other.is_defined && !own.is_defined {
            return Ok(false);
        }
        let given = self.hold_to(pair, Side::Source, values[0], own)?;
        if !self.insist(|it| match goes_outside {
            true => it.passes_for(pair.path, given, values[1]),
            false => it.refines(pair.path, given, values[1]),
        })? || !own.vouch_for_null(other)
        {
            return Ok(false);
        }
        // The target's value is at least as defined as the source's, so it keeps any terms that that one does.
        let is_stricter = other.limits.iter().any(|it| !own.limits.contains(it))
            || (other.is_defined && !own.is_defined);
        if is_stricter {
            let restricted = self.restricted(pair.path, values[1], other);
            let is_kept = match other.is_defined {
                true => self.insist(|it| it.is_defined(pair.path, restricted))?,
                false => self.insist(|it| it.refines(pair.path, given, restricted))?,
            };
            if !is_kept {
                return Ok(false);
            }
        }
        if other.readable > own.readable {
            self.claim_readable(pair, Side::Target, values[1], other.readable)?;
        }
        Ok(true)
    }
}
