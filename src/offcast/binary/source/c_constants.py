"""Follows constants through the variables and arguments of a C or C++ file's functions."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from offcast.binary.source.bounds import Constants, constant_of, parse_linear

ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--")
_READ_ONLY = {"const", "constexpr", "enum"}
_INTEGERS = {"int", "long", "unsigned", "size_t", "int32_t", "int64_t", "uint32_t", "uint64_t"}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class _Function(NamedTuple):
    """Each field is a token's index."""

    name: int
    body: int
    end: int


class LocalConstants:
    def __init__(self, words: list[str], is_c: bool, is_whole_program: bool) -> None:
        self._words = words
        self._is_c = is_c  # in C++, a callee may assign through a reference
        self._is_whole_program = is_whole_program
        self._uses: dict[str, list[int]] = defaultdict(list)
        self._closers: dict[int, int] = {}
        self._values: dict[tuple[_Function, str], int | None] = {}
        self._functions: list[_Function] = []
        opened: list[int] = []
        parameters = 0
        for at, word in enumerate(words):
            self._uses[word].append(at)
            if word in _BRACKETS:
                opened.append(at)
            elif opened and word == _BRACKETS[words[opened[-1]]]:
                start = opened.pop()
                self._closers[start] = at
                if not opened and word == ")":
                    parameters = start
                elif not opened and word == "}" and self._closers.get(parameters) == start - 1:
                    self._functions.append(_Function(parameters - 1, start, at))

    def seen_from(self, at: int, outer: Constants) -> Constants:
        """The constants at token `at`. `outer` knows those defined outside its function."""
        index = bisect_right(self._functions, at, key=lambda function: function.name) - 1
        if index < 0 or at > (function := self._functions[index]).end:
            return outer

        def constant(name: str) -> str | None:
            if (function, name) not in self._values:
                self._values[function, name] = None  # while it is being worked out
                self._values[function, name] = self._value(function, name, outer)
            value = self._values[function, name]
            return None if value is None else str(value)

        return lambda name: constant(name) or outer(name)

    def _value(self, function: _Function, name: str, outer: Constants) -> int | None:
        words, uses = self._words, self._uses.get(name, [])
        uses = uses[bisect_left(uses, function.name) : bisect_left(uses, function.end)]
        writes = [
            at for at in uses if words[at + 1] in ASSIGNMENTS or words[at - 1] in ("++", "--", "&")
        ]
        if not uses or any(words[at - 1] in _INTEGERS for at in uses[1:]):
            return None  # a second declaration hides the first
        if uses[0] < function.body:
            is_read_only = self._is_c or not any(words[at - 1] == ">" for at in uses)
            return self._passed(function, uses[0], outer) if is_read_only and not writes else None
        if writes != uses[:1] or words[uses[0] + 1] != "=":
            return None
        start = uses[0]
        while words[start - 1] not in (";", "}", "{") or words[start - 2] == "enum":
            start -= 1
        kinds = set(words[start : start + 2])
        if not (kinds & _READ_ONLY or (self._is_c and words[start] in _INTEGERS)):
            return None
        return self._evaluate(self._items(uses[0] + 2)[0], outer)

    def _passed(self, function: _Function, parameter: int, outer: Constants) -> int | None:
        """The constant that every call passes, if this file holds them all."""
        words = self._words
        before = words[max(0, function.name - 12) : function.name][::-1]
        qualifiers = before[: next((n for n, w in enumerate(before) if w in (";", "}")), None)]
        if not (self._is_whole_program or "static" in qualifiers) or before[:1] == ["::"]:
            return None
        parameters = self._items(function.name + 2)
        position = next((n for n, item in enumerate(parameters) if parameter in item), None)
        values = set()
        for at in self._uses[words[function.name]]:
            if not any(other.body < at < other.end for other in self._functions):
                is_declaration = words[at + 1 : at + 2] == ["("] and (
                    at == function.name
                    or words[(end := self._closers.get(at + 1, at)) + 1 : end + 2] == [";"]
                )
                if is_declaration:
                    continue
                return None  # an overload, a call that we cannot place, or its address
            arguments = self._items(at + 2) if words[at + 1] == "(" else []
            if position is None or len(arguments) != len(parameters):
                return None
            values.add(self._evaluate(arguments[position], outer))
        return values.pop() if len(values) == 1 else None

    def _items(self, at: int) -> list[range]:
        """The parts of the comma-separated list that starts at token `at`."""
        items, start = [], at
        while at < len(self._words) and self._words[at] not in (")", "}", ";"):
            if self._words[at] == ",":
                items.append(range(start, at))
                start = at + 1
            at = self._closers.get(at, at) + 1
        return [*items, range(start, at)]

    def _evaluate(self, tokens: range, outer: Constants) -> int | None:
        text = " ".join(self._words[tokens.start : tokens.stop])
        value = parse_linear(text, self.seen_from(tokens.start, outer))
        return None if value is None else constant_of(value)
