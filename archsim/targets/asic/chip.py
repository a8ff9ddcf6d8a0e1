"""Estimates the area, clock and energy of a pipeline in standard cells.

The estimates for the cells are from before layout, where synthesis and timing analysis can check them. The platform's
`allowance` for wires and the clock tree is reported separately.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archsim.schema.asic import Asic
from archsim.schema.device import Wait
from archsim.schema.result import AnyResources, AsicResources, MemoryResult, MemoryStyle
from archsim.targets.asic import inventory
from archsim.targets.asic.factors import CHECKED_FF
from archsim.targets.asic.gating import clocked_cycles
from archsim.targets.asic.inventory import Block
from archsim.targets.asic.mapper import GateMapper
from archsim.targets.circuit.structure.pipeline import Pipeline
from archsim.targets.circuit.structure.ram import Style
from archsim.targets.fpga.chip import Chip, Demands, Powers, Work
from archsim.targets.fpga.energy import Energy
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.switching import ASSUMED_FLIPS
from archsim.targets.fpga.terms import Terms

_MM2, _FJ, _PJ, _NW = 1e-6, 1e-15, 1e-12, 1e-9
_STYLES: dict[Style, MemoryStyle] = {
    "registers": "flip-flops",
    "lutram": "flip-flops",
    "bram": "sram",
    "constant": "constants",
}


class AsicChip(Chip):
    def __init__(self, platform: Asic, pipeline: Pipeline, cells: GateMapper | None = None) -> None:
        """Count the pipeline's cells. Pass `cells` to try other factors than those of the fabric's mapper."""
        own = cells or mapper(pipeline.fabric)
        assert isinstance(own, GateMapper)
        self.platform, self.pipeline, self._cells = platform, pipeline, own
        self._blocks = [(stage.name, inventory.of_stage(stage, own)) for stage in pipeline.stages]
        self._latencies = {name: block.latency for name, block in self._blocks}
        self._blocks += [(channel.owner, inventory.of_channel(channel, own)) for channel in pipeline.channels]
        self._cells_mm2 = sum(block.cells_um2 for _, block in self._blocks) * _MM2
        self._area_mm2 = self._cells_mm2 + sum(block.sram_um2 for _, block in self._blocks) * _MM2
        self._leakage_w = sum(block.leakage_nw for _, block in self._blocks) * _NW

    def _owned(self, stage: str) -> list[Block]:
        return [block for owner, block in self._blocks if owner == stage]

    @cached_property
    def resources(self) -> AsicResources:
        return _total([block for _, block in self._blocks])

    @property
    def by_stage(self) -> dict[str, AnyResources]:
        return {stage.name: _total(self._owned(stage.name)) for stage in self.pipeline.stages}

    def leakage_w(self, stage: str) -> float:
        return sum(block.leakage_nw for block in self._owned(stage)) * _NW

    @cached_property
    def fmax_mhz(self) -> float:
        """The highest clock. It is limited by the slowest block, or by the handshake's path to a clock gate."""
        library, delay = self.platform.library, self._cells.factors.delay
        widest = max(block.ticking_ff for _, block in self._blocks)
        control_ns = (delay.control + delay.fanout * math.log2(widest)) * self._cells.gate_ns
        control_ns += library.flip_flop.delay_ns + library.clock_gate.setup_ns
        return 1000 / max(control_ns, *(block.period_ns for _, block in self._blocks))

    @property
    def allowed_mhz(self) -> float:
        return self.fmax_mhz / (1 + self.platform.allowance.delay)

    @property
    def logic(self) -> float:
        return self._cells_mm2

    @property
    def is_outgrown(self) -> bool:
        ticking_ff = sum(block.ticking_ff for _, block in self._blocks)
        return ticking_ff * self.platform.library.flip_flop.area_um2 * _MM2 > self.platform.budget.area_mm2

    def demands(self, ports: Ports) -> Demands:
        return {"area_mm2": (self._area_mm2, self.platform.budget.area_mm2)}

    def size(self, demands: Demands) -> float:
        return self._area_mm2

    def energy(self, work: Work, ports: Ports, terms: Terms) -> Energy:
        activity, allowance, rows = work.activity, self.platform.allowance, work.trace.items(self.pipeline.phase)
        flips = ASSUMED_FLIPS if work.trace.flips is None else work.trace.flips
        clocked = clocked_cycles(self.pipeline, self._latencies, activity, rows, work.cycles)
        by_stage = dict.fromkeys(self._latencies, 0.0)
        clock_fj = logic_fj = sram_fj = 0.0
        for owner, block in self._blocks:
            clock, logic, sram = block.tick_fj * clocked[owner], 0.0, 0.0
            for beat in block.beats:
                beats = activity[beat.activity]
                clock += beats * beat.clock
                logic += beats * (beat.logic + flips * beat.shifting)
                sram += beats * beat.sram
                for words, read_fj in beat.tables:
                    # A table is read in order, so its address changes only once a row for each of its words.
                    logic += read_fj * (min(beats, rows * words) if words else beats)
            by_stage[owner] += (clock * (1 + allowance.clock_tree) + logic * (1 + allowance.wires) + sram) * _FJ
            clock_fj, logic_fj, sram_fj = clock_fj + clock, logic_fj + logic, sram_fj + sram
        clock_j = (clock_fj + self._root_fj * work.cycles) * _FJ
        seconds = work.cycles / (ports.clock_mhz * 1e6)
        by_kind = {
            "leakage": self._leakage_w * seconds,
            "clock": clock_j,
            "logic": logic_fj * _FJ,
            "sram": sram_fj * _FJ,
            "clock_tree": clock_j * allowance.clock_tree,
            "wires": logic_fj * _FJ * allowance.wires,
        }
        if self.pipeline.phase == "inference":
            link = ports.link
            by_kind["input"] = work.input_bits * link.pj_per_bit * _PJ + link.standing_w * seconds if link else 0.0
        if terms.boundary == "board":
            by_kind["board"] = self.platform.board_w * seconds
        return Energy(by_kind, by_stage)

    @cached_property
    def _root_fj(self) -> float:
        """The energy of an idle cycle, in which the clock reaches only the gate of each stage and FIFO."""
        return sum(bool(block.beats) for _, block in self._blocks) * self._cells.gate_tick_fj

    def standing_w(self, ports: Ports, terms: Terms) -> tuple[Powers, Powers]:
        clock_w = self._root_fj * _FJ * ports.clock_mhz * 1e6
        awake = {"leakage": self._leakage_w, "clock": clock_w}
        awake["clock_tree"] = clock_w * self.platform.allowance.clock_tree
        always = {"input": ports.link.standing_w} if ports.link else {}
        return awake, always | ({"board": self.platform.board_w} if terms.boundary == "board" else {})

    def idle_modes(self, terms: Terms) -> dict[str, Wait]:
        """Return the idle modes with leakage added. A chip with loaded memories cannot be switched off."""
        modes = {
            str(name): mode.model_copy(update={"power_w": mode.power_w + self._leakage_w * (name != "off")})
            for name, mode in self.platform.waiting.items()
        }
        if self._is_loaded:
            modes.pop("off", None)
        return modes

    @cached_property
    def _is_loaded(self) -> bool:
        return any(use.ram.on_the_bus(self.pipeline.fabric) for _, block in self._blocks for use in block.memories)

    def waiting_w(self, terms: Terms) -> float:
        off = self.platform.waiting.get("off")
        if off is None or terms.idle not in (None, "off") or self._is_loaded:
            return self._leakage_w
        return min(self._leakage_w, off.power_w + off.wake_j * (terms.rate_per_s or 0))

    def reported(self) -> dict[str, Any]:
        spread, area_mm2 = self.platform.uncertainty, self._area_mm2
        return {
            "fmax_range_mhz": (self.fmax_mhz / spread.fmax, self.fmax_mhz * spread.fmax),
            "area_range_mm2": (area_mm2 / spread.area, area_mm2 * spread.area),
            "layout_mm2": area_mm2 + self._cells_mm2 * self.platform.allowance.area,
            "leakage_w": self._leakage_w,
            "memories": list(self._memories()),
        }

    def notes(self, fits: bool) -> Iterator[str]:
        if self.resources.ff > CHECKED_FF:
            yield (
                f"the model was checked on designs of up to {CHECKED_FF:,} flip-flops, and a larger one like this may "
                "have a slower clock and costlier wires; for a smaller design, set hardware.objective=area"
            )

    def _memories(self) -> Iterator[MemoryResult]:
        """Yield one entry for each group of identical memories in a stage. An unnamed memory is called `working`."""
        fabric = self.pipeline.fabric
        for stage, (_, block) in zip(self.pipeline.stages, self._blocks, strict=False):
            named = Counter((name.rstrip("0123456789"), ram) for name, ram in stage.memories.items())
            for use in block.memories:
                if use.ram not in stage.memories.values():
                    named["working", use.ram] += use.copies
            for (name, ram), count in named.items():
                style = ram.style(fabric)
                yield MemoryResult(
                    stage=stage.name,
                    name=name,
                    count=count,
                    words=ram.depth,
                    bits=ram.width,
                    style=_STYLES[style],
                    macros=count * ram.tiling(fabric).tiles if style == "bram" else 0,
                )


def _total(blocks: list[Block]) -> AsicResources:
    sram_um2 = sum(block.sram_um2 for block in blocks)
    return AsicResources(
        area_mm2=(sum(block.cells_um2 for block in blocks) + sram_um2) * _MM2,
        sram_mm2=sram_um2 * _MM2,
        ff=sum(block.ff for block in blocks),
        macros=sum(block.macros for block in blocks),
    )
