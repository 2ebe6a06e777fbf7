"""Which registers reach the result of a vector instruction, by Intel's manual."""

import subprocess

import pytest
from iced_x86 import Decoder

from offcast.binary.x86.effects import XMM0, effect_of


@pytest.mark.parametrize(
    ("text", "registers"),
    [
        ("vmovhlps xmm1, xmm1, xmm2", {2}),  # its low half, which is all that scalar code uses
        ("vmovhlps xmm1, xmm3, xmm2", {2, 3}),
        ("vpternlogq zmm1, zmm1, zmm2, 0x55", {2}),  # not C
        ("vpternlogq zmm1, zmm2, zmm3, 0x0f", {1}),  # not A
        ("vpternlogq zmm1, zmm2, zmm3, 0x11", {2, 3}),  # neither B nor C
        ("vpternlogq zmm1, zmm2, zmm3, 0xca", {1, 2, 3}),  # B if A, else C
        ("vpternlogq zmm1, zmm1, zmm1, 0xff", set()),
    ],
)
def test_a_register_that_changes_no_result_is_not_read(tmp_path, text, registers):
    source = f".intel_syntax noprefix\n{text}\n".encode()
    subprocess.run(["as", "-o", "one.o"], input=source, cwd=tmp_path, check=True)
    subprocess.run(["objcopy", "-Obinary", "-j.text", "one.o", "one"], cwd=tmp_path, check=True)
    effect = effect_of(Decoder(64, (tmp_path / "one").read_bytes()).decode(), set())
    assert {register - XMM0 for register in (*effect.sources, *effect.inputs)} == registers
