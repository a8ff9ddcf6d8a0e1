"""Feature extraction on a processor: one kernel that turns windows of samples into features."""

from collections import Counter
from dataclasses import replace

from archsim.schema.base import Phase
from archsim.schema.trace import Front, Trace
from archsim.targets.processor.work import Access, Batch, Kernel, Plan, adds, sizes, total, whole, word_bytes

_SCALING_STEPS = 5
"""The steps that scale a feature: a subtraction, a product, a shift, and a clip at either end."""
_LOGARITHM_STEPS = 5
"""The steps of a logarithm: a count of leading zeros, two shifts, a mask and an OR."""
_RANGE_BYTES = 6


def window_bytes(front: Front) -> int:
    return front.window * len(front.channels) * word_bytes(front.sample_bits)


def kernel(front: Front, rows: int) -> Kernel:
    kinds, features = Counter(statistic.kind for statistic in front.statistics), len(front.statistics)
    differences = sum(front.window - statistic.lag for statistic in front.statistics if statistic.kind == "change")
    summed = sum(front.window - statistic.lag for statistic in front.statistics if statistic.kind == "mean")
    compared = front.window * (kinds["min"] + kinds["max"])
    operations = total(
        adds(front.sample_bits, rows * (compared + 2 * differences)),
        adds(front.sum_bits, rows * (summed + differences)),
        {"scalar": rows * (_SCALING_STEPS * features + _LOGARITHM_STEPS * kinds["change"])},
    )
    # Each statistic makes a pass over its channel. After the first pass, the nearest cache holds the channel.
    passes = (summed + compared + 2 * differences) * word_bytes(front.sample_bits)
    accesses = (
        Access(rows * window_bytes(front)),
        Access(rows * passes, window_bytes(front)),
        whole(features * _RANGE_BYTES),
        whole(rows * features * word_bytes(front.feature_bits)),
    )
    return Kernel("front end", operations, accesses, rows * features)


def with_front(plan: Plan, phase: Phase, trace: Trace, batch: int) -> Plan:
    """Return the plan with feature extraction added.

    Inference extracts the features of each batch. The first pass extracts those of every row once, and retraining
    reuses them.
    """
    if (front := trace.front) is None or phase == "retrain":
        return plan

    def measuring(rows: int, then: Batch) -> Batch:
        return Batch((kernel(front, rows), *then.kernels), rows * window_bytes(front), then.download)

    batches = sizes(trace.items(phase), batch)
    if phase == "inference":
        (stream,) = plan.streams
        measured = tuple(
            (measuring(rows, then), times) for (rows, times), (then, _) in zip(batches, stream, strict=True)
        )
        plan = replace(plan, streams=(measured,), first=(measured[0][0],))
    else:
        measured = tuple((measuring(rows, Batch()), times) for rows, times in batches)
        plan = replace(plan, streams=(measured, *plan.streams), first=(measured[0][0], *plan.first))
    constants = plan.constant_bytes + len(front.statistics) * _RANGE_BYTES
    return replace(plan, constant_bytes=constants, variable_bytes=plan.variable_bytes + batch * window_bytes(front))
