"""The plans of the generated C library, for a core on which the costs of its loops are known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from archsim.schema.base import Phase
from archsim.schema.processor import MICROCONTROLLERS, Cpu
from archsim.schema.trace import Trace
from archsim.targets.processor.code import cores
from archsim.targets.processor.front_end import window_bytes
from archsim.targets.processor.routine import Routine
from archsim.targets.processor.work import LABEL_BYTES, Access, Batch, Kernel, Plan, Programs, sizes, word_bytes


def plan(
    device: Cpu, programs: Programs, phase: Phase, trace: Trace, point: Mapping[str, Any], input_bits: int
) -> Plan | None:
    """Return the plan of the generated C, or None if other code would do this work.

    The library processes one row at a time, on one core. No other code is faster on a microcontroller, so there the
    library is also used to estimate batches, and retraining that encodes the rows again in each epoch.
    """
    small = device.core in MICROCONTROLLERS
    if device.core and phase == "inference" and (small or point["batch"] == 1):
        routines = cores.library(programs, trace, point, input_bits)
        row_bytes = window_bytes(trace.front) if trace.front else trace.features * word_bytes(input_bits)
        if routines:
            steps = programs.plan(phase, trace, point).host_steps
            return replace(_infer(device, routines, trace.queries, point["batch"], row_bytes), host_steps=steps)
    elif small and point.get("encodings") == "recompute":
        # Retraining reuses the features that the first pass extracted.
        routines = cores.library(programs, replace(trace, front=None), point, input_bits)
        if routines and (learning := programs.learning(trace, point)):
            return _retrain(device, routines, learning, trace)
    return None


def _infer(device: Cpu, routines: Sequence[Routine], queries: int, batch: int, row_bytes: int) -> Plan:
    stream = tuple(
        (Batch(_kernels(device, routines, rows), rows * row_bytes, rows * LABEL_BYTES), times)
        for rows, times in sizes(queries, batch)
    )
    size = _core(device).footprint(routines)
    return Plan((stream,), (stream[0][0],), size.flash_bytes, size.ram_bytes + (batch - 1) * row_bytes)


def _retrain(device: Cpu, routines: Sequence[Routine], learning: tuple[Routine, Routine], trace: Trace) -> Plan:
    def work(updates: Any) -> Batch:
        changed = np.logical_or.reduceat(updates, np.arange(0, updates.shape[1], trace.batch), axis=1)
        counts = (routines, updates.size), (learning[:1], updates.sum()), (learning[1:], changed.sum())
        return Batch(tuple(kernel for some, times in counts for kernel in _kernels(device, some, int(times))))

    size, first = _core(device).footprint([*routines, *learning]), work(trace.updates[:1, : trace.batch])
    return Plan((((work(trace.updates), 1),),), (first,), size.flash_bytes, size.ram_bytes)


def _core(device: Cpu) -> cores.Core:
    assert device.core is not None
    return cores.core(device.core)


def _kernels(device: Cpu, routines: Sequence[Routine], times: int) -> tuple[Kernel, ...]:
    named = ((name, list(some)) for name, some in groupby(routines, key=lambda routine: routine.name))
    return tuple(
        Kernel(
            name,
            {},
            tuple(_reads(device, routine, times) for routine in some),
            threads=1,
            cycles=times * sum(map(_core(device).cycles_of, some)),
        )
        for name, some in named
    )


def _reads(device: Cpu, routine: Routine, times: int) -> Access:
    """Return a routine's table reads. Every read counts for flash, whereas a cache serves repeated reads."""
    if device.memory.read_only:
        return Access(times * routine.read_bytes)
    piece = device.memory.line_bytes if routine.read_bytes < routine.table_bytes else None
    return Access(times * min(routine.read_bytes, routine.table_bytes), routine.table_bytes, piece)
