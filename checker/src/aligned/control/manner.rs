//! Whether the target's call is made as the source's is, and promises no more.

use relive_ir::world::Scope;
use relive_ir::{Access, Attribute, Intrinsic, TailKind};
use relive_spec::machine::is_tail;

use super::site::Site;
use crate::aligned::memory::{ObjectId, Reach, Span, Tags};
use crate::aligned::state::{Frame, Pair};
use crate::aligned::traits::Traits;
use crate::aligned::value::{Node, Root};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::audit::{Place, Promise, Signature};
use crate::setting::Side;

impl<'a> Aligner<'_, 'a> {
    pub(super) fn compare_calls(
        &mut self,
        pair: &Pair<'a>,
        [own, other]: [&Site<'a>; 2],
    ) -> Outcome {
        let calls = [own.call, other.call];
        let is_own_convention = |side: usize| {
            self.modules[side]
                .named_by(calls[side])
                .is_some_and(|it| it.calling_convention == calls[side].calling_convention)
        };
        let has_one_convention = match own.declared.zip(self.modules[1].named_by(other.call)) {
            Some((old, new)) if old.calling_convention != new.calling_convention => {
                is_own_convention(0) && is_own_convention(1)
            }
            _ => own.call.calling_convention == other.call.calling_convention,
        };
        let types = calls.map(|it| {
            (
                &it.return_type,
                &it.signature,
                Vec::from_iter(it.args.iter().map(|it| &it.operand.ty)),
            )
        });
        let must_tail = calls.map(|it| it.tail == Some(TailKind::MustTail));
        let adds_flags = other
            .call
            .fast_math
            .keywords()
            .any(|flag| own.call.fast_math.keywords().all(|it| it != flag));
        let [was_builtin, is_builtin] = [0, 1].map(|side| {
            let code = &pair.sides[side].frame().code;
            code.module.calls_builtin(code.function, calls[side])
        });

        let is_demoted = (own.heap.is_some() && other.heap.is_none())
            || (own.measures_string() && !other.measures_string());
        // Only a direct call takes the way of passing from its callee.
        let is_lost = |it: Promise<'_>| {
            it.entry().scope() == Some(Scope::Passing)
                && !it.is_made_by(other.call)
                && (own.call.callee_name().is_some() || it.is_made_by(own.call))
        };
        let loses_extension = other.call.callee_name().is_none()
            && other
                .declared
                .is_some_and(|it| it.attributes().any(is_lost));
        // These answer by how their operand is written, and so are not monotonic.
        let [was_constant, is_constant] =
            calls.map(|it| it.arg(0).is_some_and(|it| it.as_local().is_none()));
        let hides_constant = was_constant
            && !is_constant
            && matches!(
                own.intrinsic,
                Some(Intrinsic::IsConstant | Intrinsic::ObjectSize)
            );
        if !has_one_convention
            || hides_constant
            || loses_extension
            || is_demoted
            || (is_builtin && !was_builtin && calls[0].callee_name().is_some())
            || types[0] != types[1]
            || must_tail[0] != must_tail[1]
            || own.is_after_split() != other.is_after_split()
            || adds_flags
        {
            return obstacle("a call is made in another way");
        }
        let is_passed_alike = |index: usize| {
            let place = Place::Param(index);
            let is_fixed = own.lists(place).flat_map(|it| it.iter()).any(|it| {
                matches!(
                    it,
                    Attribute::ByVal(_) | Attribute::StructRet(_) | Attribute::Writable
                )
            });
            let stated = |site: &Site<'a>| {
                site.lists(place)
                    .find_map(|it| it.keyword("align"))
                    .cloned()
            };
            !is_fixed
                || (other.params[index].terms.readable <= own.params[index].terms.readable
                    && (stated(own) == stated(other)
                        || (stated(other).is_some() && !own.params[index].is_copied)))
        };
        let unmatched = own
            .unmatched(other)
            .find(|&it| !self.is_inherited(pair, own, it));
        if unmatched.is_some() || !(0..own.params.len()).all(is_passed_alike) {
            log::trace!("{unmatched:?}");
            return obstacle("the target has a new attribute on a call");
        }
        Ok(())
    }

    /// Whether a promise about an argument holds since an inlined body makes it of the parameter that it is based on.
    fn is_inherited(&self, pair: &Pair<'a>, site: &Site<'a>, promise: Promise<'_>) -> bool {
        let (Place::Param(index), Attribute::ReadOnly | Attribute::ReadNone) =
            (promise.place, promise.attribute)
        else {
            return false;
        };
        let mut argument = &site.call.args[index].operand;
        for frames in pair[Side::Source].frames.windows(2).rev() {
            let (Some(call), Some(index)) = (
                frames[0].instruction().op.as_call(),
                frames[1].code.parameter_under(argument),
            ) else {
                return false;
            };
            let lists = [
                &call.args[index].attrs,
                &frames[1].code.function.params[index].attrs,
            ];
            if lists.iter().any(|it| it.is_by_value()) {
                return false;
            }
            if lists.iter().any(|it| promise.is_among(it)) {
                return !site.params.iter().any(|it| it.is_copied);
            }
            argument = &call.args[index].operand;
        }
        false
    }

    /// A `tail` call may touch no alloca of its caller's. In the source each call on the stack answers for its own.
    pub(super) fn check_tail(
        &mut self,
        pair: &mut Pair<'a>,
        sites: [&Site<'a>; 2],
        reach: &Reach,
    ) -> Outcome {
        let is_tail_in = |it: &Frame<'a>| it.instruction().op.as_call().is_some_and(is_tail);
        let unbound = Vec::from_iter(
            pair[Side::Source]
                .frames
                .iter()
                .filter(|it| !is_tail_in(it))
                .map(|it| it.context),
        );
        if !is_tail(sites[1].call) || unbound.is_empty() {
            return Ok(());
        }
        self.spread_news(pair)?;
        let passes_varargs =
            self.claim.target.function.varargs && unbound.contains(&Default::default());
        let is_rare = self.has(Traits::DYNAMIC_ALLOCAS)
            || passes_varargs
            || sites[0].params.iter().any(|it| it.is_copied);
        let reach = Reach {
            through: reach.through.clone(),
            is_total: false,
            tags: Tags::NONE,
            ..*reach
        };
        let mut objects = Vec::from_iter(
            self.parameters
                .iter()
                .zip(&self.claim.target.function.params)
                .filter(|it| it.1.attrs.is_by_value())
                .map(|it| *it.0),
        );
        for at in 0..pair[Side::Target].locals.len() {
            let is_shared = pair[Side::Target].locals[at].is_some_and(|it| it.contents.is_none());
            if is_shared
                && self.objects[at]
                    .source
                    .is_none_or(|it| unbound.contains(&it.0))
            {
                objects.push(self.address_of(ObjectId(at)));
            }
        }
        let is_touched = |&object: &Node| {
            let span = Span {
                place: self.graph.place(object),
                len: 1,
                tags: Tags::NONE,
            };
            self.effect_on(&pair[Side::Target], &reach, span) != Access::None
                || (sites[0].intrinsic.is_some()
                    && reach.through.iter().any(|it| it.0 == Root::Object(object)))
        };
        match is_rare || objects.iter().any(is_touched) {
            true => obstacle("a new `tail` call may touch a local"),
            false => Ok(()),
        }
    }
}
