"""What the text of a loop says, where its machine code has been rearranged past telling."""

import re

from offcast.binary import names
from offcast.binary.fold.origins import LoopSite, Origin, Origins
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.source.fortran_constants import split_outside_brackets

_INDEX = re.compile(
    r"for\s*\((?:[\w\s:]*\s)?(\w+)\s*=|do\s+(?:\d+\s*,?\s*)?(\w+)\s*=", re.IGNORECASE
)
_ELEMENT = re.compile(r"(\w+)\s*((?:\[[^\[\]]*\]\s*)+|\((?:[^()]|\([^()]*\))*\))")
_ASSIGNS = re.compile(r"\s*(?:[-+*/%&|^]|<<|>>)?=(?!=)")
_HIDES_STORES = re.compile(
    r"\+\+\s*\w+\s*\[|--\s*\w+\s*\[|\]\s*(\+\+|--|\.)|->|[;{)]\s*\*|&\s*\w+\s*\["
)
_FORTRAN_CALL = re.compile(r"\bcall\b")
_DECLARATION = re.compile(r"(?<=[;{}(])(?!else |return )(?:\w+ )+(?=[A-Za-z_])([^;]*)")
_KEYWORDS = frozenset(("for", "if", "while", "abs", "min", "max", "real", "dble", "mod", "sign"))
_PURE = _KEYWORDS | {"fabs", "fabsf", "labs"}
_FORTRAN_EXTREME = re.compile(r"\b(m(ax|in)(val|loc)|norm2)\s*\(", re.IGNORECASE)
_BALANCED = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"
_IF, _TAKES = rf"\bif\s*\((?P<test>{_BALANCED})\)\s*", r"(?P<best>\w+)\s*=\s*(?P<new>\w+)\s*"
_CHOICES = [
    re.compile(form, re.MULTILINE)
    for form in (
        rf"{_IF}{_TAKES}(;|$)",
        rf"{_IF}{{\s*{_TAKES};\s*}}",
        rf"{_IF}then\s+{_TAKES}end\s*if",
        r"\b(?P<best>\w+)\s*=(?P<test>[^?;]*)\?\s*(?P<new>\w+)\s*:\s*(?P=best)\s*;",
    )
]
_MAY_CHOOSE = r"\?|&&|\|\||min|max|\b(if|else|switch|select|where|merge|while|goto|cycle)\b"
_LIBRARY_EXTREME = re.compile(r"(min|max)_element")


def finds_extreme(origins: Origins, loop: SourceLoop) -> bool:
    """Whether it is the loop of a standard function that finds a largest or smallest element.
    Their code keeps flags and pointers that look like recurrences."""
    if loop.site or not loop.frames:
        return False
    frame = loop.frames[-1]
    if frame.fortran:
        return bool(_FORTRAN_EXTREME.search(origins.statement_at(frame)))
    return names.is_system_source(frame.file) and bool(_LIBRARY_EXTREME.search(frame.symbol))


def only_chooses_best_index(origins: Origins, loop: SourceLoop) -> bool:
    """Whether its only conditions are like `if (a[i] > a[best]) best = i`, in which both sides
    are one expression, and nothing else in it mentions `best`."""
    site = loop.site
    if not site or site.statement.inner_loops or not site.statement.bounds:
        return False
    index, body = site.statement.bounds.index, _body(origins, site)
    body = re.sub(r"\.[gl][te]\.", "<", body)
    kept = []
    while choice := next(filter(None, (form.search(body) for form in _CHOICES)), None):
        best = rf"(?<![.%])\b{choice['best']}\b"
        sides = [side.strip() for side in re.split(r"(?<!-)[<>]=?", choice["test"])]
        at_index = {re.sub(r"\s", "", re.sub(best, index, side)) for side in sides}
        mentions = sorted(
            (bool(re.search(best, s)), bool(re.search(rf"\b{index}\b", s))) for s in sides
        )
        if (
            choice["new"] != index
            or len(at_index) > 1
            or mentions != [(False, True), (True, False)]
        ):
            return False
        body = body[: choice.start()] + body[choice.end() :]
        kept.append(best)
    return (
        bool(kept)
        and not re.search("|".join([*kept, _MAY_CHOOSE]), body)
        and not _calls_user_code(origins, loop)
    )


