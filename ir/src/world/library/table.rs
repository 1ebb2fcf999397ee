//! What C and POSIX say of each library function.
//!
//! A row has a word for each parameter up to the last that matters, and then the functions' names.
//! A name that ends in `*` stands for itself and for its forms with `f` and `l`.
//!
//! | In a word | The function |
//! | --- | --- |
//! | `_` | gets no pointer here, or may do anything with it |
//! | `r`, `w`, `m` | only reads, only writes, or may do both through the pointer |
//! | `1` | surely accesses its first byte |
//! | `?` | does so unless its size is zero |
//! | `&` | may keep the pointer, or return one made from it |
//! | `>` | may leave one made from it where the next argument points |
//! | `=` | returns it |
//! | `!` | takes it as `restrict` |

use super::guarantees::Habits;
use crate::Access::{self, None, Read, ReadWrite, Write};
use crate::MemoryEffects;

/// Functions that have their effects and their habits in common.
pub(super) struct Group {
    pub memory: MemoryEffects,
    pub habits: Habits,
    /// The rows for ISO C.
    pub standard: &'static [(&'static str, &'static str)],
    /// Those for what only Unix systems have.
    pub unix: &'static [(&'static str, &'static str)],
}

const fn touching(argmem: Access, errnomem: Access) -> MemoryEffects {
    MemoryEffects {
        argmem,
        errnomem,
        ..MemoryEffects::NONE
    }
}

/// The locale and the environment's variables are memory too.
const READS_ANYTHING: MemoryEffects = MemoryEffects {
    argmem: Read,
    inaccessiblemem: Read,
    errnomem: Read,
    other: Read,
};

const ALLOCATES: MemoryEffects = MemoryEffects {
    inaccessiblemem: ReadWrite,
    ..touching(ReadWrite, None)
};

const CONTAINED: Habits = Habits::NO_UNWIND.union(Habits::NO_FREE);
const LEAF: Habits = CONTAINED.union(Habits::RETURNS).union(Habits::NO_CALLBACK);
const COMPUTES: Habits = LEAF.union(Habits::NO_SYNC);
const SYSTEM: Habits = CONTAINED.union(Habits::DEFINED_VALUES);

