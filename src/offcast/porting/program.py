"""The stored sources as one program: its functions, who calls them, and where variables are set."""

import re
from collections import defaultdict
from pathlib import PurePath
from typing import NamedTuple

from offcast.porting.members import Members
from offcast.porting.reading import c_family, fortran
from offcast.porting.tree import File, Function, Node, Variable

_TAKES_A_REFERENCE = re.compile(rb"(\w+)\s*\([^(){};]*[\w>*]\s*&")


class Site(NamedTuple):
    function: Function
    node: Node


def root_of(node: Node) -> Variable | None:
    """The variable that an element, a member or an address belongs to."""
    while node.kind in ("index", "member", "address"):
        node = node.parts[0]
    return node.named


def member_of(node: Node) -> Variable | None:
    """The declaration of the variable or the member that an element belongs to."""
    if node.kind == "member":
        outer = member_of(node.parts[0])
        return outer and outer.members.get(node.text)
    return member_of(node.parts[0]) if node.kind == "index" else node.named


def _spellings(called: str) -> set[str]:
    """The functions that a call may mean, whose class or namespace is not followed."""
    name = called.rpartition("::")[2].lstrip(".")
    return {called, name, f".{name}"} if "::" in called else {called, name}


class Program:
    def __init__(self, lines: dict[str, list[str]]) -> None:
        self.files: dict[str, File] = {}
        for path, text in lines.items():
            suffix = PurePath(path).suffix.lower()
            if suffix in (*c_family.SUFFIXES, *fortran.SUFFIXES):
                self.files[path] = File(path, "\n".join(text).encode(), suffix in fortran.SUFFIXES)
        self.in_other_languages = lines.keys() - self.files.keys()
        files = self.files.values()
        self.functions = c_family.read([file for file in files if not file.is_fortran])
        self.functions += fortran.read([file for file in files if file.is_fortran])
        self.members = Members(self.functions)
        self._named: defaultdict[str, list[Function]] = defaultdict(list)
        for function in self.functions:
            self._named[function.name].append(function)
        self.calls: defaultdict[Function, list[Site]] = defaultdict(list)
        # Its assignments, and whatever else could change it: a call, a reference or an address.
        self.changes: defaultdict[Variable, list[Site]] = defaultdict(list)
        self.users: defaultdict[Variable, set[Function]] = defaultdict(set)
        self.calls_by_name: defaultdict[str, list[Site]] = defaultdict(list)
        self.named_as_values: set[str] = set()
        self._unresolved: set[str] = set()
        self._changing = {"swap", "tie", "exchange"} | {
            name.decode()
            for file in files
            if not (file.is_fortran or file.path.endswith(".c"))
            for name in _TAKES_A_REFERENCE.findall(file.code)
        }
        for function in self.functions:
            for node in function.body.walk():
                self._note(Site(function, node))

    def callee(self, caller: Function, call: Node) -> Function | None:
        """None unless exactly one function can be meant."""
        fitting = [
            f for f in self._named.get(call.text, ()) if len(f.parameters) == len(call.parts)
        ]
        if call.text.startswith(".") and (outer := member_of(call.parts[0])):
            is_library = outer.shape == "vector" or outer.element == "std::array"
            if is_library and call.parts[0].kind != "index":
                return None
        fitting = [one for one in fitting if one.file is caller.file] or fitting
        is_positional = all(part.text != "keyword" for part in call.parts)
        return fitting[0] if len(fitting) == 1 and is_positional else None

    def has_known_callers(self, function: Function) -> bool:
        is_hidden = function.name in self._unresolved or function.name in self.named_as_values
        return bool(self.calls[function]) and not is_hidden

    def gives_another_name(self, change: Site) -> bool:
        """A reference or an address does, unless a call is only lent the address."""
        function, node = change
        if node.kind != "address":
            return node.text == ":="
        outer = [one for one in function.body.path_to(node)[:-1] if one.text != "cast"]
        return outer[-1].kind != "call"

    def sees_macro(self, site: Site, macro: Variable) -> bool:
        file, name = site.function.file, re.escape(macro.name.encode())
        if re.search(rb"#[ \t]*undef[ \t]+%b\b" % name, file.code):
            return False
        if macro.file is file:
            return macro.declared < site.node.start
        is_redefined = re.search(rb"#[ \t]*define[ \t]+%b\b" % name, file.code)
        return not is_redefined and macro.file in c_family.included_by(file, self.files.values())

    def _note(self, site: Site) -> None:
        function, node = site
        changed: list[Node] = []
        if node.kind == "call":
            for name in _spellings(node.text):
                self.calls_by_name[name].append(site)
        if node.named:
            self.users[node.named].add(function)
            if node.named.file is None:
                self.named_as_values.add(node.text)
        elif node.reads_a_stream:
            changed = node.parts[1:]
        elif node.kind == "assign":
            changed = node.parts if node.text == ":=" else node.parts[:1]
        elif node.kind in ("address", "unknown") and node.text != "delete expression":
            changed = node.parts
        elif node.kind == "call" and (callee := self.callee(function, node)):
            self.calls[callee].append(site)
            pairs = zip(node.parts, callee.parameters, strict=True)
            changed = [part for part, parameter in pairs if parameter.is_reference]
        elif node.kind == "call":
            self._unresolved.update(_spellings(node.text))
            changed = node.parts * (node.text.lstrip(".") in self._changing)
        for part in changed:
            if part.named:
                self.changes[part.named].append(site)
