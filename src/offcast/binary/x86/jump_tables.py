"""Guesses where indirect jumps go. Rewritten code checks each target as it runs, so a wrong
guess costs accuracy and never correctness."""

from itertools import takewhile

import numpy as np
from iced_x86 import FlowControl, Instruction, Mnemonic, OpKind, Register

from offcast.binary.elf import Elf

_LARGEST_TABLE = 2048
_LOOK_BACK = 10


class JumpTables:
    def __init__(self, elf: Elf, code: list[Instruction], positions: dict[int, int]) -> None:
        self._elf = elf
        self._code = code
        self._positions = positions
        self._address_loads = [
            (position, i.op0_register, i.ip_rel_memory_address)
            for position, i in enumerate(code)
            if i.mnemonic == Mnemonic.LEA and i.is_ip_rel_memory_operand
        ]
        self._starts = {address for _, _, address in self._address_loads}
        self._starts.update(
            i.memory_displacement
            for i in code
            if i.memory_index_scale == 8 and i.memory_base == Register.NONE
        )

    def targets(self, jump: int) -> frozenset[int] | None:
        """The targets of the jump at this position; none for a tail call; None if unknown."""
        before = self._code[max(0, jump - _LOOK_BACK) : jump][::-1]
        straight = list(takewhile(lambda i: i.flow_control == FlowControl.NEXT, before))
        for distance, i in enumerate([self._code[jump], *straight]):
            if i.memory_index == Register.NONE or i.mnemonic == Mnemonic.LEA:
                continue
            if i.mnemonic == Mnemonic.MOVSXD and i.memory_index_scale == 4:
                found = self._table_in(i.memory_base, jump - distance, relative=True)
            elif i.memory_index_scale == 8 and i.memory_base == Register.NONE:
                found = self._entries(i.memory_displacement, relative=False)
            elif i.memory_index_scale == 8:
                found = self._table_in(i.memory_base, jump - distance, relative=False)
            else:
                continue
            if found:
                return found
        leaves_frame = any(i.mnemonic in (Mnemonic.POP, Mnemonic.LEAVE) for i in straight)
        return frozenset() if leaves_frame else None

    def labels(self) -> frozenset[int]:
        """Those whose address the function takes."""
        constants = {
            i.immediate(1)
            for i in self._code
            if i.mnemonic == Mnemonic.MOV
            and i.op1_kind in (OpKind.IMMEDIATE32, OpKind.IMMEDIATE32TO64)
        }
        return frozenset((self._starts | constants) & self._positions.keys() - {self._code[0].ip})

    def address_taken(self) -> frozenset[int]:
        """Those labels, and the ones in any table of pointers that the function names."""
        tables = self._starts - self._positions.keys()
        listed = frozenset[int]().union(*(self._entries(start, relative=False) for start in tables))
        return self.labels() | listed - {self._code[0].ip}

    def _table_in(self, register: int, position: int, relative: bool) -> frozenset[int]:
        """The table's address may have been loaded long before, outside a loop."""
        loads = [(at, address) for at, loaded, address in self._address_loads if loaded == register]
        nearby = [address for at, address in loads if 0 < position - at <= _LOOK_BACK]
        tables = nearby[-1:] or [address for _, address in loads]
        return frozenset().union(*(self._entries(table, relative) for table in tables))

    def _entries(self, table: int, relative: bool) -> frozenset[int]:
        end = min((start for start in self._starts if start > table), default=1 << 64)
        if relative:
            raw = self._elf.read(table, min(4 * _LARGEST_TABLE, end - table))
            entries = [
                table + offset for offset in np.frombuffer(raw, "<i4", len(raw) // 4).tolist()
            ]
        elif table < 1 << 62:
            entries = self._elf.pointers(table, min(_LARGEST_TABLE, (end - table) // 8))
        else:
            entries = []
        return frozenset(takewhile(self._positions.__contains__, entries))
