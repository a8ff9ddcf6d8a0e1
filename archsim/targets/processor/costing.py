"""Estimates the time, energy and memory of one plan on one processor."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from archsim.schema.config import Simulation
from archsim.schema.device import InputLink
from archsim.schema.platform import Host
from archsim.schema.processor import Gpu, Link, Processor
from archsim.schema.result import HostCost, KernelResult, PhaseResult
from archsim.targets.duty import Load, energy_range_j
from archsim.targets.processor.timeline import Job, makespan
from archsim.targets.processor.timing import Timing, time_kernel
from archsim.targets.processor.work import Batch, Plan

TRANSFER = "transfer"
"""The name of the kernel that represents the time in which the processor waits for its link."""
_KINDS = ("static", "active", "memory", "input", "board")


@dataclass(frozen=True, eq=False)
class Program:
    point: Mapping[str, Any]
    plan: Plan
    device: Processor
    simulation: Simulation
    feed: InputLink | None = None
    """The link that delivers the rows. Only inference has one."""

    @property
    def _link(self) -> Link | None:
        return self.device.link if isinstance(self.device, Gpu) else None

    @cached_property
    def memory_bytes(self) -> int:
        plan = self.plan
        return round(plan.constant_bytes + plan.variable_bytes + (plan.staged_bytes if self._link else 0))

    @cached_property
    def demands(self) -> dict[str, tuple[int, int]]:
        """For each memory, the bytes that the program needs and the bytes that are available."""
        memory = self.device.memory
        if not memory.read_only:
            return {"memory_bytes": (self.memory_bytes, memory.capacity_bytes)}
        ram = max(cache.capacity_bytes for cache in self.device.caches.values())
        return {
            "ram_bytes": (round(self.plan.variable_bytes), ram),
            "flash_bytes": (round(self.plan.constant_bytes), memory.capacity_bytes),
        }

    @property
    def excess(self) -> float:
        """The largest ratio of needed to available memory, or 0 if the program fits."""
        worst = max(needed / available for needed, available in self.demands.values())
        return worst if worst > 1 else 0

    @cached_property
    def _timed(self) -> list[list[tuple[Batch, list[Timing], int]]]:
        return [[(batch, self._timings(batch), times) for batch, times in stream] for stream in self.plan.streams]

    def _timings(self, batch: Batch) -> list[Timing]:
        return [time_kernel(kernel, self.device) for kernel in batch.kernels]

    def _job(self, batch: Batch, timings: list[Timing]) -> Job:
        fed_s = batch.upload / (self.feed.bandwidth_gb_s * 1e9) if self.feed else 0
        return Job(
            max(fed_s, self._transfer_s(batch.upload)),
            sum(t.seconds for t in timings),
            self._transfer_s(batch.download),
        )

    def _transfer_s(self, size: float) -> float:
        link = self._link
        return link.latency_us * 1e-6 + size / (link.bandwidth_gb_s * 1e9) if link and size else 0

    @cached_property
    def time_s(self) -> float:
        streams = ([(self._job(batch, timings), times) for batch, timings, times in stream] for stream in self._timed)
        return sum(makespan(runs, self.simulation.fast_forward) for runs in streams)

    @property
    def _always_w(self) -> dict[str, float]:
        powers = {"input": self.feed.standing_w} if self.feed else {}
        return powers | ({"board": self.device.energy.board_w} if self.simulation.energy_boundary == "board" else {})

    @cached_property
    def _ledger(self) -> tuple[dict[str, dict[str, float]], dict[str, dict[str, float]]]:
        """The seconds under each bound, and the joules of each kind, both by the kernel's name."""
        seconds: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        joules: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        rates, active_w = self.device.energy, self.device.active_w
        for batch, timings, times in (entry for stream in self._timed for entry in stream):
            for kernel, timing in zip(batch.kernels, timings, strict=True):
                working_s = rates.awake_share * timing.seconds + (1 - rates.awake_share) * timing.share * timing.run_s
                seconds[kernel.name][timing.bound] += times * timing.seconds
                joules[kernel.name]["active"] += times * working_s * active_w
                joules[kernel.name]["memory"] += times * timing.memory_bytes * 8e-12 * rates.memory_pj_per_bit
        if self._link or self.feed:
            waiting_s = max(0, self.time_s - sum(sum(bounds.values()) for bounds in seconds.values()))
            seconds[TRANSFER]["link"] = waiting_s
            joules[TRANSFER]["active"] = waiting_s * rates.awake_share * active_w
        if self.feed:
            size = sum(batch.upload * times for stream in self.plan.streams for batch, times in stream)
            joules[TRANSFER]["input"] = size * 8e-12 * self.feed.pj_per_bit
        for name, bounds in seconds.items():
            for kind, watts in {"static": rates.static_w, **self._always_w}.items():
                joules[name][kind] += watts * sum(bounds.values())
        return seconds, joules

    @cached_property
    def energy_breakdown_j(self) -> dict[str, float]:
        totals: Counter[str] = Counter()
        for kinds in self._ledger[1].values():
            totals.update(kinds)
        return {kind: totals[kind] for kind in _KINDS if kind in totals}

    @property
    def energy_j(self) -> float:
        return sum(self.energy_breakdown_j.values())

    def result(self, items: int) -> PhaseResult:
        seconds, joules = self._ledger
        kernels = [
            KernelResult(
                name=name,
                time_s=sum(bounds.values()),
                energy_j=sum(joules[name].values()),
                bound=max(bounds, key=bounds.__getitem__),
            )
            for name, bounds in seconds.items()
        ]
        parts = {name: needed for name, (needed, _) in self.demands.items()}
        return PhaseResult(
            hardware=dict(self.point),
            fits=not self.excess,
            items=items,
            time_s=self.time_s,
            latency_s=sum(sum(self._job(batch, self._timings(batch))) for batch in self.plan.first),
            throughput_per_s=items / self.time_s,
            energy_j=self.energy_j,
            energy_range_j=energy_range_j(self.energy_breakdown_j, self.device.factors()),
            energy_breakdown_j=self.energy_breakdown_j,
            bottleneck=max(kernels, key=lambda kernel: kernel.time_s).name,
            host=HostCost.of(self._host(), self.plan.host_steps) if self.plan.host_steps else None,
            kernels=kernels,
            memory_bytes=self.memory_bytes,
            flash_bytes=parts.get("flash_bytes"),
            ram_bytes=parts.get("ram_bytes"),
        )

    def load(self, result: PhaseResult) -> Load:
        device, rates = self.device, self.device.energy
        return Load(
            clock_mhz=device.clock_mhz,
            interval_s=result.time_s / result.items,
            latency_s=result.latency_s,
            energy_j={kind: joules / result.items for kind, joules in result.energy_breakdown_j.items()},
            awake_w={"static": rates.static_w, "active": rates.awake_share * device.active_w},
            always_w=self._always_w,
            idle_modes={str(name): mode for name, mode in device.waiting.items()},
            batch=self.point.get("batch", 1),
        )

    def _host(self) -> Host | None:
        """Return the processor that runs the one-off steps. A CPU is its own host."""
        device, rates = self.device, self.device.energy
        if isinstance(device, Gpu):
            return device.host
        gflops = 2e-3 * device.usable_lanes.float32 * device.cores * device.clock_mhz * device.sustained.compute_share
        power_w = rates.static_w + device.active_w + rates.board_w * (self.simulation.energy_boundary == "board")
        return Host.model_construct(name=device.name, gflops=gflops, power_w=power_w)
