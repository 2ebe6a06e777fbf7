"""Unwind tables for the copies.

A copy poses as an empty signal frame whose caller is the original call instruction, with the
same registers. The module's own tables and exception handlers then do the rest."""

import struct
from dataclasses import dataclass

from offcast.rewrite.x86.assembly import Assembly
from offcast.rewrite.x86.encoding import int32

# Version 1, "zRS", factors 1 and -8, return address in 16, pc-relative pointers; the frame
# address is rsp, and the return address is undefined away from calls.
_COMMON_ENTRY = b"\0\0\0\0\x01zRS\0\x01\x78\x10\x01\x1b" + b"\x0c\x07\x00\x07\x10"
_ADVANCE = b"\x04"
_RETURN_ADDRESS_IS = b"\x16\x10\x09\x03"
_INDEX_HEADER = b"\x01\x1b\x03\x3b"


@dataclass
class CopiedCode:
    start: int
    end: int
    call_sites: list[tuple[int, int]]


def _add_entry(out: Assembly, body: bytes) -> None:
    body += bytes(-(len(body) + 4) % 8)
    out.code += int32(len(body)) + body


def add_unwind_tables(out: Assembly, functions: list[CopiedCode]) -> int:
    """Returns the offset of their index."""
    out.align(8)
    common = len(out.code)
    _add_entry(out, _COMMON_ENTRY)
    entries = []
    for function in (function for function in functions if function.call_sites):
        here = len(out.code)
        entries.append((function.start, here))
        body = bytearray(int32(here + 4 - common) + int32(function.start - here - 8))
        body += int32(function.end - function.start) + b"\0"
        location = function.start
        for offset, address in function.call_sites:
            body += _ADVANCE + int32(offset - location) + _RETURN_ADDRESS_IS
            out.absolute.append(here + 4 + len(body))
            body += struct.pack("<Q", address)
            location = offset
        _add_entry(out, bytes(body))
    out.code += bytes(8)
    index = len(out.code)
    out.code += _INDEX_HEADER + int32(common - index - 4) + int32(len(entries))
    for start, entry in entries:
        out.code += int32(start - index) + int32(entry - index)
    return index
