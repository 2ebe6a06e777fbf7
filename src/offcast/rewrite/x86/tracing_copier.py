"""Writes a function twice: a copy that only counts, and one that also reports its addresses.
The program moves to the second whenever the probe library wants addresses, and back when it
does not."""

from functools import partial
from itertools import takewhile

from iced_x86 import Instruction

from offcast.binary.flow import Block, Ending, Way
from offcast.binary.fold.source_loop import FUNCTION_ENTRY
from offcast.rewrite.even_loops import EvenLoop
from offcast.rewrite.probes import Add
from offcast.rewrite.site_table import LoopEvents
from offcast.rewrite.tracing import FunctionTracing
from offcast.rewrite.x86 import encoding as x86
from offcast.rewrite.x86 import trace_code
from offcast.rewrite.x86.accesses import Access, is_masked, reads_system_state
from offcast.rewrite.x86.copier import Copier, CopyJob
from offcast.rewrite.zones import call_place

_COUNTING, _TRACED, _FIRST_PASS, _SECOND_PASS, _OTHER_PASSES = range(5)


class WatchingCopier(Copier):
    """The copy that only counts."""

    def __init__(self, job: CopyJob, tracing: FunctionTracing) -> None:
        super().__init__(job)
        self._job = job
        self._tracing = tracing

    def _enter(self) -> None:
        super()._enter()
        self._out.code += trace_code.TEST_TRACING
        self._out.to_label(x86.branch(x86.NOT_EQUAL), self._label("entry", _TRACED))

    def _has_probes(self, place: int) -> bool:
        return super()._has_probes(place) or place in self._tracing.loops.at

    def _emit_probes(self, place: int, before_block: int) -> None:
        super()._emit_probes(place, before_block)
        for stage, code in self._loop_hooks(place):
            save, restore = trace_code.saving(self._liveness.has_live_flags(before_block))
            self._out.code += save + code + trace_code.TEST_TRACING
            self._out.to_label(
                bytes([0x70 | x86.EQUAL, len(restore) + 5]) + restore + x86.JUMP,
                self._label((stage, place), _TRACED),
            )
            self._out.code += restore

    def _body(self, block: Block) -> None:
        super()._body(block)
        if self.version == _COUNTING:
            self._emit_probes(call_place(block.index), block.index)

    def _loop_hooks(self, place: int) -> list[tuple[str, bytes]]:
        """Tracing may begin after the loops that end here, or after those that begin."""
        events, index = self._tracing.loops.at.get(place) or LoopEvents(), self._index
        exits = b"".join(
            trace_code.leave_loop(index, loop.first_word, loop.exit) + self._announce(loop.exit)
            for loop in events.exits
        )
        entries = b"".join(
            self._announce(loop.enter) + trace_code.enter_loop(index, loop.first_word, loop.enter)
            for loop in events.entries
        )
        return [(stage, code) for stage, code in (("left", exits), ("entered", entries)) if code]

    def _announce(self, site: int) -> bytes:
        return b""


