"""A counted loop's bounds, as far as its source text fixes them."""

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

# A sum of named terms; the term "" is the constant.
Linear = dict[str, int]
Constants = Callable[[str], str | None]

_LONGEST_EXPRESSION = 200
_DEEPEST_DEFINITION = 8


def _sum(left: Linear, right: Linear, factor: int = 1) -> Linear:
    terms = {name: left.get(name, 0) + factor * right.get(name, 0) for name in left | right}
    return {name: value for name, value in terms.items() if value}


def constant_of(value: Linear) -> int | None:
    return value.get("", 0) if value.keys() <= {""} else None


def _evaluate(node: ast.expr, constants: Constants, depth: int) -> Linear:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return _sum({}, {"": node.value})
    if isinstance(node, ast.Name) and (definition := constants(node.id)):
        value = parse_linear(definition, constants, depth + 1)
        return value if value is not None and constant_of(value) is not None else {node.id: 1}
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd | ast.USub):
        sign = -1 if isinstance(node.op, ast.USub) else 1
        return _sum({}, _evaluate(node.operand, constants, depth), sign)
    if isinstance(node, ast.BinOp):
        left, right = (_evaluate(side, constants, depth) for side in (node.left, node.right))
        a, b = constant_of(left), constant_of(right)
        match node.op:
            case ast.Add() | ast.Sub():
                return _sum(left, right, 1 if isinstance(node.op, ast.Add) else -1)
            case ast.Mult() if a is not None:
                return _sum({}, right, a)
            case ast.Mult() if b is not None:
                return _sum({}, left, b)
            case ast.Div() if a is not None and b and a >= 0 and b > 0:
                return _sum({}, {"": a // b})
            case ast.LShift() if a is not None and b is not None and 0 <= b < 63:
                return _sum({}, {"": a << b})
    return {ast.unparse(node): 1}


def parse_linear(text: str, constants: Constants, depth: int = 0) -> Linear | None:
    """Integer expressions in C and Fortran are near enough to Python's for its parser."""
    if len(text) > _LONGEST_EXPRESSION or depth > _DEEPEST_DEFINITION:
        return None
    text = re.sub(r"\b(\d+)([uUlL]+|_\w+)\b", r"\1", text).replace("->", ".").strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError):
        return None
    return _evaluate(tree.body, constants, depth)


class Symbol(NamedTuple):
    """A term of a bound whose value the text leaves open."""

    text: str
    version: int  # how many assignments to its variables come before it
    default: int | None  # of a macro that the command line may override


@dataclass(frozen=True)
class Bounds:
    index: str
    first: Linear
    last: Linear  # the furthest value that the index may take
    step: int
    symbols: dict[str, Symbol] = field(default_factory=dict)

    @classmethod
    def parse(
        cls, index: str, first: str, last: str, step: str, constants: Constants
    ) -> "Bounds | None":
        start, end, stride = (parse_linear(text, constants) for text in (first, last, step))
        if start is None or end is None or stride is None or not (by := constant_of(stride)):
            return None
        return cls(index, start, end, by)

    def with_symbols(self, version: Callable[[str], int], defaults: Constants) -> "Bounds":
        """Calls, elements and members are no symbols: they change without an assignment."""
        symbols = {}
        for term in self.first | self.last:
            if term and not re.search(r"\w\(|[.\[%]", term):
                default = parse_linear(term, defaults)
                symbols[term] = Symbol(
                    term,
                    sum(map(version, re.findall(r"\w+", term))),
                    None if default is None else constant_of(default),
                )
        return replace(self, symbols=symbols)

    @property
    def distance(self) -> Linear:
        return _sum(self.last, self.first, -1)

    @property
    def trips(self) -> int | None:
        distance = constant_of(self.distance)
        return None if distance is None else max(0, distance // self.step + 1)

    def times(self, inner: "Bounds") -> "Bounds | None":
        if self.trips is None or inner.trips is None:
            return None
        return Bounds("", {"": 1}, {"": self.trips * inner.trips}, 1)

    def empty_ends(self, outer: "Bounds") -> int:
        """At how many ends of `outer` this loop has no iteration: one for a strict triangle."""
        distance = self.distance
        slope = distance.pop(outer.index, 0)
        if not slope or abs(outer.step) != 1:
            return 0
        ends = (constant_of(_sum(distance, end, slope)) for end in (outer.first, outer.last))
        return sum(end is not None and end * self.step < 0 for end in ends)
