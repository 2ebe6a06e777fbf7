"""Outlines C and C++ by their statements alone, without types or a preprocessor."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from offcast.binary.source.bounds import Bounds
from offcast.binary.source.c_constants import ASSIGNMENTS, LocalConstants
from offcast.binary.source.outline import END_OF_FILE, Directive, Kind, Position, Span

_TOKEN = re.compile(
    r"""(?P<skip>//(?:\\\n|[^\n])*|/\*.*?\*/)
    |(?P<directive>^[ \t]*\#(?:\\\r?\n|/\*.*?\*/|[^\n])*)
    |R"(?P<fence>\w*)\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'
    |\d[\w.']*|\w+|::|->|\+\+|--|<<=?|>>=|[-+<>=!*/%&|^]=|&&|\|\||\S""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_COUNTED = re.compile(
    r"(?:[\w: ]+ )?(?P<index>\w+) = (?P<first>[^;,]+) ; (?P=index) "
    r"(?:(?P<offset>[-+] \w+) )?(?P<test><=?|>=?|!=) "
    r"(?P<limit>[^;&|?<>=]+(?:<< [^;&|?<>=]+)?) ; (?:(?P=index) (?P<after>\+\+|--)"
    r"|(?P<before>\+\+|--) (?P=index)|(?P=index) (?P<sign>[-+])= (?P<step>[^,]+))$"
)
# Of scalars and pointers with no initialiser, as old C has between the loops of a nest.
_BARE_DECLARATION = re.compile(
    r"(?!(?:return|goto|throw|delete) )(?:[A-Za-z_]\w* )+(?:\* )*\w+(?: , (?:\* )*\w+)* ;"
)
_LONGEST = 200  # tokens of a statement that is looked into
_JUMPS = {"continue": None, "break": Kind.LOOP, "return": Kind.FUNCTION, "goto": Kind.FUNCTION}
_OPENERS = {"(": ")", "[": "]"}
_STANDALONE = re.compile(r"barrier|flush|task(wait|yield)|threadprivate|declare|end\b|cancel")


class Token(NamedTuple):
    text: str
    position: Position


class Scanner:
    def __init__(self, text: str, is_c: bool, has_openmp: bool) -> None:
        self._has_openmp = has_openmp
        self.tokens: list[Token] = []
        self._at = 0
        self._switches: list[Span] = []
        # A name's definitions: the scope that sees each, and its text if that is certain.
        self._definitions: dict[str, list[tuple[Span | None, str | None]]] = {}
        self.last_columns: dict[int, int] = {}
        self._defaults: dict[str, str] = {}  # each macro's first definition, conditional or not
        self._tokenize(text)
        self._assignments: dict[str, list[Position]] = {}
        self._declarations: Counter[str] = Counter()
        for left, right in pairwise(self.tokens):
            if left.text.isidentifier() and left.text not in ("return", "case"):
                self._declarations[right.text] += 1
            if right.text in ASSIGNMENTS:
                self._assignments.setdefault(left.text, []).append(left.position)
            elif left.text in ("++", "--", "&"):
                self._assignments.setdefault(right.text, []).append(right.position)
        words = [token.text for token in self.tokens]
        is_whole_program = "main" in words and not re.search(r'#\s*include\s*"', text)
        self._locals = LocalConstants(words, is_c, is_whole_program)

    def outline(self) -> Span:
        root = Span(Kind.FILE, (0, 0))
        while self._text():
            self._statement(root)
            self._accept("}")
        return root

    def _tokenize(self, text: str) -> None:
        line, line_start, scanned = 1, 0, 0
        conditions: list[str] = []
        for match in _TOKEN.finditer(text):
            if newlines := text.count("\n", scanned, match.start()):
                line, line_start = line + newlines, text.rfind("\n", 0, match.start()) + 1
            scanned = match.start()
            position = line, scanned - line_start + 1
            if match["directive"]:
                self._preprocess(match[0], position, conditions)
            elif not match["skip"] and "0" not in conditions:
                self.tokens.append(Token(match[0], position))
                if match[0] not in "{}":
                    self.last_columns[line] = position[1]

    def _preprocess(self, text: str, position: Position, conditions: list[str]) -> None:
        text = re.sub(r"\\\r?\n|/\*.*?\*/|//.*", " ", text, flags=re.DOTALL).strip()[1:].strip()
        if text.startswith("if"):
            conditions.append("0" if text.split() == ["if", "0"] else "?")
        elif text.startswith(("el", "endif")):
            conditions[-1:] = [] if text.startswith("endif") else ["?"]
        elif match := re.match(r"define\s+(\w+)\s+(.*)", text):
            self._define(match[1], None, None if conditions else match[2])
            self._defaults.setdefault(match[1], match[2])
        elif match := re.match(r"pragma\s+omp\s+(.*)", text):
            is_live = "0" not in conditions and not _STANDALONE.match(match[1])
            is_live &= self._has_openmp or not Directive(match[1], position).needs_runtime
            self.tokens += [Token("#omp " + match[1], position)] * is_live

    def _define(self, name: str, scope: Span | None, text: str | None) -> None:
        self._definitions.setdefault(name, []).append((scope, text))

    def _constant(self, name: str, function: Span | None = None) -> str | None:
        """Of a macro, or of a constant outside every function or in `function`."""
        definitions = self._definitions.get(name, [])
        if len(definitions) != 1 or len(self._assignments.get(name, ())) > 1:
            return None
        scope, text = definitions[0]
        if scope is not None and scope.kind is Kind.FILE:
            return text if self._declarations[name] <= 1 else None  # a parameter might hide it
        return text if scope in (None, function) else None

    def _text(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self.tokens[at].text if at < len(self.tokens) else ""

    def _here(self) -> Position:
        return self.tokens[self._at].position if self._text() else END_OF_FILE

    def _close(self, span: Span) -> None:
        span.end = max(span.start, self.tokens[self._at - 1].position)

    def _accept(self, text: str) -> bool:
        found = self._text() == text
        self._at += found
        return found

    def _block(self, span: Span) -> None:
        while self._text() not in ("}", ""):
            self._statement(span)
        self._accept("}")

    def _nested(self, span: Span, kind: Kind, start: Position | None = None) -> Span:
        inner = span.open(kind, start or self._here())
        self._statement(inner)
        self._close(inner)
        return inner

    def _statement(self, span: Span, directive: Directive | None = None) -> None:
        word = self._text()
        if self._accept("{"):
            self._block(span)
        elif word.startswith("#omp "):
            self._directive(span)
        elif word in ("for", "while", "do"):
            self._loop(span, directive)
        elif word in ("if", "switch", "catch", "else"):
            self._branch(span)
        elif word in ("case", "default") or (word.isidentifier() and self._text(1) == ":"):
            while self._text() not in (":", ";", ""):
                self._at += 1
            self._at += bool(self._text())
        elif not self._accept("try") and not self._accept(";"):
            self._simple_statement(span)

    def _branch(self, span: Span) -> None:
        word = self._text()
        self._at += 1
        span.note_statement()
        if word != "else":
            self._accept("constexpr")
            self._parenthesised(span)
        self._switches += [span.enclosing(Kind.LOOP)] * (word == "switch")
        self._nested(span, Kind.BRANCH)
        if word == "switch":
            self._switches.pop()
        while word == "if" and self._accept("else"):
            # A chain of else-ifs is read flat: generated code has thousands.
            branch = span.open(Kind.BRANCH, self._here())
            word = "if" if self._accept("if") else ""
            if word:
                self._accept("constexpr")
                self._parenthesised(branch)
            self._statement(branch)
            self._close(branch)

    def _directive(self, span: Span) -> None:
        directive = Directive(self._text().removeprefix("#omp "), self._here())
        self._at += 1
        if kind := directive.block_kind:
            inner = span.open(kind, directive.start)
            self._statement(inner, directive)
            self._close(inner)
        else:
            self._statement(span, directive)

    def _loop(self, span: Span, directive: Directive | None) -> None:
        word, start = self._text(), self._here()
        self._at += 1
        span.note_statement()
        directive = (
            directive if directive and (directive.shares_loop or "simd" in directive.text) else None
        )
        loop = span.open(Kind.LOOP, directive.start if directive else start)
        loop.line = start[0]
        header = [] if word == "do" else self._parenthesised(loop)
        loop.header = " ".join(header)
        body_start, first_token = self._here(), self._at
        self._statement(loop)
        self._close(loop)
        loop.body = body_start, loop.end
        body = self.tokens[first_token : self._at]
        if word == "do" and self._accept("while"):
            if self._parenthesised(loop) in (["0"], ["false"]):
                loop.kind = Kind.BRANCH
            self._close(loop)
        match = _COUNTED.match(loop.header) if word == "for" else None
        if match and not _is_assigned(match["index"], body):
            loop.bounds = self._bounds(match, loop)
        if directive:
            directive.describe(loop)

    def _bounds(self, match: re.Match[str], loop: Span) -> Bounds | None:
        sign = (match["after"] or match["before"] or match["sign"])[0]
        slack = "0" if match["test"] in ("<=", ">=") else f"{sign}1"
        constants = self._locals.seen_from(self._at - 1, self._constant)
        bounds = Bounds.parse(
            match["index"],
            match["first"],
            f"({match['limit']}) - ({match['offset'] or 0}) - ({slack})",
            f"{sign}({match['step'] or 1})",
            lambda name: constants(name) or self._constant(name, loop.enclosing(Kind.FUNCTION)),
        )
        return bounds and bounds.with_symbols(
            lambda name: bisect_left(self._assignments.get(name, ()), loop.start),
            self._defaults.get,
        )

    def _parenthesised(self, span: Span) -> list[str]:
        first = self._at
        if self._accept("("):
            self._expression(span, ")")
        return [token.text for token in self.tokens[first + 1 : self._at - 1]]

    def _simple_statement(self, span: Span) -> None:
        first, word, start = self._at, self._text(), self._here()
        self._expression(span, ";")
        words = [token.text for token in self.tokens[first : min(self._at, first + _LONGEST + 1)]]
        if not _BARE_DECLARATION.fullmatch(" ".join(words)):
            span.note_statement()
        end = self.tokens[max(first, self._at - 1)].position
        if word in _JUMPS:
            in_switch = word == "break" and self._switches[-1:] == [span.enclosing(Kind.LOOP)]
            if not in_switch:
                span.note_jump(end, _JUMPS[word])
        if len(words) > _LONGEST:
            return
        if {"?", "&&", "||"} & set(words) and not (
            span.children and span.children[-1].start >= start
        ):
            span.open(Kind.BRANCH, start).end = end
        if {"const", "constexpr", "enum"} & set(words[:2]):
            for name, value in re.findall(r"(\w+) = ([^,;}]+)", " ".join(words)):
                self._define(name, span.enclosing(Kind.FUNCTION), value)

    def _expression(self, span: Span, closer: str) -> None:
        """Reads up to `closer`. Braces on the way are a lambda, a definition or a macro's body."""
        has_parameters = has_captures = False
        first = self._at
        while (text := self._text()) not in ("}", "") and not text.startswith("#omp "):
            previous = self.tokens[self._at - 1].text if self._at > first else ""
            if text in ("for", "while", "do", "if") and closer == ";" and previous:
                return  # after a macro that needs no semicolon
            self._at += 1
            if text == closer:
                return
            if text in _OPENERS:
                subscripts = previous in (")", "]") or (
                    previous.isidentifier() and previous != "return"
                )
                has_captures |= text == "[" and not subscripts
                has_parameters |= text == "("
                self._expression(span, _OPENERS[text])
            elif text == "{":
                in_function = span.enclosing(Kind.FUNCTION).kind is Kind.FUNCTION
                if has_captures or has_parameters:
                    kind = Kind.BRANCH if in_function and not has_captures else Kind.FUNCTION
                    inner = span.open(kind, self.tokens[self._at - 1].position)
                    self._block(inner)
                    self._close(inner)
                else:
                    self._block(span)
                if closer == ";" and self._text() not in (";", ",", "(", "{"):
                    return


def _is_assigned(name: str, body: list[Token]) -> bool:
    return any(
        (a.text == name and b.text in ASSIGNMENTS) or (b.text == name and a.text in ("++", "--"))
        for a, b in pairwise(body)
    )
