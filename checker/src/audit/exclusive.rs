//! `noalias` on the checked function's parameters.
//!
//! The engine gives the memory behind such a parameter an object of its own. A real caller may still
//! pass a second pointer to it, if the source's accesses do not clash. So a proof holds only if the
//! target makes no access that the source does not.

use relive_ir::world::Promise as Kind;
use relive_ir::{
    Access, Attribute, BlockId, Call, Function, Instruction, Intrinsic, Module, Name, Op, Operand,
    Value,
};

use super::infer::{Body, Callee, Object, direct_access};
use super::promise::{Place, Promise};
use super::{Clear, Pair, Side, promises, unverified};

/// One access that an instruction makes itself.
struct Touch<'a> {
    pointer: &'a Operand,
    size: Option<u128>,
    writes: bool,
}

/// Bytes that both sides can name.
struct Span<'a> {
    root: Root<'a>,
    bytes: std::ops::Range<i128>,
    writes: bool,
}

#[derive(PartialEq, Eq)]
enum Root<'a> {
    Param(usize),
    Global(&'a Name),
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let (source, target) = (pair.source, pair.target);
    let subject = target.subject;
    let is_used = |id| subject.operands().any(|it| it.as_local() == Some(id));
    let mut params = source.subject.params.iter().zip(&subject.params);
    let Some(index) =
        params.position(|(old, new)| old.attrs.has(&Attribute::NoAlias) && is_used(new.id))
    else {
        return Ok(());
    };
    if pair.is_unchanged || cannot_clash(target, index) {
        return Ok(());
    }
    let certain = certain_spans(source);
    let adds_none = |&function: &&Function| {
        let body = target.body(function);
        let is_certain = |touch: &Touch<'_>| {
            let new = span(function, &body, touch).filter(|_| target.is_subject(function));
            new.is_some_and(|new| certain.iter().any(|old| old.covers(&new)))
        };
        function.instructions().all(|instruction| {
            is_matched_by_type(instruction)
                || (touches(target.module, &instruction.op).iter())
                    .all(|touch| is_private(&body, touch) || is_certain(touch))
        })
    };
    if (pair.seen.adds_no_access || target.run.iter().all(adds_none))
        && !promises::may_add_a_reading_call(target)
    {
        return Ok(());
    }
    let promise = Promise {
        place: Place::Param(index),
        attribute: &Attribute::NoAlias,
    };
    unverified(format_args!("{promise}@{}", subject.name))
}

impl Span<'_> {
    fn covers(&self, other: &Span<'_>) -> bool {
        self.root == other.root
            && (self.writes || !other.writes)
            && self.bytes.start <= other.bytes.start
            && other.bytes.end <= self.bytes.end
    }
}

fn touches<'a>(module: &'a Module, op: &'a Op) -> Vec<Touch<'a>> {
    if let Some((pointer, access)) = direct_access(op) {
        let size = match op {
            Op::Load { ty, .. } => module.store_size(ty),
            Op::Store { value, .. } => module.store_size(&value.ty),
            _ => None,
        };
        return vec![Touch {
            pointer,
            size: size.map(u128::from),
            writes: access.writes(),
        }];
    }
    let callee = op.as_call().map(|call| Callee::of(module, call));
    let Some(callee) = callee.filter(|callee| callee.is_transfer()) else {
        return Vec::new();
    };
    let arguments = callee.call.args.iter().map(|it| &it.operand).enumerate();
    let touch = |(index, pointer)| Touch {
        pointer,
        size: callee.transfer_length(),
        writes: index == 0,
    };
    arguments
        .filter(|(_, it)| it.ty.is_ptr())
        .map(touch)
        .collect()
}

/// Whether the caller can have no pointer to the bytes, or nobody can write them.
fn is_private<'a>(body: &Body<'a>, touch: &Touch<'a>) -> bool {
    body.objects(touch.pointer).all(|object| {
        !matches!(
            object,
            Object::Argument | Object::Variable | Object::Untracked
        )
    })
}

/// Whether nothing that the caller can reach is written, or only one parameter leads to any of it.
fn cannot_clash(side: Side<'_>, index: usize) -> bool {
    let (subject, body) = (side.subject, side.body(side.subject));
    let all = subject.ops().flat_map(|op| touches(side.module, op));
    let shared: Vec<_> = all.filter(|touch| !is_private(&body, touch)).collect();
    let is_own = |callee: Callee<'_>| {
        callee.is_transfer() || Intrinsic::called_by(callee.call).is_some_and(Intrinsic::is_marker)
    };
    let by_calls = (body.callees().filter(|&callee| !is_own(callee)))
        .fold(Access::None, |all, callee| {
            all.union(callee.effects().anywhere())
        });
    side.run.len() == 1
        && match by_calls {
            Access::None if shared.iter().all(|it| is_through(side, &body, it, index)) => true,
            _ => !by_calls.writes() && shared.iter().all(|touch| !touch.writes),
        }
}