#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = &[
    Group {
        memory: MemoryEffects::NONE,
        habits: COMPUTES,
        standard: &[
            ("", "abs labs llabs isdigit"),
            ("", "fabs* copysign* fmin* fmax* fminimum_num* fmaximum_num* cbrt*"),
            ("", "ceil* floor* trunc* round* roundeven* nearbyint*"),
        ],
        unix: &[("", "ffs ffsl ffsll fls flsl flsll isascii toascii htonl htons ntohl ntohs")],
    },
    Group {
        memory: touching(None, Write),
        habits: COMPUTES,
        standard: &[
            ("", "sin* cos* tan* asin* acos* atan* atan2* sinh* cosh* tanh* asinh* acosh* atanh*"),
            ("", "exp* exp2* expm1* log* log2* log10* log1p* logb* ilogb* pow* sqrt* hypot* erf* tgamma*"),
            ("", "fmod* remainder* fdim* rint* ldexp* scalbn* scalbln* nextafter* nexttoward*"),
        ],
        unix: &[],
    },
    Group {
        memory: touching(Write, None),
        habits: COMPUTES,
        standard: &[("_ w1", "frexp* modf*"), ("w=", "memset")],
        unix: &[("w", "bzero")],
    },
    Group {
        memory: touching(Write, Write),
        habits: COMPUTES,
        standard: &[("_ _ w", "remquo*")],
        unix: &[("_ w w", "sincos*")],
    },
    Group {
        memory: touching(Read, None),
        habits: COMPUTES,
        standard: &[
            ("r1", "strlen wcslen nan*"),
            ("r1 r1", "strcmp strspn strcspn"),
            ("r? r?", "memcmp strncmp"),
            ("r1&", "strchr strrchr"),
            ("r?&", "memchr"),
            ("r1& r1", "strstr strpbrk"),
        ],
        unix: &[("r?", "strnlen"), ("r? r?", "bcmp"), ("r?&", "memrchr")],
    },
    Group {
        memory: touching(ReadWrite, None),
        habits: COMPUTES,
        standard: &[
            ("w?=! r?!", "memcpy strncpy"),
            ("w= r", "memmove"),
            ("w1=! r1!", "strcpy"),
            ("m1=! r1!", "strcat"),
            ("m1=! r?!", "strncat"),
        ],
        unix: &[
            ("w?&! r?!", "mempcpy memccpy stpncpy"),
            ("w1&! r1!", "stpcpy"),
            ("w! r1!", "strlcpy"),
            ("m! r1!", "strlcat"),
            ("r w", "bcopy"),
        ],
    },
    // These end the program if the destination is too small.
    Group {
        memory: touching(ReadWrite, None),
        habits: CONTAINED.union(Habits::NO_CALLBACK),
        standard: &[],
        unix: &[
            ("w=! r!", "__memcpy_chk __strcpy_chk __strncpy_chk"),
            ("w&! r!", "__mempcpy_chk __memccpy_chk __stpcpy_chk __stpncpy_chk"),
            ("m=! r!", "__strcat_chk __strncat_chk"),
            ("w! r!", "__strlcpy_chk"),
            ("m! r!", "__strlcat_chk"),
            ("w= r", "__memmove_chk"),
            ("w=", "__memset_chk"),
            ("r", "__strlen_chk"),
        ],
    },
    Group {
        memory: READS_ANYTHING,
        habits: LEAF,
        standard: &[("r1", "atoi atol atoll atof"), ("r1 r1", "strcoll")],
        unix: &[("r1 r1", "strcasecmp"), ("r r", "strncasecmp")],
    },
    Group {
        memory: READS_ANYTHING,
        habits: SYSTEM,
        standard: &[("r1", "getenv"), ("r", "ferror")],
        unix: &[],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: LEAF,
        standard: &[
            ("r1> w", "strtol strtoll strtoul strtoull strtod strtof strtold"),
            ("_ r", "strtok"),
            ("w r1", "strxfrm"),
        ],
        unix: &[("_ r", "strtok_r __strtok_r")],
    },
    Group {
        memory: ALLOCATES,
        habits: CONTAINED.union(Habits::RETURNS).union(Habits::FRESH_RESULT).union(Habits::DEFINED_VALUES)
            .union(Habits::OF_MALLOC),
        standard: &[],
        unix: &[("r1", "strdup __strdup"), ("r", "strndup __strndup")],
    },
    Group {
        memory: ALLOCATES,
        habits: Habits::NO_UNWIND.union(Habits::RETURNS).union(Habits::FRESH_RESULT).union(Habits::DEFINED_VALUES)
            .union(Habits::OF_MALLOC).union(Habits::REALLOCATES),
        standard: &[("m", "realloc")],
        unix: &[("m", "reallocf")],
    },
    // A stream's own storage is the library's, so closing one frees nothing of the program's.
    Group {
        memory: MemoryEffects::ANY,
        habits: SYSTEM,
        standard: &[
            ("", "getchar putchar"),
            ("m", "fclose fflush feof fgetc getc ftell fseek rewind clearerr"),
            ("_ m", "fputc putc ungetc"),
            ("m _", "setbuf setvbuf"),
            ("m w", "fgetpos"),
            ("m r", "fsetpos"),
            ("r", "perror"),
            ("r1", "puts printf vprintf scanf vscanf remove"),
            ("r1 m", "fputs"),
            ("m r1", "fprintf vfprintf fscanf vfscanf"),
            ("r1 r1", "sscanf vsscanf rename"),
            ("w1! r1", "sprintf vsprintf"),
            ("w?! _ r1", "snprintf vsnprintf"),
            ("w _ _ m", "fread"),
            ("r _ _ m", "fwrite"),
            ("w& _ m", "fgets"),
            ("w&", "gets"),
        ],
        unix: &[
            ("", "getchar_unlocked putchar_unlocked"),
            ("m", "fileno fseeko fseeko64 ftello ftello64 getc_unlocked fgetc_unlocked _IO_getc"),
            ("m", "flockfile ftrylockfile funlockfile pclose closedir"),
            ("_ m", "fputc_unlocked putc_unlocked _IO_putc"),
            ("r1 m", "fputs_unlocked"),
            ("w _ _ m", "fread_unlocked"),
            ("r _ _ m", "fwrite_unlocked"),
            ("w& _ m", "fgets_unlocked"),
            ("r1", "__isoc99_scanf"),
            ("r1 r1", "__isoc99_sscanf"),
            ("r", "access chmod chown lchown mkdir rmdir unlink unsetenv getpwnam"),
            ("r r", "utime utimes"),
            ("r w", "stat stat64 lstat lstat64 statvfs statvfs64 readlink"),
            ("r w&", "realpath"),
            ("_ w", "fstat fstat64 fstatvfs fstatvfs64 getitimer"),
            ("w", "times uname getlogin_r"),
            ("w&", "ctermid"),
            ("w w", "gettimeofday"),
        ],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: SYSTEM.union(Habits::RETURNS),
        standard: &[("m", "mktime")],
        unix: &[("_ r w", "setitimer")],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: SYSTEM.union(Habits::FRESH_RESULT),
        standard: &[("r r", "fopen"), ("", "tmpfile")],
        unix: &[("r r", "fopen64 popen"), ("_ r", "fdopen"), ("r", "opendir"), ("", "tmpfile64")],
    },
    // A thread may be cancelled in these, which unwinds it.
    Group {
        memory: MemoryEffects::ANY,
        habits: Habits::NO_FREE.union(Habits::DEFINED_VALUES),
        standard: &[("r", "system")],
        unix: &[("r", "open open64"), ("_ w", "read pread"), ("_ r", "write pwrite")],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: Habits::NO_FREE,
        standard: &[
            ("", "atexit _Exit __cxa_atexit __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort"),
            ("", "__atomic_load __atomic_store"),
        ],
        unix: &[
            ("", "posix_memalign execl execle execlp execv execve execvp execvpe execvP"),
            ("", "__sprintf_chk __snprintf_chk __vsprintf_chk __vsnprintf_chk"),
        ],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: CONTAINED.union(Habits::NEVER_RETURNS),
        standard: &[("", "abort")],
        unix: &[],
    },
    // These run the program's own functions, which may do anything.
    Group {
        memory: MemoryEffects::ANY,
        habits: Habits::NEVER_RETURNS,
        standard: &[("", "exit")],
        unix: &[],
    },
    Group {
        memory: MemoryEffects::ANY,
        habits: Habits::DEFINED_VALUES,
        standard: &[("_ _ _ m", "qsort")],
        unix: &[],
    },
];
