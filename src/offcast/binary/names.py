"""Readable function names, and what the well-known ones do."""

import ctypes
import os
import re
from functools import cache
from pathlib import PurePath
from typing import Literal

_CLONE_SUFFIX = re.compile(
    r"(\.(cold|isra|constprop|part|lto_priv|llvm|_omp_fn|localalias)|\.\d+)+$"
)
_FORTRAN_MODULE = re.compile(r"__(\w+?)_MOD_(\w+)$|_QM(\w+?)P(\w+)$")
_OPERATOR = re.compile(r"operator(\(\)|[<>=-]+ ?| \w+)")
_MARKS, _HIDDEN = "<>() ", "\1\2\3\4\5"
_OUTLINED = re.compile(r"\._omp_fn\.|\.omp_outlined")
_TARGET_REGION = re.compile(
    r"^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l\d+(?:_\d+)?(?:_debug__)?$"
)
_OPENMP_FORK = re.compile(r"GOMP_parallel(?!_end)|GOMP_teams|__kmpc_fork_(call|teams)")
_OPENMP_NEXT_CHUNK = re.compile(r"GOMP_loop_\w*next$|__kmpc_dispatch_next")
_OPENMP_SHARING = re.compile(r"omp_get_thread_num|GOMP_loop_|__kmpc_(for_static|dispatch)_")
_NEVER_RETURNS = re.compile(
    r"(abort|_?_?exit|_Exit|quick_exit|pthread_exit|v?errx?|_*(sig)?longjmp(_chk)?"
    r"|__assert(_perror)?_fail|__(stack_chk|chk|fortify)_fail|_Unwind_Resume"
    r"|__cxa_(re)?throw\w*|__cxa_bad_\w+|__cxa_call_unexpected|__clang_call_terminate"
    r"|_ZSt9terminatev|_ZSt\d+__throw_\w+|_gfortran_(\w*stop_\w+|\w+_error(_at)?))$"
)
_INPUT_OUTPUT = re.compile(
    r"(__(isoc\d\d_)?)?(v?[fd]?printf|v?f?scanf|f?puts|f?putc|putchar|f?getc|getchar|fgets|getline"
    r"|f?read|f?write|pread|pwrite|f?open|f?close|fflush|f?seek|lseek|perror|send|recv|uflow"
    r"|overflow)(64|_chk|_unlocked)?$|_gfortran_st_(read|write|open|close)$|_ZNS[oi]"
    r"|_ZSt(ls|rs|16__ostream_insert|4endl)|(?i:p?mpi_)(?!(?i:wtime|comm_rank|comm_size))"
)
_MATH = re.compile(
    r"(?:_ZGV[a-e][NM](?P<lanes>\d+)\w*?_|__)?(?P<name>a?(?:sin|cos|tan)h?|sincos|atan2|exp(?:2|10|m1)?"
    r"|log(?:2|10|1p)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|fmod|remainder|floor|ceil|trunc|l?l?round"
    r"|l?l?rint|nearbyint|fabs|fmin|fmax|fma|ldexp|frexp|modf|scalbn|copysign|[jy][01n]"
    r"|fdim|nextafter|i?logb|roundeven|c(?:abs|arg|exp|log|pow|sqrt|sinh?|cosh?|tanh?))(?P<suffix>[fl]?)(?:_finite)?$"
)
# What compilers call for an operation that the CPU has no instruction for.
_HELPERS = {
    "__popcountdi2": "popcount",
    "__powidf2": "powi",
    "__powisf2": "powif",
    "__muldc3": "cmul",
    "__mulsc3": "cmulf",
    "__divdc3": "cdiv",
    "__divsc3": "cdivf",
} | dict.fromkeys(("__divti3", "__udivti3", "__modti3", "__umodti3"), "div128")
_ONLY_COMPUTES = re.compile(
    r"l*(abs|div)$|ffsl*$|__ctype_\w+_loc$|to(lower|upper)$|(__)?(isnan|isinf|finite|fpclassify)f?$"
    r"|is(al(num|pha)|x?digit|lower|upper|space|punct|print)$"
    r"|_gfortran_pow_"
)
_KEEPS_NO_STATE = re.compile(
    r"__errno_location$|__tls_get_addr$|omp_get_"
    r"|GOMP_(parallel|teams|barrier|single_start|loop_(?!ordered))"
    r"|__kmpc_(fork_(call|teams)|for_static|dispatch|barrier|global_thread_num|push_num)"
    r"|__kmpc_(end_)?reduce"
)
_KEEPS_STATE = re.compile(
    r"(s?rand(om)?|[dlm]rand48|(m|c|re|aligned_)alloc|posix_memalign|free|mmap|munmap|strtok|getpid"
    r"|time|clock|clock_gettime|gettimeofday|syscall|u?sleep|nanosleep|GOMP_ordered_start)$"
    r"|_Z(nw|na|dl|da)|_gfortran_a?rand"
)
_BLOCK_MOVE = re.compile(r"(?:__)?mem(cpy|move|set)(?:_chk)?$")
_RUNTIME_LIBRARY = re.compile(
    r"(ld-linux.*|ld-2|libc|libm|libmvec|libdl|librt|libpthread|libgcc_s|libunwind|libgomp|libomp"
    r"|libiomp5|libomptarget|lib[atl]san|libubsan|libclang_rt|liboffcast_\w+)[-.]|\[vdso\]"
)
_INSTALLED = re.compile(
    r"/(usr/)?(s?bin|lib\w*|include|share)/|.*/(site-packages|dist-packages|lib-dynload)/"
    r"|.*/((lib)?(python|perl|ruby|lua)[\d.]*t?|lib(stdc\+\+|c\+\+|gfortran|mkl_\w+))(\.so.*)?$"
    r"|.*/lib(openblas[^/]*|c?blas|blis(-mt)?|flexiblas|lapacke?|fftw3\w*|mpi(ch\w*|fort|_\w+)?"
    r"|open-(pal|rte))\.so[^/]*$|.*/openmpi\d*/mca_\w+\.so$"
)
_SYSTEM_SOURCE = re.compile(r"/usr/(include|lib)/|.*/(include/c\+\+|lib(64)?/(gcc|clang))/")


