"""Reads which variable a Fortran statement allocates."""

import re
from bisect import bisect_left
from weakref import WeakKeyDictionary

from offcast.binary import names
from offcast.binary.function import Function
from offcast.binary.objects.call import Call
from offcast.binary.objects.holder import RESULT, Way, is_member, rebase, root_of
from offcast.binary.objects.statement_calls import StatementCalls
from offcast.binary.source.files import SourceFile
from offcast.binary.source.fortran import UNIT
from offcast.binary.source.fortran_constants import split_outside_brackets

_ALLOCATORS = ("malloc", "calloc", "realloc")
_DECLARATION = re.compile(
    r"(real|integer|logical|complex|character|double\s*(precision|complex)|dimension|type\s*\()"
)
_VARIABLE = r"\w+(?:\(\0*\))?(?:%\w+(?:\(\0*\))?)*"  # in a text whose brackets are blanked

_calls: WeakKeyDictionary[Function, StatementCalls] = WeakKeyDictionary()


def _blanked(text: str) -> str:
    """With a NUL for each character inside the outermost brackets."""
    result, depth = [], 0
    for character in text:
        depth -= character in ")]"
        result.append("\0" if depth > 0 else character)
        depth += character in "(["
    return "".join(result)


def _match(pattern: str, text: str) -> list[str] | None:
    """Matches the whole text, but not what its brackets hold. Gives the groups."""
    found = re.fullmatch(pattern, _blanked(text))
    return found and [text[slice(*found.span(g))] for g in range(1, found.re.groups + 1)]


class FortranSite:
    def __init__(self, call: Call, source: SourceFile, index: int) -> None:
        self._call, self._source, self._index = call, source, index
        statement = source.statements[index]
        self.line = statement.start[0]
        self._lines = range(self.line, statement.end[0] + 1)
        self._is_declaration = bool(_DECLARATION.match(statement.text)) and (
            "::" in _blanked(statement.text) or "=" not in _blanked(statement.text)
        )
        text = re.sub(r"\s", "", statement.text)
        self._text = (_match(r"if\(\0*\)(\w.*)", text) or [text])[0]

    @classmethod
    def at(cls, call: Call, source: SourceFile) -> "FortranSite | None":
        statements, (_, _, line, column, _) = source.statements, call.frame
        first = last = bisect_left(statements, line, key=lambda statement: statement.end[0])
        while last < len(statements) and statements[last].start[0] <= line:
            last += 1
        if last - first > 1:  # they share their lines, and the column is at the end of one
            if not column:
                return None
            before = source.lines[statements[first].start[0] - 1 : line]
            before[-1] = before[-1][: column - 1]
            first += sum(re.sub(r"""'[^']*'|"[^"]*"|!.*""", "", t).count(";") for t in before)
        return cls(call, source, first) if first < last and line <= len(source.lines) else None

    def receiver(self) -> str | None:
        if self._call.callee not in _ALLOCATORS:
            return None
        if self._is_declaration:
            return self._automatic_array()
        if allocate := _match(r"allocate\((\0*)\)", self._text):
            return self._spelled(self._allocated(allocate[0]))
        assigned = _match(rf"({_VARIABLE})(?<!\))=(?!>).*", self._text)
        # A statement that also frees memory has a temporary, which this may be.
        if assigned and (self._call.callee == "realloc" or not self._calls_of("free")):
            return self._spelled(assigned[0])
        return None

    def holder_after(self, way: Way) -> str | None:
        if way.position is None:
            # A plain array result is copied, so it is not the variable that it is assigned to.
            arrow = "=>?" if is_member(way.holder) else "=>"
            assigned = _match(rf"({_VARIABLE}){arrow}{way.function}\(\0*\)", self._text)
            value = assigned[0] if assigned else None
        else:
            value = self._argument(way, way.position)
        value = self._spelled(value) if value and _match(f"({_VARIABLE})", value) else None
        return value and rebase(way.holder, value)

    def way_out(self, holder: str) -> Way | None:
        name = names.readable_name(self._call.frame.symbol, True).rpartition("::")[2].lower()
        header = re.compile(rf"\b(subroutine|function)\s+{re.escape(name)}\s*\(([^)]*)\)(.*)")
        for statement in reversed(self._source.statements[: self._index]):
            if name in statement.text and (found := header.search(statement.text)):
                if not UNIT.match(statement.text):
                    continue
                dummies, root = re.findall(r"[\w*]+", found[2]), root_of(holder).lower()
                if root in dummies:
                    return Way(holder, name, dummies.index(root))
                result = re.search(r"result\s*\(\s*(\w+)", found[3])
                if found[1] == "function" and root == (result[1] if result else name):
                    return Way(RESULT + holder[len(root) :], name)
                break
        return None

    def _argument(self, way: Way, position: int) -> str | None:
        called = _match(rf"(?:call|{_VARIABLE}=)(?:({_VARIABLE})%)?(\w+)\((\0*)\)", self._text)
        if not called:
            return None
        passed_object, name, arguments = called[0], called[1], split_outside_brackets(called[2])
        if passed_object:  # a binding is taken for the procedure whose name holds its own
            return passed_object if position == 0 and name in way.function else None
        if name != way.function:
            return None
        keyword = root_of(way.holder).lower() + "="
        by_keyword = [a.removeprefix(keyword) for a in arguments if a.startswith(keyword)]
        return next(iter(by_keyword or arguments[position:]), None)

    def _allocated(self, arguments: str) -> str | None:
        """The objects share a position, and are allocated in the order that they are listed."""
        listed = (_match(r".*::(.*)", arguments) or [arguments])[0]
        objects = [o for o in split_outside_brackets(listed) if "=" not in _blanked(o)]
        calls = self._statement_calls()
        before, total = calls.rank(self._call.address, self._calls_of(*_ALLOCATORS))
        found = _match(r"(.*?)(?:\(\0*\))?", objects[before]) if total == len(objects) else None
        return found[0] if found else None

    def _automatic_array(self) -> str | None:
        """Its position is the end of its part of the declaration."""
        _, _, line, column, _ = self._call.frame
        text = self._source.lines[line - 1][:column].rstrip(", &")
        found = _match(r".*?(?<![\w(])(\w+)\s*(?:\(\0*\))?", text)
        return found[0] if found and not _DECLARATION.fullmatch(found[0].lower()) else None

    def _statement_calls(self) -> StatementCalls:
        function = self._call.function
        if function not in _calls:
            _calls[function] = StatementCalls(function.code)
        return _calls[function]

    def _calls_of(self, *callees: str) -> set[int]:
        frames = self._call.function.locate(self._call.address)[1].frames
        return self._statement_calls().blocks(frames, callees)

    def _spelled(self, holder: str | None) -> str | None:
        """In the source's own case, which the statement has lost."""
        code = (self._source.lines[number - 1].partition("!")[0] for number in self._lines)
        spellings = {word.lower(): word for word in re.findall(r"\w+", " ".join(code))}
        return holder and re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), holder)
