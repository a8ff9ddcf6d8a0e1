"""A test case for an RTL simulator: one design, its rows, and the timing of its streams and DRAM."""

from dataclasses import dataclass, field, replace

import numpy as np

from archsim.errors import InputError
from archsim.learning.outcome import TrainedModel
from archsim.schema.asic import Asic
from archsim.schema.library import Library as Cells
from archsim.targets.circuit.rtl.images import images
from archsim.targets.circuit.rtl.prefix import PREFIX
from archsim.targets.circuit.rtl.verilog import Verilog, verilog
from archsim.targets.circuit.structure.pipeline import Dram, Input, Output, Pipeline
from archsim.targets.circuit.structure.search import Search
from archsim.targets.cosim.vectors import Vectors, vectors
from archsim.targets.fpga.costing import Design

MAX_QUERIES = 100_000
MAX_OVERSIZE = 2
"""RTL is generated for designs of up to this many times the size of the device."""
MAX_STREAMED_BYTES = 2**27

_LONGEST_PAUSE = 12
_DRAIN_CYCLES = 64


@dataclass(frozen=True, eq=False)
class Case:
    design: Design
    """The design, with the trace of these rows."""
    vectors: Vectors
    images: dict[tuple[str, str], list[int]]
    pauses: dict[str, list[int]]
    """The random delay in cycles before each transfer of the input and of the output."""
    decimal: str | None = None
    """The value of `workload.decimal`, which a host needs to read further rows."""

    @property
    def pipeline(self) -> Pipeline:
        return self.design.pipeline

    @property
    def cells(self) -> Cells | None:
        """An ASIC's cell library."""
        platform = self.design.platform
        return platform.library if isinstance(platform, Asic) else None

    def verilog(self, prefix: str = PREFIX) -> Verilog:
        """Return the design with its native ports. Its memories start empty, except for an ASIC's constants."""
        return verilog(self.pipeline, self.images if self.cells else None, prefix, self.cells)

    def waits(self, stream: type[Input] | type[Output]) -> list[int]:
        """Return the cycles that a stream waits before it offers or accepts each word."""
        ports = self.design.ports
        interval = (
            ports.input_interval(self.pipeline[Input].bits)
            if stream is Input
            else ports.stream_interval(self.pipeline[Output].bits)
        )
        waits = [interval - 1 + pause for pause in self.pauses[stream.name]]
        if stream is Input and (line := self.design.line):
            for first in range(0, len(waits), line.link.row_words):
                waits[first] += self.design.row_gap
        return waits

    @property
    def dram_turn(self) -> int:
        dram = self.pipeline.find(Dram)
        return self.design.ports.dram_interval(dram.bits) if dram else 0

    @property
    def dram_latency(self) -> int:
        return self.design.ports.dram_latency if self.pipeline.find(Dram) else 0

    @property
    def dram_words(self) -> list[int]:
        return next((words for (stage, _), words in self.images.items() if stage == Dram.name), [])

    @property
    def drain(self) -> int:
        """The cycles to simulate after the last result, so that any update can finish."""
        search = self.pipeline.find(Search)
        return _DRAIN_CYCLES + (search.beats if search and search.retrains else 0)

    @property
    def timeout(self) -> int:
        """The cycle at which the simulation is stopped if the RTL hangs."""
        return 2 * (self.design.cycles + sum(map(sum, self.pauses.values())) + self.drain)


@dataclass
class Log:
    """The events of one run of the RTL."""

    transfers: dict[tuple[str, str], list[int]] = field(default_factory=dict)
    """The cycles of each FIFO's `send` and `free` events."""
    values: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """The cycle and the word of each result and probe."""

    def monitor(self, cycle: int, bits: int) -> None:
        """Record the RTL's `monitor` port, whose bits are in the order of `transfers`."""
        for bit, cycles in enumerate(self.transfers.values()):
            if bits >> bit & 1:
                cycles.append(cycle)


def case(design: Design, run: TrainedModel, rows: int, stalls: float = 0, seed: int = 0) -> Case:
    """Build a test case. `stalls` is the fraction of transfers that are delayed at each end of the pipeline."""
    _check_size(design)
    given, rng = vectors(design.pipeline, run, rows), np.random.default_rng(seed)
    counts = {Input.name: len(given.inputs), Output.name: len(given.expected["results"])}
    pauses = {
        name: (rng.integers(1, _LONGEST_PAUSE + 1, count) * (rng.random(count) < stalls)).tolist()
        for name, count in counts.items()
    }
    return Case(replace(design, trace=given.trace), given, images(design.pipeline, given.contents), pauses)


def _check_size(design: Design) -> None:
    phase, dram = design.pipeline.phase, design.pipeline.find(Dram)
    if any(
        needed > MAX_OVERSIZE * available for key, (needed, available) in design.demands.items() if key != "clock_mhz"
    ):
        raise InputError(
            f"the {phase} design is more than {MAX_OVERSIZE} times the size of {design.platform.name}, "
            "so no RTL is generated; run `archsim simulate` to see which keys would fit"
        )
    if dram and dram.words * dram.bits > 8 * MAX_STREAMED_BYTES:
        raise InputError(
            f"the {phase} design streams more than {MAX_STREAMED_BYTES >> 20} MiB from DRAM, which is the limit for "
            "generating RTL; make the table or matrix smaller"
        )
