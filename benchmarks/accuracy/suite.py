"""The suite's programs, as `manifest.csv` lists them."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETS = ("tuning", "once-held-out", "held-out", "all")
TOLERANCE = 1e-4  # Fused multiply-adds, libm and the order of a sum all change the last digits.


@dataclass(frozen=True)
class Program:
    source: Path
    category: str
    set: str
    checksum: float

    @property
    def name(self) -> str:
        return self.source.stem

    def kernel_lines(self) -> dict[str, int]:
        """The line of the loop that each kernel of the port stands for."""
        lines = enumerate(self.source.read_text().splitlines(), start=1)
        marks = ((re.search(r"(?://|!) kernel: (\w+)", text), number) for number, text in lines)
        return {mark[1]: number for mark, number in marks if mark}

    def agrees_with(self, checksum: float) -> bool:
        return math.isclose(checksum, self.checksum, rel_tol=TOLERANCE)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def measured_in(folder: Path) -> set[str]:
    """The programs that have times in a card's folder."""
    table = folder / "programs.csv"
    return {row["program"] for row in read_rows(table)} if table.exists() else set()


def choose(words: list[str]) -> list[Program]:
    """Each word is a set, or a program's name."""
    programs = [
        Program(HERE / "programs" / r["source"], r["category"], r["set"], float(r["checksum"]))
        for r in read_rows(HERE / "manifest.csv")
    ]
    if unknown := set(words) - {*SETS, *(program.name for program in programs)}:
        raise SystemExit(
            f"No such program: {', '.join(sorted(unknown))}. "
            f"Give {', '.join(SETS)}, or names from {HERE / 'manifest.csv'}."
        )
    return [program for program in programs if {"all", program.set, program.name} & set(words)]
