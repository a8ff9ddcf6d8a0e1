"""Check the CPU and GPU models against measurements, and write that section of reports/validation.md.

`python -m benchmarks.validation processors` runs it. benchmarks/firmware checks the model of the generated C.
"""

import statistics
from collections.abc import Iterable, Sequence
from itertools import groupby

from threadpoolctl import threadpool_limits

from archsim.schema.units import si
from benchmarks import sections
from benchmarks.validation.processors import compiled, cuda
from benchmarks.validation.processors import numpy_kernels as own
from benchmarks.validation.processors.gemm import ARM, GPU, Gemm, Suite
from benchmarks.validation.processors.machine import CLASSES, DIMS, FEATURES, Trial, processor_name

HEADING = "Processor models"
_ROUNDS = 5
_NO_GPU = (
    "Not measured. With a CUDA GPU and CuPy, the same command describes that GPU and times the two products on it. "
    "That code has never run, so nothing checks the GPU model on HDC work: "
    "the matrix products above are its only evidence."
)


def median_error(errors: Iterable[float]) -> float:
    return statistics.median(map(abs, errors))


def _summary(name: str, errors: Sequence[float], target: float | None) -> list[str]:
    median = median_error(errors)
    verdict = "none" if target is None else f"{target:.0%}, {'met' if median <= target else 'MISSED'}"
    return [name, str(len(errors)), f"{median:.0%}", f"{max(errors, key=abs):+.0%}", verdict]


def _errors(predicted: Iterable[tuple[Gemm, float]], single: bool | None = None) -> list[float]:
    return [s / row.seconds - 1 for row, s in predicted if single in (None, row.shape[1] == 1)]


def _gemm_table(suite: Suite, predicted: list[tuple[Gemm, float]]) -> str:
    fitted = ", ".join(f"`{key}` {getattr(suite.fit().sustained, key):.3g}" for key in suite.free)
    rows = [
        [row.precision, *row.shape, si(row.seconds, "s"), si(s, "s"), f"{s / row.seconds - 1:+.0%}"]
        for row, s in predicted
    ]
    table = sections.table(["Precision", "m", "n", "k", "Measured", "Predicted", "Error"], rows)
    return f"`{suite.platform}` ships with the fit to all its shapes: {fitted}.\n\n{table}"


def _trial_table(trials: Iterable[Trial]) -> str:
    rows = [
        [kernel, *(f"{si(trial.measured_s, 's')}, {trial.error:+.0%}" for trial in some)]
        for kernel, some in groupby(trials, key=lambda trial: trial.kernel)
    ]
    return sections.table(["Measured time, error", *(f"D = {dim:,}" for dim in DIMS)], rows)


def _compiled(summary: list[list[str]]) -> str:
    if (loops := compiled.compile_loops()) is None:
        return "Not measured, as it needs a C compiler."
    at_peak, encoders, share = compiled.trials(loops, compiled.describe(loops))
    summary.append(_summary("Host, C loops, at peak rates", [trial.error for trial in at_peak], None))
    summary.append(_summary("Host, C encoders, at the search's share of peak", [t.error for t in encoders], None))
    return (
        "These are the kernels that cost a CPU in batches, against C loops that give archsim's own integers. "
        "They are timed once, and their median errors move by 20 points or more between runs on a shared machine. "
        f"At the peak rates of the microbenchmarks:\n\n{_trial_table(at_peak)}\n\n"
        "The shipped platforms take `compute_share` from matrix products and apply it to every kernel. Doing "
        f"the same here, with the search's median share of {share:.2f}:\n\n{_trial_table(encoders)}"
    )


def _cuda(summary: list[list[str]]) -> str:
    if (card := cuda.find()) is None:
        return _NO_GPU
    trials = list(cuda.trials(card, cuda.describe(card)))
    summary.append(_summary(f"{card.name}, CuPy kernels", [trial.error for trial in trials], None))
    return f"{card.name}, {cuda.ROWS:,} rows in float32, by the wall clock.\n\n{_trial_table(trials)}"


@threadpool_limits.wrap(limits=1)
def main() -> None:
    gpu, arm = GPU.left_out(), ARM.left_out()
    rounds = [list(own.trials(own.describe())) for _ in range(_ROUNDS)]
    medians, rounds = zip(*sorted((median_error(t.error for t in trials), trials) for trials in rounds), strict=True)
    trials, spread = rounds[_ROUNDS // 2], ", ".join(f"{median:.0%}" for median in medians)
    summary = [
        _summary("GTX 1080 Ti, matrix products", _errors(gpu), 0.20),
        _summary("GTX 1080 Ti, those with n = 1", _errors(gpu, single=True), None),
        _summary("Cortex-A53, matrix products with n > 1", _errors(arm, single=False), 0.25),
        _summary("Cortex-A53, n = 1", _errors(arm, single=True), None),
        _summary("Host, archsim's own kernels", [trial.error for trial in trials], 0.30),
    ]
    loops, card = _compiled(summary), _cuda(summary)
    overview = sections.table(["Check", "Timings", "Median error", "Worst", "Target"], summary)
    text = f"""
Made by `python -m benchmarks.validation processors`. This checks the roofline's time; the
[generated C](firmware.md) has a model of its own. An error is the predicted time over the measured, less one, so a
negative one is optimistic.

{overview}

### Published matrix products

The timings are from [DeepBench](https://github.com/baidu-research/DeepBench) (Apache-2.0, commit da81ba78) and stand
in `benchmarks/measured/`. Each is predicted after fitting the platform's `sustained` keys without that shape, in any
precision. The model's form was chosen with these timings in view, so unseen devices will do worse.

{_gemm_table(GPU, gpu)}

On the Cortex-A53, the rows with n = 1 are never fitted. gemmlowp streams their matrix at under 0.3 GB/s, a seventh
of what the memory gives, while the model assumes a loop written for one row. A program that calls such a library for
one query at a time will be that much slower than archsim says.

{_gemm_table(ARM, arm)}

### archsim's own kernels on the host

{processor_name()}, in CPU time on one thread; {own.ROWS} rows of {FEATURES} features and {CLASSES} classes.
The machine is described from microbenchmarks alone: additions over arrays of each cache's size, two matrix products
and a transposition. Each kernel is described as the NumPy calls that it makes, and no coefficient is fitted to it. The
descriptions include the copying of operands that BLAS does. That term was chosen with these kernels in view, so they
are not an independent test of it.

A shared machine is noisy, so all of this is done {_ROUNDS} times. The median errors were {spread};
the middle round is shown.

{_trial_table(trials)}

### Compiled loops on the host

{loops}

### CUDA

{card}
"""
    sections.replace("validation.md", HEADING, text)
    print(overview)
