"""Tables and names for the terminal."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from offcast.analysis.units import duration, figure
from offcast.result.profile import Notice, Region

ROWS = 5


def printable(text: str) -> str:
    """Names come from the user's files, and must not drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def shortened(name: str, longest: int) -> str:
    """A library's namespaces go first: they can be longer than the room for the name."""
    if len(name) > longest:
        name = re.sub(r"(\w+::)+", "", name)
    return name if len(name) <= longest else name[: longest - 3] + "..."


def location(region: Region) -> str:
    if region.file:
        return f"{region.function} at {PurePath(region.file).name}:{region.line}"
    name = PurePath(region.module).name if region.function.startswith("func@") else region.function
    return f"{name} at {region.address:#x}"


def titled_table(title: str, columns: list[str], rows: list[list[str]]) -> Iterator[RenderableType]:
    """Columns whose heading starts with > hold figures."""
    if not rows:
        return
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in columns:
        is_figure = heading.startswith(">")
        table.add_column(
            heading.lstrip(">"),
            justify="right" if is_figure else "left",
            no_wrap=is_figure,
            overflow="fold",
        )
    table.show_header = any(heading.lstrip(">") for heading in columns)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    yield Text()
    if title:
        yield Text(title, style="bold")
    yield Padding(table, (0, 0, 0, 2), expand=False)


def cautions(notices: Iterable[Notice]) -> Iterator[RenderableType]:
    return titled_table("Before you act on this", ["", ""], [["-", n.message] for n in notices])


def duration_if_known(seconds: float | None) -> str:
    return "unavailable" if seconds is None else duration(seconds)


def speedup(before_s: float, after_s: float) -> str:
    return f"{figure(before_s / after_s)}x"
