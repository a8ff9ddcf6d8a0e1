"""The costs of one design, either as a quick estimate for ranking or by simulation."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from archsim.schema.platform import Silicon
from archsim.schema.result import AnyResources, HostCost, PhaseResult, Resources, StageResult, Violation
from archsim.schema.switching import Switching
from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.family import Point
from archsim.targets.circuit.structure.pipeline import Dram, Input, Pipeline
from archsim.targets.circuit.structure.rows import Gather, Walk
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.circuit.structure.serial import Serial
from archsim.targets.circuit.timing import engine, forward, program
from archsim.targets.circuit.timing.engine import State
from archsim.targets.circuit.timing.program import Node
from archsim.targets.duty import Costed, Load, energy_range_j, keeps_up
from archsim.targets.fpga import clock, serial, switching
from archsim.targets.fpga.chip import Chip, Demands, FpgaChip, Work, chip_of
from archsim.targets.fpga.energy import Energy
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.schedule import Schedule, schedule
from archsim.targets.fpga.stages import model_of
from archsim.targets.fpga.stages.model import StageModel
from archsim.targets.fpga.tally import tally
from archsim.targets.fpga.terms import Terms

_TOO_SLOW = 1e30
_NOTHING = 1e-6
"""The value that replaces a budget of 0, to avoid dividing by it."""
_MOST_GROWTH = 2
"""An upper bound on the factor by which registered broadcasts enlarge a design."""


@dataclass(frozen=True, eq=False)
class Design:
    point: Point
    pipeline: Pipeline
    platform: Silicon
    trace: Trace
    terms: Terms

    @cached_property
    def ports(self) -> Ports:
        clock_mhz, uart = self.point["clock_mhz"], self.terms.uart
        return Ports(self.platform, clock_mhz, self.terms.link, uart.baud(clock_mhz) if uart else None)

    @cached_property
    def _serial(self) -> Serial:
        return serial.around(self.pipeline, self.ports)

    def _line(self, work_cycles: int) -> serial.Line:
        assert self.ports.baud
        return serial.Line(self._serial, self.ports.clock_mhz, self.ports.baud, work_cycles)

    @property
    def _words_cycles(self) -> int:
        return self._serial.row_words * self.ports.input_interval(self.pipeline[Input].bits)

    @cached_property
    def line(self) -> serial.Line | None:
        """The timing of the bitstream's UART, or None if the rows arrive over another link."""
        if not self.ports.baud:
            return None
        alone = self._simulate(schedule(self.pipeline, self.ports, self.trace).first, fast=True)
        return self._line(max(alone.clocks.values()) - self._words_cycles)

    @property
    def row_gap(self) -> int:
        """The cycles before each row's first word, in which the UART carries the command, the CRC and padding."""
        return self.line.interval_cycles - self._words_cycles if self.line else 0

    @cached_property
    def models(self) -> dict[str, StageModel]:
        """Each stage's model, by the stage's name."""
        cells = mapper(self.pipeline.fabric)
        return {stage.name: model_of(stage, cells) for stage in self.pipeline.stages}

    @cached_property
    def chip(self) -> Chip:
        return chip_of(self.platform, self.pipeline)

    @property
    def fpga(self) -> FpgaChip:
        """The chip of a design that is known to be for an FPGA."""
        assert isinstance(self.chip, FpgaChip)
        return self.chip

    @property
    def resources(self) -> AnyResources:
        return self.chip.resources

    @property
    def by_stage(self) -> dict[str, AnyResources]:
        return self.chip.by_stage

    @property
    def on_board(self) -> Resources:
        return self.fpga.on_board(self.ports)

    @property
    def fmax_mhz(self) -> float:
        return self.chip.fmax_mhz

    @property
    def allowed_mhz(self) -> float:
        return self.chip.allowed_mhz

    def as_keyed(self) -> Self:
        """Return this design, with registered broadcasts if its `broadcast` key says so."""
        return (
            replace(self, pipeline=self.pipeline.registered()) if self.point.get("broadcast") == "registered" else self
        )

    def for_its_size(self, likely_large: bool = False) -> Self:
        """Return this design, with registered broadcasts if it is large. A correct `likely_large` halves the work."""
        if not likely_large and not self.chip.is_large():
            return self
        registered = replace(self, point={**self.point, "broadcast": "registered"}).as_keyed()
        if likely_large and registered.chip.is_large(_MOST_GROWTH):
            return registered
        return registered if self.chip.is_large() else self

    def within_its_clock(self) -> Self:
        """Return this design, with its clock lowered if it cannot reach that clock reliably."""
        if self.point["clock_mhz"] <= self.allowed_mhz:
            return self
        lowered_mhz = self.terms.clock_mhz(clock.lowered_mhz(self.allowed_mhz))
        lowered = replace(self, point={**self.point, "clock_mhz": lowered_mhz})
        vars(lowered)["chip"] = self.chip  # The chip does not depend on the clock, and is slow to build.
        return lowered

    @cached_property
    def demands(self) -> Demands:
        return self.chip.demands(self.ports) | {"clock_mhz": (self.ports.clock_mhz, self.allowed_mhz)}

    @property
    def lut_share(self) -> float:
        """The fraction of the part's LUTs in use, including any DRAM controller and UART."""
        return self.chip.lut_share(self.demands)

    @cached_property
    def fits(self) -> bool:
        return all(needed <= available for needed, available in self.demands.values())

    @cached_property
    def over_budget(self) -> float:
        """How far the design exceeds the budgets in `terms`, from 0 if it meets them to nearly 1."""
        ratios = [self._budgeted(name) / max(limit, _NOTHING) for name, limit in self.terms.budgets]
        over = sum(math.log(ratio) for ratio in ratios if ratio > 1)
        return over / (1 + over)

    def _budgeted(self, name: str) -> float:
        if name == "power_w":
            return self.tallied(self.rough_cycles).total_j * self.ports.clock_mhz * 1e6 / self.rough_cycles
        if name == "chip_share":
            return max(self.demands[key][0] / (limit or 0.5) for key, limit in self.platform.budget)
        # A study may span FPGAs and ASICs, and each has resources that the other lacks.
        return self.demands[name][0] if name in self.demands else getattr(self.resources, name, 0)

    @cached_property
    def schedule(self) -> Schedule:
        return schedule(self.pipeline, self.ports, self.trace, self.row_gap)

    @cached_property
    def activity(self) -> Counter[str]:
        return self._with_stored(program.activity(self.schedule.program))

    @cached_property
    def tally(self) -> Counter[str]:
        """The counts of `activity` without `row_gap`, in a closed form that is faster than building the program."""
        return self._with_stored(tally(self.pipeline, self.ports, self.trace))

    def _with_stored(self, counts: Counter[str]) -> Counter[str]:
        if self.pipeline[Input].sends == "windows":
            # With `encodings=keep`, the encodings were written to DRAM once, during the first pass.
            counts["stored"] = counts["windows"] // len(self.trace.updates)
        return counts

    def _spent(self, activity: Counter[str], cycles: int, line: serial.Line | None) -> Energy:
        row_bits = 8 * (line.query_bytes + line.link.answer_bytes) if line else self.terms.row_bits
        bits = row_bits * self.trace.queries
        return self.chip.energy(Work(activity, cycles, self.trace, bits), self.ports, self.terms)

    @property
    def switching(self) -> dict[str, Switching]:
        return switching.by_stage(self.fpga.parts, self.activity, self.cycles, self.trace.flips)

    def energy(self, cycles: int) -> Energy:
        return self._spent(self.activity, cycles, self.line)

    def tallied(self, cycles: int) -> Energy:
        return self._spent(self.tally, cycles, self._line(0) if self.ports.baud else None)

    def _interval_s(self, cycles: int) -> float:
        return cycles / (self.ports.clock_mhz * 1e6) / self.trace.items(self.pipeline.phase)

    def keeps_up(self, queries_per_s: float | None) -> bool:
        return not queries_per_s or keeps_up(self._interval_s(self.cycles), queries_per_s)

    def too_slow(self, cycles: int) -> float:
        """Return 0 if the design meets the query rate, and otherwise a penalty that exceeds any energy."""
        return 0 if keeps_up(self._interval_s(cycles), self.terms.queries_per_s) else _TOO_SLOW * cycles

    def waiting_j(self, interval_s: float) -> float:
        """Return the part of the idle energy until the next query that depends on the design."""
        rate = self.terms.rate_per_s
        return self.chip.waiting_w(self.terms) * max(0, 1 / rate - interval_s) if rate else 0

    def in_use_j(self, cycles: int, spent: Energy) -> float:
        return spent.total_j + self.waiting_j(self._interval_s(cycles)) * self.trace.queries

    def load(self, cycles: int, latency_s: float, spent: Mapping[str, float]) -> Load:
        items = self.trace.items(self.pipeline.phase)
        powers = self.chip.standing_w(self.ports, self.terms)
        joules = {kind: amount / items for kind, amount in spent.items()}
        modes = self.chip.idle_modes(self.terms)
        return Load(self.ports.clock_mhz, self._interval_s(cycles), latency_s, joules, *powers, modes, forgets=("off",))

    def costed(self, fast: bool = True, violations: Iterable[Violation] = (), notes: Iterable[str] = ()) -> Costed:
        result = self.result(fast)
        load = self.load(result.cycles or 0, result.latency_s, result.energy_breakdown_j)
        return Costed(result, list(violations), list(notes), load)

    @cached_property
    def rough_cycles(self) -> int:
        """A quick estimate for ranking only: the cycles of the slowest stage or loop, plus filling the pipeline."""
        pipeline, activity = self.pipeline, self.tally
        latency = {name: model.latency for name, model in self.models.items()}
        busy = {stage.name: activity[stage.name] for stage in pipeline.stages}
        rows = self.trace.items(pipeline.phase)
        whole_rows = [stage.name for stage in pipeline.stages if isinstance(stage, Gather | Walk)]
        fill = sum(latency.values()) + sum(busy[name] for name in whole_rows) // rows
        for stage in pipeline.stages:
            if isinstance(stage, Gather) and stage.hands_over:
                busy[stage.name] += rows * latency[stage.name]
        if pipeline.find(Dram):
            fill += self.ports.dram_latency
        if update := pipeline.find(Update):
            drain = latency["search"] + pipeline[Search].beats + self.models[update.name].write_latency
            busy["search"] += activity["commits"] * drain
        for name, model in self.models.items():
            busy[name] += max((busy[other] for other in model.waits_for), default=0)
        for channel in pipeline.channels:
            if channel.name == "writes":
                loop = self.models[channel.owner].write_latency
                busy["writes"] = activity[channel.owner] * loop // channel.depth
        if self.ports.baud:
            walks = sum(busy[stage.name] for stage in pipeline.stages if isinstance(stage, Walk))
            slowest = max(cycles for name, cycles in busy.items() if name != Input.name)
            busy[Input.name] = rows * self._line(max(walks, slowest) // rows + sum(latency.values())).interval_cycles
        return max(busy.values()) + fill

    def empty(self, node: Node) -> State:
        return State.empty(node, {channel.name: channel.depth for channel in self.pipeline.channels})

    def _simulate(self, node: Node, fast: bool) -> State:
        state = self.empty(node)
        if fast:
            forward.run(node, state)
        else:
            engine.run(node, state)
        return state

    @cached_property
    def _forwarded(self) -> State:
        return self._simulate(self.schedule.program, fast=True)

    @property
    def cycles(self) -> int:
        return max(self._forwarded.clocks.values())

    @cached_property
    def latency_s(self) -> float:
        return self._latency_s(fast=True)

    def _latency_s(self, fast: bool) -> float:
        if self.line:
            return self.line.latency_cycles / (self.ports.clock_mhz * 1e6)
        return max(self._simulate(self.schedule.first, fast).clocks.values()) / (self.ports.clock_mhz * 1e6)

    def result(self, fast: bool = True) -> PhaseResult:
        state = self._forwarded if fast else self._simulate(self.schedule.program, fast=False)
        cycles, hertz = max(state.clocks.values()), self.ports.clock_mhz * 1e6
        spent, items = self.energy(cycles), self.trace.items(self.pipeline.phase)
        resources = self.by_stage
        stages = [
            StageResult(
                name=name,
                width=width,
                busy=self.activity[name],
                starved=state.clocks[name] - self.activity[name] - state.blocked[name],
                blocked=state.blocked[name],
                idle=cycles - state.clocks[name],
                resources=resources.get(name),
                energy_j=spent.by_stage_j[name],
                leakage_w=self.chip.leakage_w(name),
            )
            for name, width in ((stage.name, stage.per_beat) for stage in self.pipeline.stages)
        ]
        return PhaseResult(
            hardware=dict(self.point),
            fits=self.fits,
            items=items,
            cycles=cycles,
            time_s=cycles / hertz,
            latency_s=self.latency_s if fast else self._latency_s(fast=False),
            throughput_per_s=items * hertz / cycles,
            energy_j=spent.total_j,
            energy_range_j=energy_range_j(spent.by_kind_j, self.platform.factors()),
            energy_breakdown_j=spent.by_kind_j,
            resources=self.resources,
            fmax_mhz=self.fmax_mhz,
            stages=stages,
            bottleneck=self._bottleneck(),
            host=self._host(),
            **self.chip.reported(),
        )

    def _bottleneck(self) -> str:
        """Return the busiest stage. The input is excluded if its UART is padded to wait for another stage."""
        names = [stage.name for stage in self.pipeline.stages]
        if self.line and self.line.waits_for_the_work:
            names.remove(Input.name)
        return max(names, key=self.activity.__getitem__)

    def _host(self) -> HostCost | None:
        steps = self.trace.host_steps if self.pipeline.phase == "train" else ()
        steps += tuple(step for model in self.models.values() for step in model.host_steps)
        return HostCost.of(self.platform.host, steps) if steps else None