fn is_through<'a>(side: Side<'a>, body: &Body<'a>, touch: &Touch<'a>, index: usize) -> bool {
    let param = side.subject.params.get(index).map(|param| param.id);
    body.bases(touch.pointer)
        .iter()
        .all(|base| base.as_local() == param)
}

/// `dead_on_return` and `dead_on_unwind` poison what is written through their parameter. Whether the
/// source writes through it all that the target does, and not through a pointer that is equal to it.
pub(super) fn poisons_no_more(pair: Pair<'_>, place: Place) -> bool {
    let Place::Param(index) = place else {
        return false;
    };
    let (source, target) = (pair.source, pair.target);
    let (old, new) = (source.body(source.subject), target.body(target.subject));
    let certain = certain_spans(source);
    let is_certain = |touch: &Touch<'_>| {
        span(target.subject, &new, touch)
            .is_some_and(|new| certain.iter().any(|old| old.covers(&new)))
    };
    let uses = target
        .subject
        .params
        .get(index)
        .map(|param| new.uses(param.id));
    let is_its = |touch: &&Touch<'_>| {
        uses.as_ref()
            .is_some_and(|uses| uses.includes(touch.pointer))
    };
    let has_no_other = source.run.len() == 1
        && writes(source)
            .iter()
            .all(|it| is_private(&old, it) || is_through(source, &old, it, index));
    has_no_other || writes(target).iter().filter(is_its).all(is_certain)
}

fn writes(side: Side<'_>) -> Vec<Touch<'_>> {
    let all = side.subject.ops().flat_map(|op| touches(side.module, op));
    all.filter(|touch| touch.writes).collect()
}

/// Whether nothing can read what `argument` points to once `call` has unwound.
pub(super) fn dies_on_unwinding<'a>(
    side: Side<'a>,
    caller: &'a Function,
    call: &Call,
    argument: &'a Operand,
) -> bool {
    let is_caught = caller
        .ops()
        .any(|op| matches!(op, Op::Invoke { call: it, .. } if std::ptr::eq(&**it, call)));
    let body = side.body(caller);
    let is_dead = |base: &'a Operand| match body.object(base) {
        Object::Alloca => !caller.attrs.is_presplit_coroutine(),
        _ => caller.params.iter().any(|param| {
            base.as_local() == Some(param.id) && param.attrs.has(&Attribute::DeadOnUnwind)
        }),
    };
    !is_caught && body.bases(argument).into_iter().all(is_dead)
}

/// A proof shows that the source makes each access that has a type tag.
fn is_matched_by_type(instruction: &Instruction) -> bool {
    let is_plain = matches!(
        instruction.op,
        Op::Load {
            volatile: false,
            ..
        } | Op::Store {
            volatile: false,
            ..
        }
    );
    is_plain && instruction.attachment("tbaa").is_some()
}

fn span<'a>(function: &Function, body: &Body<'a>, touch: &Touch<'a>) -> Option<Span<'a>> {
    let (root, offset) = body.root_and_offset(touch.pointer);
    let root = match &root.value {
        Value::Global(name) => Root::Global(name),
        Value::Local(id) => Root::Param(function.params.iter().position(|it| it.id == *id)?),
        _ => return None,
    };
    Some(Span {
        root,
        bytes: offset..offset + i128::from(u64::try_from(touch.size?).ok()?),
        writes: touch.writes,
    })
}

/// What the subject accesses on every run: before it can branch or fail to come back from a call.
fn certain_spans(side: Side<'_>) -> Vec<Span<'_>> {
    let (subject, body) = (side.subject, side.body(side.subject));
    // `writable` stands for a load and a store on entry.
    let params = subject.params.iter().enumerate();
    let writable = params.filter(|(_, param)| param.attrs.has(&Attribute::Writable));
    let mut spans = Vec::new();
    for (index, param) in writable {
        let sizes = param.attrs.iter().filter_map(|attribute| match attribute {
            Attribute::Dereferenceable(size) => Some(*size),
            Attribute::StructRet(ty) => side.module.store_size(ty),
            _ => None,
        });
        spans.extend(sizes.map(|size| Span {
            root: Root::Param(index),
            bytes: 0..size.into(),
            writes: true,
        }));
    }
    let blocks = std::iter::successors(Some(BlockId::ENTRY), |&block| {
        match subject[block].terminator().op {
            Op::Br { target } => Some(target),
            _ => None,
        }
    });
    let goes_on = |instruction: &&Instruction| {
        let call = instruction.op.as_call();
        let callee = call.map(|call| Callee::of(side.module, call));
        callee.is_none_or(|callee| callee.promises(Kind::WillReturn) && !callee.may_unwind())
    };
    let straight = blocks
        .take(subject.blocks.len())
        .flat_map(|block| &subject[block].instructions);
    let all = straight
        .take_while(goes_on)
        .flat_map(|i| touches(side.module, &i.op));
    spans.extend(all.filter_map(|touch| span(subject, &body, &touch)));
    spans
}
