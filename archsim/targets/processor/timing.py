"""The time of one kernel on one processor: a roofline with caches, issue slots and under-filled cores."""

from collections.abc import Iterator
from dataclasses import dataclass

from archsim.schema.processor import Cpu, Gpu, Processor
from archsim.targets.processor.work import Access, Kernel

_UNDERFILLED = 0.5
"""A GPU kernel that fills less than this fraction of the device is reported as bound by occupancy."""


@dataclass(frozen=True)
class Timing:
    launch_s: float
    run_s: float
    bound: str
    share: float
    """The share of the cores that work during `run_s`."""
    memory_bytes: float
    """The bytes of traffic that no cache serves."""

    @property
    def seconds(self) -> float:
        return self.launch_s + self.run_s


def time_kernel(kernel: Kernel, device: Processor) -> Timing:
    traffic = _traffic(kernel, device)
    return min((_time(kernel, device, traffic, *way) for way in _ways(kernel, device)), key=lambda t: t.seconds)


def _ways(kernel: Kernel, device: Processor) -> Iterator[tuple[float, float]]:
    """Yield each number of cores on which the kernel could run, with the microseconds needed to start them."""
    if isinstance(device, Gpu):
        yield min(device.cores, max(1, kernel.threads) / device.fill_threads), device.launch_us
    elif isinstance(device, Cpu):
        yield 1, device.launch_us
        if (cores := min(device.cores, kernel.threads)) > 1:
            yield cores, device.launch_us + device.fork_us


def _time(kernel: Kernel, device: Processor, traffic: list[float], cores: float, launch_us: float) -> Timing:
    sustained, hertz, share = device.sustained, device.clock_mhz * 1e6 * cores, cores / device.cores
    (nearest, loads), *outer = (
        (name, moved / cache.bytes_per_cycle)
        for (name, cache), moved in zip(
            sorted(device.caches.items(), key=lambda item: item[1].capacity_bytes), traffic, strict=False
        )
    )
    arithmetic = sum(count / getattr(device.usable_lanes, kind) for kind, count in kernel.operations.items())
    inside = {"compute": arithmetic, nearest: loads}
    if isinstance(device, Cpu):
        # Loads and arithmetic compete for issue slots. If that adds little time, the bound is still `compute`.
        inside["issue"] = (arithmetic * device.vector_pipes + loads) / device.issue_width
    core_s = (max(inside.values()) / sustained.compute_share + kernel.results * sustained.result_cycles) / hertz
    if kernel.cycles is not None:
        core_s = kernel.cycles / hertz

    outside = {name: cycles / hertz for name, cycles in outer}
    # One CPU core can saturate the memory; a GPU has only as many reads in flight as it has threads.
    reach = share if isinstance(device, Gpu) else 1
    outside["memory"] = traffic[-1] / (device.memory.bandwidth_gb_s * 1e9 * reach)
    memory_s = max(outside.values()) / sustained.bandwidth_share

    run_s = max(core_s, memory_s) + sustained.exposed_share * min(core_s, memory_s)
    if launch_us * 1e-6 >= run_s:
        bound = "launch"
    elif isinstance(device, Gpu) and share < _UNDERFILLED:
        bound = "occupancy"
    elif memory_s > core_s:
        bound = max(outside, key=outside.__getitem__)
    elif kernel.cycles is not None:
        bound = "compute"
    else:
        bound = "compute" if arithmetic >= 0.8 * max(inside.values()) else max(inside, key=inside.__getitem__)
    return Timing(launch_us * 1e-6, run_s, bound, share, traffic[-1])


def _traffic(kernel: Kernel, device: Processor) -> list[float]:
    """Return the bytes that pass through each cache, nearest first, followed by those that reach main memory.

    Smaller arrays are used more often, so they stay in the cache. If only part of an array fits, scattered
    reads hit in that proportion, while a sequential pass evicts each line before it is needed again.
    """
    capacities = sorted(cache.capacity_bytes for cache in device.caches.values())
    traffic, taken = [0.0] * (len(capacities) + 1), 0.0
    for access in sorted(kernel.accesses, key=lambda access: access.footprint):
        traffic[0] += access.moved
        for level, capacity in enumerate(capacities, 1):
            if (room := max(0, capacity - taken)) < access.footprint:
                hits = 0 if access.piece is None else room / access.footprint
                traffic[level] += _in_lines(access, device.memory.line_bytes) * (1 - hits)
        taken += access.footprint
    return traffic


def _in_lines(access: Access, line_bytes: int) -> float:
    if access.piece is None:
        return access.moved
    return access.moved / access.piece * -(-access.piece // line_bytes) * line_bytes
