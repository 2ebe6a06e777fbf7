"""Expressions of C and C++."""

import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node as Syntax

from offcast.porting.reading.c_macros import Definition, Macro
from offcast.porting.reading.c_types import Types, children, text_of, type_of
from offcast.porting.reals import INTEGER, REAL, is_real
from offcast.porting.tree import Kind, Node, Variable

_SYSTEM_CONSTANT = re.compile(
    r"M_[A-Z0-9_]+|INFINITY|NAN|HUGE_VALF?|(FLT|DBL|U?INT\d*|U?LL?ONG|U?CHAR|U?SHRT|SIZE|RAND)"
    r"_(MAX|MIN|EPSILON)|std::numbers::\w+|true|false|std(out|err)"
)
_CASTS = re.compile(r"(static|reinterpret|const)_cast|(std::)?(size_t|u?int\d+_t|complex)")
_LITERALS = "literal", "true", "false", "null", "concatenated_string"
_POSTFIX = "subscript_expression", "field_expression", "call_expression", "update_expression"
_DEEPEST_MACROS = 16
# Which arguments multiply to the size.
_ALLOCATORS = {
    **dict.fromkeys(("malloc", "_mm_malloc"), slice(1)),
    **dict.fromkeys(("aligned_alloc", "memalign"), slice(1, 2)),
    "calloc": slice(2),
}


@dataclass
class Scope:
    variables: ChainMap[str, Variable] = field(default_factory=ChainMap)
    types: Types = field(default_factory=ChainMap)
    macros: ChainMap[str, Macro] = field(default_factory=ChainMap)

    def inner(self) -> "Scope":
        return Scope(self.variables.new_child(), self.types.new_child(), self.macros.new_child())


def factors(node: Node) -> list[Node]:
    if node.kind == "op" and node.text in ("*", "cast"):
        return [factor for part in node.parts for factor in factors(part)]
    return [node]


def may_read_an_array(node: Node) -> bool:
    return any(one.kind == "call" or (one.named and one.named.is_data) for one in node.walk())


