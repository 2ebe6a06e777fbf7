"""The constants that a Fortran procedure sees: its own, its host's, and those that it is passed."""

import re
from collections import Counter
from dataclasses import dataclass, field

from offcast.binary.source.bounds import constant_of, parse_linear

_PARAMETER = re.compile(r".*\bparameter\b.*::(.*)|parameter\s*\((.*)\)")
_DECLARATION = re.compile(
    r"(?:integer|real|double|complex|logical|character|type\s*\(|class\s*\()(?:.*::|\W*\d*\W)(.*)"
)
_HEADER = re.compile(r"(?:subroutine|function|program|module)\s+(\w+)\s*(?:\(([^)]*)\))?")


def split_outside_brackets(text: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts


@dataclass
class _Scope:
    is_program: bool = False
    # None for a variable, which hides a constant of the same name further out.
    values: dict[str, int | None] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)  # the statements that may hold one


class Constants:
    """It is shown the statements in order."""

    def __init__(self, texts: list[str]) -> None:
        code = (text for text in texts if not re.match(r"end\b|end(subroutine|function)", text))
        self._mentions = Counter(word for text in code for word in re.findall(r"\w+", text))
        self._own = self._modules = _Scope()
        self._host = _Scope()

    def text_of(self, name: str) -> str | None:
        for scope in self._own, self._host, self._modules:
            if name in scope.values:
                return None if scope.values[name] is None else str(scope.values[name])
        return None

    def begin_unit(self, text: str) -> None:
        header = _HEADER.search(text)
        assert header
        self._own = _Scope(text.startswith("program"))
        if self._own.is_program:
            self._host = _Scope()
        dummies = re.findall(r"\w+", header[2] or "")
        passed = self._passed(header[1], len(dummies))
        self._own.values = dict(zip(dummies, passed, strict=True))

    def read(self, text: str) -> bool:
        """Returns whether it only defines constants."""
        values = self._own.values
        if match := _PARAMETER.match(text):
            for definition in split_outside_brackets(match[1] or match[2] or ""):
                name, _, formula = (part.strip() for part in definition.partition("="))
                # Two modules of one file may differ, and which is used is not followed.
                is_repeated = self._own is self._modules and name in values
                values[name] = None if is_repeated else self._evaluate(formula)
            return True
        if text == "contains" and self._own.is_program:
            self._host = self._own
        elif re.match(r"end\s*program\b", text):
            self._host = _Scope()
        elif re.match(r"module\s+\w+$", text):
            self._host, self._own = _Scope(), self._modules
        elif self._own is not self._modules and (match := _DECLARATION.match(text)):
            for name in re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\([^()]*\)", "", match[1])):
                is_input = "intent(in)" in text.replace(" ", "")
                values[name] = values.get(name) if is_input else None
        if self._own.is_program:
            self._own.calls.append(text)
        return False

    def _evaluate(self, formula: str) -> int | None:
        value = None if "." in formula else parse_linear(formula, self.text_of)
        return None if value is None else constant_of(value)

    def _passed(self, name: str, count: int) -> list[int | None]:
        """What every call passes, if all of them are in the main program that contains it."""
        calls = [
            split_outside_brackets(_until_closed(text[match.end() :]))
            for text in self._host.calls
            for match in re.finditer(rf"\b{name}\s*\(", text)
        ]
        if len(calls) != self._mentions[name] - 1 or {len(call) for call in calls} != {count}:
            return [None] * count
        values = [set(map(self._evaluate, column)) for column in zip(*calls, strict=True)]
        return [found.pop() if len(found) == 1 else None for found in values]


def _until_closed(text: str) -> str:
    depth = 1
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if not depth:
            return text[:at]
    return text
