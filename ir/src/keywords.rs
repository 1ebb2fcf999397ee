//! Choices that the text spells with one keyword, and sets of instruction flags.

/// Defines an enum together with the keyword of each variant, so reader and printer share one table.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$extra:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $(#[$extra])* $variant,)*
        }

        impl $name {
            /// The keyword in the text of the IR.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The choice that `word` spells, if any.
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.keyword())
            }
        }
    };
}

/// Defines a struct of flags, each named as its keyword is. They print in the order given.
macro_rules! flags {
    ($(#[$meta:meta])* $name:ident { $($flag:ident),* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct $name {
            $(#[doc = concat!("`", stringify!($flag), "`")] pub $flag: bool,)*
        }

        impl $name {
            /// The keywords of the flags that are set.
            pub fn keywords(self) -> impl Iterator<Item = &'static str> {
                [$((self.$flag, stringify!($flag))),*]
                    .into_iter()
                    .filter_map(|(set, word)| set.then_some(word))
            }

            /// The flag that `word` spells, if any.
            pub fn flag_mut(&mut self, word: &str) -> Option<&mut bool> {
                match word {
                    $(stringify!($flag) => Some(&mut self.$flag),)*
                    _ => None,
                }
            }
        }
    };
}

flags! {
    /// The flags that make an integer or pointer operation yield poison.
    ///
    /// The reader sets only those that the opcode allows. `inbounds` implies `nusw` without setting it.
    Flags { inbounds, nusw, nuw, nsw, exact, disjoint, nneg, samesign }
}

flags! {
    /// Fast-math flags, as written. `fast` implies the others without setting them.
    FastMath { fast, reassoc, nnan, ninf, nsz, arcp, contract, afn }
}

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

keywords! {
    /// An operation on two integers, or vectors of them.
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
    }
}

keywords! {
    /// An operation on two floating-point numbers, or vectors of them.
    FloatOp {
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
    }
}

keywords! {
    /// A conversion.
    CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    /// The condition of an `icmp`.
    IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

keywords! {
    /// The condition of an `fcmp`.
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        Uno = "uno",
        True = "true",
    }
}

keywords! {
    /// The ordering of an atomic operation.
    Ordering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

keywords! {
    /// The update that an `atomicrmw` makes.
    RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

keywords! {
    /// The marker before `call`.
    TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

keywords! {
    /// How a global or a function links.
    #[derive(Default)]
    Linkage {
        #[default]
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }
}

keywords! {
    /// Where the address of a global is insignificant.
    UnnamedAddr {
        Global = "unnamed_addr",
        Local = "local_unnamed_addr",
    }
}

keywords! {
    /// The access model of a `thread_local` global.
    TlsModel {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    /// What may be done to some memory.
    Access {
        None = "none",
        Read = "read",
        Write = "write",
        ReadWrite = "readwrite",
    }
}

keywords! {
    /// The kind of a clause of a `landingpad`.
    ClauseKind {
        Catch = "catch",
        Filter = "filter",
    }
}
