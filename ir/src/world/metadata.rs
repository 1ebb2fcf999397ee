//! Metadata: attached, in loops, as module flags, and named.

use super::{Opaque, Promise, Row, Scope, executed, executed_on, hint, opaque, promise};

#[rustfmt::skip]
pub(super) const KINDS: &[Row] = &[
    ("range, nonnull, noundef, align, dereferenceable, dereferenceable_or_null",
        executed_on(Scope::Results, "value.attribute")),
    ("tbaa, tbaa.struct, alias.scope, noalias", executed_on(Scope::Accesses, "memory.aliasing")),
    ("callees", executed("promise.assumption")),
    ("coro.outside.frame", executed("coro.outside-frame")),

    ("invariant.load, invariant.group, callback, captures, nofree, noalias.addrspace, fpmath, mmra,
      llvm.access.group, llvm.mem.parallel_loop_access, irr_loop, callee_type", opaque(Opaque::Claim)),
    ("type, vcall_visibility, associated, exclude, implicit.ref, kcfi_type, func_sanitize", opaque(Opaque::Setting)),
    ("absolute_symbol, llvm.preserve.access.index", opaque(Opaque::Dialect)),

    ("dbg, DIAssignID, heapallocsite, srcloc", hint("Specialized Metadata Nodes", "it is debug information")),
    ("llvm.loop", hint("'llvm.loop'", "it only holds properties, each of which has an entry of its own")),
    ("prof, section_prefix, PGOFuncName, PGOName", hint("'prof' Metadata", "it records a profile")),
    ("memprof, callsite", hint("'memprof' Metadata", "it records a profile of allocations")),
    ("unpredictable", hint("'unpredictable' Metadata", "it says that a branch is hard to predict")),
    ("nontemporal", hint("'load' Instruction", "it says that the cache need not keep the bytes")),
    ("annotation, inline_history, clang.decl.ptr",
        hint("'annotation' Metadata", "it is a remark for people and tools")),
    ("make.implicit", hint("Metadata", "it lets a test for null be emitted as a fault that is caught")),
    ("nosanitize, pcsections, alloc_token, stack-protector",
        hint("Metadata", "it tells a later pass what to instrument or harden")),
];

#[rustfmt::skip]
pub(super) const LOOP_PROPERTIES: &[Row] = &[
    ("llvm.loop.mustprogress", promise(Promise::MustProgress)),
    ("llvm.loop.parallel_accesses", opaque(Opaque::Claim)),
    ("llvm.loop.disable_nonforced, llvm.loop.vectorize.*, llvm.loop.interleave.*, llvm.loop.unroll.*,
      llvm.loop.unroll_and_jam.*, llvm.loop.distribute.*, llvm.loop.licm_versioning.disable,
      llvm.licm.disable, llvm.loop.pipeline.*, llvm.loop.align",
        hint("'llvm.loop'", "it steers a loop pass, which still checks that it is safe")),
    ("llvm.loop.isvectorized, llvm.loop.isdistributed, llvm.loop.peeled.count, llvm.loop.unswitch.*,
      llvm.loop.estimated_trip_count",
        hint("'llvm.loop'", "it records what a pass did or estimated")),
];

const FLAGS: &str = "Module Flags Metadata";

#[rustfmt::skip]
pub(super) const MODULE_FLAGS: &[Row] = &[
    ("SemanticInterposition", opaque(Opaque::Interposition)),
    ("wchar_size, short_wchar, short_enum, min_enum_size, PIC Level, PIE Level, Code Model,
      Large Data Threshold, MaxTLSAlign, RtLibUseGOT, direct-access-external-data, override-stack-alignment,
      target-abi, riscv-isa, SmallDataLimit, NumRegisterParameters, SDK Version, darwin.target_variant.*,
      Objective-C *, Swift *, cf-protection-*, cf-branch-label-scheme, cfguard, ehcontguard, kcfi*,
      branch-target-enforcement, branch-protection-pauth-lr, guarded-control-stack, sign-return-address*,
      ptrauth-*, stack-protector-guard*, Cross-DSO CFI, CFI Canonical Jump Tables, Virtual Function Elim,
      openmp, Linker Options, probe-stack, float-abi, ms-hotpatch", opaque(Opaque::Setting)),
    ("Dwarf Version, DWARF64, Debug Info Version, CodeView*, debug-info-assignment-tracking",
        hint(FLAGS, "it describes the debug information")),
    ("frame-pointer, uwtable, function_return_thunk_extern",
        hint("Synthesized Functions Module Flags Metadata", "it gives hints to functions that passes make")),
    ("CG Profile, ProfileSummary, CSProfileSummary, EnableSplitLTOUnit, ThinLTO, UnifiedLTO, LTOPostLink,
      nosanitize_*",
        hint(FLAGS, "it records a profile, or how the module is being built")),
];

#[rustfmt::skip]
pub(super) const NAMED: &[Row] = &[
    ("llvm.module.flags", hint(FLAGS, "it only holds flags, each of which has an entry of its own")),
    ("llvm.dbg.*, llvm.debugify, llvm.mir.debugify, llvm.ident, llvm.commandline, llvm.gcov, llvm.pseudo_probe_desc",
        hint("Named Metadata", "it is debug information, or records how the module was made")),
    ("llvm.linker.options, llvm.dependent-libraries, llvm.embedded.objects, llvm.errno.tbaa, llvm.asan.globals",
        opaque(Opaque::Setting)),
    ("llvm.*", opaque(Opaque::Unknown)),
    // Only the front end or the back end that made up such a name reads it.
    ("*", opaque(Opaque::Setting)),
];
