"""A quick part of the accuracy suite, against the times that real GPUs gave."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import pytest

SCORE = Path(__file__).parents[1] / "benchmarks/accuracy/score"
# One for each term of the model, in all three languages.
PROGRAMS = "triad heat3d gemm transpose binary_search levels periodogram pendulums heat1d julia"
# These need the source's loops back from what the CPU's compiler made of them.
PROGRAMS += " block_match contraction dequantize chacha"
MOST_ERROR, MOST_FACTOR = 0.15, 1.4


def test_the_error_has_not_grown(tmp_path):
    output = tmp_path / "scores.json"
    command = [sys.executable, SCORE, *PROGRAMS.split(), "--cache", tmp_path, "--json", output]
    subprocess.run(command, check=True)
    for card in json.loads(output.read_text())["cards"].values():
        factors = {row["program"]: max(row["ratio"], 1 / row["ratio"]) for row in card["programs"]}
        assert max(factors.values()) <= MOST_FACTOR, factors
        assert geometric_mean(factors.values()) - 1 <= MOST_ERROR, factors
        for row in card["programs"]:
            for way in "h2d_bytes", "d2h_bytes":
                # A reduction's result is a few bytes a launch.
                copied = pytest.approx(row["measured"][way], rel=0.1, abs=10_000)
                assert row["predicted"][way] == copied, row["program"]
