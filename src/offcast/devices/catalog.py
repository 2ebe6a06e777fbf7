"""Finds and reads device files."""

import difflib
import tomllib
from pathlib import Path

import msgspec

from offcast.devices.device import Device
from offcast.errors import UsageError

DEFAULT_TARGET = "h100"
_LARGEST_FILE_BYTES = 1 << 20


def shipped_targets() -> dict[str, Path]:
    folder = Path(__file__).parent
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_device(target: str) -> Device:
    """`target` is a shipped name, or the path of a device file."""
    shipped = shipped_targets()
    path = shipped.get(target.lower(), Path(target))
    try:
        if not path.is_file():
            close = difflib.get_close_matches(target.lower(), shipped, n=1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise UsageError(
                f"unknown target '{target}'. {hint}Choose from {', '.join(shipped)}, or give the "
                "path of a device file."
            )
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise UsageError(f"{path} is over 1 MB, too large for a device file. Check the path.")
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Device)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise UsageError(
            f"{path} is not a valid device file: {error}. Compare it with "
            f"{shipped[DEFAULT_TARGET]}."
        ) from error