class TracingCopier(WatchingCopier):
    version, is_traced = _TRACED, True

    def _enter(self) -> None:
        self._out.label(self._label("entry"))
        self._event(self._tracing.called)

    def _write_other_entries(self) -> None:
        """An exception lands in the copy that only counts."""

    def _announce(self, site: int) -> bytes:
        return trace_code.plain_event(site, [x86.RAX])

    def _event(self, site: int | None, dead: list[int] | None = None) -> None:
        if site is not None:
            self._out.code += trace_code.plain_event(site, dead or [])

    def _emit_probes(self, place: int, before_block: int) -> None:
        Copier._emit_probes(self, place, before_block)
        events = self._tracing.loops.at.get(place)
        if not events:
            return
        for stage, code in self._loop_hooks(place):
            save, restore = trace_code.saving(self._liveness.has_live_flags(before_block))
            self._out.code += save + code + restore
            self._out.label(self._label((stage, place)))
        for site in events.iterations:
            self._event(
                site, [] if place < FUNCTION_ENTRY else self._liveness.dead_registers(before_block)
            )

    def _may_repeat(self, block: Block) -> bool:
        rank = self._probes.function.code.forest.rank
        edges = (self._graph.edges[edge] for edge in block.in_edges)
        return block.index == 0 or any(
            way is Way.RETURNED or rank[source] >= rank[block.index] for source, _, way in edges
        )

    def _block(self, block: Block, following: int | None) -> None:
        out = self._out
        self._begin_block(block)
        even = self._tracing.even_loop(block)
        if self._may_repeat(block):
            save, restore = trace_code.saving(self._liveness.has_live_flags(block.index))
            out.to_label(
                save + trace_code.test_buffer() + x86.branch(x86.ABOVE_OR_EQUAL),
                self._label(("full", block.index)),
            )
            out.label(self._label(("emptied", block.index)))
            if even and even.is_rough:
                hurry = trace_code.TEST_HURRY + x86.branch(x86.NOT_EQUAL)
                out.to_label(hurry, self._label(("hurry", block.index)))
                self._out_of_line.append(partial(self._rough_loop, even, restore))
            out.code += restore
            self._out_of_line.append(partial(self._empty_buffer, block.index, restore))
        if even and not even.is_rough:
            self._even_loop(even)
        else:
            self._emit_probes(block.index, block.index)
            self._traced_body(block)
            self._ending(block, following)

    def _empty_buffer(self, block: int, restore: bytes) -> None:
        self._out.label(self._label(("full", block)))
        ask = trace_code.report() + trace_code.TEST_TRACING + x86.branch(x86.NOT_EQUAL)
        self._out.to_label(ask, self._label(("emptied", block)))
        self._out.to_label(restore + x86.JUMP, self._label(block, _COUNTING))

    def _rough_loop(self, even: EvenLoop, restore: bytes) -> None:
        """When time is short, conditional accesses are taken to happen in every pass."""
        self._out.label(self._label(("hurry", even.loop.header)))
        self._out.code += restore
        self._even_loop(even)

    def _even_loop(self, even: EvenLoop) -> None:
        """Traces two passes, which give every stride, and then runs the rest at full speed."""
        accesses = 0
        for version in _FIRST_PASS, _SECOND_PASS, _OTHER_PASSES:
            copier = _PassCopier(self._job, self._tracing)
            accesses = copier.write_pass(version, even, accesses)
            self.call_sites += copier.call_sites
        for edge in self._probes.function.code.forest.exit_edges(even.loop):
            self._out.label(self._label(("exit", edge)))
            self._follow(edge, None)

    def _traced_body(self, block: Block) -> int:
        """Returns the number of accesses that it reports."""
        reported = 0
        if (word := self._tracing.pass_words.get(block.index)) is not None:
            dead = self._liveness.dead_registers(block.index)
            live_flags = self._liveness.has_live_flags(block.index)
            self._out.code += self._probe_code.probes([Add(word, 1)], dead, live_flags)
        for position, instruction in enumerate(block.instructions):
            self._meter(block, position)
            dead = self._liveness.dead_registers(block.index, position)
            found = self._accesses(block, position)
            if (
                position == len(block.instructions) - 1
                and call_place(block.index) in self._tracing.loops.at
            ):
                self._before_call(block, found, dead)
            else:
                reported += self._report(instruction, found, dead)
            if reads_system_state(instruction):
                self._event(self._tracing.state_site(instruction, "the system"))
            if position < len(block.instructions) - 1 or block.ending in (Ending.FALL, Ending.TRAP):
                self._copy([instruction])
        return reported

    def _before_call(self, block: Block, found: list[tuple[Access, int]], dead: list[int]) -> None:
        """A loop that is one call begins and ends before it, since its accesses are known."""
        place, call = call_place(block.index), block.instructions[-1]
        self._emit_probes(place, block.index)
        self._report(call, found[:-1], dead)
        for site in self._tracing.loops.at[place].iterations:
            self._event(site, dead)
        self._report(call, found[-1:], dead)
        if loop := self._tracing.loops.moves.get(block.index):
            save, restore = trace_code.saving(False)
            leave = trace_code.leave_loop(self._index, loop.first_word, loop.exit)
            self._out.code += save + leave + self._announce(loop.exit) + restore

    def _accesses(self, block: Block, position: int) -> list[tuple[Access, int]]:
        return self._tracing.accesses.add(block, position)

    def _report(self, i: Instruction, found: list[tuple[Access, int]], dead: list[int]) -> int:
        for access, site in found:
            before, address, after = trace_code.access_event(i, access, site, dead)
            self._out.code += before + address
            if i.is_ip_rel_memory_operand and access.start is None:
                self._out.point_at_module(len(self._out.code) - 4, i.ip_rel_memory_address)
            self._out.code += after
        return len(found)

    def _call(self, block: Block, call: Instruction) -> None:
        self._event(self._tracing.call_site(block))
        super()._call(block, call)

    def _leave(self, block: Block) -> None:
        if block.ending is not Ending.RETURN:
            self._event(self._tracing.call_site(block))
        super()._leave(block)


