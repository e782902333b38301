"""The identifiers of a generated header, which must survive whatever was included before it."""

import re
from collections.abc import Iterable

from sigmote.abi.interface import Parameter

_WORDS = (
    "alignas|alignof|and|and_eq|asm|assert|auto|bitand|bitor|bool|break|case|catch|char|class|"
    "compl|concept|const|consteval|constexpr|constinit|continue|decltype|default|delete|do|double|"
    "else|enum|errno|explicit|export|extern|false|float|for|friend|goto|if|inline|int|linux|long|"
    "mutable|namespace|new|noexcept|not|not_eq|NULL|nullptr|operator|or|or_eq|private|protected|"
    "public|register|requires|restrict|return|short|signed|sizeof|static|static_assert|struct|"
    "switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|union|unix|"
    r"unsigned|using|virtual|void|volatile|while|xor|xor_eq|memset|\w+_t|\w+_cast|(?i:sigmote_\w*)|"
    "co_await|co_return|co_yield|typeof_unqual"
)
_WIDTH = "(8|16|32|64)"
# The macros that the standards of C and C++ define. They are spelled out, since the families that
# C reserves would take in ordinary names such as ETH and SIGNER.
_MACROS = (
    "W?EOF|BUFSIZ|(FILENAME|FOPEN|TMP|RAND|MB_CUR|MB_LEN)_MAX|L_tmpnam|SEEK_(SET|CUR|END)|"
    "std(in|out|err)|EXIT_(SUCCESS|FAILURE)|CLOCKS_PER_SEC|TIME_UTC|CHAR_BIT|DECIMAL_DIG|"
    f"([SU]?CHAR|U?(SHRT|INT|L?LONG|INTMAX|INTPTR)|U?INT(_LEAST|_FAST)?{_WIDTH}|SIZE|PTRDIFF|"
    "WCHAR|WINT|SIG_ATOMIC)_(MIN|MAX|WIDTH|C)|"
    f"(PRI|SCN)[diouxX]((LEAST|FAST)?{_WIDTH}|MAX|PTR)|"
    r"(FLT|L?DBL)_(RADIX|ROUNDS|EVAL_METHOD|HAS_SUBNORM|EPSILON|\w*(DIG|MIN|MAX|EXP))|"
    "NAN|INFINITY|HUGE_VAL[FL]?|MATH_ERR(NO|EXCEPT)|math_errhandling|"
    "FP_(INFINITE|NAN|(SUB)?NORMAL|ZERO|ILOGB(0|NAN)|FAST_FMA[FL]?)|"
    "FE_(ALL_EXCEPT|DFL_ENV|DIVBYZERO|INEXACT|INVALID|(OVER|UNDER)FLOW|(DOWN|UP)WARD|TONEAREST|"
    "TOWARDZERO)|LC_(ALL|COLLATE|CTYPE|MONETARY|NUMERIC|TIME)|"
    "SIG(ABRT|FPE|ILL|INT|SEGV|TERM|_DFL|_ERR|_IGN)|ONCE_FLAG_INIT|TSS_DTOR_ITERATIONS|"
    r"ATOMIC_(\w+_LOCK_FREE|FLAG_INIT|VAR_INIT)|kill_dependency|va_(arg|copy|end|start)|"
    "atomic_(init|is_lock_free|(signal|thread)_fence|(load|store|exchange|flag_(clear|test_and_set)|"
    "compare_exchange_(strong|weak)|fetch_(add|sub|and|x?or))(_explicit)?)|"
    "E(2BIG|ACCES|ADDR(INUSE|NOTAVAIL)|AFNOSUPPORT|AGAIN|ALREADY|BAD(F|MSG)|BUSY|CANCELED|CHILD|"
    "CONN(ABORTED|REFUSED|RESET)|DEADLK|DESTADDRREQ|DOM|EXIST|FAULT|FBIG|HOSTUNREACH|IDRM|ILSEQ|"
    "IN(PROGRESS|TR|VAL)|IO|IS(CONN|DIR)|LOOP|M(FILE|LINK|SGSIZE)|NAMETOOLONG|NFILE|NXIO|"
    "NET(DOWN|RESET|UNREACH)|NO(BUFS|DATA|DEV|ENT|EXEC|LCK|LINK|MEM|MSG|PROTOOPT|SPC|ST?R|SYS)|"
    "NOT(CONN|DIR|EMPTY|RECOVERABLE|SOCK|SUP|TY)|OPNOTSUPP|OVERFLOW|OWNERDEAD|PERM|PIPE|"
    "PROTO(NOSUPPORT|TYPE)?|RANGE|ROFS|SPIPE|SRCH|TIME(DOUT)?|TXTBSY|WOULDBLOCK|XDEV)"
)
_RESERVED = re.compile(f"{_WORDS}|{_MACROS}")

# What a board or a C library may have defined besides, as Arduino has HIGH and <complex.h> has I.
_LIKE_A_MACRO = re.compile(
    r"\b(?!NULL\b|SIGMOTE_)([A-Z](?![a-z])\w*|complex|imaginary|noreturn|(?:sa|si|sigev)_\w+)\b"
)
_NOT_CODE = re.compile(r'/\*.*?\*/|"[^"]*"', re.S)


class Names:
    """One scope of C identifiers, all valid and all different."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def claim(self, wanted: str, *suffixes: str) -> str:
        """A name near `wanted`, which is also free with each of the suffixes."""
        base = re.sub(r"\W", "_", wanted, flags=re.ASCII).lstrip("_") or "value"
        base = "n" * base[0].isdigit() + base + "_" * bool(_RESERVED.fullmatch(base))
        name, number = base, 1
        while any(name + suffix in self._taken for suffix in ("", *suffixes)):
            number += 1
            name = f"{base}{number}"
        self._taken.update(name + suffix for suffix in ("", *suffixes))
        return name

    def of(self, parameters: Iterable[Parameter], *suffixes: str) -> list[str]:
        return [self.claim(each.name, *suffixes) for each in parameters]


def shielded(code: str) -> str:
    """`code`, with any macro that has one of its names put aside until its end."""
    names = sorted(set(_LIKE_A_MACRO.findall(_NOT_CODE.sub(" ", code))))
    if not names:
        return code
    before = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names)
    after = "".join(f'#pragma pop_macro("{name}")\n' for name in names)
    return f"#ifdef __GNUC__\n{before}#endif\n\n{code}\n#ifdef __GNUC__\n{after}#endif\n"
