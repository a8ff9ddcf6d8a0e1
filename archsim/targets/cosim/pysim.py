"""Running a case in Amaranth's simulator, which needs no external tool. The memories are preloaded."""

import contextlib
import sys
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from amaranth.hdl import Module
from amaranth.sim import Simulator

from archsim.errors import InputError
from archsim.targets.circuit.rtl.circuit import Library, unit
from archsim.targets.circuit.rtl.top import PROBES, top, transfers
from archsim.targets.circuit.structure.pipeline import Input, Output
from archsim.targets.cosim import tools
from archsim.targets.cosim.case import Case, Log

_RECURSION_LIMIT = 5000
"""A recursion limit that is enough for words of about 15,000 bits, and safe for the C stack."""


class _Stream:
    """One end of a stream. It waits, and then stays ready until its word has been transferred."""

    def __init__(self, waits: list[int]) -> None:
        self._waits: Iterator[int] = iter(waits)
        self.moved = 0
        self._from = next(self._waits, None)

    def ready(self, cycle: int) -> bool:
        return self._from is not None and cycle >= self._from

    def move(self, cycle: int) -> None:
        wait = next(self._waits, None)
        self.moved, self._from = self.moved + 1, None if wait is None else cycle + 1 + wait


class _Dram:
    def __init__(self, case: Case) -> None:
        self._words, self._turn, self._latency = case.dram_words, case.dram_turn, case.dram_latency
        self._answers: deque[tuple[int, int]] = deque()
        self._free_from = 0

    def drive(self, cycle: int, asked: bool, address: int) -> dict[str, int]:
        accepts = cycle >= self._free_from
        if asked and accepts:
            self._free_from = cycle + self._turn
            self._answers.append((self._free_from + self._latency - 1, self._words[address]))
        due = bool(self._answers) and self._answers[0][0] == cycle
        word = {"dram_rdata": self._answers.popleft()[1]} if due else {}
        return {"dram_arready": accepts, "dram_rvalid": due, **word}


def compiled(module: Module) -> Simulator:
    """Create Amaranth's simulator, with Python's limits on recursion and on digits raised.

    Amaranth generates Python with a nested term for each bit of an enable, and with each word's mask in decimal.
    """
    limit, digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        return Simulator(module)
    except RecursionError:
        raise InputError(
            "this design's words are too wide for Amaranth's simulator; "
            f"set a smaller hardware.encode_window, or install Verilator: {tools.INSTALL}"
        ) from None
    finally:
        sys.setrecursionlimit(limit)
        sys.set_int_max_str_digits(digits)


def empty_log(case: Case) -> Log:
    return Log({event: [] for event in transfers(case.pipeline)}, {name: [] for name in case.vectors.expected})


def drive(case: Case, log: Log, get: Callable[[str], int], put: Callable[[str, int], None]) -> Iterator[None]:
    """Run the test bench through any simulator's ports, yielding at each clock edge."""
    source, sink, dram = _Stream(case.waits(Input)), _Stream(case.waits(Output)), _Dram(case)
    cycle, end = 0, case.timeout
    while cycle < end:
        drives: dict[str, int] = {"s_axis_tvalid": source.ready(cycle), "m_axis_tready": sink.ready(cycle)}
        if source.ready(cycle):
            drives["s_axis_tdata"], drives["s_axis_tuser"] = case.vectors.inputs[source.moved]
        if case.dram_turn:
            drives |= dram.drive(cycle, bool(get("dram_arvalid")), get("dram_araddr"))
        for name, word in drives.items():
            put(name, word)

        if source.ready(cycle) and get("s_axis_tready"):
            source.move(cycle)
        if sink.ready(cycle) and get("m_axis_tvalid"):
            log.values["results"].append((cycle, get("m_axis_tdata")))
            sink.move(cycle)
            end = cycle + case.drain if sink.moved == len(case.vectors.expected["results"]) else end
        for probe in log.values.keys() & PROBES:
            if get(f"{probe}_valid"):
                log.values[probe].append((cycle, get(f"{probe}_data")))
        log.monitor(cycle, get("monitor"))
        yield
        cycle += 1


def run(case: Case, vcd: Path | None = None) -> Log:
    return _simulate(case, vcd, case.timeout, lambda *_: None)


def sent(case: Case, channel: str, last_cycle: int) -> list[tuple[int, int]]:
    """Return the cycle and the word of each transfer into a FIFO, up to `last_cycle`."""
    words = []

    def watch(cycle: int, read: Callable[[str], int]) -> None:
        if read(f"{channel}_send"):
            words.append((cycle, read(f"{channel}_word")))

    _simulate(case, None, last_cycle, watch)
    return words


def _simulate(case: Case, vcd: Path | None, last_cycle: int, watch: Callable[[int, Callable[[str], int]], None]) -> Log:
    """Run the test bench. In each cycle, `watch` gets the cycle and a function that reads the top level's nets."""
    circuit = Library(case.pipeline.fabric, case.images).fresh(unit(top, case.pipeline))
    ports = circuit.inputs | {name: timed.bits for name, timed in circuit.outputs.items()}
    log = empty_log(case)

    async def bench(context: Any) -> None:
        def put(name: str, word: int) -> None:
            if name in ports:
                context.set(ports[name], word)

        for _ in range(circuit.start_cycles):
            await context.tick()
        cycles = drive(case, log, lambda name: context.get(ports[name]), put)
        for cycle, _ in zip(range(last_cycle + 1), cycles, strict=False):
            watch(cycle, lambda name: context.get(circuit.nets[name]))
            await context.tick()

    simulator = compiled(circuit.m)
    simulator.add_clock(1e-6 / case.design.ports.clock_mhz)
    simulator.add_testbench(bench)
    with simulator.write_vcd(str(vcd)) if vcd else contextlib.nullcontext():
        simulator.run()
    return log