class _PassCopier(TracingCopier):
    """One more copy of an even loop's blocks, whose back edges lead to the next such copy."""

    def write_pass(self, version: int, even: EvenLoop, accesses: int) -> int:
        """Takes and returns the number of accesses that a traced pass reports."""
        loop, counter = even.loop, even.counter
        self.version, self._even, self._loop, self._counter = version, even, loop, counter
        self.is_traced = is_traced = version != _OTHER_PASSES
        self._repeat_site = 0 if is_traced else self._tracing.repeat_site(loop, counter, accesses)
        accesses = 0
        for index, following in zip(loop.order, [*loop.order[1:], None], strict=True):
            block = self._graph.blocks[index]
            self._begin_block(block)
            if is_traced and index in loop.spine:
                self._emit_probes(index, index)
                accesses += self._traced_body(block) + self._report_side_paths(index)
            else:
                Copier._emit_probes(self, index, index)
                self._body(block)
            self._ending(block, following)
        self._write_out_of_line()
        return accesses

    def _accesses(self, block: Block, position: int) -> list[tuple[Access, int]]:
        return self._tracing.accesses.add(block, position, is_masked(block.instructions[position]))

    def _report_side_paths(self, index: int) -> int:
        """Reports the blocks that a pass may run between this one and the next that it must."""
        loop, operations = self._loop, self._probes.function.code.operations
        later, reported = loop.order[loop.order.index(index) + 1 :], 0
        for side in takewhile(lambda block: block not in loop.spine, later):
            if side in self._graph.errno_paths:  # its accesses are copies of the usual path's
                continue
            block = self._graph.blocks[side]
            for position, i in enumerate(block.instructions):
                if not operations[side][position].touches_frame:
                    moved = self._even.distance(self._graph.blocks[index].instructions[-1], i)
                    found = self._tracing.accesses.add(block, position, is_possible=True)
                    found = [(a._replace(offset=a.offset + moved), site) for a, site in found]
                    reported += self._report(i, found, [])
        return reported

    def _has_probes(self, place: int) -> bool:
        edge = place - len(self._graph.blocks)
        leaves = self._graph.edges[edge].target not in self._loop.blocks
        goes_on = edge in self._loop.back_edges and self.version != _OTHER_PASSES
        return leaves or goes_on or super()._has_probes(place)

    def _follow(self, edge: int, following: int | None) -> None:
        out, target, register = self._out, self._graph.edges[edge].target, self._counter.register
        assert register is not None
        self._begin_stretch(self._graph.edge_place(edge))
        if target not in self._loop.blocks:
            if self.version == _OTHER_PASSES:
                live_flags = self._liveness.has_live_flags(target)
                out.code += trace_code.repeat_event(register, self._repeat_site, live_flags)
            out.to_label(x86.JUMP, self._label(("exit", edge), _TRACED))
        elif edge in self._loop.back_edges:
            self._emit_probes(self._graph.edge_place(edge), target)
            if self.version == _SECOND_PASS:
                out.code += trace_code.save_counter(register)
            out.to_label(x86.JUMP, self._label(target, min(self.version + 1, _OTHER_PASSES)))
        else:
            super()._follow(edge, following)