class Expressions:
    """`statement` reads what an expression may hold, such as a lambda's body."""

    def __init__(self, code: bytes, statement: Callable[[Syntax], Node]) -> None:
        self.scope = Scope()
        self.members: dict[str, Node] = {}  # of the class whose method this is
        self._code, self._statement = code, statement
        self._expansions: list[tuple[Syntax, dict[str, Node]]] = []

    def node(self, syntax: Syntax, kind: Kind, text: str = "", *parts: Node) -> Node:
        """What a macro expands to lies where it was used."""
        at = self._expansions[0][0] if self._expansions else syntax
        return Node(kind, text, list(parts), None, at.start_byte, at.end_byte)

    def name(self, syntax: Syntax, variable: Variable) -> Node:
        node = self.node(syntax, "name", variable.name)
        node.variable = variable
        return node

    def field(self, syntax: Syntax, name: str) -> Node:
        inner = syntax.child_by_field_name(name)
        return self.read(inner) if inner else self.node(syntax, "block")

    def read(self, syntax: Syntax) -> Node:
        kind, operator = syntax.type, text_of(syntax.child_by_field_name("operator"))
        if kind.endswith(_LITERALS):
            return self.node(syntax, "literal", text_of(syntax))
        if kind in ("identifier", "qualified_identifier", "this"):
            return self._identifier(syntax)
        if kind in ("parenthesized_expression", "condition_clause") and len(children(syntax)) == 1:
            return self.read(children(syntax)[0])
        if kind in ("binary_expression", "unary_expression"):
            return self.node(syntax, "op", operator, *map(self.read, children(syntax)))
        if kind == "conditional_expression":
            return self.node(syntax, "op", "?:", *map(self.read, children(syntax)))
        if kind == "comma_expression":
            return self.node(syntax, "op", ",", *map(self.read, children(syntax)))
        if kind in ("initializer_list", "argument_list"):
            return self.node(syntax, "op", "{}", *map(self.read, children(syntax)))
        if kind in ("cast_expression", "compound_literal_expression", "initializer_pair"):
            return self._cast(
                syntax, syntax.child_by_field_name("type"), self.field(syntax, "value")
            )
        if kind == "sizeof_expression":
            return self._size_of(syntax, text_of(syntax).removeprefix("sizeof"))
        if kind == "assignment_expression":
            sides = self.field(syntax, "left"), self.field(syntax, "right")
            return self.assignment(syntax, operator, *sides)
        if kind == "update_expression":
            one = self.node(syntax, "literal", "1")
            return self.node(
                syntax, "assign", f"{operator[0]}=", self.field(syntax, "argument"), one
            )
        if kind in ("pointer_expression", "subscript_expression", "field_expression"):
            return self._place(syntax, operator)
        if kind == "call_expression":
            return self._call(syntax)
        if kind == "new_expression":
            length = syntax.child_by_field_name("declarator")
            counts = children(length)[:1] if len(children(length)) == 1 else []
            unit = self._size_of(syntax, text_of(syntax.child_by_field_name("type")))
            sizes = [*map(self.read, counts), unit] if counts or not length else []
            given = list(map(self.read, children(syntax.child_by_field_name("arguments"))))
            sizes += [self.node(syntax, "op", ",", *given)] * any(map(may_read_an_array, given))
            is_placed = syntax.child_by_field_name("placement")
            return self.node(syntax, "unknown" if is_placed else "allocate", "new", *sizes)
        parts = (self._statement(one) for one in children(syntax) if "type" not in one.type)
        return self.node(syntax, "unknown", kind.replace("_", " ").lower(), *parts)

    def assignment(self, syntax: Syntax, operator: str, target: Node, value: Node) -> Node:
        allocation = value.parts[0] if value.text == "cast" and value.parts else value
        return self.node(
            syntax,
            "assign",
            operator,
            target,
            allocation if allocation.kind == "allocate" else value,
        )

    def initialisation(self, syntax: Syntax) -> Node:
        """Of a member, by a constructor."""
        name, values = text_of(children(syntax)[0]), self.read(children(syntax)[-1])
        if name not in self.members:
            return values
        target = self.node(syntax, "member", name, self.members[name])
        value = values.parts[0] if len(values.parts) == 1 else values
        return self.assignment(syntax, "=", target, value)

    def _size_of(self, syntax: Syntax, text: str) -> Node:
        given = self._expansions[-1][1] if self._expansions else {}
        names = {name: "?" if node.parts else node.text for name, node in given.items()}
        text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)
        words = re.sub(r" ?([][*]) ?", r"\1", " ".join(re.sub(r"[()]", " ", text).split()))
        return self.node(syntax, "literal", f"sizeof({words})")

    def _cast(self, syntax: Syntax, described: Syntax | None, value: Node) -> Node:
        cast = self.node(syntax, "op", "cast", value)
        if described and not described.child_by_field_name("declarator"):
            kind = type_of(described.child_by_field_name("type") or described, self.scope.types)
            cast.variable = REAL if kind.is_real else INTEGER if kind.is_integer else None
        return cast

    def _identifier(self, syntax: Syntax) -> Node:
        name = text_of(syntax)
        if not name.strip("$"):
            written = self._code[syntax.start_byte : syntax.end_byte].decode()
            return self.node(syntax, "unknown", written)  # a type
        if self._expansions and name in self._expansions[-1][1]:
            return self._expansions[-1][1][name]
        if variable := self.scope.variables.get(name):
            return self.name(syntax, variable)
        if name in self.members:
            return self.node(syntax, "member", name, self.members[name])
        if (macro := self.scope.macros.get(name)) and macro.definitions[0].parameters is None:
            expanded = self._expanded(syntax, macro, [])
            if not all(node.kind in ("literal", "op") for node in expanded.walk()):
                return expanded
            constant = self.node(syntax, "literal", name)
            constant.variable, macro.origin.is_real = macro.origin, is_real(expanded)
            return constant
        if _SYSTEM_CONSTANT.fullmatch(name):
            return self.node(syntax, "literal", name)
        return self.name(syntax, Variable(name, "other", is_flat=False))

    def _expanded(self, syntax: Syntax, macro: Macro, arguments: list[Node]) -> Node:
        forms = [self._defined(syntax, macro, one, arguments) for one in macro.definitions]
        forms = list({form.key: form for form in forms}.values())
        return forms[0] if len(forms) == 1 else self.node(syntax, "op", "#if", *forms)

    def _opaque(self, syntax: Syntax, name: str, macro: Definition, arguments: list[Node]) -> Node:
        """It may change its arguments and what it names, and may call any function."""
        variables = [
            self.scope.variables.get(word) or Variable(word, "other", is_flat=False)
            for word in dict.fromkeys(macro.words)
        ]
        parts = arguments + [self.name(syntax, variable) for variable in variables]
        is_harmless = not macro.may_assign and not set(macro.words) & self.scope.macros.keys()
        parts = [self.node(syntax, "op", "{}", *parts)] if is_harmless else parts
        return self.node(syntax, "unknown", f"the macro {name}", *parts)

    def _defined(
        self, syntax: Syntax, macro: Macro, one: Definition, arguments: list[Node]
    ) -> Node:
        names = one.parameters or []
        is_too_deep = len(self._expansions) > _DEEPEST_MACROS
        if one.body is None or len(names) != len(arguments) or is_too_deep:
            return self._opaque(syntax, macro.origin.name, one, arguments)
        self._expansions.append((syntax, dict(zip(names, arguments, strict=True))))
        expanded = self.read(one.body)
        self._expansions.pop()
        return expanded

    def _place(self, syntax: Syntax, operator: str) -> Node:
        base, zero = self.field(syntax, "argument"), self.node(syntax, "literal", "0")
        if operator == "&":
            return self.node(syntax, "address", "", base)
        if operator == "*" and base.text == "this":
            return base
        if operator == "*":
            return self.node(syntax, "index", "", base, zero)
        if syntax.type == "field_expression":
            if operator == "->" and base.text != "this":
                base = self.node(syntax, "index", "", base, zero)
            return self.node(syntax, "member", text_of(syntax.child_by_field_name("field")), base)
        indices = children(syntax.child_by_field_name("indices")) or children(syntax)[1:]
        outer = base.parts if base.kind == "index" else [base]
        return self.node(syntax, "index", "", *outer, *map(self.read, indices))

    def _is_cast(self, call: Syntax, callee: str) -> bool:
        """The parser takes `(real)(x)` for a call. In `(real)(x)[i]` it is not `x` that is cast."""
        name, outer = callee[1:-1], call.parent
        is_type = callee == f"({name})" and name in self.scope.types
        goes_on = outer and outer.type in _POSTFIX and outer.start_byte == call.start_byte
        return is_type and name not in self.scope.variables and not goes_on

    def _call(self, syntax: Syntax) -> Node:
        callee = syntax.child_by_field_name("function")
        arguments = list(map(self.read, children(syntax.child_by_field_name("arguments"))))
        if callee and callee.type == "lambda_expression":
            return self.node(syntax, "call", "a lambda", self.read(callee), *arguments)
        if callee and callee.type == "field_expression":
            method = self.read(callee)
            return self.node(syntax, "call", f".{method.text}", method.parts[0], *arguments)
        name = re.sub(r"<.*>|\s", "", text_of(callee), flags=re.S)
        if len(arguments) == 1 and self._is_cast(syntax, name):
            return self._cast(syntax, children(callee)[0], arguments[0])
        macro = self.scope.macros.get(name)
        if macro and name not in self.scope.types:
            if macro.definitions[0].parameters is not None or len(macro.definitions) > 1:
                return self._expanded(syntax, macro, arguments)
            name = macro.definitions[0].text  # another name for a function
        if name in self.members:
            return self.node(syntax, "call", f".{name}", self.members[name], *arguments)
        is_type = name in self.scope.types or (callee and callee.type == "primitive_type")
        if is_type or _CASTS.fullmatch(name):
            if len(arguments) != 1:
                return self.node(syntax, "op", "{}", *arguments)
            listed = children(callee.child_by_field_name("arguments")) if callee else []
            return self._cast(syntax, listed[0] if listed else callee, arguments[0])
        if name in self.scope.variables:
            return self.node(syntax, "call", f"{name}, a variable,", *arguments)
        name = name.removeprefix("std::")
        if name in _ALLOCATORS:
            return self.node(syntax, "allocate", name, *arguments[_ALLOCATORS[name]])
        if name == "posix_memalign" and len(arguments) == 3:
            [place, *others] = factors(arguments[0])
            if place.kind == "address" and not others:
                allocation = self.node(syntax, "allocate", name, arguments[2])
                return self.node(syntax, "assign", "=", place.parts[0], allocation)
        return self.node(syntax, "call", name, *arguments)