@cache
def _cxx_demangler() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libstdc++.so.6")
    except OSError:  # then the program is not using it either
        return None


def _signature(symbol: str) -> str:
    library = _cxx_demangler()
    if library is None:
        return symbol
    demangle = library["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    pointer = demangle(os.fsencode(symbol), None, None, None)
    if not pointer:
        return symbol
    text = os.fsdecode(ctypes.string_at(pointer))
    library.free(ctypes.c_void_p(pointer))
    return text


def _qualified_name(signature: str) -> str:
    """Drops the return type, template arguments and parameters of a C++ signature."""
    text = signature.replace("(anonymous namespace)::", "").replace("[abi:cxx11]", "")
    # The brackets and spaces in an operator's name are hidden from the steps below.
    text = _OPERATOR.sub(lambda match: match[0].translate(str.maketrans(_MARKS, _HIDDEN)), text)
    replaced = 1
    while replaced:
        text, replaced = re.subn(r"<[^<>()]*>|\([^<>()]*\)( const)?( ?&+)?", "", text)
    return (text.split() or [signature])[-1].translate(str.maketrans(_HIDDEN, _MARKS))


@cache
def readable_name(symbol: str, fortran: bool = False) -> str:
    """The name as the source spells it. LLVM's outlined OpenMP regions have none."""
    if symbol.startswith(".omp_outlined"):
        return ""
    name = _CLONE_SUFFIX.sub("", symbol.partition(".omp_outlined")[0].partition("@")[0])
    name = _TARGET_REGION.sub(r"\1", name)
    if name.startswith("_Z"):
        return _qualified_name(_signature(name))
    if match := _FORTRAN_MODULE.match(name):
        return "::".join(part for part in match.groups() if part)
    return name.removesuffix("_") if fortran and not name.endswith("__") else name


def kernel_name(symbol: str) -> str:
    """With its template arguments, which tell a library's kernels apart."""
    if not symbol.startswith("_Z"):
        return symbol
    text, depth = _signature(symbol).removeprefix("void "), 0
    for at in reversed(range(len(text)) if text.endswith(")") else []):
        depth += (text[at] == ")") - (text[at] == "(")
        if not depth:
            text = text[:at]
            break
    return text.replace("(anonymous namespace)::", "")


def is_outlined(symbol: str) -> bool:
    return bool(_OUTLINED.search(symbol))


def is_target_region(symbol: str) -> bool:
    """As clang names it. GCC's are like any outlined region."""
    return symbol.startswith("__omp_offloading_")


def mentions_openmp_runtime(symbol_names: bytes) -> bool:
    return bool(
        re.search(rb"GOMP_|__kmpc_|__tgt_|__omp_offloading_|omp_get_thread_num", symbol_names)
    )


def forks_openmp(callee: str | None) -> bool:
    return bool(callee and _OPENMP_FORK.match(callee))


def fetches_openmp_chunk(callee: str | None) -> bool:
    return bool(callee and _OPENMP_NEXT_CHUNK.match(callee))


def shares_openmp_work(callee: str | None) -> bool:
    return bool(callee and _OPENMP_SHARING.match(callee))


def never_returns(callee: str | None) -> bool:
    return bool(callee and _NEVER_RETURNS.match(callee))


def does_input_output(callee: str | None) -> bool:
    return bool(callee and _INPUT_OUTPUT.match(callee))


@cache
def math_call(callee: str | None) -> tuple[str, int] | None:
    """The scalar function of libm or libgcc that `callee` computes, and for how many lanes."""
    if callee in _HELPERS:
        return _HELPERS[callee], 1
    match = _MATH.match(callee or "")
    return (match["name"] + match["suffix"], int(match["lanes"] or 1)) if match else None


def block_move(callee: str | None) -> str | None:
    """Tells memcpy and its kin (`cpy`, `move`, `set`) from other functions."""
    match = _BLOCK_MOVE.match(callee or "")
    return match[1] if match else None


def compares_blocks(callee: str | None) -> bool:
    return callee in ("memcmp", "bcmp", "__memcmpeq")


def seed_bytes(callee: str | None) -> int:
    """Of a random-number function whose only state is what its first argument points to."""
    return {"rand_r": 4, "erand48": 6, "nrand48": 6, "jrand48": 6}.get(callee or "", 0)


def only_computes(callee: str | None) -> bool:
    """Whether it is a library function, outside libm, that touches none of the program's memory."""
    return bool(callee and _ONLY_COMPUTES.match(callee))


def callee_kind(
    callee: str | None,
) -> Literal["pure", "state", "critical-begin", "critical-end", "unknown"]:
    """What a call of a library function means for the iterations of the loop around it."""
    name = callee or ""
    is_traced = block_move(name) or compares_blocks(name) or seed_bytes(name)
    if math_call(name) or is_traced or only_computes(name) or _KEEPS_NO_STATE.match(name):
        return "pure"
    if re.match(r"GOMP_(critical(_name)?|atomic)_|__kmpc_(end_)?critical", name):
        return "critical-end" if "end" in name else "critical-begin"
    return "state" if does_input_output(name) or _KEEPS_STATE.match(name) else "unknown"


def is_runtime_library(path: str) -> bool:
    """Code that is never rewritten. Its time belongs to the loop that called it."""
    return bool(_RUNTIME_LIBRARY.match(PurePath(path).name))


def is_openmp_runtime(path: str) -> bool:
    return bool(re.match(r"lib(gomp|omp|iomp5)[-.]", PurePath(path).name))


@cache
def is_mpi_library(path: str) -> bool:
    return bool(re.match(r"libmpi(ch\w*|fort\w*|cxx|_\w+)?\.so", PurePath(path).name))


@cache
def is_installed(path: str) -> bool:
    """Code that came with the system or a package, and is not the user's to edit."""
    return bool(_INSTALLED.match(path))


@cache
def is_system_source(path: str) -> bool:
    return bool(_SYSTEM_SOURCE.match(path))
