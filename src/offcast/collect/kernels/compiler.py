"""Builds a captured program with clang: to IR as a GPU's compiler would, then to counted code."""

import os
import re
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

from offcast.binary.llvm.module import Module
from offcast.binary.llvm.syntax import UnsupportedError
from offcast.errors import OffcastError
from offcast.result.capture import KernelProgram
from offcast.rewrite.llvm.instrument import Instrumented

_OLDEST, _NEWEST = 14, 30
_LIMIT_S = 120
# Scalar code with every call inlined. Unrolling is left to the source's pragmas.
_FROM_SOURCE = "-x cl -S -w -O2 -mllvm -inline-threshold=1000000 -gline-tables-only -o - -"
_TO_IR = (
    "-target spir64 -emit-llvm -fno-unroll-loops -fno-vectorize -fno-slp-vectorize "
    "-cl-kernel-arg-info"
)
# clang 14 can crash as it writes whole tables of lines into PTX.
_TO_PTX = "-target nvptx64-nvidia-nvcl -fno-verbose-asm -gline-directives-only"
# Slower than clang's table of built-in functions, which lacks some, such as vload_half.
_WHOLE_HEADER = "-cl-no-stdinc -Xclang -finclude-default-header"
_TO_LIBRARY = "-shared -nostdlib -fPIC -ffreestanding -fno-math-errno -fwrapv -w -march=native -O1"
_KEPT_OPTION = re.compile(
    r"-[DU]\w.*|-cl-(?:std=CL[23]\.0|single-precision-constant|mad-enable|no-signed-zeros"
    r"|finite-math-only|unsafe-math-optimizations|fast-relaxed-math)"
)
_FEATURES = "images generic_address_space 3d_image_writes read_write_images int64"


def _first_error(messages: bytes) -> str:
    lines = messages.decode(errors="replace").splitlines()
    return next((line for line in lines if "error" in line), "no message")[:200]


class Compiler:
    def __init__(self) -> None:
        chosen = os.environ.get("OFFCAST_CLANG")
        names = ["clang", *(f"clang-{n}" for n in range(_NEWEST, _OLDEST - 1, -1))]
        for path in filter(None, map(shutil.which, [chosen] if chosen else names)):
            said = subprocess.run([path, "--version"], capture_output=True, check=False).stdout
            found = re.search(r"clang version (\d+)\S*", said.decode(errors="replace"))
            if found and int(found[1]) >= _OLDEST:
                self._path, self.version = Path(path).absolute(), found[0]
                return
        raise OffcastError(
            f"replaying kernels needs clang {_OLDEST} or later, and {chosen or 'the PATH'} "
            f"{'is' if chosen else 'has'} none. Install it, or name it in OFFCAST_CLANG. Or use "
            "--step capture here, and --step replay on another machine."
        )

    def _run(self, words: list[str], source: str, folder: Path) -> str:
        try:
            done = subprocess.run(
                [self._path, *words],
                input=source.encode(),
                capture_output=True,
                cwd=folder,
                timeout=_LIMIT_S,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise UnsupportedError(f"clang took more than {_LIMIT_S} s to build it") from error
        if done.returncode:
            raise UnsupportedError(f"clang cannot build it ({_first_error(done.stderr)})")
        return done.stdout.decode(errors="replace")

    def _build(self, program: KernelProgram, output: list[str], folder: Path) -> str:
        """The source sees the version and the extensions of the device that it ran on."""
        if not program.source:
            raise UnsupportedError(
                program.problem
                or "its program came from a binary or from linking, and has no source"
            )
        extensions = [name for name in program.device_extensions if re.fullmatch(r"\w+", name)]
        features = _FEATURES.split() + ["fp64"] * ("cl_khr_fp64" in extensions)
        enabled = [*extensions, *(f"__opencl_c_{name}" for name in features)]
        version = re.match(r"OpenCL (\d)\.(\d)", program.device_version)
        words = [
            *_FROM_SOURCE.split(),
            *output,  # after -O2, which would turn vectorising on again
            *("-Xclang", ",+".join(["-cl-ext=-all", *enabled])),
            *(f"-D{name}=1" for name in extensions),
            f"-D__OPENCL_VERSION__={''.join(version.groups()) if version else 12}0",
            "-D__IMAGE_SUPPORT__=1",
            "-cl-std=CL1.2",
            *filter(_KEPT_OPTION.fullmatch, program.options),
        ]
        try:
            return self._run(words, program.source, folder)
        except UnsupportedError:
            return self._run([*words, *_WHOLE_HEADER.split()], program.source, folder)

    def module(self, program: KernelProgram, folder: Path) -> Module:
        return Module(self._build(program, _TO_IR.split(), folder))

    def ptx(self, program: KernelProgram, folder: Path) -> str:
        builtins = str(files("offcast.collect.kernels") / "ptx_builtins.cl")
        return self._build(program, [*_TO_PTX.split(), "-include", builtins], folder)

    def library(self, code: Instrumented, folder: Path) -> Path:
        (folder / "kernel.ll").write_text(code.ir)
        headers = files("offcast") / "lib" / "hooks.h", files("offcast.rewrite.llvm") / "prelude.h"
        words = [*_TO_LIBRARY.split(), *(f"-I{Path(str(header)).parent}" for header in headers)]
        self._run([*words, "kernel.ll", "-x", "c", "-", "-o", "kernel.so"], code.c, folder)
        return folder / "kernel.so"
