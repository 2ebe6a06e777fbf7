"""`offcast demo`."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from offcast.cli.offload import collect_and_forecast
from offcast.devices.catalog import load_device
from offcast.errors import OffcastError

_SOURCE = Path(__file__).with_name("mandelbrot.c")


def demo(arguments: Namespace) -> int:
    device = load_device(arguments.target)
    candidates = (shlex.split(name) for name in (os.environ.get("CC", ""), "cc", "gcc", "clang"))
    compiler = next((words for words in candidates if words and shutil.which(words[0])), None)
    if compiler is None:
        raise OffcastError("the demo needs a C compiler. Install gcc or clang, or name one in CC.")
    with tempfile.TemporaryDirectory(prefix="offcast-demo-") as directory:
        program = str(Path(directory, _SOURCE.stem))
        print(f"offcast: Building {_SOURCE} with {compiler[0]} -O2 -g", file=sys.stderr, flush=True)
        if subprocess.run([*compiler, "-O2", "-g", _SOURCE, "-o", program], check=False).returncode:
            raise OffcastError(
                f"{compiler[0]} could not build the demo. Name another compiler in CC."
            )
        return collect_and_forecast([program], device, arguments)
