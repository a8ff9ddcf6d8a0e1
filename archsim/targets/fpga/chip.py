"""A pipeline on a chip. This interface hides the differences between an FPGA and an ASIC."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any

from archsim.schema.device import Wait
from archsim.schema.platform import Fpga, Silicon
from archsim.schema.result import AnyResources, Resources
from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.pipeline import Dram, Pipeline
from archsim.targets.fpga import clock, inventory, serial, switching
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.energy import Energy, energy, standing_w
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.terms import Terms

Demands = dict[str, tuple[float, float]]
"""For each resource, the amount that a design needs and the amount that is available."""
Powers = dict[str, float]

_AREA = ("lut", "ff", "dsp", "bram36")


@dataclass(frozen=True)
class Work:
    """The work that a design does in one phase."""

    activity: Counter[str]
    cycles: int
    trace: Trace
    input_bits: int
    """The total bits that arrive over the input link."""


class Chip(ABC):
    """A pipeline that is mapped onto an FPGA or an ASIC. It does not depend on the clock frequency."""

    pipeline: Pipeline

    @property
    @abstractmethod
    def resources(self) -> AnyResources: ...

    @property
    @abstractmethod
    def by_stage(self) -> dict[str, AnyResources]:
        """The resources of each stage on the chip, including the FIFOs that it owns."""

    @property
    @abstractmethod
    def fmax_mhz(self) -> float: ...

    @property
    @abstractmethod
    def allowed_mhz(self) -> float:
        """The highest clock that the design reaches reliably."""

    @property
    @abstractmethod
    def logic(self) -> float:
        """The amount of logic, which breaks ties between designs."""

    @property
    @abstractmethod
    def is_outgrown(self) -> bool:
        """Whether the arithmetic alone exceeds the device.

        If so, more lanes cannot help, though they can save memory.
        """

    @abstractmethod
    def demands(self, ports: Ports) -> Demands: ...

    @abstractmethod
    def size(self, demands: Demands) -> float:
        """Return the size that the objective `area` minimizes."""

    @abstractmethod
    def energy(self, work: Work, ports: Ports, terms: Terms) -> Energy: ...

    @abstractmethod
    def standing_w(self, ports: Ports, terms: Terms) -> tuple[Powers, Powers]:
        """Return the powers that do not depend on work: those drawn while the clock runs, and those always drawn."""

    @abstractmethod
    def idle_modes(self, terms: Terms) -> dict[str, Wait]: ...

    @abstractmethod
    def reported(self) -> dict[str, Any]:
        """Return the fields of a `PhaseResult` that are specific to this kind of chip."""

    def waiting_w(self, terms: Terms) -> float:
        """Return the idle power, if it differs between designs, and otherwise 0."""
        return 0

    def leakage_w(self, stage: str) -> float | None:
        return None

    def is_large(self, times: int = 1) -> bool:
        """Return whether the design exceeds `times` the size at which broadcasts must be registered."""
        return False

    def lut_share(self, demands: Demands) -> float:
        """Return the fraction of the part's LUTs in use. A design that uses too many is hard to route."""
        return 0

    def notes(self, fits: bool) -> Iterator[str]:
        yield from ()


class FpgaChip(Chip):
    def __init__(self, platform: Fpga, pipeline: Pipeline) -> None:
        self.platform, self.pipeline = platform, pipeline
        self.parts = inventory.parts(pipeline)

    @cached_property
    def resources(self) -> Resources:
        return inventory.total(self.parts, self.pipeline.family)

    @property
    def by_stage(self) -> dict[str, AnyResources]:
        return dict(inventory.by_stage(self.pipeline))

    def on_board(self, ports: Ports) -> Resources:
        """Return the resources including the UART that a bitstream for this board adds."""
        pipeline = self.pipeline
        if self.platform.board is None or pipeline.phase != "inference":
            return self.resources
        uart = serial.model(serial.around(pipeline, ports), mapper(pipeline.fabric))
        return inventory.total([*self.parts, ("uart", "", uart)], pipeline.family)

    @cached_property
    def fmax_mhz(self) -> float:
        slowest = Cells(
            dsp=self.resources.dsp,
            bram=self.resources.bram36,
            widest_add=max(cells.widest_add for *_, cells in self.parts),
            widest_choice=max(cells.widest_choice for *_, cells in self.parts),
        )
        return clock.fmax_mhz(slowest, self.pipeline.family, self.platform.part)

    @property
    def allowed_mhz(self) -> float:
        return self.fmax_mhz * self.pipeline.family.timing.margin

    @property
    def logic(self) -> float:
        return self.resources.lut

    @property
    def is_outgrown(self) -> bool:
        used, budget = self.resources, self.platform.budget
        return used.dsp > budget.dsp or used.lut - used.lutram > budget.lut

    def demands(self, ports: Ports) -> Demands:
        return inventory.demands(self.pipeline, self.on_board(ports), ports)

    def size(self, demands: Demands) -> float:
        """Return the sum of the fractions used of each resource, so that a scarce resource is not traded for LUTs."""
        return sum(needed / max(available, 0.5) for needed, available in map(demands.__getitem__, _AREA))

    def energy(self, work: Work, ports: Ports, terms: Terms) -> Energy:
        switched = switching.by_stage(self.parts, work.activity, work.cycles, work.trace.flips)
        return energy(self.pipeline, switched, ports, work.activity, work.cycles, terms.boundary, work.input_bits)

    def standing_w(self, ports: Ports, terms: Terms) -> tuple[Powers, Powers]:
        return standing_w(self.pipeline, self.parts, ports, terms.boundary)

    def idle_modes(self, terms: Terms) -> dict[str, Wait]:
        return {name: mode for name, mode in self.platform.waiting.items() if self._can_wait(name, terms)}

    def _can_wait(self, mode: str, terms: Terms) -> bool:
        if terms.uart and mode != terms.idle:
            # A bitstream needs its clock to receive the next row. Any other mode needs a circuit that the user must
            # add.
            return False
        # Reloading the bitstream after `off` restores the on-chip memories, but not the DRAM.
        return mode != "off" or not self.pipeline.find(Dram)

    def reported(self) -> dict[str, Any]:
        return {"fmax_range_mhz": clock.range_mhz(self.fmax_mhz, self.pipeline.family)}

    def is_large(self, times: int = 1) -> bool:
        return clock.is_large(self.resources, times)

    def lut_share(self, demands: Demands) -> float:
        return demands["lut"][0] / self.platform.budget.lut

    def notes(self, fits: bool) -> Iterator[str]:
        if fits:
            yield from clock.notes(self.pipeline, self.resources)


@singledispatch
def chip_of(platform: Silicon, pipeline: Pipeline) -> Chip:
    """Map a pipeline onto a platform. Each kind of platform registers an implementation."""
    raise NotImplementedError(platform.kind)


chip_of.register(Fpga, FpgaChip)