def reads_nothing_it_keeps(origins: Origins, loop: SourceLoop) -> bool:
    """Whether it assigns only to variables that it declares, and to arrays that it never reads."""
    if not loop.site or loop.site.frame.fortran:
        return False
    body = _body(origins, loop.site)
    if _HIDES_STORES.search(body) or re.search(r"\bstatic\b|[&*]\w+ =(?!=)", body):
        return False
    declared = {
        re.split(r"\W", declarator)[0]
        for declarators in _DECLARATION.findall(body)
        for declarator in split_outside_brackets(declarators)
    }
    stores = [m[1] for m in _ELEMENT.finditer(body) if re.match(r"=(?!=)", body[m.end() :])]
    unread = {
        name for name in stores if len(re.findall(rf"\b{name}\b", body)) == stores.count(name)
    }
    while (plain := re.sub(r"\[[^\[\]=]*\]|\.\w+ ", "", body)) != body:
        body = plain
    assigned = re.findall(
        rf"(\w*){_ASSIGNS.pattern}|(\w+) (?:\+\+|--)|(?:\+\+|--)(\w+)",
        re.sub(r"(?<![<>])[<>!=]=", "<", body),
    )
    return {"".join(groups) for groups in assigned} <= (declared | unread) - {""}


def _body(origins: Origins, site: LoopSite) -> str:
    text = origins.text_of(site)
    if site.frame.fortran:
        return text.partition("\n")[2]
    header = re.match(rf"\w+\s*\({_BALANCED}\)", text)
    return text[header.end() :] if header else text


def _calls_user_code(origins: Origins, loop: SourceLoop) -> bool:
    """Inlined, which its text does not show. A macro is taken for the same."""
    assert loop.site
    called = re.findall(r"(\w+)\s*\(", "" if loop.site.frame.fortran else _body(origins, loop.site))
    return not all(name in _PURE or names.math_call(name) for name in called) or any(
        not names.is_system_source(frame.file)
        for origin in origins.distinct
        if loop.site in origin.loops
        for frame in origin.frames[len(loop.frames) :]
    )


def allocates_by_itself(origins: Origins, origin: Origin) -> bool:
    """Whether the compiler made this call of malloc or free, for one of Fortran's automatic
    arrays or temporaries. The source has no allocation, and on a GPU they are private."""
    if not (origin.frames and origin.frames[-1].fortran):
        return False
    statement = origins.statement_at(origin.frames[-1])
    return bool(statement) and not re.search(r"allocate\s*\(", statement)


def only_fills_named_arrays(origins: Origins, site: LoopSite) -> bool:
    """Whether the loop assigns to no scalar, and its file makes none of its arrays another name
    for some memory."""
    body = _body(origins, site)
    if re.search(r"\w" + _ASSIGNS.pattern + r"|\+\+|--", body):
        return False
    if site.callers and not site.frame.fortran:
        return False  # its arguments may overlap in a way that the compiler has seen
    arrays = "|".join({element[1] for element in _ELEMENT.finditer(body)})
    aliasing = rf"\b({arrays})\s*=>|equivalence" if site.frame.fortran else rf"\b({arrays})\W*=[^=]"
    return not re.search(aliasing, origins.file_text(site.frame.file), re.IGNORECASE)


def only_repeats(origins: Origins, site: LoopSite) -> bool:
    """Whether its body never mentions its variable."""
    bounds = site.statement.bounds
    return bool(bounds and not re.search(rf"\b{bounds.index}\b", _body(origins, site)))


def keeps_to_own_elements(origins: Origins, site: LoopSite) -> bool:
    """Whether each array that the loop assigns to is always indexed by the loop's own variable,
    in the same place. Only for a nest whose arrays the compiler has found not to overlap."""
    text, is_fortran = origins.text_of(site), site.frame.fortran
    index = _INDEX.search(text)
    if not index or (_FORTRAN_CALL if is_fortran else _HIDES_STORES).search(text):
        return False
    places: dict[str, list[set[int]]] = {}
    assigned = set()
    for start in re.finditer(r"\b\w", text):
        if not (element := _ELEMENT.match(text, start.start())):
            continue
        name, brackets = element[1], element[2].strip()
        if brackets[0] == "(" and not is_fortran:
            if name in _KEYWORDS or names.math_call(name):
                continue
            return False  # a function or a macro may touch anything
        subscripts = (
            split_outside_brackets(brackets[1:-1])
            if is_fortran
            else re.findall(r"\[(.*?)\]", brackets, re.DOTALL)
        )
        own = {n for n, part in enumerate(subscripts) if part.strip() == (index[1] or index[2])}
        places.setdefault(name, []).append(own)
        if _ASSIGNS.match(text, element.end()):
            assigned.add(name)
    # Every assignment to an element, and every mention of its array, must have been understood.
    stores = re.findall(r"[\])]" + _ASSIGNS.pattern, text)
    understood = [m for m in _ELEMENT.finditer(text) if _ASSIGNS.match(text, m.end())]
    return (
        bool(assigned)
        and len(stores) == len(understood)
        and all(
            set.intersection(*places[name])
            and len(re.findall(rf"\b{name}\b", text)) == len(places[name])
            for name in assigned
        )
    )
