"""`offcast report` and `offcast devices`."""

import io
import sys
from argparse import Namespace

import msgspec

from offcast.cli.terminal import show
from offcast.devices.catalog import load_device, shipped_targets
from offcast.errors import OffcastError
from offcast.report.document import as_json
from offcast.report.summary import summary
from offcast.report.table import as_csv
from offcast.result.store import Experiment


def report(arguments: Namespace) -> int:
    result = Experiment.open(arguments.project).load()
    stream = io.StringIO() if arguments.output else sys.stdout
    if arguments.format == "text":
        show(summary(result), stream)
    else:
        stream.write(as_json(result) if arguments.format == "json" else as_csv(result))
    if isinstance(stream, io.StringIO):
        try:
            arguments.output.write_text(stream.getvalue(), encoding="utf-8")
        except OSError as error:
            raise OffcastError(
                f"cannot write {arguments.output}: {error.strerror}. Name another file."
            ) from error
    return 0


def devices(arguments: Namespace) -> int:
    targets = [load_device(name) for name in shipped_targets()]
    if arguments.format == "json":
        rows = [{"name": t.name, "title": t.title, "measured": t.is_measured} for t in targets]
        print(msgspec.json.format(msgspec.json.encode({"targets": rows})).decode())
        return 0
    for target in targets:
        basis = "measured" if target.is_measured else "from data sheets and estimates"
        print(f"{target.name:12}{target.title:36}{basis}")
    return 0
