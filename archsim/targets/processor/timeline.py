"""Simulates uploads, kernels and downloads as three concurrent SimPy processes, with double buffers between them."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import simpy

BUFFERS = 2
_SETTLED = 2 * BUFFERS
"""The number of identical batches after which every buffer has been reused.

Each further batch then adds only the time of its slowest step.
"""


class Job(NamedTuple):
    upload_s: float
    kernels_s: float
    download_s: float


def makespan(runs: Sequence[tuple[Job, int]], fast: bool = True) -> float:
    """Return the seconds until the last result is back. With `fast`, the steady state is extrapolated."""
    if not any(job.upload_s or job.download_s for job, _ in runs):
        return sum(job.kernels_s * times for job, times in runs)
    skipped_s = sum(max(job) * max(0, times - _SETTLED) for job, times in runs) if fast else 0
    return _simulate([(job, min(times, _SETTLED) if fast else times) for job, times in runs]) + skipped_s


def _simulate(runs: Sequence[tuple[Job, int]]) -> float:
    env = simpy.Environment()
    filled = [simpy.Container(env) for _ in range(2)]
    free = [simpy.Container(env, init=BUFFERS) for _ in range(2)]

    def engine(step: int) -> Generator[simpy.Event, None, None]:
        """Run one of the three steps for every job. It holds its input and its output buffer while it works."""
        takes = [*filled[step - 1 : step], *free[step : step + 1]]
        puts = [*free[step - 1 : step], *filled[step : step + 1]]
        for job, times in runs:
            for _ in range(times):
                for buffer in takes:
                    yield buffer.get(1)
                yield env.timeout(job[step])
                for buffer in puts:
                    buffer.put(1)

    for step in range(len(Job._fields)):
        env.process(engine(step))
    env.run()
    return float(env.now)
