"""What a GPU's compiler could know of a loop, which is given its function without the callers."""

import re
from functools import cache

from offcast.binary.source.files import SourceFile
from offcast.binary.source.outline import Kind, Span

_ELEMENT = r"(?P<name>\w+)(?:(?:\.|->)\w+)*(?:(?:\s*\[[^;=]*[A-Za-z_][^;=]*\])+|->\w+)(?:\.\w+)*"
_UPDATE = re.compile(rf"(?P<element>{_ELEMENT})\s*(?:[-+*/]=|=\s*(?P=element)\s*[-+*/])")
_LOCAL_DECLARATION = r"(?m)^[ \t]+(?!return|else)(?:\w+[ \t]+)+(?:[^;()]*,\s*)?"
_OF_A_VALUE = r"\s*(?:[\[{][^;()]*|=\s*{[^;]*)?;"  # an array or a structure
_INDEX = re.compile(r"(\w+)\s*=(?!=)")
_NEARBY_LINES = 60
_KEYWORDS = {"int", "long", "unsigned", "size_t", "std"}
_CONSTANTS = re.compile(
    r"(?im)#\s*define \w+|\benum\b[^;]*;|\bconstexpr\b[^;(]*;"
    r"|^(?:static )?const\b[^;(]*;|\bparameter\b.*"
)


def shared_updates(source: SourceFile, loop: Span) -> int:
    """Its statements like `y[i] += ...` or `p->x += ...`, of one place that others may point to.
    A compiler that cannot see where the arrays come from must store those in every iteration."""
    before = "\n".join(source.lines[max(0, loop.line - _NEARBY_LINES) : loop.line])
    body = "\n".join(source.lines[loop.line - 1 : loop.end[0]])
    count = 0
    for update in _UPDATE.finditer(body):
        name = re.escape(update["name"])
        is_local = re.search(rf"{_LOCAL_DECLARATION}{name}{_OF_A_VALUE}", before)
        moves = loop.bounds and loop.bounds.index in re.findall(r"\w+", update["element"])
        count += not (is_local or moves or re.search(rf"restrict\w*\s+{name}\b", before))
    return count


def has_restrict(source: SourceFile, loop: Span) -> bool:
    """Whether its function declares a `restrict` pointer before it."""
    first = loop.enclosing(Kind.FUNCTION).start[0]
    while first > 1 and not source.lines[first - 2].rstrip().endswith(("}", ";")):
        first -= 1  # to the start of its parameters
    lines = (line.partition("//")[0] for line in source.lines[max(0, first - 1) : loop.line])
    return any(re.search(r"(?i)[*\[]\s*_*restrict", line) for line in lines)


def levels_to_bounding_loop(loop: Span) -> int | None:
    """How far out the nearest loop is whose variable its header mentions. 1 is its parent."""
    words = set(re.findall(r"\w+", loop.header))
    outer, levels = loop.parent, 1
    while outer and outer.kind is Kind.LOOP:
        if (index := _INDEX.search(outer.header)) and index[1] in words:
            return levels
        outer, levels = outer.parent, levels + 1
    return None


def has_constant_bounds(source: SourceFile, loop: Span) -> bool:
    """Whether its trips are known without following a variable or an argument."""
    if not loop.bounds or loop.bounds.trips is None:
        return False
    bounds = loop.header.partition("=")[2]  # without the variable's type
    used = set(re.findall(r"\b[A-Za-z_]\w*", bounds)) - {loop.bounds.index}
    constants = _constants(source)
    return all(word.lower() in _KEYWORDS or word in constants for word in used)


@cache
def _constants(source: SourceFile) -> set[str]:
    text = "\n".join(source.lines)
    definitions = _CONSTANTS.findall(text.lower() if source.statements else text)
    return set(re.findall(r"(?<=define )\w+|\w+(?=\s*=)", "\n".join(definitions)))
