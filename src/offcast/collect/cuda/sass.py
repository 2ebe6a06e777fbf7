"""A CUDA function's instructions, as NVIDIA's nvdisasm prints them."""

import os
import re
import shutil
import subprocess

from offcast.binary.cubin import Cubin
from offcast.collect.trace.apis import Environment
from offcast.collect.trace.cuda import tool_folders

_LIMIT_S = 60
_INSTRUCTION = re.compile(r"\s*/\*([0-9a-f]{4,})\*/\s*(.*?)\s*;")
_LABEL = re.compile(r"(\.L_\w+|\$\S+):")
_SECTION, _FUNCTION = re.compile(r"\n\s*\.section\s"), re.compile(r"\.type\s+(\S+),@function")
_MISSING = (
    "SASS needs NVIDIA's nvdisasm. Put it on the PATH, or run: pip install nvidia-cuda-nvdisasm"
)

Instruction = tuple[int | None, str]  # its offset in its section; None for a label
Code = list[Instruction] | str  # all of a function's section, or why there is none


def find_disassembler(environment: Environment) -> str | None:
    folders = os.fsdecode(environment.get(b"PATH", b"")), *map(str, tool_folders(environment))
    return shutil.which("nvdisasm", path=os.pathsep.join(folders))


def _instructions(section: str) -> list[Instruction]:
    found: list[Instruction] = []
    for line in section.splitlines():
        if instruction := _INSTRUCTION.match(line):
            found.append((int(instruction[1], 16), " ".join(instruction[2].split())))
        elif _LABEL.match(line):
            found.append((None, line.strip()))
    while found and (found[-1][0] is None or found[-1][1] == "NOP"):  # they only align
        found.pop()
    return found


def disassemble(tool: str | None, cubin: Cubin, functions: set[str]) -> dict[str, Code]:
    """In one go, since the tool takes a third of a second to start."""
    if not tool:
        return dict.fromkeys(functions, _MISSING)
    indexes = ",".join(str(cubin.functions[function].symbol) for function in sorted(functions))
    try:
        done = subprocess.run(
            [tool, "--print-code", "--no-dataflow", "--cuda-function-index", indexes, cubin.path],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_LIMIT_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return dict.fromkeys(functions, f"{tool} did not finish: {error}")
    said = " ".join(done.stderr.split())[:200].removesuffix(".")
    failure = f"{tool} could not read the code, and may be too old for it: {said}"
    found: dict[str, Code] = dict.fromkeys(functions, failure)
    for section in [] if done.returncode else _SECTION.split(done.stdout):
        found |= dict.fromkeys(_FUNCTION.findall(section), _instructions(section) or failure)
    return found
